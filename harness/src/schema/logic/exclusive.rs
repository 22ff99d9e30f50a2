//! That no two branches of a `oneOf` match. Most unions show that by their tags, which spares the search.

use super::compile::Compiler;
use super::terms::{Formula, Kind, Term};
use crate::base::json::Json;
use std::collections::HashSet;

impl Compiler<'_, '_> {
    pub fn at_most_one(&mut self, branches: &[usize]) -> Formula {
        let source = self.source;
        if are_apart(
            branches
                .iter()
                .map(|branch| source.listed_values(&[*branch])),
        ) {
            return Formula::ALWAYS;
        }
        let tests: Vec<Formula> = branches.iter().map(|branch| self.test(*branch)).collect();
        let in_full = halves(self, &tests);
        let certain: Vec<Vec<usize>> = branches
            .iter()
            .map(|branch| source.certain(&[*branch]))
            .collect();
        let is_other_type = |node: &usize| {
            source
                .keyword(*node, "type")
                .and_then(Json::as_str)
                .is_some_and(|name| name != "object")
        };
        let objects: Vec<&Vec<usize>> = certain
            .iter()
            .filter(|nodes| !nodes.iter().any(is_other_type))
            .collect();
        let values = |nodes: &[usize], name: &str| {
            let members = nodes
                .iter()
                .filter_map(|node| source.index(source.keyword(*node, "properties")?.get(name)?));
            source.listed_values(&members.collect::<Vec<_>>())
        };
        let mut names = objects
            .iter()
            .take(1)
            .flat_map(|nodes| *nodes)
            .flat_map(|node| source.named(*node, "properties"));
        let Some((tag, _)) =
            names.find(|(name, _)| are_apart(objects.iter().map(|nodes| values(nodes, name))))
        else {
            return in_full;
        };
        let tagged = [
            self.terms.kinds([Kind::Object]),
            self.terms.add(Term::Required(tag.to_owned())),
        ];
        let tagged = self.terms.all(tagged);
        // Cases that do not overlap, so that the search never does the same work twice.
        let untagged = self.terms.all([!tagged, in_full]);
        self.terms.any([tagged, untagged])
    }
}

/// Whether each has a list of values, and no value is in two. Only strings and small integers are compared.
fn are_apart<'a>(mut lists: impl Iterator<Item = Option<&'a [Json]>>) -> bool {
    let mut seen = HashSet::new();
    let mut is_new = |value: &'a Json| {
        (value.as_str().is_some() || value.as_i64().is_some())
            && seen.insert((value.as_str(), value.as_i64()))
    };
    lists.all(|values| values.is_some_and(|values| values.iter().all(&mut is_new)))
}

/// Split in halves, so that the formula grows more slowly than the number of pairs.
fn halves(compiler: &mut Compiler<'_, '_>, parts: &[Formula]) -> Formula {
    if parts.len() < 2 {
        return Formula::ALWAYS;
    }
    let (left, right) = parts.split_at(parts.len() / 2);
    let both = [left, right].map(|half| compiler.terms.any(half.iter().copied()));
    let rules = [
        !compiler.terms.all(both),
        halves(compiler, left),
        halves(compiler, right),
    ];
    compiler.terms.all(rules)
}
