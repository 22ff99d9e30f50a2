//! Log levels and log messages.

use serde_json::{Value, json};

use crate::faulty::exchange::envelope::{INVALID_PARAMS, MethodResult, error};
use crate::faulty::exchange::incoming::Incoming;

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
