//! The model APIs that clients speak, as far as a model that only calls tools needs them.

mod chat;
mod common;
mod gemini;
mod messages;
mod request;
mod responses;

pub(super) use common::{Action, Answer, Move};
pub(super) use request::ModelRequest;
