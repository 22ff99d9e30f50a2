//! One file for each command. Its `main` takes the options and returns the exit code.

pub(super) mod cargo_test;
pub(super) mod demo;
pub(super) mod diff;
pub(super) mod explain;
pub(super) mod fix;
pub(super) mod init;
pub(super) mod lint;
pub(super) mod login;
pub(super) mod recording;
pub(super) mod run;
pub(super) mod scenarios;
pub(super) mod serve;
pub(super) mod shapes;
pub(super) mod snapshot;
