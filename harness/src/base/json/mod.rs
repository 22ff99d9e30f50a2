//! Exact JSON values and their comparison.
//!
//! `serde_json::Value` rounds large numbers and refuses lone surrogates, which would hide the
//! very faults that round trips look for. It is used only to hand values to the validator.

mod convert;
mod lazy;
mod literal;
mod number;
mod parse;
pub(crate) mod path;
mod path_cost;
pub(crate) mod pointer;
pub(crate) mod surrogate;
#[cfg(test)]
mod tests;
mod value;
mod write;

pub(crate) use lazy::{Lazy, Pieces};
pub(crate) use literal::json;
pub(crate) use number::Number;
pub(crate) use parse::{ParseError, offsets, parse, parse_noting_duplicates, parse_prefix};
pub(crate) use value::{Json, Map};
