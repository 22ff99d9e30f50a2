//! Judging every successful call result of a revision as it passes.

use super::rules;
use super::rules::Call;
use crate::base::json::Json;
use crate::case::check::ResultCheck;
use crate::case::payload;
use crate::model::finding::{Finding, Level};
use crate::model::outcome::Outcome;
use crate::model::outcome::{Skip, SkipCause};
use crate::model::revision::Revision;
use crate::schema::{Validator, generate};
use crate::talk::session::{Seen, Traffic};
use std::collections::{HashMap, HashSet, VecDeque};

const MOST_PER_TOOL: usize = 5;
/// Of the arguments that hold JSON, this many of the latest are remembered.
const MOST_REMEMBERED: usize = 256;
const LONGEST_REMEMBERED: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Results {
    /// By check and tool.
    findings: HashMap<(ResultCheck, String), Vec<Finding>>,
    /// The checks that had something to judge.
    applied: HashSet<ResultCheck>,
    /// By tool, with the schema that each was built from.
    validators: HashMap<String, (Json, Result<Validator, String>)>,
    sent: VecDeque<Json>,
}

impl Results {
    pub fn see(&mut self, seen: &Seen<'_>) {
        match seen.traffic {
            Traffic::Sent(sent) if sent.method() == "tools/call" => {
                self.remember(&sent.message["params"]["arguments"])
            }
            Traffic::Received(received) if received.message["error"].is_null() => {
                let result = &received.message["result"];
                let is_final = result["resultType"]
                    .as_str()
                    .is_none_or(|kind| kind == "complete");
                if let Some(sent) = &received.request
                    && let Some(tool) = sent.tool()
                    && result.as_object().is_some()
                    && result["isError"].as_bool() != Some(true)
                    && is_final
                    && sent.message["params"].get("task").is_none()
                {
                    self.judge(&Call {
                        tool,
                        arguments: &sent.message["params"]["arguments"],
                        result,
                        revision: seen.revision,
                    });
                }
            }
            _ => {}
        }
    }

    pub fn outcome(&self, check: ResultCheck) -> Outcome {
        if self.applied.is_empty() {
            let reason = "no tool gave a result; write a case, or allow calls with --call";
            return Skip::because(SkipCause::NoCalls, reason).into();
        }
        if !self.applied.contains(&check) {
            return Outcome::skip(match check {
                ResultCheck::StructuredContentPresent => {
                    "no tool with an outputSchema gave a result"
                }
                _ => "no result had structuredContent to judge",
            });
        }
        let of_check = self.findings.iter().filter(|((name, _), _)| *name == check);
        of_check
            .flat_map(|(_, findings)| findings.iter().cloned())
            .collect::<Vec<_>>()
            .into()
    }

    /// JSON that the server was given as a string may rightly come back as one, in any later call.
    fn remember(&mut self, arguments: &Json) {
        arguments.walk(&mut |_, value| {
            let Some(text) = value
                .as_str()
                .filter(|text| text.len() <= LONGEST_REMEMBERED)
            else {
                return;
            };
            if text.contains('"') && text.contains(['{', '[']) {
                self.sent.extend(
                    crate::judge::roundtrip::literal::documents(text)
                        .into_iter()
                        .take(8)
                        .chain([text.trim().into()]),
                );
                self.sent
                    .drain(..self.sent.len().saturating_sub(MOST_REMEMBERED));
            }
        });
    }

    fn judge(&mut self, call: &Call<'_>) {
        let has_schema = call.tool["outputSchema"].as_object().is_some()
            && call.revision >= Revision::V2025_06_18;
        let has_structure = call.structure().is_some();
        if has_schema {
            self.note(
                ResultCheck::StructuredContentPresent,
                call,
                rules::structure_absent(call),
            );
        }
        if has_schema && has_structure {
            let found = rules::structure_invalid(call, self.validator(call));
            self.note(ResultCheck::StructuredContentValid, call, found);
        }
        if call.result.get("structuredContent").is_some() {
            self.note(
                ResultCheck::StructuredContentObject,
                call,
                rules::structure_not_an_object(call),
            );
        }
        if has_structure {
            self.note(
                ResultCheck::TextMatchesStructure,
                call,
                rules::text_differs(call),
            );
        }
        let found = rules::json_in_string(call, &|value| self.sent.contains(value));
        self.note(ResultCheck::JsonInString, call, found);
    }

    fn validator(&mut self, call: &Call<'_>) -> &Result<Validator, String> {
        let schema = &call.tool["outputSchema"];
        let build = || {
            let names_a_dialect = call.revision >= Revision::V2025_11_25;
            let validator = if names_a_dialect {
                Validator::new(schema)
            } else {
                generate::read(schema).map(|(_, read)| read)
            };
            (schema.clone(), validator)
        };
        let known = self
            .validators
            .entry(call.name().to_owned())
            .or_insert_with(build);
        if known.0 != *schema {
            *known = build();
        }
        &known.1
    }

    fn note(
        &mut self,
        check: ResultCheck,
        call: &Call<'_>,
        found: impl IntoIterator<Item = Finding>,
    ) {
        self.applied.insert(check);
        for mut finding in found {
            // The answer to a value that JSON does not promise to carry is not held against a server.
            if !payload::is_interoperable(call.arguments) {
                finding.set_level(Level::Warning);
            }
            finding.cause = finding.kind.clone().filter(|kind| kind != "text-differs");
            let known = self
                .findings
                .entry((check, call.name().to_owned()))
                .or_default();
            match known
                .iter()
                .position(|old| old.location.pointer == finding.location.pointer)
            {
                Some(same) if known[same].level() < finding.level() => known[same] = finding,
                None if known.len() < MOST_PER_TOOL => known.push(finding),
                _ => {}
            }
        }
    }
}
