//! An update that changes what it was not sent, or does not keep what it was.
//!
//! Only values that this run wrote are compared, so a new `updated_at` is no change.

use super::confirm::Trial;
use super::sight::Sight;
use crate::base::json::{Json, pointer};
use crate::base::order::Order as _;
use crate::base::text;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::arguments::{is_within, last_name};
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::operation::Operation;
use crate::drive::explore::meaning::parameter::Meaning;
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::meaning::words;
use crate::drive::explore::reading::fields::{self, Extent, member};
use crate::drive::explore::reading::ids::{as_word, is_scalar};
use crate::drive::explore::views::View;
use crate::drive::explore::world::recipe::{Recipe, Source};
use crate::drive::explore::world::sequence::{Due, Sequence};
use crate::drive::explore::world::thing::ThingId;
use crate::judge::roundtrip::marker;
use crate::model::finding::Finding;
use indexmap::IndexMap;

const MOST_FIELDS: usize = 8;
const MOST_PARTS: usize = 2;

/// By key, without a `new` in front.
pub(super) type Fields = IndexMap<String, Json>;

/// A thing before and after an update.
struct Update<'a> {
    /// What this run had written into it.
    written: Fields,
    sent: Fields,
    extent: Extent,
    before: &'a Call,
    call: &'a Call,
    after: &'a Call,
}

impl Explorer<'_> {
    pub async fn check_updates(&mut self, plain: &Recipe, sight: &Sight) {
        let operation = &plain.operation;
        let changes_a_thing = matches!(operation.role(), Role::Update | Role::Other | Role::Add)
            || matches!(operation.purpose.verb.as_str(), "rename" | "move");
        let Some((noun, _)) = self.target_of(plain).filter(|_| changes_a_thing) else {
            return;
        };
        self.check_second_write(plain).await;
        let Some(view) = sight.steady(&noun) else {
            return;
        };
        for partial in self.partial_updates(plain) {
            let trial =
                async |explorer: &mut Self| explorer.try_update(&partial, &noun, view).await;
            if self
                .confirm(operation, GeneratedCheck::PartialUpdates, trial)
                .await
            {
                return;
            }
        }
        self.check_ripples(plain, &noun, sight).await;
    }

    /// Each sends one optional field, or none if there is no such field.
    pub(super) fn partial_updates(&self, plain: &Recipe) -> Vec<Recipe> {
        let full = self.full_recipe_of(plain);
        let parameters = &plain.operation.parameters;
        let is_field = |number: &usize| {
            let is_link = matches!(plain.sources.get(number), Some(Source::Handle { .. }));
            !parameters[*number].is_required()
                && !is_link
                && parameters[*number].meaning != Meaning::Given
        };
        let fields: Vec<usize> = full.sources.keys().copied().filter(is_field).collect();
        if fields.is_empty() || plain.operation.role() != Role::Update {
            return vec![plain.clone()];
        }
        let bare = fields
            .iter()
            .fold(plain.clone(), |recipe, field| recipe.without(*field));
        fields
            .iter()
            .filter_map(|field| self.including(&bare, *field))
            .take(MOST_FIELDS)
            .collect()
    }

    /// Puts into the thing what other tools add to it, such as a comment.
    async fn add_parts(&mut self, update: &Recipe, thing: ThingId) -> Vec<Call> {
        let noun = &self.knowledge.things[thing].noun;
        let is_about_parts = |adder: &Recipe| {
            update
                .operation
                .purpose
                .subject
                .iter()
                .any(|own| own == adder.operation.noun())
        };
        let adders = self.recipes.values().filter(|recipe| {
            recipe.operation.role() == Role::Add
                && recipe.links().len() == 1
                && recipe.links_to(noun)
        });
        let adders: Vec<Recipe> = adders
            .filter(|adder| !is_about_parts(adder) && adder.operation.noun() != noun)
            .take(MOST_PARTS)
            .cloned()
            .collect();
        let mut parts = Vec::new();
        for adder in adders {
            parts.extend(self.support(&adder, &[thing]).await);
        }
        parts
    }

    async fn try_update(&mut self, partial: &Recipe, noun: &str, view: &View) -> Option<Trial> {
        let thing = self.make_fully(noun).await?;
        let mut written = self.knowledge.things[thing].fields.clone();
        // An update of every field first sets those that the maker cannot.
        let full = self.full_recipe_of(partial);
        let has_more = full.sources.keys().any(|number| {
            !written.contains_key(&partial.operation.parameters[*number].key())
                && !partial.has(*number)
        });
        let mut priming = Vec::new();
        if has_more && partial.operation.role() == Role::Update {
            let call = self.support(&full, &[thing]).await?;
            written.extend(sent_fields(&call));
            priming.push(call.step);
        }
        for part in self.add_parts(partial, thing).await {
            let texts = part.draft.markers().into_iter().take(1);
            written.extend(
                texts.map(|marker| (part.draft.recipe.operation.noun().to_owned(), marker.into())),
            );
            priming.push(part.step);
        }
        let before = self.read(view, &[thing]).await?.accepted()?;
        let call = self.support(partial, &[thing]).await?;
        let after = self.read(view, &[thing]).await?.accepted()?;
        written.retain(|key, _| !may_go_with_its_object(partial, noun, key));
        let update = Update {
            written,
            sent: sent_fields(&call),
            extent: view.extent_of(noun),
            before: &before,
            call: &call,
            after: &after,
        };
        let Some((finding, due)) = update.fault(view)? else {
            return Some(Trial::Sound);
        };
        let steps = [&self.knowledge.things[thing].step, &call.step, &after.step];
        let sequence = Sequence::of(steps.into_iter().chain(&priming)).expecting(&after.step, due);
        self.suspect(finding, &sequence)
    }
}

/// An `address` that is sent may replace the old one whole, unless the tool says that it merges.
fn may_go_with_its_object(partial: &Recipe, noun: &str, key: &str) -> bool {
    let operation = &partial.operation;
    let mut parameters = operation.parameters.iter();
    let field = parameters.find(|parameter| parameter.key() == key);
    let Some(object) = field.and_then(|field| pointer::parent(field.at.trim_end_matches("/0")))
    else {
        return false;
    };
    let name = words::key(&last_name(object));
    let is_the_thing = object.is_empty() || name == noun || HINTS.words.changes.has(&name);
    let mut sent = partial
        .sources
        .keys()
        .map(|number| &operation.parameters[*number].at);
    !is_the_thing
        && sent.any(|at| is_within(at, object))
        && !operation.definition.about.contains("merg")
}

/// All but what only says which thing is meant.
pub(super) fn sent_fields(call: &Call) -> Fields {
    let draft = &call.draft;
    let target = draft.bindings.first().map(|(parameter, _)| *parameter);
    let numbers = draft.recipe.sources.iter().filter(|(number, source)| {
        Some(**number) != target && !matches!(source, Source::Proof { .. })
    });
    let key = |number: usize| {
        draft
            .parameter(number)
            .key()
            .trim_start_matches("new ")
            .to_owned()
    };
    numbers
        .filter_map(|(number, _)| Some((key(*number), draft.sent(*number)?.clone())))
        .collect()
}

pub(super) fn marker_in(value: &Json) -> Option<&str> {
    marker::first_in(value.as_str()?)
}

impl Update<'_> {
    fn operation(&self) -> &Operation {
        &self.call.draft.recipe.operation
    }

    /// The outer `None` means that the thing was not seen both times.
    fn fault(&self, view: &View) -> Option<Option<(Finding, Due)>> {
        let known = || {
            self.written
                .values()
                .chain(self.sent.values())
                .filter_map(marker_in)
        };
        let is_seen = |call: &Call| view.is_direct || known().any(|marker| call.shows(marker));
        if !is_seen(self.before) || !is_seen(self.after) {
            return None;
        }
        let overwritten = if self.may_replace_all() {
            None
        } else {
            self.lost_text().or_else(|| self.changed_value(view))
        };
        let tool = self.operation().name();
        let reader = view.name();
        if let Some((key, due)) = overwritten {
            let message = format!(
                "{tool} changes `{key}` although the call does not send it, as {reader} shows"
            );
            return Some(Some((
                Finding::warning(message).kind("changes-other-field"),
                due,
            )));
        }
        Some(self.unkept().map(|(key, due)| {
            let message = format!("{tool} succeeds, but {reader} still shows the old `{key}`");
            (
                Finding::warning(message)
                    .kind("update-lost")
                    .fix("store the value, or refuse the call"),
                due,
            )
        }))
    }

    fn may_replace_all(&self) -> bool {
        let phrases = &HINTS.phrases;
        let about = &self.operation().definition.about;
        let has_choice = self
            .operation()
            .parameters
            .iter()
            .any(|parameter| !parameter.is_required());
        has_choice && phrases.replaces_whole.is_in(about) && !phrases.keeps_the_rest.is_in(about)
    }

    /// `new_text` may replace `content`, so each text sent under an unknown key excuses one.
    fn lost_text(&self) -> Option<(String, Due)> {
        let is_lost = |marker: &str| {
            self.before.shows(marker)
                && !self.after.reading.mentions(marker)
                && !self.call.draft.holds(marker)
        };
        let unsent = self
            .written
            .iter()
            .filter(|(key, _)| !self.sent.contains_key(*key));
        let mut lost: Vec<(&String, &str)> = unsent
            .filter_map(|(key, value)| {
                Some((key, marker_in(value).filter(|marker| is_lost(marker))?))
            })
            .collect();
        let may_replace = |(key, value): &(&String, &Json)| {
            !self.written.contains_key(*key)
                && value.as_str().is_some()
                && self
                    .record(self.after)
                    .is_none_or(|record| member(&record, key).is_none())
        };
        let excused = if self.operation().role() == Role::Add {
            0
        } else {
            self.sent.iter().filter(may_replace).count()
        };
        lost.order_by(|(key, _)| !HINTS.words.content.has(key));
        // A tool that is sent no new text may be one that clears a field.
        let may_clear = self.sent.is_empty();
        let (key, marker) = lost.get(excused).filter(|_| !may_clear)?;
        Some(((*key).clone(), Due::Mention((*marker).to_owned())))
    }

    /// Only where each sent field is known to be one of the thing's own, since `adjust(delta)` is
    /// right to change `quantity`.
    fn changed_value(&self, view: &View) -> Option<(String, Due)> {
        let record = self.record(self.before);
        let is_own = |key: &String| {
            self.written.contains_key(key)
                || record
                    .as_ref()
                    .is_some_and(|record| member(record, key).is_some())
        };
        if !matches!(self.operation().role(), Role::Update | Role::Retire)
            || self.sent.is_empty()
            || !self.sent.keys().all(is_own)
        {
            return None;
        }
        let mut unsent = self.written.iter().filter(|(key, value)| {
            !self.sent.contains_key(*key)
                && marker_in(value).is_none()
                && !HINTS.words.derived.has_any(&words::split(key))
        });
        let (before, after) = (record?, self.record(self.after)?);
        let shown_later = |key: &str| member(&after, key).map(|(_, value)| value);
        if !self.before.reading.documents.is_empty() {
            return unsent.find_map(|(key, _)| {
                let (name, old) = member(&before, key)?;
                (shown_later(key) != Some(old)).then(|| (name.clone(), Due::member(name, old)))
            });
        }
        // In prose, a label counts only if it stands before just what was written.
        unsent.find_map(|(key, value)| match member(&before, key) {
            Some((name, old)) if old == value => {
                (shown_later(key) != Some(old)).then(|| (name.clone(), Due::member(name, old)))
            }
            _ => {
                // A number alone could be anything, as "level 2" could not.
                let label = value.as_number().map_or("", |_| key.as_str());
                let phrase = format!("{label} {}", as_word(value)).trim().to_lowercase();
                let has = |call: &Call| words::has_word(&call.reading.text.to_lowercase(), &phrase);
                let is_worded = view.is_direct && is_scalar(value);
                (is_worded && has(self.before) && !has(self.after))
                    .then(|| (key.clone(), Due::member(label, value)))
            }
        })
    }

    fn unkept(&self) -> Option<(String, Due)> {
        if self.operation().role() != Role::Update {
            return None;
        }
        let operation = self.operation();
        let is_used = |key: &String| {
            operation
                .parameters
                .iter()
                .all(|parameter| parameter.key() != *key || operation.surely_uses(parameter))
        };
        self.sent
            .iter()
            .filter(|(key, _)| is_used(key))
            .find_map(|(key, new)| {
                let old = self.written.get(key).filter(|old| *old != new)?;
                if let (Some(old), Some(new)) = (marker_in(old), marker_in(new)) {
                    let is_stale = self.after.shows(old) && !self.after.reading.mentions(new);
                    return is_stale.then(|| (key.clone(), Due::Mention(new.to_owned())));
                }
                let record = self.record(self.after)?;
                let (name, shown) = member(&record, key)?;
                let is_stale =
                    as_word(shown) == as_word(old) && text::brief(shown) != text::brief(new);
                is_stale.then(|| (name.clone(), Due::member(name, new)))
            })
    }

    fn record(&self, call: &Call) -> Option<Json> {
        let values = self.written.values().chain(self.sent.values());
        let markers: Vec<&str> = values.filter_map(marker_in).collect();
        fields::of(&call.reading, &markers, self.extent)
    }
}
