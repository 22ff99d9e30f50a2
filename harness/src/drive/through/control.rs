//! A tool that every client takes. Beside it, a lost tool can be told from a lost server.

use crate::base::json::{Json, json};
use crate::judge::through::offer::Offer;

pub(super) const NAME: &str = "plaincontrol";
/// Its twin, which comes when the list changes. Beside that, a lost tool can be told from an
/// ignored change.
const LATE_NAME: &str = "plaincontrollate";

pub(super) fn definition() -> Json {
    named(NAME)
}

pub(super) fn late_definition() -> Json {
    named(LATE_NAME)
}

fn named(name: &str) -> Json {
    json!({
        "name": name,
        "description": "Repeats a word.",
        "inputSchema": {
            "type": "object",
            "properties": {"word": {"type": "string", "description": "Any word."}},
            "required": ["word"]
        }
    })
}

/// True of its twin too.
pub(super) fn is_offered_as(offer: &Offer) -> bool {
    offer.name.contains(NAME)
}

pub(super) fn is_late_twin(offer: &Offer) -> bool {
    offer.name.contains(LATE_NAME)
}

/// The arguments and the result of a call. Each `number` gives others, since a client may take
/// equal calls for a loop.
pub(super) fn call(number: usize) -> (Json, Json) {
    let word = format!("word{number}");
    let result = json!({"content": [{"type": "text", "text": &word}]});
    (json!({"word": word}), result)
}
