//! A stand-in of fixed size for a value that the server chose, and which may be long.

use crate::base::json::Json;
use foldhash::quality::FixedState;
use std::hash::BuildHasher;

/// No more values of one kind are remembered than this, since a server can send without end.
pub(super) const MOST_REMEMBERED: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint(u64);

impl Fingerprint {
    /// `1` and `1.0` have the same one, and `"1"` has another.
    pub fn of(value: &Json) -> Self {
        let hasher = FixedState::default();
        match value.as_number().and_then(|number| number.as_i128()) {
            Some(whole) => Self(hasher.hash_one(whole)),
            None => Self(hasher.hash_one(value.compact())),
        }
    }
}
