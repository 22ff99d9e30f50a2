//! Removing what the run made, where an allowed tool does that.

use super::explorer::Explorer;
use super::meaning::operation::Operation;
use super::meaning::role::Role;
use super::meter::Use;
use super::world::draft::Aim;
use super::world::learn::removes;
use super::world::recipe::Recipe;
use super::world::thing::{Standing, ThingId};
use crate::case::check::GeneratedCheck;
use std::time::Instant;

impl Explorer<'_> {
    pub fn remover(&self, noun: &str) -> Option<Recipe> {
        self.recipes
            .values()
            .find(|recipe| removes(recipe, noun))
            .cloned()
    }

    /// A thing for a test of this recipe alone, where it can be removed again or might be spoilt.
    /// Otherwise none, and the test shares one, so that little is left behind.
    pub async fn own_target(&mut self, recipe: &Recipe) -> Vec<ThingId> {
        let Some((noun, _)) = self.target_of(recipe) else {
            return Vec::new();
        };
        let role = recipe.operation.role();
        let needs_its_own =
            role == Role::Retire || self.preludes.contains_key(&recipe.operation.number);
        let is_wanted = !role.reads() && (self.remover(&noun).is_some() || needs_its_own);
        if is_wanted {
            self.fresh_target(recipe).await.unwrap_or_default()
        } else {
            Vec::new()
        }
    }

    /// Removes what was made since there were `mark` things, so that lists stay short.
    pub async fn discard_since(&mut self, mark: usize) {
        for thing in (mark..self.knowledge.things.len()).rev() {
            self.remove(thing, Use::Support).await;
        }
    }

    /// Removes it if that can be done, and uses it no more.
    pub async fn discard(&mut self, thing: ThingId) {
        self.remove(thing, Use::Support).await;
        self.knowledge.set_standing(thing, Standing::Spent);
    }

    /// Newest first, since a thing may have to be empty before it can go.
    pub async fn clean_up(&mut self) {
        let deadline = self.deadline.max(Instant::now()) + self.settings.timeout;
        let count = self.knowledge.things.len();
        for thing in (0..count).rev().take_while(|_| Instant::now() < deadline) {
            self.settings
                .progress
                .show_bar(count - thing, count, || "removing what was made".to_owned());
            self.remove(thing, Use::Cleanup).await;
        }
    }

    async fn remove(&mut self, thing: ThingId, purpose: Use) -> Option<()> {
        let made = &self.knowledge.things[thing];
        let remover = self
            .remover(&made.noun)
            .filter(|_| made.standing != Standing::Removed)?;
        let family = self.knowledge.with_ancestors(&[thing]);
        // Without its handle, the call would be about some other thing.
        let is_known = |(_, noun, key): &(usize, &str, &str)| {
            family
                .iter()
                .map(|id| &self.knowledge.things[*id])
                .any(|known| known.noun == *noun && known.handle(key).is_some())
        };
        if !remover.links().iter().all(is_known) {
            return None;
        }
        let draft = self.draft(&remover, &Aim::at(&[thing])).await?;
        self.send_valid(draft, purpose).await.map(drop)
    }

    /// What is still on the server. What lies inside a thing that is listed is not listed itself.
    pub fn left_behind(&self) -> Vec<String> {
        let things = &self.knowledge.things;
        let is_left = |id: &ThingId| things[*id].standing != Standing::Removed;
        let left = (0..things.len()).filter(is_left).map(|id| &things[id]);
        left.filter(|thing| !thing.parents.iter().any(is_left) && !thing.handles.is_empty())
            .filter(|thing| self.may_store(&thing.maker.operation))
            .map(|thing| thing.shown())
            .collect()
    }

    /// A tool that says it only reads is believed, unless it was seen to write.
    fn may_store(&self, maker: &Operation) -> bool {
        let tool = self.tools.get(maker.name());
        let mut findings = tool.into_iter().flat_map(|tool| &tool.findings);
        !maker.definition.claims_read_only
            || findings.any(|(check, _)| *check == GeneratedCheck::ReadOnlyHint)
    }
}
