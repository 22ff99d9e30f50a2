//! The terminal report: libtest's lines, then warnings and the verdicts.

use super::{findings, summary};
use crate::base::secrets::redact;
use crate::base::text::visible;
use crate::model::results::{CaseResult, Report, Status};
use anstyle::AnsiColor;
use libtest_mimic::{Completion, Failed, Trial};
use std::fmt::Write as _;
use std::sync::Arc;

/// A libtest trial whose outcome is that of a case, once `report` gives the run and the case's place in it.
pub(crate) fn trial(
    id: &str,
    styled: bool,
    report: impl FnOnce() -> Result<(Arc<Report>, usize), String> + Send + 'static,
) -> Trial {
    Trial::ignorable_test(crate::base::secrets::redact_name(id), move || {
        let (report, index) = report().map_err(Failed::from)?;
        let result = report
            .results
            .get(index)
            .filter(|_| report.aborted.is_none())
            .ok_or("not run")?;
        match result.skip_reason() {
            _ if result.fails_run() => Err(findings::render(result, styled).trim_end().into()),
            _ if result.is_baselined() => Ok(Completion::ignored_with(visible(&redact(
                &result.baseline_note(),
            )))),
            Some(reason) => Ok(Completion::ignored_with(visible(&redact(reason)))),
            None => Ok(Completion::Completed),
        }
    })
}

/// What libtest has no word for. It holds colours, which the stream strips where they are not wanted.
pub(crate) fn closing(report: &Report) -> String {
    let mut out = String::new();
    let is_warned = |result: &&CaseResult| {
        result.status() == Status::Warned
            && result
                .findings
                .iter()
                .any(|finding| finding.impact.accepted.is_none())
    };
    for (position, result) in report.results.iter().filter(is_warned).enumerate() {
        let _ = writeln!(
            out,
            "{}{}",
            if position == 0 { "warnings:\n\n" } else { "" },
            findings::render(result, true)
        );
    }
    let _ = writeln!(out, "{}", visible(&redact(&summary::headline(report))));
    for area in summary::areas(report) {
        let color = match area.status() {
            Status::Failed | Status::Errored
                if area.results.iter().any(|result| result.fails_run()) =>
            {
                AnsiColor::Red
            }
            Status::Passed => AnsiColor::Green,
            _ => AnsiColor::Yellow,
        };
        let (tone, name) = (color.on_default().bold(), format!("{}:", area.name));
        let detail = area.hint().map_or_else(|| area.counts(), str::to_owned);
        let _ = writeln!(
            out,
            "  {name:<14} {tone}{}{tone:#} ({detail})",
            area.verdict()
        );
    }
    out + &redact(&super::clients::table(&report.clients))
}
