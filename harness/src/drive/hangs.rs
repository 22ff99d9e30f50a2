//! Each hang costs a whole timeout and a restart, so a run pays for only a few.

use crate::talk::session::{Cause, Failure, Session};
use std::collections::HashMap;

/// A request that hung this often, and was never answered, is not sent again.
const MOST_OF_ONE_REQUEST: usize = 2;
/// After this many with no answer between them, nothing is.
const MOST_IN_A_ROW: usize = 4;

#[derive(Clone, Copy)]
enum HangHistory {
    Answered,
    Hung { times: usize },
}

#[derive(Default)]
pub(super) struct Hangs {
    /// By the name of the request.
    requests: HashMap<String, HangHistory>,
    /// The timeouts that probes met.
    pub in_probes: Vec<Failure>,
    in_a_row: usize,
    has_ever_answered: bool,
}

impl Hangs {
    /// Refuses a request that is sure to hang again.
    pub fn allow(&self, request: &str) -> Result<(), Failure> {
        match self.requests.get(request) {
            Some(HangHistory::Hung { times }) if *times >= MOST_OF_ONE_REQUEST => Err(not_sent(
                format!("{request} has hung twice and was never answered"),
            )),
            _ => Ok(()),
        }
    }

    pub fn note_answer(&mut self, request: String) {
        self.requests.insert(request, HangHistory::Answered);
    }

    pub fn note_hang(&mut self, request: String) {
        let history = self
            .requests
            .entry(request)
            .or_insert(HangHistory::Hung { times: 0 });
        if let HangHistory::Hung { times } = history {
            *times += 1;
        }
    }

    /// An error means that it is time to give up on the server.
    pub fn note_probe_hang(&mut self, failure: &Failure) -> Result<(), Failure> {
        self.in_probes.push(failure.clone());
        if self.in_probes.len() >= MOST_IN_A_ROW {
            return Err(not_sent(format!(
                "the server hung on {MOST_IN_A_ROW} different requests"
            )));
        }
        Ok(())
    }

    /// An error means that it is time to give up, which is sooner if the server never answered.
    pub fn note_end_of(&mut self, session: &Session) -> Result<(), Failure> {
        if session.has_answered() {
            self.has_ever_answered = true;
            self.in_a_row = 0;
        }
        if session.has_hung() {
            self.in_a_row += 1;
        }
        let most = if self.has_ever_answered {
            MOST_IN_A_ROW
        } else {
            MOST_OF_ONE_REQUEST
        };
        if self.in_a_row >= most {
            return Err(not_sent(format!(
                "the server hung on {} requests in a row",
                self.in_a_row
            )));
        }
        Ok(())
    }
}

fn not_sent(message: String) -> Failure {
    Failure::new(Cause::NotSent, message)
}
