use super::*;
use crate::base::files::{Document, Origin, Source};
use crate::base::json::{Json, parse};
use crate::model::about::Family;
use crate::model::cost::CostKey;
use crate::run::{examples, profile};
use crate::schema::Validator;
use std::collections::BTreeSet;
use strum::VariantNames;

fn read_as(name: &str, text: &str) -> Result<CaseFile, String> {
    let source = Source {
        name: name.to_owned(),
        text: text.to_owned().into(),
    };
    Document::parse(source)
        .and_then(|document| read::read_file(document, Origin::User))
        .map_err(|error| error.to_string())
}

fn read(text: &str) -> Result<CaseFile, String> {
    read_as("c.yaml", text)
}

fn names(names: &[&str]) -> Json {
    names.iter().copied().collect()
}

#[test]
fn a_case_that_could_pass_unheard_is_refused_with_its_line() {
    for (case, expected) in [
        ("stesp: []", "unknown key `stesp`; did you mean `steps`?"),
        ("steps: []", "must not be empty"),
        ("title: x", "needs one of `shape`"),
        (
            "steps: [{call: a}], shape: {like: {}}",
            "cannot stand together",
        ),
        (
            "steps: [{call: a, expect: [{at: /x, equal: 1}]}]",
            "did you mean `equals`?",
        ),
        (
            "steps: [{call: a, expect: [{at: /x}]}]",
            "an expectation needs one of",
        ),
        (
            "steps: [{call: a, expect: {at: x, exists: true}}]",
            "a JSON Pointer",
        ),
        (
            "steps: [{call: a, expect: {contains: ''}}]",
            "tests nothing",
        ),
        (
            "steps: [{call: a, expect: {matches: '('}}]",
            "invalid regular expression",
        ),
        (
            "steps: [{call: a, params: {}}]",
            "`params` does not go with `call`",
        ),
        (
            "steps: [{call: a, fails: no}]",
            "`fails` must be true or false",
        ),
        ("steps: [{call: a, fails: false, error: 1}]", "contradict"),
        (
            "steps: [{call: a, capture: {cart: /id}}, {call: '${crat}'}]",
            "unknown variable `crat`; did you mean `cart`?",
        ),
        (
            "steps: [{call: a, arguments: {v: '${payload}'}}]",
            "only inside a `roundtrip`",
        ),
        ("steps: [{call: a, untill: 1}]", "did you mean `until`?"),
        (
            "steps: [{call: a, expect: {at: '$.a[', exists: true}}]",
            "invalid JSONPath",
        ),
        (
            "steps: [{call: a, expect: {min: x}}]",
            "`min` must be a number",
        ),
        (
            "steps: [{call: a, expect: {length: -1}}]",
            "a whole number from 0",
        ),
        ("steps: [{call: a, expect: {sorted: up}}]", "unknown order"),
        (
            "steps: [{call: a, expect: {not: {}}}]",
            "an expectation needs one of",
        ),
        (
            "steps: [{call: a, expect: {every: []}}]",
            "must not be empty",
        ),
        (
            "steps: [{call: a, capture: {b: {at: $.c, matches: d}}}]",
            "add `single: true`",
        ),
        (
            "steps: [{call: a, cancel_after: 1, expect: {min: 1}}]",
            "does not go with `cancel_after`",
        ),
        (
            "steps: [{raw: a, silent: true, within: 1}]",
            "does not go with `silent`",
        ),
        ("steps: [{parallel: []}]", "must not be empty"),
        ("steps: [{parallel: [{wait: a}]}]", "holds only"),
        (
            "steps: [{parallel: [{call: a, capture: {b: /b}}, {call: '${b}'}]}]",
            "only after this `parallel`",
        ),
        ("steps: [{restart: false}]", "`restart` must be true"),
        (
            "steps: [{http: GET, path: //host/a}]",
            "a path on the server's origin",
        ),
        (
            "steps: [{call: a, snapshot: ../b}]",
            "cannot name a snapshot",
        ),
        ("steps: [{call: a, snapshot: /b}]", "cannot name a snapshot"),
        (
            "steps: [{call: a, snapshot: {name: b, ignore: $}}]",
            "tests nothing",
        ),
        ("steps: [{call: '${row.a}'}]", "only in a case with `for`"),
        (
            "for: [], steps: [{call: '${row.a}'}]",
            "`for` must not be empty",
        ),
        ("for: [{a: b}], steps: [{call: a}]", "nothing uses the rows"),
        (
            "for: [{a: b}, {c: d}], steps: [{call: '${row.a}'}]",
            "no value for `${row.a}`; it has c",
        ),
        (
            "for: [1, x], steps: [{call: a, error: '${row}'}]",
            "in row 2 of `for`: `error` must be",
        ),
        ("shape: {each: input}", "needs `like`, `must` or `check`"),
        ("shape: {must: {requried: [a]}}", "did you mean `required`?"),
        ("shape: {must: {type: strng}}", "invalid JSON Schema"),
        (
            "shape: {must: {$ref: 'https://example.com/s'}}",
            "nothing is fetched",
        ),
        ("shape: {each: inputs, like: {}}", "did you mean `input`?"),
        (
            "roundtrip: {payloads: [backslashes], steps: [{call: a}]}",
            "no step sends `${payload}`",
        ),
        (
            "roundtrip: {payloads: [backslash], steps: [{call: a}]}",
            "did you mean `backslashes`?",
        ),
        ("drift: {before: gone.json}", "cannot read gone.json"),
        ("drift: {before: [], client: {call: a}}", "tests nothing"),
        ("check: nope", "unknown check `nope`"),
        (
            "steps: [{call: a}], requires: {capabilities: [tool]}",
            "did you mean `tools`?",
        ),
        (
            "steps: [{call: a}], protocols: [2025-11-26]",
            "did you mean `2025-11-25`?",
        ),
        (
            "steps: [{call: a}], examples: {fail: {faults: [nope]}}",
            "in this example",
        ),
    ] {
        let message = read(&format!("cases:\n  - {{id: a, {case}}}\n"))
            .err()
            .unwrap_or_else(|| panic!("{case} was read"));
        assert!(
            message.starts_with("c.yaml:2: ") && message.contains(expected),
            "{case} gave {message}"
        );
    }
    assert!(
        read("version: 2\ncases: []")
            .err()
            .unwrap()
            .contains("reads format version 1")
    );
}

#[test]
fn a_duplicate_id_names_both_places() {
    let file =
        read("cases:\n  - {id: a, steps: [{call: a}]}\n  - {id: a, steps: [{call: a}]}").unwrap();
    assert!(
        check_unique_ids([&file])
            .unwrap_err()
            .to_string()
            .starts_with("c.yaml:3: duplicate id `a`: it is already used at c.yaml:2")
    );
}

#[test]
fn the_published_schema_has_the_readers_keys() {
    let schema = parse(FORMAT_SCHEMA).unwrap();
    let parts: [(&str, &[&str]); _] = [
        ("", read::FileKey::VARIANTS),
        ("/$defs/case", &read::case_keys()),
        ("/$defs/shape", shape::ShapeKey::VARIANTS),
        ("/$defs/roundtrip", roundtrip::RoundtripKey::VARIANTS),
        ("/$defs/drift", drift::DriftKey::VARIANTS),
        ("/$defs/client", drift::ClientKey::VARIANTS),
        ("/$defs/step", &step_keys::step_keys()),
        ("/$defs/expectation", &expectation::expectation_keys()),
        ("/$defs/condition", &expectation::condition_keys()),
        ("/$defs/capture", &capture::capture_keys()),
        ("/$defs/snapshot", &snapshot::snapshot_keys()),
        ("/$defs/example", &example::example_keys()),
        ("/$defs/cost", CostKey::VARIANTS),
    ];
    for (at, keys) in parts {
        let published: BTreeSet<&str> = schema.pointer(at).unwrap()["properties"]
            .members()
            .map(|(key, _)| key.as_str())
            .collect();
        assert_eq!(published, keys.iter().copied().collect(), "{at}");
    }
    let choices = [
        ("/$defs/shape/properties/each", Each::VARIANTS),
        (
            "/$defs/roundtrip/properties/payloads/anyOf/0",
            payload::SET_NAMES,
        ),
    ];
    for (at, known) in choices {
        assert_eq!(schema.pointer(at).unwrap()["enum"], names(known), "{at}");
    }
}

#[test]
fn built_in_cases_fit_the_schema_and_have_both_examples() {
    let validator = Validator::new(&parse(FORMAT_SCHEMA).unwrap()).unwrap();
    let files = profile::every_builtin().unwrap();
    check_unique_ids(&files).unwrap();
    for file in &files {
        assert_eq!(
            validator.violations(&file.document.value),
            Ok(Vec::new()),
            "{}",
            file.document.source.name
        );
        // An example has no client. harness/tests/cli/through/ and ci/checks/scenarios.py trip
        // those rules.
        for case in file
            .cases
            .iter()
            .filter(|case| case.through_check().is_none())
            .filter(|case| !matches!(case.about.family, Family::ClientSide | Family::Proxy))
        {
            let has = |passes| case.examples.iter().any(|example| example.passes == passes);
            assert!(
                has(true) && has(false),
                "{} needs an example that passes and one that fails",
                case.id()
            );
        }
    }
    assert_eq!(
        validator.is_valid(&parse(r#"{"cases": [{"id": "a", "stesp": []}]}"#).unwrap()),
        Ok(false)
    );
}

#[test]
fn the_case_files_in_the_docs_are_valid() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    let mut count = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|ending| ending == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        let blocks = text
            .split("```yaml\n")
            .skip(1)
            .filter_map(|rest| rest.split("```").next());
        for block in blocks.filter(|block| block.lines().any(|line| line == "cases:")) {
            // Snapshots that a page names are among the stored samples.
            let path = root.join("harness/tests/formats/v1/in-the-docs.yaml");
            let file = read_as(&path.display().to_string(), block)
                .unwrap_or_else(|error| panic!("{}: {error}", page.display()));
            assert_eq!(
                examples::check_all(&[file]).unwrap().1,
                [],
                "{}",
                page.display()
            );
            count += 1;
        }
    }
    assert!(count >= 5, "only {count} examples were found");
}
