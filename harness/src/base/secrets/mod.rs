//! Values that must appear in nothing that the harness writes.
//!
//! After `hide("hunter2", "${env.TOKEN}")`, `redact("Bearer hunter2")` is `Bearer ${env.TOKEN}`.

mod assigned;
mod find;
#[cfg(test)]
mod find_tests;
mod hidden;
mod in_json;
mod login;
mod names;
mod set;
mod spelling;

pub(crate) use assigned::delimited;
pub(crate) use find::{
    hide_environment, hide_header, hide_if_secret, hide_in_arguments, hide_within,
};
pub(crate) use hidden::{hide, placeholder_of, redact, redact_name, safe_cut};
pub(crate) use in_json::redact_json;
pub(crate) use login::login_in_url;
pub(crate) use names::{looks_secret, placeholder, variable_name};
