//! The calls that a schema forbids.

use super::{explore, tool};
use crate::base::json::{Json, json};

fn order_tool() -> Json {
    let properties = json!({
        "count": {"type": "integer", "minimum": 1, "maximum": 5},
        "mode": {"enum": ["a"]},
        "sizes": {"type": "array", "items": {"type": "boolean"}, "minItems": 1},
        "box": {"type": "object", "properties": {"open": {"type": "boolean"}}, "required": ["open"]}
    });
    let mut listed = tool("t", "", properties);
    let schema = listed.pointer_mut("/inputSchema").unwrap();
    schema.set("additionalProperties", false);
    listed.set("enforces", json!({}));
    listed
}

/// The findings on a tool that refuses all forbidden calls but those which `slips` picks.
fn found_when(slips: fn(&Json) -> bool) -> Vec<String> {
    found_on(order_tool(), slips)
}

fn found_on(listed: Json, slips: fn(&Json) -> bool) -> Vec<String> {
    let validator = crate::schema::Validator::new(&listed["inputSchema"]).unwrap();
    let found = explore(&[listed], move |_, arguments| {
        if validator.is_valid(arguments) == Ok(true) || slips(arguments) {
            Ok("done".into())
        } else {
            Err("Invalid arguments".into())
        }
    });
    found.messages
}

#[test]
fn each_flaw_is_tried_on_each_type_and_depth() {
    type Gap = (fn(&Json) -> bool, &'static str);
    let gaps: [Gap; 12] = [
        (
            |sent| sent["count"].as_str().is_some(),
            "\"many\" as `count`",
        ),
        (|sent| sent["mode"].as_array().is_some(), "] as `mode`"),
        (
            |sent| sent.get("box").is_none(),
            "without the required `box`",
        ),
        (
            |sent| sent["box"] == json!({}),
            "without the required `box.open`",
        ),
        (|sent| sent["mode"].as_object().is_some(), "as `mode`"),
        (
            |sent| sent["sizes"][1].as_object().is_some(),
            "as `sizes[1]`",
        ),
        (
            |sent| sent["box"]["open"].as_object().is_some(),
            "as `box.open`",
        ),
        (
            |sent| sent["count"].compact().ends_with(".5"),
            ".5 as `count`",
        ),
        (|sent| sent["count"] == json!(6), "with 6 as `count`"),
        (|sent| sent["count"] == json!(0), "with 0 as `count`"),
        (|sent| sent["mode"] == json!("zq 7"), "\"zq 7\" as `mode`"),
        (
            |sent| sent.get("not_a_parameter").is_some(),
            "does not declare",
        ),
    ];
    for (slips, expected) in gaps {
        let found = found_when(slips);
        assert!(
            found.len() == 1 && found[0].contains(expected),
            "{expected}: {found:?}"
        );
    }
    assert_eq!(found_when(|_| false), [""; 0]);
}

#[test]
fn a_flaw_that_got_through_is_not_tried_again() {
    assert_eq!(found_when(|_| true).len(), 4);
}

#[test]
fn only_a_required_string_is_sent_as_null() {
    let listed = tool("t", "", json!({"note?": "string", "word": "string"}));
    let found = explore(&[listed], |_, _| Ok("done".into()));
    let mut with_null = found.sent_to("t");
    with_null.retain(|call| call.compact().contains(":null"));
    assert_eq!(with_null, [&json!({"word": null})]);
}

#[test]
fn a_list_is_made_one_item_too_long() {
    let sizes = json!({"type": "array", "items": {"type": "boolean"}, "maxItems": 2});
    let mut listed = tool("t", "", json!({"sizes": sizes}));
    listed.set("enforces", json!({}));
    let too_long = found_on(listed.clone(), |sent| sent["sizes"].items().len() == 3);
    assert!(too_long[0].contains("as `sizes`"), "{too_long:?}");
    assert_eq!(found_on(listed, |_| false), [""; 0]);
}

#[test]
fn the_rarer_keywords_are_tried() {
    type Gap = (Json, fn(&Json) -> bool);
    let gaps: [Gap; 5] = [
        (
            json!({"type": "array", "prefixItems": [{"type": "boolean"}], "items": false, "minItems": 1}),
            |sent| sent["a"].items().len() == 2,
        ),
        (
            json!({"type": "array", "items": {"type": "boolean"}, "minItems": 1, "uniqueItems": true}),
            |sent| sent["a"].items().len() == 2,
        ),
        (json!({"type": "integer", "multipleOf": 5}), |sent| {
            sent["a"].as_i64().is_some()
        }),
        (json!({"type": "integer", "exclusiveMinimum": 2}), |sent| {
            sent["a"] == json!(2)
        }),
        (json!({"type": "integer", "exclusiveMaximum": 7}), |sent| {
            sent["a"] == json!(7)
        }),
    ];
    for (schema, slips) in gaps {
        let mut listed = tool("t", "", json!({"a": &schema}));
        listed.set("enforces", json!({}));
        assert_eq!(found_on(listed.clone(), slips).len(), 1, "{schema}");
        assert_eq!(found_on(listed, |_| false), [""; 0], "{schema}");
    }
}

#[test]
fn every_parameter_gets_a_forbidden_value_whatever_its_name() {
    for name in ["age?", "limit?", "offset?", "page?"] {
        let small = json!({"type": "integer", "minimum": 0, "maximum": 9});
        let listed = tool("t", "", json!({"weight": &small, (name): &small}));
        let mut listed = super::read_only(listed);
        listed.set("enforces", json!({}));
        let found = found_on(listed, |sent| {
            let weight = sent["weight"].as_i64();
            weight.is_some_and(|weight| (0..=9).contains(&weight))
        });
        let is_named = |found: &String| found.contains(name.trim_end_matches('?'));
        assert!(found.iter().any(is_named), "{name}: {found:?}");
    }
}

#[test]
fn an_argument_that_another_requires_is_left_out() {
    let mut listed = tool("t", "", json!({"loud?": "boolean", "bold?": "boolean"}));
    let schema = listed.pointer_mut("/inputSchema").unwrap();
    schema.set("dependentRequired", json!({"loud": ["bold"]}));
    listed.set("enforces", json!({}));
    let found = found_on(listed, |sent| sent.get("bold").is_none());
    assert!(found[0].contains("without `bold` beside"), "{found:?}");
}

#[test]
fn a_quota_is_no_refusal_of_a_flaw_however_its_words_vary() {
    let listed = order_tool();
    let validator = crate::schema::Validator::new(&listed["inputSchema"]).unwrap();
    let mut refused = 0;
    let found = explore(&[listed], move |_, arguments| {
        if refused == 0 && validator.is_valid(arguments) == Ok(true) {
            return Ok("done".into());
        }
        refused += 1;
        Err(format!("No credits left (attempt {refused})"))
    });
    let is_partial = |message: &String| message.contains("tested only in part");
    assert!(
        found.messages.iter().any(is_partial),
        "{:?}",
        found.messages
    );
}

#[test]
fn a_rule_across_parameters_is_broken() {
    let [loud, bold] = ["loud", "bold"].map(|name| json!({"required": [name]}));
    for rule in [
        json!({"anyOf": [(&loud), (&bold)]}),
        json!({"oneOf": [(&loud), (&bold)]}),
        json!({"minProperties": 2}),
    ] {
        let parameters = json!({"wide": "boolean", "loud?": "boolean", "bold?": "boolean"});
        let mut listed = tool("t", "", parameters);
        let without_rule = listed["inputSchema"].clone();
        for (keyword, value) in rule.members() {
            listed.put(&format!("/inputSchema/{keyword}"), value.clone());
        }
        assert_eq!(found_on(listed.clone(), |_| false), [""; 0], "{rule}");
        listed.set("enforces", without_rule);
        let found = explore(&[listed], |_, _| Ok("done".into())).messages;
        assert!(
            found.iter().any(|one| one.contains("inputSchema forbids")),
            "{rule}: {found:?}"
        );
    }
}

#[test]
fn a_forbidden_value_breaks_only_one_rule() {
    let words =
        json!({"type": "array", "items": {"type": "string"}, "uniqueItems": true, "maxItems": 3});
    let fives = json!({"type": "integer", "minimum": 10, "maximum": 100, "multipleOf": 5});
    let digits = json!({"type": "string", "pattern": "^[0-9]+$", "minLength": 5, "maxLength": 8});
    let currency = json!({"type": "string", "enum": ["EUR", "USD"], "maxLength": 3});
    let closed = json!({"type": "object", "properties": {"on": {"type": "boolean"}}, "additionalProperties": false});
    for (schema, forgotten) in [
        (&words, "maxItems"),
        (&fives, "minimum"),
        (&fives, "maximum"),
        (&digits, "minLength"),
        (&digits, "maxLength"),
        (&digits, "pattern"),
        (&currency, "enum"),
        (&closed, "additionalProperties"),
    ] {
        let mut lax = schema.clone();
        lax.remove(forgotten);
        let mut listed = super::read_only(tool("t", "", json!({"a": schema})));
        listed.set("enforces", &tool("t", "", json!({"a": lax}))["inputSchema"]);
        let found = explore(&[listed], |_, _| Ok("done".into())).messages;
        assert!(
            found.iter().any(|one| one.contains("inputSchema forbids")),
            "{forgotten} of {schema}: {found:?}"
        );
    }
}
