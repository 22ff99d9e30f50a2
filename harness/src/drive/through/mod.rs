//! `--through`: a real client between two stand-ins.
//!
//! ```text
//! scripted model  <-- HTTP --  real client  -- stdio -->  stand-in server
//! ```
//!
//! `replays` keeps what the real server said, and `script` makes the model's calls from that. A
//! `trial` is one start of the client, in a `sandbox`. `client` decides which trials are needed.

mod api;
mod call_verdict;
mod calling;
mod client;
mod control;
mod discovery;
mod fragile;
mod model;
mod narrow;
mod opening;
mod replays;
mod sandbox;
mod script;
mod stand_in;
mod trial;

pub(crate) use client::observe;
pub(crate) use replays::Replays;
pub(crate) use script::Script;
