//! The arguments that a caller of the old schema could be sending.
//!
//! An open object accepts any member, so every new optional parameter refuses some old value.
//! No caller sends a member that its schema says nothing about and that the new one now declares.

use super::place::{Form, Place, Version};
use crate::schema::logic::{Formula, Kind, Solver};
use std::collections::HashMap;

/// Past this depth a place waits its turn, since a chain of references can be any length.
const DEEPEST: usize = 32;

/// Holds for values that use no member that only the new schema knows.
pub(super) fn without_new_members(
    old: &Version<'_>,
    new: &Version<'_>,
    solver: &mut Solver,
) -> Formula {
    let mut walk = Walk {
        solver,
        known: HashMap::new(),
        waiting: Vec::new(),
        restricts: false,
    };
    let formula = walk.place(old.root(), new.root(), 0);
    while let Some((link, old, new)) = walk.waiting.pop() {
        let meaning = walk.describe(&old, &new, 0);
        walk.solver.terms.tie(link, meaning);
    }
    if walk.restricts {
        formula
    } else {
        Formula::ALWAYS
    }
}

struct Walk<'s, 'v, 'a> {
    solver: &'s mut Solver,
    /// `None` while a pair of places is being described.
    known: HashMap<(Vec<usize>, Vec<usize>), Option<Formula>>,
    waiting: Vec<(Formula, Place<'v, 'a>, Place<'v, 'a>)>,
    /// Whether any member is new. Through recursion the formula would not show that.
    restricts: bool,
}

impl<'v, 'a> Walk<'_, 'v, 'a> {
    fn place(&mut self, old: Place<'v, 'a>, new: Place<'v, 'a>, depth: usize) -> Formula {
        let terms = &mut self.solver.terms;
        let (before, after) = (old.formula(terms), new.formula(terms));
        let structured = [Kind::Object, Kind::Array]
            .into_iter()
            .any(|kind| terms.project(before, kind) != Formula::NEVER);
        // Once the budget is gone the search answers nothing, so what is left out here cannot matter.
        if before == after || !structured || new.roots.is_empty() || self.solver.spend(20).is_none()
        {
            return Formula::ALWAYS;
        }
        let key = (old.whole().structure(), new.whole().structure());
        self.solver.spend(key.0.len() + key.1.len());
        let formula = match self.known.get(&key) {
            Some(Some(known)) => return *known,
            None if depth < DEEPEST => {
                self.known.insert(key.clone(), None);
                self.describe(&old, &new, depth + 1)
            }
            _ => {
                let link = self.solver.terms.link();
                self.waiting.push((link, old, new));
                link
            }
        };
        self.known.insert(key, Some(formula));
        formula
    }

    fn describe(&mut self, old: &Place<'v, 'a>, new: &Place<'v, 'a>, depth: usize) -> Formula {
        let (before, after) = (old.whole().with_tests(), new.whole());
        let mut parts = vec![
            self.by_tag(old, new, depth)
                .unwrap_or_else(|| self.members(&before, &after, depth)),
        ];
        let length = before.tuple_length().max(after.tuple_length());
        for index in 0..=length {
            if let (Some(old), Some(new)) = (before.item(index), after.item(index)) {
                let item = self.place(old, new, depth);
                let terms = &mut self.solver.terms;
                parts.push(if index < length {
                    terms.item(index, item)
                } else {
                    terms.items_from(index, item)
                });
            }
        }
        self.solver.terms.all(parts)
    }

    /// In a tagged union, what one branch declares is unknown to callers of another.
    fn by_tag(
        &mut self,
        old: &Place<'v, 'a>,
        new: &Place<'v, 'a>,
        depth: usize,
    ) -> Option<Formula> {
        let forms = old.object_forms(&mut self.solver.terms);
        self.solver.spend(forms.len() * forms.len() / 4)?;
        let apart = forms
            .iter()
            .enumerate()
            .all(|(index, form)| forms[..index].iter().all(|other| form.excludes(other)));
        if forms.len() < 2 || !apart {
            return None;
        }
        let new_forms = new.object_forms(&mut self.solver.terms);
        let (mut matches, mut allowed) = (Vec::new(), Vec::new());
        for form in &forms {
            let after = Form::merged(new_forms.iter().filter(|other| !form.excludes(other)));
            let members = after.map_or(Formula::ALWAYS, |after| {
                self.members(&form.with_tests(), &after, depth)
            });
            let terms = &mut self.solver.terms;
            let matched = terms.all(
                form.branches
                    .iter()
                    .map(|branch| old.version.compiled.formula(*branch)),
            );
            matches.push(matched);
            allowed.push(terms.all([matched, members]));
        }
        let terms = &mut self.solver.terms;
        let unaffected = allowed == matches;
        allowed.push(!terms.any(matches));
        Some(if unaffected {
            Formula::ALWAYS
        } else {
            terms.any(allowed)
        })
    }

    fn members(&mut self, old: &Form<'v, 'a>, new: &Form<'v, 'a>, depth: usize) -> Formula {
        let mut names = new.declared();
        let mut parts = Vec::new();
        self.solver
            .spend(names.len() * (old.nodes.len() + new.nodes.len()));
        for name in names.keys() {
            let value = if old.speaks_of(name) {
                self.place(old.member(name), new.member(name), depth)
            } else {
                Formula::NEVER
            };
            self.restricts |= value == Formula::NEVER;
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
