//! The named checks of the `portable` and `client` rules: what a JSON Schema cannot say.

pub(super) mod closing;
pub(super) mod defaults;
pub(super) mod dialect;
mod error_text;
pub(super) mod formats;
pub(super) mod impossible;
pub(super) mod keywords;
pub(crate) mod late_tools;
pub(super) mod maps;
pub(super) mod names;
pub(super) mod references;
pub(super) mod result_size;
pub(super) mod results;
pub(super) mod rmcp;
pub(super) mod size;
pub(super) mod traffic;
mod whole_schema;
