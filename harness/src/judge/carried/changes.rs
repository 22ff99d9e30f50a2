//! Every place at which a copy differs from its original.

use crate::base::json::{Json, pointer};

const MOST_CHANGES: usize = 50;

pub(super) struct Change<'a> {
    pub at: String,
    /// None for a member that was added.
    pub sent: Option<&'a Json>,
    /// None for a member that was dropped.
    pub received: Option<&'a Json>,
}

impl Change<'_> {
    /// The last token of its pointer.
    pub fn key(&self) -> String {
        let last = pointer::tokens(&self.at).next_back();
        last.unwrap_or_default().into_owned()
    }

    /// Whether it is at the pointer `part`, or below it.
    pub fn is_in(&self, part: &str) -> bool {
        let rest = self.at.strip_prefix(part);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

pub(super) fn between<'a>(sent: &'a Json, received: &'a Json) -> Vec<Change<'a>> {
    let mut changes = Vec::new();
    collect(String::new(), Some(sent), Some(received), &mut changes);
    changes
}

fn collect<'a>(
    at: String,
    sent: Option<&'a Json>,
    received: Option<&'a Json>,
    changes: &mut Vec<Change<'a>>,
) {
    if sent == received || changes.len() == MOST_CHANGES {
        return;
    }
    match (sent, received) {
        (Some(Json::Object(own)), Some(Json::Object(copied))) => {
            let added = copied.keys().filter(|key| !own.contains_key(*key));
            for key in own.keys().chain(added) {
                collect(
                    pointer::join(&at, key),
                    own.get(key),
                    copied.get(key),
                    changes,
                );
            }
        }
        (Some(Json::Array(own)), Some(Json::Array(copied))) if own.len() == copied.len() => {
            for (index, (item, copy)) in own.iter().zip(copied).enumerate() {
                collect(pointer::join(&at, index), Some(item), Some(copy), changes);
            }
        }
        _ => changes.push(Change { at, sent, received }),
    }
}
