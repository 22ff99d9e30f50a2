//! The table of clients: how each tool fares in each.

use super::claim::{Basis, Claim, Effect};
use super::level::Level;
use indexmap::IndexSet;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Works,
    /// Something is changed silently, or a loss is only suspected.
    Degraded,
    /// Nothing is known to be broken, but some of the client's rules gave no verdict.
    NotJudged,
    Broken,
}

impl Standing {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Works => "works",
            Self::Degraded => "degraded",
            Self::NotJudged => "not judged",
            Self::Broken => "broken",
        }
    }

    pub fn of(claim: &Claim) -> Self {
        match claim.level {
            _ if claim.fixed.is_some() => Self::Works,
            Level::Error if claim.effect != Effect::Silent => Self::Broken,
            _ => Self::Degraded,
        }
    }
}

/// It has no columns unless a client's profile was asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grid {
    /// The rows, as the server lists them.
    pub tools: Vec<String>,
    pub columns: Vec<Column>,
    /// Some client has rules on results, and no result was seen.
    pub lacks_results: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub client: String,
    pub title: String,
    pub verdict: Standing,
    /// One for each row.
    pub cells: Vec<Standing>,
    /// The rules behind the verdict.
    pub rules: IndexSet<String>,
    /// The worst effect behind the verdict, with the best evidence for it.
    pub worst: Option<(Effect, Basis)>,
}

impl Column {
    pub fn count(&self, verdict: Standing) -> usize {
        self.cells.iter().filter(|cell| **cell == verdict).count()
    }
}
