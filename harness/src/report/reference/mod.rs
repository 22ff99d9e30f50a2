//! Cases as people read them: for `explain`, and for the rule reference under docs/.

mod explain;
mod layout;
#[cfg(test)]
mod markdown;

pub(crate) use explain::{explain_case, explain_client};
