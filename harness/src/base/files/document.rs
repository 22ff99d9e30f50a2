//! A JSON or YAML file as an exact value that remembers its lines.

use super::source::LineNumbers;
use super::{Source, explain, yaml};
use crate::base::error::{Error, Place, Result};
use crate::base::json::{self, Json, pointer};
use std::path::Path;
use std::sync::OnceLock;

#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub source: Source,
    pub value: Json,
    /// Lines are wanted only for messages, so they are found by reading the text again.
    lines: OnceLock<LineNumbers>,
    find_lines: fn(&Source) -> LineNumbers,
}

impl Document {
    /// YAML, unless the name ends in `.json`.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(Source::read(path)?)
    }

    pub fn parse(source: Source) -> Result<Self> {
        let is_named_json = source.name.to_ascii_lowercase().ends_with(".json");
        // JSON is tried first under any name: YAML parsers refuse its tabs and surrogate pairs.
        if is_named_json || may_be_json(&source) {
            return Self::json(source);
        }
        let value = yaml::parse(&source)?;
        Ok(Self::new(source, value, yaml::lines))
    }

    pub fn json(source: Source) -> Result<Self> {
        match json::parse_noting_duplicates(source.text.as_bytes()) {
            Ok((value, None)) => Ok(Self::new(source, value, json_lines)),
            Ok((_, Some(duplicate))) => {
                let line = source.line_at(duplicate.offset);
                Err(source.error(line, format!("duplicate key `{}`", duplicate.key)))
            }
            Err(error) => Err(explain::json(&source, &error)),
        }
    }

    pub fn new(source: Source, value: Json, find_lines: fn(&Source) -> LineNumbers) -> Self {
        Self {
            source,
            value,
            lines: OnceLock::new(),
            find_lines,
        }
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

fn may_be_json(source: &Source) -> bool {
    let error = json::parse(&*source.text).err();
    error.is_none_or(|error| error.has_too_many_values())
}

fn json_lines(source: &Source) -> LineNumbers {
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', source.text.as_bytes()).collect();
    let mut lines = LineNumbers::new();
    for (at, offset) in json::offsets(&source.text) {
        let lines_above = line_ends.partition_point(|end| *end < offset);
        lines.insert(at, lines_above + 1);
    }
    lines
}
