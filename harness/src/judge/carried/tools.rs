//! Whether the upstream's tool list arrives whole. `drift` says whether a changed schema still
//! means the same.

use super::carrier::Carrier;
use super::changes::{self, Change};
use super::reply::is_quoted_in;
use crate::base::json::Json;
use crate::base::order::Order as _;
use crate::base::text;
use crate::judge::drift::{self, Side, Verdict};
use crate::model::catalog::name_of;
use crate::model::finding::{Finding, Level};
use crate::model::program::Program;
use crate::schema::Validator;
use std::slice;

const MOST_CHANGES_OF_A_TOOL: usize = 8;

impl Carrier<'_> {
    /// `earlier` has every definition that the upstream has sent. A tool that it never had may be
    /// a gateway's own.
    pub fn tools(&self, given: &[Json], got: &[Json], earlier: &[&Json]) -> Vec<Finding> {
        let stale = got.iter().filter(|copy| is_stale(copy, given, earlier));
        let stale: Vec<String> = stale.map(|copy| format!("`{}`", name_of(copy))).collect();
        if !stale.is_empty() {
            let names = text::list(stale, MOST_CHANGES_OF_A_TOOL);
            let problem =
                format!("what the upstream has changed or removed is still listed: {names}");
            return vec![self.finding(Level::Error, "tool-stale", &problem)];
        }
        let mut findings = Vec::new();
        for tool in given {
            let name = name_of(tool);
            let copies: Vec<&Json> = got.iter().filter(|copy| name_of(copy) == name).collect();
            let found = match copies[..] {
                [] => vec![self.of_list("tool-lost", name, "is missing")],
                [copy] => self.definition(tool, copy),
                _ => vec![self.of_list("tool-repeated", name, "is listed more than once")],
            };
            findings.extend(found.into_iter().map(|finding| finding.tool(name)));
        }
        for name in got.iter().map(name_of) {
            if self.program == Program::Client && given.iter().all(|tool| name_of(tool) != name) {
                let problem = "is listed, though the upstream never had it";
                findings.push(self.of_list("tool-invented", name, problem).tool(name));
            }
        }
        findings
    }

    fn of_list(&self, kind: &str, name: &str, problem: &str) -> Finding {
        let problem = format!("the tool `{name}` {problem}");
        self.finding(Level::Error, kind, &problem).cause(kind)
    }

    fn definition(&self, tool: &Json, copy: &Json) -> Vec<Finding> {
        let mut changes = changes::between(tool, copy);
        let mut original = tool.clone();
        for change in changes.iter().filter(|change| self.is_too_new(change)) {
            original.remove(&change.key());
        }
        changes.retain(|change| !self.is_too_new(change));
        let whole = format!("the tool `{}`", name_of(tool));
        let mut findings = Vec::new();
        if changes.iter().any(is_in_schema) {
            findings = self.broken_schemas(&original, copy, &whole);
            findings.extend(self.changes_of_meaning(&original, copy, &whole));
        }
        if !findings.is_empty() {
            changes.retain(|change| !is_in_schema(change));
        }
        for change in &changes {
            if let Some(level) = level_in_tool(change) {
                findings.push(self.describe(change, &whole, level));
            }
        }
        findings.order_by(|finding| std::cmp::Reverse(finding.level()));
        findings.truncate(MOST_CHANGES_OF_A_TOOL);
        findings
    }

    /// `diff` cannot compare a schema that does not compile, as one with a dangling `$ref`.
    fn broken_schemas(&self, tool: &Json, copy: &Json, whole: &str) -> Vec<Finding> {
        let mut findings = Vec::new();
        for key in ["inputSchema", "outputSchema"] {
            if let Some(schema) = copy.get(key).filter(|schema| !schema.is_null())
                && let Err(reason) = Validator::new(schema)
                && Validator::new(&tool[key]).is_ok()
            {
                let problem = format!("the `{key}` of {whole} arrives broken: {reason}");
                let finding = self.finding(Level::Error, "schema-broken", &problem);
                findings.push(finding.at(format!("/{key}")));
            }
        }
        findings
    }

    /// A schema that takes more than the upstream's is as wrong as one that takes less, so `diff`
    /// is asked both ways.
    fn changes_of_meaning(&self, tool: &Json, copy: &Json, whole: &str) -> Vec<Finding> {
        let mut findings: Vec<Finding> = Vec::new();
        let forwards = differences(tool, copy);
        let backwards = differences(copy, tool);
        for change in forwards.iter().chain(&backwards) {
            let is_added = change.side == Side::Output && tool.get("outputSchema").is_none();
            if change.verdict != Verdict::Breaking || change.side == Side::Tool || is_added {
                continue;
            }
            // Only a change that was found forwards is worded from the original to the copy.
            let problem = match forwards.iter().find(|seen| seen.pointer == change.pointer) {
                Some(seen) => format!("{whole} has another schema: {}", seen.message),
                None => format!("{whole} has another schema at `{}`", change.pointer),
            };
            let finding = self.finding(Level::Error, "schema-changed", &problem);
            if findings
                .iter()
                .all(|known| known.message != finding.message)
            {
                findings.push(finding.at(&change.pointer).witness(change.witness.clone()));
            }
        }
        findings
    }
}

fn is_stale(copy: &Json, given: &[Json], earlier: &[&Json]) -> bool {
    let is_alike = |tool: &Json| {
        name_of(tool) == name_of(copy)
            && tool["inputSchema"] == copy["inputSchema"]
            && tool["outputSchema"] == copy["outputSchema"]
    };
    let is_withdrawn = given.iter().all(|tool| name_of(tool) != name_of(copy));
    let was_listed = earlier.iter().any(|tool| name_of(tool) == name_of(copy));
    (is_withdrawn && was_listed)
        || (!given.iter().any(is_alike) && earlier.iter().any(|tool| is_alike(tool)))
}

fn differences(old: &Json, new: &Json) -> Vec<drift::Change> {
    let diff = drift::compare(slice::from_ref(old), slice::from_ref(new));
    diff.tools
        .into_iter()
        .flat_map(|tool| tool.changes)
        .collect()
}

fn is_in_schema(change: &Change<'_>) -> bool {
    change.is_in("/inputSchema") || change.is_in("/outputSchema")
}

/// For a change that leaves the meaning of the schemas as it was.
fn level_in_tool(change: &Change<'_>) -> Option<Level> {
    match (change.sent, change.received) {
        (None, Some(Json::Null)) => None,
        (Some(_), None | Some(Json::Null)) => Some(Level::Warning),
        // A gateway may say in a description which server a tool is from.
        (Some(own), Some(copy)) if is_for_reading(change) && is_quoted_in(own, copy) => None,
        (Some(_), Some(_)) if is_for_reading(change) || change.key() == "default" => {
            Some(Level::Error)
        }
        _ if is_in_schema(change) => Some(Level::Warning),
        (None, _) => claims_to_be_harmless(change).then_some(Level::Warning),
        (Some(_), Some(_)) => Some(Level::Error),
    }
}

fn is_for_reading(change: &Change<'_>) -> bool {
    matches!(&*change.key(), "description" | "title")
}

/// Whether an added annotation lets a client call the tool without asking.
fn claims_to_be_harmless(change: &Change<'_>) -> bool {
    let added = change.received.unwrap_or(&Json::Null);
    let hint = |name: &str| match change.at.strip_prefix("/annotations") {
        Some("") => added[name].as_bool(),
        Some(_) if change.key() == name => added.as_bool(),
        _ => None,
    };
    hint("readOnlyHint") == Some(true) || hint("destructiveHint") == Some(false)
}
