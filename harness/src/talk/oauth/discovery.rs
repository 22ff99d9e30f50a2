//! Finding a server's resource metadata (RFC 9728), and that of its authorization servers.
//!
//! Nothing is judged here. Signing in and the `auth/` cases both start from what it finds.

use super::challenge::Challenge;
use super::obstacle::Obstacle;
use super::scopes::Scopes;
use super::web::{Web, bare};
use crate::base::json::Json;
use crate::base::text;
use reqwest::Url;
use std::sync::Arc;

const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";
const OPENID_METADATA: &str = "/.well-known/openid-configuration";
/// Some sites answer every path with some JSON. A document has at least one of these members.
const RESOURCE_MEMBERS: &[&str] = &["resource", "authorization_servers"];
const SERVER_MEMBERS: &[&str] = &["issuer", "authorization_endpoint", "token_endpoint"];
const MOST_ISSUERS: usize = 4;

pub(crate) struct Found {
    pub url: Url,
    pub json: Json,
}

/// What came of looking for one document in several places.
#[derive(Default)]
pub(crate) struct Lookup {
    pub found: Option<Found>,
    /// One for each place that was tried in vain, in order.
    pub misses: Vec<Obstacle>,
}

impl Lookup {
    async fn among(web: &Web, places: &[Url], members: &[&str]) -> Self {
        let mut lookup = Self::default();
        for url in places {
            let miss = match web.get(url).await {
                Ok(answer) if !answer.is_success() => {
                    Obstacle::Refused(format!("{url} got {}", answer.describe()))
                }
                Ok(answer) if members.iter().all(|name| answer.json.get(name).is_none()) => {
                    Obstacle::Refused(format!("{url} holds no such metadata in JSON"))
                }
                Ok(answer) => {
                    lookup.found = Some(Found {
                        url: url.clone(),
                        json: answer.json,
                    });
                    break;
                }
                Err(obstacle) => obstacle,
            };
            lookup.misses.push(miss);
        }
        lookup
    }

    /// The metadata of 2025-03-26, which is at the root of the MCP server's origin.
    pub async fn at_origin(web: &Web) -> Self {
        Self::among(
            web,
            &[at_path(&web.server, SERVER_METADATA)],
            SERVER_MEMBERS,
        )
        .await
    }

    fn of_bad_address(address: &Json) -> Self {
        let problem = format!("{} is no http or https address", text::brief(address));
        Self {
            found: None,
            misses: vec![Obstacle::Refused(problem)],
        }
    }

    pub fn json(&self) -> Option<&Json> {
        self.found.as_ref().map(|found| &found.json)
    }

    /// Why the document may be there after all, if some place gave no answer.
    pub fn doubt(&self) -> Option<&Obstacle> {
        let mut misses = self.misses.iter();
        misses.find(|miss| !matches!(miss, Obstacle::Refused(_)))
    }

    pub fn describe_misses(&self) -> String {
        if let Some(doubt) = self.doubt() {
            return doubt.to_string();
        }
        let misses: Vec<String> = self.misses.iter().map(Obstacle::to_string).collect();
        misses.join("; ")
    }

    pub fn is_from_openid(&self) -> bool {
        let found = self.found.as_ref();
        found.is_some_and(|found| found.url.path().contains(OPENID_METADATA))
    }
}

/// An authorization server, and its metadata.
pub(crate) struct NamedIssuer {
    /// As the resource metadata writes it, or else the MCP server's origin.
    pub name: String,
    /// There is no resource metadata that names it, as in 2025-03-26.
    pub is_implied: bool,
    pub metadata: Lookup,
}

impl NamedIssuer {
    async fn look_up(web: &Web, entry: &Json) -> Self {
        let metadata = match entry.as_str().and_then(web_address) {
            Some(url) => Lookup::among(web, &issuer_places(&url), SERVER_MEMBERS).await,
            None => Lookup::of_bad_address(entry),
        };
        Self {
            name: entry
                .as_str()
                .map_or_else(|| entry.compact(), str::to_owned),
            is_implied: false,
            metadata,
        }
    }

    /// Whether `other` is its name, with or without a final slash.
    pub fn goes_by(&self, other: &str) -> bool {
        self.name.trim_end_matches('/') == other.trim_end_matches('/')
    }
}

/// How the `resource` of the metadata stands to the address of the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResourceMatch {
    Same,
    /// The server's origin, with no path.
    Origin,
    /// A path above the server's, or its own but for a final slash.
    Above,
    Foreign,
}

impl ResourceMatch {
    fn of(resource: &str, server: &Url) -> Self {
        let Some(resource) = web_address(resource) else {
            return Self::Foreign;
        };
        let has_other_query = resource.query().is_some() && resource.query() != server.query();
        if resource.origin() != server.origin() || resource.fragment().is_some() || has_other_query
        {
            return Self::Foreign;
        }
        let folder = format!("{}/", resource.path().trim_end_matches('/'));
        if resource.path() == server.path() {
            Self::Same
        } else if resource.path() == "/" {
            Self::Origin
        } else if format!("{}/", server.path()).starts_with(&folder) {
            Self::Above
        } else {
            Self::Foreign
        }
    }
}

/// All that a server says about how to sign in.
pub(crate) struct Advertised {
    pub web: Arc<Web>,
    /// None if no request got 401.
    pub challenge: Option<Challenge>,
    pub resource: Lookup,
    pub issuers: Vec<NamedIssuer>,
}

impl Advertised {
    pub async fn discover(web: &Arc<Web>, challenge: Option<Challenge>) -> Self {
        let link = challenge
            .as_ref()
            .and_then(|challenge| challenge.get("resource_metadata"));
        let resource = resource_metadata(web, link).await;
        let mut issuers = Vec::new();
        let named = resource
            .json()
            .map(|json| json["authorization_servers"].items());
        for entry in named.unwrap_or_default().iter().take(MOST_ISSUERS) {
            issuers.push(NamedIssuer::look_up(web, entry).await);
        }
        if issuers.is_empty() {
            issuers.push(NamedIssuer {
                name: web.server.origin().ascii_serialization(),
                is_implied: true,
                metadata: Lookup::at_origin(web).await,
            });
        }
        Self {
            web: Arc::clone(web),
            challenge,
            resource,
            issuers,
        }
    }

    /// The address of the resource metadata, as the challenge gives it.
    pub fn link(&self) -> Option<&str> {
        self.challenge.as_ref()?.get("resource_metadata")
    }

    pub fn stated_resource(&self) -> Option<&str> {
        self.resource.json()?["resource"].as_str()
    }

    pub fn resource_match(&self) -> Option<ResourceMatch> {
        Some(ResourceMatch::of(self.stated_resource()?, &self.web.server))
    }

    /// What tokens are asked for. A token for the foreign resource that a server names would let
    /// that server act there, so none is ever asked for.
    pub fn resource(&self) -> String {
        match (self.stated_resource(), self.resource_match()) {
            (Some(stated), Some(found)) if found != ResourceMatch::Foreign => stated.to_owned(),
            _ if self.web.server.path() == "/" => self.web.server.origin().ascii_serialization(),
            _ => bare(&self.web.server).into(),
        }
    }

    /// Whether the resource metadata came from the root of the origin.
    pub fn is_resource_at_root(&self) -> bool {
        let found = self.resource.found.as_ref();
        found.is_some_and(|found| found.url.path().trim_end_matches('/') == RESOURCE_METADATA)
    }

    /// Whether this server says that it takes OAuth tokens. Metadata at the root of its origin may
    /// be that of a neighbour.
    pub fn has_resource_metadata(&self) -> bool {
        let is_a_neighbours =
            self.is_resource_at_root() && self.resource_match() == Some(ResourceMatch::Foreign);
        self.link().is_some() || (self.resource.found.is_some() && !is_a_neighbours)
    }

    pub fn has_server_metadata(&self) -> bool {
        let mut issuers = self.issuers.iter();
        issuers.any(|issuer| issuer.metadata.found.is_some())
    }

    /// What a client asks for first.
    pub fn first_scopes(&self) -> Scopes {
        match self.challenge.as_ref().map(Challenge::scopes) {
            Some(scopes) if !scopes.is_empty() => scopes,
            _ => self.supported_scopes(),
        }
    }

    pub fn supported_scopes(&self) -> Scopes {
        let listed = self
            .resource
            .json()
            .map(|json| Scopes::listed(&json["scopes_supported"]));
        listed.unwrap_or_default()
    }
}

async fn resource_metadata(web: &Web, link: Option<&str>) -> Lookup {
    let linked = link.and_then(web_address);
    let mut places = Vec::from_iter(linked.clone());
    let path = web.server.path();
    for suffix in [path, path.trim_end_matches('/'), ""] {
        let place = at_path(&web.server, &format!("{RESOURCE_METADATA}{suffix}"));
        if suffix != "/" && !places.contains(&place) {
            places.push(place);
        }
    }
    let mut lookup = Lookup::among(web, &places, RESOURCE_MEMBERS).await;
    if let (Some(link), None) = (link, linked) {
        lookup
            .misses
            .splice(..0, Lookup::of_bad_address(&link.into()).misses);
    }
    lookup
}

/// In the order in which the specification has clients try them.
fn issuer_places(issuer: &Url) -> Vec<Url> {
    let path = issuer.path().trim_end_matches('/');
    let mut places = vec![
        at_path(issuer, &format!("{SERVER_METADATA}{path}")),
        at_path(issuer, &format!("{OPENID_METADATA}{path}")),
        at_path(issuer, &format!("{path}{OPENID_METADATA}")),
    ];
    places.dedup();
    places
}

pub(super) fn at_path(url: &Url, path: &str) -> Url {
    let mut url = bare(url);
    url.set_path(path);
    url
}

pub(super) fn web_address(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    matches!(url.scheme(), "http" | "https").then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_is_compared_as_an_address() {
        let server = Url::parse("https://a.example/team/mcp?key=1").unwrap();
        for (resource, expected) in [
            ("HTTPS://A.example:443/team/mcp", ResourceMatch::Same),
            ("https://a.example/team/mcp?key=1", ResourceMatch::Same),
            ("https://a.example", ResourceMatch::Origin),
            ("https://a.example/team", ResourceMatch::Above),
            ("https://a.example/team/mcp/", ResourceMatch::Above),
            ("https://a.example/tea", ResourceMatch::Foreign),
            ("https://a.example/team/mcp#x", ResourceMatch::Foreign),
            ("https://a.example/team/mcp?key=2", ResourceMatch::Foreign),
            ("http://a.example/team/mcp", ResourceMatch::Foreign),
            ("a.example/team/mcp", ResourceMatch::Foreign),
        ] {
            assert_eq!(ResourceMatch::of(resource, &server), expected, "{resource}");
        }
    }

    #[test]
    fn an_issuer_with_a_path_is_looked_for_in_three_places() {
        let paths = |issuer| {
            let places = issuer_places(&Url::parse(issuer).unwrap());
            places
                .iter()
                .map(|url| url.path().to_owned())
                .collect::<Vec<_>>()
        };
        assert_eq!(
            paths("https://a.example/"),
            [SERVER_METADATA, OPENID_METADATA]
        );
        assert_eq!(
            paths("https://a.example/t/"),
            [
                "/.well-known/oauth-authorization-server/t",
                "/.well-known/openid-configuration/t",
                "/t/.well-known/openid-configuration"
            ]
        );
    }
}
