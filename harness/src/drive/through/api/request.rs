//! A request to the model, whichever API it came by.

use super::common::{Answer, Move};
use super::{chat, gemini, messages, responses};
use crate::base::json::Json;
use crate::judge::through::delivery::Delivery;
use crate::judge::through::offer::Offer;

#[derive(Clone, Copy)]
enum ModelApi {
    Responses,
    Chat,
    Messages,
    Gemini { streams: bool },
}

pub(crate) struct ModelRequest {
    api: ModelApi,
    pub body: Json,
}

impl ModelRequest {
    /// `None` for a path that asks for no answer of a model.
    pub fn new(path: &str, body: Json) -> Option<Self> {
        let api = match path.trim_end_matches('/').rsplit(['/', ':']).next()? {
            "responses" => ModelApi::Responses,
            "completions" => ModelApi::Chat,
            "messages" => ModelApi::Messages,
            "generateContent" => ModelApi::Gemini { streams: false },
            "streamGenerateContent" => ModelApi::Gemini { streams: true },
            _ => return None,
        };
        Some(Self { api, body })
    }

    /// Every tool that the model may call, the client's own included.
    pub fn offers(&self) -> Vec<Offer> {
        if self.forbids_calls() {
            return Vec::new();
        }
        match self.api {
            ModelApi::Responses => responses::offers(&self.body),
            ModelApi::Chat => chat::offers(&self.body),
            ModelApi::Messages => messages::offers(&self.body),
            ModelApi::Gemini { .. } => gemini::offers(&self.body),
        }
    }

    /// Each API has its own way to say so.
    fn forbids_calls(&self) -> bool {
        let places = [
            "/tool_choice",
            "/tool_choice/type",
            "/toolConfig/functionCallingConfig/mode",
        ];
        let mut choices = places
            .iter()
            .filter_map(|at| self.body.pointer(at)?.as_str());
        choices.any(|choice| choice.eq_ignore_ascii_case("none"))
    }

    /// What the client says came of a move. `None` if this request is about something else.
    pub fn delivery(&self, made: &Move) -> Option<Delivery> {
        match self.api {
            ModelApi::Responses => responses::delivery(&self.body, made),
            ModelApi::Chat => chat::delivery(&self.body, made),
            ModelApi::Messages => messages::delivery(&self.body, made),
            ModelApi::Gemini { .. } => gemini::delivery(&self.body, made),
        }
    }

    /// Without a move, the model ends its turn.
    pub fn answer(&self, next: Option<&Move>) -> Answer {
        match self.api {
            ModelApi::Responses => responses::answer(&self.body, next),
            ModelApi::Chat => chat::answer(&self.body, next),
            ModelApi::Messages => messages::answer(&self.body, next),
            ModelApi::Gemini { streams } => gemini::answer(streams, next),
        }
    }
}
