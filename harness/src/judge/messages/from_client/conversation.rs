//! What has been said so far in one session, or on one connection.

use crate::base::json::Json;
use crate::model::revision::Revision;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct Conversation<'a> {
    pub handshake: Handshake,
    /// The server's, from its answer to `initialize`.
    pub capabilities: Option<&'a Json>,
    /// The program's, from its `initialize`.
    pub own_capabilities: Option<&'a Json>,
    /// Every request since `initialize`, with its method, by id.
    pub sent: HashMap<&'a Json, &'a str>,
    /// Those that are neither answered nor cancelled.
    pub open: HashMap<&'a Json, &'a Json>,
    /// The upstream's own requests that have no response yet, with their methods, by id.
    pub questions: HashMap<&'a Json, &'a str>,
    /// Whether a request other than `ping` came before `notifications/initialized`.
    pub has_hurried: bool,
    pub has_initialized: bool,
    /// The id that HTTP gave it.
    pub session: Option<&'a str>,
    /// By DELETE, or by a restart of the upstream.
    pub is_ended: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Handshake {
    #[default]
    NotBegun,
    Asked,
    Agreed(Revision),
    /// The upstream gave an error, or a version that does not exist. No rule says what follows.
    Failed,
}

/// What the upstream has told the program, on any connection.
#[derive(Default)]
pub(super) struct Told<'a> {
    pub cursors: HashSet<&'a Json>,
    /// The latest definition of each tool.
    pub tools: HashMap<&'a str, &'a Json>,
}

impl<'a> Conversation<'a> {
    pub fn note_output(&mut self, message: &'a Json, told: &mut Told<'a>) {
        let Some(id) = message.get("id") else {
            return;
        };
        if let Some(method) = message["method"].as_str() {
            self.questions.insert(id, method);
            return;
        }
        let result = &message["result"];
        told.cursors.extend(result.get("nextCursor"));
        for tool in result["tools"].items() {
            told.tools.extend(tool["name"].as_str().zip(Some(tool)));
        }
        let request = self.open.remove(id);
        if request.is_some_and(|request| request["method"].as_str() == Some("initialize")) {
            self.handshake = match result["protocolVersion"].as_str().map(Revision::parse) {
                Some(Ok(revision)) => Handshake::Agreed(revision),
                _ => Handshake::Failed,
            };
            self.capabilities = result.get("capabilities");
        }
    }
}
