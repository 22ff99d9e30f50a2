//! Finding a value that was sent in a result, and naming what happened to it on the way.
//!
//! These words are used throughout, here and in `drive::roundtrip`:
//!
//! - A *payload* is an awkward value to send, such as `a\b`.
//! - A *marker* is a plain word that no server has a reason to change, such as `zb2c3dq`. Sent
//!   alone, it shows whether an argument comes back, and where. A payload is *marked* when it is
//!   sent between two, as `zb2c3dqa\bqb2c3dz`, and *bare* when it is sent as it is.
//! - An *echo* is a copy of an argument in a result.
//! - A *site* is a place in results where markers came back, such as `/structuredContent/name`. A
//!   bare payload is looked for there.
//! - A *frame* is the text around an echo, such as `Saved ` and `.` in `Saved zb2c3dq.`
//! - A *lane* is one of the values that a call carries, by its number: a tool that takes `title`
//!   and `body` has lanes 0 and 1.

pub(crate) mod defect;
mod diagnose;
pub(crate) mod diagnosis;
pub(crate) mod difference;
pub(crate) mod disguise;
pub(crate) mod echo;
mod escapes;
mod expansions;
mod frame;
pub(crate) mod literal;
pub(crate) mod marker;
mod passage;
pub(crate) mod purpose;
pub(crate) mod reply;
#[cfg(test)]
pub(crate) mod samples;
pub(crate) mod scope;
mod search;
pub(crate) mod shrink;
pub(crate) mod site;
#[cfg(test)]
mod tests;
mod tidying;
pub(crate) mod wording;
