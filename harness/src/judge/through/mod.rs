//! What a real client did to a tool, to a call and to its result.
//!
//! An *offer* is a tool as the client shows it to the model. A *delivery* is what the client tells
//! the model after a call.

pub(crate) mod arguments;
mod arrival;
mod declaration;
pub(crate) mod definition;
pub(crate) mod delivery;
pub(crate) mod offer;
pub(crate) mod pairing;
pub(crate) mod result;
mod result_part;
pub(crate) mod rules;
mod schema;
#[cfg(test)]
mod tests;
