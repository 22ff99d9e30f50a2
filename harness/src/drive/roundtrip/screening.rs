//! Sending a whole set of payloads in one string. If that comes back intact, so has each of them.

use super::channel::Channel;
use super::trip::{Parcel, Trips};
use crate::case::payload::Payload;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::marker::Packing;
use indexmap::IndexMap;

/// As in a marker, it forms no escape after a backslash and composes with no accent.
const SEPARATOR: &str = "q";

impl<C: Channel> Trips<C> {
    /// Gives the payloads of the sets that went wrong, and those that could not be joined.
    pub async fn screen(&mut self, mut payloads: Vec<Payload>) -> (Vec<Payload>, Vec<Payload>) {
        payloads.retain(|payload| self.carries(payload));
        let mut sets: IndexMap<_, Vec<Payload>> = IndexMap::new();
        let mut single = Vec::new();
        for payload in payloads {
            let lanes = self.marked_lanes(&payload);
            if lanes.is_empty() || payload.bare || payload.is_harsh() {
                single.push(payload);
            } else {
                sets.entry((payload.set, payload.escaped, lanes))
                    .or_default()
                    .push(payload);
            }
        }
        let mut suspect = Vec::new();
        let mut known = Vec::new();
        for ((.., lanes), members) in sets {
            if members.len() == 1 && !self.is_silent()
                || !self.passes_joined(&lanes, &members, &mut known).await
            {
                suspect.extend(members);
            }
        }
        (suspect, single)
    }

    fn marked_lanes(&self, payload: &Payload) -> Vec<usize> {
        self.lanes_for(Parcel {
            payload,
            packing: Packing::Marked,
        })
    }

    /// `known` has what earlier sets showed. A tool that upper-cases shows that on every set.
    async fn passes_joined(
        &mut self,
        lanes: &[usize],
        members: &[Payload],
        known: &mut Vec<(usize, Diagnosis)>,
    ) -> bool {
        let texts: Vec<&str> = members
            .iter()
            .filter_map(|payload| payload.value.as_str())
            .collect();
        let joined = Payload {
            value: texts.join(SEPARATOR).into(),
            ..members[0].clone()
        };
        let bare_lanes = members.iter().any(|payload| {
            !self
                .lanes_for(Parcel {
                    payload,
                    packing: Packing::Bare,
                })
                .is_empty()
        });
        if self.marked_lanes(&joined) != lanes || bare_lanes {
            return self.is_silent();
        }
        let parcel = Parcel {
            payload: &joined,
            packing: Packing::Marked,
        };
        let Some(seen) = self.attempt(lanes, parcel).await else {
            return false;
        };
        if self.is_silent() {
            return !seen
                .iter()
                .any(|found| found.difference.diagnosis.is_loss_of_server());
        }
        let shown: Vec<_> = seen
            .iter()
            .map(|found| (found.lane, found.difference.diagnosis))
            .collect();
        let is_nothing_new = shown.iter().all(|one| {
            matches!(one.1, Diagnosis::CaseChanged | Diagnosis::Fenced) && known.contains(one)
        });
        known.extend(shown);
        if is_nothing_new {
            members
                .iter()
                .for_each(|payload| self.compared.add(payload));
        }
        is_nothing_new
    }
}
