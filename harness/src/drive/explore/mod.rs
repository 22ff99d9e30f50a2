//! `--call`: using a server as a client would, with no case written.
//!
//! - An *operation* is one way to ask for something, such as a tool. `meaning` reads what it and
//!   each of its parameters is for.
//! - A *thing* is what a call of this run has made on the server, and a *handle* what it is known
//!   by. `reading` takes handles from results, and `world` keeps them.
//! - A *recipe* says where each argument comes from, so that it can be used again on new things.
//!   `reach` finds one that each tool accepts, and a *draft* is one use of it.
//! - A *view* is a reader that shows a thing.
//!
//! `checks` uses those to look for faults, and `phases` has the order of it all.

mod allow;
mod call;
mod checks;
mod cleanup;
mod dead_revision;
mod exercised;
mod explorer;
mod focus;
mod fuller;
mod generated;
mod making;
mod meaning;
mod meter;
mod phases;
mod preludes;
mod proving;
mod rate_limit;
mod reach;
mod reading;
mod retry;
mod revision_pass;
mod second_try;
mod setup;
mod shortfalls;
#[cfg(test)]
mod tests;
mod views;
mod world;

pub(crate) use allow::{allowed, unmatched};
pub(crate) use generated::{FEW_CALLS, Generated};
pub(crate) use meaning::purpose::reading_tools;
