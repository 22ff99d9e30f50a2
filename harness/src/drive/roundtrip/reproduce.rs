//! Small cases that fail as a round trip or a generated call did, for `--save-failures`.

use crate::base::json::{Json, json};
use crate::case::ANY_REPLY;
use crate::case::payload::Payload;
use crate::case::template::{escape, expand, literal};
use crate::judge::roundtrip::defect::Defect;

/// A longer payload is named by its set.
const LONGEST_WRITTEN: usize = 4096;

/// A case in which this call must get a reply. A mended server is free to refuse it.
fn answered_call(tool: &str, arguments: &Json) -> Json {
    let step =
        json!({"call": (escape(tool)), "arguments": (literal(arguments)), "fails": ANY_REPLY});
    json!({ "steps": [step] })
}

/// A case of one call with the defect's payload. `template` is its arguments, with `${payload}` in
/// them.
pub(crate) fn generated(tool: &str, template: &Json, defect: &Defect, at: &[String]) -> Json {
    let payload = &defect.payload;
    // Only a round trip can send a payload with `\u` escapes.
    if defect.diagnosis().is_loss_of_server()
        && !payload.escaped
        && let Ok(arguments) = expand(template, &|_| Ok(payload.value.clone()))
    {
        return answered_call(tool, &arguments);
    }
    let mut body = json!({ "steps": [{ "call": (escape(tool)), "arguments": template }] });
    if !at.is_empty() {
        body.set("at", at.iter().map(|at| escape(at)).collect::<Json>());
    }
    json!({ "roundtrip": (with_payload(&body, payload)) })
}

/// A case of `file`, with that file's set-up and clean-up, for one payload.
pub(crate) fn written(file: &Json, case: Option<&Json>, payload: &Payload) -> Json {
    let mut case = case.cloned().unwrap_or_default();
    case.remove("examples");
    case.set("roundtrip", with_payload(&case["roundtrip"], payload));
    let setup = [file["setup"].items(), case["setup"].items()].concat();
    if !setup.is_empty() {
        case.set("setup", setup);
    }
    let cleanup = [case["cleanup"].items(), file["cleanup"].items()].concat();
    if !cleanup.is_empty() {
        case.set("cleanup", cleanup);
    }
    case
}

/// A `roundtrip` body that sends only `payload`, or its set where `values` cannot say it briefly.
pub(crate) fn with_payload(body: &Json, payload: &Payload) -> Json {
    let mut narrowed = match payload.set {
        Some(set) if payload.escaped || payload.value.compact().len() > LONGEST_WRITTEN => {
            json!({ "payloads": [set] })
        }
        _ => json!({ "values": [(&payload.value)] }),
    };
    for (key, member) in body.members() {
        if !matches!(key.as_str(), "payloads" | "values") {
            narrowed.set(key, member);
        }
    }
    narrowed
}
