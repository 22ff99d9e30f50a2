//! What a whole run says about authorization. The examples of each case show what trips it.

use super::setting::{Protected, ROBOT, auth_cases, verdict};

const NONE: [&str; 0] = [];
const KEY: &str = "--header 'Authorization: Bearer open-sesame-0123'";

fn with_key(faults: &str) -> Protected {
    Protected::scripted(&format!("{{token: open-sesame-0123, faults: [{faults}]}}"))
}

#[test]
fn a_sound_server_passes_the_whole_suite_on_every_revision() {
    let protected = Protected::with("oauth");
    let output = protected
        .run("--profile spec --protocol all --call echo --oauth")
        .exits(0);
    assert_eq!(verdict(&output), "passed");
    assert_eq!(auth_cases(&output, "skipped"), ["auth/expired-token"]);
}

#[test]
fn other_ways_to_be_right_raise_no_alarm() {
    for (faults, options) in [
        ("openid-discovery well-known-only jwt-tokens", "--oauth"),
        ("forgives-one-refresh tokens-wear-out", "--oauth"),
        ("no-registration", ROBOT),
        ("asks-for-approval", ROBOT),
    ] {
        let output = Protected::with(faults).run(&format!("auth/ {options}"));
        assert_eq!(verdict(&output), "passed", "{faults}: {}", output.stdout);
    }
}

#[test]
fn what_could_not_be_tried_is_skipped() {
    for (faults, options, case) in [
        ("one-resource-only any-audience", "--oauth", "auth/audience"),
        ("one-audience-only any-audience", "--oauth", "auth/audience"),
        ("asks-for-approval codes-last", ROBOT, "auth/code-reuse"),
        ("no-server-metadata", "--oauth", "auth/iss-parameter"),
        ("page-comes-first", ROBOT, "auth/unregistered-redirect"),
        ("ignores-expiry", "--oauth", "auth/expired-token"),
    ] {
        let output = Protected::with(faults).run(&format!("{case} {options}"));
        assert_eq!(output.status(case), "skipped", "{faults}");
    }
}

#[test]
fn a_server_that_takes_any_token_fails_the_run() {
    let output = Protected::with("takes-any-token").run("--profile spec --oauth");
    assert_eq!(verdict(&output), "failed");
    output.exits(1).says("auth/made-up-token");
}

#[test]
fn an_open_server_is_not_tested() {
    let open = Protected::with("");
    for options in ["", "--oauth", "--header 'X-Tenant: shop'"] {
        let output = open.run(&format!("--profile spec {options}")).exits(0);
        assert_eq!(verdict(&output), "skipped", "{options}");
        output.says("not tested");
    }
}

#[test]
fn a_server_with_a_key_is_not_blamed_for_having_no_oauth() {
    let output = with_key("").run(&format!("auth/ {KEY}")).exits(0);
    assert_eq!(verdict(&output), "passed");
    assert_eq!(
        auth_cases(&output, "passed"),
        [
            "auth/made-up-token",
            "auth/malformed-token",
            "auth/no-token",
            "auth/session-without-token"
        ]
    );
}

#[test]
fn a_server_with_a_key_is_warned_if_any_key_will_do() {
    let lax = with_key("takes-any-token, no-resource-metadata, no-server-metadata");
    let output = lax.run(&format!("auth/ {KEY}")).exits(0);
    assert_eq!(
        auth_cases(&output, "warned"),
        ["auth/made-up-token", "auth/malformed-token"]
    );
    assert_eq!(auth_cases(&output, "failed"), NONE);
}

#[test]
fn with_a_key_the_metadata_is_judged_and_nothing_is_registered_or_spent() {
    let protected = with_key("wrong-issuer, codes-last");
    let output = protected.run(&format!("auth/ --transcript log {KEY}"));
    assert_eq!(auth_cases(&output, "failed"), ["auth/issuer"]);
    assert_eq!(output.status("auth/code-reuse"), "skipped");
    output.says("no tokens for: 11 cases");
    let log = protected.folder.read("log");
    let mut around_oauth = log.lines().filter(|line| line.contains("OAuth: "));
    assert!(around_oauth.clone().count() >= 2, "{log}");
    assert!(around_oauth.all(|line| line.contains("/.well-known/")));
}

#[test]
fn a_method_that_is_open_to_all_is_no_fault_of_how_tokens_are_checked() {
    let output = Protected::with("list-needs-no-token delete-needs-no-token").run("auth/ --oauth");
    assert_eq!(
        auth_cases(&output, "failed"),
        ["auth/no-token", "auth/session-without-token"]
    );
}

/// The command plays a browser that ends at the unregistered address.
#[cfg(unix)]
#[test]
fn a_redirect_after_a_page_is_seen_through_the_users_command() {
    let command = "echo http://127.0.0.1:8976/callback/mcp-conform-no-such-name?code=dummy-code";
    let line = format!("auth/unregistered-redirect {ROBOT} --oauth-command '{command}'");
    let output = Protected::with("page-comes-first").run(&line);
    output.exits(1).says("not registered, with a code");
}

#[test]
fn the_code_flow_is_tried_once_for_all_revisions() {
    let protected = Protected::with("codes-last");
    let requests = |options: &str| {
        let line = format!("auth/code-reuse --oauth --transcript log {options}");
        protected.run(&line).exits(1);
        protected.folder.read("log").matches("/token: ").count()
    };
    assert_eq!(
        requests("--protocol all"),
        requests("--protocol 2025-11-25")
    );
}
