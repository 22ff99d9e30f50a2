//! What the `auth/` cases may use of a sign-in.
//!
//! A server may revoke all of a client's tokens when a code or a refresh token is used twice. So
//! the cases get a client of their own, and never that of a saved sign-in.

use super::challenge::Challenge;
use super::client::Client;
use super::obstacle::Obstacle;
use super::provider::Provider;
use super::scopes::Scopes;
use super::sign_in::SignIn;
use super::tokens::Tokens;

pub(crate) struct Trial<'a> {
    sign_in: &'a SignIn,
    pub provider: Provider,
    /// Those of the run's own requests. Nothing here spends or refreshes them.
    pub tokens_in_use: Tokens,
    /// Tokens that the run has replaced.
    pub old_tokens: Option<Tokens>,
    /// The challenges that asked one of the run's requests for more scope, for each such request.
    pub scope_demands: Vec<Vec<Challenge>>,
    /// The user's client, if it gets tokens in its own name.
    lone_client: Option<Client>,
}

impl<'a> Trial<'a> {
    /// None if the server has asked for no token.
    pub async fn of(sign_in: &'a SignIn) -> Option<Result<Self, Obstacle>> {
        let state = sign_in.state.lock().await;
        let held = state.held.as_ref()?;
        Some(state.provider.clone()?.map(|provider| Self {
            sign_in,
            provider,
            tokens_in_use: held.tokens.clone(),
            old_tokens: state.oldest.clone(),
            scope_demands: state.scope_demands.clone(),
            lone_client: held.client.acts_alone.then(|| held.client.clone()),
        }))
    }

    /// A client for the code flow. It is registered once, or again if `is_forgotten`.
    pub async fn client(&self, is_forgotten: bool) -> Result<Client, Obstacle> {
        let known = self.sign_in.state.lock().await.spare_client.clone();
        if let Some(client) = known.filter(|_| !is_forgotten) {
            return Ok(client);
        }
        let redirect = self.sign_in.options.redirect();
        let registered = self
            .provider
            .register(redirect, &self.provider.known_scopes)
            .await;
        let saved_id = self.sign_in.load()?.map(|saved| saved.client.id);
        let client = match (registered, self.sign_in.options.client()) {
            (Ok(client), _) | (Err(Obstacle::Refused(_)), Some(client)) => client,
            (Err(obstacle), _) => return Err(obstacle),
        };
        if Some(&client.id) == saved_id.as_ref() {
            let problem = "the only client is that of the saved sign-in, which this could spoil";
            return Err(Obstacle::Refused(problem.to_owned()));
        }
        self.sign_in.state.lock().await.spare_client = Some(client.clone());
        Ok(client)
    }

    /// Whether it is the client of `--oauth-client-id`, since none could be registered.
    pub fn is_users(&self, client: &Client) -> bool {
        self.sign_in.options.client_id.as_ref() == Some(&client.id)
    }

    /// Whether `--oauth-command` is there to fill in a page.
    pub fn has_command(&self) -> bool {
        !self.sign_in.options.command.is_empty()
    }

    /// A client with which the code flow has just worked, and the tokens that it got.
    pub async fn working_client(&self) -> Result<(Client, Tokens), Obstacle> {
        let Provider {
            scopes, resource, ..
        } = &self.provider;
        let was_known = self.sign_in.state.lock().await.spare_client.is_some();
        let mut client = self.client(false).await?;
        let mut tokens = self.provider.tokens(&client, scopes, resource).await;
        if was_known && matches!(tokens, Err(Obstacle::Refused(_))) {
            // A server that was started again may have forgotten the client.
            client = self.client(true).await?;
            tokens = self.provider.tokens(&client, scopes, resource).await;
        }
        Ok((client, tokens?))
    }

    /// New tokens, as the run's own were asked for.
    pub async fn plain_tokens(&self) -> Result<Tokens, Obstacle> {
        match &self.lone_client {
            Some(_) => {
                self.tokens(&self.provider.scopes, &self.provider.resource)
                    .await
            }
            None => Ok(self.working_client().await?.1),
        }
    }

    /// Call [`Self::plain_tokens`] first, to know that a refusal is one of `scopes` or `resource`.
    pub async fn tokens(&self, scopes: &Scopes, resource: &str) -> Result<Tokens, Obstacle> {
        let client = match &self.lone_client {
            Some(client) => client.clone(),
            None => self.client(false).await?,
        };
        self.provider.tokens(&client, scopes, resource).await
    }
}
