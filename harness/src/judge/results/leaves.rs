//! The single values that a JSON value holds, at any depth.

use crate::base::json::Json;

/// A boolean, a number or a string. Null is left out, since serialisers drop it as they please.
pub(super) struct LeafValue<'a> {
    pub pointer: String,
    pub value: &'a Json,
}

pub(super) fn is_leaf(value: &Json) -> bool {
    matches!(value, Json::Bool(_) | Json::Number(_) | Json::String(_))
}

pub(super) fn leaves(whole: &Json) -> Vec<LeafValue<'_>> {
    let mut found = Vec::new();
    whole.walk(&mut |at, value| {
        if is_leaf(value) {
            found.push(LeafValue {
                pointer: at.to_owned(),
                value,
            });
        }
    });
    found
}
