//! The server under test, from which sessions are opened.

use super::conversation::{Closed, Session};
use super::deadline::LONGEST_DOUBT;
use super::discovery::Discovery;
use super::failure::{Cause, Failure};
use super::handshake::{Opening, Patience};
use super::http_process::HttpProcess;
use super::options::Options;
use super::request::LateReply;
use crate::base::json::Json;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::oauth::Protection;
use crate::talk::wire::{
    Connection, EarlyProcess, Endpoint, Http, HttpClient, HttpEndpoint, InputState, Stdio,
};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// For a stdio server that is quick to start, once its input is closed.
pub(crate) const TIME_TO_EXIT: Duration = Duration::from_secs(2);

pub(crate) struct Server {
    pub endpoint: Endpoint,
    pub options: Options,
    pub early_process: EarlyProcess,
    /// A late reply can still change it.
    pub discovery: Rc<RefCell<Discovery>>,
    /// How long the first answer took.
    pub start_up: Cell<Option<Duration>>,
    /// One of its processes has not exited by itself, so no other is waited for as long.
    pub lingers: Cell<bool>,
    /// How it is protected, once an `auth/` case has looked.
    pub protection: OnceCell<Rc<Protection>>,
    /// The program is the driver of a client. It has no handshake, and gets nothing unasked.
    pub is_driver: Cell<bool>,
    pub http_process: HttpProcess,
    http_client: OnceCell<Arc<HttpClient>>,
    connections: Cell<usize>,
}

/// What came of trying to open a session.
pub(crate) enum Opened {
    /// In the legacy era it may be at another revision than the one offered.
    Session(Box<Session>),
    /// The server did not take this opening, but may take another.
    NotSpoken(Failure),
}

impl From<Session> for Opened {
    fn from(session: Session) -> Self {
        Self::Session(Box::new(session))
    }
}

impl Server {
    pub fn new(endpoint: Endpoint, options: Options) -> Self {
        Self {
            endpoint,
            options,
            early_process: EarlyProcess::default(),
            discovery: Rc::default(),
            start_up: Cell::new(None),
            lingers: Cell::new(false),
            protection: OnceCell::new(),
            is_driver: Cell::new(false),
            http_process: HttpProcess::default(),
            http_client: OnceCell::new(),
            connections: Cell::new(0),
        }
    }

    /// How many requests the jobs may have open. Over stdio each job has a process of its own.
    pub fn note_sharers(&self, requests: usize) {
        if matches!(self.endpoint, Endpoint::Http(_)) {
            self.options
                .sharers
                .set(u32::try_from(requests).unwrap_or(1));
        }
    }

    /// What is slow to start, or runs on a busy machine, is slow to exit too.
    pub fn time_to_exit(&self) -> Duration {
        let start_up = self.start_up.get().unwrap_or_default();
        TIME_TO_EXIT + start_up.min(TIME_TO_EXIT * 2)
    }

    /// Ends a session, and lets a stdio server finish the work that it has begun.
    pub async fn close(&self, session: &mut Session) -> Closed {
        if self.lingers.get() || session.is_broken() || session.transport() != Transport::Stdio {
            return session.close().await;
        }
        let closed = session.close_within(self.time_to_exit()).await;
        self.lingers.set(closed.ending.exit.is_none());
        closed
    }

    /// For a run with many servers and one record: its connections are numbered from here on.
    pub fn number_connections_after(&self, number: usize) {
        self.connections.set(number);
    }

    /// A session on the newest revision that the server speaks. Most servers start once for it.
    pub async fn open_newest(&self, patience: Patience) -> Result<Session, Failure> {
        let started = Instant::now();
        let failure = match self.probe(patience).await? {
            Opened::Session(session) => return Ok(*session),
            Opened::NotSpoken(failure) => failure,
        };
        let waited = started.elapsed();
        let restarted = Instant::now();
        let opened = self.open(Revision::NEWEST_LEGACY).await;
        let has_no_handshake = opened
            .as_ref()
            .is_err_and(|refusal| refusal.cause == Cause::Refused);
        // `server/discover` never reached the server, and is the only way in that is left.
        if has_no_handshake && matches!(failure.cause, Cause::Denied | Cause::Busy) {
            return match Box::pin(self.probe(patience)).await? {
                Opened::Session(session) => Ok(*session),
                Opened::NotSpoken(failure) => Err(failure),
            };
        }
        let mut session = opened.map_err(|failure| self.discovery.borrow().beside(failure))?;
        // A wrapper that reads its input at once makes a slow start look like a hang.
        let starts_slowly = restarted.elapsed() * 2 > waited && waited < self.options.start_timeout;
        let may_be_an_accident = match failure.cause {
            Cause::Timeout => starts_slowly,
            // The handshake shows that this client is let in.
            Cause::Denied => true,
            _ => false,
        };
        if !may_be_an_accident {
            return Ok(session);
        }
        session.close().await;
        match self.probe(Patience::Full).await? {
            Opened::Session(session) => Ok(*session),
            Opened::NotSpoken(_) => self.open(Revision::NEWEST_LEGACY).await,
        }
    }

    /// Starts with `server/discover`, and goes on in the era that the answer shows.
    async fn probe(&self, patience: Patience) -> Result<Opened, Failure> {
        let started = Instant::now();
        let start_timeout = self.options.start_timeout;
        let mut session = self.connect(Revision::NEWEST).await?;
        let mut opening = Opening::new(&mut session);
        let discovery = opening.probe(patience).await;
        self.discovery.replace(discovery.clone());
        self.start_up.set(Some(started.elapsed()));
        let outcome = match discovery {
            _ if let Some(reply) = discovery.modern_reply() => {
                if opening.is_spoilt_for_modern().await {
                    return self.reopen_as_modern(session).await;
                }
                opening.begin_modern(reply)
            }
            Discovery::Failed(failure) => Err(failure),
            Discovery::Ignored => self.open_behind_probe(&mut opening, patience).await,
            Discovery::Answered(_) | Discovery::NotTried => {
                opening
                    .shake_hands(Revision::NEWEST_LEGACY, start_timeout)
                    .await
            }
        };
        let Err(failure) = outcome else {
            if !session.revision().is_modern() && self.is_known_modern() {
                return self.reopen_as_modern(session).await;
            }
            return Ok(session.into());
        };
        let failure = self.give_up(session, failure).await;
        let is_deaf = failure
            .hang
            .as_ref()
            .is_some_and(|hang| hang.input == InputState::Unread);
        if failure.cause == Cause::Interrupted || (is_deaf && started.elapsed() >= start_timeout) {
            return Err(failure);
        }
        Ok(Opened::NotSpoken(failure))
    }

    /// For a server that has answered `initialize` before the `server/discover` in front of it.
    async fn open_behind_probe(
        &self,
        opening: &mut Opening<'_>,
        patience: Patience,
    ) -> Result<(), Failure> {
        opening
            .shake_hands(Revision::NEWEST_LEGACY, self.options.start_timeout)
            .await?;
        let discovery = opening
            .ask_again(patience, self.note_late_discovery())
            .await?;
        self.discovery.replace(discovery);
        Ok(())
    }

    async fn reopen_as_modern(&self, mut session: Session) -> Result<Opened, Failure> {
        session.close().await;
        Ok(self.open(Revision::NEWEST).await?.into())
    }

    /// Whether `server/discover` has shown that the server speaks 2026-07-28.
    pub fn is_known_modern(&self) -> bool {
        self.discovery.borrow().modern_reply().is_some()
    }

    fn note_late_discovery(&self) -> LateReply {
        let known = Rc::clone(&self.discovery);
        LateReply(Rc::new(move |reply| {
            if known.borrow().modern_reply().is_none() {
                known.replace(Discovery::Answered(reply.clone()));
            }
        }))
    }

    /// A session on a new process or connection. A legacy server may choose another revision.
    pub async fn open(&self, revision: Revision) -> Result<Session, Failure> {
        self.open_within(revision, self.options.start_timeout).await
    }

    /// A further session at a revision that the server has spoken, in the place of `old`.
    pub async fn open_again(
        &self,
        revision: Revision,
        old: Option<&Session>,
    ) -> Result<Session, Failure> {
        let mut session = self.open(revision).await?;
        if session.revision() != revision {
            session.close().await;
            let message = format!("it now speaks {}, not {revision}", session.revision());
            return Err(Failure::new(Cause::Refused, message));
        }
        if let Some(old) = old {
            session.follow(old);
        }
        session.tools_mut().may_have_changed = true;
        Ok(session)
    }

    /// As [`Self::open`], for a revision that the server may not speak.
    pub async fn try_open(&self, revision: Revision) -> Result<Opened, Failure> {
        let advertised = self.advertises(revision);
        let is_doubtful = advertised == Some(false);
        let mut patience = self.options.start_timeout;
        if is_doubtful && let Some(start_up) = self.start_up.get() {
            patience = patience.min(start_up * 3 + self.options.reply_timeout().min(LONGEST_DOUBT));
        }
        let failure = match self.open_within(revision, patience).await {
            Ok(session) => return Ok(session.into()),
            Err(failure) => failure,
        };
        match failure.cause {
            cause if cause.is_blameless() => Err(failure),
            Cause::Refused if advertised.is_none() => Ok(Opened::NotSpoken(failure)),
            _ if is_doubtful => Ok(Opened::NotSpoken(failure)),
            _ => Err(failure),
        }
    }

    /// Whether `server/discover` lists the revision; none for a legacy server, which lists none.
    fn advertises(&self, revision: Revision) -> Option<bool> {
        let discovery = self.discovery.borrow();
        let versions = discovery.modern_reply()?.result()?["supportedVersions"].items();
        Some(versions.contains(&revision.as_str().into()))
    }

    /// A server may end a session at any time, so one that ends in its handshake gets another try.
    async fn open_within(
        &self,
        revision: Revision,
        patience: Duration,
    ) -> Result<Session, Failure> {
        match self.open_once(revision, patience).await {
            Err(failure) if failure.cause == Cause::SessionEnded => {
                Box::pin(self.open_once(revision, patience)).await
            }
            opened => opened,
        }
    }

    async fn open_once(&self, revision: Revision, patience: Duration) -> Result<Session, Failure> {
        let mut session = self.connect(revision).await?;
        let mut opening = Opening::new(&mut session);
        let outcome = if self.is_driver.get() {
            opening.begin_with_driver(revision);
            Ok(())
        } else if revision.is_modern() {
            opening.discover().await
        } else {
            opening.shake_hands(revision, patience).await
        };
        match outcome {
            Ok(()) => Ok(session),
            Err(failure) => Err(self.give_up(session, failure).await),
        }
    }

    /// A connection for a probe that sends its own first message, with these capabilities if that is `initialize`.
    pub async fn connect_unopened(
        &self,
        revision: Revision,
        client_capabilities: &Json,
    ) -> Result<Session, Failure> {
        let mut session = self.connect(revision).await?;
        session
            .channel
            .intake
            .audience
            .begin_unopened(client_capabilities);
        Ok(session)
    }

    /// A new process or connection, on which nothing has been sent.
    async fn connect(&self, revision: Revision) -> Result<Session, Failure> {
        let connection = match &self.endpoint {
            Endpoint::Stdio(launch) => {
                let process = self.early_process.take_or_start(launch);
                let stdio = process.and_then(Stdio::of).map_err(cannot_connect)?;
                Connection::Stdio(Box::new(stdio))
            }
            Endpoint::InProcess(serve) => Connection::Stdio(Box::new(Stdio::in_process(serve))),
            Endpoint::Http(endpoint) => {
                self.start_http(endpoint).await?;
                self.sign_in(endpoint).await?;
                Connection::Http(Box::new(Http::new(self.http_client(endpoint)?)))
            }
        };
        Ok(self.session_on(connection, revision))
    }

    /// As [`Self::open`], but with no handshake it shares no TCP connection with another session.
    pub async fn connect_apart(&self, revision: Revision) -> Result<Session, Failure> {
        let (Endpoint::Http(endpoint), true) = (&self.endpoint, revision.is_modern()) else {
            return self.open(revision).await;
        };
        let client = HttpClient::new(endpoint).map_err(cannot_connect)?;
        let connection = Connection::Http(Box::new(Http::new(client)));
        let mut session = self.session_on(connection, revision);
        let audience = &mut session.channel.intake.audience;
        audience.begin_unopened(&self.options.client_capabilities);
        Ok(session)
    }

    fn session_on(&self, connection: Connection, revision: Revision) -> Session {
        let number = self.connections.get() + 1;
        self.connections.set(number);
        Session::new(connection, number, revision, self.options.clone())
    }

    fn http_client(&self, endpoint: &HttpEndpoint) -> Result<Arc<HttpClient>, Failure> {
        if let Some(client) = self.http_client.get() {
            return Ok(client.clone());
        }
        let client = HttpClient::new(endpoint).map_err(cannot_connect)?;
        Ok(self.http_client.get_or_init(|| client).clone())
    }

    /// Starts the process behind `--url`, unless it is running or there is none to start.
    pub async fn start_http(&self, endpoint: &HttpEndpoint) -> Result<(), Failure> {
        self.http_process.start(endpoint, &self.options).await
    }

    /// For `--oauth`. Only the first time is there anything to do.
    async fn sign_in(&self, endpoint: &HttpEndpoint) -> Result<(), Failure> {
        let Some(sign_in) = &endpoint.sign_in else {
            return Ok(());
        };
        tokio::select! {
            begun = sign_in.begin(self.options.record.as_ref()) => {
                begun.map_err(|problem| Failure::new(Cause::Denied, problem))
            }
            () = self.options.interrupt.wait() => Err(Failure::interrupted()),
        }
    }

    async fn give_up(&self, mut session: Session, mut failure: Failure) -> Failure {
        let closed = session.close_within(Duration::ZERO).await;
        if failure.stderr.is_empty() {
            failure = failure.with_stderr(&closed.ending.stderr);
        }
        self.with_http_process(failure).await
    }

    /// Explains a failure that broke a session. A process behind `--url` that hangs is ended,
    /// unless other sessions are using it.
    pub async fn explain(&self, failure: Failure) -> Failure {
        let mut failure = if failure.cause == Cause::Timeout && self.options.jobs == 1 {
            self.http_process.end_for(failure).await
        } else {
            self.with_http_process(failure).await
        };
        if let Endpoint::Http(endpoint) = &self.endpoint
            && failure.cause == Cause::Transport
            && failure.is_dropped
            && endpoint.is_gone().await
        {
            failure.cause = Cause::Crash;
            failure
                .message
                .insert_str(0, "the server takes no more connections; ");
        }
        let is_lost = matches!(failure.cause, Cause::Crash | Cause::Timeout) || failure.is_dropped;
        if self.options.sharers.get() > 1 && is_lost {
            failure.message +=
                "; a case of another job may be the cause, which --jobs 1 would show";
        }
        failure
    }

    async fn with_http_process(&self, failure: Failure) -> Failure {
        let is_shared = self.options.sharers.get() > 1;
        self.http_process.explain(failure, is_shared).await
    }

    /// Stops the process behind `--url`. The next session starts it again.
    pub async fn stop(&self) {
        if let Endpoint::Http(endpoint) = &self.endpoint
            && let Some(sign_in) = &endpoint.sign_in
        {
            sign_in.finish().await;
        }
        self.http_process.stop().await;
    }
}

fn cannot_connect(problem: String) -> Failure {
    Failure::new(Cause::Transport, problem)
}
