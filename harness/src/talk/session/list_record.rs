//! How each list has come on a connection: whole, in pages, or not at all. A check that only needs a
//! list goes on without it, so a refusal that does not last would otherwise be lost.

use super::failure::{Cause, Failure};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Default)]
pub(super) struct ListRecord {
    given: BTreeSet<String>,
    pub paged: BTreeSet<String>,
    /// By its method, what was wrong the first time that a list was refused.
    refused: BTreeMap<String, String>,
}

impl ListRecord {
    pub fn note(&mut self, method: &str, failure: Option<&Failure>) {
        match failure {
            None => {
                self.given.insert(method.to_owned());
            }
            Some(failure) if matches!(failure.cause, Cause::Refused | Cause::Transport) => {
                let refusal = self.refused.entry(method.to_owned());
                refusal.or_insert_with(|| failure.message.clone());
            }
            Some(_) => {}
        }
    }

    /// The refusals of the lists that were given at another time.
    pub fn take_lapses(&mut self) -> Vec<String> {
        let lapses = self
            .refused
            .extract_if(.., |method, _| self.given.contains(method));
        lapses.map(|(_, refusal)| refusal).collect()
    }
}
