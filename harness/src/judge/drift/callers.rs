//! The arguments that a caller of the old schema could be sending.
//!
//! An open object accepts any member. So if the new schema adds an optional integer `limit`, then
//! `{"limit": "a"}` was valid and is not any more. But no old caller sends a `limit`, since the old
//! schema never spoke of one. This module builds the formula that rules such values out.
//!
//! A free-form parameter, such as `{"additionalProperties": true}`, has no new members: it invited
//! callers to send any.

use super::form::SchemaForm;
use super::old_and_new::OldAndNew;
use super::place::{ROOT, SchemaPlace, Version, admits};
use crate::schema::logic::{Formula, Solver, ValueKind};
use std::collections::HashMap;

/// Past this depth a place waits its turn, since a chain of references can be any length.
const DEEPEST: usize = 32;
/// What visiting a place takes from the solver's budget.
const STEPS_PER_PLACE: usize = 20;
/// The pairs of forms whose tags are compared for one step of that budget.
const COMPARISONS_PER_STEP: usize = 4;

/// Holds for values that use no member that only the new schema knows.
pub(super) fn without_new_members(
    versions: OldAndNew<&Version<'_>>,
    solver: &mut Solver,
) -> Formula {
    let mut walk = CallerWalk {
        solver,
        known: HashMap::new(),
        postponed: Vec::new(),
        found_new_member: false,
    };
    let formula = walk.place(versions.old.root(), versions.new.root(), 0);
    while let Some(PostponedPlace { link, old, new }) = walk.postponed.pop() {
        let meaning = walk.describe(&old, &new, 0);
        walk.solver.terms.tie(link, meaning);
    }
    if walk.found_new_member {
        formula
    } else {
        Formula::ALWAYS
    }
}

/// The members that the old schema has spoken of.
#[derive(Clone, Copy, PartialEq)]
enum SpokenOf {
    /// Those that it names or restricts.
    Named,
    All,
}

/// A place that is described later. Until then, `link` stands for its formula.
struct PostponedPlace<'v, 'a> {
    link: Formula,
    old: SchemaPlace<'v, 'a>,
    new: SchemaPlace<'v, 'a>,
}

struct CallerWalk<'s, 'v, 'a> {
    solver: &'s mut Solver,
    /// The formula for each pair of structures; `None` while it is being built.
    known: HashMap<OldAndNew<Vec<usize>>, Option<Formula>>,
    postponed: Vec<PostponedPlace<'v, 'a>>,
    /// Kept apart, since a formula with links in it does not show whether it rules anything out.
    found_new_member: bool,
}

impl<'v, 'a> CallerWalk<'_, 'v, 'a> {
    fn place(
        &mut self,
        old: SchemaPlace<'v, 'a>,
        new: SchemaPlace<'v, 'a>,
        depth: usize,
    ) -> Formula {
        let terms = &mut self.solver.terms;
        let before = old.formula(terms);
        let after = new.formula(terms);
        let has_parts =
            admits(terms, before, ValueKind::Object) || admits(terms, before, ValueKind::Array);
        if before == after || !has_parts || !new.is_described() {
            return Formula::ALWAYS;
        }
        // Once the budget is gone the search answers nothing, so what is left out cannot matter.
        if self.solver.spend(STEPS_PER_PLACE).is_none() {
            return Formula::ALWAYS;
        }
        let key = OldAndNew {
            old: old.whole().structure(),
            new: new.whole().structure(),
        };
        self.solver.spend(key.old.len() + key.new.len());
        let formula = match self.known.get(&key) {
            Some(Some(known)) => return *known,
            None if depth < DEEPEST => {
                self.known.insert(key.clone(), None);
                self.describe(&old, &new, depth + 1)
            }
            // The place lies inside itself, or too deep.
            _ => {
                let link = self.solver.terms.link();
                self.postponed.push(PostponedPlace { link, old, new });
                link
            }
        };
        self.known.insert(key, Some(formula));
        formula
    }

    fn describe(
        &mut self,
        old: &SchemaPlace<'v, 'a>,
        new: &SchemaPlace<'v, 'a>,
        depth: usize,
    ) -> Formula {
        let before = old.whole().with_tests();
        let after = new.whole();
        let forms = old.object_forms(self.solver);
        let members = match self.by_tag(&forms, new, depth) {
            Some(members) => members,
            None => self.members(&before, &after, SpokenOf::Named, depth),
        };
        let mut ways = vec![members];
        let is_parameter = old.roots != [ROOT];
        for form in &forms {
            if is_parameter && form.speaks_of_every_member() {
                let values = form.formula(&mut self.solver.terms);
                let members = self.members(form, &after, SpokenOf::All, depth);
                ways.push(self.solver.terms.all([values, members]));
            }
        }
        let mut parts = vec![self.solver.terms.any(ways)];
        let length = before.tuple_length().max(after.tuple_length());
        for index in 0..=length {
            if let (Some(old), Some(new)) = (before.item(index), after.item(index)) {
                let item = self.place(old, new, depth);
                if index < length {
                    parts.push(self.solver.terms.item(index, item));
                } else {
                    parts.push(self.solver.terms.items_from(index, item));
                }
            }
        }
        self.solver.terms.all(parts)
    }

    /// In a tagged union, what one branch declares is unknown to callers of another, so each branch
    /// has new members of its own. `None` if the old place is no such union.
    fn by_tag(
        &mut self,
        forms: &[SchemaForm<'v, 'a>],
        new: &SchemaPlace<'v, 'a>,
        depth: usize,
    ) -> Option<Formula> {
        self.solver
            .spend(forms.len() * forms.len() / COMPARISONS_PER_STEP)?;
        if !is_tagged_union(forms) {
            return None;
        }
        let new_forms = new.object_forms(self.solver);
        // For each form: all its values, and those of them that use no new member.
        let mut in_form = Vec::new();
        let mut allowed = Vec::new();
        for form in forms {
            let same_tag = new_forms.iter().filter(|other| !form.excludes(other));
            let members = match SchemaForm::merged(same_tag) {
                Some(after) => self.members(&form.with_tests(), &after, SpokenOf::Named, depth),
                None => Formula::ALWAYS,
            };
            let values = form.formula(&mut self.solver.terms);
            in_form.push(values);
            allowed.push(self.solver.terms.all([values, members]));
        }
        let rules_nothing_out = allowed == in_form;
        let in_no_form = !self.solver.terms.any(in_form);
        if rules_nothing_out {
            return Some(Formula::ALWAYS);
        }
        allowed.push(in_no_form);
        Some(self.solver.terms.any(allowed))
    }

    fn members(
        &mut self,
        old: &SchemaForm<'v, 'a>,
        new: &SchemaForm<'v, 'a>,
        spoken_of: SpokenOf,
        depth: usize,
    ) -> Formula {
        let mut names = new.declared();
        let mut parts = Vec::new();
        self.solver
            .spend(names.len() * (old.nodes.len() + new.nodes.len()));
        for name in names.keys() {
            let value = if spoken_of == SpokenOf::All || old.speaks_of(name) {
                self.place(old.member(name), new.member(name), depth)
            } else {
                Formula::NEVER
            };
            self.found_new_member |= value == Formula::NEVER;
            parts.push(self.solver.terms.member(name, value));
        }
        names.extend(old.declared());
        let others = self.place(old.other_members(), new.other_members(), depth);
        let terms = &mut self.solver.terms;
        if others != Formula::ALWAYS {
            let unnamed = !terms.strings(names.keys().copied());
            parts.push(terms.members(unnamed, others));
        }
        terms.all(parts)
    }
}

/// Whether there are several forms, and tags tell each from every other.
fn is_tagged_union(forms: &[SchemaForm<'_, '_>]) -> bool {
    for (index, form) in forms.iter().enumerate() {
        if !forms[..index].iter().all(|other| form.excludes(other)) {
            return false;
        }
    }
    forms.len() > 1
}
