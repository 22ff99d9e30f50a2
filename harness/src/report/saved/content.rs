//! The case file that reproduces one failure.
//!
//! It starts from the case as it was written, or from the reproduction that its finding brings. It
//! is then narrowed to what failed, and made to work without the flags and files of this run.

use super::failure::{SavedFailure, WrittenCase, is_saved_per_tool};
use super::snapshots::inline_snapshots;
use crate::base::json::{Json, json, pointer};
use crate::base::secrets::{redact, redact_json};
use crate::case::recorded::{Needs, Offered, capability_for};
use crate::case::{self, Body, Drift, template};
use crate::drive::{Protocols, Settings};
use crate::model::exchange::Answer;
use crate::model::results::Report;
use std::collections::HashSet;

/// Keys of a case that only document it.
const DROPPED_KEYS: [&str; 2] = ["examples", "clients"];

/// What a saved file holds beside the case that failed, to bring the fault on.
#[derive(Default)]
pub(super) struct Preparation<'a> {
    /// Recorded requests, as steps.
    pub calls: Vec<Json>,
    pub cleanup: Vec<Json>,
    /// Whole cases that run first. They can only warn, since they have their own verdicts.
    pub cases: Vec<WrittenCase<'a>>,
}

pub(super) struct SavedContent<'a> {
    pub failure: &'a SavedFailure<'a>,
    pub report: &'a Report,
    pub settings: &'a Settings,
}

/// Names the case that failed, which is the last in the file, and those that run before it.
pub(super) fn set_ids(file: &mut Json, name: &str) {
    let count = file["cases"].items().len();
    for number in 1..=count {
        let id = if number == count {
            format!("saved/{name}")
        } else {
            format!("saved/{name}/before-{number}")
        };
        if let Some(case) = file.pointer_mut(&pointer::join("/cases", number - 1)) {
            case.set("id", id);
        }
    }
}

impl SavedContent<'_> {
    /// Its cases have no ids yet.
    pub fn file(&self, preparation: &Preparation<'_>) -> Json {
        let mut whole = json!({"version": 1});
        let mut sources = Vec::new();
        if self.failure.reproduction().is_none() {
            sources.push(self.failure.file);
        }
        for other in &preparation.cases {
            if !sources.iter().any(|file| std::ptr::eq(*file, other.file)) {
                sources.push(other.file);
            }
        }
        for key in ["setup", "cleanup"] {
            for file in &sources {
                let mut steps = self.with_variables(&file.document.value[key]);
                inline_snapshots(&mut steps, file);
                append(&mut whole, key, steps.items());
            }
        }
        let others = preparation
            .cases
            .iter()
            .map(|other| self.other_entry(other));
        whole.set(
            "cases",
            others.chain([self.entry(preparation)]).collect::<Json>(),
        );
        for file in sources.into_iter().chain([self.failure.file]) {
            drop_orphaned_cleanup(&mut whole, &file.document.value);
        }
        // The first makes variables of secrets, which `requires` must name. That may name a tool.
        redact_json(&mut whole);
        self.add_requires(&mut whole);
        redact_json(&mut whole);
        whole
    }

    /// So that the file skips on a server to which it does not apply.
    fn add_requires(&self, whole: &mut Json) {
        let listing = self.report.listing.as_ref();
        let offered = Offered {
            tool: &|name| listing.is_some_and(|listing| listing.find(name).is_some()),
            capability: &|name| self.has_served(name),
        };
        let count = whole["cases"].items().len();
        for position in 0..count {
            let mut needs = Needs::default();
            let case = &whole["cases"][position];
            for steps in [
                &whole["setup"],
                &case["setup"],
                &case["steps"],
                &case["roundtrip"]["steps"],
            ] {
                needs.add_steps(steps);
            }
            if position == count - 1 {
                for tool in self.judged_tools() {
                    needs.add_tool(&template::escape(tool));
                }
            }
            if let Some(case) = whole.pointer_mut(&pointer::join("/cases", position)) {
                needs.write(case, &offered);
            }
        }
    }

    /// Whether a request that needs this capability succeeded before the fault.
    fn has_served(&self, capability: &str) -> bool {
        let mut calls = self
            .failure
            .lead_up
            .iter()
            .flat_map(|lead_up| &lead_up.calls);
        calls.any(|call| {
            matches!(call.answer, Answer::Success(_))
                && capability_for(&call.method) == Some(capability)
        })
    }

    /// The tools whose definitions the saved case is narrowed to.
    fn judged_tools(&self) -> impl Iterator<Item = &str> {
        let case = self.failure.case;
        let is_narrowed = match &case.body {
            Body::Drift(drift) => drift.after.is_none(),
            Body::Shape(shape) => is_saved_per_tool(case) || shape.tool.is_some(),
            _ => false,
        };
        let findings = if is_narrowed {
            &self.failure.findings[..]
        } else {
            &[]
        };
        findings
            .iter()
            .filter_map(|finding| finding.location.tool.as_deref())
    }

    fn entry(&self, preparation: &Preparation<'_>) -> Json {
        let failure = self.failure;
        let as_written = failure.file.written(failure.case);
        let mut entry = self.copy_of(failure.reproduction().or(as_written));
        inline_snapshots(&mut entry, failure.file);
        if is_saved_per_tool(failure.case)
            && let Some(shape) = entry.get_mut("shape")
            && let Some(tool) = &failure.first().location.tool
        {
            shape.set("tool", template::escape(tool));
        }
        if let Body::Drift(drift) = &failure.case.body
            && let Some(written) = entry.get_mut("drift")
        {
            self.inline_tool_lists(drift, written);
        }
        self.add_calls(&mut entry, &preparation.calls);
        append(&mut entry, "cleanup", &preparation.cleanup);
        if let Some(revisions) = self.pinned_revisions() {
            entry.set("protocols", revisions);
        }
        if failure.needs_strict_level() {
            entry.set("level", "strict");
        }
        entry
    }

    fn other_entry(&self, other: &WrittenCase<'_>) -> Json {
        let mut entry = self.copy_of(other.file.written(other.case));
        inline_snapshots(&mut entry, other.file);
        if self.pinned_revisions().is_some() {
            entry.set("protocols", json!([(self.failure.revision().as_str())]));
        }
        entry.set("level", "warning");
        entry
    }

    fn copy_of(&self, case: Option<&Json>) -> Json {
        // The id is set later. This makes it the first key.
        let mut entry = json!({"id": null});
        let filled = case.map(|case| self.with_variables(case));
        for (key, value) in filled.iter().flat_map(Json::members) {
            if !DROPPED_KEYS.contains(&key.as_str()) {
                entry.set(key, value);
            }
        }
        // Payloads are no templates.
        if let Some(values) = case.and_then(|case| case.pointer("/roundtrip/values"))
            && let Some(roundtrip) = entry.get_mut("roundtrip")
        {
            roundtrip.set("values", values);
        }
        entry
    }

    /// Calls that lose the server are the body, since a set-up that fails leaves a case unjudged.
    fn add_calls(&self, entry: &mut Json, calls: &[Json]) {
        if calls.is_empty() {
            return;
        }
        if self.failure.is_lost_call() {
            return entry.set("steps", calls.to_vec());
        }
        let key = if self.failure.is_late_crash() {
            "steps"
        } else {
            "setup"
        };
        entry.set(key, [calls, entry[key].items()].concat());
        // The parts of a case are written in the order in which they run.
        for later in ["steps", "roundtrip", "cleanup"] {
            if let Some(part) = entry.remove(later) {
                entry.set(later, part);
            }
        }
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
        let mut findings = self.failure.findings.iter();
        findings.any(|finding| match &finding.location.tool {
            Some(name) => tool["name"].as_str() == Some(name),
            None => true,
        })
    }

    /// A case runs on the newest revision that suits it, where the fault may not be.
    fn pinned_revisions(&self) -> Option<Json> {
        let result = self.failure.result;
        let tested = if result.about.builtin {
            &self.report.server.protocols
        } else {
            &result.protocols
        };
        let failed = &self.failure.first().impact.protocols;
        let were_chosen = matches!(self.settings.protocols, Protocols::Exactly(_));
        let needs_pin = !failed.is_empty() && (were_chosen || failed.len() < tested.len());
        needs_pin.then(|| failed.iter().map(|revision| revision.as_str()).collect())
    }

    /// Puts in the value of each `--var`. A secret in one stays a variable.
    fn with_variables(&self, written: &Json) -> Json {
        let known = |name: &str| {
            let mut given = self.settings.variables.iter();
            // The last value for a name wins.
            let found = given.rfind(|(known, _)| name.strip_prefix("var.") == Some(known));
            Ok(found.map(|(_, value)| redact(&template::escape(value)).as_ref().into()))
        };
        case::fill_in(written, &known).unwrap_or_else(|_| written.clone())
    }
}

/// A list of steps must not be empty, so none is begun for nothing.
fn append(owner: &mut Json, key: &str, steps: &[Json]) {
    if !steps.is_empty() {
        owner.set(key, [owner[key].items(), steps].concat());
    }
}

/// A file's clean-up may use what any of its cases captured, and most of those are left behind.
fn drop_orphaned_cleanup(whole: &mut Json, original: &Json) {
    let last_case = pointer::join("/cases", whole["cases"].items().len() - 1);
    loop {
        let orphans = &captured_names(original) - &captured_names(whole);
        let is_orphaned = |step: &Json| orphans.iter().any(|name| template::uses(step, name));
        let mut has_dropped = false;
        for at in ["", &last_case] {
            if let Some(owner) = whole.pointer_mut(at)
                && owner["cleanup"].items().iter().any(is_orphaned)
            {
                let mut steps = owner["cleanup"].items().to_vec();
                steps.retain(|step| !is_orphaned(step));
                owner.remove("cleanup");
                append(owner, "cleanup", &steps);
                has_dropped = true;
            }
        }
        // A dropped step may have captured what another uses.
        if !has_dropped {
            return;
        }
    }
}

fn captured_names(file: &Json) -> HashSet<String> {
    let mut names = HashSet::new();
    file.walk(&mut |_, value| {
        names.extend(value["capture"].members().map(|(name, _)| name.clone()));
    });
    names
}
