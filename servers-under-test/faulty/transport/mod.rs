//! Bytes in and out, over stdio and HTTP.

mod headers;
mod http;
mod lines;
mod oauth;
mod origins;
mod site;
mod stdio;

pub(crate) use http::serve_http;
pub(crate) use stdio::serve;
