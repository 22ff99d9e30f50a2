//! What each method answers, and how the faults change that.

pub(super) mod catalog;
mod content;
mod corrupt;
mod default_tools;
mod drifting;
pub(super) mod hostile;
pub(super) mod lifecycle;
pub(super) mod logging;
mod notes;
mod pages;
pub(super) mod ruled;
pub(super) mod slow;
pub(super) mod subscriptions;
pub(super) mod tools;
