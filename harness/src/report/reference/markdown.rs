//! Generates docs/rules.md from the built-in cases, and keeps it current.

use super::explain::{qualifier, scope};
use crate::case::Case;
use crate::model::cost::Cost;
use crate::report::{clients, sdks};
use crate::run::profile::every_builtin;
use indexmap::IndexMap;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
const COMMAND: &str = "UPDATE=1 cargo test --lib rule_reference";

#[test]
fn the_rule_reference_is_current() {
    let page = page();
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    let written = std::fs::read_to_string(PAGE)
        .unwrap_or_default()
        .replace("\r\n", "\n");
    assert!(
        written == page,
        "docs/rules.md is out of date; run `{COMMAND}`"
    );
}

fn page() -> String {
    let files = every_builtin().unwrap();
    let mut by_folder: IndexMap<&str, Vec<&Case>> = IndexMap::new();
    for case in files.iter().flat_map(|file| &file.cases) {
        let folder = case.about.family.folder();
        by_folder.entry(folder).or_default().push(case);
    }
    let links: Vec<String> = by_folder
        .keys()
        .map(|name| format!("[{name}](#{name})"))
        .collect();
    let mut out = format!(
        "# Rules\n\n\
         Every built-in case. `mcp-conform explain ID` shows one with its test and examples, and \
         [profiles.md](profiles.md) explains effects and evidence.\n\
         This page is generated from `cases/` by `{COMMAND}`.\n\n{}\n",
        links.join(" · ")
    );
    for (folder, cases) in by_folder {
        out += &format!("\n## {folder}\n");
        for case in cases {
            out += &entry(case);
        }
    }
    out
}

fn entry(case: &Case) -> String {
    let about = &case.about;
    let title = about.title.as_deref().unwrap_or_default();
    let mut out = format!("\n### {}\n\n**{title}.** {}\n", about.id, scope(case));
    if let Some(why) = &about.why {
        out += &format!("\n{why}\n");
    }
    if !about.clients.is_empty() {
        out += "\n| Client | Effect | What happens | Evidence |\n| --- | --- | --- | --- |\n";
        for cost in &about.clients {
            out += &client_row(cost);
        }
    }
    if let Some(said) = sdks::of_rule(about) {
        out += &format!("\n{said}\n");
    }
    if let Some(fix) = about.fix.text() {
        out += &format!("\nFix: {fix}\n");
    }
    if !about.fix_in.is_empty() {
        out.push('\n');
        for (library, advice) in about.library_fixes() {
            out += &format!("- {library}: {advice}\n");
        }
    }
    if !about.sources.is_empty() {
        let links: Vec<String> = about.sources.iter().map(|source| link(source)).collect();
        out += &format!("\nSources: {}\n", links.join(", "));
    }
    out
}

fn client_row(cost: &Cost) -> String {
    let claim = &cost.claim;
    let label = clients::label(claim);
    let effect = format!("{label}{}: {}", qualifier(cost), claim.effect.as_str());
    let note = claim
        .note
        .as_deref()
        .unwrap_or_default()
        .replace('|', "\\|");
    let source = claim.source.as_deref().unwrap_or("profiles.md#evidence");
    let evidence = format!("[{}]({source})", claim.evidence());
    let clients = cost.clients.join("`, `");
    format!("| `{clients}` | {effect} | {note} | {evidence} |\n")
}

fn link(source: &str) -> String {
    if source.starts_with("http") && !source.contains(' ') {
        format!("<{source}>")
    } else {
        source.to_owned()
    }
}
