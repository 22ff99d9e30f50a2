//! Taking a thing through its life, and reading it at each stage.
//!
//! Nothing is judged here. The checks on every result see these calls, and a result that is wrong
//! only for an empty, a full or a closed thing shows in no other.

use crate::base::order::Order as _;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::focus::Focus;
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::world::recipe::{Recipe, Source};
use crate::drive::explore::world::safety::selects;
use crate::drive::explore::world::thing::{ThingId, handle_key};
use indexmap::IndexSet;

const MOST_READERS: usize = 10;
const MOST_CHANGERS: usize = 10;
/// Sums, averages and differences need several.
const PARTS: usize = 3;

impl Explorer<'_> {
    pub async fn visit_deep_states(&mut self) {
        if !matches!(self.focus, Focus::Everything) {
            return;
        }
        let things = self.knowledge.things.iter();
        let nouns: IndexSet<String> = things.map(|thing| thing.noun.clone()).collect();
        for noun in &nouns {
            let mark = self.knowledge.things.len();
            self.visit_life(noun).await;
            self.visit_emptying(noun).await;
            self.visit_ends(noun).await;
            self.discard_since(mark).await;
        }
    }

    /// Each tool works on the same thing, and in the end it is removed with all that is in it.
    async fn visit_life(&mut self, noun: &str) -> Option<()> {
        let thing = self.make(noun, &[]).await?;
        self.read_all(thing).await;
        let changers = self.changers_of(noun);
        let (ends, others): (Vec<_>, Vec<_>) = changers
            .iter()
            .partition(|recipe| recipe.operation.role() == Role::Retire);
        for changer in others {
            let times = if changer.operation.role().makes() {
                PARTS
            } else {
                1
            };
            for turn in 0..times {
                let is_accepted = self.support(changer, &[thing]).await.is_some();
                if is_accepted && (turn == 0 || turn + 1 == times) {
                    self.read_all(thing).await;
                }
            }
        }
        for end in ends {
            if self.support(end, &[thing]).await.is_some() {
                self.read_all(thing).await;
            }
        }
        let remover = self.remover(noun)?;
        self.support(&remover, &[thing]).await.map(drop)
    }

    /// A thing that has lost its last part may differ from one that never had any.
    async fn visit_emptying(&mut self, noun: &str) -> Option<()> {
        let remover = self.remover(noun)?;
        let (outer, _) = self.target_of(&self.maker(noun, None)?)?;
        let parent = self.make(&outer, &[]).await?;
        let part = self.make(noun, &[parent]).await?;
        self.support(&remover, &[part]).await?;
        self.read_all(parent).await;
        Some(())
    }

    /// Each tool that closes a thing gets a new one, and then those that may open it again.
    async fn visit_ends(&mut self, noun: &str) -> Option<()> {
        let changers = self.changers_of(noun);
        let with_role = |role: Role| {
            changers
                .iter()
                .filter(move |recipe| recipe.operation.role() == role)
        };
        for end in with_role(Role::Retire) {
            let thing = *self.fresh_target(end).await?.first()?;
            for changer in [end].into_iter().chain(with_role(Role::Other)) {
                if self.support(changer, &[thing]).await.is_some() {
                    self.read_all(thing).await;
                }
            }
        }
        Some(())
    }

    /// The calls that change such a thing or add to it, and do not remove it.
    pub(super) fn changers_of(&self, noun: &str) -> Vec<Recipe> {
        let changers = self.recipes.values().filter(|recipe| {
            let role = recipe.operation.role();
            !role.reads()
                && !role.destroys()
                && self.target_of(recipe).is_some_and(|(own, _)| own == noun)
        });
        let mut changers: Vec<Recipe> =
            changers.map(|recipe| self.full_recipe_of(recipe)).collect();
        changers.extend(self.rewriter(noun));
        changers.order_by(|recipe| recipe.operation.role());
        changers.truncate(MOST_CHANGERS);
        changers
    }

    /// A maker such as `put`, aimed at a thing that is there already.
    fn rewriter(&self, noun: &str) -> Option<Recipe> {
        let mut recipe = self
            .maker(noun, None)
            .filter(|maker| maker.operation.upserts())?;
        let operation = &recipe.operation;
        for (number, source) in &mut recipe.sources {
            let parameter = &operation.parameters[*number];
            if source.is_fresh() && selects(&self.knowledge, operation, parameter) {
                *source = Source::Handle {
                    noun: noun.to_owned(),
                    key: handle_key(parameter),
                };
            }
        }
        recipe.links_to(noun).then_some(recipe)
    }

    async fn read_all(&mut self, thing: ThingId) {
        let mut readers: Vec<Recipe> = self
            .recipes
            .values()
            .filter(|recipe| self.may_show(recipe, &[thing]))
            .cloned()
            .collect();
        readers.order_by(|reader| reader.links().is_empty());
        for reader in readers.iter().take(MOST_READERS) {
            self.support(reader, &[thing]).await;
        }
    }
}
