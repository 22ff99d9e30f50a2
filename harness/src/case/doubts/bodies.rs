//! Doubts about a whole file, and about the body of each case.

use super::values::{all_under, empty_like, schema_for_objects};
use super::{parameters, steps};
use crate::base::error::Error;
use crate::base::files::{Doubt, Name};
use crate::case::check::{Named, PartCheck};
use crate::case::definition::{Body, Case, CaseFile};
use crate::case::drift::{CachingClient, Decision, Drift};
use crate::case::parts::Each;
use crate::case::shape::{Shape, ShapeTest};
use crate::schema::{self, UserSchema};
use std::collections::HashSet;
use std::sync::Arc;
use strum::IntoEnumIterator as _;
use wildmatch::WildMatch;

pub(crate) fn in_files(files: &[CaseFile]) -> Vec<Error> {
    let mut doubts = Vec::new();
    for file in files {
        doubts.extend(outside_cases(file));
        doubts.extend(file.cases.iter().flat_map(|case| in_case(case, file)));
    }
    // The rows of a `for` share their lines.
    let mut seen = HashSet::new();
    doubts.retain(|doubt| seen.insert(doubt.to_string()));
    doubts
}

/// In the set-up and clean-up of the file itself.
pub(crate) fn outside_cases(file: &CaseFile) -> Vec<Error> {
    file.own_steps()
        .flat_map(steps::in_step)
        .map(|doubt| doubt.placed_in(&file.document))
        .collect()
}

pub(crate) fn in_case(case: &Case, file: &CaseFile) -> Vec<Error> {
    let mut doubts = all_under(&case.at, in_body(&case.body));
    for step in case.steps() {
        doubts.extend(steps::in_step(step));
    }
    doubts
        .into_iter()
        .map(|doubt| doubt.placed_in(&file.document))
        .collect()
}

fn in_body(body: &Body) -> Vec<Doubt> {
    match body {
        Body::Shape(shape) => all_under("/shape", in_shape(shape)),
        Body::Steps(body) => all_under("/steps", steps::nothing_is_asked(body)),
        Body::Drift(drift) => all_under("/drift", in_drift(drift)),
        Body::Check(named) => all_under(
            "/with",
            parameters::in_with(&named.with, named.check.takes()),
        ),
        Body::Roundtrip(_) => Vec::new(),
    }
}

fn in_shape(shape: &Shape) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    if let Some(when) = &shape.when {
        doubts.extend(all_under("/when", in_schema(when, shape.each)));
    }
    for test in &shape.tests {
        doubts.extend(match test {
            ShapeTest::Like(wanted) => all_under("/like", empty_like(wanted)),
            ShapeTest::Must(must) => all_under("/must", in_schema(must, shape.each)),
            ShapeTest::Check(named) => in_part_check(named, shape.each),
        });
    }
    doubts
}

fn in_schema(schema: &UserSchema, each: Each) -> Vec<Doubt> {
    if each.is_whole_list() {
        schema::idle_keywords(&schema.source)
    } else {
        schema_for_objects(schema)
    }
}

fn in_part_check(named: &Named<PartCheck>, each: Each) -> Vec<Doubt> {
    let check = named.check;
    let mut doubts = all_under("/with", parameters::in_with(&named.with, check.takes()));
    if !check.can_judge(each) {
        let fitting = Each::iter().filter(|each| check.can_judge(*each));
        let fitting: Vec<&str> = fitting.map(Name::name).collect();
        let doubt = Doubt::new(
            format!("`{}` cannot judge `each: {}`", check.name(), each.name()),
            format!("set `each` to one of `{}`", fitting.join("`, `")),
        );
        doubts.push(doubt.under("/check"));
    }
    let has_only_roots = matches!(each, Each::Input | Each::Output | Each::Schema);
    if check == PartCheck::NoKeywords && has_only_roots && named.with.get("nested").is_some() {
        let doubt = Doubt::new(
            format!("`each: {}` selects nothing that is `nested`", each.name()),
            "select subschemas, as with `each: input-subschema`",
        );
        doubts.push(doubt.under("/with/nested"));
    }
    doubts
}

fn in_drift(drift: &Drift) -> Option<Doubt> {
    if let Some(client) = &drift.client {
        if drift.tool.is_some() {
            let doubt = Doubt::new("`tool` does nothing beside `client`", "remove it");
            return Some(doubt.under("/tool"));
        }
        return in_client(client).map(|doubt| doubt.under("/client"));
    }
    let after = drift.after.as_ref();
    if after.is_some_and(|after| Arc::ptr_eq(after, &drift.before)) {
        let problem = "`before` and `after` are one file, so nothing can differ";
        let doubt = Doubt::new(problem, "leave `after` out to compare with the server");
        return Some(doubt.under("/after"));
    }
    if drift.expect.is_none() && !has_old_tool(drift) {
        let problem = "`before` has no tool to compare, so nothing can break";
        let doubt = Doubt::new(problem, "save a snapshot that has it, or add `expect`");
        return Some(doubt.under("/before"));
    }
    None
}

fn has_old_tool(drift: &Drift) -> bool {
    let glob = drift.tool.as_deref().filter(|glob| !glob.contains("${"));
    let pattern = WildMatch::new(glob.unwrap_or("*"));
    drift.before.names().any(|name| pattern.matches(name))
}

fn in_client(client: &CachingClient) -> Option<Doubt> {
    let asks_only_to_proceed =
        client.succeeds.is_none() && client.decision == Some(Decision::Proceed);
    if !client.refresh && asks_only_to_proceed {
        let problem = "a client that does not refresh always decides `proceed`";
        return Some(Doubt::new(problem, "add `result`"));
    }
    None
}
