//! The options that say how to sign in.

use super::merge::either;
use std::path::PathBuf;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Signing in")]
pub(crate) struct OauthArgs {
    /// Sign in with no person: by what `login` saved, client credentials or an instant approval.
    /// Each option below implies it
    #[arg(long = "oauth")]
    pub is_on: bool,
    /// A client that is already registered [default: register one]
    #[arg(long = "oauth-client-id", value_name = "ID")]
    pub client_id: Option<String>,
    /// That client's secret; ${env.NAME} is expanded
    #[arg(
        long = "oauth-client-secret",
        value_name = "SECRET",
        allow_hyphen_values = true
    )]
    pub client_secret: Option<String>,
    /// That client's private key, RSA or P-256 in PEM, in place of a secret
    #[arg(long = "oauth-client-key", value_name = "FILE", hide_short_help = true)]
    pub client_key: Option<PathBuf>,
    /// The scopes to ask for first. Repeatable [default: those that the server names]
    #[arg(long = "oauth-scope", value_name = "SCOPE")]
    pub scope: Vec<String>,
    /// Use this authorization server alone, so that a secret can go to no other
    #[arg(long = "oauth-issuer", value_name = "URL", hide_short_help = true)]
    pub issuer: Option<String>,
    /// The client's redirect address [default: http://127.0.0.1:8976/callback]
    #[arg(long = "oauth-redirect", value_name = "URL", hide_short_help = true)]
    pub redirect: Option<String>,
    /// Gets the address of a sign-in page as its last argument, and prints the final redirect
    #[arg(long = "oauth-command", value_name = "COMMAND", hide_short_help = true)]
    pub approver: Option<String>,
}

impl OauthArgs {
    pub fn is_wanted(&self) -> bool {
        let texts = [
            &self.client_id,
            &self.client_secret,
            &self.issuer,
            &self.redirect,
            &self.approver,
        ];
        self.is_on
            || self.client_key.is_some()
            || !self.scope.is_empty()
            || texts.iter().any(|text| text.is_some())
    }

    /// These options, with those of `fallback` where they say nothing.
    pub fn or(self, mut fallback: Self) -> Self {
        // A secret belongs to its client, and a client has one way to prove who it is.
        let is_other_client = self.client_id.is_some()
            && fallback.client_id.is_some()
            && self.client_id != fallback.client_id;
        if is_other_client || self.client_secret.is_some() || self.client_key.is_some() {
            fallback.client_secret = None;
            fallback.client_key = None;
        }
        Self {
            is_on: self.is_on || fallback.is_on,
            client_id: self.client_id.or(fallback.client_id),
            client_secret: self.client_secret.or(fallback.client_secret),
            client_key: self.client_key.or(fallback.client_key),
            scope: either(self.scope, fallback.scope),
            issuer: self.issuer.or(fallback.issuer),
            redirect: self.redirect.or(fallback.redirect),
            approver: self.approver.or(fallback.approver),
        }
    }
}
