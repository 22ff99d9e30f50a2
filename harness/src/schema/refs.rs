//! References: where each leads, which are reachable, and which end in a cycle. Nothing is fetched.

use super::Dialect;
use super::walk;
use super::walk::Node;
use crate::base::json::{Json, pointer};
use jsonschema::{Uri, uri};
use std::collections::HashMap;

pub(crate) const KEYWORDS: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// An index into [`Graph::nodes`].
    Local(usize),
    /// Another document.
    External,
    /// This document, at a place that holds no schema.
    Dangling,
}

#[derive(Clone, Debug)]
pub(crate) struct Reference<'a> {
    /// The node that holds it.
    pub from: usize,
    pub keyword: &'static str,
    pub text: &'a str,
    pub target: Target,
}

/// A schema's subschemas, joined by containment and by references.
pub(crate) struct Graph<'a> {
    /// The root first. Targets outside the usual keywords, such as `#/components/x`, come last.
    pub nodes: Vec<Node<'a>>,
    pub references: Vec<Reference<'a>>,
    by_pointer: HashMap<String, usize, foldhash::fast::RandomState>,
    /// What each node applies: its children but for definitions, and its references' targets.
    edges: Vec<Vec<usize>>,
    reachable: Vec<bool>,
    /// Nodes once inlined, and whether a cycle was met on the way; for reachable nodes.
    expansions: Vec<(usize, bool)>,
}

/// The documents and anchors that a schema declares, by absolute address.
struct Addresses {
    dialect: Dialect,
    bases: Vec<String>,
    base_of_node: Vec<usize>,
    declared: HashMap<String, usize>,
}

impl<'a> Graph<'a> {
    pub fn new(root: &'a Json, dialect: Dialect) -> Self {
        let mut graph = Self {
            nodes: Vec::new(),
            references: Vec::new(),
            by_pointer: HashMap::default(),
            edges: Vec::new(),
            reachable: Vec::new(),
            expansions: Vec::new(),
        };
        let base = String::from("json-schema:///");
        let declared = HashMap::from([(base.clone(), 0)]);
        let mut addresses = Addresses {
            dialect,
            bases: vec![base],
            base_of_node: Vec::new(),
            declared,
        };
        graph.add(Node::root(root), 0, &mut addresses);
        // Resolving can add nodes, and those can hold further references.
        let mut next = 0;
        while let Some(&Reference { from, text, .. }) = graph.references.get(next) {
            let target = graph.resolve(from, text, &mut addresses);
            graph.references[next].target = target;
            if let Target::Local(target) = target {
                graph.edges[from].push(target);
            }
            next += 1;
        }
        graph.expand();
        graph
    }

    pub fn index_of(&self, pointer: &str) -> Option<usize> {
        self.by_pointer.get(pointer).copied()
    }

    /// Whether the root applies this node, directly or through references.
    pub fn is_reachable(&self, node: usize) -> bool {
        self.reachable[node]
    }

    pub fn reachable_nodes(&self) -> impl Iterator<Item = &Node<'a>> {
        self.nodes
            .iter()
            .zip(&self.reachable)
            .filter_map(|(node, reachable)| reachable.then_some(node))
    }

    pub fn reachable_references(&self) -> impl Iterator<Item = &Reference<'a>> {
        self.references
            .iter()
            .filter(|reference| self.reachable[reference.from])
    }

    /// Whether inlining this reachable node would never end.
    pub fn leads_to_cycle(&self, node: usize) -> bool {
        self.expansions[node].1
    }

    /// The number of subschemas in this reachable node once references are inlined, cycles apart.
    pub fn inlined_size(&self, node: usize) -> usize {
        self.expansions[node].0
    }

    fn add(&mut self, node: Node<'a>, base: usize, addresses: &mut Addresses) -> usize {
        if let Some(known) = self.index_of(&node.pointer) {
            return known;
        }
        let index = self.nodes.len();
        let base = addresses.declare(node.schema, index, base);
        for keyword in KEYWORDS {
            if let Some(text) = node.schema[keyword].as_str() {
                self.references.push(Reference {
                    from: index,
                    keyword,
                    text,
                    target: Target::Dangling,
                });
            }
        }
        let children = node.children();
        self.by_pointer.insert(node.pointer.clone(), index);
        self.nodes.push(node);
        self.edges.push(Vec::new());
        for child in children {
            let applied = !child.is_definition();
            let child = self.add(child, base, addresses);
            if applied {
                self.edges[index].push(child);
            }
        }
        index
    }

    fn resolve(&mut self, from: usize, text: &str, addresses: &mut Addresses) -> Target {
        let (document, fragment) = text.split_once('#').unwrap_or((text, ""));
        let Some(document) = absolute(&addresses.bases[addresses.base_of_node[from]], document)
        else {
            return Target::Dangling;
        };
        let Some(&resource) = addresses.declared.get(&document) else {
            return Target::External;
        };
        let fragment = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
        if !fragment.is_empty() && !fragment.starts_with('/') {
            let anchor = addresses.declared.get(&format!("{document}#{fragment}"));
            return anchor.map_or(Target::Dangling, |node| Target::Local(*node));
        }
        let holder = &self.nodes[resource];
        let Some(schema) = holder
            .schema
            .pointer(&fragment)
            .filter(|value| walk::is_schema(value))
        else {
            return Target::Dangling;
        };
        let mut at = holder.pointer.clone();
        pointer::tokens(&fragment).for_each(|token| pointer::push(&mut at, &token));
        let node = Node {
            pointer: at,
            schema,
            keyword: "$defs",
        };
        Target::Local(self.add(node, addresses.base_of_node[resource], addresses))
    }

    /// A depth-first search with its own stack, since a chain of references can be any length.
    fn expand(&mut self) {
        self.reachable = vec![false; self.nodes.len()];
        // A node that is still open reads as a cycle.
        self.expansions = vec![(1, true); self.nodes.len()];
        self.reachable[0] = true;
        let mut open = vec![(0, 0)];
        while let Some((node, edge)) = open.pop() {
            if let Some(&next) = self.edges[node].get(edge) {
                open.push((node, edge + 1));
                if !std::mem::replace(&mut self.reachable[next], true) {
                    open.push((next, 0));
                }
            } else {
                let parts = self.edges[node].iter().map(|next| self.expansions[*next]);
                self.expansions[node] = parts.fold((1, false), |sum, part| {
                    (sum.0.saturating_add(part.0), sum.1 || part.1)
                });
            }
        }
    }
}

impl Addresses {
    /// Records the addresses that a node declares, and returns the base in force inside it.
    fn declare(&mut self, schema: &Json, node: usize, mut base: usize) -> usize {
        let ignored = self.dialect.ignores_ref_siblings() && schema.get("$ref").is_some();
        let id = schema[self.dialect.id_keyword()]
            .as_str()
            .filter(|_| !ignored)
            .unwrap_or_default();
        let (document, id_anchor) = id.split_once('#').unwrap_or((id, ""));
        if !document.is_empty()
            && let Some(document) = absolute(&self.bases[base], document)
        {
            self.declared.insert(document.clone(), node);
            base = self.bases.len();
            self.bases.push(document);
        }
        let anchors = match self.dialect.ignores_ref_siblings() {
            true => [Some(id_anchor), None],
            false => [
                schema["$anchor"].as_str(),
                schema["$dynamicAnchor"].as_str(),
            ],
        };
        for anchor in anchors
            .into_iter()
            .flatten()
            .filter(|anchor| !anchor.is_empty())
        {
            self.declared
                .entry(format!("{}#{anchor}", self.bases[base]))
                .or_insert(node);
        }
        self.base_of_node.push(base);
        base
    }
}

fn absolute(base: &str, document: &str) -> Option<String> {
    if document.is_empty() {
        return Some(base.to_owned());
    }
    Some(
        uri::resolve_against(&Uri::parse(base).ok()?, document)
            .ok()?
            .into_string(),
    )
}
