//! One `shape` case, with its variables filled in, and what it has found so far.

use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::case::template;
use crate::case::template::Lookup;
use crate::case::{Case, Each, Shape, ShapeTest};
use crate::judge::part::{Part, parameter_name};
use crate::judge::{expect, part_checks};
use crate::model::catalog::Listing;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::schema::UserSchema;
use crate::schema::Violation;
use std::time::{Duration, Instant};
use wildmatch::WildMatch;

pub(crate) struct Rule<'a> {
    shape: &'a Shape,
    builtin: bool,
    tool: Option<(String, WildMatch)>,
    /// By position in `shape.tests`, with `when` last: those that held variables.
    expanded: Vec<Option<UserSchema>>,
    tools_selected: usize,
    parts_seen: usize,
    findings: Vec<Finding>,
    pub spent: Duration,
}

impl<'a> Rule<'a> {
    pub fn new(case: &Case, shape: &'a Shape, lookup: Lookup<'_>) -> Result<Self, String> {
        let sources = shape.tests.iter().map(|test| match test {
            ShapeTest::Like(wanted) => Some(wanted),
            ShapeTest::Must(schema) => Some(&schema.source),
            ShapeTest::Check(_) => None,
        });
        let expand = |source: Option<&Json>| {
            let templated = source.filter(|source| source.compact().contains("${"));
            templated
                .map(|source| template::expand(source, lookup).map(UserSchema::of))
                .transpose()
        };
        let tool = shape
            .tool
            .as_ref()
            .map(|glob| template::expand_text(glob, lookup))
            .transpose()?;
        Ok(Self {
            shape,
            builtin: case.about.builtin,
            tool: tool.map(|glob| (glob.clone(), WildMatch::new(&glob))),
            expanded: sources
                .chain([shape.when.as_ref().map(|when| &when.source)])
                .map(expand)
                .collect::<Result<_, _>>()?,
            tools_selected: 0,
            parts_seen: 0,
            findings: Vec::new(),
            spent: Duration::ZERO,
        })
    }

    pub fn each(&self) -> Each {
        self.shape.each
    }

    pub fn selects(&mut self, tool: &Json) -> bool {
        let selected = self
            .tool
            .as_ref()
            .is_none_or(|(_, glob)| tool["name"].as_str().is_some_and(|name| glob.matches(name)));
        self.tools_selected += usize::from(selected);
        selected
    }

    /// The list is `{"tools": [...]}`, but a test written for the bare array gets that, and cannot pass unheard.
    pub(super) fn wants_array(&self) -> bool {
        fn about_arrays(schema: &Json) -> bool {
            schema
                .members()
                .any(|(keyword, value)| match keyword.as_str() {
                    "type" => value.as_str() == Some("array"),
                    "not" | "if" => about_arrays(value),
                    "allOf" | "anyOf" | "oneOf" => value.items().iter().any(about_arrays),
                    other => {
                        other == "items" || other.ends_with("Items") || other.ends_with("ontains")
                    }
                })
        }
        self.shape.tests.iter().any(|test| match test {
            ShapeTest::Like(wanted) => wanted.as_array().is_some(),
            ShapeTest::Must(schema) => about_arrays(&schema.source),
            ShapeTest::Check(_) => false,
        })
    }

    /// A user who describes a tool's schema would not want its absence to pass. Outputs are optional, though.
    pub(super) fn note_absent(&mut self, tool: &Json, key: &str) {
        let named = self
            .tool
            .as_ref()
            .is_some_and(|(glob, _)| !glob.contains(['*', '?']));
        if !self.builtin && (named || key == "inputSchema") {
            let name = crate::model::catalog::name_of(tool);
            self.findings.push(
                Finding::error(format!("{name} has no `{key}`"))
                    .tool(name)
                    .at(pointer::join("", key)),
            );
        }
    }

    pub(super) fn apply(&mut self, part: &Part<'_>) {
        let started = Instant::now();
        self.parts_seen += 1;
        let found = self.test(part).unwrap_or_else(|problem| {
            vec![Finding::unjudged(format!(
                "{} could not be judged: {problem}",
                subject(part)
            ))]
        });
        let completed: Vec<_> = found
            .into_iter()
            .map(|finding| self.complete(finding, part))
            .collect();
        self.findings.extend(completed);
        self.spent += started.elapsed();
    }

    fn test(&self, part: &Part<'_>) -> Result<Vec<Finding>, String> {
        let chosen = |index: usize, written: &'a UserSchema| {
            self.expanded[index].as_ref().unwrap_or(written)
        };
        if let Some(when) = &self.shape.when
            && !chosen(self.shape.tests.len(), when)
                .validator()?
                .accepts((part.converted)())?
        {
            return Ok(Vec::new());
        }
        let (mut findings, mut violations) = (Vec::new(), Vec::new());
        for (index, test) in self.shape.tests.iter().enumerate() {
            match test {
                ShapeTest::Like(wanted) => {
                    let wanted = self.expanded[index]
                        .as_ref()
                        .map_or(wanted, |expanded| &expanded.source);
                    violations.extend(expect::unlike(part.value, wanted, ""));
                }
                ShapeTest::Must(schema) => {
                    let validator = chosen(index, schema).validator()?;
                    if !validator.accepts((part.converted)())? {
                        violations.extend(validator.violations(part.value)?.into_iter().map(
                            |found| Violation {
                                message: format!("breaks the rule: {}", found.message),
                                ..found
                            },
                        ));
                    }
                }
                ShapeTest::Check(named) => findings.extend(part_checks::apply(named, part)),
            }
        }
        violations.dedup_by(|later, earlier| later.pointer == earlier.pointer);
        for violation in violations {
            findings.push(self.describe(part, violation)?);
        }
        Ok(findings)
    }

    fn describe(&self, part: &Part<'_>, violation: Violation) -> Result<Finding, String> {
        let at = format!("{}{}", part.pointer, violation.pointer);
        let words = |name: &str| {
            Ok(Json::String(match name {
                "tool" => part.tool_name().to_owned(),
                "name" => parameter_name(&at).unwrap_or_else(|| part.tool_name().to_owned()),
                "key" => pointer::tokens(&at)
                    .next_back()
                    .unwrap_or_default()
                    .into_owned(),
                "pointer" => at.clone(),
                _ => text::brief(part.value.pointer(&violation.pointer).unwrap_or(part.value)),
            }))
        };
        let finding = match &self.shape.message {
            Some(message) => Finding::error(template::expand_text(message, &words)?).cause(message),
            None if at.is_empty() => {
                Finding::error(format!("{} {}", subject(part), violation.message))
            }
            None => Finding::error(format!("{}: `{at}` {}", subject(part), violation.message)),
        };
        Ok(finding.at(at))
    }

    /// Fills in what a check need not repeat: the tool, the place and the JSON there.
    fn complete(&self, mut finding: Finding, part: &Part<'_>) -> Finding {
        let is_result = self.each() == Each::Result;
        if !part.tool.is_null() {
            finding
                .location
                .tool
                .get_or_insert_with(|| part.tool_name().to_owned());
        }
        finding.location.place.get_or_insert_with(|| {
            if is_result {
                "tools/call"
            } else {
                "tools/list"
            }
            .to_owned()
        });
        let at = finding
            .location
            .pointer
            .get_or_insert_with(|| part.pointer.to_owned())
            .clone();
        let whole = if is_result || part.tool.is_null() {
            part.value
        } else {
            part.tool
        };
        match (whole.pointer(&at), pointer::tokens(&at).next_back()) {
            (Some(value), Some(key)) if finding.evidence.excerpt.is_none() => {
                finding.excerpt(format!("{}: {value}", Json::from(&*key)))
            }
            _ => finding,
        }
    }

    pub fn outcome(self, listing: &Listing) -> Outcome {
        let none = match (&self.tool, self.each()) {
            _ if !self.findings.is_empty() => return self.findings.into(),
            (Some((glob, _)), _) if self.tools_selected == 0 => no_tool_matches(glob, listing),
            _ if self.parts_seen > 0 => return Outcome::default(),
            _ if self.tools_selected == 0 => "the server lists no tools".to_owned(),
            (_, Each::InputProperty | Each::OutputProperty | Each::Property) => {
                return Outcome::skip("no selected schema has a property");
            }
            (None, Each::Output | Each::OutputSubschema) => {
                return Outcome::skip("no tool has an `outputSchema`");
            }
            _ => "no selected tool has that schema".to_owned(),
        };
        if self.builtin && self.tool.is_none() {
            Outcome::skip(none)
        } else {
            Finding::error(none).place("tools/list").into()
        }
    }
}

pub(crate) fn no_tool_matches(glob: &str, listing: &Listing) -> String {
    match text::nearest(glob, listing.catalog.names()).first() {
        Some(nearest) => format!("no listed tool matches `{glob}`; the nearest is `{nearest}`"),
        None => format!("no listed tool matches `{glob}`; the list is empty"),
    }
}

fn subject<'a>(part: &'a Part<'_>) -> &'a str {
    if part.tool.is_null() {
        "the list"
    } else {
        part.tool_name()
    }
}
