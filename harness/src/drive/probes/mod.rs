//! The specification's rules that take a conversation to test, where steps cannot say them.
//!
//! No probe calls a listed tool. They share one connection, so each leaves it as it was found.

mod codes;
mod dispatch;
mod features;
mod http;
mod lifecycle;
mod lists;
mod made_up;
mod probe;
#[cfg(test)]
mod requirements;
mod rpc;

pub(super) use dispatch::run;
