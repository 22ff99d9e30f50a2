//! Decides which references stay, and estimates the result of inlining the others.
//!
//! A reference stays if its target is on a cycle. The estimate comes before anything is copied,
//! since forty definitions that each use the next one twice would make a trillion copies.

use super::size::{Excess, MOST_LEVELS, Room};
use crate::base::json::Json;
use crate::base::limits::SCHEMA_NODES;
use crate::base::order::Order as _;
use crate::schema::depth_first::{finishing_order, on_cycles};
use crate::schema::refs::{Graph, RefTarget};
use crate::schema::walk::{self, Holds, Node};
use crate::schema::{Dialect, vocabulary};

/// Roughly what one more level of nesting adds to the few lines of a node.
const INDENT_BYTES_PER_NODE: usize = 12;

pub(super) struct InliningPlan<'a> {
    pub graph: &'a Graph<'a>,
    pub dialect: Dialect,
    /// For each node, where its `$ref` leads in this document.
    pub targets: Vec<Option<usize>>,
    /// For each node, whether references to it stay references.
    kept: Vec<bool>,
    /// For each node, the subschemas that the dialect applies.
    children: Vec<Vec<usize>>,
    /// The nodes that the root applies, each after those that it leads to, cycles apart.
    used: Vec<usize>,
}

/// The estimated size of a subschema once it is rewritten.
#[derive(Clone, Copy, Default)]
struct Footprint {
    nodes: usize,
    bytes: usize,
    values: usize,
    levels: usize,
}

impl<'a> InliningPlan<'a> {
    pub fn new(graph: &'a Graph<'a>, dialect: Dialect) -> Self {
        let mut targets = vec![None; graph.nodes.len()];
        for reference in &graph.references {
            if reference.keyword == "$ref"
                && let RefTarget::Local(target) = reference.target
            {
                targets[reference.from] = Some(target);
            }
        }
        let children: Vec<Vec<usize>> = graph
            .nodes
            .iter()
            .map(|node| applied_children(graph, node, dialect))
            .collect();
        let edges = edges(&children, |node| targets[node]);
        let used = finishing_order(&edges, [0], &mut vec![false; edges.len()]);
        Self {
            graph,
            dialect,
            targets,
            kept: on_cycles(&edges, &used),
            children,
            used,
        }
    }

    pub fn keep_all(&mut self) {
        self.kept.fill(true);
    }

    /// The nodes, other than the root, that kept references need, in the order written.
    pub fn definitions(&self) -> Vec<usize> {
        let targets = self.used.iter().filter_map(|node| self.targets[*node]);
        let mut needed: Vec<usize> = targets
            .filter(|target| self.kept[*target] && *target != 0)
            .collect();
        needed.order();
        needed.dedup();
        needed
    }

    /// The node to copy in place of this node's `$ref`.
    pub fn inlined_at(&self, node: usize) -> Option<usize> {
        let target = self.targets[node]?;
        // A tool's schema must show its properties, so the root takes one copy even of a cycle.
        let is_unrolled = node == 0 && !self.kept[0] && self.targets[target].is_none();
        (!self.kept[target] || is_unrolled).then_some(target)
    }

    /// The limit that the result would pass.
    pub fn excess(&self, room: Room) -> Option<Excess> {
        let total = self.total_footprint();
        if total.nodes > SCHEMA_NODES.get() {
            Some(Excess::Nodes)
        } else if total.levels > MOST_LEVELS {
            Some(Excess::Levels)
        } else if total.bytes > room.bytes {
            Some(Excess::Bytes)
        } else if total.values > room.values {
            Some(Excess::Values)
        } else {
            None
        }
    }

    /// Of the root and of the definitions that stay.
    fn total_footprint(&self) -> Footprint {
        let edges = edges(&self.children, |node| self.inlined_at(node));
        let roots: Vec<usize> = [0].into_iter().chain(self.definitions()).collect();
        let mut footprints = vec![Footprint::default(); edges.len()];
        for node in finishing_order(&edges, roots.iter().copied(), &mut vec![false; edges.len()]) {
            footprints[node] = self.footprint(node, &footprints);
        }
        roots
            .iter()
            .map(|root| footprints[*root])
            .fold(Footprint::default(), Footprint::plus)
    }

    /// `known` has the footprints of all that this node leads to.
    fn footprint(&self, node: usize, known: &[Footprint]) -> Footprint {
        let schema = self.graph.nodes[node].schema;
        let mut total = Footprint {
            nodes: 1,
            bytes: own_bytes(schema),
            values: own_values(schema),
            levels: 1,
        };
        for &child in &self.children[node] {
            total = total.plus(known[child].nested());
        }
        if let Some(target) = self.inlined_at(node) {
            // Keywords beside a reference can force its target into an `allOf`.
            let may_be_wrapped = schema
                .members()
                .any(|(keyword, _)| keyword != "$ref" && vocabulary::constrains(keyword));
            let copy = known[target];
            total = total.plus(if may_be_wrapped { copy.nested() } else { copy });
        }
        total
    }
}

impl Footprint {
    fn plus(self, other: Self) -> Self {
        Self {
            nodes: self.nodes.saturating_add(other.nodes),
            bytes: self.bytes.saturating_add(other.bytes),
            values: self.values.saturating_add(other.values),
            levels: self.levels.max(other.levels),
        }
    }

    /// The same subschema, one level further in.
    fn nested(self) -> Self {
        let indent = self.nodes.saturating_mul(INDENT_BYTES_PER_NODE);
        Self {
            bytes: self.bytes.saturating_add(indent),
            levels: self.levels + 1,
            ..self
        }
    }
}

fn applied_children(graph: &Graph<'_>, node: &Node<'_>, dialect: Dialect) -> Vec<usize> {
    node.children()
        .into_iter()
        .filter(|child| !child.is_definition())
        .filter(|child| !vocabulary::is_ignored(child.keyword, node.schema, dialect))
        .filter_map(|child| graph.index_of(&child.pointer))
        .collect()
}

/// For each node, its children and then its target.
fn edges(children: &[Vec<usize>], target_of: impl Fn(usize) -> Option<usize>) -> Vec<Vec<usize>> {
    let mut edges = children.to_vec();
    for (node, next) in edges.iter_mut().enumerate() {
        next.extend(target_of(node));
    }
    edges
}

/// Those of keywords such as `enum`, which hold no subschema.
fn own_values(schema: &Json) -> usize {
    let plain = schema
        .members()
        .filter(|(keyword, _)| walk::holds(keyword).is_none());
    plain.map(|(_, value)| value.size()).sum()
}

/// Roughly what one subschema takes to write, without those inside it.
fn own_bytes(schema: &Json) -> usize {
    let mut bytes = 0;
    for (keyword, value) in schema.members() {
        bytes += match walk::holds(keyword) {
            Some(Holds::Named) => name_bytes(value),
            Some(_) => keyword.len(),
            None => keyword.len() + value.compact().len(),
        };
    }
    bytes
}

/// The names under a keyword such as `properties`, with the lists that `dependencies` may hold.
fn name_bytes(by_name: &Json) -> usize {
    let mut bytes = 0;
    for (name, entry) in by_name.members() {
        bytes += name.len();
        for item in entry.items() {
            bytes += item.compact().len();
        }
    }
    bytes
}
