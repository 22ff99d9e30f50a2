//! Going through the log of an upstream, and finding the conversation of each message.

use super::conversation::{Conversation, Handshake, Told};
use super::http;
use super::message::{MessageRules, tries_other_era};
use super::verdicts::SentVerdicts;
use crate::base::json::Json;
use crate::base::limits::MESSAGE_BYTES;
use crate::case::check::SentCheck;
use crate::judge::messages::envelopes;
use crate::model::finding::{Finding, Severity};
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::served::{RequestHead, Served, ServedEvent, ServedLog, Way};
use crate::talk::session::Unreadable;
use crate::talk::wire::SESSION_HEADER;
use std::collections::HashMap;
use std::time::{Duration, Instant};

const ENDPOINT: &str = "/mcp";
/// The conversation of all HTTP requests that have no session.
const SESSIONLESS: usize = 0;

struct Walk<'a> {
    revision: Revision,
    conversations: Vec<Conversation<'a>>,
    /// The position in `conversations`, by the number of a way.
    by_way: HashMap<usize, usize>,
    /// By the id of an event: when it asked for a wait, and for how long.
    waits: HashMap<&'a str, (Instant, Duration)>,
    told: Told<'a>,
    verdicts: SentVerdicts,
}

impl SentVerdicts {
    /// `revision` is the upstream's. `has_exited` says that the program was not ended by force.
    pub fn of(log: &ServedLog, revision: Revision, has_exited: bool) -> Self {
        let mut walk = Walk {
            revision,
            conversations: vec![Conversation::default()],
            by_way: HashMap::new(),
            waits: HashMap::new(),
            told: Told::default(),
            verdicts: Self::default(),
        };
        for entry in &log.entries {
            walk.see(entry);
        }
        if log.is_full() {
            let problem = format!("what passed at the upstream is more than {MESSAGE_BYTES}");
            walk.verdicts
                .report(SentCheck::Messages, Finding::unjudged(problem));
        } else {
            walk.settle(has_exited);
        }
        walk.verdicts
    }
}

impl<'a> Walk<'a> {
    fn see(&mut self, entry: &'a Served) {
        let way = &entry.way;
        match &entry.event {
            ServedEvent::Opened => {
                self.opened(way);
                self.resumed(entry);
            }
            ServedEvent::Retry { event_id, wait } => {
                self.waits.insert(event_id, (entry.at, *wait));
            }
            ServedEvent::Input(value) => self.input(way, value, entry.event.inputs()),
            ServedEvent::Noise(problem, start) => self.noise(*problem, start),
            ServedEvent::Output(_) => {
                let position = self.position_of(way);
                for message in entry.event.outputs() {
                    self.conversations[position].note_output(message, &mut self.told);
                }
            }
            ServedEvent::Session(id) => {
                let position = self.position_of(way);
                self.conversations[position].session = Some(id);
            }
            ServedEvent::HungUp(notice) => {
                let id = &notice["params"]["requestId"];
                self.conversations[SESSIONLESS].open.remove(id);
            }
            ServedEvent::Restarted => {
                for conversation in &mut self.conversations {
                    conversation.is_ended = true;
                    conversation.open.clear();
                }
            }
        }
    }

    fn position_of(&self, way: &Way) -> usize {
        self.by_way.get(&way.number).copied().unwrap_or(SESSIONLESS)
    }

    fn begin_conversation(&mut self, way: &Way) {
        self.by_way.insert(way.number, self.conversations.len());
        self.conversations.push(Conversation::default());
    }

    fn opened(&mut self, way: &Way) {
        let Some(head) = &way.http else {
            return self.begin_conversation(way);
        };
        if head.path == "/sse" && head.method == "GET" {
            return self.begin_conversation(way);
        }
        if head.path != ENDPOINT {
            return;
        }
        if head.method == "POST" {
            return http::judge_media_types(head, &mut self.verdicts);
        }
        // Without a session, a GET may be looking for HTTP+SSE or for a way to sign in.
        if let Some(position) = self.join_session(way, head)
            && matches!(head.method.as_str(), "GET" | "DELETE")
        {
            let conversation = &mut self.conversations[position];
            http::judge_media_types(head, &mut self.verdicts);
            http::judge_in_session(head, conversation, &mut self.verdicts);
            if head.method == "DELETE" {
                conversation.is_ended = true;
                self.verdicts.mark_exercised(SentCheck::HttpSessionEnd);
            }
        }
    }

    fn resumed(&mut self, entry: &Served) {
        if let Some(head) = &entry.way.http
            && let Some(event_id) = head.header("last-event-id")
            && let Some((since, wait)) = self.waits.get(event_id)
        {
            http::judge_wait(entry.at - *since, *wait, &mut self.verdicts);
        }
    }

    /// The session that the request names, or else the latest one that is alive.
    fn join_session(&mut self, way: &Way, head: &RequestHead) -> Option<usize> {
        let named = head.header(SESSION_HEADER);
        let all = &self.conversations;
        let position = all
            .iter()
            .position(|one| named.is_some() && one.session == named)
            .or_else(|| {
                all.iter()
                    .rposition(|one| one.session.is_some() && !one.is_ended)
            })?;
        self.by_way.insert(way.number, position);
        Some(position)
    }

    fn noise(&mut self, problem: Unreadable, start: &str) {
        let severity = match problem {
            Unreadable::TooDeep | Unreadable::TooManyValues => Severity::Unjudged,
            _ => Severity::Error,
        };
        let message = format!("the upstream got something that is {problem}");
        let finding = Finding::new(severity, message).excerpt(start);
        self.verdicts.report(SentCheck::Messages, finding);
    }

    fn input(&mut self, way: &Way, value: &'a Json, messages: &'a [Json]) {
        self.verdicts.mark_exercised(SentCheck::Messages);
        if let Some(problem) = self.problem_of_batch(value) {
            let finding = Finding::error(problem).excerpt(value.compact());
            self.verdicts.report(SentCheck::Messages, finding);
        }
        if let Some(head) = &way.http
            && way.transport() == Transport::Http
        {
            self.posted(way, head, value);
        }
        let position = self.position_of(way);
        for message in messages {
            if !envelopes::is_message(message) {
                let problem = "the upstream got JSON that is not a JSON-RPC message";
                let finding = Finding::error(problem).excerpt(message.compact());
                self.verdicts.report(SentCheck::Messages, finding);
                continue;
            }
            let rules = MessageRules {
                message,
                revision: self.revision,
                conversation: &mut self.conversations[position],
                told: &self.told,
                verdicts: &mut self.verdicts,
            };
            rules.judge();
        }
    }

    fn problem_of_batch(&self, value: &Json) -> Option<String> {
        let members = value.as_array()?;
        let mut methods = members.iter().map(|member| member["method"].as_str());
        if self.revision != Revision::V2025_03_26 {
            Some(format!(
                "a batch is sent, which {} does not allow",
                self.revision
            ))
        } else if members.is_empty() {
            Some("an empty batch is sent".to_owned())
        } else if methods.any(|method| method == Some("initialize")) {
            Some("`initialize` is sent in a batch".to_owned())
        } else {
            None
        }
    }

    fn posted(&mut self, way: &Way, head: &RequestHead, body: &Json) {
        if tries_other_era(body, self.revision) && head.header(SESSION_HEADER).is_none() {
            return;
        }
        if self.revision.is_modern() {
            if body.get("id").is_some() && body.get("method").is_some() {
                http::judge_mirrors(head, body, &self.told, &mut self.verdicts);
            }
        } else if body["method"].as_str() == Some("initialize") {
            http::judge_opening(head, &mut self.verdicts);
            self.begin_conversation(way);
        } else if let Some(position) = self.join_session(way, head) {
            http::judge_in_session(head, &self.conversations[position], &mut self.verdicts);
        }
    }

    /// The rules on what had to come by the end.
    fn settle(&mut self, has_exited: bool) {
        for conversation in &self.conversations {
            if conversation.has_hurried {
                let finding = if conversation.has_initialized {
                    Finding::warning("a request is sent before `notifications/initialized`")
                } else {
                    Finding::error("`notifications/initialized` is never sent")
                };
                self.verdicts.report(SentCheck::Handshake, finding);
            }
            let was_in_use = matches!(conversation.handshake, Handshake::Agreed(_))
                && conversation.session.is_some()
                && conversation.has_initialized;
            if was_in_use && has_exited && !conversation.is_ended {
                let finding = Finding::warning("a session is left without a DELETE");
                self.verdicts.report(SentCheck::HttpSessionEnd, finding);
            }
        }
    }
}
