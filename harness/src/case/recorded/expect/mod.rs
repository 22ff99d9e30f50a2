//! From a recorded result to expectations that hold again on a new server.
//!
//! `scalar` and `text` decide what can be expected of each value. `tree` puts those together, and
//! `lines` writes them as few expectations as will say it all.

mod context;
mod lines;
mod marks;
mod scalar;
#[cfg(test)]
mod tests;
mod text;
mod tree;
mod wanted;

pub(super) use context::{Captured, ClientValues, ResultContext};
pub(super) use lines::{Line, Lines};
