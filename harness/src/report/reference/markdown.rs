//! Generates docs/rules.md from the built-in cases, and keeps it current.

use super::{extent, scope};
use crate::case::Case;
use crate::report::clients;
use crate::run::profile::every_builtin;
use std::fmt::Write as _;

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
    let cases: Vec<&Case> = files.iter().flat_map(|file| &file.cases).collect();
    let folder = |case: &Case| case.about.family.folder().to_owned();
    let mut folders: Vec<String> = cases.iter().map(|case| folder(case)).collect();
    folders = indexmap::IndexSet::<String>::from_iter(folders)
        .into_iter()
        .collect();
    let contents: Vec<String> = folders
        .iter()
        .map(|name| format!("[{name}](#{name})"))
        .collect();
    let mut out = format!(
        "# Rules\n\nEvery built-in case. `mcp-conform explain ID` shows one with its test and examples, and \
         [profiles.md](profiles.md) explains effects and evidence.\nThis page is generated from `cases/` by `{COMMAND}`.\n\n{}\n",
        contents.join(" · ")
    );
    for name in &folders {
        let _ = writeln!(out, "\n## {name}");
        cases
            .iter()
            .filter(|case| folder(case) == *name)
            .for_each(|case| entry(case, &mut out));
    }
    out
}

fn entry(case: &Case, out: &mut String) {
    let about = &case.about;
    let title = about.title.as_deref().unwrap_or_default();
    let _ = writeln!(out, "\n### {}\n\n**{title}.** {}", about.id, scope(case));
    about
        .why
        .iter()
        .for_each(|why| _ = writeln!(out, "\n{why}"));
    if !about.clients.is_empty() {
        out.push_str(
            "\n| Client | Effect | What happens | Evidence |\n| --- | --- | --- | --- |\n",
        );
    }
    for cost in &about.clients {
        let claim = &cost.claim;
        let (note, source) = (
            claim.note.as_deref().unwrap_or_default(),
            claim.source.as_deref().unwrap_or_default(),
        );
        let effect = format!(
            "{}{}: {}",
            clients::label(claim),
            extent(cost),
            claim.effect.as_str()
        );
        let _ = writeln!(
            out,
            "| `{}` | {effect} | {} | [{}]({source}) |",
            cost.client,
            note.replace('|', "\\|"),
            claim.evidence()
        );
    }
    about
        .fix
        .iter()
        .for_each(|fix| _ = writeln!(out, "\nFix: {fix}"));
    for (position, (library, fix)) in about.fix_in.iter().enumerate() {
        let _ = writeln!(
            out,
            "{}- {library}: {fix}",
            if position == 0 { "\n" } else { "" }
        );
    }
    let link = |source: &String| {
        if source.starts_with("http") && !source.contains(' ') {
            format!("<{source}>")
        } else {
            source.clone()
        }
    };
    if !about.sources.is_empty() {
        let _ = writeln!(
            out,
            "\nSources: {}",
            about
                .sources
                .iter()
                .map(link)
                .collect::<Vec<_>>()
                .join(", ")
        );
    }
}
