//! A lending desk whose tools need an order, and whose ids only a trial shows to be ids.

use super::{Answer, Explored, Records, explore, read_only, tool};
use crate::base::json::{Json, json};
use crate::drive::explore::reading::ids::as_word;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    ReadingUsesUp,
    ReadingReverses,
    RemarkReplaces,
    NeedsPostcode,
    NoEmptyList,
    NoOldDate,
    NoFraction,
    QueryIsAPattern,
    PlaceIsReset,
}

struct Desk {
    books: Records,
    fault: Fault,
}

fn tools() -> Vec<Json> {
    let spine = json!({"spine": "string"});
    let place = json!({"type": "object", "properties": {"street": {"type": "string"}, "postcode": {"type": "string"}, "floor": {"type": "integer"}}});
    let book = json!({
        "title": "string",
        "place?": &place,
        "genres?": {"type": "array", "items": {"type": "string"}},
        "printed?": {"type": "string", "format": "date"},
        "weight?": "number",
    });
    vec![
        tool("shelve", "", book),
        read_only(tool("consult", "", spine.clone())),
        read_only(tool("search_titles", "", json!({"query": "string"}))),
        tool("bring_back", "", spine.clone()),
        tool("lend", "", spine.clone()),
        tool(
            "update_title",
            "",
            json!({"spine": "string", "title": "string"}),
        ),
        tool(
            "add_remark",
            "",
            json!({"spine": "string", "text": "string"}),
        ),
        read_only(tool("get_remarks", "", spine)),
    ]
}

impl Desk {
    fn answer(&mut self, tool: &str, sent: &Json) -> Answer {
        match tool {
            "shelve" => self.shelve(sent),
            "search_titles" if self.fault == Fault::QueryIsAPattern => {
                let pattern = regex::Regex::new(&as_word(&sent["query"]));
                pattern
                    .map(|_| "Some".into())
                    .map_err(|_| "unbalanced parenthesis".to_owned())
            }
            "search_titles" => Ok("Some".into()),
            _ => self.on_a_book(tool, sent),
        }
    }

    fn shelve(&mut self, sent: &Json) -> Answer {
        let place = &sent["place"];
        let problem = match self.fault {
            Fault::NeedsPostcode if !place.is_null() && place["postcode"].is_null() => {
                "postcode is undefined"
            }
            Fault::NoEmptyList if sent["genres"] == json!([]) => "near ): syntax error",
            Fault::NoOldDate if as_word(&sent["printed"]).starts_with("19") => {
                "timestamp out of range"
            }
            Fault::NoFraction if sent["weight"] == json!(2.5) => "not an integer",
            _ => {
                let id = self.books.add(sent)["id"].clone();
                return Ok(format!("Filed under 82.{id} on shelf 4.").into());
            }
        };
        Err(problem.to_owned())
    }

    fn on_a_book(&mut self, tool: &str, sent: &Json) -> Answer {
        let spine = as_word(&sent["spine"]);
        let id = spine
            .strip_prefix("82.")
            .and_then(|id| id.parse::<i64>().ok());
        let book = self.books.get(&id.unwrap_or(0).into())?;
        let is_out = book["out"] == json!(true);
        let mut remarks = book["remarks"].items().to_vec();
        match tool {
            "lend" if is_out => return Err("It is away".to_owned()),
            "bring_back" if !is_out => return Err("It is here".to_owned()),
            "lend" | "bring_back" => book.set("out", !is_out),
            "update_title" => {
                book.set("title", &sent["title"]);
                if self.fault == Fault::PlaceIsReset {
                    book.put("/place/floor", json!(0));
                }
            }
            "add_remark" => {
                remarks.retain(|_| self.fault != Fault::RemarkReplaces);
                remarks.push(sent["text"].clone());
                book.set("remarks", remarks);
            }
            "get_remarks" => {
                if self.fault == Fault::ReadingUsesUp {
                    book.remove("remarks");
                }
                if self.fault == Fault::ReadingReverses {
                    remarks.reverse();
                    book.set("remarks", remarks.clone());
                }
                return Ok(json!({"remarks": remarks}));
            }
            _ => {
                let mut shown = book.clone();
                if self.fault != Fault::ReadingReverses {
                    shown.remove("remarks");
                }
                shown.remove("id");
                return Ok(shown);
            }
        }
        Ok("Done".into())
    }
}

fn explored(fault: Fault) -> Explored {
    let mut desk = Desk {
        books: Records::new(),
        fault,
    };
    explore(&tools(), move |tool, sent| desk.answer(tool, sent))
}

#[track_caller]
fn finds(fault: Fault, expected: &str) {
    let found = explored(fault).messages;
    assert!(
        found.iter().any(|message| message.contains(expected)),
        "{found:#?}"
    );
}

#[test]
fn every_tool_of_the_sound_desk_works_on_books_of_this_run() {
    let found = explored(Fault::None);
    assert_eq!(found.messages, [""; 0]);
    assert!(found.works("bring_back"));
    let users = [json!("82.1"), json!("82.2")];
    assert!(
        found
            .calls
            .iter()
            .all(|(_, sent)| !users.contains(&sent["spine"]))
    );
}

#[test]
fn a_reader_that_uses_up_what_it_shows_is_found() {
    finds(
        Fault::ReadingUsesUp,
        "get_remarks has `readOnlyHint: true`, but takes away",
    );
}

#[test]
fn a_second_write_that_replaces_the_first_is_found() {
    finds(
        Fault::RemarkReplaces,
        "a second call of add_remark takes away",
    );
}

#[test]
fn valid_arguments_that_a_handler_forgot_are_found() {
    finds(
        Fault::NeedsPostcode,
        "refuses a call without `place.postcode`",
    );
    finds(Fault::NoEmptyList, "refuses an empty list as `genres`");
    finds(Fault::NoOldDate, "refuses the valid value \"1965-03-04\"");
    finds(Fault::NoFraction, "refuses the valid value 2.5");
    finds(Fault::QueryIsAPattern, "sent to search_titles as `query`");
}

#[test]
fn a_field_inside_an_object_that_an_update_resets_is_found() {
    finds(Fault::PlaceIsReset, "update_title changes `floor`");
}

#[test]
fn a_thing_is_read_after_it_was_closed_and_opened_again() {
    let id = json!({"id": "integer"});
    let tools = [
        tool("create_task", "", json!({"title": "string"})),
        tool("close_task", "", id.clone()),
        tool("reopen_task", "", id.clone()),
        read_only(tool("get_task", "", id)),
    ];
    let mut tasks = Records::new();
    let (note, states_read) = std::sync::mpsc::channel();
    explore(&tools, move |tool, sent| {
        if tool == "create_task" {
            return Ok(tasks.add(sent));
        }
        let task = tasks.get(&sent["id"])?;
        match (tool, task["state"].as_str()) {
            ("close_task", _) => task.set("state", "closed"),
            ("reopen_task", Some("closed")) => task.set("state", "reopened"),
            ("get_task", Some(state)) => note.send(state.to_owned()).unwrap(),
            _ => {}
        }
        Ok(task.clone())
    });
    assert!(states_read.try_iter().any(|state| state == "reopened"));
}

#[test]
fn a_reader_that_changes_an_order_is_found() {
    finds(
        Fault::ReadingReverses,
        "get_remarks has `readOnlyHint: true`, but changes what consult shows",
    );
}
