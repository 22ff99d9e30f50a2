//! How large and how deep a rewritten schema is, and the limits that it must keep to.

use crate::base::json::Json;
use crate::base::limits::{MAX_DEPTH, MESSAGE_BYTES, SCHEMA_NODES, VALUES};
use std::fmt;

/// A schema stands three levels down in a snapshot, which must stay readable.
pub(super) const MOST_LEVELS: usize = MAX_DEPTH - 3;

/// What a schema may take once its references are inlined.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub bytes: usize,
    pub values: usize,
}

/// The limit that a schema would pass with its references inlined.
#[derive(Clone, Copy)]
pub(super) enum Excess {
    Nodes,
    Levels,
    Bytes,
    Values,
}

impl Excess {
    pub fn of(schema: &Json, room: Room) -> Option<Self> {
        if levels(schema) > MOST_LEVELS {
            Some(Self::Levels)
        } else if snapshot_bytes(schema) > room.bytes {
            Some(Self::Bytes)
        } else if schema.size() > room.values {
            Some(Self::Values)
        } else {
            None
        }
    }
}

impl fmt::Display for Excess {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nodes => write!(out, "inlined, it would pass {SCHEMA_NODES}"),
            Self::Levels => write!(
                out,
                "inlined, it would pass the limit of {MAX_DEPTH} levels of nesting"
            ),
            Self::Bytes => write!(out, "inlined, the tool list would pass {MESSAGE_BYTES}"),
            Self::Values => write!(out, "inlined, the copies would pass {VALUES}"),
        }
    }
}

/// What the schema takes in a snapshot, where each of its lines is indented by three levels.
pub(crate) fn snapshot_bytes(schema: &Json) -> usize {
    const AROUND_A_LINE: usize = "      \n".len();
    let text = schema.pretty();
    text.lines().map(|line| AROUND_A_LINE + line.len()).sum()
}

/// How deeply arrays and objects nest: 0 for `1`, and 2 for `[{}]`.
pub(super) fn levels(value: &Json) -> usize {
    let deepest_inside = match value {
        Json::Array(items) => items.iter().map(levels).max(),
        Json::Object(members) => members.values().map(levels).max(),
        _ => return 0,
    };
    1 + deepest_inside.unwrap_or(0)
}
