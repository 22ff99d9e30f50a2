//! The state of a link, and the requests that go over it one at a time.

use super::seen_lists::SeenLists;
use crate::base::text;
use crate::drive::hangs::Hangs;
use crate::model::catalog::Listing;
use crate::model::finding::Finding;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Failure, Reply, Request, Server, Session};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// A crash so soon after a call may be its late effect.
const AFTERMATH: Duration = Duration::from_secs(3);
/// How long a server that may be busy gets to show that it is alive.
const TIME_TO_REACT: Duration = Duration::from_secs(1);

pub(crate) struct Link {
    pub revision: Revision,
    /// The list as the server first gave it, or why it did not.
    pub first_listing: Option<Result<Arc<Listing>, Failure>>,
    /// Counts the sessions so far, so that a change of process can be noticed.
    pub generation: usize,
    /// Set while steps run, since a new session would lack what the earlier ones made.
    pub needs_one_session: bool,
    /// What went wrong that no case met, such as a crash after its last reply.
    pub unclaimed: Vec<Finding>,
    /// Shared with the links of other jobs.
    pub seen_lists: Rc<RefCell<SeenLists>>,
    /// Some session was ended with no answer to its last pings, and that proved no hang.
    pub was_left_busy: bool,
    /// The id of the case that has the process to itself.
    pub fresh_case: Option<String>,
    /// The last case that cancelled a request, with `generation` and [`Self::calls`] at its end.
    cancelling_case: Option<(String, [usize; 2])>,
    /// None for a saved tool list.
    pub(super) server: Option<Rc<Server>>,
    pub(super) session: Option<Session>,
    /// How often the process behind `--url` had been started when the session was opened.
    pub(super) process_starts: usize,
    /// Why no more sessions are opened.
    pub(super) given_up: Option<Failure>,
    pub(super) hangs: Hangs,
}

impl Link {
    fn new(server: Option<Rc<Server>>, revision: Revision) -> Self {
        Self {
            revision,
            first_listing: None,
            generation: 0,
            needs_one_session: false,
            unclaimed: Vec::new(),
            seen_lists: Rc::default(),
            was_left_busy: false,
            fresh_case: None,
            cancelling_case: None,
            server,
            session: None,
            process_starts: 0,
            given_up: None,
            hangs: Hangs::default(),
        }
    }

    pub fn live(server: &Rc<Server>, session: Session) -> Self {
        let mut link = Self::new(Some(Rc::clone(server)), session.revision());
        link.generation = 1;
        link.process_starts = server.http_process.starts();
        link.session = Some(session);
        link
    }

    pub fn saved(listing: &Arc<Listing>, revision: Revision) -> Self {
        let mut link = Self::new(None, revision);
        link.first_listing = Some(Ok(Arc::clone(listing)));
        link
    }

    /// A further link to the same server, which connects when it is first needed.
    pub fn another(&self) -> Self {
        let mut link = Self::new(self.server.clone(), self.revision);
        link.first_listing = self.first_listing.clone();
        link.seen_lists = Rc::clone(&self.seen_lists);
        link
    }

    /// None for a saved tool list.
    pub fn server(&self) -> Option<&Rc<Server>> {
        self.server.as_ref()
    }

    /// The latest session, which may be broken or closed, for what the server said of itself.
    pub fn latest(&self) -> Option<&Session> {
        self.session.as_ref()
    }

    pub fn transport(&self) -> Option<Transport> {
        self.latest().map(Session::transport)
    }

    /// A saved list stands for a server with tools and nothing else.
    pub fn declares(&self, capability: &str) -> bool {
        match self.latest() {
            Some(session) => session.declares(capability),
            None => capability == "tools",
        }
    }

    pub fn is_open(&self) -> bool {
        self.latest().is_some_and(|session| !session.is_broken())
    }

    /// A working session; the server is started again if the last one broke.
    pub async fn session(&mut self) -> Result<&mut Session, Failure> {
        if self.given_up.is_none()
            && !self.is_open()
            && let Some(server) = self.server.clone()
        {
            self.given_up = self.reopen(&server).await.err();
        }
        if let Some(failure) = &self.given_up {
            return Err(failure.clone());
        }
        self.session.as_mut().ok_or_else(|| {
            Failure::new(
                Cause::NotSent,
                "this needs a server, and --tools gives only a list",
            )
        })
    }

    async fn reopen(&mut self, server: &Server) -> Result<(), Failure> {
        if let Some(ended) = &self.session {
            self.hangs.note_end_of(ended)?;
        }
        self.close().await;
        let mut opened = server.open_again(self.revision, self.latest()).await;
        // A case of another job may have brought down the process that they share.
        let is_lost = |failure: &Failure| matches!(failure.cause, Cause::Crash | Cause::Transport);
        if server.options.sharers.get() > 1 && opened.as_ref().is_err_and(is_lost) {
            opened = Box::pin(server.open_again(self.revision, self.latest())).await;
        }
        let mut session = opened.map_err(|failure| not_reopened(failure, self.transport()))?;
        if session.tools().listing.is_none() {
            session.tools_mut().listing = self.first_listing.clone().and_then(Result::ok);
        }
        self.generation += 1;
        self.process_starts = server.http_process.starts();
        self.session = Some(session);
        Ok(())
    }

    /// Whether the server has ended the HTTP session, and no other has been opened yet.
    pub fn has_expired(&self) -> bool {
        self.latest().is_some_and(Session::has_expired)
    }

    /// How many requests on this link may have run a tool.
    pub fn calls(&self) -> usize {
        self.latest().map_or(0, Session::calls)
    }

    /// Whether the session has ended, and no tool can have run since [`Self::calls`] was `calls`.
    pub fn may_start_over(&self, calls: usize) -> bool {
        self.has_expired() && self.calls() == calls
    }

    /// As [`Session::request`], but a hang is paid for only a few times. What an ended session
    /// refused is sent once more in a new one, unless [`Self::needs_one_session`] is set.
    pub async fn request(&mut self, request: Request) -> Result<Reply, Failure> {
        let can_expire = self.transport() != Some(Transport::Stdio);
        if !can_expire || self.needs_one_session {
            return self.request_once(request).await;
        }
        match self.request_once(request.clone()).await {
            Err(failure) if failure.cause == Cause::SessionEnded => {
                self.request_once(request).await
            }
            other => other,
        }
    }

    async fn request_once(&mut self, request: Request) -> Result<Reply, Failure> {
        let name = request.name();
        self.hangs.allow(&name)?;
        if request.tool().is_some() {
            self.refresh_tools().await?;
        }
        let outcome = self.session().await?.request(request).await;
        self.note_outcome(name, outcome).await
    }

    /// Whether the session with this number is the current one, and works.
    pub fn is_still_on(&self, generation: usize) -> bool {
        generation == self.generation && self.is_open()
    }

    pub(super) async fn note_outcome(
        &mut self,
        name: String,
        outcome: Result<Reply, Failure>,
    ) -> Result<Reply, Failure> {
        match outcome {
            Ok(reply) => {
                self.hangs.note_answer(name);
                Ok(reply)
            }
            Err(failure) => {
                if failure.cause == Cause::Timeout {
                    self.hangs.note_hang(name);
                }
                Err(self.explain(failure).await)
            }
        }
    }

    /// Fails if the server has died, or does so while it is asked. One that is busy has not.
    pub async fn check_alive(&mut self) -> Result<(), Failure> {
        match self.session().await?.check_alive(TIME_TO_REACT).await {
            Ok(()) => Ok(()),
            Err(failure) => Err(self.explain(failure).await),
        }
    }

    pub fn note_cancellation(&mut self, case: &str) {
        self.cancelling_case = Some((case.to_owned(), [self.generation, self.calls()]));
    }

    /// The case that cancelled a request on this session, if no tool has been called since.
    pub fn unfollowed_cancellation(&self) -> Option<String> {
        let (case, then) = self.cancelling_case.as_ref()?;
        (self.is_open() && *then == [self.generation, self.calls()]).then(|| case.clone())
    }

    /// A server may go on with a call that was cancelled. That must not count against the next case.
    pub async fn await_abandoned_call(&mut self) {
        let Some(session) = self.session.as_mut().filter(|one| !one.is_broken()) else {
            return;
        };
        match session.outlasts_abandoned_call().await {
            Ok(true) => {}
            Ok(false) => {
                let message = "after a call that was cancelled, the server answered nothing within the timeout, so its connection was ended";
                let fix = "Stop the work of a cancelled call, or serve other requests beside it.";
                self.unclaimed.push(Finding::warning(message).fix(fix));
                self.close().await;
            }
            Err(failure) if failure.cause.is_blameless() => {}
            Err(failure) => {
                let mut finding = self.explain(failure).await.finding();
                finding
                    .message
                    .insert_str(0, "after a call that was cancelled, ");
                self.unclaimed.push(finding);
            }
        }
    }

    /// Keeps a crash or hang that follows the user's last reply from being put down to a built-in case.
    pub async fn note_crash_after_users_cases(&mut self) {
        self.leave_lost_process().await;
        self.await_abandoned_call().await;
        if self.is_open()
            && let Some(session) = &mut self.session
            && let Err(failure) = session.check_not_hung().await
            && !failure.cause.is_blameless()
        {
            let mut finding = self.explain(failure).await.finding();
            finding.message.insert_str(0, "after your last case, ");
            self.unclaimed.push(finding);
        }
    }

    /// The timeouts that probes have met on this link.
    pub fn hung_probes(&self) -> &[Failure] {
        &self.hangs.in_probes
    }

    /// For a probe, which uses the session directly.
    pub async fn note_probe_failure(&mut self, failure: Failure) -> Failure {
        if failure.cause == Cause::Timeout
            && let Err(reason) = self.hangs.note_probe_hang(&failure)
        {
            self.given_up = Some(reason);
        }
        let mut has_suspect = failure.has_suspect;
        let mut failure = self.explain(failure).await;
        // A server may go on writing to it, and die of the closed stream.
        let has_cancelled = self
            .latest()
            .is_some_and(|session| session.has_cancelled_a_subscription_within(AFTERMATH));
        if has_cancelled && failure.cause == Cause::Crash {
            failure.message += if has_suspect {
                ", or the end of a subscription"
            } else {
                "; the cause may be the end of a subscription shortly before"
            };
            has_suspect = true;
        }
        let recent = self
            .latest()
            .and_then(|session| session.tool_called_within(AFTERMATH));
        if let Some(tool) = recent.filter(|_| failure.cause == Cause::Crash) {
            let tool = text::brief(&tool.into());
            failure.message += &if has_suspect {
                format!(", or an earlier call of {tool}")
            } else {
                format!("; a call of {tool} shortly before may be the cause")
            };
        }
        failure
    }

    pub(super) async fn explain(&self, failure: Failure) -> Failure {
        match &self.server {
            Some(server) if !self.is_open() && !self.has_expired() => server.explain(failure).await,
            _ => failure,
        }
    }
}

fn not_reopened(mut failure: Failure, transport: Option<Transport>) -> Failure {
    let what = match transport {
        Some(Transport::Http | Transport::Sse) => "no new connection could be opened",
        Some(Transport::Stdio) => "the server could not be started again",
        // Only the link of a further job has had no session.
        None => "a further process or session for --jobs could not be opened",
    };
    if failure.cause != Cause::Interrupted {
        failure.message = format!("{what}: {}", failure.message);
    }
    failure.as_consequence()
}
