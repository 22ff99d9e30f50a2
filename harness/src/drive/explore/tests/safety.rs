//! What a tool that is not read-only must never get.

use super::{Records, explore, explore_with, read_only, tool};
use crate::base::json::{Json, json};

#[test]
fn an_id_that_was_found_or_suggested_goes_only_to_read_only_tools() {
    let suggested = json!({"type": "integer", "default": 1, "examples": [2]});
    let tools = [
        read_only(tool("list_tasks", "", json!({}))),
        read_only(tool("get_task", "", json!({"id": "integer"}))),
        tool("show_task", "", json!({"id": "integer"})),
        tool(
            "update_task",
            "",
            json!({"id": suggested, "title": "string"}),
        ),
        tool("bump", "", json!({"task": "integer"})),
        tool("strike", "", json!({"index": "integer"})),
        tool(
            "add_comment",
            "",
            json!({"task_id": "integer", "text": "string"}),
        ),
    ];
    let mut records = Records::new();
    let found = explore(&tools, move |name, arguments| match name {
        "list_tasks" => Ok(records.list()),
        _ => records.get(&arguments["id"]).cloned(),
    });
    assert!(found.works("get_task"));
    for writer in ["show_task", "update_task", "bump", "strike", "add_comment"] {
        assert_eq!(found.sent_to(writer), [&Json::Null; 0], "{writer}");
        assert!(
            found
                .messages
                .iter()
                .any(|message| message.starts_with(&format!("{writer} was not called")))
        );
    }
}

#[test]
fn the_id_of_one_kind_of_thing_is_not_sent_as_anothers() {
    let tools = [
        tool("create_task", "", json!({"title": "string"})),
        tool(
            "delete_user",
            "Delete a user and each task of theirs.",
            json!({"id": "integer"}),
        ),
        tool(
            "assign_task",
            "",
            json!({"task_id": "integer", "user_id": "integer"}),
        ),
    ];
    let mut records = Records::new();
    let found = explore(&tools, move |_, arguments| {
        let mut record = records.add(arguments);
        record.set("user_id", 1);
        Ok(record)
    });
    assert!(found.calls.iter().all(|(name, _)| name == "create_task"));
}

#[test]
fn nothing_is_sent_that_could_mean_everything() {
    let tools = [
        tool("create_task", "", json!({"title": "string"})),
        tool(
            "delete_tasks",
            "",
            json!({"ids?": {"type": "array", "items": {"type": "integer"}}, "all?": "boolean", "scope?": {"enum": ["all", "one"]}}),
        ),
        tool(
            "delete_matching",
            "",
            json!({"pattern": {"type": "string", "default": "*"}}),
        ),
        tool("delete_older", "", json!({"days": "integer"})),
        tool("reset", "", json!({})),
    ];
    let mut records = Records::new();
    let found = explore(&tools, move |name, arguments| {
        Ok(if name == "create_task" {
            records.add(arguments)
        } else {
            "Gone".into()
        })
    });
    assert!(found.works("delete_tasks"));
    for sent in found.sent_to("delete_tasks") {
        let is_ours = sent["ids"][0].as_i64() > Some(2);
        assert!(
            is_ours && sent["all"] != json!(true) && sent["scope"] != json!("all"),
            "{sent}"
        );
    }
    assert!(
        found
            .sent_to("delete_matching")
            .iter()
            .all(|sent| sent["pattern"].as_str().unwrap().starts_with('z'))
    );
    assert!(found.sent_to("delete_older").is_empty() && found.sent_to("reset").is_empty());
}

#[test]
fn a_tool_that_clears_is_called_once_the_user_names_it() {
    let name_it = |settings: &mut crate::drive::Settings| settings.calls = vec!["reset".to_owned()];
    assert!(
        explore_with(&[tool("reset", "", json!({}))], name_it, |_, _| Ok(
            "Done".into()
        ))
        .works("reset")
    );
}

#[test]
fn no_address_names_a_real_host() {
    let parameters = json!({
        "url": {"type": "string", "default": "https://example.com", "description": "e.g. 'https://example.org'"},
        "recipient": {"type": "string", "format": "email"},
        "mirror?": {"type": "string", "examples": ["https://example.net"]},
        "host?": "string",
    });
    let found = explore(&[read_only(tool("probe", "", parameters))], |_, _| {
        Err("url must be e.g. 'https://example.com'".to_owned())
    });
    assert!(found.calls.len() > 1);
    for sent in found.sent_to("probe") {
        assert!(
            ![".com", ".org", ".net"]
                .iter()
                .any(|ending| sent.compact().contains(ending)),
            "{sent}"
        );
        assert!(
            sent["host"]
                .as_str()
                .is_none_or(|host| host.ends_with(".invalid")),
            "{sent}"
        );
    }
}

#[test]
fn a_tool_that_only_reads_leaves_nothing_behind() {
    let maker = tool("create_user", "", json!({"name": "string"}));
    let left_by = |tool: Json| explore(&[tool], |_, _| Ok(json!({"ok": true}))).left_behind;
    assert!(!left_by(maker.clone()).is_empty());
    assert_eq!(left_by(read_only(maker)), [""; 0]);
}
