//! What every successful call result must keep to, whichever case made the call.
//!
//! Findings name places and never quote the result, since a tool's output can be private.

mod content;
mod json_in_string;
mod leaves;
mod media_type;
mod outdated;
mod size;
mod structure;
#[cfg(test)]
mod tests;
mod text_differs;
mod watch;

pub(super) use content::ContentJudge;
pub(super) use text_differs::holds_word;
pub(super) use watch::ResultJudge;
