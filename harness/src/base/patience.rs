//! An end for a computation that cannot wait for a signal or a timer, since it holds the only thread.

use super::interrupt;
use std::time::{Duration, Instant};

/// For one validation, match or expectation.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);
/// What is quicker goes on after a signal, since clean-up steps need it.
pub(crate) const SHORT_WORK: Duration = Duration::from_millis(250);

pub(crate) struct Patience(Instant);

impl Patience {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    /// The error says why the work must end.
    pub fn check(&self) -> Result<(), String> {
        let spent = self.0.elapsed();
        if spent > PATIENCE {
            Err(format!("it did not end within {} s", PATIENCE.as_secs()))
        } else if spent > SHORT_WORK && interrupt::is_signalled() {
            Err("it was interrupted".to_owned())
        } else {
            Ok(())
        }
    }
}
