//! Errors, and the JSON-RPC envelope around an outcome.

use serde_json::{Value, json};

use super::peer::{Frame, Out};
use crate::faulty::script::{NamedFault, Script, exact};

pub(crate) const PARSE_ERROR: i64 = -32700;
pub(crate) const INVALID_REQUEST: i64 = -32600;
pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;
pub(crate) const INTERNAL_ERROR: i64 = -32603;
pub(crate) const RESOURCE_NOT_FOUND: i64 = -32002;
pub(crate) const HEADER_MISMATCH: i64 = -32020;
pub(crate) const MISSING_CAPABILITY: i64 = -32021;
pub(crate) const UNSUPPORTED_VERSION: i64 = -32022;

/// A result, or a JSON-RPC error object.
pub(crate) type MethodResult = Result<Value, Value>;

pub(crate) fn error(code: i64, message: impl Into<String>) -> Value {
    json!({ "code": code, "message": message.into() })
}

pub(crate) fn error_with(code: i64, message: &str, data: Value) -> Value {
    json!({ "code": code, "message": message, "data": data })
}

pub(crate) fn unknown_method(method: &str) -> Value {
    error(METHOD_NOT_FOUND, format!("Method not found: {method}"))
}

pub(crate) fn response(script: &Script, id: &Value, outcome: MethodResult) -> Value {
    let body = match outcome {
        Ok(result) => json!({ "result": result }),
        Err(mut error) => {
            if script.has(NamedFault::WrongErrorCodes) {
                error["code"] = json!(INTERNAL_ERROR);
            }
            json!({ "error": error })
        }
    };
    wrap(script, id, &body)
}

/// A response with the members of `body` in it.
pub(crate) fn wrap(script: &Script, id: &Value, body: &Value) -> Value {
    let mut response = json!({});
    if !script.has(NamedFault::NoJsonrpcMember) {
        response["jsonrpc"] = json!("2.0");
    }
    let refuses_version = body["error"]["code"] == UNSUPPORTED_VERSION;
    response["id"] = match id {
        _ if refuses_version && script.has(NamedFault::VersionErrorLacksId) => Value::Null,
        _ if refuses_version && script.has(NamedFault::VersionErrorHasOwnId) => {
            json!("server-error")
        }
        Value::Number(number) if script.has(NamedFault::IdAsString) => json!(number.to_string()),
        Value::String(text) if script.has(NamedFault::CutsLongIds) => {
            json!(text.chars().take(32).collect::<String>())
        }
        Value::String(_)
            if script.has(NamedFault::ErrorsLoseStringIds) && body.get("error").is_some() =>
        {
            Value::Null
        }
        _ if (id == 0 || id == "")
            && script.has(NamedFault::ErrorsLoseBlankIds)
            && body.get("error").is_some() =>
        {
            Value::Null
        }
        _ => id.clone(),
    };
    for (key, value) in body.as_object().into_iter().flatten() {
        response[key] = value.clone();
    }
    response
}

pub(crate) async fn deliver(script: &Script, out: &Out, response: &Value) {
    if script.has(NamedFault::DuplicateReplies) {
        out.message(response).await;
    }
    let reply = Frame::Reply {
        body: exact::write(response).into(),
        error_code: response["error"]["code"].as_i64(),
    };
    out.send(reply).await;
}

/// The JSON in a line or body, or why there is none.
pub(crate) fn decode(bytes: &[u8]) -> Result<Value, String> {
    exact::parse(str::from_utf8(bytes).map_err(|error| error.to_string())?)
}
