//! Follows one connection, and hands each message to the rules for its kind.

use super::agreement::{Agreement, LogLevel};
use super::http::{self, Carried};
use super::log::{ComparedPart, FindingLog};
use super::notifications::NotificationJudge;
use super::pages::ListWalks;
use super::questions::{self, ServerRequestIds};
use super::replies::ReplyJudge;
use super::requests::{Asked, ClientRequests};
use super::strays::StrayReplies;
use super::{envelopes, shape_faults};
use crate::base::json::Json;
use crate::case::check::MessageCheck;
use crate::case::payload;
use crate::model::finding::Finding;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{Received, Seen, Traffic};

pub(super) struct Monitor {
    agreement: Agreement,
    requests: ClientRequests,
    server_ids: ServerRequestIds,
    strays: StrayReplies,
    lists: ListWalks,
    log: FindingLog,
}

impl Monitor {
    pub fn new(revision: Revision) -> Self {
        Self {
            agreement: Agreement::new(revision),
            requests: ClientRequests::default(),
            server_ids: ServerRequestIds::default(),
            strays: StrayReplies::default(),
            lists: ListWalks::default(),
            log: FindingLog::default(),
        }
    }

    pub fn see(&mut self, seen: &Seen<'_>) {
        self.agreement.update(seen);
        let is_streamable = seen.transport == Transport::Http;
        match seen.traffic {
            // These HTTP requests hold no message.
            Traffic::Sent(sent)
                if matches!(sent.other.as_deref(), Some("GET" | "DELETE" | "OPTIONS")) => {}
            Traffic::Sent(sent) => self.sent(&sent.message),
            Traffic::Received(received) if is_streamable => self.received_over_http(received),
            Traffic::Received(received) => self.received(received),
            Traffic::Noise {
                number,
                text,
                problem,
            } => {
                let finding = envelopes::unreadable(*problem, seen.transport, *number);
                self.log.report_stray_output(finding, text);
            }
            Traffic::Head(sent, head) if is_streamable => {
                http::judge_head(sent, head, seen.revision, &mut self.log);
            }
            Traffic::Head(..) => {}
        }
    }

    pub fn found_so_far(&self, check: MessageCheck) -> &[Finding] {
        self.log.findings(check)
    }

    /// All that was found. Ask only once the connection is over.
    pub fn finish(&mut self) -> &FindingLog {
        self.strays.settle(&mut self.requests, &mut self.log);
        &self.log
    }

    /// Notes a message, a batch, or null for something else from the client.
    fn sent(&mut self, input: &Json) {
        // A reader may also give up on a lone surrogate or on a number that no double holds.
        if !envelopes::names_json_rpc_2(input) || !payload::is_interoperable(input) {
            self.strays.excuse_one();
        }
        for message in input.as_array().unwrap_or(std::slice::from_ref(input)) {
            self.sent_one(message);
        }
    }

    fn sent_one(&mut self, message: &Json) {
        if envelopes::is_reply(message) {
            return;
        }
        let method = message["method"].as_str().unwrap_or_default();
        let params = &message["params"];
        match message.get("id") {
            Some(id) => {
                let has_valid_params = matches!(params, Json::Null | Json::Object(_));
                if method.is_empty() || id.is_null() || !has_valid_params {
                    self.strays.excuse_one();
                }
                self.requests.open(id, method, params);
            }
            None if method.is_empty() => self.strays.excuse_one(),
            None => self.sent_notification(method, params),
        }
    }

    fn sent_notification(&mut self, method: &str, params: &Json) {
        self.strays.note_notification(method);
        match method {
            "notifications/initialized" => self.agreement.initialized = true,
            "notifications/cancelled" => self.requests.cancel(&params["requestId"]),
            _ => {}
        }
    }

    fn received_over_http(&mut self, received: &Received) {
        let Some((sent, head)) = &received.carrier else {
            return self.received(received);
        };
        let message = &received.message;
        match http::judge_carried(message, sent, head, self.agreement.revision, &mut self.log) {
            Carried::Message => self.received(received),
            Carried::Refusal => {
                if let Some(asked) = self.requests.abandon(&sent.message["id"].compact()) {
                    self.reply(&asked, message);
                }
            }
            Carried::NothingToJudge => {}
        }
    }

    fn received(&mut self, received: &Received) {
        envelopes::judge_writing(received, self.agreement.revision, &mut self.log);
        let message: &Json = &received.message;
        if !envelopes::is_message(message) {
            let finding = Finding::error("The server sent JSON that is not a JSON-RPC message")
                .kind("not-a-message");
            return self.log.report_stray_output(finding, &message.compact());
        }
        envelopes::judge_members(message, &mut self.log);
        let is_reply = envelopes::is_reply(message);
        if !is_reply && let Some(method) = message["method"].as_str() {
            self.request_or_notification(method, message);
        } else if !message["id"].is_null() {
            if let Some(asked) = self.requests.close(message, &mut self.log) {
                self.reply(&asked, message);
            }
        } else if is_reply {
            self.strays.see(message, &self.requests);
        }
    }

    fn request_or_notification(&mut self, method: &str, message: &Json) {
        self.judge_params(method, message);
        let id = &message["id"];
        let params = &message["params"];
        if id.is_null() || envelopes::is_notification_method(method) {
            let mut judge = NotificationJudge {
                agreement: &self.agreement,
                requests: &mut self.requests,
                server_ids: &self.server_ids,
                strays: &self.strays,
                log: &mut self.log,
            };
            judge.notification(method, params);
        } else {
            self.server_ids.see(id, &mut self.log);
            questions::judge_request(method, params, &self.agreement, &mut self.log);
        }
    }

    fn judge_params(&mut self, method: &str, message: &Json) {
        let check = if envelopes::is_notification_method(method) {
            MessageCheck::MessageShapes
        } else {
            MessageCheck::ClientInput
        };
        for fault in shape_faults::params_faults(method, message, self.agreement.revision) {
            let part = ComparedPart {
                name: format!("params of {method}"),
                method,
                value: &message["params"],
                tool: None,
            };
            self.log.report_fault(check, &part, &fault);
        }
    }

    fn reply(&mut self, asked: &Asked, message: &Json) {
        // The answer to `initialize` follows an older revision, whichever connection it comes on.
        if self.agreement.revision.is_modern() && asked.method == "initialize" {
            return;
        }
        let mut judge = ReplyJudge {
            asked,
            agreement: &self.agreement,
            log: &mut self.log,
        };
        judge.timing(message);
        match (message.get("result"), message.get("error")) {
            (Some(result), None | Some(Json::Null)) => {
                judge.result(result);
                self.follow_result(asked, result);
            }
            (_, Some(error)) => judge.error(error),
            (None, None) => {}
        }
    }

    /// Notes what a result means for the rest of the connection.
    fn follow_result(&mut self, asked: &Asked, result: &Json) {
        if asked.method == "logging/setLevel" {
            self.agreement.log_level = LogLevel::read(&asked.params["level"]);
        } else if result.get("task").is_some() {
            self.requests.note_task(asked);
        }
        if asked.method.ends_with("/list") {
            self.lists
                .see_page(asked, result, self.agreement.revision, &mut self.log);
        }
    }
}
