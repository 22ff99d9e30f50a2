//! Requests that were sent, with what came back.

use super::revision::Revision;
use crate::base::json::Json;
use std::sync::Arc;

/// A request and its answer.
#[derive(Clone, Debug)]
pub(crate) struct Exchange {
    pub method: String,
    /// Without the members of `_meta` that every request has. Null if there are none.
    pub params: Json,
    /// Whether it calls a tool that the server lists.
    pub calls_listed_tool: bool,
    pub answer: Answer,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    /// With the result, or null if that was not kept.
    Success(Json),
    /// An error, a result with `isError`, or a malformed reply.
    Other,
    Missing,
}

impl Exchange {
    /// The name of the tool that it calls.
    pub fn tool(&self) -> Option<&str> {
        match self.method.as_str() {
            "tools/call" => self.params["name"].as_str(),
            _ => None,
        }
    }
}

/// What was sent on a connection before a fault showed there.
#[derive(Clone, Debug)]
pub(crate) struct LeadUp {
    pub revision: Revision,
    /// The tool at fault, if one is known.
    pub tool: Option<String>,
    /// The [`gist`] of the finding's message.
    pub gist: String,
    /// Oldest first.
    pub calls: Vec<Arc<Exchange>>,
    /// What the clean-up steps of any case sent there afterwards.
    pub cleanup: Vec<Arc<Exchange>>,
    /// The id of the case that was running.
    pub during: Option<String>,
}

/// A message without its numbers and ids, which differ from run to run: `created 9f3a` and
/// `created 07bc` both give `created #`.
pub(crate) fn gist(message: &str) -> String {
    without_ids(message, 1)
}

/// Puts `#` for each word that has a digit and at least `shortest` characters.
pub(crate) fn without_ids(message: &str, shortest: usize) -> String {
    let ends_word = |character: char| !character.is_alphanumeric() && !"-_:.".contains(character);
    let mut masked = String::new();
    for piece in message.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        let is_id = word.len() >= shortest && word.bytes().any(|byte| byte.is_ascii_digit());
        masked.push_str(if is_id { "#" } else { word });
        masked.push_str(&piece[word.len()..]);
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_masked_and_short_numbers_only_in_a_gist() {
        let message = "got 3 for \"9f3a-07bc\" at 12:30:05";
        assert_eq!(without_ids(message, 4), "got 3 for \"#\" at #");
        assert_eq!(gist(message), "got # for \"#\" at #");
    }
}
