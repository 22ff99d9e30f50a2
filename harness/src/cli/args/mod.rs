//! The options that several commands share. An option's doc comment is its text in `--help`.

mod merge;
mod oauth;
mod reports;
mod run;
mod target;
mod values;

pub(super) use oauth::OauthArgs;
pub(super) use reports::ReportArgs;
pub(super) use run::RunArgs;
pub(super) use target::TargetArgs;
pub(super) use values::{key_value, seconds};
