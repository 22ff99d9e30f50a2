//! What lets a request through to the MCP server.

use std::time::Instant;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::authority::{Authority, Parameters, SharedAuthority};
use super::metadata::RESOURCE_METADATA;
use crate::faulty::script::AuthFault;
use crate::faulty::transport::headers::{self, SESSION};

const COMPARED_CHARACTERS: usize = 16;
const USES_BEFORE_WEAR: usize = 25;

enum Denial {
    NoToken,
    BadToken,
    /// With the scopes that are lacking.
    Scope(Vec<&'static str>),
}

pub async fn admit(State(authority): SharedAuthority, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let message: Value = serde_json::from_slice(&body).unwrap_or_default();
    match check(
        &authority,
        &head,
        message["method"].as_str().unwrap_or_default(),
    ) {
        Ok(()) => next.run(Request::from_parts(head, Body::from(body))).await,
        Err(denial) => deny(&authority, &head, &denial),
    }
}

fn check(authority: &Authority, head: &Parts, method: &str) -> Result<(), Denial> {
    if needs_no_token(authority, head, method) {
        return Ok(());
    }
    let query = Parameters::parse(head.uri.query().unwrap_or_default());
    let token = match headers::get(&head.headers, "authorization") {
        Some(value) if let Some(token) = value.strip_prefix("Bearer ") => token,
        Some(_) if authority.has(AuthFault::TakesOtherSchemes) => return Ok(()),
        None if authority.has(AuthFault::TokenInQuery) => {
            query.get("access_token").ok_or(Denial::NoToken)?
        }
        _ => return Err(Denial::NoToken),
    };
    if authority.has(AuthFault::TakesAnyToken) || authority.fixed_token.as_deref() == Some(token) {
        return Ok(());
    }
    let granted = scope_of(authority, token).ok_or(Denial::BadToken)?;
    let mut lacking = match method {
        _ if authority.has(AuthFault::IgnoresScope) => Vec::new(),
        "tools/call" if authority.has(AuthFault::ScopesOneByOne) => vec!["read", "write", "admin"],
        "tools/call" => vec!["read", "write"],
        _ => vec!["read"],
    };
    lacking.retain(|needed| !granted.split(' ').any(|name| name == *needed));
    if authority.has(AuthFault::ScopesOneByOne) {
        lacking.truncate(1);
    }
    if lacking.is_empty() {
        Ok(())
    } else {
        Err(Denial::Scope(lacking))
    }
}

fn needs_no_token(authority: &Authority, head: &Parts, method: &str) -> bool {
    let is_in_session =
        head.headers.contains_key(SESSION) || head.uri.path().starts_with("/messages/");
    let gaps = [
        (
            AuthFault::TokenIsOptional,
            !head.headers.contains_key("authorization"),
        ),
        (AuthFault::ListNeedsNoToken, method == "tools/list"),
        (AuthFault::CallNeedsNoToken, method == "tools/call"),
        (AuthFault::StreamNeedsNoToken, head.method == Method::GET),
        (AuthFault::DeleteNeedsNoToken, head.method == Method::DELETE),
        (AuthFault::SessionStandsForToken, is_in_session),
    ];
    head.method == Method::OPTIONS
        || gaps
            .into_iter()
            .any(|(fault, applies)| applies && authority.has(fault))
}

fn passes_for(authority: &Authority, sent: &str, known: &str) -> bool {
    if authority.has(AuthFault::ComparesTokenStart) {
        return sent.get(..COMPARED_CHARACTERS) == known.get(..COMPARED_CHARACTERS);
    }
    if authority.has(AuthFault::TakesUnsignedJwts) && sent.ends_with('.') {
        return sent.split('.').nth(1) == known.split('.').nth(1);
    }
    sent == known
}

/// None unless the token is valid here and now.
fn scope_of(authority: &Authority, sent: &str) -> Option<String> {
    let mut ledger = authority.ledger();
    let mut tokens = ledger.access_tokens.iter_mut();
    let (_, token) = tokens.find(|(known, _)| passes_for(authority, sent, known))?;
    token.uses += 1;
    let resource = &token.consent.resource;
    let is_ours = authority.resources().iter().any(|own| {
        resource == own || (authority.has(AuthFault::AudienceByPrefix) && resource.starts_with(own))
    });
    let is_current = token.expires > Instant::now() || authority.has(AuthFault::IgnoresExpiry);
    let is_worn_out = token.uses > USES_BEFORE_WEAR && authority.has(AuthFault::TokensWearOut);
    ((is_ours || authority.has(AuthFault::AnyAudience)) && is_current && !is_worn_out)
        .then(|| token.consent.scope.clone())
}

fn deny(authority: &Authority, head: &Parts, denial: &Denial) -> Response {
    let status = match denial {
        Denial::NoToken if authority.has(AuthFault::MissingTokenIs403) => StatusCode::FORBIDDEN,
        Denial::BadToken if authority.has(AuthFault::BadTokenIs500) => {
            return StatusCode::INTERNAL_SERVER_ERROR.into_response();
        }
        Denial::Scope(_) if authority.has(AuthFault::Bare403) => {
            return StatusCode::FORBIDDEN.into_response();
        }
        Denial::Scope(_) if !authority.has(AuthFault::LittleScopeIs401) => StatusCode::FORBIDDEN,
        _ if authority.has(AuthFault::NoChallenge) => {
            return StatusCode::UNAUTHORIZED.into_response();
        }
        _ => StatusCode::UNAUTHORIZED,
    };
    let mut parameters = vec![r#"realm="faulty""#.to_owned()];
    match denial {
        Denial::Scope(lacking) => {
            parameters.push(format!(
                r#"error="insufficient_scope", scope="{}""#,
                lacking.join(" ")
            ));
        }
        _ if authority.has(AuthFault::ChallengeWithoutScope) => {}
        _ if authority.has(AuthFault::AsksForOfflineAccess) => {
            parameters.push(r#"scope="read offline_access""#.to_owned());
        }
        Denial::BadToken => parameters.push(r#"error="invalid_token", scope="read""#.to_owned()),
        Denial::NoToken => parameters.push(r#"scope="read""#.to_owned()),
    }
    if status == StatusCode::FORBIDDEN || !authority.has(AuthFault::WellKnownOnly) {
        parameters.extend(link(authority, head));
    }
    (
        status,
        [(
            "www-authenticate",
            format!("Bearer {}", parameters.join(", ")),
        )],
    )
        .into_response()
}

fn link(authority: &Authority, head: &Parts) -> Option<String> {
    if authority.has(AuthFault::NoResourceMetadata) {
        return None;
    }
    let endpoint = match head.uri.path() {
        _ if authority.has(AuthFault::DeadMetadataLink) => "/gone",
        "/mcp" => "/mcp",
        _ => "/sse",
    };
    let quote = if authority.has(AuthFault::UnquotedChallenge) {
        ""
    } else {
        "\""
    };
    Some(format!(
        "resource_metadata={quote}{}{RESOURCE_METADATA}{endpoint}{quote}",
        authority.origin
    ))
}
