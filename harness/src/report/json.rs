//! The JSON report. Its schema is reports/schemas/run.json.

use super::{coverage, gaps, observed, summary};
use crate::base::json::{Json, Lazy, Map, Pieces, json, surrogate};
use crate::base::{secrets, text};
use crate::judge::drift::Diff;
use crate::model::claim::Hurt;
use crate::model::comparison::{CaseRow, Comparison};
use crate::model::finding::Finding;
use crate::model::grid::{Column, ColumnSource, Grid, Standing};
use crate::model::results::{CaseResult, Report, Status};
use crate::model::revision::Revision;
use std::time::Duration;

const MICROSECONDS_PER_SECOND: f64 = 1e6;

/// The `diff` command has a JSON report of its own, which holds the comparison itself.
pub(super) fn to_text<'a>(report: &'a Report, diff: Option<&Diff>) -> Pieces<'a> {
    let whole = match diff {
        Some(diff) => {
            let mut comparison = diff.to_json();
            secrets::redact_json(&mut comparison);
            Lazy::Whole(comparison)
        }
        None => of_one(report),
    };
    whole.into_lines()
}

/// It has the fields that every report must have, so that what reads one server's reads this too.
pub(super) fn of_several(comparison: &Comparison) -> Pieces<'_> {
    let reports = &comparison.servers;
    let tools: Json = reports.iter().flat_map(tools_with_server).collect();
    let rows = comparison.rows();
    let cases: Json = rows.iter().map(|row| case_row(row, comparison)).collect();
    let head = json!({
        "version": 1,
        "harness": harness(),
        "server": comparison.whole.server.to_json(),
        "seconds": seconds(comparison.whole.seconds),
        "summary": counts(&comparison.whole),
        "cases": cases,
        "coverage": {"tools": tools}
    });
    let results = reports.iter().flat_map(|report| {
        let results = report.results.iter();
        results.map(|one| result(one).and(made_safe(json!({"server": report.label()}))))
    });
    let servers = reports
        .iter()
        .map(|report| safe(json!({"name": report.label()})).with("report", of_one(report)));
    safe(head)
        .with("results", Lazy::list(results))
        .with("servers", Lazy::list(servers))
        .into_lines()
}

fn tools_with_server(report: &Report) -> Vec<Json> {
    let mut tools = coverage::to_json(&report.coverage)["tools"]
        .items()
        .to_vec();
    for tool in &mut tools {
        tool.set("server", report.label());
    }
    tools
}

fn case_row(row: &CaseRow<'_>, comparison: &Comparison) -> Json {
    let mut statuses = Json::object();
    for (cell, report) in row.cells.iter().zip(&comparison.servers) {
        if let Some(result) = cell {
            statuses.set(report.label(), result.status().as_str());
        }
    }
    json!({"id": &row.about.id, "servers": statuses})
}

fn harness() -> Json {
    json!({"name": "mcp-conform", "version": env!("CARGO_PKG_VERSION")})
}

fn counts(report: &Report) -> Json {
    let mut counts = Json::object();
    for status in Status::ALL {
        counts.set(status.as_str(), report.count(status));
    }
    counts
}

fn of_one(report: &Report) -> Lazy<'_> {
    let mut verdicts = Json::object();
    for summary in summary::areas(report) {
        verdicts.set(summary.area.key(), summary.status().as_str());
    }
    let mut server = report.server.to_json();
    if let Some(listing) = &report.listing {
        server.set("tools", listing.tools().len());
        server.set("tools_sha256", listing.catalog.hash());
    }
    let grid = &report.clients;
    let clients: Json = grid
        .columns
        .iter()
        .map(|column| client(grid, column))
        .collect();
    let head = json!({
        "version": 1,
        "harness": harness(),
        "server": server,
        "profiles": report.profiles.clone(),
        "seed": report.seed,
        "seconds": seconds(report.seconds),
        "summary": counts(report),
        "verdicts": verdicts,
        "coverage": coverage::to_json(&report.coverage),
        "not_tested": not_tested(report),
        "clients": clients
    });
    let whole = safe(head).with("results", Lazy::list(report.results.iter().map(result)));
    if report.through.is_empty() {
        return whole;
    }
    whole.and(made_safe(json!({"through": observed::to_json(report)})))
}

fn safe<'a>(part: Json) -> Lazy<'a> {
    Lazy::Whole(made_safe(part))
}

fn made_safe(mut whole: Json) -> Json {
    secrets::redact_json(&mut whole);
    spell_out_lone_surrogates(&mut whole);
    whole
}

fn not_tested(report: &Report) -> Json {
    let revisions: Json = report
        .untested_revisions
        .iter()
        .map(|(revision, reason)| json!({"protocol": revision.as_str(), "reason": reason}))
        .collect();
    let mut whole = json!({
        "tools": report.coverage.never_called(),
        "protocols": revisions,
        "cases": gaps::left_out_cases(report)
    });
    let topics = gaps::topics(report);
    if !topics.is_empty() {
        whole.set("topics", topics);
    }
    whole
}

fn client(grid: &Grid, column: &Column) -> Json {
    let mut entry = json!({
        "client": &column.client,
        "title": &column.title,
        "verdict": column.verdict.as_str(),
        "effect": column.worst.map(|(effect, _)| effect.as_str()),
        "basis": column.worst.map(|(_, basis)| basis.as_str()),
        "rules": column.rules.iter().collect::<Json>(),
        "tools": column.cells.len(),
        "broken": tools_with(Standing::Broken, grid, column),
        "degraded": tools_with(Standing::Degraded, grid, column),
        "not_judged": tools_with(Standing::NotJudged, grid, column)
    });
    if let ColumnSource::Run { version, predicted } = &column.source {
        entry.set("ran", true);
        entry.set("version", version.as_ref());
        entry.set("predicted", predicted.map(Standing::as_str));
    }
    entry
}

fn tools_with(standing: Standing, grid: &Grid, column: &Column) -> Json {
    std::iter::zip(&grid.tools, &column.cells)
        .filter(|(_, cell)| **cell == standing)
        .map(|(tool, _)| tool)
        .collect()
}

fn result(result: &CaseResult) -> Lazy<'_> {
    let mut fix_in = Map::default();
    if !result.findings.is_empty() {
        for (library, advice) in result.about.library_fixes() {
            fix_in.insert(library.to_lowercase(), advice.into());
        }
    }
    let findings = result
        .findings
        .iter()
        .map(|found| safe(finding(found, result)));
    let head = without_nulls(json!({
        "id": &result.about.id,
        "title": result.about.title.as_ref(),
        "status": result.status().as_str(),
        "baselined": result.is_baselined().then_some(true),
        "reason": result.skip_reason(),
        "seconds": seconds(result.seconds),
        "protocols": revisions(&result.protocols),
        "rerun": result.rerun.as_ref(),
        "fix_in": (!fix_in.is_empty()).then_some(fix_in)
    }));
    safe(head).with("findings", Lazy::list(findings))
}

fn finding(finding: &Finding, result: &CaseResult) -> Json {
    let mut details = Map::default();
    for (label, text) in &finding.evidence.details {
        details.insert(label.to_string(), text.into());
    }
    let hurts: Vec<Json> = finding.impact.clients.iter().map(hurt).collect();
    let coping = &finding.impact.coping;
    let fix = match &finding.fix {
        None if finding.breaks_rule() => result.about.fix.text(),
        own => own.clone(),
    };
    without_nulls(json!({
        "level": finding.level().as_str(),
        "kind": finding.kind.as_ref(),
        "tool": finding.location.tool.as_ref(),
        "pointer": finding.location.pointer.as_ref(),
        "protocols": revisions(&finding.impact.protocols),
        "message": &finding.message,
        "fix": fix.as_ref(),
        "clients": (!hurts.is_empty()).then_some(hurts),
        "coping": (!coping.is_empty()).then(|| coping.iter().collect::<Json>()),
        "sdks": finding.is_sdks().then(|| finding.impact.sdks.iter().collect::<Json>()),
        "place": finding.location.place.as_ref(),
        "excerpt": finding.evidence.excerpt.as_ref(),
        "details": (!details.is_empty()).then_some(details),
        "witness": finding.evidence.witness.as_ref(),
        "unjudged": finding.is_unjudged().then_some(true),
        "accepted": finding.impact.accepted.as_ref()
    }))
}

fn hurt(Hurt { client, claim }: &Hurt) -> Json {
    without_nulls(json!({
        "client": client,
        "effect": claim.effect.as_str(),
        "level": claim.level.as_str(),
        "note": claim.note.as_ref(),
        "basis": claim.basis.as_str(),
        "date": claim.date.as_ref(),
        "source": claim.source.as_ref(),
        "fixed": claim.fixed.as_ref()
    }))
}

fn revisions(revisions: &[Revision]) -> Json {
    revisions.iter().map(|revision| revision.as_str()).collect()
}

/// Cut to whole microseconds.
fn seconds(spent: Duration) -> f64 {
    spent.as_micros() as f64 / MICROSECONDS_PER_SECOND
}

fn without_nulls(mut object: Json) -> Json {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    object
}

/// Many JSON readers refuse a lone surrogate, so one is shown as `<U+D800>`.
fn spell_out_lone_surrogates(value: &mut Json) {
    match value {
        Json::String(string) if has_lone_surrogate(string) => *string = text::visible_lines(string),
        Json::Array(items) => {
            for item in items {
                spell_out_lone_surrogates(item);
            }
        }
        Json::Object(members) => {
            for member in members.values_mut() {
                spell_out_lone_surrogates(member);
            }
        }
        _ => {}
    }
}

fn has_lone_surrogate(string: &str) -> bool {
    surrogate::characters(string).any(|character| character.is_err())
}
