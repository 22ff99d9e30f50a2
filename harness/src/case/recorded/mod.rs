//! From recorded requests to the steps of a case that works on a new server.
//!
//! A value is *minted* if the server said it before the client did, as with an id. Each becomes a
//! capture. So `create`, which answered "Created note 9f3a", and `get` with that id give:
//!
//! ```yaml
//! - call: create
//!   capture: { id_1: { at: /content/0/text, matches: 'note ([\w-]+)' } }
//! - call: get
//!   arguments: { id: "${id_1}" }
//! ```
//!
//! Everything else is written so that it stays data, even if it holds `${`.
//!
//! [`Recording`] gives such steps for any list of requests. [`Session`] builds on it for a real
//! client's conversation, and adds what each result is expected to be.

mod changing;
mod expect;
mod known;
mod minted;
mod names;
mod pattern;
mod picking;
mod place;
mod recording;
mod requires;
mod session;
#[cfg(test)]
mod tests;
mod trace;

pub(crate) use known::Known;
pub(crate) use names::Words;
pub(crate) use recording::Recording;
pub(crate) use requires::{Needs, Offered, capability_for};
pub(crate) use session::{CaseText, Credentials, Naming, Session};
