//! Reading and changing a tool's arguments by JSON pointer.

use crate::base::json::{Json, pointer};
use crate::schema::Validator;

/// Each place costs a few validations of the whole arguments.
const MOST_PLACES: usize = 400;

/// A number under such a name says how much to do, and 2^53 of anything would never end.
#[rustfmt::skip]
const AMOUNTS: &[&str] = &[
    "count", "limit", "size", "length", "depth", "width", "height", "steps", "times", "repeat",
    "repeats", "max", "top", "head", "tail", "lines", "pages", "iterations", "retries", "duration",
    "timeout", "delay", "wait", "sleep", "interval", "seconds", "secs", "ms", "milliseconds",
    "minutes", "time", "bytes", "pid", "port", "results",
];

/// Without markers, an empty string or a backslash under such a name could mean a whole folder.
#[rustfmt::skip]
const PATHS: &[&str] = &[
    "path", "paths", "filepath", "dir", "directory", "folder", "file", "files", "filename",
    "source", "destination",
];

/// Everything inside `arguments` with the pointer to it, outer values first.
pub(super) fn places(arguments: &Json) -> Vec<(String, &Json)> {
    let mut found = Vec::new();
    arguments.walk(&mut |at, value| {
        if !at.is_empty() && found.len() < MOST_PLACES {
            found.push((at.to_owned(), value));
        }
    });
    found
}

/// `minimal` with the parameter of `full` that holds `at`, or all of `full` if that is not valid.
pub(super) fn graft(minimal: &Json, full: &Json, at: &str, validator: &Validator) -> Json {
    let mut arguments = minimal.clone();
    if let Some(parameter) = pointer::tokens(at).next() {
        arguments.set(&*parameter, &full[&*parameter]);
    }
    if validator.is_valid(&arguments) == Ok(true) {
        arguments
    } else {
        full.clone()
    }
}

/// Whether `arguments` are valid with `value` put at `at`.
pub(super) fn accepts(validator: &Validator, arguments: &Json, at: &str, value: &Json) -> bool {
    let mut arguments = arguments.clone();
    put(&mut arguments, at, value.clone());
    validator.is_valid(&arguments) == Ok(true)
}

/// Replaces the value at `at`, or adds it if only the object that should hold it is there.
pub(super) fn put(arguments: &mut Json, at: &str, value: Json) {
    if let Some(present) = arguments.pointer_mut(at) {
        *present = value;
    } else if let Some(key) = pointer::tokens(at).next_back()
        && let Some(parent) = pointer::parent(at)
        && let Some(holder) = arguments.pointer_mut(parent)
    {
        holder.set(key, value);
    }
}

pub(super) fn is_amount(at: &str) -> bool {
    is_named(at, AMOUNTS)
}

pub(super) fn is_path(at: &str) -> bool {
    is_named(at, PATHS)
}

/// Whether the last key in `at` has one of `words` in it, as `max_results` and `maxResults` have
/// "max". The key is tried as it is too, since splitting `PATH` at its capitals leaves no word.
fn is_named(at: &str, words: &[&str]) -> bool {
    let key = pointer::tokens(at)
        .rfind(|token| token.parse::<usize>().is_err())
        .unwrap_or_default();
    has_word(&key, words) || has_word(&spaced_at_capitals(&key), words)
}

fn has_word(name: &str, words: &[&str]) -> bool {
    name.to_lowercase()
        .split([' ', '_', '-'])
        .any(|word| words.contains(&word))
}

fn spaced_at_capitals(name: &str) -> String {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    spaced
}

/// How messages name a place: `user.tags[0]` for `/user/tags/0`, with the backticks.
pub(super) fn quoted_name(at: &str) -> String {
    let mut name = String::new();
    for token in pointer::tokens(at) {
        if name.is_empty() {
            name += &token;
        } else if let Ok(index) = token.parse::<usize>() {
            name += &format!("[{index}]");
        } else {
            name += &format!(".{token}");
        }
    }
    format!("`{name}`")
}
