//! Whether a given value satisfies a formula.

use super::terms::{Formula, Kind, Term, decimal};
use super::{Solver, pattern};
use crate::base::json::Json;
use bigdecimal::Zero as _;

/// True only if every part is; false if any is, even beside one that is unknown.
pub(super) fn every(parts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut known = true;
    for part in parts {
        match part {
            Some(false) => return Some(false),
            part => known &= part.is_some(),
        }
    }
    known.then_some(true)
}

impl Solver {
    /// `None` where that cannot be told.
    pub fn holds(&mut self, formula: Formula, value: &Json) -> Option<bool> {
        let projected = self.terms.project(formula, Kind::of(value));
        self.holds_projected(projected, value)
    }

    pub(super) fn holds_projected(&mut self, formula: Formula, value: &Json) -> Option<bool> {
        let verdict =
            self.deeper(|solver| solver.term_holds(&solver.terms.get(formula), value))??;
        Some(verdict == formula.is_positive())
    }

    /// Parts that stay near the surface go first, so that a tag rules out a branch before its depths are read.
    fn is_quick(&self, part: Formula, value: &Json) -> bool {
        match &*self.terms.get(part) {
            Term::Member(name, _) => {
                !matches!(value[name.as_str()], Json::Object(_) | Json::Array(_))
            }
            Term::All(_) | Term::Members { .. } | Term::Item(..) | Term::Count { .. } => false,
            _ => true,
        }
    }

    pub(super) fn term_holds(&mut self, term: &Term, value: &Json) -> Option<bool> {
        let number = || decimal(value.as_number()?);
        let size = || {
            value
                .as_str()
                .map_or(value.items().len() + value.members().count(), |text| {
                    text.chars().count()
                }) as u64
        };
        match term {
            Term::All(parts) => every([true, false].into_iter().map(|quick| {
                every(parts.iter().map(|part| {
                    if self.is_quick(*part, value) == quick {
                        self.holds_projected(*part, value)
                    } else {
                        Some(true)
                    }
                }))
            })),
            Term::Strings(texts) => Some(texts.contains(value.as_str()?)),
            Term::Numbers(numbers) => Some(numbers.contains(&number()?)),
            Term::Bound {
                limit,
                upper,
                exclusive,
            } => {
                let order = number()?.cmp(limit);
                Some(if order.is_eq() {
                    !exclusive
                } else {
                    order.is_lt() == *upper
                })
            }
            Term::MultipleOf(step) => Some((number()? % step).is_zero()),
            Term::MinSize(_, least) => Some(size() >= *least),
            Term::MaxSize(_, most) => Some(size() <= *most),
            Term::Pattern(text) => pattern::compiled(text).matches(value.as_str()?),
            Term::Item(index, each) => value
                .items()
                .get(*index)
                .map_or(Some(true), |item| self.holds(*each, item)),
            Term::Count { from, each, least } => {
                let verdicts: Vec<_> = value
                    .items()
                    .iter()
                    .skip(*from)
                    .map(|item| self.holds(*each, item))
                    .collect();
                let count =
                    |verdict| verdicts.iter().filter(|other| **other == verdict).count() as u64;
                let enough = count(Some(true)) >= *least;
                (enough || count(Some(true)) + count(None) < *least).then_some(enough)
            }
            Term::Unique => {
                let items = value.items();
                self.spend(items.len() * items.len() / 64)?;
                Some(
                    items
                        .iter()
                        .enumerate()
                        .all(|(index, item)| !items[..index].contains(item)),
                )
            }
            Term::Required(name) => Some(value.get(name).is_some()),
            Term::Member(name, each) => value
                .get(name)
                .map_or(Some(true), |member| self.holds(*each, member)),
            Term::Members { names, each } => every(value.members().map(|(name, member)| {
                match self.holds(*names, &name.into()) {
                    Some(false) => Some(true),
                    applies => self
                        .holds(*each, member)
                        .filter(|holds| *holds || applies.is_some()),
                }
            })),
            Term::Hint(_) => Some(true),
            Term::Link(_) | Term::Kinds(_) | Term::Opaque(..) => None,
        }
    }
}
