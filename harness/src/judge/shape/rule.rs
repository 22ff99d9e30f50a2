//! One `shape` case, with its variables filled in, and what it has found so far.

use super::coverage::Coverage;
use super::kept::KeptFindings;
use super::side::SchemaSide;
use crate::base::interrupt;
use crate::base::json::{Json, pointer};
use crate::base::patience::Patience;
use crate::base::text;
use crate::case::template::{self, Lookup};
use crate::case::{Case, Each, Shape, ShapeTest};
use crate::judge::mismatch::{Mismatch, unlike};
use crate::judge::part::{Part, parameter_name};
use crate::judge::part_checks;
use crate::model::catalog::{Listing, name_of};
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::schema::UserSchema;
use crate::talk::session::Failure;
use std::time::{Duration, Instant};
use wildmatch::WildMatch;

pub(crate) struct Rule<'a> {
    shape: &'a Shape,
    builtin: bool,
    tool: Option<ToolGlob>,
    /// For each of `shape.tests` that holds variables, a copy with their values filled in.
    expanded_tests: Vec<Option<UserSchema>>,
    /// The same for `shape.when`.
    expanded_when: Option<UserSchema>,
    tools_selected: usize,
    parts_seen: usize,
    findings: KeptFindings,
    was_interrupted: bool,
    /// Kept only for a user's rule.
    coverage: Coverage,
    pub spent: Duration,
}

/// The `tool` of a shape: a name, or a pattern with `*` and `?`.
struct ToolGlob {
    text: String,
    pattern: WildMatch,
}

impl ToolGlob {
    fn new(text: String) -> Self {
        let pattern = WildMatch::new(&text);
        Self { text, pattern }
    }

    fn matches(&self, tool: &Json) -> bool {
        tool["name"]
            .as_str()
            .is_some_and(|name| self.pattern.matches(name))
    }

    fn is_one_name(&self) -> bool {
        !self.text.contains(['*', '?'])
    }
}

impl<'a> Rule<'a> {
    pub fn new(case: &Case, shape: &'a Shape, lookup: Lookup<'_>) -> Result<Self, String> {
        let tool = match &shape.tool {
            Some(glob) => Some(ToolGlob::new(template::expand_text(glob, lookup)?)),
            None => None,
        };
        let mut expanded_tests = Vec::new();
        for test in &shape.tests {
            expanded_tests.push(match test {
                ShapeTest::Like(wanted) => expanded(wanted, lookup)?,
                ShapeTest::Must(schema) => expanded(&schema.source, lookup)?,
                ShapeTest::Check(_) => None,
            });
        }
        let expanded_when = match &shape.when {
            Some(when) => expanded(&when.source, lookup)?,
            None => None,
        };
        Ok(Self {
            shape,
            builtin: case.about.builtin,
            tool,
            expanded_tests,
            expanded_when,
            tools_selected: 0,
            parts_seen: 0,
            findings: KeptFindings::default(),
            was_interrupted: false,
            coverage: Coverage::default(),
            spent: Duration::ZERO,
        })
    }

    pub fn each(&self) -> Each {
        self.shape.each
    }

    /// Whether the rule is about this tool. It counts those that it is about, for its outcome.
    pub fn selects(&mut self, tool: &Json) -> bool {
        let selected = self.tool.as_ref().is_none_or(|glob| glob.matches(tool));
        if selected {
            self.tools_selected += 1;
        }
        selected
    }

    /// Whether the tests are written for an array of tools, and not for `{"tools": [...]}`.
    /// Such a rule is given the array, since a test such as `maxItems: 3` passes on any object.
    pub(super) fn wants_array(&self) -> bool {
        self.shape.tests.iter().any(|test| match test {
            ShapeTest::Like(wanted) => wanted.as_array().is_some(),
            ShapeTest::Must(schema) => is_about_arrays(&schema.source),
            ShapeTest::Check(_) => false,
        })
    }

    /// A user who describes a tool's schema would not want its absence to pass. An output schema
    /// is optional, though, so it is missed only where the rule names that very tool.
    pub(super) fn note_absent(&mut self, tool: &Json, side: SchemaSide) {
        let is_named = self.tool.as_ref().is_some_and(ToolGlob::is_one_name);
        if !self.builtin && (is_named || side == SchemaSide::Input) {
            let name = name_of(tool);
            let key = side.key();
            let finding = Finding::error(format!("{name} has no `{key}`"));
            self.findings
                .add(tool, finding.tool(name).at(pointer::join("", key)));
        }
    }

    pub(super) fn apply(&mut self, part: &Part<'_>) {
        if interrupt::is_signalled() {
            self.was_interrupted = true;
            return;
        }
        let started = Instant::now();
        self.parts_seen += 1;
        let found = self.test(part).unwrap_or_else(|problem| {
            let message = format!("{} could not be judged: {problem}", subject(part));
            vec![Finding::unjudged(message)]
        });
        for finding in found {
            self.findings.add(part.tool, self.complete(finding, part));
        }
        self.spent += started.elapsed();
    }

    fn test(&mut self, part: &Part<'_>) -> Result<Vec<Finding>, String> {
        let is_chosen = match self.expanded_when.as_ref().or(self.shape.when.as_ref()) {
            Some(when) => when.validator()?.is_valid(part.value)?,
            None => true,
        };
        if !is_chosen {
            if !self.builtin {
                self.coverage.note_left_out();
            }
            return Ok(Vec::new());
        }
        if !self.builtin {
            self.coverage.note_judged(self.shape, part.value);
        }
        let mut findings = Vec::new();
        let mut mismatches = Vec::new();
        for (test, expanded) in self.shape.tests.iter().zip(&self.expanded_tests) {
            let expanded = expanded.as_ref();
            match test {
                ShapeTest::Like(written) => {
                    let wanted = expanded.map_or(written, |expanded| &expanded.source);
                    mismatches.extend(unlike(part.value, wanted, &Patience::start())?);
                }
                ShapeTest::Must(written) => {
                    mismatches.extend(breaches(expanded.unwrap_or(written), part)?);
                }
                ShapeTest::Check(named) => findings.extend(part_checks::apply(named, part)),
            }
        }
        mismatches.dedup_by(|later, earlier| later.pointer == earlier.pointer);
        for mismatch in &mismatches {
            findings.push(self.describe(part, mismatch)?);
        }
        Ok(findings)
    }

    fn describe(&self, part: &Part<'_>, mismatch: &Mismatch) -> Result<Finding, String> {
        let at = format!("{}{}", part.pointer, mismatch.pointer);
        let problem = &mismatch.problem;
        let finding = match &self.shape.message {
            Some(written) => {
                let value = part.value.pointer(&mismatch.pointer).unwrap_or(part.value);
                let message = template::expand_text(written, &|name| {
                    Ok(message_variable(name, part, &at, value).into())
                })?;
                Finding::error(message).cause(written)
            }
            None if at.is_empty() => Finding::error(format!("{} {problem}", subject(part))),
            None => Finding::error(format!("{}: `{at}` {problem}", subject(part))),
        };
        Ok(finding.at(at))
    }

    /// Fills in what a check need not repeat: the tool, the place and the JSON there.
    fn complete(&self, mut finding: Finding, part: &Part<'_>) -> Finding {
        let is_result = self.each() == Each::Result;
        let method = if is_result {
            "tools/call"
        } else {
            "tools/list"
        };
        // What the finding's pointer leads into.
        let whole = if is_result || part.tool.is_null() {
            part.value
        } else {
            part.tool
        };
        let location = &mut finding.location;
        if !part.tool.is_null() {
            location
                .tool
                .get_or_insert_with(|| part.tool_name().to_owned());
        }
        location.place.get_or_insert_with(|| method.to_owned());
        let at = location
            .pointer
            .get_or_insert_with(|| part.pointer.to_owned());
        if finding.evidence.excerpt.is_none()
            && let Some(excerpt) = member_at(whole, at)
        {
            return finding.excerpt(excerpt);
        }
        finding
    }

    /// For a rule with `each: result`, which is made anew for each. Its doubts have to wait until
    /// all results were seen.
    pub fn take_coverage(&mut self) -> Coverage {
        std::mem::take(&mut self.coverage)
    }

    pub fn outcome(mut self, listing: &Listing) -> Outcome {
        let coverage = self.take_coverage();
        self.findings.all.extend(coverage.doubts());
        if self.was_interrupted {
            self.findings.all.push(Failure::interrupted().finding());
        }
        if !self.findings.all.is_empty() {
            return self.findings.all.into();
        }
        if self.tools_selected == 0
            && let Some(glob) = &self.tool
        {
            return self.nothing_to_judge(no_tool_matches(&glob.text, listing));
        }
        if self.parts_seen > 0 {
            return Outcome::passed(self.parts_seen, "part");
        }
        if self.tools_selected == 0 {
            return self.nothing_to_judge("the server lists no tools");
        }
        match self.each() {
            Each::InputProperty | Each::OutputProperty | Each::Property => {
                Outcome::skip("no selected schema has a property")
            }
            Each::Output | Each::OutputSubschema if self.tool.is_none() => {
                Outcome::skip("no tool has an `outputSchema`")
            }
            _ => self.nothing_to_judge("no selected tool has that schema"),
        }
    }

    /// A built-in rule about all tools is skipped. Any other fails, since it expected something.
    fn nothing_to_judge(&self, reason: impl Into<String>) -> Outcome {
        if self.builtin && self.tool.is_none() {
            Outcome::skip(reason)
        } else {
            Finding::error(reason).place("tools/list").into()
        }
    }
}

pub(crate) fn no_tool_matches(glob: &str, listing: &Listing) -> String {
    match text::nearest(glob, listing.catalog.names()).first() {
        Some(nearest) => format!("no listed tool matches `{glob}`; the nearest is `{nearest}`"),
        None => format!("no listed tool matches `{glob}`; the list is empty"),
    }
}

/// `written` with its variables filled in. None if it has none.
fn expanded(written: &Json, lookup: Lookup<'_>) -> Result<Option<UserSchema>, String> {
    if !written.compact().contains("${") {
        return Ok(None);
    }
    Ok(Some(UserSchema::of(template::expand(written, lookup)?)))
}

fn is_about_arrays(schema: &Json) -> bool {
    schema
        .members()
        .any(|(keyword, value)| match keyword.as_str() {
            "type" => value.as_str() == Some("array"),
            "not" | "if" => is_about_arrays(value),
            "allOf" | "anyOf" | "oneOf" => value.items().iter().any(is_about_arrays),
            "items" => true,
            // Such as `maxItems`, `contains` and `minContains`.
            other => other.ends_with("Items") || other.ends_with("ontains"),
        })
}

/// The ways in which a part breaks the schema under `must`.
fn breaches(schema: &UserSchema, part: &Part<'_>) -> Result<Vec<Mismatch>, String> {
    let violations = schema.validator()?.violations(part.value)?;
    let mismatches = violations.into_iter().map(|violation| Mismatch {
        pointer: violation.pointer,
        problem: format!("breaks the rule: {}", violation.message),
    });
    Ok(mismatches.collect())
}

/// What `${name}` stands for in a rule's `message`, about the `value` that is at `at`.
fn message_variable(name: &str, part: &Part<'_>, at: &str, value: &Json) -> String {
    match name {
        "tool" => part.tool_name().to_owned(),
        "name" => parameter_name(at).unwrap_or_else(|| part.tool_name().to_owned()),
        "key" => pointer::tokens(at)
            .next_back()
            .unwrap_or_default()
            .into_owned(),
        "pointer" => at.to_owned(),
        // The reader of cases allows only one more, `${value}`.
        _ => text::brief(value),
    }
}

/// Such as `"type": "string"`.
fn member_at(whole: &Json, at: &str) -> Option<String> {
    let value = whole.pointer(at)?;
    let key = pointer::tokens(at).next_back()?;
    Some(format!("{}: {value}", Json::from(&*key)))
}

fn subject<'a>(part: &'a Part<'_>) -> &'a str {
    if part.tool.is_null() {
        "the list"
    } else {
        part.tool_name()
    }
}
