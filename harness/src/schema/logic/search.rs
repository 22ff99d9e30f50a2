//! Searches for a value of one kind, by splitting a formula into facts and choices.
//!
//! In `>= 0 and (<= -5 or >= 10)`, `>= 0` is a fact and the rest is a choice with two options.
//! A value is first built from the facts alone: `1`. That breaks the choice, so each option is
//! tried as a further fact. `<= -5` leaves no value, and `>= 10` gives `10`. A choice that the
//! value satisfies anyway is never split, which keeps most searches short.

use super::facts::Fact;
use super::kind::Kind;
use super::outcome::{OVER_BUDGET, Outcome};
use super::solver::Solver;
use super::terms::{Formula, Term};
use crate::base::json::{self, Json};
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
    pub(super) fn search(&mut self, kind: Kind, formula: Formula) -> Outcome {
        self.search_branch(kind, Branch::default(), formula)
    }

    /// A value that satisfies `formula` as well as all that the branch assumes.
    fn search_branch(&mut self, kind: Kind, mut branch: Branch, formula: Formula) -> Outcome {
        let outcome = self.deeper(|solver| {
            if !solver.assume(&mut branch, formula) {
                return Outcome::Empty;
            }
            if solver.spend(branch.assumed.len()).is_none() {
                return Outcome::Unknown(OVER_BUDGET);
            }
            let candidate = solver.build(kind, &branch.facts);
            let Some(index) = solver.next_choice(&branch, &candidate) else {
                return candidate;
            };
            let choice = branch.choices.remove(index);
            solver.try_options(kind, &branch, choice)
        });
        outcome.unwrap_or(Outcome::Unknown(OVER_BUDGET))
    }

    fn try_options(&mut self, kind: Kind, branch: &Branch, choice: Formula) -> Outcome {
        let options = self.options(branch, choice).unwrap_or_default();
        let members = self.member_goals(&branch.facts);
        Outcome::first(options, |option| {
            if self.contradicts_member(&members, option) {
                return Outcome::Empty;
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
    fn next_choice(&mut self, branch: &Branch, candidate: &Outcome) -> Option<usize> {
        let mut order: Vec<usize> = (0..branch.choices.len()).collect();
        order.sort_by_cached_key(|index| {
            self.options(branch, branch.choices[*index])
                .map(|options| options.len())
        });
        order
            .into_iter()
            .find(|index| !self.settles(candidate, branch.choices[*index]))
    }

    /// Whether there is no need to split this choice.
    fn settles(&mut self, candidate: &Outcome, choice: Formula) -> bool {
        match candidate {
            // If the facts allow no value, further facts cannot help.
            Outcome::Empty => true,
            // A full value takes its members from a branch of every union.
            Outcome::Found(_) if self.fills() => false,
            Outcome::Found(value) => self.holds_projected(choice, value) == Some(true),
            Outcome::Unknown(_) => false,
        }
    }

    /// A value from facts alone.
    fn build(&mut self, kind: Kind, formulas: &[Formula]) -> Outcome {
        let facts: Vec<Fact> = formulas
            .iter()
            .map(|formula| Fact {
                term: self.terms.get(*formula),
                holds: formula.is_positive(),
            })
            .collect();
        if let Some(hint) = self.fitting_hint(kind, &facts) {
            return Outcome::Found(hint);
        }
        match kind {
            Kind::Null => Outcome::Found(Json::Null),
            Kind::False => Outcome::Found(Json::Bool(false)),
            Kind::True => Outcome::Found(Json::Bool(true)),
            Kind::Integer | Kind::Fraction => self.number(kind, &facts),
            Kind::String => self.string(&facts),
            Kind::Array => self.array(&facts),
            Kind::Object => self.object(&facts),
        }
    }

    /// The first default, example or sample of a format that satisfies the facts.
    fn fitting_hint(&mut self, kind: Kind, facts: &[Fact]) -> Option<Json> {
        for fact in facts {
            if let Term::Hint(text) = &*fact.term
                && let Ok(hint) = json::parse(text)
                && Kind::of(&hint) == kind
                && self.all_hold(facts, &hint) == Some(true)
            {
                return Some(hint);
            }
        }
        None
    }
}
