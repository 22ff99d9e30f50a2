//! What is claimed of a client: the harm that a fault does there, and how that is known.

use super::level::Level;
use std::sync::Arc;
use strum::{EnumIter, IntoStaticStr};

/// What a fault does in a client, in rising order of harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Effect {
    Silent,
    Call,
    Tool,
    Server,
    Request,
}

impl Effect {
    pub fn as_str(self) -> &'static str {
        self.into()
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

/// How a claim is known, in falling order of certainty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Basis {
    Run,
    Source,
    Docs,
    Report,
    Inferred,
    Disputed,
}

impl Basis {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether nobody has seen or read that the claim holds, or somebody denies it.
    pub fn is_doubtful(self) -> bool {
        matches!(self, Self::Inferred | Self::Disputed)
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

/// What claims are ordered by. An earlier field weighs more than a later one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Harm {
    is_current: bool,
    level: Level,
    is_certain: bool,
    effect: Effect,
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
        Harm {
            is_current: self.fixed.is_none(),
            level: self.level,
            is_certain: !self.basis.is_doubtful(),
            effect: self.effect,
        }
    }

    /// "run, 2026-12-25" or "read in a report, 2025-04-02; since fixed: in 2.0.0".
    pub fn evidence(&self) -> String {
        let mut evidence = self.basis.phrase().to_owned();
        if let Some(date) = &self.date {
            evidence += &format!(", {date}");
        }
        if let Some(fixed) = &self.fixed {
            evidence += &format!("; since fixed: {fixed}");
        }
        evidence
    }
}

/// A client that a finding hurts.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hurt {
    pub client: String,
    pub claim: Arc<Claim>,
}
