//! Looking for the shortest payload that shows a defect: `\` says more than a whole Windows path.

use super::channel::Channel;
use super::trip::{Parcel, Trips};
use crate::case::payload::Payload;
use crate::judge::roundtrip::defect::Defect;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::reply::TripReply;
use crate::judge::roundtrip::shrink;

const MOST_CALLS_FOR_A_DEFECT: usize = 24;

impl<C: Channel> Trips<C> {
    /// Replaces the payload of each defect by the shortest that was found to fail in the same way.
    pub async fn shrink(&mut self) {
        for mut defect in self.defects.take_unexplained() {
            // A refusal says something about a payload only while plain values are still taken.
            let plain_failure = match defect.diagnosis() {
                Diagnosis::Refused => self.call_plainly().await.err(),
                _ => None,
            };
            if matches!(
                plain_failure,
                Some(TripReply::Refused(_) | TripReply::Stopped)
            ) && !self.is_written()
            {
                self.unsent.insert(defect.payload.name);
                self.unsent.extend(defect.others);
                continue;
            }
            if plain_failure.is_none() && is_worth_shrinking(&defect) {
                let mut calls_left = MOST_CALLS_FOR_A_DEFECT;
                while let Some(smaller) = self.smaller(&defect, &mut calls_left).await {
                    defect = smaller;
                }
            }
            self.defects.add(defect);
        }
    }

    /// The same defect with a shorter payload, if one is found.
    async fn smaller(&mut self, defect: &Defect, calls_left: &mut usize) -> Option<Defect> {
        let lane = *defect.lanes.first()?;
        let diagnosis = defect.diagnosis();
        let copy = match diagnosis {
            Diagnosis::Refused => None,
            _ => defect.difference.received.as_ref(),
        };
        for value in shrink::candidates(&defect.payload.value, copy) {
            if !self.channel.allows(lane, &value) {
                continue;
            }
            *calls_left = calls_left.checked_sub(1)?;
            let payload = Payload {
                value,
                ..defect.payload.clone()
            };
            let parcel = Parcel {
                payload: &payload,
                packing: defect.packing,
            };
            let seen = self.attempt(&[lane], parcel).await?;
            let telling = seen
                .into_iter()
                .map(|found| found.difference)
                .find(|found| found.diagnosis == diagnosis || found.diagnosis.is_loss_of_server());
            let Some(difference) = telling else {
                continue;
            };
            let mut smaller =
                Defect::new(defect.lanes.clone(), payload, defect.packing, difference);
            smaller.is_shrunk = true;
            if smaller.diagnosis() == diagnosis {
                smaller.others.clone_from(&defect.others);
                return Some(smaller);
            }
            // The shorter payload lost the server, which is a defect of its own.
            self.defects.add(smaller);
            return None;
        }
        None
    }
}

fn is_worth_shrinking(defect: &Defect) -> bool {
    let diagnosis = defect.diagnosis();
    let met_size_limit = defect.payload.set == Some("large")
        && matches!(diagnosis, Diagnosis::Refused | Diagnosis::Missing);
    !defect.is_shrunk
        && !diagnosis.is_loss_of_server()
        && defect.is_interoperable()
        && !met_size_limit
}
