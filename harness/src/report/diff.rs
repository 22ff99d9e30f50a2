//! A comparison of two tool lists, for the terminal and for the other reports.

use crate::base::secrets::redact;
use crate::base::text::{self, visible};
use crate::judge::drift::{Change, Diff, ToolDiff, Verdict};
use crate::model::about::{About, Family};
use crate::model::finding::{Finding, Level};
use crate::model::results::{CaseResult, Role};
use crate::model::revision::Revision;
use anstyle::{AnsiColor, Style};
use indexmap::IndexMap;
use std::cmp::Reverse;
use std::sync::Arc;

/// Harmless changes shown for one tool. The JSON report has them all.
const MOST_HARMLESS: usize = 6;
/// A harmless change to this many tools is shown once.
const WIDESPREAD: usize = 3;
/// How many of those tools are named, for a cosmetic change and for any other.
const MOST_TOOLS_IF_COSMETIC: usize = 2;
const MOST_TOOLS: usize = 5;
const LINE_CHARACTERS: usize = 600;
const WITNESS_CHARACTERS: usize = 300;
/// Room for the longest verdict.
const VERDICT_WIDTH: usize = 10;
const HEADING: Style = Style::new().bold();

/// One result for each tool. Changes below `least` do not fail it.
pub(crate) fn results(diff: &Diff, least: Verdict) -> Vec<CaseResult> {
    diff.tools.iter().map(|tool| result(tool, least)).collect()
}

fn result(tool: &ToolDiff, least: Verdict) -> CaseResult {
    let about = Arc::new(About {
        id: format!("drift/{}", tool.tool),
        family: Family::Drift,
        builtin: true,
        ..About::default()
    });
    let changes = tool.changes.iter();
    CaseResult {
        findings: changes
            .map(|change| finding(&tool.tool, change, least))
            .collect(),
        role: Role::Compares,
        protocols: vec![Revision::NEWEST],
        ..CaseResult::new(&about)
    }
}

fn finding(tool: &str, change: &Change, least: Verdict) -> Finding {
    let level = if change.verdict >= least {
        Level::Error
    } else {
        Level::Warning
    };
    change
        .finding(tool)
        .severity(level)
        .detail("verdict", change.verdict.as_str())
}

/// One harmless change, and the tools that have it.
struct SharedChange<'a> {
    verdict: Verdict,
    tools: Vec<&'a str>,
}

/// By tool, worst first. The stream strips its colours where they are not wanted.
pub(crate) fn terminal(diff: &Diff) -> String {
    let widespread = widespread_changes(diff);
    let mut out = String::new();
    for tool in &diff.tools {
        let own: Vec<&Change> = tool
            .changes
            .iter()
            .filter(|change| !widespread.contains_key(change.message.as_str()))
            .collect();
        if !own.is_empty() {
            out += &format!("{HEADING}{}{HEADING:#}\n", safe(&tool.tool));
            out += &change_lines(&own);
            out.push('\n');
        }
    }
    if !widespread.is_empty() {
        out += &format!("{HEADING}In several tools{HEADING:#}\n");
        for (message, shared) in &widespread {
            out += &shared_line(message, shared);
        }
        out.push('\n');
    }
    out + &summary(diff)
}

fn is_harmless(change: &Change) -> bool {
    change.verdict < Verdict::Undecided
}

/// By their message, worst first.
fn widespread_changes(diff: &Diff) -> IndexMap<&str, SharedChange<'_>> {
    let mut by_message = IndexMap::new();
    for tool in &diff.tools {
        let name = tool.tool.as_str();
        for change in tool.changes.iter().filter(|change| is_harmless(change)) {
            let shared = by_message
                .entry(change.message.as_str())
                .or_insert(SharedChange {
                    verdict: change.verdict,
                    tools: Vec::new(),
                });
            if shared.tools.last() != Some(&name) {
                shared.tools.push(name);
            }
        }
    }
    by_message.retain(|_, shared| shared.tools.len() >= WIDESPREAD);
    by_message.sort_by_cached_key(|_, shared| Reverse(shared.verdict));
    by_message
}

fn shared_line(message: &str, shared: &SharedChange<'_>) -> String {
    let most = match shared.verdict {
        Verdict::Cosmetic => MOST_TOOLS_IF_COSMETIC,
        _ => MOST_TOOLS,
    };
    let tools = text::list(&shared.tools, most);
    line(shared.verdict, &format!("{message} ({tools})"))
}

/// `changes` come worst first, so only harmless ones are cut off.
fn change_lines(changes: &[&Change]) -> String {
    let harmful = changes.iter().filter(|change| !is_harmless(change)).count();
    let shown = harmful + MOST_HARMLESS;
    let mut out = String::new();
    for change in changes.iter().take(shown) {
        out += &line(change.verdict, &change.message);
        if let Some(evidence) = evidence(change) {
            out += &format!("  {:VERDICT_WIDTH$}  {}\n", "", safe(&evidence));
        }
    }
    if changes.len() > shown {
        let more = changes.len() - shown;
        out += &format!("  ... and {more} more that break nothing; --json lists them\n");
    }
    out
}

/// A value that shows the change, or else the place of an undecided one.
fn evidence(change: &Change) -> Option<String> {
    if let Some(witness) = &change.witness {
        let value = text::clip(&witness.compact(), WITNESS_CHARACTERS);
        Some(format!("{}: {value}", change.side.witness_label()))
    } else if change.verdict == Verdict::Undecided {
        Some(format!("at {}", change.pointer))
    } else {
        None
    }
}

fn line(verdict: Verdict, message: &str) -> String {
    let tone = tone(verdict);
    let word = verdict.as_str();
    format!(
        "  {tone}{word:<VERDICT_WIDTH$}{tone:#}  {}\n",
        safe(message)
    )
}

/// "verdict: breaking (4 tools, 1 breaking, 3 unchanged)".
fn summary(diff: &Diff) -> String {
    let mut counts = vec![text::count(diff.tools.len(), "tool")];
    for verdict in Verdict::WORST_FIRST {
        let count = diff
            .tools
            .iter()
            .filter(|tool| tool.verdict() == verdict)
            .count();
        if count > 0 {
            counts.push(format!("{count} {}", verdict.as_str()));
        }
    }
    let tone = tone(diff.verdict());
    let word = diff.verdict().as_str();
    format!("verdict: {tone}{word}{tone:#} ({})\n", counts.join(", "))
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
    visible(&text::clip(&redact(text), LINE_CHARACTERS))
}
