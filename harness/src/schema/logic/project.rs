//! Simplifies a formula for values of one kind.
//!
//! `{"type": ["string", "integer"], "minLength": 2, "minimum": 5}` leaves `length >= 2` for a
//! string, `>= 5` for an integer, and "never" for any other kind.

use super::kind::ValueKind;
use super::terms::{Formula, Term, Terms};
use super::undecidable::Undecidable;

/// How deeply formulas about the same value may nest, so that no walk overflows the stack.
const DEEPEST: usize = 400;

impl Terms {
    /// What is left of a formula once the value's kind is known: no links, and no term about
    /// another kind. Formulas about its items and members stay as they are.
    pub fn project(&mut self, formula: Formula, kind: ValueKind) -> Formula {
        self.project_within(formula, kind, DEEPEST)
    }

    fn project_within(&mut self, formula: Formula, kind: ValueKind, depth: usize) -> Formula {
        if !formula.is_positive() {
            return !self.project_within(!formula, kind, depth);
        }
        match &*self.get(formula) {
            Term::All(parts) => self.project_parts(formula, parts, kind, depth),
            Term::Link(slot) => self.project_parts(formula, &[self.links[*slot]], kind, depth),
            Term::Kinds(mask) => Formula::ALWAYS.when(mask & kind.bit() != 0),
            term if is_about(term, kind) => formula,
            // These say what the value is, so a value of another kind fails them.
            Term::Strings(_) | Term::Numbers(_) | Term::Count { .. } => Formula::NEVER,
            _ => Formula::ALWAYS,
        }
    }

    /// Projects `whole`, which holds where all of `parts` do, into one flat "and".
    fn project_parts(
        &mut self,
        whole: Formula,
        parts: &[Formula],
        kind: ValueKind,
        depth: usize,
    ) -> Formula {
        if let Some(known) = self.projections.get(&(whole, kind)) {
            return *known;
        }
        let mut projected = Vec::with_capacity(parts.len());
        for part in parts {
            let part = match depth {
                0 => self.opaque(Undecidable::DeepReferences),
                _ => self.project_within(*part, kind, depth - 1),
            };
            match &*self.get(part) {
                Term::All(inner) if part.is_positive() => projected.extend(inner),
                _ => projected.push(part),
            }
            if part == Formula::NEVER {
                break;
            }
        }
        let projected = self.all_with_lists_merged(projected);
        self.projections.insert((whole, kind), projected);
        projected
    }

    /// As [`Self::all`], but `not "a" and not "b"` becomes `not one of "a", "b"`. That makes an
    /// `anyOf` of constants one list, which needs no search.
    fn all_with_lists_merged(&mut self, parts: Vec<Formula>) -> Formula {
        let (mut lists, others): (Vec<Formula>, Vec<Formula>) = parts
            .into_iter()
            .partition(|part| !part.is_positive() && matches!(*self.get(*part), Term::Strings(_)));
        if lists.len() > 1 {
            let mut merged: Vec<String> = Vec::new();
            for list in lists {
                if let Term::Strings(texts) = &*self.get(list) {
                    merged.extend(texts.iter().cloned());
                }
            }
            lists = vec![!self.strings(merged)];
        }
        self.all(others.into_iter().chain(lists))
    }
}

/// Whether the term says anything about values of this kind.
fn is_about(term: &Term, kind: ValueKind) -> bool {
    let is_number = matches!(kind, ValueKind::Integer | ValueKind::Fraction);
    match term {
        Term::Strings(_) | Term::Pattern(_) => kind == ValueKind::String,
        Term::Numbers(_) | Term::Bound { .. } | Term::MultipleOf(_) => is_number,
        Term::MinSize(of, _) | Term::MaxSize(of, _) => *of == kind,
        Term::Item(..) | Term::Count { .. } | Term::Unique => kind == ValueKind::Array,
        Term::Required(_) | Term::Member(..) | Term::Members { .. } => kind == ValueKind::Object,
        Term::Hint(_) => is_number || kind == ValueKind::String,
        Term::All(_) | Term::Link(_) | Term::Kinds(_) | Term::Opaque(..) => true,
    }
}
