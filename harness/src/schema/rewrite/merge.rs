//! One schema that says what two say together.
//!
//! `{"minimum": 1}` and `{"maximum": 5}` flatten into `{"minimum": 1, "maximum": 5}`. Where that
//! would change the meaning, as with two different minimums, one goes into an `allOf` of the other.

use crate::base::json::{Json, json};
use crate::schema::vocabulary::constrains;
use std::collections::HashSet;

/// Keywords that read one another, and so change their meaning when they gain a neighbour.
struct KeywordFamily {
    keywords: &'static [&'static str],
    /// Whether a schema uses them in a way in which none reads another.
    is_plain: fn(&Json) -> bool,
}

const FAMILIES: [KeywordFamily; 5] = [
    KeywordFamily {
        keywords: &["properties", "patternProperties", "additionalProperties"],
        is_plain: |schema| schema.get("additionalProperties").is_none(),
    },
    KeywordFamily {
        keywords: &["prefixItems", "items", "additionalItems"],
        is_plain: |_| false,
    },
    KeywordFamily {
        keywords: &["contains", "minContains", "maxContains"],
        is_plain: |_| false,
    },
    KeywordFamily {
        keywords: &["if", "then", "else"],
        is_plain: |_| false,
    },
    KeywordFamily {
        keywords: BOUNDS,
        // Only Draft-04's booleans read the bound beside them.
        is_plain: |schema| {
            BOUNDS
                .iter()
                .all(|bound| schema[*bound].as_bool().is_none())
        },
    },
];
const BOUNDS: &[&str] = &["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"];

impl KeywordFamily {
    /// Whether these keywords keep their meaning when the two schemas become one.
    fn survives(&self, outer: &Json, inner: &Json) -> bool {
        !has_any(outer, self.keywords)
            || !has_any(inner, self.keywords)
            || ((self.is_plain)(outer) && (self.is_plain)(inner))
            || self
                .keywords
                .iter()
                .all(|keyword| outer.get(keyword) == inner.get(keyword))
    }
}

/// `outer` together with `inner`, which stood behind its `$ref`. Where both have a keyword such as
/// `description`, that of `outer` wins.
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
    for part in parts.items() {
        let part = as_object(part.clone());
        if part.get("$ref").is_some() || !can_flatten(&outer, &part) {
            return None;
        }
        outer = flatten(outer, part);
    }
    Some(outer)
}

/// `true` and `false` as objects that mean the same.
pub(super) fn as_object(schema: Json) -> Json {
    match schema {
        Json::Bool(true) => json!({}),
        Json::Bool(false) => json!({"not": {}}),
        other => other,
    }
}

pub(super) fn has_any(schema: &Json, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| schema.get(keyword).is_some())
}

fn can_flatten(outer: &Json, inner: &Json) -> bool {
    // These would start to see what the outer keywords evaluate, so `outer` must add no constraint.
    if has_any(inner, &["unevaluatedProperties", "unevaluatedItems"]) {
        return outer
            .members()
            .all(|(keyword, value)| !constrains(keyword) || inner.get(keyword) == Some(value));
    }
    FAMILIES.iter().all(|family| family.survives(outer, inner))
        && outer
            .members()
            .all(|(keyword, value)| can_join(keyword, value, inner))
}

/// Whether `inner` can take this keyword without losing a constraint of its own.
fn can_join(keyword: &str, value: &Json, inner: &Json) -> bool {
    let Some(other) = inner.get(keyword) else {
        return true;
    };
    match keyword {
        "required" => true,
        "properties" => value
            .members()
            .all(|(name, part)| other.get(name).is_none_or(|twin| twin == part)),
        _ => other == value || !constrains(keyword),
    }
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
