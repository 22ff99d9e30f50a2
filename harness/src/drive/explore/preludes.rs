//! Tools that work only on a thing that another tool has worked on, as `check_in` after `check_out`.

use super::explorer::Explorer;
use super::meaning::hints::HINTS;
use super::meaning::operation::Operation;
use super::meaning::role::Role;
use super::meter::Use;
use super::world::recipe::Recipe;
use super::world::thing::{Standing, ThingId};
use std::rc::Rc;

const MOST_TRIED: usize = 6;

impl Explorer<'_> {
    pub async fn find_preludes(&mut self) {
        for operation in self.operations.clone() {
            let is_changer = !operation.role().reads() && operation.role() != Role::Create;
            if is_changer && operation.is_tool() && !operation.is_variant {
                self.find_prelude(&operation).await;
            }
        }
    }

    async fn find_prelude(&mut self, operation: &Rc<Operation>) -> Option<()> {
        let recipe = match self.recipes.get(&operation.number) {
            Some(known) => known.clone(),
            None => self.first_recipe(operation).ok()?,
        };
        let (noun, _) = self.target_of(&recipe)?;
        if self.works_on_a_new_thing(&recipe).await? {
            self.works_on_new_things.insert(operation.number);
            self.recipes.insert(operation.number, recipe);
            return Some(());
        }
        for prelude in self.possible_preludes(&recipe, &noun) {
            self.preludes.insert(operation.number, prelude);
            if self.works_on_a_new_thing(&recipe).await == Some(true) {
                self.recipes.insert(operation.number, recipe);
                return Some(());
            }
            self.preludes.remove(&operation.number);
        }
        None
    }

    async fn works_on_a_new_thing(&mut self, recipe: &Recipe) -> Option<bool> {
        let mark = self.knowledge.things.len();
        let target = self.fresh_target(recipe).await?;
        let call = self.call(recipe, &target, Use::Support).await;
        self.discard_since(mark).await;
        Some(call?.is_accepted())
    }

    /// What was removed for good has no id any more, and that id may soon be another's.
    fn possible_preludes(&self, recipe: &Recipe, noun: &str) -> Vec<Recipe> {
        let others = self.recipes.values().filter(|other| {
            let operation = &other.operation;
            let keeps_it = !operation.role().destroys()
                || HINTS
                    .phrases
                    .keeps_removed
                    .is_in(&operation.definition.about);
            operation.number != recipe.operation.number
                && !operation.role().reads()
                && keeps_it
                && other.links_to(noun)
        });
        others.take(MOST_TRIED).cloned().collect()
    }

    /// Brings a new thing into the state that the recipe needs.
    pub async fn prepare_for(&mut self, recipe: &Recipe, thing: ThingId) -> Option<()> {
        let Some(prelude) = self.preludes.get(&recipe.operation.number).cloned() else {
            return Some(());
        };
        let call = self.support(&prelude, &[thing]).await?;
        let thing = &mut self.knowledge.things[thing];
        thing.history.push(call.step);
        // The tool may bring it back from the trash, and then it has to be removed again.
        thing.standing = Standing::Spent;
        Some(())
    }
}
