//! A removed item that is still listed, and a removal that takes another item with it.

use super::confirm::Trial;
use super::sight::Sight;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::reading::changes::Facts;
use crate::drive::explore::views::View;
use crate::drive::explore::world::learn::removes;
use crate::drive::explore::world::recipe::Recipe;
use crate::drive::explore::world::sequence::Due;
use crate::drive::explore::world::thing::ThingId;
use crate::model::finding::Finding;

/// A reader's result with a thing in it.
struct Sighting<'a> {
    view: &'a View,
    call: Call,
    marker: String,
}

impl Explorer<'_> {
    pub async fn check_removal(&mut self, remover: &Recipe, sight: &Sight) {
        let Some((noun, _)) = self
            .target_of(remover)
            .filter(|(noun, _)| removes(remover, noun))
        else {
            return;
        };
        let views: Vec<&View> = sight.current(&noun).collect();
        let trial = async |explorer: &mut Self| explorer.try_removal(remover, &views).await;
        self.check_contents_removed(remover, &noun, sight).await;
        if !views.is_empty() {
            self.confirm(&remover.operation, GeneratedCheck::RemovedItems, trial)
                .await;
        }
    }

    /// For a tool that says that it removes what is inside too.
    async fn check_contents_removed(
        &mut self,
        remover: &Recipe,
        noun: &str,
        sight: &Sight,
    ) -> Option<()> {
        let about = &remover.operation.definition.about;
        let promises_it = HINTS.phrases.removes_contents.is_in(about)
            && !HINTS.phrases.keeps_removed.is_in(about);
        let mut named = self
            .knowledge
            .vocabulary
            .kinds_in(about)
            .into_iter()
            .filter(|_| promises_it);
        let inner = named.find(|inner| {
            inner != noun
                && self
                    .maker(inner, None)
                    .is_some_and(|maker| maker.links_to(noun))
        })?;
        let views: Vec<&View> = sight.current(&inner).collect();
        let trial = async |explorer: &mut Self| {
            let outer = explorer.fresh_target(remover).await?;
            let thing = explorer.make(&inner, &outer).await?;
            let before = explorer.sightings(&views, thing).await;
            let removal = explorer.support(remover, &outer).await?;
            explorer.judge_remains(&removal, &before, thing).await
        };
        self.confirm(&remover.operation, GeneratedCheck::RemovedItems, trial)
            .await;
        Some(())
    }

    async fn try_removal(&mut self, remover: &Recipe, views: &[&View]) -> Option<Trial> {
        // One on each side, since a wrong index may hit either.
        let older = *self.fresh_target(remover).await?.first()?;
        let removed = *self.fresh_target(remover).await?.first()?;
        let newer = *self.fresh_target(remover).await?.first()?;
        let before = self.sightings(views, removed).await;
        let mut neighbours = Vec::new();
        for neighbour in [older, newer] {
            let sighting = self.sightings(&views[..1], neighbour).await.pop();
            neighbours.extend(sighting.map(|sighting| (neighbour, sighting)));
        }
        let removal = self.support(remover, &[removed]).await?;
        for (neighbour, sighting) in &neighbours {
            let after = self.read(sighting.view, &[*neighbour]).await?;
            if !after.shows(&sighting.marker) {
                return self.suspect_neighbour(&removal, &after, sighting, *neighbour);
            }
        }
        if HINTS
            .phrases
            .keeps_removed
            .is_in(&remover.operation.definition.about)
        {
            return None;
        }
        self.judge_remains(&removal, &before, removed).await
    }

    async fn judge_remains(
        &mut self,
        removal: &Call,
        before: &[Sighting<'_>],
        removed: ThingId,
    ) -> Option<Trial> {
        for sighting in before {
            if let Some(after) = self.still_shown(sighting, removed).await {
                return self.suspect_remains(removal, &after, sighting, removed);
            }
        }
        (!before.is_empty()).then_some(Trial::Sound)
    }

    async fn sightings<'v>(&mut self, views: &[&'v View], thing: ThingId) -> Vec<Sighting<'v>> {
        let mut sightings = Vec::new();
        for view in views {
            if let Some(call) = self.read(view, &[thing]).await
                && let Some(marker) = self.marker_shown(&call, thing)
            {
                sightings.push(Sighting { view, call, marker });
            }
        }
        sightings
    }

    /// An item that is shown in another way, as with `deleted: true`, has been removed softly.
    async fn still_shown(&mut self, before: &Sighting<'_>, thing: ThingId) -> Option<Call> {
        let is_same = |after: &Call| {
            after.shows(&before.marker)
                && appearance(after, before) == appearance(&before.call, before)
        };
        self.read(before.view, &[thing]).await.filter(is_same)?;
        self.let_it_catch_up().await?;
        self.read(before.view, &[thing]).await.filter(is_same)
    }

    fn suspect_remains(
        &self,
        removal: &Call,
        after: &Call,
        before: &Sighting<'_>,
        thing: ThingId,
    ) -> Option<Trial> {
        let remover = removal.draft.recipe.operation.name();
        let message = format!(
            "{} still shows an item that {remover} has removed",
            before.view.name()
        );
        let finding = Finding::warning(message).kind("still-listed");
        // A cache may be stale only because it was read before.
        let due = Due::NoMention(before.marker.clone());
        self.suspect_after(finding, thing, &[&before.call, removal, after], due)
    }

    fn suspect_neighbour(
        &self,
        removal: &Call,
        after: &Call,
        before: &Sighting<'_>,
        thing: ThingId,
    ) -> Option<Trial> {
        let remover = removal.draft.recipe.operation.name();
        let message = format!(
            "after {remover} has removed one item, {} no longer shows another",
            before.view.name()
        );
        let finding = Finding::warning(message)
            .kind("removes-another")
            .fix("remove only the item that the call names");
        let due = Due::Mention(before.marker.clone());
        self.suspect_after(finding, thing, &[removal, after], due)
    }
}

fn appearance(call: &Call, sighting: &Sighting<'_>) -> Facts {
    match call.reading.record_with(&sighting.marker) {
        Some(record) => Facts::of_record(record),
        None if sighting.view.is_direct
            && sighting.view.recipe.operation.noun()
                == call.draft.recipe.links().last().map_or("", |link| link.1) =>
        {
            Facts::of(&call.reading)
        }
        None => Facts::of_line(call.reading.line_with(&sighting.marker).unwrap_or_default()),
    }
}
