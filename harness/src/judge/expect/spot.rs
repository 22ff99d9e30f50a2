//! Where a value is in a reply, which may be inside the JSON that a string holds.

use std::fmt;

#[derive(Clone, Default)]
pub(crate) struct Spot {
    /// Pointers to the strings whose JSON it is in, the outermost first.
    texts: Vec<String>,
    /// A pointer from there, or the JSONPath that gave an array of matches.
    at: String,
    /// The outermost value is the headers of a response, and no result.
    pub(super) is_in_headers: bool,
}

impl Spot {
    pub(super) fn headers() -> Self {
        Self {
            is_in_headers: true,
            ..Self::default()
        }
    }

    pub(super) fn join(&self, inner: &str) -> Self {
        Self {
            at: format!("{}{inner}", self.at),
            ..self.clone()
        }
    }

    /// The top of the JSON that the string here holds.
    pub(super) fn parsed(&self) -> Self {
        let mut texts = self.texts.clone();
        texts.push(self.at.clone());
        Self {
            texts,
            at: String::new(),
            is_in_headers: self.is_in_headers,
        }
    }

    /// One pointer that leads through each string as if its JSON stood in its place.
    pub fn pointer(&self) -> String {
        self.texts.concat() + &self.at
    }

    /// The name without the strings around it, for a sentence that has named those.
    pub(super) fn short_name(&self) -> String {
        match (self.at.as_str(), self.texts.is_empty()) {
            ("", true) if self.is_in_headers => "the response".to_owned(),
            (at, true) if self.is_in_headers => format!("the header `{}`", &at[1..]),
            ("", true) => "the result".to_owned(),
            ("", false) => "that JSON".to_owned(),
            (at, _) => format!("`{at}`"),
        }
    }
}

/// Reads "`/hits/0` in the JSON at `/content/0/text`".
impl fmt::Display for Spot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = Vec::new();
        if !self.at.is_empty() || self.texts.is_empty() {
            names.push(self.short_name());
        }
        for text in self.texts.iter().rev() {
            names.push(match text.as_str() {
                "" => "the JSON text".to_owned(),
                at => format!("the JSON at `{at}`"),
            });
        }
        formatter.write_str(&names.join(" in "))
    }
}
