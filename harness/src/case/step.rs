//! A step: one thing to send or wait for, and what must come of it.

use super::capture::Capture;
use super::expectation::Expectation;
use super::scenario::{SceneKeys, UpstreamChange};
use super::scope::ReadScope;
use super::snapshot::Snapshot;
use crate::base::json::Json;
use std::time::Duration;

/// The value of `fails` with which a step takes any reply.
pub(crate) const ANY_REPLY: &str = "maybe";

pub(crate) struct Step {
    /// The pointer to it in its file.
    pub at: String,
    pub action: Action,
    pub wanted: Wanted,
    /// The HTTP statuses that are right; any when empty.
    pub statuses: Vec<u16>,
    pub expectations: Vec<Expectation>,
    pub captures: Vec<Capture>,
    pub expected_headers: Vec<Expectation>,
    pub snapshot: Option<Snapshot>,
    pub timeout: Option<Duration>,
    /// How long it is tried again, until it holds.
    pub until: Option<Duration>,
    /// How long its reply may take.
    pub within: Option<Duration>,
    pub cancel_after: Option<Duration>,
    /// By name. `None` leaves out a header that would otherwise be sent.
    pub headers: Vec<(String, Option<String>)>,
    /// For each method of the server's own requests, the list of results to answer with.
    pub answers: Vec<(&'static str, Json)>,
    /// Whether the step says `meta: false`.
    pub bare: bool,
    pub scene: SceneKeys,
}

pub(crate) enum Action {
    Call {
        tool: String,
        arguments: Json,
    },
    Request {
        method: String,
        params: Option<Json>,
    },
    Notify {
        method: String,
        params: Option<Json>,
    },
    Raw(String),
    Bytes(Vec<u8>),
    Http {
        method: reqwest::Method,
        /// On the server's origin, in place of its endpoint.
        path: Option<String>,
    },
    Wait(String),
    /// Each of them sends one message.
    Parallel(Vec<Step>),
    Restart,
    /// Waits until the upstream has got a message with this method.
    Received(String),
    Upstream(UpstreamChange),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    Success,
    /// A JSON-RPC error, or a result with `isError`.
    Failure,
    /// A JSON-RPC error with one of these codes.
    Error(Vec<i64>),
    Silence,
    /// The step says nothing of the reply.
    Anything,
}

impl Step {
    /// Itself, and then those that it holds.
    pub fn with_inner(&self) -> impl DoubleEndedIterator<Item = &Self> {
        let inner = match &self.action {
            Action::Parallel(steps) => &steps[..],
            _ => &[],
        };
        std::iter::once(self).chain(inner)
    }

    pub fn is_restart(&self) -> bool {
        matches!(self.action, Action::Restart)
    }

    /// Whether it looks at what its reply holds, or at when it comes.
    pub fn reads_reply(&self) -> bool {
        !self.expectations.is_empty()
            || !self.captures.is_empty()
            || self.snapshot.is_some()
            || self.within.is_some()
            || !self.scene.unchanged.is_empty()
    }

    /// Lets what follows this step use its captures.
    pub(super) fn define_captures(&self, scope: &mut ReadScope) {
        for capture in self.with_inner().flat_map(|step| &step.captures) {
            scope.define(&capture.name);
        }
    }
}
