//! Telling a case file, even one with mistakes, from the other files that live beside it.

use super::read::BodyKey;
use crate::base::json::Json;
use crate::base::text;
use strum::VariantNames as _;

/// The keys that mark a tool list, a response, a report, a baseline or a schema.
const OTHER_DATA_KEYS: [&str; 5] = ["tools", "result", "results", "failures", "$defs"];
/// Besides the bodies, these show that a mapping is meant as a case.
const STEP_KEYS: [&str; 4] = ["step", "call", "request", "expect"];

/// Whether a file in a folder of cases is to be left alone.
pub(super) fn is_other_data(value: &Json) -> bool {
    if holds_cases(value) {
        return false;
    }
    if let Json::Array(entries) = value {
        return entries.iter().all(looks_like_tool);
    }
    let names_cases = value
        .members()
        .any(|(key, _)| key == "case" || is_spelt_like(key, &["cases"]));
    !names_cases && OTHER_DATA_KEYS.iter().any(|key| value.get(key).is_some())
}

/// Whether it is a case, a list of cases, or has such a list under any key.
pub(super) fn holds_cases(value: &Json) -> bool {
    // A schema's `examples` may be anything.
    let members = value.members().filter(|(key, _)| *key != "examples");
    let mut lists = members.map(|(_, member)| member).chain([value]);
    (value.get("id").is_some() && looks_like_case(value))
        || lists.any(|list| list.items().iter().any(looks_like_case))
}

fn looks_like_case(entry: &Json) -> bool {
    let has_case_key = entry
        .members()
        .any(|(key, _)| is_spelt_like(key, BodyKey::VARIANTS) || STEP_KEYS.contains(&key.as_str()));
    has_case_key && entry.get("inputSchema").is_none()
}

fn looks_like_tool(entry: &Json) -> bool {
    entry.get("name").is_some() && entry.get("id").is_none()
}

fn is_spelt_like(key: &str, names: &[&str]) -> bool {
    names.contains(&key) || text::meant(key, names.iter().copied()).is_some()
}
