//! Making any text safe for the page.

use crate::base::secrets::redact;
use crate::base::text::visible_lines;
use askama::filters::{Escaper, Safe};
use std::fmt;

/// askama.toml sends every `{{ value }}` through this, unless it is marked as safe.
///
/// Give the template whole strings: a secret that is written in pieces would not be recognised.
#[derive(Clone, Copy)]
pub(super) struct PageEscaper;

impl Escaper for PageEscaper {
    fn write_escaped_str<W: fmt::Write>(&self, mut page: W, text: &str) -> fmt::Result {
        page.write_str(&escape(text))
    }
}

/// Hides secrets, spells out control characters, and escapes what HTML would read as markup.
fn escape(text: &str) -> String {
    visible_lines(&redact(text))
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// Escaped, with what stands between backticks set as code. Unpaired backticks stay as they are.
pub(super) fn prose(text: &str) -> Safe<String> {
    let escaped = escape(text);
    if escaped.matches('`').count() % 2 == 1 {
        return Safe(escaped);
    }
    let mut html = String::new();
    let mut is_code = false;
    for part in escaped.split('`') {
        if is_code {
            html += &format!("<code>{part}</code>");
        } else {
            html += part;
        }
        is_code = !is_code;
    }
    Safe(html)
}
