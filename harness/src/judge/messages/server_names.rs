//! The ids and tokens that a server makes up: each is new, and later messages name only those.

use super::fingerprint::{Fingerprint, MOST_REMEMBERED};
use super::log::{FindingLog, MOST_FINDINGS};
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct ServerNames {
    requests: Introduced,
    elicitations: Introduced,
    /// The progress token of each request that the client has yet to answer, by its id.
    token_of_request: HashMap<Fingerprint, Fingerprint>,
    tokens_in_use: HashSet<Fingerprint>,
    /// A late request of one session cannot be told from the first of the next.
    has_several_sessions: bool,
}

/// Ids of one kind. A message that names one may overtake, on another stream, the message that
/// introduces it, so an id counts as unknown only when the connection is over.
#[derive(Default)]
struct Introduced {
    known: HashSet<Fingerprint>,
    /// Each with what to report if it stays unknown.
    awaited: Vec<(Fingerprint, Finding)>,
}

impl Introduced {
    fn is_full(&self) -> bool {
        self.known.len() >= MOST_REMEMBERED
    }

    fn knows(&self, id: &Json) -> bool {
        self.known.contains(&Fingerprint::of(id))
    }

    fn introduce(&mut self, id: &Json) {
        if !self.is_full() {
            self.known.insert(Fingerprint::of(id));
        }
    }

    fn expect(&mut self, id: &Json, otherwise: Finding) {
        if !self.knows(id) && self.awaited.len() < MOST_FINDINGS {
            self.awaited.push((Fingerprint::of(id), otherwise));
        }
    }

    fn settle(&mut self, check: MessageCheck, log: &mut FindingLog) {
        for (id, finding) in std::mem::take(&mut self.awaited) {
            // Once the memory is full, an id that is missing from it may still have come.
            if !self.known.contains(&id) && !self.is_full() {
                log.report(check, finding);
            }
        }
    }
}

impl ServerNames {
    pub fn see_request(&mut self, request: &Json, log: &mut FindingLog) {
        let id = &request["id"];
        if self.requests.knows(id) && !self.has_several_sessions {
            let id = text::brief(id);
            let why = format!("The server used the id {id} for two of its requests");
            let finding = Finding::error(why).kind("reused-id").cause("reused-id");
            log.report(MessageCheck::MessageIds, finding);
        }
        self.requests.introduce(id);
        self.note_elicitation(&request["params"]);
        if let Some(token) = request["params"]["_meta"].get("progressToken") {
            self.see_token(id, token, log);
        }
    }

    fn see_token(&mut self, id: &Json, token: &Json, log: &mut FindingLog) {
        if !self.tokens_in_use.is_empty() {
            log.mark_exercised(MessageCheck::Progress);
        }
        let fingerprint = Fingerprint::of(token);
        if self.tokens_in_use.contains(&fingerprint) {
            let why = "The server gave two of its open requests the same progress token";
            let finding = Finding::error(why).excerpt(text::brief(token));
            log.report(MessageCheck::Progress, finding);
        } else if self.tokens_in_use.len() < MOST_REMEMBERED {
            self.tokens_in_use.insert(fingerprint);
            self.token_of_request
                .insert(Fingerprint::of(id), fingerprint);
        }
    }

    /// The client has answered this request of the server's, or the server has cancelled it.
    pub fn note_end_of_request(&mut self, id: &Json) {
        if let Some(token) = self.token_of_request.remove(&Fingerprint::of(id)) {
            self.tokens_in_use.remove(&token);
        }
    }

    pub fn see_cancellation(&mut self, id: &Json) {
        self.note_end_of_request(id);
        let finding = Finding::error("The server cancelled a request that it never sent")
            .place("notifications/cancelled")
            .excerpt(text::brief(id));
        self.requests.expect(id, finding);
    }

    pub fn note_elicitation(&mut self, params: &Json) {
        if let Some(id) = params.get("elicitationId") {
            self.elicitations.introduce(id);
        }
    }

    pub fn see_completion(&mut self, id: &Json) {
        let why = "The server completed an elicitation that it never sent to this client";
        let finding = Finding::error(why)
            .place("notifications/elicitation/complete")
            .excerpt(text::brief(id));
        self.elicitations.expect(id, finding);
    }

    /// A further `initialize` on the same connection starts a session with ids of its own.
    pub fn start_anew(&mut self, had_a_session: bool, log: &mut FindingLog) {
        self.settle(log);
        *self = Self {
            has_several_sessions: had_a_session,
            ..Self::default()
        };
    }

    pub fn settle(&mut self, log: &mut FindingLog) {
        self.requests.settle(MessageCheck::ServerCancellations, log);
        self.elicitations.settle(MessageCheck::ClientInput, log);
    }
}
