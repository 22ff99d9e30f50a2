//! TOML, and JSON with comments, as documents.

use super::document::Lines;
use super::{Document, Source};
use crate::base::error::Result;
use crate::base::json::{Json, Map, pointer};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions};
use toml::de::{DeTable, DeValue};

impl Document {
    pub fn toml(source: Source) -> Result<Self> {
        let value = match DeTable::parse(&source.text) {
            Ok(table) => convert(&DeValue::Table(table.into_inner())),
            Err(error) => {
                let line = source.line_at(error.span().unwrap_or_default().start);
                let hint = match source.line(line) {
                    text if text.contains(['“', '”', '‘', '’']) => {
                        "; use straight quotes, not curly quotes"
                    }
                    text if text.contains('\\') => {
                        "; a backslash starts an escape inside double quotes, so use single quotes"
                    }
                    _ => "",
                };
                let invalid =
                    || source.error(line, format!("invalid TOML: {}{hint}", error.message()));
                return Err(source.paste_error(line).unwrap_or_else(invalid));
            }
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
            let closes = tokens
                .get(position + 1)
                .is_some_and(|next| matches!(next.token, Token::CloseBrace | Token::CloseBracket));
            if !(token.token == Token::Comma && closes) {
                plain.extend(
                    source.text[copied..token.range.start]
                        .chars()
                        .map(|skipped| if skipped == '\n' { '\n' } else { ' ' }),
                );
                plain.push_str(&source.text[token.range.start..token.range.end]);
                copied = token.range.end;
            }
        }
        Self::json(Source {
            name: source.name.clone(),
            text: plain.into(),
        })
    }
}

fn convert(value: &DeValue<'_>) -> Json {
    match value {
        DeValue::String(text) => Json::from(&**text),
        DeValue::Integer(whole) => i128::from_str_radix(whole.as_str(), whole.radix())
            .ok()
            .into(),
        DeValue::Float(fraction) => fraction.as_str().parse::<f64>().ok().into(),
        DeValue::Boolean(flag) => Json::Bool(*flag),
        // An unquoted revision is a date to TOML.
        DeValue::Datetime(date) => date.to_string().into(),
        DeValue::Array(items) => items.iter().map(|item| convert(item.get_ref())).collect(),
        DeValue::Table(table) => table
            .iter()
            .map(|(key, member)| (key.get_ref().to_string(), convert(member.get_ref())))
            .collect::<Map>()
            .into(),
    }
}

fn toml_lines(source: &Source) -> Lines {
    fn note(value: &DeValue<'_>, at: &str, source: &Source, lines: &mut Lines) {
        let items = value
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .map(|(index, item)| (pointer::join(at, index), item.span(), item));
        let members = value
            .as_table()
            .into_iter()
            .flatten()
            .map(|(key, member)| (pointer::join(at, key.get_ref()), key.span(), member));
        for (inner, span, child) in items.chain(members) {
            note(child.get_ref(), &inner, source, lines);
            lines.insert(inner, source.line_at(span.start));
        }
    }
    let mut lines = Lines::new();
    if let Ok(table) = DeTable::parse(&source.text) {
        note(&DeValue::Table(table.into_inner()), "", source, &mut lines);
    }
    lines
}
