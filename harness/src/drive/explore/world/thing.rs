//! Something that this run made on the server.

use super::recipe::Recipe;
use super::sequence::Step;
use crate::base::json::Json;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::parameter::{Meaning, Parameter};
use crate::drive::explore::meaning::words;
use crate::drive::explore::reading::ids::{as_word, is_unmistakable};
use crate::judge::roundtrip::marker;
use indexmap::IndexMap;
use std::rc::Rc;

const SHORTEST_RANDOM_ID: usize = 16;

/// The position of a thing among all that were made.
pub type ThingId = usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Usable,
    /// It is still there, but a call has closed it, or filled it with payloads.
    Spent,
    /// The server was started again since, so its id may now be another's.
    Doubtful,
    Removed,
}

/// A value that a call gave a thing, with that call.
#[derive(Clone)]
pub struct Learned<T> {
    pub value: T,
    pub step: Rc<Step>,
}

pub struct Thing {
    pub noun: String,
    pub maker: Recipe,
    pub step: Rc<Step>,
    /// What it is known by: `id`, `name`, `path`, or the key of a text that it was made with.
    pub handles: IndexMap<String, Learned<Json>>,
    /// All that it was made with, by the key of the parameter.
    pub fields: IndexMap<String, Json>,
    /// Those that it was made with.
    pub markers: Vec<String>,
    /// The latest marker that was written into it under each key.
    pub passages: IndexMap<String, Learned<String>>,
    pub proofs: IndexMap<String, Learned<Json>>,
    pub parents: Vec<ThingId>,
    /// The calls that have brought it into the state that a test needs.
    pub history: Vec<Rc<Step>>,
    pub standing: Standing,
}

impl Thing {
    pub fn is_usable(&self) -> bool {
        self.standing == Standing::Usable
    }

    /// None if it may be another's by now, as a short id may once the server has started again.
    pub fn handle(&self, key: &str) -> Option<&Learned<Json>> {
        let handle = self.handles.get(key)?;
        let text = handle.value.as_str().unwrap_or_default();
        let is_ours_alone = text.len() >= SHORTEST_RANDOM_ID || marker::first_in(text).is_some();
        (self.standing != Standing::Doubtful || is_ours_alone).then_some(handle)
    }

    /// Its markers, and then the ids that cannot be taken for anything else in a result.
    pub fn signs(&self) -> Vec<String> {
        let ids = self.handles.values().map(|handle| &handle.value);
        let unmistakable = ids.filter(|id| is_unmistakable(id)).map(as_word);
        let mut signs = self.markers.clone();
        signs.extend(unmistakable.filter(|id| marker::first_in(id).is_none()));
        signs
    }

    pub fn has_id(&self) -> bool {
        self.handles
            .keys()
            .any(|key| HINTS.words.id.has(key) || HINTS.words.serial.has(key) || key == "path")
    }

    /// `note 7`, for a person who wants to remove it.
    pub fn shown(&self) -> String {
        let handle = self
            .handles
            .values()
            .next()
            .map(|handle| as_word(&handle.value));
        let noun = if self.noun.is_empty() {
            "item"
        } else {
            &self.noun
        };
        format!("{noun} {}", handle.unwrap_or_default())
            .trim_end()
            .to_owned()
    }
}

/// The key under which a thing has what was sent in this parameter, or a parameter seeks it.
pub fn handle_key(parameter: &Parameter) -> String {
    let last = parameter.words.last().map(|word| words::singular(word));
    match (parameter.meaning, last) {
        (Meaning::Path, _) => "path".to_owned(),
        (Meaning::Name, _) => "name".to_owned(),
        (Meaning::Id, Some(last)) if HINTS.words.id.has(&last) || HINTS.words.serial.has(&last) => {
            last
        }
        (Meaning::Id, _) => "id".to_owned(),
        _ => parameter.key().trim_start_matches("new ").to_owned(),
    }
}
