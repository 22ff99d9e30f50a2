use super::*;
use proptest::prelude::*;

fn read(text: &str) -> Json {
    parse(text).unwrap()
}

#[test]
fn numbers_compare_by_exact_value() {
    for (left, right) in [
        ("1", "1.0"),
        ("-0", "0"),
        ("1e2", "100"),
        ("0.10", "1E-1"),
        ("1e400", "10e399"),
    ] {
        assert_eq!(read(left), read(right));
    }
    let rising = [
        "-1e400",
        "-2",
        "-0.5",
        "0",
        "1e-400",
        "18446744073709551616",
        "18446744073709551617",
    ];
    for pair in rising.windows(2) {
        assert!(
            read(pair[0]).as_number() < read(pair[1]).as_number(),
            "{pair:?}"
        );
    }
    assert_eq!(read("12.0e1").as_i64(), Some(120));
    assert_eq!(read("1.5").as_i64(), None);
}

#[test]
fn spelling_and_lone_surrogates_survive() {
    let text = r#"{"a":[1.10,1e400,-0,9007199254740993],"b":"\ud800x\udc00😀"}"#;
    assert_eq!(read(text).to_string(), text);
    assert_eq!(read(r#""\ud83d\ude00""#), json!("😀"));
    assert_eq!(json!("é😀").ascii(), r#""\u00e9\ud83d\ude00""#);
}

#[test]
fn no_text_is_taken_for_a_lone_surrogate() {
    let from_outside = |text: &str| parse_noting_duplicates(text.as_bytes()).unwrap().0;
    let lone = from_outside(r#""\ud800""#);
    let lookalike = from_outside("\"\u{FDD0}\u{E000}\"");
    assert_ne!(lookalike, lone);
    assert_eq!(lookalike.ascii(), r#""\ufdd0\ue000""#);
    assert_eq!(lookalike.to_serde(), "\u{FDD0}\u{E000}");
    for spelling in [
        "\"\\ufdd0\\ue000\"",
        "\"\\ufdd0\u{E000}\"",
        "\"\u{FDD0}\\ue000\"",
    ] {
        assert_eq!(from_outside(spelling), lookalike);
        assert_eq!(read(spelling), lookalike);
    }
    for text in [
        r#""\ufdd0\ud800""#,
        r#""\ufdd0\ue800\ue000""#,
        r#""\ufdd0""#,
    ] {
        assert_eq!(read(&read(text).compact()).ascii(), text);
    }
    // JSON in a string keeps the lone surrogates of that string.
    let outer = from_outside(r#""\"\ud800\"""#);
    assert_eq!(read(outer.as_str().unwrap()), lone);
}

#[test]
fn values_must_come_with_text_and_count_for_more_under_a_long_key() {
    fn list(item: &str, count: usize) -> String {
        format!("[{}]", vec![item; count].join(","))
    }
    assert!(parse(list("0", 499_000)).is_ok());
    assert!(parse(list("0", 610_000)).unwrap_err().has_too_many_values());
    assert!(parse(list("0.123456789", 610_000)).is_ok());
    let under_long_key = |count| format!("{{\"{}\":{}}}", "k".repeat(40_000), list("0", count));
    assert!(parse(under_long_key(100)).is_ok());
    assert!(
        parse(under_long_key(1000))
            .unwrap_err()
            .has_too_many_values()
    );
}

#[test]
fn malformed_text_is_refused() {
    for text in [
        "",
        "01",
        "1.",
        "-",
        "[1,]",
        "{\"a\":1,}",
        "\"\n\"",
        "nul",
        "1 1",
        "\"\\x\"",
        "NaN",
    ] {
        assert!(parse(text).is_err(), "{text:?}");
    }
    assert!(parse(b"\"\xff\"").is_err());
}

#[test]
fn nesting_stops_at_the_limit() {
    fn nested(depth: usize) -> String {
        "[".repeat(depth) + &"]".repeat(depth)
    }
    assert!(parse(nested(128)).is_ok());
    assert!(parse(nested(129)).unwrap_err().is_too_deep());
    assert!(parse(nested(200_000)).unwrap_err().is_too_deep());
}

#[test]
fn duplicates_and_positions_are_found() {
    let (value, duplicate) = parse_noting_duplicates(br#"{"a":1,"a":2}"#).unwrap();
    assert_eq!((value, duplicate.unwrap().offset), (json!({"a": 2}), 7));
    assert_eq!(offsets(r#"{"a/b": [1, 2]}"#)["/a~1b/1"], 12);
    assert_eq!(parse_prefix("[1] and prose").unwrap(), (json!([1]), 3));
}

#[test]
fn pointers_follow_the_standard() {
    let value = json!({"a/b": [10, {"~": -1}], "": 2});
    assert_eq!(value.pointer("/a~1b/1/~0"), Some(&json!(-1)));
    assert_eq!(value.pointer("/"), Some(&json!(2)));
    assert_eq!(value.pointer("/a~1b/01"), None);
    assert_eq!(value.pointer("a"), None);
}

fn any_json() -> impl Strategy<Value = Json> {
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        "-?(0|[1-9][0-9]{0,30})(\\.[0-9]{1,9})?([eE][+-]?[0-9]{1,3})?".prop_map(|text| read(&text)),
        any::<Vec<u16>>().prop_map(|units| {
            let mut text = String::new();
            surrogate::push_units(&mut text, units);
            Json::String(text)
        }),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Json::Array),
            prop::collection::vec((".{0,4}", inner), 0..4)
                .prop_map(|all| Map::from_iter(all).into()),
        ]
    })
}

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn every_style_reads_back_the_same(value in any_json()) {
        for text in [value.to_string(), value.pretty(), value.ascii()] {
            prop_assert_eq!(read(&text).to_string(), value.to_string());
        }
    }

    #[test]
    fn accepts_what_serde_json_accepts(
        text in r#"[\[\]{}",:\\/ 0-9.eE+\-tfnu]{0,8}|(true|null|\[|\]|,|"a"|:|\{|\}|1){0,9}"#,
    ) {
        let theirs = serde_json::from_str::<Box<serde_json::value::RawValue>>(&text);
        prop_assert_eq!(parse(&text).is_ok(), theirs.is_ok());
    }

    #[test]
    fn whole_numbers_order_as_integers_do(left: i64, right: i64) {
        let spelt = read(&format!("{left}.00e0"));
        let plain = Json::from(right);
        prop_assert_eq!(spelt.as_number().cmp(&plain.as_number()), left.cmp(&right));
        prop_assert_eq!(spelt.as_i64(), Some(left));
    }
}
