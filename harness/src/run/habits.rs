//! Marking the findings that an SDK causes on every server.

use crate::model::results::Report;
use crate::model::transport::Transport;

/// The first habit of its case that explains a finding names the SDKs.
pub(super) fn mark(report: &mut Report, transport: Option<Transport>) {
    for result in &mut report.results {
        for finding in &mut result.findings {
            let mut habits = result.about.sdks.iter();
            if let Some(habit) = habits.find(|habit| habit.explains(finding, transport)) {
                finding.impact.sdks.clone_from(&habit.sdks);
            }
        }
    }
}
