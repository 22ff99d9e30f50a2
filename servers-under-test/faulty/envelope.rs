//! Errors, and the JSON-RPC envelope around an outcome.

use serde_json::{Value, json};

use super::{Script, exact, peer::Frame, peer::Out};

pub(super) const PARSE_ERROR: i64 = -32700;
pub(super) const INVALID_REQUEST: i64 = -32600;
pub(super) const METHOD_NOT_FOUND: i64 = -32601;
pub(super) const INVALID_PARAMS: i64 = -32602;
pub(super) const INTERNAL_ERROR: i64 = -32603;
pub(super) const RESOURCE_NOT_FOUND: i64 = -32002;
pub(super) const HEADER_MISMATCH: i64 = -32020;
pub(super) const MISSING_CAPABILITY: i64 = -32021;
pub(super) const UNSUPPORTED_VERSION: i64 = -32022;

/// A result, or a JSON-RPC error object.
pub(super) type Outcome = Result<Value, Value>;

pub(super) fn error(code: i64, message: impl Into<String>) -> Value {
    json!({ "code": code, "message": message.into() })
}

pub(super) fn error_with(code: i64, message: &str, data: Value) -> Value {
    json!({ "code": code, "message": message, "data": data })
}

pub(super) fn response(script: &Script, id: &Value, outcome: Outcome) -> Value {
    let body = match outcome {
        Ok(result) => json!({ "result": result }),
        Err(mut error) => {
            if script.has("wrong-error-codes") {
                error["code"] = json!(INTERNAL_ERROR);
            }
            json!({ "error": error })
        }
    };
    wrap(script, id, &body)
}

/// A response with the members of `body` in it.
pub(super) fn wrap(script: &Script, id: &Value, body: &Value) -> Value {
    let mut response = json!({});
    if !script.has("no-jsonrpc-member") {
        response["jsonrpc"] = json!("2.0");
    }
    response["id"] = match id {
        Value::Number(number) if script.has("id-as-string") => json!(number.to_string()),
        _ => id.clone(),
    };
    for (key, value) in body.as_object().into_iter().flatten() {
        response[key] = value.clone();
    }
    response
}

pub(super) async fn deliver(script: &Script, out: &Out, response: &Value) {
    if script.has("duplicate-replies") {
        out.message(response).await;
    }
    let code = response["error"]["code"].as_i64();
    out.send(Frame::Reply(exact::write(response).into(), code))
        .await;
}
