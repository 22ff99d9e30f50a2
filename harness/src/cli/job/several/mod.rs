//! One run on several servers: a job for each, one after the other, and one report of them all.

mod baselines;
mod execute;
mod prepare;
mod show;

pub(crate) use prepare::{SeveralJobs, selected_ids};
