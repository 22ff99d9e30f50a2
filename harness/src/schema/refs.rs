//! References: where each leads, which are reachable, and which end in a cycle. Nothing is fetched.
//!
//! `{"items": {"$ref": "#/$defs/a"}, "$defs": {"a": {}, "b": {}}}` has four nodes: the root,
//! `/items`, `/$defs/a` and `/$defs/b`. The root applies `/items`, which applies `/$defs/a`.
//! Nothing applies `/$defs/b`, so it is not reachable.

use super::depth_first::finishing_order;
use super::dialect::Dialect;
use super::walk;
use super::walk::Node;
use crate::base::json::{Json, pointer};
use crate::base::text;
use jsonschema::{Uri, uri};
use std::collections::HashMap;

pub(crate) const KEYWORDS: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
/// The address of a schema that declares none.
const DEFAULT_BASE: &str = "json-schema:///";
/// How much of a reference a message quotes.
const LONGEST_QUOTED: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RefTarget {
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
    pub target: RefTarget,
}

impl Reference<'_> {
    /// Its text, short enough for a message.
    pub fn clipped_text(&self) -> String {
        text::clip(self.text, LONGEST_QUOTED)
    }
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
    /// By node. Only those of reachable nodes are worked out.
    expansions: Vec<Expansion>,
}

/// What a node would become with its references inlined.
#[derive(Clone, Copy)]
struct Expansion {
    nodes: usize,
    meets_cycle: bool,
}

/// The documents and anchors that a schema declares, by absolute address.
struct Addresses {
    dialect: Dialect,
    /// The addresses against which references are resolved. Each `$id` adds one.
    bases: Vec<String>,
    /// For each node, an index into `bases`.
    base_of_node: Vec<usize>,
    /// The node at each address.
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
        let mut addresses = Addresses::new(dialect);
        graph.add(Node::root(root), 0, &mut addresses);
        // Resolving can add nodes, and those can hold further references.
        let mut next = 0;
        while let Some(&Reference { from, text, .. }) = graph.references.get(next) {
            let target = graph.resolve(from, text, &mut addresses);
            graph.references[next].target = target;
            if let RefTarget::Local(target) = target {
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

    /// The pointer to a reference's keyword, such as `/items/$ref`.
    pub fn pointer_to(&self, reference: &Reference<'_>) -> String {
        pointer::join(&self.nodes[reference.from].pointer, reference.keyword)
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
        self.expansions[node].meets_cycle
    }

    /// The number of subschemas in this reachable node once references are inlined, cycles apart.
    pub fn inlined_size(&self, node: usize) -> usize {
        self.expansions[node].nodes
    }

    /// Adds a node and all inside it, and gives its index. Its references are resolved later.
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
                    target: RefTarget::Dangling,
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

    fn resolve(&mut self, from: usize, text: &str, addresses: &mut Addresses) -> RefTarget {
        let (document, fragment) = text.split_once('#').unwrap_or((text, ""));
        let base = &addresses.bases[addresses.base_of_node[from]];
        let Some(document) = absolute(base, document) else {
            return RefTarget::Dangling;
        };
        let Some(&resource) = addresses.declared.get(&document) else {
            return RefTarget::External;
        };
        let fragment = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
        if !fragment.is_empty() && !fragment.starts_with('/') {
            let anchor = addresses.declared.get(&format!("{document}#{fragment}"));
            return anchor.map_or(RefTarget::Dangling, |node| RefTarget::Local(*node));
        }
        let holder = &self.nodes[resource];
        let Some(schema) = holder
            .schema
            .pointer(&fragment)
            .filter(|value| walk::is_schema(value))
        else {
            return RefTarget::Dangling;
        };
        let mut at = holder.pointer.clone();
        for token in pointer::tokens(&fragment) {
            pointer::push(&mut at, &token);
        }
        // A target that is not a node yet counts as a definition.
        let node = Node {
            pointer: at,
            schema,
            keyword: "$defs",
        };
        RefTarget::Local(self.add(node, addresses.base_of_node[resource], addresses))
    }

    /// Works out which nodes are reachable, and the expansion of each.
    fn expand(&mut self) {
        self.reachable = vec![false; self.nodes.len()];
        // Only a cycle leads to a node that is not worked out yet.
        let unfinished = Expansion {
            nodes: 1,
            meets_cycle: true,
        };
        self.expansions = vec![unfinished; self.nodes.len()];
        for node in finishing_order(&self.edges, [0], &mut self.reachable) {
            let mut whole = Expansion {
                nodes: 1,
                meets_cycle: false,
            };
            for &next in &self.edges[node] {
                let part = self.expansions[next];
                whole.nodes = whole.nodes.saturating_add(part.nodes);
                whole.meets_cycle |= part.meets_cycle;
            }
            self.expansions[node] = whole;
        }
    }
}

impl Addresses {
    fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            bases: vec![DEFAULT_BASE.to_owned()],
            base_of_node: Vec::new(),
            declared: HashMap::from([(DEFAULT_BASE.to_owned(), 0)]),
        }
    }

    /// Records the addresses that a node declares, and returns the base in force inside it.
    fn declare(&mut self, schema: &Json, node: usize, mut base: usize) -> usize {
        let id = self.id_of(schema).unwrap_or_default();
        let (document, id_anchor) = id.split_once('#').unwrap_or((id, ""));
        if !document.is_empty()
            && let Some(document) = absolute(&self.bases[base], document)
        {
            self.declared.insert(document.clone(), node);
            base = self.bases.len();
            self.bases.push(document);
        }
        // Up to Draft-07, an anchor is written as `"$id": "#name"`.
        if self.dialect <= Dialect::Draft7 {
            self.declare_anchor(id_anchor, node, base);
        } else {
            for keyword in ["$anchor", "$dynamicAnchor"] {
                self.declare_anchor(schema[keyword].as_str().unwrap_or_default(), node, base);
            }
        }
        self.base_of_node.push(base);
        base
    }

    fn id_of<'a>(&self, schema: &'a Json) -> Option<&'a str> {
        if self.dialect.ignores_ref_siblings() && schema.get("$ref").is_some() {
            return None;
        }
        schema[self.dialect.id_keyword()].as_str()
    }

    /// The first node to declare a name keeps it.
    fn declare_anchor(&mut self, name: &str, node: usize, base: usize) {
        if !name.is_empty() {
            let address = format!("{}#{name}", self.bases[base]);
            self.declared.entry(address).or_insert(node);
        }
    }
}

fn absolute(base: &str, document: &str) -> Option<String> {
    if document.is_empty() {
        return Some(base.to_owned());
    }
    let base = Uri::parse(base).ok()?;
    Some(uri::resolve_against(&base, document).ok()?.into_string())
}
