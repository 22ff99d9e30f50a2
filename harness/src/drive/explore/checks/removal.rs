//! A removed item that is still listed, and a removal that takes another item with it.

use super::confirm::Trial;
use super::sight::Sight;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::role::Role;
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
        self.check_contents_removed(remover, &noun, sight).await;
        if views.is_empty() {
            return;
        }
        let operation = &remover.operation;
        let trial = async |explorer: &mut Self| explorer.try_removal(remover, &views).await;
        if !self
            .confirm(operation, GeneratedCheck::RemovedItems, trial)
            .await
        {
            let trial = async |explorer: &mut Self| {
                explorer.try_removal_after_use(remover, &noun, &views).await
            };
            self.confirm(operation, GeneratedCheck::RemovedItems, trial)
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
                let message = format!(
                    "after {} has removed one item, {} no longer shows another",
                    remover.operation.name(),
                    sighting.view.name()
                );
                let finding = Finding::warning(message)
                    .kind("removes-another")
                    .fix("remove only the item that the call names");
                let due = Due::Mention(sighting.marker.clone());
                return self.suspect_after(finding, *neighbour, &[&removal, &after], due);
            }
        }
        self.judge_remains(&removal, &before, removed).await
    }

    /// An update may have left a second copy, in an index or among the versions.
    async fn try_removal_after_use(
        &mut self,
        remover: &Recipe,
        noun: &str,
        views: &[&View],
    ) -> Option<Trial> {
        let mut updates = self.changers_of(noun);
        updates
            .retain(|update| update.operation.role() == Role::Update || update.operation.upserts());
        let update = updates.first()?;
        let thing = *self.fresh_target(remover).await?.first()?;
        let call = self.support(update, &[thing]).await?;
        let changed = &mut self.knowledge.things[thing];
        changed.markers.extend(call.draft.markers());
        changed.history.push(call.step);
        let before = self.sightings(views, thing).await;
        let removal = self.support(remover, &[thing]).await?;
        self.judge_remains(&removal, &before, thing).await
    }

    async fn judge_remains(
        &mut self,
        removal: &Call,
        before: &[Sighting<'_>],
        removed: ThingId,
    ) -> Option<Trial> {
        let about = &removal.draft.recipe.operation.definition.about;
        let mut before: Vec<&Sighting<'_>> = before.iter().collect();
        if HINTS.phrases.keeps_removed.is_in(about) {
            // It may be kept anywhere. But if one list hides it, the other lists should.
            before.retain(|sighting| sighting.view.recipe.operation.role() != Role::Read);
            self.hiding_list(&before, removed).await?;
            before.retain(|sighting| {
                !HINTS
                    .phrases
                    .keeps_removed
                    .is_in(&sighting.view.recipe.operation.definition.about)
            });
        }
        for sighting in &before {
            if let Some(after) = self.still_shown(sighting, removed).await {
                let remover = removal.draft.recipe.operation.name();
                let message = format!(
                    "{} still shows an item that {remover} has removed",
                    sighting.view.name()
                );
                let finding = Finding::warning(message).kind("still-listed");
                let due = Due::NoMention(sighting.marker.clone());
                // A cache may be stale only because it was read before.
                return self.suspect_after(
                    finding,
                    removed,
                    &[&sighting.call, removal, &after],
                    due,
                );
            }
        }
        (!before.is_empty()).then_some(Trial::Sound)
    }

    /// None unless one of these no longer shows the thing.
    async fn hiding_list(&mut self, before: &[&Sighting<'_>], thing: ThingId) -> Option<()> {
        for sighting in before {
            if !self
                .read(sighting.view, &[thing])
                .await?
                .shows(&sighting.marker)
            {
                return Some(());
            }
        }
        None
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
