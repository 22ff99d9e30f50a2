//! Keeps cases/requirements.toml, the built-in cases and the counts in docs/protocol.md in step.

use crate::case;
use crate::case::{Case, CaseFile};
use crate::model::about::Family;
use crate::model::finding::Level;
use crate::model::revision::Revision;
use serde::Deserialize;
use std::collections::BTreeMap;

/// Cases on what the specification describes without a MUST or SHOULD, or only in an older
/// revision. `protocol/hidden-revision` tests a rule of 2026-07-28 on a connection of an older one,
/// and `protocol/guarded-call` tries the rules of other cases on a listed tool.
const BEYOND_THE_TABLE: [&str; 11] = [
    "auth/registration",
    "auth/token-in-query",
    "protocol/batches",
    "protocol/completion",
    "protocol/guarded-call",
    "protocol/hidden-revision",
    "protocol/http-preflight",
    "protocol/malformed-params",
    "protocol/optional-meta",
    "protocol/resource-subscription",
    "protocol/task-list",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Section {
    #[serde(rename = "moved")]
    _moved: Option<String>,
    rules: Vec<Requirement>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Requirement {
    must: Option<String>,
    should: Option<String>,
    only: Option<String>,
    case: Option<String>,
    needs_call: Option<String>,
    unseen: Option<String>,
    untested: Option<String>,
}

impl Requirement {
    /// In how many columns of the table in the docs it counts.
    fn columns(&self) -> usize {
        let columns = [&self.case, &self.untested, &self.needs_call, &self.unseen];
        columns.into_iter().flatten().count()
    }

    fn revisions(&self) -> Vec<Revision> {
        let both = vec![Revision::V2025_11_25, Revision::V2026_07_28];
        self.only
            .as_ref()
            .map_or(both, |only| vec![Revision::parse(only).unwrap()])
    }
}

fn rules() -> Vec<Requirement> {
    let table: BTreeMap<String, Section> =
        toml::from_str(include_str!("../../../../cases/requirements.toml")).unwrap();
    table
        .into_values()
        .flat_map(|section| section.rules)
        .collect()
}

fn suite() -> Vec<CaseFile> {
    ["protocol", "tools", "auth", "drift"]
        .into_iter()
        .flat_map(|folder| case::builtin(folder).unwrap())
        .collect()
}

fn cases(suite: &[CaseFile]) -> impl Iterator<Item = &Case> {
    suite.iter().flat_map(|file| &file.cases)
}

/// One row of the table in the docs.
struct Counts {
    tested: usize,
    untested: usize,
    needs_call: usize,
    unseen: usize,
}

impl Counts {
    fn of(rules: &[Requirement]) -> Self {
        Self {
            tested: rules.iter().filter(|rule| rule.case.is_some()).count(),
            untested: rules.iter().filter(|rule| rule.untested.is_some()).count(),
            needs_call: rules
                .iter()
                .filter(|rule| rule.needs_call.is_some())
                .count(),
            unseen: rules.iter().filter(|rule| rule.unseen.is_some()).count(),
        }
    }
}

fn musts() -> Vec<Requirement> {
    rules()
        .into_iter()
        .filter(|rule| rule.must.is_some())
        .collect()
}

fn shoulds() -> Vec<Requirement> {
    rules()
        .into_iter()
        .filter(|rule| rule.should.is_some())
        .collect()
}

#[test]
fn each_rule_has_a_case_that_can_enforce_it_or_one_reason() {
    let suite = suite();
    for rule in rules() {
        assert!(rule.must.is_some() != rule.should.is_some(), "{rule:?}");
        assert_eq!(rule.columns(), 1, "{rule:?}");
        let Some(id) = &rule.case else { continue };
        let case = cases(&suite)
            .find(|case| case.id() == id)
            .unwrap_or_else(|| panic!("no such case: {rule:?}"));
        assert!(
            rule.revisions()
                .iter()
                .all(|revision| case.protocols.contains(revision)),
            "does not run: {rule:?}"
        );
        assert!(
            rule.should.is_some() || case.level.unwrap_or_default() == Level::Error,
            "only warns: {rule:?}"
        );
    }
}

#[test]
fn each_protocol_case_has_a_rule_and_examples() {
    let rules = rules();
    let is_listed = |case: &&Case| matches!(case.about.family, Family::Protocol | Family::Auth);
    for case in cases(&suite()).filter(is_listed) {
        let has_rule = rules
            .iter()
            .any(|rule| rule.case.as_deref() == Some(case.id()));
        assert_ne!(
            has_rule,
            BEYOND_THE_TABLE.contains(&case.id()),
            "{}",
            case.id()
        );
        let has = |passes| case.examples.iter().any(|example| example.passes == passes);
        assert!(has(true) && has(false), "{}", case.id());
    }
}

#[test]
fn nine_in_ten_visible_musts_are_tested() {
    let Counts {
        tested, untested, ..
    } = Counts::of(&musts());
    assert!(tested >= 9 * untested, "{tested} tested, {untested} not");
}

#[test]
fn the_docs_give_the_counts() {
    // A published crate has no docs folder.
    let Ok(docs) =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/protocol.md"))
    else {
        return;
    };
    for (name, rules) in [("MUST", musts()), ("SHOULD", shoulds())] {
        let Counts {
            tested,
            untested,
            needs_call,
            unseen,
        } = Counts::of(&rules);
        let row = format!("| {name} | {tested} | {untested} | {needs_call} | {unseen} |");
        assert!(docs.contains(&row), "docs/protocol.md lacks the row {row}");
    }
}
