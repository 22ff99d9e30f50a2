//! The keywords of a user's schema that can refuse no value, whatever the value is.
//!
//! JSON Schema passes over a keyword that does not apply. So `{type: array, minLength: 5}` takes
//! an empty array, and `{then: {required: [id]}}` takes anything.

use super::dialect::Dialect;
use super::open_pattern::matches_everything;
use super::refs::Graph;
use super::vocabulary::{self, ValueType};
use crate::base::files::Doubt;
use crate::base::json::{Json, json, pointer};

/// Each keyword on the left does nothing unless one on the right stands beside it.
const COMPANIONS: [(&str, &[&str]); 5] = [
    ("then", &["if"]),
    ("else", &["if"]),
    ("if", &["then", "else"]),
    ("minContains", &["contains"]),
    ("maxContains", &["contains"]),
];

/// Their pointers lead into the schema.
pub(crate) fn idle_keywords(schema: &Json) -> Vec<Doubt> {
    let Ok(dialect) = Dialect::of(schema) else {
        return Vec::new();
    };
    let mut doubts = Vec::new();
    for node in Graph::new(schema, dialect).reachable_nodes() {
        for (keyword, _) in node.schema.members() {
            let doubt = annotation(keyword)
                .or_else(|| outside_dialect(keyword, node.schema, dialect))
                .or_else(|| without_companion(keyword, node.schema))
                .or_else(|| outside_type(keyword, node.schema))
                .or_else(|| wide_open(keyword, node.schema));
            if let Some(doubt) = doubt {
                doubts.push(doubt.under(&pointer::join(&node.pointer, keyword)));
            }
        }
    }
    if doubts.is_empty() && accepts_everything(schema) {
        doubts.push(Doubt::new(
            "every value is valid under this schema",
            "add a keyword that can refuse one, such as `type` or `required`",
        ));
    }
    doubts
}

fn annotation(keyword: &str) -> Option<Doubt> {
    let fix = match keyword {
        "format" | "contentEncoding" => "test the text with `pattern`",
        "contentSchema" | "contentMediaType" => {
            "text is never read as JSON, so test `structuredContent`, or the text with `pattern`"
        }
        _ => return None,
    };
    let problem = format!("`{keyword}` only describes a value, and tests nothing");
    Some(Doubt::new(problem, fix))
}

fn outside_dialect(keyword: &str, schema: &Json, dialect: Dialect) -> Option<Doubt> {
    let name = dialect.name();
    let is_unknown = vocabulary::is_ignored(keyword, &Json::Null, dialect)
        || (keyword == "dependencies" && dialect >= Dialect::Draft2019);
    if is_unknown {
        return Some(Doubt::new(
            format!("{name} has no `{keyword}`, so it tests nothing"),
            "leave `$schema` out, and use the keywords of 2020-12",
        ));
    }
    vocabulary::is_ignored(keyword, schema, dialect).then(|| {
        Doubt::new(
            format!("{name} ignores `{keyword}` beside `$ref`"),
            "leave `$schema` out, or join the two with `allOf`",
        )
    })
}

fn without_companion(keyword: &str, schema: &Json) -> Option<Doubt> {
    if keyword == "additionalItems" && schema["items"].as_array().is_none() {
        let problem = "`additionalItems` tests nothing unless `items` is a list";
        return Some(Doubt::new(problem, "use `items`"));
    }
    let (_, companions) = COMPANIONS.iter().find(|(known, _)| *known == keyword)?;
    if companions.iter().any(|name| schema.get(name).is_some()) {
        return None;
    }
    let wanted = companions.join("` or `");
    Some(Doubt::new(
        format!("`{keyword}` tests nothing by itself"),
        format!("put `{wanted}` beside it"),
    ))
}

fn outside_type(keyword: &str, schema: &Json) -> Option<Doubt> {
    let tested = ValueType::tested_by(keyword)?;
    let declared = schema.get("type")?;
    if tested.is_declared_in(schema) || declared.compact().contains("${") {
        return None;
    }
    Some(Doubt::new(
        format!("`{keyword}` tests only {tested}, and the `type` beside it is {declared}"),
        "use a keyword for that type",
    ))
}

fn wide_open(keyword: &str, schema: &Json) -> Option<Doubt> {
    let value = &schema[keyword];
    match keyword {
        "pattern" if value.as_str().is_some_and(matches_everything) => Some(Doubt::new(
            "this `pattern` finds a match in every string",
            "put it between `^` and `$`, or use `+` in place of `*`",
        )),
        "minContains" if value.as_i64() == Some(0) && schema.get("maxContains").is_none() => {
            Some(Doubt::new(
                "with `minContains: 0`, every array meets `contains`",
                "remove it, or add `maxContains`",
            ))
        }
        // Any branch may still name members for these.
        "anyOf"
            if schema
                .get("unevaluatedProperties")
                .or(schema.get("unevaluatedItems"))
                .is_some() =>
        {
            None
        }
        "anyOf" if value.items().iter().any(accepts_everything) => Some(Doubt::new(
            "a branch of this `anyOf` takes every value, so the others test nothing",
            "remove that branch, or give it a `type`",
        )),
        _ => None,
    }
}

/// Only plain cases are recognised, so `false` promises nothing.
fn accepts_everything(schema: &Json) -> bool {
    let Json::Object(members) = schema else {
        return *schema == json!(true);
    };
    members
        .iter()
        .all(|(keyword, value)| refuses_nothing(keyword, value))
}

fn refuses_nothing(keyword: &str, value: &Json) -> bool {
    match keyword {
        "minLength" | "minItems" | "minProperties" => value.as_i64() == Some(0),
        "uniqueItems" | "not" => value.as_bool() == Some(false),
        "required" => value.as_array().is_some_and(<[Json]>::is_empty),
        "allOf" | "prefixItems" => value
            .as_array()
            .is_some_and(|listed| listed.iter().all(accepts_everything)),
        "properties" | "patternProperties" => value
            .as_object()
            .is_some_and(|named| named.values().all(accepts_everything)),
        "items" | "additionalProperties" | "propertyNames" => accepts_everything(value),
        _ => !vocabulary::constrains(keyword),
    }
}
