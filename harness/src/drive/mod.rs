//! The checks that send: the step runner, and the probes and round trips that stand on it.

mod body;
mod context;
mod drift_case;
pub(crate) mod explore;
mod handshake_client;
mod hangs;
mod link;
mod live_list;
mod payload_rounds;
mod play;
mod probes;
mod progress;
mod read_back;
mod requirements;
mod rmcp_client;
pub(crate) mod roundtrip;
mod samples;
mod scene;
mod settings;
mod snapshots;
mod steps;
pub(crate) mod through;
mod variables;

pub(crate) use body::{CaseAttempt, run_case};
pub(crate) use context::{Context, LateFindings};
pub(crate) use link::Link;
pub(crate) use live_list::subscribe_to_changes;
pub(crate) use play::{Played, Stage, Take};
pub(crate) use progress::Progress;
pub(crate) use requirements::check_requirements;
pub(crate) use scene::names_upstream;
pub(crate) use settings::{Protocols, Settings};
pub(crate) use snapshots::Snapshots;
use steps::Why;
pub(crate) use steps::{CaseUnderWay, can_overlap, can_queue};
pub(crate) use variables::{Variables, unique_values_in};
