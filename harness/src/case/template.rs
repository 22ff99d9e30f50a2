//! `${name}` in the strings of a case.
//!
//! Where `n` is the number 1, `"${n}"` gives that number and `"#${n}"` the text `#1`.
//! `${$}` is a dollar sign, so `"${$}{n}"` gives the text `${n}`.

use crate::base::json::{Json, Map, path};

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
    match value {
        Json::String(text) => text_uses(text, name),
        Json::Array(items) => items.iter().any(|item| uses(item, name)),
        Json::Object(members) => members
            .iter()
            .any(|(key, member)| text_uses(key, name) || uses(member, name)),
        _ => false,
    }
}

fn text_uses(text: &str, name: &str) -> bool {
    names(text).is_ok_and(|names| names.contains(&name))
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

/// Values are put in as they are: one that holds `${` is not expanded again.
pub(crate) fn expand_text(template: &str, lookup: Lookup<'_>) -> Result<String, String> {
    if !template.contains("${") {
        return Ok(template.to_owned());
    }
    let mut text = String::new();
    for piece in pieces(template)? {
        match piece {
            Piece::Text(plain) => text.push_str(plain),
            Piece::Name(name) => text.push_str(&as_text(lookup(name)?)),
        }
    }
    Ok(text)
}

/// Fills in the variables of a regular expression, so that each value matches only itself.
pub(crate) fn expand_pattern(pattern: &str, lookup: Lookup<'_>) -> Result<String, String> {
    expand_text(pattern, &|name| {
        let value = as_text(lookup(name)?);
        Ok(fancy_regex::escape(&value).into_owned().into())
    })
}

/// Fills in the variables of a JSONPath. Between quotes, as in `$[?@.name == '${name}']`, a value
/// is escaped, so that it stands only for itself.
pub(crate) fn expand_path(template: &str, lookup: Lookup<'_>) -> Result<String, String> {
    let mut text = String::new();
    for piece in pieces(template)? {
        match piece {
            Piece::Text(plain) => text.push_str(plain),
            Piece::Name(name) => path::append(&mut text, &as_text(lookup(name)?)),
        }
    }
    Ok(text)
}

/// Whether it is only `${name}`, and so may become a value of any type.
pub(crate) fn is_lone_name(template: &str) -> bool {
    pieces(template).is_ok_and(|pieces| matches!(pieces[..], [Piece::Name(_)]))
}

pub(crate) fn as_text(value: Json) -> String {
    match value {
        Json::String(text) => text,
        other => other.compact(),
    }
}

/// A string that is only `${name}` becomes the value, with its type.
pub(crate) fn expand(value: &Json, lookup: Lookup<'_>) -> Result<Json, String> {
    match value {
        Json::String(template) if template.contains("${") => match pieces(template)?[..] {
            [Piece::Name(name)] => lookup(name),
            _ => expand_text(template, lookup).map(Json::String),
        },
        Json::Array(items) => items.iter().map(|item| expand(item, lookup)).collect(),
        Json::Object(members) => {
            let expanded = members
                .iter()
                .map(|(key, member)| Ok((expand_text(key, lookup)?, expand(member, lookup)?)));
            expanded.collect::<Result<Map, String>>().map(Json::from)
        }
        other => Ok(other.clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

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
    fn a_missing_value_or_brace_is_an_error() {
        assert_eq!(expanded(&json!("a${gone}")), Err("no gone".to_owned()));
        assert!(
            expanded(&json!("${n"))
                .unwrap_err()
                .contains("never closed")
        );
    }
}
