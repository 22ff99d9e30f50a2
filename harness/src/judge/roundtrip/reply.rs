//! What became of one call, as far as a round trip cares.

use super::diagnosis::Diagnosis;
use crate::base::json::Json;
use crate::model::finding::Finding;
use crate::talk::session::{Cause, Failure};

pub(crate) enum TripReply {
    Result(Json),
    /// An error or `isError`, in the server's words.
    Refused(String),
    /// No answer came. After a hang or a crash, the server has been started again.
    Lost(Diagnosis, Loss),
    /// Nothing more can be sent.
    Stopped,
}

/// What is known of a hang or a crash.
#[derive(Clone, Default)]
pub(crate) struct Loss {
    pub words: String,
    /// The end of the server's stderr, unless `words` hold all of it.
    pub stderr: String,
    /// All that was seen is a connection that closed, so the server may still run.
    pub is_dropped: bool,
}

impl Loss {
    pub fn shown_in(&self, mut finding: Finding) -> Finding {
        finding.evidence.has_sign_of_life = self.is_dropped;
        finding.detail("answer", &self.words).stderr(&self.stderr)
    }
}

/// The state of the connection after a request failed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Afterwards {
    /// As after an HTTP status such as 413.
    StillOpen,
    Closed,
}

impl TripReply {
    /// Whether the server has lost what earlier calls made.
    pub fn has_ended_the_session(&self) -> bool {
        matches!(self, Self::Lost(diagnosis, _) if *diagnosis != Diagnosis::Dropped)
    }

    pub fn of_failure(failure: &Failure, afterwards: Afterwards) -> Self {
        let mut loss = Loss {
            words: failure.message.clone(),
            stderr: failure.stderr.clone(),
            is_dropped: failure.is_dropped && failure.cause == Cause::Transport,
        };
        if let Some(line) = failure.last_words()
            && failure.cause != Cause::Timeout
        {
            loss.words += &format!("; its last words: {line}");
            if line == failure.stderr {
                loss.stderr.clear();
            }
        }
        match failure.cause {
            Cause::Refused | Cause::PastLimit => Self::Refused(loss.words),
            Cause::Transport if afterwards == Afterwards::StillOpen && failure.is_dropped => {
                Self::Lost(Diagnosis::Dropped, loss)
            }
            Cause::Transport if afterwards == Afterwards::StillOpen => Self::Refused(loss.words),
            Cause::Timeout => Self::Lost(Diagnosis::Hang, loss),
            Cause::Unreadable => Self::Lost(Diagnosis::Unreadable, loss),
            // A session that ends during a call, or twice in a row, was ended by the value.
            Cause::Crash | Cause::Transport | Cause::SessionEnded | Cause::SessionLost => {
                Self::Lost(Diagnosis::Crash, loss)
            }
            Cause::Busy | Cause::Denied | Cause::Stale | Cause::NotSent | Cause::Interrupted => {
                Self::Stopped
            }
        }
    }
}
