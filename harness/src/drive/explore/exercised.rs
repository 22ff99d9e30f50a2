//! What the generated calls to one tool found, and how grave each thing is.

use super::call::Call;
use super::meaning::operation::Operation;
use super::meter::{Acceptance, Meter};
use super::world::safety::Withheld;
use super::world::sequence::Step;
use crate::case::check::GeneratedCheck;
use crate::drive::roundtrip::compared::Compared;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::marker::Class;
use crate::judge::roundtrip::purpose::is_proof;
use crate::model::finding::{Finding, Level};
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

/// After this many crashes on plain calls, or one hang, a tool is left alone.
const MOST_CRASHES: usize = 3;

#[derive(Default)]
pub(super) struct Exercised {
    /// Unlike a resource or a prompt.
    pub is_tool: bool,
    /// Each with the check that reports it.
    pub findings: Vec<(GeneratedCheck, Finding)>,
    /// The checks that came to a verdict on it.
    pub judged: HashSet<GeneratedCheck>,
    pub compared: Compared,
    pub acceptance: Acceptance,
    /// The first call that it accepted.
    pub first_success: Option<Rc<Step>>,
    /// It accepted a call that had no progress token.
    pub has_run_without_token: bool,
    pub has_unsent_forbidden_calls: bool,
    pub was_asked_for_logs: bool,
    pub meter: Meter,
    pub withheld: Option<Withheld>,
    /// `--call-time` ran out while there was more to send it.
    pub was_cut_short: bool,
    /// A rate limit went on refusing a call.
    pub is_throttled: bool,
    /// A call got an HTTP status such as 403 or 503, for as long as it was tried.
    pub is_turned_away: bool,
    /// What became of the calls that lost the server, with no sign that their values were the cause.
    pub plain_losses: Vec<Diagnosis>,
    /// The response to a call that was not sent again has ended with no answer.
    pub has_dropped_a_call: bool,
    /// A call that had got no answer got none again.
    pub has_repeated_a_loss: bool,
    /// The names of the payloads that failed, but for those that cost a timeout.
    pub failing: Vec<String>,
    /// The names of the payloads that should have been sent and were not.
    pub unsent: BTreeSet<String>,
}

impl Exercised {
    pub fn note_answer(&mut self, call: &Call) {
        let acceptance = &mut self.acceptance;
        let arguments = &call.draft.arguments;
        let is_portable = call.draft.needs.is_empty();
        if call.is_accepted() {
            acceptance.is_accepted = true;
            self.first_success
                .get_or_insert_with(|| Rc::clone(&call.step));
            if is_portable && acceptance.portable_accepted.is_none() {
                acceptance.portable_accepted = Some(arguments.clone());
            }
        } else if let Some(refusal) = call.refusal().filter(|_| !acceptance.is_accepted) {
            acceptance
                .first_refused
                .get_or_insert_with(|| (arguments.clone(), refusal.words.clone()));
            if is_portable {
                acceptance.portable_refused = Some(arguments.clone());
            }
        }
    }

    pub fn is_broken(&self) -> bool {
        let never_worked = !self.acceptance.is_accepted && !self.plain_losses.is_empty();
        never_worked
            || self.plain_losses.contains(&Diagnosis::Hang)
            || self.plain_losses.len() >= MOST_CRASHES
    }

    /// Whether the calls could have shown the fault that `check` looks for.
    pub fn has_evidence_for(&self, check: GeneratedCheck) -> bool {
        let works = self.is_tool && self.acceptance.is_accepted;
        match check {
            GeneratedCheck::GeneratedCallsAccepted
            | GeneratedCheck::CallsOnEveryRevision
            | GeneratedCheck::PayloadSurvived => works,
            GeneratedCheck::PayloadEscaping => self.compared.has_backslash,
            GeneratedCheck::PayloadCharacters => self.compared.has_fragile_character,
            GeneratedCheck::PayloadUnchanged | GeneratedCheck::PayloadAccepted => {
                self.compared.count() > 0
            }
            // A tool that refuses everything also refuses what is forbidden.
            _ => self.acceptance.is_accepted && self.judged.contains(&check),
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
pub(super) fn level(diagnosis: Diagnosis, class: Class, operation: &Operation) -> Level {
    // A number may say how much work to do.
    let may_be_busy = diagnosis == Diagnosis::Hang && class == Class::Number;
    if is_proof(diagnosis, &operation.definition.listed)
        || (diagnosis.is_loss_of_server() && !may_be_busy)
    {
        Level::Error
    } else {
        Level::Warning
    }
}
