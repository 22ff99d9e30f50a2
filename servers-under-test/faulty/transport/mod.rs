//! Bytes in and out, over stdio and HTTP.

mod headers;
mod http;
mod lines;
mod live;
mod oauth;
mod origins;
mod site;
mod stdio;
mod streams;

pub(crate) use http::serve_http;
pub(crate) use live::LiveServer;
pub(crate) use stdio::serve;
