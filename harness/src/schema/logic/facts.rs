//! The plain statements from which a value is built, with no "and" or "or" left in them.
//!
//! `{"minLength": 2, "not": {"pattern": "^a"}}` gives two facts about a string: `MinSize(2)` holds,
//! and `Pattern("^a")` fails.

use super::terms::Term;
use std::rc::Rc;

/// A term that cannot be split further, and whether it must hold or fail.
pub(super) struct Fact {
    pub term: Rc<Term>,
    pub holds: bool,
}

/// How many characters, items or members a value may have. Both ends are included.
#[derive(Clone, Copy, Default)]
pub(super) struct Sizes {
    pub least: u64,
    pub most: u64,
}

impl Sizes {
    /// `None` if the facts allow no size at all.
    pub fn of(facts: &[Fact]) -> Option<Self> {
        let mut least = 0;
        let mut most = u64::MAX;
        for fact in facts {
            match &*fact.term {
                Term::MinSize(_, size) if fact.holds => least = least.max(*size),
                Term::MinSize(_, size) => most = most.min(size.checked_sub(1)?),
                Term::MaxSize(_, size) if fact.holds => most = most.min(*size),
                Term::MaxSize(_, size) => least = least.max(size + 1),
                _ => {}
            }
        }
        (least <= most).then_some(Self { least, most })
    }
}
