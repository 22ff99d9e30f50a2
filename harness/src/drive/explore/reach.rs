//! Getting a first success from each tool.
//!
//! A refusal often names the parameter that it minds, and what it wants there. So that parameter
//! is changed first. Tools that stay refused are tried again once something new has been made.

use super::call::{Call, Verdict};
use super::explorer::Explorer;
use super::meaning::operation::Operation;
use super::meaning::parameter::Meaning;
use super::meaning::role::Role;
use super::meter::Use;
use super::reading::refusal::Refusal;
use super::world::candidates::Candidates;
use super::world::learn::removes;
use super::world::recipe::{Recipe, Source, needed_with};
use super::world::safety::{self, Withheld};
use crate::base::json::Json;
use crate::model::exchange::gist;
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::rc::Rc;

/// A further round starts only if the last one made a new sort of thing.
const MOST_ROUNDS: usize = 5;
const TRIES_IN_A_ROUND: usize = 12;
/// Reach leaves the rest of a tool's calls to the checks.
const SHARE_OF_CALLS: usize = 2;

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
            if operation.role().reads() && takes_nothing {
                self.reach_one(&operation, &mut HashSet::new(), Patience::LastRound)
                    .await;
            }
        }
    }

    pub async fn reach(&mut self) {
        let mut operations = self.operations.clone();
        operations.sort_by_key(|operation| operation.role());
        let mut tried: Vec<HashSet<Sources>> = vec![HashSet::new(); operations.len()];
        for round in 1..=MOST_ROUNDS {
            let before = self.recipes.len();
            self.reach_each(&operations, &mut tried, Patience::WaitsForThings)
                .await;
            if self.recipes.len() == before || round == MOST_ROUNDS {
                break;
            }
        }
        // An `edit` or a `set` may itself make what the others wait for.
        self.reach_each(&operations, &mut tried, Patience::LastRound)
            .await;
        self.reach_each(&operations, &mut tried, Patience::WaitsForThings)
            .await;
    }

    async fn reach_each(
        &mut self,
        operations: &[Rc<Operation>],
        tried: &mut [HashSet<Sources>],
        patience: Patience,
    ) {
        for (done, operation) in operations.iter().enumerate() {
            self.settings.progress.show_bar(done, operations.len(), || {
                format!("calling {}", operation.name())
            });
            if !self.is_settled(operation) {
                self.reach_one(operation, &mut tried[operation.number], patience)
                    .await;
            }
        }
    }

    /// A call that worked on a made-up or found name is replaced by one on a thing of this run.
    fn is_settled(&self, operation: &Operation) -> bool {
        let Some(recipe) = self.recipes.get(&operation.number) else {
            return false;
        };
        let is_made_by_it = self
            .knowledge
            .things
            .iter()
            .any(|thing| thing.maker.operation.number == operation.number);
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

    async fn reach_one(
        &mut self,
        operation: &Rc<Operation>,
        tried: &mut HashSet<Sources>,
        patience: Patience,
    ) {
        if self.is_out_of_time() {
            let is_reached = self.recipes.contains_key(&operation.number);
            self.tool(operation).was_cut_short |= !is_reached;
            return;
        }
        let start = match self.first_recipe(operation) {
            Ok(recipe) => recipe,
            Err(why) => {
                self.tool(operation).withheld = Some(why);
                return;
            }
        };
        if patience == Patience::WaitsForThings && self.waits_for_a_thing(&start) {
            return;
        }
        if let Some(call) = self.search(start, tried, TRIES_IN_A_ROUND).await {
            if operation.role().reads() {
                self.knowledge.add_found(&call.draft, &call.reading);
            }
            self.recipes.insert(operation.number, call.draft.recipe);
        }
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

    /// Tries `start`, and then what the refusals suggest. Gives the call that was accepted.
    pub async fn search(
        &mut self,
        start: Recipe,
        tried: &mut HashSet<Sources>,
        most_tries: usize,
    ) -> Option<Call> {
        let operation = Rc::clone(&start.operation);
        let mut queue = VecDeque::from([start]);
        let mut tries = 0;
        let mut heard = HashSet::new();
        while let Some(recipe) = queue.pop_front() {
            let is_over_share =
                self.tool(&operation).meter.tests >= self.budget.tests.div_ceil(SHARE_OF_CALLS);
            if tries == most_tries || is_over_share {
                break;
            }
            if !tried.insert(recipe.sources.clone()) {
                continue;
            }
            let Some(call) = self.attempt(&recipe).await else {
                queue.extend(self.other_changes(&recipe));
                tries += 1;
                continue;
            };
            tries += 1;
            let refusal = match &call.verdict {
                Verdict::Accepted => return Some(call),
                Verdict::Refused(refusal) => refusal,
                Verdict::Lost(..) => return None,
            };
            let mut next = self.suggested_changes(&call, refusal);
            // Other words than before mean that the last change was right, and another is due.
            if heard.insert(gist(&refusal.words)) {
                next.extend(self.other_changes(&recipe));
            } else {
                queue.extend(self.other_changes(&recipe));
            }
            next.retain(|change| !tried.contains(&change.sources));
            queue = next.into_iter().chain(queue).collect();
        }
        None
    }

    /// What may spoil a thing gets one of its own.
    async fn attempt(&mut self, recipe: &Recipe) -> Option<Call> {
        let needs_own = recipe.operation.role() == Role::Retire
            || self
                .target_of(recipe)
                .is_some_and(|(noun, _)| removes(recipe, &noun));
        let focus = if needs_own {
            self.fresh_target(recipe).await?
        } else {
            Vec::new()
        };
        self.call(recipe, &focus, Use::Test).await
    }

    fn suggested_changes(&self, call: &Call, refusal: &Refusal) -> Vec<Recipe> {
        let recipe = &call.draft.recipe;
        let operation = &recipe.operation;
        let mut by_value = Vec::new();
        let mut by_name = Vec::new();
        let mut left_out = Vec::new();
        for (number, parameter) in operation.parameters.iter().enumerate() {
            let is_quoted = recipe.has(number)
                && call
                    .draft
                    .sent(number)
                    .is_some_and(|sent| refusal.quotes(sent));
            if is_quoted {
                by_value.extend(self.replacements(call, number, refusal));
            } else if refusal.names(parameter) && recipe.has(number) {
                by_name.extend(self.replacements(call, number, refusal));
            } else if refusal.names(parameter) {
                left_out.extend(self.including(recipe, number));
            }
        }
        [left_out, by_value, by_name].concat()
    }

    /// A link is tried before what the refusal offers, since "no such file" offers nothing.
    fn replacements(&self, call: &Call, number: usize, refusal: &Refusal) -> Vec<Recipe> {
        let recipe = &call.draft.recipe;
        let parameter = &recipe.operation.parameters[number];
        let candidates = self.candidates(&recipe.operation, number);
        let mut offered = candidates.offered_by(refusal);
        offered.retain(|source| match source {
            Source::Fixed(value) => {
                !call.draft.arguments.compact().contains(&value.compact())
                    && !names_a_parameter(&recipe.operation, value)
            }
            _ => recipe.sources.get(&number).is_some_and(Source::is_fresh),
        });
        offered.truncate(2);
        let mut sources = candidates.all();
        let is_link = |source: &Source| matches!(source, Source::Handle { .. });
        let links: Vec<Source> = sources
            .extract_if(.., |source| is_link(source) && refusal.is_about_state())
            .collect();
        let mut changes: Vec<Recipe> = [links, offered, sources]
            .concat()
            .into_iter()
            .map(|source| recipe.with(number, source))
            .collect();
        if !parameter.is_required() {
            changes.insert(changes.len().min(2), recipe.without(number));
        }
        changes
    }

    /// With all optional parameters, or with the next value for one parameter.
    fn other_changes(&self, recipe: &Recipe) -> Vec<Recipe> {
        let mut changes = vec![self.fullest(recipe)];
        for (&number, source) in &recipe.sources {
            let sources = self.candidates(&recipe.operation, number).all();
            let next = sources
                .iter()
                .position(|known| known == source)
                .map_or(0, |position| position + 1);
            changes.extend(
                sources
                    .into_iter()
                    .nth(next)
                    .map(|source| recipe.with(number, source)),
            );
        }
        let count = recipe.operation.parameters.len();
        let optional = (0..count)
            .filter(|number| !recipe.has(*number) && self.is_worth_including(recipe, *number));
        changes.extend(optional.filter_map(|number| self.including(recipe, number)));
        changes
    }

    pub fn fullest(&self, recipe: &Recipe) -> Recipe {
        let mut fuller = recipe.clone();
        for number in 0..recipe.operation.parameters.len() {
            if !fuller.has(number) && self.is_worth_including(recipe, number) {
                fuller = self.including(&fuller, number).unwrap_or(fuller);
            }
        }
        fuller
    }

    /// An optional reference is worth it only with a thing to name.
    pub fn is_worth_including(&self, recipe: &Recipe, number: usize) -> bool {
        let candidates = self.candidates(&recipe.operation, number);
        let meaning = candidates.parameter.meaning;
        let names_nothing =
            meaning.is_reference() && candidates.all().first().is_none_or(Source::is_fresh);
        let is_output = meaning == Meaning::Path;
        let is_for_another_action = recipe.operation.action.is_some()
            && recipe.operation.role().makes()
            && meaning == Meaning::Id
            && candidates
                .parameter
                .nouns
                .last()
                .is_none_or(|noun| noun == recipe.operation.noun());
        if is_for_another_action {
            return false;
        }
        !meaning.is_paging() && !(names_nothing && (is_output || !candidates.wants_a_new_name()))
    }
}

fn names_a_parameter(operation: &Operation, value: &Json) -> bool {
    operation
        .parameters
        .iter()
        .any(|parameter| value.as_str() == Some(&parameter.name))
}
