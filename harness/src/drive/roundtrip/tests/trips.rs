use super::{defects, parsed, structured, text};
use crate::base::json;
use crate::base::json::{Json, json};
use crate::base::text::count;
use crate::case::payload;
use crate::case::payload::Payload;
use crate::judge::roundtrip::defect::Defect;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::diagnosis::Diagnosis::*;
use crate::judge::roundtrip::reply::{Loss, TripReply};
use crate::judge::roundtrip::scope::TripScope;
use crate::judge::roundtrip::wording;
use crate::model::finding::Level;

fn small_payloads() -> Vec<Payload> {
    payload::all()
        .unwrap()
        .into_iter()
        .filter(|payload| payload.name != "1 MB")
        .collect()
}

fn scopes() -> [TripScope; 2] {
    [TripScope::generated(), TripScope::written(&[])]
}

/// A server of one string parameter.
fn through(scope: &TripScope, mut answer: impl FnMut(&str) -> Json) -> Vec<Defect> {
    defects(scope, 1, &small_payloads(), |values| {
        values[0]
            .as_str()
            .map_or(TripReply::Stopped, |sent| TripReply::Result(answer(sent)))
    })
}

fn diagnoses(defects: &[Defect]) -> Vec<Diagnosis> {
    defects
        .iter()
        .map(|defect| defect.difference.diagnosis)
        .collect()
}

#[test]
fn sound_ways_to_give_a_value_back_raise_nothing() {
    let ways: &[fn(&str, usize) -> Json] = &[
        |sent, _| text(sent),
        |sent, _| structured(sent),
        |sent, _| text(format!("Echo: {sent}")),
        |sent, _| structured(format!("You said \"{sent}\"!")),
        |sent, _| text(format!("{sent} {sent}")),
        |sent, _| text(format!("{{\"value\": \"{sent}\"}}")),
        |sent, _| text(format!("Got {}", Json::from(sent))),
        |sent, _| text(json!({ "value": sent }).ascii()),
        |sent, call| {
            text(json!({ "id": call, "rows": [{ "value": (format!("<{sent}>")) }] }).pretty())
        },
        |sent, call| {
            text(format!(
                "<untrusted-data-{call:x}>\n{}\n</untrusted-data-{call:x}>",
                json!([sent])
            ))
        },
        |sent, _| {
            text(format!(
                "{}: {sent}",
                count(sent.lines().count().max(1), "line")
            ))
        },
    ];
    for (index, way) in ways.iter().enumerate() {
        for scope in scopes() {
            let mut calls = 0xaaa8..;
            let found = through(&scope, |sent| way(sent, calls.next().unwrap()));
            assert!(found.is_empty(), "way {index}: {found:?}");
        }
    }
}

#[test]
fn a_server_that_lists_every_earlier_value_raises_nothing() {
    for scope in scopes() {
        let mut kept = Vec::new();
        let found = through(&scope, |sent| {
            kept.push(Json::from(sent));
            structured(kept.clone())
        });
        assert_eq!(diagnoses(&found), []);
    }
}

#[test]
fn markers_hide_neither_trimming_nor_parsing() {
    for scope in scopes() {
        assert_eq!(
            diagnoses(&through(&scope, |sent| text(sent.trim()))),
            [Trimmed]
        );
        assert_eq!(
            diagnoses(&through(&scope, |sent| text(format!(
                "Echo: {}.",
                sent.trim()
            )))),
            [Trimmed]
        );
        let parse = |sent: &str| json::parse(sent).unwrap_or_else(|_| sent.into());
        assert_eq!(
            diagnoses(&through(&scope, |sent| structured(parse(sent)))),
            [ParsedAsJson]
        );
        assert_eq!(
            diagnoses(&through(&scope, |sent| text(format!(
                "Got {}",
                json!({ "v": (parse(sent)) })
            )))),
            [ParsedAsJson]
        );
    }
}

#[test]
fn each_way_to_edit_a_value_is_one_finding() {
    type Edit = fn(&str) -> String;
    let ways: &[(Edit, Diagnosis)] = &[
        (|sent| format!("\u{FEFF}{sent}"), ByteOrderMarkAdded),
        (|sent| sent.repeat(2), Repeated),
        (
            |sent| sent.trim_start_matches('\u{FEFF}').into(),
            ByteOrderMarkDropped,
        ),
        (
            |sent| sent.replace("$$", "$").replace("$&", "old"),
            DollarSignsExpanded,
        ),
        (|sent| sent.replace("$HOME", "/home/x"), VariablesExpanded),
        (|sent| sent.replace("%%", "%"), PercentSignsFormatted),
        (
            |sent| sent.replace("{{", "{").replace("}}", "}"),
            TemplateRendered,
        ),
        (|sent| sent.replace("`echo b`", "b"), CommandsRun),
        (|sent| sent.replace("\n\n\n", "\n\n"), BlankLinesDropped),
        (|sent| sent.replace("  \n", "\n"), LineEndSpacesDropped),
        (|sent| sent.replace(['“', '”'], "\""), PunctuationChanged),
        (|sent| sent.replace("//", "/"), SlashesCollapsed),
        (|sent| sent.replace('\u{FE0F}', ""), InvisiblesDropped),
        (|sent| sent.replace('\'', "''"), QuotesDoubledOrHalved),
        (
            |sent| {
                sent.parse()
                    .map_or_else(|_| sent.into(), |n: u64| n.to_string())
            },
            LeadingZerosDropped,
        ),
    ];
    for (edit, expected) in ways {
        for scope in scopes() {
            let in_structure = through(&scope, |sent| structured(edit(sent)));
            assert_eq!(diagnoses(&in_structure), [*expected]);
            let in_json = through(&scope, |sent| text(json!({ "v": (edit(sent)) }).ascii()));
            assert_eq!(diagnoses(&in_json), [*expected]);
        }
    }
}

#[test]
fn a_cut_at_a_separator_names_it() {
    let found = through(&TripScope::generated(), |sent| {
        structured(sent.split('|').next())
    });
    let finding = wording::finding(&found[0], Level::Warning, "it");
    let note = r#"the cut is at "|", which seems to be read as a separator"#;
    assert_eq!(finding.evidence.details[2], ("note", note.to_owned()));
}

#[test]
fn the_shortest_failing_payload_is_shown_with_no_extra_escaping() {
    let twice = through(&TripScope::generated(), |sent| {
        text(json!({ "rows": (json!([sent]).compact()) }).compact())
    });
    let finding = wording::finding(&twice[0], Level::Error, "it");
    assert_eq!(finding.message, "it comes back encoded twice");
    assert_eq!(
        finding.evidence.details,
        [
            ("sent", r#""\""#.to_owned()),
            ("received", r#""\\\\""#.to_owned())
        ]
    );

    let cut = through(&TripScope::generated(), |sent| {
        structured(sent.split('\0').next())
    });
    assert_eq!(
        wording::finding(&cut[0], Level::Error, "it")
            .evidence
            .details,
        [
            ("sent", "\"<U+0000>\"".to_owned()),
            ("received", "\"\"".to_owned())
        ]
    );

    let short = through(
        &TripScope::written(&["/structuredContent/value".into()]),
        |sent| structured(sent.chars().take(300).collect::<String>()),
    );
    assert_eq!(
        short[0].payload.value.as_str().unwrap().chars().count(),
        301
    );
    assert_eq!(
        wording::finding(&short[0], Level::Error, "it").message,
        "it comes back cut short, to 300 characters"
    );
}

#[test]
fn strings_that_look_alike_are_shown_by_their_code_points() {
    let found = through(&TripScope::generated(), |sent| {
        structured(sent.replace("e\u{301}", "é"))
    });
    let details = wording::finding(&found[0], Level::Warning, "it")
        .evidence
        .details;
    assert_eq!(
        details[..2],
        [
            ("sent", "\"e<U+0301>\"".to_owned()),
            ("received", "\"<U+00E9>\"".to_owned())
        ]
    );
}

#[test]
fn a_pointer_into_structure_demands_equality() {
    let at = |pointers: &[&str]| {
        TripScope::written(
            &pointers
                .iter()
                .map(|at| (*at).to_owned())
                .collect::<Vec<_>>(),
        )
    };
    let own = [Payload::own("a\\".into())];
    let check = |scope: TripScope, answer: fn(&str) -> Json| {
        diagnoses(&defects(&scope, 1, &own, |values| {
            TripReply::Result(answer(values[0].as_str().unwrap_or_default()))
        }))
    };
    assert_eq!(
        check(at(&["/structuredContent/value"]), |sent| structured(
            format!("Echo: {sent}")
        )),
        [TextAdded]
    );
    assert_eq!(
        check(at(&["/structuredContent/other"]), |sent| structured(sent)),
        [Missing]
    );
    assert_eq!(
        check(at(&["/content/0/text"]), |sent| text(format!(
            "Echo: {sent}"
        ))),
        []
    );
    assert_eq!(
        check(
            at(&["/content/0/text", "/structuredContent/value"]),
            |sent| text(sent)
        ),
        [Missing]
    );
}

#[test]
fn numbers_and_structures_are_compared_where_their_markers_stood() {
    let rounded = |value: &Json| {
        value
            .as_number()
            .map_or_else(|| value.clone(), |number| number.as_f64().into())
    };
    for scope in scopes() {
        let run = |answer: &dyn Fn(&Json) -> Json| {
            diagnoses(&defects(&scope, 1, &small_payloads(), |values| {
                TripReply::Result(answer(&values[0]))
            }))
        };
        assert_eq!(run(&|sent| text(json!({ "v": sent }).pretty())), []);
        assert_eq!(
            run(&|sent| structured(rounded(sent))),
            [NumberRounded, NumberOverflowed]
        );
        assert_eq!(
            run(&|sent| text(format!("It is {}.", rounded(sent)))),
            [NumberRounded, NumberOverflowed]
        );
        let without_proto = |sent: &Json| {
            let mut kept = sent.clone();
            kept.remove("__proto__");
            structured(kept)
        };
        assert_eq!(run(&without_proto), [KeyDropped]);
    }
}

#[test]
fn lanes_share_calls_and_a_refusing_lane_hides_no_other() {
    let mut calls = 0;
    let found = defects(
        &TripScope::generated(),
        8,
        &payload::set("backslashes").unwrap(),
        |values| {
            let Some(texts) = values.iter().map(Json::as_str).collect::<Option<Vec<_>>>() else {
                return TripReply::Stopped;
            };
            calls += 1;
            let echoed = texts
                .iter()
                .enumerate()
                .map(|(lane, sent)| sent.replace('\\', if lane == 5 { r"\\" } else { r"\" }));
            if texts[0].contains('\\') {
                TripReply::Refused("no".into())
            } else {
                TripReply::Result(structured(echoed.collect::<Json>()))
            }
        },
    );
    let seen: Vec<_> = found
        .iter()
        .map(|defect| (defect.lanes.clone(), defect.difference.diagnosis))
        .collect();
    assert_eq!(seen, [(vec![5], BackslashesDoubled), (vec![0], Refused)]);
    assert!(calls <= 32, "{calls} calls");
}

#[test]
fn a_tool_that_keeps_the_first_word_is_not_cut_at_nul() {
    let found = through(&TripScope::generated(), |sent| {
        structured(sent.split(|sign: char| !sign.is_alphanumeric()).next())
    });
    assert!(
        diagnoses(&found).contains(&Truncated)
            && !diagnoses(&found)
                .iter()
                .any(|diagnosis| diagnosis.is_corruption()),
        "{found:?}"
    );
}

#[test]
fn a_value_quoted_in_an_error_is_no_echo() {
    assert_eq!(
        diagnoses(&through(&TripScope::generated(), |sent| text(format!(
            "Error: no file '{}'",
            sent.replace('\\', r"\\")
        )))),
        []
    );
}

#[test]
fn hangs_are_one_fault_and_other_sets_are_still_sent() {
    let mut hangs = 0;
    let found = defects(
        &TripScope::generated(),
        1,
        &small_payloads(),
        |values| match values[0].as_str() {
            Some(sent) if sent.contains('\\') => {
                hangs += 1;
                TripReply::Lost(Hang, Loss::default())
            }
            Some(sent) => TripReply::Result(text(sent.trim())),
            None => TripReply::Stopped,
        },
    );
    assert_eq!((diagnoses(&found), hangs), (vec![Trimmed, Hang], 3));
    assert_eq!(found[1].payload.name, "one backslash");
}

fn written(value: Json, answer: impl Fn(&Json) -> Json) -> Vec<Diagnosis> {
    diagnoses(&defects(
        &TripScope::written(&[]),
        1,
        &[Payload::own(value)],
        |values| TripReply::Result(answer(&values[0])),
    ))
}

#[test]
fn a_value_that_comes_back_as_a_string_of_json_fails_a_written_case() {
    for value in [json!(5), json!(true), Json::Null] {
        assert_eq!(written(value.clone(), |sent| structured(sent)), []);
        assert_eq!(written(value.clone(), |sent| text(sent.compact())), []);
        assert_eq!(
            written(value.clone(), |sent| structured(sent.compact())),
            [TypeChanged]
        );
        assert_eq!(
            written(value.clone(), |sent| text(
                json!([(sent.compact())]).compact()
            )),
            [TypeChanged]
        );
        assert_eq!(
            written(value, |sent| structured(json!({ "v": sent }).compact())),
            [EncodedTwice]
        );
    }
}

#[test]
fn a_structure_that_is_encoded_twice_is_named_so() {
    for value in [json!({ "k": "a\\b" }), json!([1])] {
        assert_eq!(
            written(value.clone(), |sent| text(
                Json::from(sent.compact()).compact()
            )),
            [EncodedTwice]
        );
        let rows =
            |sent: &Json| text(json!({ "rows": (json!({ "v": sent }).compact()) }).compact());
        assert_eq!(written(value, rows), [EncodedTwice]);
    }
}

#[test]
fn a_corrupt_copy_fails_beside_an_intact_one_in_prose() {
    let both = |stored: fn(&str) -> &str| {
        diagnoses(&through(&TripScope::written(&[]), |sent| {
            text(format!("sent: <{sent}> stored: <{}>", stored(sent)))
        }))
    };
    assert_eq!(both(|sent| sent), []);
    assert_eq!(both(str::trim), [Trimmed]);
    assert_ne!(both(|sent| if sent.contains('\\') { "" } else { sent }), []);
    let rounds = |sent: &Json| {
        text(format!(
            "sent {sent} stored {}",
            sent.as_number().map_or(0.0, |n| n.as_f64())
        ))
    };
    assert_eq!(written(parsed("9007199254740993"), rounds), [NumberRounded]);
}

#[test]
fn an_error_string_hides_nothing_beside_it() {
    let run = |scope: TripScope, answer: &dyn Fn(&str) -> Json| {
        diagnoses(&through(
            &scope,
            |sent| json!({ "content": [], "structuredContent": (answer(sent)) }),
        ))
    };
    let doubled = |sent: &str| sent.replace('\\', r"\\");
    for scope in scopes() {
        assert_eq!(
            run(
                scope.clone(),
                &|sent| json!({ "error": "none", "v": (doubled(sent)) })
            ),
            [BackslashesDoubled]
        );
        assert_eq!(
            run(scope.clone(), &|sent| json!({ "error": (doubled(sent)) })),
            [BackslashesDoubled]
        );
        assert_eq!(run(scope, &|sent| json!({ "error": sent })), []);
    }
    let generated = |answer: &dyn Fn(&str) -> Json| run(TripScope::generated(), answer);
    assert_eq!(
        generated(&|sent| json!({ "error": "stale", "v": (doubled(sent)) })),
        [BackslashesDoubled]
    );
    assert_eq!(
        generated(&|sent| json!({ "error": (format!("no {}", doubled(sent))), "v": sent })),
        []
    );
}
