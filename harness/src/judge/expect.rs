//! The assertions of a step: `equals`, `like`, `contains` and the others.

use super::mismatch::{Mismatch, first_difference, unlike};
use super::vacuous;
use crate::base::json::{Json, pointer};
use crate::base::text::{self, brief};
use crate::case::template::{self, Lookup};
use crate::case::{Assertion, Expectation};
use crate::model::finding::Finding;
use crate::schema::UserSchema;
use fancy_regex::Regex;

/// A message names no more keys of an object than this.
const MOST_KEYS_SHOWN: usize = 8;

/// `subject` names what gave `value`, as in "the call of `search`".
pub(crate) fn judge(
    expectation: &Expectation,
    value: &Json,
    subject: &str,
    lookup: Lookup<'_>,
) -> Vec<Finding> {
    let at = match template::expand_text(&expectation.at, lookup) {
        Ok(at) => at,
        Err(problem) => return vec![Finding::unjudged(problem)],
    };
    let lead = expectation.message.as_deref().unwrap_or(subject);
    let mut findings = Vec::new();
    for assertion in &expectation.assertions {
        match test(assertion, value, &at, lookup) {
            Ok(None) => {
                let doubts = vacuous::doubts(assertion, value, &at, lookup);
                findings.extend(doubts.into_iter().map(|doubt| Finding::from(doubt).at(&at)));
            }
            Ok(Some(Mismatch { pointer, problem })) => {
                let message = format!("{lead}: {} {problem}", place_name(&pointer));
                findings.push(Finding::new(expectation.level, message).at(pointer));
            }
            Err(problem) => {
                let message = format!("{subject} could not be judged: {problem}");
                findings.push(Finding::unjudged(message).at(&at));
            }
        }
    }
    findings
}

/// For a pointer that leads nowhere, says what is at the last place that it does reach.
pub(crate) fn missing(whole: &Json, at: &str) -> String {
    let mut outwards = std::iter::successors(pointer::parent(at), |at| pointer::parent(at));
    let (reached, value) = outwards
        .find_map(|at| Some((at, whole.pointer(at)?)))
        .unwrap_or(("", whole));
    let holder = place_name(reached);
    match value {
        Json::Object(members) if !members.is_empty() => {
            let keys = text::list(members.keys(), MOST_KEYS_SHOWN);
            format!("is missing; {holder} has {keys}")
        }
        other => format!("is missing; {holder} is {}", brief(other)),
    }
}

fn place_name(at: &str) -> String {
    if at.is_empty() {
        "the result".to_owned()
    } else {
        format!("`{at}`")
    }
}

/// How the value at `at` fails the assertion. An `Err` says why it cannot be judged.
fn test(
    assertion: &Assertion,
    whole: &Json,
    at: &str,
    lookup: Lookup<'_>,
) -> Result<Option<Mismatch>, String> {
    let Some(value) = whole.pointer(at) else {
        return Ok(match assertion {
            Assertion::Exists(false) => None,
            // Also for `lacks`: a misspelt pointer must not pass.
            _ => Some(Mismatch::new(at, missing(whole, at))),
        });
    };
    Ok(match assertion {
        Assertion::Exists(true) => None,
        Assertion::Exists(false) => Some(Mismatch::showing(value, at, "but should not exist")),
        Assertion::Equals(wanted) => {
            let wanted = template::expand(wanted, lookup)?;
            (*value != wanted).then(|| first_difference(value, &wanted, at))
        }
        Assertion::Like(wanted) => unlike(value, &template::expand(wanted, lookup)?, at),
        Assertion::Contains(wanted) => test_contains(value, &template::expand(wanted, lookup)?, at),
        Assertion::Matches(pattern) => {
            test_matches(value, &template::expand_pattern(pattern, lookup)?, at)?
        }
        Assertion::Schema(schema) if schema.has_variables() => {
            let expanded = UserSchema::of(template::expand(&schema.source, lookup)?);
            test_schema(value, &expanded, at)?
        }
        Assertion::Schema(schema) => test_schema(value, schema, at)?,
        Assertion::Lacks(unwanted) => {
            test_lacks(value, &template::expand_text(unwanted, lookup)?, at)
        }
    })
}

fn test_contains(value: &Json, wanted: &Json, at: &str) -> Option<Mismatch> {
    let holds = match value {
        Json::String(text) => text.contains(&template::as_text(wanted.clone())),
        Json::Array(items) => items.contains(wanted),
        other => {
            let kind = other.kind();
            let problem = format!("is {kind}; `contains` looks in a string or an array");
            return Some(Mismatch::new(at, problem));
        }
    };
    if holds {
        return None;
    }
    let remark = format!("which does not contain {}", brief(wanted));
    Some(Mismatch::showing(value, at, &remark))
}

fn test_matches(value: &Json, pattern: &str, at: &str) -> Result<Option<Mismatch>, String> {
    if let Some(text) = value.as_str() {
        let matched = Regex::new(pattern).and_then(|regex| regex.is_match(text));
        if matched.map_err(|error| error.to_string())? {
            return Ok(None);
        }
    }
    let remark = format!("which does not match /{pattern}/");
    Ok(Some(Mismatch::showing(value, at, &remark)))
}

fn test_schema(value: &Json, schema: &UserSchema, at: &str) -> Result<Option<Mismatch>, String> {
    let violations = schema.validator()?.violations(value)?;
    Ok(violations.first().map(|first| Mismatch {
        pointer: format!("{at}{}", first.pointer),
        problem: format!("breaks the schema: {}", first.message),
    }))
}

/// Looks in every string and every key inside `value`.
fn test_lacks(value: &Json, unwanted: &str, at: &str) -> Option<Mismatch> {
    let mut found_at = None;
    value.walk(&mut |inner, part| {
        let keys = part.members().map(|(key, _)| key.as_str());
        let mut strings = part.as_str().into_iter().chain(keys);
        if found_at.is_none() && strings.any(|text| text.contains(unwanted)) {
            found_at = Some(format!("{at}{inner}"));
        }
    });
    Some(Mismatch {
        pointer: found_at?,
        problem: format!("contains {}", brief(&unwanted.into())),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;
    use crate::model::finding::Level;

    fn messages(at: &str, assertion: Assertion) -> Vec<String> {
        let result = json!({
            "n": 1,
            "text": "a.b\\c",
            "list": [{"x": 1, "y": 2}, {"x": 1}],
            "deep": {"k": ["needle"]}
        });
        let expectation = Expectation {
            at: at.into(),
            assertions: vec![assertion],
            level: Level::Error,
            message: None,
        };
        judge(&expectation, &result, "it", &|_| Ok(json!("a.b")))
            .into_iter()
            .map(|finding| finding.message)
            .collect()
    }

    #[test]
    fn each_assertion_holds_on_the_right_value() {
        for (at, assertion) in [
            ("/n", Assertion::Equals(json!(1.0))),
            ("/text", Assertion::Contains(json!("b\\c"))),
            ("/deep/k", Assertion::Contains(json!("needle"))),
            ("/list", Assertion::Like(json!([{"x": 1}, {"y": 2}]))),
            ("/text", Assertion::Matches("^${name}".into())),
            (
                "/n",
                Assertion::Schema(UserSchema::of(json!({"type": "integer"}))),
            ),
            ("/gone", Assertion::Exists(false)),
            ("/deep", Assertion::Lacks("hay".into())),
        ] {
            assert_eq!(messages(at, assertion), [""; 0], "{at}");
        }
    }

    #[test]
    fn each_assertion_says_what_it_found() {
        for (at, assertion, expected) in [
            (
                "/deep",
                Assertion::Equals(json!({"k": ["pin"]})),
                "it: `/deep/k/0` is \"needle\", expected \"pin\"",
            ),
            (
                "/n",
                Assertion::Equals(json!("1")),
                "it: `/n` is 1, expected \"1\"",
            ),
            (
                "/text",
                Assertion::Contains(json!("\\\\")),
                "it: `/text` is \"a.b\\c\", which does not contain \"\\\\\"",
            ),
            (
                "/n",
                Assertion::Contains(json!(1)),
                "it: `/n` is a number; `contains` looks in a string or an array",
            ),
            (
                "/deep/k",
                Assertion::Like(json!(["needle", "needle"])),
                "it: `/deep/k` is [\"needle\"], which lacks \"needle\"",
            ),
            (
                "/n",
                Assertion::Matches("1".into()),
                "it: `/n` is 1, which does not match /1/",
            ),
            (
                "/n",
                Assertion::Schema(UserSchema::of(json!({"type": "string"}))),
                "it: `/n` breaks the schema: 1 is not of type \"string\"",
            ),
            (
                "/n",
                Assertion::Exists(false),
                "it: `/n` is 1, but should not exist",
            ),
            (
                "",
                Assertion::Lacks("eed".into()),
                "it: `/deep/k/0` contains \"eed\"",
            ),
            (
                "/deep/x",
                Assertion::Lacks("eed".into()),
                "it: `/deep/x` is missing; `/deep` has k",
            ),
        ] {
            assert_eq!(messages(at, assertion), [expected]);
        }
    }
}
