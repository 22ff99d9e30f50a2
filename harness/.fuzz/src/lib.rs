//! What must hold of each parser, whatever its input. `ci/fuzz` runs these checks.
//!
//! The parsers are private to mcp-conform, so their source files are included here. That also
//! spares building the rest of it.

#![allow(dead_code, unused_imports, reason = "only the parsers are used")]

pub mod json;
mod no_secrets;
pub mod sse;
pub mod template;
pub mod yaml;

#[path = "../../src/base"]
mod base {
    pub(crate) mod error;
    pub(crate) mod json;
    pub(crate) mod limits;
    pub(crate) use crate::no_secrets as secrets;
    pub(crate) mod order;
    pub(crate) mod text;
    mod visible;

    pub(crate) mod files {
        mod cursor;
        pub(crate) mod document;
        pub(crate) mod emit;
        mod explain;
        mod scalar;
        mod source;
        mod yaml;

        pub(crate) use source::Source;
    }
}

#[path = "../../src/talk/wire/framing.rs"]
mod framing;

#[path = "../../src/case"]
mod case {
    pub(crate) mod template;
}
