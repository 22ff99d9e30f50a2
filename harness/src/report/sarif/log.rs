//! The SARIF log: a run for each server, a rule for each case that found something, and a result
//! for each finding.

use super::places::Places;
use crate::base::json::{Json, Lazy, Pieces, json};
use crate::base::secrets::{redact, redact_name};
use crate::base::text::{self, visible, visible_lines};
use crate::model::finding::Finding;
use crate::model::results::{CaseResult, Report};
use crate::report::groups::{self, FindingGroup};
use crate::report::note::Note;
use crate::report::{gaps, harm, summary};
use sha2::{Digest as _, Sha256};
use std::collections::HashMap;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;
const FINGERPRINT_BYTES: usize = 16;

pub(crate) fn to_text(servers: Vec<&Report>) -> Pieces<'_> {
    Lazy::Whole(json!({"$schema": SCHEMA, "version": "2.1.0"}))
        .with("runs", Lazy::list(servers.into_iter().map(run)))
        .into_lines()
}

fn run(report: &Report) -> Lazy<'_> {
    let found = harm::ranked(&report.results);
    let findings: usize = found.iter().map(|case| case.findings.len()).sum();
    let invocation = invocation(report, findings.saturating_sub(MOST_RESULTS));
    let driver = json!({
        "name": "mcp-conform",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": found.iter().map(|case| rule(case)).collect::<Json>()
    });
    let run = Lazy::Whole(json!({"tool": {"driver": driver}, "invocations": [invocation]}))
        .with("results", results(found, report));
    match &report.label {
        // Code scanning keeps the runs of one file apart by this.
        Some(server) => {
            let id = format!("mcp-conform/{}/", name(server));
            run.and(json!({"automationDetails": {"id": id}}))
        }
        None => run,
    }
}

/// `cases` are in the order of the rules.
fn results<'a>(cases: Vec<&'a CaseResult>, report: &'a Report) -> Lazy<'a> {
    let mut places = Places::new(&report.files);
    let mut fingerprints = Fingerprints::default();
    let findings = cases
        .into_iter()
        .enumerate()
        .flat_map(|(rule_index, case)| {
            let findings = case.findings.iter();
            findings.map(move |finding| (rule_index, case, finding))
        });
    Lazy::list(
        findings
            .take(MOST_RESULTS)
            .map(move |(rule_index, case, finding)| {
                let mut entry = result(finding, case);
                entry.set("ruleIndex", rule_index);
                entry.set("locations", vec![location(finding, case, &mut places)]);
                let fingerprint = fingerprints.next(finding, case);
                entry.set("partialFingerprints", json!({"finding/v1": fingerprint}));
                Lazy::Whole(entry)
            }),
    )
}

/// An empty list of results must not read as a pass where little or nothing was tested.
fn invocation(report: &Report, results_left_out: usize) -> Json {
    let mut notifications = Vec::new();
    let mut notify = |level: &str, said: &str| {
        notifications.push(json!({"level": level, "message": message(said)}));
    };
    if let Some(problem) = &report.aborted {
        notify("error", problem);
    } else if report.interrupted {
        notify("error", "the run was interrupted");
    } else if report.is_all_skipped() {
        notify("error", "nothing was tested: every case was skipped");
    }
    if results_left_out > 0 {
        let findings = text::count(results_left_out, "further finding");
        notify("warning", &format!("the JSON report lists {findings}"));
    }
    for area in summary::areas(report) {
        let title = area.area.title();
        let (verdict, counts) = (area.verdict(), area.counts());
        notify("note", &format!("{title}: {verdict} ({counts})"));
    }
    for gap in gaps::notes(report) {
        notify("note", &line(&gap));
    }
    json!({
        "executionSuccessful": report.is_whole() && !report.is_all_skipped(),
        "toolExecutionNotifications": notifications
    })
}

fn rule(case: &CaseResult) -> Json {
    let about = &case.about;
    let title = about.title.as_ref().unwrap_or(&about.id);
    let mut advice = Vec::from_iter(about.fix.text());
    for (library, fix) in about.library_fixes() {
        advice.push(format!("{library}: {fix}"));
    }
    if about.builtin && !about.file.is_empty() {
        advice.push(format!("`mcp-conform explain {}` says more.", about.id));
    }
    if advice.is_empty() {
        advice.push(title.clone());
    }
    let mut rule = json!({
        "id": name(&about.id),
        "shortDescription": message(title),
        "fullDescription": message(about.why.as_ref().unwrap_or(title)),
        "help": message(&advice.join("\n"))
    });
    let mut sources = about.sources.iter();
    if let Some(source) = sources.find(|source| is_plain_address(source)) {
        rule.set("helpUri", source);
    }
    rule
}

/// A user's `sources` may hold any text, and `helpUri` only a URI.
fn is_plain_address(source: &str) -> bool {
    let is_plain = |sign: char| sign.is_ascii_alphanumeric() || "/:.-_~#?=&".contains(sign);
    source.starts_with("https://")
        && source.chars().all(is_plain)
        && source.matches('#').count() <= 1
        && redact(source) == source
}

fn result(finding: &Finding, case: &CaseResult) -> Json {
    let alone = FindingGroup::alone(finding, case);
    let mut lines = vec![alone.message()];
    if finding.is_unjudged() {
        lines[0].insert_str(0, "not judged: ");
    }
    lines.extend(finding.evidence.excerpt.clone());
    lines.extend(alone.notes().iter().map(line));
    if finding.fix.is_none() && groups::breaks_its_rule(finding) {
        lines.extend(case.about.fix.text().map(|fix| format!("fix: {fix}")));
    }
    // SARIF wants this on every result of a run, or on none.
    let suppressions =
        finding.impact.accepted.iter().map(
            |reason| json!({"kind": "external", "justification": visible_lines(&redact(reason))}),
        );
    json!({
        "ruleId": name(&case.about.id),
        "level": finding.level().as_str(),
        "message": message(&lines.join("\n")),
        "suppressions": suppressions.collect::<Json>()
    })
}

fn location(finding: &Finding, case: &CaseResult, places: &mut Places<'_>) -> Json {
    let mut location = Json::object();
    if let Some(place) = places.of(finding, case) {
        let physical = json!({
            "artifactLocation": {"uri": name(&place.uri)},
            "region": {"startLine": place.line}
        });
        location.set("physicalLocation", physical);
    }
    if let Some(tool) = &finding.location.tool {
        let pointer = finding.location.pointer.as_deref().unwrap_or_default();
        let logical = json!({
            "name": name(tool),
            "fullyQualifiedName": name(&format!("{tool}{pointer}")),
            "kind": "function"
        });
        location.set("logicalLocations", vec![logical]);
    }
    location
}

/// Names a finding so that a later run names it the same. Messages hold times and ids that change.
#[derive(Default)]
struct Fingerprints {
    times_seen: HashMap<String, usize>,
}

impl Fingerprints {
    fn next(&mut self, finding: &Finding, case: &CaseResult) -> String {
        let parts = json!([
            &case.about.id,
            finding.kind.as_ref(),
            finding.location.tool.as_ref(),
            finding.location.pointer.as_ref()
        ]);
        let digest = Sha256::digest(redact(&parts.compact()).as_bytes());
        let bytes = digest.iter().take(FINGERPRINT_BYTES);
        let hash: String = bytes.map(|byte| format!("{byte:02x}")).collect();
        let times = self.times_seen.entry(hash.clone()).or_default();
        *times += 1;
        format!("{hash}:{times}")
    }
}

fn line(note: &Note) -> String {
    format!("{}: {}", note.label, note.text)
}

fn name(text: &str) -> String {
    visible(&redact_name(text))
}

/// In SARIF's plain text, `{0}` is a placeholder and `[text](address)` is a link.
fn message(text: &str) -> Json {
    let mut plain = visible_lines(&redact(text))
        .replace('{', "{{")
        .replace('}', "}}");
    if plain.contains("](") {
        plain = plain
            .replace('\\', r"\\")
            .replace('[', r"\[")
            .replace(']', r"\]");
    }
    json!({"text": plain})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_servers_text_makes_no_placeholder_and_no_link() {
        let shown = |text| message(text)["text"].as_str().unwrap().to_owned();
        assert_eq!(shown(r"{0} [a] \n"), r"{{0}} [a] \n");
        assert_eq!(shown(r"\[a](b)"), r"\\\[a\](b)");
    }
}
