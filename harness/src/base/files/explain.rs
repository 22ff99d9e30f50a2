//! Names the likely cause of a syntax error, in the terms of whoever saved the file.

use super::Source;
use crate::base::error::Error;
use crate::base::json::{self, ParseError};
use saphyr_parser::ScanError;

pub(super) const CURLY_QUOTES: [char; 4] = ['“', '”', '‘', '’'];
const CURLY_IN_YAML: &str = "curly quotes are not quotes in YAML";
const CURLY_IN_YAML_FIX: &str = "use straight ones, around them too if they are meant";
const BACKSLASH_FIX: &str =
    "a backslash starts an escape inside double quotes, so use single quotes";
/// How far down a file is searched for JSON that stands below other text.
const MOST_LINES_ABOVE_JSON: usize = 200;

pub(super) fn json(source: &Source, error: &ParseError) -> Error {
    let text = &*source.text;
    let line = source.line_at(error.offset);
    if text.trim().is_empty() {
        return source.error(line, "the file is empty");
    }
    if error.is_past_a_limit() {
        return source.error(line, format!("the JSON is {error}"));
    }
    text_above_json(source)
        .or_else(|| json_mistake(source, error))
        .or_else(|| left_by_pasting(source, line))
        .unwrap_or_else(|| source.error(line, format!("invalid JSON: {error}")))
}

fn text_above_json(source: &Source) -> Option<Error> {
    let text = &*source.text;
    let first_line = source.line_at(text.len() - text.trim_start().len());
    let mut line_starts = text
        .match_indices('\n')
        .take(MOST_LINES_ABOVE_JSON)
        .map(|(end, _)| end + 1);
    let json_start = line_starts.find(|start| {
        text[*start..].starts_with(['{', '['])
            && source.line_at(*start) > first_line
            && json::parse(&text[*start..]).is_ok()
    })?;
    let json_line = source.line_at(json_start);
    let problem =
        format!("there is other text, such as log lines, above the JSON on line {json_line}");
    Some(source.error(first_line, problem).with_fix("remove it"))
}

/// A common mistake, told by the text at which the parser stopped.
fn json_mistake(source: &Source, error: &ParseError) -> Option<Error> {
    let line = source.line_at(error.offset);
    let (before, rest) = source
        .text
        .split_at(source.text.floor_char_boundary(error.offset));
    let mistake = if rest.starts_with(CURLY_QUOTES) {
        source
            .error(line, "curly quotes are not JSON")
            .with_fix("use straight double quotes (\")")
    } else if rest.starts_with('\'') {
        source.error(line, "JSON strings take double quotes, not single ones")
    } else if rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#') {
        source
            .error(line, "JSON has no comments")
            .with_fix("remove this one")
    } else if rest.starts_with(['}', ']']) && before.trim_end().ends_with(',') {
        source.error(line, "JSON allows no comma before a closing bracket")
    } else if let Some(next) = rest.chars().next()
        && !next.is_ascii()
        && !next.is_alphanumeric()
    {
        let code = u32::from(next);
        let problem = format!("the character U+{code:04X} cannot stand outside a string");
        source.error(line, format!("invalid JSON: {problem}"))
    } else if rest.trim().is_empty() {
        source.error(line, format!("the JSON is cut short: {error}"))
    } else {
        return None;
    };
    Some(mistake)
}

pub(super) fn yaml(source: &Source, error: &ScanError) -> Error {
    let line = error.marker().line();
    for near in [line, line + 1] {
        if source.line(near).trim_start_matches(' ').starts_with('\t') {
            return source.error(near, "YAML is indented with spaces, not tabs");
        }
    }
    if let Some(pasted) = left_by_pasting(source, line) {
        return pasted;
    }
    let text = source.line(line);
    let text_above = source.line(line.saturating_sub(1));
    // The parser's errors have no kinds, only words.
    let is_bad_escape = error.info().contains("escape") || error.info().contains("hexadecimal");
    let invalid = source.error(line, format!("invalid YAML: {}", error.info()));
    if text.contains(CURLY_QUOTES) {
        invalid.with_fix(format!("{CURLY_IN_YAML}; {CURLY_IN_YAML_FIX}"))
    } else if is_bad_escape {
        invalid.with_fix(BACKSLASH_FIX)
    } else if text.contains(" ${") || text.contains("[${") {
        invalid.with_fix("inside { } or [ ], put a `${name}` in quotes")
    } else if text.contains(": #") || text_above.contains(": #") {
        invalid.with_fix("`#` starts a comment, so put a value that begins with it in quotes")
    } else {
        invalid
    }
}

/// For a key or value such as `“a”`, which is valid YAML with the quotes as part of the text.
pub(super) fn curly_quotes_in_yaml(source: &Source, line: usize) -> Error {
    source
        .error(line, CURLY_IN_YAML)
        .with_fix(CURLY_IN_YAML_FIX)
}

pub(super) fn toml(source: &Source, error: &toml::de::Error) -> Error {
    let line = source.line_at(error.span().unwrap_or_default().start);
    if let Some(pasted) = left_by_pasting(source, line) {
        return pasted;
    }
    let text = source.line(line);
    let invalid = source.error(line, format!("invalid TOML: {}", error.message()));
    if text.contains(CURLY_QUOTES) {
        invalid.with_fix("use straight quotes, not curly quotes")
    } else if text.contains('\\') {
        invalid.with_fix(BACKSLASH_FIX)
    } else {
        invalid
    }
}

/// Looks on a line and the one above it for what pasting from a web page or a chat leaves behind.
fn left_by_pasting(source: &Source, line: usize) -> Option<Error> {
    let line_above = line.saturating_sub(1).max(1);
    for near in [line, line_above] {
        let text = source.line(near);
        if text.starts_with("```") {
            let fence = source.error(near, "this is a Markdown fence");
            return Some(fence.with_fix("remove it and the closing one"));
        }
        if let Some(space) = text
            .chars()
            .find(|character| character.is_whitespace() && !character.is_ascii())
        {
            let problem = format!("U+{:04X} is not a plain space", u32::from(space));
            return Some(source.error(near, problem).with_fix("replace it with one"));
        }
    }
    None
}
