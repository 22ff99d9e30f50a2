//! The conversation of a real client, as a list of its requests with all that came of each.
//!
//! A relay or a log gives each message as [`Overheard`]. A [`Dialogue`] pairs them into [`Call`]s.

mod call;
mod open;
mod overheard;
mod pairing;
#[cfg(test)]
mod tests;

pub(crate) use call::{Call, Connection};
pub(crate) use overheard::{Overheard, Route, Said, hide_credentials, messages_in};
pub(crate) use pairing::Dialogue;
