//! Registering clients, and answering their requests for approval.

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{Method, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use reqwest::Url;
use serde_json::{Value, json};

use super::authority::{
    Authority, Consent, IssuedCode, Parameters, SharedAuthority, in_json, mint, refuse,
};
use crate::faulty::script::AuthFault;

const PAGE: &str = r#"<form method="post"><button>Approve</button></form>"#;

fn is_local(url: &Url) -> bool {
    matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}

pub async fn register(State(authority): SharedAuthority, body: Bytes) -> Response {
    if authority.has(AuthFault::NoRegistration) {
        return StatusCode::NOT_FOUND.into_response();
    }
    let request: Value = serde_json::from_slice(&body).unwrap_or_default();
    let redirects: Vec<String> =
        serde_json::from_value(request["redirect_uris"].clone()).unwrap_or_default();
    let is_fit = |address: &String| {
        authority.has(AuthFault::PlainHttpRedirects)
            || Url::parse(address).is_ok_and(|url| url.scheme() == "https" || is_local(&url))
    };
    if redirects.is_empty() || !redirects.iter().all(is_fit) {
        return refuse("invalid_redirect_uri");
    }
    let id = mint("client");
    let client =
        json!({"client_id": id, "redirect_uris": redirects, "token_endpoint_auth_method": "none"});
    authority.ledger().clients.insert(id, redirects);
    in_json(StatusCode::CREATED, &client)
}

pub async fn authorize(State(authority): SharedAuthority, method: Method, uri: Uri) -> Response {
    let request = Parameters::parse(uri.query().unwrap_or_default());
    if authority.has(AuthFault::PageComesFirst) && method == Method::GET {
        return Html(PAGE).into_response();
    }
    let error = error_in(&authority, &request);
    let skips_check = error.is_some() && authority.has(AuthFault::ErrorsGoAnywhere);
    let redirect = match Url::parse(&request.text("redirect_uri")) {
        Ok(url) if skips_check || is_registered(&authority, &request.text("client_id"), &url) => {
            url
        }
        Ok(url) if authority.has(AuthFault::RedirectByPage) => {
            let target = format!("{url}?a=b&amp;code={}", mint("code"));
            let page = format!(r#"<meta http-equiv="refresh" content="0;url={target}">"#);
            return Html(page).into_response();
        }
        _ => return refuse("invalid_request"),
    };
    if let Some(error) = error {
        return answer(&authority, &request, redirect, ("error", error));
    }
    if authority.has(AuthFault::AsksForApproval) && method == Method::GET {
        return Html(PAGE).into_response();
    }
    let code = mint("code");
    let issued = IssuedCode {
        consent: Consent {
            client: request.text("client_id"),
            scope: request.text("scope"),
            resource: request.text("resource"),
        },
        challenge: request.get("code_challenge").map(str::to_owned),
        is_used: false,
    };
    authority.ledger().codes.insert(code.clone(), issued);
    answer(&authority, &request, redirect, ("code", &code))
}

fn is_registered(authority: &Authority, client: &str, redirect: &Url) -> bool {
    // On loopback a client may choose any port.
    let comparable = |url: &Url| {
        let mut url = url.clone();
        if is_local(&url) {
            let _ = url.set_port(None);
        }
        String::from(url)
    };
    let wanted = comparable(redirect);
    let ledger = authority.ledger();
    let registered = ledger.clients.get(client).into_iter().flatten();
    registered
        .filter_map(|address| Url::parse(address).ok())
        .any(|url| {
            wanted == comparable(&url)
                || authority.has(AuthFault::AnyRedirect)
                || (authority.has(AuthFault::RedirectByPrefix)
                    && wanted.starts_with(&comparable(&url)))
        })
}

fn error_in(authority: &Authority, request: &Parameters) -> Option<&'static str> {
    let has_pkce = request.get("code_challenge").is_some()
        && request.get("code_challenge_method") == Some("S256");
    let is_own_resource = authority.resources().contains(&request.text("resource"));
    if request.get("response_type") != Some("code") {
        Some("unsupported_response_type")
    } else if !has_pkce && !authority.has(AuthFault::PkceIsOptional) {
        Some("invalid_request")
    } else if !is_own_resource && authority.has(AuthFault::OneResourceOnly) {
        Some("invalid_target")
    } else {
        None
    }
}

/// `outcome` is the parameter `code` or `error`, with its value.
fn answer(
    authority: &Authority,
    request: &Parameters,
    mut redirect: Url,
    outcome: (&str, &str),
) -> Response {
    let (name, value) = outcome;
    let hides_iss = authority.has(AuthFault::NoIss)
        || (name == "error" && authority.has(AuthFault::NoIssOnErrors));
    let iss = match authority.has(AuthFault::WrongIss) {
        true => "https://issuer.invalid".to_owned(),
        false => authority.stated_issuer(),
    };
    redirect
        .query_pairs_mut()
        .append_pair(name, value)
        .extend_pairs(request.get("state").map(|state| ("state", state)))
        .extend_pairs((!hides_iss).then_some(("iss", iss)));
    (StatusCode::SEE_OTHER, [("location", redirect.as_str())]).into_response()
}
