//! Fitting the failures into a number of lines.
//!
//! Every failed case gets its first line, which scripts search for. The lines that are left go to
//! the details of the worst ones, and then to the further findings of each case.

use super::library::Library;
use super::{brief, rows};
use crate::base::text;
use crate::model::finding::Level;
use crate::model::results::{CaseResult, Report, Status};
use crate::report::groups::{self, FindingGroup};
use indexmap::IndexMap;

/// So many failures get their details, even where that overruns the screen.
const LEAST_DETAILED: usize = 3;
/// The findings that one case may show.
const MOST_GROUPS: usize = 3;
/// The cases that are named where one cause kept many from being judged.
const MOST_UNJUDGED: usize = 3;

struct Failure<'a> {
    result: &'a CaseResult,
    /// Its errors that are not accepted, worst first. There is at least one.
    groups: Vec<FindingGroup<'a>>,
    /// How many other cases the same cause kept from being judged.
    alike: usize,
    /// How many of the groups are shown with their details.
    detailed: usize,
}

/// `ranked` has the worst result first.
pub(super) fn entries(report: &Report, ranked: &[&CaseResult], room: usize) -> String {
    let mut failures = failures(ranked);
    if failures.is_empty() {
        return String::new();
    }
    let library = Library::of(report);
    // One row is for saying that some were shortened.
    let heights = failures.iter().map(|failure| failure.height(library));
    let mut taken = heights.sum::<usize>() + 1;
    for round in 0..MOST_GROUPS {
        for (position, failure) in failures.iter_mut().enumerate() {
            if failure.groups.len() <= round {
                continue;
            }
            let before = failure.height(library);
            failure.detailed += 1;
            taken = taken + failure.height(library) - before;
            let is_owed = round == 0 && position < LEAST_DETAILED;
            if taken > room && !is_owed {
                failure.detailed -= 1;
                return joined(&failures, library);
            }
        }
    }
    joined(&failures, library)
}

fn joined(failures: &[Failure<'_>], library: Option<Library>) -> String {
    let all: String = failures.iter().map(|each| each.text(library)).collect();
    let mut out = all.trim_end_matches('\n').to_owned() + "\n";
    let shortened = failures.iter().filter(|each| each.detailed == 0).count();
    if shortened > 0 {
        let failures = text::count(shortened, "failure");
        out += &format!("   ... with no room for the details of {failures}; --verbose has them\n");
    }
    out
}

/// An interruption or a lost server leaves dozens of cases unjudged. They make one entry.
fn failures<'a>(ranked: &[&'a CaseResult]) -> Vec<Failure<'a>> {
    let mut failures = Vec::new();
    let mut unjudged: IndexMap<&str, Vec<Failure<'a>>> = IndexMap::new();
    let mut of_sdks = Vec::new();
    for result in ranked.iter().filter(|result| result.fails_run()) {
        let failure = Failure::new(result);
        let first = failure.groups[0].first();
        if result.status() == Status::Errored {
            unjudged.entry(&first.message).or_default().push(failure);
        } else if first.is_sdks() {
            of_sdks.push(failure);
        } else {
            failures.push(failure);
        }
    }
    for mut alike in unjudged.into_values() {
        if alike.len() > MOST_UNJUDGED {
            alike[0].alike = alike.len() - 1;
            alike.truncate(1);
        }
        failures.extend(alike);
    }
    failures.extend(of_sdks);
    failures
}

impl<'a> Failure<'a> {
    fn new(result: &'a CaseResult) -> Self {
        let mut groups = groups::groups(result);
        groups.retain(|group| group.first().level() == Level::Error && !group.is_accepted());
        Self {
            result,
            groups,
            alike: 0,
            detailed: 0,
        }
    }

    fn height(&self, library: Option<Library>) -> usize {
        rows::of(&self.text(library))
    }

    /// One line, or its details and an empty line.
    fn text(&self, library: Option<Library>) -> String {
        if self.detailed == 0 {
            let findings: usize = self.groups.iter().map(FindingGroup::len).sum();
            let others = findings - 1 + self.alike;
            return brief::line(self.result, &self.groups[0], others) + "\n";
        }
        let mut out = brief::entries(self.result, &self.groups[..self.detailed], library);
        let hidden = self.groups.len() - self.detailed;
        if hidden > 0 {
            out += &format!("   ... and {hidden} more in this case\n");
        }
        if self.alike > 0 {
            let cases = text::count(self.alike, "other case");
            out += &format!("   ... and the same for {cases}\n");
        }
        out + "\n"
    }
}
