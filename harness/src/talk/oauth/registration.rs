//! Dynamic client registration (RFC 7591).

use super::client::{Client, SecretPlace};
use super::obstacle::Obstacle;
use super::provider::{BY_HEADER, Provider};
use super::scopes::Scopes;
use super::web::{Answer, WebRequest};
use crate::base::json::{Json, json};

const AUTH_METHOD: &str = "token_endpoint_auth_method";

impl Provider {
    /// A new client that may ask for `scopes`. It is a public one, if the server takes those.
    pub async fn register(&self, redirect: &str, scopes: &Scopes) -> Result<Client, Obstacle> {
        if self.metadata["registration_endpoint"].is_null() {
            return Err(Obstacle::Refused(format!(
                "{} does not register clients; name one with --oauth-client-id",
                self.issuer
            )));
        }
        let url = self.endpoint("registration_endpoint")?;
        let mut first_refusal = None;
        for request in self.registrations(redirect, scopes) {
            let answer = self.web.send(WebRequest::post_json(&url, &request)).await?;
            if let Some(client) = client_in(&answer, redirect) {
                return Ok(client);
            }
            first_refusal.get_or_insert(answer.describe_lack("client_id"));
            if !matches!(answer.status, 400 | 422) || answer.error() == Some("invalid_redirect_uri")
            {
                break;
            }
        }
        let refusal = first_refusal.unwrap_or_default();
        Err(Obstacle::Refused(match &self.guess {
            Some(guess) => {
                format!("{guess}; registering a client at {url} got {refusal}; {BY_HEADER}")
            }
            None => format!("registering a client got {refusal}; name one with --oauth-client-id"),
        }))
    }

    /// The best request first. Some servers need a client's scopes to be registered, and others
    /// refuse those that they do not list.
    fn registrations(&self, redirect: &str, scopes: &Scopes) -> Vec<Json> {
        let mut grants = vec!["authorization_code"];
        if self.lists("grant_types_supported", "refresh_token") != Some(false) {
            grants.push("refresh_token");
        }
        let takes_post = self.lists(
            "token_endpoint_auth_methods_supported",
            "client_secret_post",
        );
        let with_secret = match takes_post {
            Some(true) => "client_secret_post",
            _ => "client_secret_basic",
        };
        let scopes = self.with_offline_access(&scopes.union(&self.known_scopes));
        let mut requests = Vec::new();
        for method in ["none", with_secret] {
            let request = json!({
                "client_name": "mcp-conform",
                "application_type": "native",
                "redirect_uris": [redirect],
                "response_types": ["code"],
                "grant_types": grants.clone(),
                (AUTH_METHOD): method
            });
            if !scopes.is_empty() {
                let mut with_scope = request.clone();
                with_scope.set("scope", scopes.to_string());
                requests.push(with_scope);
            }
            requests.push(request);
        }
        requests
    }

    /// OpenID providers give a refresh token only for this scope. Asked for alone, it would take
    /// the place of the server's default scopes.
    pub(super) fn with_offline_access(&self, scopes: &Scopes) -> Scopes {
        if scopes.is_empty() || self.lists("scopes_supported", "offline_access") != Some(true) {
            return scopes.clone();
        }
        scopes.union(&Scopes::parse("offline_access"))
    }
}

fn client_in(answer: &Answer, redirect: &str) -> Option<Client> {
    let id = answer.json["client_id"]
        .as_str()
        .filter(|_| answer.is_success())?;
    let method = answer.json[AUTH_METHOD].as_str();
    let secret = answer.json["client_secret"].as_str();
    let secret = secret.filter(|secret| !secret.is_empty() && method != Some("none"));
    Some(Client {
        id: id.to_owned(),
        secret: secret.map(str::to_owned),
        secret_place: match method {
            Some("client_secret_basic") => Some(SecretPlace::Header),
            Some("client_secret_post") => Some(SecretPlace::Body),
            _ => None,
        },
        redirect: redirect.to_owned(),
        ..Client::default()
    })
}
