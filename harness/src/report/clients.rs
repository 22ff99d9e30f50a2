//! The words in which reports speak of clients: under a finding, and in the table of clients.

use super::note::Note;
use crate::base::text;
use crate::model::claim::{Basis, Claim, Effect, Hurt};
use crate::model::finding::{Finding, Level};
use crate::model::grid::{Column, ColumnSource, Grid, Standing};
use indexmap::{IndexMap, IndexSet};
use std::cmp::Reverse;

const MOST_RULES: usize = 2;
const MOST_CLIENTS: usize = 4;
const TERMS_FOOTNOTE: &str = "\"run\": confirmed on the real client. \
    \"read\": from its source, docs or bug reports. \
    \"works\": no known rule is broken.";
const RUN_FOOTNOTE: &str = "\"ran\": the installed client, with a scripted model. \
    What the real model API would refuse cannot be seen this way.";
const NO_RESULTS_FOOTNOTE: &str =
    "No result was seen, so only definitions were judged; --call TOOL allows calls.";

/// Whom these findings hurt and who copes with them all, for a rule on which clients were run.
pub(super) fn in_short(findings: &[&Finding]) -> Option<Note> {
    let coping = coping(findings);
    let mut hurt = IndexSet::new();
    for finding in findings {
        let clients = finding.impact.clients.iter();
        let current = clients.filter(|hurt| hurt.claim.fixed.is_none());
        hurt.extend(current.map(|hurt| hurt.client.as_str()));
    }
    let example = coping.first()?;
    let hurt = if hurt.is_empty() {
        "no current client that is known".to_owned()
    } else {
        text::list(&hurt, hurt.len())
    };
    let coping = text::list(&coping, coping.len());
    let text = format!(
        "hurts {hurt}. Run, and unhurt: {coping}. \
         To test only for your own clients, name them, as in --profile {example}."
    );
    Some(Note::new("in short", text))
}

/// The clients that were run, and that none of these findings hurts.
fn coping<'a>(findings: &[&'a Finding]) -> Vec<&'a String> {
    let first = findings.first().into_iter();
    let mut coping: Vec<&String> = first.flat_map(|first| &first.impact.coping).collect();
    for finding in findings {
        coping.retain(|client| finding.impact.coping.contains(client));
    }
    coping
}

/// The clients of today that fare worst: "breaks: codex and cursor: calls fail (not confirmed)".
pub(super) fn worst_off(findings: &[&Finding]) -> Option<Note> {
    let hurts = findings.iter().flat_map(|finding| &finding.impact.clients);
    let claims = worst_claims(hurts.filter(|hurt| hurt.claim.fixed.is_none()));
    let worst = label(claims.first()?.1);
    let mut clients_by_wording: IndexMap<String, Vec<&str>> = IndexMap::new();
    for (client, claim) in claims {
        if label(claim) == worst {
            // No footnote explains "run" and "read" here.
            let basis = match claim.basis {
                Basis::Run => "confirmed",
                basis if basis.is_doubtful() => basis.as_str(),
                _ => "not confirmed",
            };
            let wording = format!("{} ({basis})", claim.effect.phrase());
            clients_by_wording.entry(wording).or_default().push(client);
        }
    }
    let parts: Vec<String> = clients_by_wording
        .iter()
        .map(|(wording, clients)| format!("{}: {wording}", text::list(clients, MOST_CLIENTS)))
        .collect();
    Some(Note::new(worst, parts.join("; ")))
}

/// The same, with the number of clients that were run and came to no harm.
pub(super) fn in_one_line(findings: &[&Finding]) -> Option<Note> {
    let mut note = worst_off(findings)?;
    let coping = coping(findings);
    if let Some(example) = coping.first() {
        let others = text::count(coping.len(), "other client");
        note.text += &format!("; harmless in {others} (name yours, as in --profile {example})");
    }
    Some(note)
}

/// "run", "read", or how doubtful it is.
fn basis_word(basis: Basis) -> &'static str {
    if basis == Basis::Run || basis.is_doubtful() {
        basis.as_str()
    } else {
        "read"
    }
}

/// The worst that happens to each client, worst first.
fn worst_claims<'a>(hurts: impl Iterator<Item = &'a Hurt>) -> IndexMap<&'a str, &'a Claim> {
    let mut worst_claims: IndexMap<&str, &Claim> = IndexMap::new();
    for hurt in hurts {
        let worst = worst_claims.entry(&hurt.client).or_insert(&hurt.claim);
        if hurt.claim.harm() > worst.harm() {
            *worst = &hurt.claim;
        }
    }
    worst_claims.sort_by_key(|_, claim| Reverse(claim.harm()));
    worst_claims
}

/// Clients that fare alike share a note: "breaks: codex, cursor: calls fail. (run, 2026-12-25)".
pub(super) fn notes<'a>(hurts: impl Iterator<Item = &'a Hurt>) -> Vec<Note> {
    let mut clients_by_wording: IndexMap<_, Vec<&str>> = IndexMap::new();
    for (client, claim) in worst_claims(hurts) {
        let wording = (label(claim), sentence(claim));
        clients_by_wording.entry(wording).or_default().push(client);
    }
    let mut notes = Vec::new();
    for ((label, sentence), clients) in clients_by_wording {
        notes.push(Note::new(
            label,
            format!("{}: {sentence}", clients.join(", ")),
        ));
    }
    notes
}

pub(super) fn label(claim: &Claim) -> &'static str {
    if claim.fixed.is_some() {
        "used to break"
    } else if claim.effect == Effect::Silent {
        "degrades"
    } else if claim.level == Level::Error {
        "breaks"
    } else {
        "may break"
    }
}

/// "calls fail. The call is refused. (run, 2026-12-25)".
pub(super) fn sentence(claim: &Claim) -> String {
    let effect = claim.effect.phrase();
    let evidence = claim.evidence();
    match &claim.note {
        Some(note) => format!("{effect}. {note} ({evidence})"),
        None => format!("{effect}. ({evidence})"),
    }
}

/// How many tools share the client's verdict: "3 of 24 tools".
pub(super) fn extent(column: &Column) -> String {
    let all = text::count(column.cells.len(), "tool");
    format!("{} of {all}", column.count(column.verdict))
}

/// "calls fail (run): portable/draft-07", or "ran 1.2.0; calls fail: through/codex/calls".
pub(super) fn reason(column: &Column) -> String {
    let rules = text::list(&column.rules, MOST_RULES);
    match &column.source {
        ColumnSource::Predicted => prediction(column, rules),
        ColumnSource::NotRun => format!("could not be run: {rules}"),
        ColumnSource::Run { version, .. } => {
            let mut reason = format!("ran {}", version.as_deref().unwrap_or("an unknown version"));
            if let Some((effect, _)) = column.worst {
                reason += &format!("; {}", effect.phrase());
            }
            if !rules.is_empty() {
                reason += &format!(": {rules}");
            }
            reason
        }
    }
}

fn prediction(column: &Column, rules: String) -> String {
    let Some((effect, basis)) = column.worst else {
        if column.verdict == Standing::NotJudged && rules.is_empty() {
            return "not all of its rules ran".to_owned();
        }
        return rules;
    };
    let effect = effect.phrase();
    let doubt = if basis.is_doubtful() { "perhaps " } else { "" };
    format!("{doubt}{effect} ({}): {rules}", basis_word(basis))
}

/// What a reader of the table must know.
pub(super) fn footnotes(grid: &Grid) -> Vec<&'static str> {
    let mut footnotes = Vec::new();
    let is_predicted = |column: &Column| column.source == ColumnSource::Predicted;
    let has_predictions = grid.columns.iter().any(is_predicted);
    if grid.columns.iter().any(Column::was_run) {
        footnotes.push(RUN_FOOTNOTE);
    }
    if has_predictions {
        footnotes.push(TERMS_FOOTNOTE);
    }
    if has_predictions && grid.lacks_results {
        footnotes.push(NO_RESULTS_FOOTNOTE);
    }
    footnotes
}
