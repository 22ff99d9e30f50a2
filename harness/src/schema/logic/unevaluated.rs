//! `unevaluatedProperties` and `unevaluatedItems`, which cover what no matching subschema covers.
//!
//! In `{"anyOf": [A, B], "unevaluatedProperties": false}`, a member that only `A` declares is
//! allowed only in objects that match `A`. So each subschema gets a guard, the condition under
//! which it applies, and the formula has a case for each set of guards that may hold.

use super::compile::Compiler;
use super::pattern;
use super::source::SchemaSource;
use super::terms::{Formula, Term, Terms};
use super::undecidable::Undecidable;
use crate::schema::refs;
use std::collections::BTreeMap;

/// Each subschema that evaluates patterns or items under a guard doubles the number of cases.
const MOST_GUARDS: usize = 8;
const MOST_SUBSCHEMAS: usize = 2_000;
/// For all such keywords of a schema. In a chain, each depends on all that follow it.
const MOST_STEPS: usize = 100_000;
/// A guard holds the conditions of all subschemas on the way, of which there can be as many as
/// have been found.
const CONDITIONS_PER_STEP: usize = 64;

/// A subschema that applies to the value wherever `guard` holds.
#[derive(Clone, Copy)]
struct Applied {
    guard: Formula,
    node: usize,
}

/// What a subschema evaluates wherever `guard` holds.
struct Evaluated {
    guard: Formula,
    /// How many items at the start of an array. It is 0 for objects.
    first_items: usize,
    /// Any item that satisfies this, or any member whose name does.
    matching: Formula,
}

impl Evaluated {
    fn of_names(guard: Formula, matching: Formula) -> Self {
        Self {
            guard,
            first_items: 0,
            matching,
        }
    }
}

impl Compiler<'_, '_> {
    /// `holder` has the keyword, and `child` is the keyword's subschema.
    pub fn unevaluated_members(&mut self, holder: usize, child: usize) -> Formula {
        let source = self.source;
        let each = self.node(child);
        let Some(applied) = self.applied_with(holder) else {
            return self.terms.opaque(Undecidable::WideUnevaluated);
        };
        // A name needs no cases: its member passes if one of its guards holds.
        let mut guards_by_name: BTreeMap<&str, Vec<Formula>> = BTreeMap::new();
        let mut coverages = Vec::new();
        for Applied { guard, node } in applied {
            let declared = source.named(node, "properties").map(|(name, _)| name);
            for name in declared.chain(self.waived_members(node)) {
                guards_by_name.entry(name).or_default().push(guard);
            }
            for (text, _) in source.named(node, "patternProperties") {
                coverages.push(Evaluated::of_names(
                    guard,
                    pattern::formula(self.terms, text),
                ));
            }
            let covers_all = source.keyword(node, "additionalProperties").is_some()
                || (node != holder && source.keyword(node, "unevaluatedProperties").is_some());
            if covers_all {
                coverages.push(Evaluated::of_names(guard, Formula::ALWAYS));
            }
        }
        let named = self.terms.strings(guards_by_name.keys().copied());
        by_cases(self.terms, coverages, |terms, _, matching| {
            let others = terms.all([!named, !matching]);
            let mut parts = vec![terms.members(others, each)];
            for (name, guards) in &guards_by_name {
                let only = terms.strings([*name]);
                let unmatched = terms.all([only, !matching]);
                let rule = match matching {
                    Formula::NEVER => terms.member(name, each),
                    _ => terms.members(unmatched, each),
                };
                parts.push(terms.any(guards.iter().copied().chain([rule])));
            }
            terms.all(parts)
        })
    }

    /// `holder` has the keyword, and `child` is the keyword's subschema.
    pub fn unevaluated_items(&mut self, holder: usize, child: usize) -> Formula {
        let source = self.source;
        let each = self.node(child);
        let Some(applied) = self.applied_with(holder) else {
            return self.terms.opaque(Undecidable::WideUnevaluated);
        };
        let mut coverages = Vec::new();
        for Applied { guard, node } in applied {
            let (first, rest) = source.tuple(node);
            let covers_all = rest.is_some()
                || (node != holder && source.keyword(node, "unevaluatedItems").is_some());
            let contained = match source.child(node, "contains") {
                Some(child) => self.test(child),
                None => Formula::NEVER,
            };
            let matching = if covers_all {
                Formula::ALWAYS
            } else {
                contained
            };
            if !first.is_empty() || matching != Formula::NEVER {
                coverages.push(Evaluated {
                    guard,
                    first_items: first.len(),
                    matching,
                });
            }
        }
        by_cases(self.terms, coverages, |terms, first_items, matching| {
            let each = terms.any([matching, each]);
            terms.items_from(first_items, each)
        })
    }

    /// `holder` and every subschema that may apply to the same value. `None` if there are too many,
    /// or if a reference among them cannot be followed.
    fn applied_with(&mut self, holder: usize) -> Option<Vec<Applied>> {
        let mut found = vec![Applied {
            guard: Formula::ALWAYS,
            node: holder,
        }];
        let mut next = 0;
        while let Some(&parent) = found.get(next) {
            let names = self.source.named(parent.node, "properties").count();
            self.unevaluated_steps += 1 + names + found.len() / CONDITIONS_PER_STEP;
            let is_too_much = found.len() > MOST_SUBSCHEMAS || self.unevaluated_steps > MOST_STEPS;
            if is_too_much || has_unknown_target(self.source, parent.node) {
                return None;
            }
            for (condition, node) in self.children_in_place(parent.node) {
                let guard = self.terms.all([parent.guard, condition]);
                found.push(Applied { guard, node });
            }
            next += 1;
        }
        Some(found)
    }

    /// The children of a node that apply to the same value, each after its condition.
    fn children_in_place(&mut self, node: usize) -> Vec<(Formula, usize)> {
        let source = self.source;
        let mut children = Vec::new();
        for child in source.conjuncts(node) {
            children.push((Formula::ALWAYS, child));
        }
        for keyword in ["anyOf", "oneOf"] {
            for branch in source.listed(node, keyword) {
                children.push((self.node(branch), branch));
            }
        }
        if let Some(condition) = source.child(node, "if") {
            let test = self.test(condition);
            children.push((test, condition));
            if let Some(then) = source.child(node, "then") {
                children.push((test, then));
            }
            if let Some(otherwise) = source.child(node, "else") {
                children.push((!test, otherwise));
            }
        }
        for (name, child) in source.dependents(node) {
            children.push((self.terms.add(Term::Required(name.into())), child));
        }
        children
    }
}

fn has_unknown_target(source: &SchemaSource<'_>, node: usize) -> bool {
    refs::KEYWORDS.into_iter().any(|keyword| {
        source.keyword(node, keyword).is_some() && source.child(node, keyword).is_none()
    })
}

/// One case for each set of guards. `rule_for_rest` gets the `first_items` and the `matching` of
/// that set's coverages taken together, and gives the formula for what they leave.
fn by_cases(
    terms: &mut Terms,
    coverages: Vec<Evaluated>,
    rule_for_rest: impl Fn(&mut Terms, usize, Formula) -> Formula,
) -> Formula {
    let (certain, guarded): (Vec<_>, Vec<_>) = coverages
        .into_iter()
        .partition(|coverage| coverage.guard == Formula::ALWAYS);
    if guarded.len() > MOST_GUARDS {
        return terms.opaque(Undecidable::WideUnevaluated);
    }
    let mut cases = Vec::new();
    // Each bit of `chosen` stands for one guard.
    for chosen in 0..1 << guarded.len() {
        let mut held: Vec<&Evaluated> = certain.iter().collect();
        for (index, coverage) in guarded.iter().enumerate() {
            if chosen >> index & 1 == 1 {
                held.push(coverage);
            }
        }
        let first_items = held.iter().map(|coverage| coverage.first_items).max();
        let matching = terms.any(held.iter().map(|coverage| coverage.matching));
        let rule = rule_for_rest(terms, first_items.unwrap_or(0), matching);
        // If a further guard holds, more is evaluated and the value passes all the more easily. So
        // a case need not say that the other guards fail.
        let guards = held.iter().map(|coverage| coverage.guard);
        cases.push(terms.all(guards.chain([rule])));
    }
    terms.any(cases)
}
