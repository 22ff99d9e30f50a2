//! Sending payloads through a channel, and noting what comes back changed.
//!
//! First plain markers are sent, to learn which lanes echo and where. Then each payload goes
//! through all of those lanes in one call, in each between markers of its own, so that a tool with
//! many parameters still fits its budget.

use super::channel::{Channel, Charset};
use super::compared::Compared;
use crate::base::json::Json;
use crate::case::payload::{self, Payload};
use crate::judge::roundtrip::defect::{Defect, Defects};
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::difference::Difference;
use crate::judge::roundtrip::disguise::ErrorString;
use crate::judge::roundtrip::echo;
use crate::judge::roundtrip::marker::{Class, Marker, Markers, Packing};
use crate::judge::roundtrip::reply::TripReply;
use crate::judge::roundtrip::scope::{TripMode, TripScope};
use crate::judge::roundtrip::site::Site;
use std::collections::BTreeSet;

/// Each hang costs a whole timeout.
const MOST_HANGS: usize = 6;
const MOST_HANGS_IN_A_SET: usize = 3;
/// A longer payload goes through only a few lanes, which keeps a message within common limits.
const LONGEST_FOR_ALL_LANES: usize = 100_000;
const FEW_LANES: usize = 2;
/// A longer payload tests size, which markers do not hide.
const LONGEST_BARE: usize = 4096;

/// What is known of one of the values in a call.
#[derive(Clone, Default)]
struct Lane {
    /// A marker that was sent here came back.
    echoes: bool,
    /// Where two markers in turn came back.
    sites: Vec<Site>,
    /// It gets payloads only to see whether they are taken.
    is_silent: bool,
    /// It refuses what other lanes take, so it would spoil their calls.
    is_choosy: bool,
}

impl Lane {
    /// Whether it needs calls of its own. A bare payload in a frame does: the answer `Saved A as B`
    /// could not be taken apart if both A and B were payloads.
    fn goes_alone(&self, packing: Packing) -> bool {
        self.is_choosy || (packing == Packing::Bare && self.sites.iter().any(Site::is_framed))
    }
}

/// A payload, and how it is sent.
#[derive(Clone, Copy)]
pub(crate) struct Parcel<'a> {
    pub payload: &'a Payload,
    pub packing: Packing,
}

impl<'a> Parcel<'a> {
    /// The text that goes between markers; `None` if the payload goes bare.
    fn marked_text(self) -> Option<&'a str> {
        match self.packing {
            Packing::Marked => self.payload.value.as_str(),
            Packing::Bare => None,
        }
    }
}

pub(crate) struct LaneDifference {
    pub lane: usize,
    pub difference: Difference,
}

/// A call with a plain marker in each lane, and its result.
pub(crate) struct PlainCall {
    markers: Vec<Json>,
    result: Json,
}

/// The round trips of one class of values through one channel.
pub(crate) struct Trips<C> {
    pub channel: C,
    pub defects: Defects,
    pub compared: Compared,
    /// The names of payloads that should have been sent and were not.
    pub unsent: BTreeSet<String>,
    class: Class,
    scope: TripScope,
    markers: Markers,
    lanes: Vec<Lane>,
    /// The set of each payload that got no answer.
    hangs: Vec<Option<&'static str>>,
    saw_first_marker: bool,
    /// Learned from the first result.
    error_string: Option<ErrorString>,
}

impl<C: Channel> Trips<C> {
    pub fn new(
        channel: C,
        class: Class,
        lane_count: usize,
        scope: TripScope,
        markers: Markers,
    ) -> Self {
        Self {
            channel,
            defects: Defects::default(),
            compared: Compared::default(),
            unsent: BTreeSet::new(),
            class,
            scope,
            markers,
            lanes: vec![Lane::default(); lane_count],
            hangs: Vec::new(),
            saw_first_marker: false,
            error_string: None,
        }
    }

    pub fn is_written(&self) -> bool {
        self.scope.mode == TripMode::Written
    }

    pub fn has_echo(&self) -> bool {
        self.lanes.iter().any(|lane| lane.echoes)
    }

    /// Whether the first marker came back, even if the second came back elsewhere.
    pub fn saw_first_marker(&self) -> bool {
        self.saw_first_marker
    }

    /// Whether a bare payload can be compared wherever the scope says to look.
    pub fn can_compare_bare(&self) -> bool {
        self.scope.searched.is_none() || self.has_sites()
    }

    fn has_sites(&self) -> bool {
        self.lanes.iter().any(|lane| !lane.sites.is_empty())
    }

    /// The `at` that a written case needs for this defect, if its payload cannot go marked.
    pub fn exact_places(&self, defect: &Defect) -> Vec<String> {
        let Some(text) = defect.payload.value.as_str() else {
            return Vec::new();
        };
        defect
            .lanes
            .iter()
            .filter(|lane| !self.allows_marked(**lane, text))
            .flat_map(|lane| &self.lanes[*lane].sites)
            .filter_map(Site::as_exact)
            .map(str::to_owned)
            .collect()
    }

    fn allows_marked(&self, lane: usize, text: &str) -> bool {
        self.channel
            .allows(lane, &Marker::sample().around(text).into())
    }

    /// Sends plain markers to learn which lanes come back, and where. `Err` is the first reply, if
    /// it was no result.
    pub async fn discover(&mut self) -> Result<(), TripReply> {
        let Some(roots) = self.scope.searched.clone() else {
            // The case says where the value stands.
            for lane in &mut self.lanes {
                lane.echoes = true;
            }
            return Ok(());
        };
        let first = self.call_plainly().await?;
        for (lane, marker) in self.lanes.iter_mut().zip(&first.markers) {
            lane.sites = Site::find(&first.result, &roots, marker);
            lane.sites
                .retain(|site| self.channel.is_steady(site.pointer()));
            lane.echoes = marker
                .as_str()
                .is_some_and(|word| echo::mentions(&first.result, &roots, word));
        }
        self.saw_first_marker = self.has_sites();
        if self.saw_first_marker {
            self.confirm_sites().await;
        }
        Ok(())
    }

    /// Keeps the sites where a second marker comes back too, unlike the end of a growing list.
    async fn confirm_sites(&mut self) {
        let second = self.call_plainly().await;
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            match &second {
                Ok(call) => lane
                    .sites
                    .retain(|site| site.holds(&call.result, &call.markers[index])),
                Err(_) => lane.sites.clear(),
            }
            lane.echoes |= !lane.sites.is_empty();
        }
    }

    pub async fn call_plainly(&mut self) -> Result<PlainCall, TripReply> {
        let markers = self.plain_values();
        let reply = self.send(&markers, Charset::Utf8).await;
        match self.without_disguise(reply, &markers) {
            TripReply::Result(result) => Ok(PlainCall { markers, result }),
            other => Err(other),
        }
    }

    fn plain_values(&mut self) -> Vec<Json> {
        self.lanes
            .iter()
            .map(|_| self.markers.plain(self.class))
            .collect()
    }

    async fn send(&mut self, values: &[Json], charset: Charset) -> TripReply {
        if self.hangs.len() >= MOST_HANGS {
            return TripReply::Stopped;
        }
        self.channel.send(values, charset).await
    }

    /// Turns a result that reads as an error into a refusal, unless a case says where to look.
    fn without_disguise(&mut self, reply: TripReply, sent: &[Json]) -> TripReply {
        match reply {
            TripReply::Result(result) if self.scope.is_whole_result() => self
                .error_string
                .get_or_insert_with(|| ErrorString::learn(&result, sent, self.scope.mode))
                .read(result),
            reply => reply,
        }
    }

    /// Sends the payloads of this class through every lane that echoes.
    pub async fn run(&mut self, payloads: &[Payload]) {
        // Calls for a single lane come last, since they use the budget least well.
        let mut single_calls = Vec::new();
        for payload in payloads {
            if Class::of(&payload.value) != self.class {
                continue;
            }
            let sightings_before = self.defects.sightings();
            for packing in [Packing::Marked, Packing::Bare] {
                let parcel = Parcel { payload, packing };
                let lanes = self.lanes_for(parcel);
                let mut together = Vec::new();
                for &lane in &lanes {
                    if lanes.len() > 1 && self.lanes[lane].goes_alone(packing) {
                        single_calls.push((lane, parcel));
                    } else {
                        together.push(lane);
                    }
                }
                self.send_together(&together, parcel).await;
                // What failed between markers need not go bare as well.
                if self.is_written() && self.defects.sightings() > sightings_before {
                    break;
                }
            }
        }
        for (lane, parcel) in single_calls {
            self.send_together(&[lane], parcel).await;
        }
    }

    /// From now on, sends only through those of `lanes` where no bare payload can be compared.
    /// Gives whether any is left.
    pub fn turn_to_silent(&mut self, lanes: &[usize]) -> bool {
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            lane.is_silent = lane.sites.is_empty() && lanes.contains(&index);
            lane.echoes = lane.is_silent;
        }
        self.has_echo()
    }

    pub fn is_silent(&self) -> bool {
        self.lanes.iter().any(|lane| lane.is_silent)
    }

    pub fn carries(&self, payload: &Payload) -> bool {
        Class::of(&payload.value) == self.class && self.has_echo()
    }

    pub fn lanes_for(&self, parcel: Parcel<'_>) -> Vec<usize> {
        let length = parcel.payload.value.as_str().map_or(0, str::len);
        let most = if length > LONGEST_FOR_ALL_LANES {
            FEW_LANES
        } else {
            usize::MAX
        };
        (0..self.lanes.len())
            .filter(|lane| self.takes(*lane, parcel))
            .take(most)
            .collect()
    }

    /// A written case sends a payload in both packings. Generated calls send it in one: marked if
    /// they can, unless markers would hide what it tests.
    fn takes(&self, lane: usize, Parcel { payload, packing }: Parcel<'_>) -> bool {
        if !self.lanes[lane].echoes {
            return false;
        }
        let markable_text = self.scope.searched.as_ref().and(payload.value.as_str());
        let can_go_marked = markable_text.is_some_and(|text| self.allows_marked(lane, text));
        let has_exact_place = !self.scope.exact.is_empty();
        let can_go_bare =
            (has_exact_place || self.lanes[lane].is_silent || !self.lanes[lane].sites.is_empty())
                && self.channel.allows(lane, &payload.value)
                && self.channel.allows_bare(lane);
        let is_long = markable_text.is_some_and(|text| text.len() > LONGEST_BARE);
        let prefers_bare = can_go_bare && (payload.bare || !can_go_marked);
        match (self.scope.mode, packing) {
            (TripMode::Written, Packing::Marked) => can_go_marked,
            (TripMode::Written, Packing::Bare) => can_go_bare && (has_exact_place || !is_long),
            (TripMode::Generated, Packing::Marked) => can_go_marked && !prefers_bare,
            (TripMode::Generated, Packing::Bare) => prefers_bare,
        }
    }

    /// One call for all of `lanes` or, if that is refused, one for each, to see which refuses.
    async fn send_together(&mut self, lanes: &[usize], parcel: Parcel<'_>) {
        if lanes.is_empty() {
            return;
        }
        let seen = self.attempt(lanes, parcel).await;
        if lanes.len() == 1 || !seen.as_deref().is_some_and(is_refusal) {
            self.record(seen, lanes, parcel);
            return;
        }
        let mut refusing = Vec::new();
        for &lane in lanes {
            let seen = self.attempt(&[lane], parcel).await;
            if seen.as_deref().is_some_and(is_refusal) {
                refusing.push(lane);
            }
            self.record(seen, &[lane], parcel);
        }
        if refusing.len() < lanes.len() {
            for lane in refusing {
                self.lanes[lane].is_choosy = true;
            }
        }
    }

    fn record(&mut self, seen: Option<Vec<LaneDifference>>, lanes: &[usize], parcel: Parcel<'_>) {
        let Parcel { payload, packing } = parcel;
        let Some(seen) = seen else {
            self.unsent.insert(payload.name.clone());
            return;
        };
        for LaneDifference { lane, difference } in seen {
            if self.channel.excuses(lane, payload, &difference) {
                continue;
            }
            // Nothing shows which lane a server hung or died on.
            let blamed = if difference.diagnosis.is_loss_of_server() {
                lanes.to_vec()
            } else {
                vec![lane]
            };
            self.defects
                .add(Defect::new(blamed, payload.clone(), packing, difference));
        }
    }

    /// One call with the parcel in `lanes` and plain markers in the others. Gives what went wrong,
    /// or `None` if nothing could be sent.
    pub async fn attempt(
        &mut self,
        lanes: &[usize],
        parcel: Parcel<'_>,
    ) -> Option<Vec<LaneDifference>> {
        let payload = parcel.payload;
        let hangs_in_set = self.hangs.iter().filter(|set| **set == payload.set);
        if hangs_in_set.count() >= MOST_HANGS_IN_A_SET {
            return None;
        }
        let mut values = self.plain_values();
        let markers: Vec<Marker> = lanes.iter().map(|_| self.markers.next()).collect();
        for (&lane, marker) in lanes.iter().zip(&markers) {
            values[lane] = match parcel.marked_text() {
                Some(text) => marker.around(text).into(),
                None => payload.value.clone(),
            };
        }
        let mut reply = self.send(&values, Charset::of(payload)).await;
        // A case's own bare value may itself read like an error.
        if parcel.marked_text().is_some() || !self.is_written() {
            reply = self.without_disguise(reply, &values);
        }
        let difference = match reply {
            TripReply::Result(_) if self.is_silent() => return Some(Vec::new()),
            TripReply::Result(result) => {
                self.compared.add(payload);
                return Some(self.compare(&result, lanes, &markers, parcel));
            }
            // To refuse what JSON does not promise to carry is the right answer.
            TripReply::Refused(_)
                if !self.is_written() && !payload::is_interoperable(&payload.value) =>
            {
                return Some(Vec::new());
            }
            TripReply::Refused(words) => {
                Difference::new(Diagnosis::Refused, without_markers(words, &markers))
            }
            TripReply::Lost(diagnosis, mut loss) => {
                loss.words = without_markers(loss.words, &markers);
                loss.stderr = without_markers(loss.stderr, &markers);
                Difference::of_loss(diagnosis, loss)
            }
            TripReply::Stopped => return None,
        };
        if difference.diagnosis == Diagnosis::Hang {
            self.hangs.push(payload.set);
        }
        Some(vec![LaneDifference {
            lane: *lanes.first()?,
            difference,
        }])
    }

    /// `markers` has one for each of `lanes`.
    fn compare(
        &self,
        result: &Json,
        lanes: &[usize],
        markers: &[Marker],
        parcel: Parcel<'_>,
    ) -> Vec<LaneDifference> {
        let roots = self.scope.searched.as_deref().unwrap_or_default();
        let mut seen = Vec::new();
        for (&lane, marker) in lanes.iter().zip(markers) {
            let sites = &self.lanes[lane].sites;
            let differences = match parcel.marked_text() {
                Some(text) => echo::differences(result, roots, marker, text),
                None => self
                    .scope
                    .compare_bare(sites, result, &parcel.payload.value),
            };
            for difference in differences {
                if !self.channel.excuses(lane, parcel.payload, &difference) {
                    seen.push(LaneDifference { lane, difference });
                }
            }
        }
        seen
    }
}

fn is_refusal(seen: &[LaneDifference]) -> bool {
    seen.iter()
        .any(|found| found.difference.diagnosis == Diagnosis::Refused)
}

/// An error may quote what was sent. The markers in that would only puzzle a reader.
fn without_markers(mut words: String, markers: &[Marker]) -> String {
    for marker in markers {
        words = words.replace(&marker.open, "").replace(&marker.close, "");
    }
    words
}
