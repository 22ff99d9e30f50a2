//! Where in its results a round trip looks, and how much it demands.

use super::diagnosis::Diagnosis;
use super::difference::Difference;
use super::search;
use super::site::Site;
use crate::base::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TripMode {
    /// A `roundtrip` case. Every payload goes both marked and bare, and must come back.
    Written,
    /// `--call`. Nobody said that the tool gives values back, so it gets the benefit of the doubt.
    Generated,
}

#[derive(Clone, Debug)]
pub(crate) struct TripScope {
    pub mode: TripMode,
    /// Pointers into `structuredContent`, where the value must equal the payload.
    pub exact: Vec<String>,
    /// Pointers under which markers are looked for. An empty list stands for the whole result, and
    /// `None` means that no markers are sent.
    pub searched: Option<Vec<String>>,
}

impl TripScope {
    /// For a case whose `at` holds these pointers.
    pub fn written(at: &[String]) -> Self {
        let (exact, searched): (Vec<_>, Vec<_>) =
            at.iter().cloned().partition(|at| search::is_structured(at));
        let uses_markers = exact.is_empty() || !searched.is_empty();
        Self {
            mode: TripMode::Written,
            exact,
            searched: uses_markers.then_some(searched),
        }
    }

    pub fn generated() -> Self {
        Self {
            mode: TripMode::Generated,
            exact: Vec::new(),
            searched: Some(Vec::new()),
        }
    }

    pub fn is_whole_result(&self) -> bool {
        self.exact.is_empty() && self.searched.as_ref().is_some_and(Vec::is_empty)
    }

    /// What is wrong with a bare payload, at the exact pointers and at the sites of its lane.
    pub fn compare_bare(&self, sites: &[Site], result: &Json, sent: &Json) -> Vec<Difference> {
        let exact = self
            .exact
            .iter()
            .filter_map(|at| Site::exact(at).difference(result, sent));
        let learned = sites
            .iter()
            .filter_map(|site| self.compare_at(site, result, sent));
        exact.chain(learned).collect()
    }

    fn compare_at(&self, site: &Site, result: &Json, sent: &Json) -> Option<Difference> {
        match self.mode {
            TripMode::Written => site
                .stringified(result, sent)
                .or_else(|| site.difference(result, sent)),
            TripMode::Generated => {
                let difference = site.difference(result, sent)?;
                // A tool may answer an odd value in other words, such as "Nothing to save".
                let is_excused = difference.diagnosis == Diagnosis::Missing && site.is_framed();
                (!is_excused).then_some(difference)
            }
        }
    }
}
