//! What troubles clients in a conversation, as opposed to one definition or result.

use crate::base::json::Json;
use crate::base::text;
use crate::case::check::ClientTrafficCheck;
use crate::model::catalog::name_of;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::model::outcome::{Skip, SkipCause};
use crate::schema::{Dialect, Validator};
use crate::talk::session::{Seen, Traffic};
use indexmap::IndexMap;
use std::collections::HashSet;

/// A server can send without end.
const MOST_TOOLS: usize = 1000;

#[derive(Default)]
pub(crate) struct Observer {
    /// Of the latest walk through the list, and of the longest.
    pages: usize,
    most_pages: usize,
    on_first_page: HashSet<String>,
    on_later_pages: IndexMap<String, usize>,
    /// By kind, the first member of a message that JSON-RPC does not have.
    extra_members: IndexMap<&'static str, Finding>,
    saw_error: bool,
    invalid_errors: IndexMap<String, Finding>,
}

impl Observer {
    pub fn see(&mut self, seen: &Seen<'_>) {
        let Traffic::Received(received) = seen.traffic else {
            return;
        };
        self.envelope(&received.message);
        let Some(sent) = received.request.as_ref().filter(|sent| !sent.probe) else {
            return;
        };
        let result = &received.message["result"];
        match (sent.method(), sent.tool()) {
            ("tools/list", _) if result["tools"].as_array().is_some() => {
                self.page(&sent.message["params"], &result["tools"])
            }
            (_, Some(tool)) if result["isError"].as_bool() == Some(true) => {
                self.error(tool, &result["structuredContent"])
            }
            _ => {}
        }
    }

    pub fn outcome(&self, check: ClientTrafficCheck, with: &Json) -> Outcome {
        match check {
            ClientTrafficCheck::OnePage if self.most_pages == 0 => {
                Outcome::skip("no tool list was seen")
            }
            ClientTrafficCheck::OnePage => self.later_pages(with).into(),
            ClientTrafficCheck::PlainEnvelopes => self
                .extra_members
                .values()
                .cloned()
                .collect::<Vec<_>>()
                .into(),
            ClientTrafficCheck::ErrorStructureValid if !self.saw_error => {
                Skip::because(SkipCause::NoFailedCall, "no error result was seen").into()
            }
            ClientTrafficCheck::ErrorStructureValid => self
                .invalid_errors
                .values()
                .cloned()
                .collect::<Vec<_>>()
                .into(),
        }
    }

    fn envelope(&mut self, message: &Json) {
        let is_extra = |key: &&String| {
            !["jsonrpc", "id", "method", "params", "result", "error"].contains(&key.as_str())
        };
        if let Some(key) = message
            .members()
            .map(|(key, _)| key)
            .find(is_extra)
            .filter(|_| message.get("jsonrpc").is_some())
        {
            let kind = if message.get("method").is_some() {
                "message"
            } else {
                "reply"
            };
            let problem = format!(
                "a {kind} has the member {}, which JSON-RPC does not define",
                text::brief(&key.into())
            );
            self.extra_members
                .entry(kind)
                .or_insert_with(|| Finding::error(problem).kind(kind));
        }
    }

    fn page(&mut self, params: &Json, tools: &Json) {
        self.pages = if params["cursor"].is_null() {
            1
        } else {
            self.pages + 1
        };
        self.most_pages = self.most_pages.max(self.pages);
        let names = tools.items().iter().map(|tool| name_of(tool).to_owned());
        if self.pages == 1 {
            self.on_first_page = names.collect();
        } else {
            let later = names
                .filter(|name| !self.on_first_page.contains(name))
                .take(MOST_TOOLS.saturating_sub(self.on_later_pages.len()));
            self.on_later_pages
                .extend(later.map(|name| (name, self.pages)));
        }
    }

    /// Past `with.long` pages, the findings are of the kind `long`.
    fn later_pages(&self, with: &Json) -> Vec<Finding> {
        let is_long = with["long"]
            .as_i64()
            .is_some_and(|long| usize::try_from(long).is_ok_and(|long| self.most_pages > long));
        let describe = |(name, page): (&String, &usize)| {
            let finding = Finding::error(format!(
                "{name} is on page {page} of {} of the tool list",
                self.most_pages
            ));
            finding
                .tool(name)
                .place("tools/list")
                .kind(if is_long { "long" } else { "paged" })
                .cause("later page")
        };
        self.on_later_pages.iter().map(describe).collect()
    }

    fn error(&mut self, tool: &Json, structure: &Json) {
        self.saw_error = true;
        let name = name_of(tool);
        let is_new =
            !self.invalid_errors.contains_key(name) && self.invalid_errors.len() < MOST_TOOLS;
        let Some(schema) = tool
            .get("outputSchema")
            .filter(|_| is_new && !structure.is_null())
        else {
            return;
        };
        let violations = Validator::build(schema, Dialect::Draft7, false)
            .and_then(|validator| validator.violations(structure));
        if let Some(first) = violations.unwrap_or_default().first() {
            let message = format!(
                "{name} returns an error whose `structuredContent` breaks its outputSchema: {}",
                first.message
            );
            let at = format!("/structuredContent{}", first.pointer);
            self.invalid_errors.insert(
                name.to_owned(),
                Finding::error(message)
                    .tool(name)
                    .place("tools/call")
                    .at(at),
            );
        }
    }
}
