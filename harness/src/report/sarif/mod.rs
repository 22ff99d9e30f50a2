//! SARIF 2.1.0, which code scanning services and editors read.

mod log;
mod places;

pub(super) use log::to_text;
