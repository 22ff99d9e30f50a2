//! The rules for a client's messages that hold on any transport.

use super::conversation::{Conversation, Handshake, Told};
use super::verdicts::SentVerdicts;
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::SentCheck;
use crate::judge::messages::envelopes;
use crate::judge::messages::log::LONGEST_QUOTE;
use crate::judge::messages::shape_table::TableSection;
use crate::judge::messages::shapes;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::talk::served::is_modern_request;
use crate::talk::session::{CLIENT_CAPABILITIES_KEY, CLIENT_INFO_KEY, PROGRESS_KEY, VERSION_KEY};

/// A method that starts with one of these needs the server's capability of that name.
const FEATURES: [&str; 4] = ["tools", "resources", "prompts", "logging"];
const REMOVED_IN_MODERN: [&str; 5] = [
    "ping",
    "logging/setLevel",
    "resources/subscribe",
    "resources/unsubscribe",
    "notifications/initialized",
];

pub(super) struct MessageRules<'a, 'b> {
    pub message: &'a Json,
    /// The one that the upstream speaks.
    pub revision: Revision,
    pub conversation: &'b mut Conversation<'a>,
    pub told: &'b Told<'a>,
    pub verdicts: &'b mut SentVerdicts,
}

/// Whether a message tries the other era, which a client may do to find the server's.
pub(super) fn tries_other_era(message: &Json, revision: Revision) -> bool {
    if revision.is_modern() {
        message["method"].as_str() == Some("initialize")
    } else {
        is_modern_request(message) && message["method"].as_str() != Some("initialize")
    }
}

impl<'a> MessageRules<'a, '_> {
    pub fn judge(mut self) {
        let message = self.message;
        if let Some(problem) = envelopes::first_broken_rule(message) {
            self.error(SentCheck::Messages, format!("a message {problem}"));
        }
        let Some(method) = message["method"].as_str() else {
            return self.response();
        };
        let has_agreed = matches!(self.conversation.handshake, Handshake::Agreed(_));
        if tries_other_era(message, self.revision) && !has_agreed {
            // It may still be cancelled.
            self.conversation
                .sent
                .extend(message.get("id").zip(Some(method)));
            return;
        }
        self.params(method);
        if self.revision.is_modern() && REMOVED_IN_MODERN.contains(&method) {
            let problem = format!("`{method}` is sent, which {} does not have", self.revision);
            self.report(SentCheck::Messages, Level::Warning, problem);
        }
        match message.get("id") {
            Some(id) => self.request(method, id),
            None => self.notification(method),
        }
    }

    fn report(&mut self, check: SentCheck, level: Level, problem: String) {
        let finding = Finding::new(level, problem).excerpt(self.message.compact());
        self.verdicts.report(check, finding);
    }

    fn error(&mut self, check: SentCheck, problem: impl Into<String>) {
        self.report(check, Level::Error, problem.into());
    }

    fn params(&mut self, method: &str) {
        let absent = Json::object();
        let params = self.message.get("params").unwrap_or(&absent);
        let section = TableSection::FromClients;
        let Some(comparison) = shapes::compare(section, method, params, self.revision) else {
            return;
        };
        self.verdicts.mark_exercised(SentCheck::Params);
        for fault in comparison.faults {
            let pointer = text::clip(&fault.pointer, LONGEST_QUOTE);
            let problem = format!("in `{method}`, /params{pointer} {}", fault.problem);
            self.error(SentCheck::Params, problem);
        }
    }

    fn request(&mut self, method: &'a str, id: &'a Json) {
        if self.revision.is_modern() {
            self.meta();
        } else {
            self.order(method);
            self.capability(method);
        }
        self.ids(id);
        if let Some(cursor) = self.message["params"].get("cursor")
            && !cursor.is_null()
        {
            self.verdicts.mark_exercised(SentCheck::Cursors);
            if !self.told.cursors.contains(cursor) {
                let cursor = text::brief(cursor);
                let problem = format!("the cursor {cursor} is none that the upstream gave out");
                self.error(SentCheck::Cursors, problem);
            }
        }
        self.conversation.sent.insert(id, method);
        self.conversation.open.insert(id, self.message);
    }

    fn ids(&mut self, id: &Json) {
        self.verdicts.mark_exercised(SentCheck::Ids);
        if self.conversation.open.contains_key(id) {
            self.error(
                SentCheck::Ids,
                "a request has the id of one that is still open",
            );
        } else if !self.revision.is_modern() && self.conversation.sent.contains_key(id) {
            self.error(
                SentCheck::Ids,
                "a request has the id of an earlier one in its session",
            );
        }
        let mut open = self.conversation.open.values();
        if let Some(token) = progress_token(self.message)
            && open.any(|other| progress_token(other) == Some(token))
        {
            self.error(
                SentCheck::Ids,
                "two open requests have the same progress token",
            );
        }
    }

    fn meta(&mut self) {
        self.verdicts.mark_exercised(SentCheck::Meta);
        for (key, level) in [
            (VERSION_KEY, Level::Error),
            (CLIENT_CAPABILITIES_KEY, Level::Error),
            (CLIENT_INFO_KEY, Level::Warning),
        ] {
            if self.message["params"]["_meta"].get(key).is_none() {
                let problem = format!("the `_meta` of a request lacks `{key}`");
                self.report(SentCheck::Meta, level, problem);
            }
        }
    }

    fn order(&mut self, method: &str) {
        let check = SentCheck::Handshake;
        self.verdicts.mark_exercised(check);
        match (method, self.conversation.handshake) {
            ("initialize", Handshake::NotBegun | Handshake::Failed) => {
                self.conversation.sent.clear();
                self.conversation.handshake = Handshake::Asked;
                self.conversation.own_capabilities = self.message["params"].get("capabilities");
            }
            ("initialize", _) => {
                let problem = "`initialize` is sent a second time on one connection";
                self.report(check, Level::Warning, problem.to_owned());
            }
            ("ping", _) | (_, Handshake::Failed) => {}
            (_, Handshake::NotBegun) => self.error(check, "a request comes before `initialize`"),
            (_, Handshake::Asked) => {
                let problem = "a request is sent before `initialize` is answered";
                self.report(check, Level::Warning, problem.to_owned());
            }
            (_, Handshake::Agreed(_)) => {
                self.conversation.has_hurried |= !self.conversation.has_initialized;
            }
        }
    }

    fn capability(&mut self, method: &str) {
        let capability = method.split('/').next().unwrap_or_default();
        let Some(declared) = self.conversation.capabilities else {
            return;
        };
        if !FEATURES.contains(&capability) {
            return;
        }
        self.verdicts.mark_exercised(SentCheck::Capabilities);
        let method = text::clip(method, LONGEST_QUOTE);
        if declared.get(capability).is_none() {
            self.undeclared(format!(
                "`{method}` is sent to a server without `{capability}`"
            ));
        }
    }

    fn roots_changed(&mut self) {
        if let Some(own) = self.conversation.own_capabilities
            && own["roots"]["listChanged"] != Json::Bool(true)
        {
            let problem = "a change of roots is announced without declaring `roots.listChanged`";
            self.undeclared(problem.to_owned());
        }
    }

    fn undeclared(&mut self, problem: String) {
        let level = if self.revision >= Revision::V2025_06_18 {
            Level::Error
        } else {
            Level::Warning
        };
        self.report(SentCheck::Capabilities, level, problem);
    }

    fn notification(&mut self, method: &str) {
        match method {
            "notifications/initialized" if !self.revision.is_modern() => self.initialized(),
            "notifications/cancelled" => self.cancellation(),
            "notifications/roots/list_changed" => self.roots_changed(),
            "initialize" | "tools/list" | "tools/call" | "resources/read" | "prompts/get" => {
                let problem = format!("`{method}` is sent without an `id`");
                self.error(SentCheck::Messages, problem);
            }
            _ => {}
        }
    }

    fn initialized(&mut self) {
        self.conversation.has_initialized = true;
        if matches!(
            self.conversation.handshake,
            Handshake::NotBegun | Handshake::Asked
        ) {
            let problem = "`notifications/initialized` is sent before `initialize` is answered";
            self.error(SentCheck::Handshake, problem);
        }
    }

    fn cancellation(&mut self) {
        let check = SentCheck::Cancellations;
        self.verdicts.mark_exercised(check);
        let id = &self.message["params"]["requestId"];
        self.conversation.open.remove(id);
        match self.conversation.sent.get(id) {
            Some(&"initialize") if !self.revision.is_modern() => {
                self.error(check, "`initialize` is cancelled");
            }
            Some(_) => {}
            None => self.error(check, "a cancellation names a request that was never sent"),
        }
    }

    fn response(&mut self) {
        let check = SentCheck::Responses;
        let message = self.message;
        if !envelopes::is_reply(message) {
            return;
        }
        self.verdicts.mark_exercised(check);
        if self.revision.is_modern() {
            let problem = format!("a response is sent, which {} does not allow", self.revision);
            return self.error(check, problem);
        }
        if let Some(error) = message.get("error")
            && (error["code"].as_i64().is_none() || error["message"].as_str().is_none())
        {
            self.error(check, "an error lacks an integer `code` or a `message`");
        }
        let question = self.conversation.questions.remove(&message["id"]);
        match (question, message.get("result")) {
            (None, _) => self.error(check, "a response answers no open request of the upstream"),
            (Some("ping"), Some(result)) if !is_empty(result) => {
                self.error(check, "the result of a ping is not an empty object");
            }
            (Some("roots/list"), Some(result)) if !has_only_files(&result["roots"]) => {
                self.error(check, "`roots` is not a list of `file://` URIs");
            }
            (Some(_), _) => {}
        }
    }
}

fn progress_token(request: &Json) -> Option<&Json> {
    request["params"]["_meta"].get(PROGRESS_KEY)
}

fn is_empty(result: &Json) -> bool {
    result.as_object().is_some() && result.members().all(|(key, _)| key == "_meta")
}

fn has_only_files(roots: &Json) -> bool {
    let mut uris = roots.items().iter().map(|root| root["uri"].as_str());
    roots.as_array().is_some() && uris.all(|uri| uri.is_some_and(|uri| uri.starts_with("file://")))
}
