//! The cases that judge all the traffic of a revision.

use super::plan::{Plan, PlannedCase};
use super::triggers::Triggers;
use crate::base::json::Json;
use crate::base::order::Order as _;
use crate::case::check::{Check, WatchCheck};
use crate::case::{Body, Case};
use crate::drive::{Settings, Variables};
use crate::judge::shape::{self, Coverage, Rule};
use crate::judge::{AnsweredCall, CallCounter, TrafficJudge};
use crate::model::catalog::Listing;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::model::results::Report;
use crate::model::revision::Revision;
use crate::talk::session::{Received, Reply, Seen, Sent, Traffic};
use std::borrow::Cow;
use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

/// A server can make its results fail a rule in any number of places.
const MOST_FINDINGS: usize = 1000;

pub(super) struct Watchers {
    plan: Arc<Plan>,
    settings: Settings,
    watching: Vec<CasePosition>,
    by_revision: RefCell<HashMap<Revision, RevisionWatch>>,
    calls: RefCell<CallCounter>,
    /// None unless failures are to be saved.
    triggers: Option<RefCell<Triggers>>,
}

/// Where a case is in the plan.
struct CasePosition {
    among_all: usize,
    file: usize,
    in_file: usize,
}

struct RevisionWatch {
    checks: TrafficJudge,
    /// What the shapes with `each: result` have found, by the number of their case.
    shapes: HashMap<usize, ShapeWatch>,
}

#[derive(Default)]
struct ShapeWatch {
    results: usize,
    coverage: Coverage,
    findings: Vec<Finding>,
}

impl Watchers {
    pub fn new(plan: &Arc<Plan>, settings: &Settings) -> Self {
        let mut watching = Vec::new();
        let mut among_all = 0;
        for (file, contents) in plan.files.iter().enumerate() {
            for (in_file, case) in contents.cases.iter().enumerate() {
                if case.watches() {
                    watching.push(CasePosition {
                        among_all,
                        file,
                        in_file,
                    });
                }
                among_all += 1;
            }
        }
        Self {
            plan: Arc::clone(plan),
            settings: settings.clone(),
            watching,
            by_revision: RefCell::default(),
            calls: RefCell::default(),
            triggers: settings.keeps_history.then(RefCell::default),
        }
    }

    fn cases(&self, revision: Revision) -> impl Iterator<Item = PlannedCase<'_>> {
        let all = self.watching.iter().map(|position| {
            let file = &self.plan.files[position.file];
            PlannedCase {
                index: position.among_all,
                file,
                case: &file.cases[position.in_file],
            }
        });
        all.filter(move |planned| planned.case.protocols.contains(&revision))
    }

    fn start(&self, revision: Revision) -> RevisionWatch {
        let checks = self
            .cases(revision)
            .filter_map(|planned| watch_check(planned.case));
        RevisionWatch {
            checks: TrafficJudge::new(checks.map(|(check, _)| check)),
            shapes: HashMap::new(),
        }
    }

    pub fn see(&self, seen: &Seen<'_>) {
        let mut by_revision = self.by_revision.borrow_mut();
        let watch = by_revision
            .entry(seen.revision)
            .or_insert_with(|| self.start(seen.revision));
        watch.checks.see(seen);
        self.calls.borrow_mut().see(seen);
        if let Traffic::Received(received) = seen.traffic {
            self.apply_shapes(watch, received, seen.revision);
        }
        if let Some(mut triggers) = self.triggers() {
            triggers.see(seen);
            for planned in self.cases(seen.revision) {
                triggers.note_found(planned, seen, &watch.found_so_far(planned, seen));
            }
        }
    }

    pub fn triggers(&self) -> Option<RefMut<'_, Triggers>> {
        self.triggers.as_ref().map(RefCell::borrow_mut)
    }

    fn apply_shapes(&self, watch: &mut RevisionWatch, received: &Received, revision: Revision) {
        let reply = Reply::of(Rc::clone(&received.message));
        let Some(sent) = &received.request else {
            return;
        };
        let (Some(call), Some(listing)) = (successful_call(sent, &reply, revision), &sent.listing)
        else {
            return;
        };
        for planned in self.cases(revision) {
            let mut coverage = Coverage::default();
            let Some(found) = self.apply_shape(planned.case, &call, listing, &mut coverage) else {
                continue;
            };
            let shape = watch.shapes.entry(planned.index).or_default();
            shape.coverage.absorb(coverage);
            shape.results += 1;
            let known = &mut shape.findings;
            for finding in found {
                let is_our_own =
                    planned.case.about.builtin && is_about_a_sent_number(&finding, &call);
                if is_our_own || known.len() >= MOST_FINDINGS || is_known(known, &finding) {
                    continue;
                }
                known.push(finding);
            }
        }
    }

    /// None where the case has nothing to say of this tool.
    fn apply_shape(
        &self,
        case: &Case,
        call: &AnsweredCall<'_>,
        listing: &Listing,
        coverage: &mut Coverage,
    ) -> Option<Vec<Finding>> {
        let Body::Shape(shape) = &case.body else {
            return None;
        };
        let variables = Variables::new(&self.settings);
        let mut rule = match Rule::new(case, shape, &|name| variables.get(name)) {
            Ok(rule) => rule,
            Err(problem) => return Some(vec![Finding::unjudged(problem)]),
        };
        if !rule.selects(call.tool) {
            return None;
        }
        shape::apply_to_result(&mut rule, call, listing);
        *coverage = rule.take_coverage();
        Some(rule.outcome(listing).findings)
    }

    /// Ask once the traffic of the revision is over.
    pub fn outcome(&self, planned: PlannedCase<'_>, revision: Revision) -> Outcome {
        let mut by_revision = self.by_revision.borrow_mut();
        let watch = by_revision
            .entry(revision)
            .or_insert_with(|| self.start(revision));
        let has_other_shards = !self.plan.of_other_shards.is_empty();
        let Some(mut outcome) = watch.outcome(planned, has_other_shards) else {
            return Outcome::skip("no result of a call was seen");
        };
        // With several jobs, traffic comes in any order.
        outcome
            .findings
            .order_with(|left, right| place_of(left).cmp(&place_of(right)));
        outcome
    }

    /// Adds what was learnt of the traffic as a whole.
    pub fn complete(&self, report: &mut Report) {
        let read_back = self.settings.read_back.take();
        let calls = self.calls.take();
        report.coverage = calls.into_coverage(report.listing.as_deref(), &read_back);
        let unread = self.settings.samples.take_left_out();
        report.untested_topics.extend(unread);
        self.settings.repeatable_call.forget();
        if let Some(triggers) = &self.triggers {
            triggers.take().add_to(report);
        }
    }
}

impl RevisionWatch {
    fn found_so_far(&self, planned: PlannedCase<'_>, seen: &Seen<'_>) -> Cow<'_, [Finding]> {
        if let Some((check, with)) = watch_check(planned.case) {
            return self.checks.found_so_far(check, with, seen);
        }
        let shape = self.shapes.get(&planned.index);
        shape.map_or(Cow::default(), |shape| shape.findings[..].into())
    }

    fn outcome(&mut self, planned: PlannedCase<'_>, has_other_shards: bool) -> Option<Outcome> {
        match watch_check(planned.case) {
            Some((check, with)) => self.checks.outcome(check, with),
            None => {
                let mut shape = self.shapes.remove(&planned.index)?;
                // Another shard may have the results that it is meant for.
                if has_other_shards && shape.coverage.has_left_out_all() {
                    return Some(Outcome::skip("`when` accepts no result of this shard"));
                }
                shape.findings.extend(shape.coverage.doubts());
                Some(Outcome::judged(shape.findings, shape.results, "result"))
            }
        }
    }
}

/// The call to a listed tool that `reply` answers, if its result is complete and a success.
fn successful_call<'a>(
    sent: &'a Sent,
    reply: &'a Reply,
    revision: Revision,
) -> Option<AnsweredCall<'a>> {
    let result = reply.success()?;
    if result["resultType"]
        .as_str()
        .is_some_and(|kind| kind != "complete")
    {
        return None;
    }
    Some(AnsweredCall {
        tool: sent.tool()?,
        arguments: &sent.message["params"]["arguments"],
        result,
        revision,
    })
}

/// A number that the call itself sent, such as a payload, says nothing about the server.
fn is_about_a_sent_number(finding: &Finding, call: &AnsweredCall<'_>) -> bool {
    let pointer = finding.location.pointer.as_ref();
    let Some(number @ Json::Number(_)) = pointer.and_then(|at| call.result.pointer(at)) else {
        return false;
    };
    let mut was_sent = false;
    call.arguments
        .walk(&mut |_, value| was_sent |= value == number);
    was_sent
}

/// The case's check and its `with`, if it is one that watches.
fn watch_check(case: &Case) -> Option<(WatchCheck, &Json)> {
    match &case.body {
        Body::Check(named) if let Check::Watch(check) = named.check => Some((check, &named.with)),
        _ => None,
    }
}

fn place_of(finding: &Finding) -> (&Option<String>, &Option<String>) {
    (&finding.location.tool, &finding.location.pointer)
}

/// Findings of different kinds may hurt different clients, so each is kept.
fn is_known(known: &[Finding], finding: &Finding) -> bool {
    let mut of_its_kind = known.iter().filter(|old| old.kind == finding.kind);
    of_its_kind.any(|old| place_of(old) == place_of(finding))
}
