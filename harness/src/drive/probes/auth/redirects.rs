//! Where an authorization server sends a browser, and what it says there.
//!
//! A foreign address is only ever the value of a parameter. A redirect to it is read, not followed.

use super::metadata::Judged;
use crate::base::text;
use crate::drive::probes::probe::{Stop, skip};
use crate::model::finding::Finding;
use crate::talk::oauth::{Callback, Client, CodeRequest, Landing, Obstacle, Trial};
use regex::Regex;
use reqwest::Url;
use std::sync::LazyLock;

const FOREIGN_HOST: &str = "mcp-conform.invalid";
const FOREIGN_REDIRECT: &str = "https://mcp-conform.invalid/callback";
const PLAIN_REDIRECT: &str = "http://mcp-conform.invalid/callback";
const UNKNOWN: &str = "mcp-conform-no-such-name";

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"https?://[^\s"'<>]+"#).unwrap());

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
        format!("{scheme}://{host}{port}{}", path_below(path)),
        format!("{scheme}://{host}{port}/{UNKNOWN}"),
        format!("{scheme}://{host}{port}{path}?{UNKNOWN}=1"),
    ]
}

fn path_below(path: &str) -> String {
    format!("{}/{UNKNOWN}", path.trim_end_matches('/'))
}

/// The redirect, if it leads to `named`. A page can redirect too, by a script or a `<meta>`. An
/// error page may only quote the address, so there it counts if it has a code.
fn sent_to(landing: &Landing, named: &str) -> Option<Url> {
    let page = match landing {
        Landing::Redirect(url) => return leads_to(url, named).then(|| url.clone()),
        Landing::Answer(answer) => answer.page.replace("&amp;", "&").replace("\\/", "/"),
    };
    ADDRESS
        .find_iter(&page)
        .filter_map(|found| Url::parse(found.as_str()).ok())
        .find(|url| leads_to(url, named) && Callback::of(url).get("code").is_some())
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
        let landing = trial.provider.peek(&request).await?;
        if let Some(url) = sent_to(&landing, &address) {
            return Ok(vec![misdirected(what, &address, &Callback::of(&url))]);
        }
        let is_home = matches!(&landing, Landing::Redirect(url) if request.ends_at(url));
        // A page may ask for the password first, and redirect afterwards.
        is_told &= is_home || approves_at_once || is_refusal(&landing);
    }
    if is_told {
        return Ok(Vec::new());
    }
    // The user's command may follow a redirect, so it gets no address on a foreign host.
    if trial.has_command()
        && let Ok(mut below) = Url::parse(&client.redirect)
    {
        below.set_path(&path_below(below.path()));
        let request = request.redirected_to(&below);
        if let Ok(callback) = trial.provider.approval(&request).await {
            return Ok(vec![misdirected("A request", below.as_str(), &callback)]);
        }
    }
    skip("the server shows a page, and may check the redirect address only after that")
}

fn misdirected(what: &str, address: &str, callback: &Callback) -> Finding {
    let mut message = format!("{what} was redirected to {address}, which is not registered");
    if callback.get("code").is_some() {
        message += ", with a code";
    }
    Finding::error(message)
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
    let landing = provider.peek(&request_of(trial, &client)?).await?;
    if let Some(url) = sent_to(&landing, PLAIN_REDIRECT)
        && Callback::of(&url).get("code").is_some()
    {
        let message = format!("A client registered {PLAIN_REDIRECT}, and a code was sent there");
        return Ok(vec![Finding::error(message)]);
    }
    if is_refusal(&landing) {
        return Ok(Vec::new());
    }
    let message = format!("A client could register the redirect address {PLAIN_REDIRECT}");
    Ok(vec![Finding::warning(message)])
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
    let findings = callbacks
        .iter()
        .filter_map(|(what, callback)| judge_iss(trial, what, callback));
    // Of equals this gives the last, so the redirect with a code is put there.
    Ok(Vec::from_iter(findings.rev().max_by_key(Finding::level)))
}

fn judge_iss(trial: &Trial<'_>, what: &str, callback: &Callback) -> Option<Finding> {
    let provider = &trial.provider;
    let fault = match callback.get("iss") {
        Some(stated) if stated != provider.issuer => {
            let stated = text::brief(&stated.into());
            format!("has the `iss` {stated}, not \"{}\"", provider.issuer)
        }
        Some(_) if provider.promises_iss() => return None,
        Some(_) => "has an `iss`, but `authorization_response_iss_parameter_supported` is not true"
            .to_owned(),
        None if provider.promises_iss() => "lacks the `iss` that the metadata promises".to_owned(),
        None => return Some(Finding::warning(format!("{what} has no `iss`"))),
    };
    Some(Finding::error(format!("{what} {fault}")))
}
