//! Payloads through every tool, sought in its own result and through every reader.
//!
//! Markers show first which parameters come back, and where. Those get every payload. The others
//! get only what could end the server or be wrongly refused.

use super::slot_channel::SlotChannel;
use super::slots::{SlotForm, SlotGroup};
use crate::base::order::Order as _;
use crate::base::text;
use crate::case::check::GeneratedCheck;
use crate::case::payload::Payload;
use crate::drive::explore::call::Call;
use crate::drive::explore::exercised;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::parameter::Meaning;
use crate::drive::explore::meaning::wrap;
use crate::drive::explore::meter::Use;
use crate::drive::explore::views::View;
use crate::drive::explore::world::draft::Aim;
use crate::drive::explore::world::recipe::{Recipe, Source};
use crate::drive::explore::world::safety::selects;
use crate::drive::explore::world::thing::handle_key;
use crate::drive::roundtrip::trip::Trips;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::marker::Class;
use crate::judge::roundtrip::reply::{Loss, TripReply};
use crate::judge::roundtrip::scope::TripScope;
use crate::model::finding::Finding;
use std::rc::Rc;
use tokio::sync::Mutex;

/// Tools take turns of this many payloads, so that the first cannot use up the time.
const PAYLOADS_IN_A_TURN: usize = 8;
const LONGEST_UNSEEN: usize = 100_000;
const MOST_NAMED_UNTESTED: usize = 5;
/// A result that grows by this much with a larger number shows that the number is an amount.
const GROWTH: usize = 200;

type SlotTrips<'e, 'a> = Trips<SlotChannel<'e, 'a>>;

struct Carrier<'e, 'a> {
    trips: SlotTrips<'e, 'a>,
    /// What it has still to send, one by one.
    waiting: Vec<Payload>,
}

pub struct PayloadTrips<'e, 'a> {
    explorer: &'e Mutex<Explorer<'a>>,
    payloads: &'e [Payload],
    carriers: Vec<Carrier<'e, 'a>>,
}

impl<'e, 'a> PayloadTrips<'e, 'a> {
    pub fn new(explorer: &'e Mutex<Explorer<'a>>, payloads: &'e [Payload]) -> Self {
        Self {
            explorer,
            payloads,
            carriers: Vec::new(),
        }
    }

    /// Finds the tool's slots, and sends each set of payloads through them in one string.
    /// `first` names the payloads that go before all others.
    pub async fn start(&mut self, plain: &Recipe, classes: &[Class], first: &[String]) {
        let Some((template, groups)) = self.channels(plain, classes).await else {
            return;
        };
        for group in groups {
            let singles = group.split(plain);
            if self.try_markers(&template, group, first).await == Some(false) {
                for single in singles {
                    self.try_markers(&template, single, first).await;
                }
            }
        }
    }

    /// One plain call shows which readers show what the tool writes.
    async fn channels(
        &mut self,
        plain: &Recipe,
        classes: &[Class],
    ) -> Option<(Template, Vec<SlotGroup>)> {
        let mut explorer = self.explorer.lock().await;
        let full = explorer.full_recipe_of(plain);
        let sample = explorer.draft(&full, &Aim::default()).await?;
        let mut groups: Vec<SlotGroup> = classes
            .iter()
            .flat_map(|class| SlotGroup::find(&explorer.knowledge, *class, &sample))
            .collect();
        let mut template = Template {
            leaves_nothing: true,
            ..Template::default()
        };
        if !groups.is_empty() && !full.operation.role().reads() {
            template = explorer.learn_what_it_writes(&full).await?;
        }
        // Odd names are not worth a file that cannot be removed, and a made-up one names nothing.
        let is_name = |group: &SlotGroup| matches!(group.slots[0].form, SlotForm::Name(_));
        let is_file = |group: &SlotGroup| {
            group
                .slots
                .iter()
                .any(|slot| full.operation.parameters[slot.parameter].meaning == Meaning::Path)
        };
        groups.retain(|group| {
            !is_name(group) || !is_file(group) || template.leaves_nothing && template.makes_a_thing
        });
        Some((template, groups))
    }

    /// Whether the tool took them. None if it was lost, or nothing could be sent.
    async fn try_markers(
        &mut self,
        template: &Template,
        group: SlotGroup,
        first: &[String],
    ) -> Option<bool> {
        let class = group.class;
        let lane_count = group.slots.len();
        let mut explorer = self.explorer.lock().await;
        let markers = explorer.knowledge.markers.clone();
        let focus = if template.has_own_target {
            explorer.fresh_target(&group.recipe).await?
        } else {
            Vec::new()
        };
        drop(explorer);
        let channel = SlotChannel {
            explorer: self.explorer,
            group,
            focus,
            views: template.views.clone(),
            leaves_nothing: template.leaves_nothing,
            can_be_only_child: template.has_own_target
                && template.makes_a_thing
                && template.leaves_nothing,
            has_sibling: false,
            derives_slug: template.derives_slug,
            named_by: template.named_by.clone(),
            is_found_by_marker: template.is_found_by_marker,
            renewals: 0,
            example: Vec::new(),
        };
        let mut trips = Trips::new(channel, class, lane_count, TripScope::generated(), markers);
        match trips.discover().await {
            Ok(()) => {}
            Err(TripReply::Lost(diagnosis, loss)) => {
                self.explorer.lock().await.note_marker_loss(
                    &trips.channel.group.recipe,
                    class,
                    diagnosis,
                    &loss,
                );
                return None;
            }
            Err(TripReply::Stopped) => return None,
            Err(_) => return Some(false),
        }
        let has_grown = trips
            .channel
            .example
            .first()
            .is_some_and(|call| call.reading.text.len() > 2 * template.plain_length + GROWTH);
        if class != Class::Number || !has_grown || template.plain_length == 0 {
            let (early, rest): (Vec<Payload>, Vec<Payload>) = self
                .payloads
                .iter()
                .cloned()
                .partition(|payload| first.contains(&payload.name));
            trips.run(&early).await;
            let (suspect, waiting) = trips.screen(rest).await;
            trips.run(&suspect).await;
            trips.shrink().await;
            self.carriers.push(Carrier { trips, waiting });
        }
        Some(true)
    }

    /// Sends what could not be joined, such as payloads that go bare. Harsh ones are last.
    pub async fn send_singly(&mut self) {
        let turns = self
            .carriers
            .iter()
            .map(|carrier| carrier.waiting.len().div_ceil(PAYLOADS_IN_A_TURN))
            .max()
            .unwrap_or(0);
        let count = self.carriers.len();
        for turn in 0..=turns {
            for (position, carrier) in self.carriers.iter_mut().enumerate() {
                let explorer = self.explorer.lock().await;
                let name = carrier.trips.channel.group.recipe.operation.name();
                explorer.settings.progress.show_bar(
                    turn * count + position,
                    (turns + 1) * count,
                    || format!("sending payloads to {name}"),
                );
                // One JSON reader serves all tools, and each silence costs a wait and a restart.
                let is_ignored = explorer.was_ignored;
                drop(explorer);
                carrier
                    .waiting
                    .retain(|payload| !is_ignored || payload.set != Some("surrogates"));
                let is_last_turn = turn == turns;
                let mut due: Vec<Payload> = carrier
                    .waiting
                    .extract_if(.., |payload| is_last_turn || !payload.is_harsh())
                    .take(if is_last_turn {
                        usize::MAX
                    } else {
                        PAYLOADS_IN_A_TURN
                    })
                    .collect();
                due.order_by(|payload| payload.set == Some("surrogates"));
                carrier.trips.run(&due).await;
            }
        }
        for carrier in &mut self.carriers {
            carrier.trips.shrink().await;
        }
    }

    /// For the texts that never come back, or only between markers.
    pub async fn send_unseen(&mut self) {
        let telling = |payload: &&Payload| matches!(payload.set, Some("json" | "large"));
        let telling: Vec<Payload> = self
            .payloads
            .iter()
            .filter(telling)
            .map(kept_small)
            .collect();
        for carrier in &mut self.carriers {
            let channel = &carrier.trips.channel;
            let is_plain_text = |lane: usize| {
                channel.slot(lane).form == SlotForm::Free
                    && matches!(
                        channel.parameter(lane).meaning,
                        Meaning::Text | Meaning::Passage
                    )
            };
            let lanes: Vec<usize> = (0..channel.group.slots.len())
                .filter(|lane| is_plain_text(*lane))
                .collect();
            if channel.group.class == Class::Text && carrier.trips.turn_to_silent(&lanes) {
                carrier.trips.channel.views.clear();
                let (fatal, _) = carrier.trips.screen(self.payloads.to_vec()).await;
                carrier.trips.run(&[fatal, telling.clone()].concat()).await;
                carrier.trips.shrink().await;
            }
        }
    }

    /// Reports what has been found so far.
    pub async fn report(&mut self) {
        let mut explorer = self.explorer.lock().await;
        for Carrier { trips, .. } in &mut self.carriers {
            let operation = Rc::clone(&trips.channel.group.recipe.operation);
            for defect in trips.defects.take_unexplained() {
                let finding = trips.channel.finding(
                    &defect,
                    &trips.exact_places(&defect),
                    &explorer.settings.tmp,
                );
                explorer.note(
                    &operation,
                    exercised::check_for(defect.diagnosis()),
                    finding,
                );
                if defect.diagnosis() != Diagnosis::Hang {
                    explorer.tool(&operation).failing.push(defect.payload.name);
                }
            }
            let compared = std::mem::take(&mut trips.compared);
            if compared.count() > 0 && operation.is_tool() {
                explorer.settings.read_back.note(operation.name());
            }
            explorer.tool(&operation).compared.merge(compared);
            explorer.tool(&operation).unsent.append(&mut trips.unsent);
        }
    }
}

/// A tool that gives nothing back may work hard on each character.
fn kept_small(payload: &Payload) -> Payload {
    match payload
        .value
        .as_str()
        .filter(|text| text.len() > LONGEST_UNSEEN)
    {
        Some(text) => Payload {
            name: "100 kB".to_owned(),
            value: text[..text.floor_char_boundary(LONGEST_UNSEEN)].into(),
            ..payload.clone()
        },
        None => payload.clone(),
    }
}

/// What the channels of one tool have in common.
#[derive(Default)]
struct Template {
    views: Vec<View>,
    has_own_target: bool,
    makes_a_thing: bool,
    leaves_nothing: bool,
    derives_slug: bool,
    named_by: Vec<String>,
    is_found_by_marker: bool,
    plain_length: usize,
}

impl Explorer<'_> {
    /// Payloads go into a thing of their own, unless the tool works only on one that others filled.
    async fn learn_what_it_writes(&mut self, recipe: &Recipe) -> Option<Template> {
        let mark = self.knowledge.things.len();
        let target = self.fresh_target(recipe).await.unwrap_or_default();
        let mut write = self.call(recipe, &target, Use::Test).await?;
        let has_own_target = write.is_accepted() && !target.is_empty();
        if !write.is_accepted() && !target.is_empty() {
            write = self.call(recipe, &[], Use::Test).await?;
        }
        let things = write.things();
        let views = self.views(&things, &write.draft.markers()).await;
        let can_go = |thing: &usize| self.remover(&self.knowledge.things[*thing].noun).is_some();
        let template = Template {
            named_by: self.keys_in_use(&write, &views),
            is_found_by_marker: self
                .id_readers
                .get(recipe.operation.noun())
                .is_some_and(Option::is_some),
            has_own_target,
            makes_a_thing: write.made.is_some(),
            leaves_nothing: things.is_empty()
                || write.made.as_ref().is_some_and(can_go)
                || has_own_target && target.iter().any(can_go),
            derives_slug: self.derives_slug(&write),
            plain_length: write.reading.text.len(),
            views,
        };
        self.discard_since(mark).await;
        Some(template)
    }

    fn keys_in_use(&self, write: &Call, views: &[View]) -> Vec<String> {
        let things = write.things();
        let Some(noun) = things
            .first()
            .map(|thing| &self.knowledge.things[*thing].noun)
        else {
            return Vec::new();
        };
        let remover = self.remover(noun);
        let links = views
            .iter()
            .map(|view| &view.recipe)
            .chain(&remover)
            .flat_map(Recipe::links);
        links
            .filter(|(_, linked, _)| linked == noun)
            .map(|(.., key)| key.to_owned())
            .collect()
    }

    fn derives_slug(&self, write: &Call) -> bool {
        let Some(thing) = write.made.map(|thing| &self.knowledge.things[thing]) else {
            return false;
        };
        let is_sent_as = |key: &String| {
            write
                .draft
                .new_values
                .iter()
                .any(|new| handle_key(write.draft.parameter(new.parameter)) == *key)
        };
        let has_marker = |text: &str| thing.markers.iter().any(|marker| text.contains(marker));
        thing.handles.iter().any(|(key, handle)| {
            !is_sent_as(key)
                && handle.value.as_str().is_some_and(has_marker)
                && write.draft.recipe.operation.statement.is_none()
        })
    }

    fn note_marker_loss(
        &mut self,
        recipe: &Recipe,
        class: Class,
        diagnosis: Diagnosis,
        loss: &Loss,
    ) {
        let message = format!(
            "a call of {} with plain, valid arguments {}",
            recipe.operation.name(),
            diagnosis.what()
        );
        let finding = Finding::new(
            exercised::level(diagnosis, class, &recipe.operation),
            message,
        )
        .kind(diagnosis.name())
        .fix(diagnosis.fix());
        let finding = loss.shown_in(finding);
        self.note(&recipe.operation, GeneratedCheck::PayloadSurvived, finding);
    }

    /// Names the texts that take no marker, as with `maxLength: 5`.
    pub fn note_untested(&mut self, plain: &Recipe) {
        let operation = &plain.operation;
        let is_untested = |number: &usize| {
            let candidates = self.candidates(operation, *number);
            let parameter = candidates.parameter;
            parameter.meaning == Meaning::Text
                && !selects(&self.knowledge, operation, parameter)
                && !candidates.all().iter().any(Source::is_fresh)
                && wrap::takes_text(
                    &operation.definition.validator,
                    &operation.full,
                    &parameter.at,
                )
        };
        let names: Vec<String> = (0..operation.parameters.len())
            .filter(is_untested)
            .map(|number| operation.parameters[number].quoted())
            .collect();
        if names.is_empty() {
            return;
        }
        let names = text::list(names, MOST_NAMED_UNTESTED);
        let message = format!(
            "{} was not tested through {names}, where no marker fits",
            operation.name()
        );
        let fix = "write a `roundtrip` case with `values` that fit, and point `at` into structuredContent";
        self.note(
            operation,
            GeneratedCheck::GeneratedCallsAccepted,
            Finding::warning(message).kind("untested").fix(fix),
        );
    }
}
