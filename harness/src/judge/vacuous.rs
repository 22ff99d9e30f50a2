//! Assertions that held only because they did not apply to the value, or a variable was empty.

use crate::base::files::Doubt;
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::case::template::{self, Lookup};
use crate::case::{Assertion, PAYLOAD, doubts};
use crate::schema::{self, Reach, UserSchema};

/// For an assertion that has held of the value at `at`.
pub(super) fn doubts(
    assertion: &Assertion,
    whole: &Json,
    at: &str,
    lookup: Lookup<'_>,
) -> Vec<Doubt> {
    let Some(value) = whole.pointer(at) else {
        return Vec::from_iter(never_there(whole, at));
    };
    // A round trip sends empty values, and values of every type, on purpose.
    if lookup(PAYLOAD).is_ok() {
        return Vec::new();
    }
    of_present(assertion, value, lookup).unwrap_or_default()
}

fn of_present(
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

/// `exists: false` shows something only if all of its pointer but the last step leads somewhere.
fn never_there(whole: &Json, at: &str) -> Option<Doubt> {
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
    let (reason, fix) = if let Some(meant) = text::meant(&name, keys) {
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
    };
    let problem = format!("`exists: false` shows nothing about `{at}`, since {reason}");
    Some(Doubt::new(problem, fix))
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
