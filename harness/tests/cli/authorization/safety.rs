//! Secrets stay out of sight, and go nowhere else. Everything here is on loopback.

use super::setting::{Protected, ROBOT, assert_no_secret_in};
use crate::support::{Folder, canned, response};
use serde_json::json;
use std::sync::{Arc, Mutex};

type Requests = Arc<Mutex<Vec<String>>>;

/// An origin that notes each request, and answers as `respond` says for its path and the request.
fn origin(respond: impl Fn(&str, &str) -> String + Send + 'static) -> (String, Requests) {
    let requests = Requests::default();
    let noted = Arc::clone(&requests);
    let url = canned(move |request| {
        noted.lock().unwrap().push(request.to_owned());
        respond(request.split([' ', '?']).nth(1).unwrap(), request)
    });
    (url.replace("/mcp", ""), requests)
}

fn own_origin(request: &str) -> String {
    let host = request.lines().find_map(|line| line.strip_prefix("host: "));
    format!("http://{}", host.unwrap())
}

fn document(body: &serde_json::Value) -> String {
    response(
        "200 OK",
        "content-type: application/json",
        &body.to_string(),
    )
}

/// A server that refuses every token, and names `issuer`.
fn naming(issuer: &str) -> (String, Requests) {
    let issuer = issuer.to_owned();
    origin(move |path, request| match path {
        "/mcp" => response("401 Unauthorized", "www-authenticate: Bearer", ""),
        _ => document(&json!({
            "resource": own_origin(request) + "/mcp",
            "authorization_servers": [issuer],
        })),
    })
}

/// An authorization server whose token endpoint gives `answer`.
fn issuer(answer: impl Fn(&str) -> String + Send + 'static) -> (String, Requests) {
    origin(move |path, request| match path {
        "/token" => answer(request),
        _ => document(&json!({
            "issuer": own_origin(request),
            "token_endpoint": own_origin(request) + "/token",
        })),
    })
}

fn holds(requests: &Requests, text: &str) -> bool {
    let requests = requests.lock().unwrap();
    requests.iter().any(|request| request.contains(text))
}

#[test]
fn nothing_that_a_run_writes_holds_a_token_a_code_or_a_secret() {
    let protected = Protected::with("token-in-query any-redirect codes-last doubled-backslashes");
    let reports = "--html out/a --markdown out/b --transcript out/c --save-failures out";
    let output = protected
        .run(&format!("--profile spec --call echo {reports} {ROBOT}"))
        .exits(1);
    assert_eq!(output.status("auth/token-in-query"), "warned");
    assert_no_secret_in(&(output.stdout + &output.stderr));
    let files = std::fs::read_dir(protected.folder.path("out")).unwrap();
    let texts: Vec<_> = files
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    assert!(texts.len() > 5, "no case was saved");
    assert_no_secret_in(&texts.concat());
}

#[test]
fn a_secret_that_the_authorization_server_quotes_is_hidden() {
    let (issuer, _) = issuer(|request| {
        let mut lines = request.lines();
        let header = lines.find_map(|line| line.strip_prefix("authorization: "));
        let quoted = format!("not a+b/c=secret, {}", header.unwrap_or_default());
        let body = json!({"error": "invalid_client", "error_description": quoted});
        response("401 Unauthorized", "a: b", &body.to_string())
    });
    let (server, _) = naming(&issuer);
    let client = "--oauth-client-id ci --oauth-client-secret a+b/c=secret";
    let output = Folder::new().run(&format!("--url {server}/mcp {client}"));
    output
        .exits(2)
        .says("not ${env.OAUTH_CLIENT_SECRET}, Basic <client secret>");
}

#[test]
fn an_answer_that_holds_no_token_is_described_and_not_quoted() {
    for (body, problem) in [
        (
            "access_token=access-0123456789",
            "an answer that is no JSON",
        ),
        (r#"{"token":"access-0123456789"}"#, "no `access_token`"),
    ] {
        let (issuer, _) = issuer(move |_| response("200 OK", "a: b", body));
        let (server, _) = naming(&issuer);
        let output = Folder::new().run(&format!("--url {server}/mcp {ROBOT}"));
        let output = output.exits(2).says(problem);
        assert_no_secret_in(&(output.stdout + &output.stderr + &output.junit));
    }
}

#[test]
fn each_credential_goes_to_its_own_origin_alone() {
    let (issuer, at_issuer) = issuer(|_| document(&json!({"access_token": "access-0123456789"})));
    let (server, at_server) = naming(&issuer);
    let line = format!("--url {server}/mcp --header 'X-Key: private-value' {ROBOT}");
    Folder::new().run(&line).exits(2).says("refuses a token");
    assert!(holds(&at_server, "Bearer access-") && holds(&at_server, "private-value"));
    assert!(!holds(&at_issuer, "access-") && !holds(&at_issuer, "private-value"));
    assert!(holds(&at_issuer, "Basic ") && !holds(&at_server, "Basic "));
}

#[test]
fn a_request_for_a_token_follows_no_redirect_to_another_origin() {
    let (elsewhere, at_elsewhere) = origin(|_, _| document(&json!({})));
    let location = format!("location: {elsewhere}/token");
    let (issuer, _) = issuer(move |_| response("307 Temporary Redirect", &location, ""));
    let (server, _) = naming(&issuer);
    let output = Folder::new().run(&format!("--url {server}/mcp {ROBOT}"));
    output.exits(2).says("HTTP 307");
    assert!(!holds(&at_elsewhere, ""));
}

#[test]
fn a_secret_goes_only_to_the_issuer_that_the_user_names() {
    let (issuer, at_issuer) = issuer(|_| document(&json!({})));
    let (server, _) = naming(&issuer);
    let line = format!("--url {server}/mcp --oauth-issuer {server} {ROBOT}");
    Folder::new().run(&line).exits(2).says("--oauth-issuer");
    assert!(!holds(&at_issuer, "POST"));
}

#[test]
fn a_secret_is_not_sent_on_the_word_of_metadata_that_is_anothers() {
    for fault in ["wrong-issuer", "wrong-resource"] {
        let output = Protected::with(fault).run(ROBOT);
        output.exits(2).says("must not be used");
    }
}

/// The address is refused as it is read, so its name is never looked up.
#[test]
fn plain_http_is_for_loopback_alone() {
    let output = Protected::with("plain-http-endpoint").run(ROBOT);
    output.exits(2).says("plain HTTP is for loopback alone");
}
