//! The revisions of the protocol. They are dates, so they compare as text.

/// Oldest first.
pub(crate) const REVISIONS: [&str; 5] = [
    "2024-11-05",
    "2025-03-26",
    "2025-06-18",
    "2025-11-25",
    MODERN,
];

/// The first revision without a handshake.
pub(crate) const MODERN: &str = "2026-07-28";

/// The only revision with JSON-RPC batches.
pub(crate) const BATCHING: &str = "2025-03-26";

pub(crate) const FIRST_WITH_AUDIO: &str = "2025-03-26";
pub(crate) const FIRST_WITH_RESOURCE_LINKS: &str = "2025-06-18";
pub(crate) const FIRST_WITH_ELICITATION: &str = "2025-06-18";
