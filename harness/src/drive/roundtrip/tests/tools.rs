//! Generated calls to tools that are plain functions.

use super::super::exercise;
use super::super::exercise::{ExercisePlan, Thoroughness};
use super::super::exercised::Exercised;
use super::super::forbidden;
use super::super::meter::{Budget, Caller, GeneratedCall};
use super::structured;
use crate::base::json::{Json, Map, json};
use crate::case::check::GeneratedCheck;
use crate::case::payload;
use crate::judge::roundtrip::reply::TripReply;
use crate::model::revision::Revision;
use crate::schema::generate::Generator;
use futures_util::FutureExt as _;
use std::time::Duration;

struct Recording<F> {
    answer: F,
    calls: Vec<Json>,
}

impl<F: Fn(&Json) -> Option<Json>> Caller for Recording<F> {
    async fn call(&mut self, _: &str, call: GeneratedCall) -> TripReply {
        let reply = match (self.answer)(&call.arguments) {
            Some(result) => TripReply::Result(result),
            None => TripReply::Refused("no".into()),
        };
        self.calls.push(call.arguments);
        reply
    }
}

/// The tool refuses what its schema forbids. Returns the findings and every call's arguments.
fn exercise(
    properties: &Json,
    seed: u64,
    answer: impl Fn(&Json) -> Option<Json>,
) -> (Exercised, Vec<Json>) {
    let tool =
        json!({ "name": "t", "inputSchema": { "type": "object", "properties": properties } });
    let generator = Generator::new(&tool["inputSchema"]).unwrap();
    let checked = |arguments: &Json| {
        let is_valid = generator.validator().is_valid(arguments).unwrap();
        if is_valid { answer(arguments) } else { None }
    };
    let payloads: Vec<_> = payload::all()
        .unwrap()
        .into_iter()
        .filter(|payload| payload.set != Some("large"))
        .collect();
    let budget = Budget {
        calls: 100,
        time: Duration::MAX,
    };
    let plan = ExercisePlan {
        payloads: &payloads,
        seed,
        revision: Revision::NEWEST,
        budget,
        thoroughness: Thoroughness::Full,
    };
    let mut caller = Recording {
        answer: checked,
        calls: Vec::new(),
    };
    let found = exercise::exercise(&mut caller, &tool, &plan)
        .now_or_never()
        .unwrap();
    (found, caller.calls)
}

fn messages(found: &Exercised) -> Vec<&str> {
    found
        .findings
        .iter()
        .map(|(_, finding)| finding.message.as_str())
        .collect()
}

#[test]
fn a_sound_echo_raises_nothing_under_a_hundred_seeds() {
    let properties = json!({
        "text": { "type": "string" },
        "mode": { "enum": ["a", "b"] },
        "ratio": { "type": "number" },
    });
    for seed in 0..100 {
        let (found, _) = exercise(&properties, seed, |arguments| Some(structured(arguments)));
        assert!(
            found.compared.count() > 0 && found.findings.is_empty(),
            "seed {seed}: {found:?}"
        );
    }
}

#[test]
fn forty_parameters_fit_the_budget_and_the_seed_decides_the_calls() {
    let properties: Json = (0..40)
        .map(|index| (format!("p{index}"), json!({ "type": "string" })))
        .collect::<Map>()
        .into();
    let answer = |arguments: &Json| {
        let mut echoed = arguments.clone();
        echoed.set(
            "p39",
            arguments["p39"]
                .as_str()
                .map(|text| text.replace('\0', "?")),
        );
        Some(structured(echoed))
    };
    let (found, calls) = exercise(&properties, 1, answer);
    assert_eq!(
        messages(&found),
        ["a value sent to t as `p39` comes back with characters replaced"]
    );
    assert!(calls.len() <= 100);
    assert_eq!(calls, exercise(&properties, 1, answer).1);
    assert_ne!(calls, exercise(&properties, 2, answer).1);
}

#[test]
fn a_parameter_that_refuses_markers_hides_no_other() {
    let properties = json!({ "zone": { "type": "string" }, "note": { "type": "string" } });
    let answer = |arguments: &Json| {
        arguments
            .get("zone")
            .is_none()
            .then(|| structured(arguments["note"].as_str().map(str::trim)))
    };
    assert_eq!(
        messages(&exercise(&properties, 0, answer).0),
        ["a value sent to t as `note` comes back trimmed"]
    );
}

#[test]
fn amounts_stay_small_and_paths_never_go_bare() {
    let properties =
        json!({ "maxResults": { "type": "integer" }, "repo_path": { "type": "string" } });
    let (_, calls) = exercise(&properties, 0, |arguments| Some(structured(arguments)));
    assert!(
        calls
            .iter()
            .filter_map(|call| call["maxResults"].as_number())
            .all(|amount| amount.as_f64() < 1000.0)
    );
    let paths: Vec<_> = calls
        .iter()
        .filter_map(|call| call["repo_path"].as_str())
        .collect();
    assert!(
        paths.len() > 20
            && paths
                .iter()
                .all(|path| path.starts_with(char::is_alphanumeric)),
        "{paths:?}"
    );
}

#[test]
fn each_forbidden_call_has_one_flaw() {
    let properties = json!({
        "n": { "type": "integer", "maximum": 10, "default": 1 },
        "mode": { "enum": ["a"] },
    });
    let schema = json!({
        "type": "object",
        "properties": properties,
        "required": ["n", "mode"],
        "additionalProperties": false,
    });
    let generator = Generator::new(&schema).unwrap();
    let valid = json!({ "n": 1, "mode": "a" });
    let flaws: Vec<_> = forbidden::calls(&schema, generator.validator(), &valid, &valid)
        .into_iter()
        .map(|call| call.description)
        .collect();
    let expected = [
        "without the required `mode`",
        r#"with {"a":[1]} as `n`"#,
        "with 11 as `n`",
        r#"with "zq 7" as `mode`"#,
        "with a parameter that it does not declare",
    ];
    assert_eq!(flaws, expected);
}

#[test]
fn a_string_that_refuses_a_marker_alone_carries_it_inside_a_valid_value() {
    let schemas = [
        json!({ "type": "string", "minLength": 8 }),
        json!({ "type": "string", "minLength": 40, "maxLength": 40 }),
        json!({ "type": "string", "pattern": "^/" }),
        json!({ "type": "string", "pattern": "^SELECT " }),
        json!({ "type": "string", "pattern": "\\.txt$" }),
        json!({ "type": "string", "pattern": "^a/.*\\.txt$" }),
    ];
    for schema in schemas {
        let properties = json!({ "title": { "type": "string" }, "text": (&schema) });
        let (sound, _) = exercise(&properties, 0, |arguments| Some(structured(arguments)));
        assert!(sound.findings.is_empty(), "{schema}: {sound:?}");
        let doubles = |sent: &Json| {
            Some(structured(
                sent["text"].as_str().map(|text| text.replace('\\', r"\\")),
            ))
        };
        let expected = ["a value sent to t as `text` comes back with its backslashes doubled"];
        assert_eq!(
            messages(&exercise(&properties, 0, doubles).0),
            expected,
            "{schema}"
        );
    }
}

#[test]
fn text_that_takes_no_marker_is_reported_as_untested() {
    let properties = json!({
        "code": { "type": "string", "maxLength": 5 },
        "link": { "type": "string", "pattern": "^https://" },
        "mode": { "enum": ["a", "b"] },
        "when": { "type": "string", "format": "date" },
    });
    let (found, _) = exercise(&properties, 0, |arguments| Some(structured(arguments)));
    assert_eq!(
        messages(&found),
        ["t was not tested through `code` and `link`, where no marker fits"]
    );
}

/// The kinds of the findings for a tool that gives its `text` back with this change.
fn kinds_for(change: fn(&str) -> Option<String>) -> Vec<String> {
    let properties = json!({ "text": { "type": "string" } });
    let (found, _) = exercise(&properties, 0, |arguments| {
        change(arguments["text"].as_str().unwrap_or_default()).map(structured)
    });
    let findings = found.findings.into_iter();
    findings.filter_map(|(_, finding)| finding.kind).collect()
}

#[test]
fn only_a_tool_that_parses_is_said_to_parse() {
    let look_alikes: [fn(&str) -> Option<String>; 5] = [
        |text| Some(text.replace('"', "")),
        |text| Some(text.trim_matches('"').to_owned()),
        |text| Some(text.replace('"', "'")),
        |text| Some(text.replace(' ', "")),
        |text| Some(text.replace(": ", ":").replace(", ", ",")),
    ];
    for (index, change) in look_alikes.into_iter().enumerate() {
        let kinds = kinds_for(change);
        let is_said_to_parse = kinds.iter().any(|kind| kind == "parsed-as-json");
        assert!(!kinds.is_empty() && !is_said_to_parse, "{index}: {kinds:?}");
    }
    let parses = kinds_for(|text| match crate::base::json::parse(text) {
        Ok(Json::String(inner)) => Some(inner),
        Ok(other) => Some(other.compact()),
        Err(_) => Some(text.to_owned()),
    });
    assert_eq!(parses, ["parsed-as-json"]);
}

#[test]
fn each_check_has_evidence_only_where_its_fault_could_have_shown() {
    use GeneratedCheck::*;
    let judged = |properties: Json, answer: fn(&Json) -> Option<Json>| -> Vec<GeneratedCheck> {
        let (found, _) = exercise(&properties, 0, answer);
        [
            PayloadSurvived,
            ForbiddenArguments,
            PayloadUnchanged,
            PayloadEscaping,
            PayloadCharacters,
        ]
        .into_iter()
        .filter(|check| found.has_evidence_for(*check))
        .collect()
    };
    let text = json!({ "text": { "type": "string" } });
    assert_eq!(judged(text.clone(), |_| None), []);
    assert_eq!(
        judged(text.clone(), |_| Some(structured("done"))),
        [PayloadSurvived, ForbiddenArguments]
    );
    let takes_only_words = |arguments: &Json| {
        let text = arguments["text"].as_str()?;
        let is_word = !text.is_empty() && text.chars().all(|sign| sign.is_ascii_alphanumeric());
        is_word.then(|| structured(text))
    };
    assert!(!judged(text.clone(), takes_only_words).contains(&PayloadEscaping));
    assert_eq!(
        judged(json!({ "ratio": { "type": "number" } }), |sent| Some(
            structured(sent)
        )),
        [PayloadSurvived, ForbiddenArguments, PayloadUnchanged]
    );
    assert_eq!(judged(text, |sent| Some(structured(sent))).len(), 5);
}
