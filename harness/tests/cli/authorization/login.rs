//! `login`, and what becomes of the sign-in that it saves.

use super::setting::{Protected, approve, assert_no_secret_in, visit};
use std::io::Write as _;

const EVERY_SCOPE: &str = "--oauth-scope 'read write'";

#[test]
fn a_saved_sign_in_is_private_and_serves_later_runs_until_it_is_forgotten() {
    let protected = Protected::with("asks-for-approval");
    let login = protected.log_in(EVERY_SCOPE).says("signed in");
    assert_no_secret_in(&(login.stdout + &login.stderr));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt as _;
        let file = protected.saved_files()[0].metadata().unwrap();
        assert_eq!(file.permissions().mode() & 0o777, 0o600);
    }
    protected.call_echo("--oauth").exits(0);
    protected.call_echo("").exits(2);
    protected.conform("login --forget").exits(0).says("removed");
    protected.call_echo("--oauth").exits(2);
}

#[test]
fn the_final_address_can_be_pasted() {
    let protected = Protected::with("asks-for-approval");
    let (mut login, address) = protected.start_login(EVERY_SCOPE);
    let lines = format!("no address\n  {} \r\n", approve(&address));
    let keyboard = login.stdin.as_mut().unwrap();
    keyboard.write_all(lines.as_bytes()).unwrap();
    protected.end_login(login).exits(0).says("Paste the whole");
    protected.call_echo("--oauth").exits(0);
}

#[test]
fn the_listener_waits_for_the_answer_to_its_own_request() {
    let protected = Protected::with("asks-for-approval");
    let (login, address) = protected.start_login("");
    let answer = approve(&address);
    let forged = visit("GET", &answer.replace("state=", "state=x"));
    assert!(forged.starts_with("HTTP/1.1 400"), "{forged}");
    visit("GET", &answer);
    protected.end_login(login).exits(0);
}

#[test]
fn an_answer_that_cannot_be_trusted_or_is_a_refusal_saves_nothing() {
    let protected = Protected::with("asks-for-approval");
    for (old, new, problem) in [
        ("state=", "state=x", "`state` differs"),
        ("iss=", "iss=x", "names the issuer"),
        ("iss=", "other=", "lacks the `iss`"),
        ("code=", "error=access_denied&a=", "access_denied"),
        ("code=", "code=x", "invalid_grant"),
    ] {
        let (mut login, address) = protected.start_login("");
        let answer = approve(&address).replace(old, new);
        writeln!(login.stdin.as_mut().unwrap(), "{answer}").unwrap();
        protected.end_login(login).exits(2).says(problem);
        assert!(protected.saved_files().is_empty());
    }
}

#[test]
fn no_person_is_sent_to_a_server_whose_metadata_is_anothers() {
    for fault in ["wrong-issuer", "wrong-resource"] {
        let output = Protected::with(fault).conform("login --no-browser");
        assert_eq!(output.exits(2).says("must not be used").stdout, "");
    }
}

#[test]
fn login_ends_where_no_sign_in_is_wanted_or_none_comes() {
    let open = Protected::with("").conform("login --no-browser");
    open.exits(2).says("asks for no token");
    let late = Protected::with("oauth").conform("login --no-browser --wait 0.2");
    late.exits(2).says("--wait");
}

/// This server revokes all of a client's tokens when a code or a refresh token is used twice.
#[test]
fn the_cases_do_not_spoil_a_saved_sign_in() {
    let protected = Protected::with("oauth");
    protected.log_in(EVERY_SCOPE);
    let before = protected.saved();
    let output = protected.run("auth/ --oauth").exits(0);
    assert_eq!(output.status("auth/code-reuse"), "passed");
    assert_eq!(output.status("auth/refresh-rotation"), "passed");
    assert_eq!(protected.saved(), before);
    let token = before["tokens"]["access_token"].as_str().unwrap();
    let header = format!("--header 'Authorization: Bearer {token}'");
    protected.call_echo(&header).exits(0);
}

#[test]
fn runs_side_by_side_spend_each_refresh_token_once() {
    let protected = Protected::with("asks-for-approval tokens-wear-out");
    protected.log_in(EVERY_SCOPE);
    let before = protected.saved();
    let steps = "{request: tools/list}, ".repeat(30);
    let cases = format!("cases: [{{id: long, steps: [{steps}]}}]");
    protected.folder.write("long.yaml", cases);
    let line = "run --no-builtin --cases long.yaml --oauth";
    std::thread::scope(|runs| {
        for _ in 0..3 {
            runs.spawn(|| protected.conform(line).exits(0));
        }
    });
    assert_ne!(protected.saved()["tokens"], before["tokens"]);
    protected.conform(line).exits(0);
}

#[test]
fn a_scope_that_needs_a_person_is_named_with_the_command_that_gets_it() {
    let protected = Protected::with("asks-for-approval");
    protected.log_in("");
    let output = protected.call_echo("--oauth").exits(1).says(EVERY_SCOPE);
    assert_eq!(output.status("my/echo"), "errored");
    protected.run("tools/list --oauth").exits(0);
}

#[test]
fn a_sign_in_is_for_one_server_alone() {
    let protected = Protected::with("asks-for-approval any-audience");
    protected.log_in(EVERY_SCOPE);
    let neighbour = protected.server.url.replace("/mcp", "/sse");
    let run = protected.folder.run(&format!("--oauth --url {neighbour}"));
    run.exits(2).says("mcp-conform login");
}
