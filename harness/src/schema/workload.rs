//! What a schema will cost the validator, told before it is compiled.

use super::backtracking::can_backtrack;
use super::instance::steps_to_read;
use super::pattern_size;
use super::refs::Graph;
use crate::base::json::Json;
use std::collections::HashSet;

/// A compiled pattern takes as much memory as this many subschemas, and one more for so many
/// states.
const NODES_PER_PATTERN: usize = 10;
const STATES_PER_NODE: usize = 32;
/// An error holds the path of references that led to it, and a copy of these keywords' values.
const COPIED_KEYWORDS: [&str; 4] = ["enum", "const", "not", "pattern"];
const BASE_ERROR_BYTES: usize = 500;
const ERROR_BYTES_PER_REFERENCE: usize = 32;
const ERROR_BYTES_PER_VALUE: usize = 100;

pub(super) struct Workload {
    pub references: usize,
    pub is_recursive: bool,
    pub can_backtrack: bool,
    /// The states of the largest pattern.
    pub most_states: usize,
    /// The number of subschemas that would take as much memory as all patterns.
    pub pattern_nodes: usize,
    pub bytes_per_error: usize,
}

impl Workload {
    pub fn of(graph: &Graph<'_>) -> Self {
        let patterns: HashSet<&str> = graph
            .reachable_nodes()
            .flat_map(|node| patterns(node.schema))
            .collect();
        let mut most_states = 0;
        let mut pattern_nodes: usize = 0;
        for pattern in &patterns {
            let states = pattern_size::states(pattern);
            most_states = most_states.max(states);
            pattern_nodes =
                pattern_nodes.saturating_add(NODES_PER_PATTERN + states / STATES_PER_NODE);
        }
        let references = graph.reachable_references().count();
        Self {
            references,
            is_recursive: graph.leads_to_cycle(0),
            can_backtrack: patterns.into_iter().any(can_backtrack),
            most_states,
            pattern_nodes,
            bytes_per_error: BASE_ERROR_BYTES
                + ERROR_BYTES_PER_REFERENCE * references
                + ERROR_BYTES_PER_VALUE * largest_copy(graph),
        }
    }
}

fn patterns(schema: &Json) -> impl Iterator<Item = &str> {
    let of_keys = schema["patternProperties"]
        .members()
        .map(|(key, _)| key.as_str());
    of_keys.chain(schema["pattern"].as_str())
}

fn largest_copy(graph: &Graph<'_>) -> usize {
    let copies = graph
        .reachable_nodes()
        .flat_map(|node| COPIED_KEYWORDS.map(|keyword| &node.schema[keyword]));
    copies.map(steps_to_read).max().unwrap_or(0)
}
