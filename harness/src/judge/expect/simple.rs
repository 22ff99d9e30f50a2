//! The assertions that hold no others. The pointer of a mismatch starts at the value.

use super::verdict::Verdict;
use crate::base::files::Name as _;
use crate::base::json::{self, Json, Number, pointer};
use crate::base::patience::Patience;
use crate::base::text::{self, brief};
use crate::case::{Order, template};
use crate::judge::mismatch::{Mismatch, unlike};
use crate::schema::UserSchema;
use fancy_regex::Regex;
use std::cmp::Ordering;
use std::collections::HashMap;

/// `takes` says what the assertion is for, as in "`min` takes a number".
pub(super) fn unfit(value: &Json, takes: &str) -> Verdict {
    Verdict::Unfit(Mismatch::new("", format!("is {}; {takes}", value.kind())))
}

fn holds_if(holds: bool, value: &Json, remark: impl FnOnce() -> String) -> Verdict {
    if holds {
        return Verdict::Holds;
    }
    Verdict::Fails(Mismatch::showing(value, "", &remark()))
}

pub(super) fn like(value: &Json, wanted: &Json, patience: &Patience) -> Result<Verdict, String> {
    let wants_container = matches!(wanted, Json::Object(_) | Json::Array(_));
    Ok(match unlike(value, wanted, patience)? {
        Some(_) if wants_container && value.kind() != wanted.kind() => {
            let hint = match value {
                Json::String(_) => ", and `json` parses text",
                _ => "",
            };
            unfit(value, &format!("this `like` takes {}{hint}", wanted.kind()))
        }
        other => other.into(),
    })
}

pub(super) fn contains(value: &Json, wanted: &Json) -> Verdict {
    let holds = match value {
        Json::String(text) => text.contains(&template::as_text(wanted.clone())),
        Json::Array(items) => items.contains(wanted),
        other => return unfit(other, "`contains` looks in a string or an array"),
    };
    holds_if(holds, value, || {
        format!("which does not contain {}", brief(wanted))
    })
}

pub(super) fn matches(value: &Json, pattern: &str) -> Result<Verdict, String> {
    let remark = format!("which does not match /{pattern}/");
    let Some(text) = value.as_str() else {
        return Ok(unfit(value, "`matches` looks in a string"));
    };
    let matched = Regex::new(pattern).and_then(|regex| regex.is_match(text));
    let holds = matched.map_err(|error| error.to_string())?;
    Ok(holds_if(holds, value, || remark))
}

pub(super) fn schema(value: &Json, schema: &UserSchema) -> Result<Verdict, String> {
    let violations = schema.validator()?.violations(value)?;
    let mismatch = violations.first().map(|first| {
        let problem = format!("breaks the schema: {}", first.message);
        Mismatch::new(&first.pointer, problem)
    });
    Ok(mismatch.into())
}

/// Looks in every string and every key inside `value`.
pub(super) fn lacks(value: &Json, unwanted: &str) -> Verdict {
    let mut found_at = None;
    value.walk(&mut |inner, part| {
        let keys = part.members().map(|(key, _)| key.as_str());
        let mut strings = part.as_str().into_iter().chain(keys);
        if found_at.is_none() && strings.any(|text| text.contains(unwanted)) {
            found_at = Some(inner.to_owned());
        }
    });
    let problem = format!("contains {}", brief(&unwanted.into()));
    found_at.map(|at| Mismatch::new(&at, problem)).into()
}

pub(super) const LENGTH_TAKES: &str = "`length` counts in a string, an array or an object";

/// The number of things in it, and what one of them is called.
pub(super) fn length_of(value: &Json) -> Option<(usize, &'static str)> {
    match value {
        Json::String(text) => Some((json::surrogate::characters(text).count(), "character")),
        Json::Array(items) => Some((items.len(), "item")),
        Json::Object(members) => Some((members.len(), "key")),
        _ => None,
    }
}

pub(super) fn length(value: &Json, wanted: &Number) -> Verdict {
    let Some((length, noun)) = length_of(value) else {
        return unfit(value, LENGTH_TAKES);
    };
    if Json::from(length).as_number() == Some(wanted) {
        return Verdict::Holds;
    }
    let count = text::count(length, noun);
    let problem = format!("has {count}, expected {wanted}: {}", brief(value));
    Verdict::Fails(Mismatch::new("", problem))
}

pub(super) fn min(value: &Json, least: &Number) -> Verdict {
    let Some(number) = value.as_number() else {
        return unfit(value, "`min` takes a number");
    };
    holds_if(number >= least, value, || {
        format!("expected at least {least}")
    })
}

pub(super) fn max(value: &Json, most: &Number) -> Verdict {
    let Some(number) = value.as_number() else {
        return unfit(value, "`max` takes a number");
    };
    holds_if(number <= most, value, || format!("expected at most {most}"))
}

/// Equal neighbours are in order.
pub(super) fn sorted(value: &Json, order: Order) -> Verdict {
    let Some(items) = value.as_array() else {
        return unfit(value, "`sorted` takes an array");
    };
    if let Some(index) = items
        .iter()
        .position(|item| compare(&items[0], item).is_none())
    {
        let remark = "but `sorted` takes only numbers, or only strings";
        let at = pointer::join("", index);
        return Verdict::Unfit(Mismatch::showing(&items[index], &at, remark));
    }
    let wrong_way = match order {
        Order::Ascending => Ordering::Greater,
        Order::Descending => Ordering::Less,
    };
    let mut pairs = items.windows(2);
    let Some(index) = pairs.position(|pair| compare(&pair[0], &pair[1]) == Some(wrong_way)) else {
        return Verdict::Holds;
    };
    let before = brief(&items[index]);
    let remark = format!("after {before}, so the order is not {}", order.name());
    let at = pointer::join("", index + 1);
    Verdict::Fails(Mismatch::showing(&items[index + 1], &at, &remark))
}

fn compare(one: &Json, other: &Json) -> Option<Ordering> {
    match (one, other) {
        (Json::Number(one), Json::Number(other)) => Some(one.cmp(other)),
        (Json::String(one), Json::String(other)) => Some(one.cmp(other)),
        _ => None,
    }
}

pub(super) fn unique(value: &Json, is_wanted: bool) -> Verdict {
    let Some(items) = value.as_array() else {
        return unfit(value, "`unique` takes an array");
    };
    let mut seen = HashMap::new();
    let mut numbered = items.iter().enumerate();
    let repeat = numbered.find_map(|(index, item)| Some((seen.insert(item, index)?, index)));
    match repeat {
        Some((first, again)) if is_wanted => {
            let remark = format!("which repeats the item at index {first}");
            let at = pointer::join("", again);
            Verdict::Fails(Mismatch::showing(&items[again], &at, &remark))
        }
        Some(_) => Verdict::Holds,
        None => holds_if(is_wanted, value, || "in which no item repeats".to_owned()),
    }
}
