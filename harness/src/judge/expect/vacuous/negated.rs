//! Doubts about a condition under `not` that has failed, and would on any value of this form.

use super::present::{is_round_trip, list_in_text};
use crate::base::files::Doubt;
use crate::base::json::Json;
use crate::base::text;
use crate::case::template::{self, Lookup};
use crate::case::{Assertion, Condition};
use crate::judge::expect::select::Selected;
use crate::schema::Reach;

pub fn never_met(condition: &Condition, outer: &Selected<'_>, lookup: Lookup<'_>) -> Option<Doubt> {
    let selected = outer.select(&condition.selector, lookup).ok()?.ok()?;
    if is_round_trip(lookup) {
        return None;
    }
    let value = &*selected.value;
    let expand = |written| template::expand(written, lookup).ok();
    condition
        .assertions
        .iter()
        .find_map(|assertion| match assertion {
            Assertion::Equals(unwanted) => {
                let unwanted = expand(unwanted)?;
                let of_items = || other_type(unwanted.items().first()?, value.items());
                other_type(&unwanted, [value]).or_else(of_items)
            }
            Assertion::Matches(pattern) => list_in_text(pattern, lookup),
            Assertion::Contains(Json::String(unwanted)) if value.as_str().is_some() => {
                list_in_text(unwanted, lookup)
            }
            Assertion::Contains(unwanted) => {
                let unwanted = expand(unwanted)?;
                other_type(&unwanted, value.items())
                    .or_else(|| many_in_text(&unwanted, value))
                    .or_else(|| only_inside(&unwanted, &selected))
                    .or_else(|| only_a_part(&unwanted, value.items()))
            }
            Assertion::Like(unwanted) => {
                let unwanted = expand(unwanted)?;
                never_like(&unwanted, &[value]).or_else(|| without_its_level(&unwanted, value))
            }
            Assertion::Schema(schema) => Reach::doubts_under_not(&schema.source, value).pop(),
            Assertion::Some(inner) | Assertion::Every(inner) => inner
                .iter()
                .find_map(|condition| never_met_by_items(condition, &selected, lookup)),
            _ => None,
        })
}

/// The doubt that every item leaves.
fn never_met_by_items(
    condition: &Condition,
    list: &Selected<'_>,
    lookup: Lookup<'_>,
) -> Option<Doubt> {
    let mut doubts = list.items().map(|item| never_met(condition, &item, lookup));
    let first = doubts.next()??;
    doubts.all(|doubt| doubt.is_some()).then_some(first)
}

/// Null is left out, since it often stands in for a value of any type.
fn other_type<'a>(unwanted: &Json, values: impl IntoIterator<Item = &'a Json>) -> Option<Doubt> {
    let values = values.into_iter().filter(|value| !value.is_null());
    let mut kinds = values.map(Json::kind).peekable();
    let found = *kinds.peek()?;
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

fn many_in_text(unwanted: &Json, value: &Json) -> Option<Doubt> {
    let is_many = matches!(unwanted, Json::Array(_) | Json::Object(_));
    (is_many && value.as_str().is_some()).then(|| {
        Doubt::new(
            format!(
                "`contains` looks in text for {} as compact JSON",
                unwanted.kind()
            ),
            "write a `lacks` for each text, or look into JSON text with `json`",
        )
    })
}

fn without_its_level(unwanted: &Json, result: &Json) -> Option<Doubt> {
    let is_inside = |name: &str| {
        name != "isError"
            && result.get(name).is_none()
            && result["structuredContent"].get(name).is_some()
    };
    let (name, _) = unwanted.members().find(|(name, _)| is_inside(name))?;
    Some(Doubt::new(
        format!("`not` holds only because `{name}` is inside `structuredContent`"),
        "add `at: /structuredContent`",
    ))
}

/// It is easy to forget that a JSONPath gives an array, even for one string.
/// Among the items of a list, one name may well be a part of another.
fn only_inside(unwanted: &Json, selected: &Selected<'_>) -> Option<Doubt> {
    let unwanted = unwanted.as_str()?;
    let path = selected.path()?;
    let is_of_list = path.contains(['*', '?']) || selected.value.items().len() > 1;
    let mut texts = selected.value.items().iter().filter_map(Json::as_str);
    let is_inside =
        texts.any(|text| text.contains(unwanted) && (text.contains(' ') || !is_of_list));
    is_inside.then(|| {
        Doubt::new(
            "`contains` compares whole matches of a JSONPath, and this text is inside one of them",
            "use `lacks`",
        )
    })
}

/// `contains` compares whole items, so one with a further key is never equal.
fn only_a_part(unwanted: &Json, items: &[Json]) -> Option<Doubt> {
    unwanted.as_object()?;
    let has_more = |item: &Json| item.members().any(|(key, _)| unwanted.get(key).is_none());
    (!items.is_empty() && items.iter().all(has_more)).then(|| {
        Doubt::new(
            "`contains` compares whole items, and each has more keys than this",
            "put `some` with `like` under `not`",
        )
    })
}

/// `values` are all that this part of a `like` is compared with.
fn never_like(unwanted: &Json, values: &[&Json]) -> Option<Doubt> {
    if let Some(doubt) = other_type(unwanted, values.iter().copied()) {
        return Some(doubt);
    }
    let items = Vec::from_iter(values.iter().flat_map(|value| value.items()));
    let mut unwanted_items = unwanted.items().iter();
    if let Some(doubt) = unwanted_items.find_map(|item| never_like(item, &items)) {
        return Some(doubt);
    }
    unwanted.members().find_map(|(name, inner)| {
        let members = values.iter().flat_map(|value| value.members());
        let Some(meant) = text::meant_key(name, members.map(|(key, _)| key.as_str())) else {
            let named = values.iter().filter_map(|value| value.get(name));
            return never_like(inner, &Vec::from_iter(named));
        };
        let problem = format!("`not` holds only because there is no `{name}`");
        Some(Doubt::slip(problem, meant))
    })
}
