//! The pages that `mcp-conform explain` prints.

use super::layout::{self, wrap};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::case::{Body, Case, CaseFile, Example};
use crate::model::about::Family;
use crate::model::cost::Cost;
use crate::model::finding::Level;
use crate::model::revision::Revision;
use crate::report::{clients, sdks};
use crate::run::profile::Profile;

pub(crate) fn explain_case(file: &CaseFile, case: &Case) -> String {
    let about = &case.about;
    let mut out = match &about.title {
        Some(title) => format!("{}: {title}\n", about.id),
        None => format!("{}\n", about.id),
    };
    out += &wrap(&format!("{} From {}.", scope(case), about.file), "");
    out.push('\n');

    let sources = about.sources.iter().map(|source| format!("  {source}"));
    let failing = case.examples.iter().find(|example| !example.passes);
    let passing = case.examples.iter().find(|example| example.passes);
    out += &section("Why", about.why.as_deref().map(paragraph));
    out += &section(
        "Clients",
        about.clients.iter().map(|cost| client_entry(cost)),
    );
    out += &section("SDKs", sdks::of_rule(about).as_deref().map(paragraph));
    out += &section("Fix", fixes(case));
    out += &section("Sources", sources);
    let upstream = case.scenario.as_ref().map(|scenario| &scenario.script);
    out += &section("Upstream", upstream.map(layout::json));
    out += &section("Test", written_test(file, case).map(layout::json));
    out += &section("Example that fails", example_text(file, failing));
    out += &section("Example that passes", example_text(file, passing));
    out
}

pub(crate) fn explain_client<'a>(
    client: &Profile,
    cases: impl Iterator<Item = &'a Case>,
) -> String {
    let mut out = format!("{}: {}\n", client.name, client.title);
    for case in cases {
        for cost in client.costs(&case.about) {
            let label = clients::label(&cost.claim);
            let sentence = clients::sentence(&cost.claim);
            let said = format!("{label}{}: {sentence}", qualifier(cost));
            out += &section(case.id(), [paragraph(&said)]);
        }
    }
    out
}

/// Empty where there are no entries.
fn section(heading: &str, entries: impl IntoIterator<Item = String>) -> String {
    let entries = Vec::from_iter(entries);
    if entries.is_empty() {
        return String::new();
    }
    format!("\n{heading}\n{}\n", entries.join("\n"))
}

fn paragraph(prose: &str) -> String {
    wrap(prose, "  ")
}

/// Every line but the first is indented further.
fn client_entry(cost: &Cost) -> String {
    let label = clients::label(&cost.claim);
    let sentence = clients::sentence(&cost.claim);
    let clients = cost.clients.join(", ");
    let said = format!("{label} {clients}{}: {sentence}", qualifier(cost));
    let mut entry = format!("  {}", wrap(&said, "    ").trim_start());
    if let Some(source) = &cost.claim.source {
        entry += &format!("\n    {source}");
    }
    entry
}

fn fixes(case: &Case) -> Vec<String> {
    let mut fixes = Vec::new();
    if let Some(fix) = case.about.fix.text() {
        fixes.push(paragraph(&fix));
    }
    for (library, advice) in case.about.library_fixes() {
        fixes.push(paragraph(&format!("{library}: {advice}")));
    }
    fixes
}

/// The test as its file has it, for the kinds of case that spell theirs out.
fn written_test<'a>(file: &'a CaseFile, case: &Case) -> Option<&'a Json> {
    let key = match case.body {
        Body::Shape(_) => "shape",
        Body::Steps(_) => "steps",
        Body::Roundtrip(_) => "roundtrip",
        _ => return None,
    };
    file.document.value.pointer(&pointer::join(&case.at, key))
}

fn example_text(file: &CaseFile, example: Option<&Example>) -> Option<String> {
    let written = file.document.value.pointer(&example?.at)?;
    Some(layout::json(written))
}

/// Words for a client that is hurt by only some ways of breaking the rule.
pub(super) fn qualifier(cost: &Cost) -> &'static str {
    if cost.is_conditional() {
        " (in some forms)"
    } else {
        ""
    }
}

/// Its level, and where it runs: "An error in every profile. For 2025-11-25."
pub(super) fn scope(case: &Case) -> String {
    let mut scope = level_and_profile(case);
    if case.protocols.len() != Revision::ALL.len() {
        let revisions = text::list(case.protocols.iter().rev(), Revision::ALL.len());
        scope += &format!(" For {revisions}.");
    }
    scope
}

fn level_and_profile(case: &Case) -> String {
    let level = match case.level.unwrap_or_default() {
        Level::Error => "An error",
        Level::Warning => "A warning",
    };
    if !case.about.builtin {
        return format!("{level}.");
    }
    match case.about.family {
        Family::Client => {
            "Only in its clients' profiles, at the level of its cost there.".to_owned()
        }
        Family::Portable => format!("{level} in `portable`; the specification allows it."),
        Family::Through => {
            format!("{level} under `--through`, where the id holds the client's name too.")
        }
        Family::Sdk => format!("{level} in `sdk`."),
        Family::ClientSide if case.sent_check().is_some() => {
            format!("{level} under `client` and `proxy`.")
        }
        Family::ClientSide => format!("{level} under `client`."),
        Family::Proxy => format!("{level} under `proxy`."),
        _ => format!("{level} in every profile."),
    }
}
