//! How the server is protected, and what each kind of case needs to know of that.

use super::gate::{Credentials, Treatment};
use crate::base::secrets::looks_secret;
use crate::drive::probes::probe::{Probe, Stop, skip};
use crate::model::outcome::{Skip, SkipCause};
use crate::model::revision::Revision;
use crate::talk::oauth::{Advertised, Challenge, Obstacle, Protection, Trial};
use crate::talk::session::{Cause, Failure, Reply};
use crate::talk::wire::HttpEndpoint;
use std::cell::RefCell;

const AUTHORIZATION: &str = "authorization";

pub(super) struct Guarded<'a> {
    pub endpoint: &'a HttpEndpoint,
    pub protection: &'a Protection,
    pub advertised: &'a Advertised,
    pub revision: Revision,
    /// It takes OAuth tokens, in a revision that has rules for them. Any other server has a scheme
    /// of its own, which MCP allows.
    pub is_oauth: bool,
    trial: Option<Result<Trial<'a>, Obstacle>>,
}

impl<'a> Guarded<'a> {
    pub async fn new(
        endpoint: &'a HttpEndpoint,
        protection: &'a Protection,
        revision: Revision,
    ) -> Self {
        let trial = match &endpoint.sign_in {
            Some(sign_in) => Trial::of(sign_in).await,
            None => None,
        };
        let advertised = &protection.advertised;
        let is_oauth = match revision {
            Revision::V2024_11_05 => false,
            Revision::V2025_03_26 if advertised.has_server_metadata() => true,
            _ => trial.is_some() || advertised.has_resource_metadata(),
        };
        Self {
            endpoint,
            protection,
            advertised,
            revision,
            is_oauth,
            trial,
        }
    }

    pub fn needs_credentials(&self) -> Result<(), Stop> {
        let has_token = self.endpoint.sign_in.is_none() || self.trial.is_some();
        if self.protection.credentials.is_empty() || !has_token {
            return skip("the server asks for no token");
        }
        Ok(())
    }

    pub fn has_key_in_authorization(&self) -> bool {
        let mut names = self.protection.credentials.iter();
        self.endpoint.sign_in.is_none()
            && names.any(|name| name.eq_ignore_ascii_case(AUTHORIZATION))
    }

    pub fn needs_oauth(&self) -> Result<(), Stop> {
        if self.is_oauth {
            return Ok(());
        }
        skip("the server advertises no OAuth")
    }

    pub fn trial(&self) -> Result<&Trial<'a>, Stop> {
        self.needs_oauth()?;
        match &self.trial {
            Some(trial) => Ok(trial.as_ref().map_err(Obstacle::clone)?),
            None => Err(lacks_tokens("it needs --oauth")),
        }
    }

    /// The headers that a request is let in by, with their values.
    pub async fn credentials(&self) -> Vec<(String, String)> {
        if let Some(sign_in) = &self.endpoint.sign_in {
            let token = sign_in.token().await;
            return Vec::from_iter(
                token.map(|token| (AUTHORIZATION.to_owned(), format!("Bearer {token}"))),
            );
        }
        let mut headers = self.endpoint.headers.clone();
        headers.retain(|(name, _)| self.protection.credentials.contains(name));
        headers
    }

    pub fn nothing(&self) -> Credentials {
        Credentials::without(&self.protection.credentials)
    }
}

fn lacks_tokens(reason: impl Into<String>) -> Stop {
    Stop::Skip(Skip::because(SkipCause::NoNewTokens, reason))
}

/// An authorization server that is out of reach leaves a case unjudged. One that does not play
/// along leaves it with nothing to test.
impl From<Obstacle> for Stop {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::Unreachable(problem) => Self::Failed(Failure::new(Cause::Busy, problem)),
            Obstacle::NeedsPerson(problem) => {
                lacks_tokens(format!("{problem}; --oauth-command could fill it in"))
            }
            Obstacle::Barred(problem) | Obstacle::Refused(problem) => {
                Self::Skip(Skip::new(problem))
            }
        }
    }
}

pub(super) fn challenge_of(reply: &Reply) -> Challenge {
    let headers = reply.http.iter().flat_map(|head| &head.headers);
    let values = headers.filter(|(name, _)| name == "www-authenticate");
    Challenge::parse(
        values
            .map(|(_, value)| value.as_str())
            .collect::<Vec<_>>()
            .join(", "),
    )
}

/// The sets of headers that may be what lets a request in, the likeliest first.
fn candidates(endpoint: &HttpEndpoint) -> Vec<Vec<String>> {
    let all: Vec<String> = endpoint
        .headers
        .iter()
        .map(|(name, _)| name.clone())
        .collect();
    let those = |keep: fn(&str) -> bool| {
        all.iter()
            .filter(|name| keep(name))
            .cloned()
            .collect::<Vec<_>>()
    };
    let mut sets = vec![
        those(|name| name.eq_ignore_ascii_case(AUTHORIZATION)),
        those(looks_secret),
    ];
    if endpoint.sign_in.is_some() {
        sets[0].push(AUTHORIZATION.to_owned());
        sets[1].push(AUTHORIZATION.to_owned());
    } else if sets[1].is_empty() {
        sets.push(all);
    }
    sets.retain(|set| !set.is_empty());
    sets.dedup();
    sets
}

impl Probe<'_> {
    pub(super) async fn find_protection(
        &mut self,
        endpoint: &HttpEndpoint,
    ) -> Result<Protection, Stop> {
        let candidates = candidates(endpoint);
        let mut denial = None;
        for names in &candidates {
            denial = self
                .first_denial(&Credentials::without(names))
                .await?
                .map(|reply| (names, reply));
            if denial.is_some() {
                break;
            }
        }
        let mut credentials = match &denial {
            Some((names, _)) => (*names).clone(),
            // Nothing is denied. A header such as `X-Tenant` is then no credential.
            None => candidates.last().cloned().unwrap_or_default(),
        };
        credentials.retain(|name| denial.is_some() || looks_secret(name));
        let challenge = denial.and_then(|(_, reply)| {
            let challenge = challenge_of(&reply);
            (reply.status() == Some(401) || challenge.is_bearer()).then_some(challenge)
        });
        let web = endpoint.web(&credentials, self.session.timeout());
        web.note_in(self.server.options.record.as_ref());
        let advertised = tokio::select! {
            advertised = Advertised::discover(&web, challenge) => advertised,
            () = self.server.options.interrupt.wait() => return Err(Failure::interrupted().into()),
        };
        Ok(Protection {
            credentials,
            advertised,
            findings: RefCell::default(),
        })
    }

    async fn first_denial(&mut self, credentials: &Credentials) -> Result<Option<Reply>, Stop> {
        let mut odd = None;
        for form in self.main_forms() {
            match self.try_form(&form, credentials).await? {
                (Treatment::Unauthorized, reply) => return Ok(Some(reply)),
                (Treatment::OtherRefusal, reply) => odd = odd.or(Some(reply)),
                (Treatment::Served | Treatment::Untold, _) => {}
            }
        }
        Ok(odd)
    }
}
