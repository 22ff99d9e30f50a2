//! Which cases run on which connection, and in what order.
//!
//! A `selection` of the loaded cases makes a `plan`. For each of the `revisions` that the server
//! speaks, the cases that are due make a `schedule`, which a `pass` carries out.

pub(crate) mod baseline;
mod doubts;
pub(crate) mod examples;
mod file_run;
mod habits;
mod history;
mod list_rules;
mod min_coverage;
mod pass;
mod plan;
pub(crate) mod profile;
mod readiness;
mod results;
mod revisions;
mod scenarios;
mod schedule;
mod selection;
mod shared;
mod start;
mod through;
mod triggers;
mod watch;

pub(crate) use doubts::add_doubts;
pub(crate) use min_coverage::MinCoverage;
pub(crate) use plan::Plan;
pub(crate) use scenarios::suite as scenario_suite;
pub(crate) use selection::{Selection, Shard};
pub(crate) use start::{Subject, fetch_catalog, run};
