//! Findings as people read them: grouped by cause, and laid out like a compiler's errors.

use crate::base::secrets::redact;
use crate::base::text;
use crate::base::text::{visible, visible_lines};
use crate::model::finding::Location;
use crate::model::finding::{Finding, Level};
use crate::model::results::CaseResult;
use anstyle::{AnsiColor, Style};
use indexmap::IndexMap;
use std::fmt::Write as _;
use unicode_width::UnicodeWidthStr as _;

/// Entries shown for one case. The JSON report has them all.
pub(crate) const MOST_ENTRIES: usize = 10;

/// Findings with one cause, of which the first stands for all.
pub(crate) struct Group<'a>(pub Vec<&'a Finding>);

impl<'a> Group<'a> {
    pub fn first(&self) -> &'a Finding {
        self.0[0]
    }

    pub fn severity(&self) -> &'static str {
        match self.first() {
            finding if finding.impact.accepted.is_some() => "known",
            finding if finding.is_unjudged() => "not judged",
            finding => finding.level().as_str(),
        }
    }

    /// "tools/list, create_user, /inputSchema/properties/user".
    pub fn place(&self) -> String {
        let Location {
            place,
            tool,
            pointer,
        } = &self.first().location;
        let parts = [place, tool, pointer]
            .into_iter()
            .flatten()
            .filter(|part| !part.is_empty());
        parts
            .map(|part| text::clip(part, 200))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Labelled lines: the finding's own, where else it was found, and its fix.
    pub fn notes(&self, result: &CaseResult) -> Vec<(&'static str, String)> {
        let first = self.first();
        let mut notes = first.evidence.details.clone();
        notes.extend(
            first
                .evidence
                .witness
                .iter()
                .map(|witness| ("witness", text::clip(&witness.compact(), 600))),
        );
        if self.0.len() > 1 {
            let tools: indexmap::IndexSet<_> = self
                .0
                .iter()
                .filter_map(|finding| finding.location.tool.as_deref())
                .collect();
            let among = format!(
                " in {}: {}",
                text::count(tools.len(), "tool"),
                text::list(tools.iter().map(|tool| text::clip(tool, 60)), 6)
            );
            notes.push((
                "found",
                format!(
                    "{} times{}",
                    self.0.len(),
                    if tools.is_empty() { "" } else { &among }
                ),
            ));
        }
        notes.extend(super::clients::notes(
            self.0.iter().flat_map(|finding| &finding.impact.clients),
        ));
        if !first.impact.protocols.is_empty()
            && first.impact.protocols.len() < result.protocols.len()
        {
            notes.push(("only on", text::list(&first.impact.protocols, 5)));
        }
        notes.extend(
            first
                .impact
                .accepted
                .iter()
                .filter(|reason| !reason.is_empty())
                .map(|reason| ("accepted", reason.clone())),
        );
        notes.extend(first.fix.iter().map(|fix| ("fix", fix.clone())));
        notes
    }
}

/// Worst first, and then as they were found.
pub(crate) fn groups(result: &CaseResult) -> Vec<Group<'_>> {
    let mut groups: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for (index, finding) in result.findings.iter().enumerate() {
        let cause = finding.cause.as_deref().ok_or(index);
        groups
            .entry((
                finding.impact.accepted.is_some(),
                finding.level() == Level::Warning,
                finding.is_unjudged(),
                cause,
            ))
            .or_default()
            .push(finding);
    }
    groups.sort_by_cached_key(|key, _| (key.0, key.1, key.2));
    groups.into_values().map(Group).collect()
}

/// What holds for the case as a whole. A server that gave no verdict gets no advice on the rule.
pub(crate) fn case_notes(result: &CaseResult) -> Vec<(&'static str, String)> {
    let mut judged = result
        .findings
        .iter()
        .filter(|finding| finding.breaks_rule())
        .peekable();
    let why = result
        .about
        .why
        .as_ref()
        .filter(|_| judged.peek().is_some());
    let fix = result
        .about
        .fix
        .as_ref()
        .filter(|_| judged.any(|finding| finding.fix.is_none()));
    let libraries = result
        .about
        .fix_in
        .iter()
        .map(|(library, advice)| (*library, fix.and(Some(advice))));
    let notes = [("why", why), ("fix", fix)]
        .into_iter()
        .chain(libraries)
        .chain([("rerun", result.rerun.as_ref())]);
    notes
        .filter_map(|(label, note)| Some((label, note?.clone())))
        .collect()
}

/// Whether text gets a terminal's colours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Colors {
    On,
    Off,
}

/// All of a case's findings, safe to print.
pub(crate) fn render(result: &CaseResult, colors: Colors) -> String {
    let style = |color: AnsiColor| {
        if colors == Colors::On {
            color.on_default().bold()
        } else {
            Style::new()
        }
    };
    let (frame, groups) = (style(AnsiColor::Blue), groups(result));
    let safe = |text: &str| visible(&redact(text));
    let note = |out: &mut String, (label, note): (&str, String)| {
        let shown = visible_lines(&redact(&note));
        let lines = if shown.contains('\n') {
            format!("\n{shown}").replace('\n', "\n     | ")
        } else {
            format!(" {shown}")
        };
        let _ = writeln!(out, "   {frame}={frame:#} {label}:{lines}");
    };
    let mut out = String::new();
    for (position, group) in groups.iter().take(MOST_ENTRIES).enumerate() {
        let finding = group.first();
        let tone = style(
            if finding.level() == Level::Error && finding.impact.accepted.is_none() {
                AnsiColor::Red
            } else {
                AnsiColor::Yellow
            },
        );
        let gap = if position > 0 { "\n" } else { "" };
        let message = safe(&text::clip(&finding.message, 1000));
        let _ = writeln!(
            out,
            "{gap}{tone}{}[{}]{tone:#}: {message}",
            group.severity(),
            safe(&result.about.id)
        );
        if !group.place().is_empty() {
            let _ = writeln!(out, "  {frame}-->{frame:#} {}", safe(&group.place()));
        }
        if let Some(excerpt) = finding.evidence.excerpt.as_deref().map(safe) {
            let carets = "^".repeat(excerpt.width().clamp(1, 6));
            let label = finding.evidence.label.as_deref().map(|label| {
                format!(
                    "   {tone}{carets} {}{tone:#}\n   {frame}|{frame:#}",
                    safe(label)
                )
            });
            let _ = writeln!(
                out,
                "   {frame}|{frame:#}\n   {frame}|{frame:#}   {excerpt}\n   {frame}|{frame:#}{}",
                label.unwrap_or_default()
            );
        }
        group
            .notes(result)
            .into_iter()
            .for_each(|line| note(&mut out, line));
    }
    if groups.len() > MOST_ENTRIES {
        let _ = writeln!(
            out,
            "\n   ... and {} more; --json lists them all",
            groups.len() - MOST_ENTRIES
        );
    }
    case_notes(result)
        .into_iter()
        .for_each(|line| note(&mut out, line));
    out
}
