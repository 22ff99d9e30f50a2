//! The clients that a finding hurts, and the table of clients, as the reports show them.

use crate::base::json::{Json, json};
use crate::base::text;
use crate::model::claim::{Basis, Claim, Effect, Hurt};
use crate::model::finding::Level;
use crate::model::grid::{Column, Grid, Standing};
use indexmap::IndexMap;
use std::fmt::Write as _;

/// A labelled line for each thing that is claimed, with the clients of which it is.
pub(crate) fn notes<'a>(hurts: impl Iterator<Item = &'a Hurt>) -> Vec<(&'static str, String)> {
    let mut worst: IndexMap<&str, &Claim> = IndexMap::new();
    for hurt in hurts {
        let known = worst.entry(&hurt.client).or_insert(&hurt.claim);
        *known = std::cmp::max_by_key(&*hurt.claim, *known, |claim| claim.harm());
    }
    worst.sort_by_key(|_, claim| std::cmp::Reverse(claim.harm()));
    let mut lines: IndexMap<(&'static str, String), Vec<&str>> = IndexMap::new();
    for (client, claim) in worst {
        lines
            .entry((label(claim), sentence(claim)))
            .or_default()
            .push(client);
    }
    lines
        .into_iter()
        .map(|((label, sentence), clients)| (label, format!("{}: {sentence}", clients.join(", "))))
        .collect()
}

pub(crate) fn label(claim: &Claim) -> &'static str {
    match claim.level {
        _ if claim.fixed.is_some() => "used to break",
        _ if claim.effect == Effect::Silent => "degrades",
        Level::Error => "breaks",
        Level::Warning => "may break",
    }
}

/// "calls fail. The call is refused. (run, 2026-12-25)".
pub(crate) fn sentence(claim: &Claim) -> String {
    let note = claim
        .note
        .as_ref()
        .map(|note| format!(" {note}"))
        .unwrap_or_default();
    format!("{}.{note} ({})", claim.effect.phrase(), claim.evidence())
}

/// "3 of 24 tools".
pub(crate) fn extent(column: &Column) -> String {
    format!(
        "{} of {}",
        column.count(column.verdict),
        text::count(column.cells.len(), "tool")
    )
}

/// "calls fail (run): portable/draft-07".
pub(crate) fn reason(column: &Column) -> String {
    let rules = text::list(&column.rules, 2);
    match column.worst {
        Some((effect, Basis::Run)) => format!("{} (run): {rules}", effect.phrase()),
        Some((effect, basis)) if basis >= Basis::Inferred => {
            format!("perhaps {} ({}): {rules}", effect.phrase(), basis.as_str())
        }
        Some((effect, _)) => format!("{} (read): {rules}", effect.phrase()),
        None if column.verdict == Standing::NotJudged && rules.is_empty() => {
            "not all of its rules ran".to_owned()
        }
        None => rules,
    }
}

/// What a reader of the table must know.
pub(crate) fn footnotes(grid: &Grid) -> impl Iterator<Item = &'static str> {
    let basis = "\"run\": confirmed on the real client. \"read\": from its source, docs or bug reports. \"works\": no known rule is broken.";
    [basis].into_iter().chain(grid.lacks_results.then_some(
        "No result was seen, so only definitions were judged; --call TOOL allows calls.",
    ))
}

/// The table for a terminal; empty where no client was asked for.
pub(crate) fn table(grid: &Grid) -> String {
    use anstyle::AnsiColor::{Green, Red, Yellow};
    let width = |part: fn(&Column) -> usize| grid.columns.iter().map(part).max().unwrap_or(0);
    let (names, verdicts, extents) = (
        width(|column| column.client.len()),
        width(|column| column.verdict.as_str().len()),
        width(|column| extent(column).len()),
    );
    let mut out = String::new();
    for column in &grid.columns {
        let color = match column.verdict {
            Standing::Works => Green,
            Standing::Degraded => Yellow,
            Standing::NotJudged | Standing::Broken => Red,
        };
        let (tone, client, verdict) = (
            color.on_default().bold(),
            text::visible(&column.client),
            column.verdict.as_str(),
        );
        let row = format!(
            "  {client:names$}  {tone}{verdict:verdicts$}{tone:#}  {:>extents$}  {}",
            extent(column),
            text::visible(&reason(column))
        );
        let _ = writeln!(out, "{}", row.trim_end());
    }
    match out.is_empty() {
        true => out,
        false => footnotes(grid).fold(format!("\nclients\n{out}"), |out, footnote| {
            format!("{out}  {footnote}\n")
        }),
    }
}

pub(super) fn hurt_to_json(Hurt { client, claim }: &Hurt) -> Json {
    json!({
        "client": client,
        "effect": claim.effect.as_str(),
        "level": claim.level.as_str(),
        "note": claim.note.as_ref(),
        "basis": claim.basis.as_str(),
        "date": claim.date.as_ref(),
        "source": claim.source.as_ref(),
        "fixed": claim.fixed.as_ref()
    })
}

pub(super) fn grid_to_json(grid: &Grid) -> Json {
    let column = |column: &Column| {
        let with = |verdict: Standing| -> Json {
            grid.tools
                .iter()
                .zip(&column.cells)
                .filter(|(_, cell)| **cell == verdict)
                .map(|(tool, _)| tool)
                .collect()
        };
        json!({
            "client": &column.client,
            "title": &column.title,
            "verdict": column.verdict.as_str(),
            "effect": column.worst.map(|(effect, _)| effect.as_str()),
            "basis": column.worst.map(|(_, basis)| basis.as_str()),
            "rules": column.rules.iter().collect::<Json>(),
            "tools": column.cells.len(),
            "broken": with(Standing::Broken),
            "degraded": with(Standing::Degraded),
            "not_judged": with(Standing::NotJudged)
        })
    };
    grid.columns.iter().map(column).collect()
}
