//! Case files in, checked cases out, with their places in the source.
//!
//! `load` finds the files, and `read` turns each into the types of `definition`. Every part of a
//! case has a file with its type, its reader, and an enum of its keys; a step has a file for each.
//! A test holds those enums against cases/case-file.schema.json.

mod capture;
pub(crate) mod check;
mod definition;
pub(crate) mod doubts;
mod drift;
mod example;
mod expectation;
mod fill;
mod load;
mod methods;
mod parameter;
mod parts;
mod passed_over;
pub(crate) mod payload;
mod read;
pub(crate) mod recipe;
mod recognise;
pub(crate) mod recorded;
mod requires;
mod roundtrip;
mod row;
pub(crate) mod scenario;
mod scope;
mod selector;
mod shape;
mod snapshot;
mod step;
mod step_keys;
mod step_reader;
pub(crate) mod template;
#[cfg(test)]
mod tests;
pub(crate) mod through;
mod unused_snapshots;

pub(crate) use capture::{Capture, Conversion};
pub(crate) use definition::{Body, Case, CaseFile};
pub(crate) use drift::{CachingClient, Decision, Drift, ExpectedVerdict};
pub(crate) use example::Example;
pub(crate) use expectation::{Assertion, Condition, Expectation, Order};
pub(crate) use fill::fill_in;
pub(crate) use load::{
    as_users, builtin, builtin_text, check_unique_ids, from_path, from_text, only, size_at,
};
pub(crate) use parts::Each;
pub(crate) use passed_over::passed_over;
pub(crate) use requires::Requires;
pub(crate) use roundtrip::Roundtrip;
pub(crate) use scope::PAYLOAD;
pub(crate) use selector::Selector;
pub(crate) use shape::{Shape, ShapeTest};
pub(crate) use snapshot::{Snapshot, snapshot_path};
pub(crate) use step::{ANY_REPLY, Action, Step, Wanted};
pub(crate) use unused_snapshots::unused_snapshots;

pub(crate) const FORMAT_SCHEMA: &str = include_str!("../../../cases/case-file.schema.json");
