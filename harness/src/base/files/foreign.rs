//! TOML, and JSON with comments, as documents.

use super::source::LineNumbers;
use super::{Document, Source, explain};
use crate::base::error::Result;
use crate::base::json::{Json, Map, pointer};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions};
use toml::de::{DeTable, DeValue};

impl Document {
    pub fn toml(source: Source) -> Result<Self> {
        let value = match DeTable::parse(&source.text) {
            Ok(table) => convert(&DeValue::Table(table.into_inner())),
            Err(error) => return Err(explain::toml(&source, &error)),
        };
        Ok(Self::new(source, value, toml_lines))
    }

    /// Comments and trailing commas are blanked out, which keeps every line where it was.
    pub fn json_with_comments(source: Source) -> Result<Self> {
        let collect = CollectOptions {
            comments: CommentCollectionStrategy::Off,
            tokens: true,
        };
        let parsed = jsonc_parser::parse_to_ast(&source.text, &collect, &ParseOptions::default());
        let Some(tokens) = parsed.ok().and_then(|parsed| parsed.tokens) else {
            return Self::json(source);
        };
        let mut plain = String::with_capacity(source.text.len());
        let mut copied = 0;
        for (position, token) in tokens.iter().enumerate() {
            let is_last_inside = tokens
                .get(position + 1)
                .is_some_and(|next| matches!(next.token, Token::CloseBrace | Token::CloseBracket));
            if token.token == Token::Comma && is_last_inside {
                continue;
            }
            let skipped = &source.text[copied..token.range.start];
            plain.extend(skipped.chars().map(blank));
            plain.push_str(&source.text[token.range.start..token.range.end]);
            copied = token.range.end;
        }
        Self::json(Source {
            name: source.name.clone(),
            text: plain.into(),
        })
    }
}

fn blank(character: char) -> char {
    if character == '\n' { '\n' } else { ' ' }
}

fn convert(value: &DeValue<'_>) -> Json {
    match value {
        DeValue::String(text) => Json::from(&**text),
        DeValue::Integer(whole) => i128::from_str_radix(whole.as_str(), whole.radix())
            .ok()
            .into(),
        DeValue::Float(fraction) => fraction.as_str().parse::<f64>().ok().into(),
        DeValue::Boolean(flag) => Json::Bool(*flag),
        // TOML reads an unquoted 2025-06-18 as a date, where the user means text.
        DeValue::Datetime(date) => date.to_string().into(),
        DeValue::Array(items) => items.iter().map(|item| convert(item.get_ref())).collect(),
        DeValue::Table(table) => table
            .iter()
            .map(|(key, member)| (key.get_ref().to_string(), convert(member.get_ref())))
            .collect::<Map>()
            .into(),
    }
}

fn toml_lines(source: &Source) -> LineNumbers {
    let mut lines = LineNumbers::new();
    if let Ok(table) = DeTable::parse(&source.text) {
        note_lines(&DeValue::Table(table.into_inner()), "", source, &mut lines);
    }
    lines
}

/// Notes the line of everything inside `value`, whose pointer is `at`.
fn note_lines(value: &DeValue<'_>, at: &str, source: &Source, lines: &mut LineNumbers) {
    match value {
        DeValue::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                let inner = pointer::join(at, index);
                note_lines(item.get_ref(), &inner, source, lines);
                lines.insert(inner, source.line_at(item.span().start));
            }
        }
        DeValue::Table(table) => {
            for (key, member) in table {
                let inner = pointer::join(at, key.get_ref());
                note_lines(member.get_ref(), &inner, source, lines);
                lines.insert(inner, source.line_at(key.span().start));
            }
        }
        _ => {}
    }
}
