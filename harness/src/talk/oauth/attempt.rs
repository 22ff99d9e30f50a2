//! One request to the MCP server, through as many tokens as it takes.
//!
//! ```text
//! loop {
//!     attempt.authorize(&mut headers).await;
//!     let mut response = send(&headers).await;
//!     if !attempt.is_worth_repeating(&mut response).await { return response; }
//! }
//! ```

use super::challenge::Challenge;
use super::sign_in::{Need, SignIn, refuses_new_token};
use reqwest::Response;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use std::fmt;
use std::sync::Arc;

/// A token that another request has just renewed may expire before this one gets its turn.
const MOST_RENEWALS: usize = 2;
const MOST_SCOPE_DEMANDS: usize = 3;
const MOST_DEMANDS_KEPT: usize = 20;

/// Why signing in did not help. It stands in the extensions of a 401 or 403.
#[derive(Clone, Debug)]
pub(crate) struct StillDenied(pub String);

impl fmt::Display for StillDenied {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

pub(crate) struct Attempt<'a> {
    sign_in: &'a Arc<SignIn>,
    /// The one that was sent last.
    token: Option<String>,
    renewals: usize,
    scope_demands: Vec<Challenge>,
    /// The request is meant to be forbidden, so no more scope is asked for.
    expects_403: bool,
}

impl<'a> Attempt<'a> {
    /// `expected` are the statuses that the sender takes for an answer.
    pub fn new(sign_in: &'a Arc<SignIn>, expected: &[u16]) -> Self {
        Self {
            sign_in,
            token: None,
            renewals: 0,
            scope_demands: Vec::new(),
            expects_403: expected.contains(&403) && !expected.contains(&401),
        }
    }

    pub async fn authorize(&mut self, headers: &mut HeaderMap) {
        self.token = self.sign_in.token().await;
        if let Some(token) = &self.token
            && let Ok(mut value) = HeaderValue::from_str(&format!("Bearer {token}"))
        {
            value.set_sensitive(true);
            headers.insert(AUTHORIZATION, value);
        }
    }

    /// Whether the request was denied, and there is a better token now.
    pub async fn is_worth_repeating(&mut self, response: &mut Response) -> bool {
        let status = response.status().as_u16();
        if !matches!(status, 401 | 403) {
            self.sign_in.note_acceptance().await;
            return false;
        }
        let challenge = Challenge::in_headers(response.headers());
        let is_about_scope =
            challenge.wants_more_scope() || (status == 403 && !challenge.scopes().is_empty());
        let outcome = match status {
            403 if self.expects_403 || !is_about_scope => return false,
            _ if is_about_scope && self.token.is_some() => self.widen(challenge).await,
            _ if self.renewals == MOST_RENEWALS => Err(refuses_new_token()),
            _ => {
                self.renewals += 1;
                self.sign_in
                    .renew(self.token.clone(), Need::Refused(challenge))
                    .await
            }
        };
        let Err(problem) = outcome else {
            return true;
        };
        response.extensions_mut().insert(StillDenied(problem));
        false
    }

    async fn widen(&mut self, challenge: Challenge) -> Result<(), String> {
        let scopes = challenge.scopes();
        self.scope_demands.push(challenge);
        {
            let kept = &mut self.sign_in.state.lock().await.scope_demands;
            if kept.len() < MOST_DEMANDS_KEPT {
                kept.push(self.scope_demands.clone());
            }
        }
        if scopes.is_empty() {
            return Err(
                "the server does not say which scope it wants; name it with --oauth-scope"
                    .to_owned(),
            );
        }
        if self.scope_demands.len() > MOST_SCOPE_DEMANDS {
            return Err("the server asks for more scope every time".to_owned());
        }
        self.sign_in
            .renew(self.token.clone(), Need::MoreScope(scopes))
            .await
    }
}
