//! Requests from web pages: which origins are served, and the CORS headers that let them work.

use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::response::Response;

use super::headers::{self, SESSION};
use crate::faulty::exchange::envelope::decode;
use crate::faulty::script::{NamedFault, Script};

/// Whether the request comes from no web page, from one on this machine, or past a fault.
pub(super) fn is_allowed(script: &Script, request: &Request) -> bool {
    let Some(origin) = request.headers().get(header::ORIGIN) else {
        return true;
    };
    let origin = origin.to_str().unwrap_or_default();
    let is_local = Uri::try_from(origin)
        .is_ok_and(|origin| matches!(origin.host(), Some("localhost" | "127.0.0.1" | "[::1]")));
    is_local || slips_through(script, request, origin)
}

/// The status for a request whose origin is not allowed.
pub(super) async fn turn_away(script: &Script, request: Request) -> StatusCode {
    if script.has(NamedFault::FailsOnNullOrigin)
        && headers::get(request.headers(), "origin") == Some("null")
    {
        return StatusCode::INTERNAL_SERVER_ERROR;
    }
    if script.has(NamedFault::AnyOriginOnReply)
        && let Ok(body) = axum::body::to_bytes(request.into_body(), usize::MAX).await
        && decode(&body).is_ok_and(|message| message.get("result").is_some())
    {
        return StatusCode::ACCEPTED;
    }
    StatusCode::FORBIDDEN
}

fn slips_through(script: &Script, request: &Request, origin: &str) -> bool {
    let host = headers::get(request.headers(), "host");
    let gaps = [
        (NamedFault::AnyOrigin, true),
        (
            NamedFault::OriginByPrefix,
            origin.starts_with("http://localhost"),
        ),
        (
            NamedFault::OriginByAddress,
            origin
                .trim_start_matches("http://")
                .parse::<std::net::IpAddr>()
                .is_ok(),
        ),
        (NamedFault::OriginBySuffix, origin.ends_with("localhost")),
        (
            NamedFault::OriginMayEqualHost,
            origin.strip_prefix("http://") == host,
        ),
        (NamedFault::NullOrigin, origin == "null"),
        (
            NamedFault::OriginOfOtherScheme,
            origin.contains("://") && !origin.starts_with("http"),
        ),
        (
            NamedFault::NullOriginOnOwnHost,
            origin == "null" && host.is_some_and(|host| host.starts_with("127.0.0.1:")),
        ),
        (
            NamedFault::AnyOriginOnPreflight,
            request.method() == Method::OPTIONS,
        ),
        (
            NamedFault::AnyOriginOnListen,
            headers::get(request.headers(), "mcp-method") == Some("subscriptions/listen"),
        ),
        (
            NamedFault::AnyOriginOnResume,
            request.headers().contains_key("last-event-id"),
        ),
        (NamedFault::AnyOriginOnGet, request.method() == Method::GET),
        (
            NamedFault::AnyOriginOnDelete,
            request.method() == Method::DELETE,
        ),
        (
            NamedFault::AnyOriginWithoutSession,
            !request.headers().contains_key(SESSION),
        ),
    ];
    gaps.into_iter()
        .any(|(fault, applies)| applies && script.has(fault))
}

/// Lets the page at `origin` send the protocol's headers, and read the response.
pub(super) fn add_cors_headers(script: &Script, origin: HeaderValue, response: &mut Response) {
    let allowed = if script.has(NamedFault::PreflightOmitsHeaders) {
        "Content-Type"
    } else {
        "Authorization, *"
    };
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(
        header::ACCESS_CONTROL_ALLOW_METHODS,
        HeaderValue::from_static("GET, POST, DELETE"),
    );
    headers.insert(
        header::ACCESS_CONTROL_ALLOW_HEADERS,
        HeaderValue::from_static(allowed),
    );
    if !script.has(NamedFault::HidesSessionFromPages) {
        headers.insert(
            header::ACCESS_CONTROL_EXPOSE_HEADERS,
            HeaderValue::from_static("Mcp-Session-Id"),
        );
    }
}
