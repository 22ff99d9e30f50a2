//! The table of clients: how each tool fares in each.

use super::claim::{Basis, Claim, Effect};
use super::level::Level;
use indexmap::IndexSet;
use strum::IntoStaticStr;

/// How a tool fares in a client, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Standing {
    Works,
    /// Something is changed silently, or a loss is only suspected.
    Degraded,
    /// Nothing is known to be broken, but some of the client's rules gave no verdict.
    #[strum(serialize = "not judged")]
    NotJudged,
    Broken,
}

impl Standing {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn of(claim: &Claim) -> Self {
        if claim.fixed.is_some() {
            Self::Works
        } else if claim.level == Level::Error && claim.effect != Effect::Silent {
            Self::Broken
        } else {
            Self::Degraded
        }
    }
}

/// It has no columns unless a client was asked for, by its profile or with `--through`.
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
    /// The worst in the column.
    pub verdict: Standing,
    /// One for each row.
    pub cells: Vec<Standing>,
    /// The rules behind the verdict.
    pub rules: IndexSet<String>,
    /// The worst effect behind the verdict, with the best evidence for it.
    pub worst: Option<(Effect, Basis)>,
    pub source: ColumnSource,
}

/// Where a column's verdicts come from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ColumnSource {
    /// The rules of the client's profile.
    Predicted,
    /// The client itself, under `--through`.
    Run {
        version: Option<String>,
        /// The verdict of its profile, if that was asked for too.
        predicted: Option<Standing>,
    },
    /// `--through` could not run it, and no profile speaks for it.
    NotRun,
}

impl Column {
    pub fn was_run(&self) -> bool {
        matches!(self.source, ColumnSource::Run { .. })
    }

    pub fn count(&self, verdict: Standing) -> usize {
        self.cells.iter().filter(|cell| **cell == verdict).count()
    }
}
