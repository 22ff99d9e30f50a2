//! End-to-end tests of the real binary, one module for each topic.

mod support;

mod baselines;
mod cases;
mod config;
mod drift;
#[cfg(unix)]
mod eras;
mod fix;
mod formats;
#[cfg(unix)]
mod hostile;
mod http;
mod outputs;
mod profiles;
mod protocol;
mod reports;
mod roundtrip;
mod secrets;
mod steps;
mod tutorial;
