//! Everything that `--call` does to one tool, within its budget: a plain call, forbidden calls,
//! markers to learn which parameters come back, and then payloads through those.

use super::arguments::quoted_name;
use super::exercised::{self, Exercised};
use super::forbidden::{self, ForbiddenCall};
use super::meter::{Budget, Caller, GeneratedCall, Meter};
use super::reproduce;
use super::slot_channel::SlotChannel;
use super::slots::SlotGroup;
use super::trip::Trips;
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::GeneratedCheck;
use crate::case::payload::Payload;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::marker::{Class, Markers};
use crate::judge::roundtrip::reply::TripReply;
use crate::judge::roundtrip::scope::TripScope;
use crate::model::catalog;
use crate::model::finding::Finding;
use crate::model::revision::Revision;
use crate::schema::Formats;
use crate::schema::Validator;
use crate::schema::generate::{self, Generator};
use std::collections::BTreeSet;
use std::fmt::Display;
use std::hash::{DefaultHasher, Hash as _, Hasher as _};
use std::ops::ControlFlow;
use tokio::sync::Mutex;

/// Full arguments are made under this many seeds, which take different branches of a union.
const VARIANTS: u64 = 3;
/// Groups take turns of this many payloads, so that the first cannot use up the budget.
const PAYLOADS_IN_A_TURN: usize = 8;
/// At most one call in this many is a forbidden one.
const CALLS_FOR_EACH_FORBIDDEN: usize = 4;
const MOST_NAMED_UNTESTED: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Thoroughness {
    Full,
    /// On an older revision. No forbidden call is made, and what is left untried is not reported.
    Short,
}

pub(super) struct ExercisePlan<'a> {
    pub payloads: &'a [Payload],
    pub seed: u64,
    pub revision: Revision,
    pub budget: Budget,
    pub thoroughness: Thoroughness,
}

/// How a call with markers in a group of slots went.
#[derive(PartialEq, Eq)]
enum MarkerTrial {
    /// The tool took them, whether or not any came back.
    Accepted,
    Refused,
    /// The budget for markers is spent, or the server was lost.
    GiveUp,
}

struct Exercise<'a, C> {
    tool: &'a str,
    meter: &'a Mutex<Meter<'a, C>>,
    /// Checks formats too, where it can.
    validator: &'a Validator,
    plan: &'a ExercisePlan<'a>,
    /// Valid arguments with nothing optional.
    minimal: &'a Json,
    found: Exercised,
    /// One for each group of slots in which a marker came back.
    echoing: Vec<Trips<SlotChannel<'a, C>>>,
    groups_tried: u64,
    /// The pointers to strings that take text, but no marker.
    untested: BTreeSet<String>,
}

pub(super) async fn exercise<C: Caller>(
    caller: &mut C,
    tool: &Json,
    plan: &ExercisePlan<'_>,
) -> Exercised {
    let name = catalog::name_of(tool);
    let schema = &tool["inputSchema"];
    let generator = match Generator::new(schema) {
        Ok(generator) => generator,
        Err(why) => return not_called(name, why),
    };
    let minimal = match generator.minimal(plan.seed) {
        Ok(minimal) => minimal,
        Err(why) => return not_called(name, why),
    };
    let variants: Vec<Json> = (0..VARIANTS)
        .filter_map(|variant| generator.full(plan.seed.wrapping_add(variant)).ok())
        .collect();
    let lax = generator.validator();
    let with_formats = validator_with_formats(schema, &variants);
    let meter = Mutex::new(Meter::new(caller, name, plan.budget));
    let mut exercise = Exercise {
        tool: name,
        meter: &meter,
        validator: with_formats.as_ref().unwrap_or(lax),
        plan,
        minimal: &minimal,
        found: Exercised::default(),
        echoing: Vec::new(),
        groups_tried: 0,
        untested: BTreeSet::new(),
    };
    if exercise.survives_plain_call().await {
        if plan.thoroughness == Thoroughness::Full {
            let full = variants.first().unwrap_or(&minimal);
            let calls = forbidden::calls(schema, lax, &minimal, full);
            exercise.send_forbidden(&calls).await;
        }
        exercise.discover(&variants, lax).await;
        exercise.send_payloads().await;
    }
    exercise.finish().await
}

fn not_called(tool: &str, why: impl Display) -> Exercised {
    let message = format!("{tool} was not called, because no arguments can be made for it: {why}");
    let finding = Finding::unjudged(message)
        .tool(tool)
        .at("/inputSchema")
        .kind("no-arguments");
    Exercised {
        findings: vec![(GeneratedCheck::GeneratedCallsAccepted, finding)],
        ..Exercised::default()
    }
}

/// A validator that keeps markers out of dates and addresses. There is none if it would refuse the
/// generated arguments themselves.
fn validator_with_formats(schema: &Json, variants: &[Json]) -> Option<Validator> {
    let (dialect, _) = generate::read(schema).ok()?;
    let validator = Validator::build(schema, dialect, Formats::Asserted).ok()?;
    let takes_all = variants
        .iter()
        .all(|full| validator.is_valid(full) == Ok(true));
    takes_all.then_some(validator)
}

impl<C: Caller> Exercise<'_, C> {
    fn note(&mut self, check: GeneratedCheck, finding: Finding) {
        self.found.findings.push((check, finding.tool(self.tool)));
    }

    async fn survives_plain_call(&mut self) -> bool {
        let call = GeneratedCall::plain(self.minimal.clone());
        let reply = self.meter.lock().await.call_valid(call).await;
        let TripReply::Lost(diagnosis, words) = reply else {
            return true;
        };
        self.note_loss(diagnosis, words, Class::Text).await;
        false
    }

    /// The last call, which had no payload in it, lost the server.
    async fn note_loss(&mut self, diagnosis: Diagnosis, words: String, class: Class) {
        let tool = self.tool;
        let arguments = self.meter.lock().await.last_sent.clone();
        let what = diagnosis.what();
        let message = format!("a call of {tool} with plain, valid arguments {what}");
        let finding = Finding::new(exercised::level(diagnosis, class), message)
            .kind(diagnosis.name())
            .detail("sent", text::brief(&arguments))
            .detail("answer", words)
            .fix(diagnosis.fix())
            .reproduction(reproduce::answered_call(tool, &arguments));
        self.note(GeneratedCheck::PayloadSurvived, finding);
    }

    async fn send_forbidden(&mut self, calls: &[ForbiddenCall]) {
        let most = self.plan.budget.calls.div_ceil(CALLS_FOR_EACH_FORBIDDEN);
        for call in calls.iter().take(most) {
            let arguments = call.arguments.clone();
            let reply = self.meter.lock().await.call_forbidden(arguments).await;
            self.found.tried_forbidden |= !matches!(reply, TripReply::Stopped);
            if let Some(finding) = call.finding(self.tool, &reply) {
                self.note(GeneratedCheck::ForbiddenArguments, finding);
            }
            if matches!(reply, TripReply::Lost(Diagnosis::Hang, _)) {
                break;
            }
        }
    }

    /// Finds the slots of each class in each variant of the arguments, and tries markers in them.
    async fn discover(&mut self, variants: &[Json], lax: &Validator) {
        for class in Class::ALL {
            let mut known: Vec<String> = Vec::new();
            for full in variants {
                let mut group = SlotGroup::find(class, full, self.validator);
                if class == Class::Text {
                    self.untested.extend(group.add_wrapped(self.validator, lax));
                    // What has no room for a marker in one variant may have it in another.
                    self.untested
                        .retain(|at| !known.contains(at) && !group.slots.contains(at));
                }
                group.slots.retain(|slot| !known.contains(slot));
                if group.slots.is_empty() {
                    continue;
                }
                known.extend(group.slots.iter().cloned());
                if self.try_together_or_singly(group).await.is_break() {
                    return;
                }
            }
        }
    }

    /// Sends markers in all slots at once and, if that is refused, in each alone.
    async fn try_together_or_singly(&mut self, group: SlotGroup) -> ControlFlow<()> {
        let singles = group.split(self.minimal, self.validator);
        match self.try_markers(group).await {
            MarkerTrial::Accepted => return ControlFlow::Continue(()),
            MarkerTrial::GiveUp => return ControlFlow::Break(()),
            MarkerTrial::Refused => {}
        }
        for single in singles {
            if self.try_markers(single).await == MarkerTrial::GiveUp {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }

    async fn try_markers(&mut self, group: SlotGroup) -> MarkerTrial {
        if !self.meter.lock().await.may_explore() {
            return MarkerTrial::GiveUp;
        }
        let class = group.class;
        let lane_count = group.slots.len();
        let channel = SlotChannel {
            meter: self.meter,
            validator: self.validator,
            group,
        };
        let seed = self.next_marker_seed();
        let mut trips = Trips::new(
            channel,
            class,
            lane_count,
            TripScope::generated(),
            Markers::new(seed),
        );
        match trips.discover().await {
            Ok(()) => {
                if trips.has_echo() {
                    self.echoing.push(trips);
                }
                MarkerTrial::Accepted
            }
            Err(TripReply::Lost(diagnosis, words)) => {
                self.note_loss(diagnosis, words, class).await;
                MarkerTrial::GiveUp
            }
            Err(_) => MarkerTrial::Refused,
        }
    }

    /// Tools, revisions and groups may share a store, so their markers must differ.
    fn next_marker_seed(&mut self) -> u64 {
        self.groups_tried += 1;
        let mut hasher = DefaultHasher::new();
        self.plan.seed.hash(&mut hasher);
        self.tool.hash(&mut hasher);
        self.plan.revision.hash(&mut hasher);
        self.groups_tried.hash(&mut hasher);
        hasher.finish()
    }

    async fn send_payloads(&mut self) {
        for turn in self.plan.payloads.chunks(PAYLOADS_IN_A_TURN) {
            for trips in &mut self.echoing {
                trips.run(turn).await;
            }
        }
        for trips in &mut self.echoing {
            trips.shrink().await;
        }
    }

    async fn finish(mut self) -> Exercised {
        let mut unsent = BTreeSet::new();
        for mut trips in std::mem::take(&mut self.echoing) {
            self.note_defects(&mut trips);
            unsent.extend(trips.unsent);
            self.found.compared.merge(trips.compared);
        }
        let meter = self.meter.lock().await;
        self.found.acceptance = meter.acceptance.clone();
        self.found.spare_calls = meter.spare_calls();
        let mut shortfalls = Vec::new();
        match self.plan.thoroughness {
            Thoroughness::Full => {
                shortfalls.extend(
                    meter
                        .never_accepted()
                        .or_else(|| meter.incomplete(unsent.len())),
                );
                shortfalls.extend(self.untested_finding());
            }
            Thoroughness::Short => shortfalls.extend(meter.never_accepted()),
        }
        for finding in shortfalls {
            self.note(GeneratedCheck::GeneratedCallsAccepted, finding);
        }
        self.found
    }

    fn note_defects(&mut self, trips: &mut Trips<SlotChannel<'_, C>>) {
        for defect in trips.defects.take_unexplained() {
            if defect.diagnosis() != Diagnosis::Hang {
                self.found.failing.push(defect.payload.name.clone());
            }
            let at = trips.exact_places(&defect);
            let finding = trips.channel.finding(self.tool, &defect, &at);
            self.note(exercised::check_for(defect.diagnosis()), finding);
        }
    }

    fn untested_finding(&self) -> Option<Finding> {
        if self.untested.is_empty() {
            return None;
        }
        let tool = self.tool;
        let names = self.untested.iter().map(|at| quoted_name(at));
        let names = text::list(names, MOST_NAMED_UNTESTED);
        let message = format!("{tool} was not tested through {names}, where no marker fits");
        let fix = "write a `roundtrip` case with `values` that fit, \
                   and point `at` into structuredContent";
        Some(Finding::warning(message).kind("untested").fix(fix))
    }
}
