use super::{Known, Recording};
use crate::base::json::{Json, json};
use crate::base::secrets;
use crate::case::template;
use crate::model::exchange::{Answer, Exchange};
use std::sync::Arc;

fn call(tool: &str, arguments: Json, result: Json) -> Arc<Exchange> {
    Arc::new(Exchange {
        method: "tools/call".to_owned(),
        params: json!({"name": tool, "arguments": arguments}),
        calls_listed_tool: true,
        answer: Answer::Success(result),
    })
}

fn text(said: &str) -> Json {
    json!({"content": [{"type": "text", "text": said}]})
}

/// The steps for a call with `arguments`, after one that gave `result`.
fn steps(result: Json, arguments: Json, known: Known) -> Vec<Json> {
    let calls = vec![
        call("create", json!({"title": "mine-123"}), result),
        call("other", json!({}), json!({})),
        call("get", arguments, json!({})),
    ];
    let recording = Recording::new(calls, known);
    recording.steps(&recording.with_sources(&[2]))
}

#[test]
fn a_minted_member_is_captured_whole_or_as_a_word() {
    let result = json!({"structuredContent": {"id": 7, "a${b": "9f3a"}});
    let arguments = json!({"note": 7, "paths": ["$/9f3a/${x}"]});
    let expected = [
        json!({
            "call": "create",
            "arguments": {"title": "mine-123"},
            "capture": {"note_1": "/structuredContent/id", "paths_2": "/structuredContent/a${$}{b"},
        }),
        json!({
            "call": "get",
            "arguments": {"note": "${note_1}", "paths": ["$/${paths_2}/${$}{x}"]},
        }),
    ];
    assert_eq!(steps(result, arguments, Known::default()), expected);
}

#[test]
fn a_value_in_a_text_is_found_again_when_it_has_changed() {
    let texts = [
        "@",
        "@ was made",
        "Created note @.",
        "Created a note (id: @) at 12:00",
        r#"Made: {"title": "a b", "id": "@"}"#,
        r#"Found [{"id":"a1"},{"id":"b2"},{"id":"@"}]"#,
        "${x} [é] 41\n@",
        "see note://@, then",
    ];
    for (first, second) in [("9f3a", "c0ffee"), ("7", "12"), ("aB+c/9==", "x/Y+0z=")] {
        for pattern in texts {
            let result = text(&pattern.replace('@', first));
            let steps = steps(result, json!({"id": first}), Known::default());
            assert_eq!(steps[1]["arguments"], json!({"id": "${id_1}"}), "{pattern}");
            let Some(matches) = steps[0]["capture"]["id_1"]["matches"].as_str() else {
                assert_eq!(pattern, "@");
                continue;
            };
            assert_eq!(template::names(matches), Ok(Vec::new()));
            let again = pattern.replace('@', second);
            let regex = fancy_regex::Regex::new(matches).unwrap();
            let groups = regex.captures(again.as_str()).unwrap().unwrap();
            assert_eq!(groups.get(1).unwrap().as_str(), second, "{matches}");
        }
    }
}

#[test]
fn a_capture_reaches_into_json_text_and_has_the_type_that_was_sent() {
    let at = "/content/0/text";
    for (said, sent, capture) in [
        (
            r#"{"n": 7, "hits": [{"id": 7}]}"#,
            json!(7),
            json!({"at": at, "json": "/hits/0/id"}),
        ),
        (
            r#"{"id": 7}"#,
            json!("7"),
            json!({"at": at, "json": "/id", "type": "string"}),
        ),
        (
            r#"{"a": "is 9f3a"}"#,
            json!("9f3a"),
            json!({"at": at, "json": "/a", "matches": r"is ([\w-]+)"}),
        ),
        (
            "1.7 s for note 7",
            json!(7),
            json!({"at": at, "matches": r"note ([\w-]+)", "type": "number"}),
        ),
    ] {
        let steps = steps(text(said), json!({"id": sent}), Known::default());
        assert_eq!(steps[0]["capture"]["id_1"], capture);
        assert_eq!(steps[1]["arguments"], json!({"id": "${id_1}"}));
    }
}

#[test]
fn what_the_client_said_first_or_a_person_wrote_is_not_minted() {
    let result = text("mine-123 is open, beside item-42 in /scratch/t9x1");
    let arguments =
        json!({"id": "mine-123", "state": "open", "name": "item-42", "file": "/scratch/t9x1/a"});
    let mut known = Known::default();
    known.add_written(&json!({"name": "item-42"}));
    known.add_template("/scratch/t9x1", "${tmp}");
    let expected =
        json!({"id": "mine-123", "state": "open", "name": "item-42", "file": "${tmp}/a"});
    assert_eq!(
        steps(result, arguments, known),
        [json!({"call": "get", "arguments": expected})]
    );
}

#[test]
fn a_secret_stays_secret_and_out_of_patterns() {
    secrets::hide("wombat.burrow", "<one>");
    secrets::hide("numbat-5521", "<two>");
    let result = text("wombat.burrow numbat-5521");
    let steps = steps(result, json!({"token": "numbat-5521"}), Known::default());
    assert_eq!(steps[0]["capture"]["token_1"]["secret"], json!(true));
    let written = Json::from(steps).compact();
    assert!(
        !written.contains("burrow") && !written.contains("numbat"),
        "{written}"
    );
}

#[test]
fn names_stay_data_and_a_request_that_failed_may_fail() {
    let request = Exchange {
        method: "a/${b".to_owned(),
        params: json!({"${k}": "${env.HOME}"}),
        calls_listed_tool: false,
        answer: Answer::Other,
    };
    let calls = vec![call("${t}", json!({}), json!({})), Arc::new(request)];
    let recording = Recording::new(calls, Known::default());
    let params = json!({"${$}{k}": "${$}{env.HOME}"});
    assert_eq!(
        recording.steps(&recording.with_sources(&[0, 1])),
        [
            json!({"call": "${$}{t}"}),
            json!({"request": "a/${$}{b", "params": params, "fails": "maybe"}),
        ]
    );
}

#[test]
fn a_minted_value_that_is_percent_encoded_in_an_address_is_captured_so() {
    let result = json!({"structuredContent": {"id": "a1+b/c2=="}});
    let arguments = json!({"uri": "notes://x/a1%2Bb%2Fc2%3D%3D/text"});
    let written = steps(result, arguments, Known::default());
    let capture = json!({"uri_1": {"at": "/structuredContent/id", "type": "uri_part"}});
    assert_eq!(written[0]["capture"], capture);
    assert_eq!(
        written[1]["arguments"],
        json!({"uri": "notes://x/${uri_1}/text"})
    );
}

#[test]
fn an_item_of_a_list_is_picked_by_what_was_sent_for_it() {
    let notes = json!([{"id": "9f3a", "title": "old"}, {"id": "07bc", "title": "mine-123"}]);
    let result = json!({"structuredContent": {"notes": notes}});
    let written = steps(result, json!({"id": "07bc"}), Known::default());
    let at = "$['structuredContent']['notes'][?@['title'] == 'mine-123']['id']";
    assert_eq!(
        written[0]["capture"]["id_1"],
        json!({"at": at, "single": true})
    );
}
