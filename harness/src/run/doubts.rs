//! Putting the doubts about a user's cases into a report, as warnings.

use super::plan::{Plan, WrittenDoubts};
use crate::case::{Case, CaseFile, doubts};
use crate::model::finding::Finding;
use crate::model::results::{CaseResult, Report, Status};
use std::collections::HashMap;

/// Those that the files themselves show.
pub(super) fn of(plan: &Plan) -> &WrittenDoubts {
    plan.doubts.get_or_init(|| {
        let mut by_case = WrittenDoubts::new();
        for file in plan.files.iter().filter(|file| !file.is_builtin()) {
            for case in &file.cases {
                for doubt in doubts::in_case(case, file) {
                    let known = by_case.entry(case.id().to_owned()).or_default();
                    known.push(Finding::of_doubt(&doubt));
                }
            }
        }
        by_case
    })
}

/// Each of the user's cases that ran gets its own.
pub(crate) fn add_doubts(plan: &Plan, report: &mut Report) {
    let mut own = HashMap::new();
    for file in plan.files.iter().filter(|file| !file.is_builtin()) {
        own.extend(file.cases.iter().map(|case| (case.id(), (case, file))));
    }
    for result in &mut report.results {
        if let Some((case, file)) = own.get(result.about.id.as_str())
            && result.status() != Status::Skipped
        {
            let written = of(plan).get(case.id()).cloned().unwrap_or_default();
            add_to_case(result, case, file, written);
        }
    }
}

fn add_to_case(result: &mut CaseResult, case: &Case, file: &CaseFile, written: Vec<Finding>) {
    // What the file itself shows may have shown in the run too.
    result.findings.retain(|found| {
        !found.is_doubt() || written.iter().all(|doubt| doubt.message != found.message)
    });
    for found in result.findings.iter_mut().filter(|found| found.is_doubt()) {
        let place = &mut found.location.place;
        place.get_or_insert_with(|| file.document.place(&case.at).to_string());
    }
    result.findings.extend(written);
}
