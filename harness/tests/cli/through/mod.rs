//! `run --through`, with a fake client in place of a real one.

mod fake_api;
mod fake_client;
mod recipes;
mod rules;
mod safety;
mod setting;
