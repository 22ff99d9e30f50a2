//! One scenario while it runs: the harness is on both sides of a client or a proxy.
//!
//! ```text
//! steps --> front --> program --> upstream
//! ```
//!
//! The *front* is the session with the driver or the proxy. The *upstream* is the scripted server,
//! with a `tap` that logs all that passes there.

mod exchange;
mod front;
mod names;
mod state;
mod tap;
mod upstream;

pub(crate) use state::{Arrival, Scene};
pub(crate) use upstream::{Sockets, Upstream, names_upstream};
