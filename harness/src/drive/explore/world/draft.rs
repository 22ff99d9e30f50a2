//! The arguments of one call, made from a recipe.

use super::knowledge::Knowledge;
use super::link::converted;
use super::recipe::{HOLE, Recipe, Source};
use super::sequence::{Step, start_of};
use super::thing::{Learned, Thing, ThingId};
use crate::base::json::Json;
use crate::drive::explore::meaning::arguments::put_deep;
use crate::drive::explore::meaning::parameter::{Meaning, Parameter};
use crate::judge::roundtrip::marker;
use sha2::{Digest as _, Sha256};
use std::rc::Rc;

/// Of the dates in the hints.
const HINTED_YEAR: usize = 2031;
const HINTED_MONTH: &str = "2031-03-";

/// For each parameter that names a thing, that thing.
pub type Bindings = Vec<(usize, ThingId)>;

/// A value that this run made up, and the parameter that it was sent in.
#[derive(Clone)]
pub struct NewValue {
    pub parameter: usize,
    /// The whole value, or in SQL the part that is new.
    pub value: Json,
    /// The first marker in it.
    pub marker: Option<String>,
}

#[derive(Clone)]
pub struct Draft {
    pub recipe: Recipe,
    pub arguments: Json,
    pub bindings: Bindings,
    pub new_values: Vec<NewValue>,
    pub needs: Vec<Rc<Step>>,
    /// Sends characters outside ASCII as `\u` escapes.
    pub ascii: bool,
}

/// What a draft is made for, besides its recipe.
#[derive(Clone, Default)]
pub struct Aim {
    /// The things to use where they fit.
    pub focus: Vec<ThingId>,
    /// By pointer, values to send in place of markers.
    pub values: Vec<(String, Json)>,
}

impl Aim {
    pub fn at(things: &[ThingId]) -> Self {
        Self {
            focus: things.to_vec(),
            values: Vec::new(),
        }
    }
}

impl Draft {
    /// Whether sending it twice to one process can do no more than sending it once.
    pub fn has_no_effect(&self) -> bool {
        let operation = &self.recipe.operation;
        operation
            .role()
            .has_no_effect(operation.definition.claims_read_only)
    }

    /// One that names, makes or removes a thing would fare differently the second time.
    pub fn is_repeatable(&self) -> bool {
        let role = self.recipe.operation.role();
        self.needs.is_empty() && !role.makes() && !role.spoils()
    }

    /// None if a thing lacks what the recipe takes from it.
    pub fn new(
        knowledge: &mut Knowledge,
        recipe: &Recipe,
        bindings: Bindings,
        aim: &Aim,
    ) -> Option<Self> {
        let operation = &recipe.operation;
        let mut draft = Self {
            recipe: recipe.clone(),
            arguments: operation.lean.clone(),
            bindings,
            new_values: Vec::new(),
            needs: Vec::new(),
            ascii: false,
        };
        for (&number, source) in &recipe.sources {
            let parameter = &operation.parameters[number];
            if parameter.meaning != Meaning::Given {
                let value = draft.value(knowledge, number, source, aim)?;
                put_deep(&mut draft.arguments, &parameter.at, value, &operation.full);
            }
        }
        if operation.role().makes() {
            draft.move_dates(knowledge);
        }
        for (at, value) in &aim.values {
            if !recipe
                .sources
                .keys()
                .any(|number| operation.parameters[*number].at == *at)
            {
                draft.arguments.put(at, value.clone());
            }
        }
        for (name, value) in operation.definition.given.members() {
            draft.arguments.set(name, value);
        }
        Some(draft)
    }

    pub fn things(&self) -> Vec<ThingId> {
        self.bindings.iter().map(|(_, thing)| *thing).collect()
    }

    pub fn markers(&self) -> Vec<String> {
        self.new_values
            .iter()
            .filter_map(|new| new.marker.clone())
            .collect()
    }

    pub fn parameter(&self, number: usize) -> &Parameter {
        &self.recipe.operation.parameters[number]
    }

    /// What is sent in this parameter.
    pub fn sent(&self, number: usize) -> Option<&Json> {
        self.arguments.pointer(&self.parameter(number).at)
    }

    /// Whether the arguments have the marker, so that a result may only repeat it.
    pub fn holds(&self, marker: &str) -> bool {
        self.arguments.compact().contains(marker)
    }

    fn value(
        &mut self,
        knowledge: &mut Knowledge,
        number: usize,
        source: &Source,
        aim: &Aim,
    ) -> Option<Json> {
        let operation = Rc::clone(&self.recipe.operation);
        let parameter = &operation.parameters[number];
        let aimed = aim
            .values
            .iter()
            .find(|(at, _)| *at == parameter.at)
            .map(|(_, value)| value);
        Some(match (source, aimed) {
            (Source::Statement, _) => self.statement(knowledge, number, aimed)?.into(),
            (Source::Fresh(pattern), Some(Json::String(text))) => {
                self.note_new(number, pattern.replace(HOLE, text).into())
            }
            (_, Some(value)) => self.note_new(number, value.clone()),
            (Source::Fixed(value), _) => value.clone(),
            (Source::Fresh(pattern), _) => self.note_new(
                number,
                pattern.replace(HOLE, &knowledge.markers.next().open).into(),
            ),
            (Source::FreshUuid, _) => {
                self.note_new(number, uuid_from(&knowledge.markers.next().open).into())
            }
            (Source::Handle { key, .. }, _) => {
                converted(&self.handle(knowledge, number, key)?, parameter)
            }
            (Source::Passage { key }, _) => self
                .latest(knowledge, aim, |thing| thing.passages.get(key))?
                .into(),
            (Source::PassageStart { key }, _) => {
                start_of(&self.latest(knowledge, aim, |thing| thing.passages.get(key))?).into()
            }
            (Source::Proof { key }, _) => converted(
                &self.latest(knowledge, aim, |thing| thing.proofs.get(key))?,
                parameter,
            ),
        })
    }

    /// Two bookings cannot have the same hour, so each new thing gets a later week.
    fn move_dates(&mut self, knowledge: &Knowledge) {
        let turn = knowledge.things.len();
        let month = format!("{}-{:02}", HINTED_YEAR + turn / 36, turn / 3 % 12 + 1);
        for parameter in self
            .recipe
            .operation
            .parameters
            .iter()
            .filter(|parameter| parameter.meaning == Meaning::Hinted)
        {
            let sent = self.arguments.pointer(&parameter.at).and_then(Json::as_str);
            if let Some(rest) = sent.and_then(|date| date.strip_prefix(HINTED_MONTH))
                && let Some((day, time)) = rest.split_at_checked(2)
                && let Ok(day) = day.parse::<usize>()
            {
                let moved = format!("{month}-{:02}{time}", day + 7 * (turn % 3));
                self.arguments.put(&parameter.at, moved.into());
            }
        }
    }

    fn note_new(&mut self, parameter: usize, value: Json) -> Json {
        let marker = value.as_str().and_then(marker::first_in).map(str::to_owned);
        self.new_values.push(NewValue {
            parameter,
            value: value.clone(),
            marker,
        });
        value
    }

    fn handle(&mut self, knowledge: &Knowledge, number: usize, key: &str) -> Option<Json> {
        let (_, thing) = self.bindings.iter().find(|(bound, _)| *bound == number)?;
        let handle = knowledge.things[*thing].handle(key)?;
        self.needs.push(Rc::clone(&handle.step));
        self.needs
            .extend(knowledge.things[*thing].history.iter().cloned());
        Some(handle.value.clone())
    }

    /// From the things that the call is about or, if it names none, from any.
    fn latest<T: Clone>(
        &mut self,
        knowledge: &Knowledge,
        aim: &Aim,
        pick: impl Fn(&Thing) -> Option<&Learned<T>>,
    ) -> Option<T> {
        let mut things = knowledge.with_ancestors(&[&aim.focus[..], &self.things()].concat());
        if self.bindings.is_empty() {
            things.extend(knowledge.usable().rev().map(|(id, _)| id));
        }
        let learned = things
            .into_iter()
            .find_map(|thing| pick(&knowledge.things[thing]))?;
        self.needs.push(Rc::clone(&learned.step));
        Some(learned.value.clone())
    }

    fn statement(
        &mut self,
        knowledge: &mut Knowledge,
        number: usize,
        aimed: Option<&Json>,
    ) -> Option<String> {
        let mut sql = self.recipe.operation.statement?.sql.clone();
        if sql.contains("{table}") {
            sql = sql.replace("{table}", self.handle(knowledge, number, "name")?.as_str()?);
        }
        let Some(hole) = ["{new}", "{text}"]
            .into_iter()
            .find(|hole| sql.contains(hole))
        else {
            return Some(sql);
        };
        let new = aimed
            .cloned()
            .unwrap_or_else(|| knowledge.markers.next().open.into());
        let mut text = self.note_new(number, new).as_str()?.to_owned();
        if knowledge.sql_has_escapes {
            text = text.replace('\\', r"\\");
        }
        Some(sql.replace(hole, &text))
    }
}

/// The same marker gives the same one, so that `--seed` repeats it.
fn uuid_from(marker: &str) -> String {
    let hex: String = Sha256::digest(marker)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    format!(
        "{}-{}-4{}-8{}-{}",
        &hex[..8],
        &hex[8..12],
        &hex[12..15],
        &hex[15..18],
        &hex[18..30]
    )
}
