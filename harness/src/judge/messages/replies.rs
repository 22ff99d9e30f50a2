//! The rules for one reply: its shape, its type of result, and its error code.

use super::agreement::Agreement;
use super::log::{ComparedPart, FindingLog};
use super::requests::Asked;
use super::shapes::ShapeFault;
use super::{questions, shape_faults};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;

const MAY_NEED_INPUT: [&str; 3] = ["tools/call", "prompts/get", "resources/read"];
const MOST_COMPLETIONS: usize = 100;

/// Judges the reply to `asked`.
pub(super) struct ReplyJudge<'a> {
    pub asked: &'a Asked,
    pub agreement: &'a Agreement,
    pub log: &'a mut FindingLog,
}

impl ReplyJudge<'_> {
    /// Whether the request should have got a reply at all.
    pub fn timing(&mut self, reply: &Json) {
        if self.asked.cancelled.is_some() && self.asked.acknowledged {
            let why = "The server answered subscriptions/listen after the client had cancelled it";
            let finding = Finding::warning(why).excerpt(reply.compact());
            self.log.report(MessageCheck::Subscriptions, finding);
        }
    }

    pub fn result(&mut self, result: &Json) {
        let is_modern = self.agreement.revision.is_modern();
        if holds_binary(result) {
            self.log.mark_exercised(MessageCheck::BinaryContent);
        }
        self.result_shape(result);
        if is_modern {
            self.server_info(result);
            self.result_type(result);
        }
        match self.asked.method.as_str() {
            "tools/call" => {
                self.log.mark_exercised(MessageCheck::CallResults);
                self.embedded_resources(result);
            }
            "server/discover" if is_modern => self.discovery(result),
            "completion/complete" => self.completion(result),
            "ping" if !is_modern => self.ping(result),
            _ => {}
        }
    }

    pub fn error(&mut self, error: &Json) {
        self.error_shape(error);
        if self.agreement.revision.is_modern() {
            self.error_code(error);
        }
    }

    /// Reports a finding whose place is the method of the request.
    fn report(&mut self, check: MessageCheck, finding: Finding) {
        self.log.report(check, finding.place(&self.asked.method));
    }

    fn result_shape(&mut self, result: &Json) {
        let method = self.asked.method.as_str();
        let called = self.asked.tool();
        for fault in shape_faults::result_faults(method, result, self.agreement.revision) {
            let Some(check) = check_for(method, &fault) else {
                continue;
            };
            let part = ComparedPart {
                name: format!("result of {}", called.unwrap_or(method)),
                method,
                value: result,
                tool: called.or_else(|| listed_tool_at(result, &fault.pointer)),
            };
            self.log.report_fault(check, &part, &fault);
        }
    }

    fn server_info(&mut self, result: &Json) {
        if result["_meta"]
            .get("io.modelcontextprotocol/serverInfo")
            .is_none()
        {
            let method = &self.asked.method;
            let why = format!("The result of {method} does not name the server in `_meta`");
            self.report(
                MessageCheck::ServerInfo,
                Finding::warning(why).cause("no serverInfo"),
            );
        }
    }

    fn result_type(&mut self, result: &Json) {
        let method = self.asked.method.as_str();
        let problem = match result["resultType"].as_str() {
            None | Some("complete") => return,
            Some("input_required") if MAY_NEED_INPUT.contains(&method) => {
                let revision = self.agreement.revision;
                return questions::judge_input_required(self.asked, result, revision, self.log);
            }
            Some("input_required") => {
                "which only tools/call, prompts/get and resources/read may give"
            }
            Some(_) if declares_an_extension(self.asked) => return,
            Some(_) => "which is unknown to a client that declared no extension",
        };
        let result_type = text::brief(&result["resultType"]);
        let why = format!("The result of {method} has the type {result_type}, {problem}");
        self.report(
            MessageCheck::ResultType,
            Finding::error(why).at("/resultType"),
        );
    }

    fn discovery(&mut self, result: &Json) {
        let revision = self.agreement.revision;
        let used = self.asked.meta("protocolVersion");
        let supported = &result["supportedVersions"];
        let is_unlisted = supported.as_array().is_some_and(|all| !all.contains(used));
        if is_unlisted && used.as_str() == Some(revision.as_str()) {
            let why =
                format!("The server answered server/discover in {revision}, but does not list it");
            let finding = Finding::error(why)
                .at("/supportedVersions")
                .excerpt(supported.compact());
            self.report(MessageCheck::Discovery, finding);
        }
    }

    fn embedded_resources(&mut self, result: &Json) {
        let blocks = result["content"].items();
        let embeds = blocks
            .iter()
            .any(|block| block["type"].as_str() == Some("resource"));
        if embeds
            && self.agreement.revision >= Revision::V2025_06_18
            && self.agreement.server_lacks("/resources")
        {
            let tool = self.asked.tool().unwrap_or_default();
            let why = format!(
                "{tool} returns an embedded resource, but the server does not declare `resources`"
            );
            let finding = Finding::warning(why).tool(tool).cause("embedded resource");
            self.log.report(MessageCheck::DeclaredCapabilities, finding);
        }
    }

    fn completion(&mut self, result: &Json) {
        if result["completion"]["values"].items().len() > MOST_COMPLETIONS {
            let why = format!(
                "The result of completion/complete has more than {MOST_COMPLETIONS} values"
            );
            self.report(
                MessageCheck::MessageShapes,
                Finding::error(why).at("/completion/values"),
            );
        }
    }

    fn ping(&mut self, result: &Json) {
        if result.members().any(|(key, _)| key != "_meta") {
            let finding =
                Finding::error("The result of ping is not empty").excerpt(result.compact());
            self.report(MessageCheck::MessageShapes, finding);
        }
    }

    fn error_shape(&mut self, error: &Json) {
        let method = self.asked.method.as_str();
        for fault in shape_faults::error_faults(error, self.agreement.revision) {
            // What `data` must hold depends on the code. The rest of an error is plain JSON-RPC.
            let check = if fault.pointer.starts_with("/data") {
                MessageCheck::ErrorCodes
            } else {
                MessageCheck::Envelopes
            };
            let part = ComparedPart {
                name: format!("error for {method}"),
                method,
                value: error,
                tool: self.asked.tool(),
            };
            self.log.report_fault(check, &part, &fault);
        }
    }

    fn error_code(&mut self, error: &Json) {
        let Some(code) = error["code"].as_i64() else {
            return;
        };
        let (level, problem) = match code {
            -32002 | -32042 => (Level::Error, "which 2026-07-28 withdrew"),
            -32099..=-32023 => (Level::Error, "which is reserved for the specification"),
            -32019..=-32000 => (
                Level::Warning,
                "from a range that new servers should not use",
            ),
            // The codes that JSON-RPC and the specification define.
            -32700 | -32603..=-32600 | -32022..=-32020 => return,
            -32768..=-32100 => (Level::Warning, "from the range that JSON-RPC reserves"),
            _ => return,
        };
        let method = &self.asked.method;
        let why = format!("The error for {method} has the code {code}, {problem}");
        self.report(
            MessageCheck::ErrorCodes,
            Finding::new(level, why).excerpt(error.compact()),
        );
    }
}

/// The check that reports a fault in a result. None where cases of another kind report it.
fn check_for(method: &str, fault: &ShapeFault) -> Option<MessageCheck> {
    let member = pointer::tokens(&fault.pointer).next();
    match member.as_deref() {
        Some("resultType") => Some(MessageCheck::ResultType),
        Some("ttlMs" | "cacheScope") => Some(MessageCheck::CacheHints),
        Some("inputRequests" | "requestState") => Some(MessageCheck::ClientInput),
        // Each tool's definition has cases of its own, which also work on a saved list.
        Some("tools") if fault.pointer != "/tools" && fault.format.is_none() => None,
        // So has structured content.
        Some("structuredContent") => None,
        _ => Some(match method {
            "initialize" => MessageCheck::Handshake,
            "server/discover" => MessageCheck::Discovery,
            "tools/call" => MessageCheck::CallResults,
            _ => MessageCheck::MessageShapes,
        }),
    }
}

/// The name of the tool that a pointer such as `/tools/3/icons/0` leads into.
fn listed_tool_at<'a>(result: &'a Json, at: &str) -> Option<&'a str> {
    let index: usize = at
        .strip_prefix("/tools/")?
        .split('/')
        .next()?
        .parse()
        .ok()?;
    result["tools"][index]["name"].as_str()
}

fn declares_an_extension(asked: &Asked) -> bool {
    let extensions = &asked.meta("clientCapabilities")["extensions"];
    extensions.members().next().is_some()
}

/// Whether the result of a call, a read or a prompt has an image, audio or a blob.
fn holds_binary(result: &Json) -> bool {
    let of_call = result["content"].items().iter();
    let of_read = result["contents"].items();
    let of_prompt = result["messages"]
        .items()
        .iter()
        .map(|message| &message["content"]);
    of_call.chain(of_read).chain(of_prompt).any(|block| {
        block.get("data").is_some()
            || block.get("blob").is_some()
            || block["resource"].get("blob").is_some()
    })
}
