//! Whether the arguments that the model wrote are those that the server got.

use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::judge::roundtrip::difference::Difference;
use crate::model::observed::{ArgumentFate, Deviation, Judged};

/// A list can have the same change in each of its items.
const MOST_CHANGES: usize = 20;

pub(crate) fn judge(sent: &Json, received: &Json) -> Judged<ArgumentFate> {
    // A call may leave out arguments that are empty.
    let nothing = Json::object();
    let received = if received.is_null() {
        &nothing
    } else {
        received
    };
    let deviations = changes("argument", sent, received);
    let fate = if deviations.is_empty() {
        ArgumentFate::Intact
    } else {
        ArgumentFate::Changed
    };
    Judged { fate, deviations }
}

/// The innermost places where the two differ. `noun` says what a value is, for the messages.
pub(super) fn changes(noun: &str, sent: &Json, received: &Json) -> Vec<Deviation> {
    let mut comparison = ValueComparison {
        noun,
        changes: Vec::new(),
    };
    comparison.of_values(sent, received, "");
    comparison.changes.truncate(MOST_CHANGES);
    comparison.changes
}

struct ValueComparison<'a> {
    noun: &'a str,
    changes: Vec<Deviation>,
}

impl ValueComparison<'_> {
    fn of_values(&mut self, sent: &Json, received: &Json, at: &str) {
        if self.changes.len() >= MOST_CHANGES {
            return;
        }
        let Some(difference) = Difference::between(sent, received) else {
            return;
        };
        match (sent, received) {
            (Json::Object(_), Json::Object(_)) => self.of_members(sent, received, at),
            (Json::Array(items), Json::Array(copies)) if items.len() == copies.len() => {
                for (index, (item, copy)) in items.iter().zip(copies).enumerate() {
                    self.of_values(item, copy, &pointer::join(at, index));
                }
            }
            _ => {
                let diagnosis = difference.diagnosis;
                let how = diagnosis.what().replace("comes back", "arrives");
                let change = self
                    .change(diagnosis.name(), at, &how)
                    .detail("sent", text::brief(sent))
                    .detail("received", text::brief(received));
                self.changes.push(change);
            }
        }
    }

    fn of_members(&mut self, sent: &Json, received: &Json, at: &str) {
        for (key, member) in sent.members() {
            let at = pointer::join(at, key);
            if let Some(copy) = received.get(key) {
                self.of_values(member, copy, &at);
            } else {
                let change = self.change("key-dropped", &at, "is dropped");
                self.changes
                    .push(change.detail("sent", text::brief(member)));
            }
        }
        for (key, added) in received.members() {
            if sent.get(key).is_none() {
                let change = self.change("key-added", &pointer::join(at, key), "is added");
                self.changes
                    .push(change.detail("received", text::brief(added)));
            }
        }
    }

    fn change(&self, kind: &'static str, at: &str, how: &str) -> Deviation {
        Deviation::new(kind, format!("{} {how}", subject(self.noun, at))).at(at)
    }
}

fn subject(noun: &str, at: &str) -> String {
    match at.strip_prefix('/') {
        Some(path) => format!("the {noun} `{path}`"),
        None => format!("the {noun}"),
    }
}
