//! Whether the arguments that the model wrote are those that the server got.

use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::judge::roundtrip::difference::Difference;
use crate::model::observed::{ArgumentFate, Deviation, Judged};

pub(crate) fn judge(sent: &Json, received: &Json) -> Judged<ArgumentFate> {
    // A call may leave out arguments that are empty.
    let nothing = Json::object();
    let received = if received.is_null() {
        &nothing
    } else {
        received
    };
    match first_change("argument", sent, received, String::new()) {
        Some(change) => Judged::because(ArgumentFate::Changed, change),
        None => Judged::plainly(ArgumentFate::Intact),
    }
}

/// The innermost place where the two first differ. `noun` says what a value is, for the message.
pub(super) fn first_change(
    noun: &str,
    sent: &Json,
    received: &Json,
    at: String,
) -> Option<Deviation> {
    let diagnosis = Difference::between(sent, received)?.diagnosis;
    if sent.as_object().is_some() && received.as_object().is_some() {
        return first_changed_member(noun, sent, received, &at);
    }
    if let (Some(items), Some(copies)) = (sent.as_array(), received.as_array())
        && items.len() == copies.len()
    {
        let mut pairs = items.iter().zip(copies).enumerate();
        return pairs.find_map(|(index, (item, copy))| {
            first_change(noun, item, copy, pointer::join(&at, index))
        });
    }
    let how = diagnosis.what().replace("comes back", "arrives");
    let change = Deviation::new(diagnosis.name(), format!("{} {how}", subject(noun, &at)))
        .detail("sent", text::brief(sent))
        .detail("received", text::brief(received));
    Some(change.at(at))
}

fn first_changed_member(noun: &str, sent: &Json, received: &Json, at: &str) -> Option<Deviation> {
    for (key, member) in sent.members() {
        let at = pointer::join(at, key);
        let Some(copy) = received.get(key) else {
            let change =
                Deviation::new("key-dropped", format!("{} is dropped", subject(noun, &at)));
            return Some(change.detail("sent", text::brief(member)).at(at));
        };
        if let Some(change) = first_change(noun, member, copy, at) {
            return Some(change);
        }
    }
    let (key, added) = received
        .members()
        .find(|(key, _)| sent.get(key).is_none())?;
    let at = pointer::join(at, key);
    let change = Deviation::new("key-added", format!("{} is added", subject(noun, &at)));
    Some(change.detail("received", text::brief(added)).at(at))
}

fn subject(noun: &str, at: &str) -> String {
    match at.strip_prefix('/') {
        Some(path) => format!("the {noun} `{path}`"),
        None => format!("the {noun}"),
    }
}
