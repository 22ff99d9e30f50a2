//! The tasks of 2025-11-25: each has an id of its own, and one that has ended stays as it is.
//!
//! A reply that says `working` may be older than a notification that said `completed` before it
//! came. So a reply is held against a task's end only if it was asked for after that end was seen,
//! and any message if it is dated after that end.

use super::fingerprint::{Fingerprint, MOST_REMEMBERED};
use super::log::FindingLog;
use super::requests::Asked;
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;
use std::collections::{HashMap, HashSet};

const FINAL_STATUSES: [&str; 3] = ["completed", "failed", "cancelled"];
const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";
const LONGEST_TIMESTAMP: usize = 64;

#[derive(Default)]
pub(super) struct TaskHistory {
    created: HashSet<Fingerprint>,
    ended: HashMap<Fingerprint, TaskEnd>,
}

struct TaskEnd {
    status: &'static str,
    /// How many requests the client had sent when it was seen.
    requests_before: u64,
    updated_at: String,
}

/// Judges what one message says about tasks.
pub(super) struct TaskJudge<'a> {
    pub history: &'a mut TaskHistory,
    /// How many requests the client has sent.
    pub requests_sent: u64,
    pub log: &'a mut FindingLog,
}

impl TaskHistory {
    pub fn has_ended(&self, id: Fingerprint) -> bool {
        self.ended.contains_key(&id)
    }

    fn ended_before(&self, id: &Json, asked: &Asked) -> bool {
        let end = self.ended.get(&Fingerprint::of(id));
        end.is_some_and(|end| end.requests_before < asked.number)
    }
}

impl TaskJudge<'_> {
    pub fn result(&mut self, asked: &Asked, result: &Json) {
        match asked.method.as_str() {
            "tools/call" if result.get("task").is_some() => self.creation(&result["task"]),
            "tasks/get" => self.answer(asked, result),
            "tasks/cancel" => self.cancellation(asked, result),
            "tasks/result" => self.outcome(asked, result),
            "tasks/list" => {
                for task in result["tasks"].items() {
                    self.status_in_reply(asked, task);
                }
            }
            _ => {}
        }
    }

    /// Notes a task's status, from a reply or a notification.
    pub fn status(&mut self, task: &Json) {
        self.log.mark_exercised(MessageCheck::TaskStates);
        let id = Fingerprint::of(&task["taskId"]);
        let updated_at = task["lastUpdatedAt"].as_str().unwrap_or_default();
        let Some(status) = final_status(task) else {
            let end = self.history.ended.get(&id);
            if end.is_some_and(|end| is_later(updated_at, &end.updated_at)) {
                self.report_revival(task);
            }
            return;
        };
        match self.history.ended.get(&id) {
            Some(end) if end.status != status => {
                let why = format!("A task ended as both `{}` and `{status}`", end.status);
                self.report(why, task);
            }
            None if self.history.ended.len() < MOST_REMEMBERED => {
                let end = TaskEnd {
                    status,
                    requests_before: self.requests_sent,
                    updated_at: text::clip(updated_at, LONGEST_TIMESTAMP),
                };
                self.history.ended.insert(id, end);
            }
            _ => {}
        }
    }

    fn creation(&mut self, task: &Json) {
        let id = &task["taskId"];
        if !id.is_null() && !self.history.created.insert(Fingerprint::of(id)) {
            self.report("The server gave two tasks the same id", task);
        }
        self.status(task);
    }

    fn status_in_reply(&mut self, asked: &Asked, task: &Json) {
        if final_status(task).is_none() && self.history.ended_before(&task["taskId"], asked) {
            return self.report_revival(task);
        }
        self.status(task);
    }

    fn report_revival(&mut self, task: &Json) {
        let status = text::brief(&task["status"]);
        self.report(format!("A task that had ended is {status} again"), task);
    }

    fn answer(&mut self, asked: &Asked, task: &Json) {
        if task["taskId"] != asked.params["taskId"] {
            let why = format!("{} answered with another task", asked.method);
            self.report(why, task);
        }
        self.status_in_reply(asked, task);
    }

    fn cancellation(&mut self, asked: &Asked, task: &Json) {
        if self.history.ended_before(&asked.params["taskId"], asked) {
            self.report("tasks/cancel did not refuse a task that had ended", task);
        } else if final_status(task) != Some("cancelled") {
            self.report(
                "tasks/cancel succeeded, but the task is not cancelled",
                task,
            );
        }
        self.answer(asked, task);
    }

    fn outcome(&mut self, asked: &Asked, result: &Json) {
        self.log.mark_exercised(MessageCheck::TaskStates);
        if result["_meta"][RELATED_TASK]["taskId"] != asked.params["taskId"] {
            let why = "The result of tasks/result does not name its task in `_meta`";
            self.report(why, result);
        }
    }

    fn report(&mut self, why: impl Into<String>, shown: &Json) {
        let finding = Finding::error(why.into()).excerpt(shown.compact());
        self.log.report(MessageCheck::TaskStates, finding);
    }
}

/// The status of a task, if it has ended.
pub(crate) fn final_status(task: &Json) -> Option<&'static str> {
    let status = task["status"].as_str()?;
    FINAL_STATUSES.into_iter().find(|known| *known == status)
}

/// Two timestamps of one form and zone compare as text.
fn is_later(this: &str, that: &str) -> bool {
    let form = |time: &str| time.replace(|letter: char| letter.is_ascii_digit(), "0");
    let zone = |time: &str| {
        let (_, clock) = time.split_once('T')?;
        Some(
            clock
                .trim_start_matches(|letter| !"+-Z".contains(letter))
                .to_owned(),
        )
    };
    form(this) == form(that) && zone(this) == zone(that) && this > that
}
