//! Builds the schema anew with its references inlined, as a [`Plan`] says.

use super::merge;
use super::plan::Plan;
use crate::base::json::{Json, pointer};
use crate::schema::{vocabulary, walk};
use indexmap::{IndexMap, IndexSet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::collections::{HashMap, HashSet};

/// What cannot stand as itself in the fragment of a URI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'$')
    .remove(b'~')
    .remove(b'_')
    .remove(b'-')
    .remove(b'.');

struct Inliner<'a> {
    plan: &'a Plan<'a>,
    node_at: HashMap<*const Json, usize>,
    /// The container and name under which each kept target is written.
    homes: IndexMap<usize, (String, String)>,
    changes: &'a mut IndexSet<String>,
}

pub(super) fn inline<'a>(plan: &'a Plan<'a>, changes: &'a mut IndexSet<String>) -> Json {
    let nodes = &plan.graph.nodes;
    let node_at = nodes
        .iter()
        .enumerate()
        .map(|(index, node)| (std::ptr::from_ref(node.schema), index))
        .collect();
    let mut inliner = Inliner {
        plan,
        node_at,
        homes: homes(plan),
        changes,
    };
    let mut root = inliner.build(0);
    if nodes[0].schema.as_object().is_some() {
        root = merge::as_object(root);
    }
    for (node, (container, name)) in inliner.homes.clone() {
        let definition = inliner.build(node);
        if let Some(members) = root.as_object_mut() {
            members
                .entry(container)
                .or_insert_with(Json::object)
                .set(name, definition);
        }
    }
    if nodes
        .iter()
        .enumerate()
        .any(|(index, node)| node.is_definition() && !plan.graph.is_reachable(index))
    {
        inliner
            .changes
            .insert("removed unused definitions".to_owned());
    }
    root
}

/// A definition keeps its name. Any other target becomes one, since rewrites may move what is around it.
fn homes(plan: &Plan<'_>) -> IndexMap<usize, (String, String)> {
    let needed = plan.definitions();
    let mut taken: HashSet<String> = needed
        .iter()
        .filter_map(|node| Some(plan.definition_name(*node)?.1))
        .collect();
    let mut fresh = |node: usize| {
        let mut name = pointer::tokens(&plan.graph.nodes[node].pointer)
            .next_back()
            .unwrap_or_default()
            .into_owned();
        while !taken.insert(name.clone()) {
            name = format!("{name}_{node}");
        }
        ("$defs".to_owned(), name)
    };
    needed
        .iter()
        .map(|&node| {
            (
                node,
                plan.definition_name(node).unwrap_or_else(|| fresh(node)),
            )
        })
        .collect()
}

impl Inliner<'_> {
    fn build(&mut self, node: usize) -> Json {
        // A loop, since references that lead straight to references can form a chain of any length.
        let chain: Vec<usize> =
            std::iter::successors(Some(node), |link| self.plan.inlined_at(*link)).collect();
        if chain.len() > 1 {
            self.changes.insert("inlined references".to_owned());
        }
        let links: Vec<Json> = chain
            .into_iter()
            .rev()
            .map(|link| self.own_keywords(link))
            .collect();
        links
            .into_iter()
            .reduce(|target, beside| merge::both(beside, target))
            .unwrap_or_default()
    }

    /// The node without its definitions, its addresses, and a `$ref` that is being inlined.
    fn own_keywords(&mut self, node: usize) -> Json {
        let (schema, dialect) = (self.plan.graph.nodes[node].schema, self.plan.dialect);
        let mut built = if schema.as_object().is_some() {
            Json::object()
        } else {
            schema.clone()
        };
        for (keyword, value) in schema.members() {
            match keyword.as_str() {
                "$defs" | "definitions" => {}
                "$ref" if self.plan.inlined_at(node).is_some() => {}
                "$ref" => built.set(
                    keyword,
                    self.address(node).map_or_else(|| value.clone(), Json::from),
                ),
                _ if self.is_unwanted_name(node, keyword, value) => {
                    self.changes
                        .insert(format!("dropped `{keyword}`, which nothing needs any more"));
                }
                _ if vocabulary::is_ignored(keyword, schema, dialect) => {
                    self.changes.insert(format!(
                        "dropped `{keyword}` where {} ignores it",
                        dialect.name()
                    ));
                }
                _ => built.set(
                    keyword,
                    rebuilt(keyword, value, |part| self.subschema(part)),
                ),
            }
        }
        built
    }

    /// Copies would repeat such a name, and no reference uses it once all are pointers.
    fn is_unwanted_name(&self, node: usize, keyword: &str, value: &Json) -> bool {
        match keyword {
            "$anchor" | "$dynamicAnchor" | "$recursiveAnchor" => true,
            "$schema" => node != 0,
            _ if keyword == "$id" || keyword == self.plan.dialect.id_keyword() => {
                node != 0
                    || value
                        .as_str()
                        .is_some_and(|id| id.trim_end_matches('#').contains('#'))
            }
            _ => false,
        }
    }

    fn subschema(&mut self, part: &Json) -> Json {
        match self.node_at.get(&std::ptr::from_ref(part)) {
            Some(&node) => self.build(node),
            None => part.clone(),
        }
    }

    /// The new text of a reference that stays and leads somewhere in this document.
    fn address(&self, node: usize) -> Option<String> {
        let home = self.homes.get(&self.plan.targets[node]?);
        let at = home
            .map(|(container, name)| pointer::join(&pointer::join("", container), name))
            .unwrap_or_default();
        let written = self.plan.graph.nodes[node].schema["$ref"].as_str()?;
        let is_unchanged = written.strip_prefix('#') == Some(&at);
        Some(if is_unchanged {
            written.to_owned()
        } else {
            format!("#{}", utf8_percent_encode(&at, ESCAPED))
        })
    }
}

/// A copy of a keyword's value in which `build` makes each subschema.
fn rebuilt(keyword: &str, value: &Json, mut build: impl FnMut(&Json) -> Json) -> Json {
    match (walk::holds(keyword), value) {
        (None, _) => value.clone(),
        (Some(walk::Holds::Named), Json::Object(members)) => Json::Object(Box::new(
            members
                .iter()
                .map(|(name, part)| (name.clone(), build(part)))
                .collect(),
        )),
        (Some(_), Json::Array(items)) => items.iter().map(build).collect(),
        (Some(_), _) => build(value),
    }
}
