//! The order of work on one revision, as data. It prints as a line for each phase:
//!
//! ```text
//! judge the first list: portable/no-ref
//! run: shop/search, shop/basket | shop/checkout
//! run: protocol/ping
//! run on a new process: shop/starts-empty
//! close, and decide: protocol/message-ids
//! ```

use super::plan::PlannedCase;
use crate::base::order::Order as _;
use crate::case::check::{Check, ListCheck, ProbeCheck};
use crate::case::{Action, Body, Step};
use crate::model::revision::Revision;
use std::fmt;

/// Cases of one file, which run between its set-up and its clean-up.
pub(super) type FileCases<'a> = Vec<PlannedCase<'a>>;

/// Files that run one after the other on one connection.
pub(super) type FileLane<'a> = Vec<FileCases<'a>>;

pub(super) enum Phase<'a> {
    /// Built-in shapes judge the list as it was before any call. Lists that differ from it
    /// are judged after the last phase.
    JudgeFirstList(Vec<PlannedCase<'a>>),
    /// In 2026-07-28 only a subscriber hears that the list has changed.
    SubscribeToChanges,
    /// The lanes run at the same time. The first is on the main connection.
    Run(Vec<FileLane<'a>>),
    /// A filter may leave only cases that judge results, which `--call` must still provide.
    MakeGeneratedCalls,
    /// These come late, so that the others keep their one process and two are never alive at once.
    RunFresh(PlannedCase<'a>),
    /// Cases that watch are decided after closing, since a server's last words are traffic too.
    CloseAndDecide(Vec<PlannedCase<'a>>),
    /// The calls of fresh cases may have changed the list too.
    CompareListsAgain(PlannedCase<'a>),
}

impl Phase<'_> {
    /// Whether it runs the user's own cases.
    pub fn is_users(&self) -> bool {
        let first = match self {
            Self::Run(lanes) => lanes.iter().flatten().flatten().next(),
            Self::RunFresh(planned) => Some(planned),
            _ => None,
        };
        first.is_some_and(|planned| !planned.case.about.builtin)
    }
}

/// The cases of one revision.
#[derive(Default)]
pub(super) struct Due<'a> {
    pub cases: Vec<PlannedCase<'a>>,
    /// Cases that watch, and have had their turn on another revision. They judge the traffic of
    /// this one too, and add none of their own.
    pub onlookers: Vec<PlannedCase<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Jobs {
    /// The most lanes that a user's files are spread over.
    pub count: usize,
    pub share_a_process: bool,
}

pub(super) struct Schedule<'a> {
    pub phases: Vec<Phase<'a>>,
}

impl<'a> Schedule<'a> {
    pub fn new(due: &Due<'a>, revision: Revision, jobs: Jobs) -> Self {
        let mut watching = those(&due.cases, |planned| planned.case.watches());
        let mut sending = those(&due.cases, sends);
        sending.order_by(|planned| planned.file.order);

        let mut phases = vec![Phase::JudgeFirstList(those(&due.cases, judges_first_list))];
        if revision.is_modern() && sending.iter().any(awaits_announcements) {
            phases.push(Phase::SubscribeToChanges);
        }
        for stage in sending.chunk_by(may_run_together) {
            let most_lanes = if stage[0].case.about.builtin {
                1
            } else {
                jobs.count
            };
            let must_wait = |planned: &PlannedCase<'_>| {
                most_lanes > 1 && jobs.share_a_process && planned.file.steps().any(needs_quiet)
            };
            let (alone, together): (Vec<_>, Vec<_>) = stage.iter().copied().partition(must_wait);
            for (cases, lanes) in [(together, most_lanes), (alone, 1)] {
                if !cases.is_empty() {
                    phases.push(Phase::Run(deal(&cases, lanes)));
                }
            }
        }
        if due.cases.iter().any(wants_results) {
            phases.push(Phase::MakeGeneratedCalls);
        }
        let fresh = those(&sending, |planned| planned.case.fresh);
        phases.extend(fresh.iter().copied().map(Phase::RunFresh));
        watching.extend(&due.onlookers);
        phases.push(Phase::CloseAndDecide(watching));
        if !fresh.is_empty() {
            let comparing = those(&sending, |planned| planned.case.compares_after_calls());
            phases.extend(comparing.into_iter().map(Phase::CompareListsAgain));
        }
        Self { phases }
    }
}

fn those<'a>(
    cases: &[PlannedCase<'a>],
    keep: fn(&PlannedCase<'a>) -> bool,
) -> Vec<PlannedCase<'a>> {
    cases.iter().copied().filter(keep).collect()
}

fn judges_first_list(planned: &PlannedCase<'_>) -> bool {
    planned.case.judges_each_list()
}

/// A case that watches is run only if it has steps, which give it something to see.
fn sends(planned: &PlannedCase<'_>) -> bool {
    let PlannedCase { case, file, .. } = planned;
    if case.watches() {
        case.steps().next().is_some() || !file.setup.is_empty() || !file.cleanup.is_empty()
    } else {
        !judges_first_list(planned) && case.through_check().is_none()
    }
}

/// Another job could keep the server busy for longer than this step allows, or cause the
/// notification that it waits for.
fn needs_quiet(step: &Step) -> bool {
    step.within.is_some() || step.timeout.is_some() || matches!(step.action, Action::Wait(_))
}

fn wants_results(planned: &PlannedCase<'_>) -> bool {
    planned.case.judges_results() || planned.case.through_check().is_some()
}

fn awaits_announcements(planned: &PlannedCase<'_>) -> bool {
    let announced = Check::Probe(ProbeCheck::List(ListCheck::ChangesAnnounced));
    matches!(&planned.case.body, Body::Check(named) if named.check == announced)
}

fn may_run_together(one: &PlannedCase<'_>, next: &PlannedCase<'_>) -> bool {
    one.file.order == next.file.order && one.case.about.builtin == next.case.about.builtin
}

/// Files are dealt to the lanes in turn, so that a run does not depend on timing.
fn deal<'a>(stage: &[PlannedCase<'a>], most_lanes: usize) -> Vec<FileLane<'a>> {
    let files: Vec<_> = stage
        .chunk_by(|one, next| std::ptr::eq(one.file, next.file))
        .collect();
    let count = most_lanes.min(files.len());
    let mut lanes = vec![FileLane::new(); count];
    for (position, file) in files.into_iter().enumerate() {
        lanes[position % count].push(those(file, |planned| !planned.case.fresh));
    }
    lanes
}

impl fmt::Display for Schedule<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for phase in &self.phases {
            let line = match phase {
                Phase::JudgeFirstList(cases) => format!("judge the first list: {}", ids(cases)),
                Phase::SubscribeToChanges => "subscribe to changes of the list".to_owned(),
                Phase::Run(lanes) => {
                    let lanes: Vec<String> = lanes.iter().map(|lane| ids(&lane.concat())).collect();
                    format!("run: {}", lanes.join(" | "))
                }
                Phase::MakeGeneratedCalls => "make the generated calls".to_owned(),
                Phase::RunFresh(planned) => format!("run on a new process: {}", planned.case.id()),
                Phase::CloseAndDecide(cases) => format!("close, and decide: {}", ids(cases)),
                Phase::CompareListsAgain(planned) => {
                    format!("compare the lists again: {}", planned.case.id())
                }
            };
            writeln!(formatter, "{line}")?;
        }
        Ok(())
    }
}

fn ids(cases: &[PlannedCase<'_>]) -> String {
    let ids: Vec<&str> = cases.iter().map(|planned| planned.case.id()).collect();
    ids.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case;
    use crate::run::profile::every_builtin;
    use crate::run::{Plan, Selection};

    const FILES: [(&str, &str); 6] = [
        (
            "a.yaml",
            "cases: [{id: my/a, check: ping}, {id: my/new, fresh: true, check: ping}]",
        ),
        ("b.yaml", "cases: [{id: my/b, check: ping}]"),
        (
            "b2.yaml",
            "cases: [{id: my/timed, steps: [{request: ping, within: 1}]}]",
        ),
        (
            "b3.yaml",
            "cases: [{id: my/wait, steps: [{wait: notifications/message}]}]",
        ),
        ("c.yaml", "cases: [{id: my/c, check: ping}]"),
        ("d.yaml", "{order: 60, cases: [{id: my/last, check: ping}]}"),
    ];

    #[test]
    fn phases_follow_the_order_the_jobs_and_the_kind_of_case() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in FILES {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let mut files = every_builtin().unwrap();
        files.extend(case::from_path(folder.path()).unwrap());
        let filters = [
            "my/",
            "portable/no-ref",
            "protocol/unknown-method",
            "is-announced",
            "content-valid",
        ];
        let selection = Selection {
            filters: filters.map(str::to_owned).into(),
            ..Selection::default()
        };
        let plan = Plan::new(files, &selection).unwrap();
        let schedule = Schedule::new(
            &Due {
                cases: plan.planned_cases(),
                ..Due::default()
            },
            Revision::NEWEST,
            Jobs {
                count: 2,
                share_a_process: true,
            },
        );
        insta::assert_snapshot!(schedule, @"
        judge the first list: portable/no-ref
        subscribe to changes of the list
        run: my/a, my/c | my/b
        run: my/timed, my/wait
        run: protocol/unknown-method, drift/change-is-announced
        run: my/last
        make the generated calls
        run on a new process: my/new
        close, and decide: tools/structured-content-valid
        ");
    }
}
