//! The set of secrets, and replacing them in text.
//!
//! The set is global because captures join it during a run, and every writer needs it.

use crate::base::json::Json;
use crate::base::visible::visible;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

/// A longer run of letters is taken to be no ordinary word.
const LONGEST_WORD: usize = 15;
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Longest first.
static SPELLINGS: RwLock<Vec<Spelling>> = RwLock::new(Vec::new());

/// One way to write a secret, and what is shown in its place.
struct Spelling {
    text: String,
    placeholder: String,
}

/// What a text is to its reader.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TextRole {
    /// A key, id or keyword. If a secret happens to be the word `password`, a parameter of that
    /// name gives nothing away, and replacing it would break the file.
    Name,
    Content,
}

impl Spelling {
    fn is_a_word(&self) -> bool {
        self.text.len() <= LONGEST_WORD && self.text.bytes().all(|byte| byte.is_ascii_alphabetic())
    }

    fn must_leave(&self, text: &str, role: TextRole) -> bool {
        text.contains(&self.text) && !(role == TextRole::Name && self.is_a_word())
    }
}

/// Hides `value` from here on, as it is and as a URL, JSON, or JSON inside JSON would spell it.
pub(crate) fn hide(value: &str, placeholder: &str) {
    if value.trim().is_empty() {
        return;
    }
    let texts = ways_to_spell(value);
    let mut spellings = SPELLINGS.write().unwrap_or_else(PoisonError::into_inner);
    for text in texts {
        if !spellings.iter().any(|known| known.text == text) {
            spellings.push(Spelling {
                text,
                placeholder: placeholder.to_owned(),
            });
        }
    }
    spellings.sort_by_key(|spelling| Reverse(spelling.text.len()));
}

fn ways_to_spell(value: &str) -> Vec<String> {
    let in_url = utf8_percent_encode(value, ESCAPED_IN_URLS).to_string();
    let escaped = without_quotes(&Json::from(value).compact());
    let ascii = without_quotes(&Json::from(value).ascii());
    let in_json = [escaped.replace('/', "\\/"), escaped, ascii];

    let mut ways = vec![value.to_owned(), visible(value), in_url];
    ways.extend_from_slice(&in_json);
    for escaped_once in in_json {
        ways.push(without_quotes(&Json::from(escaped_once).compact()));
    }
    ways
}

fn without_quotes(quoted: &str) -> String {
    quoted[1..quoted.len() - 1].to_owned()
}

fn spellings() -> RwLockReadGuard<'static, Vec<Spelling>> {
    SPELLINGS.read().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn any_is_hidden() -> bool {
    !spellings().is_empty()
}

/// `text` with a placeholder for each secret. It is borrowed if it holds none.
pub(crate) fn redact(text: &str) -> Cow<'_, str> {
    redact_as(text, TextRole::Content)
}

/// As [`redact`], for a key, id or keyword, which a secret that is a plain word must not change.
pub(crate) fn redact_name(name: &str) -> Cow<'_, str> {
    redact_as(name, TextRole::Name)
}

pub(super) fn redact_as(text: &str, role: TextRole) -> Cow<'_, str> {
    redact_with(&spellings(), text, role)
}

/// Text is split at each secret, so that a placeholder is never searched for a shorter one.
fn redact_with<'a>(spellings: &[Spelling], text: &'a str, role: TextRole) -> Cow<'a, str> {
    let Some(index) = spellings
        .iter()
        .position(|spelling| spelling.must_leave(text, role))
    else {
        return Cow::Borrowed(text);
    };
    let longest = &spellings[index];
    let shorter = &spellings[index + 1..];
    let parts: Vec<_> = text
        .split(&longest.text)
        .map(|part| redact_with(shorter, part, role))
        .collect();
    Cow::Owned(parts.join(&longest.placeholder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_however_it_is_spelt() {
        hide("hunter\"2/é-unit", "<it>");
        let nested = r#"hunter\\\"2/\\u00e9-unit"#;
        for spelt in [
            "hunter\"2/é-unit",
            r#"hunter\"2/\u00e9-unit"#,
            nested,
            "hunter%222%2F%C3%A9-unit",
        ] {
            assert_eq!(redact(&format!("a {spelt} b")), "a <it> b");
        }
    }
}
