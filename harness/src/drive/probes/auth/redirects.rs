//! Where an authorization server sends a browser, and what it says there.
//!
//! A foreign address is only ever the value of a parameter. A redirect to it is read, not followed.

use super::metadata::Judged;
use crate::base::text;
use crate::drive::probes::probe::{Stop, skip};
use crate::model::finding::Finding;
use crate::talk::oauth::{Callback, Client, CodeRequest, Landing, Obstacle, Trial};
use reqwest::Url;

const FOREIGN_HOST: &str = "mcp-conform.invalid";
const FOREIGN_REDIRECT: &str = "https://mcp-conform.invalid/callback";
const PLAIN_REDIRECT: &str = "http://mcp-conform.invalid/callback";
const UNKNOWN: &str = "mcp-conform-no-such-name";

/// Addresses that pass a test for how the registered one starts, or for its host alone. Another
/// port is not among them, since on loopback a client may choose any.
fn look_alikes(registered: &str) -> Vec<String> {
    let Ok(url) = Url::parse(registered) else {
        return Vec::new();
    };
    let (scheme, path) = (url.scheme(), url.path());
    let host = url.host_str().unwrap_or_default();
    let port = url
        .port()
        .map(|port| format!(":{port}"))
        .unwrap_or_default();
    vec![
        format!("{scheme}://{host}.{FOREIGN_HOST}{port}{path}"),
        format!("{scheme}://{host}{port}@{FOREIGN_HOST}{path}"),
        format!(
            "{scheme}://{host}{port}{}/{UNKNOWN}",
            path.trim_end_matches('/')
        ),
        format!("{scheme}://{host}{port}/{UNKNOWN}"),
        format!("{scheme}://{host}{port}{path}?{UNKNOWN}=1"),
    ]
}

/// Whether a redirect leads to `named`, with or without further parameters.
fn leads_to(redirect: &Url, named: &str) -> bool {
    Url::parse(named).is_ok_and(|named| {
        let keeps_query = named
            .query_pairs()
            .all(|pair| redirect.query_pairs().any(|kept| kept == pair));
        redirect.origin() == named.origin() && redirect.path() == named.path() && keeps_query
    })
}

fn request_of(trial: &Trial<'_>, client: &Client) -> Result<CodeRequest, Obstacle> {
    let provider = &trial.provider;
    provider.code_request(client, &provider.scopes, &provider.resource)
}

fn is_refusal(landing: &Landing) -> bool {
    matches!(landing, Landing::Answer(answer) if answer.status >= 400)
}

/// A request that the server does not refuse, and where that ends.
async fn control(trial: &Trial<'_>) -> Result<(Client, Landing), Stop> {
    // A server that was started again may have forgotten the client.
    for is_forgotten in [false, true] {
        let client = trial.client(is_forgotten).await?;
        let landing = trial.provider.peek(&request_of(trial, &client)?).await?;
        if !is_refusal(&landing) {
            return Ok((client, landing));
        }
    }
    skip("even a request for approval with no flaw is refused")
}

pub(super) async fn unregistered_redirect(trial: &Trial<'_>) -> Judged {
    let (client, usual) = control(trial).await?;
    let request = request_of(trial, &client)?;
    let approves_at_once = matches!(&usual, Landing::Redirect(url) if request.ends_at(url));
    let to = |address: &str| request.clone().with("redirect_uri", Some(address));
    let mut forms = vec![(
        "A request",
        FOREIGN_REDIRECT.to_owned(),
        to(FOREIGN_REDIRECT),
    )];
    for address in look_alikes(&client.redirect) {
        forms.push(("A request", address.clone(), to(&address)));
    }
    for (what, name) in [
        ("A request with a bad `response_type`", "response_type"),
        ("A request of an unknown client", "client_id"),
    ] {
        forms.push((
            what,
            FOREIGN_REDIRECT.to_owned(),
            to(FOREIGN_REDIRECT).with(name, Some(UNKNOWN)),
        ));
    }
    let mut is_told = true;
    for (what, address, request) in forms {
        match trial.provider.peek(&request).await? {
            Landing::Redirect(url) if leads_to(&url, &address) => {
                let with = if Callback::of(&url).get("code").is_some() {
                    ", with a code"
                } else {
                    ""
                };
                let message =
                    format!("{what} was redirected to {address}, which is not registered{with}");
                return Ok(vec![Finding::error(message)]);
            }
            Landing::Redirect(url) if request.ends_at(&url) => {}
            // A page may ask for the password first, and redirect afterwards.
            landing => is_told &= approves_at_once || is_refusal(&landing),
        }
    }
    if is_told {
        return Ok(Vec::new());
    }
    skip("the server shows a page, and may check the redirect address only after that")
}

pub(super) async fn https_redirect(trial: &Trial<'_>) -> Judged {
    let provider = &trial.provider;
    let (usual, _) = control(trial).await?;
    if trial.is_users(&usual) {
        return skip("the authorization server does not register clients");
    }
    let client = match provider.register(PLAIN_REDIRECT, &provider.scopes).await {
        Ok(client) => client,
        Err(Obstacle::Refused(_)) => return Ok(Vec::new()),
        Err(obstacle) => return Err(obstacle.into()),
    };
    Ok(match provider.peek(&request_of(trial, &client)?).await? {
        Landing::Redirect(url)
            if leads_to(&url, PLAIN_REDIRECT) && Callback::of(&url).get("code").is_some() =>
        {
            vec![Finding::error(format!(
                "A client registered {PLAIN_REDIRECT}, and a code was sent there"
            ))]
        }
        landing if is_refusal(&landing) => Vec::new(),
        _ => vec![Finding::warning(format!(
            "A client could register the redirect address {PLAIN_REDIRECT}"
        ))],
    })
}

pub(super) async fn iss_parameter(trial: &Trial<'_>) -> Judged {
    let provider = &trial.provider;
    let (client, _) = control(trial).await?;
    let request = request_of(trial, &client)?;
    let mut callbacks = Vec::new();
    match provider.approval(&request).await {
        Ok(callback) => callbacks.push(("The redirect", callback)),
        Err(Obstacle::NeedsPerson(_)) => {}
        Err(obstacle) => return Err(obstacle.into()),
    }
    // Servers differ in which of these they answer with a redirect.
    for name in ["response_type", "code_challenge_method", "scope"] {
        if let Landing::Redirect(url) = provider
            .peek(&request.clone().with(name, Some(UNKNOWN)))
            .await?
            && let callback = Callback::of(&url)
            && request.ends_at(&url)
            && callback.get("error").is_some()
        {
            callbacks.push(("The redirect with an error", callback));
            break;
        }
    }
    if callbacks.is_empty() {
        return skip("no redirect could be seen without a person");
    }
    let findings = callbacks.iter().filter_map(|(what, callback)| match callback.get("iss") {
        Some(stated) if stated != provider.issuer => {
            let stated = text::brief(&stated.into());
            Some(Finding::error(format!("{what} has the `iss` {stated}, not \"{}\"", provider.issuer)))
        }
        Some(_) if provider.promises_iss() => None,
        Some(_) => Some(Finding::error(format!(
            "{what} has an `iss`, but `authorization_response_iss_parameter_supported` is not true"
        ))),
        None if provider.promises_iss() => Some(Finding::error(format!("{what} lacks the `iss` that the metadata promises"))),
        None => Some(Finding::warning(format!("{what} has no `iss`"))),
    });
    // Of equals this gives the last, so the redirect with a code is put there.
    Ok(Vec::from_iter(findings.rev().max_by_key(Finding::level)))
}
