//! What a gateway or a server's breakdown makes of the user's steps.

use crate::gateway::{CALL, Gateway, Treatment, always, count};
use crate::support::{Folder, Output};

fn run(steps: &str, treat: impl Fn(&str, &[String]) -> Treatment + Send + 'static) -> Output {
    let folder = Folder::new().with("a.yaml", format!("cases: [{{id: my/a, steps: [{steps}]}}]"));
    let server = folder.serve("faulty");
    let gateway = Gateway::new(&server.url, treat);
    folder.run(&format!(
        "--no-builtin --cases a.yaml --url {}",
        gateway.url
    ))
}

#[test]
fn a_breakdown_is_not_the_silence_that_a_step_wants() {
    for (step, expected) in [
        ("{notify: notifications/odd}", "warned"),
        (
            "{request: notifications/odd, silent: true, timeout: 1}",
            "warned",
        ),
        ("{notify: notifications/odd, status: 500}", "passed"),
    ] {
        let output = run(
            step,
            always("notifications/odd", Treatment::Refuse("500 Oops")),
        );
        assert_eq!(output.status("my/a"), expected, "{step}");
    }
}

#[test]
fn a_wait_that_fails_names_a_subscription_that_was_refused() {
    let step = "{wait: notifications/tools/list_changed, within: 0.2}";
    run(
        step,
        always("subscriptions/listen", Treatment::Refuse("500 Oops")),
    )
    .exits(1)
    .says("`subscriptions/listen` got")
    .says("500");
}

#[test]
fn a_rate_limit_does_not_use_up_the_time_of_until() {
    let step = "{call: echo, arguments: {value: a}, until: 1.5}";
    let output = run(step, |request, before| match count(before, CALL) {
        _ if !request.contains(CALL) => Treatment::Pass,
        0 => Treatment::Refuse("429 Wait\r\nretry-after: 2"),
        1 => Treatment::RefuseWithId,
        _ => Treatment::Pass,
    });
    assert_eq!(output.status("my/a"), "passed", "{}", output.stdout);
}

#[test]
fn last_pings_that_are_turned_away_are_named() {
    for status in ["401 Unauthorized", "502 Bad Gateway"] {
        let output = run(
            "{call: echo, arguments: {value: a}}",
            move |_, before| match count(before, CALL) {
                0 => Treatment::Pass,
                _ => Treatment::Refuse(status),
            },
        );
        output.exits(0).says("a crash or hang at the end");
    }
}

#[test]
fn a_server_that_only_breaks_down_after_the_last_case_fails() {
    for (broken, code) in [("jsonrpc", 1), ("server/discover", 0)] {
        run(
            "{call: echo, arguments: {value: a}}",
            move |request, before| {
                if count(before, CALL) > 0 && request.contains(broken) {
                    Treatment::Refuse("500 Oops")
                } else {
                    Treatment::Pass
                }
            },
        )
        .exits(code);
    }
}

#[test]
fn a_discovery_that_a_gateway_turns_away_does_not_show_that_its_revision_is_not_spoken() {
    let busy = always("server/discover", Treatment::Refuse("502 Bad Gateway"));
    let (output, _) =
        crate::gateway::run("--no-builtin --cases a.yaml --protocol 2026-07-28", busy);
    let output = output.exits(2);
    assert!(output.stderr.contains("502"), "{}", output.stderr);
    assert!(
        !output.stderr.contains("does not speak"),
        "{}",
        output.stderr
    );
}

#[test]
fn the_end_of_a_session_waits_out_a_rate_limit() {
    let folder = Folder::new().with("a.yaml", crate::support::ECHO_CASE);
    let server = folder.serve("faulty");
    let busy = Treatment::Refuse("429 Wait\r\nretry-after: 2");
    let gateway = Gateway::new(&server.url, crate::gateway::once("DELETE /", busy));
    let options = "--no-builtin --cases a.yaml --protocol 2025-11-25";
    folder
        .run(&format!("{options} --url {}", gateway.url))
        .exits(0);
    assert_eq!(count(&gateway.requests.lock().unwrap(), "DELETE /"), 2);
}
