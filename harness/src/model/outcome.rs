//! What one case found on one revision.

use super::finding::Finding;

/// With no finding and no reason to skip, the case passed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub findings: Vec<Finding>,
    pub skipped: Option<Skip>,
}

impl Outcome {
    pub fn skip(reason: impl Into<String>) -> Self {
        Skip::new(reason).into()
    }
}

impl From<Vec<Finding>> for Outcome {
    fn from(findings: Vec<Finding>) -> Self {
        Self {
            findings,
            skipped: None,
        }
    }
}

impl From<Finding> for Outcome {
    fn from(finding: Finding) -> Self {
        vec![finding].into()
    }
}

impl From<Skip> for Outcome {
    fn from(skip: Skip) -> Self {
        Self {
            findings: Vec::new(),
            skipped: Some(skip),
        }
    }
}

/// Why a case had nothing to judge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Skip {
    pub cause: SkipCause,
    /// For people.
    pub reason: String,
}

/// The causes to which a report has something to add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SkipCause {
    /// It needs calls, and `--call` would allow some.
    NoCalls,
    /// It judges the results of calls that fail, and none did.
    NoFailedCall,
    Other,
}

impl Skip {
    pub fn new(reason: impl Into<String>) -> Self {
        Self::because(SkipCause::Other, reason)
    }

    pub fn because(cause: SkipCause, reason: impl Into<String>) -> Self {
        Self {
            cause,
            reason: reason.into(),
        }
    }
}
