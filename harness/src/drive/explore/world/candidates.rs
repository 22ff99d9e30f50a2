//! What to try for a parameter, best first.

use super::knowledge::Knowledge;
use super::link::{self, converted};
use super::paths;
use super::recipe::{HOLE, Source};
use super::safety::{is_risky, may_choose, selects};
use crate::base::json::{Json, json};
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::operation::Operation;
use crate::drive::explore::meaning::parameter::{Meaning, Parameter};
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::meaning::wrap;
use crate::drive::explore::reading::refusal::{Refusal, offered_numbers, offered_values};
use crate::judge::roundtrip::marker::Marker;
use indexmap::IndexSet;

const MOST_OFFERED: usize = 3;
/// Each costs a validation of the whole arguments.
const MOST_CHOICES: usize = 32;
const MOST_PASSAGES: usize = 3;
/// Small, so that no call is much work.
const PLAIN_NUMBERS: [i32; 5] = [2, 1, 0, 10, 50];
const COMMON_LETTERS: [&str; 2] = ["e", "a"];
const SAMPLE_UUID: &str = "00000000-0000-4000-8000-000000000000";

pub struct Candidates<'a> {
    pub knowledge: &'a Knowledge,
    pub operation: &'a Operation,
    pub parameter: &'a Parameter,
}

impl Candidates<'_> {
    /// Each is valid under the schema, and safe for this tool.
    pub fn all(&self) -> Vec<Source> {
        let parameter = self.parameter;
        let sources = match parameter.meaning {
            Meaning::Given => return vec![Source::Fixed(Json::Null)],
            Meaning::Sql => return vec![Source::Statement],
            Meaning::Cursor if !parameter.is_required() => Vec::new(),
            Meaning::Choice => self.choices(),
            _ if self.knowledge.proved_noun(parameter).is_some() => self.references(),
            Meaning::Address => {
                [self.links(true), self.hinted(), self.addresses_in_pattern()].concat()
            }
            Meaning::Passage => [
                self.passages(),
                self.searchable(),
                self.fresh(),
                self.declared(),
                self.sample(),
            ]
            .concat(),
            _ if selects(self.knowledge, self.operation, parameter) => self.references(),
            Meaning::Hinted => [
                self.proofs(),
                self.declared(),
                self.hinted(),
                self.described(),
                self.fresh(),
                self.sample(),
            ]
            .concat(),
            Meaning::Text | Meaning::Code => self.texts(),
            Meaning::Structure => self.sample(),
            _ => [
                self.proofs(),
                self.declared(),
                self.hinted(),
                fixed(PLAIN_NUMBERS.map(Json::from)),
                self.sample(),
            ]
            .concat(),
        };
        self.valid(sources)
    }

    /// What a refusal that blames the parameter suggests.
    pub fn offered_by(&self, refusal: &Refusal) -> Vec<Source> {
        let parameter = self.parameter;
        let is_reference = selects(self.knowledge, self.operation, parameter);
        let values = match parameter.meaning {
            Meaning::Path => {
                return self.valid(paths::new_paths(
                    self.knowledge,
                    self.operation,
                    parameter,
                    &refusal.words,
                ));
            }
            _ if is_reference && !self.operation.is_read_only => Vec::new(),
            Meaning::Text if self.may_pick_a_thing() => Vec::new(),
            Meaning::Number | Meaning::Position | Meaning::PageSize => {
                let mut numbers = offered_numbers(&refusal.words);
                numbers.retain(|number| !parameter.is_amount() || number.as_i64() <= Some(100));
                numbers
            }
            Meaning::Text | Meaning::Hinted | Meaning::Id | Meaning::Name => {
                offered_values(&refusal.words)
            }
            _ => Vec::new(),
        };
        self.valid(self.harmless(values))
    }

    fn valid(&self, sources: Vec<Source>) -> Vec<Source> {
        let mut sources: IndexSet<Source> = sources.into_iter().collect();
        sources.retain(|source| {
            let sample = match source {
                Source::Fixed(value) => value.clone(),
                Source::Fresh(pattern) => pattern.replace(HOLE, &Marker::sample().open).into(),
                Source::FreshUuid => SAMPLE_UUID.into(),
                Source::Passage { .. } | Source::PassageStart { .. } => {
                    Marker::sample().open.into()
                }
                _ => return true,
            };
            self.operation.takes(self.parameter, &sample)
        });
        sources.into_iter().collect()
    }

    fn choices(&self) -> Vec<Source> {
        let parameter = self.parameter;
        let is_confirmation = parameter.is_confirmation();
        let has_no_effect =
            parameter.sample.as_bool().is_some() && HINTS.words.no_effect.has_any(&parameter.words);
        let mut values: Vec<Json> = Vec::new();
        values.extend((is_confirmation || has_no_effect).then(|| is_confirmation.into()));
        values.extend(parameter.declared.default.clone());
        values.extend(
            parameter
                .declared
                .choices
                .iter()
                .filter(|choice| !choice.is_null())
                .cloned(),
        );
        values.extend([json!(false), json!(true), parameter.sample.clone()]);
        values.retain(|value| may_choose(self.operation, parameter, value));
        values.truncate(MOST_CHOICES);
        fixed(values)
    }

    fn references(&self) -> Vec<Source> {
        let new = self.new_names();
        let mut sources = if self.wants_a_new_name() {
            [new, self.links(false)].concat()
        } else if self.operation.is_read_only {
            [
                self.links(true),
                self.folders(),
                self.found(),
                self.links(false),
                self.declared(),
                self.hinted(),
                self.described(),
                new,
            ]
            .concat()
        } else {
            [self.links(false), new].concat()
        };
        let may_name_anything =
            self.parameter.is_required() && self.parameter.meaning != Meaning::Path;
        if may_name_anything && !sources.is_empty() && !self.wants_a_new_name() {
            sources.extend(link::unmistakable_links(
                self.knowledge,
                self.operation,
                self.parameter,
            ));
        }
        if self.operation.is_read_only {
            sources.extend([self.sample(), fixed([json!(1)])].concat());
        }
        sources
    }

    /// Whether it names what the call makes, or gives a thing another name.
    pub fn wants_a_new_name(&self) -> bool {
        let parameter = self.parameter;
        let operation = self.operation;
        let has_word = |words: &[&str]| words.iter().any(|word| parameter.has_word(word));
        if operation.role().reads()
            || self.knowledge.proved_noun(parameter).is_some()
            || has_word(&["source", "src", "from", "parent", "base", "old", "input"])
        {
            return false;
        }
        let is_own = parameter.nouns.last().is_none_or(|noun| {
            noun == operation.noun() || !self.knowledge.vocabulary.is_kind(noun)
        });
        let is_first = operation
            .parameters
            .iter()
            .find(|other| other.meaning.is_reference())
            .is_some_and(|first| first.at == parameter.at);

        let is_side = has_word(&["to", "target"]) && operation.role().makes();
        // The `path` of `create_chart(path, sheet)` is the file that the sheet is in.
        let names_another_kind = |other: &Parameter| {
            other.meaning.is_reference()
                && other.is_required()
                && other.nouns.last().is_some_and(|noun| {
                    noun != operation.noun() && self.knowledge.vocabulary.is_kind(noun)
                })
        };
        let holds_another = parameter.nouns.is_empty()
            && is_first
            && operation
                .parameters
                .iter()
                .any(|other| other.meaning == Meaning::Name && names_another_kind(other));
        match (operation.role(), parameter.meaning) {
            (_, Meaning::Path) if holds_another && !self.links(false).is_empty() => false,
            _ if has_word(&["new", "destination", "dest", "output"]) => is_own,
            (Role::Create, _) => {
                is_own
                    && !is_side
                    && !(operation.copies() && is_first)
                    && (parameter.meaning != Meaning::Id
                        || parameter.nouns.is_empty()
                        || operation.noun() == parameter.nouns[0])
            }
            // In `add_term(project_id, key)` the project is named, so the key is the new term's.
            (Role::Add, Meaning::Id) => {
                parameter.nouns.is_empty()
                    && !parameter.has_word("id")
                    && !is_side
                    && operation.parameters.iter().any(names_another_kind)
            }
            (Role::Add, Meaning::Name) => is_own && !is_side && operation.purpose.verb != "append",
            (Role::Update | Role::Retire, Meaning::Name) => is_own && !is_first,
            _ => false,
        }
    }

    fn new_names(&self) -> Vec<Source> {
        match self.parameter.meaning {
            Meaning::Path => paths::new_paths(self.knowledge, self.operation, self.parameter, ""),
            Meaning::Id if self.parameter.says.contains("uuid") => {
                [vec![Source::FreshUuid], self.fresh()].concat()
            }
            Meaning::Id => [self.fresh(), vec![Source::FreshUuid]].concat(),
            _ => self.fresh(),
        }
    }

    fn links(&self, only_sure: bool) -> Vec<Source> {
        let links = link::links(self.knowledge, self.operation, self.parameter).into_iter();
        links
            .filter(|(_, is_sure)| *is_sure || !only_sure)
            .map(|(source, _)| source)
            .collect()
    }

    fn folders(&self) -> Vec<Source> {
        if self.parameter.meaning != Meaning::Path {
            return Vec::new();
        }
        let folders = self
            .knowledge
            .found
            .folders
            .iter()
            .map(|folder| folder.as_str().into());
        let folders = fixed(folders.chain([json!(".")]));
        if paths::is_folder(self.operation, self.parameter) {
            folders
        } else {
            [self.links(false), folders].concat()
        }
    }

    fn found(&self) -> Vec<Source> {
        let values = self
            .knowledge
            .found
            .values_for(self.parameter, &self.operation.purpose.subject);
        self.harmless(
            values
                .iter()
                .map(|value| converted(value, self.parameter))
                .collect(),
        )
    }

    /// A writer's text is a marker if it can be, so that what it made can be found again.
    fn texts(&self) -> Vec<Source> {
        let known = [self.declared(), self.described()].concat();
        let plain = fixed([json!("1"), json!("a")]);
        if self.operation.is_read_only {
            [
                self.proofs(),
                self.declared(),
                self.fresh(),
                self.described(),
                self.found(),
                plain,
                self.sample(),
            ]
            .concat()
        } else if self.operation.role().destroys() || self.may_pick_a_thing() {
            self.fresh()
        } else {
            [self.proofs(), self.fresh(), known, plain, self.sample()].concat()
        }
    }

    /// A writer with no parameter that plainly names a thing may name one with any of its texts.
    fn may_pick_a_thing(&self) -> bool {
        let operation = self.operation;
        let names_one = operation
            .parameters
            .iter()
            .any(|other| other.meaning.is_reference() && other.is_required());
        self.knowledge.vocabulary.keeps_things()
            && !operation.is_read_only
            && operation.role() != Role::Create
            && !names_one
    }

    /// A marker alone, or inside a valid value if the schema asks for a form.
    fn fresh(&self) -> Vec<Source> {
        let marker = Marker::sample().open;
        if self
            .operation
            .takes(self.parameter, &marker.as_str().into())
        {
            return vec![Source::fresh()];
        }
        let validator = &self.operation.definition.validator;
        let fitted =
            wrap::fit_unless_address(validator, &self.operation.full, &self.parameter.at, &marker);
        fitted
            .map(|text| Source::Fresh(text.replace(&marker, HOLE)))
            .into_iter()
            .collect()
    }

    /// For a pattern that takes none of the hinted addresses.
    fn addresses_in_pattern(&self) -> Vec<Source> {
        let names_no_host = self
            .parameter
            .sample
            .as_str()
            .is_some_and(|sample| !sample.contains('.') || sample.contains(".invalid"));
        if names_no_host && self.parameter.declared.has_pattern {
            self.sample()
        } else {
            Vec::new()
        }
    }

    fn passages(&self) -> Vec<Source> {
        let things = self.knowledge.things.iter();
        let mut keys: IndexSet<&String> = things
            .clone()
            .filter(|thing| self.operation.purpose.subject.contains(&thing.noun))
            .flat_map(|thing| thing.passages.keys())
            .collect();
        keys.extend(things.flat_map(|thing| thing.passages.keys()));
        let is_search = self.operation.role().reads();
        // An editor looks in a thing's content, and a search is surest to look in its title.
        keys.sort_by_key(|key| HINTS.words.content.has(key) == is_search);
        keys.into_iter()
            .take(MOST_PASSAGES)
            .map(|key| Source::Passage { key: key.clone() })
            .collect()
    }

    fn searchable(&self) -> Vec<Source> {
        let found = self
            .knowledge
            .found
            .words()
            .filter(|_| self.operation.is_read_only);
        let common = COMMON_LETTERS
            .into_iter()
            .filter(|_| self.operation.role() == Role::Search);
        fixed(found.chain(common).map(Json::from))
    }

    /// A new thing has no hash yet, which some tools want said with an empty string.
    fn proofs(&self) -> Vec<Source> {
        let Some(key) = self
            .parameter
            .words
            .last()
            .filter(|word| HINTS.words.proof.has(word))
        else {
            return Vec::new();
        };
        let has_reference = self
            .operation
            .parameters
            .iter()
            .any(|other| other.meaning.is_reference());
        if !has_reference || self.operation.role().reads() {
            return Vec::new();
        }
        let is_known = self
            .knowledge
            .things
            .iter()
            .any(|thing| thing.proofs.contains_key(key));
        let known = is_known.then(|| Source::Proof { key: key.clone() });
        known
            .into_iter()
            .chain((key == "hash").then(|| Source::Fixed(json!(""))))
            .collect()
    }

    fn declared(&self) -> Vec<Source> {
        let declared = &self.parameter.declared;
        self.harmless(
            declared
                .default
                .iter()
                .chain(&declared.examples)
                .cloned()
                .collect(),
        )
    }

    fn described(&self) -> Vec<Source> {
        self.harmless(offered_values(&self.parameter.declared.description))
    }

    fn hinted(&self) -> Vec<Source> {
        let hints = self
            .parameter
            .hints
            .iter()
            .filter(|hint| self.operation.is_read_only || !hint.reads_only);
        let is_address = self.parameter.meaning == Meaning::Address;
        let values = hints
            .filter(|hint| hint.address || !is_address)
            .flat_map(|hint| &hint.values)
            .map(Json::from);
        values
            .map(|value| match value.as_str() {
                Some(pattern) if pattern.contains(HOLE) => Source::Fresh(pattern.to_owned()),
                _ => Source::Fixed(value),
            })
            .collect()
    }

    fn sample(&self) -> Vec<Source> {
        let sample = &self.parameter.sample;
        // The generator prefers a schema's own examples, which may name a host.
        let is_only_choice =
            self.parameter.is_required() && !sample.as_str().is_some_and(|text| text.contains('.'));
        if is_risky(sample) && !is_only_choice {
            Vec::new()
        } else {
            fixed([sample.clone()])
        }
    }

    fn harmless(&self, mut values: Vec<Json>) -> Vec<Source> {
        values
            .retain(|value| !is_risky(value) && may_choose(self.operation, self.parameter, value));
        values.truncate(MOST_OFFERED);
        fixed(values)
    }
}

fn fixed(values: impl IntoIterator<Item = Json>) -> Vec<Source> {
    values.into_iter().map(Source::Fixed).collect()
}
