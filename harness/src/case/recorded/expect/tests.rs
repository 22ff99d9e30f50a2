use super::{ClientValues, Lines, ResultContext};
use crate::base::files::flow;
use crate::base::json::{Json, json};
use crate::case::recorded::known::Known;
use crate::case::recorded::names::Words;
use crate::case::template;
use std::collections::HashSet;

fn lines(tool: &str, sent: &Json, result: &Json) -> Vec<Json> {
    let mut said = ClientValues::default();
    said.add(sent);
    let context = ResultContext {
        subject: Words::of(tool),
        only_reads: false,
        has_made: true,
        said: &said,
        known: &Known::default(),
        captured: Vec::new(),
        unsteady: &HashSet::new(),
    };
    let lines = Lines::of(result, &context).lines.into_iter();
    lines.map(|line| line.expectation).collect()
}

fn of_text(tool: &str, sent: &Json, text: &str) -> Json {
    lines(tool, sent, &json!({"text": text})).remove(0)
}

fn holds(expectation: &Json, text: &str) -> bool {
    let pattern = expectation["matches"]
        .as_str()
        .unwrap_or_else(|| panic!("{}", flow(expectation)));
    let pattern = template::expand_pattern(pattern, &|name| Err(name.to_owned())).unwrap();
    fancy_regex::Regex::new(&pattern)
        .unwrap()
        .is_match(text)
        .unwrap()
}

#[test]
fn what_will_differ_in_a_text_is_left_out_and_the_rest_is_kept() {
    for (recorded, later) in [
        ("2026-03-01T12:00:05.123456+00:00", "2027-11-30T09:10:11Z"),
        ("2026-03-01 12:00", "2027-11-30 09:10"),
        (
            "Sun, 01 Mar 2026 12:00:05 GMT",
            "Tue, 30 Nov 2027 09:10:11 GMT",
        ),
        (
            "Sun Mar  1 12:00:05 UTC 2026",
            "Tue Nov 30 09:10:11 UTC 2027",
        ),
        (
            "Sun Mar 01 2026 12:00:05 GMT+0100 (Central European Time)",
            "Tue Nov 30 2027 09:10:11",
        ),
        ("3/1/2026, 12:00:05 PM", "11/30/2027, 9:10:11 AM"),
        ("12:00:05", "9:10:11"),
        ("3 minutes ago", "just now"),
        ("1772366405.25", "1827565811"),
        ("12ms", "1.5s"),
        ("took 3 s", "took 14 s"),
        ("elapsed=3", "elapsed=14"),
        ("pid 71", "pid 8123"),
        ("/tmp/tmpkq_zxw/a", "/tmp/tmp8d1/a"),
        ("localhost:41234", "localhost:39001"),
        ("<Note at 0x7f3a9c2b10>", "<Note at 0x7e00000000>"),
        (
            "123e4567-e89b-42d3-a456-426614174000",
            "00000000-0000-4000-8000-000000000000",
        ),
        ("3fa4c2d8", "12345678"),
        ("job-48213", "job-7"),
        ("cus_N8x2kQ7p", "cus_zzzzzzzz"),
        ("01JNB5Y7Q8ZK3V2M4X6T9R0WAC", "01JNB5Y7Q8"),
        ("eyJhbGc.eyJzdWI.c2ln", "eyJa.b.c"),
        ("Created note 7", "Created note 12"),
        ("Saved your draft as 5f3a", "Saved your draft as 77"),
        ("(ID: brave-otter)", "(ID: calm-lynx)"),
    ] {
        let text = |part: &str| format!("a ${{x}} [b]: {part}\nc.");
        let expectation = of_text("any", &Json::Null, &text(recorded));
        assert!(holds(&expectation, &text(later)), "{}", flow(&expectation));
        assert!(!holds(&expectation, &text(later).replace("c.", "c!")));
    }
}

#[test]
fn what_only_looks_as_if_it_would_differ_is_expected_exactly() {
    let sent = json!({"due": "2026-03-01T12:00:05Z", "note": "see 3fa4c2d8"});
    for (tool, text) in [
        ("add", "The sum is 12345678, or 3.14159"),
        (
            "any",
            "Added 3 items, born 1815-12-10, in utf-8 with sha256 and base64url",
        ),
        ("any", "owner_id: alice, color: #ff00aa, key: shade"),
        ("any", "due 2026-03-01T12:00:05Z for 3fa4c2d8"),
        (
            "any",
            "time: 2020-03-01T21:00:00+09:00, bytes: 1700000000, due 2131-01-01 10:00:00",
        ),
        ("sha", "900150983cd24fb0d6963f7d28e17f72"),
        ("hashText", "900150983cd24fb0d6963f7d28e17f72"),
    ] {
        assert_eq!(
            of_text(tool, &sent, text),
            json!({"at": "/text", "equals": text})
        );
    }
}

#[test]
fn a_tool_that_is_named_for_chance_or_the_clock_has_no_steady_numbers() {
    assert!(holds(
        &of_text("roll_dice", &Json::Null, "You got 4"),
        "You got 6"
    ));
    assert!(holds(
        &of_text("get_time", &Json::Null, "It is 9:15"),
        "It is 10:00"
    ));
}

#[test]
fn a_long_text_is_known_by_its_ends_and_its_length() {
    let text = format!("${{é{}z", "é ".repeat(2000));
    let expectation = of_text("read", &Json::Null, &text);
    assert_eq!(expectation["length"], json!(4004));
    assert!(holds(&expectation, &text) && !holds(&expectation, &text.replace('z', "y")));
    assert!(expectation.compact().len() < 400);
}

#[test]
fn a_list_keeps_its_order_and_length_without_its_times() {
    let note = |title: &str| json!({"title": title, "tags": [], "createdAt": 1772366405});
    let notes = json!({"notes": [(note("a")), (note("b"))], "total": 2, "took": 3});
    let result = json!({"content": [{"type": "text", "text": (notes.pretty())}]});
    let written: Vec<String> = lines("list", &Json::Null, &result)
        .iter()
        .map(flow)
        .collect();
    let expected = [
        "{ at: /content, length: 1 }",
        r#"{ at: /content/0/text, json: "", length: 3, like: { total: 2 } }"#,
        "{ at: /content/0/text, json: /notes, length: 2, every: { length: 3 } }",
        r#"{ at: /content/0/text, json: "$.notes[*].title", equals: [a, b] }"#,
        r#"{ at: /content/0/text, json: "$.notes[*].tags", equals: [[], []] }"#,
        r#"{ at: /content/0/text, json: "$.notes[*].createdAt", length: 2 }"#,
        "{ at: /content/0/text, json: /took, exists: true }",
    ];
    assert_eq!(written, expected);
}

#[test]
fn a_list_that_is_sorted_by_random_ids_may_come_in_any_order() {
    let notes =
        ["3fa4c2d8", "5d10e6aa", "a9c3770b", "c07b91e2"].map(|id| json!({"id": id, "n": 1}));
    let notes = json!({"notes": (notes.to_vec())});
    let expected = json!({"at": "/notes", "length": 4, "like": (vec![json!({"n": 1}); 4])});
    assert_eq!(lines("list", &Json::Null, &notes), [expected]);
}
