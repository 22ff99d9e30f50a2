//! Doubts about an assertion that has held of a value.

use crate::base::files::Doubt;
use crate::base::json::{self, Json, path};
use crate::case::template::{self, Lookup};
use crate::case::{Assertion, PAYLOAD, doubts};
use crate::judge::expect::select::Selected;
use crate::schema::{self, Reach, UserSchema};

pub fn of_present(
    assertion: &Assertion,
    selected: &Selected<'_>,
    lookup: Lookup<'_>,
) -> Vec<Doubt> {
    if is_round_trip(lookup) {
        return Vec::new();
    }
    let mut doubts = of_holding(assertion, &selected.value, lookup).unwrap_or_default();
    doubts.extend(list_in_one_match(assertion, selected));
    doubts.extend(texts_counted(assertion, selected));
    doubts
}

/// Where the path alone shows that it has one match, `lint` has said so.
fn list_in_one_match(assertion: &Assertion, selected: &Selected<'_>) -> Option<Doubt> {
    let path = selected.path().filter(|path| !path::is_singular(path))?;
    let is_about_list = matches!(assertion, Assertion::Unique(_) | Assertion::LengthMeets(_));
    let is_one_list = matches!(selected.value.items(), [Json::Array(_)]);
    (is_about_list && is_one_list && path::ends_in_name(path)).then(doubts::one_match)
}

/// A result has few blocks, so a high bound on their texts is meant for characters.
fn texts_counted(assertion: &Assertion, selected: &Selected<'_>) -> Option<Doubt> {
    const MANY_BLOCKS: i64 = 20;
    let Assertion::LengthMeets(bounds) = assertion else {
        return None;
    };
    let is_high = |bound: &Assertion| matches!(bound, Assertion::Max(most) if most.as_i64() > Some(MANY_BLOCKS));
    let path = selected.path().filter(|path| !path::is_singular(path))?;
    let is_one_text =
        path.ends_with(".text") && matches!(selected.value.items(), [Json::String(_)]);
    (is_one_text && bounds.assertions.iter().any(is_high)).then(|| {
        Doubt::new(
            "`length` counts the matches of a JSONPath, and not their characters",
            "put it under `every`",
        )
    })
}

/// A round trip sends empty values, and values of every type, on purpose.
pub(super) fn is_round_trip(lookup: Lookup<'_>) -> bool {
    lookup(PAYLOAD).is_ok()
}

fn of_holding(
    assertion: &Assertion,
    value: &Json,
    lookup: Lookup<'_>,
) -> Result<Vec<Doubt>, String> {
    Ok(match assertion {
        Assertion::Contains(wanted) => {
            Vec::from_iter(empty_needle(value, &template::expand(wanted, lookup)?))
        }
        Assertion::Like(written) if has_variables(written) => {
            doubts::empty_like(&template::expand(written, lookup)?)
        }
        Assertion::Matches(pattern) if pattern.contains("${") => {
            let pattern = template::expand_pattern(pattern, lookup)?;
            Vec::from_iter(doubts::open_pattern(&pattern))
        }
        Assertion::Schema(schema) => of_schema(schema, value, lookup)?,
        Assertion::Lacks(written) => {
            let unwanted = template::expand_text(written, lookup)?;
            let doubt = not_searched(value, &unwanted)
                .or_else(|| list_in_text(written, lookup))
                .or_else(|| structure_in_text(value, &unwanted));
            Vec::from_iter(doubt)
        }
        Assertion::Sorted(_) | Assertion::Unique(_) if value.items().is_empty() => {
            let problem = "the list is empty, so it is `sorted` and `unique` on any server";
            vec![Doubt::new(problem, "let it have items, or use `length: 0`")]
        }
        _ => Vec::new(),
    })
}

/// A capture by JSONPath is an array, which stands in text with its brackets.
pub fn list_in_text(text: &str, lookup: Lookup<'_>) -> Option<Doubt> {
    let is_one_match = |name: &&str| lookup(name).is_ok_and(|value| value.items().len() == 1);
    let name = template::names(text).ok()?.into_iter().find(is_one_match)?;
    Some(Doubt::new(
        format!("`${{{name}}}` is an array, so it is looked for with its brackets"),
        "add `single: true` to its capture",
    ))
}

/// An object or array that is there as such, and so is in no string.
fn structure_in_text(value: &Json, unwanted: &str) -> Option<Doubt> {
    let parsed = json::parse(unwanted).ok()?;
    let mut is_there = false;
    value.walk(&mut |_, part| is_there |= *part == parsed);
    (is_there && unwanted.starts_with(['{', '['])).then(|| {
        Doubt::new(
            format!(
                "`lacks` looks only in strings and keys, and this is {} there",
                parsed.kind()
            ),
            "look for one of its texts, or use `not` with `like`",
        )
    })
}

fn has_variables(written: &Json) -> bool {
    written.compact().contains("${")
}

fn of_schema(schema: &UserSchema, value: &Json, lookup: Lookup<'_>) -> Result<Vec<Doubt>, String> {
    if !schema.has_variables() {
        return Ok(Reach::doubts_on(&schema.source, value));
    }
    let expanded = template::expand(&schema.source, lookup)?;
    let mut doubts = schema::idle_keywords(&expanded);
    doubts.extend(Reach::doubts_on(&expanded, value));
    Ok(doubts)
}

fn empty_needle(value: &Json, wanted: &Json) -> Option<Doubt> {
    (value.as_str().is_some() && wanted.as_str() == Some("")).then(|| {
        Doubt::new(
            "a variable makes `contains` look for the empty text, which every string holds",
            "give the variable a value",
        )
    })
}

/// `lacks` looks in strings and keys alone.
fn not_searched(value: &Json, unwanted: &str) -> Option<Doubt> {
    const FIX: &str = "point `at` to text, or use `schema` with `not`";
    if matches!(value, Json::Null | Json::Bool(_) | Json::Number(_)) {
        let found = value.kind();
        let problem = format!("`lacks` looks only in strings and keys, and the value is {found}");
        return Some(Doubt::new(problem, FIX));
    }
    let mut is_there = false;
    value.walk(&mut |_, part| {
        is_there |= part
            .as_number()
            .is_some_and(|number| number.as_str() == unwanted);
    });
    is_there.then(|| {
        let problem =
            format!("`lacks` looks only in strings and keys, and {unwanted} is a number there");
        Doubt::new(problem, FIX)
    })
}
