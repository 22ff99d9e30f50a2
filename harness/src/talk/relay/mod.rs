//! Standing between a real client and a server, and telling a [`Listener`] what passes.
//!
//! | | The client speaks | The server speaks |
//! | --- | --- | --- |
//! | `pipes` | stdio | stdio |
//! | `proxy` | HTTP | HTTP |
//! | `bridge` | stdio | HTTP |

mod bridge;
mod listener;
mod pipes;
mod proxy;

pub(crate) use bridge::bridge;
pub(crate) use listener::Listener;
pub(crate) use pipes::{end_as, pipes};
pub(crate) use proxy::Proxy;
