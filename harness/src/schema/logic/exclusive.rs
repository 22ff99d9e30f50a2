//! The half of `oneOf` that says that no two branches match.
//!
//! Spelt out, that is a large formula. But most unions have a tag: one branch has
//! `"kind": {"const": "cat"}` and the other `"kind": {"const": "dog"}`. An object with a `kind`
//! cannot match both, so the search needs the large formula only for other values.

use super::compile::Compiler;
use super::kind::ValueKind;
use super::source::SchemaSource;
use super::terms::{Formula, Term, Terms};
use crate::base::json::Json;
use std::collections::HashSet;

impl Compiler<'_, '_> {
    pub fn at_most_one(&mut self, branches: &[usize]) -> Formula {
        let source = self.source;
        let constants = branches
            .iter()
            .map(|branch| source.listed_values(&[*branch]));
        if are_apart(constants) {
            return Formula::ALWAYS;
        }
        let tests: Vec<Formula> = branches.iter().map(|branch| self.test(*branch)).collect();
        let in_full = no_two_hold(self.terms, &tests);
        let Some(tag) = find_tag(source, branches) else {
            return in_full;
        };
        let is_object = self.terms.kinds([ValueKind::Object]);
        let has_tag = self.terms.add(Term::Required(tag.to_owned()));
        let tagged = self.terms.all([is_object, has_tag]);
        // The two cases do not overlap, so that the search never does the same work twice.
        let untagged = self.terms.all([!tagged, in_full]);
        self.terms.any([tagged, untagged])
    }
}

/// A member for which each branch that may be an object lists values of its own.
fn find_tag<'a>(source: &SchemaSource<'a>, branches: &[usize]) -> Option<&'a str> {
    // Each branch, together with the subschemas that always apply with it.
    let objects: Vec<Vec<usize>> = branches
        .iter()
        .map(|branch| source.certain(&[*branch]))
        .filter(|nodes| !nodes.iter().any(|node| is_other_type(source, *node)))
        .collect();
    let first = objects.first()?;
    let properties = first
        .iter()
        .flat_map(|node| source.named(*node, "properties"));
    properties.map(|(name, _)| name).find(|name| {
        are_apart(
            objects
                .iter()
                .map(|nodes| member_values(source, nodes, name)),
        )
    })
}

/// Whether the node names one type, and that is not `object`.
fn is_other_type(source: &SchemaSource<'_>, node: usize) -> bool {
    let name = source.keyword(node, "type").and_then(Json::as_str);
    name.is_some_and(|name| name != "object")
}

/// The values that these nodes list for the member of this name.
fn member_values<'a>(source: &SchemaSource<'a>, nodes: &[usize], name: &str) -> Option<&'a [Json]> {
    let members: Vec<usize> = nodes
        .iter()
        .filter_map(|node| source.property(*node, name))
        .collect();
    source.listed_values(&members)
}

/// Whether every list is there, and no value is in two. Only strings and small integers are
/// compared: any other value makes the answer no.
fn are_apart<'a>(lists: impl Iterator<Item = Option<&'a [Json]>>) -> bool {
    let mut seen = HashSet::new();
    for list in lists {
        let Some(values) = list else {
            return false;
        };
        for value in values {
            let key = (value.as_str(), value.as_i64());
            if key == (None, None) || !seen.insert(key) {
                return false;
            }
        }
    }
    true
}

/// No two hold if the two halves do not both have one that holds, and no two within a half hold.
/// That formula grows more slowly than one that lists every pair.
fn no_two_hold(terms: &mut Terms, parts: &[Formula]) -> Formula {
    if parts.len() < 2 {
        return Formula::ALWAYS;
    }
    let (left, right) = parts.split_at(parts.len() / 2);
    let some_left = terms.any(left.iter().copied());
    let some_right = terms.any(right.iter().copied());
    let not_both = !terms.all([some_left, some_right]);
    let within_left = no_two_hold(terms, left);
    let within_right = no_two_hold(terms, right);
    terms.all([not_both, within_left, within_right])
}
