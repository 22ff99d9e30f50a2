//! The deliveries here have the forms that real clients give them.

use super::delivery::Delivery;
use super::offer::{Offer, Parameters};
use super::{arguments, definition, pairing, result};
use crate::base::json::{self, Json, json};
use crate::model::observed::{Offering, ResultFate};

fn text(text: &str) -> Json {
    json!({"content": [{"type": "text", "text": text}]})
}

fn both(words: &str, structure: &str) -> Json {
    let mut result = text(words);
    result.set("structuredContent", json::parse(structure).unwrap());
    result
}

fn delivered(text: &str) -> Delivery {
    Delivery {
        texts: vec![text.to_owned()],
        ..Delivery::default()
    }
}

/// The kinds of the deviations, or "intact".
fn fate(sent: &Json, delivery: &Delivery) -> String {
    let deviations = result::judge(sent, delivery).deviations;
    let kinds: Vec<&str> = deviations.iter().map(|deviation| deviation.kind).collect();
    if kinds.is_empty() {
        "intact".to_owned()
    } else {
        kinds.join(" ")
    }
}

fn texts(texts: &[&str]) -> Json {
    let blocks = texts
        .iter()
        .map(|text| json!({"type": "text", "text": *text}));
    json!({"content": blocks.collect::<Json>()})
}

#[test]
fn a_result_is_intact_however_it_is_wrapped() {
    let path = text("saved to C:\\new\\table today");
    let wrapped = json!({"output": format!("<data>{}</data>", path.compact())}).compact();
    let spaced = both("{\n  \"n\": 1\n}", r#"{"n": 1}"#);
    let greeting = both("hello", r#"{"result": "hello"}"#);
    let number = both(r#"{"result":5}"#, r#"{"result": 5}"#);
    let examples = [
        (&number, "5"),
        (&path, "Output:\nsaved to C:\\new\\table today"),
        (&path, &wrapped),
        (&spaced, r#"{"n":1}"#),
        (&greeting, "hello"),
        (
            &greeting,
            r#"{"error": null, "isError": false, "output": "hello"}"#,
        ),
        (&greeting, r#"<result error="false">hello</result>"#),
        (&texts(&["row", "end", "row"]), r#"["row", "end", "row"]"#),
        (&greeting, r#"{"result":"hello"}"#),
    ];
    for (sent, got) in examples {
        assert_eq!(fate(sent, &delivered(got)), "intact", "{got}");
    }
}

#[test]
fn each_loss_of_a_result_is_named() {
    let long = "A line of a long text.\n".repeat(500);
    let large = r#"{"id":9007199254740993}"#;
    let differing = both("Found it.", r#"{"id": 7}"#);
    let examples = [
        (
            text("the file is in C:\\new, as you asked"),
            "the file is in C:\\\\new, as you asked",
            "backslashes-doubled",
        ),
        (text(&long), &long[..2000], "cut"),
        (
            text(&long),
            "Error: the result exceeds the limit, and was saved to a file",
            "cut",
        ),
        (text(r#"{"price": 1.10}"#), r#"{"price":1.1}"#, "rewritten"),
        (
            both(large, large),
            r#"{"id":9007199254740992}"#,
            "number-rounded",
        ),
        (differing.clone(), "Found it.", "partial"),
        (differing.clone(), r#"{"id":7}"#, "partial"),
        (text("2"), "MCP error -32602: no structure", "error"),
        (
            both("It opens.", r#"{"language": "en"}"#),
            "It opens.",
            "partial",
        ),
        (text("found"), r#"{"error": "timeout"}"#, "error"),
        (text("ok"), "No tokens came.", "replaced"),
        (
            text("It is on the shelf."),
            "The request timed out",
            "replaced",
        ),
        (text("It is on the shelf."), r#"{"output": ""}"#, "empty"),
        (
            text("found"),
            r#"{"output": "found", "isError": true}"#,
            "error",
        ),
        (
            both("Done.", large),
            r#"{"id":9007199254740992}"#,
            "number-rounded partial",
        ),
        (texts(&["row", "row"]), "row", "partial"),
        (
            texts(&["step one", "step two"]),
            "step two\nstep one",
            "reordered",
        ),
        (differing, "An error occurred.", "error"),
        (both("", r#"{"done": true}"#), "[]", "empty"),
    ];
    for (sent, got, kind) in examples {
        assert_eq!(fate(&sent, &delivered(got)), kind, "{got}");
    }
}

#[test]
fn an_error_that_quotes_the_result_is_still_an_error() {
    let mut delivery = delivered("the tool failed with the response 4242");
    delivery.is_error = true;
    let mut sent = text("4242");
    assert_eq!(result::judge(&sent, &delivery).fate, ResultFate::Error);
    sent.set("isError", true);
    assert_eq!(result::judge(&sent, &delivery).fate, ResultFate::Intact);
}

#[test]
fn a_result_that_is_still_recognisable_is_changed() {
    let flags = both("Done.", r#"{"open": true, "size": 2}"#);
    let examples = [
        (
            text("The library opens at nine."),
            "THE LIBRARY OPENS AT NINE.",
        ),
        (
            text("if a:\n    go(1)\n    stop(2)"),
            "if a:\ngo(1)\nstop(2)",
        ),
        (text("10"), "100"),
        (flags, r#"Done. {"open": false, "size": 2}"#),
    ];
    for (sent, got) in examples {
        assert_eq!(
            result::judge(&sent, &delivered(got)).fate,
            ResultFate::Changed,
            "{got}"
        );
    }
}

#[test]
fn a_failure_must_show_as_one() {
    let mut sent = text("The balance is 12 EUR.");
    sent.set("isError", true);
    let bare = r#"{"isError": false, "text": "The balance is 12 EUR."}"#;
    assert_eq!(fate(&sent, &delivered(bare)), "error-unmarked");
    for got in [sent.compact().as_str(), "Error: The balance is 12 EUR."] {
        assert_eq!(fate(&sent, &delivered(got)), "intact", "{got}");
    }
}

#[test]
fn an_image_must_come_as_an_image() {
    let sent = json!({"content": [{"type": "image", "mimeType": "image/png", "data": "iVBORw0K"}]});
    let mut delivery = delivered("");
    assert_eq!(fate(&sent, &delivery), "empty");
    assert_eq!(fate(&sent, &delivered(&sent.compact())), "base64-as-text");
    delivery.attachments = vec![r#"{"image_url":"data:image/png;base64,iVBORw0K"}"#.to_owned()];
    assert_eq!(fate(&sent, &delivery), "intact");
    delivery.attachments = vec![r#"{"image_url":"data:image/png;base64,iVBO"}"#.to_owned()];
    assert_eq!(fate(&sent, &delivery), "bytes-changed");
}

#[test]
fn a_changed_argument_is_named_by_its_place() {
    let sent = json!({"a": [{"b": "x"}], "c": 1});
    let change = |received: Json| {
        let deviations = arguments::judge(&sent, &received).deviations;
        let named = deviations
            .into_iter()
            .map(|change| format!("{} {}", change.kind, change.pointer.unwrap()));
        named.reduce(|all, next| format!("{all}, {next}"))
    };
    assert_eq!(change(json!({"c": 1.0, "a": [{"b": "x"}]})), None);
    assert_eq!(
        change(json!({"a": [{}], "c": 1})).unwrap(),
        "key-dropped /a/0/b"
    );
    assert_eq!(
        change(json!({"a": [{"b": "x"}], "c": "1"})).unwrap(),
        "type-changed /c"
    );
    assert_eq!(
        change(json!({"a": [{"b": "x"}], "c": 1, "d": 2})).unwrap(),
        "key-added /d"
    );
    assert_eq!(
        change(json!({"c": "1", "d": 2})).unwrap(),
        "key-dropped /a, type-changed /c, key-added /d"
    );
}

fn offer(name: &str, description: &str, parameters: Parameters) -> Offer {
    Offer {
        namespace: None,
        name: name.to_owned(),
        description: description.to_owned(),
        parameters,
    }
}

fn changes(schema: &Json, parameters: Parameters) -> Vec<&'static str> {
    let tool = json!({"name": "t", "description": "Does it.", "inputSchema": schema});
    match definition::judge(
        &tool,
        &offer("s_t", "Does it. (From s.)", parameters),
        None,
        "s_",
    ) {
        Offering::Offered { changes, .. } => changes.iter().map(|change| change.kind).collect(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn only_what_a_schema_loses_is_reported() {
    let holding = |member: Json| json!({"type": "object", "properties": {"n": member}});
    let own = holding(json!({"type": "integer", "title": "N", "minimum": 1}));
    let against = |own: &Json, offered: &Json| changes(own, Parameters::Schema(offered.clone()));
    assert_eq!(
        against(&own, &holding(json!({"type": "integer"}))),
        ["bound-changed"]
    );

    let mut harmless = holding(json!({"type": "integer", "minimum": 1, "description": "More."}));
    harmless.set("additionalProperties", false);
    assert!(against(&own, &harmless).is_empty());

    let mut open = own.clone();
    open.set("additionalProperties", json!({"type": "string"}));
    assert!(!against(&open, &harmless).is_empty());

    let mut extended = harmless.clone();
    extended
        .get_mut("properties")
        .unwrap()
        .set("wait", json!({"type": "boolean"}));
    assert!(against(&own, &extended).is_empty());
    assert_eq!(against(&harmless, &extended), ["parameter-added"]);

    let invalid = holding(json!({"type": "text"}));
    let mut extended = invalid.clone();
    extended.put("/properties/wait", json!({"type": "boolean"}));
    extended.put("/properties/n/description", "Property n".into());
    extended.put("/required", json!([]));
    assert!(against(&invalid, &extended).is_empty());
    assert_eq!(against(&invalid, &own), ["schema-unreadable"]);

    let forbidden = holding(json!(false));
    assert_eq!(against(&forbidden, &own), ["parameter-added"]);
}

#[test]
fn closing_an_object_loses_the_members_that_it_does_not_list() {
    let closing = |own: Json| {
        let mut closed = own.clone();
        closed.set("additionalProperties", false);
        changes(&own, Parameters::Schema(closed))
    };
    let branches = json!([{"properties": {"a": {"type": "string"}}}]);
    let listed = json!({"type": "object", "properties": {"a": {}}, "anyOf": &branches});
    assert!(closing(listed).is_empty());
    assert!(!closing(json!({"type": "object", "anyOf": branches})).is_empty());
    assert!(!closing(json!({"type": "object", "required": ["a"]})).is_empty());
}

#[test]
fn the_description_of_a_schema_may_come_as_that_of_the_tool() {
    let dropping = |description: &str| {
        let own = json!({"type": "object", "description": description});
        changes(&own, Parameters::Schema(json!({"type": "object"})))
    };
    assert!(dropping("Does\nit.").is_empty());
    assert_eq!(dropping("Use lower case."), ["description-changed"]);
}

#[test]
fn a_declaration_is_searched_for_all_that_the_schema_says() {
    let schema = json!({"type": "object", "$defs": {"Unused": {"minimum": 2}}, "properties": {
        "n": {"type": "integer", "description": "How many.", "minimum": 1},
        "a-b": {"enum": ["x", "y"]}
    }});
    let against = |text: &str| changes(&schema, Parameters::Declaration(text.to_owned()));
    let whole =
        "t(args: {\n  // How many. minimum: 1\n  n?: number;\n  \"a-b\"?: \"x\" | \"y\";\n})";
    assert!(against(whole).is_empty());
    assert_eq!(against(&whole.replace("minimum: 1", "")), ["bound-changed"]);
    assert_eq!(
        against(&whole.replace("number", "unknown")),
        ["type-changed"]
    );
    assert_eq!(against("t(args: unknown)")[0], "parameter-removed");
}

#[test]
fn a_declaration_is_held_against_items_and_keywords_that_say_something() {
    let against = |member: Json, declared: &str| {
        let schema = json!({"type": "object", "properties": {"v": member}});
        changes(
            &schema,
            Parameters::Declaration(format!("t(args: {{ v?: {declared}; }})")),
        )
    };
    let texts = json!({"type": "array", "items": {"type": "string"}, "minItems": 0});
    assert!(against(texts.clone(), "Array<string>").is_empty());
    assert_eq!(against(texts, "Array<unknown>"), ["type-changed"]);
    let optional = json!({"anyOf": [{"type": "array"}, {"type": "null"}]});
    assert_eq!(against(optional, "Array<string> | null"), ["type-changed"]);
    let filled = json!({"type": "object", "minProperties": 1});
    assert_eq!(against(filled, "{}"), ["bound-changed"]);
}

#[test]
fn offers_are_paired_by_name_and_description() {
    let tool = |name: &str, description: &str| json!({"name": name, "description": description});
    let tools = [
        tool("get_item", "By its number."),
        tool("get.item", "By its name."),
        tool("a_name_that_is_too_long_for_some", ""),
        tool("shelf", "Lists."),
    ];
    let offers = [
        ("s_a_name_that_is_too_l_3fbf", ""),
        ("s_get_item", "By its name."),
        ("s_shell", "Runs a command."),
    ];
    let offers = offers.map(|(name, words)| offer(name, words, Parameters::Schema(Json::Null)));
    let paired = pairing::pair(&tools.each_ref(), &offers, "s_");
    assert_eq!(paired, [None, Some(1), Some(0), None]);
}
