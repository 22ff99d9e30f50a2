//! From options to a server or tool list that can be tested.

mod oauth;
mod open;
mod variables;

pub(super) use oauth::{sign_in_options, written_oauth_options};
pub(super) use open::{TestTarget, configured};
pub(super) use variables::{expand, header_without_value};
