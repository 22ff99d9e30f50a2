//! What troubles clients in a conversation, as opposed to one definition or result.

use super::error_text::ErrorTexts;
use super::late_tools::LateTools;
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::ClientTrafficCheck;
use crate::judge::messages::may_come_from_a_gateway;
use crate::model::catalog::name_of;
use crate::model::finding::Finding;
use crate::model::outcome::{Outcome, Skip, SkipCause};
use crate::schema::{Dialect, Validator};
use crate::talk::session::{Seen, Traffic};
use indexmap::IndexMap;
use std::collections::HashSet;

/// A server can send without end.
const MOST_TOOLS: usize = 1000;
const JSON_RPC_MEMBERS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];

#[derive(Default)]
pub(crate) struct ClientTrafficJudge {
    pages: ToolPages,
    late_tools: LateTools,
    extra_members: ExtraMembers,
    errors: ErrorResults,
    error_texts: ErrorTexts,
}

impl ClientTrafficJudge {
    pub fn see(&mut self, seen: &Seen<'_>) {
        let Traffic::Received(received) = seen.traffic else {
            return;
        };
        if may_come_from_a_gateway(received) {
            return;
        }
        self.extra_members.see(&received.message);
        self.late_tools.see(seen);
        let Some(sent) = received.request.as_ref().filter(|sent| !sent.probe) else {
            return;
        };
        let result = &received.message["result"];
        if sent.method() == "tools/list"
            && let Some(tools) = result["tools"].as_array()
        {
            self.pages.see(&sent.message["params"]["cursor"], tools);
        } else if result["isError"].as_bool() == Some(true)
            && let Some(tool) = sent.tool()
        {
            self.errors.see(tool, &result["structuredContent"]);
            self.error_texts.see(tool, result);
        }
    }

    pub fn outcome(&self, check: ClientTrafficCheck, with: &Json) -> Outcome {
        match check {
            ClientTrafficCheck::OnePage => self.pages.outcome(with),
            ClientTrafficCheck::NoLateTools => self.late_tools.outcome(),
            ClientTrafficCheck::PlainEnvelopes => self.extra_members.outcome(),
            ClientTrafficCheck::ErrorStructureValid => self.errors.outcome(),
            ClientTrafficCheck::ErrorsSaySo => self.error_texts.outcome(),
        }
    }
}

/// The tools that a client misses if it reads only the first page of the list.
#[derive(Default)]
struct ToolPages {
    /// The number of the latest page, from 1.
    current: usize,
    /// The pages in the longest walk through the list.
    most: usize,
    on_first_page: HashSet<String>,
    /// With the number of the page.
    on_later_pages: IndexMap<String, usize>,
}

impl ToolPages {
    fn see(&mut self, cursor: &Json, tools: &[Json]) {
        self.current = if cursor.is_null() {
            1
        } else {
            self.current + 1
        };
        self.most = self.most.max(self.current);
        let names = tools.iter().map(|tool| name_of(tool).to_owned());
        if self.current == 1 {
            self.on_first_page = names.collect();
            return;
        }
        let room = MOST_TOOLS.saturating_sub(self.on_later_pages.len());
        for name in names
            .filter(|name| !self.on_first_page.contains(name))
            .take(room)
        {
            self.on_later_pages.insert(name, self.current);
        }
    }

    /// A finding on a page past `with.long` or `with.late` has that kind.
    fn outcome(&self, with: &Json) -> Outcome {
        let pages = self.most;
        if pages == 0 {
            return Outcome::skip("no tool list was seen");
        }
        let mut findings = Vec::new();
        for (name, page) in &self.on_later_pages {
            let message = format!("{name} is on page {page} of {pages} of the tool list");
            let finding = Finding::error(message).tool(name).place("tools/list");
            findings.push(finding.kind(kind_of_page(*page, with)).cause("later page"));
        }
        Outcome::judged(findings, pages, "tool list")
    }
}

fn kind_of_page(page: usize, with: &Json) -> &'static str {
    let is_past = |kind: &&str| {
        let last = with[*kind].as_i64();
        last.is_some_and(|last| usize::try_from(last).is_ok_and(|last| page > last))
    };
    ["long", "late"]
        .into_iter()
        .find(is_past)
        .unwrap_or("paged")
}

/// Members of a message that JSON-RPC does not have.
#[derive(Default)]
struct ExtraMembers {
    seen: usize,
    /// The first in a reply, and the first in any other message.
    by_kind: IndexMap<&'static str, Finding>,
}

impl ExtraMembers {
    fn see(&mut self, message: &Json) {
        if message.get("jsonrpc").is_none() {
            return;
        }
        self.seen += 1;
        let mut keys = message.members().map(|(key, _)| key);
        let Some(extra) = keys.find(|key| !JSON_RPC_MEMBERS.contains(&key.as_str())) else {
            return;
        };
        let kind = if message.get("method").is_some() {
            "message"
        } else {
            "reply"
        };
        self.by_kind.entry(kind).or_insert_with(|| {
            let extra = text::brief(&extra.into());
            let why = format!("a {kind} has the member {extra}, which JSON-RPC does not define");
            Finding::error(why).kind(kind)
        });
    }

    fn outcome(&self) -> Outcome {
        let findings: Vec<_> = self.by_kind.values().cloned().collect();
        Outcome::judged(findings, self.seen, "message")
    }
}

/// Results with `isError`, whose `structuredContent` some clients hold against the `outputSchema`.
#[derive(Default)]
struct ErrorResults {
    saw_one: bool,
    /// The first of each tool that breaks the schema, or else the first that could not be judged.
    invalid: IndexMap<String, Finding>,
}

impl ErrorResults {
    fn see(&mut self, tool: &Json, structure: &Json) {
        self.saw_one = true;
        let name = name_of(tool);
        if structure.is_null()
            || self.invalid.get(name).is_some_and(Finding::breaks_rule)
            || self.invalid.len() >= MOST_TOOLS
        {
            return;
        }
        let Some(schema) = tool.get("outputSchema") else {
            return;
        };
        let violations = Validator::in_dialect(schema, Dialect::Draft7)
            .and_then(|validator| validator.violations(structure));
        let what = format!("{name} returns an error whose `structuredContent`");
        let finding = match violations.as_deref() {
            Ok([]) => return,
            Ok([first, ..]) => {
                Finding::error(format!("{what} breaks its outputSchema: {}", first.message))
                    .at(format!("/structuredContent{}", first.pointer))
            }
            Err(problem) => Finding::unjudged(format!(
                "{what} cannot be checked against its outputSchema: {problem}"
            )),
        };
        self.invalid
            .insert(name.to_owned(), finding.tool(name).place("tools/call"));
    }

    fn outcome(&self) -> Outcome {
        if !self.saw_one {
            return Skip::because(SkipCause::NoFailedCall, "no error result was seen").into();
        }
        let findings: Vec<_> = self.invalid.values().cloned().collect();
        Outcome::judged(findings, usize::from(self.saw_one), "error result")
    }
}
