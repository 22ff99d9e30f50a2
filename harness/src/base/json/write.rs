//! Exact values to text.

use super::{Json, surrogate};
use std::fmt::{self, Write as _};

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Compact,
    Ascii,
    Indented,
}

impl Json {
    /// Indented by two spaces, with no final newline.
    pub fn pretty(&self) -> String {
        self.written(Style::Indented)
    }

    /// On one line, with every character outside ASCII as a `\u` escape.
    pub fn ascii(&self) -> String {
        self.written(Style::Ascii)
    }

    /// On one line; the same text as `to_string`, without its copy.
    pub fn compact(&self) -> String {
        self.written(Style::Compact)
    }

    fn written(&self, style: Style) -> String {
        let mut out = String::with_capacity(128);
        value(&mut out, self, style, 0);
        out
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

fn value(out: &mut String, json: &Json, style: Style, depth: usize) {
    match json {
        Json::Null => out.push_str("null"),
        Json::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Json::Number(number) => out.push_str(number.as_str()),
        Json::String(text) => string(out, text, style),
        Json::Array(items) => {
            container(
                out,
                ['[', ']'],
                items.iter().map(|item| (None, item)),
                style,
                depth,
            );
        }
        Json::Object(members) => {
            let members = members.iter().map(|(key, member)| (Some(key), member));
            container(out, ['{', '}'], members, style, depth);
        }
    }
}

fn container<'a>(
    out: &mut String,
    [open, close]: [char; 2],
    entries: impl Iterator<Item = (Option<&'a String>, &'a Json)>,
    style: Style,
    depth: usize,
) {
    let new_line = |out: &mut String, depth: usize| {
        if style == Style::Indented {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", depth));
        }
    };
    out.push(open);
    let mut empty = true;
    for (key, entry) in entries {
        if !std::mem::take(&mut empty) {
            out.push(',');
        }
        new_line(out, depth + 1);
        if let Some(key) = key {
            string(out, key, style);
            out.push_str(if style == Style::Indented { ": " } else { ":" });
        }
        value(out, entry, style, depth + 1);
    }
    if !empty {
        new_line(out, depth);
    }
    out.push(close);
}

fn string(out: &mut String, text: &str, style: Style) {
    let escape = |out: &mut String, unit: u16| {
        let _ = write!(out, "\\u{unit:04x}");
    };
    out.push('"');
    if text
        .bytes()
        .all(|byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\')
    {
        out.push_str(text);
    } else {
        for character in surrogate::characters(text) {
            match character {
                Ok('"') => out.push_str("\\\""),
                Ok('\\') => out.push_str("\\\\"),
                Ok('\n') => out.push_str("\\n"),
                Ok('\r') => out.push_str("\\r"),
                Ok('\t') => out.push_str("\\t"),
                Ok(other) if other < ' ' || (style == Style::Ascii && !other.is_ascii()) => {
                    other
                        .encode_utf16(&mut [0; 2])
                        .iter()
                        .for_each(|unit| escape(out, *unit));
                }
                Ok(other) => out.push(other),
                Err(lone) => escape(out, lone),
            }
        }
    }
    out.push('"');
}
