//! Text to exact values, on hifijson's lexer.

use super::{Json, Map, Number, pointer, surrogate};
use crate::base::limits::{MAX_DEPTH, TooManyValues, ValueCount};
use hifijson::escape::{Error as EscapeError, Lex as _};
use hifijson::num::LexWrite as _;
use hifijson::str::{Error as StringError, LexWrite as _};
use hifijson::token::{Expect, Lex as _};
use hifijson::{Error, Read as _, SliceLexer};
use std::collections::HashMap;
use std::fmt;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct ParseError {
    /// In bytes from the start of the text.
    pub offset: usize,
    problem: ParseProblem,
}

#[derive(Debug, PartialEq, Eq)]
enum ParseProblem {
    Syntax(Error),
    TooDeep,
    TooManyValues,
}

impl<E: Into<Error>> From<E> for ParseProblem {
    fn from(error: E) -> Self {
        Self::Syntax(error.into())
    }
}

impl ParseError {
    pub fn is_too_deep(&self) -> bool {
        self.problem == ParseProblem::TooDeep
    }

    pub fn has_too_many_values(&self) -> bool {
        self.problem == ParseProblem::TooManyValues
    }

    /// Whether the text may well be JSON, but was not read to its end.
    pub fn is_past_a_limit(&self) -> bool {
        self.is_too_deep() || self.has_too_many_values()
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.problem {
            ParseProblem::TooDeep => write!(
                formatter,
                "nested deeper than the limit of {MAX_DEPTH} levels"
            ),
            ParseProblem::TooManyValues => TooManyValues.fmt(formatter),
            ParseProblem::Syntax(Error::Str(StringError::Utf8(_))) => {
                formatter.write_str("invalid UTF-8 in a string")
            }
            ParseProblem::Syntax(other) => other.fmt(formatter),
        }
    }
}

/// A key that its object already had. The later value is the one kept.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Duplicate {
    pub key: String,
    pub offset: usize,
}

/// Where a text comes from, which decides how to read what looks like a lone [`surrogate`].
#[derive(Clone, Copy)]
enum TextOrigin {
    /// A file or a connection. Every character stands for itself.
    Outside,
    /// A string that we hold, or something that we wrote.
    Held,
}

/// For JSON in a string, and JSON that we wrote.
pub(crate) fn parse(text: impl AsRef<[u8]>) -> Result<Json, ParseError> {
    parse_whole(text.as_ref(), TextOrigin::Held).map(|(value, _)| value)
}

/// For a message or a file. Also returns the first duplicate key.
pub(crate) fn parse_noting_duplicates(
    text: &[u8],
) -> Result<(Json, Option<Duplicate>), ParseError> {
    parse_whole(text, TextOrigin::Outside)
}

fn parse_whole(text: &[u8], origin: TextOrigin) -> Result<(Json, Option<Duplicate>), ParseError> {
    let mut parser = Parser::new(text, origin);
    let mut lexer = SliceLexer::new(text);
    let parsed = lexer.exactly_one(SliceLexer::ws_peek, |next, lexer| {
        parser.value(next, lexer, 0)
    });
    match parsed {
        Ok(value) => Ok((value, parser.duplicate)),
        Err(problem) => Err(ParseError {
            offset: parser.offset(&lexer),
            problem,
        }),
    }
}

/// The value that `text` starts with, and the number of bytes that it takes.
pub(crate) fn parse_prefix(text: &str) -> Result<(Json, usize), ParseError> {
    let mut parser = Parser::new(text.as_bytes(), TextOrigin::Held);
    let mut lexer = SliceLexer::new(text.as_bytes());
    let parsed = parser.next_value(&mut lexer, 0);
    let offset = parser.offset(&lexer);
    match parsed {
        Ok(value) => Ok((value, offset)),
        Err(problem) => Err(ParseError { offset, problem }),
    }
}

/// Where each member and item starts, by pointer.
pub(crate) fn offsets(text: &str) -> HashMap<String, usize> {
    let mut parser = Parser::new(text.as_bytes(), TextOrigin::Outside);
    parser.positions = Some(Positions::default());
    // After a syntax error, the offsets up to it are still right.
    let _ = parser.next_value(&mut SliceLexer::new(text.as_bytes()), 0);
    parser.positions.unwrap_or_default().offsets
}

#[derive(Default)]
struct Positions {
    /// The pointer of the value that is being read.
    current: String,
    offsets: HashMap<String, usize>,
}

struct Parser {
    /// Of the whole text, in bytes.
    length: usize,
    origin: TextOrigin,
    count: ValueCount,
    /// The length of the keys above the value that is being read.
    pointer_bytes: usize,
    duplicate: Option<Duplicate>,
    /// Kept only for [`offsets`].
    positions: Option<Positions>,
    /// The entries of the open containers, so that each is allocated once and at its exact size.
    items: Vec<Json>,
    members: Vec<ParsedMember>,
}

struct ParsedMember {
    key: String,
    value: Json,
    /// Where the key starts.
    offset: usize,
}

impl Parser {
    fn new(text: &[u8], origin: TextOrigin) -> Self {
        Self {
            length: text.len(),
            origin,
            count: ValueCount::default(),
            pointer_bytes: 0,
            duplicate: None,
            positions: None,
            items: Vec::new(),
            members: Vec::new(),
        }
    }

    fn offset(&self, lexer: &SliceLexer<'_>) -> usize {
        self.length - lexer.as_slice().len()
    }

    fn count(&mut self, values: usize, lexer: &SliceLexer<'_>) -> Result<(), ParseProblem> {
        let counted = self.count.add(values, self.offset(lexer));
        counted.map_err(|TooManyValues| ParseProblem::TooManyValues)
    }

    fn next_value(
        &mut self,
        lexer: &mut SliceLexer<'_>,
        depth: usize,
    ) -> Result<Json, ParseProblem> {
        let next = lexer.ws_peek().ok_or(Expect::Value)?;
        self.value(next, lexer, depth)
    }

    fn value(
        &mut self,
        next: u8,
        lexer: &mut SliceLexer<'_>,
        depth: usize,
    ) -> Result<Json, ParseProblem> {
        self.count(ValueCount::weight(self.pointer_bytes + depth), lexer)?;
        match next {
            b'n' | b't' | b'f' => Ok(lexer.null_or_bool().ok_or(Expect::Value)?.into()),
            b'0'..=b'9' | b'-' => {
                let (spelling, _) = lexer.num_string().validated()?;
                Ok(Json::Number(Number::from_valid(spelling)))
            }
            b'"' => Ok(Json::String(string(lexer.discarded(), self.origin)?)),
            b'[' | b'{' if depth == MAX_DEPTH => Err(ParseProblem::TooDeep),
            b'[' => self.array(lexer.discarded(), depth + 1),
            b'{' => self.object(lexer.discarded(), depth + 1),
            _ => Err(Expect::Value.into()),
        }
    }

    fn array(&mut self, lexer: &mut SliceLexer<'_>, depth: usize) -> Result<Json, ParseProblem> {
        let first = self.items.len();
        lexer.seq(b']', SliceLexer::ws_peek, |_, lexer| {
            let start = self.offset(lexer);
            let index = self.items.len() - first;
            let item = self.child(&index, start, lexer, depth)?;
            self.items.push(item);
            Ok::<_, ParseProblem>(())
        })?;
        Ok(Json::Array(self.items.drain(first..).collect()))
    }

    fn object(&mut self, lexer: &mut SliceLexer<'_>, depth: usize) -> Result<Json, ParseProblem> {
        let first = self.members.len();
        lexer.seq(b'}', SliceLexer::ws_peek, |next, lexer| {
            let offset = self.offset(lexer);
            lexer.expect(|_| Some(next), b'"').ok_or(Expect::String)?;
            let key = string(lexer, self.origin)?;
            lexer
                .expect(SliceLexer::ws_peek, b':')
                .ok_or(Expect::Colon)?;
            self.count(1, lexer)?;
            self.pointer_bytes += key.len();
            let value = self.child(&key, offset, lexer, depth)?;
            self.pointer_bytes -= key.len();
            self.members.push(ParsedMember { key, value, offset });
            Ok::<_, ParseProblem>(())
        })?;
        Ok(self.take_members(first).into())
    }

    /// Takes the members from position `first` on, and notes a key that comes twice.
    fn take_members(&mut self, first: usize) -> Map {
        let count = self.members.len() - first;
        let mut members = Map::with_capacity_and_hasher(count, Default::default());
        for ParsedMember { key, value, offset } in self.members.drain(first..) {
            let (index, replaced) = members.insert_full(key, value);
            if replaced.is_some()
                && self.duplicate.is_none()
                && let Some((key, _)) = members.get_index(index)
            {
                self.duplicate = Some(Duplicate {
                    key: key.clone(),
                    offset,
                });
            }
        }
        members
    }

    /// Reads an item or a member's value. `token` is its index or key.
    fn child(
        &mut self,
        token: &dyn fmt::Display,
        start: usize,
        lexer: &mut SliceLexer<'_>,
        depth: usize,
    ) -> Result<Json, ParseProblem> {
        let Some(positions) = &mut self.positions else {
            return self.next_value(lexer, depth);
        };
        let parent = positions.current.len();
        pointer::push(&mut positions.current, &token.to_string());
        positions.offsets.insert(positions.current.clone(), start);
        let value = self.next_value(lexer, depth);
        if let Some(positions) = &mut self.positions {
            positions.current.truncate(parent);
        }
        value
    }
}

/// Reads a string whose opening quote has been taken.
fn string(lexer: &mut SliceLexer<'_>, origin: TextOrigin) -> Result<String, StringError> {
    lexer.str_fold(
        String::new(),
        |bytes, text| {
            let piece = str::from_utf8(bytes).map_err(StringError::Utf8)?;
            match origin {
                TextOrigin::Outside => surrogate::push_plain(text, piece),
                TextOrigin::Held => surrogate::push_held(text, piece),
            }
            Ok(())
        },
        escape,
    )
}

/// Reads an escape whose backslash has been taken.
fn escape(lexer: &mut SliceLexer<'_>, text: &mut String) -> Result<(), StringError> {
    match lexer.take_next().ok_or(EscapeError::Eof)? {
        b'u' => {
            // A run of `\u` escapes is read as one, so that surrogate pairs stay together.
            let mut units = vec![lexer.hex::<u16>()?];
            while lexer.strip_prefix(b"\\u") {
                units.push(lexer.hex()?);
            }
            surrogate::push_units(text, units);
        }
        letter => text.push(lexer.escape(letter)?),
    }
    Ok(())
}
