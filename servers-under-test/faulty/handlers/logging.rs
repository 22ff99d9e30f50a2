//! Log levels and log messages.

use serde_json::{Value, json};

use crate::faulty::exchange::envelope::{INVALID_PARAMS, MethodResult, error};
use crate::faulty::exchange::incoming::Incoming;
use crate::faulty::script::NamedFault;

const LEVELS: [&str; 8] = [
    "debug",
    "info",
    "notice",
    "warning",
    "error",
    "critical",
    "alert",
    "emergency",
];

pub(crate) fn log_level(level: &Value) -> Result<&str, Value> {
    let known = level.as_str().filter(|level| LEVELS.contains(level));
    known.ok_or_else(|| error(INVALID_PARAMS, "Unknown log level"))
}

pub(crate) fn set_level(request: &Incoming<'_>) -> MethodResult {
    request.peer.state().log_level = Some(log_level(&request.params["level"])?.to_owned());
    Ok(json!({}))
}

/// Plays a server that takes the level of one request for that of the connection.
pub(crate) async fn keep_level(request: &Incoming<'_>) {
    if !request.has(NamedFault::LogLevelSticks) {
        return;
    }
    if let Ok(level) = log_level(request.meta("logLevel")) {
        request.peer.state().log_level = Some(level.to_owned());
    }
    let has_level = request.peer.state().log_level.is_some();
    if has_level && request.method == "resources/read" {
        let params = json!({ "level": "info", "data": "Reading." });
        request.out.notify("notifications/message", params).await;
    }
}

/// Sends a message at the level `info`, if the client asked for that much.
pub(crate) async fn log(request: &Incoming<'_>, text: &str) {
    let level = if request.is_modern() {
        request.meta("logLevel").as_str().map(str::to_owned)
    } else {
        request.peer.state().log_level.clone()
    };
    if request.server.offers("logging") && matches!(level.as_deref(), Some("debug" | "info")) {
        let params = json!({ "level": "info", "logger": "faulty", "data": text });
        request.out.notify("notifications/message", params).await;
    }
}
