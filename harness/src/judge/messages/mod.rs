//! Judges every message of a connection against its revision, as it passes.

mod envelopes;
mod formats;
mod http;
mod notifications;
mod questions;
mod results;
mod shapes;
#[cfg(test)]
mod tests;
mod watcher;

use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::model::finding::Finding;
use crate::model::finding::Severity;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::Unreadable;
use crate::talk::session::{Received, Seen, Traffic};
use shapes::Section;
use std::collections::{HashMap, HashSet};

pub(crate) use formats::{Format, is_token};
pub(crate) use shapes::Fault;
pub(crate) use watcher::Monitors;

/// A flood of faulty messages costs no more than this many findings for each check.
const MOST_FINDINGS: usize = 100;

/// What the client asked, as far as later messages depend on it.
#[derive(Default)]
struct Asked {
    method: String,
    /// Requests and notifications are numbered in the order sent.
    number: u64,
    /// Without the arguments, which may be large.
    params: Json,
    progress: Option<f64>,
    acknowledged: bool,
    /// The number of the notification that cancelled it.
    cancelled: Option<u64>,
}

impl Asked {
    fn meta(&self, name: &str) -> &Json {
        &self.params["_meta"][format!("io.modelcontextprotocol/{name}").as_str()]
    }

    fn tool(&self) -> Option<&str> {
        self.params["name"]
            .as_str()
            .filter(|_| self.method == "tools/call")
    }
}

/// The judge of one connection.
struct Monitor {
    revision: Revision,
    capabilities: Json,
    /// From `initialize`; since 2026-07-28 each request has its own.
    client_capabilities: Json,
    initialized: bool,
    log_level: Option<String>,
    sent: u64,
    /// The highest number among the requests that were answered.
    answered_up_to: u64,
    /// By the JSON text of the id.
    pending: HashMap<String, Asked>,
    answered: HashSet<String>,
    ended_subscriptions: HashSet<String>,
    strays: envelopes::Strays,
    server_ids: HashSet<String>,
    /// Progress tokens that outlive their request, because it became a task.
    task_tokens: Vec<Json>,
    walks: HashMap<String, results::ListWalk>,
    /// The checks that have had something to judge.
    exercised: HashSet<&'static str>,
    findings: HashMap<&'static str, Vec<Finding>>,
}

impl Monitor {
    fn new(revision: Revision) -> Self {
        Self {
            revision,
            capabilities: Json::Null,
            client_capabilities: Json::Null,
            initialized: false,
            log_level: None,
            sent: 0,
            answered_up_to: 0,
            pending: HashMap::new(),
            answered: HashSet::new(),
            ended_subscriptions: HashSet::new(),
            strays: envelopes::Strays::default(),
            server_ids: HashSet::new(),
            task_tokens: Vec::new(),
            walks: HashMap::new(),
            exercised: HashSet::new(),
            findings: HashMap::new(),
        }
    }

    fn see(&mut self, seen: &Seen<'_>) {
        self.revision = seen.revision;
        if self.capabilities.is_null() {
            self.capabilities = seen.capabilities.clone();
            self.client_capabilities = seen.client_capabilities.clone();
        }
        let streamable = seen.transport == Transport::Http;
        match seen.traffic {
            Traffic::Sent(sent) if matches!(sent.other.as_deref(), Some("GET" | "DELETE")) => {}
            Traffic::Sent(sent) => self.sent(&sent.message),
            Traffic::Received(Received {
                message,
                carrier: Some((sent, head)),
                ..
            }) if streamable && !self.carried(message, sent, head) => {}
            Traffic::Received(received) => self.received(received),
            Traffic::Noise {
                number,
                text,
                problem,
            } => self.noise(*number, text, *problem, seen.transport),
            Traffic::Head(sent, head) if streamable => self.head(sent, head),
            Traffic::Head(..) => {}
        }
    }

    /// Notes a message, a batch, or null for something else from the client.
    fn sent(&mut self, message: &Json) {
        let batch = message.as_array();
        let is_valid = |message: &Json| message["jsonrpc"].as_str() == Some("2.0");
        // A reader may also give up on a lone surrogate or on a number that no double holds.
        if !is_valid(message) || !crate::case::payload::is_interoperable(message) {
            self.sent_garbage();
        }
        batch
            .unwrap_or(std::slice::from_ref(message))
            .iter()
            .for_each(|message| self.sent_one(message));
    }

    /// Notes input that the server may refuse without knowing its id.
    fn sent_garbage(&mut self) {
        self.strays.excused += 1;
    }

    fn sent_one(&mut self, message: &Json) {
        self.sent += 1;
        let params = &message["params"];
        let method = message["method"].as_str().unwrap_or_default();
        let is_response = message.get("result").or(message.get("error")).is_some();
        match message.get("id") {
            _ if is_response => {}
            Some(id) => {
                if method.is_empty()
                    || id.is_null()
                    || !matches!(params, Json::Null | Json::Object(_))
                {
                    self.sent_garbage();
                }
                let kept = params.members().filter(|(key, _)| *key != "arguments");
                let params = Json::Object(Box::new(
                    kept.map(|(key, value)| (key.clone(), value.clone()))
                        .collect(),
                ));
                let asked = Asked {
                    method: method.to_owned(),
                    number: self.sent,
                    params,
                    ..Asked::default()
                };
                self.pending.insert(id.compact(), asked);
            }
            None if method.is_empty() => self.sent_garbage(),
            None => {
                self.initialized |= method == "notifications/initialized";
                self.strays.last_notification = Some(method.to_owned());
                if method == "notifications/cancelled"
                    && let Some(asked) = self.pending.get_mut(&params["requestId"].compact())
                {
                    asked.cancelled = Some(self.sent);
                }
            }
        }
    }

    fn received(
        &mut self,
        Received {
            message,
            batched,
            duplicate_key,
            ..
        }: &Received,
    ) {
        if *batched && self.revision != Revision::V2025_03_26 {
            let why = format!(
                "The server sent a batch, which {} does not allow",
                self.revision
            );
            self.report("envelopes", Finding::error(why).excerpt(message.compact()));
        }
        if let Some(key) = duplicate_key {
            let why = format!(
                "A message has the key \"{}\" twice in one object",
                text::clip(key, 80)
            );
            self.report(
                "envelopes",
                Finding::warning(why)
                    .fix("Send each key once: parsers differ in which value they keep."),
            );
        }
        self.received_one(message);
    }

    fn noise(&mut self, number: usize, text: &str, problem: Unreadable, transport: Transport) {
        let place = if transport == Transport::Stdio {
            format!("stdout, line {number}")
        } else {
            "an HTTP response".into()
        };
        let severity = if problem == Unreadable::TooDeep {
            Severity::Unjudged
        } else {
            Severity::Error
        };
        let finding = Finding::new(
            severity,
            format!("The server sent something that is {problem}"),
        );
        self.report_stray_output(finding.place(place), text);
    }

    /// The first few different lines are quoted; the rest of a chatty server's log would add nothing.
    fn report_stray_output(&mut self, mut finding: Finding, output: &str) {
        if self
            .findings
            .get("only-messages")
            .is_none_or(|found| found.len() < 5)
        {
            let cause = finding.message.clone();
            finding.message = format!("{cause}: \"{}\"", text::clip(output.trim_end(), 80));
            self.report("only-messages", finding.cause(cause).excerpt(output));
        }
    }

    /// Asked only once the connection is over.
    fn findings_of(&mut self, check: &str) -> Vec<Finding> {
        self.settle_strays();
        self.findings.get(check).cloned().unwrap_or_default()
    }

    fn report(&mut self, check: &'static str, finding: Finding) {
        let found = self.findings.entry(check).or_default();
        if found.len() < MOST_FINDINGS
            && found
                .iter()
                .all(|earlier| earlier.message != finding.message)
        {
            found.push(finding);
        }
    }

    /// Reports a difference from shapes.yaml under `check`, or under the check for its format.
    fn report_fault(&mut self, check: &'static str, subject: &Subject<'_>, fault: &Fault) {
        let check = match fault.format {
            Some(Format::Binary) => "binary-content",
            Some(Format::Uri) => "uris",
            Some(Format::MetaKey) => "meta-keys",
            None => check,
        };
        let Subject {
            name,
            place,
            value,
            tool,
        } = subject;
        let message = match fault.pointer.as_str() {
            "" => format!("The {name} {}", fault.problem),
            pointer => format!("In the {name}, {pointer} {}", fault.problem),
        };
        // The same fault in every item of a list, or in every result, is one cause.
        let member = fault.pointer.rsplit('/').next().unwrap_or_default();
        let cause = format!(
            "{member} {}",
            if fault.format.is_some() {
                "format"
            } else {
                &fault.problem
            }
        );
        let mut finding = Finding::error(message)
            .at(&fault.pointer)
            .place(*place)
            .cause(cause);
        finding.location.tool = tool.map(str::to_owned);
        // A member that is missing is shown by the object that lacks it.
        let shown = value
            .pointer(&fault.pointer)
            .or_else(|| value.pointer(pointer::parent(&fault.pointer)?));
        if self
            .findings
            .get(check)
            .is_none_or(|found| found.len() < MOST_FINDINGS)
        {
            self.report(check, finding.excerpt(shown.unwrap_or(value).compact()));
        }
    }

    /// Whether the server has made its capabilities known, and left this one out.
    fn lacks(&self, capability: &str) -> bool {
        let declared = self.capabilities.pointer(capability).unwrap_or(&Json::Null);
        !self.capabilities.is_null() && matches!(declared, Json::Null | Json::Bool(false))
    }
}

/// The part of a message that was compared with a shape.
struct Subject<'a> {
    /// Such as "result of tools/list".
    name: String,
    place: &'a str,
    value: &'a Json,
    tool: Option<&'a str>,
}

/// How one tool's definition differs from what the revision says.
pub(crate) fn tool_faults(tool: &Json, revision: Revision) -> Vec<Fault> {
    shapes::compare(Section::Types, "Tool", tool, revision).unwrap_or_default()
}

/// How a message differs from its shape, with no conversation around it. `method` names the request of a reply.
pub(crate) fn shape_faults(method: &str, message: &Json, revision: Revision) -> Vec<Fault> {
    if let Some(result) = message.get("result") {
        results::faults(method, result, revision)
    } else if let Some(error) = message.get("error") {
        results::error_faults(error, revision)
    } else {
        notifications::faults(method, message, revision)
    }
}
