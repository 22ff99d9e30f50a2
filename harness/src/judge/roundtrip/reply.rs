//! What became of one call, as far as a round trip cares.

use super::diagnosis::Diagnosis;
use crate::base::json::Json;
use crate::talk::session::{Cause, Failure};

pub(crate) enum TripReply {
    Result(Json),
    /// An error or `isError`, in the server's words.
    Refused(String),
    /// A hang or a crash, and its description. The server has been started again.
    Lost(Diagnosis, String),
    /// Nothing more can be sent.
    Stopped,
}

/// The state of the connection after a request failed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Afterwards {
    /// As after an HTTP status such as 413.
    StillOpen,
    Closed,
}

impl TripReply {
    pub fn of_failure(failure: &Failure, afterwards: Afterwards) -> Self {
        let words = match failure.last_words() {
            Some(line) if failure.cause != Cause::Timeout => {
                format!("{}; its last words: {line}", failure.message)
            }
            _ => failure.message.clone(),
        };
        match failure.cause {
            Cause::Refused | Cause::PastLimit => Self::Refused(words),
            Cause::Transport if afterwards == Afterwards::StillOpen => Self::Refused(words),
            Cause::Timeout => Self::Lost(Diagnosis::Hang, words),
            Cause::Unreadable => Self::Lost(Diagnosis::Unreadable, words),
            // A session that ends during a call, or twice in a row, was ended by the value.
            Cause::Crash | Cause::Transport | Cause::SessionEnded | Cause::SessionLost => {
                Self::Lost(Diagnosis::Crash, words)
            }
            Cause::Busy | Cause::Denied | Cause::Stale | Cause::NotSent | Cause::Interrupted => {
                Self::Stopped
            }
        }
    }
}
