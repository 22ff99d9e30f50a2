//! Judges every message of a connection against its revision, as it passes.
//!
//! `watcher` gives each connection a `monitor`. That remembers the conversation (`agreement`,
//! `requests`, `server_names`) and hands each message to the rules for its kind, such as `replies`,
//! `errors`, `notifications` and `http`. The rules write to a `log` what they find, and which
//! checks had something to judge: no other check can pass.
//!
//! Replies may come in any order, so no rule concludes anything from which was answered first.

mod agreement;
mod bare_statuses;
mod broadcasts;
mod envelopes;
mod errors;
mod event_ids;
mod fingerprint;
mod formats;
mod from_client;
mod http;
mod log;
mod monitor;
mod notifications;
mod pages;
mod progress;
mod questions;
mod replies;
mod requests;
mod server_names;
mod session_end;
mod shape_faults;
mod shape_table;
mod shapes;
mod strays;
mod streams;
mod subscriptions;
mod tasks;
#[cfg(test)]
mod tests;
mod trace_context;
mod watcher;

pub(crate) use formats::is_token;
pub(crate) use from_client::SentVerdicts;
pub(crate) use shape_faults::{is_task, shape_faults, tool_faults};
pub(crate) use shape_table::load_shapes;
pub(crate) use streams::may_come_from_a_gateway;
pub(crate) use tasks::final_status;
pub(crate) use watcher::MessageJudge;
