//! What a client tells the model after a call, and all that can be read out of it.

use crate::base::json::Json;
use crate::base::text;
use crate::judge::results::holds_word;
use crate::judge::roundtrip::literal;

/// A text can be a string in JSON that is itself a string in JSON, and so on.
const MOST_LAYERS: usize = 4;
const SHOWN_CHARACTERS: usize = 400;

#[derive(Clone, Debug, Default)]
pub(crate) struct Delivery {
    pub texts: Vec<String>,
    /// The JSON of each image, sound and file that came as such, and not as text.
    pub attachments: Vec<String>,
    /// The client marked it as an error, in a model API that has such a mark.
    pub is_error: bool,
    /// It is what a script printed, so an attachment can only be Base64 in it.
    pub is_printed: bool,
}

impl Delivery {
    pub fn shown(&self) -> String {
        let whole = self.texts.join(" ");
        if whole.trim().is_empty() {
            return "nothing".to_owned();
        }
        text::clip(whole.trim(), SHOWN_CHARACTERS)
    }
}

/// Some texts, with the JSON in them and the strings in that JSON.
#[derive(Default)]
pub(super) struct Readings {
    pub texts: Vec<String>,
    /// For each depth of nesting, its texts one after the other.
    pub layers: [String; MOST_LAYERS + 1],
    documents: Vec<Json>,
}

impl Readings {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut readings = Self::default();
        for text in texts {
            readings.add(text, MOST_LAYERS);
        }
        readings
    }

    fn add(&mut self, text: &str, layers: usize) {
        self.texts.push(text.to_owned());
        self.layers[layers] += text;
        self.layers[layers] += "\n";
        if layers == 0 {
            return;
        }
        for document in literal::documents(text) {
            document.walk(&mut |_, value| {
                if let Some(inner) = value.as_str() {
                    self.add(inner, layers - 1);
                }
            });
            self.documents.push(document);
        }
    }

    pub fn has_text(&self, wanted: &str) -> bool {
        self.texts.iter().any(|text| text.contains(wanted))
    }

    /// Unlike [`Self::has_text`], it does not find `en` in `opens`.
    pub fn has_word(&self, wanted: &str) -> bool {
        self.texts.iter().any(|text| holds_word(text, wanted))
    }

    /// The first value that fits, at any depth.
    pub fn find_value(&self, fits: impl Fn(&Json) -> bool) -> Option<&Json> {
        let mut found = None;
        for document in &self.documents {
            document.walk(&mut |_, value| {
                if found.is_none() && fits(value) {
                    found = Some(value);
                }
            });
        }
        found
    }
}
