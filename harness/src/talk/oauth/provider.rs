//! The authorization server in use, and the resource for which it is asked.

use super::discovery::{Advertised, NamedIssuer, ResourceMatch, at_path, web_address};
use super::guard;
use super::obstacle::Obstacle;
use super::options::SignInOptions;
use super::scopes::Scopes;
use super::web::{Web, bare};
use crate::base::json::{Json, json};
use crate::base::text;
use reqwest::Url;
use std::sync::Arc;

const MOST_NAMES_SHOWN: usize = 4;
/// The way on, where the metadata is too broken to sign in by.
pub(super) const BY_HEADER: &str =
    "give a key or token with --header, and the auth/ cases will judge the metadata";

#[derive(Clone)]
pub(crate) struct Provider {
    pub(super) web: Arc<Web>,
    pub(super) options: Arc<SignInOptions>,
    /// As its metadata says.
    pub issuer: String,
    /// Without metadata, it holds the endpoints that 2025-03-26 fixes.
    pub metadata: Json,
    pub resource: String,
    /// What is asked for first.
    pub scopes: Scopes,
    /// Those and all others that the MCP server names.
    pub known_scopes: Scopes,
    /// The endpoints are guessed. It says where no metadata was found.
    pub(super) guess: Option<String>,
    /// Why a client must not trust it with anything.
    doubt: Option<String>,
}

impl Provider {
    /// The one of `--oauth-issuer`, or else `preferred`, or else the first that has metadata.
    pub(super) fn choose(
        advertised: &Advertised,
        options: &Arc<SignInOptions>,
        preferred: Option<&str>,
    ) -> Result<Self, Obstacle> {
        let issuers = &advertised.issuers;
        let named = |name: &str| issuers.iter().find(|issuer| issuer.goes_by(name));
        let chosen = match &options.issuer {
            Some(wanted) => named(wanted),
            None => preferred
                .and_then(named)
                .or_else(|| {
                    issuers
                        .iter()
                        .find(|issuer| issuer.metadata.found.is_some())
                })
                .or(issuers.first()),
        };
        let Some(chosen) = chosen else {
            let names = text::list(issuers.iter().map(|issuer| &issuer.name), MOST_NAMES_SHOWN);
            return Err(Obstacle::Barred(format!(
                "the server names the authorization server {names}, and not that of --oauth-issuer"
            )));
        };
        let scopes = options
            .scopes
            .clone()
            .unwrap_or_else(|| advertised.first_scopes());
        let metadata = match chosen.metadata.json() {
            Some(metadata) => metadata.clone(),
            None => default_endpoints(advertised, chosen)?,
        };
        Ok(Self {
            web: Arc::clone(&advertised.web),
            options: Arc::clone(options),
            issuer: metadata["issuer"]
                .as_str()
                .unwrap_or(&chosen.name)
                .to_owned(),
            metadata,
            resource: advertised.resource(),
            known_scopes: scopes
                .union(&advertised.first_scopes())
                .union(&advertised.supported_scopes()),
            scopes,
            guess: chosen
                .metadata
                .found
                .is_none()
                .then(|| describe_guess(advertised, chosen)),
            doubt: doubt_about(advertised, chosen),
        })
    }

    /// One that can only renew tokens, at the endpoint that first gave them out.
    pub(super) fn of_saved(
        web: &Arc<Web>,
        options: &Arc<SignInOptions>,
        issuer: &str,
        token_endpoint: &str,
        resource: &str,
    ) -> Self {
        Self {
            web: Arc::clone(web),
            options: Arc::clone(options),
            issuer: issuer.to_owned(),
            metadata: json!({"token_endpoint": token_endpoint}),
            resource: resource.to_owned(),
            scopes: Scopes::default(),
            known_scopes: Scopes::default(),
            guess: None,
            doubt: None,
        }
    }

    /// Call it before anything of the user's is at stake. A client that was registered a moment
    /// ago and is approved unasked has nothing to lose, so it goes on, and the cases report it.
    pub(super) fn check_trust(&self) -> Result<(), Obstacle> {
        self.doubt
            .clone()
            .map_or(Ok(()), |doubt| Err(Obstacle::Barred(doubt)))
    }

    /// `name` is a member of the metadata, such as `token_endpoint`.
    pub(super) fn endpoint(&self, name: &str) -> Result<Url, Obstacle> {
        let Some(url) = self.metadata[name].as_str().and_then(web_address) else {
            let problem = format!(
                "the `{name}` of {} is {}, and no whole address; {BY_HEADER}",
                self.issuer,
                text::brief(&self.metadata[name])
            );
            return Err(Obstacle::Refused(problem));
        };
        guard::check_scheme(&bare(&url)).map_err(Obstacle::Barred)?;
        Ok(url)
    }

    /// Whether the metadata lists `value` under `name`. None if there is no such list.
    pub(super) fn lists(&self, name: &str, value: &str) -> Option<bool> {
        Some(self.metadata[name].as_array()?.contains(&value.into()))
    }

    pub fn promises_iss(&self) -> bool {
        self.metadata["authorization_response_iss_parameter_supported"] == Json::Bool(true)
    }
}

fn default_endpoints(advertised: &Advertised, issuer: &NamedIssuer) -> Result<Json, Obstacle> {
    let resource_doubt = advertised.resource.doubt().filter(|_| issuer.is_implied);
    if let Some(obstacle) = resource_doubt.or(issuer.metadata.doubt()) {
        return Err(obstacle.clone());
    }
    let Some(base) = web_address(&issuer.name) else {
        return Err(Obstacle::Refused(describe_guess(advertised, issuer)));
    };
    Ok(json!({
        "authorization_endpoint": at_path(&base, "/authorize").as_str(),
        "token_endpoint": at_path(&base, "/token").as_str(),
        "registration_endpoint": at_path(&base, "/register").as_str()
    }))
}

fn describe_guess(advertised: &Advertised, issuer: &NamedIssuer) -> String {
    if !issuer.is_implied {
        let misses = issuer.metadata.describe_misses();
        format!(
            "the authorization server {} has no metadata ({misses})",
            issuer.name
        )
    } else if let Some(metadata) = advertised.resource.json() {
        let named = text::brief(&metadata["authorization_servers"]);
        format!("`authorization_servers` is {named}, and no list of one address or more")
    } else {
        let misses = advertised.resource.describe_misses();
        format!("the server has no resource metadata ({misses})")
    }
}

fn doubt_about(advertised: &Advertised, issuer: &NamedIssuer) -> Option<String> {
    if let Some(metadata) = issuer.metadata.json()
        && !issuer.is_implied
        && !metadata["issuer"]
            .as_str()
            .is_some_and(|stated| issuer.goes_by(stated))
    {
        return Some(format!(
            "the metadata of {} names the issuer {}, so it must not be used",
            issuer.name,
            text::brief(&metadata["issuer"])
        ));
    }
    let resource = advertised.stated_resource()?;
    (advertised.resource_match() == Some(ResourceMatch::Foreign)).then(|| {
        format!(
            "the resource metadata is that of {}, not of {}, so it must not be used",
            text::brief(&resource.into()),
            bare(&advertised.web.server)
        )
    })
}
