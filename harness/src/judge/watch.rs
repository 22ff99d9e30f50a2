//! The checks that judge all the traffic of a revision.

use super::clients::traffic::ClientTrafficJudge;
use super::messages::MessageJudge;
use super::results::ResultJudge;
use crate::base::json::Json;
use crate::case::check::WatchCheck;
use crate::model::outcome::Outcome;
use crate::talk::session::Seen;

/// Sees each message as it passes. Its memory is bounded, since a server can send without end.
///
/// A group of checks costs nothing unless some case names one of them.
#[derive(Default)]
pub(crate) struct TrafficJudge {
    messages: Option<MessageJudge>,
    results: Option<ResultJudge>,
    clients: Option<ClientTrafficJudge>,
}

impl TrafficJudge {
    pub fn new(checks: impl IntoIterator<Item = WatchCheck>) -> Self {
        let mut judge = Self::default();
        for check in checks {
            match check {
                WatchCheck::Message(_) => judge.messages = Some(MessageJudge::default()),
                WatchCheck::Result(_) => judge.results = Some(ResultJudge::default()),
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
        if let Some(clients) = &mut self.clients {
            clients.see(seen);
        }
    }

    /// Ask once the traffic is over. None for a check that was not given to [`Self::new`].
    pub fn outcome(&mut self, check: WatchCheck, with: &Json) -> Option<Outcome> {
        Some(match check {
            WatchCheck::Message(check) => self.messages.as_mut()?.outcome(check),
            WatchCheck::Result(check) => self.results.as_ref()?.outcome(check),
            WatchCheck::Client(check) => self.clients.as_ref()?.outcome(check, with),
        })
    }
}
