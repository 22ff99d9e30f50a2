//! `mcp-conform init`: a config, a snapshot and starter cases for one server.

mod command;
mod config_text;
mod paths;
mod starter;

pub(crate) use command::{InitArgs, main};
