//! Whether a given value satisfies a formula.
//!
//! `MinSize(String, 2)` gives `Some(true)` for `"ab"` and `Some(false)` for `"a"`. The third
//! answer, `None`, means that it cannot be told: a term is opaque, or the budget is gone.

use super::facts::Fact;
use super::kind::ValueKind;
use super::outcome::SearchResult;
use super::pattern;
use super::solver::Solver;
use super::terms::{Formula, Term, decimal, entry_count};
use super::undecidable::Undecidable;
use crate::base::json::Json;
use bigdecimal::{BigDecimal, Zero as _};
use std::cmp::Ordering;

const COMPARISONS_PER_STEP: usize = 64;
const LISTED_VALUES_PER_STEP: usize = 4;

impl Solver {
    /// `None` where that cannot be told.
    pub fn holds(&mut self, formula: Formula, value: &Json) -> Option<bool> {
        let projected = self.terms.project(formula, ValueKind::of(value));
        self.holds_projected(projected, value)
    }

    /// For a formula that has been projected to the value's kind.
    pub(super) fn holds_projected(&mut self, formula: Formula, value: &Json) -> Option<bool> {
        let term = self.terms.get(formula);
        let term_holds = self
            .deeper(|solver| solver.term_holds(&term, value))
            .flatten()?;
        Some(term_holds == formula.is_positive())
    }

    /// Opaque facts are taken on trust, since the validator has the last word on any value.
    pub(super) fn all_hold(&mut self, facts: &[Fact], value: &Json) -> Option<bool> {
        self.spend(facts.len())?;
        let judged = facts
            .iter()
            .filter(|fact| !matches!(*fact.term, Term::Opaque(..)));
        every(judged.map(|fact| Some(self.term_holds(&fact.term, value)? == fact.holds)))
    }

    /// The first of `values` that satisfies the facts, starting where the seed says. They must be
    /// all the values that are possible, since the outcome is `Empty` if none fits.
    pub(super) fn pick(&mut self, facts: &[Fact], mut values: Vec<Json>) -> SearchResult {
        self.spend(values.len() / LISTED_VALUES_PER_STEP);
        let start = self.taste.seed.checked_rem(values.len() as u64);
        values.rotate_left(start.unwrap_or(0) as usize);
        SearchResult::first(values, |value| match self.all_hold(facts, &value) {
            Some(true) => SearchResult::Found(value),
            Some(false) => SearchResult::Empty,
            None => SearchResult::Unknown(Undecidable::UncheckedListedValue),
        })
    }

    fn term_holds(&mut self, term: &Term, value: &Json) -> Option<bool> {
        match term {
            Term::All(parts) => self.parts_hold(parts, value),
            Term::Strings(texts) => Some(texts.contains(value.as_str()?)),
            Term::Numbers(numbers) => Some(numbers.contains(&number(value)?)),
            Term::Bound {
                limit,
                upper,
                exclusive,
            } => Some(match number(value)?.cmp(limit) {
                Ordering::Less => *upper,
                Ordering::Equal => !exclusive,
                Ordering::Greater => !upper,
            }),
            Term::MultipleOf(step) => Some((number(value)? % step).is_zero()),
            Term::MinSize(_, least) => Some(size(value) >= *least),
            Term::MaxSize(_, most) => Some(size(value) <= *most),
            Term::Pattern(text) => pattern::compiled(text).matches(value.as_str()?),
            Term::Item(index, each) => self.holds_if_present(*each, value.items().get(*index)),
            Term::Count { from, each, least } => {
                let items = value.items().get(*from..).unwrap_or_default();
                self.enough_hold(*each, items, *least)
            }
            Term::Unique => self.are_unique(value.items()),
            Term::Required(name) => Some(value.get(name).is_some()),
            Term::Member(name, each) => self.holds_if_present(*each, value.get(name)),
            Term::Members { names, each } => self.members_hold(*names, *each, value),
            Term::Hint(_) => Some(true),
            // Projection leaves none of the first two.
            Term::Link(_) | Term::Kinds(_) | Term::Opaque(..) => None,
        }
    }

    /// The quick parts go first, so that a wrong tag rules out a branch of a union before the
    /// nested values are read.
    fn parts_hold(&mut self, parts: &[Formula], value: &Json) -> Option<bool> {
        let mut verdict = Some(true);
        for is_quick_round in [true, false] {
            for part in parts {
                if self.is_quick(*part, value) != is_quick_round {
                    continue;
                }
                match self.holds_projected(*part, value) {
                    Some(true) => {}
                    Some(false) => return Some(false),
                    None => verdict = None,
                }
            }
        }
        verdict
    }

    /// Whether this part can be judged without going deep into the value.
    fn is_quick(&self, part: Formula, value: &Json) -> bool {
        match &*self.terms.get(part) {
            Term::Member(name, _) => {
                !matches!(value[name.as_str()], Json::Object(_) | Json::Array(_))
            }
            Term::All(_) | Term::Members { .. } | Term::Item(..) | Term::Count { .. } => false,
            _ => true,
        }
    }

    fn holds_if_present(&mut self, formula: Formula, value: Option<&Json>) -> Option<bool> {
        match value {
            Some(value) => self.holds(formula, value),
            None => Some(true),
        }
    }

    /// Whether at least `least` of the items satisfy `each`.
    fn enough_hold(&mut self, each: Formula, items: &[Json], least: u64) -> Option<bool> {
        let mut certain = 0;
        let mut unknown = 0;
        for item in items {
            match self.holds(each, item) {
                Some(true) => certain += 1,
                Some(false) => {}
                None => unknown += 1,
            }
        }
        if certain >= least {
            Some(true)
        } else if certain + unknown < least {
            Some(false)
        } else {
            None
        }
    }

    fn are_unique(&mut self, items: &[Json]) -> Option<bool> {
        self.spend(items.len() * items.len() / COMPARISONS_PER_STEP)?;
        Some((0..items.len()).all(|index| !items[..index].contains(&items[index])))
    }

    fn members_hold(&mut self, names: Formula, each: Formula, object: &Json) -> Option<bool> {
        every(object.members().map(|(name, member)| {
            match self.holds(names, &name.into()) {
                Some(false) => Some(true),
                Some(true) => self.holds(each, member),
                // The rule may or may not apply, so only a member that passes gives an answer.
                None => self.holds(each, member).filter(|passes| *passes),
            }
        }))
    }
}

/// True only if every part is; false if any is, even beside one that is unknown.
fn every(parts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut verdict = Some(true);
    for part in parts {
        match part {
            Some(true) => {}
            Some(false) => return Some(false),
            None => verdict = None,
        }
    }
    verdict
}

fn number(value: &Json) -> Option<BigDecimal> {
    decimal(value.as_number()?)
}

fn size(value: &Json) -> u64 {
    match value.as_str() {
        Some(text) => text.chars().count() as u64,
        None => entry_count(value) as u64,
    }
}
