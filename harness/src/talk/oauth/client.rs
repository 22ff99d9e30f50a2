//! Who the harness is to an authorization server.

use super::assertion::SigningKey;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Where a secret goes in a request for tokens.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum SecretPlace {
    #[serde(rename = "client_secret_basic")]
    Header,
    #[serde(rename = "client_secret_post")]
    Body,
}

/// It is a part of a saved sign-in, so the names of its fields are fixed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Client {
    pub id: String,
    pub(super) secret: Option<String>,
    /// As its registration says. Without one, both places are tried.
    #[serde(rename = "auth_method")]
    pub(super) secret_place: Option<SecretPlace>,
    #[serde(rename = "redirect_uri")]
    pub redirect: String,
    #[serde(skip)]
    pub(super) key: Option<Arc<SigningKey>>,
    /// It gets tokens in its own name, by the grant `client_credentials`.
    #[serde(skip)]
    pub(super) acts_alone: bool,
}

impl Client {
    /// Whether it has no way to prove who it is.
    pub fn is_public(&self) -> bool {
        self.secret.is_none() && self.key.is_none()
    }
}
