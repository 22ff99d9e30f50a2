//! `unevaluatedProperties` and `unevaluatedItems`, as cases over which subschemas matched.

use super::compile::Compiler;
use super::pattern;
use super::terms::{Formula, Term};
use std::collections::BTreeMap;

/// Each conditional source of evaluated patterns or items doubles the formula.
const MOST_CASES: usize = 8;
const MOST_SUBSCHEMAS: usize = 2_000;
const TOO_MANY: &str = "an `unevaluated` keyword depends on too many subschemas";

/// The items that one subschema evaluates: the first few, and those that satisfy a formula.
type Evaluated = (usize, Formula);

impl Compiler<'_, '_> {
    /// The subschemas that apply to the same value as `node`, each with the condition under which it does.
    fn in_place(&mut self, node: usize) -> Option<Vec<(Formula, usize)>> {
        let source = self.source;
        let mut found = vec![(Formula::ALWAYS, node)];
        let mut next = 0;
        while let Some(&(guard, node)) = found.get(next) {
            let known = |keyword| {
                source.keyword(node, keyword).is_none() || source.child(node, keyword).is_some()
            };
            if found.len() > MOST_SUBSCHEMAS
                || !crate::schema::refs::KEYWORDS.into_iter().all(known)
            {
                return None;
            }
            let mut children: Vec<_> = source
                .conjuncts(node)
                .into_iter()
                .map(|child| (Formula::ALWAYS, child))
                .collect();
            for branch in source
                .listed(node, "anyOf")
                .into_iter()
                .chain(source.listed(node, "oneOf"))
            {
                children.push((self.node(branch), branch));
            }
            if let Some(condition) = source.child(node, "if") {
                let test = self.test(condition);
                children.push((test, condition));
                children.extend(source.child(node, "then").map(|arm| (test, arm)));
                children.extend(source.child(node, "else").map(|arm| (!test, arm)));
            }
            for (name, child) in source.dependents(node) {
                children.push((self.terms.add(Term::Required(name.into())), child));
            }
            found.extend(
                children
                    .into_iter()
                    .map(|(test, child)| (self.terms.all([guard, test]), child)),
            );
            next += 1;
        }
        Some(found)
    }

    pub fn unevaluated_members(&mut self, holder: usize, child: usize) -> Formula {
        let (source, each) = (self.source, self.node(child));
        let Some(applied) = self.in_place(holder) else {
            return self.terms.opaque(TOO_MANY);
        };
        let mut by_name: BTreeMap<&str, Vec<Formula>> = BTreeMap::new();
        let mut by_pattern = Vec::new();
        for (guard, node) in applied {
            for name in source
                .named(node, "properties")
                .map(|(name, _)| name)
                .chain(self.waived_members(node))
            {
                by_name.entry(name).or_default().push(guard);
            }
            for (text, _) in source.named(node, "patternProperties") {
                by_pattern.push((guard, (0, pattern::formula(self.terms, text))));
            }
            let has = |keyword| source.keyword(node, keyword).is_some();
            if has("additionalProperties") || (node != holder && has("unevaluatedProperties")) {
                by_pattern.push((guard, (0, Formula::ALWAYS)));
            }
        }
        let named = self.terms.strings(by_name.keys().copied());
        self.by_cases(by_pattern, &mut |this, (_, matched)| {
            let others = this.terms.all([!named, !matched]);
            let mut parts = vec![this.terms.members(others, each)];
            for (name, guards) in &by_name {
                let only = this.terms.strings([*name]);
                let unmatched = this.terms.all([only, !matched]);
                let rule = match matched {
                    Formula::NEVER => this.terms.member(name, each),
                    _ => this.terms.members(unmatched, each),
                };
                parts.push(this.terms.any(guards.iter().copied().chain([rule])));
            }
            this.terms.all(parts)
        })
    }

    pub fn unevaluated_items(&mut self, holder: usize, child: usize) -> Formula {
        let (source, each) = (self.source, self.node(child));
        let Some(applied) = self.in_place(holder) else {
            return self.terms.opaque(TOO_MANY);
        };
        let mut sources = Vec::new();
        for (guard, node) in applied {
            let (first, rest) = source.tuple(node);
            let all = rest.is_some()
                || (node != holder && source.keyword(node, "unevaluatedItems").is_some());
            let contained = source
                .child(node, "contains")
                .map_or(Formula::NEVER, |child| self.test(child));
            let evaluated = (first.len(), if all { Formula::ALWAYS } else { contained });
            if evaluated != (0, Formula::NEVER) {
                sources.push((guard, evaluated));
            }
        }
        self.by_cases(sources, &mut |this, (from, matched)| {
            let each = this.terms.any([matched, each]);
            this.terms.items_from(from, each)
        })
    }

    /// `rule` for whatever the sources whose guards hold have evaluated together.
    fn by_cases(
        &mut self,
        sources: Vec<(Formula, Evaluated)>,
        rule: &mut dyn FnMut(&mut Self, Evaluated) -> Formula,
    ) -> Formula {
        let (certain, guarded): (Vec<_>, Vec<_>) = sources
            .into_iter()
            .partition(|(guard, _)| *guard == Formula::ALWAYS);
        if guarded.len() > MOST_CASES {
            return self.terms.opaque(TOO_MANY);
        }
        let mut cases = Vec::new();
        for chosen in 0..1 << guarded.len() {
            let held = guarded
                .iter()
                .enumerate()
                .filter(|(index, _)| chosen >> index & 1 == 1)
                .map(|(_, source)| source);
            let held: Vec<_> = certain.iter().chain(held).collect();
            let first = held.iter().map(|(_, (first, _))| *first).max().unwrap_or(0);
            let matched = self
                .terms
                .any(held.iter().map(|(_, (_, matched))| *matched));
            // A further source only evaluates more, so a case need not say that the other guards fail.
            let rule = rule(self, (first, matched));
            cases.push(
                self.terms
                    .all(held.iter().map(|(guard, _)| *guard).chain([rule])),
            );
        }
        self.terms.any(cases)
    }
}
