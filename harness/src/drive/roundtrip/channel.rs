//! Something that takes values and may give them back.

use crate::base::json::Json;
use crate::case::payload::Payload;
use crate::drive::Link;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::difference::Difference;
use crate::judge::roundtrip::reply::{Afterwards, Loss, TripReply};
use crate::talk::session::Failure;

/// How the characters outside ASCII are written in a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Charset {
    /// As `é`.
    Utf8,
    /// As `\u00e9`.
    Ascii,
}

impl Charset {
    pub fn of(payload: &Payload) -> Self {
        if payload.escaped {
            Self::Ascii
        } else {
            Self::Utf8
        }
    }
}

pub(crate) trait Channel {
    /// Sends one value for each lane.
    async fn send(&mut self, values: &[Json], charset: Charset) -> TripReply;

    /// Whether the lane's schema takes this value.
    fn allows(&self, _lane: usize, _value: &Json) -> bool {
        true
    }

    /// Whether a value stays at this place in the results whatever it is, unlike in a sorted list.
    fn is_steady(&self, _at: &str) -> bool {
        true
    }

    /// Whether the server may do this to the payload.
    fn excuses(&self, _lane: usize, _payload: &Payload, _difference: &Difference) -> bool {
        false
    }

    /// Whether a payload may go through the lane without markers.
    fn allows_bare(&self, _lane: usize) -> bool {
        true
    }
}

/// What it means for a round trip that a request on `link` got no reply.
pub(crate) fn reply_of_failure(failure: &Failure, link: &Link) -> TripReply {
    let afterwards = if link.is_open() {
        Afterwards::StillOpen
    } else {
        Afterwards::Closed
    };
    TripReply::of_failure(failure, afterwards)
}

/// A connection that closes with no response looks like a crash, until the server takes another.
pub(crate) async fn drop_if_alive(diagnosis: Diagnosis, loss: &Loss, link: &mut Link) -> Diagnosis {
    if diagnosis == Diagnosis::Crash && loss.is_dropped && link.session().await.is_ok() {
        Diagnosis::Dropped
    } else {
        diagnosis
    }
}
