//! How the tool list changed on one connection, and what went with each change.

use crate::model::catalog::Listing;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A server can change its list at every request.
const MOST_CHANGES: usize = 8;

#[derive(Clone)]
pub(crate) struct ListChange {
    pub old: Arc<Listing>,
    pub new: Arc<Listing>,
    /// The last tool that was called between the two.
    pub called: Option<String>,
    pub announced: bool,
    /// How long the connection had been open when the new list came.
    pub age: Duration,
}

pub(crate) struct ListHistory {
    pub changes: Vec<ListChange>,
    pub has_called: bool,
    /// In 2026-07-28, the `subscriptions/listen` request on which changes are awaited.
    pub subscription: Option<super::Ticket>,
    opened: Instant,
    latest: Option<Arc<Listing>>,
    called: Option<String>,
    announced: bool,
}

impl Default for ListHistory {
    fn default() -> Self {
        let (changes, has_called, subscription, latest, called, announced) = Default::default();
        Self {
            changes,
            has_called,
            subscription,
            opened: Instant::now(),
            latest,
            called,
            announced,
        }
    }
}

impl ListHistory {
    pub fn age(&self) -> Duration {
        self.opened.elapsed()
    }

    pub(super) fn note_call(&mut self, tool: &str) {
        (self.has_called, self.called) = (true, Some(tool.to_owned()));
    }

    /// A notification can trail the list that shows its change.
    pub(super) fn note_announcement(&mut self) {
        match self
            .changes
            .last_mut()
            .filter(|change| !change.announced && self.called.is_none())
        {
            Some(change) => change.announced = true,
            None => self.announced = true,
        }
    }

    pub(super) fn note_list(&mut self, new: &Arc<Listing>) {
        let (called, announced) = (self.called.take(), std::mem::take(&mut self.announced));
        let Some(old) = self
            .latest
            .replace(Arc::clone(new))
            .filter(|old| !old.has_same_tools(new))
        else {
            self.changes
                .last_mut()
                .into_iter()
                .for_each(|change| change.announced |= announced);
            return;
        };
        // Changes that were announced make room for one that was not.
        if self.changes.len() == MOST_CHANGES {
            let spare = self
                .changes
                .iter()
                .skip(1)
                .position(|change| change.announced);
            self.changes
                .remove(spare.map_or(MOST_CHANGES - 1, |position| position + 1));
        }
        self.changes.push(ListChange {
            old,
            new: Arc::clone(new),
            called,
            announced,
            age: self.age(),
        });
    }
}
