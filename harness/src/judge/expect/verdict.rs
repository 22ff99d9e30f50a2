//! What comes of testing one assertion.

use crate::judge::mismatch::Mismatch;

/// `F` says how it failed.
pub(super) enum Verdict<F = Mismatch> {
    Holds,
    Fails(F),
    /// The assertion says nothing about such a value, as `min` says nothing about a string.
    /// That is a failure which `not` does not turn into a success.
    Unfit(F),
}

impl<F> Verdict<F> {
    pub fn map<G>(self, change: impl FnOnce(F) -> G) -> Verdict<G> {
        match self {
            Self::Holds => Verdict::Holds,
            Self::Fails(failure) => Verdict::Fails(change(failure)),
            Self::Unfit(failure) => Verdict::Unfit(change(failure)),
        }
    }

    /// The verdict on both together. An unfit one outweighs one that only fails.
    pub fn and(self, other: Self) -> Self {
        match (&self, &other) {
            (Self::Holds, _) | (Self::Fails(_), Self::Unfit(_)) => other,
            _ => self,
        }
    }
}

impl<F> From<Option<F>> for Verdict<F> {
    fn from(failure: Option<F>) -> Self {
        failure.map_or(Self::Holds, Self::Fails)
    }
}
