//! Judges every message that a client or a proxy sent to its upstream in one scenario.
//!
//! `walk` goes through the log, and gives each message the `conversation` that it is part of.
//! `message` has the rules for any transport, and `http` those for headers and sessions.

mod conversation;
mod http;
mod message;
mod verdicts;
mod walk;

pub(crate) use verdicts::SentVerdicts;
