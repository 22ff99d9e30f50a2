//! Values as YAML that people can edit.

use super::{Source, yaml};
use crate::base::json::{Json, pointer, surrogate};
use crate::base::visible::{is_invisible, visible};
use std::collections::{HashMap, HashSet};
use std::fmt::Write as _;

/// A mapping or list this short stays on one line.
const FLOW_WIDTH: usize = 60;
/// The spaces for each level.
const INDENT: usize = 2;
/// Some YAML reader takes each of these for something other than text.
const RESERVED_WORDS: [&str; 7] = ["null", "true", "false", "yes", "no", "on", "off"];

/// How a value is laid out. Its parts are named by their pointers.
pub(crate) struct Layout {
    flow_width: usize,
    /// Comments on items of lists.
    pub notes: HashMap<String, String>,
    /// Items of lists that get a line for each entry, however short.
    pub spread: HashSet<String>,
}

impl Layout {
    /// A mapping or list that is no longer than `flow_width` stays on one line.
    pub fn new(flow_width: usize) -> Self {
        Self {
            flow_width,
            notes: HashMap::new(),
            spread: HashSet::new(),
        }
    }

    fn suits_one_line(&self, value: &Json, line: &str) -> bool {
        let lists_mappings = value.items().iter().any(|item| item.as_object().is_some());
        line.len() <= self.flow_width && !lists_mappings
    }
}

/// YAML under a comment. What YAML cannot spell, such as a lone surrogate, is written as JSON.
pub(crate) fn to_yaml(comment: &str, value: &Json) -> String {
    to_yaml_with(comment, value, &Layout::new(FLOW_WIDTH))
}

pub(crate) fn to_yaml_with(comment: &str, value: &Json, layout: &Layout) -> String {
    let mut text = String::new();
    for line in comment.lines() {
        text.push_str(format!("# {}", visible(line)).trim_end());
        text.push('\n');
    }
    block(&mut text, value, "", layout);
    let written = Source {
        name: String::new(),
        text: text.clone().into(),
    };
    let reads_back = yaml::parse(&written).is_ok_and(|read| read == *value);
    if reads_back {
        text
    } else {
        value.pretty() + "\n"
    }
}

/// Writes a mapping or a list with one entry on each line.
fn block(out: &mut String, value: &Json, at: &str, layout: &Layout) {
    let indent = INDENT * pointer::tokens(at).count();
    for (key, member) in value.members() {
        start_entry(out, indent);
        let _ = write!(out, "{}:", string(key));
        let line = flow(member);
        if has_no_entries(member) || layout.suits_one_line(member, &line) {
            let _ = writeln!(out, " {line}");
        } else {
            out.push('\n');
            block(out, member, &pointer::join(at, key), layout);
        }
    }
    for (index, item) in value.items().iter().enumerate() {
        list_item(out, item, &pointer::join(at, index), indent, layout);
    }
}

fn list_item(out: &mut String, item: &Json, at: &str, indent: usize, layout: &Layout) {
    // The items of an outermost list, such as a file's cases, are spread out however short.
    let is_spread = indent <= INDENT || layout.spread.contains(at);
    let line = flow(item);
    let note = layout.notes.get(at).map(|note| visible(note));
    start_entry(out, indent);
    if has_no_entries(item) || (layout.suits_one_line(item, &line) && !is_spread) {
        let note = note.map(|note| format!("  # {note}")).unwrap_or_default();
        let _ = writeln!(out, "- {line}{note}");
        return;
    }
    if let Some(note) = note {
        let _ = writeln!(out, "# {note}");
        start_entry(out, indent);
    }
    out.push_str("- ");
    block(out, item, at, layout);
}

/// Indents a new line. An entry that follows a dash on the same line is already in its place.
fn start_entry(out: &mut String, indent: usize) {
    if out.ends_with('\n') {
        out.extend(std::iter::repeat_n(' ', indent));
    }
}

fn has_no_entries(value: &Json) -> bool {
    value.items().is_empty() && value.members().next().is_none()
}

/// YAML on one line, such as `{ a: [1, 2] }`.
pub(crate) fn flow(value: &Json) -> String {
    match value {
        Json::String(text) => string(text),
        Json::Array(items) => {
            let items: Vec<_> = items.iter().map(flow).collect();
            format!("[{}]", items.join(", "))
        }
        Json::Object(members) if !members.is_empty() => {
            let pairs: Vec<_> = members
                .iter()
                .map(|(key, member)| format!("{}: {}", string(key), flow(member)))
                .collect();
            format!("{{ {} }}", pairs.join(", "))
        }
        other => other.compact(),
    }
}

fn string(text: &str) -> String {
    if needs_no_quotes(text) {
        text.to_owned()
    } else if suits_single_quotes(text) {
        format!("'{text}'")
    } else if !surrogate::is_plain(text) {
        Json::from(text).compact()
    } else {
        let escaped: String = text.chars().map(escape).collect();
        format!("\"{escaped}\"")
    }
}

fn needs_no_quotes(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || "/_$".contains(first))
        && text
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "/_-.$ ".contains(character))
        && !text.ends_with(' ')
        && !RESERVED_WORDS
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text))
}

/// Single quotes spare the escaping of `\` and `"`, but have no escape for invisible characters.
fn suits_single_quotes(text: &str) -> bool {
    text.contains(['\\', '"']) && !text.contains('\'') && !text.contains(is_invisible)
}

/// A character as it stands inside double quotes.
fn escape(character: char) -> String {
    match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".to_owned(),
        _ if !is_invisible(character) => character.to_string(),
        ..='\u{FFFF}' => format!("\\u{:04X}", u32::from(character)),
        _ => format!("\\U{:08X}", u32::from(character)),
    }
}
