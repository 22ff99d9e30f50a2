//! What the user has said about signing in.

use super::assertion::SigningKey;
use super::client::Client;
use super::scopes::Scopes;
use std::sync::Arc;
use std::time::Duration;

/// Nothing listens there, except during `login` with a client that is already registered.
const DEFAULT_REDIRECT: &str = "http://127.0.0.1:8976/callback";

#[derive(Clone, Default)]
pub(crate) struct SignInOptions {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    pub client_key: Option<Arc<SigningKey>>,
    /// In place of those that the server names.
    pub scopes: Option<Scopes>,
    /// The one authorization server that may be used.
    pub issuer: Option<String>,
    pub redirect: Option<String>,
    /// It takes the address of a page, and prints the redirect with which that page ends.
    pub command: Vec<String>,
    pub command_timeout: Duration,
}

impl SignInOptions {
    pub fn redirect(&self) -> &str {
        self.redirect.as_deref().unwrap_or(DEFAULT_REDIRECT)
    }

    /// The client that is already registered, if there is one.
    pub(super) fn client(&self) -> Option<Client> {
        Some(Client {
            id: self.client_id.clone()?,
            secret: self.client_secret.clone(),
            key: self.client_key.clone(),
            redirect: self.redirect().to_owned(),
            ..Client::default()
        })
    }

    /// Whether signing in shows a secret of the user's, or acts in the user's name.
    pub(super) fn stakes_something(&self) -> bool {
        self.client_secret.is_some() || self.client_key.is_some() || !self.command.is_empty()
    }
}
