//! The tasks of 2025-11-25. Only a task that this run created is ever cancelled.

use super::forms::TASKS;
use super::lists::SAMPLES;
use super::made_up::UNKNOWN;
use super::probe::{Form, Probe, Probed, QUOTED_CHARACTERS, skip};
use crate::base::json::{Json, json};
use crate::base::text;
use crate::judge::messages::final_status;
use crate::model::error_codes::INVALID_PARAMS;
use crate::model::finding::{Finding, Level};
use crate::talk::session::Request;
use std::collections::{HashMap, HashSet};

fn about_task(method: &str, id: &str) -> Request {
    Request::new(method, json!({"taskId": id}))
}

impl Probe<'_> {
    /// The watchers judge each task that comes.
    pub async fn task_list(&mut self) -> Probed {
        let tasks = self.declared_items(&TASKS).await?;
        let ids = tasks.iter().filter_map(|task| task[TASKS.name].as_str());
        for id in ids.take(SAMPLES) {
            // It may have expired by now, so an error is no fault.
            let request = about_task("tasks/get", id);
            self.ask("`tasks/get` of a listed task", request).await?;
        }
        // The result of a task that is still working would be waited for.
        let mut tried = HashSet::new();
        for task in &tasks {
            let Some(status) = final_status(task).filter(|status| tried.insert(*status)) else {
                continue;
            };
            let request = Request::new("tasks/result", json!({"taskId": &task[TASKS.name]}));
            let what = format!("`tasks/result` of a {status} task");
            let reply = self.ask(&what, request).await?;
            let is_refused = reply.result().is_none() && reply.code() != Some(INVALID_PARAMS);
            if is_refused && status == "completed" {
                self.report(Level::Warning, &what, &reply, "its result");
            }
        }
        self.judge_task_ids(&tasks);
        Ok(())
    }

    /// One task may move between pages and be listed twice, but it keeps its `createdAt`.
    fn judge_task_ids(&mut self, tasks: &[Json]) {
        let mut created_at = HashMap::new();
        for task in tasks {
            let (Some(id), Some(time)) = (task[TASKS.name].as_str(), task["createdAt"].as_str())
            else {
                continue;
            };
            if *created_at.entry(id).or_insert(time) != time {
                let quoted = text::clip(id, QUOTED_CHARACTERS);
                let why = format!("two listed tasks have the id {quoted}");
                let fix = "Give each task an id of its own.";
                self.findings.push(Finding::error(why).fix(fix));
                return;
            }
        }
    }

    pub async fn unknown_task(&mut self) -> Probed {
        let mut methods = vec!["tasks/get", "tasks/result"];
        if self.session.declares("tasks.cancel") {
            methods.push("tasks/cancel");
        }
        for method in methods {
            let request = about_task(method, UNKNOWN);
            let form = Form::new(format!("`{method}` of an unknown task"), request);
            self.expect_refusals(vec![form], INVALID_PARAMS, Level::Error)
                .await?;
        }
        Ok(())
    }

    /// Cancels one task for each way in which they have ended. A task that still runs is left alone.
    pub async fn ended_task(&mut self) -> Probed {
        let own = self.session.own_tasks().to_vec();
        if own.is_empty() {
            return skip("no case of this run created a task, and no other task is cancelled");
        }
        let mut tried = HashSet::new();
        for id in own {
            let reply = self
                .ask("`tasks/get` of a task", about_task("tasks/get", &id))
                .await?;
            if let Some(status) = final_status(&reply.message["result"])
                && tried.insert(status)
            {
                let what = format!("`tasks/cancel` of a {status} task");
                let form = Form::new(what, about_task("tasks/cancel", &id));
                self.expect_refusals(vec![form], INVALID_PARAMS, Level::Error)
                    .await?;
            }
        }
        if tried.is_empty() {
            return skip("no task that this run created had ended");
        }
        Ok(())
    }
}
