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

/// Why a value of a type from shapes.yaml is not in that type's format.
pub(super) fn check(type_name: &str, value: &Json, revision: Revision) -> Option<(Format, String)> {
    let text = value.as_str().unwrap_or_default();
    let refuse = |format, what: &str| {
        Some((
            format,
            format!("is {}, which is not {what}", text::brief(value)),
        ))
    };
    match type_name {
        "base64" if !is_base64(text) => refuse(Format::Binary, "Base64"),
        "mime" if !is_mime_type(text) => refuse(Format::Binary, "a MIME type"),
        "uri" if !is_uri(text) => refuse(Format::Uri, "a URI"),
        "uri-template" if !is_uri_template(text) => refuse(Format::Uri, "a URI template"),
        "meta" | "extensions" if revision >= Revision::V2025_06_18 => {
            let needs_prefix = type_name == "extensions";
            let (key, _) = value
                .members()
                .find(|(key, _)| !is_meta_key(key) || (needs_prefix && !key.contains('/')))?;
            Some((
                Format::MetaKey,
                format!("has the ill-formed key \"{}\"", text::clip(key, 80)),
            ))
        }
        _ => None,
    }
}

/// The standard alphabet, padded, with no line breaks (RFC 4648).
fn is_base64(text: &str) -> bool {
    let data = text
        .strip_suffix("==")
        .or_else(|| text.strip_suffix('='))
        .unwrap_or(text);
    text.len().is_multiple_of(4)
        && data
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'))
}

/// A token of HTTP (RFC 9110), as in header names and MIME types.
pub(crate) fn is_token(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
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
    let is_literal =
        |text: &str| !text.contains(|letter: char| letter <= ' ' || "\"<>\\^`{|}".contains(letter));
    let is_variable = |variable: &str| {
        let name = match variable.split_once(':') {
            Some((name, length)) if length.parse::<u16>().is_ok() => name,
            _ => variable.strip_suffix('*').unwrap_or(variable),
        };
        !name.is_empty()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_.%".contains(&byte))
    };
    let mut parts = text.split('{');
    parts.next().is_some_and(is_literal)
        && parts.all(|part| {
            part.split_once('}').is_some_and(|(expression, literal)| {
                let variables = expression
                    .strip_prefix(['+', '#', '.', '/', ';', '?', '&'])
                    .unwrap_or(expression);
                variables.split(',').all(is_variable) && is_literal(literal)
            })
        })
}

fn is_meta_key(key: &str) -> bool {
    let is_word = |word: &str, first: fn(&u8) -> bool, inner: &[u8]| {
        let bytes = word.as_bytes();
        bytes.first().is_some_and(first)
            && bytes.last().is_some_and(u8::is_ascii_alphanumeric)
            && bytes
                .iter()
                .all(|byte| byte.is_ascii_alphanumeric() || inner.contains(byte))
    };
    let is_name = |name: &str| name.is_empty() || is_word(name, u8::is_ascii_alphanumeric, b"-_.");
    match key.split_once('/') {
        Some((prefix, name)) => {
            prefix
                .split('.')
                .all(|label| is_word(label, u8::is_ascii_alphabetic, b"-"))
                && is_name(name)
        }
        None => is_name(key),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn separates(test: fn(&str) -> bool, good: &[&str], bad: &[&str]) {
        good.iter()
            .for_each(|text| assert!(test(text), "{text} was refused"));
        bad.iter()
            .for_each(|text| assert!(!test(text), "{text} was accepted"));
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
