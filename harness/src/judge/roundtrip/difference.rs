//! How what came back differs from what was sent.

use super::diagnose;
use super::diagnosis::Diagnosis;
use super::reply::Loss;
use crate::base::json::Json;

/// A copy of a payload that is not as it was sent, or the lack of any copy.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Difference {
    pub diagnosis: Diagnosis,
    /// A pointer into the result.
    pub at: Option<String>,
    /// What came back in the payload's place, or the server's words if it gave no result.
    pub received: Option<Json>,
    /// The end of the server's stderr, after a hang or a crash.
    pub stderr: String,
}

impl Difference {
    pub fn new(diagnosis: Diagnosis, received: impl Into<Json>) -> Self {
        Self {
            received: Some(received.into()),
            ..Self::without_copy(diagnosis)
        }
    }

    pub fn of_loss(diagnosis: Diagnosis, loss: Loss) -> Self {
        Self {
            stderr: loss.stderr,
            ..Self::new(diagnosis, loss.words)
        }
    }

    /// There is nothing to show in the payload's place.
    pub fn without_copy(diagnosis: Diagnosis) -> Self {
        Self {
            diagnosis,
            at: None,
            received: None,
            stderr: String::new(),
        }
    }

    /// `None` when the two are equal by value.
    pub fn between(sent: &Json, received: &Json) -> Option<Self> {
        let diagnosis = diagnose::value(sent, received)?;
        Some(Self::new(diagnosis, received.clone()))
    }

    pub fn at(self, pointer: &str) -> Self {
        Self {
            at: Some(pointer.to_owned()),
            ..self
        }
    }

    pub fn received_text(&self) -> Option<&str> {
        self.received.as_ref()?.as_str()
    }
}
