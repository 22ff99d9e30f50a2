//! Assertions that held only because they did not apply to the value, or a variable was empty.

use super::select::Selected;
use crate::base::files::Doubt;
use crate::base::json::{self, Json, path, pointer};
use crate::base::text;
use crate::case::template::{self, Lookup};
use crate::case::{Assertion, Condition, PAYLOAD, doubts};
use crate::schema::{self, Reach, UserSchema};
use std::collections::BTreeSet;

/// For an assertion that has held of the value.
pub(super) fn of_present(assertion: &Assertion, value: &Json, lookup: Lookup<'_>) -> Vec<Doubt> {
    if is_round_trip(lookup) {
        return Vec::new();
    }
    of_holding(assertion, value, lookup).unwrap_or_default()
}

/// A round trip sends empty values, and values of every type, on purpose.
fn is_round_trip(lookup: Lookup<'_>) -> bool {
    lookup(PAYLOAD).is_ok()
}

/// For a condition under `not` that has failed: whether it would on any value of this form.
pub(super) fn never_met(
    condition: &Condition,
    outer: &Selected<'_>,
    lookup: Lookup<'_>,
) -> Option<Doubt> {
    let selected = outer.select(&condition.selector, lookup).ok()?.ok()?;
    if is_round_trip(lookup) {
        return None;
    }
    condition.assertions.iter().find_map(|assertion| {
        let value = &*selected.value;
        match assertion {
            Assertion::Equals(unwanted) => other_type(
                &template::expand(unwanted, lookup).ok()?,
                std::slice::from_ref(value),
            ),
            Assertion::Contains(unwanted) => {
                let unwanted = template::expand(unwanted, lookup).ok()?;
                other_type(&unwanted, value.items()).or_else(|| only_inside(&unwanted, &selected))
            }
            Assertion::Like(unwanted) => misspelt_key(unwanted, value),
            _ => None,
        }
    })
}

/// Null is left out, since it often stands in for a value of any type.
fn other_type(unwanted: &Json, values: &[Json]) -> Option<Doubt> {
    let mut kinds = values
        .iter()
        .filter(|value| !value.is_null())
        .map(Json::kind);
    let found = kinds.clone().next()?;
    if unwanted.is_null() || kinds.any(|kind| kind == unwanted.kind()) {
        return None;
    }
    let problem = format!(
        "`not` holds only because it compares {} with {found}",
        unwanted.kind()
    );
    Some(Doubt::new(
        problem,
        "write a value of that type, or point further in",
    ))
}

/// It is easy to forget that a JSONPath gives an array, even for one string.
fn only_inside(unwanted: &Json, selected: &Selected<'_>) -> Option<Doubt> {
    let unwanted = unwanted.as_str().filter(|_| selected.is_matches())?;
    let mut texts = selected.value.items().iter().filter_map(Json::as_str);
    let is_in_prose = texts.any(|text| text.contains(unwanted) && text.contains(' '));
    is_in_prose.then(|| {
        Doubt::new(
            "`contains` compares whole matches of a JSONPath, and this text is inside one of them",
            "use `lacks`",
        )
    })
}

fn misspelt_key(unwanted: &Json, value: &Json) -> Option<Doubt> {
    unwanted.members().find_map(|(name, inner)| {
        let keys = value.members().map(|(key, _)| key.as_str());
        let Some(meant) = text::meant(name, keys) else {
            return misspelt_key(inner, value.get(name)?);
        };
        let problem = format!("`not` holds only because there is no `{name}`");
        Some(Doubt::new(problem, format!("did you mean `{meant}`?")))
    })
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
        Assertion::Lacks(unwanted) => {
            let unwanted = template::expand_text(unwanted, lookup)?;
            Vec::from_iter(not_searched(value, &unwanted))
        }
        Assertion::Sorted(_) | Assertion::Unique(_) if value.items().is_empty() => {
            let problem = "the list is empty, so it is `sorted` and `unique` on any server";
            vec![Doubt::new(problem, "let it have items, or use `length: 0`")]
        }
        _ => Vec::new(),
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

/// `exists: false` shows something only if all of `at` but the last step leads somewhere.
pub(super) fn never_there(whole: &Json, at: &str) -> Option<Doubt> {
    let (reason, fix) = if path::is_path(at) {
        why_path_is_idle(whole, at)?
    } else {
        why_pointer_is_idle(whole, at)?
    };
    let problem = format!("`exists: false` shows nothing about `{at}`, since {reason}");
    Some(Doubt::new(problem, fix))
}

/// The reason and the fix.
fn why_path_is_idle(whole: &Json, at: &str) -> Option<(String, String)> {
    let mut keys = BTreeSet::new();
    whole.walk(&mut |_, part| keys.extend(part.members().map(|(key, _)| key.as_str())));
    for name in path::names(at)
        .into_iter()
        .filter(|name| !keys.contains(name))
    {
        if let Some(text_at) = text_with_key(whole, name) {
            let reason = format!("`{name}` is inside the JSON text at `{text_at}`");
            return Some((
                reason,
                "point `at` there, and put the path under `json`".to_owned(),
            ));
        }
        let meant = text::meant(name, keys.iter().copied());
        if let Some(meant) = meant.or_else(|| one_letter_longer(name, &keys)) {
            return Some((
                format!("there is no `{name}`"),
                format!("did you mean `{meant}`?"),
            ));
        }
    }
    let parent = path::parent(at)?;
    let holders = path::matches(parent, whole).ok()?;
    let mut holders = holders.iter().filter_map(|at| whole.pointer(at)).peekable();
    if holders.peek().is_none() {
        let fix = format!("correct the path, or say that `{parent}` must not exist");
        return Some((format!("`{parent}` has no match either"), fix));
    }
    if holders.any(|holder| matches!(holder, Json::Object(_) | Json::Array(_))) {
        return None;
    }
    let fix = "correct the path; `json` looks inside JSON text".to_owned();
    Some((format!("`{parent}` is no object or array"), fix))
}

/// The pointer to a string that holds JSON with this key.
fn text_with_key(whole: &Json, key: &str) -> Option<String> {
    let mut found = None;
    whole.walk(&mut |at, part| {
        if found.is_none()
            && let Some(Ok(parsed)) = part.as_str().map(json::parse)
        {
            parsed.walk(&mut |_, inner| {
                if inner.get(key).is_some() {
                    found = Some(at.to_owned());
                }
            });
        }
    });
    found
}

/// `role` for `rol`, which is too short for [`text::meant`]. A plural or a number is another name.
fn one_letter_longer<'a>(name: &str, keys: &BTreeSet<&'a str>) -> Option<&'a str> {
    const SHORTEST: usize = 3;
    keys.iter().copied().find(|key| {
        let added = key.strip_prefix(name).unwrap_or_default();
        name.len() >= SHORTEST && matches!(added.as_bytes(), [b'a'..=b'r' | b't'..=b'z'])
    })
}

/// For a pointer under `ignore` that leads nowhere. One that is only absent from this reply may
/// be there in another.
pub(super) fn ignores_nothing(whole: &Json, at: &str) -> Option<Doubt> {
    let mut outwards = std::iter::successors(Some(at), |at| pointer::parent(at));
    let (reached, holder) = outwards.find_map(|at| Some((at, whole.pointer(at)?)))?;
    let rest = &at[reached.len()..];
    let name = pointer::tokens(rest).next()?;
    let fix = if holder.as_str().is_some() {
        format!("to reach into JSON text, write `{{ at: {reached}, json: {rest} }}`")
    } else {
        let keys = holder.members().map(|(key, _)| key.as_str());
        format!("did you mean `{}`?", text::meant(&name, keys)?)
    };
    Some(Doubt::new(format!("`ignore` finds nothing at `{at}`"), fix))
}

/// The reason and the fix.
fn why_pointer_is_idle(whole: &Json, at: &str) -> Option<(String, String)> {
    let mut first_missing = at;
    let holder = loop {
        let outer = pointer::parent(first_missing)?;
        match whole.pointer(outer) {
            Some(holder) => break holder,
            None => first_missing = outer,
        }
    };
    let name = pointer::tokens(first_missing).next_back()?;
    let keys = holder.members().map(|(key, _)| key.as_str());
    Some(if let Some(meant) = text::meant(&name, keys) {
        (
            format!("there is no `{name}`"),
            format!("did you mean `{meant}`?"),
        )
    } else if !can_hold(holder, &name) {
        let reason = format!("`{name}` is looked for in {}", holder.kind());
        (reason, "correct the pointer".to_owned())
    } else if first_missing != at {
        let fix = format!("correct the pointer, or say that `{first_missing}` must not exist");
        (format!("`{first_missing}` is missing too"), fix)
    } else {
        return None;
    })
}

fn can_hold(holder: &Json, name: &str) -> bool {
    match holder {
        Json::Object(_) => !matches!(name, "" | "*"),
        Json::Array(_) => name
            .parse::<usize>()
            .is_ok_and(|index| index.to_string() == name),
        _ => false,
    }
}
