//! A rate limit that comes as a JSON-RPC error. It is no answer to what was asked.

use super::failure::{Cause, Failure};
use super::reply::Reply;
use super::request::Request;
use crate::base::text;
use crate::model::error_codes::{
    HEADER_MISMATCH, INVALID_PARAMS, METHOD_NOT_FOUND, UNSUPPORTED_VERSION,
};
use std::time::Duration;

/// The waits before each further try.
const WAITS: [Duration; 4] = [
    Duration::from_millis(250),
    Duration::from_millis(500),
    Duration::from_secs(1),
    Duration::from_secs(2),
];

/// A longer text may quote anything.
const READ_CHARACTERS: usize = 200;

/// No code is defined for it, so it is known by its words.
const MENTIONS: [&str; 3] = ["error 429 ", "rate limit", "ratelimit"];
/// These say that a limit was met, where "rate limit must be a number" does not.
const STATEMENTS: [&str; 5] = [
    "too many requests",
    "too many calls",
    "rate limited",
    "throttled",
    "slow down",
];
/// So does one of these limits, together with one of the verbs.
const LIMITS: [&str; 6] = [
    "rate limit",
    "ratelimit",
    "request limit",
    "request quota",
    "api quota",
    "daily quota",
];
const VERBS: [&str; 4] = ["exceeded", "reached", " hit", "exhausted"];

/// Each says what was wrong with a request, which outweighs a mere mention of a limit.
const CODES_OF_A_CAUSE: [i64; 4] = [
    METHOD_NOT_FOUND,
    INVALID_PARAMS,
    HEADER_MISMATCH,
    UNSUPPORTED_VERSION,
];

/// `words` describe an error.
pub(crate) fn speaks_of_it(words: &str) -> bool {
    has_any(words, &MENTIONS) || states_it(words)
}

fn states_it(words: &str) -> bool {
    has_any(words, &STATEMENTS) || (has_any(words, &LIMITS) && has_any(words, &VERBS))
}

fn has_any(words: &str, phrases: &[&str]) -> bool {
    let words = words.to_lowercase().replace(['-', '_'], " ");
    phrases.iter().any(|phrase| words.contains(phrase))
}

/// The description of the reply, or of a member of its batch, that a rate limit has turned away.
pub(crate) fn turned_away(reply: &Reply) -> Option<String> {
    let messages = [&reply.message].into_iter().chain(&reply.batch);
    messages
        .map(|message| Reply::of(message.clone()))
        .filter(|reply| reply.error().is_some() || is_beyond_doubt(reply))
        .find_map(|reply| {
            let words = reply.describe();
            let names_a_cause = reply
                .code()
                .is_some_and(|code| CODES_OF_A_CAUSE.contains(&code));
            let is_limit = states_it(&words) || (!names_a_cause && speaks_of_it(&words));
            is_limit.then_some(words)
        })
}

/// Whether a failure can be nothing else. A tool may have a rate limit as its subject.
pub(crate) fn is_beyond_doubt(reply: &Reply) -> bool {
    let said = match reply.error() {
        Some(error) => &error["message"],
        None if reply.is_failure() => &reply.message["result"]["content"][0]["text"],
        None => return false,
    };
    let words = text::clip(said.as_str().unwrap_or_default(), READ_CHARACTERS);
    reply.code() == Some(429) || states_it(&words)
}

/// The further tries that one request has left.
pub(crate) struct Retries(&'static [Duration]);

impl Retries {
    pub const ALL: Self = Self(&WAITS);

    pub fn if_allowed(may_repeat: bool) -> Self {
        if may_repeat { Self::ALL } else { Self(&[]) }
    }

    /// How long to wait before the next try. None if that was the last.
    pub fn next_wait(&mut self) -> Option<Duration> {
        self.0.split_off_first().copied()
    }

    /// How long to wait before `request` is sent again. None if `reply` is its answer.
    pub fn wait_after(
        &mut self,
        request: &Request,
        reply: &Reply,
    ) -> Result<Option<Duration>, Failure> {
        let Some(words) = turned_away(reply) else {
            return Ok(None);
        };
        match self.next_wait() {
            None => Err(failure(&format!("{} got {words}", request.name()))),
            wait => Ok(wait),
        }
    }
}

pub(crate) fn failure(what_came: &str) -> Failure {
    let message = format!("{what_came}; raise the server's rate limit for the test");
    Failure::new(Cause::Busy, message)
}
