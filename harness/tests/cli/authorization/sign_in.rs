//! `--oauth`: getting a token with no person, and keeping one at hand.

use super::setting::{Protected, ROBOT, assert_no_secret_in};
use crate::support::Folder;
use std::io::{BufRead as _, BufReader, Write as _};
use std::process::Stdio;

#[test]
fn a_401_with_no_sign_in_says_how_to_get_one() {
    let protected = Protected::with("asks-for-approval");
    protected.run("").exits(2).says("sign in with --oauth");
    let login = format!("`mcp-conform login --url {}`", protected.server.url);
    protected.run("--oauth").exits(2).says(&login);
}

#[test]
fn more_scope_is_asked_for_when_a_call_needs_it() {
    for faults in ["oauth", "scopes-one-by-one", "little-scope-is-401"] {
        let protected = Protected::with(faults);
        protected.call_echo("--oauth").exits(0);
        protected.call_echo(ROBOT).exits(0);
    }
}

#[test]
fn a_403_that_names_no_scope_leaves_the_case_unjudged_until_the_user_names_one() {
    let protected = Protected::with("bare-403");
    let denied = protected.call_echo("--oauth").exits(1);
    assert_eq!(denied.status("my/echo"), "errored");
    protected.call_echo("--oauth-scope 'read write'").exits(0);
}

#[test]
fn a_token_that_is_revoked_in_mid_run_is_renewed_unnoticed() {
    let protected = Protected::with("tokens-wear-out");
    let steps = "{call: echo, arguments: {value: a}}, ".repeat(80);
    let cases = format!("cases: [{{id: long, steps: [{steps}]}}]");
    protected.folder.write("long.yaml", cases);
    for options in ["--oauth", ROBOT] {
        let line = format!("--no-builtin --cases long.yaml --transcript log {options}");
        protected.run(&line).exits(0);
        let log = protected.folder.read("log");
        assert!(log.matches("/token: HTTP 200").count() >= 4, "{log}");
    }
}

#[test]
fn a_registered_client_needs_no_registration_and_no_person() {
    let protected = Protected::with("no-registration asks-for-approval");
    protected.run("--oauth").exits(2).says("--oauth-client-id");
    protected.call_echo(ROBOT).exits(0);
    protected
        .call_echo("--oauth-client-id robot --oauth-client-secret mistyped")
        .exits(2)
        .says("invalid_client");
}

#[test]
fn snapshot_diff_fix_and_init_sign_in_too() {
    let protected = Protected::with("oauth");
    for line in ["snapshot -o old.json", "diff old.json", "fix -o new.json"] {
        protected.conform(line).exits(2).says("--oauth");
        protected.conform(&format!("{line} --oauth")).exits(0);
    }
    protected.conform(&format!("init {ROBOT}")).exits(0);
    assert_no_secret_in(&protected.folder.read("mcp-conform.toml"));
    let mut run = protected.folder.run_command("auth/audience");
    let output = protected
        .folder
        .finish(run.env("OAUTH_CLIENT_SECRET", "robot-secret"));
    assert_eq!(output.exits(0).status("auth/audience"), "passed");
}

#[test]
fn record_signs_in_for_a_client_that_cannot() {
    let protected = Protected::with("oauth");
    let line = format!("record -o a.yaml --oauth --url {}", protected.server.url);
    let mut command = protected.folder.command(&line);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut recorder = command.stderr(Stdio::null()).spawn().unwrap();
    let mut replies = BufReader::new(recorder.stdout.take().unwrap()).lines();
    let hello = r#""protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"a","version":"1"}"#;
    let call = r#""name":"echo","arguments":{"value":"a"}"#;
    for (id, method, params) in [(1, "initialize", hello), (2, "tools/call", call)] {
        let request =
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{{{params}}}}}"#);
        writeln!(recorder.stdin.as_mut().unwrap(), "{request}").unwrap();
        let reply = replies.next().unwrap().unwrap();
        assert!(reply.contains(r#""result""#), "{reply}");
    }
    assert!(recorder.wait().unwrap().success());
    assert_no_secret_in(&protected.folder.read("a.yaml"));
    let replay = protected.run("--no-builtin --cases a.yaml --oauth");
    assert_eq!(replay.exits(0).status("recorded/a"), "passed");
}

#[test]
fn a_step_can_send_its_own_token_or_none() {
    let protected = Protected::with("oauth");
    let cases = "cases:
      - id: mine
        steps:
          - {request: tools/list, headers: {authorization: null}, status: 401}
          - {request: tools/list, headers: {Authorization: Bearer other}, status: 401}
          - {call: echo, arguments: {value: a}, status: 403}
          - {call: echo, arguments: {value: a}}";
    protected.folder.write("a.yaml", cases);
    protected
        .run("--no-builtin --cases a.yaml --oauth")
        .exits(0);
}

#[cfg(unix)]
#[test]
fn a_command_that_gives_no_redirect_is_named() {
    let protected = Protected::with("asks-for-approval");
    for (command, problem) in [
        ("sh -c \"echo no luck >&2; exit 3\"", "no luck"),
        ("./absent", "cannot start `./absent`"),
        (
            "echo http://127.0.0.1:8976/callback?code=stolen&state=other",
            "may not come from",
        ),
    ] {
        let options = format!("--oauth-command '{command}'");
        protected.run(&options).exits(2).says(problem);
    }
}

#[test]
fn options_that_cannot_work_are_refused() {
    let protected = Protected::with("oauth");
    protected.folder.write("key.pem", "no key");
    for (options, problem) in [
        ("--oauth --header 'Authorization: x'", "each send a token"),
        ("--oauth-client-secret abcdef", "needs --oauth-client-id"),
        ("--oauth-client-id ''", "is empty"),
        ("--oauth-redirect /callback", "a whole address"),
        ("--oauth-client-id a --oauth-client-key key.pem", "no RSA"),
        ("--oauth-client-id a --oauth-client-key absent", "absent"),
    ] {
        protected.run(options).exits(2).says(problem);
    }
    Folder::new()
        .run("--oauth -- @ serve faulty")
        .exits(2)
        .says("--oauth needs --url");
}
