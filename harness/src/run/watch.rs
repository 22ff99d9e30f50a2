//! The cases that judge all the traffic of a revision.

use super::Plan;
use super::plan::Entry;
use crate::base::json::Json;
use crate::base::json::{Map, json};
use crate::case::check::Check;
use crate::case::template;
use crate::case::{Body, Each};
use crate::drive::{Settings, Variables};
use crate::judge::shape;
use crate::judge::shape::Rule;
use crate::judge::{AnsweredCall, TrafficJudge};
use crate::model::catalog::Listing;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::model::results::Report;
use crate::model::revision::Revision;
use crate::talk::session::{Received, Reply, Seen, Sent, Traffic};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

pub(super) struct Watchers {
    plan: Arc<Plan>,
    settings: Settings,
    /// Each watching case, by its number, its file and its place there.
    watching: Vec<(usize, usize, usize)>,
    by_revision: RefCell<HashMap<Revision, Watching>>,
    called: RefCell<HashSet<String>>,
    /// By the case's number and the tool.
    triggers: RefCell<HashMap<(usize, Option<String>), Json>>,
}

#[derive(Default)]
struct Watching {
    judge: TrafficJudge,
    /// For `each: result`, by the case's number.
    results: HashMap<usize, Outcome>,
}

impl Watching {
    fn of_check(&mut self, entry: Entry<'_>) -> Option<Outcome> {
        let Body::Check(named) = &entry.case.body else {
            return None;
        };
        let Check::Watch(check) = named.check else {
            return None;
        };
        self.judge.outcome(check, &named.with)
    }
}

impl Watchers {
    pub fn new(plan: &Arc<Plan>, settings: &Settings) -> Self {
        let places = plan.files.iter().enumerate().flat_map(|(file, held)| {
            held.cases
                .iter()
                .enumerate()
                .map(move |(place, case)| (file, place, case))
        });
        let watching = places
            .enumerate()
            .filter(|(_, (.., case))| case.watches())
            .map(|(index, (file, place, _))| (index, file, place));
        Self {
            watching: watching.collect(),
            plan: Arc::clone(plan),
            settings: settings.clone(),
            by_revision: RefCell::default(),
            called: RefCell::default(),
            triggers: RefCell::default(),
        }
    }

    fn entries(&self, revision: Revision) -> impl Iterator<Item = Entry<'_>> {
        let entry = |&(index, file, place): &(usize, usize, usize)| Entry {
            index,
            file: &self.plan.files[file],
            case: &self.plan.files[file].cases[place],
        };
        self.watching
            .iter()
            .map(entry)
            .filter(move |entry| entry.case.protocols.contains(&revision))
    }

    fn start(&self, revision: Revision) -> Watching {
        let checks = self
            .entries(revision)
            .filter_map(|entry| match &entry.case.body {
                Body::Check(named) if let Check::Watch(check) = named.check => Some(check),
                _ => None,
            });
        Watching {
            judge: TrafficJudge::new(checks),
            results: HashMap::new(),
        }
    }

    pub fn see(&self, seen: &Seen<'_>) {
        let mut all = self.by_revision.borrow_mut();
        let watching = all
            .entry(seen.revision)
            .or_insert_with(|| self.start(seen.revision));
        watching.judge.see(seen);
        if let Traffic::Sent(sent) = seen.traffic
            && let Some(name) = sent.tool().and_then(|tool| tool["name"].as_str())
            && !self.called.borrow().contains(name)
        {
            self.called.borrow_mut().insert(name.to_owned());
        }
        let Traffic::Received(received) = seen.traffic else {
            return;
        };
        if self.settings.keeps_triggers {
            // A new watcher that is shown this one exchange tells whether it is at fault by itself.
            let mut alone = self.start(seen.revision);
            let asked = received.request.clone().map(Traffic::Sent);
            for traffic in asked.iter().chain([seen.traffic]) {
                alone.judge.see(&Seen { traffic, ..*seen });
            }
            for entry in self.entries(seen.revision) {
                alone
                    .of_check(entry)
                    .into_iter()
                    .flat_map(|outcome| outcome.findings)
                    .for_each(|finding| self.keep_trigger(entry, &finding, received));
            }
        }
        let reply = Reply {
            message: received.message.clone(),
            ..Reply::default()
        };
        let complete = reply.success().filter(|result| {
            result["resultType"]
                .as_str()
                .is_none_or(|kind| kind == "complete")
        });
        let Some((sent, result)) = received.request.as_ref().zip(complete) else {
            return;
        };
        let Some((tool, listing)) = sent.tool().zip(sent.listing.as_deref()) else {
            return;
        };
        for entry in self.entries(seen.revision) {
            if let Some(found) = self.judge_result(
                entry,
                result,
                [tool, &sent.message["params"]["arguments"]],
                listing,
                seen.revision,
            ) {
                let known = &mut watching.results.entry(entry.index).or_default().findings;
                // A number that the call itself sent, such as a payload, says nothing about the server.
                let is_ours = |finding: &Finding| {
                    let found = finding
                        .location
                        .pointer
                        .as_ref()
                        .and_then(|at| result.pointer(at));
                    let mut was_sent = false;
                    sent.message["params"]["arguments"].walk(&mut |_, value| {
                        was_sent |= value.as_number().is_some() && Some(value) == found
                    });
                    was_sent && entry.case.about.builtin
                };
                for finding in found.into_iter().filter(|finding| !is_ours(finding)) {
                    if known.len() < MOST_FINDINGS
                        && !known.iter().any(|old| {
                            old.location.tool == finding.location.tool
                                && old.location.pointer == finding.location.pointer
                        })
                    {
                        self.keep_trigger(entry, &finding, received);
                        known.push(finding);
                    }
                }
            }
        }
    }

    fn keep_trigger(&self, entry: Entry<'_>, finding: &Finding, received: &Received) {
        let is_ordinary = |sent: &&Rc<Sent>| {
            sent.other.is_none()
                && sent.message.get("id").is_some()
                && !["initialize", "subscriptions/listen"].contains(&sent.method())
        };
        if let Some(sent) = received
            .request
            .as_ref()
            .filter(is_ordinary)
            .filter(|_| self.settings.keeps_triggers)
        {
            let succeeded = Reply {
                message: received.message.clone(),
                ..Reply::default()
            }
            .success()
            .is_some();
            let mut triggers = self.triggers.borrow_mut();
            for tool in [finding.location.tool.clone(), None] {
                triggers
                    .entry((entry.index, tool))
                    .or_insert_with(|| step_for(&sent.message, succeeded));
            }
        }
    }

    /// Adds what was learnt of the traffic as a whole.
    pub fn complete(&self, report: &mut Report) {
        report.called = self.called.take();
        for ((index, tool), step) in self.triggers.take() {
            if let Some(result) = report.results.get_mut(index) {
                result.triggers.insert(tool, step);
            }
        }
    }

    fn judge_result(
        &self,
        entry: Entry<'_>,
        result: &Json,
        [tool, arguments]: [&Json; 2],
        listing: &Listing,
        revision: Revision,
    ) -> Option<Vec<Finding>> {
        let Body::Shape(shape) = &entry.case.body else {
            return None;
        };
        let mut rule = match Rule::new(entry.case, shape, &|name| {
            Variables::new(&self.settings).get(name)
        }) {
            Ok(rule) => rule,
            Err(problem) => return Some(vec![Finding::unjudged(problem)]),
        };
        (shape.each == Each::Result && rule.selects(tool)).then(|| {
            let call = AnsweredCall {
                tool,
                arguments,
                result,
                revision,
            };
            shape::apply_to_result(&mut rule, &call, listing);
            rule.outcome(listing).findings
        })
    }

    pub fn outcome(&self, entry: Entry<'_>, revision: Revision) -> Outcome {
        let mut all = self.by_revision.borrow_mut();
        let watching = all.entry(revision).or_insert_with(|| self.start(revision));
        let found = watching
            .of_check(entry)
            .or_else(|| watching.results.remove(&entry.index));
        let mut outcome = found.unwrap_or_else(|| Outcome::skip("no result of a call was seen"));
        // With several jobs, traffic comes in any order.
        outcome.findings.sort_by(|left, right| {
            (&left.location.tool, &left.location.pointer)
                .cmp(&(&right.location.tool, &right.location.pointer))
        });
        outcome
    }
}

/// A server can make its results fail a rule in any number of places.
const MOST_FINDINGS: usize = 1000;

/// A request as the step that sends it again.
fn step_for(request: &Json, succeeded: bool) -> Json {
    let params: Map = request["params"]
        .members()
        .filter(|(key, _)| *key != "_meta")
        .map(|(key, value)| (key.clone(), template::literal(value)))
        .collect();
    let mut step = json!({"request": &request["method"], "params": params});
    if !succeeded {
        step.set("fails", true);
    }
    step
}
