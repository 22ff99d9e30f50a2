//! The named faults. To add one, give it a line here and ask `script.has(NAME)` where it bites.

use super::{corrupt, drifting, hostile};

/// A fault's name and what it does.
pub(super) type Fault = (&'static str, &'static str);

#[rustfmt::skip]
const PROTOCOL: &[Fault] = &[
    // Start-up and versions
    ("banner-on-stdout", "prints a line of plain text before it reads anything"),
    ("dies-on-discover", "does not answer server/discover, and exits"),
    ("silent-on-discover", "ignores server/discover"),
    ("agrees-to-any-version", "accepts whatever protocol version it is asked for"),
    ("needs-no-meta", "serves 2026-07-28 requests that lack the required _meta fields"),
    ("needs-client-info", "refuses 2026-07-28 requests without the optional clientInfo"),
    ("unhelpful-initialize-error", "refuses initialize without naming the versions it speaks"),
    ("ignores-end-of-input", "keeps running after its input is closed"),
    ("dies-on-cancellation", "exits when a request that is not in progress is cancelled"),
    ("dies-on-notification", "exits on a notification that it does not know"),
    ("ignores-ping", "does not answer ping"),
    ("dies-on-garbage", "exits on input that is not JSON"),
    // Envelopes
    ("no-jsonrpc-member", "leaves \"jsonrpc\" out of its replies"),
    ("id-as-string", "answers the id 1 with the id \"1\""),
    ("numeric-ids-only", "refuses requests whose id is a string"),
    ("duplicate-replies", "sends every reply twice"),
    ("replies-to-notifications", "answers notifications with an error whose id is null"),
    ("no-result-type", "leaves resultType out of 2026-07-28 results"),
    ("no-cache-hints", "leaves ttlMs and cacheScope out of 2026-07-28 results"),
    ("no-server-info", "does not name itself in the _meta of 2026-07-28 results"),
    ("no-batches", "refuses batches in 2025-03-26"),
    ("wrong-error-codes", "gives every error the code -32603"),
    // Methods
    ("unknown-method-succeeds", "answers an unknown method with an empty result"),
    ("ignores-unknown-methods", "does not answer a method that it does not know"),
    ("unknown-tool-succeeds", "answers a call to an unknown tool with a plain success"),
    ("unknown-tool-is-error", "answers a call to an unknown tool with isError"),
    ("accepts-any-arguments", "does not check arguments against the inputSchema"),
    ("serves-undeclared", "serves features that its capabilities leave out"),
    ("list-fails", "answers tools/list with an internal error"),
    ("cursor-never-advances", "returns the whole list with the same nextCursor every time"),
    ("ignores-bad-cursors", "answers a cursor that it never gave out with the first page"),
    ("empty-cursor", "uses the empty string, which is valid, as its first nextCursor"),
    ("cache-scope-varies", "marks the first page of a list public and the others private"),
    ("prompts-vary", "lists another prompt each time"),
    ("list-changed-never-sent", "changes its tool list without the notification"),
    ("asks-the-client", "before 2026-07-28, waits for a ping and a roots/list of its own before a tools reply"),
    // Subscriptions
    ("no-acknowledgement", "opens a subscription with a change notification"),
    ("no-subscription-id", "leaves the subscription id out of notifications"),
    ("ignores-the-filter", "acknowledges and sends notifications that were not asked for"),
    ("answers-cancelled", "answers a subscription when it is cancelled"),
    // HTTP
    ("any-origin", "serves requests from every Origin"),
    ("ignores-headers", "does not compare MCP headers with the body"),
    ("literal-name-header", "does not decode a Base64 Mcp-Name header"),
    ("errors-with-200", "sends every JSON-RPC error with status 200"),
    ("notification-gets-200", "answers a notification with status 200 and a body"),
    ("plain-content-type", "labels its JSON replies text/plain"),
    ("get-is-a-page", "answers GET with an HTML page"),
    ("spaced-session-id", "hands out session ids that hold a space"),
    ("short-session-id", "hands out session ids that count up from 1"),
    ("sessions-never-end", "agrees to end a session and goes on serving it"),
    ("missing-session-is-500", "answers a request without a session id with status 500"),
    ("session-in-modern", "hands out session ids in 2026-07-28"),
    ("buffered-streams", "leaves X-Accel-Buffering out of event streams"),
];

fn all() -> impl Iterator<Item = &'static Fault> {
    PROTOCOL
        .iter()
        .chain(corrupt::FAULTS)
        .chain(drifting::FAULTS)
        .chain(hostile::FAULTS)
}

/// The table's own copy of a name, or an error that lists every fault.
pub(super) fn find(name: &str) -> Result<&'static str, String> {
    all()
        .map(|fault| fault.0)
        .find(|known| *known == name)
        .ok_or_else(|| {
            let lines: Vec<_> = all()
                .map(|(name, what)| format!("  {name}: {what}"))
                .collect();
            format!(
                "names the unknown fault `{name}`. The faults are:\n{}",
                lines.join("\n")
            )
        })
}
