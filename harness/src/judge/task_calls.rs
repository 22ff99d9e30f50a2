//! Finding the call behind a result that comes by way of a task.

use super::messages::is_task;
use crate::base::json::Json;
use crate::model::revision::Revision;
use crate::talk::session::{Received, Sent};
use std::collections::VecDeque;
use std::rc::Rc;

const MOST_REMEMBERED: usize = 256;

/// The latest calls that became tasks, each with the id of its task.
#[derive(Default)]
pub(super) struct TaskCalls(VecDeque<(Json, Rc<Sent>)>);

impl TaskCalls {
    /// The request whose outcome this is. That of a call which becomes a task comes later, as the
    /// result of `tasks/result`.
    pub fn request_behind(&mut self, received: &Received, revision: Revision) -> Option<Rc<Sent>> {
        let sent = received.request.as_ref()?;
        let result = &received.message["result"];
        if sent.method() == "tasks/result" {
            let wanted = &sent.message["params"]["taskId"];
            let (_, call) = self.0.iter().rfind(|(id, _)| id == wanted)?;
            return Some(Rc::clone(call));
        }
        if !is_task(result, revision) {
            return Some(Rc::clone(sent));
        }
        if self.0.len() >= MOST_REMEMBERED {
            self.0.pop_front();
        }
        self.0
            .push_back((result["task"]["taskId"].clone(), Rc::clone(sent)));
        None
    }
}
