//! Builds the schema anew with its references inlined, as an [`InliningPlan`] says.
//!
//! The targets of the references that stay are written as definitions of the root. All other
//! definitions go, and so do anchors and inner `$id`s, since every reference is then a pointer.

use super::merge;
use super::plan::InliningPlan;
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

/// Where in the root a definition is written.
#[derive(Clone)]
struct Home {
    /// `$defs` or `definitions`.
    container: String,
    name: String,
}

impl Home {
    /// The home that a node has already, if it is one of the root's own definitions.
    fn at(node_pointer: &str) -> Option<Self> {
        let tokens: Vec<_> = pointer::tokens(node_pointer).collect();
        match &tokens[..] {
            [container, name] if matches!(&**container, "$defs" | "definitions") => Some(Self {
                container: container.to_string(),
                name: name.to_string(),
            }),
            _ => None,
        }
    }

    /// A new home, named after the last part of the node's pointer.
    fn fresh(node: usize, node_pointer: &str, taken: &mut HashSet<String>) -> Self {
        let last = pointer::tokens(node_pointer).next_back();
        let mut name = last.unwrap_or_default().into_owned();
        while !taken.insert(name.clone()) {
            name = format!("{name}_{node}");
        }
        Self {
            container: "$defs".to_owned(),
            name,
        }
    }

    fn pointer(&self) -> String {
        pointer::join(&pointer::join("", &self.container), &self.name)
    }
}

struct Inliner<'a> {
    plan: &'a InliningPlan<'a>,
    node_at: HashMap<*const Json, usize>,
    /// By node, for each target that is kept.
    homes: IndexMap<usize, Home>,
    changes: &'a mut IndexSet<String>,
}

pub(super) fn inline<'a>(plan: &'a InliningPlan<'a>, changes: &'a mut IndexSet<String>) -> Json {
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
    for (node, Home { container, name }) in inliner.homes.clone() {
        let definition = inliner.build(node);
        if let Some(members) = root.as_object_mut() {
            members
                .entry(container)
                .or_insert_with(Json::object)
                .set(name, definition);
        }
    }
    let has_unused_definition = nodes
        .iter()
        .enumerate()
        .any(|(index, node)| node.is_definition() && !plan.graph.is_reachable(index));
    if has_unused_definition {
        inliner
            .changes
            .insert("removed unused definitions".to_owned());
    }
    root
}

/// A definition keeps its name. Any other target, such as `#/properties/a`, becomes a definition,
/// since a rewrite may move what is around it.
fn homes(plan: &InliningPlan<'_>) -> IndexMap<usize, Home> {
    let nodes = &plan.graph.nodes;
    let needed = plan.definitions();
    let mut taken: HashSet<String> = needed
        .iter()
        .filter_map(|node| Home::at(&nodes[*node].pointer))
        .map(|home| home.name)
        .collect();
    let mut homes = IndexMap::new();
    for node in needed {
        let at = &nodes[node].pointer;
        let home = Home::at(at).unwrap_or_else(|| Home::fresh(node, at, &mut taken));
        homes.insert(node, home);
    }
    homes
}

impl Inliner<'_> {
    fn build(&mut self, node: usize) -> Json {
        // A target may hold a `$ref` too. Such a chain can be any length, so this does not recurse.
        let chain: Vec<usize> =
            std::iter::successors(Some(node), |link| self.plan.inlined_at(*link)).collect();
        if chain.len() > 1 {
            self.changes.insert("inlined references".to_owned());
        }
        chain
            .into_iter()
            .rev()
            .map(|link| self.own_keywords(link))
            .reduce(|target, beside| merge::both(beside, target))
            .unwrap_or_default()
    }

    /// The node without its definitions, its addresses, and a `$ref` that is being inlined.
    fn own_keywords(&mut self, node: usize) -> Json {
        let schema = self.plan.graph.nodes[node].schema;
        let dialect = self.plan.dialect;
        let mut built = if schema.as_object().is_some() {
            Json::object()
        } else {
            schema.clone()
        };
        for (keyword, value) in schema.members() {
            match keyword.as_str() {
                "$defs" | "definitions" => {}
                "$ref" if self.plan.inlined_at(node).is_some() => {}
                "$ref" => match self.address(node) {
                    Some(address) => built.set(keyword, address),
                    None => built.set(keyword, value.clone()),
                },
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

    /// Whether this keyword is an anchor, or an inner `$id` or `$schema`. Copies of the node would
    /// repeat it, and no reference needs it once all are pointers.
    fn is_unwanted_name(&self, node: usize, keyword: &str, value: &Json) -> bool {
        match keyword {
            "$anchor" | "$dynamicAnchor" | "$recursiveAnchor" => true,
            "$schema" => node != 0,
            _ if keyword == "$id" || keyword == self.plan.dialect.id_keyword() => {
                let id = value.as_str().unwrap_or_default();
                let is_anchor = id.trim_end_matches('#').contains('#');
                node != 0 || is_anchor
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
        // Only the root has no home, and its pointer is empty.
        let at = home.map(Home::pointer).unwrap_or_default();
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
