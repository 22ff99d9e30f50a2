//! Requests for tokens, and the whole of each flow that needs no person.

use super::authorization::CodeRequest;
use super::client::{Client, SecretPlace};
use super::obstacle::Obstacle;
use super::provider::Provider;
use super::scopes::Scopes;
use super::tokens::Tokens;
use super::web::{Answer, WebRequest, hide};
use oauth2::basic::BasicClient;
use oauth2::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, HttpRequest, HttpResponse,
    PkceCodeVerifier, RefreshToken, Scope, SyncHttpClient, TokenUrl,
};
use reqwest::header::AUTHORIZATION;
use std::cell::Cell;
use std::fmt;

const ASSERTION_TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";

#[derive(Clone, Copy)]
enum Grant<'a> {
    Code {
        code: &'a str,
        verifier: Option<&'a str>,
    },
    Refresh(&'a str),
    Credentials(&'a Scopes),
}

/// Takes the request that the `oauth2` crate has written. It is sent under our guard, and the
/// cases need its answer as it came.
#[derive(Default)]
struct Outbox(Cell<Option<HttpRequest>>);

impl SyncHttpClient for Outbox {
    type Error = fmt::Error;

    fn call(&self, request: HttpRequest) -> Result<HttpResponse, fmt::Error> {
        self.0.set(Some(request));
        Err(fmt::Error)
    }
}

impl Provider {
    /// Signs in with no person: as `known`, as the user's client, or as one that is registered now.
    pub(super) async fn sign_in(
        &self,
        known: Option<&Client>,
        scopes: &Scopes,
    ) -> Result<(Client, Tokens), Obstacle> {
        if self.options.stakes_something() {
            self.check_trust()?;
        }
        if let Some(client) = known {
            match self.tokens(client, scopes, &self.resource).await {
                Ok(tokens) => return Ok((client.clone(), tokens)),
                // A server that was started again may have forgotten the client.
                Err(Obstacle::Refused(_)) if self.options.client_id.is_none() => {}
                Err(obstacle) => return Err(obstacle),
            }
        }
        if let Some(client) = self.options.client() {
            return self.sign_in_as(client, scopes).await;
        }
        let client = self.register(self.options.redirect(), scopes).await?;
        let tokens = self.tokens(&client, scopes, &self.resource).await?;
        Ok((client, tokens))
    }

    /// In the client's own name if it can, and else by the code flow.
    async fn sign_in_as(
        &self,
        client: Client,
        scopes: &Scopes,
    ) -> Result<(Client, Tokens), Obstacle> {
        let mut refusal = None;
        if !client.is_public()
            && self.lists("grant_types_supported", "client_credentials") != Some(false)
        {
            let alone = Client {
                acts_alone: true,
                ..client.clone()
            };
            match self.tokens(&alone, scopes, &self.resource).await {
                Ok(tokens) => return Ok((alone, tokens)),
                Err(Obstacle::Refused(problem)) => refusal = Some(problem),
                Err(obstacle) => return Err(obstacle),
            }
        }
        match (self.tokens(&client, scopes, &self.resource).await, refusal) {
            (Ok(tokens), _) => Ok((client, tokens)),
            (Err(obstacle), None) => Err(obstacle),
            (Err(obstacle), Some(refusal)) => Err(Obstacle::Refused(format!(
                "with client credentials, {refusal}; by the code flow, {obstacle}"
            ))),
        }
    }

    pub(super) async fn tokens(
        &self,
        client: &Client,
        scopes: &Scopes,
        resource: &str,
    ) -> Result<Tokens, Obstacle> {
        if client.acts_alone {
            let answer = self
                .ask(client, Grant::Credentials(scopes), resource)
                .await?;
            return Tokens::in_answer(&answer);
        }
        let request = self.code_request(client, scopes, resource)?;
        let code = self.code(&request).await?;
        Tokens::in_answer(
            &self
                .redeem(client, &request, &code, Some(&request.verifier))
                .await?,
        )
    }

    /// Has the request approved, and checks that the answer belongs to it.
    pub async fn code(&self, request: &CodeRequest) -> Result<String, Obstacle> {
        let callback = self.approval(request).await?;
        if self.options.stakes_something() {
            self.check_iss(&callback)?;
        }
        let code = callback.code()?;
        if !request.is_answered_by(&callback) {
            let problem = "the redirect does not give back the `state` of the request";
            return Err(Obstacle::Barred(problem.to_owned()));
        }
        Ok(code.to_owned())
    }

    pub async fn redeem(
        &self,
        client: &Client,
        request: &CodeRequest,
        code: &str,
        verifier: Option<&str>,
    ) -> Result<Answer, Obstacle> {
        self.ask(client, Grant::Code { code, verifier }, &request.resource)
            .await
    }

    pub async fn refresh(&self, client: &Client, refresh_token: &str) -> Result<Answer, Obstacle> {
        self.ask(client, Grant::Refresh(refresh_token), &self.resource)
            .await
    }

    async fn ask(
        &self,
        client: &Client,
        grant: Grant<'_>,
        resource: &str,
    ) -> Result<Answer, Obstacle> {
        let takes = |method| self.lists("token_endpoint_auth_methods_supported", method);
        let place = client
            .secret_place
            .unwrap_or(match takes("client_secret_basic") {
                Some(false) => SecretPlace::Body,
                _ => SecretPlace::Header,
            });
        let answer = self
            .web
            .send(self.write(client, place, grant, resource)?)
            .await?;
        let may_be_misplaced = client.secret.is_some()
            && client.secret_place.is_none()
            && place == SecretPlace::Header
            && takes("client_secret_post") != Some(false)
            && matches!(answer.status, 400 | 401)
            && answer.error() != Some("invalid_grant");
        if may_be_misplaced {
            let again = self.write(client, SecretPlace::Body, grant, resource)?;
            let second = self.web.send(again).await?;
            if second.is_success() || second.error() == Some("invalid_grant") {
                return Ok(second);
            }
        }
        Ok(answer)
    }

    fn write(
        &self,
        client: &Client,
        place: SecretPlace,
        grant: Grant<'_>,
        resource: &str,
    ) -> Result<WebRequest, Obstacle> {
        let url = self.endpoint("token_endpoint")?;
        let unwritten =
            || Obstacle::Refused(format!("no request for a token can be sent to {url}"));
        let mut writer = BasicClient::new(ClientId::new(client.id.clone()))
            .set_token_uri(TokenUrl::from_url(url.clone()))
            .set_auth_type(match place {
                SecretPlace::Header => AuthType::BasicAuth,
                SecretPlace::Body => AuthType::RequestBody,
            });
        if let Some(secret) = &client.secret {
            writer = writer.set_client_secret(ClientSecret::new(secret.clone()));
        }
        let mut further = vec![("resource", resource.to_owned())];
        if let Some(key) = &client.key {
            let assertion = key
                .assertion(&client.id, &self.issuer)
                .ok_or_else(unwritten)?;
            further.push(("client_assertion_type", ASSERTION_TYPE.to_owned()));
            further.push(("client_assertion", assertion));
        }
        let outbox = Outbox::default();
        // Each ends with the outbox's error.
        let _ = match grant {
            Grant::Code { code, verifier } => {
                further.push(("redirect_uri", client.redirect.clone()));
                let mut request = writer.exchange_code(AuthorizationCode::new(code.to_owned()));
                if let Some(verifier) = verifier {
                    request = request.set_pkce_verifier(PkceCodeVerifier::new(verifier.to_owned()));
                }
                request.request(&outbox)
            }
            Grant::Refresh(token) => writer
                .exchange_refresh_token(&RefreshToken::new(token.to_owned()))
                .request(&outbox),
            Grant::Credentials(scopes) => writer
                .exchange_client_credentials()
                .add_scopes(scopes.names().map(|name| Scope::new(name.to_owned())))
                .request(&outbox),
        };
        let (head, form) = outbox.0.take().ok_or_else(unwritten)?.into_parts();
        // The secret is encoded twice there, which no search for its spellings would find.
        if let Some(Ok(proof)) = head.headers.get(AUTHORIZATION).map(|value| value.to_str()) {
            hide("client_secret", proof.trim_start_matches("Basic "));
        }
        let form = String::from_utf8_lossy(&form).into_owned();
        let body = oauth2::url::form_urlencoded::Serializer::for_suffix(form, 0)
            .extend_pairs(further)
            .finish();
        Ok(WebRequest {
            method: head.method,
            url,
            headers: head.headers,
            body: body.into_bytes(),
        })
    }
}
