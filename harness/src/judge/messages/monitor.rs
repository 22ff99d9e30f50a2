//! Follows one connection, and hands each message to the rules for its kind.

use super::agreement::{Agreement, LogLevel, LogSetting};
use super::bare_statuses::BareStatuses;
use super::broadcasts::Broadcasts;
use super::errors::ErrorJudge;
use super::event_ids::EventIds;
use super::http::{self, Carried};
use super::log::{ComparedPart, FindingLog, LONGEST_QUOTE};
use super::notifications::NotificationJudge;
use super::pages::ListWalks;
use super::progress::ProgressTokens;
use super::replies::ResultRules;
use super::requests::{Asked, ClientRequests};
use super::server_names::ServerNames;
use super::session_end::SessionEnd;
use super::strays::StrayReplies;
use super::streams::{self, MessageStream};
use super::tasks::{TaskHistory, TaskJudge};
use super::{envelopes, questions, shape_faults, subscriptions};
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{Received, Seen, Sent, Traffic};
use crate::talk::wire::{Head, may_be_a_gateways};
use std::rc::Rc;

pub(super) struct Monitor {
    agreement: Agreement,
    requests: ClientRequests,
    server_names: ServerNames,
    strays: StrayReplies,
    progress: ProgressTokens,
    tasks: TaskHistory,
    lists: ListWalks,
    broadcasts: Broadcasts,
    event_ids: EventIds,
    session_end: SessionEnd,
    bare_statuses: BareStatuses,
    /// The latest traffic was the head of a response that a gateway may have sent.
    awaits_gateway_body: bool,
    /// The latest traffic was the head of a 202 that has a body.
    awaits_needless_body: bool,
    log: FindingLog,
}

impl Monitor {
    pub fn new(revision: Revision, transport: Transport) -> Self {
        Self {
            agreement: Agreement::new(revision, transport),
            requests: ClientRequests::default(),
            server_names: ServerNames::default(),
            strays: StrayReplies::default(),
            progress: ProgressTokens::default(),
            tasks: TaskHistory::default(),
            lists: ListWalks::default(),
            broadcasts: Broadcasts::default(),
            event_ids: EventIds::default(),
            session_end: SessionEnd::default(),
            bare_statuses: BareStatuses::default(),
            awaits_gateway_body: false,
            awaits_needless_body: false,
            log: FindingLog::default(),
        }
    }

    pub fn see(&mut self, seen: &Seen<'_>) {
        self.agreement.update(seen);
        let is_gateway_body = std::mem::take(&mut self.awaits_gateway_body);
        let is_needless_body = std::mem::take(&mut self.awaits_needless_body);
        match seen.traffic {
            Traffic::Sent(sent) => self.sent(sent),
            Traffic::ResumedWithNoStream(sent, head) => {
                http::report_resumed_with_no_stream(sent, head, &mut self.log);
            }
            Traffic::Head(sent, head) => {
                for (sent, head) in self.session_end.see(sent, head) {
                    self.head(&sent, &head);
                }
            }
            Traffic::EventId(sent, id) => {
                self.event_ids.see(sent, id, &self.agreement, &mut self.log);
            }
            Traffic::Received(received) if streams::may_come_from_a_gateway(received) => {
                self.provoked_denial(received);
            }
            Traffic::Received(received) => self.received(received),
            Traffic::Noise { .. } if is_gateway_body => {}
            Traffic::Noise { text, .. } if is_needless_body => {
                http::report_needless_body(text, &mut self.log);
            }
            Traffic::Noise {
                number,
                text,
                problem,
            } => {
                let finding = envelopes::unreadable(*problem, seen.transport, *number);
                self.log.report_stray_output(finding, text);
            }
        }
    }

    pub fn found_so_far(&self, check: MessageCheck) -> &[Finding] {
        self.log.findings(check)
    }

    /// All that was found. Ask only once the connection is over.
    pub fn finish(&mut self) -> &FindingLog {
        for (sent, head) in self.session_end.rest() {
            self.head(&sent, &head);
        }
        self.strays.settle(&mut self.requests, &mut self.log);
        self.server_names.settle(&mut self.log);
        self.broadcasts.settle(&mut self.log);
        self.bare_statuses.settle(&mut self.log);
        &self.log
    }

    /// Notes a message, a batch, or other input from the client.
    fn sent(&mut self, sent: &Sent) {
        if streams::is_bodiless(sent) {
            return;
        }
        let messages = streams::members(&sent.message);
        let has_id = messages.iter().any(|message| message.get("id").is_some());
        if !has_id && envelopes::may_be_unreadable(&sent.message) {
            self.strays.excuse_one();
        }
        for message in messages {
            if envelopes::is_reply(message) {
                self.server_names.note_end_of_request(&message["id"]);
            } else if message.get("id").is_some() {
                if message["method"].as_str() == Some("initialize")
                    && self.agreement.transport != Transport::Http
                {
                    self.server_names
                        .start_anew(self.agreement.initialized, &mut self.log);
                }
                if message["method"].as_str() == Some("initialize") {
                    self.event_ids.forget_second_sessions();
                }
                let asked = self.requests.open(message, sent);
                self.progress.note_request(asked);
            } else if let Some(method) = message["method"].as_str() {
                self.sent_notification(method, &message["params"]);
            }
        }
    }

    fn sent_notification(&mut self, method: &str, params: &Json) {
        self.strays.note_notification(method);
        // Over HTTP, only the response shows that it reached the server.
        if self.agreement.transport == Transport::Stdio {
            self.log.mark_exercised(MessageCheck::NoReplyToNotification);
        }
        match method {
            "notifications/initialized" => self.agreement.initialized = true,
            "notifications/cancelled" => self.requests.cancel(&params["requestId"]),
            _ => {}
        }
    }

    fn head(&mut self, sent: &Rc<Sent>, head: &Head) {
        if may_be_a_gateways(head.status) {
            self.awaits_gateway_body =
                head.other_body.is_empty() && head.header("content-length") != Some("0");
            for request in streams::members(&sent.message) {
                self.requests.note_turned_away(request);
            }
            return http::note_turned_away(sent, head, &self.agreement, &mut self.log);
        }
        if sent.opens_standalone_stream() && head.is_success() && head.is_event_stream() {
            self.broadcasts.note_standalone_stream();
        }
        if self.agreement.transport == Transport::Http {
            self.awaits_needless_body = http::announces_needless_body(sent, head);
            self.bare_statuses
                .see_head(sent, head, self.agreement.revision);
        }
        http::judge_head(sent, head, &self.agreement, &mut self.log);
    }

    fn received(&mut self, received: &Received) {
        let Some((sent, head)) = &received.carrier else {
            return self.message(received);
        };
        let message = &received.message;
        if envelopes::is_message(message) {
            self.bare_statuses.forget(sent);
        }
        match http::judge_carried(message, sent, head, &self.agreement, &mut self.log) {
            Carried::Message => self.message(received),
            Carried::Refusal => self.refusal(message, sent),
            Carried::NothingToJudge => {}
        }
    }

    /// The 403 that a probe asks for, as with a foreign `Origin`, may have any body.
    /// One that calls itself JSON-RPC must be that, whoever sent it.
    fn provoked_denial(&mut self, received: &Received) {
        let message = &received.message;
        let Some((sent, head)) = &received.carrier else {
            return;
        };
        let is_provoked = sent.has_changed_headers && head.status == http::FORBIDDEN;
        if is_provoked && message.get("jsonrpc").is_some() {
            envelopes::judge_members(message, &mut self.log);
            if message.get("error").is_none() && message.get("result").is_some() {
                let finding = Finding::error("The body of an HTTP 403 is a result, not an error");
                self.log
                    .report(MessageCheck::Envelopes, finding.excerpt(message.compact()));
            }
            if let Some(error) = message.get("error") {
                let mut judge = self.error_judge(None);
                judge.shape(error, Revision::NEWEST_LEGACY);
                if !streams::is_bodiless(sent) {
                    judge.forbidden_code(error);
                }
            }
        }
    }

    /// Judges the error with which the transport turned `sent` away.
    fn refusal(&mut self, message: &Json, sent: &Sent) {
        if !envelopes::is_message(message) {
            return;
        }
        envelopes::judge_members(message, &mut self.log);
        http::judge_refusal_of_notification(message, sent, self.agreement.revision, &mut self.log);
        let mut asked = None;
        if !envelopes::is_reply(&sent.message) {
            asked = self.requests.abandon(&sent.message["id"].compact());
        }
        if let Some(asked) = asked {
            if self.agreement.revision.is_modern() {
                asked.judge_id_of_refusal(message, &mut self.log);
            }
            self.reply(&asked, message);
        } else if let Some(error) = message.get("error") {
            let mut judge = self.error_judge(None);
            if streams::is_bodiless(sent) || sent.method() == "initialize" {
                // Only older clients send these.
                judge.shape(error, Revision::NEWEST_LEGACY);
            } else {
                judge.judge(error);
            }
        }
    }

    fn message(&mut self, received: &Received) {
        let message: &Json = &received.message;
        self.log.mark_exercised(MessageCheck::OnlyMessages);
        envelopes::judge_writing(received, self.agreement.revision, &mut self.log);
        if !envelopes::is_message(message) {
            let finding = Finding::error("The server sent JSON that is not a JSON-RPC message")
                .kind("not-a-message");
            return self.log.report_stray_output(finding, &message.compact());
        }
        self.log.mark_exercised(MessageCheck::ServerRequests);
        envelopes::judge_members(message, &mut self.log);
        let stream = MessageStream::of(received, self.agreement.transport);
        let is_reply = envelopes::is_reply(message);
        if !is_reply && let Some(method) = message["method"].as_str() {
            self.judge_params(method, message);
            if message["id"].is_null() || envelopes::is_notification_method(method) {
                self.notification(method, received, stream);
            } else {
                if !streams::may_be_of_another_session(received)
                    && !self
                        .broadcasts
                        .is_copy_of_request(message, stream, &mut self.log)
                {
                    self.server_names.see_request(message, &mut self.log);
                }
                let params = &message["params"];
                questions::judge_request(method, params, &self.agreement, &mut self.log);
            }
        } else if !message["id"].is_null() {
            if let Some(asked) = self.requests.close(message, &mut self.log) {
                http::judge_stream_of_reply(&asked, received, &self.agreement, &mut self.log);
                // A reply on another stream may have overtaken the progress on the request's own.
                if stream.serves(&asked.id) {
                    self.progress.note_reply(&asked, message);
                }
                self.reply(&asked, message);
            }
        } else if is_reply {
            self.strays.see(message, stream, &self.requests);
            if let Some(error) = message.get("error") {
                self.error_judge(None).judge(error);
            }
        }
    }

    fn notification(&mut self, method: &str, received: &Received, stream: MessageStream<'_>) {
        if !streams::may_be_of_another_session(received) && !self.agreement.revision.is_modern() {
            self.broadcasts.see(method, &received.message, stream);
        }
        let mut judge = NotificationJudge {
            stream,
            agreement: &self.agreement,
            requests: &mut self.requests,
            server_names: &mut self.server_names,
            progress: &mut self.progress,
            tasks: &mut self.tasks,
            strays: &self.strays,
            log: &mut self.log,
        };
        judge.notification(method, &received.message["params"]);
    }

    fn judge_params(&mut self, method: &str, message: &Json) {
        let check = if envelopes::is_notification_method(method) {
            self.log.mark_exercised(MessageCheck::MessageShapes);
            MessageCheck::MessageShapes
        } else {
            MessageCheck::ClientInput
        };
        let comparison = shape_faults::compare_params(method, message, self.agreement.revision);
        self.log.mark_formats(&comparison.formats);
        for fault in &comparison.faults {
            let method = &text::clip(method, LONGEST_QUOTE);
            let part = ComparedPart {
                name: format!("params of {method}"),
                method,
                value: &message["params"],
                tool: None,
            };
            self.log.report_fault(check, &part, fault);
        }
    }

    fn error_judge<'a>(&'a mut self, asked: Option<&'a Asked>) -> ErrorJudge<'a> {
        ErrorJudge {
            asked,
            agreement: &self.agreement,
            log: &mut self.log,
        }
    }

    fn reply(&mut self, asked: &Asked, message: &Json) {
        let is_modern = self.agreement.revision.is_modern();
        // The answer to `initialize` follows an older revision, whichever connection it comes on.
        if is_modern && asked.method == "initialize" {
            if let Some(error) = message.get("error") {
                self.error_judge(Some(asked))
                    .shape(error, Revision::NEWEST_LEGACY);
            }
            return;
        }
        if is_modern && asked.is_subscription() {
            subscriptions::judge_reply(asked, message, &mut self.log);
        }
        match (message.get("result"), message.get("error")) {
            (Some(result), None | Some(Json::Null)) => self.result(asked, result),
            (_, Some(error)) => {
                self.error_judge(Some(asked)).judge(error);
                questions::judge_demanding_error(asked, error, &self.agreement, &mut self.log);
                for elicitation in error["data"]["elicitations"].items() {
                    self.server_names.note_elicitation(elicitation);
                }
            }
            (None, None) => {}
        }
    }

    fn result(&mut self, asked: &Asked, result: &Json) {
        let revision = self.agreement.revision;
        let mut rules = ResultRules {
            asked,
            agreement: &self.agreement,
            log: &mut self.log,
        };
        rules.judge(result);
        if revision == Revision::V2025_11_25 {
            let mut judge = TaskJudge {
                history: &mut self.tasks,
                requests_sent: self.requests.sent(),
                log: &mut self.log,
            };
            judge.result(asked, result);
        }
        if asked.sets_log_level() {
            self.agreement.log_level = self.log_setting(asked);
        }
        if asked.method.ends_with("/list") {
            self.lists.see_page(asked, result, revision, &mut self.log);
        }
    }

    /// None if two requests were setting the level at once, since either may have won.
    fn log_setting(&self, asked: &Asked) -> Option<LogSetting> {
        if asked.has_rival {
            return None;
        }
        Some(LogSetting {
            level: LogLevel::read(&asked.params["level"])?,
            requests_before: self.requests.sent(),
        })
    }
}
