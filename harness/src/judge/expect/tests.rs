use super::vacuous::ignores_nothing;
use super::{judge, judge_headers};
use crate::base::json::json;
use crate::case;
use crate::model::finding::{Finding, Severity};

/// What one expectation, written in YAML, finds in a fixed result.
fn findings(expectation: &str) -> Vec<Finding> {
    let result = json!({
        "n": 1,
        "text": "a.b\\c",
        "list": [{"x": 1, "y": 2}, {"x": 1}],
        "deep": {"k": ["needle"]},
        "empty": [],
        "files": {"a.txt": 1},
        "mixed": ["a", 2],
        "status": "all is well",
        "content": [
            {"text": r#"{"hits": [{"id": 9007199254740993, "score": 0.9}, {"id": 7, "score": 0.5}]}"#},
            {"text": r#"{"hits": [{"id": 8, "name": "it's"}]}"#}
        ]
    });
    let text = format!("cases: [{{id: a, steps: [{{call: a, expect: {{ {expectation} }} }}]}}]");
    let file = case::from_text("c.yaml", text).unwrap_or_else(|error| panic!("{error}"));
    let step = file.cases[0].steps().next().unwrap();
    let variables = json!({"var.name": "a.b", "var.two": "2", "var.quote": "it's", "var.at": "/n", "var.one": ["well"]});
    judge(&step.expectations[0], &result, "it", &|name| {
        variables.get(name).cloned().ok_or(format!("no {name}"))
    })
}

#[test]
fn each_assertion_holds_on_the_right_value() {
    for expectation in [
        "at: /n, equals: 1.0, min: 1, max: 1, schema: {type: integer}",
        r"at: /text, contains: b\c, matches: '^${var.name}', length: 5",
        "at: /deep/k, contains: needle",
        "at: /list, like: [{x: 1}, {y: 2}], unique: true, length: '${var.two}'",
        "at: /gone, exists: false",
        "at: '${var.at}', equals: 1",
        "at: /deep, lacks: hay, length: {min: 1, max: 1}",
        "at: '$.list[*].x', equals: [1, 1], sorted: ascending, unique: false",
        "at: '$.list[?@.x == 2]', exists: false",
        "at: /list, every: {at: /x, min: 1}, some: [{at: /y, equals: 2}, {at: /x, equals: 1}]",
        "at: /list, every: {not: {at: /z, exists: true}}",
        "at: /mixed, some: {min: 2}",
        "at: /n, not: {min: 2, max: 3}",
        "at: /n, not: [{equals: null}, {equals: 2}]",
        "at: /empty, not: [{contains: 1}, {some: {at: /id, equals: 1}}]",
        "at: /content/0/text, json: /hits/0/id, equals: 9007199254740993",
        "at: /content/0/text, json: '$.hits[?@.id == 9007199254740992]', exists: false",
        "at: /content/0/text, json: '$.hits[*].score', sorted: descending, every: {max: 1}",
        "at: '$.content[*].text', json: /hits/0/id, equals: [9007199254740993, 8]",
        "at: '$.content[*].text', json: '$..id', length: 3",
        r#"at: /content/1/text, json: "$.hits[?@.name == '${var.quote}'].id", equals: [8]"#,
        "at: /content, every: {at: /text, json: /hits, length: {min: 1}}",
    ] {
        assert_eq!(findings(expectation), [], "{expectation}");
    }
}

#[test]
fn each_assertion_says_what_it_found() {
    for (expectation, expected) in [
        (
            "at: /deep, equals: {k: [pin]}",
            r#"`/deep/k/0` is "needle", expected "pin""#,
        ),
        ("at: /n, equals: '1'", r#"`/n` is 1, expected "1""#),
        (
            r"at: /text, contains: \\",
            r#"`/text` is "a.b\c", which does not contain "\\""#,
        ),
        (
            "at: /n, contains: 1",
            "`/n` is a number; `contains` looks in a string or an array",
        ),
        (
            "at: /deep/k, like: [needle, needle]",
            r#"`/deep/k` is ["needle"], which lacks "needle""#,
        ),
        (
            "at: /n, matches: '1'",
            "`/n` is a number; `matches` looks in a string",
        ),
        (
            "at: /n, schema: {type: string}",
            r#"`/n` breaks the schema: 1 is not of type "string""#,
        ),
        ("at: /n, exists: false", "`/n` is 1, but should not exist"),
        ("lacks: eed", r#"`/deep/k/0` contains "eed""#),
        (
            "at: /deep/x, lacks: eed, min: 1",
            "`/deep/x` is missing; `/deep` has k",
        ),
        (
            "at: /mixed, length: 1",
            r#"`/mixed` has 2 items, expected 1: ["a",2]"#,
        ),
        (
            "at: /empty, length: {min: 1}",
            "`/empty` has a length that is 0, expected at least 1",
        ),
        ("at: /n, max: 0.5", "`/n` is 1, expected at most 0.5"),
        (
            "at: '$.list[*].x', unique: true",
            "`/list/1/x` is 1, which repeats the item at index 0",
        ),
        (
            "at: '$.list[*].z', length: 0",
            "`$.list[*].z` has no match; `/list/0` has x and y",
        ),
        (
            "at: /list, every: {at: /y, min: 1}",
            "`/list/1/y` is missing; `/list/1` has x",
        ),
        (
            "at: /list, some: {at: /x, min: 2}",
            "`/list` has 2 items, and none meets `some`; `/list/0/x` is 1, expected at least 2",
        ),
        (
            "at: /n, not: {min: 0, max: 1}",
            "`/n` is 1, but must not meet `{ min: 0, max: 1 }`",
        ),
        (
            "at: /content/0/text, json: '$.hits[*].score', sorted: ascending",
            "`/hits/1/score` in the JSON at `/content/0/text` is 0.5, after 0.9, so the order is \
             not ascending",
        ),
        (
            "at: /content/0/text, json: /hit, exists: true",
            "`/hit` in the JSON at `/content/0/text` is missing; that JSON has hits",
        ),
    ] {
        let messages: Vec<String> = findings(expectation)
            .into_iter()
            .map(|finding| finding.message)
            .collect();
        assert_eq!(messages, [format!("it: {expected}")]);
    }
}

#[test]
fn what_does_not_fit_fails_also_under_not() {
    for condition in [
        "at: /gone, equals: 1",
        "at: '$.gone', contains: 1",
        "at: /text, min: 1",
        "at: /text, max: 1",
        "at: /n, length: 1",
        "at: /n, length: {min: 1}",
        "at: /n, contains: 1",
        "at: /n, matches: a",
        "at: /text, like: {a: 1}",
        "at: /text, sorted: ascending",
        "at: /mixed, sorted: ascending",
        "at: /list, sorted: ascending",
        "at: /text, unique: true",
        "at: /deep, every: {min: 1}",
        "at: /empty, every: {min: 1}",
        "at: /mixed, every: {min: 3}",
        "at: /deep, some: {min: 1}",
        "at: /mixed, some: {min: 3}",
        "at: /list, some: {at: /z, equals: 1}",
        "at: '$.n', equals: 2",
        "at: '$.deep', like: {k: 2}",
        "at: /text, json: /a, exists: false",
        "at: /deep, json: /a, exists: false",
        "at: /gone, json: /a, exists: false",
        "at: '$..text', json: /a, exists: false",
        "at: /n, equals: 2, contains: 1",
    ] {
        for expectation in [condition.to_owned(), format!("not: {{{condition}}}")] {
            let found = findings(&expectation);
            let severity = found.first().map(|finding| finding.severity);
            assert_eq!(severity, Some(Severity::Error), "{expectation}");
        }
    }
}

#[test]
fn a_fault_of_the_case_is_no_verdict() {
    for expectation in [
        "at: /n, min: '${var.name}'",
        "at: /n, not: {length: '${var.gone}'}",
        "at: '$[?@.a == ${var.name}]', exists: false",
        "at: '${var.name}', exists: false",
    ] {
        assert!(findings(expectation)[0].is_unjudged(), "{expectation}");
    }
}

#[test]
fn what_held_without_looking_is_doubted() {
    for (expectation, expected) in [
        (
            "at: '$.contnet[*].x', exists: false",
            "there is no `contnet`",
        ),
        (
            "at: '$.empty[*].x', exists: false",
            "`$.empty[*]` has no match either",
        ),
        (
            "at: '$.content[*].text.x', exists: false",
            "is no object or array",
        ),
        ("not: {at: /stauts, exists: true}", "there is no `stauts`"),
        (
            "at: '$..score', exists: false",
            "inside the JSON text at `/content/0/text`",
        ),
        ("at: '$[?@.tex == 1]', exists: false", "there is no `tex`"),
        ("at: /empty, sorted: ascending", "the list is empty"),
        (
            "at: /n, not: {equals: '1'}",
            "compares a string with a number",
        ),
        (
            "at: /list, not: {contains: 1}",
            "compares a number with an object",
        ),
        (
            "at: '$.status', not: {contains: well}",
            "inside one of them",
        ),
        ("not: {like: {stauts: bad}}", "there is no `stauts`"),
        ("not: {like: {n: '1'}}", "a string with a number"),
        ("not: {like: {list: [{x: '1'}]}}", "a string with a number"),
        (
            "at: /list, not: {some: {at: /x, equals: '1'}}",
            "a string with a number",
        ),
        ("at: '$..text', not: {contains: hits}", "inside one of them"),
        ("at: '$..k[0]', not: {contains: need}", "inside one of them"),
        ("at: '$..empty', length: {min: 1}", "one match"),
        (
            "at: \"$.list[?@.x == '1']\", exists: false",
            "a string with `x`",
        ),
        ("at: \"$[?@['k'] > 0]\", exists: false", "a number with `k`"),
        (
            "at: \"$.mixed[?match(@, '[')]\", exists: false",
            "no regular expression",
        ),
        ("lacks: '${var.one}'", "with its brackets"),
        (
            "at: /status, not: {contains: '${var.one}'}",
            "with its brackets",
        ),
        (
            "at: \"$[?@ == '${var.one}']\", exists: false",
            "with its brackets",
        ),
        ("at: '$.list.x', exists: false", "looked for in an array"),
        (
            "at: '$.list[*][?@.x == 1]', exists: false",
            "tests the members",
        ),
        (
            "at: /list, schema: {not: {contains: {const: a}}}",
            "a string with an object",
        ),
        (
            "at: '$.deep.k', not: {equals: [needle]}",
            "a string with an array",
        ),
        (
            "schema: {if: {required: [stauts]}, then: false}",
            "there is no `stauts`",
        ),
        (
            "at: /list, every: {at: /Y, exists: false}",
            "there is no `Y`",
        ),
        ("at: /deep.k, exists: false", "taken for one key"),
        ("at: /lsit, exists: false", "there is no `lsit`"),
        ("at: /dee, exists: false", "there is no `dee`"),
        ("at: /is_error, exists: false", "there is no `is_error`"),
        (
            "at: /list, schema: {contains: {pattern: a}}",
            "only strings",
        ),
        (
            "schema: {anyOf: [{maxItems: 0}, {type: string}]}",
            "only arrays",
        ),
        (
            "schema: {not: {required: [stauts]}}",
            "there is no `stauts`",
        ),
        (
            "not: {schema: {required: [stauts]}}",
            "there is no `stauts`",
        ),
        (
            "at: '$.list[*].x', every: {lacks: a}",
            "looks only in strings",
        ),
    ] {
        let found = findings(expectation);
        assert!(
            found.len() == 1 && found[0].is_doubt() && found[0].message.contains(expected),
            "{expectation} gave {found:?}"
        );
    }
}

#[test]
fn what_only_resembles_an_idle_assertion_is_not_doubted() {
    for expectation in [
        "not: {like: {n: 2, list: [{y: 3}]}}",
        "at: /mixed, not: {some: {equals: b}}",
        "at: '$.deep.k[*]', not: {contains: need}",
        "at: '$..k', length: 1",
        "at: '$.deep[*]', length: {min: 1}",
        "at: '$.list[?@.x == 2]', exists: false",
        "at: \"$.mixed[?match(@, '[b]')]\", exists: false",
        "at: /status.code, exists: false",
        "at: /last, exists: false",
        "at: /files/b.txt, exists: false",
        "at: /mixed, every: {lacks: b}",
        "at: /mixed, every: {schema: {maxLength: 1}}",
        "at: '$.list..z', exists: false",
        "at: /_text, exists: false",
        "at: /isError, exists: false",
        "at: /mixed, schema: {contains: {pattern: a}}",
        "schema: {anyOf: [{maxItems: 0}, {type: object}]}",
        "schema: {not: {required: [password]}}",
    ] {
        let found = findings(expectation);
        assert!(found.is_empty(), "{expectation} gave {found:?}");
    }
}

#[test]
fn a_header_that_spells_a_number_has_bounds() {
    let text = "cases: [{id: a, steps: [{http: GET, expect_headers: {Age: {min: 2}}}]}]";
    let file = case::from_text("c.yaml", text.to_owned()).unwrap();
    let expectation = &file.cases[0].steps().next().unwrap().expected_headers[0];
    for (age, faults) in [("10", 0), ("1", 1), ("old", 1)] {
        let found = judge_headers(expectation, &json!({"age": age}), "it", &|_| {
            Err(String::new())
        });
        assert_eq!(found.len(), faults, "{age}");
    }
}

#[test]
fn an_ignored_pointer_that_cannot_be_meant_is_doubted() {
    let result = json!({"text": "{}", "created": 1});
    let fix = |at| ignores_nothing(&result, at).map(|doubt| doubt.fix);
    assert!(
        fix("/text/id")
            .unwrap()
            .contains("{ at: /text, json: /id }")
    );
    assert!(fix("/craeted").unwrap().contains("`created`"));
    assert_eq!([fix("/created"), fix("/optional")], [None, None]);
}
