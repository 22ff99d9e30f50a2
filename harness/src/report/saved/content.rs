//! The case file that reproduces one failure.
//!
//! It starts from the case as it was written, or from the reproduction that its finding brings. It
//! is then narrowed to what failed, and made to work without the flags and files of this run.

use crate::base::json::{Json, json};
use crate::case::{Body, Case, CaseFile, Drift, Each, template};
use crate::model::finding::{Finding, Severity};
use crate::model::results::{CaseResult, Report};

/// Keys of a case that only document it.
const DROPPED_KEYS: [&str; 2] = ["examples", "clients"];

/// The findings of one case that share a file.
pub(super) struct SavedFailure<'a> {
    pub file: &'a CaseFile,
    pub case: &'a Case,
    pub result: &'a CaseResult,
    /// Never empty.
    pub findings: Vec<&'a Finding>,
}

/// A built-in rule on schemas is saved for one tool at a time. A rule on names is not, because
/// mending the fault renames the tool, and the saved case would then not find it.
pub(super) fn is_saved_per_tool(case: &Case) -> bool {
    match &case.body {
        Body::Shape(shape) if case.about.builtin => !matches!(
            shape.each,
            Each::List | Each::Names | Each::Tool | Each::Result
        ),
        _ => false,
    }
}

impl SavedFailure<'_> {
    /// Its case has no id yet, and secrets are still in it.
    pub fn to_case_file(&self, report: &Report, variables: &[(String, String)]) -> Json {
        let mut whole = json!({"version": 1});
        if self.reproduction().is_none() {
            for key in ["setup", "cleanup"] {
                if let Some(steps) = self.file.document.value.get(key) {
                    whole.set(key, steps);
                }
            }
        }
        whole.set("cases", json!([self.entry(report)]));
        fill_variables(&mut whole, variables);
        whole
    }

    fn first(&self) -> &Finding {
        self.findings[0]
    }

    fn reproduction(&self) -> Option<&Json> {
        self.first().evidence.reproduction.as_ref()
    }

    fn entry(&self, report: &Report) -> Json {
        let mut entry = self.original_entry();
        if is_saved_per_tool(self.case)
            && let Some(shape) = entry.get_mut("shape")
            && let Some(tool) = &self.first().location.tool
        {
            shape.set("tool", template::literal(&tool.into()));
        }
        if let Body::Drift(drift) = &self.case.body
            && let Some(written) = entry.get_mut("drift")
        {
            self.inline_tool_lists(drift, written);
        }
        if entry.get("setup").is_none()
            && let Some(step) = self.trigger()
        {
            entry.set("setup", json!([step]));
        }
        if self.failed_on_some_revisions_only(report) {
            let revisions = self.first().impact.protocols.iter();
            let names: Json = revisions.map(|revision| revision.as_str()).collect();
            entry.set("protocols", names);
        }
        // Warnings that a flag or a profile made errors must fail without it too.
        if self
            .findings
            .iter()
            .all(|finding| finding.severity == Severity::Raised)
        {
            entry.set("level", "strict");
        }
        entry
    }

    fn original_entry(&self) -> Json {
        // The id is set later. This makes it the first key.
        let mut entry = json!({"id": null});
        let as_written = self.file.document.value.pointer(&self.case.at);
        if let Some(original) = self.reproduction().or(as_written) {
            for (key, value) in original.members() {
                if !DROPPED_KEYS.contains(&key.as_str()) {
                    entry.set(key, value);
                }
            }
        }
        entry
    }

    /// Writes the lists out in place of their files, `before` with only the tools that failed.
    fn inline_tool_lists(&self, drift: &Drift, written: &mut Json) {
        let needs_whole_list = drift.expect.is_some() || drift.client.is_some();
        let before = drift.before.tools.iter();
        let kept = before.filter(|tool| needs_whole_list || self.concerns(tool));
        written.set("before", kept.collect::<Json>());
        if let Some(after) = &drift.after {
            written.set("after", after.tools.iter().collect::<Json>());
        }
    }

    /// A finding that names no tool concerns them all.
    fn concerns(&self, tool: &Json) -> bool {
        self.findings
            .iter()
            .any(|finding| match &finding.location.tool {
                Some(name) => tool["name"].as_str() == Some(name),
                None => true,
            })
    }

    /// For a case that watches the traffic of others: a step that brings the fault on.
    fn trigger(&self) -> Option<&Json> {
        if self.reproduction().is_some() {
            return None;
        }
        let triggers = &self.result.triggers;
        self.findings
            .iter()
            .find_map(|finding| triggers.get(&finding.location.tool))
            .or(triggers.get(&None))
    }

    fn failed_on_some_revisions_only(&self, report: &Report) -> bool {
        let tested = if self.case.about.builtin {
            &report.server.protocols
        } else {
            &self.result.protocols
        };
        let failed = &self.first().impact.protocols;
        !failed.is_empty() && failed.len() < tested.len()
    }
}

/// Puts in the value of each `--var`. Hiding secrets afterwards turns a secret value back into its
/// variable.
fn fill_variables(value: &mut Json, variables: &[(String, String)]) {
    match value {
        Json::String(text) => {
            // The last value for a name wins.
            for (name, given) in variables.iter().rev() {
                let literal = given.replace("${", "${$}{");
                *text = text.replace(&format!("${{var.{name}}}"), &literal);
            }
        }
        Json::Array(items) => {
            for item in items {
                fill_variables(item, variables);
            }
        }
        Json::Object(members) => {
            for member in members.values_mut() {
                fill_variables(member, variables);
            }
        }
        _ => {}
    }
}
