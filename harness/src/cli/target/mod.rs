//! From options to a server or tool list that can be tested.

mod open;
mod variables;

pub(super) use open::{TestTarget, configured};
pub(super) use variables::header_without_value;
