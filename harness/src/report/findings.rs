//! A case's findings as text, laid out like a compiler's errors:
//!
//! ```text
//! error[portable/no-ref]: create_user has a $ref in its inputSchema
//!   --> tools/list, create_user, /inputSchema/properties/user
//!    |
//!    |   "$ref": "#/$defs/User"
//!    |
//!    = fix: Inline the reference.
//! ```

use super::groups::{self, FindingGroup};
use super::note::Note;
use crate::base::secrets::redact;
use crate::base::text::{visible, visible_lines};
use crate::model::finding::Level;
use crate::model::results::CaseResult;
use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr as _;

/// Groups shown for one case. The JSON report has all findings.
pub(super) const MOST_GROUPS: usize = 10;
const MOST_CARETS: usize = 6;
/// The colour of the arrow, the bars and the equals signs.
const FRAME: AnsiColor = AnsiColor::Blue;

/// Whether text gets a terminal's colours.
#[derive(Clone, Copy)]
pub(crate) enum Colors {
    On,
    Off,
}

impl Colors {
    fn paint(self, color: AnsiColor, text: &str) -> String {
        let style = match self {
            Self::On => color.on_default().bold(),
            Self::Off => Style::new(),
        };
        format!("{style}{text}{style:#}")
    }
}

/// All of a case's findings, safe to print.
pub(crate) fn render(result: &CaseResult, colors: Colors) -> String {
    let groups = groups::groups(result);
    let entries: Vec<String> = groups
        .iter()
        .take(MOST_GROUPS)
        .map(|group| entry(&result.about.id, group, colors))
        .collect();
    let mut out = entries.join("\n");
    if groups.len() > MOST_GROUPS {
        let more = groups.len() - MOST_GROUPS;
        out += &format!("\n   ... and {more} more; --json lists them all\n");
    }
    for note in groups::case_notes(result) {
        out += &note_lines(&note, colors);
    }
    out
}

fn entry(id: &str, group: &FindingGroup<'_>, colors: Colors) -> String {
    let finding = group.first();
    let tone = if finding.level() == Level::Error && !group.is_accepted() {
        AnsiColor::Red
    } else {
        AnsiColor::Yellow
    };
    let heading = colors.paint(tone, &format!("{}[{}]", group.severity(), safe(id)));
    let mut out = format!("{heading}: {}\n", safe(&group.message()));

    let place = group.place();
    if !place.is_empty() {
        out += &format!("  {} {}\n", colors.paint(FRAME, "-->"), safe(&place));
    }
    if let Some(excerpt) = finding.evidence.excerpt.as_deref().map(safe) {
        let bar = colors.paint(FRAME, "|");
        out += &format!("   {bar}\n");
        out += &format!("   {bar}   {excerpt}\n");
        if let Some(label) = &finding.evidence.label {
            let carets = "^".repeat(excerpt.width().clamp(1, MOST_CARETS));
            let pointer = colors.paint(tone, &format!("{carets} {}", safe(label)));
            out += &format!("   {bar}   {pointer}\n");
        }
        out += &format!("   {bar}\n");
    }
    for note in group.notes() {
        out += &note_lines(&note, colors);
    }
    out
}

/// Text of several lines, such as a server's stderr, goes under its label.
fn note_lines(note: &Note, colors: Colors) -> String {
    let mut out = format!("   {} {}:", colors.paint(FRAME, "="), note.label);
    let shown = visible_lines(&redact(&note.text));
    if shown.contains('\n') {
        for line in shown.split('\n') {
            out += &format!("\n     | {line}");
        }
    } else {
        out += &format!(" {shown}");
    }
    out + "\n"
}

/// One line, with no secret and no control character.
pub(super) fn safe(text: &str) -> String {
    visible(&redact(text))
}
