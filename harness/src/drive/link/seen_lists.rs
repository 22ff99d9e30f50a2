//! What all the connections of one revision have shown of the tool list.

use crate::model::catalog::Listing;
use crate::talk::session::{KnownTools, ListChange};
use std::sync::Arc;

/// A server can change its list at every request.
const MOST_LISTS: usize = 16;

#[derive(Default)]
pub(crate) struct SeenLists {
    /// Some case judges them, so a list is fetched before its connection ends.
    pub are_wanted: bool,
    pub has_called: bool,
    /// The first few that differ from the first of all.
    pub later: Vec<Arc<Listing>>,
    after_calls: Vec<ChangeAfterCall>,
    /// How many of `after_calls` have had their turn.
    judged: usize,
}

#[derive(Clone)]
pub(crate) struct ChangeAfterCall {
    pub change: ListChange,
    /// Its connection got no list before the call, so the first of the run stands in for that.
    pub is_old_assumed: bool,
}

impl SeenLists {
    /// It may be told of one connection several times.
    pub(super) fn note(&mut self, first: &Arc<Listing>, tools: &KnownTools) {
        let history = &tools.history;
        self.has_called |= history.has_called;
        if let Some(opening) = &history.first_after_call
            && !is_same(&opening.new, first)
        {
            let change = ListChange {
                old: Arc::clone(first),
                ..opening.clone()
            };
            self.note_change(change, true);
        }
        for change in history.changes.iter().filter(|one| one.called.is_some()) {
            self.note_change(change.clone(), false);
        }
        let changed = history.changes.iter().flat_map(|one| [&one.old, &one.new]);
        for listing in tools.listing.iter().chain(changed) {
            let is_known = |old| is_same(old, listing);
            if self.later.len() < MOST_LISTS && !is_known(first) && !self.later.iter().any(is_known)
            {
                self.later.push(Arc::clone(listing));
            }
        }
    }

    fn note_change(&mut self, change: ListChange, is_old_assumed: bool) {
        let mut known = self.after_calls.iter();
        if known.len() < MOST_LISTS && !known.any(|old| is_same(&old.change.new, &change.new)) {
            self.after_calls.push(ChangeAfterCall {
                change,
                is_old_assumed,
            });
        }
    }

    /// The first of those that have come since this was last asked.
    pub fn take_change_after_call(&mut self) -> Option<ChangeAfterCall> {
        let next = std::mem::replace(&mut self.judged, self.after_calls.len());
        self.after_calls.get(next).cloned()
    }
}

fn is_same(one: &Arc<Listing>, other: &Arc<Listing>) -> bool {
    Arc::ptr_eq(one, other) || one.has_same_tools(other)
}
