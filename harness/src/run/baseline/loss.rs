//! The failures in which no reply could be judged. An entry covers one only by naming its `kind`.

use crate::model::about::Family;
use crate::model::finding::Finding;
use crate::model::results::CaseResult;
use strum::{EnumIter, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Loss {
    Crash,
    Hang,
    Unreadable,
    /// The connection failed, or HTTP answered with no message.
    Transport,
}

impl Loss {
    /// `None` for a finding about something that the server did say.
    pub fn of(finding: &Finding, result: &CaseResult) -> Option<Self> {
        // A client's rule says `unreadable` of a message that only this client cannot read.
        if result.about.family == Family::Client && finding.breaks_rule() {
            return None;
        }
        match finding.kind.as_deref()? {
            "crash" => Some(Self::Crash),
            "hang" | "timeout" => Some(Self::Hang),
            "unreadable" => Some(Self::Unreadable),
            "transport" => Some(Self::Transport),
            _ => None,
        }
    }
}
