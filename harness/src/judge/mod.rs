//! From what was seen to findings. Nothing here sends anything.

mod call;
mod call_counter;
pub(crate) mod carried;
pub(crate) mod clients;
mod definitions;
mod diff;
pub(crate) mod drift;
pub(crate) mod expect;
mod failure_words;
pub(crate) mod messages;
mod mismatch;
mod part;
mod part_checks;
mod results;
pub(crate) mod roundtrip;
pub(crate) mod shape;
mod task_calls;
pub(crate) mod through;
mod watch;

pub(crate) use call::AnsweredCall;
pub(crate) use call_counter::CallCounter;
pub(crate) use watch::TrafficJudge;
