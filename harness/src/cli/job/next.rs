//! The command that a run ends with.

use super::rerun;
use crate::cli::args::RunArgs;
use crate::model::results::Report;
use crate::report::screen::{Detail, NextStep};
use std::time::Duration;

/// With more cases than this to name, the whole run is repeated.
const MOST_NAMED: usize = 6;

/// `flags` are as they were typed.
pub(super) fn command(flags: &RunArgs, report: &Report, detail: Detail) -> Option<String> {
    let mut changed = flags.clone();
    match NextStep::after(report, detail)? {
        NextStep::Inspect(result) => return result.rerun.as_deref().map(rerun::verbose),
        NextStep::InspectInOrder(ids) => {
            if ids.len() <= MOST_NAMED {
                changed.filters = ids.into_iter().map(str::to_owned).collect();
                changed.exact = true;
                changed.min_coverage = None;
            }
            return Some(rerun::verbose(&rerun::whole(&changed)));
        }
        NextStep::Explain(result) => return Some(rerun::explaining(&result.about.id)),
        NextStep::AcceptSdk(ids) => {
            let ids = ids.into_iter().map(str::to_owned);
            changed.accept_sdk.extend(ids);
        }
        NextStep::CallReaders => changed.call = vec!["read-only".to_owned()],
        NextStep::CompareClients => {
            changed.profile.retain(|profile| profile != "spec");
            changed.profile.push("all".to_owned());
        }
    }
    Some(rerun::whole(&changed))
}

/// Generated calls take most of a run's time. With less of it, an interrupted run would get to its
/// verdicts. `args` hold what the config gives too.
pub(super) fn with_less_call_time(
    flags: &RunArgs,
    args: &RunArgs,
    report: &Report,
) -> Option<String> {
    if args.call.is_empty() || !report.coverage.was_any_called() {
        return None;
    }
    let spent = report.seconds.min(args.call_time.unwrap_or(Duration::MAX));
    let mut changed = flags.clone();
    changed.call_time = Some(Duration::from_secs((spent.as_secs() / 2).max(1)));
    Some(rerun::whole(&changed))
}

/// The worst failure of all the servers, on its own server.
pub(super) fn for_several(whole: &Report) -> Option<String> {
    let worst = NextStep::worst_failure(whole)?;
    worst.rerun.as_deref().map(rerun::verbose)
}
