//! Waiting for a notification whose stream is closed, cut or denied.

use crate::gateway::{Gateway, Treatment, always, count};
use crate::support::{Folder, Output};

/// Waits for a notification that the server behind the gateway never sends.
fn wait_behind(
    options: &str,
    treat: impl Fn(&str, &[String]) -> Treatment + Send + 'static,
) -> Output {
    let case = "cases: [{id: my/wait, steps: [{wait: notifications/tools/list_changed}]}]";
    let folder = Folder::new().with("wait.yaml", case);
    let served = folder.serve("faulty");
    let gateway = Gateway::new(&served.url, treat);
    let url = &gateway.url;
    folder.run(&format!(
        "--no-builtin --cases wait.yaml {options} --url {url}"
    ))
}

#[test]
fn a_get_stream_that_the_server_closes_is_opened_again() {
    const NOTICE: &str =
        "data: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/tools/list_changed\"}\n\n";
    for first in ["retry: 100\n\n", "id: 7\nretry: 100\n\n"] {
        let output = wait_behind("--protocol 2025-11-25", move |request, earlier| {
            let is_right = request.contains("last-event-id: 7") == first.starts_with("id");
            match request.starts_with("GET") {
                true if count(earlier, "GET /") == 0 => Treatment::Stream(first),
                true if is_right => Treatment::Stream(NOTICE),
                _ => Treatment::Pass,
            }
        });
        assert_eq!(output.status("my/wait"), "passed", "{first}");
    }
}

#[test]
fn a_notification_is_missed_only_if_its_stream_was_open() {
    let outages = [
        (
            "2025-11-25",
            "GET /",
            Treatment::Refuse("401 Unauthorized"),
            "--oauth",
        ),
        (
            "2025-11-25",
            "GET /",
            Treatment::Refuse("429 Slow\r\nretry-after: 1"),
            "HTTP 429",
        ),
        ("2025-11-25", "GET /", Treatment::CutStream, "was cut"),
        (
            "2026-07-28",
            "subscriptions/listen",
            Treatment::CutStream,
            "was lost",
        ),
    ];
    for (revision, sign, treatment, reason) in outages {
        let options = format!("--protocol {revision} --timeout 3");
        let output = wait_behind(&options, always(sign, treatment));
        assert_eq!(output.says(reason).status("my/wait"), "errored");
    }
    let output = wait_behind("--protocol 2025-11-25 --timeout 3", |_, _| Treatment::Pass);
    assert_eq!(output.status("my/wait"), "failed");
}

#[test]
fn a_subscription_that_the_server_ends_misses_nothing() {
    let case =
        "cases: [{id: my/wait, steps: [{wait: notifications/tools/list_changed, within: 1}]}]";
    let folder = Folder::new().with("wait.yaml", case);
    for (fault, status) in [("", "failed"), ("--fault ends-subscriptions", "errored")] {
        let served = folder.serve(&format!("faulty {fault}"));
        for target in [
            format!("--url {}", served.url),
            format!("-- @ serve faulty {fault}"),
        ] {
            let output = folder.run(&format!("--no-builtin --cases wait.yaml {target}"));
            assert_eq!(output.status("my/wait"), status, "{target}");
        }
    }
}

#[test]
fn a_notification_is_not_missed_on_a_stream_that_has_not_opened() {
    let case = "cases: [{id: my/wait, steps: [{wait: notifications/other, within: 1}]}]";
    let folder = Folder::new().with("wait.yaml", case);
    let served = folder.serve("faulty --fault get-hangs");
    let options = "--no-builtin --cases wait.yaml --protocol 2025-11-25";
    let output = folder.run(&format!("{options} --url {}", served.url));
    assert_eq!(output.says("had not opened").status("my/wait"), "errored");
}
