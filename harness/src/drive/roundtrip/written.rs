//! Running the `roundtrip` body of a case. Any difference fails.

use super::case_channel::CaseChannel;
use super::channel::{Channel as _, Charset};
use super::compared::Compared;
use super::trip::Trips;
use super::{places, reproduce};
use crate::base::json::{self, Json};
use crate::base::text;
use crate::case::payload::{self, Payload};
use crate::case::{Action, Case, Roundtrip, Step, template};
use crate::drive::Context;
use crate::judge::roundtrip::defect::Defect;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::difference::Difference;
use crate::judge::roundtrip::marker::{Class, Markers, Packing};
use crate::judge::roundtrip::reply::TripReply;
use crate::judge::roundtrip::{disguise, wording};
use crate::model::finding::{Finding, Level, Severity};
use crate::model::outcome::Outcome;
use crate::talk::session::Cause;

/// `${payload}` is the only value that a case's steps carry.
const LANE_COUNT: usize = 1;

pub(crate) async fn run(context: &mut Context<'_>, case: &Case, body: &Roundtrip) -> Outcome {
    let mut payloads = Vec::new();
    for name in &body.payloads.sets {
        match payload::set(name) {
            Ok(set) => payloads.extend(set),
            Err(error) => return Finding::unjudged(error.to_string()).into(),
        }
    }
    payloads.extend(body.payloads.values.iter().cloned().map(Payload::own));
    let mut channel = match CaseChannel::open(context, case, body).await {
        Ok(channel) => channel,
        Err(findings) => return findings.into(),
    };
    let mut compared = Compared::default();
    for class in Class::ALL {
        let of_class: Vec<Payload> = payloads
            .iter()
            .filter(|payload| Class::of(&payload.value) == class)
            .cloned()
            .collect();
        compared.merge(send_all(&mut channel, class, &of_class).await);
    }
    let mut findings = channel.findings;
    let left = payloads.iter().filter(|payload| !compared.has(payload));
    note_shortfall(&mut findings, left.count(), "could not be compared");
    Outcome::judged(findings, compared.count(), "payload")
}

/// A case with payloads left over must not pass, not even with warnings.
fn note_shortfall(findings: &mut Vec<Finding>, payloads: usize, what: &str) {
    let would_pass = findings.iter().all(|found| found.level() == Level::Warning);
    if would_pass && payloads > 0 {
        let payloads = text::count(payloads, "payload");
        findings.push(Finding::unjudged(format!("{payloads} {what}")));
    }
}

/// Sends the payloads of one class, if plain markers of that class come back.
async fn send_all(
    channel: &mut CaseChannel<'_, '_>,
    class: Class,
    payloads: &[Payload],
) -> Compared {
    let Some(first) = payloads.first() else {
        return Compared::default();
    };
    let scope = places::scope(&channel.body.at);
    // Not from `--seed`, since a store may still hold the markers of an earlier run.
    let seed = fastrand::u64(..);
    let mut trips = Trips::new(&mut *channel, class, LANE_COUNT, scope, Markers::new(seed));
    let finding = match trips.discover().await {
        Ok(()) if trips.has_echo() => return send_payloads(trips, payloads).await,
        Ok(()) if trips.saw_first_marker() => no_place(first),
        Ok(()) => plain_value_fails(channel, Difference::without_copy(Diagnosis::Missing)),
        Err(TripReply::Refused(words)) => marker_is_refused(channel, first, words).await,
        Err(TripReply::Lost(diagnosis, loss)) => {
            plain_value_fails(channel, Difference::of_loss(diagnosis, loss))
        }
        // The steps have said why they stopped.
        Err(_) => return Compared::default(),
    };
    channel.findings.push(finding);
    Compared::default()
}

async fn send_payloads(
    mut trips: Trips<&mut CaseChannel<'_, '_>>,
    payloads: &[Payload],
) -> Compared {
    note_read_back(trips.channel);
    trips.run(payloads).await;
    trips.shrink().await;
    let mut defects = trips.defects.take_unexplained();
    let is_refusal = |defect: &Defect| defect.diagnosis() == Diagnosis::Refused;
    if trips.compared.count() == 0
        && defects.iter().any(is_refusal)
        && let Err(TripReply::Refused(words)) = trips.call_plainly().await
    {
        defects.retain(|defect| !is_refusal(defect));
        let finding = plain_value_fails(trips.channel, Difference::new(Diagnosis::Refused, words));
        trips.channel.findings.push(finding);
    }
    for defect in defects {
        if !is_asked_for(trips.channel, defect.diagnosis()) {
            let finding = finding(trips.channel, &defect);
            trips.channel.findings.push(finding);
        }
    }
    if !trips.can_compare_bare()
        && let Some(finding) = payloads.iter().find_map(needs_a_place)
    {
        trips.channel.findings.push(finding);
    }
    let unsent = trips.unsent.len();
    note_shortfall(&mut trips.channel.findings, unsent, "could not be sent");
    trips.compared
}

/// Names the tools that the case gives `${payload}` to, once a value has come back.
fn note_read_back(channel: &CaseChannel<'_, '_>) {
    let context = &channel.context;
    let steps = channel.case.setup.iter().chain(&channel.body.steps);
    for step in steps.flat_map(Step::with_inner) {
        if let Some(tool) = receiver_of_payload(step)
            && let Ok(tool) = context.variables.expand_text(tool)
        {
            context.settings.read_back.note(&tool);
        }
    }
}

fn receiver_of_payload(step: &Step) -> Option<&str> {
    let (tool, arguments) = match &step.action {
        Action::Call { tool, arguments } => (tool.as_str(), arguments),
        Action::Request {
            method,
            params: Some(params),
        } if method == "tools/call" => (params["name"].as_str()?, &params["arguments"]),
        _ => return None,
    };
    template::uses(arguments, "payload").then_some(tool)
}

/// Whether the case's own steps may be what repeats the payload or puts a mark before it. With an
/// exact place, the case has said that nothing else may stand there.
fn is_asked_for(channel: &CaseChannel<'_, '_>, diagnosis: Diagnosis) -> bool {
    if !places::scope(&channel.body.at).exact.is_empty() {
        return false;
    }
    let case = channel.context.file.written(channel.case);
    let written = case.map(Json::ascii).unwrap_or_default();
    match diagnosis {
        Diagnosis::Repeated => written.matches("${payload}").count() > 1,
        Diagnosis::ByteOrderMarkAdded => written.contains(r"\ufeff${payload}"),
        _ => false,
    }
}

/// A parameter that takes only dates, say, refuses a marker and is not at fault. Sending one of
/// the case's own payloads tells that from a tool that refuses everything.
async fn marker_is_refused(
    mut channel: &mut CaseChannel<'_, '_>,
    payload: &Payload,
    words: String,
) -> Finding {
    let values = std::slice::from_ref(&payload.value);
    match (&mut channel).send(values, Charset::Utf8).await {
        TripReply::Result(result) if disguise::error_in_disguise(&result).is_none() => {
            no_place(payload).detail("answer to a marker", words)
        }
        _ => plain_value_fails(channel, Difference::new(Diagnosis::Refused, words)),
    }
}

fn finding(channel: &CaseChannel<'_, '_>, defect: &Defect) -> Finding {
    let tool = last_tool(channel);
    // Without a result, any of the steps may be the one that failed.
    let subject = if defect.diagnosis().is_without_result() {
        "a value".to_owned()
    } else if let Some(tool) = &tool {
        format!("the payload read from {tool}")
    } else {
        "the payload".to_owned()
    };
    let mut finding = wording::finding(defect, Level::Error, &subject);
    finding.location.tool = tool;
    if let Some(at) = &mut finding.location.pointer {
        for place in &channel.body.at {
            *at = at.replacen(
                &places::fixed_pointer(place),
                &places::written_pointer(place),
                1,
            );
        }
    }
    if let Some(absence) = channel.absences.get(&defect.payload.value) {
        finding = finding.detail("found", absence);
    }
    let file = channel.context.file;
    let document = &file.document;
    let case = channel.case;
    if !case.about.builtin {
        finding = finding.place(document.place(&case.at).to_string());
    }
    let reproduction = reproduce::written(&document.value, file.written(case), &defect.payload);
    finding.reproduction(reproduction)
}

/// The last tool that the steps call, which is the one that should give the payload back.
fn last_tool(channel: &CaseChannel<'_, '_>) -> Option<String> {
    let variables = &channel.context.variables;
    let mut last_first = channel.body.steps.iter().flat_map(Step::with_inner).rev();
    last_first.find_map(|step| match &step.action {
        Action::Call { tool, .. } => variables.expand_text(tool).ok(),
        _ => None,
    })
}

/// Not even a marker came back. This is worded as a defect, less all that concerns a payload.
fn plain_value_fails(channel: &CaseChannel<'_, '_>, difference: Difference) -> Finding {
    let marker = Payload::own("a plain marker".into());
    let defect = Defect::new(vec![0], marker, Packing::Bare, difference);
    let mut finding = finding(channel, &defect);
    finding.message = format!("even a plain value {}", defect.diagnosis().what());
    if channel.has_broken_down {
        // So that a baseline's entry for a wrong value does not cover it.
        finding = finding.kind(<&str>::from(Cause::Transport));
    }
    finding.cause = None;
    finding.evidence.reproduction = None;
    let details = &mut finding.evidence.details;
    details.retain(|(label, _)| *label != "sent");
    finding
}

/// No site is known at which a bare payload could be looked for.
fn no_place(payload: &Payload) -> Finding {
    let value = text::brief(&payload.value);
    let message = format!(
        "{value} cannot be compared, because no marker shows a fixed place for it in the result"
    );
    Finding::unjudged(message)
        .kind("no-place")
        .fix("point `at` to the value in structuredContent")
}

/// A finding if this payload is not fully tested unless it is sent bare.
fn needs_a_place(payload: &Payload) -> Option<Finding> {
    let Some(text) = payload.value.as_str() else {
        return Some(no_place(payload));
    };
    let is_hidden_by_markers = text.is_empty() || text.trim() != text || json::parse(text).is_ok();
    if !is_hidden_by_markers {
        return None;
    }
    let value = text::brief(&payload.value);
    let message =
        format!("{value} was compared only between markers, which hide trimming and parsing");
    Some(Finding {
        severity: Severity::Warning,
        message,
        ..no_place(payload)
    })
}
