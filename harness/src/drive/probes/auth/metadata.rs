//! What a server advertises: its challenge, its resource metadata, and its authorization servers.

use super::protection::Guarded;
use crate::base::json::Json;
use crate::base::text;
use crate::drive::probes::probe::{Stop, skip};
use crate::model::finding::Finding;
use crate::model::revision::Revision;
use crate::talk::oauth::{Lookup, NamedIssuer, Obstacle, ResourceMatch, is_encrypted_or_local};
use reqwest::Url;

/// What a case has found. It has none only if it saw what it judges.
pub(super) type Judged = Result<Vec<Finding>, Stop>;

/// A document that was not found is a fault only if every place gave an answer.
fn missing(what: &str, lookup: &Lookup) -> Finding {
    let misses = lookup.describe_misses();
    match lookup.doubt() {
        Some(Obstacle::Barred(_)) => Finding::error(format!(
            "{what} is at an address that clients must not use: {misses}"
        )),
        Some(_) => Finding::unjudged(format!("{what} could not be fetched: {misses}")),
        None => Finding::error(format!("{what} is not to be found: {misses}")),
    }
}

impl Guarded<'_> {
    pub fn resource_document(&self) -> Result<&Json, Stop> {
        self.needs_oauth()?;
        self.advertised
            .resource
            .json()
            .map_or_else(|| skip("there is no resource metadata"), Ok)
    }

    /// Each authorization server that has metadata, with that.
    pub fn server_documents(&self) -> Result<Vec<(&NamedIssuer, &Json)>, Stop> {
        self.needs_oauth()?;
        let issuers = self.advertised.issuers.iter();
        let found: Vec<_> = issuers
            .filter_map(|issuer| Some((issuer, issuer.metadata.json()?)))
            .collect();
        if found.is_empty() {
            return skip("there is no metadata of an authorization server");
        }
        Ok(found)
    }

    pub fn challenge(&self) -> Judged {
        self.needs_oauth()?;
        let Some(challenge) = &self.advertised.challenge else {
            return skip("no request got 401");
        };
        let resource = &self.advertised.resource;
        let quoting = |finding: Finding| match challenge.text.as_str() {
            "" => finding,
            text => finding.excerpt(format!("WWW-Authenticate: {text}")),
        };
        let mut findings = Vec::new();
        match self.advertised.link() {
            Some(_) => match resource.misses.first() {
                Some(Obstacle::Unreachable(miss)) if resource.found.is_some() => {
                    findings.push(Finding::unjudged(format!(
                        "The `resource_metadata` of the 401 could not be fetched: {miss}"
                    )));
                }
                // If it is nowhere at all, the case on the metadata says so.
                Some(miss) if resource.found.is_some() => {
                    findings.push(Finding::error(format!(
                        "The `resource_metadata` of the 401 leads nowhere: {miss}"
                    )));
                }
                Some(_) => return skip("there is no resource metadata"),
                None => {}
            },
            None if self.revision == Revision::V2025_06_18 => {
                findings.push(Finding::error(
                    "The 401 has no `resource_metadata` in a `Bearer` challenge",
                ));
            }
            None if resource.found.is_none() && resource.doubt().is_none() => {
                findings.push(Finding::error("The 401 has no `resource_metadata`, and no well-known address stands in for it"));
            }
            None if !challenge.is_bearer() => {
                findings.push(Finding::warning(
                    "The 401 has no `Bearer` challenge in WWW-Authenticate",
                ));
            }
            None => {}
        }
        if challenge.is_malformed {
            findings.push(Finding::warning(
                "The `Bearer` challenge lacks a quote or a comma, so strict clients cannot read it",
            ));
        }
        Ok(findings.into_iter().map(quoting).collect())
    }

    pub fn resource_metadata(&self) -> Judged {
        let advertised = self.advertised;
        if !self.is_oauth && advertised.challenge.is_some() && advertised.has_server_metadata() {
            let message = "The server's origin has an authorization server, as in 2025-03-26, but no resource metadata names it";
            return Ok(vec![Finding::warning(message)]);
        }
        self.needs_oauth()?;
        match advertised.resource.found {
            Some(_) => Ok(Vec::new()),
            None => Ok(vec![missing("The resource metadata", &advertised.resource)]),
        }
    }

    pub fn resource(&self) -> Judged {
        let stated = text::brief(&self.resource_document()?["resource"]);
        let mut own = self.endpoint.url.clone();
        own.set_query(None);
        let finding = match self.advertised.resource_match() {
            Some(ResourceMatch::Same) => return Ok(Vec::new()),
            Some(ResourceMatch::Origin) if self.advertised.is_resource_at_root() => {
                return Ok(Vec::new());
            }
            Some(ResourceMatch::Origin | ResourceMatch::Above) => Finding::warning(format!(
                "The `resource` of the metadata is {stated}, which only some clients take for {own}"
            )),
            Some(ResourceMatch::Foreign) => Finding::error(format!(
                "The `resource` of the metadata is {stated}, not {own}"
            )),
            None => Finding::error("The resource metadata has no `resource` that is a string"),
        };
        Ok(vec![finding])
    }

    pub async fn server_metadata(&self) -> Judged {
        self.needs_oauth()?;
        if self.revision == Revision::V2025_03_26 {
            return self.metadata_at_origin().await;
        }
        let mut findings = Vec::new();
        for NamedIssuer {
            name,
            is_implied,
            metadata,
        } in &self.advertised.issuers
        {
            match metadata.json() {
                None if *is_implied => return skip("no authorization server is named"),
                None => findings.push(missing(&format!("The metadata of {name}"), metadata)),
                Some(_) if metadata.is_from_openid() && self.revision == Revision::V2025_06_18 => {
                    let message = format!(
                        "{name} has OpenID discovery alone, which will do only from 2025-11-25"
                    );
                    findings.push(Finding::error(message));
                }
                Some(json) => findings.extend(lacking_members(name, json)),
            }
        }
        Ok(findings)
    }

    /// In 2025-03-26 the MCP server's origin has the metadata, or else endpoints with fixed names.
    async fn metadata_at_origin(&self) -> Judged {
        let web = &self.advertised.web;
        let lookup = Lookup::at_origin(web).await;
        if let Some(json) = lookup.json() {
            return Ok(lacking_members("the server's origin", json));
        }
        if lookup.doubt().is_some() {
            return Ok(vec![missing(
                "The metadata of the server's origin",
                &lookup,
            )]);
        }
        let mut absent = Vec::new();
        for path in ["/authorize", "/token"] {
            if let Ok(url) = web.server.join(path)
                && web.is_absent(&url).await?
            {
                absent.push(path);
            }
        }
        let message = "The server's origin has no authorization server metadata";
        Ok(vec![match absent.is_empty() {
            true => Finding::warning(message),
            false => Finding::error(format!("{message}, and no {}", absent.join(" or "))),
        }])
    }

    pub fn issuer(&self) -> Judged {
        let mut findings = Vec::new();
        for (issuer, json) in self.server_documents()? {
            let stated = json["issuer"].as_str();
            // Nobody wrote the name of an implied one, so its final slash is open.
            let is_right = stated.is_some_and(|stated| {
                stated == issuer.name || (issuer.is_implied && issuer.goes_by(stated))
            });
            if !is_right {
                let message = format!(
                    "The metadata of \"{}\" has the `issuer` {}",
                    issuer.name,
                    text::brief(&json["issuer"])
                );
                findings.push(Finding::error(message));
            }
        }
        Ok(findings)
    }

    pub fn https_endpoints(&self) -> Judged {
        self.needs_oauth()?;
        let mut addresses = Vec::new();
        for issuer in self
            .advertised
            .issuers
            .iter()
            .filter(|issuer| !issuer.is_implied)
        {
            addresses.push(("The authorization server".to_owned(), issuer.name.as_str()));
        }
        for (_, json) in self.server_documents().unwrap_or_default() {
            let members = json
                .members()
                .filter(|(name, _)| name.ends_with("_endpoint") || *name == "jwks_uri");
            addresses.extend(
                members.filter_map(|(name, address)| {
                    Some((format!("The `{name}`"), address.as_str()?))
                }),
            );
        }
        let mut findings = Vec::new();
        for (what, address) in &addresses {
            if !address.is_empty()
                && !Url::parse(address).is_ok_and(|url| is_encrypted_or_local(&url))
            {
                findings.push(Finding::error(format!(
                    "{what} {} is no https address",
                    text::brief(&(*address).into())
                )));
            }
        }
        if findings.is_empty() {
            self.server_documents()?;
        }
        Ok(findings)
    }
}

/// Those that RFC 8414 requires. A server that has no code flow needs no endpoint for it.
fn lacking_members(name: &str, json: &Json) -> Vec<Finding> {
    let grants = json["grant_types_supported"].as_array();
    let has_code_flow = grants.is_none_or(|grants| grants.contains(&"authorization_code".into()));
    let members = [
        ("token_endpoint", json["token_endpoint"].as_str().is_some()),
        (
            "authorization_endpoint",
            json["authorization_endpoint"].as_str().is_some() || !has_code_flow,
        ),
        (
            "response_types_supported",
            json["response_types_supported"].as_array().is_some(),
        ),
    ];
    let lacking = members.into_iter().filter(|(_, is_there)| !is_there);
    lacking
        .map(|(member, _)| Finding::error(format!("The metadata of {name} has no `{member}`")))
        .collect()
}
