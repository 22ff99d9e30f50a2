//! A finding in one line, or in a few: what it is, what shows it, whom it hurts and what to do.

use super::library::Library;
use crate::base::text;
use crate::model::finding::Finding;
use crate::model::results::CaseResult;
use crate::report::clients;
use crate::report::findings::{self, Colors, safe};
use crate::report::groups::{self, FindingGroup};
use crate::report::note::Note;
use crate::report::sdks;

/// For a message that stands alone on its line, and for one that has details.
const LINE_CHARACTERS: usize = 160;
const MESSAGE_CHARACTERS: usize = 400;
const EVIDENCE_CHARACTERS: usize = 300;
const MOST_EVIDENCE_LINES: usize = 6;
/// Labels of what a program printed. Those lines have been chosen already, and any may be the cause.
const LOGS: [&str; 2] = ["stderr", "output"];

/// "warning[portable/type-list]: get gives a list of types (and 2 more)".
pub(super) fn line(result: &CaseResult, group: &FindingGroup<'_>, others: usize) -> String {
    let finding = group.first();
    // The SDK's name takes the place of its words, which a message quotes in brackets.
    let message = match finding.message.split_once(" (") {
        Some((before, _)) if finding.is_sdks() => before,
        _ => &finding.message,
    };
    let mut said = text::clip(message, LINE_CHARACTERS);
    if others > 0 {
        said += &format!(" (and {others} more)");
    }
    if finding.is_sdks() {
        said += &format!(" [the default in {}]", sdks::titles(&finding.impact.sdks));
    } else if let Some(place) = &finding.location.place
        && !result.about.builtin
    {
        said += &format!(" ({place})");
    } else if let Some(hurt) = clients::worst_off(group.findings()) {
        let worst = hurt.text.split("; ").next().unwrap_or_default();
        said += &format!(" [{} {worst}]", hurt.label);
    }
    let opening = findings::opening(&result.about.id, group, Colors::On);
    format!("{opening}: {}", safe(&said))
}

/// Some groups of one case. A note that they share is given once, under the last that has it.
pub(super) fn entries(
    result: &CaseResult,
    groups: &[FindingGroup<'_>],
    library: Option<Library>,
) -> String {
    let advice: Vec<Vec<Note>> = groups
        .iter()
        .map(|group| advice(result, group.first(), library))
        .collect();
    let mut out = String::new();
    for (position, group) in groups.iter().enumerate() {
        out += &entry(result, group);
        let later = &advice[position + 1..];
        for note in &advice[position] {
            if !later.iter().any(|notes| notes.contains(note)) {
                out += &findings::note_lines(note, Colors::On);
            }
        }
    }
    out
}

fn entry(result: &CaseResult, group: &FindingGroup<'_>) -> String {
    let finding = group.first();
    let opening = findings::opening(&result.about.id, group, Colors::On);
    let message = text::clip(&finding.message, MESSAGE_CHARACTERS);
    let mut out = format!("{opening}: {}\n", safe(&message));
    out += &findings::place_line(group, Colors::On);
    if let Some(excerpt) = &finding.evidence.excerpt {
        out += &findings::excerpt_line(&safe(excerpt), Colors::On);
    }
    let mut notes: Vec<Note> = group.evidence().iter().map(shortened).collect();
    notes.extend(clients::in_one_line(group.findings()));
    notes.extend(group.revisions());
    for note in notes {
        out += &findings::note_lines(&note, Colors::On);
    }
    out
}

/// The reasons of a built-in rule are left to `explain`. A user's own `why` is shown.
fn advice(result: &CaseResult, finding: &Finding, library: Option<Library>) -> Vec<Note> {
    let about = &result.about;
    let is_broken = groups::breaks_its_rule(finding);
    let mut notes = Vec::new();
    if let Some(why) = &about.why
        && is_broken
        && !about.builtin
    {
        notes.push(Note::new("why", why));
    }
    if let Some(fix) = &finding.fix {
        notes.push(Note::new("fix", fix));
    } else if is_broken {
        notes.extend(about.fix.text().map(|fix| Note::new("fix", fix)));
    }
    for (name, fix) in about.library_fixes() {
        if let Some(library) = library
            && is_broken
            && library.name() == name
        {
            notes.push(Note::new(library.label(), fix));
        }
    }
    notes.extend(sdks::notes(finding, result));
    notes
}

fn shortened(note: &Note) -> Note {
    let lines = note.text.split('\n');
    let mut lines: Vec<String> = lines
        .map(|line| text::clip(line, EVIDENCE_CHARACTERS))
        .collect();
    let extra = lines.len().saturating_sub(MOST_EVIDENCE_LINES);
    if extra > 1 && !LOGS.contains(&note.label) {
        lines.truncate(MOST_EVIDENCE_LINES);
        lines.push(format!("... {extra} more lines"));
    }
    Note::new(note.label, lines.join("\n"))
}
