//! Sending payloads through something that gives them back, and keeping the shortest that fail.
//!
//! A lane is one parameter. All lanes carry a payload in the same call where they can, each
//! between its own markers, so that a tool with many parameters still fits its budget.

use super::failure::ErrorString;
use super::fault::{Fault, Faults};
use crate::base::json::Json;
use crate::case::payload;
use crate::case::payload::Payload;
use crate::judge::roundtrip::echo;
use crate::judge::roundtrip::echo::Difference;
use crate::judge::roundtrip::kind::Kind;
use crate::judge::roundtrip::marker::{Class, Markers};
use crate::judge::roundtrip::shrink;
use crate::judge::roundtrip::site::Site;
use crate::talk::session::{Cause, Failure};

/// Each hang costs a whole timeout.
const MOST_HANGS: usize = 6;
const MOST_HANGS_IN_A_SET: usize = 3;
/// A payload longer than this goes through only a few lanes, which keeps a message within common limits.
const LONGEST_FOR_ALL_LANES: usize = 100_000;
const FEW_LANES: usize = 2;
const MOST_SHRINKING_CALLS: usize = 24;
/// A longer payload tests size, which markers do not hide.
const LONGEST_BARE: usize = 4096;

pub(super) enum Reply {
    Result(Json),
    /// An error or `isError`, in the server's words.
    Refused(String),
    /// A hang or a crash. The server has been started again.
    Lost(Kind, String),
    /// Nothing more can be sent.
    Stopped,
}

impl Reply {
    /// `still_open` tells an HTTP status, such as 413, from a connection that is gone.
    pub fn of_failure(failure: &Failure, still_open: bool) -> Self {
        let last_words = failure
            .stderr
            .lines()
            .next_back()
            .filter(|_| failure.cause != Cause::Timeout);
        let words = last_words.map_or_else(
            || failure.message.clone(),
            |line| format!("{}; its last words: {line}", failure.message),
        );
        match failure.cause {
            Cause::Refused => Self::Refused(words),
            Cause::Transport if still_open => Self::Refused(words),
            Cause::Timeout => Self::Lost(Kind::Hang, words),
            Cause::Unreadable => Self::Lost(Kind::Unreadable, words),
            Cause::Crash | Cause::Transport => Self::Lost(Kind::Crash, words),
            Cause::NotSent | Cause::Interrupted => Self::Stopped,
        }
    }
}

pub(super) trait Channel {
    /// Sends one value for each lane.
    async fn send(&mut self, values: &[Json], escaped: bool) -> Reply;

    fn allows(&self, _lane: usize, _value: &Json) -> bool {
        true
    }

    /// Whether a value may go without markers.
    fn allows_bare(&self, _lane: usize) -> bool {
        true
    }
}

/// Where to look, and how hard.
#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    /// Pointers into `structuredContent`, where the value must equal the payload.
    pub exact: Vec<String>,
    /// Pointers under which markers are looked for; empty for the whole result.
    pub searched: Option<Vec<String>>,
    /// A written case: every payload goes both between markers and bare, and must come back.
    pub strict: bool,
}

impl Scope {
    pub fn written(at: &[String]) -> Self {
        let (exact, searched): (Vec<_>, Vec<_>) =
            at.iter().cloned().partition(|at| echo::is_structured(at));
        Self {
            searched: (exact.is_empty() || !searched.is_empty()).then_some(searched),
            exact,
            strict: true,
        }
    }

    pub fn generated() -> Self {
        Self {
            searched: Some(Vec::new()),
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Marked,
    Bare,
}

#[derive(Clone, Default)]
struct Lane {
    echoes: bool,
    sites: Vec<Site>,
    /// It refuses what other lanes take, so it would spoil their calls.
    alone: bool,
}

pub(super) struct Trips<C> {
    pub channel: C,
    pub faults: Faults,
    /// Payloads that applied and were not sent.
    pub unsent: Vec<String>,
    class: Class,
    scope: Scope,
    markers: Markers,
    lanes: Vec<Lane>,
    /// The set of each payload that got no answer.
    hangs: Vec<Option<&'static str>>,
    was_seen: bool,
    error_string: Option<ErrorString>,
}

impl<C: Channel> Trips<C> {
    pub fn new(channel: C, class: Class, lanes: usize, scope: Scope, seed: u64) -> Self {
        let (faults, unsent, markers) = (Faults::default(), Vec::new(), Markers::new(seed));
        Self {
            channel,
            faults,
            unsent,
            class,
            scope,
            markers,
            lanes: vec![Lane::default(); lanes],
            hangs: Vec::new(),
            was_seen: false,
            error_string: None,
        }
    }

    pub fn echoes(&self, lane: usize) -> bool {
        self.lanes[lane].echoes
    }

    /// Whether the first marker came back, even if in no fixed place.
    pub fn was_seen(&self) -> bool {
        self.was_seen
    }

    /// Whether a payload with no marker can be compared wherever the scope says to look.
    pub fn has_sites(&self, lane: usize) -> bool {
        self.scope.searched.is_none() || !self.lanes[lane].sites.is_empty()
    }

    /// Where a written case should look for this fault's payload, if markers do not fit around it.
    pub fn exact_places(&self, fault: &Fault) -> Vec<String> {
        let text = fault.payload.value.as_str();
        let tight = fault
            .lanes
            .iter()
            .filter(|lane| text.is_some_and(|text| !self.has_room(**lane, text)));
        tight
            .flat_map(|lane| &self.lanes[*lane].sites)
            .filter_map(Site::as_exact)
            .map(str::to_owned)
            .collect()
    }

    fn has_room(&self, lane: usize, text: &str) -> bool {
        self.channel
            .allows(lane, &Markers::new(0).next().around(text).into())
    }

    /// Plants plain markers to learn which lanes come back, and where. `Err` is the first reply, if
    /// it was no result.
    pub async fn discover(&mut self) -> Result<(), Reply> {
        let Some(scope) = self.scope.searched.clone() else {
            self.lanes.iter_mut().for_each(|lane| lane.echoes = true);
            return Ok(());
        };
        let (markers, result) = self.probe().await?;
        for (lane, marker) in self.lanes.iter_mut().zip(&markers) {
            lane.sites = Site::find(&result, &scope, marker);
            lane.echoes = marker
                .as_str()
                .is_some_and(|word| echo::mentions(&result, &scope, word));
        }
        self.was_seen = self.lanes.iter().any(|lane| !lane.sites.is_empty());
        if self.was_seen {
            let second = self.probe().await.ok();
            for (index, lane) in self.lanes.iter_mut().enumerate() {
                lane.sites.retain(|site| {
                    second
                        .as_ref()
                        .is_some_and(|(markers, result)| site.holds(result, &markers[index]))
                });
                lane.echoes |= !lane.sites.is_empty();
            }
        }
        Ok(())
    }

    async fn probe(&mut self) -> Result<(Vec<Json>, Json), Reply> {
        let markers = self.plain_values();
        match self.send(&markers, false, true).await {
            Reply::Result(result) => Ok((markers, result)),
            other => Err(other),
        }
    }

    fn plain_values(&mut self) -> Vec<Json> {
        self.lanes
            .iter()
            .map(|_| self.markers.plain(self.class))
            .collect()
    }

    async fn send(&mut self, values: &[Json], escaped: bool, doubt_success: bool) -> Reply {
        if self.hangs.len() >= MOST_HANGS {
            return Reply::Stopped;
        }
        let doubt_success =
            doubt_success && self.scope.exact.is_empty() && self.scope.searched == Some(Vec::new());
        match self.channel.send(values, escaped).await {
            Reply::Result(result) if doubt_success => self
                .error_string
                .get_or_insert_with(|| ErrorString::learn(&result, values, self.scope.strict))
                .read(result),
            reply => reply,
        }
    }

    /// Sends the payloads of this class through every lane that echoes.
    pub async fn run(&mut self, payloads: &[Payload]) {
        let mut later = Vec::new();
        let class = self.class;
        for payload in payloads
            .iter()
            .filter(|payload| Class::of(&payload.value) == class)
        {
            let faults_before = self.faults.sightings();
            for form in [Form::Marked, Form::Bare] {
                if self.scope.strict && self.faults.sightings() > faults_before {
                    break;
                }
                let is_huge = payload
                    .value
                    .as_str()
                    .is_some_and(|text| text.len() > LONGEST_FOR_ALL_LANES);
                let lanes = (0..self.lanes.len()).filter(|lane| self.takes(*lane, payload, form));
                let lanes: Vec<usize> = lanes
                    .take(if is_huge { FEW_LANES } else { usize::MAX })
                    .collect();
                let (alone, together): (Vec<usize>, Vec<usize>) = lanes
                    .iter()
                    .partition(|lane| lanes.len() > 1 && self.goes_alone(**lane, form));
                later.extend(alone.into_iter().map(|lane| (lane, payload, form)));
                self.send_together(&together, payload, form).await;
            }
        }
        for (lane, payload, form) in later {
            self.send_together(&[lane], payload, form).await;
        }
    }

    /// The words around one bare value may hold another, which would then not be plain.
    fn goes_alone(&self, lane: usize, form: Form) -> bool {
        let lane = &self.lanes[lane];
        lane.alone || (form == Form::Bare && lane.sites.iter().any(Site::is_framed))
    }

    fn takes(&self, lane: usize, payload: &Payload, form: Form) -> bool {
        let text = payload
            .value
            .as_str()
            .filter(|_| self.scope.searched.is_some());
        let marked = text.is_some_and(|text| self.has_room(lane, text));
        let bare = !(self.scope.exact.is_empty() && self.lanes[lane].sites.is_empty())
            && self.channel.allows(lane, &payload.value)
            && self.channel.allows_bare(lane);
        let is_long =
            text.is_some_and(|text| text.len() > LONGEST_BARE) && self.scope.exact.is_empty();
        self.lanes[lane].echoes
            && match (form, self.scope.strict) {
                (Form::Marked, true) => marked,
                (Form::Bare, true) => bare && !is_long,
                (Form::Marked, false) => marked && !(bare && payload.bare),
                (Form::Bare, false) => bare && (payload.bare || !marked),
            }
    }

    async fn send_together(&mut self, lanes: &[usize], payload: &Payload, form: Form) {
        if lanes.is_empty() {
            return;
        }
        let seen = self.attempt(lanes, payload, form).await;
        let is_refusal = |seen: &Option<Vec<(usize, Difference)>>| {
            seen.iter()
                .flatten()
                .any(|(_, found)| found.kind == Kind::Refused)
        };
        if lanes.len() == 1 || !is_refusal(&seen) {
            return self.record(seen, lanes, payload, form);
        }
        let mut refusing = Vec::new();
        for lane in lanes {
            let seen = self.attempt(&[*lane], payload, form).await;
            refusing.extend(is_refusal(&seen).then_some(*lane));
            self.record(seen, &[*lane], payload, form);
        }
        if refusing.len() < lanes.len() {
            refusing
                .into_iter()
                .for_each(|lane| self.lanes[lane].alone = true);
        }
    }

    fn record(
        &mut self,
        seen: Option<Vec<(usize, Difference)>>,
        lanes: &[usize],
        payload: &Payload,
        form: Form,
    ) {
        let Some(seen) = seen else {
            if !self.unsent.contains(&payload.name) {
                self.unsent.push(payload.name.clone());
            }
            return;
        };
        for (lane, difference) in seen {
            let lanes = if difference.kind.is_loss_of_server() {
                lanes.to_vec()
            } else {
                vec![lane]
            };
            self.faults.add(Fault {
                lanes,
                payload: payload.clone(),
                form,
                shrunk: false,
                difference,
                others: Vec::new(),
            });
        }
    }

    /// What went wrong in each lane; `None` if nothing could be sent.
    async fn attempt(
        &mut self,
        lanes: &[usize],
        payload: &Payload,
        form: Form,
    ) -> Option<Vec<(usize, Difference)>> {
        if self.hangs.iter().filter(|set| **set == payload.set).count() >= MOST_HANGS_IN_A_SET {
            return None;
        }
        let mut values = self.plain_values();
        let text = payload.value.as_str().filter(|_| form == Form::Marked);
        let markers: Vec<_> = lanes.iter().map(|_| self.markers.next()).collect();
        for (lane, marker) in lanes.iter().zip(&markers) {
            values[*lane] =
                text.map_or_else(|| payload.value.clone(), |text| marker.around(text).into());
        }
        // A case's own bare value may itself read like an error.
        let (kind, words) = match self
            .send(
                &values,
                payload.escaped,
                text.is_some() || !self.scope.strict,
            )
            .await
        {
            Reply::Result(result) => {
                let scope = self.scope.searched.as_deref().unwrap_or_default();
                let seen = lanes.iter().zip(&markers).flat_map(|(lane, marker)| {
                    let differences = match text {
                        Some(text) => echo::differences(&result, scope, marker, text),
                        None => self.compare_bare(*lane, &result, &payload.value),
                    };
                    differences
                        .into_iter()
                        .map(|difference| (*lane, difference))
                });
                return Some(seen.collect());
            }
            // To refuse what JSON does not promise to carry is the right answer.
            Reply::Refused(_)
                if !self.scope.strict && !payload::is_interoperable(&payload.value) =>
            {
                return Some(Vec::new());
            }
            Reply::Refused(words) => (Kind::Refused, words),
            Reply::Lost(kind, words) => {
                self.hangs
                    .extend((kind == Kind::Hang).then_some(payload.set));
                (kind, words)
            }
            Reply::Stopped => return None,
        };
        let words = markers.iter().fold(words, |words, marker| {
            words.replace(&marker.open, "").replace(&marker.close, "")
        });
        Some(vec![(*lanes.first()?, Difference::said(kind, words))])
    }

    fn compare_bare(&self, lane: usize, result: &Json, sent: &Json) -> Vec<Difference> {
        let exact = self
            .scope
            .exact
            .iter()
            .filter_map(|at| Site::exact(at).difference(result, sent));
        let learned = self.lanes[lane].sites.iter().filter_map(|site| {
            // A tool that was not asked to echo may word its answer to an odd value in another way.
            let is_excused = |found: &Difference| {
                found.kind == Kind::Missing && site.is_framed() && !self.scope.strict
            };
            let stringified = site.stringified(result, sent).filter(|_| self.scope.strict);
            stringified.or_else(|| {
                site.difference(result, sent)
                    .filter(|found| !is_excused(found))
            })
        });
        exact.chain(learned).collect()
    }

    /// Replaces the payload of each fault by the shortest that was found to fail in the same way.
    pub async fn shrink(&mut self) {
        for mut fault in self.faults.take_unexplained() {
            let kind = fault.difference.kind;
            // A refusal says something about a payload only while plain values are still taken.
            let control = if kind == Kind::Refused {
                self.probe().await.err()
            } else {
                None
            };
            if matches!(control, Some(Reply::Refused(_))) && !self.scope.strict {
                continue;
            }
            let is_worthwhile = !kind.is_loss_of_server()
                && payload::is_interoperable(&fault.payload.value)
                && !(fault.payload.set == Some("large")
                    && matches!(kind, Kind::Refused | Kind::Missing))
                && control.is_none();
            let mut calls = if is_worthwhile {
                MOST_SHRINKING_CALLS
            } else {
                0
            };

            while let Some(smaller) = self.smaller(&fault, &mut calls).await {
                fault = smaller;
            }
            self.faults.add(fault);
        }
    }

    async fn smaller(&mut self, fault: &Fault, calls: &mut usize) -> Option<Fault> {
        let (lane, kind) = (*fault.lanes.first()?, fault.difference.kind);
        let received = fault
            .difference
            .received
            .as_ref()
            .filter(|_| kind != Kind::Refused);
        for value in shrink::candidates(&fault.payload.value, received) {
            let payload = Payload {
                value,
                ..fault.payload.clone()
            };
            if !self.channel.allows(lane, &payload.value) {
                continue;
            }
            *calls = calls.checked_sub(1)?;
            let seen = self.attempt(&[lane], &payload, fault.form).await?;
            if let Some((_, difference)) = seen
                .into_iter()
                .find(|(_, found)| found.kind == kind || found.kind.is_loss_of_server())
            {
                let smaller = Fault {
                    payload,
                    shrunk: true,
                    difference,
                    ..fault.clone()
                };
                if smaller.difference.kind == kind {
                    return Some(smaller);
                }
                self.faults.add(Fault {
                    others: Vec::new(),
                    ..smaller
                });
                return None;
            }
        }
        None
    }
}
