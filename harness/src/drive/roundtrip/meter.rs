//! The generated calls to one tool, counted against its budget of calls and of time.

use super::trip::Reply;
use crate::base::json::Json;
use crate::base::text;
use crate::judge::roundtrip::echo;
use crate::model::finding::Finding;
use std::time::{Duration, Instant};

/// Added to a multiple of the slowest answer, where silence is likely.
const SILENCE_MARGIN: Duration = Duration::from_secs(2);

pub(super) trait Caller {
    /// `patience` shortens the wait for an answer.
    async fn call(
        &mut self,
        tool: &str,
        arguments: Json,
        escaped: bool,
        patience: Option<Duration>,
    ) -> Reply;
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    pub calls: usize,
    /// Spent waiting for answers that came.
    pub time: Duration,
}

pub(super) struct Meter<'a, C> {
    pub last_sent: Json,
    caller: &'a mut C,
    tool: &'a str,
    budget: Budget,
    calls: usize,
    waited: Duration,
    slowest: Duration,
    accepted: bool,
    /// The first valid arguments that were refused, and the server's words.
    refusal: Option<(Json, String)>,
    cut_short: bool,
}

impl<'a, C: Caller> Meter<'a, C> {
    pub fn new(caller: &'a mut C, tool: &'a str, budget: Budget) -> Self {
        let (waited, slowest) = (Duration::ZERO, Duration::ZERO);
        Self {
            last_sent: Json::Null,
            caller,
            tool,
            budget,
            calls: 0,
            waited,
            slowest,
            accepted: false,
            refusal: None,
            cut_short: false,
        }
    }

    /// Half of the calls are kept for payloads.
    pub fn may_explore(&mut self) -> bool {
        let may =
            self.calls < self.budget.calls.div_ceil(2).max(2) && self.waited < self.budget.time;
        self.cut_short |= !may;
        may
    }

    /// With valid arguments. Some JSON readers drop what they cannot parse, which `may_be_ignored` expects.
    pub async fn call(&mut self, arguments: Json, escaped: bool, may_be_ignored: bool) -> Reply {
        let patience = may_be_ignored
            .then(|| Duration::from_secs((self.slowest * 4).as_secs()) + SILENCE_MARGIN);
        let reply = self.send(arguments, escaped, patience).await;
        let refusal = match &reply {
            _ if self.accepted => None,
            Reply::Result(result)
                if echo::error_strings(result).contains(&self.last_sent["error"]) =>
            {
                echo::error_in_disguise(&echo::without_error_strings(result))
            }
            Reply::Result(result) => echo::error_in_disguise(result),
            Reply::Refused(words) => Some(words.clone()),
            Reply::Lost(..) | Reply::Stopped => return reply,
        };
        match refusal {
            Some(words) => {
                _ = self
                    .refusal
                    .get_or_insert_with(|| (self.last_sent.clone(), words))
            }
            None => self.accepted = true,
        }
        reply
    }

    pub async fn call_forbidden(&mut self, arguments: Json) -> Reply {
        self.send(arguments, false, None).await
    }

    async fn send(&mut self, arguments: Json, escaped: bool, patience: Option<Duration>) -> Reply {
        if self.calls >= self.budget.calls || self.waited >= self.budget.time {
            return Reply::Stopped;
        }
        self.calls += 1;
        self.last_sent = arguments.clone();
        let started = Instant::now();
        let reply = self
            .caller
            .call(self.tool, arguments, escaped, patience)
            .await;
        if matches!(reply, Reply::Result(_) | Reply::Refused(_)) {
            self.waited += started.elapsed();
            self.slowest = self.slowest.max(started.elapsed());
        }
        reply
    }

    /// Why the tool was not fully tested, if it was not.
    pub fn shortfall(&self, unsent: usize, thorough: bool) -> Option<Finding> {
        let tool = self.tool;
        if let Some((arguments, words)) = self.refusal.as_ref().filter(|_| !self.accepted) {
            let finding = Finding::warning(format!(
                "{tool} refused every generated call, so no result of it was checked"
            ));
            let finding = finding
                .kind("never-accepted")
                .cause("never-accepted")
                .detail("sent", text::brief(arguments));
            return Some(finding.detail("answer", text::visible(&text::clip(words, 300))));
        }
        let left = match unsent {
            _ if !thorough => return None,
            0 if !self.cut_short => return None,
            0 => "some parameters were not tried".to_owned(),
            _ => format!(
                "{} could not be sent everywhere",
                text::count(unsent, "payload")
            ),
        };
        let (why, fix) = if self.waited >= self.budget.time {
            (
                format!("its calls took {} s", self.waited.as_secs()),
                "raise --timeout; a tool gets twice that in all",
            )
        } else if self.cut_short || self.calls >= self.budget.calls {
            (
                "its budget of calls ran out".to_owned(),
                "raise --max-calls",
            )
        } else {
            (
                "it stopped answering".to_owned(),
                "mend what stops it, and run again",
            )
        };
        Some(
            Finding::warning(format!("{tool} was tested only in part: {why}, and {left}"))
                .kind("incomplete")
                .fix(fix),
        )
    }
}
