//! A labelled line under a finding or a case, such as "fix: Inline the reference."

/// Labels whose text is a value or a command, and not a sentence.
const VERBATIM: [&str; 8] = [
    "sent",
    "received",
    EXAMPLE,
    "stderr",
    "output",
    CALL,
    "rerun",
    "to accept",
];
/// The label of each step of a sequence that exploring found.
pub(super) const CALL: &str = "call";

/// The label of a value that one schema takes and another refuses.
pub(super) const EXAMPLE: &str = "for example";

#[derive(PartialEq)]
pub(super) struct Note {
    pub label: &'static str,
    /// It may hold anything that a server sent.
    pub text: String,
}

impl Note {
    pub fn new(label: &'static str, text: impl Into<String>) -> Self {
        Self {
            label,
            text: text.into(),
        }
    }

    /// Whether a format that can set text as code should do so.
    pub fn is_verbatim(&self) -> bool {
        VERBATIM.contains(&self.label)
    }
}
