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
    let evidence = &group.first().evidence;
    let mut out = format!(
        "{}: {}\n",
        opening(id, group, colors),
        safe(&group.message())
    );
    out += &place_line(group, colors);
    if let Some(excerpt) = evidence.excerpt.as_deref().map(safe) {
        let bar = format!("   {}\n", colors.paint(FRAME, "|"));
        out += &bar;
        out += &excerpt_line(&excerpt, colors);
        if let Some(label) = &evidence.label {
            let carets = "^".repeat(excerpt.width().clamp(1, MOST_CARETS));
            let pointer = colors.paint(tone(group), &format!("{carets} {}", safe(label)));
            out += &excerpt_line(&pointer, colors);
        }
        out += &bar;
    }
    for note in group.notes() {
        out += &note_lines(&note, colors);
    }
    out
}

fn tone(group: &FindingGroup<'_>) -> AnsiColor {
    if group.first().level() == Level::Error && !group.is_accepted() {
        AnsiColor::Red
    } else {
        AnsiColor::Yellow
    }
}

/// "error[portable/no-ref]".
pub(super) fn opening(id: &str, group: &FindingGroup<'_>, colors: Colors) -> String {
    colors.paint(tone(group), &format!("{}[{}]", group.severity(), safe(id)))
}

/// Empty for a finding that has no place.
pub(super) fn place_line(group: &FindingGroup<'_>, colors: Colors) -> String {
    let place = group.place();
    if place.is_empty() {
        return place;
    }
    format!("  {} {}\n", colors.paint(FRAME, "-->"), safe(&place))
}

/// `shown` has been made safe.
pub(super) fn excerpt_line(shown: &str, colors: Colors) -> String {
    format!("   {}   {shown}\n", colors.paint(FRAME, "|"))
}

/// Text of several lines, such as a server's stderr, goes under its label.
pub(super) fn note_lines(note: &Note, colors: Colors) -> String {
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
