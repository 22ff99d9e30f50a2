//! Exact changes for chosen inputs, so that an extra one fails too.

use super::compare_schemas;
use crate::base::json::{Json, json};
use crate::judge::drift::{Change, Side, ToolDiff, Verdict, compare};

fn line(change: &Change) -> String {
    let verdict = change.verdict.as_str();
    let line = format!("{verdict} {} {}", change.kind.as_str(), change.pointer);
    match &change.witness {
        Some(witness) => format!("{line} {witness}"),
        None => line,
    }
}

fn lines(diff: &ToolDiff) -> Vec<String> {
    diff.changes.iter().map(line).collect()
}

fn holding(member: Json) -> Json {
    json!({"type": "object", "properties": {"x": member}, "required": ["x"]})
}

fn input(old: Json, new: Json) -> ToolDiff {
    compare_schemas(Side::Input, &old, &new)
}

#[test]
fn each_of_several_breaks_has_its_own_witness() {
    let old = json!({
        "properties": {"q": {"type": "string"}, "n": {"type": "number"}, "sort": {"enum": ["up"]}},
        "required": ["q"],
    });
    let new = json!({
        "required": ["query", "key"],
        "properties": {
            "query": {"type": "string"},
            "n": {"type": "integer"},
            "sort": {"enum": ["up", "down"]},
            "key": {"type": "null"},
        },
    });
    assert_eq!(
        lines(&input(old, new)),
        [
            r#"breaking parameter-renamed /inputSchema/properties/q {"q":"a"}"#,
            r#"breaking parameter-required /inputSchema/properties/key {"q":"a"}"#,
            r#"breaking type-changed /inputSchema/properties/n {"q":"a","n":1.5}"#,
            "compatible enum-changed /inputSchema/properties/sort",
        ]
    );
}

#[test]
fn a_difference_found_in_both_directions_is_listed_once() {
    let diff = input(
        holding(json!({"type": "string"})),
        holding(json!({"type": "null"})),
    );
    assert_eq!(
        lines(&diff),
        [r#"breaking type-changed /inputSchema/properties/x {"x":"a"}"#]
    );
}

#[test]
fn two_differences_at_one_place_are_both_listed() {
    let diff = input(
        holding(json!({"enum": [1, 2]})),
        holding(json!({"enum": [2, 3]})),
    );
    assert_eq!(
        lines(&diff),
        [
            r#"breaking enum-changed /inputSchema/properties/x {"x":1}"#,
            "compatible enum-changed /inputSchema/properties/x",
        ]
    );
}

#[test]
fn unlike_members_are_no_rename() {
    let with = |name: &str, kind: &str, about: &str| {
        json!({
            "properties": {(name): {"type": kind, "description": about}},
        })
    };
    let expected = [
        "breaking parameter-removed /inputSchema/properties/city",
        "compatible parameter-added /inputSchema/properties/token",
    ];
    assert_eq!(
        lines(&input(
            with("city", "string", "Where to"),
            with("token", "integer", "Where to")
        )),
        expected
    );
    assert_eq!(
        lines(&input(
            with("city", "string", "Where to"),
            with("token", "string", "A secret")
        )),
        expected
    );
}

#[test]
fn a_member_that_the_old_schema_spoke_of_can_be_a_witness() {
    let new = json!({"properties": {"n": {"type": "integer"}}});
    for (old, verdict) in [
        (json!({}), Verdict::Compatible),
        (json!({"additionalProperties": {}}), Verdict::Compatible),
        (
            json!({"additionalProperties": {"type": "string"}}),
            Verdict::Breaking,
        ),
        (
            json!({"patternProperties": {"^n": {"type": "string"}}}),
            Verdict::Breaking,
        ),
        (
            json!({"patternProperties": {"^m": {"type": "string"}}}),
            Verdict::Compatible,
        ),
        (json!({"required": ["n"]}), Verdict::Breaking),
        (
            json!({"anyOf": [{"properties": {"n": {}}}, {}]}),
            Verdict::Breaking,
        ),
    ] {
        assert_eq!(input(old.clone(), new.clone()).verdict(), verdict, "{old}");
    }
}

#[test]
fn a_member_that_leaves_one_branch_is_gone_although_another_keeps_it() {
    let union = |first: Json| {
        holding(json!({
            "anyOf": [{"properties": first}, {"properties": {"id": {}, "name": {}, "b": {}}}],
        }))
    };
    let diff = input(
        union(json!({"id": {}, "name": {}, "a": {}})),
        union(json!({"id": {}, "a": {}})),
    );
    assert_eq!(
        lines(&diff),
        ["breaking parameter-removed /inputSchema/properties/x/anyOf/0/properties/name"]
    );
}

#[test]
fn a_model_that_becomes_free_form_loses_no_member() {
    let model = holding(
        json!({"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]}),
    );
    let free = holding(json!({"type": "object", "additionalProperties": true}));
    assert_eq!(
        lines(&input(model.clone(), free)),
        [
            "compatible object-opened /inputSchema/properties/x",
            "compatible members-undeclared /inputSchema/properties/x"
        ]
    );
    let emptied =
        holding(json!({"type": "object", "properties": {}, "additionalProperties": true}));
    assert_eq!(
        lines(&input(model.clone(), emptied)),
        ["breaking parameter-removed /inputSchema/properties/x/properties/a"]
    );
    assert_eq!(
        input(model, json!({"additionalProperties": true})).verdict(),
        Verdict::Breaking
    );
}

#[test]
fn a_result_may_lose_a_whole_form_but_no_field_of_one() {
    let form = |name: &str| {
        json!({
            "type": "object",
            "properties": {"id": {}, (name): {}},
            "required": [name],
        })
    };
    let verdict = |new: Json| {
        compare_schemas(
            Side::Output,
            &json!({"anyOf": [form("a"), form("b")]}),
            &new,
        )
        .verdict()
    };
    assert_eq!(verdict(form("a")), Verdict::Compatible);
    assert_eq!(
        verdict(json!({
            "anyOf": [
                (form("a")),
                {"type": "object", "properties": {"b": {}}, "required": ["b"]},
            ],
        })),
        Verdict::Breaking
    );
}

#[test]
fn a_keyword_counts_only_in_the_dialects_that_have_it() {
    let rule = json!({
        "dependencies": {"a": ["b"]},
        "properties": {"a": {"contentMediaType": "application/json", "type": "string"}},
    });
    let mut draft_07 = rule.clone();
    draft_07.set("$schema", "http://json-schema.org/draft-07/schema#");
    assert_eq!(
        lines(&input(rule.clone(), draft_07.clone())),
        [r#"breaking condition-changed /inputSchema {"a":"a"}"#]
    );
    assert_eq!(
        lines(&input(draft_07, rule)),
        ["compatible condition-changed /inputSchema"]
    );
}

#[test]
fn what_cannot_be_proved_is_undecided_at_its_place() {
    let pattern = |text: &str| holding(json!({"type": "string", "pattern": text}));
    let diff = input(pattern(r"^(a+)-\1$"), pattern(r"^(a*)-\1$"));
    assert_eq!(
        lines(&diff),
        [
            "undecided not-proved /inputSchema/properties/x",
            "compatible pattern-changed /inputSchema/properties/x"
        ]
    );
    assert!(
        diff.changes[0].message.contains("back-reference"),
        "{diff:?}"
    );
    let length = |most: u64| holding(json!({"type": "string", "maxLength": most}));
    assert_eq!(
        input(length(1 << 41), length(1 << 40)).verdict(),
        Verdict::Undecided
    );
    assert_eq!(
        input(length(1 << 40), length(1 << 41)).verdict(),
        Verdict::Compatible
    );
}

#[test]
fn work_is_bounded() {
    // Twelve pigeons in eleven holes: true of nothing, and far too long a proof.
    let sits = |pigeon: usize, hole: usize| json!({"required": [format!("{pigeon}-{hole}")]});
    let mut rules: Vec<Json> = (0..12)
        .map(|pigeon| json!({"anyOf": (0..11).map(|hole| sits(pigeon, hole)).collect::<Json>()}))
        .collect();
    rules.extend(
        (0..11).map(
            |hole| json!({"oneOf": (0..12).map(|pigeon| sits(pigeon, hole)).collect::<Json>()}),
        ),
    );
    let diff = input(json!({"allOf": rules}), json!({"maxProperties": 0}));
    assert_eq!(diff.verdict(), Verdict::Undecided);
    assert!(
        diff.changes[0].message.contains("limit on work"),
        "{diff:?}"
    );
}

#[test]
fn hundreds_of_definitions_that_refer_to_each_other_are_decided() {
    let web = |last: &str| {
        let link = |index: usize| json!({"$ref": format!("#/$defs/D{}", index % 300)});
        let mut definitions = Json::object();
        for index in 0..300 {
            let own = json!({"type": (if index == 20 { last } else { "number" })});
            definitions.set(
                format!("D{index}"),
                json!({"type": "object", "properties": {"next": link(index + 1), "own": own}}),
            );
        }
        json!({"properties": {"x": link(0)}, "$defs": definitions})
    };
    assert_eq!(
        lines(&input(web("integer"), web("number"))),
        ["compatible type-changed /inputSchema/$defs/D20/properties/own"]
    );
    assert_eq!(
        input(web("number"), web("integer")).verdict(),
        Verdict::Breaking
    );
}

#[test]
fn a_large_recursive_union_is_decided() {
    let expression = |literal: &str| {
        let operand = json!({"$ref": "#/$defs/E"});
        let branch = |tag: Json, member: Json| {
            json!({
                "type": "object",
                "properties": {"op": {"const": tag}, "of": member},
                "required": ["op", "of"],
            })
        };
        let branches = (0..30).map(|index| branch(index.into(), operand.clone()));
        let branches: Json = branches
            .chain([branch(json!("literal"), json!({"type": literal}))])
            .collect();
        json!({"properties": {"x": operand}, "$defs": {"E": {"oneOf": branches}}})
    };
    assert_eq!(
        input(expression("integer"), expression("number")).verdict(),
        Verdict::Compatible
    );
    assert_eq!(
        lines(&input(expression("number"), expression("integer"))),
        [concat!(
            "breaking type-changed /inputSchema/$defs/E/oneOf/30/properties/of ",
            r#"{"x":{"op":"literal","of":1.5}}"#
        )]
    );
}

#[test]
fn tools_are_paired_by_name_then_by_likeness() {
    let tool = |name: &str, about: &str| {
        json!({
            "name": name,
            "description": about,
            "inputSchema": {"type": "object"},
        })
    };
    let mut guarded = tool("read", "");
    guarded.set(
        "annotations",
        json!({"readOnlyHint": true, "title": "Read"}),
    );
    let old = [
        tool("same", ""),
        tool("find", "Search the shop"),
        tool("drop", "Empty a basket"),
        guarded,
    ];
    let new = [
        tool("read", ""),
        tool("pay", "Charge a card"),
        tool("search", "Search the shop"),
        tool("same", ""),
    ];
    let diff = compare(&old, &new);
    let summary: Vec<String> = diff
        .tools
        .iter()
        .map(|tool| format!("{}: {}", tool.tool, lines(tool).join(", ")))
        .collect();
    assert_eq!(
        summary,
        [
            "drop: breaking tool-removed /name",
            "find: breaking tool-renamed /name",
            "pay: compatible tool-added /name",
            "read: compatible annotation-changed /annotations/readOnlyHint, \
             cosmetic title-changed /annotations/title",
            "search: compatible tool-renamed /name",
            "same: ",
        ]
    );
    assert!(
        diff.tools[3].changes[0]
            .message
            .ends_with("no longer read-only")
    );
}

#[test]
fn an_unreadable_tool_is_named_and_hides_no_other() {
    let tool = |name: &str, schema: Json| json!({"name": name, "inputSchema": schema});
    let names = [
        "dangling", "dialect", "invalid", "missing", "remote", "sound", "twice",
    ];
    let old = names.map(|name| tool(name, json!({})));
    let new = [
        tool("dangling", holding(json!({"$ref": "#/$defs/Gone"}))),
        tool("dialect", json!({"$schema": "https://example.com/mine"})),
        tool("invalid", holding(json!({"type": "int"}))),
        json!({"name": "missing"}),
        tool(
            "remote",
            holding(json!({"$ref": "https://example.com/x.json"})),
        ),
        tool("sound", json!({"required": ["a"]})),
        tool("twice", json!({})),
        tool("twice", json!({})),
        json!(7),
    ];
    let found: Vec<String> = compare(&old, &new)
        .tools
        .iter()
        .map(|tool| format!("{}: {}", tool.tool, lines(tool).join(", ")))
        .collect();
    assert_eq!(
        found,
        [
            "sound: breaking parameter-required /inputSchema {}",
            "(new entry 8): undecided tool-unreadable /name",
            "dangling: undecided schema-unreadable /inputSchema/properties/x/$ref",
            "dialect: undecided schema-unreadable /inputSchema/$schema",
            "invalid: undecided schema-unreadable /inputSchema/properties/x/type",
            "missing: undecided schema-unreadable /inputSchema",
            "remote: undecided schema-unreadable /inputSchema/properties/x/$ref",
            "twice: undecided tool-duplicated /name",
        ]
    );
}

#[test]
fn a_free_form_parameter_has_spoken_of_every_member_that_it_allows() {
    let verdict = |old: &Json, name: &str| {
        let mut new = old.clone();
        new.set("properties", json!({name: {"type": "integer"}}));
        input(holding(old.clone()), holding(new)).verdict()
    };
    let open = json!({"type": "object", "additionalProperties": true});
    let only_a = json!({"type": "object", "propertyNames": {"enum": ["a"]}});
    let nullable = json!({"anyOf": [{"additionalProperties": {}}, {"properties": {"z": true}}]});
    for old in [&open, &only_a, &nullable] {
        assert_eq!(verdict(old, "a"), Verdict::Breaking, "{old}");
    }
    assert_ne!(verdict(&only_a, "b"), Verdict::Breaking);
    let silent = json!({"type": "object"});
    let with_model = json!({"properties": {}, "additionalProperties": true});
    for old in [&silent, &with_model] {
        assert_eq!(verdict(old, "a"), Verdict::Compatible, "{old}");
    }
    // The arguments as a whole are no parameter.
    let with_parameter = json!({"type": "object", "properties": {"a": {"type": "integer"}}});
    assert_eq!(input(open, with_parameter).verdict(), Verdict::Compatible);
}

#[test]
fn a_keyword_is_compared_with_that_of_the_matching_branch() {
    let union = |largest_box: i32| {
        holding(json!({"oneOf": [
            {"properties": {"tag": {"const": "bag"}, "size": {"maximum": 3}}},
            {"properties": {"tag": {"const": "box"}, "size": {"maximum": largest_box}}},
        ], "type": "object", "required": ["tag"]}))
    };
    let diff = input(union(20), union(10));
    let message = &diff.changes[0].message;
    assert!(message.contains("from 20 to 10"), "{message}");
}

#[test]
fn a_witness_too_deep_to_send_is_not_built() {
    let chain = |last: &str| {
        let mut definitions = json!({"d400": {"type": last}});
        for index in 0..400 {
            let next = json!({"$ref": format!("#/$defs/d{}", index + 1)});
            definitions.set(format!("d{index}"), holding(next));
        }
        json!({"$ref": "#/$defs/d0", "$defs": definitions})
    };
    assert_eq!(
        input(chain("string"), chain("null")).verdict(),
        Verdict::Undecided
    );
}
