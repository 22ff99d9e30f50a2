//! Keeping a token at hand for the length of a run.

use super::challenge::Challenge;
use super::client::Client;
use super::discovery::Advertised;
use super::obstacle::Obstacle;
use super::options::SignInOptions;
use super::provider::Provider;
use super::scopes::Scopes;
use super::store::{Saved, Store};
use super::tokens::Tokens;
use super::web::{Web, bare};
use crate::base::shell::ShellLine;
use crate::talk::record::Record;
use std::sync::Arc;
use tokio::sync::Mutex;

/// After this many renewals with no request let through, a run tries no more.
const MOST_VAIN_RENEWALS: usize = 3;
/// A server could ask for a new scope every time.
const MOST_WIDENINGS: usize = 50;

/// The tokens in use, and how they were got.
#[derive(Clone)]
pub(super) struct Held {
    /// Where they are refreshed.
    provider: Provider,
    pub client: Client,
    pub tokens: Tokens,
    /// What was asked for.
    pub scopes: Scopes,
    /// They are those of the file, which must get their successors.
    pub is_saved: bool,
    has_tried_early_renewal: bool,
}

impl Held {
    fn to_saved(&self) -> Saved {
        let provider = &self.provider;
        Saved {
            issuer: provider.issuer.clone(),
            token_endpoint: provider.metadata["token_endpoint"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            resource: provider.resource.clone(),
            scope: self.scopes.to_string(),
            client: self.client.clone(),
            tokens: self.tokens.clone(),
        }
    }
}

/// Why the token in use must be replaced.
#[derive(Clone)]
pub(super) enum Need {
    /// It is about to expire.
    Early,
    /// It got 401, or there was none.
    Refused(Challenge),
    MoreScope(Scopes),
}

#[derive(Default)]
pub(super) struct State {
    /// None until the server has been asked how to sign in.
    pub provider: Option<Result<Provider, Obstacle>>,
    pub held: Option<Held>,
    /// The first tokens that were replaced.
    pub oldest: Option<Tokens>,
    /// The challenges that asked one request for more scope, for each such request.
    pub scope_demands: Vec<Vec<Challenge>>,
    /// The client that the `auth/` cases have registered.
    pub spare_client: Option<Client>,
    has_begun: bool,
    vain_renewals: usize,
    last_problem: Option<String>,
    /// Each set of scopes that was asked for in vain, with the reason.
    denied_scopes: Vec<(Scopes, String)>,
    widenings: usize,
}

pub(crate) struct SignIn {
    web: Arc<Web>,
    pub(super) options: Arc<SignInOptions>,
    pub(super) store: Option<Store>,
    pub(super) state: Mutex<State>,
}

impl SignIn {
    pub fn new(web: Arc<Web>, options: SignInOptions, store: Option<Store>) -> Arc<Self> {
        Arc::new(Self {
            web,
            options: Arc::new(options),
            store,
            state: Mutex::default(),
        })
    }

    /// Signs in, unless that has been done or the server asks for nothing.
    pub async fn begin(&self, record: Option<&Record>) -> Result<(), String> {
        self.web.note_in(record);
        let mut state = self.state.lock().await;
        if state.has_begun {
            return Ok(());
        }
        // A server that cannot be reached is for the session to report.
        let Ok(challenge) = self.web.knock(None).await else {
            return Ok(());
        };
        let outcome = self.start(&mut state, challenge).await;
        outcome.map_err(|obstacle| format!("cannot sign in: {}", self.explain(&obstacle, None)))
    }

    /// Waits for a renewal that is under way, since its tokens may still have to be saved.
    pub async fn finish(&self) {
        drop(self.state.lock().await);
    }

    async fn start(&self, state: &mut State, challenge: Option<Challenge>) -> Result<(), Obstacle> {
        let advertised = Advertised::discover(&self.web, challenge).await;
        let saved = self.load()?.filter(|saved| self.suits(saved, &advertised));
        let preferred = saved.as_ref().map(|saved| saved.issuer.as_str());
        let provider = Provider::choose(&advertised, &self.options, preferred);
        if let Some(saved) = saved {
            state.held = Some(self.held_from(saved));
        } else if advertised.challenge.is_some() || advertised.has_resource_metadata() {
            let provider = provider.as_ref().map_err(Obstacle::clone)?;
            state.held = Some(sign_in_anew(provider, None, &provider.scopes).await?);
        } else {
            state.has_begun = true;
            return Ok(());
        }
        state.provider = Some(provider);
        state.has_begun = true;
        Ok(())
    }

    pub(super) fn load(&self) -> Result<Option<Saved>, Obstacle> {
        let loaded = self.store.as_ref().map_or(Ok(None), Store::load);
        loaded.map_err(|error| Obstacle::Barred(error.to_string()))
    }

    /// Whether a saved sign-in is what the options ask for, from an issuer that the server names.
    fn suits(&self, saved: &Saved, advertised: &Advertised) -> bool {
        let options = &self.options;
        let mut issuers = advertised.issuers.iter();
        let is_wanted =
            |wanted: &String| wanted.trim_end_matches('/') == saved.issuer.trim_end_matches('/');
        issuers.any(|issuer| issuer.is_implied || issuer.goes_by(&saved.issuer))
            && options.issuer.as_ref().is_none_or(is_wanted)
            && options
                .client_id
                .as_ref()
                .is_none_or(|id| *id == saved.client.id)
            && options
                .scopes
                .as_ref()
                .is_none_or(|scopes| Scopes::parse(&saved.scope).covers(scopes))
    }

    fn held_from(&self, saved: Saved) -> Held {
        let Saved {
            issuer,
            token_endpoint,
            resource,
            mut client,
            ..
        } = saved;
        client.key.clone_from(&self.options.client_key);
        if self.options.client_secret.is_some() {
            client.secret.clone_from(&self.options.client_secret);
        }
        Held {
            provider: Provider::of_saved(
                &self.web,
                &self.options,
                &issuer,
                &token_endpoint,
                &resource,
            ),
            client,
            tokens: saved.tokens,
            scopes: Scopes::parse(&saved.scope),
            is_saved: true,
            has_tried_early_renewal: false,
        }
    }

    /// The access token for the next request. None while the server has asked for none.
    pub async fn token(self: &Arc<Self>) -> Option<String> {
        let (token, is_due) = {
            let mut state = self.state.lock().await;
            let held = state.held.as_mut()?;
            let is_due = held.tokens.is_near_its_end() && !held.has_tried_early_renewal;
            held.has_tried_early_renewal |= is_due;
            (held.tokens.access_token.clone(), is_due)
        };
        // If that fails, the old token is tried, and the refusal of that says why.
        if is_due && self.renew(Some(token.clone()), Need::Early).await.is_ok() {
            let state = self.state.lock().await;
            return Some(state.held.as_ref()?.tokens.access_token.clone());
        }
        Some(token)
    }

    pub(super) async fn note_acceptance(&self) {
        let mut state = self.state.lock().await;
        state.vain_renewals = 0;
        state.last_problem = None;
    }

    /// Replaces `old`, unless another request has done so. It runs on a task of its own: a request
    /// may be given up at any time, and a refresh token that is spent must have its successor saved.
    pub(super) async fn renew(
        self: &Arc<Self>,
        old: Option<String>,
        need: Need,
    ) -> Result<(), String> {
        let sign_in = Arc::clone(self);
        let renewal = tokio::spawn(async move {
            let mut state = sign_in.state.lock().await;
            let current = state.held.as_ref().map(|held| &held.tokens.access_token);
            match need {
                _ if current != old.as_ref() => Ok(()),
                Need::MoreScope(scopes) => sign_in.widen(&mut state, &scopes).await,
                Need::Early => sign_in.replace(&mut state, None).await,
                Need::Refused(challenge) => sign_in.replace(&mut state, Some(challenge)).await,
            }
        });
        renewal.await.unwrap_or_else(|error| Err(error.to_string()))
    }

    async fn replace(&self, state: &mut State, challenge: Option<Challenge>) -> Result<(), String> {
        if state.vain_renewals >= MOST_VAIN_RENEWALS {
            return Err(state.last_problem.clone().unwrap_or_else(refuses_new_token));
        }
        state.vain_renewals += usize::from(challenge.is_some());
        let outcome = match state.held.clone() {
            Some(old) => self.succeed(state, old).await,
            None => self.start(state, challenge).await,
        };
        let outcome = outcome
            .map_err(|obstacle| format!("cannot sign in again: {}", self.explain(&obstacle, None)));
        state.last_problem = outcome.clone().err();
        outcome
    }

    /// By its refresh token, or else from the start.
    async fn succeed(&self, state: &mut State, mut old: Held) -> Result<(), Obstacle> {
        state.oldest.get_or_insert_with(|| old.tokens.clone());
        let _lock = self.lock_if_saved(&old).await?;
        if old.is_saved
            && let Some(saved) = self.load()?
            && saved.tokens.access_token != old.tokens.access_token
        {
            // Another run has renewed it.
            old = self.held_from(saved);
            state.held = Some(old.clone());
            if !old.tokens.is_near_its_end() {
                return Ok(());
            }
        }
        let new = match refreshed(&old).await {
            Ok(new) => new,
            Err(Obstacle::Refused(refusal)) => {
                let signed_in = self.sign_in_again(state, &old, &old.scopes).await;
                signed_in.map_err(|obstacle| match obstacle {
                    Obstacle::NeedsPerson(page) => {
                        Obstacle::NeedsPerson(format!("{refusal}, and {page}"))
                    }
                    other => other,
                })?
            }
            Err(obstacle) => return Err(obstacle),
        };
        self.hold(state, new)
    }

    async fn widen(&self, state: &mut State, more: &Scopes) -> Result<(), String> {
        let Some(old) = state.held.clone() else {
            return Err("the server asks for more scope, but has not asked for a token".to_owned());
        };
        if old.scopes.covers(more) || state.widenings >= MOST_WIDENINGS {
            return Err(format!(
                "a token that was asked for with the scope `{more}` is not enough"
            ));
        }
        if let Some((_, problem)) = state
            .denied_scopes
            .iter()
            .find(|(denied, _)| denied == more)
        {
            return Err(problem.clone());
        }
        state.widenings += 1;
        let scopes = old.scopes.union(more);
        let widened = async {
            let _lock = self.lock_if_saved(&old).await?;
            let new = self.sign_in_again(state, &old, &scopes).await?;
            self.hold(state, new)
        };
        let Err(obstacle) = widened.await else {
            return Ok(());
        };
        let problem = format!(
            "cannot get the scope `{more}`: {}",
            self.explain(&obstacle, Some(&scopes))
        );
        state.denied_scopes.push((more.clone(), problem.clone()));
        Err(problem)
    }

    async fn sign_in_again(
        &self,
        state: &State,
        old: &Held,
        scopes: &Scopes,
    ) -> Result<Held, Obstacle> {
        let provider = match &state.provider {
            Some(Ok(provider)) => provider,
            Some(Err(obstacle)) => return Err(obstacle.clone()),
            None => &old.provider,
        };
        // The saved client's secret is for the endpoint that it was saved with.
        let is_same_place =
            provider.metadata["token_endpoint"] == old.provider.metadata["token_endpoint"];
        let mut new = sign_in_anew(provider, is_same_place.then_some(&old.client), scopes).await?;
        // A server may end a client's earlier grant, so the file must follow its client.
        new.is_saved = old.is_saved && new.client.id == old.client.id && !new.client.acts_alone;
        Ok(new)
    }

    async fn lock_if_saved(&self, held: &Held) -> Result<Option<std::fs::File>, Obstacle> {
        match &self.store {
            Some(store) if held.is_saved => {
                let locked = store.lock().await;
                locked
                    .map(Some)
                    .map_err(|error| Obstacle::Barred(error.to_string()))
            }
            _ => Ok(None),
        }
    }

    fn hold(&self, state: &mut State, new: Held) -> Result<(), Obstacle> {
        let held = state.held.insert(new);
        match &self.store {
            Some(store) if held.is_saved => store
                .save(held.to_saved())
                .map_err(|error| Obstacle::Barred(error.to_string())),
            _ => Ok(()),
        }
    }

    fn explain(&self, obstacle: &Obstacle, scopes: Option<&Scopes>) -> String {
        if !matches!(obstacle, Obstacle::NeedsPerson(_)) {
            return obstacle.to_string();
        }
        // The address is given whole, since a sign-in is saved for its query too.
        let server = &self.web.server;
        let mut line = ShellLine::new("login");
        line.word("--url");
        match server.query() {
            Some(_) => line.word(server.as_str()),
            None => line.word(bare(server).as_ref()),
        }
        line.option("--oauth-client-id", &self.options.client_id);
        line.option("--oauth-scope", scopes.or(self.options.scopes.as_ref()));
        let command = line.into_text();
        format!("{obstacle}; run `{command}` first, or give --oauth-command")
    }
}

pub(super) fn refuses_new_token() -> String {
    "the server refuses a token that its authorization server has just issued for it".to_owned()
}

async fn sign_in_anew(
    provider: &Provider,
    known: Option<&Client>,
    scopes: &Scopes,
) -> Result<Held, Obstacle> {
    let (client, tokens) = provider.sign_in(known, scopes).await?;
    Ok(Held {
        provider: provider.clone(),
        client,
        tokens,
        scopes: scopes.clone(),
        is_saved: false,
        has_tried_early_renewal: false,
    })
}

async fn refreshed(old: &Held) -> Result<Held, Obstacle> {
    let Some(refresh_token) = &old.tokens.refresh_token else {
        return Err(Obstacle::Refused("there is no refresh token".to_owned()));
    };
    let answer = old.provider.refresh(&old.client, refresh_token).await?;
    let mut tokens = Tokens::in_answer(&answer)
        .map_err(|_| Obstacle::Refused(format!("the refresh token got {}", answer.describe())))?;
    // A server that does not rotate it need not send it again.
    tokens
        .refresh_token
        .get_or_insert_with(|| refresh_token.clone());
    Ok(Held {
        tokens,
        has_tried_early_renewal: false,
        ..old.clone()
    })
}
