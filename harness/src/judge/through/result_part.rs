//! The parts of a result that a model is to get.

use crate::base::json::Json;

pub(super) enum Content<'a> {
    Text(&'a str),
    /// Its Base64.
    Attachment(&'a str),
    Structure(&'a Json),
}

pub(super) struct ResultPart<'a> {
    pub pointer: String,
    /// Such as "text" or "image".
    pub noun: &'a str,
    pub content: Content<'a>,
}

impl<'a> ResultPart<'a> {
    /// That of a text block, and not of a resource or a link.
    pub fn plain_text(&self) -> Option<&'a str> {
        match self.content {
            Content::Text(text) if self.noun == "text" => Some(text),
            _ => None,
        }
    }

    pub fn size(&self) -> usize {
        match self.content {
            Content::Text(text) | Content::Attachment(text) => text.len(),
            Content::Structure(value) => value.compact().len(),
        }
    }
}

pub(super) fn parts(result: &Json) -> Vec<ResultPart<'_>> {
    let mut parts = Vec::new();
    for (index, block) in result["content"].items().iter().enumerate() {
        // A block can say that it is for the user alone.
        let audience = block["annotations"]["audience"].items();
        if !audience.is_empty() && !audience.contains(&"assistant".into()) {
            continue;
        }
        if let Some(content) = content_of(block) {
            parts.push(ResultPart {
                pointer: format!("/content/{index}"),
                noun: block["type"].as_str().unwrap_or("content"),
                content,
            });
        }
    }
    let structure = &result["structuredContent"];
    if !structure.is_null() && *structure != Json::object() {
        parts.push(ResultPart {
            pointer: "/structuredContent".to_owned(),
            noun: "structuredContent",
            content: Content::Structure(structure),
        });
    }
    parts
}

fn content_of(block: &Json) -> Option<Content<'_>> {
    let resource = &block["resource"];
    if let Some(data) = block["data"].as_str().or(resource["blob"].as_str()) {
        return Some(Content::Attachment(data));
    }
    let text = [&block["text"], &resource["text"], &block["uri"]]
        .into_iter()
        .find_map(Json::as_str)?;
    let text = text.trim();
    (!text.is_empty()).then_some(Content::Text(text))
}
