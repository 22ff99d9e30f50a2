//! Signing in with a person, whose browser brings the answer to a port on loopback.

use super::authorization::{Callback, CodeRequest};
use super::client::Client;
use super::discovery::Advertised;
use super::obstacle::Obstacle;
use super::options::SignInOptions;
use super::provider::Provider;
use super::store::{Saved, Store};
use super::tokens::Tokens;
use super::web::{Web, bare};
use crate::base::error::{Error, Result};
use crate::talk::net;
use axum::extract::State;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse as _, Response};
use reqwest::Url;
use std::net::Ipv4Addr;
use std::sync::Arc;
use tokio::net::TcpListener;
use tokio::sync::mpsc;

/// A request for approval that waits for its answer.
pub(crate) struct Login {
    provider: Provider,
    client: Client,
    request: CodeRequest,
    /// The answers that the browser has brought.
    arrivals: mpsc::Receiver<Callback>,
}

#[derive(Clone)]
struct Reception {
    request: CodeRequest,
    redirect: Url,
    arrivals: mpsc::Sender<Callback>,
}

impl From<Obstacle> for Error {
    fn from(obstacle: Obstacle) -> Self {
        Self::server(format!("cannot sign in: {obstacle}"))
    }
}

impl Login {
    pub async fn begin(web: &Arc<Web>, options: SignInOptions, store: &Store) -> Result<Self> {
        // A sign-in that cannot be saved is not worth the user's time.
        drop(store.lock().await?);
        let advertised = Advertised::discover(web, web.knock(None).await?).await;
        if advertised.challenge.is_none()
            && !advertised.has_resource_metadata()
            && !advertised.has_server_metadata()
        {
            let problem = format!(
                "{} asks for no token, and has no OAuth metadata",
                bare(&web.server)
            );
            return Err(Error::server(problem));
        }
        let options = Arc::new(options);
        let provider = Provider::choose(&advertised, &options, None)?;
        provider.check_trust()?;
        let (listener, redirect) = listen(&options).await?;
        let client = match options.client() {
            Some(client) => client,
            None => {
                provider
                    .register(
                        options.redirect.as_deref().unwrap_or(redirect.as_str()),
                        &provider.scopes,
                    )
                    .await?
            }
        };
        let request = provider.code_request(&client, &provider.scopes, &provider.resource)?;
        web.check(&request.url).await?;
        web.check(&provider.endpoint("token_endpoint")?).await?;
        let (sender, arrivals) = mpsc::channel(1);
        if let Some(listener) = listener {
            let router = axum::Router::new().fallback(receive).with_state(Reception {
                request: request.clone(),
                redirect,
                arrivals: sender,
            });
            tokio::spawn(axum::serve(listener, router).into_future());
        }
        Ok(Self {
            provider,
            client,
            request,
            arrivals,
        })
    }

    /// What the person is to open.
    pub fn address(&self) -> &Url {
        &self.request.url
    }

    /// The answer that the browser brings. It never comes if the redirect leads elsewhere.
    pub async fn arrival(&mut self) -> Callback {
        match self.arrivals.recv().await {
            Some(callback) => callback,
            None => std::future::pending().await,
        }
    }

    /// The answer that `--oauth-command` gets, or a server that approves at once.
    pub async fn approval_without_browser(&self) -> Result<Callback> {
        Ok(self.provider.approval(&self.request).await?)
    }

    /// The answer in a pasted line, if that is the address at which the browser ended.
    pub fn pasted(&self, line: &str) -> Option<Callback> {
        let url = Url::parse(line.trim().trim_matches(['"', '\'', '<', '>'])).ok()?;
        let callback = Callback::of(&url);
        (callback.get("code").is_some() || callback.get("error").is_some()).then_some(callback)
    }

    /// Gets the tokens, and saves them once the server has taken them.
    pub async fn finish(self, callback: &Callback, store: &Store) -> Result<Tokens> {
        let Self {
            provider,
            client,
            request,
            ..
        } = self;
        if !request.is_answered_by(callback) {
            let problem = "that address answers another request, since its `state` differs";
            return Err(Obstacle::Barred(problem.to_owned()).into());
        }
        provider.check_iss(callback)?;
        let answer = provider
            .redeem(&client, &request, callback.code()?, Some(&request.verifier))
            .await?;
        let tokens = Tokens::in_answer(&answer)?;
        if let Ok(Some(challenge)) = provider.web.knock(Some(&tokens.access_token)).await {
            return Err(Error::server(format!(
                "the server refuses the new token with 401 `{}`, so it is not saved",
                challenge.text
            )));
        }
        let _lock = store.lock().await?;
        store.save(Saved {
            token_endpoint: provider.endpoint("token_endpoint")?.into(),
            issuer: provider.issuer,
            resource: provider.resource,
            scope: provider.scopes.to_string(),
            client,
            tokens: tokens.clone(),
        })?;
        Ok(tokens)
    }
}

/// A client that is registered now takes any free port. Nothing can listen at a redirect address
/// that is not on loopback, so that must be pasted.
async fn listen(options: &SignInOptions) -> Result<(Option<TcpListener>, Url)> {
    let mut redirect = Url::parse(options.redirect())
        .map_err(|error| Error::usage(format!("--oauth-redirect is no address: {error}")))?;
    if redirect.scheme() != "http" || !net::is_loopback(&redirect) {
        return Ok((None, redirect));
    }
    let is_fixed = options.client_id.is_some() || options.redirect.is_some();
    let port = if is_fixed {
        redirect.port_or_known_default().unwrap_or_default()
    } else {
        0
    };
    let host = net::ip_address(&redirect).filter(|address| address.is_loopback());
    let cannot = |error| Error::cannot(format!("listen at {}", options.redirect()), error);
    let listener = TcpListener::bind((host.unwrap_or(Ipv4Addr::LOCALHOST.into()), port))
        .await
        .map_err(cannot)?;
    let _ = redirect.set_port(Some(listener.local_addr().map_err(cannot)?.port()));
    Ok((Some(listener), redirect))
}

/// Any web page can send a request here, so only one with the right `state` counts.
async fn receive(State(reception): State<Reception>, uri: Uri) -> Response {
    let mut url = reception.redirect;
    url.set_query(uri.query());
    let callback = Callback::of(&url);
    let (status, text) = if uri.path() != url.path() || !reception.request.is_answered_by(&callback)
    {
        (
            StatusCode::BAD_REQUEST,
            "This is not the answer that mcp-conform is waiting for.\n",
        )
    } else {
        let _ = reception.arrivals.try_send(callback);
        (
            StatusCode::OK,
            "mcp-conform has the answer. Close this page, and look at the terminal.\n",
        )
    };
    (status, [(header::CACHE_CONTROL, "no-store")], text).into_response()
}
