//! Changing a refused call until it is accepted.
//!
//! A refusal often names the parameter that it minds, and what it wants there. So that parameter
//! is changed first.

use super::call::{Call, Verdict};
use super::explorer::Explorer;
use super::meaning::operation::Operation;
use super::meaning::parameter::Meaning;
use super::meaning::role::Role;
use super::meter::Use;
use super::reading::refusal::Refusal;
use super::world::learn::removes;
use super::world::recipe::{Recipe, Source};
use crate::base::json::Json;
use crate::model::exchange::gist;
use std::collections::{HashSet, VecDeque};
use std::rc::Rc;

/// The search leaves the rest of a tool's calls to the checks.
const SHARE_OF_CALLS: usize = 2;

impl Explorer<'_> {
    /// Tries `start`, and then what the refusals suggest. Gives the call that was accepted.
    pub async fn search(&mut self, start: Recipe, most_tries: usize) -> Option<Call> {
        let operation = Rc::clone(&start.operation);
        let mut queue = VecDeque::from([start]);
        let mut tries = 0;
        let mut tried = HashSet::new();
        let mut heard = HashSet::new();
        while let Some(recipe) = queue.pop_front() {
            let budget = self.budget;
            let meter = &self.tool(&operation).meter;
            let is_over_share = meter.tests >= meter.most_tests(&budget).div_ceil(SHARE_OF_CALLS);
            if tries == most_tries || is_over_share && !self.spends_leftovers {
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
        let needs_own = matches!(recipe.operation.role(), Role::Retire | Role::Clear)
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
        let passage = recipe
            .operation
            .parameter(Meaning::Passage)
            .filter(|number| !recipe.has(*number));
        let mut changes: Vec<Recipe> = passage
            .and_then(|number| self.including(recipe, number))
            .into_iter()
            .collect();
        changes.push(self.fullest(recipe));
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
