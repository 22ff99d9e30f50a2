//! The results of one run on several servers.

use super::about::About;
use super::results::{CaseResult, Report};
use indexmap::IndexMap;
use std::sync::Arc;

pub(crate) struct Comparison {
    /// Each has a `label`.
    pub servers: Vec<Report>,
    /// All their results, with ids such as `shop::protocol/ping`. Its exit code is the run's.
    pub whole: Report,
}

/// One case, with its result on each server that had it.
pub(crate) struct CaseRow<'a> {
    pub about: &'a About,
    pub cells: Vec<Option<&'a CaseResult>>,
}

/// The name of one server's test among those of all servers.
pub(crate) fn qualified_id(server: &str, id: &str) -> String {
    format!("{server}::{id}")
}

impl Comparison {
    pub fn new(servers: Vec<Report>) -> Self {
        let mut whole = Report::default();
        for report in &servers {
            let results = report.results.iter();
            whole
                .results
                .extend(results.map(|result| qualified(report.label(), result)));
            whole.is_shard |= report.is_shard;
            whole.is_tested_elsewhere |= report.is_tested_elsewhere;
            whole.seconds += report.seconds;
            whole.interrupted |= report.interrupted;
        }
        let was_any_tested = servers.iter().any(Report::has_verdicts);
        let was_any_lost = servers.iter().any(|report| report.aborted.is_some());
        if was_any_lost && !was_any_tested && !whole.interrupted {
            whole.aborted = Some("none of the servers could be tested".to_owned());
        }
        Self { servers, whole }
    }

    /// The cases, in the order in which they first appear.
    pub fn rows(&self) -> Vec<CaseRow<'_>> {
        let mut rows: IndexMap<&str, CaseRow<'_>> = IndexMap::new();
        for (column, report) in self.servers.iter().enumerate() {
            for result in &report.results {
                let row = rows.entry(&result.about.id).or_insert_with(|| CaseRow {
                    about: &result.about,
                    cells: vec![None; self.servers.len()],
                });
                row.cells[column] = Some(result);
            }
        }
        rows.into_values().collect()
    }
}

fn qualified(server: &str, result: &CaseResult) -> CaseResult {
    let about = About {
        id: qualified_id(server, &result.about.id),
        ..About::clone(&result.about)
    };
    CaseResult {
        about: Arc::new(about),
        ..result.clone()
    }
}
