//! Keeps only the most recent of some large things that can be made again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// So many stay whatever they weigh, since one piece of work may use several in turn.
const ALWAYS_KEPT: usize = 4;

pub(super) struct Recent<T> {
    /// Each with its weight, oldest first.
    kept: Mutex<VecDeque<(Arc<T>, usize)>>,
    most_weight: usize,
}

impl<T> Recent<T> {
    pub const fn new(most_weight: usize) -> Self {
        Self {
            kept: Mutex::new(VecDeque::new()),
            most_weight,
        }
    }

    pub fn keep(&self, thing: &Arc<T>, weight: usize) -> Weak<T> {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.push_back((Arc::clone(thing), weight));
        while kept.len() > ALWAYS_KEPT
            && kept.iter().map(|(_, weight)| weight).sum::<usize>() > self.most_weight
        {
            kept.pop_front();
        }
        Arc::downgrade(thing)
    }
}
