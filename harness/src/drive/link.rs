//! A session at one revision that is opened again after a crash or hang.

use super::hangs::Hangs;
use crate::base::text;
use crate::model::catalog::{Catalog, Listing};
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Failure, Reply, Request, Server, Session, Ticket};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// A crash so soon after a call may be its late effect.
const AFTERMATH: Duration = Duration::from_secs(3);
/// How long a server that may be busy gets to show that it is alive.
const TIME_TO_REACT: Duration = Duration::from_secs(1);
/// A server can change its list at every request.
const MOST_LATER_LISTINGS: usize = 8;

/// A request that was sent with [`Link::send`], and whose reply has not been taken yet.
pub(crate) struct InFlight {
    pub name: String,
    ticket: Ticket,
    generation: usize,
}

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
    /// The first few lists that closed sessions got, and that differ from the first.
    pub later_listings: Vec<Arc<Listing>>,
    /// None for a saved tool list.
    server: Option<Rc<Server>>,
    session: Option<Session>,
    /// Why no more sessions are opened.
    given_up: Option<Failure>,
    hangs: Hangs,
}

impl Link {
    fn new(server: Option<Rc<Server>>, revision: Revision) -> Self {
        Self {
            revision,
            first_listing: None,
            generation: 0,
            needs_one_session: false,
            unclaimed: Vec::new(),
            later_listings: Vec::new(),
            server,
            session: None,
            given_up: None,
            hangs: Hangs::default(),
        }
    }

    pub fn live(server: &Rc<Server>, session: Session) -> Self {
        let mut link = Self::new(Some(Rc::clone(server)), session.revision());
        link.generation = 1;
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
        let mut session = server
            .open_again(self.revision, self.latest())
            .await
            .map_err(|failure| not_reopened(failure, self.transport()))?;
        if session.tools().listing.is_none() {
            session.tools_mut().listing = self.first_listing.clone().and_then(Result::ok);
        }
        self.generation += 1;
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

    /// Whether the server has announced a change since the list was last fetched.
    pub fn has_stale_tools(&self) -> bool {
        self.is_open()
            && self
                .latest()
                .is_some_and(|session| session.tools().has_changed)
    }

    /// A call can do without the new list, but not without the session.
    pub async fn refresh_tools(&mut self) -> Result<(), Failure> {
        let session = self.session().await?;
        if session.tools().has_changed
            && let Err(failure) = session.list_tools().await
            && session.is_broken()
        {
            return Err(self.explain(failure).await);
        }
        Ok(())
    }

    /// Sends them all before it waits for any. None may be a probe that can get no reply.
    pub async fn request_each(
        &mut self,
        requests: Vec<Request>,
    ) -> Result<Vec<Result<Reply, Failure>>, Failure> {
        let names: Vec<String> = requests.iter().map(Request::name).collect();
        for name in &names {
            self.hangs.allow(name)?;
        }
        self.refresh_tools().await?;
        let session = self.session().await?;
        let sent: Vec<_> = requests.into_iter().map(|one| session.send(one)).collect();
        let tickets: Vec<_> = sent.iter().flatten().copied().collect();
        let mut replies = session.wait_each(&tickets).await.into_iter();
        let mut outcomes = Vec::new();
        for (name, ticket) in names.into_iter().zip(sent) {
            let outcome =
                ticket.and_then(|_| replies.next().unwrap_or(Err(Failure::interrupted())));
            outcomes.push(self.note_outcome(name, outcome).await);
        }
        Ok(outcomes)
    }

    /// Sends without waiting. It may not be a probe that can get no reply.
    pub async fn send(&mut self, request: Request) -> Result<InFlight, Failure> {
        let name = request.name();
        self.hangs.allow(&name)?;
        if request.tool().is_some() {
            self.refresh_tools().await?;
        }
        let ticket = self.session().await?.send(request)?;
        Ok(InFlight {
            name,
            ticket,
            generation: self.generation,
        })
    }

    /// As [`Session::queue_behind`]. None if the request is not to be sent.
    pub fn queue_behind(&mut self, ahead: &InFlight, request: Request) -> Option<InFlight> {
        let name = request.name();
        self.hangs.allow(&name).ok()?;
        Some(InFlight {
            name,
            ticket: self.session.as_mut()?.queue_behind(ahead.ticket, request),
            generation: ahead.generation,
        })
    }

    /// As [`Session::was_queued_sent`].
    pub fn was_queued_sent(&mut self, queued: &InFlight) -> bool {
        let session = self.session.as_mut();
        session.is_some_and(|session| session.was_queued_sent(queued.ticket))
    }

    /// The first reply to any of these, with the position of its request. They come oldest first,
    /// and a crash or hang is put down to the oldest.
    pub async fn first_reply(&mut self, open: &[&InFlight]) -> (usize, Result<Reply, Failure>) {
        let stale = open
            .iter()
            .position(|one| !self.is_still_on(one.generation));
        let (None, Some(session)) = (stale, &mut self.session) else {
            return (stale.unwrap_or(0), Err(lost_to_another_case()));
        };
        let tickets: Vec<Ticket> = open.iter().map(|one| one.ticket).collect();
        let (position, outcome) = match session.first_over(&tickets).await {
            Ok(position) => (position, session.wait(tickets[position]).await),
            Err(failure) => (0, Err(failure)),
        };
        let name = open[position].name.clone();
        (position, self.note_outcome(name, outcome).await)
    }

    /// Whether the session with this number is the current one, and works.
    pub fn is_still_on(&self, generation: usize) -> bool {
        generation == self.generation && self.is_open()
    }

    async fn note_outcome(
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

    /// Keeps a crash that follows the user's last reply from being put down to a built-in case.
    pub async fn note_crash_after_users_cases(&mut self) {
        if self.is_open()
            && let Err(failure) = self.check_alive().await
            && !failure.cause.is_blameless()
        {
            let mut finding = failure.finding();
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
        let mut failure = self.explain(failure).await;
        let recent = self
            .latest()
            .and_then(|session| session.tool_called_within(AFTERMATH));
        if let Some(tool) = recent.filter(|_| failure.cause == Cause::Crash) {
            let tool = text::brief(&tool.into());
            failure.message += &format!("; a call of {tool} shortly before may be the cause");
        }
        failure
    }

    async fn explain(&self, failure: Failure) -> Failure {
        match &self.server {
            Some(server) if !self.is_open() && !self.has_expired() => server.explain(failure).await,
            _ => failure,
        }
    }

    /// The list as it was last fetched, however old.
    pub fn last_listing(&self) -> Option<Arc<Listing>> {
        self.latest()?.tools().listing.clone()
    }

    /// The list as it was last fetched, or else now.
    pub async fn known_listing(&mut self) -> Result<Arc<Listing>, Failure> {
        match self.last_listing() {
            Some(listing) => Ok(listing),
            None => self.listing().await,
        }
    }

    /// The current list. It is fetched again only if something may have changed it.
    pub async fn listing(&mut self) -> Result<Arc<Listing>, Failure> {
        match &self.first_listing {
            Some(Err(failure)) => return Err(failure.as_consequence()),
            Some(Ok(saved)) if self.server.is_none() => return Ok(Arc::clone(saved)),
            _ => {}
        }
        if let Some(current) = self.latest().and_then(|session| session.tools().current()) {
            return Ok(Arc::clone(current));
        }
        let mut listed = self.fetch_listing().await;
        if self.has_expired() && !self.needs_one_session {
            listed = self.fetch_listing().await;
        }
        let may_come_later = self.has_expired() && self.needs_one_session;
        if !may_come_later && self.given_up.is_none() {
            self.first_listing.get_or_insert_with(|| listed.clone());
        }
        listed
    }

    async fn fetch_listing(&mut self) -> Result<Arc<Listing>, Failure> {
        let session = self.session().await?;
        match session.list_tools().await {
            Ok(listing) => Ok(listing),
            Err(failure) if failure.cause == Cause::Refused && !session.declares("tools") => {
                let empty = Arc::new(Listing::new(Catalog {
                    server: session.identity(),
                    tools: Vec::new(),
                }));
                session.tools_mut().listing = Some(Arc::clone(&empty));
                Ok(empty)
            }
            Err(failure) => Err(self.explain(failure).await),
        }
    }

    /// Ends the session and opens another. A server that turns out to have died fails this.
    pub async fn restart(&mut self) -> Result<(), Failure> {
        if self.is_open() {
            self.check_alive().await?;
        }
        self.close().await;
        self.session().await.map(drop)
    }

    /// Ends the session. The next use opens another.
    pub async fn close(&mut self) {
        self.note_later_listings();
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
        let closed = match &self.server {
            Some(server) => server.close(session).await,
            None => session.close().await,
        };
        if let Some(garbling) = &closed.ending.garbling {
            let fix = "Read the body of a request that you refuse, or close its connection.";
            self.unclaimed.push(Finding::warning(garbling).fix(fix));
        }
        if let Some(crash) = closed.late_crash {
            let mut finding = self.explain(crash).await.finding();
            finding.message.insert_str(0, "after the last case, ");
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

    fn note_later_listings(&mut self) {
        let (Some(session), Some(Ok(first))) = (&self.session, &self.first_listing) else {
            return;
        };
        let tools = session.tools();
        let changes = tools.history.changes.iter().map(|change| &change.new);
        for listing in tools.listing.iter().chain(changes) {
            let is_same =
                |old: &Arc<Listing>| Arc::ptr_eq(old, listing) || old.has_same_tools(listing);
            if !is_same(first)
                && !self.later_listings.iter().any(is_same)
                && self.later_listings.len() < MOST_LATER_LISTINGS
            {
                self.later_listings.push(Arc::clone(listing));
            }
        }
    }

    /// An HTTP server outlives its sessions. One that exits with 0 may be meant for a single client.
    async fn exit_of_http_process(&self, when: &str) -> Option<Finding> {
        let ending = self.server.as_ref()?.ending_of_http_process().await?;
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

pub(super) fn lost_to_another_case() -> Failure {
    let message = "the connection was lost while this case ran beside others";
    Failure::new(Cause::NotSent, message)
}

fn not_reopened(mut failure: Failure, transport: Option<Transport>) -> Failure {
    let what = match transport {
        Some(Transport::Http | Transport::Sse) => "no new connection could be opened",
        _ => "the server could not be started again",
    };
    if failure.cause != Cause::Interrupted {
        failure.message = format!("{what}: {}", failure.message);
    }
    failure.as_consequence()
}
