//! A comparison of two tool lists, for the terminal and for the other reports.

use crate::base::secrets::redact;
use crate::base::text;
use crate::base::text::visible;
use crate::judge::drift::{Change, Diff, ToolDiff, Verdict};
use crate::model::about::About;
use crate::model::about::Family;
use crate::model::finding::Level;
use crate::model::results::CaseResult;
use crate::model::results::Role;
use crate::model::revision::Revision;
use anstyle::{AnsiColor, Style};
use indexmap::IndexMap;
use std::fmt::Write as _;
use std::sync::Arc;

/// Harmless changes shown for one tool. The JSON report has them all.
const MOST_HARMLESS: usize = 6;
/// A harmless change to this many tools is shown once.
const WIDESPREAD: usize = 3;

/// One result for each tool. Changes below `least` do not fail it.
pub(crate) fn results(diff: &Diff, least: Verdict) -> Vec<CaseResult> {
    let result = |tool: &ToolDiff| {
        let finding = |change: &Change| {
            let level = if change.verdict >= least {
                Level::Error
            } else {
                Level::Warning
            };
            change
                .finding(&tool.tool)
                .severity(level)
                .detail("verdict", change.verdict.as_str())
        };
        let about = Arc::new(About {
            id: format!("drift/{}", tool.tool),
            family: Family::Drift,
            builtin: true,
            ..About::default()
        });
        let findings = tool.changes.iter().map(finding).collect();
        CaseResult {
            findings,
            role: Role::Compares,
            protocols: vec![Revision::NEWEST],
            ..CaseResult::new(&about)
        }
    };
    diff.tools.iter().map(result).collect()
}

/// By tool, worst first. It holds colours, which the stream strips where they are not wanted.
pub(crate) fn terminal(diff: &Diff) -> String {
    let mut widespread: IndexMap<&str, (Verdict, Vec<&str>)> = IndexMap::new();
    for tool in &diff.tools {
        for change in tool
            .changes
            .iter()
            .filter(|change| change.verdict < Verdict::Undecided)
        {
            widespread
                .entry(&change.message)
                .or_insert((change.verdict, Vec::new()))
                .1
                .push(&tool.tool);
        }
    }
    widespread.values_mut().for_each(|(_, tools)| tools.dedup());
    widespread.retain(|_, (_, tools)| tools.len() >= WIDESPREAD);
    widespread.sort_by_cached_key(|_, (verdict, _)| std::cmp::Reverse(*verdict));
    let (mut out, bold) = (String::new(), Style::new().bold());
    for tool in &diff.tools {
        let own: Vec<&Change> = tool
            .changes
            .iter()
            .filter(|change| !widespread.contains_key(change.message.as_str()))
            .collect();
        if !own.is_empty() {
            let _ = writeln!(out, "{bold}{}{bold:#}\n{}", safe(&tool.tool), changes(&own));
        }
    }
    if !widespread.is_empty() {
        let _ = writeln!(out, "{bold}In several tools{bold:#}");
        for (message, (verdict, tools)) in &widespread {
            out += &line(
                *verdict,
                &format!(
                    "{message} ({})",
                    text::list(tools, if *verdict == Verdict::Cosmetic { 2 } else { 5 })
                ),
            );
        }
        out.push('\n');
    }
    out + &summary(diff)
}

fn changes(changes: &[&Change]) -> String {
    let shown = changes
        .iter()
        .filter(|change| change.verdict >= Verdict::Undecided)
        .count()
        + MOST_HARMLESS;
    let mut out = String::new();
    for change in changes.iter().take(shown) {
        out += &line(change.verdict, &change.message);
        let evidence = match &change.witness {
            Some(witness) => format!(
                "{}: {}",
                change.side.witness_label(),
                text::clip(&witness.compact(), 300)
            ),
            None if change.verdict == Verdict::Undecided => format!("at {}", change.pointer),
            None => continue,
        };
        let _ = writeln!(out, "{:14}{}", "", safe(&evidence));
    }
    if changes.len() > shown {
        let _ = writeln!(
            out,
            "  ... and {} more that break nothing; --json lists them",
            changes.len() - shown
        );
    }
    out
}

fn line(verdict: Verdict, message: &str) -> String {
    let tone = tone(verdict);
    format!(
        "  {tone}{:<10}{tone:#}  {}\n",
        verdict.as_str(),
        safe(message)
    )
}

fn summary(diff: &Diff) -> String {
    let counts = Verdict::WORST_FIRST.into_iter().filter_map(|verdict| {
        let count = diff
            .tools
            .iter()
            .filter(|tool| tool.verdict() == verdict)
            .count();
        (count > 0).then(|| format!("{count} {}", verdict.as_str()))
    });
    let counts: Vec<String> = [text::count(diff.tools.len(), "tool")]
        .into_iter()
        .chain(counts)
        .collect();
    let tone = tone(diff.verdict());
    format!(
        "verdict: {tone}{}{tone:#} ({})\n",
        diff.verdict().as_str(),
        counts.join(", ")
    )
}

fn tone(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Breaking => AnsiColor::Red.on_default().bold(),
        Verdict::Undecided => AnsiColor::Yellow.on_default().bold(),
        Verdict::Compatible | Verdict::Unchanged => AnsiColor::Green.on_default(),
        Verdict::Cosmetic => Style::new().dimmed(),
    }
}

fn safe(text: &str) -> String {
    visible(&text::clip(&redact(text), 600))
}
