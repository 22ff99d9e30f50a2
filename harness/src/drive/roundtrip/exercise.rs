//! Everything that `--call` does to one tool, within its budget.

use super::fault::Fault;
use super::forbidden;
use super::meter::{Budget, Caller, Meter};
use super::reproduce;
use super::slots;
use super::slots::Group;
use super::trip::{Channel, Reply, Scope, Trips};
use crate::base::json::{Json, json};
use crate::base::text;
use crate::case::payload;
use crate::case::payload::Payload;
use crate::case::template::literal;
use crate::judge::roundtrip::kind::Kind;
use crate::judge::roundtrip::marker::{Class, Markers};
use crate::model::catalog;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::schema::Validator;
use crate::schema::generate;
use crate::schema::generate::Generator;
use std::hash::{DefaultHasher, Hash as _, Hasher as _};
use tokio::sync::Mutex;

/// Full arguments are made under this many seeds, which take different branches of a union.
const VARIANTS: u64 = 3;
/// Groups take turns of this many payloads, so that the first cannot use up the budget.
const TURN: usize = 8;

/// Which built-in case reports a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    Callable,
    Escaping,
    Characters,
    Unchanged,
    Accepted,
    Survived,
    Forbidden,
}

impl Topic {
    fn of(kind: Kind) -> Self {
        match kind {
            _ if kind <= Kind::EscapesInterpreted => Self::Escaping,
            _ if kind.is_corruption() => Self::Characters,
            _ if kind.is_loss_of_server() => Self::Survived,
            Kind::Refused => Self::Accepted,
            _ => Self::Unchanged,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Exercised {
    pub findings: Vec<(Topic, Finding)>,
    /// Some parameter came back, so payloads were judged.
    pub echoed: bool,
    pub tried_forbidden: bool,
    /// The names of the payloads that failed, but for those that cost a timeout.
    pub failing: Vec<String>,
}

pub(super) struct Plan<'a> {
    pub payloads: &'a [Payload],
    pub seed: u64,
    pub revision: Revision,
    pub budget: Budget,
    /// Off for the short pass on an older revision, which is not meant to send every payload.
    pub thorough: bool,
}

struct Exercise<'a, C> {
    name: &'a str,
    meter: &'a Mutex<Meter<'a, C>>,
    validator: &'a Validator,
    plan: &'a Plan<'a>,
    minimal: &'a Json,
    report: Exercised,
    groups: Vec<Trips<Through<'a, C>>>,
    probes: u64,
    /// Strings that take no marker.
    untested: Vec<String>,
}

pub(super) async fn exercise<C: Caller>(caller: &mut C, tool: &Json, plan: &Plan<'_>) -> Exercised {
    let (name, schema) = (catalog::name_of(tool), &tool["inputSchema"]);
    let made =
        Generator::new(schema).and_then(|generator| Ok((generator.minimal(plan.seed)?, generator)));
    let (minimal, generator) = match made {
        Ok(made) => made,
        Err(why) => {
            let finding = Finding::unjudged(format!(
                "{name} was not called, because no arguments can be made for it: {why}"
            ));
            let finding = finding.tool(name).at("/inputSchema").kind("no-arguments");
            return Exercised {
                findings: vec![(Topic::Callable, finding)],
                ..Exercised::default()
            };
        }
    };
    let variants: Vec<Json> = (0..VARIANTS)
        .filter_map(|turn| generator.full(plan.seed.wrapping_add(turn)).ok())
        .collect();
    // A marker is no date or address, so it goes only where formats allow it.
    let with_formats = generate::read(schema)
        .and_then(|(dialect, _)| Validator::build(schema, dialect, true))
        .ok();
    let with_formats = with_formats.filter(|strict| {
        variants
            .iter()
            .all(|full| strict.is_valid(full) == Ok(true))
    });
    let validator = with_formats.as_ref().unwrap_or(generator.validator());
    let meter = Mutex::new(Meter::new(caller, name, plan.budget));
    let (report, groups) = (Exercised::default(), Vec::new());
    let mut exercise = Exercise {
        name,
        meter: &meter,
        validator,
        plan,
        minimal: &minimal,
        report,
        groups,
        probes: 0,
        untested: Vec::new(),
    };
    if exercise.call_plainly().await {
        if plan.thorough {
            let full = variants.first().unwrap_or(&minimal);
            exercise
                .send_forbidden(forbidden::calls(
                    schema,
                    generator.validator(),
                    &minimal,
                    full,
                ))
                .await;
        }
        exercise.discover(&variants, generator.validator()).await;
        exercise.send_payloads().await;
    }
    exercise.finish().await
}

impl<'a, C: Caller> Exercise<'a, C> {
    fn note(&mut self, topic: Topic, finding: Finding) {
        self.report.findings.push((topic, finding.tool(self.name)));
    }

    /// Whether the server is still worth calling.
    async fn call_plainly(&mut self) -> bool {
        let reply = self
            .meter
            .lock()
            .await
            .call(self.minimal.clone(), false, false)
            .await;
        self.survived(reply, self.minimal, Class::Text)
    }

    fn survived(&mut self, reply: Reply, arguments: &Json, class: Class) -> bool {
        let Reply::Lost(kind, words) = reply else {
            return true;
        };
        let finding = Finding::new(
            level(kind, class),
            format!(
                "a call of {} with plain, valid arguments {}",
                self.name,
                kind.what()
            ),
        );
        let mut finding = finding
            .kind(kind.name())
            .detail("sent", text::brief(arguments))
            .detail("answer", words)
            .fix(kind.fix());
        finding.evidence.reproduction = Some(reproduce::call(self.name, arguments, false));
        self.note(Topic::Survived, finding);
        false
    }

    async fn send_forbidden(&mut self, calls: Vec<forbidden::Forbidden>) {
        for call in calls.into_iter().take(self.plan.budget.calls.div_ceil(4)) {
            let reply = self
                .meter
                .lock()
                .await
                .call_forbidden(call.arguments.clone())
                .await;
            self.report.tried_forbidden |= !matches!(reply, Reply::Stopped);
            let (name, flaw) = (self.name, &call.flaw);
            let finding = match &reply {
                Reply::Result(_) => Finding::new(
                    call.level,
                    format!("{name} accepts a call {flaw}, which its inputSchema forbids"),
                )
                .kind(call.kind)
                .cause(call.kind),
                Reply::Lost(kind, words) => {
                    Finding::error(format!("a call of {name} {flaw} {}", kind.what()))
                        .kind(kind.name())
                        .detail("answer", words)
                }
                Reply::Refused(_) | Reply::Stopped => continue,
            };
            let reproduction = Some(reproduce::call(name, &call.arguments, true));
            self.note(
                Topic::Forbidden,
                finding
                    .detail("sent", text::brief(&call.arguments))
                    .reproduction(reproduction),
            );
            if matches!(reply, Reply::Lost(Kind::Hang, _)) {
                break;
            }
        }
    }

    /// Plants markers in all slots at once and, where that is refused, in each alone.
    async fn discover(&mut self, variants: &[Json], lax: &Validator) {
        for class in Class::ALL {
            let mut known: Vec<String> = Vec::new();
            for full in variants {
                let mut group = Group::find(class, full, self.validator);
                if class == Class::Text {
                    self.untested.extend(group.add_wrapped(self.validator, lax));
                }
                group.slots.retain(|slot| !known.contains(slot));
                known.extend(group.slots.iter().cloned());
                self.untested
                    .retain(|slot| class != Class::Text || !known.contains(slot));
                let mut pending: Vec<Group> = group
                    .slots
                    .iter()
                    .rev()
                    .map(|slot| group.alone(slot, self.minimal, self.validator))
                    .collect();
                pending.retain(|alone| group.slots.len() > 1 || alone.arguments != group.arguments);
                pending.extend((!group.slots.is_empty()).then_some(group));
                let mut is_whole = true;
                while let Some(group) = pending.pop() {
                    match self.plant(group).await {
                        None => return,
                        Some(true) if is_whole => break,
                        Some(_) => is_whole = false,
                    }
                }
            }
        }
    }

    /// Whether markers were accepted and some came back; `None` once no more should be planted.
    async fn plant(&mut self, group: Group) -> Option<bool> {
        if !self.meter.lock().await.may_explore() {
            return None;
        }
        self.probes += 1;
        // Tools and revisions may share a store, so their markers differ.
        let mut hasher = DefaultHasher::new();
        (self.plan.seed, self.name, self.plan.revision, self.probes).hash(&mut hasher);
        let seed = hasher.finish();
        let (class, lanes) = (group.class, group.slots.len());
        let through = Through {
            meter: self.meter,
            validator: self.validator,
            group,
        };
        let mut trips = Trips::new(through, class, lanes, Scope::generated(), seed);
        if let Err(reply) = trips.discover().await {
            let sent = self.meter.lock().await.last_sent.clone();
            return self.survived(reply, &sent, class).then_some(false);
        }
        if (0..lanes).any(|lane| trips.echoes(lane)) {
            self.groups.push(trips);
        }
        Some(true)
    }

    async fn send_payloads(&mut self) {
        for turn in self.plan.payloads.chunks(TURN) {
            for trips in &mut self.groups {
                trips.run(turn).await;
            }
        }
        for trips in &mut self.groups {
            trips.shrink().await;
        }
    }

    async fn finish(mut self) -> Exercised {
        let mut unsent: Vec<String> = Vec::new();
        for mut trips in std::mem::take(&mut self.groups) {
            self.report.echoed = true;
            unsent.append(&mut trips.unsent);
            for fault in trips.faults.take_unexplained() {
                self.report.failing.extend(
                    (fault.difference.kind != Kind::Hang).then(|| fault.payload.name.clone()),
                );
                let at = trips.exact_places(&fault);
                self.note(
                    Topic::of(fault.difference.kind),
                    finding(self.name, &trips.channel, &fault, &at),
                );
            }
        }
        unsent.sort();
        unsent.dedup();
        let meter = self.meter;
        if let Some(finding) = meter
            .lock()
            .await
            .shortfall(unsent.len(), self.plan.thorough)
        {
            self.note(Topic::Callable, finding);
        }
        self.note_untested();
        self.report
    }

    fn note_untested(&mut self) {
        self.untested.sort();
        self.untested.dedup();
        if self.untested.is_empty() || !self.plan.thorough {
            return;
        }
        let names = text::list(
            self.untested
                .iter()
                .map(|slot| format!("`{}`", slots::name(slot))),
            5,
        );
        let message = format!(
            "{} was not tested through {names}, where no marker fits",
            self.name
        );
        let fix = "write a `roundtrip` case with `values` that fit, and point `at` into structuredContent";
        self.note(
            Topic::Callable,
            Finding::warning(message).kind("untested").fix(fix),
        );
    }
}

fn level(kind: Kind, class: Class) -> Level {
    match kind {
        // A number may say how much work to do.
        Kind::Hang if class == Class::Number => Level::Warning,
        _ if kind.is_corruption() || kind.is_loss_of_server() => Level::Error,
        _ => Level::Warning,
    }
}

fn finding<C>(tool: &str, through: &Through<'_, C>, fault: &Fault, at: &[String]) -> Finding {
    let group = &through.group;
    let (kind, value) = (fault.difference.kind, &fault.payload.value);

    let level = if payload::is_interoperable(value) {
        level(kind, group.class)
    } else {
        Level::Warning
    };
    let slots: Vec<&String> = fault.lanes.iter().map(|lane| &group.slots[*lane]).collect();
    let names = text::list(
        slots.iter().map(|slot| format!("`{}`", slots::name(slot))),
        3,
    );
    let word = Markers::new(0).next().open;
    let template = |slot: &String| {
        let carrier = group
            .carrier(slot, &word.as_str().into(), through.validator)
            .map(|value| literal(&value));
        carrier
            .as_ref()
            .and_then(Json::as_str)
            .unwrap_or(&word)
            .replace(&word, "${payload}")
    };
    let places: Vec<_> = slots.iter().map(|slot| (*slot, template(slot))).collect();
    let reproduction = Some(reproduce::generated(
        tool,
        &group.arguments,
        &places,
        &fault.payload,
        at,
    ));
    fault
        .finding(level, &format!("a value sent to {tool} as {names}"))
        .reproduction(reproduction)
}

/// A group of slots of a tool, as something to send payloads through.
struct Through<'a, C> {
    meter: &'a Mutex<Meter<'a, C>>,
    validator: &'a Validator,
    group: Group,
}

impl<C: Caller> Channel for Through<'_, C> {
    async fn send(&mut self, values: &[Json], escaped: bool) -> Reply {
        let may_be_ignored = !values.iter().all(payload::is_interoperable);
        self.meter
            .lock()
            .await
            .call(
                self.group.filled(values, self.validator),
                escaped,
                may_be_ignored,
            )
            .await
    }

    fn allows(&self, lane: usize, value: &Json) -> bool {
        let accepts = |value: &Json| {
            self.group
                .carrier(&self.group.slots[lane], value, self.validator)
                .is_some()
        };
        // For an optional parameter null means "not given", which is no value to give back.
        accepts(value) && (!value.is_null() || accepts(&json!([0])))
    }

    fn allows_bare(&self, lane: usize) -> bool {
        let slot = &self.group.slots[lane];
        self.group.class != Class::Text
            || !(slots::is_path(slot) || self.group.wrapped.contains(slot))
    }
}
