//! The checks of `Origin` and of the MCP headers, where a gateway lets one form of a flaw through.

use crate::gateway::{self, CALL, Gateway, Treatment, always, count};
use crate::support::Folder;

#[test]
fn the_guards_are_tried_on_a_resource_that_exists() {
    let folder = Folder::new();
    let server = folder.serve("faulty");
    // A cache in front of the guards has only what exists.
    let gateway = Gateway::new(&server.url, |request, _| {
        if request.contains(r#""resources/read""#) && !request.contains("no-such-name") {
            Treatment::Stream("")
        } else {
            Treatment::Pass
        }
    });
    for case in ["http-origin", "http-session-end", "http-version-header"] {
        let output = folder.run(&format!(
            "protocol/{case} --protocol 2025-11-25 --url {}",
            gateway.url
        ));
        output.exits(1).says("A request for `resources/read`");
    }
}

#[test]
fn the_names_of_headers_are_sent_with_capitals_too() {
    for (case, name) in [
        ("protocol/http-request-headers", "Mcp-Method:"),
        ("protocol/http-version-header", "Mcp-Session-Id:"),
    ] {
        let (output, _) = gateway::run(case, always(name, Treatment::Refuse("400 Bad Request")));
        output.exits(1).says("capitals in the names of its headers");
    }
}

#[test]
fn a_front_end_may_drop_a_foreign_host() {
    let (output, _) = gateway::run(
        "protocol/http-origin",
        always("host: mcp-conform.invalid", Treatment::Drop),
    );
    assert_eq!(output.status("protocol/http-origin"), "passed");
}

#[test]
fn a_listed_name_is_held_against_its_header_too() {
    let (output, _) = gateway::run("protocol/http-request-headers", |request, _| {
        let is_listed = !request.contains("no-such-name");
        if is_listed && request.contains("mcp-name: mcp-conform-other-name") {
            Treatment::Refuse("400 Bad Request")
        } else {
            Treatment::Pass
        }
    });
    let output = output.exits(1).says("for a listed name");
    output.says("If a gateway gave this status");
}

#[test]
fn a_hang_on_a_foreign_origin_is_no_hang_on_every_ping() {
    let cases = "protocol/http-origin protocol/ping --protocol 2025-11-25 --timeout 3";
    let (output, _) = gateway::run(cases, always("origin: ", Treatment::Stall));
    assert_eq!(output.status("protocol/ping"), "passed");
    output.exits(1).says("the header `origin`");
}

#[test]
fn forms_that_need_a_list_or_a_second_session_are_named_where_there_is_none() {
    let cases = "protocol/http-origin protocol/request-ids --protocol 2025-11-25";
    let (output, _) = gateway::run(cases, |request, before| {
        let is_second = request.contains(r#""initialize""#) && count(before, r#""initialize""#) > 0;
        if is_second || request.contains("prompts/list") {
            Treatment::RefuseUnread
        } else {
            Treatment::Pass
        }
    });
    output
        .says("whose list did not come")
        .says("with no second session");
    let (output, _) = gateway::run(cases, |_, _| Treatment::Pass);
    assert!(!output.stdout.contains("not tested:"), "{}", output.stdout);
}

#[test]
fn a_mismatch_in_disguise_is_sent() {
    for (sign, words) in [
        (
            r#"/protocolVersion":"2025-11-25""#,
            "2025-11-25 in its body",
        ),
        ("mcp-method: =?base64?", "Mcp-Method in Base64"),
        ("mcp-protocol-version: =?base64?", "Version in Base64"),
        ("mcp-session-id: mcp-conform", "with a session id"),
        (
            "mcp-protocol-version: \r\n",
            "an empty MCP-Protocol-Version",
        ),
        ("2026-07-28, 1999", "2026-07-28, 1999-01-01"),
        ("mcp-name: \"", "with quotes"),
        ("?a=1", "lacks the `?a=1`"),
    ] {
        let (output, _) = gateway::run(
            "protocol/http-request-headers",
            always(
                sign,
                Treatment::Stream("data: {\"jsonrpc\":\"2.0\",\"id\":\"a\",\"result\":{}}\n\n"),
            ),
        );
        output.exits(1).says(words);
    }
}

#[test]
fn each_method_is_sent_with_no_version_header_to_a_server_of_both_eras() {
    let folder = Folder::new().with("server.yaml", "protocols: [2026-07-28, 2025-11-25]");
    let served = folder.serve("faulty --script server.yaml --fault needs-no-version-header");
    for method in ["tools/list", "subscriptions/listen"] {
        let gateway = Gateway::new(&served.url, move |request, _| {
            if request.contains("mcp-protocol-version") || request.contains(method) {
                Treatment::Pass
            } else {
                Treatment::RefuseWithId
            }
        });
        let output = folder.run(&format!(
            "protocol/http-request-headers --url {}",
            gateway.url
        ));
        output
            .exits(1)
            .says(&format!("`{method}` with no MCP-Protocol-Version"));
    }
}

#[test]
fn a_name_with_stray_characters_in_its_base64_only_warns() {
    let case = "protocol/http-request-headers";
    let (output, _) = gateway::run(case, always("!!!", Treatment::RefuseWithId));
    assert_eq!(output.status(case), "warned");
}

#[test]
fn the_error_that_refuses_an_origin_may_not_have_a_forbidden_code() {
    for (code, status) in [(-32002, "failed"), (-32000, "passed")] {
        let options = "protocol/http-origin protocol/error-codes protocol/unknown-method --protocol 2026-07-28";
        let (output, _) = gateway::run(options, always("origin: https:", Treatment::Forbid(code)));
        assert_eq!(output.status("protocol/error-codes"), status);
    }
}

#[test]
fn the_notification_of_the_handshake_is_sent_with_each_flaw() {
    for case in ["http-origin", "http-version-header", "http-session-end"] {
        let (output, _) = gateway::run(
            &format!("protocol/{case} --protocol 2025-11-25"),
            always(
                "notifications/initialized",
                Treatment::Refuse("202 Accepted"),
            ),
        );
        output.exits(1).says("`notifications/initialized`");
    }
}

#[test]
fn a_mismatch_of_versions_is_not_answered_by_denying_a_supported_one() {
    let denial = r#"{"jsonrpc":"2.0","error":{"code":-32022,"message":"No",
        "data":{"requested":"2025-11-25","supported":["2026-07-28","2025-11-25"]}}}"#;
    let (output, _) = gateway::run(
        "protocol/http-request-headers",
        always(
            "mcp-protocol-version: 2025-11-25",
            Treatment::Answer("400 No", denial),
        ),
    );
    output.exits(1).says("but error -32022");
}

#[test]
fn a_method_that_needs_no_check_is_tried_in_the_header_of_another() {
    let result = r#"{"jsonrpc":"2.0","id":0,"result":{}}"#;
    for header in ["mcp-method: initialize", "mcp-method: notifications/"] {
        let (output, _) = gateway::run(
            "protocol/http-request-headers",
            always(header, Treatment::Answer("200 OK", result)),
        );
        output
            .exits(1)
            .says(&header.replace("mcp-method", "Mcp-Method"));
    }
}

#[test]
fn a_header_is_not_blamed_for_a_get_that_is_dropped_without_it() {
    let options = "protocol/http-origin --protocol 2025-11-25";
    let (output, _) = gateway::run(options, always("GET /", Treatment::Drop));
    let output = output.exits(1).says("HTTP GET failed");
    assert!(!output.stdout.contains("changed"), "{}", output.stdout);
}

#[test]
fn a_name_that_is_listed_or_missing_beside_its_method_is_held_against_the_body() {
    let lets_through = |options: &str, is_overlooked: fn(&str) -> bool| {
        let options = format!("{options} --protocol 2026-07-28");
        let served =
            Treatment::Stream("data: {\"jsonrpc\":\"2.0\",\"id\":\"a\",\"result\":{}}\n\n");
        let treat = move |request: &str, _: &[String]| {
            if is_overlooked(request) {
                served
            } else {
                Treatment::Pass
            }
        };
        gateway::run(&options, treat).0.exits(1)
    };
    lets_through("http-request-headers", |request| {
        request.contains("mcp-name: faulty://images/pixel")
            && !request.contains(r#""faulty://images/pixel"#)
    })
    .says("with another listed name");
    lets_through("http-request-headers", |request| {
        request.contains("tools/call")
            && !request.contains("mcp-name:")
            && !request.contains("mcp-method:")
    })
    .says("with neither Mcp-Method nor Mcp-Name");
    lets_through("guarded-call --call echo", |request| {
        request.contains("mcp-name: echo") && !request.contains(CALL)
    })
    .says("with a listed tool's name");
}

#[test]
fn a_flawed_get_may_get_405_only_if_a_sound_one_does() {
    let options = "protocol/http-origin --protocol 2025-11-25";
    let no_stream = Treatment::Refuse("405 Method Not Allowed");
    gateway::run(options, always("GET /", no_stream)).0.exits(0);
    let (output, _) = gateway::run(options, move |request, _| {
        if request.starts_with("GET /") && request.contains("origin:") {
            no_stream
        } else {
            Treatment::Pass
        }
    });
    output.exits(1).says("got HTTP 405, not 403");
}

#[test]
fn an_address_of_either_family_and_the_method_of_another_list_are_tried() {
    let served = Treatment::Stream("data: {\"jsonrpc\":\"2.0\",\"id\":\"a\",\"result\":{}}\n\n");
    let (output, _) = gateway::run("protocol/http-origin", always("origin: http://[", served));
    output.exits(1).says("[2001:db8::7]");
    let (output, _) = gateway::run("protocol/http-request-headers", move |request, _| {
        if request.contains("mcp-method: prompts/list") && request.contains(r#""tools/list""#) {
            served
        } else {
            Treatment::Pass
        }
    });
    output.exits(1).says("with Mcp-Method: prompts/list");
}

#[test]
fn a_foreign_origin_is_tried_with_no_version_header() {
    let served = Treatment::Stream("data: {\"jsonrpc\":\"2.0\",\"id\":\"a\",\"result\":{}}\n\n");
    for (treatment, status) in [(served, "failed"), (Treatment::RefuseWithId, "passed")] {
        let options = "protocol/http-origin --protocol 2025-11-25";
        let (output, _) = gateway::run(options, move |request, _| {
            if request.contains(r#""ping""#)
                && !request.to_lowercase().contains("mcp-protocol-version")
            {
                treatment
            } else {
                Treatment::Pass
            }
        });
        assert_eq!(
            output.status("protocol/http-origin"),
            status,
            "{}",
            output.stdout
        );
    }
}

#[test]
fn a_name_outside_ascii_is_sent_with_no_header_for_it() {
    let (output, _) = gateway::run("protocol/http-request-headers", |request, _| {
        if request.contains("name-é") && !request.contains("mcp-name:") {
            Treatment::RefuseWithId
        } else {
            Treatment::Pass
        }
    });
    output.exits(1).says("outside ASCII, with no Mcp-Name");
}
