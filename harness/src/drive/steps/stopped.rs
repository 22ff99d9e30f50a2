//! Why a list of steps ended early.

use crate::model::finding::Finding;
use crate::talk::session::Failure;

pub(crate) struct Stopped {
    pub findings: Vec<Finding>,
    pub why: Why,
}

pub(crate) enum Why {
    NoReply(Failure),
    /// The reply was not of the kind that the step wants, such as an error for a call.
    WrongReply,
    /// An expectation, a capture, a variable or a missing tool.
    Other,
}

impl From<Finding> for Stopped {
    fn from(finding: Finding) -> Self {
        Self {
            findings: vec![finding],
            why: Why::Other,
        }
    }
}

/// A fault of the case, such as a variable with no value.
impl From<String> for Stopped {
    fn from(problem: String) -> Self {
        Finding::unjudged(problem).into()
    }
}

impl From<Failure> for Stopped {
    fn from(failure: Failure) -> Self {
        Self {
            findings: vec![failure.finding()],
            why: Why::NoReply(failure),
        }
    }
}
