//! The token endpoint.

use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::authority::{
    AccessToken, Authority, Consent, Parameters, ROBOT, ROBOT_SECRET, RefreshToken,
    SharedAuthority, in_json, mint, refuse,
};
use crate::faulty::script::AuthFault;
use crate::faulty::transport::headers;

const HOUR: u64 = 3600;

pub async fn issue(
    State(authority): SharedAuthority,
    headers: HeaderMap,
    body: String,
) -> Response {
    let request = Parameters::parse(&body);
    let robots = format!(
        "Basic {}",
        BASE64_STANDARD.encode(format!("{ROBOT}:{ROBOT_SECRET}"))
    );
    let client = match (
        headers::get(&headers, "authorization"),
        request.get("client_id"),
    ) {
        (Some(proof), _) if proof == robots => ROBOT,
        (None, Some(client)) if client != ROBOT => client,
        _ => {
            return in_json(
                StatusCode::UNAUTHORIZED,
                &json!({"error": "invalid_client"}),
            );
        }
    };
    if request.get("resource").is_none() {
        return refuse("invalid_target");
    }
    match request.get("grant_type") {
        Some("authorization_code") => redeem(&authority, client, &request),
        Some("refresh_token") => refresh(&authority, client, &request.text("refresh_token")),
        Some("client_credentials") if client == ROBOT => {
            let consent = Consent {
                client: client.to_owned(),
                scope: request.text("scope"),
                resource: request.text("resource"),
            };
            grant(&authority, consent, None)
        }
        _ => refuse("unsupported_grant_type"),
    }
}

fn redeem(authority: &Authority, client: &str, request: &Parameters) -> Response {
    let mut ledger = authority.ledger();
    let issued = ledger.codes.get_mut(&request.text("code"));
    let Some(code) = issued.filter(|code| code.consent.client == client) else {
        return refuse("invalid_grant");
    };
    if std::mem::replace(&mut code.is_used, true) && !authority.has(AuthFault::CodesLast) {
        ledger.revoke_all_of(client);
        return match authority.has(AuthFault::UsedCodeIs500) {
            true => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
            false => refuse("invalid_grant"),
        };
    }
    let is_proven = match (&code.challenge, request.get("code_verifier")) {
        (None, _) => true,
        (Some(_), None) => authority.has(AuthFault::VerifierIsOptional),
        (Some(challenge), Some(verifier)) => {
            authority.has(AuthFault::AnyVerifier)
                || (authority.has(AuthFault::ChallengeAsVerifier) && challenge == verifier)
                || *challenge == BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(verifier))
        }
    };
    if !is_proven {
        return refuse("invalid_grant");
    }
    let consent = code.consent.clone();
    drop(ledger);
    grant(authority, consent, Some(mint("refresh")))
}

fn refresh(authority: &Authority, client: &str, sent: &str) -> Response {
    let mut ledger = authority.ledger();
    let known = ledger.refresh_tokens.get(sent);
    let Some(token) = known.filter(|token| token.consent.client == client) else {
        return refuse("invalid_grant");
    };
    let consent = token.consent.clone();
    if let Some(successor) = &token.successor {
        let is_the_last = ledger
            .refresh_tokens
            .get(successor)
            .is_some_and(|next| next.successor.is_none());
        let is_forgiven = is_the_last && authority.has(AuthFault::ForgivesOneRefresh);
        if !is_forgiven && !authority.has(AuthFault::OldRefreshTokensLast) {
            ledger.revoke_all_of(client);
            return refuse("invalid_grant");
        }
    }
    let mut next = sent.to_owned();
    if !authority.has(AuthFault::RefreshNeverRotates)
        && let Some(token) = ledger.refresh_tokens.get_mut(sent)
    {
        next = token.successor.insert(mint("refresh")).clone();
    }
    drop(ledger);
    grant(authority, consent, Some(next))
}

/// A JWT is looked up as any other token is, so its signature need only be hard to guess.
fn mint_access_token(authority: &Authority, audience: &str) -> String {
    let with_jwts = [
        AuthFault::JwtTokens,
        AuthFault::OneAudienceOnly,
        AuthFault::TakesUnsignedJwts,
    ];
    if !with_jwts.into_iter().any(|fault| authority.has(fault)) {
        return mint("access");
    }
    let encode = |part: Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
    let header = encode(json!({"alg": "HS256"}));
    let claims = encode(json!({"aud": audience, "jti": mint("id")}));
    format!("{header}.{claims}.{}", mint("access"))
}

fn grant(authority: &Authority, mut consent: Consent, refresh_token: Option<String>) -> Response {
    if authority.has(AuthFault::OneAudienceOnly) {
        [consent.resource, _] = authority.resources();
    }
    let seconds = if authority.has(AuthFault::ShortLivedTokens) {
        2
    } else if authority.has(AuthFault::LongLivedTokens) {
        365 * 24 * HOUR
    } else {
        HOUR
    };
    let access_token = mint_access_token(authority, &consent.resource);
    let mut body = json!({
        "access_token": access_token,
        "token_type": "Bearer",
        "expires_in": seconds,
    });
    if !authority.has(AuthFault::SilentOnScope) {
        body["scope"] = consent.scope.as_str().into();
    }
    let mut ledger = authority.ledger();
    if let Some(token) = refresh_token {
        body["refresh_token"] = token.as_str().into();
        let issued = RefreshToken {
            consent: consent.clone(),
            successor: None,
        };
        ledger.refresh_tokens.insert(token, issued);
    }
    let issued = AccessToken {
        consent,
        expires: Instant::now() + Duration::from_secs(seconds),
        uses: 0,
    };
    ledger.access_tokens.insert(access_token, issued);
    in_json(StatusCode::OK, &body)
}
