//! A filter that is ignored: an item is listed under every value that it contradicts.

use super::confirm::Trial;
use super::sight::Sight;
use crate::base::json::Json;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::parameter::{Meaning, Parameter};
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::meaning::words;
use crate::drive::explore::meter::Use;
use crate::drive::explore::reading::fields::{self, Extent, member};
use crate::drive::explore::reading::ids::as_word;
use crate::drive::explore::world::recipe::{Recipe, Source};
use crate::drive::explore::world::sequence::{Due, Sequence};
use crate::drive::explore::world::thing::ThingId;
use crate::model::finding::Finding;

/// Like no marker and no word, so that not even a fuzzy search finds anything.
pub(super) const NOTHING_LIKE_IT: &str = "yxyyxlxyly";
const MOST_FILTERS: usize = 10;
const MOST_CONTRADICTIONS: usize = 4;
/// The year of the dates in the hints, and those before and after anything.
const YEARS: [&str; 3] = ["2031", "1971", "2099"];

/// An item that the reader lists with no filter.
struct Item {
    /// None for one that was there before.
    thing: Option<ThingId>,
    /// Its marker, or its id.
    name: String,
    /// As the list shows it, and as it was made.
    fields: Json,
}

impl Explorer<'_> {
    pub async fn check_filters(&mut self, reader: &Recipe, sight: &Sight) {
        let operation = &reader.operation;
        let listed = sight.listed_by(reader);
        let is_list = listed.is_some() || matches!(operation.role(), Role::List | Role::Search);
        if !is_list || !operation.is_tool() {
            return;
        }
        let recipe = listed.map_or(reader, |(_, view)| &view.recipe);
        let noun = listed.map(|(noun, _)| noun);
        let filters = operation
            .parameters
            .iter()
            .enumerate()
            .filter(|(_, parameter)| may_filter(parameter) && operation.surely_uses(parameter));
        for (number, parameter) in filters.take(MOST_FILTERS) {
            let trial = async |explorer: &mut Self| match parameter.meaning {
                Meaning::PageSize => explorer.try_page_size(recipe, number, noun).await,
                _ => explorer.try_filter(recipe, number, noun).await,
            };
            self.confirm(operation, GeneratedCheck::Filters, trial)
                .await;
        }
    }

    async fn try_filter(
        &mut self,
        recipe: &Recipe,
        number: usize,
        noun: Option<&str>,
    ) -> Option<Trial> {
        let item = self.listed_item(recipe, noun).await?;
        let mut focus: Vec<ThingId> = item.thing.into_iter().collect();
        let contradictions = match self.other_parent(recipe, number, &item).await {
            Some((source, parent)) => {
                focus.insert(0, parent);
                vec![source]
            }
            None => self
                .contradictions(recipe, number, &item)
                .into_iter()
                .map(Source::Fixed)
                .collect(),
        };
        contradictions.first()?;
        for (other, beside) in self.with_each_other_filter(recipe, number, &item) {
            let mut listings = Vec::new();
            for source in &contradictions {
                let call = self
                    .support(&beside.with(number, source.clone()), &focus)
                    .await?;
                if !item.is_in(&call) {
                    listings.clear();
                    break;
                }
                listings.push(call);
            }
            if let Some(call) = listings.pop() {
                return self.suspect_listing(&call, number, other, item);
            }
        }
        Some(Trial::Sound)
    }

    /// The recipe alone, and then with each other filter set to what the item has. A handler may
    /// heed only the first filter that it is given.
    fn with_each_other_filter(
        &self,
        recipe: &Recipe,
        number: usize,
        item: &Item,
    ) -> Vec<(Option<usize>, Recipe)> {
        let operation = &recipe.operation;
        let mut recipes = vec![(None, recipe.clone())];
        let takes_any = ["any of", "either"]
            .iter()
            .any(|words| operation.definition.about.contains(words));
        for (other, parameter) in operation.parameters.iter().enumerate() {
            if other != number
                && !takes_any
                && !recipe.has(other)
                && may_filter(parameter)
                && !parameter.meaning.is_paging()
                && let Some(field) = field_for(parameter, &item.fields)
                && let value = field.items().first().unwrap_or(field)
                && !value.is_null()
                && operation.takes(parameter, value)
            {
                recipes.push((Some(other), recipe.with_value(other, value)));
            }
        }
        recipes.truncate(MOST_CONTRADICTIONS);
        recipes
    }

    fn suspect_listing(
        &self,
        call: &Call,
        number: usize,
        other: Option<usize>,
        item: Item,
    ) -> Option<Trial> {
        let draft = &call.draft;
        let mut message = format!(
            "{} lists an item that does not match {}",
            draft.recipe.operation.name(),
            draft.parameter(number).quoted()
        );
        if let Some(other) = other {
            message += &format!(", when {} is given too", draft.parameter(other).quoted());
        }
        let made = item.thing.map(|thing| &self.knowledge.things[thing].step);
        let sequence = Sequence::of(made.into_iter().chain([&call.step]))
            .expecting(&call.step, Due::NoMention(item.name));
        self.suspect(Finding::warning(message).kind("ignores-filter"), &sequence)
    }

    async fn listed_item(&mut self, recipe: &Recipe, noun: Option<&str>) -> Option<Item> {
        let Some(noun) = noun else {
            let list = self.support(recipe, &[]).await?;
            let fields = list.reading.items()?.first()?.clone();
            let name = ["id", "name", "title"]
                .into_iter()
                .find_map(|key| fields.get(key))
                .map(as_word)?;
            return Some(Item {
                thing: None,
                name,
                fields,
            });
        };
        let thing = self.make_fully(noun).await?;
        let list = self.support(recipe, &[thing]).await?;
        let name = self.marker_shown(&list, thing)?;
        let mut fields = fields::of(&list.reading, &[&name], Extent::BesideItsMarker)?;
        for (key, value) in &self.knowledge.things[thing].fields {
            if member(&fields, key).is_none() {
                fields.set(key, value);
            }
        }
        Some(Item {
            thing: Some(thing),
            name,
            fields,
        })
    }

    /// For a parameter that names what the item is in, a new such thing.
    async fn other_parent(
        &mut self,
        recipe: &Recipe,
        number: usize,
        item: &Item,
    ) -> Option<(Source, ThingId)> {
        let source = self
            .candidates(&recipe.operation, number)
            .all()
            .into_iter()
            .next()?;
        let Source::Handle { noun, .. } = &source else {
            return None;
        };
        let things = &self.knowledge.things;
        let is_inside = things[item.thing?]
            .parents
            .iter()
            .any(|parent| things[*parent].noun == *noun);
        if !is_inside {
            return None;
        }
        let parent = self.make(noun, &[]).await?;
        Some((source, parent))
    }

    /// Values under which the item should not be listed.
    fn contradictions(&self, recipe: &Recipe, number: usize, item: &Item) -> Vec<Json> {
        let operation = &recipe.operation;
        let parameter = &operation.parameters[number];
        let field = field_for(parameter, &item.fields);
        let says_it_narrows = HINTS.phrases.narrows.is_in(&parameter.says)
            || HINTS.words.derived.has_any(&parameter.words)
                && parameter.meaning == Meaning::Choice;
        let mut values = match (parameter.meaning, field) {
            (Meaning::Passage, _)
                if HINTS
                    .phrases
                    .finds_similar
                    .is_in(&operation.definition.about) =>
            {
                Vec::new()
            }
            (Meaning::Passage, _) | (Meaning::Text | Meaning::Name | Meaning::Id, Some(_)) => {
                vec![NOTHING_LIKE_IT.into()]
            }
            // Whatever the item has, it cannot have them all.
            (Meaning::Choice, None) if says_it_narrows => every_choice(parameter),
            (Meaning::Text | Meaning::Name, None) if says_it_narrows => {
                vec![NOTHING_LIKE_IT.into()]
            }
            (Meaning::Choice, Some(field)) => other_choices(parameter, field),
            (Meaning::Number, Some(field)) => field
                .as_i64()
                .map(|own| beyond(parameter, own))
                .into_iter()
                .collect(),
            (Meaning::Hinted, _) => self.far_date(recipe, number).into_iter().collect(),
            _ => Vec::new(),
        };
        values.retain(|value| operation.takes(parameter, value));
        values.truncate(if field.is_some() {
            MOST_CONTRADICTIONS
        } else {
            MOST_FILTERS
        });
        values
    }

    fn far_date(&self, recipe: &Recipe, number: usize) -> Option<Json> {
        let [usual, early, late] = YEARS;
        let full = self.full_recipe_of(recipe);
        let Source::Fixed(Json::String(date)) = full.sources.get(&number)? else {
            return None;
        };
        let words = &recipe.operation.parameters[number].words;
        let year = if HINTS.words.lower_bound.has_any(words) {
            late
        } else {
            early
        };
        let is_bound =
            HINTS.words.lower_bound.has_any(words) || HINTS.words.upper_bound.has_any(words);
        (is_bound && date.starts_with(usual)).then(|| date.replacen(usual, year, 1).into())
    }

    async fn try_page_size(
        &mut self,
        recipe: &Recipe,
        number: usize,
        noun: Option<&str>,
    ) -> Option<Trial> {
        let mut things = Vec::new();
        for _ in 0..noun.map_or(0, |_| 2) {
            things.push(self.make(noun?, &things).await?);
        }
        let call = self
            .call(&recipe.with_value(number, 1), &things, Use::Support)
            .await?
            .accepted()?;
        let shown: Vec<String> = things
            .iter()
            .filter_map(|thing| self.marker_shown(&call, *thing))
            .collect();
        let [_, second] = &shown[..] else {
            return (!things.is_empty()).then_some(Trial::Sound);
        };
        let message = format!(
            "{} gives more items than {} asks for",
            recipe.operation.name(),
            call.draft.parameter(number).quoted()
        );
        let made = things
            .iter()
            .map(|thing| &self.knowledge.things[*thing].step);
        let both = Due::not_both(&shown[0], second);
        self.suspect(
            Finding::warning(message).kind("ignores-limit"),
            &Sequence::of(made.chain([&call.step])).expecting(&call.step, both),
        )
    }
}

impl Item {
    fn is_in(&self, call: &Call) -> bool {
        if self.thing.is_some() {
            return call.shows(&self.name);
        }
        call.reading
            .items()
            .is_some_and(|items| items.contains(&self.fields))
    }
}

fn may_filter(parameter: &Parameter) -> bool {
    let widens = parameter.sample.as_bool().is_some()
        && ["include", "also"]
            .iter()
            .any(|word| parameter.says.contains(word));
    let is_page_size =
        parameter.meaning == Meaning::PageSize && !HINTS.words.not_items.has_any(&parameter.words);
    (is_page_size || !parameter.meaning.is_paging())
        && !HINTS.words.presentation.has_any(&parameter.words)
        && !widens
}

/// The field `price` for the parameter `min_price`.
fn field_for<'a>(parameter: &Parameter, fields: &'a Json) -> Option<&'a Json> {
    let lists = &HINTS.words;
    let is_subject = |word: &&String| {
        !lists.lower_bound.has(word)
            && !lists.upper_bound.has(word)
            && !["only", "is", "filter", "by"].contains(&word.as_str())
    };
    let subject: Vec<String> = parameter
        .words
        .iter()
        .filter(is_subject)
        .map(|word| words::singular(word))
        .collect();
    let keys = [
        parameter.key(),
        subject.join(" "),
        format!("is {}", subject.join(" ")),
    ];
    keys.iter()
        .find_map(|key| member(fields, key))
        .map(|(_, value)| value)
}

/// Of an ordered choice, as in `min_priority`, any other value may still let the item through.
fn other_choices(parameter: &Parameter, own: &Json) -> Vec<Json> {
    if let Some(own) = own.as_bool() {
        let narrows_only_when_on = parameter.has_word("only");
        return if own && narrows_only_when_on {
            Vec::new()
        } else {
            vec![(!own).into()]
        };
    }
    let is_bound = HINTS.words.lower_bound.has_any(&parameter.words)
        || HINTS.words.upper_bound.has_any(&parameter.words);
    let choices = &parameter.declared.choices;
    if is_bound || !choices.contains(own) {
        return Vec::new();
    }
    let is_other = |choice: &&Json| {
        *choice != own
            && choice
                .as_str()
                .is_some_and(|word| !HINTS.words.everything.has(word))
    };
    choices.iter().filter(is_other).cloned().collect()
}

/// Empty unless at least two of them shut each other out.
fn every_choice(parameter: &Parameter) -> Vec<Json> {
    let mut choices = parameter.declared.choices.clone();
    choices.retain(|choice| {
        choice
            .as_str()
            .is_some_and(|word| !HINTS.words.everything.has(word))
    });
    let words = &parameter.words;
    let is_bound = HINTS.words.lower_bound.has_any(words) || HINTS.words.upper_bound.has_any(words);
    let names_the_item = ["status", "state", "category", "kind", "type", "priority"]
        .iter()
        .any(|word| parameter.has_word(word));
    if is_bound || !names_the_item || choices.len() < 2 {
        choices.clear();
    }
    choices
}

fn beyond(parameter: &Parameter, own: i64) -> Json {
    let step = if HINTS.words.upper_bound.has_any(&parameter.words) {
        -1
    } else {
        1
    };
    own.saturating_add(step).into()
}
