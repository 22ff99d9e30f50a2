//! The names of MCP's methods, to recognise a misspelling of one in a case.

/// What a client can ask of a server.
pub(super) const REQUESTS: [&str; 14] = [
    "initialize",
    "server/discover",
    "tools/list",
    "tools/call",
    "resources/list",
    "resources/read",
    "resources/templates/list",
    "resources/subscribe",
    "resources/unsubscribe",
    "prompts/list",
    "prompts/get",
    "completion/complete",
    "logging/setLevel",
    "subscriptions/listen",
];

/// The usual notifications of a client.
pub(super) const NOTIFICATIONS: [&str; 2] =
    ["notifications/initialized", "notifications/cancelled"];
