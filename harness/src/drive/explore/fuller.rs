//! Finding, for each tool that works, a call with as many optional parameters as it takes.

use super::explorer::Explorer;
use super::meaning::hints::HINTS;
use super::meaning::parameter::Meaning;
use super::meter::Use;
use super::world::recipe::{Recipe, Source};
use crate::base::order::Order as _;

/// Each is one call, and is needed only if the call with all of them is refused.
const MOST_ADDED_SINGLY: usize = 10;

impl Explorer<'_> {
    pub async fn find_full_recipes(&mut self) {
        let recipes: Vec<Recipe> = self.recipes.values().cloned().collect();
        for (done, plain) in recipes.iter().enumerate() {
            let operation = &plain.operation;
            self.settings.progress.show_bar(done, recipes.len(), || {
                format!("trying the options of {}", operation.name())
            });
            let full = if operation.role().spoils() {
                plain.clone()
            } else {
                self.full_recipe(plain).await
            };
            self.full_recipes.insert(operation.number, full);
        }
    }

    pub fn full_recipe_of(&self, recipe: &Recipe) -> Recipe {
        self.full_recipes
            .get(&recipe.operation.number)
            .unwrap_or(recipe)
            .clone()
    }

    async fn full_recipe(&mut self, plain: &Recipe) -> Recipe {
        let fullest = self.with_unusual_choices(plain, self.fullest(plain));
        if fullest.sources == plain.sources || self.works(&fullest).await {
            return fullest;
        }
        let mut added: Vec<usize> = fullest
            .sources
            .keys()
            .copied()
            .filter(|number| !plain.has(*number))
            .collect();
        // Texts carry payloads, so they matter most.
        added.order_by(|number| !fullest.sources[number].is_fresh());
        let mut full = plain.clone();
        for number in added.into_iter().take(MOST_ADDED_SINGLY) {
            let fuller = full.with_part_of(&fullest, number);
            if fuller.sources != full.sources && self.works(&fuller).await {
                full = fuller;
            }
        }
        full
    }

    async fn works(&mut self, recipe: &Recipe) -> bool {
        let mark = self.knowledge.things.len();
        let focus = self.own_target(recipe).await;
        let call = self.call(recipe, &focus, Use::Test).await;
        self.discard_since(mark).await;
        call.is_some_and(|call| call.is_accepted())
    }

    /// A value that differs from its default shows when a later call resets it.
    fn with_unusual_choices(&self, plain: &Recipe, mut full: Recipe) -> Recipe {
        let operation = &plain.operation;
        if operation.role().reads() {
            return full;
        }
        for (&number, source) in full
            .sources
            .iter_mut()
            .filter(|(number, _)| !plain.has(**number))
        {
            let parameter = &operation.parameters[number];
            let has_default =
                parameter.declared.default.is_some() || parameter.meaning == Meaning::Choice;
            let is_plain_value = matches!(parameter.meaning, Meaning::Choice | Meaning::Number)
                && !parameter.is_amount();
            if has_default && is_plain_value && !HINTS.words.no_effect.has_any(&parameter.words) {
                let mut others: Vec<Source> = self
                    .candidates(operation, number)
                    .all()
                    .into_iter()
                    .skip(1)
                    .collect();
                // The last choice is seldom the default, but the last status may close the thing.
                if parameter.meaning == Meaning::Choice
                    && !HINTS.words.derived.has_any(&parameter.words)
                {
                    others.reverse();
                }
                let hides = |other: &Source| matches!(other, Source::Fixed(value) if value.as_str().is_some_and(|word| HINTS.words.no_effect.has(word) || HINTS.words.usual.has(word)));
                *source = others
                    .into_iter()
                    .find(|other| !hides(other))
                    .unwrap_or(source.clone());
            }
        }
        full
    }
}
