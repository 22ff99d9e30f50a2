//! The grammars that the specification sets for some strings.

use super::trace_context;
use crate::base::json::Json;
use crate::base::text;
use crate::model::revision::Revision;
use regex::Regex;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// Base64 data and its MIME type.
    Binary,
    Uri,
    /// A key of `_meta`, or the name of an extension.
    MetaKey,
    Timestamp,
}

impl Format {
    /// The format that a value of a type from shapes.yaml must be in, if it has anything to judge.
    pub(super) fn of(type_name: &str, value: &Json, revision: Revision) -> Option<Self> {
        match type_name {
            "base64" | "mime" => Some(Self::Binary),
            "uri" | "uri-template" => Some(Self::Uri),
            "timestamp" => Some(Self::Timestamp),
            "meta" | "extensions" if revision >= Revision::V2025_06_18 => {
                value.members().next().map(|_| Self::MetaKey)
            }
            _ => None,
        }
    }
}

/// A finding quotes no more characters of a key than this.
const LONGEST_QUOTED_KEY: usize = 80;

/// A date and a time of ISO 8601, which need not name a zone. The groups are the date's parts.
static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
    let date = "([0-9]{4})-?(0[1-9]|1[0-2])-?(0[1-9]|[12][0-9]|3[01])";
    let time = "(?:[01][0-9]|2[0-4]):?[0-5][0-9](?::?(?:[0-5][0-9]|60)(?:[.,][0-9]+)?)?";
    let zone = "[Zz]|[+-](?:[01][0-9]|2[0-3])(?::?[0-5][0-9])?";
    Regex::new(&format!("^{date}[Tt]{time}(?:{zone})?$")).expect("the pattern is valid")
});

/// Words that say how a value of a type from shapes.yaml is not in its format.
pub(super) fn problem(type_name: &str, value: &Json, revision: Revision) -> Option<String> {
    let text = value.as_str().unwrap_or_default();
    let expected = match type_name {
        "base64" if !is_base64(text) => "Base64",
        "mime" if !is_mime_type(text) => "a MIME type",
        "uri" if !is_uri(text) => "a URI",
        "uri-template" if !is_uri_template(text) => "a URI template",
        "timestamp" if !is_timestamp(text) => "an ISO 8601 timestamp",
        "meta" => {
            return bad_key(value, is_meta_key).or_else(|| trace_context::problem(value, revision));
        }
        "extensions" => return bad_key(value, is_extension_name),
        _ => return None,
    };
    Some(format!(
        "is {}, which is not {expected}",
        text::brief(value)
    ))
}

fn bad_key(object: &Json, is_valid: fn(&str) -> bool) -> Option<String> {
    let (key, _) = object.members().find(|(key, _)| !is_valid(key))?;
    let key = text::clip(key, LONGEST_QUOTED_KEY);
    Some(format!("has the ill-formed key \"{key}\""))
}

fn is_timestamp(text: &str) -> bool {
    let Some(found) = TIMESTAMP.captures(text) else {
        return false;
    };
    let (_, date) = found.extract();
    let [year, month, day] = date.map(|digits| digits.parse().unwrap_or_default());
    day <= days_in_month(year, month)
}

fn days_in_month(year: u32, month: u32) -> u32 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 if is_leap => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// Whether `text` has only ASCII letters, digits and these `signs`.
fn is_made_of(text: &str, signs: &[u8]) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || signs.contains(&byte))
}

/// The standard alphabet, padded, with no line breaks (RFC 4648).
fn is_base64(text: &str) -> bool {
    let data = text
        .strip_suffix("==")
        .or_else(|| text.strip_suffix('='))
        .unwrap_or(text);
    text.len().is_multiple_of(4) && is_made_of(data, b"+/")
}

/// A token of HTTP (RFC 9110), as in header names and MIME types.
pub(crate) fn is_token(text: &str) -> bool {
    !text.is_empty() && is_made_of(text, b"!#$%&'*+-.^_`|~")
}

fn is_mime_type(text: &str) -> bool {
    let essence = text.split(';').next().unwrap_or_default().trim_end();
    essence
        .split_once('/')
        // `image/*` is a range of types.
        .is_some_and(|(kind, subtype)| is_token(kind) && is_token(subtype) && subtype != "*")
}

fn is_uri(text: &str) -> bool {
    jsonschema::Uri::parse(text).is_ok()
}

/// Literal text, and expressions such as `{+path}` or `{?a,b*}` (RFC 6570).
fn is_uri_template(text: &str) -> bool {
    let mut parts = text.split('{');
    parts.next().is_some_and(is_template_literal)
        && parts.all(|part| match part.split_once('}') {
            Some((expression, rest)) => {
                is_template_expression(expression) && is_template_literal(rest)
            }
            None => false,
        })
}

fn is_template_literal(text: &str) -> bool {
    !text.contains(|letter: char| letter <= ' ' || "\"<>\\^`{|}".contains(letter))
}

fn is_template_expression(expression: &str) -> bool {
    const OPERATORS: [char; 7] = ['+', '#', '.', '/', ';', '?', '&'];
    let variables = expression.strip_prefix(OPERATORS).unwrap_or(expression);
    variables.split(',').all(is_template_variable)
}

/// Such as `name`, `name*` or `name:3`.
fn is_template_variable(variable: &str) -> bool {
    let name = match variable.split_once(':') {
        Some((name, length)) if length.parse::<u16>().is_ok() => name,
        _ => variable.strip_suffix('*').unwrap_or(variable),
    };
    !name.is_empty() && is_made_of(name, b"_.%")
}

/// A name, with or without a prefix: `com.example/trace_id`.
fn is_meta_key(key: &str) -> bool {
    match key.split_once('/') {
        Some((prefix, name)) => prefix.split('.').all(is_meta_label) && is_meta_name(name),
        None => is_meta_name(key),
    }
}

fn is_extension_name(key: &str) -> bool {
    is_meta_key(key) && key.contains('/')
}

fn is_meta_label(label: &str) -> bool {
    label.starts_with(|first: char| first.is_ascii_alphabetic())
        && label.ends_with(|last: char| last.is_ascii_alphanumeric())
        && is_made_of(label, b"-")
}

fn is_meta_name(name: &str) -> bool {
    name.is_empty()
        || (name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && name.ends_with(|last: char| last.is_ascii_alphanumeric())
            && is_made_of(name, b"-_."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn separates(test: fn(&str) -> bool, good: &[&str], bad: &[&str]) {
        for text in good {
            assert!(test(text), "{text} was refused");
        }
        for text in bad {
            assert!(!test(text), "{text} was accepted");
        }
    }

    #[test]
    fn each_grammar_tells_good_from_bad() {
        separates(
            is_base64,
            &["", "QQ==", "QUI=", "+/+/"],
            &["QQ", "Q===", "-_-_", "QUJD\nQUJ", "data:;base64,QQ="],
        );
        separates(
            is_timestamp,
            &[
                "2024-02-29T10:00:00Z",
                "2025-11-25T10:00:00.5+01:00",
                "2025-11-25T10:00:00",
                "20251125T100000Z",
            ],
            &[
                "now",
                "1764064800",
                "2025-11-25",
                "2025-11-25 10:00:00",
                "2025-02-29T10:00:00Z",
                "2025-11-25T25:00:00Z",
            ],
        );
        separates(
            is_mime_type,
            &["image/svg+xml", "audio/L16; rate=8000"],
            &["png", "image/", "", "image/*", "*/*"],
        );
        separates(
            is_uri,
            &["file:///a%20b", "memo://x#y", "urn:a"],
            &["notes.txt", "/a", "file:///a b", ""],
        );
        separates(
            is_uri_template,
            &["a://{x}/{+y}{?p,q*}", "a://{x:3}", "a://b"],
            &["a://{x", "a://x}", "a://{}", "{a b}"],
        );
        separates(
            is_meta_key,
            &["a", "com.example/a_b", "openai/x", "a/", ""],
            &["_a", "1a/b", "a/b/c", "a b", "a./b"],
        );
    }
}
