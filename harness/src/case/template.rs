//! `${name}` in the strings of a case.
//!
//! Where `n` is the number 1, `"${n}"` gives that number and `"#${n}"` the text `#1`.
//! `${$}` is a dollar sign, so `"${$}{n}"` gives the text `${n}`.

use crate::base::json::{Json, Map, path};
use crate::base::limits::MESSAGE_BYTES;
use std::cell::Cell;

#[derive(Debug, PartialEq, Eq)]
enum Piece<'a> {
    Text(&'a str),
    Name(&'a str),
}

fn pieces(template: &str) -> Result<Vec<Piece<'_>>, String> {
    let mut pieces = Vec::new();
    let mut rest = template;
    while let Some((text, opened)) = rest.split_once("${") {
        let (name, after) = opened
            .split_once('}')
            .ok_or("`${` is never closed; write `${$}{` to mean it literally")?;
        if !text.is_empty() {
            pieces.push(Piece::Text(text));
        }
        pieces.push(if name == "$" {
            Piece::Text("$")
        } else {
            Piece::Name(name)
        });
        rest = after;
    }
    if !rest.is_empty() {
        pieces.push(Piece::Text(rest));
    }
    Ok(pieces)
}

/// The names that a string uses.
pub(crate) fn names(template: &str) -> Result<Vec<&str>, String> {
    let mut names = Vec::new();
    for piece in pieces(template)? {
        if let Piece::Name(name) = piece {
            names.push(name);
        }
    }
    Ok(names)
}

/// Whether any string or key inside `value` uses the name.
pub(crate) fn uses(value: &Json, name: &str) -> bool {
    uses_any(value, &|used| used == name)
}

/// As [`uses`], for any name that `fits` accepts.
pub(crate) fn uses_any(value: &Json, fits: &dyn Fn(&str) -> bool) -> bool {
    let text_uses = |text: &str| names(text).is_ok_and(|names| names.into_iter().any(fits));
    match value {
        Json::String(text) => text_uses(text),
        Json::Array(items) => items.iter().any(|item| uses_any(item, fits)),
        Json::Object(members) => members
            .iter()
            .any(|(key, member)| text_uses(key) || uses_any(member, fits)),
        _ => false,
    }
}

/// `value` as a template that expands to itself.
pub(crate) fn literal(value: &Json) -> Json {
    match value {
        Json::String(text) => escape(text).into(),
        Json::Array(items) => items.iter().map(literal).collect(),
        Json::Object(members) => members
            .iter()
            .map(|(key, member)| (escape(key), literal(member)))
            .collect::<Map>()
            .into(),
        other => other.clone(),
    }
}

/// `text` as a template that expands to itself.
pub(crate) fn escape(text: &str) -> String {
    text.replace("${", "${$}{")
}

/// Gives the value of a name, or says why it has none.
pub(crate) type Lookup<'a> = &'a dyn Fn(&str) -> Result<Json, String>;

/// What a string is, and so how a value must be written to stand only for itself in it.
#[derive(Clone, Copy)]
pub(crate) enum Embedding {
    Text,
    /// A regular expression.
    Pattern,
    /// A JSONPath, such as `$[?@.name == '${name}']`. A value is escaped only between quotes.
    Path,
}

impl Embedding {
    fn append(self, start: &mut String, value: &str) {
        match self {
            Self::Text => start.push_str(value),
            Self::Pattern => start.push_str(&fancy_regex::escape(value)),
            Self::Path => path::append(start, value),
        }
    }
}

/// Values are put in as they are: one that holds `${` is not expanded again.
pub(crate) fn expand_text(template: &str, lookup: Lookup<'_>) -> Result<String, String> {
    expand_in(template, Embedding::Text, lookup)
}

pub(crate) fn expand_pattern(pattern: &str, lookup: Lookup<'_>) -> Result<String, String> {
    expand_in(pattern, Embedding::Pattern, lookup)
}

pub(crate) fn expand_path(path: &str, lookup: Lookup<'_>) -> Result<String, String> {
    expand_in(path, Embedding::Path, lookup)
}

fn expand_in(template: &str, embedding: Embedding, lookup: Lookup<'_>) -> Result<String, String> {
    let mut text = String::new();
    for piece in pieces(template)? {
        match piece {
            Piece::Text(plain) => text.push_str(plain),
            Piece::Name(name) => embedding.append(&mut text, &as_text(lookup(name)?)),
        }
        if text.len() > MESSAGE_BYTES.get() {
            return Err(too_large());
        }
    }
    Ok(text)
}

/// Fills in the names for which `known` has a value, and leaves the others for later. The values
/// are templates themselves, and so is the result.
pub(crate) fn splice(
    template: &str,
    embedding: Embedding,
    known: &dyn Fn(&str) -> Result<Option<Json>, String>,
) -> Result<String, String> {
    let mut text = String::new();
    // The names that are left, each with its offset in `text`.
    let mut left = Vec::new();
    for piece in pieces(template)? {
        match piece {
            Piece::Text(plain) => text.push_str(plain),
            Piece::Name(name) => {
                let Some(value) = known(name)? else {
                    left.push((text.len(), name.to_owned()));
                    continue;
                };
                for inner in pieces(&as_text(value))? {
                    match inner {
                        Piece::Text(plain) => embedding.append(&mut text, plain),
                        Piece::Name(name) => left.push((text.len(), name.to_owned())),
                    }
                }
            }
        }
    }
    let mut spliced = String::new();
    let mut start = 0;
    for (end, name) in left {
        spliced += &format!("{}${{{name}}}", escape(&text[start..end]));
        start = end;
    }
    Ok(spliced + &escape(&text[start..]))
}

/// The name of a string that is only `${name}`, and so may become a value of any type.
pub(crate) fn lone_name(template: &str) -> Option<&str> {
    match pieces(template).ok()?[..] {
        [Piece::Name(name)] => Some(name),
        _ => None,
    }
}

pub(crate) fn as_text(value: Json) -> String {
    match value {
        Json::String(text) => text,
        other => other.compact(),
    }
}

/// A string that is only `${name}` becomes the value, with its type.
pub(crate) fn expand(value: &Json, lookup: Lookup<'_>) -> Result<Json, String> {
    // One variable is as large as the reply that it came from. Many copies of it need not fit.
    let copied = Cell::new(0);
    expand_value(value, &|name| {
        if copied.get() > MESSAGE_BYTES.get() {
            return Err(too_large());
        }
        lookup(name).inspect(|found| copied.update(|bytes| bytes + found.memory_bytes()))
    })
}

fn too_large() -> String {
    format!("with its variables filled in, a value passes {MESSAGE_BYTES}")
}

fn expand_value(value: &Json, lookup: Lookup<'_>) -> Result<Json, String> {
    match value {
        Json::String(template) if template.contains("${") => match pieces(template)?[..] {
            [Piece::Name(name)] => lookup(name),
            _ => expand_text(template, lookup).map(Json::String),
        },
        Json::Array(items) => items
            .iter()
            .map(|item| expand_value(item, lookup))
            .collect(),
        Json::Object(members) => {
            let expanded = members.iter().map(|(key, member)| {
                Ok((expand_text(key, lookup)?, expand_value(member, lookup)?))
            });
            expanded.collect::<Result<Map, String>>().map(Json::from)
        }
        other => Ok(other.clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    #[test]
    fn copies_of_a_variable_stop_at_the_limit_on_a_message() {
        let large = |_: &str| Ok("x".repeat(1 << 20).into());
        let list: Json = (0..100).map(|_| Json::from("${a}")).collect();
        for template in [list, "${a}".repeat(100).into()] {
            assert!(
                expand(&template, &large)
                    .unwrap_err()
                    .contains("--max-bytes")
            );
        }
    }

    fn expanded(value: &Json) -> Result<Json, String> {
        expand(value, &|name| {
            json!({"n": 1, "payload": "${n}"})
                .get(name)
                .cloned()
                .ok_or(format!("no {name}"))
        })
    }

    #[test]
    fn a_lone_name_keeps_its_type_and_no_other_dollar_is_special() {
        let value = json!({"k${n}": ["${n}", "#${n}", "$$${payload}$$", "${$}{n}", "$1 $"]});
        assert_eq!(
            expanded(&value),
            Ok(json!({"k1": [1, "#1", "$$${n}$$", "${n}", "$1 $"]}))
        );
        assert_eq!(expanded(&literal(&value)), Ok(value));
    }

    #[test]
    fn splicing_leaves_a_template_that_means_the_same() {
        let known = |name: &str| Ok(json!({"a": "{x.}", "b": "it's ${n}"}).get(name).cloned());
        for (template, embedding, expected) in [
            (
                "$${a} ${n} ${$}{a}",
                Embedding::Text,
                "${$}{x.} ${n} ${$}{a}",
            ),
            ("^${a}$", Embedding::Pattern, r"^\{x\.\}$"),
            ("$['${b}']", Embedding::Path, r"$['it\'s ${n}']"),
        ] {
            assert_eq!(splice(template, embedding, &known).unwrap(), expected);
        }
    }

    #[test]
    fn a_missing_value_or_brace_is_an_error() {
        assert_eq!(expanded(&json!("a${gone}")), Err("no gone".to_owned()));
        assert!(
            expanded(&json!("${n"))
                .unwrap_err()
                .contains("never closed")
        );
    }
}
