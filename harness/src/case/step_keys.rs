//! The keys of a step, and which of them go together.

use super::scenario::SceneKey;
use super::template;
use crate::base::files::Name as _;
use crate::base::json::Json;
use strum::{EnumIter, IntoStaticStr, VariantNames};

/// A step has exactly one of these.
#[derive(Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum ActionKey {
    Call,
    Request,
    Notify,
    Raw,
    RawBase64,
    Http,
    Wait,
    Parallel,
    Restart,
    Received,
    Upstream,
}

#[derive(Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum StepKey {
    Arguments,
    Params,
    Fails,
    Error,
    Silent,
    Status,
    Expect,
    Capture,
    Timeout,
    Headers,
    Answers,
    Meta,
    Path,
    ExpectHeaders,
    Snapshot,
    Until,
    Within,
    CancelAfter,
}

pub(super) fn step_keys() -> Vec<&'static str> {
    [ActionKey::VARIANTS, StepKey::VARIANTS, SceneKey::VARIANTS].concat()
}

impl StepKey {
    pub fn goes_with(self, action: ActionKey) -> bool {
        use ActionKey::{Call, Http, Notify, Parallel, Request, Restart, Wait};
        if matches!(action, ActionKey::Received | ActionKey::Upstream) {
            let judges = matches!(
                self,
                Self::Expect | Self::ExpectHeaders | Self::Capture | Self::Within
            );
            return judges && action == ActionKey::Received;
        }
        let sends = !matches!(action, Wait | Parallel | Restart);
        match self {
            Self::Arguments => action == Call,
            Self::Params => matches!(action, Request | Notify),
            Self::Path => action == Http,
            Self::Meta | Self::Answers | Self::CancelAfter => matches!(action, Call | Request),
            Self::Fails | Self::Error => sends && action != Notify,
            Self::Status | Self::Headers | Self::ExpectHeaders | Self::Silent => sends,
            Self::Expect | Self::Capture => sends || action == Wait,
            Self::Snapshot => !matches!(action, Notify | Parallel | Restart),
            Self::Until | Self::Within => !matches!(action, Notify | Restart),
            Self::Timeout => action != Restart,
        }
    }

    /// Whether it needs a reply to mean anything.
    pub fn is_about_reply(self) -> bool {
        !matches!(
            self,
            Self::Arguments
                | Self::Params
                | Self::Meta
                | Self::Answers
                | Self::Headers
                | Self::Timeout
                | Self::CancelAfter
        )
    }
}

/// Whether a step, as it is written, sends `${variable}` to the server.
pub(super) fn sends(step: &Json, variable: &str) -> bool {
    let sent = [
        StepKey::Arguments.name(),
        StepKey::Params.name(),
        ActionKey::Raw.name(),
        StepKey::Answers.name(),
        StepKey::Headers.name(),
    ];
    let inner = step[ActionKey::Parallel.name()].items();
    sent.into_iter()
        .any(|key| template::uses(&step[key], variable))
        || inner.iter().any(|step| sends(step, variable))
}
