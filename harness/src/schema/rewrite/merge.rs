//! One schema that says what two say together.

use crate::base::json::{Json, json};
use crate::schema::vocabulary::constrains;
use std::collections::HashSet;

/// Keywords that read one another, and so change their meaning when they gain a neighbour.
const FAMILIES: [&[&str]; 5] = [
    &["properties", "patternProperties", "additionalProperties"],
    &["prefixItems", "items", "additionalItems"],
    &["contains", "minContains", "maxContains"],
    &["if", "then", "else"],
    &["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"],
];

/// `outer` applied together with `inner`, which stood behind its `$ref`. The wording of `outer` wins.
pub(super) fn both(mut outer: Json, inner: Json) -> Json {
    if outer.members().next().is_none() {
        return inner;
    }
    let inner = as_object(inner);
    if can_flatten(&outer, &inner) {
        return flatten(outer, inner);
    }
    add_to_all_of(&mut outer, inner);
    outer
}

pub(super) fn add_to_all_of(schema: &mut Json, part: Json) {
    match schema.get_mut("allOf") {
        Some(Json::Array(parts)) => parts.push(part),
        _ => schema.set("allOf", vec![part]),
    }
}

/// The schema without its `allOf`, if every member can stand beside its other keywords.
pub(super) fn without_all_of(schema: &Json) -> Option<Json> {
    let mut outer = schema.clone();
    let parts = outer.remove("allOf")?;
    parts
        .items()
        .iter()
        .cloned()
        .map(as_object)
        .try_fold(outer, |outer, part| {
            let movable = part.get("$ref").is_none() && can_flatten(&outer, &part);
            movable.then(|| flatten(outer, part))
        })
}

pub(super) fn as_object(schema: Json) -> Json {
    match schema {
        Json::Bool(true) => json!({}),
        Json::Bool(false) => json!({"not": {}}),
        other => other,
    }
}

fn can_flatten(outer: &Json, inner: &Json) -> bool {
    let uses = |schema: &Json, keywords: &[&str]| {
        keywords.iter().any(|keyword| schema.get(keyword).is_some())
    };
    let adds = |(keyword, value): (&String, &Json)| {
        constrains(keyword) && inner.get(keyword) != Some(value)
    };
    // These would start to see what the outer keywords evaluate.
    if uses(inner, &["unevaluatedProperties", "unevaluatedItems"]) {
        return !outer.members().any(adds);
    }
    let is_apart = |family: &&[&str]| {
        let is_plain = |schema: &Json| match family[0] {
            "properties" => schema.get("additionalProperties").is_none(),
            "minimum" => family
                .iter()
                .all(|keyword| schema[*keyword].as_bool().is_none()),
            _ => false,
        };
        !uses(outer, family)
            || !uses(inner, family)
            || (is_plain(outer) && is_plain(inner))
            || family
                .iter()
                .all(|keyword| outer.get(keyword) == inner.get(keyword))
    };
    let agrees = |(keyword, value): (&String, &Json)| match (keyword.as_str(), inner.get(keyword)) {
        ("required", _) | (_, None) => true,
        ("properties", Some(other)) => value
            .members()
            .all(|(name, part)| other.get(name).is_none_or(|twin| twin == part)),
        (_, Some(other)) => other == value || !constrains(keyword),
    };
    FAMILIES.iter().all(is_apart) && outer.members().all(agrees)
}

fn flatten(outer: Json, mut inner: Json) -> Json {
    let Json::Object(members) = outer else {
        return inner;
    };
    for (keyword, value) in *members {
        match (keyword.as_str(), inner.get_mut(&keyword), value) {
            ("properties", Some(Json::Object(known)), Json::Object(more)) => known.extend(*more),
            ("required", Some(Json::Array(known)), Json::Array(mut more)) => {
                let names: HashSet<_> = known.iter().map(Json::as_str).collect();
                more.retain(|name| !names.contains(&name.as_str()));
                known.extend(more);
            }
            (_, _, value) => inner.set(keyword, value),
        }
    }
    inner
}
