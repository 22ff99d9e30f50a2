//! The end of a session, and what is found there that no case met.

use super::reopening::Link;
use crate::model::finding::{Finding, Level};
use crate::talk::session::{Cause, Failure};
use std::time::Duration;

impl Link {
    /// Ends the session and opens another. A server that turns out to have died or hung fails this.
    pub async fn restart(&mut self) -> Result<(), Failure> {
        self.await_abandoned_call().await;
        let mut loss = self.fetch_last_list().await;
        if let Some(session) = self.session.as_mut().filter(|one| !one.is_broken()) {
            loss = session.late_crash().await;
        }
        if let Some(loss) = loss {
            return Err(self.explain(loss).await);
        }
        self.close().await;
        self.session().await.map(drop)
    }

    /// Another job may have met the crash of the process that they share, and started another.
    /// That crash is not reported twice, and what this link had prepared is gone.
    pub async fn leave_lost_process(&mut self) {
        let is_lost = self.server.as_ref().is_some_and(|server| {
            let process = &server.http_process;
            server.options.jobs > 1
                && (process.is_down() || process.starts() != self.process_starts)
        });
        if is_lost && self.is_open() {
            self.note_lists();
            if let Some(session) = &mut self.session {
                session.close().await;
            }
        }
    }

    /// As [`Self::close`], for a session on which cases have run. It shows what they left behind.
    pub async fn close_after_cases(&mut self) {
        self.leave_lost_process().await;
        self.await_abandoned_call().await;
        let mut loss = self.fetch_last_list().await;
        // Closing hears out only a server that has replied, and a case may have asked for no reply.
        if let Some(session) = self.session.as_mut().filter(|one| !one.is_broken())
            && !session.has_answered()
        {
            loss = session.late_crash().await;
        }
        self.close_after(loss).await;
    }

    /// Ends the session. The next use opens another.
    pub async fn close(&mut self) {
        self.close_after(None).await;
    }

    /// `loss` is a crash or hang that has been met, and that no case has claimed.
    async fn close_after(&mut self, loss: Option<Failure>) {
        self.note_lists();
        let Some(session) = &mut self.session else {
            return;
        };
        for lapse in session.take_list_lapses() {
            let message = format!("a list came only some of the time: {lapse}");
            self.unclaimed.push(Finding::warning(message));
        }
        let was_open = !session.is_broken();
        let last_act = if session.http_session_id().is_some() {
            Some("as a session was being ended")
        } else {
            (session.calls() > 0).then_some("after its last reply")
        };
        let last_tool = session.tool_called_within(Duration::MAX).map(str::to_owned);
        let closed = match &self.server {
            Some(server) => server.close(session).await,
            None => session.close().await,
        };
        self.was_left_busy |= session.was_left_busy;
        if let Some(garbling) = &closed.ending.garbling {
            let fix = "Read the body of a request that you refuse, or close its connection.";
            self.unclaimed.push(Finding::warning(garbling).fix(fix));
        }
        if let Some(crash) = loss.or(closed.late_crash) {
            let mut finding = self.explain(crash).await.finding();
            let case = self.fresh_case.as_deref().unwrap_or("the last case");
            finding.message.insert_str(0, &format!("after {case}, "));
            // So a baseline can tell one such crash from another.
            finding.location.tool = last_tool.filter(|_| self.fresh_case.is_some());
            self.unclaimed.push(finding);
        } else if let Some(exit) = closed.ending.exit
            && was_open
            && exit.is_abnormal()
        {
            // All its work was done, and the specification names no status for this.
            let message = format!("the server ended with {exit} once its input was closed");
            let crash = Failure::new(Cause::Crash, message).with_stderr(&closed.ending.stderr);
            self.unclaimed
                .push(crash.finding().severity(Level::Warning));
        } else if was_open && let Some(when) = last_act {
            // The status of a process that is not ours is unknown, and may have been 0.
            let gone = closed
                .ending
                .was_gone
                .then(|| Finding::warning(format!("the server took no more connections {when}")));
            self.unclaimed
                .extend(self.exit_of_http_process(when).await.or(gone));
        }
    }

    /// An HTTP server outlives its sessions. One that exits with 0 may be meant for a single client.
    async fn exit_of_http_process(&self, when: &str) -> Option<Finding> {
        let ending = self.server.as_ref()?.http_process.ending().await?;
        let exit = ending.exit?;
        let message = format!("the server ended with {exit} {when}");
        let crash = Failure::new(Cause::Crash, message).with_stderr(&ending.stderr);
        if exit.is_abnormal() {
            Some(crash.finding())
        } else {
            Some(crash.finding().severity(Level::Warning))
        }
    }
}
