//! Where a `roundtrip` case says that its payload comes back.
//!
//! A trip looks at fixed pointers, but `at` and `json` can lead to another place for each payload,
//! or into a string. So what they find is moved to a pointer that stands for them.

use crate::base::json::{Json, path, pointer};
use crate::case::template::Lookup;
use crate::case::{PAYLOAD, Selector};
use crate::judge::expect::Selected;
use crate::judge::roundtrip::scope::TripScope;
use std::iter::successors;

/// A trip demands the payload itself, with nothing around it, at any pointer under this one.
const EXACT: &str = "/structuredContent";

pub(super) fn scope(places: &[Selector]) -> TripScope {
    let pointers: Vec<String> = places.iter().map(fixed_pointer).collect();
    TripScope::written(&pointers)
}

/// The pointer at which a trip finds what the selector leads to.
pub(super) fn fixed_pointer(selector: &Selector) -> String {
    if selector.json.is_none() && !path::is_path(&selector.at) {
        return selector.at.clone();
    }
    pointer::join(EXACT, written_pointer(selector))
}

/// What a finding calls that place.
pub(super) fn written_pointer(selector: &Selector) -> String {
    format!(
        "{}{}",
        selector.at,
        selector.json.as_deref().unwrap_or_default()
    )
}

/// A result as a trip sees it.
pub(super) struct Moved {
    pub result: Json,
    /// Why a selector led nowhere.
    pub absence: Option<String>,
}

pub(super) fn moved(
    result: &Json,
    places: &[Selector],
    lookup: Lookup<'_>,
) -> Result<Moved, String> {
    let mut moved = Moved {
        result: Json::object(),
        absence: None,
    };
    let is_fixed = |place: &Selector| fixed_pointer(place) == place.at && !place.at.contains("${");
    if places.iter().all(is_fixed) {
        moved.result = result.clone();
        return Ok(moved);
    }
    let whole = Selected::whole(result);
    for place in places {
        match whole.select(place, lookup)? {
            Ok(found) => {
                let copy = worst_copy(&found, &lookup(PAYLOAD)?).clone();
                put_with_parents(&mut moved.result, &fixed_pointer(place), copy);
            }
            Err(absent) => moved.absence = Some(format!("{} {}", absent.spot, absent.problem)),
        }
    }
    Ok(moved)
}

/// Every match of a JSONPath must be the payload.
fn worst_copy<'a>(found: &'a Selected<'_>, payload: &Json) -> &'a Json {
    if !found.is_matches() {
        return &found.value;
    }
    let changed = found.value.items().iter().find(|copy| *copy != payload);
    changed.unwrap_or(&found.value[0])
}

/// Puts `value` at `at`, and first makes the objects on the way there.
fn put_with_parents(root: &mut Json, at: &str, value: Json) {
    let parents: Vec<&str> = successors(pointer::parent(at), |at| pointer::parent(at)).collect();
    for parent in parents.into_iter().rev() {
        if root.pointer(parent).is_none() {
            root.put(parent, Json::object());
        }
    }
    root.put(at, value);
}
