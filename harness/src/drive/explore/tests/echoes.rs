//! Tools that give their arguments back in the same call.

use super::{Explored, explore_with, tool};
use crate::base::json::{self, Json, Map, json};
use crate::case::check::GeneratedCheck;

/// `answer` gives `None` to refuse.
fn exercise(properties: &Json, seed: u64, answer: fn(&Json) -> Option<Json>) -> Explored {
    let optional = properties
        .members()
        .map(|(name, schema)| (format!("{name}?"), schema.clone()));
    let tools = [tool("t", "", optional.collect::<Map>().into())];
    explore_with(
        &tools,
        |settings| settings.seed = seed,
        move |_, arguments| {
            answer(arguments)
                .map(|value| json!({"value": value}))
                .ok_or_else(|| "no".to_owned())
        },
    )
}

#[test]
fn a_sound_echo_raises_nothing_under_any_seed() {
    let properties = json!({"text": "string", "mode": {"enum": ["a", "b"]}, "ratio": "number"});
    for seed in 0..12 {
        let found = exercise(&properties, seed, |arguments| Some(arguments.clone()));
        assert!(found.tools["t"].compared.count() > 0);
        assert_eq!(found.messages, [""; 0], "seed {seed}");
    }
}

#[test]
fn forty_parameters_fit_the_budget_and_the_seed_decides_the_calls() {
    let properties: Map = (0..40)
        .map(|index| (format!("p{index}x"), json!("string")))
        .collect();
    let properties = properties.into();
    let answer = |arguments: &Json| {
        let mut echoed = arguments.clone();
        echoed.set(
            "p39x",
            arguments["p39x"]
                .as_str()
                .map(|text| text.replace('\0', "?")),
        );
        Some(echoed)
    };
    let found = exercise(&properties, 1, answer);
    assert_eq!(
        found.messages,
        ["a value sent to t as `p39x` comes back with characters replaced"]
    );
    assert!(found.calls.len() <= 100);
    assert_eq!(found.calls, exercise(&properties, 1, answer).calls);
    assert_ne!(found.calls, exercise(&properties, 2, answer).calls);
}

#[test]
fn a_parameter_that_refuses_markers_hides_no_other() {
    let found = exercise(
        &json!({"area": "string", "note": "string"}),
        0,
        |arguments| {
            arguments
                .get("area")
                .is_none()
                .then(|| arguments["note"].as_str().map(str::trim).into())
        },
    );
    assert_eq!(
        found.messages,
        ["a value sent to t as `note` comes back trimmed"]
    );
}

#[test]
fn amounts_stay_small_and_paths_never_go_bare() {
    let properties = json!({"maxResults": "integer", "rows": "integer", "repo_path": "string"});
    let found = exercise(&properties, 0, |arguments| Some(arguments.clone()));
    for arguments in found.sent_to("t") {
        assert!(
            ["maxResults", "rows"]
                .iter()
                .all(|amount| arguments[*amount].as_i64() < Some(30)),
            "{arguments}"
        );
        assert!(
            arguments["repo_path"]
                .as_str()
                .is_none_or(|path| path.starts_with('z')),
            "{arguments}"
        );
    }
}

#[test]
fn a_string_that_refuses_a_marker_alone_carries_it_inside_a_valid_value() {
    for schema in [
        json!({"type": "string", "minLength": 8}),
        json!({"type": "string", "minLength": 40, "maxLength": 40}),
        json!({"type": "string", "pattern": "^/"}),
        json!({"type": "string", "pattern": "^SELECT "}),
        json!({"type": "string", "pattern": "^a/.*\\.txt$"}),
    ] {
        let properties = json!({"title": "string", "text": (&schema)});
        let sound = exercise(&properties, 0, |arguments| Some(arguments.clone()));
        assert_eq!(sound.messages, [""; 0], "{schema}");
        let doubles = |sent: &Json| {
            Some(
                sent["text"]
                    .as_str()
                    .map(|text| text.replace('\\', r"\\"))
                    .into(),
            )
        };
        let expected = ["a value sent to t as `text` comes back with its backslashes doubled"];
        assert_eq!(
            exercise(&properties, 0, doubles).messages,
            expected,
            "{schema}"
        );
    }
}

#[test]
fn text_that_takes_no_marker_is_reported_as_untested() {
    let properties = json!({
        "label": {"type": "string", "maxLength": 5},
        "mode": {"enum": ["a", "b"]},
        "when": {"type": "string", "format": "date"},
    });
    let found = exercise(&properties, 0, |arguments| Some(arguments.clone()));
    assert_eq!(
        found.messages,
        ["t was not tested through `label`, where no marker fits"]
    );
}

/// The kinds of the findings for a tool that gives its `text` back with this change.
fn kinds_for(change: fn(&str) -> String) -> Vec<String> {
    let found = super::explore(
        &[tool("t", "", json!({"text": "string"}))],
        move |_, arguments| Ok(json!({"value": (change(arguments["text"].as_str().unwrap()))})),
    );
    let findings = found.tools["t"].findings.iter();
    findings
        .filter_map(|(_, finding)| finding.kind.clone())
        .collect()
}

#[test]
fn only_a_tool_that_parses_is_said_to_parse() {
    let look_alikes: [fn(&str) -> String; 5] = [
        |text| text.replace('"', ""),
        |text| text.trim_matches('"').to_owned(),
        |text| text.replace('"', "'"),
        |text| text.replace(' ', ""),
        |text| text.replace(": ", ":").replace(", ", ","),
    ];
    for (index, change) in look_alikes.into_iter().enumerate() {
        let kinds = kinds_for(change);
        let is_said_to_parse = kinds.iter().any(|kind| kind == "parsed-as-json");
        assert!(!kinds.is_empty() && !is_said_to_parse, "{index}: {kinds:?}");
    }
    let parses = kinds_for(|text| match json::parse(text) {
        Ok(Json::String(inner)) => inner,
        Ok(other) => other.compact(),
        Err(_) => text.to_owned(),
    });
    assert_eq!(parses, ["parsed-as-json"]);
}

#[test]
fn each_check_has_evidence_only_where_its_fault_could_have_shown() {
    use GeneratedCheck::*;
    let judged = |properties: Json, answer: fn(&Json) -> Option<Json>| -> Vec<GeneratedCheck> {
        let found = exercise(&properties, 0, answer);
        let checks = [
            PayloadSurvived,
            ForbiddenArguments,
            PayloadUnchanged,
            PayloadEscaping,
            PayloadCharacters,
            RemovedItems,
            Pages,
        ];
        checks
            .into_iter()
            .filter(|check| found.tools["t"].has_evidence_for(*check))
            .collect()
    };
    let text = json!({"text": "string"});
    assert_eq!(judged(text.clone(), |_| None), []);
    assert_eq!(
        judged(text.clone(), |_| Some(json!("done"))),
        [PayloadSurvived, ForbiddenArguments]
    );
    let takes_only_words = |arguments: &Json| {
        let text = arguments["text"].as_str()?;
        let is_word = !text.is_empty() && text.chars().all(|sign| sign.is_ascii_alphanumeric());
        is_word.then(|| text.into())
    };
    assert!(!judged(text.clone(), takes_only_words).contains(&PayloadEscaping));
    assert_eq!(
        judged(json!({"ratio": "number"}), |sent| Some(sent.clone())),
        [PayloadSurvived, ForbiddenArguments, PayloadUnchanged]
    );
    assert_eq!(judged(text, |sent| Some(sent.clone())).len(), 5);
}
