//! Picking an item of a list by what the client gave it, since its position may differ next time.

use super::known::Known;
use super::minted::SentValue;
use super::place::{HeldValue, ResultPlace};
use crate::base::json::{Json, pointer};
use crate::case::template::escape;

/// A JSONPath, as a template, for the member at `place`, such as `$['notes'][?@['text'] == 'a']['id']`.
/// None unless its item alone has another member that is among the values `sent`.
pub(super) fn by_content(
    place: &ResultPlace,
    result: &[HeldValue],
    sent: &[SentValue],
    known: &Known,
) -> Option<String> {
    let item = pointer::parent(place.innermost())?;
    let list = pointer::parent(item)?;
    pointer::tokens(item).next_back()?.parse::<usize>().ok()?;
    let is_in_list = |held: &&HeldValue| {
        let holder = pointer::parent(held.place.innermost()).and_then(pointer::parent);
        holder == Some(list) && (place.json.is_none() || held.place.at == place.at)
    };
    let members = Vec::from_iter(result.iter().filter(is_in_list));
    let (own, others): (Vec<&HeldValue>, Vec<_>) = members
        .into_iter()
        .partition(|held| pointer::parent(held.place.innermost()) == Some(item));
    if others.is_empty() {
        return None;
    }
    let mark = own.into_iter().find(|held| {
        held.place != *place
            && held.value.as_str().is_some_and(needs_no_escape)
            && sent.iter().any(|value| value.value == held.value)
            && others.iter().all(|other| other.value != held.value)
    })?;
    let text = known.template_of(Json::as_str(&mark.value)?);
    let filter = format!("[?@{} == '{text}']", last_segment(&mark.place)?);
    let way: Option<String> = pointer::tokens(list).map(|token| segment(&token)).collect();
    Some(format!("${}{filter}{}", way?, last_segment(place)?))
}

fn last_segment(place: &ResultPlace) -> Option<String> {
    segment(&pointer::tokens(place.innermost()).next_back()?)
}

fn segment(token: &str) -> Option<String> {
    match token.parse::<usize>() {
        Ok(index) => Some(format!("[{index}]")),
        Err(_) => needs_no_escape(token).then(|| format!("['{}']", escape(token))),
    }
}

fn needs_no_escape(text: &str) -> bool {
    !text.contains(|sign: char| sign.is_control() || matches!(sign, '\'' | '\\'))
}
