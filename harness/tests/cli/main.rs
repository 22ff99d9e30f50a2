//! End-to-end tests of the real binary, one module for each topic.

mod support;

mod advice;
mod authorization;
mod baselines;
mod behind_a_gateway;
mod blame;
#[cfg(unix)]
mod bounds;
mod cases;
#[cfg(unix)]
mod concurrency;
mod config;
mod coverage;
mod drift;
#[cfg(unix)]
mod eras;
mod evidence;
mod filtered;
mod fix;
mod formats;
mod forms;
mod forms_of_side_traffic;
mod gateway;
mod generated_forms;
mod guards;
mod hostile;
mod http;
mod ineffective;
mod kept_connections;
mod known_failures;
mod lost_calls;
mod network;
mod omissions;
mod outages;
mod outputs;
#[cfg(target_os = "linux")]
mod processes;
mod profiles;
mod protocol;
mod questions;
mod quirky_streams;
mod rate_limits;
#[cfg(unix)]
mod recording;
mod reports;
mod roundtrip;
mod sarif;
#[cfg(unix)]
mod saved;
#[cfg(unix)]
mod scenarios;
mod screen;
mod secrets;
mod server_text;
mod sessions;
mod several;
mod shards;
mod snapshot_steps;
mod step_control;
mod steps;
mod steps_over_http;
mod streams;
#[cfg(unix)]
mod through;
mod timing;
mod tutorial;
mod unanswered;
mod unsteady_lists;
mod waits;
mod watchers;
