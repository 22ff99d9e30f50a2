//! Whether a text tells its reader that something went wrong. It knows only English.

use regex::Regex;
use std::sync::LazyLock;

/// Such as `"error": null`, `isError=False` and "no errors".
const ALL_CLEAR: &str = r#"(?ix)
    \b (no | without | 0) \s (errors? | exceptions?) \b
    | (errors? | failed) \\* ["']? \s* [:=] \s* ( \\* ["']? (null | none | false | 0 \b | \[\]) | "" | '' )
"#;
const DECLARATIONS: &str = r"(?i)\b(error|failed|invalid|exception)\b";
const HINTS: &str = r"(?ix)
    error | exception | fail | invalid | n['’]t \b
    | \b ( no | not | cannot | unable | denied | refused | rejected | missing | unknown | unsupported
         | forbidden | unauthori[sz]ed | timed \s out | must | required ) \b
";

static ALL_CLEAR_WORDS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(ALL_CLEAR).ok());
static DECLARING_WORDS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(DECLARATIONS).ok());
static HINTING_WORDS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(HINTS).ok());

/// The text without the places where it says that nothing went wrong.
pub(super) fn without_all_clear(text: &str) -> String {
    match ALL_CLEAR_WORDS.as_ref() {
        Some(words) => words.replace_all(text, "").into_owned(),
        None => text.to_owned(),
    }
}

/// Whether it says so outright, as a client does in "Tool execution failed".
pub(super) fn declares_failure(text: &str) -> bool {
    has_any(DECLARING_WORDS.as_ref(), text)
}

/// Whether a model could take it for a failure, as it would "no such file".
pub(super) fn hints_at_failure(text: &str) -> bool {
    has_any(HINTING_WORDS.as_ref(), text)
}

fn has_any(words: Option<&Regex>, text: &str) -> bool {
    words.is_some_and(|words| words.is_match(&without_all_clear(text)))
}
