//! Solves a goal, a formula that one value must satisfy, by trying each kind of value in turn.
//!
//! Answers are remembered, and recursion is cut off here. Where a `Node` is null or an object that
//! requires a `next` that is a `Node`, the goal `Node` comes up again inside itself. That way is
//! dropped, since any value for the inner goal would do for the outer one. The answer is null.

use super::kind::ValueKind;
use super::outcome::SearchResult;
use super::solver::{OpenGoal, Solver};
use super::terms::Formula;
use super::undecidable::Undecidable;
use crate::base::json::Json;
use crate::base::limits::MAX_DEPTH;
use crate::base::order::Order as _;

/// Under a recursive schema the first value found can be far deeper than need be. So values with
/// at most this many levels are tried first, each try on a small part of the budget.
const SHALLOW_LEVELS: [usize; 5] = [2, 3, 4, 6, 9];
const SHALLOW_STEPS: usize = 20_000;
const BYTES_COPIED_PER_STEP: usize = 64;
const VALUES_MEASURED_PER_STEP: usize = 4;
/// The size of one value, and of all that are remembered, in steps to copy them.
pub(super) const LARGEST_VALUE: usize = 250_000;
const MOST_REMEMBERED: usize = 250_000;

impl Solver {
    /// A small value that satisfies all of `goals`.
    pub fn smallest(&mut self, goals: impl IntoIterator<Item = Formula>) -> SearchResult {
        let goal = self.terms.all(goals);
        if self.spend(1).is_none() {
            return SearchResult::Unknown(Undecidable::OverBudget);
        }
        if self.terms.has_links() && !self.fills() {
            for levels in SHALLOW_LEVELS {
                let outcome = self.solve_shallow(goal, levels);
                if !matches!(outcome, SearchResult::Unknown(_)) {
                    return outcome;
                }
            }
        }
        self.solve([goal])
    }

    fn solve_shallow(&mut self, goal: Formula, levels: usize) -> SearchResult {
        let reserve = self.budget.saturating_sub(SHALLOW_STEPS);
        self.budget -= reserve;
        self.most_levels = Some(levels);
        let outcome = self.solve([goal]);
        self.most_levels = None;
        self.budget += reserve;
        outcome
    }

    /// A value that satisfies all of `goals`: the whole value, or an item, member or name in it.
    pub(super) fn solve(&mut self, goals: impl IntoIterator<Item = Formula>) -> SearchResult {
        let goal = self.terms.all(goals);
        if let Some(open) = self.open.iter_mut().find(|open| open.formula == goal) {
            open.met_again = true;
            return SearchResult::Empty;
        }
        if let Some(known) = self.recall(goal) {
            return known;
        }
        if self.most_levels.is_some_and(|most| self.open.len() >= most) {
            return SearchResult::Unknown(Undecidable::TooLarge);
        }
        let emptied_before = self.emptied.len();
        self.open.push(OpenGoal {
            formula: goal,
            met_again: false,
        });
        let outcome = SearchResult::first(self.kinds_in_order(goal), |kind| {
            match self.terms.project(goal, kind) {
                Formula::NEVER => SearchResult::Empty,
                projected => self.search(kind, projected),
            }
        });
        let outcome = unless_too_large(outcome);
        let met_again = self.open.pop().is_some_and(|open| open.met_again);
        if outcome == SearchResult::Empty {
            self.emptied.push(goal);
        } else if met_again {
            // Goals inside this one assumed that it is empty, so theirs are no proofs after all.
            for doubtful in self.emptied.drain(emptied_before..) {
                self.solved.remove(&doubtful);
            }
        }
        // A goal that ran out of levels here may have enough of them when it comes up again.
        let may_be_cut_short =
            self.most_levels.is_some() && matches!(outcome, SearchResult::Unknown(_));
        if !may_be_cut_short {
            self.remember(goal, &outcome);
        }
        outcome
    }

    /// Each level of a value is a goal of its own, so remembering all would hold it many times.
    fn remember(&mut self, goal: Formula, outcome: &SearchResult) {
        if let SearchResult::Found(value) = outcome {
            let size = steps_to_copy(value);
            self.spend(size / VALUES_MEASURED_PER_STEP);
            if self.remembered + size > MOST_REMEMBERED {
                self.spend(size);
                return;
            }
            self.remembered += size;
        }
        self.solved.insert(goal, outcome.clone());
    }

    /// The outcome of a goal that was solved before, at the cost of copying it.
    fn recall(&mut self, goal: Formula) -> Option<SearchResult> {
        let known = self.solved.get(&goal)?.clone();
        let steps = match &known {
            SearchResult::Found(value) => steps_to_copy(value),
            _ => 1,
        };
        Some(match self.spend(steps) {
            Some(()) => known,
            None => SearchResult::Unknown(Undecidable::OverBudget),
        })
    }

    /// A full value is an object or an array wherever the schema describes one.
    fn kinds_in_order(&mut self, goal: Formula) -> [ValueKind; 8] {
        let mut kinds = ValueKind::ALL;
        if self.fills() {
            kinds.order_by(|kind| !self.describes_structure(goal, *kind));
        }
        kinds
    }

    fn describes_structure(&mut self, goal: Formula, kind: ValueKind) -> bool {
        matches!(kind, ValueKind::Object | ValueKind::Array)
            && self.terms.project(goal, kind) != Formula::ALWAYS
    }
}

fn unless_too_large(outcome: SearchResult) -> SearchResult {
    match &outcome {
        SearchResult::Found(value)
            if depth(value) > MAX_DEPTH || steps_to_copy(value) > LARGEST_VALUE =>
        {
            SearchResult::Unknown(Undecidable::TooLarge)
        }
        _ => outcome,
    }
}

/// The items of an array, or the values of an object's members.
fn inner_values(value: &Json) -> impl Iterator<Item = &Json> {
    let members = value.members().map(|(_, member)| member);
    value.items().iter().chain(members)
}

fn depth(value: &Json) -> usize {
    inner_values(value)
        .map(|inner| 1 + depth(inner))
        .max()
        .unwrap_or(0)
}

pub(super) fn steps_to_copy(value: &Json) -> usize {
    let key_bytes: usize = value.members().map(|(key, _)| key.len()).sum();
    let text_bytes = value.as_str().map_or(key_bytes, str::len);
    let inner: usize = inner_values(value).map(steps_to_copy).sum();
    1 + text_bytes / BYTES_COPIED_PER_STEP + inner
}
