//! Fitting prose and JSON into the width of a terminal.

use crate::base::json::Json;
use crate::base::text;

const WIDTH: usize = 100;
const MOST_JSON_LINES: usize = 40;
/// Where a string that fits on no line is cut.
const VALUE_CHARACTERS: usize = 2 * WIDTH;

pub(super) fn wrap(prose: &str, indent: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in prose.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("{indent}{word}")),
        }
    }
    lines.join("\n")
}

/// Indented JSON, in which a value breaks into lines only where it would not fit on one.
pub(super) fn json(value: &Json) -> String {
    let mut lines = Vec::new();
    add_value(&mut lines, "  ", "", value);
    if lines.len() > MOST_JSON_LINES {
        lines.truncate(MOST_JSON_LINES);
        lines.push("  …".to_owned());
    }
    lines.join("\n")
}

/// `label` is `"key": ` for a member of an object, and otherwise empty.
fn add_value(lines: &mut Vec<String>, indent: &str, label: &str, value: &Json) {
    let compact = value.compact();
    let children = labelled_children(value);
    if children.is_empty() || indent.len() + label.len() + compact.len() < WIDTH {
        let shown = text::clip(&compact, VALUE_CHARACTERS);
        lines.push(format!("{indent}{label}{shown}"));
        return;
    }
    let (open, close) = match value {
        Json::Array(_) => ('[', ']'),
        _ => ('{', '}'),
    };
    lines.push(format!("{indent}{label}{open}"));
    let deeper = format!("{indent}  ");
    for (position, (label, child)) in children.iter().enumerate() {
        if position > 0
            && let Some(previous) = lines.last_mut()
        {
            previous.push(',');
        }
        add_value(lines, &deeper, label, child);
    }
    lines.push(format!("{indent}{close}"));
}

fn labelled_children(value: &Json) -> Vec<(String, &Json)> {
    match value {
        Json::Array(items) => items.iter().map(|item| (String::new(), item)).collect(),
        _ => value
            .members()
            .map(|(key, member)| (format!("{}: ", Json::from(key)), member))
            .collect(),
    }
}
