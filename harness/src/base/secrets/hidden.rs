//! The secrets of this process, and replacing them in text.
//!
//! The set is global because captures join it during a run, and every writer needs it.

use super::set::{SecretSet, TextRole};
use std::borrow::Cow;
use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard};

/// A shorter line of a secret, such as `}`, says nothing by itself.
const SHORTEST_LINE: usize = 12;
/// How far to each side of a cut a secret is looked for.
const REACH: usize = 32 * 1024;

static SECRETS: LazyLock<RwLock<SecretSet>> = LazyLock::new(RwLock::default);

/// Hides `value` from here on, in all of its usual spellings.
pub(crate) fn hide(value: &str, placeholder: &str) {
    let mut secrets = SECRETS.write().unwrap_or_else(PoisonError::into_inner);
    secrets.add(value.trim(), placeholder);
    // A log may put a time before each line of a key, or show only some of them.
    for line in value.lines().map(str::trim) {
        if line.len() >= SHORTEST_LINE && !line.contains(' ') {
            secrets.add(line, placeholder);
        }
    }
}

fn secrets() -> RwLockReadGuard<'static, SecretSet> {
    SECRETS.read().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn any_is_hidden() -> bool {
    !secrets().is_empty()
}

/// The placeholder for `text`, if the whole of it is a secret.
pub(crate) fn placeholder_of(text: &str) -> Option<String> {
    secrets().placeholder_of(text).map(str::to_owned)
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
    secrets().redact(text, role)
}

/// Where to cut `bytes` in two: at `wanted`, or after the secret that stands there, since half a
/// secret could not be recognised later. It is never past the end.
pub(crate) fn safe_cut(bytes: &[u8], wanted: usize) -> usize {
    if wanted >= bytes.len() {
        return bytes.len();
    }
    let start = wanted.saturating_sub(REACH);
    let near = &bytes[start..bytes.len().min(wanted + REACH)];
    match secrets().end_of_secret_across(near, wanted - start) {
        Some(end) => start + end,
        None => wanted,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_trimmed_and_line_by_line() {
        hide(
            "-----BEGIN DUMMY-----\nbilby0001bilby\n-----END DUMMY-----\n",
            "<key>",
        );
        assert_eq!(
            redact("-----BEGIN DUMMY----- bilby0001bilby -----END DUMMY-----."),
            "<key>."
        );
        assert_eq!(redact("12:00 bilby0001bilby"), "12:00 <key>");
    }

    #[test]
    fn a_cut_moves_to_the_end_of_a_secret() {
        hide("dingo-0002", "<it>");
        let text = "x".repeat(2 * REACH) + "dingo-0002 and more";
        assert_eq!(safe_cut(text.as_bytes(), 2 * REACH + 3), 2 * REACH + 10);
        assert_eq!(safe_cut(text.as_bytes(), 5), 5);
        assert_eq!(safe_cut(b"short", 100), 5);
    }
}
