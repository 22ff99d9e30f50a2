//! Things that come once for the old version and once for the new.

use super::change::Side;

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Age {
    Old,
    New,
}

/// The direction in which the accepted values changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shift {
    /// The new schema refuses a value that the old one accepts.
    Narrowed,
    /// The new schema accepts a value that the old one refuses.
    Widened,
}

impl Shift {
    /// Clients break when a tool takes less, or when it may give more.
    pub fn breaking(side: Side) -> Self {
        if side == Side::Input {
            Self::Narrowed
        } else {
            Self::Widened
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Narrowed => Self::Widened,
            Self::Widened => Self::Narrowed,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct OldAndNew<T> {
    pub old: T,
    pub new: T,
}

impl<T> OldAndNew<T> {
    pub fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> OldAndNew<U> {
        OldAndNew {
            old: change(&self.old),
            new: change(&self.new),
        }
    }

    /// The one whose schema refuses the values that show `shift`.
    pub fn refusing(&self, shift: Shift) -> &T {
        match shift {
            Shift::Narrowed => &self.new,
            Shift::Widened => &self.old,
        }
    }

    /// The one whose schema accepts the values that show `shift`.
    pub fn accepting(&self, shift: Shift) -> &T {
        self.refusing(shift.opposite())
    }
}
