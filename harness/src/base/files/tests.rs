use super::*;
use crate::base::json;
use crate::base::json::{Json, json};
use proptest::prelude::*;

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Json, String> {
    let document = Source::decode(name.into(), bytes.as_ref()).and_then(Document::parse);
    document
        .map(|document| document.value)
        .map_err(|error| error.to_string())
}

#[test]
fn encodings_and_line_ends_give_the_same_value() {
    let text = "\r\na: |\r\n  é\r\n  b\r\n\r\n";
    let marked = format!("\u{FEFF}{text}");
    let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [
        text.as_bytes(),
        marked.as_bytes(),
        &little,
        &little[2..],
        &big,
    ] {
        assert_eq!(read("a.YAML", bytes), Ok(json!({"a": "é\nb\n"})));
    }
}

#[test]
fn scalars_mean_what_the_docs_say() {
    let value = read(
        "a.yaml",
        "[NO, on, 1.10, 12345678901234567890123, '010', 2026-07-28, 1.2.3, ~, True, -a]",
    )
    .unwrap();
    assert_eq!(
        value.to_string(),
        r#"["NO","on",1.10,12345678901234567890123,"010","2026-07-28","1.2.3",null,true,"-a"]"#
    );
}

#[test]
fn anchors_and_merges_work() {
    let value = read(
        "a.yaml",
        "a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}\nc: # a remark\n",
    )
    .unwrap();
    assert_eq!(
        (&value["b"], &value["c"]),
        (&json!({"x": 1, "y": 3}), &Json::Null)
    );
}

#[track_caller]
fn assert_refused(name: &str, text: &str, expected: &str) {
    let message = read(name, text).unwrap_err();
    assert!(message.contains(expected), "{text:?} gave {message}");
}

#[test]
fn yaml_holds_no_lone_surrogate_and_no_more_values_than_json() {
    let lookalike = read("a.yaml", "a: \u{FDD0}\u{E000}").unwrap();
    assert_eq!(lookalike.ascii(), r#"{"a":"\ufdd0\ue000"}"#);
    let copies = |count| {
        format!(
            "a: &a [{}]\nb: [{}]",
            "0,".repeat(1000),
            "*a,".repeat(count)
        )
    };
    assert!(read("a.yaml", copies(100)).is_ok());
    assert_refused("a.yaml", &copies(600), "--max-values");
    let long_key = format!("? {}\n: [{}]", "k".repeat(40_000), "0,".repeat(1000));
    assert_refused("a.yaml", &long_key, "--max-values");
    let never_closed = format!("- [{}\"", "0,".repeat(700_000));
    assert_refused("a.yaml", &never_closed, "--max-values");
}

#[test]
fn ambiguous_yaml_names_its_cause_and_line() {
    for (text, expected) in [
        ("a:\n\tb: 1\n", "a.yaml:2: YAML is indented with spaces"),
        ("a: “b”\n", "a.yaml:1: curly quotes"),
        ("a: 1\na: 2\n", "a.yaml:2: duplicate key `a`"),
        ("a:\n  $ref: #/b\n", "a.yaml:2: `#` starts a comment"),
        ("a: 010\n", "`010` is ambiguous"),
        ("a: \"C:\\Users\"\n", "use single quotes"),
        ("a: { b: ${c} }\n", "put a `${name}` in quotes"),
        ("a: 1\n---\nb: 2\n", "one YAML document"),
        ("a:\u{A0}1\nb: 2\n", "a.yaml:1: U+00A0 is not a plain space"),
    ] {
        assert_refused("a.yaml", text, expected);
    }
}

#[test]
fn yaml_stops_at_its_limits() {
    let doubling: String = (1..30)
        .map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}]\n", n - 1))
        .collect();
    assert_refused(
        "a.yaml",
        &format!("k0: &a0 [x]\n{doubling}"),
        "--max-values",
    );
    let long_copies = format!("a: &a {}\nb: [{}]", "x".repeat(10_000), "*a,".repeat(1000));
    assert_refused("a.yaml", &long_copies, "aliases expand");
    assert_refused("a.yaml", &"- ".repeat(200), "128 levels");
}

#[test]
fn broken_json_names_its_cause_and_line() {
    for (text, expected) in [
        (
            "[INFO] up\n{\"a\": 1}",
            "a.json:1: there is other text, such as log lines",
        ),
        ("{\n“a”: 1}", "a.json:2: curly quotes"),
        ("{\"a\": 1,\n\"a\": 2}", "a.json:2: duplicate key `a`"),
        ("[1,]", "no comma"),
        ("```json\n[]\n```", "a.json:1: this is a Markdown fence"),
        ("", "empty"),
    ] {
        assert_refused("a.json", text, expected);
    }
}

#[test]
fn a_wrong_encoding_names_its_line() {
    let message = read("a.yaml", b"a: 1\nb: caf\xe9\n").unwrap_err();
    assert!(message.starts_with("a.yaml:2: the file is not valid UTF-8"));
}

#[test]
fn an_unknown_key_shows_its_line_and_the_nearest_key() {
    for (name, text) in [
        ("a.yaml", "list:\n  - call: a\n    expcet: 1\n"),
        ("a.json", "{\"list\": [\n{\"call\": 1,\n\"expcet\": 1}]}"),
    ] {
        let document = Document::parse(Source::embedded(name, text)).unwrap();
        let list = document
            .root()
            .fields(&["list"])
            .unwrap()
            .required("list")
            .unwrap();
        let message = list
            .list(|item| item.fields(&["call", "expect"]).map(drop))
            .unwrap_err()
            .to_string();
        assert!(
            message.starts_with(&format!(
                "{name}:3: unknown key `expcet`; did you mean `expect`?"
            )),
            "{message}"
        );
    }
}

#[test]
fn writing_makes_folders_and_leaves_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/report.xml");
    write(&path, "old").unwrap();
    write(&path, "new").unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(
        std::fs::read_dir(folder.path().join("new"))
            .unwrap()
            .count(),
        1
    );
    assert!(check_writable(&path.join("below-a-file")).is_err());
    assert!(check_writable(folder.path()).is_err());
}

const PIECES_OF_SYNTAX: &str =
    r##"(- |: |\n|  |\t|a|é|&a |\*a|<<|\[|\]|\{|\}|,|"|'|#|\||>|!!str |0|\.|\\|---|\? ){0,24}"##;

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn any_text_gives_a_value_that_reads_back_or_an_error_with_a_line(
        text in PIECES_OF_SYNTAX,
        name in "a\\.(yaml|json)",
    ) {
        match read(&name, &text) {
            Ok(value) => prop_assert_eq!(json::parse(value.to_string()).unwrap(), value),
            Err(message) => prop_assert!(message.starts_with(&format!("{name}:")), "{}", message),
        }
    }
}
