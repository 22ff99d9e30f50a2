//! The latest notifications, kept until a step waits for one.

use crate::base::json::Json;
use std::collections::VecDeque;
use std::rc::Rc;

// These keep a flood from filling the memory.
const MOST_KEPT: usize = 1000;
const MOST_LARGE: usize = 2;
const LARGE_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(crate) struct Inbox {
    /// Oldest first.
    kept: VecDeque<Kept>,
}

struct Kept {
    notification: Rc<Json>,
    is_large: bool,
}

impl Inbox {
    pub(super) fn keep(&mut self, notification: Rc<Json>, bytes: usize) {
        let is_large = bytes > LARGE_BYTES;
        let method = notification["method"].as_str().unwrap_or_default();
        if is_large && self.kept.iter().filter(|kept| kept.is_large).count() == MOST_LARGE {
            self.forget_one(method, |kept| kept.is_large);
        }
        if self.kept.len() == MOST_KEPT {
            self.forget_one(method, |_| true);
        }
        self.kept.push_back(Kept {
            notification,
            is_large,
        });
    }

    /// A flood of one `method` must not push out the other notification that a step waits for.
    fn forget_one(&mut self, method: &str, may_go: fn(&Kept) -> bool) {
        let is_alike = |kept: &Kept| may_go(kept) && kept.is(method);
        let alike = self.kept.iter().position(is_alike);
        if let Some(oldest) = alike.or_else(|| self.kept.iter().position(may_go)) {
            self.kept.remove(oldest);
        }
    }

    /// Looks at the newest first, since a waiter asks again after each one that comes.
    pub fn has(&self, method: &str) -> bool {
        self.kept.iter().rev().any(|kept| kept.is(method))
    }

    pub(super) fn all<'a>(&'a self, method: &'a str) -> impl Iterator<Item = &'a Json> {
        let kept = self.kept.iter().filter(move |kept| kept.is(method));
        kept.map(|kept| kept.notification.as_ref())
    }

    /// Removes and returns the oldest with this method.
    pub(super) fn take(&mut self, method: &str) -> Option<Rc<Json>> {
        let position = self.kept.iter().position(|kept| kept.is(method))?;
        Some(self.kept.remove(position)?.notification)
    }

    pub fn clear(&mut self) {
        self.kept.clear();
    }
}

impl Kept {
    fn is(&self, method: &str) -> bool {
        self.notification["method"].as_str() == Some(method)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    #[test]
    fn a_flood_pushes_out_only_its_own_kind() {
        for (bytes, most) in [(1, MOST_KEPT), (LARGE_BYTES + 1, MOST_LARGE)] {
            let mut inbox = Inbox::default();
            inbox.keep(Rc::new(json!({"method": "awaited"})), bytes);
            for _ in 0..=MOST_KEPT {
                inbox.keep(Rc::new(json!({"method": "flood"})), bytes);
            }
            assert!(inbox.has("awaited"));
            assert_eq!(inbox.kept.len(), most);
        }
    }
}
