//! What can be expected of a value with all that is inside it.

use super::context::ResultContext;
use super::scalar;
use super::text;
use super::wanted::Wanted;
use crate::base::json::{Json, Map};
use crate::case::recorded::place::{ResultPlace, json_in};

/// A value that is longer than this is not written whole.
pub(super) const LARGEST_EXACT: usize = 4000;

pub(super) fn wanted(value: &Json, place: &ResultPlace, context: &ResultContext<'_>) -> Wanted {
    match value {
        Json::Array(items) => {
            let items = items.iter().enumerate();
            array(
                items
                    .map(|(index, item)| wanted(item, &place.join(index), context))
                    .collect(),
            )
        }
        Json::Object(members) => object(members, place, context),
        // A file that the client wrote must come back with its spaces too.
        Json::String(text) if place.json.is_none() && !context.said.has("", text) => {
            match json_in(text) {
                Some(parsed) => {
                    Wanted::JsonText(Box::new(wanted(&parsed, &place.parsed(), context)))
                }
                None => scalar::wanted(value, place, context),
            }
        }
        _ => scalar::wanted(value, place, context),
    }
}

fn array(items: Vec<Wanted>) -> Wanted {
    let exact: Option<Json> = items.iter().map(|item| item.exact().cloned()).collect();
    match exact {
        Some(exact) if exact.compact().len() <= LARGEST_EXACT => Wanted::Exactly(exact),
        _ => Wanted::Array(items),
    }
}

/// A map by id has keys that differ, or that are captures.
fn object(recorded: &Map, place: &ResultPlace, context: &ResultContext<'_>) -> Wanted {
    let mut members = Vec::new();
    for (key, member) in recorded {
        if let Some(name) = text::key(key, context) {
            members.push((name, wanted(member, &place.join(key), context)));
        }
    }
    let unnamed = recorded.len() - members.len();
    let exact = members
        .iter()
        .map(|(key, member)| Some((key.clone(), member.exact()?.clone())));
    match exact.collect::<Option<Map>>().map(Json::from) {
        Some(exact) if unnamed == 0 && exact.compact().len() <= LARGEST_EXACT => {
            Wanted::Exactly(exact)
        }
        _ => Wanted::Object { members, unnamed },
    }
}
