//! What the generated calls to one tool found, and how grave each thing is.

use crate::case::check::GeneratedCheck;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::marker::Class;
use crate::model::finding::{Finding, Level};

#[derive(Debug, Default)]
pub(super) struct Exercised {
    /// Each with the check that reports it.
    pub findings: Vec<(GeneratedCheck, Finding)>,
    /// Some parameter came back, so payloads were judged.
    pub echoed: bool,
    pub tried_forbidden: bool,
    /// The names of the payloads that failed, but for those that cost a timeout.
    pub failing: Vec<String>,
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
