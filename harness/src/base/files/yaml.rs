//! YAML 1.2 to exact values. Forms that readers disagree on are refused, never guessed.

use super::Source;
use super::document::Lines;
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::json::{Json, Map, pointer};
use crate::base::limits::MAX_DEPTH;
use saphyr_parser::{Event, Parser, ScalarStyle, ScanError, Span, StrInput, Tag};
use std::collections::HashMap;

/// Aliases may copy this much in all, which stops those that multiply.
const MOST_ALIASED_BYTES: usize = 8 << 20;

pub(super) fn parse(source: &Source) -> Result<Json> {
    Reader::new(source, None).document()
}

pub(super) fn lines(source: &Source) -> Lines {
    let mut reader = Reader::new(source, Some(Lines::new()));
    let _ = reader.document();
    reader.lines.unwrap_or_default()
}

struct Reader<'a> {
    source: &'a Source,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Json>,
    aliased_bytes: usize,
    lines: Option<Lines>,
    pointer: String,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source, lines: Option<Lines>) -> Self {
        let parser = Parser::new_from_str(&source.text);
        Self {
            source,
            parser,
            anchors: HashMap::new(),
            aliased_bytes: 0,
            lines,
            pointer: String::new(),
        }
    }

    fn document(&mut self) -> Result<Json> {
        let mut document = Json::Null;
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(document),
                (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
                (event, span) => match self.value(event, span, 0)? {
                    Json::Null => {}
                    value if document.is_null() => document = value,
                    _ => {
                        return Err(self.error(
                            span,
                            "a file holds one YAML document; remove the `---` above",
                        ));
                    }
                },
            }
        }
    }

    fn next(&mut self) -> Result<(Event<'a>, Span)> {
        match self.parser.next_event() {
            Some(event) => event.map_err(|error| explain(self.source, &error)),
            None => Ok((Event::StreamEnd, Span::default())),
        }
    }

    fn error(&self, span: Span, message: impl AsRef<str>) -> Error {
        self.source.error(span.start.line(), message)
    }

    fn value(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Json> {
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => (
                scalar(&text, style, tag.as_deref())
                    .map_err(|problem| self.error(span, problem))?,
                anchor,
            ),
            Event::Alias(anchor) => return self.alias(anchor, span, depth),
            _ if depth == MAX_DEPTH => return Err(self.too_deep(span)),
            Event::SequenceStart(_, Some(tag)) | Event::MappingStart(_, Some(tag))
                if !tag.is_yaml_core_schema() =>
            {
                return Err(self.error(span, unsupported(&tag)));
            }
            Event::SequenceStart(anchor, _) => (self.sequence(depth + 1)?, anchor),
            Event::MappingStart(anchor, _) => (self.mapping(depth + 1)?, anchor),
            _ => return Err(self.error(span, "the YAML is cut short")),
        };
        if anchor != 0 {
            self.aliased_bytes += value.compact().len();
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn too_deep(&self, span: Span) -> Error {
        self.error(
            span,
            format!("nested deeper than the limit of {MAX_DEPTH} levels"),
        )
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Json> {
        let value = self
            .anchors
            .get(&anchor)
            .ok_or_else(|| self.error(span, "an alias cannot stand inside its own anchor"))?;
        if depth + depth_of(value) > MAX_DEPTH {
            return Err(self.too_deep(span));
        }
        self.aliased_bytes += value.compact().len();
        if self.aliased_bytes > MOST_ALIASED_BYTES {
            return Err(self.error(
                span,
                format!(
                    "aliases expand past the limit of {} MiB",
                    MOST_ALIASED_BYTES >> 20
                ),
            ));
        }
        Ok(value.clone())
    }

    fn child(
        &mut self,
        token: &dyn std::fmt::Display,
        start: Span,
        first: (Event<'a>, Span),
        depth: usize,
    ) -> Result<Json> {
        let parent = self.pointer.len();
        if let Some(lines) = &mut self.lines {
            pointer::push(&mut self.pointer, &token.to_string());
            lines.insert(self.pointer.clone(), start.start.line());
        }
        let value = self.value(first.0, first.1, depth);
        self.pointer.truncate(parent);
        value
    }

    fn sequence(&mut self, depth: usize) -> Result<Json> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(Json::Array(items)),
                (event, span) => {
                    items.push(self.child(&items.len(), span, (event, span), depth)?)
                }
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Json> {
        let (mut members, mut merged) = (Map::default(), Vec::new());
        loop {
            let (key, plain, span) = match self.next()? {
                (Event::MappingEnd, _) => break,
                (Event::Scalar(key, style, ..), span) => {
                    (key.into_owned(), style == ScalarStyle::Plain, span)
                }
                (_, span) => {
                    return Err(self.error(
                        span,
                        "a key must be text; quote a value that starts with `{` or `[`",
                    ));
                }
            };
            if plain && key.starts_with(CURLY) {
                return Err(self.error(span, CURLY_QUOTES));
            }
            if members.contains_key(&key) {
                return Err(self.error(span, format!("duplicate key `{key}`")));
            }
            let first = self.next()?;
            if is_empty(&first) && self.has_only_a_hash_after(span) {
                return Err(self.error(
                    span,
                    format!(
                        "`#` starts a comment, so `{key}` has no value; put the value in quotes"
                    ),
                ));
            }
            match self.child(&key, span, first, depth)? {
                Json::Array(others) if plain && key == "<<" => {
                    merged.extend(others.into_iter().map(|other| (other, span)))
                }
                other if plain && key == "<<" => merged.push((other, span)),
                value => drop(members.insert(key, value)),
            }
        }
        for (other, span) in merged {
            let Json::Object(other) = other else {
                return Err(self.error(span, "`<<` merges mappings only"));
            };
            other
                .into_iter()
                .for_each(|(key, value)| _ = members.entry(key).or_insert(value));
        }
        Ok(members.into())
    }

    /// As in `$ref: #/a` or `colour: #fff`, which is meant as a value; `# remark` is not.
    fn has_only_a_hash_after(&self, key: Span) -> bool {
        let rest: String = self
            .source
            .line(key.end.line())
            .chars()
            .skip(key.end.col())
            .collect();
        let value = rest.trim_start().trim_start_matches(':').trim();
        value.starts_with('#') && !value.starts_with("# ")
    }
}

fn is_empty((event, span): &(Event<'_>, Span)) -> bool {
    matches!(event, Event::Scalar(text, ScalarStyle::Plain, ..) if text.is_empty() || (text == "~" && span.is_empty()))
}

fn depth_of(value: &Json) -> usize {
    let inner = value
        .items()
        .iter()
        .chain(value.members().map(|(_, member)| member));
    usize::from(matches!(value, Json::Array(_) | Json::Object(_)))
        + inner.map(depth_of).max().unwrap_or(0)
}

const CURLY: [char; 4] = ['“', '”', '‘', '’'];
const CURLY_QUOTES: &str =
    "curly quotes are not quotes in YAML; use straight ones, around them too if they are meant";

fn unsupported(tag: &Tag) -> String {
    format!(
        "the tag `!{}` is not supported; quote a value that starts with `!`",
        tag.suffix
    )
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Json, String> {
    match tag {
        Some(tag) if tag.is_yaml_core_schema() && tag.suffix == "str" => return Ok(text.into()),
        Some(tag) => return Err(unsupported(tag)),
        None if style != ScalarStyle::Plain => return Ok(text.into()),
        None => {}
    }
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Json::Null,
        "true" | "True" | "TRUE" => Json::Bool(true),
        "false" | "False" | "FALSE" => Json::Bool(false),
        _ if text.starts_with(CURLY) => return Err(CURLY_QUOTES.to_owned()),
        _ if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => {
            text.into()
        }
        _ => match json::parse(text) {
            Ok(number) => number,
            Err(_) if is_foreign_number(text) => {
                return Err(format!(
                    "`{text}` is ambiguous: write a number as JSON does, or quote it to mean text"
                ));
            }
            Err(_) => text.into(),
        },
    })
}

/// What YAML reads as a number and JSON does not: `010`, `0x1F`, `+1`, `.5`, `1.`, `.inf`.
fn is_foreign_number(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let radix = |prefix, radix| {
        unsigned
            .strip_prefix(prefix)
            .is_some_and(|digits| u128::from_str_radix(digits, radix).is_ok())
    };
    (unsigned.contains(|c: char| c.is_ascii_digit()) && unsigned.parse::<f64>().is_ok())
        || radix("0x", 16)
        || radix("0o", 8)
        || [".inf", ".nan"].contains(&unsigned.to_ascii_lowercase().as_str())
}

fn explain(source: &Source, error: &ScanError) -> Error {
    let number = error.marker().line();
    let indented_by_tab = |line: usize| source.line(line).trim_start_matches(' ').starts_with('\t');
    if let Some(line) = [number, number + 1]
        .into_iter()
        .find(|line| indented_by_tab(*line))
    {
        return source.error(line, "YAML is indented with spaces, not tabs");
    }
    let line = source.line(number);
    let hint = if line.contains(CURLY) {
        format!("; {CURLY_QUOTES}")
    } else if error.info().contains("escape") || error.info().contains("hexadecimal") {
        "; a backslash starts an escape inside double quotes, so use single quotes".to_owned()
    } else if line.contains(" ${") || line.contains("[${") {
        "; inside { } or [ ], put a `${name}` in quotes".to_owned()
    } else if (number.saturating_sub(1)..=number).any(|near| source.line(near).contains(": #")) {
        "; `#` starts a comment, so put a value that begins with it in quotes".to_owned()
    } else {
        String::new()
    };
    source
        .paste_error(number)
        .unwrap_or_else(|| source.error(number, format!("invalid YAML: {}{hint}", error.info())))
}
