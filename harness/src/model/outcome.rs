//! What one case found on one revision.

use super::finding::Finding;

/// A case passes only through [`Outcome::judged`] or [`Outcome::passed`], which ask how much it
/// looked at. Any other way of ending with no finding is a skip.
#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub findings: Vec<Finding>,
    /// What it is if there are no findings: a skip, or else a pass.
    skip: Option<Skip>,
}

impl Outcome {
    /// For a case that has judged `seen` things, such as replies. `what` names one of them.
    pub fn judged(findings: Vec<Finding>, seen: usize, what: &str) -> Self {
        Self::judged_or(findings, seen, || Skip::new(format!("no {what} was seen")))
    }

    /// As [`Self::judged`], with a reason of its own for having seen nothing.
    pub fn judged_or(findings: Vec<Finding>, seen: usize, skip: impl FnOnce() -> Skip) -> Self {
        Self {
            findings,
            skip: (seen == 0).then(skip),
        }
    }

    pub fn passed(seen: usize, what: &str) -> Self {
        Self::judged(Vec::new(), seen, what)
    }

    pub fn skip(reason: impl Into<String>) -> Self {
        Skip::new(reason).into()
    }

    pub fn skipped(&self) -> Option<&Skip> {
        if self.findings.is_empty() {
            self.skip.as_ref()
        } else {
            None
        }
    }
}

/// For a case that has stopped on these findings.
impl From<Vec<Finding>> for Outcome {
    fn from(findings: Vec<Finding>) -> Self {
        Self::judged_or(findings, 0, || Skip::new("nothing was judged"))
    }
}

impl From<Finding> for Outcome {
    fn from(finding: Finding) -> Self {
        vec![finding].into()
    }
}

impl From<Skip> for Outcome {
    fn from(skip: Skip) -> Self {
        Self::judged_or(Vec::new(), 0, || skip)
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
    /// The run has no credentials for a server, and `--oauth` or `--header` would give some.
    NoCredentials,
    /// It needs tokens of its own, which `--oauth` would get, or `--oauth-command` behind a page.
    NoNewTokens,
    /// It needs HTTP, and the server is on stdio.
    NoHttp,
    /// The response that it needs was held back or refused, or was an internal error.
    NoResponse,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_finding_is_a_pass_only_where_something_was_seen() {
        assert_eq!(Outcome::passed(1, "reply").skipped(), None);
        assert_eq!(
            Outcome::passed(0, "reply").skipped(),
            Some(&Skip::new("no reply was seen"))
        );
        assert!(Outcome::from(Vec::new()).skipped().is_some());
        assert_eq!(Outcome::from(Finding::error("wrong")).skipped(), None);
    }
}
