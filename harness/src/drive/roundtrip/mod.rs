//! Round trips: values sent to a server must come back as they went in.

mod exercise;
mod failure;
mod fault;
mod forbidden;
mod generated;
mod meter;
mod reproduce;
mod slots;
#[cfg(test)]
mod tests;
mod trip;
mod wrap;
mod written;

pub(crate) use generated::{Generated, allowed, unmatched};
pub(crate) use written::run;
