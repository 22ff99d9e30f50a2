//! Sound servers that look faulty, each beside the fault that it looks like.

use super::{DROPS_A_CROWD, Records, explore, explore_with, read_only, tool};
use crate::base::json::{Json, json};
use crate::drive::Settings;
use std::time::Duration;

fn messages_of_removal(removes: fn(&mut Json)) -> Vec<String> {
    let tools = [
        tool("add_task", "", json!({"title": "string"})),
        read_only(tool("list_tasks", "", json!({}))),
        tool("delete_task", "", json!({"id": "integer"})),
    ];
    let mut records = Records::new();
    let found = explore(&tools, move |name, arguments| match name {
        "add_task" => Ok(json!({"id": &records.add(arguments)["id"]})),
        "list_tasks" => Ok(records.list()),
        _ => records
            .get(&arguments["id"])
            .map(removes)
            .map(|()| "Gone".into()),
    });
    found.messages
}

#[test]
fn an_item_that_is_marked_as_deleted_is_not_still_listed() {
    assert_eq!(
        messages_of_removal(|record| record.set("deleted", true)),
        [""; 0]
    );
    assert_eq!(
        messages_of_removal(|_| {}),
        ["list_tasks still shows an item that delete_task has removed"]
    );
}

fn messages_of_replacing(description: &str) -> Vec<String> {
    let tools = [
        tool(
            "create_task",
            "",
            json!({"title": "string", "body?": "string"}),
        ),
        read_only(tool("get_task", "", json!({"id": "integer"}))),
        tool(
            "update_task",
            description,
            json!({"id": "integer", "title?": "string", "body?": "string"}),
        ),
    ];
    let mut records = Records::new();
    let mut views = 0;
    let found = explore(&tools, move |name, arguments| {
        views += 1;
        let record = match name {
            "create_task" => return Ok(records.add(arguments)),
            _ => records.get(&arguments["id"])?,
        };
        if name == "update_task" {
            *record = arguments.clone();
        }
        record.set("views", views);
        Ok(record.clone())
    });
    found.messages
}

#[test]
fn an_update_may_replace_the_whole_item_if_it_says_so() {
    assert_eq!(
        messages_of_replacing("Replaces the task. What is omitted is cleared."),
        [""; 0]
    );
    let expected =
        ["update_task changes `body` although the call does not send it, as get_task shows"];
    assert_eq!(messages_of_replacing("Omitted fields are kept."), expected);
}

#[test]
fn one_of_two_parameters_may_be_needed() {
    let tools = [read_only(tool(
        "measure",
        "",
        json!({"word?": "string", "sentence?": "string"}),
    ))];
    let messages = |needs: fn(&Json) -> bool| {
        explore(&tools, move |_, sent| {
            needs(sent)
                .then(|| "7".into())
                .ok_or_else(|| "no input".to_owned())
        })
        .messages
    };
    assert_eq!(messages(|sent| sent.members().count() > 0), [""; 0]);
    let expected =
        ["measure refuses a call without `word`, which its definition does not list as required"];
    assert_eq!(messages(|sent| sent.get("word").is_some()), expected);
}

fn messages_of_status(refusal: &'static str) -> Vec<String> {
    let tools = [
        tool("create_task", "", json!({"title": "string"})),
        tool(
            "set_task_status",
            "",
            json!({"id": "integer", "status": {"enum": ["doing", "done"]}}),
        ),
    ];
    let mut records = Records::new();
    let found = explore(&tools, move |name, arguments| {
        match arguments["status"].as_str() {
            _ if name == "create_task" => Ok(json!({"id": &records.add(arguments)["id"]})),
            Some("done") => Err(refusal.to_owned()),
            _ => Ok("Set".into()),
        }
    });
    found.messages
}

#[test]
fn a_status_may_have_to_wait_for_its_turn() {
    assert_eq!(messages_of_status("Cannot go from open to done"), [""; 0]);
    assert_eq!(
        messages_of_status("KeyError: 'done'"),
        ["set_task_status refuses the listed value \"done\" of `status`"]
    );
}

fn messages_of_trash(is_searched: bool) -> Vec<String> {
    let tools = [
        tool("add_task", "", json!({"title": "string"})),
        read_only(tool("get_task", "", json!({"id": "integer"}))),
        read_only(tool("list_tasks", "", json!({}))),
        read_only(tool("search_tasks", "", json!({"query": "string"}))),
        tool(
            "delete_task",
            "Moves it to the trash.",
            json!({"id": "integer"}),
        ),
    ];
    let mut records = Records::new();
    let mut trash = Vec::new();
    let found = explore(&tools, move |name, sent| {
        let is_listed = |task: &&Json| match sent["query"].as_str() {
            Some(query) => {
                (is_searched || !trash.contains(&task["id"]))
                    && task["title"].compact().contains(query)
            }
            None => !trash.contains(&task["id"]),
        };
        match name {
            "add_task" => Ok(json!({"id": &records.add(sent)["id"]})),
            "get_task" => records.get(&sent["id"]).cloned(),
            "delete_task" => {
                trash.push(sent["id"].clone());
                Ok("Gone".into())
            }
            _ => Ok(json!({"tasks": (records.all.iter().filter(is_listed).collect::<Json>())})),
        }
    });
    found.messages
}

#[test]
fn what_one_list_hides_in_the_trash_no_other_shows() {
    assert_eq!(messages_of_trash(false), [""; 0]);
    let expected = ["search_tasks still shows an item that delete_task has removed"];
    assert_eq!(messages_of_trash(true), expected);
}

#[test]
fn a_reader_that_repeats_a_new_word_shows_no_change() {
    let tools = [
        tool("add_task", "", json!({"title": "string"})),
        read_only(tool("get_task", "", json!({"id": "integer"}))),
        read_only(tool(
            "get_verdict",
            "",
            json!({"id": "integer", "viewer": "string"}),
        )),
    ];
    let mut records = Records::new();
    let found = explore(&tools, move |name, sent| match name {
        "add_task" => Ok(records.add(sent)),
        "get_task" => records.get(&sent["id"]).cloned(),
        _ => {
            let title = &records.get(&sent["id"])?["title"];
            let [title, viewer] = [title, &sent["viewer"]].map(|text| text.as_str().unwrap());
            Ok(format!("{title} is open to {viewer}").into())
        }
    });
    assert_eq!(found.messages, [""; 0]);
}

fn messages_of_a_list(shown: fn(&str) -> String) -> Vec<String> {
    let tools = [
        tool("add_task", "", json!({"title": "string"})),
        read_only(tool("list_tasks", "", json!({}))),
    ];
    let mut titles = Vec::new();
    let found = explore(&tools, move |name, sent| {
        if name == "add_task" {
            titles.push(shown(sent["title"].as_str().unwrap()));
            return Ok("Saved".into());
        }
        Ok(json!({"titles": (titles.clone())}))
    });
    found.messages
}

#[test]
fn a_list_may_put_a_text_on_one_line_but_not_change_its_quotes() {
    assert_eq!(
        messages_of_a_list(|title| title.replace('\n', " ")),
        [""; 0]
    );
    let found = messages_of_a_list(|title| title.replace(['“', '”'], "\""));
    assert!(
        found.iter().any(|message| message.contains("curly quotes")),
        "{found:?}"
    );
}

#[test]
fn a_pool_that_drops_what_it_has_no_room_for_is_found() {
    let messages = |name: &str| {
        let tools = [read_only(tool(name, "", json!({})))];
        let shorten = |settings: &mut Settings| settings.timeout = Duration::from_secs(2);
        explore_with(&tools, shorten, |_, _| Ok("7".into())).messages
    };
    assert_eq!(messages("get_from_queue"), [""; 0]);
    let found = messages(DROPS_A_CROWD);
    assert!(
        found
            .iter()
            .any(|message| message.contains("that overlaps with others")),
        "{found:?}"
    );
}

#[test]
fn overlapping_calls_that_a_rate_limit_refuses_are_named_as_not_tested() {
    let explored = |is_limited: bool| {
        let tools = [read_only(tool("get_count", "", json!({})))];
        explore(&tools, move |_, _| {
            if is_limited && super::ANOTHER_IS_OPEN.get() {
                return Err("Too many requests".to_owned());
            }
            Ok("7".into())
        })
    };
    assert_eq!(explored(false).not_tested, [""; 0]);
    let limited = explored(true);
    assert_eq!(limited.messages, [""; 0]);
    assert_eq!(
        limited.not_tested,
        ["the generated calls that a rate limit refused"]
    );
}

fn messages_of_a_guild(keeps_old_name: bool, resets_level: bool) -> Vec<String> {
    let tools = [
        tool(
            "create_hero",
            "",
            json!({"name": "string", "level?": "integer", "story?": "string"}),
        ),
        tool(
            "update_hero",
            "",
            json!({"name": "string", "level?": "integer", "story?": "string"}),
        ),
        tool(
            "rename_hero",
            "",
            json!({"name": "string", "new_name": "string"}),
        ),
        read_only(tool("get_hero", "", json!({"name": "string"}))),
        read_only(tool("list_heroes", "", json!({}))),
    ];
    let mut heroes = Json::object();
    let found = explore(&tools, move |tool, sent| {
        let name = sent["name"].as_str().unwrap_or_default();
        let mut hero = match tool {
            "list_heroes" => {
                let lines = heroes.members().map(|(name, _)| format!("- {name}\n"));
                return Ok(lines.collect::<String>().into());
            }
            "create_hero" => json!({"level": 1, "story": ""}),
            _ => heroes.get(name).ok_or("no such hero")?.clone(),
        };
        if tool == "get_hero" {
            let story = hero["story"].as_str().unwrap_or_default();
            return Ok(format!("{name} is a level {} hero.\n{story}", hero["level"]).into());
        }
        if resets_level && tool == "update_hero" {
            hero.set("level", 1);
        }
        for (key, value) in sent.members() {
            hero.set(key, value);
        }
        if !keeps_old_name {
            heroes.remove(name);
        }
        heroes.set(sent["new_name"].as_str().unwrap_or(name), hero);
        Ok("Done".into())
    });
    found.messages
}

#[test]
fn prose_shows_a_number_that_was_reset_and_a_name_that_stayed() {
    assert_eq!(messages_of_a_guild(false, false), [""; 0]);
    let expected = ["after rename_hero has changed `name`, list_heroes still goes by the old one"];
    assert_eq!(messages_of_a_guild(true, false), expected);
    let expected =
        ["update_hero changes `level` although the call does not send it, as get_hero shows"];
    assert_eq!(messages_of_a_guild(false, true), expected);
}

#[test]
fn an_object_that_is_sent_may_replace_the_old_one_unless_a_merge_is_promised() {
    let messages = |description: &str| {
        let venue = json!({"type": "object", "properties": {"hall": {"type": "string"}, "room": {"type": "string"}}});
        let tools = [
            tool(
                "create_task",
                "",
                json!({"title": "string", "venue?": &venue}),
            ),
            read_only(tool("get_task", "", json!({"id": "integer"}))),
            tool(
                "update_task",
                description,
                json!({"id": "integer", "venue?": venue}),
            ),
        ];
        let mut records = Records::new();
        let found = explore(&tools, move |name, sent| {
            if name == "create_task" {
                return Ok(records.add(sent));
            }
            let task = records.get(&sent["id"])?;
            for (key, value) in sent.members() {
                task.set(key, value);
            }
            Ok(task.clone())
        });
        found.messages
    };
    assert_eq!(messages("Other fields are kept."), [""; 0]);
    let expected =
        ["update_task changes `room` although the call does not send it, as get_task shows"];
    assert_eq!(messages("The venue is merged."), expected);
}
