//! YAML 1.2 to exact values. Forms that readers disagree on are refused, never guessed.

use super::cursor::TextCursor;
use super::explain::{self, CURLY_QUOTES};
use super::source::LineNumbers;
use super::{Source, scalar};
use crate::base::error::{Error, Result};
use crate::base::json::{Json, Map, pointer, surrogate};
use crate::base::limits::{MAX_DEPTH, MIB, ValueCount};
use saphyr_parser::{Event, Parser, ScalarStyle, Span, StrInput, Tag};
use std::collections::HashMap;
use std::fmt::Display;

/// Aliases may copy this much in all. Aliases of aliases could otherwise fill the memory.
const MOST_ALIASED_BYTES: usize = 8 * MIB;
/// The anchor that the parser gives to a value that has none.
const NO_ANCHOR: usize = 0;

pub(super) fn parse(source: &Source) -> Result<Json> {
    check_commas(source)?;
    YamlReader::new(source, None).document()
}

/// The parser can hold all of a `[...]` or `{...}` before it gives the first value in it, which
/// would be too late to count them. So the commas are counted first, wherever they stand.
fn check_commas(source: &Source) -> Result<()> {
    let mut count = ValueCount::default();
    for offset in memchr::memchr_iter(b',', source.text.as_bytes()) {
        if let Err(excess) = count.add(1, offset) {
            return Err(source.error(source.line_at(offset), format!("the YAML is {excess}")));
        }
    }
    Ok(())
}

pub(super) fn lines(source: &Source) -> LineNumbers {
    let mut reader = YamlReader::new(source, Some(LineNumbers::new()));
    // After an error, the lines up to it are still right.
    let _ = reader.document();
    reader.lines.unwrap_or_default()
}

struct YamlReader<'a> {
    source: &'a Source,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Json>,
    aliased_bytes: usize,
    count: ValueCount,
    cursor: TextCursor<'a>,
    /// Kept only for [`lines`].
    lines: Option<LineNumbers>,
    /// Of the value that is being read.
    pointer: String,
}

/// A key of a mapping.
struct YamlKey {
    text: String,
    is_unquoted: bool,
    span: Span,
}

impl YamlKey {
    /// `<<: *other` takes over the members of another mapping.
    fn is_merge(&self) -> bool {
        self.is_unquoted && self.text == "<<"
    }
}

impl<'a> YamlReader<'a> {
    fn new(source: &'a Source, lines: Option<LineNumbers>) -> Self {
        let parser = Parser::new_from_str(&source.text);
        Self {
            source,
            parser,
            anchors: HashMap::new(),
            aliased_bytes: 0,
            count: ValueCount::default(),
            cursor: TextCursor::new(&source.text),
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
                        let error = self.error(span, "a file holds one YAML document");
                        return Err(error.with_fix("remove the `---` above"));
                    }
                },
            }
        }
    }

    fn next(&mut self) -> Result<(Event<'a>, Span)> {
        match self.parser.next_event() {
            Some(event) => event.map_err(|error| explain::yaml(self.source, &error)),
            None => Ok((Event::StreamEnd, Span::default())),
        }
    }

    fn error(&self, span: Span, message: impl AsRef<str>) -> Error {
        self.source.error(span.start.line(), message)
    }

    fn too_deep(&self, span: Span) -> Error {
        self.error(
            span,
            format!("nested deeper than the limit of {MAX_DEPTH} levels"),
        )
    }

    fn unsupported(&self, tag: &Tag, span: Span) -> Error {
        self.error(span, format!("the tag `!{}` is not supported", tag.suffix))
            .with_fix("quote a value that starts with `!`")
    }

    /// Counts values that stand at the current pointer.
    fn count(&mut self, values: usize, span: Span) -> Result<()> {
        let weight = ValueCount::weight(self.pointer.len());
        let counted = self
            .count
            .add(values.saturating_mul(weight), span.end.index());
        counted.map_err(|excess| self.error(span, format!("the YAML is {excess}")))
    }

    /// A copy counts as it would if it were written out, long keys and all.
    fn count_copy(&mut self, copy: &Json, span: Span) -> Result<()> {
        let mut values = 0;
        copy.walk(&mut |at, _| values += ValueCount::weight(at.len()));
        self.count(values, span)
    }

    /// Reads the value that starts with `event`.
    fn value(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Json> {
        self.count(1, span)?;
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => (
                self.scalar(&surrogate::held(&text), style, tag.as_deref(), span)?,
                anchor,
            ),
            Event::Alias(anchor) => return self.alias(anchor, span, depth),
            _ if depth == MAX_DEPTH => return Err(self.too_deep(span)),
            Event::SequenceStart(_, Some(tag)) | Event::MappingStart(_, Some(tag))
                if !tag.is_yaml_core_schema() =>
            {
                return Err(self.unsupported(&tag, span));
            }
            Event::SequenceStart(anchor, _) => (self.sequence(depth + 1)?, anchor),
            Event::MappingStart(anchor, _) => (self.mapping(depth + 1)?, anchor),
            _ => return Err(self.error(span, "the YAML is cut short")),
        };
        if anchor != NO_ANCHOR {
            self.aliased_bytes += value.compact().len();
            self.count(value.size(), span)?;
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn scalar(
        &self,
        text: &str,
        style: ScalarStyle,
        tag: Option<&Tag>,
        span: Span,
    ) -> Result<Json> {
        match tag {
            Some(tag) if tag.is_yaml_core_schema() && tag.suffix == "str" => Ok(text.into()),
            Some(tag) => Err(self.unsupported(tag, span)),
            None if style == ScalarStyle::Plain => {
                scalar::unquoted(text, self.source, span.start.line())
            }
            None => Ok(text.into()),
        }
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Json> {
        let Some(value) = self.anchors.get(&anchor) else {
            return Err(self.error(span, "an alias cannot stand inside its own anchor"));
        };
        if depth + depth_of(value) > MAX_DEPTH {
            return Err(self.too_deep(span));
        }
        self.aliased_bytes += value.compact().len();
        if self.aliased_bytes > MOST_ALIASED_BYTES {
            let limit = MOST_ALIASED_BYTES / MIB;
            return Err(self.error(
                span,
                format!("aliases expand past the limit of {limit} MiB"),
            ));
        }
        let copy = value.clone();
        self.count_copy(&copy, span)?;
        Ok(copy)
    }

    /// Reads an item or a member's value. `token` is its index or key, which stands at `start`.
    fn child(
        &mut self,
        token: &dyn Display,
        start: Span,
        (event, span): (Event<'a>, Span),
        depth: usize,
    ) -> Result<Json> {
        let parent = self.pointer.len();
        pointer::push(&mut self.pointer, &token.to_string());
        if let Some(lines) = &mut self.lines {
            lines.insert(self.pointer.clone(), start.start.line());
        }
        let value = self.value(event, span, depth);
        self.pointer.truncate(parent);
        value
    }

    fn sequence(&mut self, depth: usize) -> Result<Json> {
        let mut items = Vec::new();
        loop {
            let (event, span) = self.next()?;
            if matches!(event, Event::SequenceEnd) {
                return Ok(Json::Array(items));
            }
            items.push(self.child(&items.len(), span, (event, span), depth)?);
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Json> {
        let mut members = Map::default();
        let mut to_merge = Vec::new();
        while let Some(key) = self.key()? {
            if members.contains_key(&key.text) {
                return Err(self.error(key.span, format!("duplicate key `{}`", key.text)));
            }
            self.count(1, key.span)?;
            let value = self.value_of(&key, depth)?;
            if !key.is_merge() {
                members.insert(key.text, value);
            } else if let Json::Array(others) = value {
                to_merge.extend(others.into_iter().map(|other| (other, key.span)));
            } else {
                to_merge.push((value, key.span));
            }
        }
        // Merging comes last, since a mapping's own members win wherever they stand.
        for (other, span) in to_merge {
            let Json::Object(other) = other else {
                return Err(self.error(span, "`<<` merges mappings only"));
            };
            for (key, value) in *other {
                members.entry(key).or_insert(value);
            }
        }
        Ok(members.into())
    }

    /// The next key, or `None` at the end of the mapping.
    fn key(&mut self) -> Result<Option<YamlKey>> {
        let (event, span) = self.next()?;
        match event {
            Event::MappingEnd => Ok(None),
            Event::Scalar(text, ScalarStyle::Plain, ..) if text.starts_with(CURLY_QUOTES) => Err(
                explain::curly_quotes_in_yaml(self.source, span.start.line()),
            ),
            Event::Scalar(text, style, ..) => Ok(Some(YamlKey {
                text: surrogate::held(&text),
                is_unquoted: style == ScalarStyle::Plain,
                span,
            })),
            _ => Err(self
                .error(span, "a key must be text")
                .with_fix("quote a value that starts with `{` or `[`")),
        }
    }

    fn value_of(&mut self, key: &YamlKey, depth: usize) -> Result<Json> {
        let (event, span) = self.next()?;
        if is_left_out(&event, span) && self.is_followed_by_hash(key) {
            let problem = format!("`#` starts a comment, so `{}` has no value", key.text);
            return Err(self
                .error(key.span, problem)
                .with_fix("put the value in quotes"));
        }
        self.child(&key.text, key.span, (event, span), depth)
    }

    /// As in `$ref: #/a` or `colour: #fff`, which is meant as a value; `# remark` is not.
    fn is_followed_by_hash(&mut self, key: &YamlKey) -> bool {
        let rest = self
            .cursor
            .advance_to(key.span.end.line(), key.span.end.col());
        let blanks = [' ', '\t'];
        let value = rest.trim_start_matches(blanks).trim_start_matches(':');
        let Some(comment) = value.trim_start_matches(blanks).strip_prefix('#') else {
            return false;
        };
        let words = comment.lines().next().unwrap_or_default().trim_end();
        !words.starts_with(' ')
    }
}

/// Whether no value was written. The parser then gives empty text, or a `~` that takes no room.
fn is_left_out(event: &Event<'_>, span: Span) -> bool {
    let Event::Scalar(text, ScalarStyle::Plain, ..) = event else {
        return false;
    };
    text.is_empty() || (text == "~" && span.is_empty())
}

fn depth_of(value: &Json) -> usize {
    match value {
        Json::Array(items) => 1 + items.iter().map(depth_of).max().unwrap_or(0),
        Json::Object(members) => 1 + members.values().map(depth_of).max().unwrap_or(0),
        _ => 0,
    }
}
