//! A group of slots of a tool, as something to send payloads through.
//!
//! Each send is a call of the tool, and then of each reader that shows what it wrote. Their results
//! are searched as one, in which `/content/2/0/text` is `/content/0/text` of the second reader.

use super::slots::{Slot, SlotForm, SlotGroup};
use crate::base::json::{self, Json, json};
use crate::case::payload::{self, Payload};
use crate::drive::explore::call::{Call, Verdict};
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::hints::{HINTS, WordList};
use crate::drive::explore::meaning::parameter::{Meaning, Parameter};
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::meter::Use;
use crate::drive::explore::reading::refusal::Refusal;
use crate::drive::explore::reading::result::blocks;
use crate::drive::explore::views::View;
use crate::drive::explore::world::draft::{Aim, Draft};
use crate::drive::explore::world::thing::{Standing, ThingId, handle_key};
use crate::drive::roundtrip::channel::{Channel, Charset};
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::difference::Difference;
use crate::judge::roundtrip::disguise;
use crate::judge::roundtrip::marker::{self, Class};
use crate::judge::roundtrip::reply::{Loss, TripReply};
use tokio::sync::Mutex;

/// A longer value is stored only where it can be removed again.
const LONGEST_LEFT_BEHIND: usize = 20_000;
const MOST_RENEWALS: usize = 12;
/// Starts the words of a refusal by a reader, where the write itself was accepted.
const NOT_READ: &str = "it is accepted, but cannot be read back: ";

pub struct SlotChannel<'e, 'a> {
    /// Shared by all groups.
    pub explorer: &'e Mutex<Explorer<'a>>,
    pub group: SlotGroup,
    /// What the tool writes into.
    pub focus: Vec<ThingId>,
    pub views: Vec<View>,
    /// Whether what it writes can be removed, or it keeps nothing.
    pub leaves_nothing: bool,
    /// What it makes can be the only thing in `focus`, and so has a fixed place in a list of those.
    pub can_be_only_child: bool,
    /// An earlier send has left something in `focus`.
    pub has_sibling: bool,
    /// The server makes an id or a slug of the text, which is no copy.
    pub derives_slug: bool,
    /// The keys of the handles by which what it writes is read and removed.
    pub named_by: Vec<String>,
    /// The id of what it makes must be looked up in a list.
    pub is_found_by_marker: bool,
    /// How often `focus` was replaced.
    pub renewals: usize,
    /// The first send that worked: the call of the tool, and then one for each view.
    pub example: Vec<Call>,
}

impl SlotChannel<'_, '_> {
    pub fn slot(&self, lane: usize) -> &Slot {
        &self.group.slots[lane]
    }

    pub fn parameter(&self, lane: usize) -> &Parameter {
        &self.group.recipe.operation.parameters[self.slot(lane).parameter]
    }

    /// For a pointer into the joint result, the number of the call and the pointer into its result.
    pub fn origin(&self, at: &str) -> (usize, String) {
        let mut tokens = at.splitn(4, '/').skip(1);
        match (
            tokens.next(),
            tokens.next().and_then(|index| index.parse().ok()),
        ) {
            (Some(member), Some(call)) if !self.views.is_empty() => {
                let result = self.example.get(call).map(|call: &Call| &call.result);
                let lists = ["contents", "messages"].into_iter();
                let list = lists
                    .filter(|_| member == "content")
                    .find(|key| result.is_some_and(|result| result.get(key).is_some()));
                let rest = tokens
                    .next()
                    .map(|rest| format!("/{rest}"))
                    .unwrap_or_default();
                (call, format!("/{}{rest}", list.unwrap_or(member)))
            }
            _ => (0, at.to_owned()),
        }
    }

    /// None for the tool's own result.
    pub fn view_at(&self, at: &str) -> Option<&View> {
        self.views.get(self.origin(at).0.checked_sub(1)?)
    }

    /// A value that is not between markers is found by its place, so it gets an empty parent.
    async fn make_room(&mut self, explorer: &mut Explorer<'_>, values: &[Json]) {
        if self.can_be_only_child && self.has_sibling && goes_bare(values) {
            self.has_sibling = false;
            for &parent in &self.focus {
                explorer.discard(parent).await;
            }
        }
    }

    /// Earlier payloads may have left the thing in a state that takes no more. Then a new one is made.
    async fn write_anywhere(
        &mut self,
        explorer: &mut Explorer<'_>,
        values: &[Json],
        charset: Charset,
    ) -> Option<(usize, Call)> {
        let (mark, write) = self.write(explorer, values, charset).await?;
        let is_stuck = write.refusal().is_some_and(Refusal::is_about_state)
            && !write.draft.bindings.is_empty();
        if !is_stuck || self.example.is_empty() || self.renewals == MOST_RENEWALS {
            return Some((mark, write));
        }
        self.renewals += 1;
        self.focus = explorer.fresh_target(&self.group.recipe).await?;
        self.write(explorer, values, charset).await
    }

    async fn write(
        &mut self,
        explorer: &mut Explorer<'_>,
        values: &[Json],
        charset: Charset,
    ) -> Option<(usize, Call)> {
        let recipe = &self.group.recipe;
        if self
            .focus
            .iter()
            .any(|thing| !explorer.knowledge.things[*thing].is_usable())
        {
            self.focus = explorer.fresh_target(recipe).await.unwrap_or_default();
        }
        let carried = self
            .group
            .slots
            .iter()
            .zip(values)
            .filter_map(|(slot, value)| {
                let carrier = if slot.form == SlotForm::Wrapped {
                    self.group.carrier(slot, value)?
                } else {
                    value.clone()
                };
                Some((slot.at.clone(), carrier))
            });
        let aim = Aim {
            focus: self.focus.clone(),
            values: carried.collect(),
        };
        let mut draft = explorer.draft(recipe, &aim).await?;
        draft.ascii = charset == Charset::Ascii;
        let mark = explorer.knowledge.things.len();
        let call = explorer.send(draft, Use::Test).await?;
        explorer.look_up_id(&call).await;
        Some((mark, call))
    }

    async fn read_back(&mut self, explorer: &mut Explorer<'_>, write: Call) -> Option<TripReply> {
        let made = write.made;
        let mut things = write.things();
        things.extend(&self.focus);
        let mut calls = vec![write];
        for view in &self.views {
            let draft = explorer.draft(&view.recipe, &Aim::at(&things)).await;
            // Where the new thing's id is not known, the reader would be asked about another.
            let is_about_it = |draft: &Draft| {
                made.is_none_or(|made| {
                    draft.things().contains(&made)
                        || !view.recipe.links_to(&explorer.knowledge.things[made].noun)
                })
            };
            let Some(draft) = draft.filter(is_about_it) else {
                break;
            };
            let call = explorer.send(draft, Use::Support).await?;
            match &call.verdict {
                Verdict::Lost(diagnosis, loss) => {
                    let loss = Loss {
                        words: format!("when {} reads it, {}", view.name(), loss.words),
                        ..loss.clone()
                    };
                    return Some(TripReply::Lost(*diagnosis, loss));
                }
                Verdict::Refused(refusal) if view.is_direct && !refusal.is_disguised => {
                    return Some(TripReply::Refused(format!(
                        "{NOT_READ}{} answers {}",
                        view.name(),
                        refusal.words
                    )));
                }
                _ => calls.push(call),
            }
        }
        let result = if self.views.is_empty() {
            calls[0].result.clone()
        } else {
            joint_result(&calls)
        };
        if self.example.is_empty() {
            self.example = calls;
        }
        Some(TripReply::Result(result))
    }

    /// Whether the new thing lacks a handle that its readers need. What they show is then no
    /// evidence about it.
    fn has_lost_track(&self, explorer: &Explorer<'_>, write: &Call) -> bool {
        let things = &explorer.knowledge.things;
        let Some(usual) = self.example.first().and_then(|call| call.made) else {
            return false;
        };
        let mut links = self.views.iter().flat_map(|view| view.recipe.links());
        links.any(|(_, noun, key)| {
            let has_it = |made: ThingId| things[made].handles.contains_key(key);
            noun == things[usual].noun && !write.made.is_some_and(has_it)
        })
    }

    fn keeps_it(&self) -> bool {
        let recipe = &self.group.recipe;
        !self.views.is_empty() || !recipe.links().is_empty() || recipe.operation.role().makes()
    }

    /// Whether the writer or the reader says that it does this, as in "the title is trimmed".
    fn is_announced(&self, lane: usize, payload: &Payload, difference: &Difference) -> bool {
        let phrases = &HINTS.phrases;
        let writer = [
            &self.parameter(lane).says,
            &self.group.recipe.operation.definition.about,
        ];
        let reader = difference.at.as_deref().and_then(|at| self.view_at(at));
        let says = |phrases: &WordList| writer.iter().any(|text| phrases.is_in(text));
        let has_odd_space =
            |text: &str| text.contains(|sign: char| sign != ' ' && sign.is_whitespace());
        match difference.diagnosis {
            Diagnosis::Trimmed => says(&phrases.trims),
            Diagnosis::CaseChanged => says(&phrases.folds_case),
            Diagnosis::SpacingCollapsed => says(&phrases.collapses_space),
            Diagnosis::Normalised | Diagnosis::LineEndsChanged
                if payload.value.as_str().is_some_and(has_odd_space) =>
            {
                says(&phrases.collapses_space)
            }
            Diagnosis::Truncated if payload.is_harsh() => reader.is_some_and(|view| {
                phrases
                    .about_limit
                    .is_in(&view.recipe.operation.definition.about)
            }),
            _ => false,
        }
    }

    fn excuses_refusal(&self, lane: usize, payload: &Payload, words: &str) -> bool {
        if words.starts_with(NOT_READ) {
            return false;
        }
        let refusal = Refusal::new(words, false);
        let recipe = &self.group.recipe;
        let texts = [
            self.parameter(lane).says.as_str(),
            &recipe.operation.definition.about,
        ];
        let takes_a_pattern = texts
            .iter()
            .any(|text| HINTS.phrases.takes_a_pattern.is_in(text))
            || self.parameter(lane).has_word("pattern");
        let is_broken_by_it = refusal.is_crash() || refusal.is_about_a_pattern();
        if is_broken_by_it
            && !takes_a_pattern
            && self.slot(lane).form == SlotForm::Free
            && self.group.class == Class::Text
        {
            return false;
        }
        let is_blank = payload
            .value
            .as_str()
            .is_some_and(|text| text.trim().is_empty());

        // A thing needs some title, and a stock cannot be negative.
        let is_rule_of_the_domain =
            self.keeps_it() && (is_blank || self.group.class == Class::Number);
        matches!(self.slot(lane).form, SlotForm::Name(_) | SlotForm::Literal)
            || self.parameter(lane).meaning == Meaning::Passage && !is_json_text(payload)
            || is_rule_of_the_domain
            || refusal.is_about_a_limit() && refusal.is_foretold_by(&texts)
    }

    /// A list may show a preview, on one line, or not have the item on its first page.
    fn excuses_copy(&self, payload: &Payload, difference: &Difference) -> bool {
        let diagnosis = difference.diagnosis;
        let is_slug = |copy: &str| {
            copy.chars()
                .all(|sign| sign.is_alphanumeric() && !sign.is_uppercase() || "-_.".contains(sign))
        };
        if self.derives_slug
            && (difference.received_text().is_none_or(is_slug) || diagnosis == Diagnosis::Truncated)
        {
            return true;
        }
        let has_direct_view = self.views.iter().any(|view| view.is_direct);
        let view = difference.at.as_deref().and_then(|at| self.view_at(at));
        let is_summary = match view {
            Some(view) if view.recipe.operation.renders() => return !is_lost_character(diagnosis),
            Some(view) => !view.is_direct,
            None if diagnosis == Diagnosis::Missing => {
                return !self.views.is_empty() && !has_direct_view;
            }
            None => has_direct_view,
        };
        let has_white_space = payload.value.as_str().is_some_and(|text| {
            text.contains(|sign: char| sign != ' ' && sign.is_whitespace() || sign.is_control())
        });
        let is_cut = matches!(
            diagnosis,
            Diagnosis::Truncated | Diagnosis::CutAtNul | Diagnosis::Missing
        );
        let may_be_preview = has_direct_view
            || difference.at.is_some()
                && view.is_some_and(|view| view.recipe.operation.role() == Role::Search)
            || diagnosis != Diagnosis::Truncated;
        let is_put_on_one_line =
            has_white_space && (is_cut || differs_only_in_space(payload, difference));
        is_summary
            && (is_cut && may_be_preview
                || !diagnosis.is_corruption()
                    && (is_put_on_one_line || diagnosis == Diagnosis::Altered))
    }
}

/// Payloads are sent joined, so a line end in one must not excuse what happens to another.
fn differs_only_in_space(payload: &Payload, difference: &Difference) -> bool {
    let ink = |text: Option<&str>| {
        let is_blank = |sign: char| sign.is_whitespace() || sign.is_control();
        text.unwrap_or_default().replace(is_blank, "")
    };
    ink(payload.value.as_str()) == ink(difference.received_text())
}

fn goes_bare(values: &[Json]) -> bool {
    let is_marked = |text: &str| marker::first_in(text).is_some_and(|found| found != text);
    !values.iter().filter_map(Json::as_str).any(is_marked)
}

fn is_lost_character(diagnosis: Diagnosis) -> bool {
    matches!(
        diagnosis,
        Diagnosis::WrongCodePage | Diagnosis::CharactersReplaced
    )
}

fn is_json_text(payload: &Payload) -> bool {
    payload.set == Some("json")
        && payload
            .value
            .as_str()
            .is_some_and(|text| json::parse(text).is_ok())
}

fn joint_result(calls: &[Call]) -> Json {
    let content: Json = calls
        .iter()
        .map(|call| Json::from(blocks(&call.result).to_vec()))
        .collect();
    let structures: Json = calls
        .iter()
        .map(|call| call.result["structuredContent"].clone())
        .collect();
    json!({"content": content, "structuredContent": structures})
}

impl Channel for SlotChannel<'_, '_> {
    async fn send(&mut self, values: &[Json], charset: Charset) -> TripReply {
        let mut explorer = self.explorer.lock().await;
        self.make_room(&mut explorer, values).await;
        let Some((mark, write)) = self.write_anywhere(&mut explorer, values, charset).await else {
            return TripReply::Stopped;
        };
        let (was_written, made) = (write.is_accepted(), write.made);
        // The round trip knows better when an `error` member is no error.
        let is_plain_echo =
            self.views.is_empty() && disguise::error_in_disguise(&write.result).is_some();
        let reply = match &write.verdict {
            Verdict::Refused(refusal) if !is_plain_echo => {
                TripReply::Refused(refusal.words.clone())
            }
            Verdict::Lost(diagnosis, loss) => TripReply::Lost(*diagnosis, loss.clone()),
            _ if goes_bare(values) && self.has_lost_track(&explorer, &write) => TripReply::Stopped,
            _ => self
                .read_back(&mut explorer, write)
                .await
                .unwrap_or(TripReply::Stopped),
        };
        explorer.discard_since(mark).await;
        let is_gone =
            |thing: ThingId| explorer.knowledge.things[thing].standing == Standing::Removed;
        self.has_sibling |= was_written && !made.is_some_and(is_gone);
        reply
    }

    fn allows(&self, lane: usize, value: &Json) -> bool {
        let slot = self.slot(lane);
        let is_long = value
            .as_str()
            .is_some_and(|text| text.len() > LONGEST_LEFT_BEHIND);
        if self.group.carrier(slot, value).is_none() || is_long && !self.leaves_nothing {
            return false;
        }
        // What JSON does not promise to carry could spoil the store for every later read.
        if self.keeps_it() && !payload::is_interoperable(value) {
            return false;
        }
        // For an optional string null means "not given", which is no value to give back. So null
        // goes only where other types do too.
        !value.is_null() || self.group.carrier(slot, &json!([0])).is_some()
    }

    /// A thing needs a marker to be known by, and an edit one for the next edit to replace.
    fn allows_bare(&self, lane: usize) -> bool {
        let recipe = &self.group.recipe;
        let is_handle = self.named_by.contains(&handle_key(self.parameter(lane)))
            || (self.derives_slug || self.is_found_by_marker) && lane == 0;
        self.slot(lane).form == SlotForm::Free
            && !is_handle
            && (recipe.operation.role().reads() || !recipe.has_passage())
    }

    fn is_steady(&self, at: &str) -> bool {
        let operation = &self.group.recipe.operation;
        // Among the other children of its parent, a new thing has no fixed place.
        let shows_it_alone = |view: &View| {
            if !operation.role().makes() || view.recipe.links_to(operation.noun()) {
                return view.is_direct;
            }
            let lists_the_parent = self
                .group
                .recipe
                .links()
                .iter()
                .all(|(_, noun, _)| view.recipe.links_to(noun));
            self.can_be_only_child
                && lists_the_parent
                && !view.recipe.has_passage()
                && !view.recipe.operation.summarises()
        };
        self.view_at(at)
            .is_none_or(|view| shows_it_alone(view) && !view.recipe.operation.renders())
    }

    fn excuses(&self, lane: usize, payload: &Payload, difference: &Difference) -> bool {
        match difference.diagnosis {
            Diagnosis::Refused => self.excuses_refusal(
                lane,
                payload,
                difference.received_text().unwrap_or_default(),
            ),
            diagnosis if diagnosis.is_without_result() => false,
            _ => {
                self.is_announced(lane, payload, difference)
                    || self.excuses_copy(payload, difference)
            }
        }
    }
}
