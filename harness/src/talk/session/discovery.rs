//! What a server's answer to `server/discover` says about the era that it speaks.

use super::failure::{Cause, Failure};
use super::reply::Reply;
use crate::base::json::Json;
use crate::model::error_codes::{
    INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND,
};
use crate::model::revision::Revision;

pub(super) const DISCOVER: &str = "`server/discover`";

/// With these a server of the older revisions turns away a method that it does not know.
const REFUSING_CODES: [i64; 3] = [METHOD_NOT_FOUND, INVALID_REQUEST, INVALID_PARAMS];
/// Or it has a code of its own, and says that the method is unknown or comes too early.
const REFUSING_WORDS: [&str; 7] = [
    "discover",
    "method",
    "initiali",
    "handshake",
    "session",
    "version",
    "support",
];

/// How a server took `server/discover` as its first message.
#[derive(Clone, Debug, Default)]
pub(crate) enum Discovery {
    #[default]
    NotTried,
    /// With a result or an error.
    Answered(Reply),
    /// It went on to answer `initialize`, and has not answered this.
    Ignored,
    /// It crashed or hung.
    Failed(Failure),
}

impl Discovery {
    /// The reply, if it says that the server speaks 2026-07-28.
    pub fn modern_reply(&self) -> Option<&Reply> {
        match self {
            Self::Answered(reply) if speaks_newest(reply) => Some(reply),
            _ => None,
        }
    }

    /// The reply, if it plainly says that the server does not have this method.
    pub fn refusal(&self) -> Option<&Reply> {
        match self {
            Self::Answered(reply) if reply.result().is_none() && self.doubt().is_none() => {
                Some(reply)
            }
            _ => None,
        }
    }

    /// The reply, if it is an error that says nothing of the method or the revision.
    pub fn mishap(&self) -> Option<&Reply> {
        match self {
            Self::Answered(reply) if self.doubt().is_some() => Some(reply),
            _ => None,
        }
    }

    /// The versions in a result that leaves out 2026-07-28, in which it was asked for.
    pub fn other_versions(&self) -> Option<&Json> {
        let Self::Answered(reply) = self else {
            return None;
        };
        let versions = &reply.result()?["supportedVersions"];
        (!versions.items().is_empty() && !speaks_newest(reply)).then_some(versions)
    }

    /// Why it does not show whether the server speaks 2026-07-28, where it does not.
    pub fn doubt(&self) -> Option<String> {
        match self {
            Self::Answered(reply) if is_internal_error(reply) || has_other_cause(reply) => {
                Some(format!("{DISCOVER} got {}", reply.describe()))
            }
            Self::NotTried | Self::Answered(_) => None,
            Self::Ignored => Some(format!(
                "{DISCOVER} got no reply, which a server of the older revisions need not give; \
                 --protocol {} waits longer",
                Revision::NEWEST
            )),
            Self::Failed(failure) => Some(failure.message.clone()),
        }
    }

    /// A server that has no handshake owes a result to `server/discover`, so that is named too.
    pub(super) fn beside(&self, mut of_handshake: Failure) -> Failure {
        if let (Self::Answered(reply), Cause::Refused) = (self, of_handshake.cause) {
            let newest = Revision::NEWEST;
            of_handshake.message += &format!(
                ". Before that, {DISCOVER}, which a server of {newest} must answer, got {}",
                reply.describe()
            );
        }
        of_handshake
    }

    /// The crash or hang, if that is how the server took a method that it does not know.
    pub fn downfall(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure) if matches!(failure.cause, Cause::Crash | Cause::Timeout) => {
                Some(failure)
            }
            _ => None,
        }
    }
}

pub(super) fn is_internal_error(reply: &Reply) -> bool {
    reply.code() == Some(INTERNAL_ERROR) || reply.status() == Some(500)
}

/// Whether an error gives no sign that it is about the method or the revision.
fn has_other_cause(reply: &Reply) -> bool {
    let Some(error) = reply.error() else {
        return false;
    };
    let words = error["message"].as_str().unwrap_or_default().to_lowercase();
    let is_refusal = reply
        .code()
        .is_some_and(|code| REFUSING_CODES.contains(&code))
        || matches!(reply.status(), Some(400..500))
        || REFUSING_WORDS.iter().any(|word| words.contains(word));
    !is_refusal
}

/// A server that answers every method with some result is not modern for that.
pub(super) fn speaks_newest(reply: &Reply) -> bool {
    let Some(result) = reply.result() else {
        return false;
    };
    match result["supportedVersions"].items() {
        [] => result.get("resultType").is_some() && result.get("capabilities").is_some(),
        versions => versions.contains(&Revision::NEWEST.as_str().into()),
    }
}
