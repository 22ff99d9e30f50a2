//! Tools that work only with the right arguments.

use super::{Records, explore, explore_with, read_only, tool};
use crate::base::json::{Json, json};
use std::collections::HashMap;
use std::time::Duration;

fn task_tools() -> [Json; 4] {
    [
        tool("add_task", "", json!({"title": "string"})),
        tool("list_tasks", "", json!({})),
        tool("get_task", "", json!({"id": "integer"})),
        tool("delete_task", "", json!({"task_id": "integer"})),
    ]
}

#[test]
fn an_id_is_learned_however_it_is_told_and_all_is_removed_again() {
    let ways: [fn(Json) -> Json; 4] = [
        |record| json!({"task": record}),
        |record| record.compact().into(),
        |record| format!("Added task #{} for 2 people.", record["id"]).into(),
        |_| "Saved.".into(),
    ];
    for (index, tell) in ways.into_iter().enumerate() {
        let mut records = Records::new();
        let found = explore(&task_tools(), move |name, arguments| match name {
            "add_task" => Ok(tell(records.add(arguments))),
            "list_tasks" => Ok(records.list()),
            "get_task" => records.get(&arguments["id"]).cloned(),
            _ => records.remove(&arguments["task_id"]),
        });
        assert!(
            found.works("get_task") && found.works("delete_task"),
            "{index}"
        );
        assert_eq!(found.messages, [""; 0], "{index}");
        assert_eq!(found.left_behind, [""; 0], "{index}");
    }
}

#[test]
fn a_value_that_is_corrupt_only_when_read_names_both_tools() {
    let mut records = Records::new();
    let found = explore(&task_tools()[..3], move |name, arguments| match name {
        "add_task" => {
            let title = arguments["title"].as_str().unwrap().replace("$$", "$");
            Ok(json!({"id": &records.add(&json!({"title": title}))["id"]}))
        }
        "list_tasks" => Ok(json!({"count": (records.all.len())})),
        _ => records.get(&arguments["id"]).cloned(),
    });
    let [message] = &found.messages[..] else {
        panic!("{:?}", found.messages)
    };
    assert!(
        message.starts_with("a value sent to add_task as `title`, and read through get_task,")
            && message.contains('$')
    );
    assert!(found.left_behind.contains(&"task 3".to_owned()));
}

#[test]
fn a_refusal_tells_the_extension_the_folder_and_the_value() {
    let tools = [tool(
        "make_sheet",
        "",
        json!({"path": "string", "layout": "string"}),
    )];
    let found = explore(&tools, |_, arguments| {
        let path = arguments["path"].as_str().unwrap();
        if !path.ends_with(".ods") {
            Err(format!("'{path}' is no sheet (.ods)"))
        } else if !path.starts_with('/') {
            Err("path must be absolute".to_owned())
        } else if arguments["layout"] != json!("wide") {
            Err("layout must be one of: wide, tall".to_owned())
        } else {
            Ok("Made".into())
        }
    });
    assert!(found.works("make_sheet"));
}

#[test]
fn sql_is_about_a_table_of_its_own_and_knows_a_dialect_with_escapes() {
    for has_escapes in [false, true] {
        let mut tables: HashMap<String, Vec<String>> = HashMap::new();
        let found = explore(
            &[tool("run", "", json!({"sql": "string"}))],
            move |_, arguments| {
                let sql = arguments["sql"].as_str().unwrap();
                let words: Vec<&str> = sql.split(' ').collect();
                let literal = sql.split('\'').nth(1).unwrap_or_default();
                let literal = if has_escapes {
                    literal.replace(r"\\", r"\")
                } else {
                    literal.to_owned()
                };
                match words[..] {
                    ["CREATE", "TABLE", name, ..] => {
                        drop(tables.insert(name.to_owned(), Vec::new()))
                    }
                    ["DROP", "TABLE", name] => drop(tables.remove(name).ok_or("no such table")?),
                    ["INSERT", "INTO", name, ..] => {
                        tables.get_mut(name).ok_or("no such table")?.push(literal)
                    }
                    ["SELECT", "v", "FROM", name] => {
                        return Ok(
                            json!({"rows": (tables.get(name).ok_or("no such table")?.clone())}),
                        );
                    }
                    ["SELECT", "7000", ..] => {
                        return Ok(json!({"rows": [(7000 + literal.len())]}).compact().into());
                    }
                    _ => return Ok(json!({"rows": [literal]})),
                }
                Ok("Done".into())
            },
        );
        assert!(found.tools["run"].compared.has_backslash);
        assert_eq!(found.messages, [""; 0], "{has_escapes}");
        assert_eq!(found.left_behind, [""; 0]);
    }
}

#[test]
fn each_action_of_one_tool_is_used_as_a_tool_would_be() {
    let actions = json!({"enum": ["create", "list", "delete", "clear"]});
    let tools = [tool(
        "manage_tasks",
        "",
        json!({"action": actions, "id?": "integer", "title?": "string"}),
    )];
    let mut records = Records::new();
    let found = explore(&tools, move |_, arguments| {
        match arguments["action"].as_str().unwrap() {
            "create" => Ok(records.add(&json!({"title": &arguments["title"]}))),
            "list" => Ok(records.list()),
            "delete" => Ok("Gone".into()),
            _ => Err("cleared".to_owned()),
        }
    });
    assert_eq!(
        found.messages,
        ["manage_tasks still shows an item that manage_tasks has removed"]
    );
    assert!(
        found
            .sent_to("manage_tasks")
            .iter()
            .all(|sent| sent["action"] != json!("clear"))
    );
}

#[test]
fn base_arguments_reach_a_tool_that_needs_something_of_the_users() {
    let tools = [
        tool(
            "log_time",
            "",
            json!({"project_id": "integer", "hours": "integer"}),
        ),
        read_only(tool("ping", "", json!({}))),
    ];
    let give = |settings: &mut crate::drive::Settings| {
        settings.arguments = vec![("*".to_owned(), json!({"project_id": 7}))]
    };
    let found = explore_with(&tools, give, |_, _| Ok("Done".into()));
    assert!(found.works("log_time"));
    assert!(
        found
            .sent_to("log_time")
            .iter()
            .all(|sent| sent["project_id"] == json!(7))
    );
    assert_eq!(found.sent_to("ping")[0], &json!({}));
}

#[test]
fn all_that_time_did_not_allow_is_one_finding() {
    let found = explore_with(
        &task_tools(),
        |settings| settings.call_time = Duration::ZERO,
        |_, _| Ok("Done".into()),
    );
    assert!(found.calls.is_empty());
    assert_eq!(found.messages.len(), 1, "{:?}", found.messages);
    assert!(
        found.messages[0].contains("not reached: add_task, list_tasks, get_task and delete_task")
    );
}

#[test]
fn an_id_may_have_a_name_of_the_servers_own() {
    let tools = [
        tool("register_sample", "", json!({"title": "string"})),
        tool("read_sample", "", json!({"accession": "integer"})),
        tool("discard_sample", "", json!({"accession": "integer"})),
    ];
    let mut records = Records::new();
    let found = explore(&tools, move |name, arguments| match name {
        "register_sample" => Ok(json!({"accession": &records.add(arguments)["id"]})),
        "read_sample" => records.get(&arguments["accession"]).cloned(),
        _ => records.remove(&arguments["accession"]),
    });
    assert!(found.works("read_sample") && found.works("discard_sample"));
    assert!(
        found
            .sent_to("discard_sample")
            .iter()
            .all(|sent| sent["accession"].as_i64() > Some(2))
    );
}
