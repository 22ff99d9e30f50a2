//! Finding a value that was sent in a result, and naming what happened to it on the way.

pub(crate) mod diagnose;
pub(crate) mod echo;
pub(crate) mod escapes;
pub(crate) mod kind;
pub(crate) mod literal;
pub(crate) mod marker;
#[cfg(test)]
pub(crate) mod samples;
pub(crate) mod shrink;
pub(crate) mod site;
#[cfg(test)]
mod tests;
