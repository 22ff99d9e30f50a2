//! What is known of the values that were sent, apart from the requests.

use super::minted::{self, SentValue};
use super::pattern;
use crate::base::json::Json;
use crate::case::template::escape;
use std::collections::HashSet;

#[derive(Clone, Default)]
pub(crate) struct Known {
    /// Texts that stand for a variable, each with its template, such as a folder and `${tmp}`.
    pub(super) templates: Vec<(String, String)>,
    /// Values that a person wrote, each with its key.
    written: HashSet<String>,
}

impl Known {
    pub fn add_template(&mut self, text: &str, template: &str) {
        if !text.is_empty() {
            self.templates.push((text.to_owned(), template.to_owned()));
        }
    }

    /// These stay as they are, even if a result held them first. Someone who deletes the third
    /// item of a list by its name does not mean whatever is third next time.
    pub fn add_written(&mut self, arguments: &Json) {
        let leaves = minted::leaves(arguments);
        self.written.extend(leaves.iter().map(SentValue::with_key));
    }

    pub(super) fn was_written(&self, sent: &SentValue) -> bool {
        self.written.contains(&sent.with_key())
    }

    /// Whether it is a text that has a template, or a word of one.
    pub(super) fn has_template_for(&self, value: &Json) -> bool {
        let Some(text) = value.as_str() else {
            return false;
        };
        self.templates
            .iter()
            .any(|(known, _)| known == text || pattern::pieces(known).any(|word| word == text))
    }

    /// A template that expands to `text`.
    pub(super) fn template_of(&self, text: &str) -> String {
        with_templates(text, &self.templates)
    }
}

/// Text is split at each known one, so that a template is neither escaped nor searched.
fn with_templates(text: &str, templates: &[(String, String)]) -> String {
    let Some(((known, template), others)) = templates.split_first() else {
        return escape(text);
    };
    let parts: Vec<String> = text
        .split(known)
        .map(|part| with_templates(part, others))
        .collect();
    parts.join(template)
}
