//! What can be expected of a string, a number or a boolean.

use super::context::{Captured, ResultContext};
use super::text;
use super::wanted::Wanted;
use crate::base::json::{Json, json};
use crate::base::order::Order as _;
use crate::case::recorded::changing::{self, Change};
use crate::case::recorded::names::Words;
use crate::case::recorded::place::{ResultPlace, spelling};

pub(super) fn wanted(value: &Json, place: &ResultPlace, context: &ResultContext<'_>) -> Wanted {
    if let Some(captured) = captured_as(value, place, context) {
        if captured.value == value {
            return Wanted::Exactly(captured.variable().into());
        }
        if value.as_number().is_some() {
            return Wanted::Anything(Change::Id);
        }
        return text::matching_only(&captured.variable());
    }
    let key = place.key();
    let is_the_clients = context.said.has(&key, spelling(value));
    if !is_the_clients && let Some(change) = change_of_whole(value, place, context) {
        return Wanted::Anything(change);
    }
    match value {
        Json::String(content) => text::wanted(content, place, context),
        Json::Number(_) if !is_the_clients => number(value, context),
        other => Wanted::Exactly(other.clone()),
    }
}

/// After `delete` with the id 1, `deleted: 1` may name the id or count what is gone.
fn number(value: &Json, context: &ResultContext<'_>) -> Wanted {
    let mut sent = context
        .captured
        .iter()
        .filter(|captured| captured.sent_as.is_some());
    match sent.find(|captured| captured.value == value) {
        Some(id) => Wanted::OneOf(json!([(id.variable()), value])),
        None => Wanted::Exactly(value.clone()),
    }
}

/// A `1` is a captured id only under a key for ids, and only if it is clear which one.
fn captured_as<'a>(
    value: &Json,
    place: &ResultPlace,
    context: &'a ResultContext<'_>,
) -> Option<&'a Captured<'a>> {
    let key = place.key();
    let mut equal: Vec<&Captured<'_>> = context.captured.iter().collect();
    equal.retain(|captured| spelling(captured.value) == spelling(value));
    equal.order_by(|captured| captured.value != value);
    let certain = equal.iter().find(|captured| {
        captured.is_unusual()
            || captured.place == Some(place)
            || captured.sent_as.as_ref() == Some(&key)
    });
    if let Some(certain) = certain {
        return Some(certain);
    }
    // A call that makes something may give that the same number as something else has.
    match equal[..] {
        [only] if Words::of(&key).names_an_id() && (context.only_reads || only.place.is_some()) => {
            Some(only)
        }
        _ => None,
    }
}

fn change_of_whole(
    value: &Json,
    place: &ResultPlace,
    context: &ResultContext<'_>,
) -> Option<Change> {
    let key = place.key();
    let varies = context.subject.is_random() || context.unsteady.contains(place);
    match value {
        Json::String(text) => changing::by_key(&key, text, context.has_made),
        Json::Number(_) => {
            let text = spelling(value);
            let is_captured = context
                .captured
                .iter()
                .any(|captured| captured.value == value);
            if varies {
                Some(Change::Varies)
            } else if context.subject.tells_the_time() || changing::will_differ(text) {
                Some(Change::Time)
            } else if is_captured && Words::of(&key).names_a_relation() {
                Some(Change::Id)
            } else {
                changing::by_key(&key, text, context.has_made)
            }
        }
        Json::Bool(_) if varies || context.subject.tells_the_time() => Some(Change::Varies),
        _ => None,
    }
}
