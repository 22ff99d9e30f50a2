//! The last lines: what failed, and the one command to run next.

use super::layout::Detail;
use crate::base::{shell, text};
use crate::model::finding::{Finding, Level};
use crate::model::results::{CaseResult, Report, Role, Status};
use crate::report::findings::safe;
use crate::report::harm;
use anstyle::{AnsiColor, Style};

const MOST_IDS: usize = 12;

/// What is best done after a run. The command line turns it into a command.
pub(crate) enum NextStep<'a> {
    /// See all of the worst failure.
    Inspect(&'a CaseResult),
    /// The same for a case of the user's, which may build on these earlier ones. It is the last.
    InspectInOrder(Vec<&'a str>),
    /// Read about the rule of a finding that has been shown in full.
    Explain(&'a CaseResult),
    /// Only what an SDK does has failed, in these cases.
    AcceptSdk(Vec<&'a str>),
    /// It passed, and no tool was called, although some say that they only read.
    CallReaders,
    /// It passed, and no client was asked for.
    CompareClients,
}

impl<'a> NextStep<'a> {
    pub fn after(report: &'a Report, detail: Detail) -> Option<Self> {
        let failed = failures(report);
        let Some(&worst) = failed.first() else {
            return Self::after_a_pass(report);
        };
        if failed.iter().all(|result| fails_by_sdk_alone(result)) {
            let ids = failed.iter().map(|result| result.about.id.as_str());
            return Some(Self::AcceptSdk(ids.collect()));
        }
        let has_a_page = worst.about.builtin && !worst.about.file.is_empty();
        if detail == Detail::Full {
            return has_a_page.then_some(Self::Explain(worst));
        }
        let in_order = with_earlier_cases(report, worst);
        if in_order.len() > 1 {
            Some(Self::InspectInOrder(in_order))
        } else {
            Some(Self::Inspect(worst))
        }
    }

    pub fn worst_failure(report: &'a Report) -> Option<&'a CaseResult> {
        failures(report).first().copied()
    }

    /// Someone who chose the cases is not in need of more.
    fn after_a_pass(report: &Report) -> Option<Self> {
        let tools = report.listing.as_ref()?.tools();
        let has_builtin = report.results.iter().any(|result| result.about.builtin);
        if tools.is_empty() || !report.left_out.is_empty() || !has_builtin {
            return None;
        }
        let was_live = !report.closed_on.is_empty();
        let was_any_called = report.coverage.was_any_called();
        let mut hints = tools
            .iter()
            .map(|tool| &tool["annotations"]["readOnlyHint"]);
        if was_live && !was_any_called && hints.any(|hint| hint.as_bool() == Some(true)) {
            Some(Self::CallReaders)
        } else {
            let columns = &report.clients.columns;
            columns.is_empty().then_some(Self::CompareClients)
        }
    }
}

/// Worst first.
fn failures(report: &Report) -> Vec<&CaseResult> {
    let mut failed = harm::ranked(&report.results);
    failed.retain(|result| result.fails_run());
    failed
}

/// The cases of a file run in order on one server, so one may need what another has left there.
fn with_earlier_cases<'a>(report: &'a Report, last: &'a CaseResult) -> Vec<&'a str> {
    let mut ids = Vec::new();
    if !last.about.builtin && last.role == Role::Asserts {
        let results = report.results.iter();
        for result in results.take_while(|result| result.about.id != last.about.id) {
            if result.about.file == last.about.file && result.status() != Status::Skipped {
                ids.push(result.about.id.as_str());
            }
        }
    }
    ids.push(&last.about.id);
    ids
}

fn fails_by_sdk_alone(result: &CaseResult) -> bool {
    let is_new_error =
        |finding: &&Finding| finding.level() == Level::Error && finding.impact.accepted.is_none();
    let mut errors = result.findings.iter().filter(is_new_error);
    errors.all(Finding::is_sdks)
}

/// Empty for a run that passed and has no `next` command.
pub(crate) fn ending(report: &Report, next: Option<&str>) -> String {
    let failed = failures(report);
    let red = AnsiColor::Red.on_default().bold();
    let mut out = String::new();
    for (label, is_unjudged) in [("failed", false), ("not judged", true)] {
        let ids = failed
            .iter()
            .filter(|result| (result.status() == Status::Errored) == is_unjudged)
            .map(|result| &result.about.id);
        if ids.clone().next().is_none() {
            continue;
        }
        let ids = if is_unjudged && report.interrupted {
            let cases = text::count(ids.count(), "case");
            format!("{cases}, since the run was interrupted")
        } else {
            text::list(ids, MOST_IDS)
        };
        out += &format!("{red}{label}:{red:#} {}\n", safe(&ids));
    }
    if let Some(command) = next {
        let unset = shell::unset_variables(command);
        if !unset.is_empty() {
            let names = safe(&text::list(unset, MOST_IDS));
            out += &format!("Secrets are not printed, so set {names} for the next command.\n");
        }
        let bold = Style::new().bold();
        out += &format!("{bold}next:{bold:#} {}\n", safe(command));
    }
    if out.is_empty() {
        out
    } else {
        format!("\n{out}")
    }
}
