//! Which tools were called, as the reports word it.

use super::note::Note;
use crate::base::json::{Json, json};
use crate::base::order::Order as _;
use crate::base::text;
use crate::model::coverage::ToolCoverage;

const MOST_NAMES: usize = 3;
const NAME_CHARACTERS: usize = 40;
const TABLE_NAME_CHARACTERS: usize = 130;

/// "coverage: 9 of 11 tools called successfully", and a line for each group of tools that has any.
pub(super) fn notes(coverage: &ToolCoverage) -> Vec<Note> {
    if coverage.listed() == 0 {
        return Vec::new();
    }
    let listed = text::count(coverage.listed(), "tool");
    let mut notes = vec![Note::new("coverage", coverage.sentence())];
    for (label, names) in [
        ("read back", coverage.read_back()),
        ("no success", coverage.without_success()),
        ("never called", coverage.never_called()),
    ] {
        if !names.is_empty() {
            let text = format!("{} of {listed} ({})", names.len(), some_of(&names));
            notes.push(Note::new(label, text));
        }
    }
    if !coverage.left_behind.is_empty() {
        let things: Vec<&str> = coverage.left_behind.iter().map(String::as_str).collect();
        let text = format!(
            "{} that no allowed tool removed ({})",
            text::count(things.len(), "item"),
            some_of(&things)
        );
        notes.push(Note::new("left behind", text));
    }
    notes
}

/// The same notes, one a line.
pub(super) fn lines(coverage: &ToolCoverage) -> Vec<String> {
    let notes = notes(coverage).into_iter();
    notes
        .map(|note| format!("{}: {}", note.label, note.text))
        .collect()
}

/// "get, put, scan and 2 more".
pub(super) fn some_of(names: &[&str]) -> String {
    let clipped = names.iter().map(|name| text::clip(name, NAME_CHARACTERS));
    text::list(clipped, MOST_NAMES)
}

/// One tool in a table of calls.
pub(super) struct CallRow {
    pub tool: String,
    pub calls: usize,
    pub succeeded: usize,
    pub read_back: &'static str,
}

/// The tools that were called. The others are listed under "Not tested".
pub(super) fn rows(coverage: &ToolCoverage) -> Vec<CallRow> {
    let called = coverage.tools.iter().filter(|(_, used)| used.calls > 0);
    let mut rows: Vec<CallRow> = called
        .map(|(tool, used)| CallRow {
            tool: text::clip(tool, TABLE_NAME_CHARACTERS),
            calls: used.calls,
            succeeded: used.succeeded,
            read_back: if used.read_back { "yes" } else { "no" },
        })
        .collect();
    // A table that is cut short keeps the tools that never worked.
    rows.order_by(|row| row.succeeded > 0);
    rows
}

pub(super) fn to_json(coverage: &ToolCoverage) -> Json {
    let tools = coverage.tools.iter().map(|(tool, used)| {
        json!({
            "tool": tool,
            "calls": used.calls,
            "succeeded": used.succeeded,
            "read_back": used.read_back
        })
    });
    let mut whole = json!({"tools": tools.collect::<Json>()});
    if !coverage.left_behind.is_empty() {
        whole.set("left_behind", coverage.left_behind.clone());
    }
    whole
}
