//! Compares two definitions of one tool, member by member.

use super::change::{Change, ChangeKind, Side, ToolDiff, Verdict};
use super::schemas::{self, StackSize};
use super::wording;
use crate::base::json::{Json, pointer};
use crate::base::order::Order as _;
use crate::model::catalog::name_of;
use std::cmp::Reverse;

pub(super) fn compare(old: &Json, new: &Json, stack: StackSize) -> ToolDiff {
    let mut changes = Vec::new();
    for key in changed_keys(old, new) {
        let before = &old[key];
        let after = &new[key];
        match key {
            "name" => changes.push(renamed(name_of(new))),
            "inputSchema" => changes.extend(schemas::compare(Side::Input, before, after, stack)),
            "outputSchema" => changes.extend(schemas::compare(Side::Output, before, after, stack)),
            "annotations" | "execution"
                if is_object_or_absent(before) && is_object_or_absent(after) =>
            {
                let parent = pointer::join("", key);
                for inner in changed_keys(before, after) {
                    changes.push(detail(&parent, inner, &before[inner], &after[inner]));
                }
            }
            _ => changes.push(detail("", key, before, after)),
        }
    }
    if changes.is_empty() && old != new {
        let message = "the definition is written another way";
        changes.push(Change::new(
            Verdict::Cosmetic,
            ChangeKind::Respelled,
            Side::Tool,
            "",
            message,
        ));
    }
    changes.order_by(|change| Reverse(change.verdict));
    ToolDiff {
        tool: name_of(old).to_owned(),
        changes,
    }
}

/// The keys of the members that differ. An absent member is the same as null.
fn changed_keys<'a>(old: &'a Json, new: &'a Json) -> impl Iterator<Item = &'a str> {
    let only_new = new.members().filter(|(key, _)| old.get(key).is_none());
    old.members()
        .chain(only_new)
        .map(|(key, _)| key.as_str())
        .filter(|key| old[*key] != new[*key])
}

fn is_object_or_absent(value: &Json) -> bool {
    value.is_null() || value.as_object().is_some()
}

fn renamed(new_name: &str) -> Change {
    let new_name = wording::code(new_name);
    let message = format!("was renamed to {new_name}; calls to the old name fail");
    Change::new(
        Verdict::Breaking,
        ChangeKind::ToolRenamed,
        Side::Tool,
        "/name",
        message,
    )
}

/// A change to a member that describes the tool, such as its title or a hint.
fn detail(parent: &str, key: &str, old: &Json, new: &Json) -> Change {
    let (verdict, kind) = match key {
        "description" => (Verdict::Cosmetic, ChangeKind::DescriptionChanged),
        "title" => (Verdict::Cosmetic, ChangeKind::TitleChanged),
        "icons" => (Verdict::Cosmetic, ChangeKind::IconsChanged),
        _ => (Verdict::Compatible, ChangeKind::AnnotationChanged),
    };
    let transition = wording::transition(&unless_null(old), &unless_null(new), verdict);
    let mut message = format!("{} {transition}", wording::code(key));
    if let Some(promise) = lost_promise(key, old) {
        message = format!("{message}: {promise}");
    }
    Change::new(
        verdict,
        kind,
        Side::Tool,
        &pointer::join(parent, key),
        message,
    )
}

fn unless_null(value: &Json) -> Vec<&Json> {
    if value.is_null() {
        Vec::new()
    } else {
        vec![value]
    }
}

/// What clients lose when a hint leaves its reassuring value.
fn lost_promise(hint: &str, old: &Json) -> Option<&'static str> {
    match (hint, old.as_bool()?) {
        ("readOnlyHint", true) => Some("the tool is no longer read-only"),
        ("idempotentHint", true) => Some("a repeated call is no longer safe"),
        ("destructiveHint", false) => Some("the tool may now destroy data"),
        ("openWorldHint", false) => Some("the tool may now reach outside systems"),
        _ => None,
    }
}
