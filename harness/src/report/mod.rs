//! One file for each format, all written from the same results.

mod badge;
pub(crate) mod clients;
pub(crate) mod diff;
mod evidence;
pub(crate) mod findings;
mod formats;
pub(crate) mod github;
mod html;
mod json;
pub(crate) mod junit;
mod markdown;
pub(crate) mod reference;
pub(crate) mod saved;
pub(crate) mod summary;
pub(crate) mod terminal;
#[cfg(test)]
mod tests;

pub(crate) use formats::{FORMATS, Reportable};
