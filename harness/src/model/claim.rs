//! What is claimed of a client: the harm that a fault does there, and how that is known.

use super::level::Level;
use std::sync::Arc;

/// In rising order of harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    Silent,
    Call,
    Tool,
    Server,
    Request,
}

impl Effect {
    pub const NAMES: [(&str, Self); 5] = [
        ("silent", Self::Silent),
        ("call", Self::Call),
        ("tool", Self::Tool),
        ("server", Self::Server),
        ("request", Self::Request),
    ];

    pub fn as_str(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    pub fn phrase(self) -> &'static str {
        match self {
            Self::Silent => "changed silently",
            Self::Call => "calls fail",
            Self::Tool => "the tool is lost",
            Self::Server => "all tools are lost",
            Self::Request => "every request fails",
        }
    }
}

/// In falling order of certainty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    Run,
    Source,
    Docs,
    Report,
    Inferred,
    Disputed,
}

impl Basis {
    pub const NAMES: [(&str, Self); 6] = [
        ("run", Self::Run),
        ("source", Self::Source),
        ("docs", Self::Docs),
        ("report", Self::Report),
        ("inferred", Self::Inferred),
        ("disputed", Self::Disputed),
    ];

    pub fn as_str(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    pub fn phrase(self) -> &'static str {
        match self {
            Self::Source => "read in its source",
            Self::Docs => "read in its docs",
            Self::Report => "read in a report",
            other => other.as_str(),
        }
    }
}

/// One statement about one client.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Claim {
    pub effect: Effect,
    pub note: Option<String>,
    pub basis: Basis,
    pub date: Option<String>,
    pub source: Option<String>,
    /// When or how the client stopped doing it.
    pub fixed: Option<String>,
    pub level: Level,
}

impl Claim {
    /// Orders claims from the least harmful to the most.
    pub fn harm(&self) -> impl Ord + use<> {
        (
            self.fixed.is_none(),
            self.level,
            self.basis < Basis::Inferred,
            self.effect,
        )
    }

    /// "run, 2026-12-25" or "read in a report, 2025-04-02; since fixed: in 2.0.0".
    pub fn evidence(&self) -> String {
        let date = self
            .date
            .as_ref()
            .map(|date| format!(", {date}"))
            .unwrap_or_default();
        let fixed = self
            .fixed
            .as_ref()
            .map(|fixed| format!("; since fixed: {fixed}"))
            .unwrap_or_default();
        format!("{}{date}{fixed}", self.basis.phrase())
    }
}

/// A client that a finding hurts.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hurt {
    pub client: String,
    pub claim: Arc<Claim>,
}
