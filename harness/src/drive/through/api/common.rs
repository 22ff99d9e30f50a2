//! What all model APIs share.

use crate::base::json::Json;
use crate::judge::through::delivery::Delivery;
use crate::judge::through::offer::{Offer, Parameters};

/// All that the model ever says.
pub(super) const LAST_WORDS: &str = "Done.";

const ATTACHMENT_TYPES: [&str; 8] = [
    "image",
    "image_url",
    "input_image",
    "audio",
    "input_audio",
    "file",
    "input_file",
    "document",
];

/// One answer of the model that asks the client to do something.
pub(crate) struct Move {
    /// By which the client's next request refers to it.
    pub id: String,
    pub action: Action,
}

pub(crate) enum Action {
    Call {
        namespace: Option<String>,
        name: String,
        arguments: Json,
    },
    /// Gives text to a tool that takes no JSON. Only the Responses API has these.
    Freeform { name: String, input: String },
    /// The tool search of the Responses API.
    Search { arguments: Json },
}

impl Move {
    /// The name and arguments, for an API that has nothing but plain calls.
    pub(super) fn call(&self) -> Option<(&str, &Json)> {
        match &self.action {
            Action::Call {
                name, arguments, ..
            } => Some((name, arguments)),
            _ => None,
        }
    }
}

pub(crate) enum Answer {
    Whole(Json),
    /// The text of an event stream.
    Stream(String),
}

impl Answer {
    /// Each event is named after its `type`, if it has one.
    pub(super) fn events(events: impl IntoIterator<Item = Json>, ending: &str) -> Self {
        let mut stream = String::new();
        for event in events {
            if let Some(name) = event["type"].as_str() {
                stream += &format!("event: {name}\n");
            }
            stream += &format!("data: {}\n\n", event.compact());
        }
        Self::Stream(stream + ending)
    }
}

pub(super) fn wants_stream(body: &Json) -> bool {
    body["stream"].as_bool() == Some(true)
}

/// From an object with `name` and `description`.
pub(super) fn offer(tool: &Json, schema: Json) -> Option<Offer> {
    Some(Offer {
        namespace: None,
        name: tool["name"].as_str()?.to_owned(),
        description: tool["description"].as_str().unwrap_or_default().to_owned(),
        parameters: Parameters::Schema(schema),
    })
}

/// All that follows the model's own entry in a conversation. An image often comes in a message
/// after the one with the result.
pub(super) fn delivery_after(history: &Json, is_own: impl Fn(&Json) -> bool) -> Option<Delivery> {
    let entries = history.items();
    let own = entries.iter().rposition(is_own)?;
    Some(delivery_of(&entries[own + 1..]))
}

pub(super) fn delivery_of(entries: &[Json]) -> Delivery {
    let mut delivery = Delivery::default();
    for entry in entries {
        if !matches!(entry["role"].as_str(), Some("system" | "developer")) {
            gather(entry, &mut delivery);
        }
    }
    delivery
}

fn gather(value: &Json, delivery: &mut Delivery) {
    match value {
        Json::String(text) => delivery.texts.push(text.clone()),
        Json::Array(items) => items.iter().for_each(|item| gather(item, delivery)),
        Json::Object(_) if is_attachment(value) => delivery.attachments.push(value.compact()),
        Json::Object(_) => {
            delivery.is_error |= value["is_error"].as_bool() == Some(true);
            // In Gemini's API a result is an object, in which `error` is the mark of a failure.
            if let Some(response) = value.get("response") {
                delivery.is_error |= !response["error"].is_null();
                delivery.texts.push(response.compact());
            }
            for key in ["text", "content", "output", "functionResponse", "parts"] {
                gather(&value[key], delivery);
            }
        }
        _ => {}
    }
}

fn is_attachment(part: &Json) -> bool {
    let has_type = part["type"]
        .as_str()
        .is_some_and(|name| ATTACHMENT_TYPES.contains(&name));
    has_type || part.get("inlineData").is_some() || part.get("fileData").is_some()
}
