//! All that one exploration knows.

use super::found::Found;
use super::thing::{Standing, Thing, ThingId};
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::operation::Operation;
use crate::drive::explore::meaning::parameter::Parameter;
use crate::drive::explore::meaning::purpose::Vocabulary;
use crate::drive::explore::reading::spots::Spot;
use crate::judge::roundtrip::marker::Markers;
use indexmap::IndexSet;
use std::path::PathBuf;
use std::rc::Rc;

/// A value in a writer's answer by which a reader has found what that call wrote.
#[derive(Clone)]
pub struct ProvedId {
    /// The number of the writer's operation.
    pub maker: usize,
    pub spot: Spot,
    pub noun: String,
    /// The key of the reader's parameter.
    pub key: String,
}

pub struct Knowledge {
    pub vocabulary: Rc<Vocabulary>,
    pub things: Vec<Thing>,
    pub found: Found,
    pub proved_ids: Vec<ProvedId>,
    pub markers: Markers,
    /// The patterns of new paths that a tool has taken.
    pub path_patterns: IndexSet<String>,
    /// The run's scratch folder.
    pub tmp: PathBuf,
    /// The server's SQL reads `\\` in a string as one backslash.
    pub sql_has_escapes: bool,
}

impl Knowledge {
    pub fn new(vocabulary: Rc<Vocabulary>, markers: Markers, tmp: PathBuf) -> Self {
        Self {
            vocabulary,
            things: Vec::new(),
            found: Found::default(),
            proved_ids: Vec::new(),
            markers,
            path_patterns: IndexSet::new(),
            tmp,
            sql_has_escapes: false,
        }
    }

    /// The noun of the things that a parameter of this name was seen to pick. A bare `id` may pick
    /// something else in each tool.
    pub fn proved_noun(&self, parameter: &Parameter) -> Option<&str> {
        let key = parameter.key();
        let is_general = HINTS.words.id.has(&key) || HINTS.words.name.has(&key);
        let proved = self.proved_ids.iter().find(|proved| proved.key == key);
        proved
            .filter(|_| !is_general)
            .map(|proved| proved.noun.as_str())
    }

    pub fn has_thing_from(&self, maker: &Operation) -> bool {
        let mut things = self.things.iter();
        things.any(|thing| thing.maker.operation.number == maker.number)
    }

    /// Oldest first.
    pub fn usable(&self) -> impl DoubleEndedIterator<Item = (ThingId, &Thing)> {
        self.things
            .iter()
            .enumerate()
            .filter(|(_, thing)| thing.is_usable())
    }

    /// These things, and then those that they were made in, nearest first.
    pub fn with_ancestors(&self, things: &[ThingId]) -> Vec<ThingId> {
        let mut family: IndexSet<ThingId> = things.iter().copied().collect();
        let mut next = 0;
        while let Some(&thing) = family.get_index(next) {
            family.extend(&self.things[thing].parents);
            next += 1;
        }
        family.into_iter().collect()
    }

    pub fn depth(&self, thing: ThingId) -> usize {
        self.with_ancestors(&[thing]).len()
    }

    /// Also for all that was made in it.
    pub fn set_standing(&mut self, thing: ThingId, standing: Standing) {
        let mut changed = vec![thing];
        for (id, later) in self.things.iter_mut().enumerate().skip(thing) {
            if id == thing || later.parents.iter().any(|parent| changed.contains(parent)) {
                changed.push(id);
                if later.standing != Standing::Removed {
                    later.standing = standing;
                }
            }
        }
    }

    /// A new process may have forgotten everything, and may give a short id to another thing.
    pub fn note_restart(&mut self) {
        for thing in self
            .things
            .iter_mut()
            .filter(|thing| thing.standing != Standing::Removed)
        {
            thing.standing = Standing::Doubtful;
        }
    }
}
