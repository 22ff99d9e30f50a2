//! What the JSON Schema that the model gets has lost of the tool's own.

use crate::base::json::{Json, json, pointer};
use crate::base::text;
use crate::judge::drift::{self, Change, ChangeKind, Verdict};
use crate::model::observed::Deviation;
use crate::schema::walk;

const ROOT: &str = "/inputSchema";

pub(super) fn losses(own: &Json, offered: &Json) -> Vec<Deviation> {
    if own == offered {
        return Vec::new();
    }
    // Some clients give no schema for a tool without parameters.
    let mut offered = match offered {
        Json::Null => json!({"type": "object"}),
        _ => offered.clone(),
    };
    reopen(own, &mut offered);
    // `diff` could not show this of a schema that is invalid.
    if without_additions(own, &offered) == *own {
        return Vec::new();
    }
    let diff = drift::compare(&[as_tool(own)], &[as_tool(&offered)]);
    let changes = diff.tools.into_iter().flat_map(|tool| tool.changes);
    changes
        .filter(|change| is_loss(change, own, &offered))
        .map(deviation)
        .collect()
}

fn as_tool(schema: &Json) -> Json {
    json!({"name": "tool", "inputSchema": schema})
}

/// Takes back each `additionalProperties: false` that only spells out what the server meant: the
/// object lists all its members, or is the arguments themselves, and says nothing of others.
fn reopen(own: &Json, offered: &mut Json) {
    for node in walk::all(own) {
        let lists_members = node.pointer.is_empty() || node.schema["properties"].size() > 1;
        if lists_members
            && walk::unlisted_member(own, node.schema).is_none()
            && node.schema.get("additionalProperties").is_none()
            && let Some(copy) = offered.pointer_mut(&node.pointer)
            && copy["additionalProperties"].as_bool() == Some(false)
        {
            copy.remove("additionalProperties");
        }
    }
}

/// Without what a client may add and does no harm: its own parameters where the server allows any,
/// descriptions, and an empty `required` or `properties`.
fn without_additions(own: &Json, offered: &Json) -> Json {
    let mut offered = offered.clone();
    if own.get("additionalProperties").is_none()
        && own.get("unevaluatedProperties").is_none()
        && let Some(members) = offered.get_mut("properties").and_then(Json::as_object_mut)
    {
        members.retain(|name, _| own["properties"].get(name).is_some());
    }
    for node in walk::all(own) {
        let Some(copy) = offered
            .pointer_mut(&node.pointer)
            .and_then(Json::as_object_mut)
        else {
            continue;
        };
        copy.retain(|keyword, value| {
            let is_harmless = match keyword.as_str() {
                "description" => true,
                "required" | "properties" => value.size() == 1,
                _ => false,
            };
            !is_harmless || node.schema.get(keyword).is_some()
        });
    }
    offered
}

fn is_loss(change: &Change, own: &Json, offered: &Json) -> bool {
    let at = change.pointer.strip_prefix(ROOT).unwrap_or_default();
    match change.kind {
        ChangeKind::Respelled | ChangeKind::TitleChanged => false,
        // A client may add a parameter for itself. That does harm only if the server refuses it.
        ChangeKind::ParameterAdded if change.verdict != Verdict::Breaking => {
            let holder = pointer::parent(at).and_then(pointer::parent);
            let holder = holder.and_then(|holder| own.pointer(holder));
            let own_schema = own
                .pointer(at)
                .or(holder.map(|holder| &holder["additionalProperties"]));
            own_schema.and_then(Json::as_bool) == Some(false)
        }
        ChangeKind::DescriptionChanged => !is_only_added_to(own.pointer(at), offered.pointer(at)),
        _ => true,
    }
}

fn is_only_added_to(own: Option<&Json>, offered: Option<&Json>) -> bool {
    let (Some(own), Some(offered)) = (own, offered) else {
        return false;
    };
    let offered = offered["description"].as_str().unwrap_or_default();
    offered.contains(own["description"].as_str().unwrap_or_default())
}

fn deviation(change: Change) -> Deviation {
    // What follows a semicolon is about the callers of a server that has changed.
    let (what, _) = change
        .message
        .split_once("; ")
        .unwrap_or((&change.message, ""));
    let message = if change.kind == ChangeKind::SchemaUnreadable {
        let what = what.replacen("the old `", "the server's `", 1).replacen(
            "the new `",
            "the model's `",
            1,
        );
        format!("the model gets another schema, and {what}")
    } else {
        format!("in the model's schema, {what}")
    };
    let witness = change.witness.as_ref().map(text::brief);
    Deviation::new(change.kind.as_str(), message)
        .at(change.pointer)
        .detail("for example", witness.unwrap_or_default())
}
