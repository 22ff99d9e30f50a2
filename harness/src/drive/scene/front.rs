//! What the program says to the harness besides its replies.

use crate::base::json::Json;
use crate::base::text;
use crate::judge::carried::questions_in;
use crate::talk::session::{PROGRESS_KEY, Seen, Traffic, Unreadable};
use std::cell::{Cell, RefCell};

const MOST_KEPT: usize = 1000;
const QUOTED_CHARACTERS: usize = 120;

#[derive(Default)]
pub(crate) struct Front {
    /// The first line that was neither a reply nor a notification, until it is reported.
    pub(super) rubbish: RefCell<Option<String>>,
    /// That of the latest request which had one.
    pub progress_token: RefCell<Option<Json>>,
    /// The `params` of each progress notification since that request.
    pub progress: RefCell<Vec<Json>>,
    /// How many of them had come when that request was answered.
    pub progress_in_time: Cell<usize>,
    /// What the program has asked its client.
    pub questions: RefCell<Vec<Json>>,
}

impl Front {
    pub fn see(&self, seen: &Seen<'_>) {
        match seen.traffic {
            Traffic::Sent(sent) => {
                if let Some(token) = sent.message["params"]["_meta"].get(PROGRESS_KEY) {
                    self.progress_token.replace(Some(token.clone()));
                    self.progress.take();
                }
            }
            Traffic::Noise { problem, text, .. } if *problem != Unreadable::Empty => {
                self.note_rubbish(&format!("a line that is {problem}"), text);
            }
            Traffic::Received(received) => {
                if self.questions.borrow().len() < MOST_KEPT {
                    let asked = questions_in(&received.message);
                    self.questions.borrow_mut().extend(asked);
                }
                match &received.request {
                    Some(_) => self.progress_in_time.set(self.progress.borrow().len()),
                    None => self.unasked(&received.message),
                }
            }
            _ => {}
        }
    }

    fn unasked(&self, message: &Json) {
        match message["method"].as_str() {
            Some("notifications/progress") => {
                let mut progress = self.progress.borrow_mut();
                if progress.len() < MOST_KEPT {
                    progress.push(message["params"].clone());
                }
            }
            Some(_) if message.get("id").is_none() => {}
            _ => self.note_rubbish(
                "JSON that is no reply to an open request",
                &message.compact(),
            ),
        }
    }

    fn note_rubbish(&self, what: &str, line: &str) {
        let quote = text::clip(line.trim_end(), QUOTED_CHARACTERS);
        let mut rubbish = self.rubbish.borrow_mut();
        rubbish.get_or_insert_with(|| format!("{what}: {quote}"));
    }
}
