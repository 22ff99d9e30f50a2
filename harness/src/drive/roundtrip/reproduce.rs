//! Small cases that fail as a generated call did, for `--save-failures`.

use super::slots;
use crate::base::json::{Json, json};
use crate::case::payload::Payload;
use crate::case::template::literal;

pub(super) fn call(tool: &str, arguments: &Json, fails: bool) -> Json {
    let mut step = json!({ "call": tool, "arguments": (literal(arguments)) });
    if fails {
        step.set("fails", true);
    }
    json!({ "steps": [step] })
}

pub(super) fn generated(
    tool: &str,
    arguments: &Json,
    places: &[(&String, String)],
    payload: &Payload,
    at: &[String],
) -> Json {
    let mut arguments = literal(arguments);
    places
        .iter()
        .for_each(|(slot, template)| slots::put(&mut arguments, slot, template.as_str().into()));
    let mut body = json!({ "steps": [{ "call": tool, "arguments": arguments }] });
    if !at.is_empty() {
        body.set("at", at.iter().collect::<Json>());
    }
    json!({ "roundtrip": (with_payload(&body, payload)) })
}

/// A `roundtrip` body that sends only `payload`, or its set where `values` cannot say it briefly.
fn with_payload(body: &Json, payload: &Payload) -> Json {
    const LONGEST_WRITTEN: usize = 4096;
    let mut narrowed = match payload
        .set
        .filter(|_| payload.escaped || payload.value.compact().len() > LONGEST_WRITTEN)
    {
        Some(set) => json!({ "payloads": [set] }),
        None => json!({ "values": [(&payload.value)] }),
    };
    for (key, member) in body
        .members()
        .filter(|(key, _)| !matches!(key.as_str(), "payloads" | "values"))
    {
        narrowed.set(key, member);
    }
    narrowed
}

/// The case at `at` in `file`, with that file's set-up and clean-up, for one payload.
pub(super) fn written(file: &Json, at: &str, payload: &Payload) -> Json {
    let mut case = file.pointer(at).cloned().unwrap_or_default();
    case.remove("examples");
    case.set("roundtrip", with_payload(&case["roundtrip"], payload));
    for (key, first, second) in [
        ("setup", file, &case.clone()),
        ("cleanup", &case.clone(), file),
    ] {
        let steps: Vec<&Json> = first[key]
            .items()
            .iter()
            .chain(second[key].items())
            .collect();
        if !steps.is_empty() {
            case.set(key, steps);
        }
    }
    case
}
