//! A second comment or label that takes the place of the first.

use super::confirm::Trial;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::world::recipe::{Recipe, Source};
use crate::drive::explore::world::sequence::Due;
use crate::model::finding::Finding;

impl Explorer<'_> {
    pub(super) async fn check_second_write(&mut self, plain: &Recipe) {
        let Some(recipe) = adding(plain) else { return };
        let trial = async |explorer: &mut Self| explorer.try_second_write(&recipe).await;
        self.confirm(&plain.operation, GeneratedCheck::PartialUpdates, trial)
            .await;
    }

    async fn try_second_write(&mut self, recipe: &Recipe) -> Option<Trial> {
        let thing = *self.fresh_target(recipe).await?.first()?;
        let first = self.support(recipe, &[thing]).await?;
        let markers = first.draft.markers();
        let things = first.things();
        let views = self.views(&things, &markers).await;
        let second = self.support(recipe, &[thing]).await?;
        let mut reads: Vec<Call> = Vec::new();
        for view in &views {
            reads.push(self.read(view, &things).await?);
        }
        let shows_any =
            |read: &Call, markers: &[String]| markers.iter().any(|marker| read.shows(marker));
        if reads.iter().any(|read| shows_any(read, &markers)) {
            return Some(Trial::Sound);
        }
        let read = reads
            .iter()
            .find(|read| shows_any(read, &second.draft.markers()))?;
        let message = format!(
            "a second call of {} takes away what the first has added, as {} shows",
            recipe.operation.name(),
            read.draft.recipe.operation.name()
        );
        let finding = Finding::warning(message)
            .kind("replaces-earlier")
            .fix("keep what is there, or say in the description that it is replaced");
        let due = Due::Mention(markers.last()?.clone());
        self.suspect_after(finding, thing, &[&first, &second, read], due)
    }
}

/// The recipe of a tool that adds to a thing, or that sets one `key` of it and then gets a new one.
fn adding(plain: &Recipe) -> Option<Recipe> {
    let operation = &plain.operation;
    let about = &operation.definition.about;
    if HINTS.phrases.replaces_whole.is_in(about) && !HINTS.phrases.keeps_the_rest.is_in(about) {
        return None;
    }
    let named = |name: &str| {
        let mut parameters = operation.parameters.iter();
        parameters.position(|parameter| parameter.name == name && parameter.is_required())
    };
    match (named("key"), named("value")) {
        (Some(key), Some(_)) => Some(plain.with(key, Source::fresh())),
        _ => matches!(operation.purpose.verb.as_str(), "add" | "append").then(|| plain.clone()),
    }
}
