//! Reading files as people save them, and writing files whole or not at all.

mod cursor;
mod document;
mod doubt;
mod emit;
mod explain;
mod fields;
mod foreign;
mod keyed;
mod origin;
mod output;
mod scalar;
mod source;
#[cfg(test)]
mod tests;
mod yaml;

pub(crate) use document::Document;
pub(crate) use doubt::Doubt;
pub(crate) use emit::{Layout, flow, to_yaml, to_yaml_with};
pub(crate) use fields::{Field, Fields};
pub(crate) use keyed::{Keyed, Name};
pub(crate) use origin::Origin;
pub(crate) use output::{check_writable, fill_buffered, write, write_with};
pub(crate) use source::Source;
