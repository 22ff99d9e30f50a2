//! One try at a step.

use super::snapshot::Update;
use crate::case::Step;
use std::time::Duration;

/// What a step is run for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Test,
    /// It is sent even after Ctrl-C.
    CleanUp,
}

#[derive(Clone, Copy)]
pub(super) struct Attempt {
    pub purpose: Purpose,
    /// What is left of `until`. None for a step that is tried once.
    pub time_left: Option<Duration>,
}

impl Attempt {
    pub fn is_last(self) -> bool {
        self.time_left.is_none_or(|left| left.is_zero())
    }

    /// Where the snapshot alone decides whether to try again, only the last reply may replace it.
    pub fn update(self, step: &Step) -> Update {
        if self.is_last() || !step.expectations.is_empty() {
            Update::Allowed
        } else {
            Update::Withheld
        }
    }
}
