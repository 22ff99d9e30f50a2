//! Whether a change to a value proves a fault, or may be what the tool is for.
//!
//! `$` for `$$` is right in a tool that replaces by regular expression, and loses data in one that
//! patches a note. Only the tool's own words tell the two apart.

use super::diagnosis::Diagnosis;
use crate::base::json::Json;

/// Parts of words with which a tool says that it evaluates text.
const EVALUATION: &[&str] = &[
    "templat",
    "render",
    "interpolat",
    "substitut",
    "placeholder",
    "expan",
    "variable",
    "express",
    "eval",
    "exec",
    "script",
    "shell",
    "bash",
    "command",
    "terminal",
    "escap",
    "decod",
    "normali",
    "sanit",
    "slug",
    "clean",
    "dedup",
    "transform",
    "convert",
];
const REPLACEMENT: &[&str] = &["$", "regex", "pattern", "capture", "backref", "group"];
const FORMATTING: &[&str] = &["%", "format", "printf", "strftime", "pattern"];
const RUNNING: &[&str] = &["run", "cmd", "code", "process", "program"];

/// Whether a generated call of the tool with this definition fails when it shows `diagnosis`.
pub(crate) fn is_proof(diagnosis: Diagnosis, tool: &Json) -> bool {
    let signs = match diagnosis {
        Diagnosis::DollarSignsExpanded => REPLACEMENT,
        Diagnosis::PercentSignsFormatted => FORMATTING,
        Diagnosis::CommandsRun => RUNNING,
        _ => return diagnosis.is_corruption(),
    };
    let words = own_words(tool);
    !EVALUATION
        .iter()
        .chain(signs)
        .any(|sign| says(&words, sign))
}

/// Whether a word starts with `sign`: "description" does not speak of a "script".
fn says(words: &str, sign: &str) -> bool {
    let is_word = sign.starts_with(char::is_alphabetic);
    let lower = words.to_ascii_lowercase();
    lower.match_indices(sign).any(|(start, _)| {
        let follows_letter = words[..start].ends_with(char::is_alphabetic);
        let is_capital = words[start..].starts_with(char::is_uppercase);
        !is_word || !follows_letter || is_capital
    })
}

/// The names, titles and descriptions of a tool and its parameters.
fn own_words(tool: &Json) -> String {
    let mut words = vec![tool["name"].as_str().unwrap_or_default()];
    tool.walk(&mut |at, part| {
        if at.starts_with("/outputSchema") {
            return;
        }
        words.extend(part["title"].as_str());
        words.extend(part["description"].as_str());
        words.extend(part["properties"].members().map(|(name, _)| name.as_str()));
    });
    words.join(" ")
}
