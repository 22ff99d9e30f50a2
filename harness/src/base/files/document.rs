//! A JSON or YAML file as an exact value that remembers its lines.

use super::{Field, Source, yaml};
use crate::base::error::{Error, Place, Result};
use crate::base::json;
use crate::base::json::{Json, pointer};
use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

pub(super) type Lines = HashMap<String, usize>;

#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub source: Source,
    pub value: Json,
    /// Lines are wanted only for messages, so they are found by reading the text again.
    lines: OnceLock<Lines>,
    find_lines: fn(&Source) -> Lines,
}

impl Document {
    /// YAML, unless the name ends in `.json`.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(Source::read(path)?)
    }

    pub fn parse(source: Source) -> Result<Self> {
        // JSON is tried first under any name, since YAML parsers refuse its tabs and surrogate pairs.
        if source.name.to_ascii_lowercase().ends_with(".json") || json::parse(&*source.text).is_ok()
        {
            return Self::json(source);
        }
        let value = yaml::parse(&source)?;
        Ok(Self::new(source, value, yaml::lines))
    }

    pub fn json(source: Source) -> Result<Self> {
        match json::parse_noting_duplicates(source.text.as_bytes()) {
            Ok((value, None)) => Ok(Self::new(source, value, json_lines)),
            Ok((_, Some(duplicate))) => Err(source.error(
                source.line_at(duplicate.offset),
                format!("duplicate key `{}`", duplicate.key),
            )),
            Err(error) => Err(explain(&source, &error)),
        }
    }

    pub fn new(source: Source, value: Json, find_lines: fn(&Source) -> Lines) -> Self {
        Self {
            source,
            value,
            lines: OnceLock::new(),
            find_lines,
        }
    }

    pub fn root(&self) -> Field<'_> {
        Field::root(self)
    }

    /// The line of the value at `pointer`, or else of the nearest value that holds it.
    pub fn line_of(&self, pointer: &str) -> usize {
        let lines = self.lines.get_or_init(|| (self.find_lines)(&self.source));
        let mut outwards = std::iter::successors(Some(pointer), |at| pointer::parent(at));
        outwards.find_map(|at| lines.get(at).copied()).unwrap_or(1)
    }

    pub fn place(&self, pointer: &str) -> Place {
        Place {
            file: self.source.name.clone(),
            line: Some(self.line_of(pointer)),
            quoted: String::new(),
        }
    }

    pub fn error(&self, pointer: &str, message: impl AsRef<str>) -> Error {
        self.source.error(self.line_of(pointer), message)
    }
}

fn json_lines(source: &Source) -> Lines {
    let ends: Vec<usize> = memchr::memchr_iter(b'\n', source.text.as_bytes()).collect();
    let line = |offset: usize| ends.partition_point(|end| *end < offset) + 1;
    json::offsets(&source.text)
        .into_iter()
        .map(|(at, offset)| (at, line(offset)))
        .collect()
}

/// Names the likely cause of a syntax error, in the terms of whoever saved the file.
fn explain(source: &Source, error: &json::ParseError) -> Error {
    let text = &*source.text;
    let line = source.line_at(error.offset);
    let (before, rest) = text.split_at(text.floor_char_boundary(error.offset));
    let first_line = source.line_at(text.len() - text.trim_start().len());
    let later_json = text
        .match_indices('\n')
        .take(200)
        .map(|(end, _)| end + 1)
        .find(|start| {
            text[*start..].starts_with(['{', '['])
                && source.line_at(*start) > first_line
                && json::parse(&text[*start..]).is_ok()
        });
    let cause = if text.trim().is_empty() {
        "the file is empty".to_owned()
    } else if error.is_too_deep() {
        format!("the JSON is {error}")
    } else if let Some(start) = later_json {
        let message = format!(
            "there is other text, such as log lines, above the JSON on line {}; remove it",
            source.line_at(start)
        );
        return source.error(first_line, message);
    } else if rest.starts_with(['“', '”', '‘', '’']) {
        "curly quotes are not JSON; use straight double quotes (\")".to_owned()
    } else if rest.starts_with('\'') {
        "JSON strings take double quotes, not single ones".to_owned()
    } else if rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#') {
        "JSON has no comments; remove this one".to_owned()
    } else if rest.starts_with(['}', ']']) && before.trim_end().ends_with(',') {
        "JSON allows no comma before a closing bracket".to_owned()
    } else if let Some(odd) = rest
        .chars()
        .next()
        .filter(|next| !next.is_ascii() && !next.is_alphanumeric())
    {
        format!(
            "invalid JSON: the character U+{:04X} cannot stand outside a string",
            u32::from(odd)
        )
    } else if rest.trim().is_empty() {
        format!("the JSON is cut short: {error}")
    } else {
        return source
            .paste_error(line)
            .unwrap_or_else(|| source.error(line, format!("invalid JSON: {error}")));
    };
    source.error(line, cause)
}
