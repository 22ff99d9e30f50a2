//! The ways in which messages travel.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transport {
    Stdio,
    /// Streamable HTTP.
    Http,
    /// The HTTP+SSE transport of 2024-11-05.
    Sse,
}

impl Transport {
    pub const NAMES: [(&str, Self); 3] = [
        ("stdio", Self::Stdio),
        ("http", Self::Http),
        ("sse", Self::Sse),
    ];

    pub fn as_str(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}
