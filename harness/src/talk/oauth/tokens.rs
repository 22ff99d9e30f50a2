//! The tokens that an authorization server hands out.

use super::obstacle::Obstacle;
use super::scopes::Scopes;
use super::web::Answer;
use crate::base::json::{self, Json};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use reqwest::header::HeaderValue;
use serde::{Deserialize, Serialize};
use std::time::SystemTime;

/// A token is renewed this long before its end, or after three quarters of a short life.
const MARGIN_SECONDS: f64 = 30.0;

/// They are a part of a saved sign-in, so the names of the fields are fixed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tokens {
    pub access_token: String,
    pub refresh_token: Option<String>,
    /// What was granted, where the response or the token says so.
    scope: Option<String>,
    /// In seconds since 1970.
    issued_at: f64,
    /// In seconds. None if neither the response nor the token says.
    pub expires_in: Option<f64>,
}

impl Tokens {
    /// It takes what clients commonly take, such as a number in quotes or no `token_type`.
    pub fn in_answer(answer: &Answer) -> Result<Self, Obstacle> {
        let refused = |why: String| Obstacle::Refused(format!("the request for a token got {why}"));
        let text = |name: &str| answer.json[name].as_str().filter(|text| !text.is_empty());
        let is_granted = answer.is_success() && answer.error().is_none();
        let access_token = match text("access_token") {
            Some(token) if is_granted && is_fit_to_send(token) => token,
            _ => return Err(refused(answer.describe_lack("access_token"))),
        };
        if text("token_type").is_some_and(|kind| kind.eq_ignore_ascii_case("dpop")) {
            return Err(refused(
                "a DPoP token, and only bearer tokens can be used".to_owned(),
            ));
        }
        let issued_at = now();
        let claims = claims_of(access_token).unwrap_or_default();
        let scope = [&answer.json["scope"], &claims["scope"], &claims["scp"]]
            .into_iter()
            .find_map(Json::as_str);
        let by_claims =
            seconds(&claims["exp"]).map(|end| end - seconds(&claims["iat"]).unwrap_or(issued_at));
        Ok(Self {
            access_token: access_token.to_owned(),
            refresh_token: text("refresh_token").map(str::to_owned),
            scope: scope.map(str::to_owned),
            issued_at,
            expires_in: seconds(&answer.json["expires_in"])
                .or(by_claims)
                .filter(|life| *life > 0.0),
        })
    }

    pub fn bearer(&self) -> String {
        format!("Bearer {}", self.access_token)
    }

    /// OAuth lets a server be silent only if it grants just what was `asked`.
    pub fn granted(&self, asked: &Scopes) -> Scopes {
        match &self.scope {
            Some(scope) => Scopes::parse(scope),
            None => asked.clone(),
        }
    }

    /// Negative once it has expired.
    pub fn seconds_left(&self) -> Option<f64> {
        Some(self.issued_at + self.expires_in? - now())
    }

    pub(super) fn is_near_its_end(&self) -> bool {
        let margin = self.expires_in.map(|life| (life / 4.0).min(MARGIN_SECONDS));
        margin.is_some() && self.seconds_left() < margin
    }
}

pub(super) fn is_fit_to_send(token: &str) -> bool {
    HeaderValue::from_str(token).is_ok()
}

fn now() -> f64 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs_f64()
}

fn seconds(value: &Json) -> Option<f64> {
    let number = match value {
        Json::Number(number) => number.as_f64(),
        other => other.as_str()?.trim().parse().ok()?,
    };
    number.is_finite().then_some(number)
}

/// What a token says of itself, if it is a JWT. The signature is not checked.
pub(crate) fn claims_of(token: &str) -> Option<Json> {
    let [_, claims, _] = token.split('.').collect::<Vec<_>>()[..] else {
        return None;
    };
    let bytes = URL_SAFE_NO_PAD.decode(claims.trim_end_matches('=')).ok()?;
    json::parse(bytes.as_slice())
        .ok()
        .filter(|claims| claims.as_object().is_some())
}
