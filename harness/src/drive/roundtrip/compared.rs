//! The payloads that were held against what came back. A round trip passes on nothing else.

use crate::case::payload::Payload;
use std::collections::HashSet;

#[derive(Debug, Default)]
pub(crate) struct Compared {
    names: HashSet<String>,
    /// One of them had a backslash, and so could show wrong escaping.
    pub has_backslash: bool,
    /// One of them could show a wrong encoding.
    pub has_fragile_character: bool,
}

impl Compared {
    pub fn add(&mut self, payload: &Payload) {
        self.names.insert(payload.name.clone());
        let text = payload.value.as_str().unwrap_or_default();
        self.has_backslash |= text.contains('\\');
        self.has_fragile_character |= !text.is_ascii() || text.contains('\0');
    }

    pub fn merge(&mut self, other: Self) {
        self.names.extend(other.names);
        self.has_backslash |= other.has_backslash;
        self.has_fragile_character |= other.has_fragile_character;
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }

    pub fn has(&self, payload: &Payload) -> bool {
        self.names.contains(&payload.name)
    }
}
