//! `--min-coverage`: a result that fails where too few of the tools had a successful call.

use crate::base::text;
use crate::model::about::About;
use crate::model::coverage::ToolCoverage;
use crate::model::finding::Finding;
use crate::model::outcome::{Outcome, Skip};
use crate::model::results::{COVERAGE_ID, CaseResult, Report, Role};
use std::sync::Arc;

const WHOLE: f64 = 100.0;
const MOST_NAMES: usize = 20;

#[derive(Clone, Copy)]
pub(crate) struct MinCoverage {
    pub percent: f64,
    /// It comes from the config, and so speaks of a run of all the cases on a live server.
    pub is_for_whole_runs: bool,
}

impl MinCoverage {
    pub fn is_percentage(number: f64) -> bool {
        (0.0..=WHOLE).contains(&number)
    }

    /// `is_live` is false for a saved tool list.
    pub fn result(self, report: &Report, is_live: bool) -> CaseResult {
        let about = About {
            id: COVERAGE_ID.to_owned(),
            title: Some(format!(
                "At least {}% of the tools have a successful call",
                self.percent
            )),
            builtin: true,
            ..About::default()
        };
        let mut result = CaseResult {
            role: Role::Watches,
            ..CaseResult::new(&Arc::new(about))
        };
        let outcome = self.judge(report, is_live);
        result.skip = outcome.skipped().cloned();
        if result.skip.is_none() {
            result.protocols.clone_from(&report.server.protocols);
        }
        result.findings = outcome.findings;
        result
    }

    fn judge(self, report: &Report, is_live: bool) -> Outcome {
        let coverage = &report.coverage;
        if self.is_met_by(coverage) {
            return Outcome::passed(coverage.succeeded().len(), "successful call");
        }
        if report.interrupted {
            return Finding::unjudged("the run was interrupted before all calls were made").into();
        }
        let shortcoming = shortcoming(report, is_live);
        if let Some(reason) = shortcoming
            && self.is_for_whole_runs
        {
            return Skip::new(reason).into();
        }
        if coverage.listed() == 0 {
            return Finding::unjudged("coverage cannot be measured, because no tool was listed")
                .fix("for a server without tools, set the minimum to 0")
                .into();
        }
        let finding = self.shortfall(coverage);
        match shortcoming {
            Some(reason) => finding.detail("note", reason).into(),
            None => finding.into(),
        }
    }

    fn is_met_by(self, coverage: &ToolCoverage) -> bool {
        coverage.listed() > 0 && share(coverage) >= self.percent
    }

    fn shortfall(self, coverage: &ToolCoverage) -> Finding {
        // Rounded down, so that it never reads as enough.
        let reached = (share(coverage) * 10.0).floor() / 10.0;
        let message = format!(
            "{} ({reached}%), and the minimum is {}%",
            coverage.sentence(),
            self.percent
        );
        let mut finding = Finding::error(message)
            .kind("low-coverage")
            .fix("write cases that call these tools, or allow generated calls with --call");
        for (label, names) in [
            ("never called", coverage.never_called()),
            ("no success", coverage.without_success()),
        ] {
            if !names.is_empty() {
                finding = finding.detail(label, text::list(names, MOST_NAMES));
            }
        }
        finding
    }
}

/// In percent.
fn share(coverage: &ToolCoverage) -> f64 {
    coverage.succeeded().len() as f64 * WHOLE / coverage.listed() as f64
}

/// Why this run may have made fewer calls than a whole one.
fn shortcoming(report: &Report, is_live: bool) -> Option<&'static str> {
    if !is_live {
        Some("the tools of a saved list cannot be called")
    } else if !report.left_out.is_empty() {
        Some("a filter or shard left cases out")
    } else {
        None
    }
}
