//! The server behind OAuth, with an authorization server of its own at the same origin.
//!
//! It approves every request at once. Any request needs the scope `read`, and a call `write` too.

mod approval;
mod authority;
mod gate;
mod metadata;
mod routes;
mod tokens;

pub(super) use routes::protect;
