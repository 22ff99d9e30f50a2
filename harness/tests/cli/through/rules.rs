//! Each rule passes with a faithful client, and is tripped by one with the fault.

use super::setting::{ON_SAVED_LIST, folder, on_list, on_server, recipe, tool, tools};
use crate::support::Output;
use serde_json::{Value, json};

fn counter() -> Value {
    let mut counter = tool("count");
    counter["inputSchema"]["properties"]["n"] = json!({"type": "integer", "format": "int64"});
    counter["outputSchema"] = json!({"type": "object", "properties": {"sum": {"type": "integer"}}});
    counter
}

fn with_counter() -> Value {
    json!({"tools": [tool("first"), counter(), tool("last")]})
}

#[test]
fn a_faithful_client_passes_every_rule_in_each_model_api() {
    for api in ["chat", "responses", "messages", "gemini"] {
        let mut recipe = recipe("");
        recipe["env"]["API"] = api.into();
        let output = folder(&recipe, &with_counter()).run(ON_SAVED_LIST).exits(0);
        assert_eq!(output.cases("passed").len(), 6, "{api}: {}", output.stdout);
        let call =
            json!({"replayed": false, "arguments": "intact", "result": "intact", "changes": []});
        assert_eq!(
            *output.seen("count"),
            json!({
                "tool": "count", "verdict": "works", "effect": null, "offered": true,
                "name": "tested_count", "schema": "json-schema", "changes": [], "calls": [call]
            })
        );
    }
}

#[test]
fn deferred_tools_are_searched_for() {
    let mut recipe = recipe("defers");
    recipe["env"]["API"] = "messages".into();
    recipe["tools"] = "search".into();
    let many: Vec<Value> = (0..34).map(|number| tool(&format!("t{number}"))).collect();
    let output = folder(&recipe, &json!({"tools": many}))
        .run(ON_SAVED_LIST)
        .exits(0);
    assert_eq!(output.cases("passed").len(), 6);
}

#[test]
fn the_tools_that_cost_the_list_are_named() {
    let list = tools(&["a", "b", "odd", "c", "d", "e", "odd_too"]);
    let output = on_list("strict", &list)
        .exits(1)
        .says("this list will not do");
    assert_eq!(output.found("server"), ["odd culprit", "odd_too culprit"]);
    assert_eq!(output.cases("skipped").len(), 5);
    assert_eq!(
        output.report["through"][0]["culprits"],
        json!(["odd", "odd_too"])
    );
    assert_eq!(output.seen("a")["effect"], "server");
}

#[test]
fn a_name_that_comes_twice_can_be_the_culprit() {
    let output = on_list("one-name-each", &tools(&["a", "b", "c", "a"])).exits(1);
    assert_eq!(output.found("server"), ["a culprit"]);
}

#[test]
fn a_list_that_is_lost_as_a_whole_blames_no_tool() {
    let output = on_list("few", &tools(&["a", "b", "c"])).exits(1);
    assert_eq!(output.found("server"), ["- whole-list"]);
    assert!(!output.stdout.contains("Change the tool that is named"));
}

#[test]
fn a_server_of_another_era_is_lost() {
    let mut script = tools(&["a"]);
    script["protocols"] = json!(["2026-07-28"]);
    let output = on_server(&folder(&recipe(""), &script), "--no-builtin").exits(1);
    assert_eq!(output.found("server"), ["- revision"]);
}

#[test]
fn a_dropped_tool_fails_even_if_it_is_the_only_one() {
    for names in [&["a", "odd"][..], &["odd"]] {
        let output = on_list("drops", &tools(names)).exits(1);
        assert_eq!(output.cases("failed"), ["through/fake/tools"]);
        assert_eq!(output.found("tools"), ["odd dropped"]);
    }
}

#[test]
fn the_list_is_offered_in_the_servers_own_pages() {
    let mut script = tools(&["a", "b", "c"]);
    script["page_size"] = 2.into();
    on_server(&folder(&recipe(""), &script), "--no-builtin").exits(0);
    let output = on_server(&folder(&recipe("one-page"), &script), "--no-builtin").exits(1);
    assert_eq!(output.found("tools"), ["c unread-page"]);
}

#[test]
fn an_empty_first_page_hides_the_tools_from_a_client_that_reads_no_other() {
    let mut script = tools(&["a", "b"]);
    script["faults"] = json!(["empty-first-page"]);
    let output = on_server(&folder(&recipe(""), &script), "--no-builtin").exits(0);
    assert_eq!(output.seen("a")["verdict"], "works");

    let output = on_server(&folder(&recipe("one-page"), &script), "--no-builtin").exits(1);
    assert_eq!(output.cases("failed"), ["through/fake/tools"]);
    assert_eq!(output.found("tools"), ["a unread-page", "b unread-page"]);
}

#[test]
fn tools_that_the_model_may_not_call_are_not_offered() {
    for api in ["chat", "responses", "messages", "gemini"] {
        let with = |quirks: &str| {
            let mut recipe = recipe(quirks);
            recipe["env"]["API"] = api.into();
            folder(&recipe, &tools(&["a"])).run(ON_SAVED_LIST)
        };
        let output = with("plans-first").exits(0);
        assert_eq!(output.cases("passed").len(), 6, "{api}: {}", output.stdout);
        let output = with("plans-first only-plans").exits(1);
        assert_eq!(output.found("server"), ["- never-offers"], "{api}");
    }
}

fn with_late_tools(quirks: &str) -> Output {
    let mut script = tools(&["unlock"]);
    script["protocols"] = json!(["2025-11-25"]);
    script["after"] = json!({"unlock": tools(&["unlock", "late", "odd"])});
    let cases = "cases: [{id: my/call, steps: [{call: unlock}]}]";
    let folder = folder(&recipe(quirks), &script).with("cases.yaml", cases);
    on_server(&folder, "--no-builtin --cases cases.yaml")
}

#[test]
fn tools_that_come_with_list_changed_must_reach_the_model() {
    let output = with_late_tools("").exits(0);
    assert_eq!(output.seen("late")["calls"][0]["result"], "intact");

    let output = with_late_tools("lists-once").exits(1);
    assert_eq!(
        output.found("tools"),
        ["late change-ignored", "odd change-ignored"]
    );
    assert_eq!(output.seen("unlock")["verdict"], "works");
    assert_eq!(
        output.report["clients"][0]["broken"],
        json!(["late", "odd"])
    );
}

#[test]
fn a_late_tool_can_be_lost_in_other_ways() {
    let output = with_late_tools("drops").exits(1);
    assert_eq!(output.found("tools"), ["odd dropped"]);
    let output = with_late_tools("dies-on-change").exits(1);
    assert_eq!(output.found("tools")[0], "late client-stops");
}

#[test]
fn a_client_that_cannot_be_shown_the_late_tools_is_not_said_to_work() {
    let output = with_late_tools("starts-once").exits(1);
    assert_eq!(output.cases("errored"), ["through/fake/server"]);
    assert_eq!(output.report["clients"][0]["verdict"], "not judged");
}

#[test]
fn a_call_that_is_sent_twice_warns_and_a_stale_result_fails() {
    let output = on_list("calls-twice", &tools(&["a"])).exits(0);
    assert_eq!(output.found("arguments"), ["a repeated"]);
    let output = on_list("caches", &tools(&["a", "b"]))
        .exits(1)
        .says("that of a call to a");
    assert_eq!(output.found("results"), ["b mixed-up"]);
}

#[test]
fn each_request_must_offer_the_tools_as_the_first_does() {
    let output = on_list("withdraws", &tools(&["a", "b"])).exits(1);
    assert_eq!(output.found("tools"), ["b withdrawn"]);
    let output = on_list("forgets-descriptions", &tools(&["a", "b"])).exits(0);
    assert_eq!(output.found("definitions"), ["b description-changed"]);
}

#[test]
fn generated_values_show_each_careless_change() {
    let mut fussy = tool("a");
    fussy["inputSchema"]["$defs"] = json!({"Id": {"type": "integer", "format": "int64"}});
    fussy["inputSchema"]["properties"] = json!({
        "id": {"allOf": [{"$ref": "#/$defs/Id"}]},
        "count": {"type": "integer"},
        "list": {"type": "array", "items": {"type": "integer"}, "uniqueItems": true},
        "maybe": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
        "share": {"type": "number"},
        "text": {"type": "string"}
    });
    let list = json!({"tools": [fussy]});
    assert_eq!(on_list("", &list).exits(0).seen("a")["verdict"], "works");
    let output = on_list("tidies", &list).exits(0);
    let changes = output.seen("a")["calls"][1]["changes"].as_array().unwrap();
    let mut places: Vec<&str> = changes
        .iter()
        .filter_map(|change| change["pointer"].as_str())
        .collect();
    places.sort_unstable();
    assert_eq!(places, ["/id", "/list", "/maybe", "/share", "/text"]);
}

#[test]
fn a_generated_result_shows_rounding() {
    let mut wide = counter();
    wide["outputSchema"]["properties"]["sum"]["format"] = "int64".into();
    let output = on_list("rounds", &json!({"tools": [wide]})).exits(0);
    assert_eq!(output.found("results"), ["count number-rounded"]);
}

#[test]
fn a_call_shows_which_tools_share_a_shortened_name() {
    let output = on_list("shortens", &tools(&["ping", "ping2"]))
        .exits(1)
        .says("shares the name `tested_ping` with `ping`");
    assert_eq!(output.found("tools"), ["ping2 name-collision"]);
}

#[test]
fn colliding_names_lose_one_tool_and_misroute_the_other() {
    let output = on_list("renames", &tools(&["get.item", "get_item", "put.item"])).exits(1);
    // The fake shows the first of the two, and calls the last.
    assert_eq!(output.found("tools").len(), 1);
    assert!(output.found("tools")[0].ends_with(" name-collision"));
    assert_eq!(output.seen("put.item")["name"], "tested_put_item");
    assert_eq!(output.seen("put.item")["verdict"], "degraded");

    let output = on_list("renames", &tools(&["get_item", "get.item"])).exits(1);
    assert_eq!(output.found("calls"), ["get_item misrouted"]);
}

#[test]
fn a_changed_definition_warns() {
    let output = on_list("simplifies", &json!({"tools": [counter()]})).exits(0);
    assert_eq!(output.cases("warned"), ["through/fake/definitions"]);
    let found = output.found("definitions");
    assert_eq!(
        found[..2],
        ["count description-changed", "count type-changed"]
    );
}

#[test]
fn a_refused_call_fails_and_a_rounded_argument_warns() {
    let output = on_list("refuses", &with_counter())
        .exits(1)
        .says("n is not allowed");
    assert_eq!(output.found("calls"), ["count refused"]);
    assert_eq!(output.seen("count")["calls"][0]["result"], "not-seen");

    let output = on_list("rounds", &with_counter())
        .exits(0)
        .says("9007199254740992");
    assert_eq!(output.found("arguments"), ["count number-rounded"]);
}

#[test]
fn a_tool_without_valid_arguments_is_no_pass() {
    let mut closed = tool("closed");
    closed["inputSchema"]["not"] = json!({});
    let output = on_list("", &json!({"tools": [tool("a"), closed]})).exits(1);
    assert_eq!(output.cases("errored"), ["through/fake/calls"]);
    assert_eq!(output.seen("closed")["verdict"], "not judged");
}

#[test]
fn a_result_is_made_for_any_output_schema_that_allows_one() {
    let giving = |schema: Value| {
        let mut tool = tool("a");
        tool["outputSchema"] = schema;
        on_list("", &json!({"tools": [tool]}))
    };
    let list =
        json!({"type": "array", "items": {"$ref": "#/$defs/N"}, "$defs": {"N": {"const": 7}}});
    assert_eq!(giving(list).exits(0).seen("a")["verdict"], "works");
    let output = giving(json!({"$ref": "#/nowhere"}))
        .exits(1)
        .says("no result could be made");
    assert_eq!(output.seen("a")["verdict"], "not judged");
}

#[test]
fn a_result_that_fails_is_blamed_alone() {
    let output = on_list("fails-on-structure", &with_counter()).exits(1);
    assert_eq!(output.found("results"), ["count error"]);
    let output = on_list("dies-on-structure", &with_counter())
        .exits(1)
        .says("exit status 3");
    assert_eq!(output.found("results"), ["count client-stops"]);
    assert_eq!(output.seen("last")["verdict"], "works");
}

#[test]
fn a_limit_on_turns_is_no_fault_of_a_tool() {
    let output = on_list("two-turns", &tools(&["a", "b", "c", "d", "e"])).exits(0);
    assert_eq!(output.seen("e")["calls"][0]["result"], "intact");
}

fn replaying(quirks: &str, options: &str) -> Output {
    let mut script = tools(&["bare", "long", "uncalled"]);
    script["results"] = json!({
        "bare": {"content": [], "structuredContent": {"answer": 42}},
        "long": {"content": [{"type": "text", "text": "A long line. ".repeat(1000)}]}
    });
    let cases = "cases: [{id: my/calls, steps: [{call: bare}, {call: long, arguments: {q: x}}]}]";
    on_server(
        &folder(&recipe(quirks), &script).with("cases.yaml", cases),
        options,
    )
    .exits(0)
}

#[test]
fn real_results_are_replayed_and_no_other_tool_is_called() {
    for options in [
        "--no-builtin --cases cases.yaml",
        "through/ --call bare --call long",
    ] {
        let output = replaying("text-only", options);
        assert_eq!(output.found("results"), ["bare empty", "long cut"]);
        assert_eq!(output.seen("bare")["calls"][1]["replayed"], true);
        assert_eq!(output.report["not_tested"]["tools"], json!(["uncalled"]));
    }
    let output = replaying("", "--no-builtin --cases cases.yaml");
    assert_eq!(output.status("through/fake/results"), "passed");
    assert_eq!(output.seen("long")["calls"][1]["result"], "intact");
}

#[test]
fn the_run_replaces_the_prediction_in_the_table() {
    let mut recipe = recipe("");
    recipe["name"] = "openai".into();
    let folder = folder(&recipe, &tools(&["files.read"]));
    let output = folder
        .run("--profile openai --through fake.json --tools server.json")
        .says("ran 1.2.3")
        .says("What the real model API would refuse cannot be seen");
    let [column] = &output.report["clients"].as_array().unwrap()[..] else {
        panic!("{}", output.report["clients"]);
    };
    let facts = ["verdict", "predicted", "version"].map(|key| column[key].as_str().unwrap());
    assert_eq!(facts, ["works", "broken", "1.2.3"]);
}

#[test]
fn a_baseline_covers_one_client_and_holds_without_it() {
    let folder = folder(&recipe("drops"), &tools(&["a", "odd"]));
    let mut other = recipe("drops");
    other["name"] = "other".into();
    folder.write("other.json", other.to_string());
    let run = |options: &str| {
        folder.run(&format!(
            "--baseline known.yaml --tools server.json {options}"
        ))
    };
    run("--through fake.json --update-baseline");
    run("--through fake.json").exits(0);
    run("--through fake.json --through other.json --save-failures saved").exits(1);
    run("").exits(0);
    folder
        .conform("explain through/fake/tools")
        .exits(0)
        .says("offered each tool");
}

#[test]
fn the_page_names_the_tools_that_cost_the_list() {
    let folder = folder(&recipe("strict"), &tools(&["a", "odd"]));
    folder.run(&format!("--html r.html {ON_SAVED_LIST}"));
    let page = folder.read("r.html");
    let (_, part) = page.split_once("<h2>Real clients</h2>").unwrap();
    assert!(part.contains("lost every tool, because of odd"), "{part}");
}
