//! Decides which references stay, and what inlining the others would cost, before anything is copied.

use super::MOST_LEVELS;
use crate::base::json::{Json, pointer};
use crate::base::limits::{MAX_DEPTH, MESSAGE_BYTES, SCHEMA_NODES};
use crate::schema::refs::{Graph, Target};
use crate::schema::walk;
use crate::schema::{Dialect, vocabulary};

pub(super) struct Plan<'a> {
    pub graph: &'a Graph<'a>,
    pub dialect: Dialect,
    /// For each node, where its `$ref` leads in this document.
    pub targets: Vec<Option<usize>>,
    /// For each node, whether references to it stay references.
    pub kept: Vec<bool>,
    /// For each node, the subschemas that the dialect applies.
    children: Vec<Vec<usize>>,
    /// The nodes that the root applies, each after those that it leads to, cycles apart.
    used: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    nodes: usize,
    bytes: usize,
    levels: usize,
}

impl<'a> Plan<'a> {
    pub fn new(graph: &'a Graph<'a>, dialect: Dialect) -> Self {
        let mut targets = vec![None; graph.nodes.len()];
        for reference in graph
            .references
            .iter()
            .filter(|reference| reference.keyword == "$ref")
        {
            if let Target::Local(target) = reference.target {
                targets[reference.from] = Some(target);
            }
        }
        let applied = |node: &walk::Node<'_>| {
            let children = node
                .children()
                .into_iter()
                .filter(|child| !child.is_definition());
            let live = children
                .filter(|child| !vocabulary::is_ignored(child.keyword, node.schema, dialect));
            live.filter_map(|child| graph.index_of(&child.pointer))
                .collect()
        };
        let children: Vec<Vec<usize>> = graph.nodes.iter().map(applied).collect();
        let edges: Vec<Vec<usize>> = children
            .iter()
            .zip(&targets)
            .map(|(inside, target)| inside.iter().chain(target).copied().collect())
            .collect();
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
        needed.sort_unstable();
        needed.dedup();
        needed
    }

    /// The node to copy in place of this node's `$ref`.
    pub fn inlined_at(&self, node: usize) -> Option<usize> {
        // A tool's schema must show its properties, so the root takes one copy even of a cycle.
        let unrolls = |target: usize| node == 0 && !self.kept[0] && self.targets[target].is_none();
        self.targets[node].filter(|target| !self.kept[*target] || unrolls(*target))
    }

    /// The limit that the result would pass.
    pub fn excess(&self, room: usize) -> Option<String> {
        let edges = |node: usize| {
            self.children[node]
                .iter()
                .copied()
                .chain(self.inlined_at(node))
                .collect()
        };
        let edges: Vec<Vec<usize>> = (0..self.children.len()).map(edges).collect();
        let roots: Vec<usize> = [0].into_iter().chain(self.definitions()).collect();
        let mut costs = vec![Cost::default(); edges.len()];
        for node in finishing_order(&edges, roots.iter().copied(), &mut vec![false; edges.len()]) {
            let schema = self.graph.nodes[node].schema;
            let own = Cost {
                nodes: 1,
                bytes: own_bytes(schema),
                levels: 1,
            };
            let inside = self.children[node]
                .iter()
                .map(|child| costs[*child].nested());
            // Keywords beside a reference can force its target into an `allOf`.
            let wraps = schema
                .members()
                .any(|(keyword, _)| keyword != "$ref" && vocabulary::constrains(keyword));
            let copied = self.inlined_at(node).map(|target| {
                if wraps {
                    costs[target].nested()
                } else {
                    costs[target]
                }
            });
            costs[node] = inside.chain(copied).fold(own, Cost::plus);
        }
        let total = roots
            .iter()
            .map(|root| costs[*root])
            .fold(Cost::default(), Cost::plus);
        if total.nodes > SCHEMA_NODES.get() {
            Some(format!("inlined, it would pass {SCHEMA_NODES}"))
        } else if total.levels > MOST_LEVELS {
            Some(too_deep())
        } else {
            (total.bytes > room).then(too_large)
        }
    }

    /// The container and name of a node that is one of the root's own definitions.
    pub fn definition_name(&self, node: usize) -> Option<(String, String)> {
        let tokens: Vec<_> = pointer::tokens(&self.graph.nodes[node].pointer).collect();
        match &tokens[..] {
            [container, name] if matches!(&**container, "$defs" | "definitions") => {
                Some((container.to_string(), name.to_string()))
            }
            _ => None,
        }
    }
}

pub(super) fn too_large() -> String {
    format!("inlined, the tool list would pass {MESSAGE_BYTES}")
}

pub(super) fn too_deep() -> String {
    format!("inlined, it would pass the limit of {MAX_DEPTH} levels of nesting")
}

impl Cost {
    fn plus(self, other: Self) -> Self {
        Self {
            nodes: self.nodes.saturating_add(other.nodes),
            bytes: self.bytes.saturating_add(other.bytes),
            levels: self.levels.max(other.levels),
        }
    }

    /// One subschema further in, where each node's few lines are indented further.
    fn nested(self) -> Self {
        Self {
            levels: self.levels + 1,
            bytes: self.bytes.saturating_add(self.nodes.saturating_mul(12)),
            ..self
        }
    }
}

/// Roughly what one subschema takes to write, without those inside it.
fn own_bytes(schema: &Json) -> usize {
    let size = |(keyword, value): (&String, &Json)| match walk::holds(keyword) {
        Some(walk::Holds::Named) => value
            .members()
            .map(|(name, entry)| {
                name.len()
                    + entry
                        .items()
                        .iter()
                        .map(|item| item.compact().len())
                        .sum::<usize>()
            })
            .sum(),
        Some(_) => keyword.len(),
        None => keyword.len() + value.compact().len(),
    };
    schema.members().map(size).sum()
}

/// Depth first, with its own stack, since a chain of references can be any length.
fn finishing_order(
    edges: &[Vec<usize>],
    starts: impl IntoIterator<Item = usize>,
    seen: &mut [bool],
) -> Vec<usize> {
    let mut order = Vec::new();
    for start in starts {
        let mut open = if std::mem::replace(&mut seen[start], true) {
            Vec::new()
        } else {
            vec![(start, 0)]
        };
        while let Some((node, edge)) = open.pop() {
            let Some(&next) = edges[node].get(edge) else {
                order.push(node);
                continue;
            };
            open.push((node, edge + 1));
            if !std::mem::replace(&mut seen[next], true) {
                open.push((next, 0));
            }
        }
    }
    order
}

/// Which nodes lead back to themselves (Kosaraju's algorithm).
fn on_cycles(edges: &[Vec<usize>], order: &[usize]) -> Vec<bool> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for &node in order {
        edges[node]
            .iter()
            .for_each(|next| reversed[*next].push(node));
    }
    let (mut seen, mut cyclic) = (vec![false; edges.len()], vec![false; edges.len()]);
    for &start in order.iter().rev() {
        let component = finishing_order(&reversed, [start], &mut seen);
        if component.len() > 1 || edges[start].contains(&start) {
            component.into_iter().for_each(|node| cyclic[node] = true);
        }
    }
    cyclic
}
