//! What an update does beyond its own fields: to other readers, to other items, and to what other
//! tools have done to the item.

use super::confirm::Trial;
use super::sight::Sight;
use super::updates::{marker_in, sent_fields};
use crate::base::json::Json;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::meaning::words;
use crate::drive::explore::reading::changes::is_volatile;
use crate::drive::explore::reading::ids::as_word;
use crate::drive::explore::views::View;
use crate::drive::explore::world::recipe::{Recipe, Source};
use crate::drive::explore::world::sequence::{Due, start_of};
use crate::drive::explore::world::thing::ThingId;
use crate::model::finding::Finding;

const MOST_TEXTS: usize = 3;
const MOST_OTHER_TOOLS: usize = 4;

impl Explorer<'_> {
    pub(super) async fn check_ripples(
        &mut self,
        plain: &Recipe,
        noun: &str,
        sight: &Sight,
    ) -> Option<()> {
        const CHECK: GeneratedCheck = GeneratedCheck::PartialUpdates;
        let operation = &plain.operation;
        let view = sight.steady(noun)?;
        let full = self.full_recipe_of(plain);
        let trial = async |explorer: &mut Self| explorer.try_neighbour(&full, noun, view).await;
        self.confirm(operation, CHECK, trial).await;
        if !matches!(operation.role(), Role::Update | Role::Retire) {
            return None;
        }
        let mut of_texts = self.partial_updates(plain);
        of_texts.retain(|partial| partial.sources.values().any(Source::is_fresh));
        let views: Vec<&View> = sight.current(noun).collect();
        for partial in of_texts.iter().take(MOST_TEXTS) {
            let trial = async |explorer: &mut Self| explorer.try_views(partial, noun, &views).await;
            self.confirm(operation, CHECK, trial).await;
        }
        let partial = of_texts.first()?;
        for other in self.other_changers(plain, noun) {
            let trial =
                async |explorer: &mut Self| explorer.try_after(&other, partial, noun, view).await;
            self.confirm(operation, CHECK, trial).await;
        }
        Some(())
    }

    /// Both items are made with defaults, which a server may share between them by mistake.
    async fn try_neighbour(&mut self, update: &Recipe, noun: &str, view: &View) -> Option<Trial> {
        let neighbour = self.make(noun, &[]).await?;
        let thing = self.make(noun, &[]).await?;
        let before = self.glimpse(view, neighbour).await?;
        let call = self.support(update, &[thing]).await?;
        let after = self.glimpse(view, neighbour).await?;
        if call.things().contains(&neighbour) {
            return None;
        }
        let shown = after.fields.compact();
        let spread = sent_fields(&call).into_iter().find_map(|(key, value)| {
            if let Some(marker) = marker_in(&value) {
                return shown
                    .contains(marker)
                    .then(|| Due::NoMention(marker.to_owned()));
            }
            // Only one item may be the default, or have a place in an order.
            let may_move = value.as_bool().is_some() || is_derived(&key);
            let old = before
                .field(&key)
                .filter(|old| !may_move && **old != value)?;
            (after.field(&key) == Some(&value)).then(|| Due::member("", old))
        });
        let Some(due) = spread else {
            return Some(Trial::Sound);
        };
        let message = format!(
            "{} also changes an item that the call does not name, as {} shows",
            update.operation.name(),
            view.name()
        );
        let finding = Finding::warning(message)
            .kind("changes-other-item")
            .fix("change only the item that the call names, and give each item its own lists");
        self.suspect_after(finding, neighbour, &[&call, &after.call], due)
    }

    /// One reader shows the new text, and another still goes by the old.
    async fn try_views(&mut self, partial: &Recipe, noun: &str, views: &[&View]) -> Option<Trial> {
        let thing = self.make_fully(noun).await?;
        let mut before = Vec::new();
        for view in views {
            before.push(self.read(view, &[thing]).await?);
        }
        let call = self.support(partial, &[thing]).await?;
        let change = self.text_change(thing, &call)?;
        let mut is_kept = false;
        let mut stale = None;
        for (view, before) in views.iter().zip(&before) {
            let after = self.read(view, &[thing]).await?;
            is_kept |= after.shows(&change.new);
            if self.is_stale(thing, &change, before, &after) {
                stale = Some((view, before));
            }
        }
        let Some((view, before)) = stale.filter(|_| is_kept) else {
            return is_kept.then_some(Trial::Sound);
        };
        self.let_it_catch_up().await?;
        let after = self.read(view, &[thing]).await?;
        if !self.is_stale(thing, &change, before, &after) {
            return Some(Trial::Sound);
        }
        let message = format!(
            "after {} has changed `{}`, {} still goes by the old one",
            partial.operation.name(),
            change.key,
            view.name()
        );
        let finding = Finding::warning(message)
            .kind("stale-reader")
            .fix("bring every list, index and cache up to date with the item");
        let due = if after.shows(&change.new) {
            Due::NoMention(change.old)
        } else {
            Due::Mention(change.new)
        };
        // A cache may be stale only because it was read before.
        self.suspect_after(finding, thing, &[before, &call, &after], due)
    }

    /// None where the old text lives on in an id, as in a slug.
    fn text_change(&self, thing: ThingId, call: &Call) -> Option<TextChange> {
        let thing = &self.knowledge.things[thing];
        sent_fields(call).into_iter().find_map(|(key, new)| {
            let old = marker_in(thing.fields.get(&key)?)?;
            let mut other_handles = thing.handles.iter().filter(|(name, _)| **name != key);
            if other_handles.any(|(_, handle)| as_word(&handle.value).contains(old)) {
                return None;
            }
            Some(TextChange {
                old: old.to_owned(),
                new: marker_in(&new)?.to_owned(),
                key,
            })
        })
    }

    fn is_stale(&self, thing: ThingId, change: &TextChange, before: &Call, after: &Call) -> bool {
        let is_found = |call: &Call| self.marker_shown(call, thing).is_some();
        if !after.is_accepted() {
            false
        } else if after.shows(&change.new) {
            lists_it_twice(change, after)
        } else if after.draft.recipe.has_passage() && after.draft.holds(start_of(&change.new)) {
            is_found(before) && !is_found(after)
        } else {
            before.shows(&change.old) && after.shows(&change.old) && !after.draft.holds(&change.new)
        }
    }

    /// The tools that change such a thing in another way, as `pin_note` or `close_issue` does.
    fn other_changers(&self, update: &Recipe, noun: &str) -> Vec<Recipe> {
        let others = self.recipes.values().filter(|other| {
            let role = other.operation.role();
            !role.reads()
                && !role.destroys()
                && role != Role::Create
                && other.operation.number != update.operation.number
                && self.target_of(other).is_some_and(|(own, _)| own == noun)
        });
        others
            .take(MOST_OTHER_TOOLS)
            .map(|other| self.full_recipe_of(other))
            .collect()
    }

    /// An update that builds the item anew gives a field the value that a new item has.
    async fn try_after(
        &mut self,
        other: &Recipe,
        partial: &Recipe,
        noun: &str,
        view: &View,
    ) -> Option<Trial> {
        let thing = self.make(noun, &[]).await?;
        let new = self.glimpse(view, thing).await?;
        let change = self.support(other, &[thing]).await?;
        let changed = self.glimpse(view, thing).await?;
        let call = self.support(partial, &[thing]).await?;
        let updated = self.glimpse(view, thing).await?;
        let sent = sent_fields(&call);
        let about = &partial.operation.definition.about;
        let promises_to_keep = HINTS.phrases.keeps_the_rest.is_in(about);
        if HINTS.phrases.replaces_whole.is_in(about) && !promises_to_keep {
            return None;
        }
        let is_undone = |(name, value): &(&String, &Json)| {
            let key = words::key(name);
            // An edit may send an approved item back to review, if the tool says so.
            let may_follow =
                is_derived(&key) && (words::has_word(about, &key) || !promises_to_keep);
            let first = new.fields.get(name);
            first != Some(*value)
                && updated.fields.get(name) == first
                && !sent.contains_key(&key)
                && !is_volatile(name)
                && !may_follow
        };
        let Some((name, value)) = changed.fields.members().find(is_undone) else {
            return Some(Trial::Sound);
        };
        let message = format!(
            "{} undoes what {} did to `{name}`, although the call does not send it, as {} shows",
            partial.operation.name(),
            other.operation.name(),
            view.name()
        );
        let finding = Finding::warning(message).kind("changes-other-field");
        let due = Due::member(name, value);
        self.suspect_after(finding, thing, &[&change, &call, &updated.call], due)
    }
}

/// The markers of a text before and after an update.
struct TextChange {
    key: String,
    old: String,
    new: String,
}

fn is_derived(key: &str) -> bool {
    HINTS.words.derived.has_any(&words::split(key))
}

/// Under the old text and under the new, as two items.
fn lists_it_twice(change: &TextChange, list: &Call) -> bool {
    let reading = &list.reading;
    let [old, new] = [&change.old, &change.new];
    let are_apart = match (reading.record_with(old), reading.record_with(new)) {
        (Some(one), Some(other)) => {
            one != other && one.members().count() == other.members().count()
        }
        _ => reading.line_with(old) != reading.line_with(new),
    };
    list.draft.recipe.operation.role() == Role::List && list.shows(old) && are_apart
}
