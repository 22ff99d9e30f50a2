//! Results as people and programs read them.

// The formats of report files, and their table.
mod badge;
mod formats;
mod gaps;
mod html;
mod json;
pub(crate) mod junit;
mod markdown;
mod sarif;

// What commands print or save.
pub(crate) mod diff;
pub(crate) mod github;
pub(crate) mod reference;
pub(crate) mod saved;
pub(crate) mod screen;
pub(crate) mod terminal;
pub(crate) mod terminal_comparison;

// The parts that several of those share.
mod clients;
mod comparison;
mod coverage;
pub(crate) mod findings;
mod groups;
mod harm;
mod note;
mod observed;
mod outline;
mod sdks;
mod summary;

#[cfg(test)]
mod tests;
pub(crate) mod transcript;

pub(crate) use formats::{FORMATS, Reportable, Syntax};
