//! Arguments that a tool's schema forbids, each with one flaw.

use super::slots;
use crate::base::json::{Json, json};
use crate::base::text;
use crate::model::finding::Level;
use crate::schema::Validator;

const MOST_OUT_OF_BOUNDS: usize = 3;

pub(super) struct Forbidden {
    pub arguments: Json,
    pub kind: &'static str,
    /// Completes "a call ...".
    pub flaw: String,
    pub level: Level,
}

/// `minimal` and `full` are valid arguments for `schema`.
pub(super) fn calls(
    schema: &Json,
    validator: &Validator,
    minimal: &Json,
    full: &Json,
) -> Vec<Forbidden> {
    let is_forbidden = |call: &Forbidden| validator.is_valid(&call.arguments) == Ok(false);
    let replaced = |kind, at: &str, values: Vec<Json>| {
        let valid = slots::graft(minimal, full, at, validator);
        let mut calls = values.into_iter().map(|value| {
            let (mut arguments, flaw) = (
                valid.clone(),
                format!("with {} as `{}`", text::brief(&value), slots::name(at)),
            );
            slots::put(&mut arguments, at, value);
            Forbidden {
                arguments,
                kind,
                flaw,
                level: Level::Error,
            }
        });
        calls.find(is_forbidden)
    };
    let places = slots::places(full);
    // Some generators list a parameter as required although they fill in its default.
    let needed = minimal
        .members()
        .filter(|(name, _)| schema["properties"][name.as_str()].get("default").is_none());
    let missing = needed
        .map(|(name, _)| without(minimal, name))
        .find(is_forbidden);
    // No lenient parser turns a structure into a scalar, or a boolean into a structure.
    let mistyped = places
        .iter()
        .find_map(|(at, _)| replaced("wrong-type", at, vec![json!({ "a": [1] }), json!(true)]));
    let out_of_bounds = places
        .iter()
        .filter_map(|(at, value)| replaced("out-of-bounds", at, outside(at, value)));
    let unknown = Some(with_unknown(minimal)).filter(is_forbidden);
    missing
        .into_iter()
        .chain(mistyped)
        .chain(out_of_bounds.take(MOST_OUT_OF_BOUNDS))
        .chain(unknown)
        .collect()
}

fn without(minimal: &Json, name: &str) -> Forbidden {
    let mut arguments = minimal.clone();
    arguments.remove(name);
    Forbidden {
        arguments,
        kind: "missing-argument",
        flaw: format!("without the required `{name}`"),
        level: Level::Error,
    }
}

/// Zod writes `additionalProperties: false` for objects whose unknown keys it drops, which harms no one.
fn with_unknown(minimal: &Json) -> Forbidden {
    let mut arguments = minimal.clone();
    arguments.set("not_a_parameter", true);
    let flaw = "with a parameter that it does not declare".to_owned();
    Forbidden {
        arguments,
        kind: "unknown-argument",
        flaw,
        level: Level::Warning,
    }
}

/// Values of the same type, mildest first, that an enum, a pattern or a bound may exclude.
fn outside(at: &str, value: &Json) -> Vec<Json> {
    match value {
        Json::String(_) => {
            let empty = (!slots::is_path(at)).then(String::new);
            [Some("zq 7".to_owned()), empty, Some("x".repeat(300))]
                .into_iter()
                .flatten()
                .map(Json::from)
                .collect()
        }
        Json::Number(_) => {
            let far = [1001, 100_001]
                .into_iter()
                .filter(|_| !slots::is_amount(at));
            [-1, 0, 11, 101, -1001]
                .into_iter()
                .chain(far)
                .map(Json::from)
                .collect()
        }
        Json::Array(_) => vec![json!([])],
        _ => Vec::new(),
    }
}
