//! Lists that turn their pages by the last id, and that may show nothing but ids.

use super::{ANOTHER_IS_OPEN, explore, read_only, tool};
use crate::base::json::{Json, json};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    RepeatsTheLast,
    ForgetsTheFilter,
    ListsRemoved,
    LosesOverlapping,
}

fn tools() -> [Json; 4] {
    let size = json!({"enum": ["small", "large"]});
    let after =
        json!({"type": "string", "description": "The id of the last order of the page before"});
    let limit = json!({"type": "integer", "minimum": 1, "maximum": 100});
    [
        tool(
            "create_order",
            "",
            json!({"title": "string", "size?": &size}),
        ),
        read_only(tool("get_order", "", json!({"id": "string"}))),
        read_only(tool(
            "list_orders",
            "",
            json!({"size?": size, "limit?": limit, "starting_after?": after}),
        )),
        tool("delete_order", "", json!({"id": "string"})),
    ]
}

fn page(listed: &[Json], sent: &Json, fault: Fault) -> Json {
    let last = listed
        .iter()
        .position(|order| order["id"] == sent["starting_after"]);
    let start = last.map_or(0, |last| last + usize::from(fault != Fault::RepeatsTheLast));
    let heeds_filter =
        !sent["size"].is_null() && (last.is_none() || fault != Fault::ForgetsTheFilter);
    let mut rest = listed[start..]
        .iter()
        .filter(|order| !heeds_filter || order["size"] == sent["size"]);
    let limit = usize::try_from(sent["limit"].as_i64().unwrap_or(100)).unwrap();
    let ids: Json = rest
        .by_ref()
        .take(limit)
        .map(|order| json!({"id": &order["id"]}))
        .collect();
    json!({"data": ids, "has_more": (rest.next().is_some())})
}

fn messages(fault: Fault) -> Vec<String> {
    let mut orders: Vec<Json> = Vec::new();
    let mut listed: Vec<Json> = Vec::new();
    let mut count = 0;
    let found = explore(&tools(), move |tool, sent| match tool {
        "create_order" => {
            count += 1;
            let mut order = sent.clone();
            order.set("id", format!("ord_{count}"));
            orders.push(order.clone());
            if fault != Fault::LosesOverlapping || !ANOTHER_IS_OPEN.get() {
                listed.push(order.clone());
            }
            Ok(order)
        }
        "list_orders" => Ok(page(&listed, sent, fault)),
        "delete_order" => {
            orders.retain(|order| order["id"] != sent["id"]);
            listed.retain(|order| order["id"] != sent["id"] || fault == Fault::ListsRemoved);
            Ok("Gone".into())
        }
        _ => {
            let order = orders.iter().find(|order| order["id"] == sent["id"]);
            order.cloned().ok_or_else(|| "no such order".to_owned())
        }
    });
    found.messages
}

#[test]
fn sound_pages_of_ids_have_no_finding() {
    assert_eq!(messages(Fault::None), [""; 0]);
}

#[test]
fn each_fault_shows_in_a_list_of_ids() {
    for (fault, expected) in [
        (
            Fault::RepeatsTheLast,
            "list_orders gives the same item on two pages",
        ),
        (
            Fault::ForgetsTheFilter,
            "a later page of list_orders lists an item that does not match `size`",
        ),
        (
            Fault::ListsRemoved,
            "list_orders still shows an item that delete_order has removed",
        ),
        (
            Fault::LosesOverlapping,
            "overlapping calls of create_order succeed, but list_orders does not show all that they wrote",
        ),
    ] {
        let found = messages(fault);
        assert!(
            found.iter().any(|message| message == expected),
            "{found:#?}"
        );
    }
}

#[test]
fn no_page_is_asked_for_past_its_maximum() {
    let page = json!({"type": "integer", "minimum": 1, "maximum": 3});
    let listed = read_only(tool("list_words", "", json!({"page?": page})));
    let found = explore(&[listed], |_, sent| {
        let id = format!("word_{}", sent["page"].as_i64().unwrap_or(1));
        Ok(json!({"items": [{"id": id}], "has_more": true}))
    });
    let sent = found.sent_to("list_words");
    let asked = |page: i64| {
        sent.iter()
            .filter(|sent| sent["page"] == json!(page))
            .count()
    };
    assert!(asked(3) > 0);
    // That one is the forbidden call.
    assert_eq!(asked(4), 1);
}
