//! What the generated calls to one tool found, and how grave each thing is.

use super::compared::Compared;
use super::meter::Acceptance;
use crate::case::check::GeneratedCheck;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::marker::Class;
use crate::model::finding::{Finding, Level};

#[derive(Debug, Default)]
pub(super) struct Exercised {
    /// Each with the check that reports it.
    pub findings: Vec<(GeneratedCheck, Finding)>,
    pub compared: Compared,
    pub acceptance: Acceptance,
    /// What was left of its budget.
    pub spare_calls: usize,
    pub tried_forbidden: bool,
    /// The names of the payloads that failed, but for those that cost a timeout.
    pub failing: Vec<String>,
}

impl Exercised {
    /// Whether the calls could have shown the fault that `check` looks for.
    pub fn has_evidence_for(&self, check: GeneratedCheck) -> bool {
        let works = self.acceptance.accepted().is_some();
        match check {
            GeneratedCheck::GeneratedCallsAccepted
            | GeneratedCheck::CallsOnEveryRevision
            | GeneratedCheck::PayloadSurvived => works,
            // A tool that refuses everything also refuses what is forbidden.
            GeneratedCheck::ForbiddenArguments => works && self.tried_forbidden,
            GeneratedCheck::PayloadEscaping => self.compared.has_backslash,
            GeneratedCheck::PayloadCharacters => self.compared.has_fragile_character,
            GeneratedCheck::PayloadUnchanged | GeneratedCheck::PayloadAccepted => {
                self.compared.count() > 0
            }
        }
    }
}

/// The check that reports a payload with this diagnosis.
pub(super) fn check_for(diagnosis: Diagnosis) -> GeneratedCheck {
    if diagnosis.is_wrong_escaping() {
        GeneratedCheck::PayloadEscaping
    } else if diagnosis.is_corruption() {
        GeneratedCheck::PayloadCharacters
    } else if diagnosis.is_loss_of_server() {
        GeneratedCheck::PayloadSurvived
    } else if diagnosis == Diagnosis::Refused {
        GeneratedCheck::PayloadAccepted
    } else {
        GeneratedCheck::PayloadUnchanged
    }
}

/// Only what no tool does on purpose is an error.
pub(super) fn level(diagnosis: Diagnosis, class: Class) -> Level {
    // A number may say how much work to do.
    let may_be_busy = diagnosis == Diagnosis::Hang && class == Class::Number;
    if diagnosis.is_corruption() || (diagnosis.is_loss_of_server() && !may_be_busy) {
        Level::Error
    } else {
        Level::Warning
    }
}
