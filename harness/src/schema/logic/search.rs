//! Searches for a value of one kind, by splitting a formula into facts and choices.
//!
//! In `>= 0 and (<= -5 or >= 10)`, `>= 0` is a fact and the rest is a choice with two options.
//! A value is first built from the facts alone: `1`. That breaks the choice, so each option is
//! tried as a further fact. `<= -5` leaves no value, and `>= 10` gives `10`. A choice that the
//! value satisfies anyway is never split, which keeps most searches short.

use super::facts::Fact;
use super::kind::ValueKind;
use super::outcome::SearchResult;
use super::solver::Solver;
use super::terms::{Formula, Term};
use super::undecidable::Undecidable;
use crate::base::json::{self, Json};
use crate::base::order::Order as _;
use foldhash::fast::RandomState;
use std::collections::HashSet;

/// What is known of the value on one path of the search.
#[derive(Clone, Default)]
struct Branch {
    /// Every formula that is taken to hold.
    assumed: HashSet<Formula, RandomState>,
    /// Those that cannot be split.
    facts: Vec<Formula>,
    /// Those that are still to be split. Each is a negated `All`, of which one part must fail.
    choices: Vec<Formula>,
}

impl Solver {
    /// `formula` has been projected to `kind`.
    pub(super) fn search(&mut self, kind: ValueKind, formula: Formula) -> SearchResult {
        self.search_branch(kind, Branch::default(), formula)
    }

    /// A value that satisfies `formula` as well as all that the branch assumes.
    fn search_branch(
        &mut self,
        kind: ValueKind,
        mut branch: Branch,
        formula: Formula,
    ) -> SearchResult {
        let outcome = self.deeper(|solver| {
            if !solver.assume(&mut branch, formula) {
                return SearchResult::Empty;
            }
            if solver.spend(branch.assumed.len()).is_none() {
                return SearchResult::Unknown(Undecidable::OverBudget);
            }
            let candidate = solver.build(kind, &branch.facts);
            let Some(index) = solver.next_choice(&branch, &candidate) else {
                return candidate;
            };
            let choice = branch.choices.remove(index);
            solver.try_options(kind, &branch, choice)
        });
        outcome.unwrap_or(SearchResult::Unknown(Undecidable::OverBudget))
    }

    fn try_options(&mut self, kind: ValueKind, branch: &Branch, choice: Formula) -> SearchResult {
        let options = self.options(branch, choice).unwrap_or_default();
        let members = self.member_goals(&branch.facts);
        SearchResult::first(options, |option| {
            if self.contradicts_member(&members, option) {
                return SearchResult::Empty;
            }
            self.search_branch(kind, branch.clone(), option)
        })
    }

    /// Adds a formula, and every choice that then has one option left. False on a contradiction.
    fn assume(&mut self, branch: &mut Branch, formula: Formula) -> bool {
        let mut pending = vec![formula];
        while !pending.is_empty() {
            while let Some(formula) = pending.pop() {
                if branch.assumed.contains(&!formula) {
                    return false;
                }
                let is_new = branch.assumed.insert(formula);
                if !is_new {
                    continue;
                }
                match &*self.terms.get(formula) {
                    Term::All(parts) if formula.is_positive() => pending.extend(parts.iter().rev()),
                    Term::All(_) => branch.choices.push(formula),
                    // A hint always holds, so nothing satisfies its negation.
                    Term::Hint(_) if !formula.is_positive() => return false,
                    _ => branch.facts.push(formula),
                }
            }
            self.spend(branch.choices.len());
            for choice in std::mem::take(&mut branch.choices) {
                match self.options(branch, choice).as_deref() {
                    None => {}
                    Some([]) => return false,
                    Some([only]) => pending.push(*only),
                    Some(_) => branch.choices.push(choice),
                }
            }
        }
        true
    }

    /// The ways that are left to satisfy a choice; `None` if it is satisfied already.
    fn options(&self, branch: &Branch, choice: Formula) -> Option<Vec<Formula>> {
        let Term::All(parts) = &*self.terms.get(choice) else {
            return None;
        };
        let options: Vec<Formula> = parts
            .iter()
            .map(|part| !*part)
            .filter(|option| !self.is_ruled_out(branch, *option))
            .collect();
        if options.iter().any(|option| branch.assumed.contains(option)) {
            return None;
        }
        Some(options)
    }

    /// Whether the branch assumes the opposite of this option, or of a part of it.
    fn is_ruled_out(&self, branch: &Branch, option: Formula) -> bool {
        if branch.assumed.contains(&!option) {
            return true;
        }
        match &*self.terms.get(option) {
            Term::All(parts) if option.is_positive() => {
                parts.iter().any(|part| branch.assumed.contains(&!*part))
            }
            _ => false,
        }
    }

    /// The index of the choice with the fewest options, among those that the candidate leaves open.
    fn next_choice(&mut self, branch: &Branch, candidate: &SearchResult) -> Option<usize> {
        let mut order: Vec<usize> = (0..branch.choices.len()).collect();
        order.order_by(|index| {
            self.options(branch, branch.choices[*index])
                .map(|options| options.len())
        });
        order
            .into_iter()
            .find(|index| !self.settles(candidate, branch.choices[*index]))
    }

    /// Whether there is no need to split this choice.
    fn settles(&mut self, candidate: &SearchResult, choice: Formula) -> bool {
        match candidate {
            // If the facts allow no value, further facts cannot help.
            SearchResult::Empty => true,
            // A full value takes its members from a branch of every union.
            SearchResult::Found(_) if self.fills() => false,
            SearchResult::Found(value) => self.holds_projected(choice, value) == Some(true),
            SearchResult::Unknown(_) => false,
        }
    }

    /// A value from facts alone.
    fn build(&mut self, kind: ValueKind, formulas: &[Formula]) -> SearchResult {
        let facts: Vec<Fact> = formulas
            .iter()
            .map(|formula| Fact {
                term: self.terms.get(*formula),
                holds: formula.is_positive(),
            })
            .collect();
        if let Some(hint) = self.fitting_hint(kind, &facts) {
            return SearchResult::Found(hint);
        }
        match kind {
            ValueKind::Null => SearchResult::Found(Json::Null),
            ValueKind::False => SearchResult::Found(Json::Bool(false)),
            ValueKind::True => SearchResult::Found(Json::Bool(true)),
            ValueKind::Integer | ValueKind::Fraction => self.number(kind, &facts),
            ValueKind::String => self.string(&facts),
            ValueKind::Array => self.array(&facts),
            ValueKind::Object => self.object(&facts),
        }
    }

    /// The first default, example or sample of a format that satisfies the facts.
    fn fitting_hint(&mut self, kind: ValueKind, facts: &[Fact]) -> Option<Json> {
        for fact in facts {
            if let Term::Hint(text) = &*fact.term
                && let Ok(hint) = json::parse(text)
                && ValueKind::of(&hint) == kind
                && self.all_hold(facts, &hint) == Some(true)
            {
                return Some(hint);
            }
        }
        None
    }
}
