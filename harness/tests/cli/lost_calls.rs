//! Generated calls over HTTP that get no answer, or a status that bars them.

use crate::gateway::{self, CALL, Gateway, Treatment, always, count, once};
use crate::support::{Folder, Output};

const SURVIVES: &str = "roundtrip/survives";
const ROUND_TRIPS: &str = "roundtrip --call echo --protocol 2026-07-28";
const DROPS: [Treatment; 4] = [
    Treatment::Drop,
    Treatment::Cut,
    Treatment::CutStream,
    Treatment::Stream(""),
];

/// Runs a server with these scripted tools behind a gateway.
fn with_tools(
    tools: &str,
    options: &str,
    treat: impl Fn(&str, &[String]) -> Treatment + Send + 'static,
) -> (Output, Vec<String>) {
    let folder = Folder::new().with("server.yaml", format!("tools: [{tools}]"));
    let server = folder.serve("faulty --script server.yaml");
    let gateway = Gateway::new(&server.url, treat);
    let output = folder.run(&format!(
        "{options} --protocol 2026-07-28 --url {}",
        gateway.url
    ));
    let requests = gateway.requests.lock().unwrap().clone();
    (output, requests)
}

#[test]
fn a_value_whose_call_is_dropped_each_time_fails() {
    for drop in DROPS {
        let (output, _) = gateway::run(ROUND_TRIPS, always(r"\u0000", drop));
        assert_eq!(output.status(SURVIVES), "failed", "{}", output.stdout);
        output.says("ends with no answer");
    }
}

#[test]
fn a_call_that_is_dropped_once_only_warns() {
    for drop in DROPS {
        let (output, _) = gateway::run(ROUND_TRIPS, once(r"\u0000", drop));
        assert_eq!(output.cases("warned"), [SURVIVES], "{}", output.stdout);
        output.exits(0).says("the network may be the cause");
    }
}

#[test]
fn a_lone_surrogate_whose_call_is_dropped_warns() {
    let (output, _) = gateway::run(ROUND_TRIPS, always(r"\ud800", Treatment::CutStream));
    assert_eq!(output.exits(0).status(SURVIVES), "warned");
}

#[test]
fn a_dropped_call_is_no_refusal_of_forbidden_arguments() {
    let case = "tools/forbidden-arguments";
    let options = format!("{case} --call echo --protocol 2026-07-28");
    let (output, _) = gateway::run(&options, |request, _| {
        if request.contains(CALL) && request.contains(r#""arguments":{}"#) {
            Treatment::Drop
        } else {
            Treatment::Pass
        }
    });
    assert_eq!(output.status(case), "failed", "{}", output.stdout);
}

#[test]
fn a_dropped_call_that_makes_something_is_not_sent_again() {
    let text = "{type: object, properties: {text: {type: string}}, required: [text]}";
    let tool = format!("{{name: create_note, inputSchema: {text}}}");
    let call = r#""name":"create_note","arguments""#;
    let options = "roundtrip --call create_note";
    let (output, requests) = with_tools(&tool, options, once(call, Treatment::CutStream));
    let dropped = requests.iter().find(|request| request.contains(call));
    let arguments = dropped.unwrap().split(call).nth(1).unwrap();
    let arguments = arguments.split('}').next().unwrap();
    assert_eq!(count(&requests, arguments), 1);
    assert_eq!(output.status(SURVIVES), "warned", "{}", output.stdout);
    let (output, _) = with_tools(&tool, options, always(call, Treatment::CutStream));
    assert_eq!(output.status(SURVIVES), "failed", "{}", output.stdout);
}

#[test]
fn a_tool_that_is_barred_does_not_stop_the_calls_of_others() {
    let tools = "{name: get_time, inputSchema: {type: object}}, \
                 {name: get_weather, inputSchema: {type: object}}";
    for (barred, other) in [("get_time", "get_weather"), ("get_weather", "get_time")] {
        let denial = always(barred, Treatment::Refuse("403 Forbidden"));
        let (output, requests) = with_tools(tools, "roundtrip --call *", denial);
        assert_eq!(output.status("roundtrip/callable"), "errored");
        assert_eq!(count(&requests, barred), 1);
        assert!(count(&requests, other) > 0);
        assert!(!output.stdout.contains("stopped answering"));
    }
}

#[test]
fn a_resource_that_is_barred_is_named_and_the_tools_are_tested() {
    let denial = always("resources/read", Treatment::Refuse("403 Forbidden"));
    let (output, _) = gateway::run("roundtrip --call * --protocol 2026-07-28", denial);
    assert_eq!(output.status("roundtrip/escaping"), "passed");
    output.says("that an HTTP status turned away");
}

#[test]
fn an_error_that_may_be_the_tools_own_does_not_show_a_guard() {
    let options = "guarded-call --call echo --protocol 2026-07-28";
    let (output, _) = gateway::run(options, |request, _| {
        if request.contains(CALL) && request.contains("origin:") {
            Treatment::RefuseWithId
        } else {
            Treatment::Pass
        }
    });
    output.says("on a call of a listed tool");
    let (output, _) = gateway::run(options, |_, _| Treatment::Pass);
    assert!(!output.stdout.contains("on a call of a listed tool"));
}

#[test]
fn a_repeated_call_that_a_rate_limit_refuses_is_named_as_not_tested() {
    let options = "request-ids roundtrip/callable --call echo --protocol 2025-11-25";
    let (output, _) = gateway::run(options, |request, _| {
        if request.contains(CALL) && request.contains(r#""id":""#) {
            Treatment::Throttle
        } else {
            Treatment::Pass
        }
    });
    output.exits(0).says("other forms of an accepted call");
}

#[test]
fn a_dropped_read_gets_no_advice_for_tools() {
    let drop = always("resources/read", Treatment::CutStream);
    let (output, _) = gateway::run("roundtrip --call * --protocol 2026-07-28", drop);
    let output = output.says("a request for faulty://");
    assert!(!output.stdout.contains("isError"), "{}", output.stdout);
}

#[test]
fn a_call_that_a_gateway_turns_away_is_sent_again_only_if_its_tool_reads() {
    for (name, status) in [("get_time", "passed"), ("increment", "errored")] {
        let tool = format!("{{name: {name}, inputSchema: {{type: object}}}}");
        let hiccup = once(name, Treatment::Refuse("502 Bad Gateway"));
        let (output, _) = with_tools(&tool, "roundtrip/callable --call *", hiccup);
        assert_eq!(output.status("roundtrip/callable"), status, "{name}");
    }
}

#[test]
fn a_call_that_a_probe_repeats_fails_only_if_it_is_dropped_twice() {
    let options = "request-ids roundtrip/callable --call echo --protocol 2025-11-25";
    let is_varied = |request: &str| request.contains(CALL) && request.contains(r#""id":""#);
    for (drops, status) in [(1, "passed"), (2, "failed")] {
        let (output, _) = gateway::run(options, move |request, before| {
            if is_varied(request) && before.iter().filter(|one| is_varied(one)).count() < drops {
                Treatment::Drop
            } else {
                Treatment::Pass
            }
        });
        assert_eq!(output.status("protocol/request-ids"), status);
    }
}

#[test]
fn a_round_trip_of_yours_does_not_take_a_drop_for_a_crash() {
    let case = "cases: [{id: my/trip, roundtrip: {values: [a], \
                steps: [{call: echo, arguments: {value: '${payload}'}}]}}]";
    let folder = Folder::new().with("case.yaml", case);
    let server = folder.serve("faulty");
    let gateway = Gateway::new(&server.url, always(CALL, Treatment::Drop));
    let output = folder.run(&format!(
        "--no-builtin --cases case.yaml --url {}",
        gateway.url
    ));
    output.exits(1).says("ends with no answer");
}

#[test]
fn a_round_trip_whose_every_call_breaks_down_blames_no_payload_and_is_no_known_wrong_value() {
    let case = "cases: [{id: my/trip, roundtrip: {values: [a], at: /structuredContent/value, \
                steps: [{call: echo, arguments: {value: '${payload}'}}]}}]";
    let folder = Folder::new()
        .with("case.yaml", case)
        .with("known.yaml", "failures: [{case: my/trip}]");
    let server = folder.serve("faulty");
    let gateway = Gateway::new(&server.url, always(CALL, Treatment::Refuse("500 Oops")));
    let options = "--no-builtin --cases case.yaml --baseline known.yaml";
    folder
        .run(&format!("{options} --url {}", gateway.url))
        .exits(1)
        .says("even a plain value is refused")
        .says("kind: transport");
}
