//! Whether a shell, a template or a replacement pattern turns one string into another.
//!
//! A *sign* is what such a thing expands, such as `$HOME` or `%%`. All else must come back as it was
//! sent, so that a tool which rewrites text freely is not taken for one that evaluates it.

use regex::Regex;
use std::sync::LazyLock;

type Signs = LazyLock<Option<Regex>>;

static VARIABLES: Signs = LazyLock::new(|| Regex::new(r"(?-u)\$([$&`']|\d+|\w+|\{\w+\})|%s").ok());
static FORMATS: Signs = LazyLock::new(|| Regex::new("%[%sd]").ok());
static COMMANDS: Signs = LazyLock::new(|| Regex::new(r"(?-u)`echo \w+`|\$\(echo \w+\)").ok());
static PLACEHOLDERS: Signs = LazyLock::new(|| Regex::new(r"(?-u)\{\{\w+\}\}|\{\w+\}").ok());

/// `$` for `$$`, whatever became of `$&` and `$1`.
pub(super) fn has_dollars_expanded(sent: &str, received: &str) -> bool {
    changes(sent, received, &VARIABLES)
        .iter()
        .any(|change| change.sign == "$$" && change.became == "$")
}

/// `%` for `%%`, whatever became of `%s`.
pub(super) fn is_formatted(sent: &str, received: &str) -> bool {
    changes(sent, received, &FORMATS)
        .iter()
        .any(|change| change.sign == "%%" && change.became == "%")
}

/// `b` for `$(echo b)`.
pub(super) fn has_commands_run(sent: &str, received: &str) -> bool {
    all_are(&changes(sent, received, &COMMANDS), |change| {
        let command = change.sign.trim_matches(['`', '$', '(', ')']);
        command.strip_prefix("echo ") == Some(change.became)
    })
}

pub(super) fn has_variables_expanded(sent: &str, received: &str) -> bool {
    all_are(&changes(sent, received, &VARIABLES), Change::is_expansion)
}

/// A value or nothing for `{{d}}`, or `{d}` as Python's `format` gives it.
pub(super) fn is_rendered(sent: &str, received: &str) -> bool {
    all_are(&changes(sent, received, &PLACEHOLDERS), |change| {
        let is_halved =
            change.sign.starts_with("{{") && change.sign == format!("{{{}}}", change.became);
        is_halved || change.is_expansion()
    })
}

/// A sign, and the other text that stands in its place.
struct Change<'a> {
    sign: &'a str,
    became: &'a str,
}

impl Change<'_> {
    /// Unlike `HOME` or `\$HOME` for `$HOME`, which is the sign itself, cleaned or escaped.
    fn is_expansion(&self) -> bool {
        let is_respelt = letters(self.became).eq(letters(self.sign));
        self.became.is_empty() || !(is_respelt || self.became.contains(self.sign))
    }
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .filter(|character| character.is_alphanumeric())
        .map(|letter| letter.to_ascii_lowercase())
}

/// False if there is no change.
fn all_are<'a>(changes: &[Change<'a>], is_so: impl Fn(&Change<'a>) -> bool) -> bool {
    !changes.is_empty() && changes.iter().all(is_so)
}

/// The signs that changed; none if anything but a sign did.
fn changes<'a>(sent: &'a str, received: &'a str, signs: &Signs) -> Vec<Change<'a>> {
    let aligned = signs
        .as_ref()
        .and_then(|signs| align(sent, received, signs));
    let mut changes = aligned.unwrap_or_default();
    changes.retain(|change| change.sign != change.became);
    changes
}

/// Finds the text between the signs in `received`, and so what stands in the place of each.
fn align<'a>(sent: &'a str, received: &'a str, signs: &Regex) -> Option<Vec<Change<'a>>> {
    let between: Vec<&str> = signs.split(sent).collect();
    let (first, after_signs) = between.split_first()?;
    let mut rest = received.strip_prefix(first)?;
    let mut aligned = Vec::new();
    for (index, (sign, after)) in signs.find_iter(sent).zip(after_signs).enumerate() {
        let sign = sign.as_str();
        let is_kept = rest
            .strip_prefix(sign)
            .is_some_and(|rest| rest.starts_with(after));
        let length = if index + 1 == after_signs.len() {
            rest.strip_suffix(after)?.len()
        } else if is_kept {
            sign.len()
        } else {
            rest.find(after)?
        };
        let became = &rest[..length];
        aligned.push(Change { sign, became });
        rest = &rest[length + after.len()..];
    }
    Some(aligned)
}
