//! Getting a first success from each tool.
//!
//! Tools that stay refused are tried again once something new has been made.

use super::explorer::Explorer;
use super::meaning::operation::Operation;
use super::meaning::parameter::Meaning;
use super::world::candidates::Candidates;
use super::world::recipe::{Recipe, Source, needed_with};
use super::world::safety::{self, Withheld};
use crate::base::order::Order as _;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// A further round starts only if the last one made a new sort of thing.
const MOST_ROUNDS: usize = 5;
const FIRST_TRIES: usize = 12;
const LATER_TRIES: usize = 5;

type Sources = BTreeMap<usize, Source>;

/// Whether a tool may be sent a name that nothing has, where it wants an existing one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Patience {
    WaitsForThings,
    LastRound,
}

impl Explorer<'_> {
    /// Reads what the server holds before anything is made, so that none of it is taken for ours.
    pub async fn survey(&mut self) {
        for operation in self.operations.clone() {
            let takes_nothing = operation
                .parameters
                .iter()
                .all(|parameter| !parameter.is_required() || parameter.meaning == Meaning::Given);
            if operation.role().reads() && takes_nothing && !operation.is_variant {
                self.reach_one(&operation, FIRST_TRIES, Patience::LastRound)
                    .await;
            }
        }
    }

    pub async fn reach(&mut self) {
        let mut operations = self.operations.clone();
        operations.order_by(|operation| (operation.role(), needs_content(operation)));
        let mut known_at_last_try = HashMap::new();
        for _ in 0..MOST_ROUNDS {
            let before = self.recipes.len();
            self.reach_each(
                &operations,
                &mut known_at_last_try,
                Patience::WaitsForThings,
            )
            .await;
            if self.recipes.len() == before {
                break;
            }
        }
        // An `edit` or a `set` may itself make what the others wait for.
        for patience in [Patience::LastRound, Patience::WaitsForThings] {
            self.reach_each(&operations, &mut known_at_last_try, patience)
                .await;
        }
    }

    /// `known_at_last_try` has, by operation, how many writers worked when it was last tried.
    async fn reach_each(
        &mut self,
        operations: &[Rc<Operation>],
        known_at_last_try: &mut HashMap<usize, usize>,
        patience: Patience,
    ) {
        for (done, operation) in operations.iter().enumerate() {
            self.settings.progress.show_bar(done, operations.len(), || {
                format!("calling {}", operation.name())
            });
            let fills = |recipe: &&Recipe| {
                !recipe.operation.role().reads() && !recipe.operation.role().spoils()
            };
            let known = self.recipes.values().filter(fills).count();
            let tries = match known_at_last_try.get(&operation.number) {
                Some(earlier) if *earlier == known => continue,
                Some(_) => LATER_TRIES,
                None => FIRST_TRIES,
            };
            if operation.is_variant && self.tool(operation).acceptance.is_accepted {
                continue;
            }
            if !self.is_settled(operation) && self.reach_one(operation, tries, patience).await {
                known_at_last_try.insert(operation.number, known);
            }
        }
    }

    /// For a variant of a tool that works in another form.
    pub async fn reach_variant(&mut self, operation: &Rc<Operation>) -> Option<Recipe> {
        let start = self.first_recipe(operation).ok()?;
        Some(self.search(start, LATER_TRIES).await?.draft.recipe)
    }

    /// A call that worked on a made-up or found name is replaced by one on a thing of this run.
    fn is_settled(&self, operation: &Operation) -> bool {
        let Some(recipe) = self.recipes.get(&operation.number) else {
            return false;
        };
        let is_made_by_it = self.knowledge.has_thing_from(operation);
        let uses_a_thing = !recipe.links().is_empty() || recipe.has_passage();
        let could_use_one = recipe.sources.keys().any(|number| {
            let best = self.candidates(operation, *number).all().into_iter().next();
            best.is_some_and(|source| {
                source.is_passage() || matches!(source, Source::Handle { .. })
            })
        });
        uses_a_thing || !could_use_one || (is_made_by_it && operation.role().makes())
    }

    pub fn candidates<'a>(&'a self, operation: &'a Operation, number: usize) -> Candidates<'a> {
        Candidates {
            knowledge: &self.knowledge,
            operation,
            parameter: &operation.parameters[number],
        }
    }

    /// Gives whether it was tried.
    async fn reach_one(
        &mut self,
        operation: &Rc<Operation>,
        tries: usize,
        patience: Patience,
    ) -> bool {
        if self.is_out_of_time() {
            let is_reached = self.recipes.contains_key(&operation.number);
            self.tool(operation).was_cut_short |= !is_reached;
            return false;
        }
        let start = match self.first_recipe(operation) {
            Ok(recipe)
                if patience == Patience::WaitsForThings && self.waits_for_a_thing(&recipe) =>
            {
                return false;
            }
            Ok(recipe) => recipe,
            Err(why) => {
                self.tool(operation).withheld = Some(why);
                return false;
            }
        };
        if let Some(call) = self.search(start, tries).await {
            if operation.role().reads() {
                self.knowledge.add_found(&call.draft, &call.reading);
            }
            self.recipes.insert(operation.number, call.draft.recipe);
        }
        true
    }

    /// The required parameters, and the optional ones without which a call would test little.
    pub fn first_recipe(&self, operation: &Rc<Operation>) -> Result<Recipe, Withheld> {
        let mut recipe = Recipe {
            operation: Rc::clone(operation),
            sources: Sources::new(),
        };
        for (number, parameter) in operation.parameters.iter().enumerate() {
            if parameter.is_required() || parameter.meaning == Meaning::Given {
                let best = self.candidates(operation, number).all().into_iter().next();
                recipe.sources.insert(
                    number,
                    best.ok_or_else(|| Withheld::NeedsId(parameter.quoted()))?,
                );
            }
        }
        let role = operation.role();
        let has_text = recipe.sources.values().any(Source::is_fresh);
        let is_loose =
            !role.reads() && !role.makes() && !safety::is_anchored(&self.knowledge, &recipe);
        if is_loose {
            recipe = self.with_first(recipe, |meaning| meaning.is_reference());
        }
        if role.makes() && !has_text {
            recipe = self.with_first(recipe, |meaning| {
                matches!(meaning, Meaning::Text | Meaning::Name)
            });
        }
        for (number, parameter) in operation.parameters.iter().enumerate() {
            let is_switch = parameter
                .words
                .iter()
                .any(|word| word.starts_with("confirm") || word == "dry");
            if is_switch && !role.reads() && !role.makes() {
                recipe = self.including(&recipe, number).unwrap_or(recipe);
            }
        }
        safety::check(&self.knowledge, &recipe)?;
        Ok(recipe)
    }

    fn with_first(&self, recipe: Recipe, is_wanted: impl Fn(Meaning) -> bool) -> Recipe {
        let parameters = recipe.operation.parameters.iter().enumerate();
        let mut wanted = parameters
            .filter(|(number, parameter)| is_wanted(parameter.meaning) && !recipe.has(*number));
        wanted
            .find_map(|(number, _)| self.including(&recipe, number))
            .unwrap_or(recipe)
    }

    /// The recipe with an optional parameter, and what that needs. None if no value fits.
    pub fn including(&self, recipe: &Recipe, parameter: usize) -> Option<Recipe> {
        let mut fuller = recipe.clone();
        for number in needed_with(&recipe.operation, parameter) {
            if !fuller.has(number) {
                let best = self
                    .candidates(&recipe.operation, number)
                    .all()
                    .into_iter()
                    .next()?;
                fuller.sources.insert(number, best);
            }
        }
        Some(fuller)
    }

    /// Whether it would send a new name where it wants an existing one.
    pub fn waits_for_a_thing(&self, recipe: &Recipe) -> bool {
        recipe.sources.iter().any(|(number, source)| {
            let candidates = self.candidates(&recipe.operation, *number);
            let is_reference =
                safety::selects(&self.knowledge, &recipe.operation, candidates.parameter);
            is_reference && source.is_fresh() && !candidates.wants_a_new_name()
        })
    }
}

/// Whether it points into a thing that others must have filled.
fn needs_content(operation: &Operation) -> bool {
    operation
        .parameter(Meaning::Passage)
        .or(operation.parameter(Meaning::Position))
        .is_some()
}
