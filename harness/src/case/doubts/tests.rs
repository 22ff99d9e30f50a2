use super::in_files;
use crate::base::files::{Document, Origin, Source};
use crate::case::read::read_file;
use crate::run::profile;

/// What is doubted in a case with this body, which stands on line 3.
fn doubts(body: &str) -> Vec<String> {
    let source = Source {
        name: "c.yaml".to_owned(),
        text: format!("cases:\n  - id: a\n    {body}\n").into(),
    };
    let file = read_file(Document::parse(source).unwrap(), Origin::User).unwrap();
    in_files(&[file]).iter().map(ToString::to_string).collect()
}

fn expecting(expectation: &str) -> String {
    format!("steps: [{{call: a, expect: {expectation}}}]")
}

fn under_schema(schema: &str) -> String {
    expecting(&format!("{{at: /a, schema: {schema}}}"))
}

#[track_caller]
fn assert_doubted(body: &str, expected: &str) {
    let found = doubts(body);
    assert!(
        matches!(&found[..], [one] if one.starts_with("c.yaml:3: ") && one.contains(expected)),
        "{body} gave {found:?}"
    );
}

#[test]
fn a_keyword_that_can_refuse_nothing_is_doubted() {
    let draft_7 = "$schema: 'http://json-schema.org/draft-07/schema#'";
    let tuple = format!("{{{draft_7}, prefixItems: [false]}}");
    let sibling =
        format!("{{{draft_7}, $ref: '#/definitions/a', type: string, definitions: {{a: {{}}}}}}");
    for (schema, expected) in [
        ("{type: string, format: email}", "`format` only describes"),
        ("{contentSchema: {required: [a]}}", "never read as JSON"),
        ("{type: array, minLength: 5}", "tests only strings"),
        ("{items: {type: integer, pattern: a}}", "tests only strings"),
        ("{then: {required: [a]}}", "put `if` beside it"),
        ("{type: array, minContains: 2}", "put `contains` beside it"),
        ("{type: string, pattern: '[0-9]*'}", "in every string"),
        ("{anyOf: [{type: string}, {}]}", "takes every value"),
        (
            "{properties: {a: {}}, required: []}",
            "every value is valid",
        ),
        ("true", "every value is valid"),
        (&tuple, "Draft-07 has no `prefixItems`"),
        (&sibling, "ignores `type` beside `$ref`"),
    ] {
        assert_doubted(&under_schema(schema), expected);
    }
}

#[test]
fn an_expectation_that_always_holds_is_doubted() {
    for (expectation, expected) in [
        ("{exists: true}", "always exists"),
        ("{at: /a, like: {}}", "every object"),
        ("{like: {tags: []}}", "every list"),
        ("{at: /a, matches: 'ok|'}", "in every string"),
        ("{schema: {minItems: 1}}", "the value is an object"),
        ("{at: $.a, unique: true}", "one match"),
        ("{at: $.a, schema: {minItems: 1}}", "one match"),
        ("{at: $.a, not: {equals: []}}", "one match"),
        ("{at: $.a, not: {length: {min: 2}}}", "one match"),
        (
            "{at: '$.a[*]', not: {equals: []}}",
            "no match has no length",
        ),
        ("{at: /a, not: {matches: 'cost $5'}}", "nothing can follow"),
        ("{at: /a, not: {schema: false}}", "no value is valid"),
        ("{at: /a, not: {length: {max: -1}}}", "below 0"),
        (r#"{at: /a, not: {matches: "\bb"}}"#, "backspace"),
        (
            "{at: /a, schema: {contains: false, minContains: 0}}",
            "every array",
        ),
        (
            "{at: /a, equals: '${x}'}, capture: {x: /a}",
            "captures `x` from",
        ),
        (
            "{at: /a, json: \"$['*'][0]\", length: {min: 1}}",
            "one match",
        ),
        ("{at: /a, length: {min: 0}}", "every length"),
        ("{at: /a, every: {exists: true}}", "an item always exists"),
        ("{at: /a, some: {at: /b, matches: 'c*'}}", "in every string"),
        ("{at: /a, not: {exists: false}}", "the value is there"),
        ("{at: /a, not: {min: 2, max: 1}}", "`min` is above `max`"),
        ("{at: '$.a[*]', not: {length: 0}}", "no match has no length"),
    ] {
        assert_doubted(&expecting(expectation), expected);
    }
}

#[test]
fn a_body_that_tests_nothing_is_doubted() {
    for (body, expected) in [
        ("steps: [{call: a, within: 2, timeout: 1}]", "no shorter"),
        (
            "steps: [{call: a, until: 2, fails: maybe}]",
            "never repeats",
        ),
        ("steps: [{parallel: [{notify: a}]}]", "no step says"),
        (
            "steps: [{parallel: [{call: a, expect: {exists: true}}]}]",
            "always exists",
        ),
        ("steps: [{notify: a, expect: {lacks: x}}]", "gets no reply"),
        ("steps: [{raw: a}]", "no step says"),
        (
            "steps: [{request: tool/call, fails: true}]",
            "write `tools/call`",
        ),
        ("shape: {like: {}}", "every object"),
        ("shape: {must: {maxLength: 9}}", "the value is an object"),
        ("shape: {check: exact-as-doubles}", "one of `result`"),
        ("shape: {each: property, check: all-typed}", "cannot judge"),
        ("drift: {before: []}", "nothing can break"),
        ("drift: {before: [{name: a}], tool: b}", "nothing can break"),
        (
            "drift: {before: [], client: {call: a, refresh: false, decision: proceed}}",
            "always decides",
        ),
        (
            "roundtrip: {values: [a], steps: [{raw: '${payload}', expect: {exists: true}}]}",
            "always exists",
        ),
    ] {
        assert_doubted(body, expected);
    }
}

#[test]
fn a_parameter_that_the_check_cannot_use_is_doubted() {
    for (check, expected) in [
        (
            "no-references, with: {cyclik: true}",
            "did you mean `cyclic`?",
        ),
        ("no-references, with: {cyclic: 'yes'}", "give true or false"),
        ("no-references, with: [cyclic]", "give a mapping"),
        ("all-typed, with: {deep: true}", "it takes none"),
        ("no-keywords", "while `with` is empty"),
        (
            "no-keywords, with: {anywhere: [oneof]}",
            "did you mean `oneOf`?",
        ),
        (
            "no-keywords, with: {nested: [oneOf]}",
            "nothing that is `nested`",
        ),
        ("parameter-names, with: {longest: 9}", "lacks `also`"),
        (
            "schema-size, with: {big: {of: level, most: 1}}",
            "one of `levels`",
        ),
    ] {
        assert_doubted(&format!("shape: {{each: input, check: {check}}}"), expected);
    }
}

#[test]
fn sound_cases_raise_no_doubt() {
    for body in [
        under_schema("{type: [string, 'null'], minLength: 0, pattern: '^a*$'}"),
        under_schema("{properties: {format: {const: a}}, $defs: {unused: {format: date}}}"),
        under_schema("{type: integer, minimum: 1, if: {const: 2}, else: {maximum: 9}}"),
        expecting("{like: {structuredContent: {}}}"),
        expecting("{at: /a, matches: '${unique}'}"),
        "steps: [{request: no/such-method, fails: true}]".to_owned(),
        "steps: [{notify: a}, {request: ping}]".to_owned(),
        "shape: {each: names, must: {maxItems: 9}}".to_owned(),
        "shape: {each: subschema, check: no-keywords, with: {nested: [nullable]}}".to_owned(),
        "drift: {before: [], expect: compatible}".to_owned(),
    ] {
        assert_eq!(doubts(&body), [""; 0], "{body}");
    }
}

#[test]
fn built_in_cases_raise_no_doubt() {
    assert_eq!(in_files(&profile::every_builtin().unwrap()), []);
}
