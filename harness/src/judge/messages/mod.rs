//! Judges every message of a connection against its revision, as it passes.
//!
//! `watcher` gives each connection a `monitor`. That remembers the conversation (`agreement`,
//! `requests`, `strays`, `pages`) and hands each message to the rules for its kind (`envelopes`,
//! `replies`, `notifications`, `questions`, `http`). The rules write what they find to a `log`.

mod agreement;
mod envelopes;
mod formats;
mod http;
mod log;
mod monitor;
mod notifications;
mod pages;
mod questions;
mod replies;
mod requests;
mod shape_faults;
mod shape_table;
mod shapes;
mod strays;
#[cfg(test)]
mod tests;
mod watcher;

pub(crate) use formats::is_token;
pub(crate) use shape_faults::{shape_faults, tool_faults};
pub(crate) use watcher::MessageJudge;
