//! A scenario that has been played, and what it shows of the program.

use crate::drive::Played;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::run::plan::PlannedCase;
use crate::talk::session::Cause;
use std::time::Duration;

pub(super) const EXIT_PATIENCE: Duration = Duration::from_secs(5);
/// For a program that has shown that it does not exit by itself.
const SHORT_EXIT_PATIENCE: Duration = Duration::from_millis(100);

/// A revision that the program speaks with its upstream, and how.
#[derive(Clone, Copy)]
pub(super) struct Spoken {
    pub revision: Revision,
    pub front: Revision,
    pub transport: Transport,
    pub exit_patience: Duration,
    /// The plain list and call met a crash or a hang.
    pub is_lost: bool,
}

/// A scenario that has been played, with what the cases that watch the front made of it.
pub(super) struct Finished<'a> {
    pub revision: Revision,
    pub played: Played,
    pub watched: Vec<(PlannedCase<'a>, Outcome)>,
    pub took: Duration,
}

impl Finished<'_> {
    pub(super) fn spoken(&self) -> Option<Spoken> {
        let played = &self.played;
        Some(Spoken {
            revision: self.revision,
            front: played.front?,
            transport: played.transport?,
            exit_patience: match played.has_exited {
                Some(false) => SHORT_EXIT_PATIENCE,
                _ => EXIT_PATIENCE,
            },
            is_lost: played.outcome.findings.iter().any(Finding::is_cut_short),
        })
    }

    /// What says most of why it did not pass.
    pub(super) fn failure(&self) -> Finding {
        let outcome = &self.played.outcome;
        let findings = &outcome.findings;
        let worst = findings.iter().find(|finding| finding.is_cut_short());
        match (worst.or(findings.first()), outcome.skipped()) {
            (Some(finding), _) => finding.clone(),
            (None, Some(skip)) => Finding::error(&skip.reason),
            (None, None) => Finding::error("it answered by itself"),
        }
    }
}

pub(super) fn has_hung(played: &Played) -> bool {
    let timeout: &str = Cause::Timeout.into();
    let mut findings = played.outcome.findings.iter();
    findings.any(|finding| finding.is_cut_short() && finding.kind.as_deref() == Some(timeout))
}
