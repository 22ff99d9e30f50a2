use super::super::diagnosis::Diagnosis;
use super::super::diagnosis::Diagnosis::*;
use super::super::marker::Marker;
use super::super::{disguise, echo};
use super::{parsed, structured, text};
use crate::base::json::{Json, json};

/// `«` and `»` stand for the markers.
fn diagnoses(result: &Json, sent: &str) -> Vec<Diagnosis> {
    let marker = Marker {
        open: "zb2c3dq".into(),
        close: "qb2c3dz".into(),
    };
    let result = parsed(
        &result
            .compact()
            .replace('«', &marker.open)
            .replace('»', &marker.close),
    );
    echo::differences(&result, &[], &marker, sent)
        .into_iter()
        .map(|difference| difference.diagnosis)
        .collect()
}

#[test]
fn a_text_block_may_hold_the_payload_as_sent_or_once_in_a_literal() {
    let intact = [
        r"«\»",
        r"Echo: «\»",
        r#"Echo: "«\»""#,
        r#""«\\»""#,
        r#"{"value":"«\\»"}"#,
        r#"{"value":"«\u005c»"}"#,
        "{\n  \"value\": \"«\\\\»\"\n}",
        r#"{"message":"Saved \"«\\»\"."}"#,
        r#"A 5" disk: {"value":"«\\»"}"#,
        r#"He said "look: {"value":"«\\»"}"#,
        "Rows:\n<untrusted-data-1>\n[{\"v\":\"«\\\\»\"}]\n</untrusted-data-1>",
        r#"«\» and {"again":"«\\»"}"#,
    ];
    for block in intact {
        assert_eq!(diagnoses(&text(block), "\\"), [], "{block}");
    }
    assert_eq!(
        diagnoses(&text(r#"{"v": "«\ud83d\ude00\u00e9»"}"#), "😀é"),
        []
    );
}

#[test]
fn any_other_escaping_in_a_text_block_is_corrupt() {
    let corrupt = [
        (r"«\\»", BackslashesDoubled),
        (r"{'value': '«\\»'}", BackslashesDoubled),
        (r#"Said "hi" then «\\» and "bye""#, BackslashesDoubled),
        (r#"A 5" disk «\\» is 3" wide"#, BackslashesDoubled),
        (r#"{"value":"«\\» and so on"#, BackslashesDoubled),
        ("\"«\\\\»\nnext line\"", BackslashesDoubled),
        (r#"{"value":"«\\\\»"}"#, BackslashesDoubled),
        (
            r#"{"output":"Rows: [{\"value\":\"«\\\\»\"}]"}"#,
            EncodedTwice,
        ),
        (r#""\"\\\"«\\\\\\\\»\\\"\"""#, EncodedTwice),
        (r"«\» and «\\»", BackslashesDoubled),
        ("nothing", Missing),
        ("only the end»", Altered),
    ];
    for (block, kind) in corrupt {
        assert_eq!(diagnoses(&text(block), "\\"), [kind], "{block}");
    }
}

#[test]
fn structure_allows_no_escaping_and_no_fence() {
    assert_eq!(diagnoses(&structured(r"Echo: «\»"), "\\"), []);
    assert_eq!(diagnoses(&structured(r"«\\»"), "\\"), [BackslashesDoubled]);
    assert_eq!(
        diagnoses(&structured(r#"{"v":"«\\»"}"#), "\\"),
        [EncodedTwice]
    );
    assert_eq!(
        diagnoses(&structured(r"<untrusted-data>«\»</untrusted-data>"), "\\"),
        [Fenced]
    );
    assert_eq!(
        diagnoses(&structured(json!({ r"«\\»": 1 })), "\\"),
        [BackslashesDoubled]
    );
}

#[test]
fn a_corrupt_copy_fails_beside_an_intact_one() {
    let mut result = text(r"«\\»");
    result.set("structuredContent", json!({ "value": r"«\»" }));
    assert_eq!(diagnoses(&result, "\\"), [BackslashesDoubled]);
}

#[test]
fn embedded_resources_are_read_and_addresses_are_not() {
    let with =
        |resource: Json| json!({ "content": [{ "type": "resource", "resource": resource }] });
    assert_eq!(
        diagnoses(&with(json!({ "uri": "a:«%5C»", "text": r"«\»" })), "\\"),
        []
    );
    assert_eq!(
        diagnoses(&with(json!({ "uri": "a:b", "text": r"«\\»" })), "\\"),
        [BackslashesDoubled]
    );
    // Base64 of the markers around two backslashes.
    assert_eq!(
        diagnoses(
            &with(json!({ "uri": "a:b", "blob": "emIyYzNkcVxccWIyYzNkeg==" })),
            "\\"
        ),
        [BackslashesDoubled]
    );
}

#[test]
fn a_cut_is_told_from_a_split() {
    assert_eq!(diagnoses(&text(r#"{"v":"«a"}"#), "a\0b"), [CutAtNul]);
    assert_eq!(diagnoses(&text("«ab..."), "abcd"), [Truncated]);
    assert_eq!(
        diagnoses(&structured(json!(["«a", "b»"])), "a\0b"),
        [Altered]
    );
}

#[test]
fn a_failure_without_the_flag_is_recognised() {
    for words in [
        "Error: no file 'x'",
        "❌ Failed to open x",
        "ValueError: x",
        "Query failed: x",
        r#"{"error":"no x"}"#,
        r#"{"success":false}"#,
    ] {
        assert!(
            disguise::error_in_disguise(&text(words)).is_some(),
            "{words}"
        );
    }
    for words in [
        "Echo: Error: x",
        "Errors found: 0",
        r#"{"error":null,"value":"x"}"#,
        "zb2c3dqerror: x",
    ] {
        assert!(
            disguise::error_in_disguise(&text(words)).is_none(),
            "{words}"
        );
    }
}
