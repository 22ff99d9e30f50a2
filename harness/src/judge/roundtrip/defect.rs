//! Many payloads fail for one reason. This keeps one defect for each parameter and diagnosis, with
//! the shortest payload that shows it.

use super::diagnose;
use super::diagnosis::Diagnosis;
use super::difference::Difference;
use super::marker::Packing;
use super::shrink;
use crate::base::order::Order as _;
use crate::case::payload::{self, Payload};

/// No limit on length is as low as this many characters.
const SHORT: usize = 16;

/// One way in which a server fails to give a parameter back.
#[derive(Clone, Debug)]
pub(crate) struct Defect {
    /// More than one where the server was lost on a call that carried the payload in each.
    pub lanes: Vec<usize>,
    /// The shortest that fails in this way.
    pub payload: Payload,
    pub packing: Packing,
    /// The payload's value is only a part of the one whose name it bears.
    pub is_shrunk: bool,
    pub difference: Difference,
    /// The names of the other payloads that fail in this way.
    pub others: Vec<String>,
}

impl Defect {
    pub fn new(
        lanes: Vec<usize>,
        payload: Payload,
        packing: Packing,
        difference: Difference,
    ) -> Self {
        Self {
            lanes,
            payload,
            packing,
            is_shrunk: false,
            difference,
            others: Vec::new(),
        }
    }

    pub fn diagnosis(&self) -> Diagnosis {
        self.difference.diagnosis
    }

    /// Whether JSON promises to carry the payload between systems.
    pub fn is_interoperable(&self) -> bool {
        payload::is_interoperable(&self.payload.value)
    }

    pub(super) fn is_short(&self) -> bool {
        self.size() <= SHORT
    }

    fn size(&self) -> usize {
        shrink::size(&self.payload.value)
    }

    /// An interoperable payload is better whatever its size, since any other may only warn.
    fn is_better_example_than(&self, other: &Self) -> bool {
        if self.is_interoperable() == other.is_interoperable() {
            self.size() < other.size()
        } else {
            self.is_interoperable()
        }
    }

    /// Takes in another sighting of the same defect.
    fn merge(&mut self, mut other: Self) {
        if other.is_better_example_than(self) {
            std::mem::swap(self, &mut other);
        }
        other.others.push(other.payload.name);
        for name in other.others {
            if name != self.payload.name && !self.others.contains(&name) {
                self.others.push(name);
            }
        }
    }

    fn is_side_effect_of(&self, cause: &Self) -> bool {
        self.lanes == cause.lanes
            && cause.diagnosis().explains(self.diagnosis())
            && cause.is_interoperable()
    }

    /// Whether the fault behind `cause` made this payload look like another fault.
    fn is_chance_result_of(&self, cause: &Self) -> bool {
        if self.lanes != cause.lanes {
            return false;
        }
        match (self.diagnosis(), cause.diagnosis()) {
            // A tool that keeps only a word or a few characters stops at NUL by chance.
            (Diagnosis::CutAtNul, Diagnosis::Truncated) => cause.is_short(),
            // A tool that drops every space makes `{"a":"b"}` of `{"a": "b"}`, and parses nothing.
            (Diagnosis::ParsedAsJson, other) => {
                !cause.is_only_unquoted() && self.other_than_parsing() == Some(other)
            }
            // `\` twice in a row reads as a doubled backslash.
            (Diagnosis::BackslashesDoubled, Diagnosis::Repeated) => self.is_only_backslashes(),
            (_, Diagnosis::ParsedAsJson) => self.is_only_unquoted(),
            _ => false,
        }
    }

    fn is_only_backslashes(&self) -> bool {
        let sent = self.payload.value.as_str();
        self.packing == Packing::Bare
            && sent.is_some_and(|sent| sent.chars().all(|character| character == '\\'))
    }

    fn other_than_parsing(&self) -> Option<Diagnosis> {
        let sent = self.payload.value.as_str()?;
        let received = self.difference.received_text()?;
        Some(diagnose::other_than_parsing(sent, received))
    }

    /// Nothing shows it but one string that lost the quotes around it, as parsing has it do.
    fn is_only_unquoted(&self) -> bool {
        match (self.payload.value.as_str(), self.difference.received_text()) {
            (Some(sent), Some(received)) => {
                self.others.is_empty() && diagnose::is_unquoted(sent, received)
            }
            _ => false,
        }
    }

    fn is_explained_by(&self, defects: &[Self]) -> bool {
        defects
            .iter()
            .any(|cause| self.is_side_effect_of(cause) || self.is_chance_result_of(cause))
    }
}

#[derive(Default)]
pub(crate) struct Defects {
    kept: Vec<Defect>,
    sightings: usize,
}

impl Defects {
    pub fn add(&mut self, defect: Defect) {
        self.sightings += 1;
        let same = self
            .kept
            .iter_mut()
            .find(|known| known.lanes == defect.lanes && known.diagnosis() == defect.diagnosis());
        match same {
            Some(known) => known.merge(defect),
            None => self.kept.push(defect),
        }
    }

    /// How many were added, counting those that were merged.
    pub fn sightings(&self) -> usize {
        self.sightings
    }

    /// The defects, gravest first, without those that another one explains.
    pub fn take_unexplained(&mut self) -> Vec<Defect> {
        let all = std::mem::take(&mut self.kept);
        let explained: Vec<bool> = all
            .iter()
            .map(|defect| defect.is_explained_by(&all))
            .collect();
        let mut defects = Vec::new();
        for (defect, is_explained) in all.into_iter().zip(explained) {
            if !is_explained {
                defects.push(defect);
            }
        }
        defects.order_by(|defect| (defect.diagnosis(), defect.lanes.clone()));
        defects
    }
}
