//! Event streams, their resuming, and the sessions that they belong to.

use crate::gateway::{Gateway, Treatment, once};
use crate::quirky_streams::{Quirk, run, run_in};
use crate::support::Folder;

const CASES: &str = "protocol/http-resume protocol/http-event-ids protocol/http-notification";

#[test]
fn sound_streams_pass() {
    assert_eq!(run(Quirk::None, CASES).cases("passed").len(), 3);
}

#[test]
fn each_kind_of_stream_is_resumed_and_each_kind_of_event_is_known_again() {
    for (quirk, words) in [
        (Quirk::ReplaysNotifications, "replays an event from"),
        (Quirk::GetReplaysReplies, "replays the reply from"),
        (
            Quirk::GetReplaysRepliesWithNoSession,
            "replays the reply from",
        ),
        (Quirk::ReplaysTwice, "replays its reply twice"),
        (Quirk::NewGetReplaysAll, "with no Last-Event-ID"),
        (
            Quirk::GetReplaysProgress,
            "an event from the stream of another",
        ),
        (Quirk::SlowToReplayAll, "replays the reply from"),
        (Quirk::ReplaysAllForUnknownId, "an unknown Last-Event-ID"),
        (Quirk::EndsLaterSessionsWith400, "in it got HTTP 400"),
        (Quirk::ReplaysGetEvents, "an event from the GET stream"),
        (Quirk::ReplaysLaterGetEvents, "replayed both on"),
        (Quirk::CopiesNewReplies, "the stream of another request"),
        (Quirk::ResumesAsJson, "not an event stream"),
    ] {
        let output = run(quirk, CASES);
        let mut failed = output.cases("failed");
        // Its new stream has the event ids of the others.
        failed
            .retain(|case| quirk != Quirk::NewGetReplaysAll || *case != "protocol/http-event-ids");
        assert_eq!(failed, ["protocol/http-resume"]);
        output.says(words);
    }
}

#[test]
fn a_replay_of_nothing_is_no_pass() {
    let output = run(Quirk::ReplaysNothing, CASES);
    output.exits(0).says("not tested").says("replayed nothing");
    let output = run(Quirk::TooBusyToResume, CASES);
    output
        .says("not tested")
        .says("resuming a stream got HTTP 429");
}

#[test]
fn an_id_from_the_stream_of_the_handshake_warns() {
    let output = run(
        Quirk::HandshakeIdComesAgain,
        "protocol/http-event-ids protocol/ping",
    );
    assert_eq!(output.status("protocol/http-event-ids"), "warned");
}

#[test]
fn the_body_of_a_202_is_waited_for() {
    for quirk in [Quirk::LateBodyFor202, Quirk::CommentsIn202] {
        let output = run(quirk, "protocol/http-notification");
        assert_eq!(output.status("protocol/http-notification"), "failed");
    }
}

#[test]
fn a_stream_is_read_on_although_many_later_ones_are_slow_to_end() {
    let pings = "      - request: ping\n".repeat(40);
    let folder = Folder::new();
    folder.write(
        "mine.yaml",
        format!("cases:\n  - id: my/many\n    steps:\n{pings}      - request: twice\n{pings}"),
    );
    let cases = "my/many protocol/message-ids --cases mine.yaml";
    run_in(&folder, Quirk::None, cases).exits(0);
    let output = run_in(&folder, Quirk::EndsLateAndRepliesTwice, cases);
    assert_eq!(output.status("protocol/message-ids"), "failed");
}

#[test]
fn a_form_that_was_turned_away_is_named() {
    for (quirk, case, words) in [
        (
            Quirk::ResumesOnlyPosts,
            "protocol/http-resume",
            "resuming the GET stream",
        ),
        (
            Quirk::OneAtATime,
            "protocol/request-ids",
            "two requests at once",
        ),
    ] {
        run(quirk, case).exits(0).says("not tested").says(words);
    }
}

#[test]
fn a_handshake_that_cannot_end_names_its_cause() {
    run(Quirk::MisnamesEvents, "protocol/ping --start-timeout 2").says("of the type `response`");
    let output = run(Quirk::MisnamesEvents, "protocol/ping --timeout 2").says("type `response`");
    assert!(
        !output.stderr.contains("start timeout"),
        "{}",
        output.stderr
    );
    run(Quirk::LeavesEventsUnfinished, "protocol/ping").says("no empty line ends");
    run(Quirk::WritesTwoBodies, "protocol/ping").says("which is not JSON");
    run(Quirk::SessionIdIsNoText, "protocol/ping").says("must be visible ASCII");
}

#[test]
fn the_guards_are_tried_on_a_stream_that_can_be_resumed() {
    let cases = "protocol/http-origin protocol/http-version-header protocol/http-session-end";
    assert_eq!(run(Quirk::None, cases).cases("passed").len(), 3);
    assert_eq!(run(Quirk::ResumesUnguarded, cases).cases("failed").len(), 3);
    let output = run(Quirk::LooksForEventsFirst, cases);
    assert_eq!(output.cases("failed"), ["protocol/http-session-end"]);
}

#[test]
fn two_get_streams_are_opened_in_one_session() {
    let output = run(Quirk::GetIdsRestart, "protocol/http-resume");
    output.says("Two GET streams of one session");
    let output = run(Quirk::PrimesResumesAlike, "protocol/http-resume");
    output.says("Two resumed streams of one session");
}

#[test]
fn two_requests_are_open_at_once() {
    let cases = "protocol/request-ids protocol/message-ids --timeout 8";
    run(Quirk::None, cases).exits(0);
    let output = run(Quirk::SharesId, cases);
    assert_eq!(output.status("protocol/message-ids"), "failed");
}

#[test]
fn a_second_session_that_the_server_ends_leaves_its_probes_not_tested() {
    for case in [
        "protocol/http-origin",
        "protocol/http-version-header",
        "protocol/http-resume",
    ] {
        let output = run(
            Quirk::EndsLaterSessions,
            &format!("{case} protocol/http-get --deny-warnings"),
        );
        output.exits(0).says("tried in a second session");
    }
    let output = run(
        Quirk::EndsLaterSessions,
        "protocol/http-session-end protocol/ping",
    );
    output.says("not tested").says("ended a second session");
}

#[test]
fn two_clients_send_the_same_id_at_once() {
    let case = "protocol/request-ids";
    assert_eq!(run(Quirk::HasPrompts, case).status(case), "passed");
    let output = run(Quirk::SharesRepliesById, case);
    output.exits(1).says("a request with the same id open");
}

#[test]
fn the_guards_are_tried_with_capitals() {
    let cases = "protocol/http-origin protocol/http-version-header";
    let output = run(Quirk::GuardsLowerCaseOnly, cases);
    assert_eq!(output.cases("failed").len(), 2);
    output.says("with capitals in the names");
}

#[test]
fn a_timeout_does_not_end_while_the_harness_waits_to_resume() {
    let folder = Folder::new().with(
        "mine.yaml",
        "cases: [{id: my/slow, steps: [{request: slow}]}]",
    );
    let cases = "my/slow --cases mine.yaml --timeout 3";
    run_in(&folder, Quirk::IsReadyAtSecondResume, cases).exits(0);
}

#[test]
fn a_reply_that_is_resumed_under_another_type_fails_only_the_rule_on_gets() {
    let case = "cases: [{id: my/slow, steps: [{request: slow}]}]";
    let folder = Folder::new().with("mine.yaml", case);
    for quirk in [Quirk::ResumesAsPlainText, Quirk::ResumesWithBareReply] {
        let output = run_in(
            &folder,
            quirk,
            "my/slow protocol/http-get --cases mine.yaml",
        );
        assert_eq!(output.cases("failed"), ["protocol/http-get"]);
        assert_eq!(output.status("my/slow"), "passed");
    }
}

#[test]
fn a_second_session_whose_id_is_no_text_is_not_said_to_have_ended() {
    let output = run(Quirk::LaterSessionIdsAreNoText, "protocol/http-resume");
    let output = output.says("bytes that are no text");
    assert!(!output.stdout.contains("ended"), "{}", output.stdout);
}

#[test]
fn a_result_under_a_failing_status_warns() {
    let case = "protocol/http-content-type";
    for (quirk, status) in [(Quirk::ResultsAre500, "warned"), (Quirk::None, "passed")] {
        assert_eq!(
            run(quirk, &format!("protocol/ping {case}")).status(case),
            status
        );
    }
}

#[test]
fn a_second_reply_is_not_taken_for_that_of_another_client() {
    let output = run(
        Quirk::RepliesTwice,
        "protocol/request-ids protocol/message-ids",
    );
    assert_eq!(output.cases("failed"), ["protocol/message-ids"]);
    assert!(!output.stdout.contains("no request"), "{}", output.stdout);
}

#[test]
fn a_404_for_an_unknown_method_in_a_session_warns() {
    let output = run(Quirk::UnknownMethodsAre404, "protocol/unknown-method");
    output
        .exits(0)
        .says("tells a client that its session has ended");
}

#[test]
fn an_unknown_event_id_may_not_get_a_success_that_is_no_stream() {
    let output = run(Quirk::ResumesUnknownIdAsJson, "protocol/http-resume");
    output.exits(1).says("unknown Last-Event-ID got HTTP 200");
}

#[test]
fn a_resumed_stream_may_not_replay_the_progress_of_a_fetch() {
    let output = run(Quirk::ReplaysProgress, "protocol/http-resume");
    output
        .exits(1)
        .says("an event from the stream of another request");
}

#[test]
fn a_get_stream_that_never_opens_shows_nothing_about_copies() {
    let case = "protocol/http-one-stream";
    for (first_get, status) in [(Treatment::Pass, "passed"), (Treatment::Stall, "skipped")] {
        let log = "{jsonrpc: '2.0', method: notifications/message, params: {level: info, data: a}}";
        let folder = Folder::new().with("a.yaml", format!("sends: {{resources/read: [{log}]}}"));
        let served = folder.serve("faulty --script a.yaml");
        let gateway = Gateway::new(&served.url, once("GET /mcp", first_get));
        let output = folder.run(&format!(
            "{case} protocol/http-version-header protocol/resources --protocol 2025-11-25 --url {}",
            gateway.url
        ));
        assert_eq!(output.status(case), status);
    }
}

#[test]
fn the_event_ids_of_a_second_session_must_differ_too() {
    let cases = "protocol/http-resume protocol/http-event-ids";
    let output = run(Quirk::LateGetTakesIdOfReply, cases);
    assert_eq!(output.cases("failed"), ["protocol/http-event-ids"]);
    run(Quirk::None, cases).exits(0);
}
