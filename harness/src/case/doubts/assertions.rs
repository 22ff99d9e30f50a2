//! Doubts about the assertions of an expectation.

use super::values::{all_under, empty_like, one_match, open_pattern, schema_for_objects};
use crate::base::files::Doubt;
use crate::base::json::Json;
use crate::case::expectation::{Assertion, Condition, Expectation};
use crate::schema;

const BACKSPACE: char = '\u{8}';

/// What the file alone shows of the value that a condition is about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    /// A whole result, which is an object.
    Result,
    /// A value that is there, such as an item.
    Present,
    /// The length of something.
    Length,
    /// The matches of a JSONPath: an array with an item, unless it does not exist.
    Matches,
    /// Those of a JSONPath that can have only one.
    OneMatch,
    Nothing,
}

/// Their pointers lead into the file.
pub(super) fn in_expectation(expectation: &Expectation) -> Vec<Doubt> {
    in_condition(&expectation.condition, Known::Result)
}

fn narrowed(condition: &Condition, outer: Known) -> Known {
    if condition.selector.is_whole() {
        outer
    } else if condition.selector.gives_one_match() {
        Known::OneMatch
    } else if condition.selector.gives_matches() {
        Known::Matches
    } else {
        Known::Nothing
    }
}

fn in_condition(condition: &Condition, outer: Known) -> Vec<Doubt> {
    let known = narrowed(condition, outer);
    let mut doubts = Vec::new();
    for assertion in &condition.assertions {
        let own = in_assertion(assertion, condition, known);
        doubts.extend(all_under(&condition.place, own));
        doubts.extend(inside(assertion, known));
    }
    doubts
}

/// In the conditions that an assertion holds.
fn inside(assertion: &Assertion, known: Known) -> Vec<Doubt> {
    match assertion {
        Assertion::Every(inner) | Assertion::Some(inner) => inner
            .iter()
            .flat_map(|condition| in_condition(condition, Known::Present))
            .collect(),
        Assertion::LengthMeets(condition) => in_condition(condition, Known::Length),
        Assertion::Not(unwanted) => unwanted
            .iter()
            .flat_map(|(condition, _)| all_under(&condition.place, never_met(condition, known)))
            .collect(),
        _ => Vec::new(),
    }
}

fn in_assertion(assertion: &Assertion, condition: &Condition, known: Known) -> Vec<Doubt> {
    let is_alone = condition.assertions.len() == 1;
    match assertion {
        _ if known == Known::OneMatch && counts_items(assertion) => vec![one_match()],
        Assertion::Exists(true) if known == Known::Result => {
            let doubt = Doubt::new("the whole result always exists", "add `at`");
            vec![doubt.under("/exists")]
        }
        Assertion::Exists(true) if known == Known::Present => {
            let doubt = Doubt::new("an item always exists", "add `at`, or use `length`");
            vec![doubt.under("/exists")]
        }
        Assertion::Min(least) if known == Known::Length && is_alone && !is_above_zero(least) => {
            let doubt = Doubt::new("every length is at least 0", "raise `min`, or add `max`");
            vec![doubt.under("/min")]
        }
        // Beside other assertions, `like: {}` adds that the value is an object.
        Assertion::Like(wanted) if *wanted == Json::object() && !is_alone => Vec::new(),
        Assertion::Like(wanted) => all_under("/like", empty_like(wanted)),
        Assertion::Matches(pattern) => all_under("/matches", open_pattern(pattern)),
        Assertion::Schema(schema) if known == Known::Result => {
            all_under("/schema", schema_for_objects(schema))
        }
        Assertion::Schema(schema) => all_under("/schema", schema::idle_keywords(&schema.source)),
        _ => Vec::new(),
    }
}

/// Whether it is about how many items a list has, or how they compare.
fn counts_items(assertion: &Assertion) -> bool {
    match assertion {
        Assertion::Length(_)
        | Assertion::LengthMeets(_)
        | Assertion::Sorted(_)
        | Assertion::Unique(_) => true,
        Assertion::Schema(schema) => ["minItems", "maxItems", "uniqueItems"]
            .iter()
            .any(|keyword| schema.source.get(keyword).is_some()),
        _ => false,
    }
}

/// A variable may be.
fn is_above_zero(bound: &Json) -> bool {
    bound.as_number().is_none_or(|bound| bound.as_f64() > 0.0)
}

/// `not` holds of every value if no value can meet its condition.
fn never_met(condition: &Condition, outer: Known) -> Option<Doubt> {
    let known = narrowed(condition, outer);
    let mut least = None;
    let mut most = None;
    for assertion in &condition.assertions {
        match assertion {
            Assertion::Min(bound) => least = bound.as_number(),
            Assertion::Max(bound) => most = bound.as_number(),
            Assertion::Exists(false) if condition.selector.is_whole() => {
                return Some(always_holds("the value is there", "write `exists: true`"));
            }
            _ if known == Known::OneMatch && counts_items(assertion) => return Some(one_match()),
            Assertion::Equals(Json::Array(items))
                if known == Known::OneMatch && items.len() != 1 =>
            {
                return Some(one_match());
            }
            _ if known == Known::Matches && asks_for_no_item(assertion) => {
                let reason = "a JSONPath with no match has no length";
                return Some(always_holds(reason, "write `exists: true`"));
            }
            Assertion::LengthMeets(length) => {
                if let Some(doubt) = never_met(length, Known::Length) {
                    return Some(doubt);
                }
            }
            Assertion::Schema(schema) if schema.source.as_bool() == Some(false) => {
                return Some(always_holds(
                    "no value is valid under `false`",
                    "write a schema",
                ));
            }
            Assertion::Matches(pattern)
                if !pattern.contains("${") && schema::goes_on_past_the_end(pattern) =>
            {
                return Some(always_holds("nothing can follow `$`", r"write `\$`"));
            }
            Assertion::Matches(pattern) if pattern.contains(BACKSPACE) => {
                let reason = r"`\b` between double quotes is a backspace";
                return Some(always_holds(reason, "use single quotes"));
            }
            _ => {}
        }
    }
    if known == Known::Length && most.is_some_and(|most| most.as_f64() < 0.0) {
        return Some(always_holds("no length is below 0", "raise `max`"));
    }
    (least? > most?).then(|| always_holds("`min` is above `max`", "swap them"))
}

fn asks_for_no_item(assertion: &Assertion) -> bool {
    match assertion {
        Assertion::Length(length) => !is_above_zero(length),
        Assertion::Equals(wanted) => wanted.as_array().is_some_and(<[Json]>::is_empty),
        _ => false,
    }
}

fn always_holds(reason: &str, fix: &str) -> Doubt {
    Doubt::new(format!("this `not` always holds, since {reason}"), fix)
}
