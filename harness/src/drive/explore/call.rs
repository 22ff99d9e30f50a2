//! One call that the explorer made, and what came of it.

use super::reading::refusal::Refusal;
use super::reading::result::Reading;
use super::world::draft::Draft;
use super::world::sequence::Step;
use super::world::thing::ThingId;
use crate::base::json::Json;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::reply::Loss;
use std::rc::Rc;

pub(super) enum Verdict {
    Accepted,
    Refused(Refusal),
    /// A hang or a crash. The server has been started again.
    Lost(Diagnosis, Loss),
}

pub(super) struct Call {
    pub draft: Draft,
    pub step: Rc<Step>,
    pub verdict: Verdict,
    /// Null unless there was a result without `isError`.
    pub result: Json,
    /// Empty unless it was accepted.
    pub reading: Reading,
    pub made: Option<ThingId>,
}

impl Call {
    pub fn is_accepted(&self) -> bool {
        matches!(self.verdict, Verdict::Accepted)
    }

    pub fn accepted(self) -> Option<Self> {
        self.is_accepted().then_some(self)
    }

    pub fn refusal(&self) -> Option<&Refusal> {
        match &self.verdict {
            Verdict::Refused(refusal) => Some(refusal),
            _ => None,
        }
    }

    /// What it made, and then what it named.
    pub fn things(&self) -> Vec<ThingId> {
        self.made.into_iter().chain(self.draft.things()).collect()
    }

    /// Whether the result has the marker, and not merely because the call did.
    pub fn shows(&self, marker: &str) -> bool {
        self.reading.mentions(marker) && !self.draft.holds(marker)
    }
}
