//! Exact values to text.

use super::{Json, Map, surrogate};
use std::fmt::{self, Write as _};

/// Most values fit in this many bytes, and so need one allocation.
const USUAL_LENGTH: usize = 128;

#[derive(Clone, Copy, PartialEq)]
enum JsonStyle {
    Compact,
    Ascii,
    Indented,
}

impl Json {
    /// Indented by two spaces, with no final newline.
    pub fn pretty(&self) -> String {
        self.pretty_at(0)
    }

    /// As it stands inside so many others.
    pub(super) fn pretty_at(&self, depth: usize) -> String {
        self.written(JsonStyle::Indented, depth)
    }

    /// On one line, with every character outside ASCII as a `\u` escape.
    pub fn ascii(&self) -> String {
        self.written(JsonStyle::Ascii, 0)
    }

    /// On one line; the same text as `to_string`, without its copy.
    pub fn compact(&self) -> String {
        self.written(JsonStyle::Compact, 0)
    }

    fn written(&self, style: JsonStyle, depth: usize) -> String {
        let mut writer = JsonWriter {
            out: String::with_capacity(USUAL_LENGTH),
            style,
        };
        writer.value(self, depth);
        writer.out
    }
}

impl fmt::Display for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.compact())
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

struct JsonWriter {
    out: String,
    style: JsonStyle,
}

impl JsonWriter {
    fn value(&mut self, json: &Json, depth: usize) {
        match json {
            Json::Null => self.out.push_str("null"),
            Json::Bool(flag) => self.out.push_str(if *flag { "true" } else { "false" }),
            Json::Number(number) => self.out.push_str(number.as_str()),
            Json::String(text) => self.string(text),
            Json::Array(items) => self.array(items, depth),
            Json::Object(members) => self.object(members, depth),
        }
    }

    fn array(&mut self, items: &[Json], depth: usize) {
        self.out.push('[');
        for (index, item) in items.iter().enumerate() {
            self.start_entry(index, depth + 1);
            self.value(item, depth + 1);
        }
        if !items.is_empty() {
            self.new_line(depth);
        }
        self.out.push(']');
    }

    fn object(&mut self, members: &Map, depth: usize) {
        self.out.push('{');
        for (index, (key, member)) in members.iter().enumerate() {
            self.start_entry(index, depth + 1);
            self.string(key);
            self.out.push(':');
            if self.style == JsonStyle::Indented {
                self.out.push(' ');
            }
            self.value(member, depth + 1);
        }
        if !members.is_empty() {
            self.new_line(depth);
        }
        self.out.push('}');
    }

    fn start_entry(&mut self, index: usize, depth: usize) {
        if index > 0 {
            self.out.push(',');
        }
        self.new_line(depth);
    }

    fn new_line(&mut self, depth: usize) {
        if self.style == JsonStyle::Indented {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n("  ", depth));
        }
    }

    fn string(&mut self, text: &str) {
        self.out.push('"');
        if text.bytes().all(needs_no_escape) {
            self.out.push_str(text);
        } else {
            for character in surrogate::characters(text) {
                match character {
                    Ok(character) => self.character(character),
                    Err(lone_surrogate) => self.escape(lone_surrogate),
                }
            }
        }
        self.out.push('"');
    }

    fn character(&mut self, character: char) {
        match character {
            '"' => self.out.push_str("\\\""),
            '\\' => self.out.push_str("\\\\"),
            '\n' => self.out.push_str("\\n"),
            '\r' => self.out.push_str("\\r"),
            '\t' => self.out.push_str("\\t"),
            // As an escape, it cannot be read as the start of a lone surrogate.
            surrogate::LEAD => self.escape(character as u16),
            _ if character < ' ' || (self.style == JsonStyle::Ascii && !character.is_ascii()) => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    self.escape(*unit);
                }
            }
            _ => self.out.push(character),
        }
    }

    fn escape(&mut self, unit: u16) {
        let _ = write!(self.out, "\\u{unit:04x}");
    }
}

fn needs_no_escape(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}
