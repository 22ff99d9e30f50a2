//! What the search for a reproduction ends with, and how far that can be trusted.

use super::likeness::Likeness;
use super::replay::Replayer;
use crate::base::json::Json;

/// Why it is not known that a saved case shows its fault. It is worded to follow a colon.
#[derive(Clone, Copy, strum::IntoStaticStr)]
pub(super) enum Unconfirmed {
    #[strum(serialize = "it did not fail when it was replayed")]
    DidNotFail,
    #[strum(serialize = "it failed in another way when it was replayed")]
    Different,
    #[strum(serialize = "the run was interrupted before it was replayed")]
    Interrupted,
    #[strum(serialize = "there were too many failures to replay them all")]
    TooMany,
    #[strum(serialize = "the server could not be reached again")]
    NoServer,
    #[strum(serialize = "it may lack what an earlier case of its file had prepared")]
    WithoutPremises,
}

pub(super) struct Found {
    /// A case file, whose ids are still to be set.
    pub content: Json,
    pub doubt: Option<Unconfirmed>,
    pub caveat: Option<Caveat>,
}

impl Found {
    /// Whether it was replayed, and did not show the fault.
    pub fn has_missed(&self) -> bool {
        matches!(
            self.doubt,
            Some(Unconfirmed::DidNotFail | Unconfirmed::Different)
        )
    }
}

/// What else its user must know. It is worded to follow "This case".
#[derive(Clone, Copy, strum::IntoStaticStr)]
pub(super) enum Caveat {
    #[strum(serialize = "runs only with --call")]
    NeedsCalls,
    #[strum(
        serialize = "was replayed on a server that may still hold what the run wrote; try it on a new one"
    )]
    OnUsedServer,
}

/// `likeness` is None if there was no replay.
pub(super) fn doubt_after(
    likeness: Option<Likeness>,
    replayer: &Replayer<'_>,
) -> Option<Unconfirmed> {
    Some(match likeness {
        Some(Likeness::Same | Likeness::Alike) => return None,
        Some(Likeness::DidNotFail | Likeness::NeedsCalls) => Unconfirmed::DidNotFail,
        Some(Likeness::NotRun) => Unconfirmed::NoServer,
        Some(Likeness::Different) => Unconfirmed::Different,
        None if replayer.is_interrupted() => Unconfirmed::Interrupted,
        None => Unconfirmed::TooMany,
    })
}
