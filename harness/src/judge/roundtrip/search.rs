//! The parts of a result in which an echo is looked for.

use crate::base::json::Json;
use crate::base::order::Order as _;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use std::borrow::Cow;

/// The members in which tools, resources and prompts keep their blocks.
const BLOCK_LISTS: [&str; 3] = ["content", "contents", "messages"];

/// A string of a result, and the pointer to it.
pub(super) struct ResultString<'a> {
    pub at: String,
    pub text: Cow<'a, str>,
}

pub(super) fn is_structured(at: &str) -> bool {
    is_within(at, "/structuredContent")
}

fn is_within(at: &str, outer: &str) -> bool {
    at.strip_prefix(outer)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether a search under the pointers `roots` looks at this place. With no roots it looks at what
/// a model or a program would read: structure, text and embedded resources, but no addresses and
/// no `_meta`.
pub(super) fn is_searched(result: &Json, roots: &[String], at: &str) -> bool {
    if !roots.is_empty() {
        return roots.iter().any(|root| is_within(at, root));
    }
    if is_structured(at) {
        return true;
    }
    if at.contains("/_meta/") {
        return false;
    }
    let has_blocks = BLOCK_LISTS
        .iter()
        .any(|key| result[*key].as_array().is_some());
    !has_blocks || at.ends_with("/text") || at.ends_with("/blob")
}

/// The text of the string at `at`; for a blob, what it decodes to.
pub(super) fn text_at<'a>(at: &str, value: &'a Json) -> Option<Cow<'a, str>> {
    let text = value.as_str()?;
    let is_blob = at.ends_with("/blob") && !is_structured(at);
    if is_blob && let Ok(bytes) = BASE64_STANDARD.decode(text) {
        return Some(String::from_utf8_lossy(&bytes).into_owned().into());
    }
    Some(text.into())
}

/// Every string that is searched. Those of `structuredContent`, where keys count too, come first.
pub(super) fn strings<'a>(result: &'a Json, roots: &[String]) -> Vec<ResultString<'a>> {
    let mut found = Vec::new();
    result.walk(&mut |at, value| {
        if !is_searched(result, roots, at) {
            return;
        }
        if let Some(text) = text_at(at, value) {
            found.push(ResultString {
                at: at.to_owned(),
                text,
            });
        }
        if is_structured(at) {
            for (key, _) in value.members() {
                found.push(ResultString {
                    at: at.to_owned(),
                    text: key.as_str().into(),
                });
            }
        }
    });
    found.order_by(|string| !is_structured(&string.at));
    found
}
