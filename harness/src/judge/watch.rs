//! The checks that judge all the traffic of a revision.

use super::clients::traffic::ClientTrafficJudge;
use super::messages::MessageJudge;
use super::results::{ContentJudge, ResultJudge};
use crate::base::json::Json;
use crate::case::check::WatchCheck;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::talk::session::{Seen, Traffic};
use std::borrow::Cow;

/// Sees each message as it passes. Its memory is bounded, since a server can send without end.
///
/// A group of checks costs nothing unless some case names one of them.
#[derive(Default)]
pub(crate) struct TrafficJudge {
    messages: Option<MessageJudge>,
    results: Option<ResultJudge>,
    content: Option<ContentJudge>,
    clients: Option<ClientTrafficJudge>,
}

impl TrafficJudge {
    pub fn new(checks: impl IntoIterator<Item = WatchCheck>) -> Self {
        let mut judge = Self::default();
        for check in checks {
            match check {
                WatchCheck::Message(_) => judge.messages = Some(MessageJudge::default()),
                WatchCheck::Result(_) => judge.results = Some(ResultJudge::default()),
                WatchCheck::Content(_) => judge.content = Some(ContentJudge::default()),
                WatchCheck::Client(_) => judge.clients = Some(ClientTrafficJudge::default()),
            }
        }
        judge
    }

    pub fn see(&mut self, seen: &Seen<'_>) {
        if let Some(messages) = &mut self.messages {
            messages.see(seen);
        }
        if let Some(results) = &mut self.results {
            results.see(seen);
        }
        if let Some(content) = &mut self.content {
            content.see(seen);
        }
        if let Some(clients) = &mut self.clients {
            clients.see(seen);
        }
    }

    /// What a check has found up to the traffic that was `seen` last. It may leave out what it
    /// found earlier, where that traffic cannot have added to it.
    pub fn found_so_far(
        &self,
        check: WatchCheck,
        with: &Json,
        seen: &Seen<'_>,
    ) -> Cow<'_, [Finding]> {
        let is_reply = matches!(seen.traffic, Traffic::Received(got) if got.request.is_some());
        match check {
            WatchCheck::Message(check) if let Some(judge) = &self.messages => {
                judge.found_so_far(check, seen.connection).into()
            }
            WatchCheck::Result(check) if is_reply && let Some(judge) = &self.results => {
                judge.outcome(check).findings.into()
            }
            WatchCheck::Content(check) if is_reply && let Some(judge) = &self.content => {
                judge.outcome(check).findings.into()
            }
            WatchCheck::Client(check) if is_reply && let Some(judge) = &self.clients => {
                judge.outcome(check, with).findings.into()
            }
            _ => Cow::default(),
        }
    }

    /// Ask once the traffic is over. None for a check that was not given to [`Self::new`].
    pub fn outcome(&mut self, check: WatchCheck, with: &Json) -> Option<Outcome> {
        Some(match check {
            WatchCheck::Message(check) => self.messages.as_mut()?.outcome(check),
            WatchCheck::Result(check) => self.results.as_ref()?.outcome(check),
            WatchCheck::Content(check) => self.content.as_ref()?.outcome(check),
            WatchCheck::Client(check) => self.clients.as_ref()?.outcome(check, with),
        })
    }
}
