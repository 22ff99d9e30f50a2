//! The terminal report: libtest's lines, then warnings and the verdicts.

use super::findings::Colors;
use super::{findings, summary};
use crate::base::secrets::{redact, redact_name};
use crate::base::text::visible;
use crate::model::results::{CaseResult, Report, Status};
use anstyle::AnsiColor;
use libtest_mimic::{Completion, Failed, Trial};
use std::fmt::Write as _;

/// How a trial fails when its case has no result.
pub(crate) const NOT_RUN: &str = "not run";

/// A libtest trial that is named after a case.
pub(crate) fn trial(
    id: &str,
    run: impl FnOnce() -> Result<Completion, Failed> + Send + 'static,
) -> Trial {
    Trial::ignorable_test(redact_name(id), run)
}

/// A case's result in libtest's terms, where a known failure counts as ignored.
pub(crate) fn completion(result: &CaseResult, colors: Colors) -> Result<Completion, Failed> {
    if result.fails_run() {
        Err(findings::render(result, colors).trim_end().into())
    } else if result.is_baselined() {
        Ok(ignored(&result.baseline_note()))
    } else if let Some(reason) = result.skip_reason() {
        Ok(ignored(reason))
    } else {
        Ok(Completion::Completed)
    }
}

fn ignored(reason: &str) -> Completion {
    Completion::ignored_with(visible(&redact(reason)))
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
            findings::render(result, Colors::On)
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
