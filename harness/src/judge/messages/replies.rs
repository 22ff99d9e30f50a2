//! The rules for one result: its shape, its type, and what its method asks of it.

use super::agreement::Agreement;
use super::log::{ComparedPart, FindingLog};
use super::requests::Asked;
use super::shapes::ShapeFault;
use super::{questions, shape_faults};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;
use crate::model::revision::Revision;

const MAY_NEED_INPUT: [&str; 3] = ["tools/call", "prompts/get", "resources/read"];
const MOST_COMPLETIONS: usize = 100;

/// The results that say how they may be cached, since 2026-07-28.
const CACHEABLE: [&str; 6] = [
    "server/discover",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
    "resources/read",
];

/// Judges the result for `asked`.
pub(super) struct ResultRules<'a> {
    pub asked: &'a Asked,
    pub agreement: &'a Agreement,
    pub log: &'a mut FindingLog,
}

impl ResultRules<'_> {
    pub fn judge(&mut self, result: &Json) {
        let is_modern = self.agreement.revision.is_modern();
        self.result_shape(result);
        if is_modern {
            self.server_info(result);
            self.result_type(result);
        }
        match self.asked.method.as_str() {
            "tools/call" if shape_faults::is_task(result, self.agreement.revision) => self.task(),
            "tools/call" => self.embedded_resources(result),
            "server/discover" if is_modern => self.discovery(result),
            "completion/complete" => self.completion(result),
            "ping" if !is_modern => self.ping(result),
            _ => {}
        }
    }

    /// Reports a finding whose place is the method of the request.
    fn report(&mut self, check: MessageCheck, finding: Finding) {
        self.log.report(check, finding.place(&self.asked.method));
    }

    fn result_shape(&mut self, result: &Json) {
        let method = self.asked.method.as_str();
        let called = self.asked.tool();
        let comparison = shape_faults::compare_result(method, result, self.agreement.revision);
        self.log.mark_exercised(check_of_method(method));
        self.log.mark_formats(&comparison.formats);
        for fault in comparison.faults {
            let Some(check) = check_for(method, result, &fault) else {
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
        self.log.mark_exercised(MessageCheck::ServerInfo);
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
        self.log.mark_exercised(MessageCheck::ResultType);
        let problem = match result["resultType"].as_str() {
            None | Some("complete") if CACHEABLE.contains(&method) => {
                return self.log.mark_exercised(MessageCheck::CacheHints);
            }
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

    /// Judges a call that was answered with a task in place of its result.
    fn task(&mut self) {
        let tool = self.asked.tool().unwrap_or_default();
        if self.asked.params.get("task").is_none() {
            let why = format!("{tool} answered with a task, which the call did not ask for");
            self.report(MessageCheck::CallResults, Finding::error(why).tool(tool));
        }
        if self
            .agreement
            .server_lacks("/tasks/requests/tools/call", self.log)
        {
            let why = "The server made a task without declaring `tasks.requests.tools.call`";
            self.report(MessageCheck::DeclaredCapabilities, Finding::error(why));
        }
    }

    fn embedded_resources(&mut self, result: &Json) {
        let blocks = result["content"].items();
        let embeds = blocks
            .iter()
            .any(|block| block["type"].as_str() == Some("resource"));
        if embeds
            && self.agreement.revision >= Revision::V2025_06_18
            && self.agreement.server_lacks("/resources", self.log)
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
}

/// The check that reports a fault in a result. None where cases of another kind report it.
fn check_for(method: &str, result: &Json, fault: &ShapeFault) -> Option<MessageCheck> {
    let member = pointer::tokens(&fault.pointer).next();
    match member.as_deref() {
        Some("resultType") => Some(MessageCheck::ResultType),
        Some("ttlMs" | "cacheScope") => Some(MessageCheck::CacheHints),
        Some("inputRequests" | "requestState") => Some(MessageCheck::ClientInput),
        // Each tool's definition has cases of its own, which also work on a saved list.
        Some("tools") if fault.pointer != "/tools" && fault.format.is_none() => None,
        // So has the structured content of a success.
        Some("structuredContent") if result["isError"].as_bool() != Some(true) => None,
        _ => Some(check_of_method(method)),
    }
}

fn check_of_method(method: &str) -> MessageCheck {
    match method {
        "initialize" => MessageCheck::Handshake,
        "server/discover" => MessageCheck::Discovery,
        "tools/call" | "tasks/result" => MessageCheck::CallResults,
        _ => MessageCheck::MessageShapes,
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
