//! How a search ends: with a value, with proof that there is none, or with neither.
//!
//! Of several ways to a value, one `Found` is enough, and the whole is `Empty` only if every way
//! is. `Empty` and `Unknown` together are `Unknown`.

use super::undecidable::Undecidable;
use crate::base::json::Json;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SearchResult {
    Found(Json),
    /// Proved to have no value.
    Empty,
    /// The search gave up, for this reason.
    Unknown(Undecidable),
}

impl SearchResult {
    /// The outcome of a choice between this and another way, which is tried only if needed.
    pub(super) fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::Found(_) => self,
            Self::Empty => other(),
            Self::Unknown(_) => match other() {
                found @ Self::Found(_) => found,
                _ => self,
            },
        }
    }

    /// The first way that leads to a value.
    pub(super) fn first<T>(
        ways: impl IntoIterator<Item = T>,
        mut attempt: impl FnMut(T) -> Self,
    ) -> Self {
        let mut outcome = Self::Empty;
        for way in ways {
            outcome = outcome.or_else(|| attempt(way));
            if matches!(
                outcome,
                Self::Found(_) | Self::Unknown(Undecidable::OverBudget)
            ) {
                break;
            }
        }
        outcome
    }
}
