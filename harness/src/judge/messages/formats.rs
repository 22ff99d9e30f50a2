//! The grammars that the specification sets for some strings.

use crate::base::json::Json;
use crate::base::text;
use crate::model::revision::Revision;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// Base64 data and its MIME type.
    Binary,
    Uri,
    /// A key of `_meta`, or the name of an extension.
    MetaKey,
}

/// A finding quotes no more characters of a key than this.
const LONGEST_QUOTED_KEY: usize = 80;

/// The format that a value of a type from shapes.yaml is not in, and words that say so.
pub(super) fn check(type_name: &str, value: &Json, revision: Revision) -> Option<(Format, String)> {
    let text = value.as_str().unwrap_or_default();
    let (format, expected) = match type_name {
        "base64" if !is_base64(text) => (Format::Binary, "Base64"),
        "mime" if !is_mime_type(text) => (Format::Binary, "a MIME type"),
        "uri" if !is_uri(text) => (Format::Uri, "a URI"),
        "uri-template" if !is_uri_template(text) => (Format::Uri, "a URI template"),
        "meta" => return check_keys(value, is_meta_key, revision),
        "extensions" => return check_keys(value, is_extension_name, revision),
        _ => return None,
    };
    let problem = format!("is {}, which is not {expected}", text::brief(value));
    Some((format, problem))
}

fn check_keys(
    object: &Json,
    is_valid: fn(&str) -> bool,
    revision: Revision,
) -> Option<(Format, String)> {
    if revision < Revision::V2025_06_18 {
        return None;
    }
    let (key, _) = object.members().find(|(key, _)| !is_valid(key))?;
    let key = text::clip(key, LONGEST_QUOTED_KEY);
    Some((Format::MetaKey, format!("has the ill-formed key \"{key}\"")))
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
        .is_some_and(|(kind, subtype)| is_token(kind) && is_token(subtype))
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
            is_mime_type,
            &["image/svg+xml", "audio/L16; rate=8000"],
            &["png", "image/", ""],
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
