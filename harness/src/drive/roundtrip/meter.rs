//! The generated calls to one tool, counted against its budget of calls and of time.

use super::channel::Charset;
use crate::base::json::Json;
use crate::base::text;
use crate::judge::roundtrip::reply::TripReply;
use crate::judge::roundtrip::{disguise, wording};
use crate::model::finding::Finding;
use std::time::{Duration, Instant};

/// The plain call and one with markers, which even the smallest budget allows.
const LEAST_EXPLORING_CALLS: usize = 2;

pub(super) trait Caller {
    async fn call(&mut self, tool: &str, call: GeneratedCall) -> TripReply;
}

pub(super) struct GeneratedCall {
    pub arguments: Json,
    pub charset: Charset,
}

impl GeneratedCall {
    pub fn plain(arguments: Json) -> Self {
        Self {
            arguments,
            charset: Charset::Utf8,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    pub calls: usize,
    /// Spent waiting for answers that came.
    pub time: Duration,
}

/// What the tool has made of valid arguments so far.
#[derive(Clone, Debug, Default)]
pub(super) enum Acceptance {
    #[default]
    Unknown,
    OnlyRefused {
        /// The first call that was refused, and the server's words.
        arguments: Json,
        words: String,
        /// The arguments of the latest call.
        latest: Json,
    },
    /// Holds the arguments of the first call that was accepted.
    Accepted(Json),
}

impl Acceptance {
    pub fn accepted(&self) -> Option<&Json> {
        match self {
            Self::Accepted(arguments) => Some(arguments),
            _ => None,
        }
    }

    /// The latest arguments, if no call was accepted.
    pub fn only_refused(&self) -> Option<&Json> {
        match self {
            Self::OnlyRefused { latest, .. } => Some(latest),
            _ => None,
        }
    }
}

pub(super) struct Meter<'a, C> {
    pub last_sent: Json,
    pub acceptance: Acceptance,
    caller: &'a mut C,
    tool: &'a str,
    budget: Budget,
    calls: usize,
    waited: Duration,
    /// The budget ran out while parameters were still being tried with markers.
    stopped_exploring: bool,
}

impl<'a, C: Caller> Meter<'a, C> {
    pub fn new(caller: &'a mut C, tool: &'a str, budget: Budget) -> Self {
        Self {
            last_sent: Json::Null,
            caller,
            tool,
            budget,
            calls: 0,
            waited: Duration::ZERO,
            acceptance: Acceptance::Unknown,
            stopped_exploring: false,
        }
    }

    fn is_out_of_calls(&self) -> bool {
        self.calls >= self.budget.calls
    }

    fn is_out_of_time(&self) -> bool {
        self.waited >= self.budget.time
    }

    /// Whether more parameters may be tried with markers. Half of the calls are kept for payloads.
    pub fn may_explore(&mut self) -> bool {
        let most_calls = self.budget.calls.div_ceil(2).max(LEAST_EXPLORING_CALLS);
        let may_explore = self.calls < most_calls && !self.is_out_of_time();
        self.stopped_exploring |= !may_explore;
        may_explore
    }

    pub fn spare_calls(&self) -> usize {
        self.budget.calls.saturating_sub(self.calls)
    }

    pub async fn call_valid(&mut self, call: GeneratedCall) -> TripReply {
        let reply = self.send(call).await;
        self.note_acceptance(&reply);
        reply
    }

    pub async fn call_forbidden(&mut self, arguments: Json) -> TripReply {
        self.send(GeneratedCall::plain(arguments)).await
    }

    async fn send(&mut self, call: GeneratedCall) -> TripReply {
        if self.is_out_of_calls() || self.is_out_of_time() {
            return TripReply::Stopped;
        }
        self.calls += 1;
        self.last_sent = call.arguments.clone();
        let started = Instant::now();
        let reply = self.caller.call(self.tool, call).await;
        if matches!(reply, TripReply::Result(_) | TripReply::Refused(_)) {
            self.waited += started.elapsed();
        }
        reply
    }

    fn note_acceptance(&mut self, reply: &TripReply) {
        if self.acceptance.accepted().is_some() {
            return;
        }
        let refusal = match reply {
            TripReply::Result(result) => disguise::refusal_of(&self.last_sent, result),
            TripReply::Refused(words) => Some(words.clone()),
            TripReply::Lost(..) | TripReply::Stopped => return,
        };
        let sent = self.last_sent.clone();
        match (refusal, &mut self.acceptance) {
            (None, _) => self.acceptance = Acceptance::Accepted(sent),
            (Some(_), Acceptance::OnlyRefused { latest, .. }) => *latest = sent,
            (Some(words), _) => {
                self.acceptance = Acceptance::OnlyRefused {
                    arguments: sent.clone(),
                    words,
                    latest: sent,
                };
            }
        }
    }

    /// A warning if the tool refused every valid call.
    pub fn never_accepted(&self) -> Option<Finding> {
        let Acceptance::OnlyRefused {
            arguments, words, ..
        } = &self.acceptance
        else {
            return None;
        };
        let tool = self.tool;
        let message =
            format!("{tool} refused every generated call, so no result of it was checked");
        let finding = Finding::warning(message)
            .kind("never-accepted")
            .cause("never-accepted")
            .detail("sent", text::brief(arguments))
            .detail("answer", wording::answer(words));
        Some(finding)
    }

    /// A warning if parameters were left untried, or `unsent` payloads were left over.
    pub fn incomplete(&self, unsent: usize) -> Option<Finding> {
        let left = if unsent > 0 {
            let payloads = text::count(unsent, "payload");
            format!("{payloads} could not be sent everywhere")
        } else if self.stopped_exploring {
            "some parameters were not tried".to_owned()
        } else {
            return None;
        };
        let (why, fix) = if self.is_out_of_time() {
            let why = format!("its calls took {} s", self.waited.as_secs());
            (why, "raise --timeout; a tool gets twice that in all")
        } else if self.stopped_exploring || self.is_out_of_calls() {
            let why = "its budget of calls ran out".to_owned();
            (why, "raise --max-calls")
        } else {
            let why = "it stopped answering, or began to refuse every call".to_owned();
            (why, "mend what stops it, and run again")
        };
        let message = format!("{} was tested only in part: {why}, and {left}", self.tool);
        Some(Finding::warning(message).kind("incomplete").fix(fix))
    }
}
