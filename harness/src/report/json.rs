//! The JSON report.

use super::{clients, summary};
use crate::base::json::{Json, Map, json};
use crate::base::secrets;
use crate::judge::drift::Diff;
use crate::model::finding::Finding;
use crate::model::results::{CaseResult, Report, Status};
use std::time::Duration;

/// The `diff` command has a JSON report of its own, which holds the comparison itself.
pub(super) fn to_text(report: &Report, diff: Option<&Diff>) -> String {
    let whole = match diff {
        Some(diff) => {
            let mut comparison = diff.to_json();
            secrets::redact_json(&mut comparison);
            comparison
        }
        None => to_json(report),
    };
    whole.pretty() + "\n"
}

fn to_json(report: &Report) -> Json {
    let counts: Map = Status::ALL
        .into_iter()
        .map(|status| (status.as_str().to_owned(), report.count(status).into()))
        .collect();
    let verdicts: Map = summary::areas(report)
        .iter()
        .map(|area| {
            (
                area.name.to_lowercase().replace(' ', "_"),
                area.status().as_str().into(),
            )
        })
        .collect();
    let mut server = report.server.to_json();
    if let Some(listing) = &report.listing {
        server.set("tools", listing.tools().len());
        server.set("tools_sha256", listing.catalog.hash());
    }
    let mut whole = json!({
        "version": 1,
        "harness": {"name": "mcp-conform", "version": env!("CARGO_PKG_VERSION")},
        "server": server,
        "profiles": report.profiles.clone(),
        "seed": report.seed,
        "seconds": seconds(report.seconds),
        "summary": counts,
        "verdicts": verdicts,
        "clients": clients::grid_to_json(&report.clients),
        "results": report.results.iter().map(result).collect::<Json>()
    });
    crate::base::secrets::redact_json(&mut whole);
    make_portable(&mut whole);
    whole
}

/// Many JSON readers refuse a lone surrogate, so one is shown as `<U+D800>`.
fn make_portable(value: &mut Json) {
    match value {
        Json::String(text)
            if crate::base::json::surrogate::characters(text)
                .any(|character| character.is_err()) =>
        {
            *text = crate::base::text::visible_lines(text);
        }
        Json::Array(items) => items.iter_mut().for_each(make_portable),
        Json::Object(members) => members.values_mut().for_each(make_portable),
        _ => {}
    }
}

fn seconds(spent: Duration) -> f64 {
    spent.as_micros() as f64 / 1e6
}

fn without_nulls(mut object: Json) -> Json {
    object
        .as_object_mut()
        .into_iter()
        .for_each(|members| members.retain(|_, value| !value.is_null()));
    object
}

fn result(result: &CaseResult) -> Json {
    let advice = result
        .about
        .fix_in
        .iter()
        .filter(|_| !result.findings.is_empty());
    let libraries: Map = advice
        .map(|(library, fix)| (library.to_lowercase(), fix.into()))
        .collect();
    without_nulls(json!({
        "id": &result.about.id,
        "title": result.about.title.as_ref(),
        "status": result.status().as_str(),
        "baselined": result.is_baselined().then_some(true),
        "reason": result.skip_reason(),
        "seconds": seconds(result.seconds),
        "protocols": result.protocols.iter().map(|revision| revision.as_str()).collect::<Json>(),
        "rerun": result.rerun.as_ref(),
        "fix_in": (!libraries.is_empty()).then_some(libraries),
        "findings": result.findings.iter().map(|found| finding(found, result)).collect::<Json>()
    }))
}

fn finding(finding: &Finding, result: &CaseResult) -> Json {
    let details: Map = finding
        .evidence
        .details
        .iter()
        .map(|(label, text)| ((*label).to_owned(), text.into()))
        .collect();
    let hurts: Vec<Json> = finding
        .impact
        .clients
        .iter()
        .map(|hurt| without_nulls(clients::hurt_to_json(hurt)))
        .collect();
    let general_fix = result.about.fix.as_ref().filter(|_| finding.breaks_rule());
    without_nulls(json!({
        "level": finding.level().as_str(),
        "kind": finding.kind.as_ref(),
        "tool": finding.location.tool.as_ref(),
        "pointer": finding.location.pointer.as_ref(),
        "protocols": finding.impact.protocols.iter().map(|revision| revision.as_str()).collect::<Json>(),
        "message": &finding.message,
        "fix": finding.fix.as_ref().or(general_fix),
        "clients": (!hurts.is_empty()).then_some(hurts),
        "place": finding.location.place.as_ref(),
        "excerpt": finding.evidence.excerpt.as_ref(),
        "details": (!details.is_empty()).then_some(details),
        "witness": finding.evidence.witness.as_ref(),
        "unjudged": finding.is_unjudged().then_some(true),
        "accepted": finding.impact.accepted.as_ref()
    }))
}
