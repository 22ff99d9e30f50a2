//! A help desk whose verbs, keys and queries are in no list of hints.

use super::{Answer, Records, explore, read_only, tool};
use crate::base::json::{Json, json};
use crate::drive::explore::reading::ids::as_word;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    PartLosesZeros,
    DefaultIsMissing,
    StaleSearch,
    WantsAList,
}

struct Desk {
    faults: Records,
    parts: Records,
    /// Every fault that was ever made.
    index: Vec<Json>,
    fault: Fault,
}

fn tools() -> Vec<Json> {
    let docket = json!({"docket": "string"});
    let order = json!({"oldest_first?": {"type": "boolean", "default": false}});
    let remarks =
        json!({"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "string"}]});
    vec![
        tool(
            "fault_raise",
            "Tell us of it.",
            json!({"title": "string", "remarks?": remarks}),
        ),
        read_only(tool("fault_show", "", docket.clone())),
        read_only(tool("fault_list", "", order)),
        read_only(tool("fault_find", "", json!({"text": "string"}))),
        tool("fault_delete", "", docket.clone()),
        tool(
            "part_add",
            "",
            json!({"docket": "string", "serial_text": "string"}),
        ),
        read_only(tool("part_list", "", docket)),
    ]
}

impl Desk {
    fn answer(&mut self, tool: &str, sent: &Json) -> Answer {
        let docket = as_word(&sent["docket"]);
        let number = docket.strip_prefix("HD-").unwrap_or_default();
        let id = Json::from(number.parse::<i64>().unwrap_or(0));
        match tool {
            "fault_raise"
                if self.fault == Fault::WantsAList && sent["remarks"].as_str().is_some() =>
            {
                Err("remarks.map is not a function".to_owned())
            }
            "fault_raise" => {
                let fault = self.faults.add(sent);
                self.index.push(fault.clone());
                Ok(format!("Thanks. It has docket HD-{}.", fault["id"].compact()).into())
            }
            "fault_show" => Ok(self.faults.get(&id)?.clone()),
            "fault_delete" => self.faults.remove(&id),
            "fault_find" => Ok(self.find(&as_word(&sent["text"]))),
            "fault_list"
                if self.fault == Fault::DefaultIsMissing
                    && sent["oldest_first"] == json!(false) =>
            {
                Err("oldest_first must not be empty".to_owned())
            }
            "fault_list" => Ok(self.faults.list()),
            _ => {
                self.faults.get(&id)?;
                Ok(self.of_parts(tool, sent))
            }
        }
    }

    fn find(&self, text: &str) -> Json {
        let searched = match self.fault {
            Fault::StaleSearch => &self.index,
            _ => &self.faults.all,
        };
        let fits = |fault: &&Json| as_word(&fault["title"]).contains(text);
        json!({"faults": (searched.iter().filter(fits).cloned().collect::<Json>())})
    }

    fn of_parts(&mut self, tool: &str, sent: &Json) -> Json {
        if tool == "part_list" {
            let is_inside = |part: &&Json| part["docket"] == sent["docket"];
            let parts = self.parts.all.iter().filter(is_inside).cloned();
            return json!({"parts": (parts.collect::<Json>())});
        }
        let mut part = sent.clone();
        if let Ok(number) = as_word(&sent["serial_text"]).parse::<u64>()
            && self.fault == Fault::PartLosesZeros
        {
            part.set("serial_text", number.to_string());
        }
        json!({"part_id": (&self.parts.add(&part)["id"])})
    }
}

fn messages(fault: Fault) -> Vec<String> {
    let mut desk = Desk {
        faults: Records::new(),
        parts: Records::new(),
        index: Vec::new(),
        fault,
    };
    explore(&tools(), move |tool, sent| desk.answer(tool, sent)).messages
}

#[track_caller]
fn finds(fault: Fault, expected: &str) {
    let found = messages(fault);
    assert!(
        found.iter().any(|message| message.contains(expected)),
        "{found:#?}"
    );
}

#[test]
fn every_tool_of_the_sound_desk_works_and_none_has_a_finding() {
    assert_eq!(messages(Fault::None), [""; 0]);
}

#[test]
fn a_bare_value_is_compared_in_the_list_of_its_parent() {
    finds(Fault::PartLosesZeros, "sent to part_add as `serial_text`");
}

#[test]
fn a_default_that_is_taken_for_none_is_found() {
    finds(Fault::DefaultIsMissing, "refuses the default false");
}

#[test]
fn a_search_for_a_text_shows_what_was_removed() {
    finds(Fault::StaleSearch, "fault_find still shows an item");
}

#[test]
fn an_optional_text_that_breaks_the_handler_is_found() {
    finds(Fault::WantsAList, "refuses a plain text of `remarks`");
}

#[test]
fn a_lone_value_is_an_id_only_where_the_description_promises_one() {
    for (description, is_an_id) in [("Returns the card id.", true), ("Returns a count.", false)] {
        let tools = [
            tool("add_card", description, json!({"front": "string"})),
            tool("delete_card", "", json!({"card_id": "integer"})),
        ];
        let mut cards = Records::new();
        let explored = explore(&tools, move |tool, sent| match tool {
            "add_card" => Ok(json!({"result": (&cards.add(sent)["id"]), "error": null})),
            _ => cards.remove(&sent["card_id"]),
        });
        assert_eq!(explored.works("delete_card"), is_an_id, "{description}");
    }
}
