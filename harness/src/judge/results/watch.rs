//! Judging every successful call result of a revision as it passes.

use super::json_in_string::json_in_string;
use super::outdated::Misfits;
use super::structure;
use super::text_differs::text_differs;
use crate::base::json::Json;
use crate::case::check::ResultCheck;
use crate::case::payload;
use crate::judge::call::AnsweredCall;
use crate::judge::messages::may_come_from_a_gateway;
use crate::judge::roundtrip::literal;
use crate::judge::task_calls::TaskCalls;
use crate::model::finding::{Finding, Level};
use crate::model::outcome::{Outcome, Skip, SkipCause};
use crate::model::revision::Revision;
use crate::schema::{Validator, generate};
use crate::talk::session::{Received, Seen, Sent, Traffic};
use std::collections::{HashMap, VecDeque};

const MOST_PER_TOOL: usize = 5;
/// Of the arguments that hold JSON, this many of the latest are remembered.
const MOST_REMEMBERED: usize = 256;
const LONGEST_REMEMBERED: usize = 1 << 16;
const MOST_DOCUMENTS_PER_ARGUMENT: usize = 8;

#[derive(Default)]
pub(crate) struct ResultJudge {
    /// By check, and then by tool. A check is here once it has had something to judge.
    findings: HashMap<ResultCheck, HashMap<String, Vec<Finding>>>,
    /// By tool.
    validators: HashMap<String, OutputValidator>,
    /// JSON that the server was given as a string may rightly come back as one, in any later call.
    sent_json: VecDeque<String>,
    tasks: TaskCalls,
    misfits: Misfits,
}

/// A server may store a text in other letter case, or with other white space.
fn folded(value: &Json) -> String {
    let text = value
        .as_str()
        .map_or_else(|| value.compact(), str::to_owned);
    text.to_lowercase().split_whitespace().collect()
}

struct OutputValidator {
    /// What it was built from. A tool's schema can change during a run.
    schema: Json,
    validator: Result<Validator, String>,
}

impl OutputValidator {
    fn new(schema: &Json, revision: Revision) -> Self {
        let has_default_dialect = revision >= Revision::V2025_11_25;
        let validator = if has_default_dialect {
            Validator::new(schema)
        } else {
            generate::read(schema).map(|(_, validator)| validator)
        };
        Self {
            schema: schema.clone(),
            validator,
        }
    }
}

impl ResultJudge {
    pub fn see(&mut self, seen: &Seen<'_>) {
        match seen.traffic {
            Traffic::Sent(sent) if sent.method() == "tools/call" => {
                let arguments = &sent.message["params"]["arguments"];
                arguments.walk(&mut |_, argument| self.remember(argument));
            }
            Traffic::Received(received) if !may_come_from_a_gateway(received) => {
                for tool in self.misfits.cleared_by(received) {
                    let by_tool = self.findings.get_mut(&ResultCheck::StructuredContentValid);
                    by_tool.and_then(|by_tool| by_tool.insert(tool, Vec::new()));
                }
                if let Some(sent) = self.tasks.request_behind(received, seen.revision)
                    && let Some(call) = successful_call(&sent, received, seen.revision)
                {
                    self.judge(&call);
                }
            }
            _ => {}
        }
    }

    pub fn outcome(&self, check: ResultCheck) -> Outcome {
        if self.findings.is_empty() {
            let reason = "no tool gave a result; write a case, or allow calls with --call";
            return Skip::because(SkipCause::NoCalls, reason).into();
        }
        let Some(by_tool) = self.findings.get(&check) else {
            return Outcome::skip(match check {
                ResultCheck::StructuredContentPresent => {
                    "no tool with an outputSchema gave a result"
                }
                _ => "no result had structuredContent to judge",
            });
        };
        let findings: Vec<_> = by_tool.values().flatten().cloned().collect();
        Outcome::judged(findings, by_tool.len(), "result")
    }

    fn remember(&mut self, argument: &Json) {
        let Some(text) = argument.as_str() else {
            return;
        };
        if text.len() > LONGEST_REMEMBERED || !text.contains('"') || !text.contains(['{', '[']) {
            return;
        }
        let documents = literal::documents(text).into_iter();
        self.sent_json.extend(
            documents
                .take(MOST_DOCUMENTS_PER_ARGUMENT)
                .map(|document| folded(&document)),
        );
        self.sent_json.push_back(folded(&text.trim().into()));
        while self.sent_json.len() > MOST_REMEMBERED {
            self.sent_json.pop_front();
        }
    }

    fn judge(&mut self, call: &AnsweredCall<'_>) {
        let has_schema = call.has_output_schema();
        let has_structure = call.structure().is_some();
        if has_schema {
            let found = structure::absent(call);
            self.note(ResultCheck::StructuredContentPresent, call, found);
        }
        if has_schema && has_structure {
            let found = Vec::from_iter(structure::invalid(call, self.validator(call)));
            if !found.is_empty() {
                self.misfits
                    .note(call.name(), &call.result["structuredContent"]);
            }
            self.note(ResultCheck::StructuredContentValid, call, found);
        }
        if call.result.get("structuredContent").is_some() {
            let found = structure::not_an_object(call);
            self.note(ResultCheck::StructuredContentObject, call, found);
        }
        if has_structure {
            self.note(ResultCheck::TextMatchesStructure, call, text_differs(call));
        }
        let sent = &self.sent_json;
        let found = json_in_string(call, &|value| {
            !sent.is_empty() && sent.contains(&folded(value))
        });
        self.note(ResultCheck::JsonInString, call, found);
    }

    fn validator(&mut self, call: &AnsweredCall<'_>) -> &Result<Validator, String> {
        let schema = &call.tool["outputSchema"];
        let known = self
            .validators
            .entry(call.name().to_owned())
            .or_insert_with(|| OutputValidator::new(schema, call.revision));
        if known.schema != *schema {
            *known = OutputValidator::new(schema, call.revision);
        }
        &known.validator
    }

    /// Keeps, for each tool, the worst finding at each of the first few places.
    fn note(
        &mut self,
        check: ResultCheck,
        call: &AnsweredCall<'_>,
        found: impl IntoIterator<Item = Finding>,
    ) {
        let by_tool = self.findings.entry(check).or_default();
        let known = by_tool.entry(call.name().to_owned()).or_default();
        for mut finding in found {
            // JSON does not promise to carry every value, such as a lone surrogate. The answer to
            // one is not held against the server.
            if !payload::is_interoperable(call.arguments) {
                finding.set_level(Level::Warning);
            }
            let at = &finding.location.pointer;
            match known.iter().position(|old| old.location.pointer == *at) {
                Some(same) if known[same].level() < finding.level() => known[same] = finding,
                None if known.len() < MOST_PER_TOOL => known.push(finding),
                // A warning never keeps an error out.
                None => {
                    if let Some(milder) = known.iter_mut().find(|old| old.level() < finding.level())
                    {
                        *milder = finding;
                    }
                }
                Some(_) => {}
            }
        }
    }
}

/// The call of a listed tool that this message answers, if it does so with a final success.
fn successful_call<'a>(
    sent: &'a Sent,
    received: &'a Received,
    revision: Revision,
) -> Option<AnsweredCall<'a>> {
    let params = &sent.message["params"];
    let result = &received.message["result"];
    let is_success = received.message["error"].is_null()
        && result.as_object().is_some()
        && result["isError"].as_bool() != Some(true);
    let is_final = matches!(result["resultType"].as_str(), None | Some("complete"));
    if !is_success || !is_final {
        return None;
    }
    Some(AnsweredCall {
        tool: sent.tool()?,
        arguments: &params["arguments"],
        result,
        revision,
    })
}
