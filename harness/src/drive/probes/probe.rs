//! One probe while it runs, and the ways in which all probes ask and judge.

use crate::base::json::Json;
use crate::model::finding::{Finding, Level};
use crate::talk::session::{Failure, Reply, Request, Server, Session};

pub(super) const BOTH_ERAS: &str = "the server also speaks a revision with a handshake";

/// Why a probe ended early.
pub(super) enum Stop {
    Skip(String),
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

/// How a probe ended. What it found is in [`Probe::findings`].
pub(super) type Probed = Result<(), Stop>;

pub(super) fn skip<T>(reason: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Skip(reason.into()))
}

pub(super) struct Probe<'a> {
    pub session: &'a mut Session,
    pub server: &'a Server,
    /// What is known of the requests that hung in earlier probes.
    pub hung: Vec<Failure>,
    pub findings: Vec<Finding>,
}

impl Probe<'_> {
    pub fn is_modern(&self) -> bool {
        self.session.revision().is_modern()
    }

    /// The level of a rule that 2026-07-28 made a MUST.
    pub fn must_since_modern(&self) -> Level {
        if self.is_modern() {
            Level::Error
        } else {
            Level::Warning
        }
    }

    /// Keeps an irregular message from a server that did not survive the first one.
    pub fn spare_a_fragile_server(&self) -> Probed {
        match self.server.discovery.borrow().downfall() {
            Some(_) => skip("the server does not survive a message that it does not know"),
            None => Ok(()),
        }
    }

    /// Sends a request that a server might ignore, without waiting out the timeout if it does.
    pub async fn ask(&mut self, request: Request) -> Result<Reply, Failure> {
        self.session.ask(request).await
    }

    pub fn report(&mut self, level: Level, what: &str, reply: &Reply, due: &str) {
        let why = if reply.message.is_null() && reply.http.is_none() {
            format!("{what} got no reply, although later requests did")
        } else {
            format!("{what} did not get {due}, but {}", reply.describe())
        };
        self.findings.push(Finding::new(level, why));
    }

    /// Asks for something that takes no work and is owed a result.
    pub async fn expect_result(&mut self, what: &str, request: Request, level: Level) -> Probed {
        let reply = self.ask(request).await?;
        if reply.result().is_none() {
            self.report(level, what, &reply, "a result");
        }
        Ok(())
    }

    /// One hang is paid for once.
    pub fn unless_it_hung(&self, name: &str) -> Result<(), Failure> {
        for failure in &self.hung {
            if failure
                .hang
                .as_ref()
                .is_some_and(|hang| hang.request == name)
            {
                return Err(failure.as_consequence());
            }
        }
        Ok(())
    }

    pub async fn pages(&mut self, method: &str, key: &str) -> Result<Vec<Json>, Failure> {
        self.unless_it_hung(&format!("`{method}`"))?;
        self.session.list(method, key).await
    }

    /// Judges a reply that should be the error `code`. Silence is an error whatever the level.
    pub fn judge_refusal(&mut self, what: &str, reply: &Reply, code: i64, level: Level) {
        let is_silent = reply.message.is_null() && reply.status().is_none_or(|status| status < 400);
        if reply.code() != Some(code) {
            self.report(
                if is_silent { Level::Error } else { level },
                what,
                reply,
                &format!("the error {code}"),
            );
        }
    }

    /// Asks for something that is refused at once, before any back end is involved.
    pub async fn expect_refusal(
        &mut self,
        what: &str,
        request: Request,
        code: i64,
        level: Level,
    ) -> Probed {
        let reply = self.ask(request).await?;
        self.judge_refusal(what, &reply, code, level);
        Ok(())
    }

    /// Asks for something that the server may have to look up before it refuses.
    pub async fn look_up(&mut self, request: Request) -> Result<Reply, Failure> {
        self.unless_it_hung(&request.name())?;
        self.session.ask(request).await
    }
}
