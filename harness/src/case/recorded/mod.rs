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

mod minted;
mod pattern;
mod recording;
#[cfg(test)]
mod tests;

pub(crate) use recording::{Known, Recording};
