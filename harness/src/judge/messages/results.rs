//! Replies: their shapes, error codes, and pages.

use super::shapes::{Fault, Section, compare};
use super::{Asked, Monitor, Subject};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use std::collections::HashSet;

const MAY_NEED_INPUT: [&str; 3] = ["tools/call", "prompts/get", "resources/read"];
const MOST_COMPLETIONS: usize = 100;

/// The pages of one list, since its first.
#[derive(Default)]
pub(super) struct ListWalk {
    /// Hashes, since a cursor may be of any length.
    cursors: HashSet<u64>,
    expected: Option<u64>,
    scope: Option<String>,
}

fn hash(cursor: &str) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), cursor)
}

fn needs_input(result: &Json, revision: Revision) -> bool {
    revision.is_modern() && result["resultType"].as_str() == Some("input_required")
}

fn holds_binary(result: &Json) -> bool {
    let of_prompts = result["messages"]
        .items()
        .iter()
        .map(|message| &message["content"]);
    let mut blocks = result["content"]
        .items()
        .iter()
        .chain(result["contents"].items())
        .chain(of_prompts);
    blocks.any(|block| {
        block
            .get("data")
            .or(block.get("blob"))
            .or(block["resource"].get("blob"))
            .is_some()
    })
}

pub(super) fn faults(method: &str, result: &Json, revision: Revision) -> Vec<Fault> {
    let special = match result["resultType"].as_str() {
        _ if needs_input(result, revision) => Some("InputRequired"),
        // An extension defines the rest of such a result.
        Some(other) if revision.is_modern() && other != "complete" => Some("Result"),
        _ if revision == Revision::V2025_11_25
            && method == "tools/call"
            && result.get("task").is_some() =>
        {
            result.get("content").is_none().then_some("TaskCreated")
        }
        _ => None,
    };
    let own = special
        .is_none()
        .then(|| compare(Section::Results, method, result, revision))
        .flatten();
    own.or_else(|| {
        compare(
            Section::Types,
            special.unwrap_or("Result"),
            result,
            revision,
        )
    })
    .unwrap_or_default()
}

pub(super) fn error_faults(error: &Json, revision: Revision) -> Vec<Fault> {
    let mut faults = compare(Section::Types, "Error", error, revision).unwrap_or_default();
    for mut fault in compare(
        Section::Errors,
        &error["code"].compact(),
        &error["data"],
        revision,
    )
    .into_iter()
    .flatten()
    {
        fault.pointer.insert_str(0, "/data");
        faults.push(fault);
    }
    faults
}

impl Monitor {
    pub(super) fn outcome(&mut self, asked: &Asked, message: &Json) {
        // The answer to a handshake belongs to the older era, whichever connection it comes on.
        if self.revision.is_modern() && asked.method == "initialize" {
            return;
        }
        if asked.cancelled.is_some() && asked.acknowledged {
            let why = "The server answered subscriptions/listen after the client had cancelled it";
            self.report(
                "subscriptions",
                Finding::warning(why).excerpt(message.compact()),
            );
        }
        match (message.get("result"), message.get("error")) {
            (Some(result), None | Some(Json::Null)) => self.result(asked, result),
            (_, Some(error)) => self.error(asked, error),
            (None, None) => {}
        }
    }

    fn result(&mut self, asked: &Asked, result: &Json) {
        let method = asked.method.as_str();
        self.learn(asked, result);
        self.exercised
            .extend((method == "tools/call").then_some("call-results"));
        self.exercised
            .extend(holds_binary(result).then_some("binary-content"));
        for fault in faults(method, result, self.revision) {
            let check = match pointer::tokens(&fault.pointer).next().as_deref() {
                Some("resultType") => "result-type",
                Some("ttlMs" | "cacheScope") => "cache-hints",
                Some("inputRequests" | "requestState") => "client-input",
                // Each tool's definition has cases of its own, which also work on a saved list.
                Some("tools") if fault.pointer != "/tools" && fault.format.is_none() => continue,
                // So has structured content.
                Some("structuredContent") => continue,
                _ if method == "initialize" => "handshake",
                _ if method == "server/discover" => "discovery",
                _ if method == "tools/call" => "call-results",
                _ => "message-shapes",
            };
            let name = format!("result of {}", asked.tool().unwrap_or(method));
            let listed = fault
                .pointer
                .strip_prefix("/tools/")
                .and_then(|rest| rest.split('/').next()?.parse().ok());
            let tool = asked
                .tool()
                .or_else(|| result["tools"].items().get::<usize>(listed?)?["name"].as_str());
            self.report_fault(
                check,
                &Subject {
                    name,
                    place: method,
                    value: result,
                    tool,
                },
                &fault,
            );
        }
        if self.revision.is_modern() {
            self.modern_result(asked, result);
        }
        match method {
            "server/discover" if self.revision.is_modern() => self.discovery(asked, result),
            "tools/call" => self.embedded_resources(asked, result),
            "completion/complete"
                if result["completion"]["values"].items().len() > MOST_COMPLETIONS =>
            {
                let why = format!(
                    "The result of completion/complete has more than {MOST_COMPLETIONS} values"
                );
                self.report(
                    "message-shapes",
                    Finding::error(why).at("/completion/values").place(method),
                );
            }
            "ping"
                if !self.revision.is_modern()
                    && result.members().any(|(key, _)| key != "_meta") =>
            {
                let finding = Finding::error("The result of ping is not empty");
                self.report(
                    "message-shapes",
                    finding.place(method).excerpt(result.compact()),
                );
            }
            _ if method.ends_with("/list") => self.page(asked, result),
            _ => {}
        }
    }

    /// Notes what a result settles for the rest of the connection.
    fn learn(&mut self, asked: &Asked, result: &Json) {
        match asked.method.as_str() {
            "logging/setLevel" => {
                self.log_level = asked.params["level"].as_str().map(str::to_owned)
            }
            _ if result.get("task").is_some() => self
                .task_tokens
                .push(asked.params["_meta"]["progressToken"].clone()),
            _ => {}
        }
    }

    fn modern_result(&mut self, asked: &Asked, result: &Json) {
        let method = asked.method.as_str();
        if result["_meta"]
            .get("io.modelcontextprotocol/serverInfo")
            .is_none()
        {
            let why = format!("The result of {method} does not name the server in `_meta`");
            self.report(
                "server-info",
                Finding::warning(why).place(method).cause("no serverInfo"),
            );
        }
        let problem = match result["resultType"].as_str() {
            None | Some("complete") => return,
            Some("input_required") if MAY_NEED_INPUT.contains(&method) => {
                return self.input_required(asked, result);
            }
            Some("input_required") => {
                "which only tools/call, prompts/get and resources/read may give"
            }
            Some(_)
                if asked.meta("clientCapabilities")["extensions"]
                    .members()
                    .next()
                    .is_some() =>
            {
                return;
            }
            Some(_) => "which is unknown to a client that declared no extension",
        };
        let why = format!(
            "The result of {method} has the type {}, {problem}",
            text::brief(&result["resultType"])
        );
        self.report(
            "result-type",
            Finding::error(why).at("/resultType").place(method),
        );
    }

    fn discovery(&mut self, asked: &Asked, result: &Json) {
        let (used, versions) = (asked.meta("protocolVersion"), &result["supportedVersions"]);
        if used.as_str() == Some(self.revision.as_str())
            && versions.as_array().is_some_and(|all| !all.contains(used))
        {
            let why = format!(
                "The server answered server/discover in {}, but does not list it",
                self.revision
            );
            let finding = Finding::error(why)
                .at("/supportedVersions")
                .excerpt(versions.compact());
            self.report("discovery", finding.place(&asked.method));
        }
    }

    fn embedded_resources(&mut self, asked: &Asked, result: &Json) {
        let embeds = result["content"]
            .items()
            .iter()
            .any(|block| block["type"].as_str() == Some("resource"));
        if embeds && self.revision >= Revision::V2025_06_18 && self.lacks("/resources") {
            let tool = asked.tool().unwrap_or_default();
            let why = format!(
                "{tool} returns an embedded resource, but the server does not declare `resources`"
            );
            self.report(
                "declared-capabilities",
                Finding::warning(why).tool(tool).cause("embedded resource"),
            );
        }
    }

    fn error(&mut self, asked: &Asked, error: &Json) {
        let method = asked.method.as_str();
        for fault in error_faults(error, self.revision) {
            let check = if fault.pointer.starts_with("/data") {
                "error-codes"
            } else {
                "envelopes"
            };
            let subject = Subject {
                name: format!("error for {method}"),
                place: method,
                value: error,
                tool: asked.tool(),
            };
            self.report_fault(check, &subject, &fault);
        }
        let Some(code) = error["code"].as_i64().filter(|_| self.revision.is_modern()) else {
            return;
        };
        let (level, problem) = match code {
            -32002 | -32042 => (Level::Error, "which 2026-07-28 withdrew"),
            -32099..=-32023 => (Level::Error, "which is reserved for the specification"),
            -32019..=-32000 => (
                Level::Warning,
                "from a range that new servers should not use",
            ),
            -32700 | -32603..=-32600 | -32022..=-32020 => return,
            -32768..=-32100 => (Level::Warning, "from the range that JSON-RPC reserves"),
            _ => return,
        };
        let why = format!("The error for {method} has the code {code}, {problem}");
        self.report(
            "error-codes",
            Finding::new(level, why)
                .place(method)
                .excerpt(error.compact()),
        );
    }

    fn page(&mut self, asked: &Asked, result: &Json) {
        let method = asked.method.as_str();
        let scope = result["cacheScope"]
            .as_str()
            .filter(|_| self.revision.is_modern())
            .map(str::to_owned);
        self.exercised.insert("pagination");
        let walk = self.walks.entry(asked.method.clone()).or_default();
        match asked.params["cursor"].as_str() {
            None => {
                *walk = ListWalk {
                    scope: scope.clone(),
                    ..ListWalk::default()
                }
            }
            Some(cursor) if walk.expected == Some(hash(cursor)) => {}
            Some(_) => return,
        }
        walk.expected = result["nextCursor"].as_str().map(hash);
        let repeats = walk
            .expected
            .is_some_and(|cursor| !walk.cursors.insert(cursor));
        if walk.scope != scope {
            let why = format!("The pages of {method} differ in their `cacheScope`");
            self.report(
                "cache-hints",
                Finding::error(why).at("/cacheScope").place(method),
            );
        }
        if repeats {
            let why = format!(
                "{method} gave the cursor {} twice, so the list never ends",
                text::brief(&result["nextCursor"])
            );
            self.report(
                "pagination",
                Finding::error(why)
                    .kind("repeated-cursor")
                    .at("/nextCursor")
                    .place(method),
            );
        }
    }
}
