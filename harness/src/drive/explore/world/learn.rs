//! What a call that succeeded has made, changed or removed.

use super::draft::{Draft, NewValue};
use super::knowledge::Knowledge;
use super::recipe::{Recipe, Source};
use super::safety::selects;
use super::sequence::Step;
use super::thing::{Learned, Standing, Thing, ThingId, handle_key};
use crate::base::json::Json;
use crate::drive::explore::meaning::arguments::last_name;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::parameter::Meaning;
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::meaning::words;
use crate::drive::explore::reading::ids::{KeyedId, Sought, as_word, is_distinct, is_scalar};
use crate::drive::explore::reading::result::Reading;
use indexmap::IndexMap;
use std::rc::Rc;

pub struct Lesson<'a> {
    pub draft: &'a Draft,
    pub reading: &'a Reading,
    pub step: &'a Rc<Step>,
}

impl Lesson<'_> {
    fn learned<T>(&self, value: T) -> Learned<T> {
        Learned {
            value,
            step: Rc::clone(self.step),
        }
    }
}

/// Whether a call of this recipe takes a thing of that noun away, and not just a part of it.
pub fn removes(recipe: &Recipe, noun: &str) -> bool {
    let operation = &recipe.operation;
    let names_nothing_else =
        operation.noun().is_empty() || HINTS.words.any_noun.has(operation.noun());
    let takes_only_its_name = recipe.sources.len() == 1 && recipe.links().len() == 1;
    let is_a_file = takes_only_its_name
        && HINTS.words.path.has(operation.noun())
        && operation.parameter(Meaning::Path).is_some();
    operation.role() == Role::Remove
        && recipe.links_to(noun)
        && (operation.noun() == noun || is_a_file || (takes_only_its_name && names_nothing_else))
}

impl Knowledge {
    /// Gives the thing that the call made.
    pub fn learn(&mut self, lesson: &Lesson<'_>) -> Option<ThingId> {
        let role = lesson.draft.recipe.operation.role();
        let target = self.target(lesson.draft);
        let made = if role.reads() || role.spoils() {
            None
        } else {
            self.add_thing(lesson)
        };
        if let Some(thing) = made.or(target) {
            self.add_proofs(thing, lesson);
        }
        if !role.reads() {
            self.add_path_patterns(lesson.draft);
            let written: Vec<ThingId> = lesson.draft.things().into_iter().chain(made).collect();
            self.add_passages(&written, lesson);
        }
        if let Some(target) = target.filter(|_| made.is_none()) {
            self.note_change(target, lesson);
        }
        made
    }

    /// Keeps what a reader gave. Ids count as the user's only while this run has made nothing.
    pub fn add_found(&mut self, draft: &Draft, reading: &Reading) {
        let operation = &draft.recipe.operation;
        self.found
            .add(operation.noun(), reading, self.things.is_empty());
        if HINTS.words.folder.has_any(&operation.purpose.subject) && operation.parameters.is_empty()
        {
            self.found.add_folders(&reading.text);
        }
    }

    /// Of the things that a call names, the one that it is about.
    pub fn target(&self, draft: &Draft) -> Option<ThingId> {
        let subject = &draft.recipe.operation.purpose.subject;
        let things = draft.things().into_iter().rev();
        things.max_by_key(|thing| {
            (
                subject.contains(&self.things[*thing].noun),
                self.depth(*thing),
            )
        })
    }

    fn add_thing(&mut self, lesson: &Lesson<'_>) -> Option<ThingId> {
        let draft = lesson.draft;
        let operation = &draft.recipe.operation;
        let markers = draft.markers();
        let mut ids = self.minted_ids(lesson, &markers);
        let proved = self.proved_ids_in(lesson);
        let is_proved_maker = !proved.is_empty();
        ids.splice(..0, proved);
        let names_it = |new: &NewValue| selects(self, operation, draft.parameter(new.parameter));
        let is_made = match operation.role() {
            _ if is_proved_maker => true,
            Role::Create | Role::Add => !self.replaces_a_thing(draft),
            // As `set` does with a key that is not there yet.
            Role::Update => draft.bindings.is_empty() && draft.new_values.iter().any(names_it),
            _ => {
                self.vocabulary.takes_ids
                    && !ids.is_empty()
                    && (markers.iter().any(|marker| lesson.reading.mentions(marker))
                        || ids.iter().any(|(_, id)| is_distinct(id)))
            }
        };
        if !is_made {
            return None;
        }
        let mut handles: IndexMap<String, Learned<Json>> = IndexMap::new();
        for (key, id) in ids {
            handles.entry(key).or_insert_with(|| lesson.learned(id));
        }
        for new in draft
            .new_values
            .iter()
            .filter(|new| is_own_handle(new, draft))
        {
            handles
                .entry(key_of(new, draft))
                .or_insert_with(|| lesson.learned(new.value.clone()));
        }
        if let Some(same) = self.thing_with(operation.noun(), &handles) {
            return Some(same);
        }
        let sent = draft.recipe.sources.keys().filter_map(|number| {
            Some((draft.parameter(*number).key(), draft.sent(*number)?.clone()))
        });

        let mut parents = draft.things();
        if operation.copies() {
            parents.retain(|parent| self.things[*parent].noun != operation.noun());
        }
        self.things.push(Thing {
            noun: operation.noun().to_owned(),
            maker: draft.recipe.clone(),
            step: Rc::clone(lesson.step),
            handles,
            fields: sent.collect(),
            markers,
            passages: IndexMap::new(),
            proofs: IndexMap::new(),
            parents,
            history: Vec::new(),
            standing: Standing::Usable,
        });
        Some(self.things.len() - 1)
    }

    /// As `put_note` and `note_append` do with a note, unlike `copy_note` or `create_note(parent_id)`.
    fn replaces_a_thing(&self, draft: &Draft) -> bool {
        let operation = &draft.recipe.operation;
        let is_itself = |(parameter, thing): &(usize, ThingId)| {
            self.things[*thing].noun == operation.noun()
                && !HINTS.words.side.has_any(&draft.parameter(*parameter).words)
        };
        !operation.copies() && draft.bindings.iter().any(is_itself)
    }

    /// A maker that is called twice alike may make just one thing.
    fn thing_with(&self, noun: &str, handles: &IndexMap<String, Learned<Json>>) -> Option<ThingId> {
        let has_all = |thing: &Thing| {
            handles.iter().all(|(key, handle)| {
                thing
                    .handles
                    .get(key)
                    .is_some_and(|own| own.value == handle.value)
            })
        };
        let mut usable = self.usable().rev().filter(|_| !handles.is_empty());
        usable
            .find(|(_, thing)| thing.noun == noun && has_all(thing))
            .map(|(id, _)| id)
    }

    fn proved_ids_in(&self, lesson: &Lesson<'_>) -> Vec<KeyedId> {
        let maker = lesson.draft.recipe.operation.number;
        let proved = self
            .proved_ids
            .iter()
            .filter(|proved| proved.maker == maker);
        let read = proved
            .filter_map(|proved| Some((proved.key.clone(), proved.spot.read(lesson.reading)?)));
        // A payload may have moved other words into that place.
        let sent = lesson
            .draft
            .new_values
            .iter()
            .filter_map(|new| new.value.as_str());
        read.filter(|(_, id)| !sent.clone().any(|text| words::has_word(text, &as_word(id))))
            .collect()
    }

    fn minted_ids(&self, lesson: &Lesson<'_>, markers: &[String]) -> Vec<KeyedId> {
        let draft = lesson.draft;
        let noun = draft.recipe.operation.noun();
        let mut sent = Vec::new();
        for (number, source) in &draft.recipe.sources {
            if !matches!(source, Source::Fixed(_))
                || draft.parameter(*number).meaning == Meaning::Given
            {
                sent.extend(draft.sent(*number).map(as_word));
            }
        }
        let parent_markers = self.markers_of(&draft.things());
        let own_texts: Vec<String> = draft
            .new_values
            .iter()
            .filter_map(|new| new.value.as_str())
            .map(str::to_owned)
            .collect();
        let sought = Sought {
            noun,
            markers,
            own_texts: &own_texts,
            id_keys: &self.vocabulary.id_keys,
            parent_markers: &parent_markers,
            sent: &sent,
        };
        let mut ids = sought.in_answer(lesson.reading);
        if ids.is_empty() && self.vocabulary.has_slugs {
            ids.extend(sought.slug(&lesson.reading.text));
        }
        if ids.is_empty() && draft.recipe.operation.promises_an_id() {
            ids.extend(sought.lone_value(lesson.reading));
        }
        ids.retain(|(_, id)| !self.found.has_id(noun, id));
        ids
    }

    /// For a thing whose maker did not tell its id, and that stands in this list.
    pub fn learn_id_from_list(&mut self, thing: ThingId, lesson: &Lesson<'_>) -> bool {
        let parent_markers = self.markers_of(&self.things[thing].parents);
        let sent: Vec<String> = lesson
            .draft
            .recipe
            .sources
            .keys()
            .filter_map(|number| lesson.draft.sent(*number))
            .map(as_word)
            .collect();
        let own = &self.things[thing];
        let own_texts: Vec<String> = own
            .fields
            .values()
            .filter_map(Json::as_str)
            .map(str::to_owned)
            .collect();
        let sought = Sought {
            noun: &own.noun,
            markers: &own.markers,
            own_texts: &own_texts,
            id_keys: &self.vocabulary.id_keys,
            parent_markers: &parent_markers,
            sent: &sent,
        };
        let mut ids = sought.in_list(lesson.reading);
        ids.retain(|(key, id)| !self.found.has_id(&own.noun, id) && !own.handles.contains_key(key));
        let has_learned = !ids.is_empty();
        for (key, id) in ids {
            self.things[thing]
                .handles
                .shift_insert(0, key, lesson.learned(id));
        }
        has_learned
    }

    fn markers_of(&self, things: &[ThingId]) -> Vec<String> {
        things
            .iter()
            .flat_map(|thing| self.things[*thing].markers.clone())
            .collect()
    }

    fn add_proofs(&mut self, thing: ThingId, lesson: &Lesson<'_>) {
        let mut proofs = IndexMap::new();
        for document in lesson.reading.documents.iter().take(1) {
            document.walk(&mut |at, value| {
                if let Some(key) = words::split(&last_name(at))
                    .pop()
                    .filter(|key| HINTS.words.proof.has(key))
                    && is_scalar(value)
                {
                    proofs
                        .entry(key)
                        .or_insert_with(|| lesson.learned(value.clone()));
                }
            });
        }
        self.things[thing].proofs.extend(proofs);
    }

    fn add_path_patterns(&mut self, draft: &Draft) {
        for (number, source) in &draft.recipe.sources {
            if let Source::Fresh(pattern) = source
                && draft.parameter(*number).meaning == Meaning::Path
            {
                self.path_patterns.insert(pattern.clone());
            }
        }
    }

    /// An edit puts its new text where the passage that it was given stood.
    fn add_passages(&mut self, things: &[ThingId], lesson: &Lesson<'_>) {
        let draft = lesson.draft;
        let replaced = draft
            .recipe
            .sources
            .values()
            .find_map(|source| match source {
                Source::Passage { key } if draft.recipe.operation.role() != Role::Add => Some(key),
                _ => None,
            });
        for new in &draft.new_values {
            let Some(marker) = &new.marker else { continue };
            let is_name = draft.parameter(new.parameter).meaning.is_reference();
            let key = replaced
                .filter(|_| !is_name)
                .cloned()
                .unwrap_or_else(|| key_of(new, draft));
            for &thing in things {
                let is_own = Rc::ptr_eq(&self.things[thing].step, lesson.step);
                if is_own || !is_name {
                    self.things[thing]
                        .passages
                        .insert(key.clone(), lesson.learned(marker.clone()));
                }
            }
        }
    }

    fn note_change(&mut self, target: ThingId, lesson: &Lesson<'_>) {
        let draft = lesson.draft;
        let role = draft.recipe.operation.role();
        if removes(&draft.recipe, &self.things[target].noun) {
            return self.set_standing(target, Standing::Removed);
        }
        if matches!(role, Role::Update | Role::Retire) {
            for new in draft
                .new_values
                .iter()
                .filter(|new| is_own_handle(new, draft))
            {
                if let Some(handle) = self.things[target].handles.get_mut(&key_of(new, draft)) {
                    *handle = lesson.learned(new.value.clone());
                }
            }
        }
        if role == Role::Retire {
            self.set_standing(target, Standing::Spent);
        }
    }
}

/// A bare payload, such as an empty string, could be anything's name.
fn is_own_handle(new: &NewValue, draft: &Draft) -> bool {
    new.marker.is_some() || draft.recipe.sources.get(&new.parameter) == Some(&Source::FreshUuid)
}

fn key_of(new: &NewValue, draft: &Draft) -> String {
    match draft.recipe.operation.statement {
        Some(statement) if statement.sql.contains("{new}") => "name".to_owned(),
        Some(_) => "text".to_owned(),
        None => handle_key(draft.parameter(new.parameter)),
    }
}
