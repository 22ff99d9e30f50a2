//! The client's requests on one connection, and which of them a reply answers.

use super::envelopes;
use super::log::FindingLog;
use super::streams::MessageStream;
use crate::base::json::{self, Json};
use crate::base::order::Order as _;
use crate::case::check::MessageCheck;
use crate::model::error_codes::{HEADER_MISMATCH, UNSUPPORTED_VERSION};
use crate::model::finding::Finding;
use crate::talk::session::Sent;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

/// What the client asked, as far as later messages depend on it.
#[derive(Default)]
pub(super) struct Asked {
    pub id: Json,
    pub method: String,
    /// Requests are numbered from 1, in the order sent.
    pub number: u64,
    /// Without the arguments, which may be large.
    pub params: Json,
    /// The server may refuse it without knowing its id.
    pub may_be_unreadable: bool,
    /// Some of its HTTP headers were replaced or left out on purpose.
    pub has_changed_headers: bool,
    /// Its HTTP headers are certain to mirror its body.
    pub has_right_headers: bool,
    /// It sets the log level, and so did another request while this one was open.
    pub has_rival: bool,
    pub is_cancelled: bool,
    pub acknowledgement: Acknowledgement,
}

/// Whether the server has acknowledged a subscription.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Acknowledgement {
    #[default]
    Missing,
    /// It has, but with nothing to send or has since cancelled it, so its reply may come at once.
    Idle,
    Lasting,
}

impl Asked {
    /// A member of `_meta` that the specification defines, by its name without the prefix.
    pub fn meta(&self, name: &str) -> &Json {
        &self.params["_meta"][format!("io.modelcontextprotocol/{name}").as_str()]
    }

    /// The name of the tool that it calls.
    pub fn tool(&self) -> Option<&str> {
        if self.method == "tools/call" {
            self.params["name"].as_str()
        } else {
            None
        }
    }

    pub fn progress_token(&self) -> Option<&Json> {
        self.params["_meta"].get("progressToken")
    }

    pub fn is_subscription(&self) -> bool {
        self.method == "subscriptions/listen"
    }

    pub fn sets_log_level(&self) -> bool {
        self.method == "logging/setLevel"
    }

    /// For an error of 2026-07-28 that came with HTTP 400. A header can be refused before the body
    /// is read, so a missing id is no proof.
    pub fn judge_id_of_refusal(&self, refusal: &Json, log: &mut FindingLog) {
        let (id, method) = (&refusal["id"], &self.method);
        let finding = match refusal["error"]["code"].as_i64() {
            _ if *id == self.id || self.may_be_unreadable || method == "initialize" => return,
            Some(code @ (HEADER_MISMATCH | UNSUPPORTED_VERSION)) if !id.is_null() => {
                Finding::error(format!("The error {code} has another id than its request"))
            }
            Some(code @ UNSUPPORTED_VERSION) => {
                Finding::warning(format!("The error {code} lacks the id of its request"))
            }
            _ => return,
        };
        log.report(MessageCheck::MessageIds, finding.excerpt(refusal.compact()));
    }

    /// `request` is all that was `sent`, or one member of its batch.
    fn new(request: &Json, sent: &Sent, number: u64) -> Self {
        let kept = request["params"]
            .members()
            .filter(|(key, _)| *key != "arguments")
            .map(|(key, value)| (key.clone(), value.clone()));
        let mut asked = Self {
            id: request["id"].clone(),
            method: request["method"].as_str().unwrap_or_default().to_owned(),
            number,
            params: Json::Object(Box::new(kept.collect())),
            may_be_unreadable: envelopes::may_be_unreadable(&sent.message),
            has_changed_headers: sent.has_changed_headers,
            ..Self::default()
        };
        asked.has_right_headers = !asked.may_be_unreadable
            && !asked.has_changed_headers
            && asked.has_what_headers_mirror()
            && !may_mirror_arguments(sent);
        asked
    }

    fn has_what_headers_mirror(&self) -> bool {
        let has_name = match self.method.as_str() {
            "tools/call" | "prompts/get" => self.params["name"].as_str().is_some(),
            "resources/read" => self.params["uri"].as_str().is_some(),
            _ => true,
        };
        has_name && self.meta("protocolVersion").as_str().is_some()
    }
}

/// Whether this may be a call with an argument that belongs in a header too. A server can refuse
/// that header for its value, or know of it when the client's list of tools does not.
fn may_mirror_arguments(sent: &Sent) -> bool {
    let arguments = &sent.message["params"]["arguments"];
    if sent.method() != "tools/call" || arguments.members().next().is_none() {
        return false;
    }
    sent.tool()
        .is_none_or(|tool| has_mirrored_property(&tool["inputSchema"]))
}

fn has_mirrored_property(schema: &Json) -> bool {
    schema["properties"].members().any(|(_, property)| {
        property.get("x-mcp-header").is_some() || has_mirrored_property(property)
    })
}

/// A request's key is the JSON text of its id, so that `1` and `"1"` differ.
#[derive(Default)]
pub(super) struct ClientRequests {
    sent: u64,
    pending: HashMap<String, Asked>,
    answered: HashSet<String>,
    /// Those of them that the client has cancelled.
    answered_in_vain: HashSet<String>,
    ended_subscriptions: HashSet<String>,
}

impl ClientRequests {
    /// How many there have been.
    pub fn sent(&self) -> u64 {
        self.sent
    }

    pub fn open(&mut self, request: &Json, sent: &Sent) -> &Asked {
        self.sent += 1;
        let mut asked = Asked::new(request, sent, self.sent);
        if asked.sets_log_level() {
            for rival in self
                .pending
                .values_mut()
                .filter(|other| other.sets_log_level())
            {
                rival.has_rival = true;
                asked.has_rival = true;
            }
        }
        let entry = self.pending.entry(asked.id.compact());
        entry.insert_entry(asked).into_mut()
    }

    pub fn cancel(&mut self, id: &Json) {
        if let Some(asked) = self.pending.get_mut(&id.compact()) {
            asked.is_cancelled = true;
        } else if self.answered.contains(&id.compact()) {
            self.answered_in_vain.insert(id.compact());
        }
    }

    /// A gateway may have answered in the server's place. The server may have got the request all
    /// the same, so it stays open, but it is owed no reply.
    pub fn note_turned_away(&mut self, request: &Json) {
        if request.get("method").is_some() {
            self.cancel(&request["id"]);
        }
    }

    /// Closes the request that a reply answers, and reports a reply whose id is not right.
    pub fn close(&mut self, reply: &Json, log: &mut FindingLog) -> Option<Asked> {
        log.mark_exercised(MessageCheck::MessageIds);
        let mut key = reply["id"].compact();
        if !self.pending.contains_key(&key) {
            key = self.key_meant_by(reply, log)?;
        }
        let asked = self.pending.remove(&key)?;
        if asked.is_subscription() {
            self.ended_subscriptions.insert(key.clone());
        }
        if asked.is_cancelled {
            self.answered_in_vain.insert(key.clone());
        }
        self.answered.insert(key);
        Some(asked)
    }

    /// For a reply whose id is not written as that of any pending request. `1.0` for `1` is right;
    /// `"1"` for `1` is wrong, but shows which request was meant.
    fn key_meant_by(&self, reply: &Json, log: &mut FindingLog) -> Option<String> {
        let id = &reply["id"];
        let meant = self
            .pending
            .keys()
            .find(|key| json::parse(key).is_ok_and(|sent| resembles(&sent, id)));
        let finding = match meant {
            Some(key) if json::parse(key).is_ok_and(|sent| sent == *id) => return meant.cloned(),
            Some(_) => Finding::error("The server changed the type of a request's id in its reply")
                .kind("retyped-id"),
            // Its client passes over both. Python SDK 1 does this if a cancellation crosses the reply.
            None if self.answered_in_vain.contains(&id.compact()) => {
                Finding::warning("The server answered a cancelled request twice")
                    .kind("second-reply")
            }
            None if self.answered.contains(&id.compact()) => {
                Finding::error("The server answered a request twice").kind("second-reply")
            }
            None => Finding::error("The server sent a reply whose id belongs to no request")
                .kind("unknown-id"),
        };
        log.report(MessageCheck::MessageIds, finding.excerpt(reply.compact()));
        meant.cloned()
    }

    /// Stops waiting for a request that no reply with its id has answered.
    pub fn abandon(&mut self, key: &str) -> Option<Asked> {
        self.pending.remove(key)
    }

    pub fn pending(&self) -> impl Iterator<Item = &Asked> {
        self.pending.values()
    }

    /// The keys of the requests whose reply could come next on this stream, the likeliest first:
    /// those whose id may be unreadable, and then the latest.
    pub fn awaiting_reply(&self, stream: MessageStream<'_>) -> Vec<String> {
        let mut waiting: Vec<_> = self
            .pending()
            .filter(|asked| asked.acknowledgement == Acknowledgement::Missing)
            .filter(|asked| !asked.is_cancelled && stream.serves(&asked.id))
            .collect();
        waiting.order_by(|asked| Reverse((asked.may_be_unreadable, asked.number)));
        waiting.iter().map(|asked| asked.id.compact()).collect()
    }

    pub fn open_subscription(&mut self, id: &Json) -> Option<&mut Asked> {
        let mut subscriptions = self.pending.values_mut();
        // `4.0` is the id 4.
        subscriptions.find(|asked| asked.is_subscription() && asked.id == *id)
    }

    /// Whether this is the id of a subscription, open or ended.
    pub fn is_subscription(&self, id: &Json) -> bool {
        let key = id.compact();
        self.pending.get(&key).is_some_and(Asked::is_subscription)
            || self.ended_subscriptions.contains(&key)
    }
}

/// Equal, or equal but for being a string and a number.
fn resembles(sent: &Json, received: &Json) -> bool {
    sent == received || unquoted(sent) == unquoted(received)
}

fn unquoted(id: &Json) -> String {
    id.as_str().map_or_else(|| id.compact(), str::to_owned)
}
