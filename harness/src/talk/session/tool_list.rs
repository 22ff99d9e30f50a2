//! What one connection knows of the tool list: the latest one, and how it has changed.

use super::request::Ticket;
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

#[derive(Default)]
pub(crate) struct KnownTools {
    /// The list as it was last fetched.
    pub listing: Option<Arc<Listing>>,
    /// A tool was called since then, so the list may have changed.
    pub may_have_changed: bool,
    /// The server announced a change since then.
    pub has_changed: bool,
    pub history: ListHistory,
}

impl KnownTools {
    /// The list, unless something may have changed it.
    pub fn current(&self) -> Option<&Arc<Listing>> {
        if self.may_have_changed || self.has_changed {
            return None;
        }
        self.listing.as_ref()
    }

    pub(super) fn note_announcement(&mut self) {
        self.has_changed = true;
        self.history.note_announcement();
    }
}

pub(crate) struct ListHistory {
    pub changes: Vec<ListChange>,
    /// The first list, if a call came before it. Its `old` is its `new`.
    pub first_after_call: Option<ListChange>,
    pub has_called: bool,
    /// In 2026-07-28, the `subscriptions/listen` request on which changes are awaited.
    pub subscription: Option<Ticket>,
    opened: Instant,
    latest: Option<Arc<Listing>>,
    /// The last tool that was called since the latest list.
    called: Option<String>,
    /// Whether a change was announced since the latest list.
    announced: bool,
}

impl Default for ListHistory {
    fn default() -> Self {
        Self {
            changes: Vec::new(),
            first_after_call: None,
            has_called: false,
            subscription: None,
            opened: Instant::now(),
            latest: None,
            called: None,
            announced: false,
        }
    }
}

impl ListHistory {
    pub fn age(&self) -> Duration {
        self.opened.elapsed()
    }

    pub fn has_called_since_list(&self) -> bool {
        self.called.is_some()
    }

    pub(super) fn note_call(&mut self, tool: &str) {
        self.has_called = true;
        self.called = Some(tool.to_owned());
    }

    /// A notification can come after the list that shows its change.
    fn note_announcement(&mut self) {
        match self.changes.last_mut() {
            Some(change) if !change.announced && self.called.is_none() => change.announced = true,
            _ => self.announced = true,
        }
    }

    pub(super) fn note_list(&mut self, new: &Arc<Listing>) {
        let old = self.latest.replace(Arc::clone(new));
        let is_first = old.is_none();
        let change = ListChange {
            old: old.unwrap_or_else(|| Arc::clone(new)),
            new: Arc::clone(new),
            called: self.called.take(),
            announced: std::mem::take(&mut self.announced),
            age: self.age(),
        };
        if is_first {
            self.first_after_call = change.called.is_some().then_some(change);
        } else if !change.old.has_same_tools(new) {
            self.add(change);
        } else if let Some(last) = self.changes.last_mut() {
            last.announced |= change.announced;
        }
    }

    /// The first change always stays. One that was announced makes room before one that was not.
    fn add(&mut self, change: ListChange) {
        if self.changes.len() == MOST_CHANGES {
            let spare = (1..MOST_CHANGES).find(|index| self.changes[*index].announced);
            self.changes.remove(spare.unwrap_or(MOST_CHANGES - 1));
        }
        self.changes.push(change);
    }
}
