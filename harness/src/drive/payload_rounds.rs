//! The steps of a scenario with `payloads`, which run once for each payload.

use super::context::Context;
use super::scene::Scene;
use super::steps::Why;
use crate::base::text;
use crate::case::payload::{self, Payload};
use crate::case::scenario::PAYLOAD_TEXT;
use crate::case::{PAYLOAD, Step, template};
use crate::model::finding::{Finding, Level};
use crate::model::outcome::Outcome;
use crate::talk::session::Cause;
use indexmap::IndexMap;
use std::time::Duration;

/// For a value that JSON does not promise to carry. Some programs never answer one.
const SHORT_PATIENCE: Duration = Duration::from_secs(3);
/// After so many crashes or hangs, the other payloads are not tried.
const MOST_LOSSES: usize = 2;
const MOST_NAMES: usize = 5;

/// One fault, and the payloads that show it.
type Faults = IndexMap<(String, Level), (Finding, Vec<String>)>;

pub(super) async fn run(
    context: &mut Context<'_>,
    scene: &Scene,
    sets: &[&str],
    steps: &[Step],
) -> Outcome {
    let mut payloads = Vec::new();
    for name in sets {
        match payload::set(name) {
            Ok(set) => payloads.extend(set),
            Err(error) => return Finding::unjudged(error.to_string()).into(),
        }
    }
    let mut faults = Faults::new();
    let mut losses = 0;
    for payload in &payloads {
        let findings = one_round(context, scene, payload, steps).await;
        losses += usize::from(findings.iter().any(Finding::is_cut_short));
        for finding in findings {
            let key = (sameness(&finding), finding.level());
            let (_, names) = faults.entry(key).or_insert((finding, Vec::new()));
            if !names.contains(&payload.name) {
                names.push(payload.name.clone());
            }
        }
        if losses == MOST_LOSSES || scene.skip.borrow().is_some() {
            break;
        }
    }
    let findings = faults
        .into_values()
        .map(|(finding, names)| finding.detail("payloads", text::list(names, MOST_NAMES)));
    Outcome::judged(findings.collect(), payloads.len(), "payload")
}

/// One cause is one finding for each direction, wherever in a payload it shows.
fn sameness(finding: &Finding) -> String {
    let pointer = finding.location.pointer.as_deref().unwrap_or_default();
    let part = pointer.split('/').nth(1).unwrap_or_default();
    format!("{part} {}", finding.kind.as_deref().unwrap_or_default())
}

async fn one_round(
    context: &mut Context<'_>,
    scene: &Scene,
    payload: &Payload,
    steps: &[Step],
) -> Vec<Finding> {
    let is_interoperable = payload::is_interoperable(&payload.value);
    let short = SHORT_PATIENCE.min(context.settings.timeout);
    scene.patience.set((!is_interoperable).then_some(short));
    context.ascii = payload.escaped;
    context.variables.set(PAYLOAD, payload.value.clone());
    let as_text = template::as_text(payload.value.clone());
    context.variables.set(PAYLOAD_TEXT, as_text.into());
    let mut stopped = match context.steps(steps).await {
        Ok((_, warnings)) => return warnings,
        Err(stopped) => stopped,
    };
    // Nothing is corrupted where such a value is turned away, and a limit on size is allowed.
    let is_excused = match &stopped.why {
        Why::NoReply(failure) => match failure.cause {
            Cause::Interrupted | Cause::NotSent => false,
            Cause::Transport => !is_interoperable || payload.is_harsh(),
            _ => !is_interoperable,
        },
        Why::WrongReply => !is_interoperable || payload.is_harsh(),
        Why::Other => false,
    };
    for finding in &mut stopped.findings {
        if is_excused {
            finding.message = scene.program.reword(&finding.message);
            finding.severity = Level::Warning.into();
        }
    }
    stopped.findings
}
