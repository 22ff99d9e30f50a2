//! The server under test, from which sessions are opened.

use super::handshake::speaks_newest;
use super::{Cause, Discovery, EXIT_PATIENCE, Failure, Options, Session};
use crate::model::revision::Revision;
use crate::talk::wire::{Connection, Endpoint, Http, HttpEndpoint, Process, Stdio};
use std::cell::{Cell, OnceCell, RefCell};
use std::time::{Duration, Instant};
use tokio::sync::Mutex;

/// Added to a multiple of a known start-up time, where silence is a possible answer.
const START_MARGIN: Duration = Duration::from_secs(2);

pub(crate) struct Server {
    pub endpoint: Endpoint,
    pub options: Options,
    pub discovery: RefCell<Discovery>,
    /// The process behind `--url`, which all sessions share.
    http_process: Mutex<Option<Process>>,
    client: OnceCell<reqwest::Client>,
    connections: Cell<usize>,
    /// How long the first answer took.
    pub start_up: Cell<Option<Duration>>,
}

/// What came of asking for one revision.
pub(crate) enum Opened {
    /// In the legacy era it may be at another revision than the one offered.
    Session(Box<Session>),
    NotSpoken(Failure),
}

impl Server {
    pub fn new(endpoint: Endpoint, options: Options) -> Self {
        Self {
            endpoint,
            options,
            discovery: RefCell::default(),
            http_process: Mutex::default(),
            client: OnceCell::new(),
            connections: Cell::new(0),
            start_up: Cell::new(None),
        }
    }

    /// A session on the newest revision that the server speaks; most servers are started once for it.
    pub async fn open_newest(&self) -> Result<Session, Failure> {
        let started = Instant::now();
        let failure = match self.probe(false).await? {
            Ok(session) => return Ok(session),
            Err(failure) => failure,
        };
        let waited = started.elapsed();
        let restarted = Instant::now();
        let mut session = self.open(Revision::NEWEST_LEGACY).await?;
        // A wrapper that reads its input at once makes a slow start look like a hang.
        if failure.cause == Cause::Timeout
            && restarted.elapsed() * 2 > waited
            && waited < self.options.start_timeout
        {
            session.close(EXIT_PATIENCE).await;
            return match self.probe(true).await? {
                Ok(session) => Ok(session),
                Err(_) => self.open(Revision::NEWEST_LEGACY).await,
            };
        }
        Ok(session)
    }

    /// The inner error is one that a new process, greeted with `initialize`, may not have.
    async fn probe(&self, patient: bool) -> Result<Result<Session, Failure>, Failure> {
        let started = Instant::now();
        let mut session = self.connect(Revision::NEWEST).await?;
        let probed = session.probe(patient).await;
        self.discovery.replace(probed.discovery.clone());
        self.start_up.set(Some(started.elapsed()));
        let outcome = match &probed.discovery {
            Discovery::Answered(reply) if speaks_newest(reply) => {
                if session.accepted(probed.follow_up).await {
                    session.close(EXIT_PATIENCE).await;
                    return self.open(Revision::NEWEST).await.map(Ok);
                }
                session.begin_modern(reply)
            }
            Discovery::Failed(failure) => Err(failure.clone()),
            _ => {
                session
                    .shake_hands(
                        Revision::NEWEST_LEGACY,
                        probed.follow_up,
                        self.options.start_timeout,
                    )
                    .await
            }
        };
        let Err(failure) = outcome else {
            return Ok(Ok(session));
        };
        let failure = self.give_up(session, failure).await;
        let never_read = failure.message.ends_with("not reading its input")
            && started.elapsed() >= self.options.start_timeout;
        if failure.cause == Cause::Interrupted || never_read {
            Err(failure)
        } else {
            Ok(Err(failure))
        }
    }

    /// A session on a new process or connection. In the legacy era the server may choose another revision.
    pub async fn open(&self, revision: Revision) -> Result<Session, Failure> {
        self.open_within(revision, self.options.start_timeout).await
    }

    /// As [`Self::open`], for a revision that the server may not speak.
    pub async fn try_open(&self, revision: Revision) -> Result<Opened, Failure> {
        let advertised = match &*self.discovery.borrow() {
            Discovery::Answered(reply) if speaks_newest(reply) => Some(
                reply.message["result"]["supportedVersions"]
                    .items()
                    .contains(&revision.as_str().into()),
            ),
            _ => None,
        };
        let doubtful = advertised == Some(false);
        let known = self
            .start_up
            .get()
            .filter(|_| doubtful)
            .map(|start_up| start_up * 3 + START_MARGIN);
        match self
            .open_within(
                revision,
                known
                    .unwrap_or(Duration::MAX)
                    .min(self.options.start_timeout),
            )
            .await
        {
            Ok(session) => Ok(Opened::Session(Box::new(session))),
            Err(failure) if failure.cause == Cause::Interrupted => Err(failure),
            Err(failure)
                if doubtful || (failure.cause == Cause::Refused && advertised.is_none()) =>
            {
                Ok(Opened::NotSpoken(failure))
            }
            Err(failure) => Err(failure),
        }
    }

    async fn open_within(
        &self,
        revision: Revision,
        patience: Duration,
    ) -> Result<Session, Failure> {
        let mut session = self.connect(revision).await?;
        let outcome = if revision.is_modern() {
            session.discover().await
        } else {
            session.shake_hands(revision, None, patience).await
        };
        match outcome {
            Ok(()) => Ok(session),
            Err(failure) => Err(self.give_up(session, failure).await),
        }
    }

    /// A connection with no handshake. Watchers see none of its traffic.
    pub async fn connect(&self, revision: Revision) -> Result<Session, Failure> {
        let cannot = |problem| Failure::new(Cause::Transport, problem);
        let connection = match &self.endpoint {
            Endpoint::Stdio(launch) => {
                Connection::Stdio(Box::new(Stdio::start(launch).map_err(cannot)?))
            }
            Endpoint::InProcess(serve) => Connection::Stdio(Box::new(Stdio::in_process(serve))),
            Endpoint::Http(endpoint) => {
                self.start_http(endpoint).await?;
                let client = self
                    .client
                    .get()
                    .cloned()
                    .map_or_else(|| endpoint.client(), Ok)
                    .map_err(cannot)?;
                Connection::Http(Box::new(Http::new(
                    endpoint,
                    self.client.get_or_init(|| client).clone(),
                )))
            }
        };
        self.connections.set(self.connections.get() + 1);
        Ok(Session::new(
            connection,
            self.connections.get(),
            revision,
            self.options.clone(),
        ))
    }

    async fn start_http(&self, endpoint: &HttpEndpoint) -> Result<(), Failure> {
        let mut process = self.http_process.lock().await;
        if process.is_none() {
            *process = tokio::select! {
                started = endpoint.start(self.options.start_timeout) => {
                    started.map_err(|(problem, ending)| Failure::new(Cause::Crash, problem).with_stderr(&ending.stderr))?
                }
                () = self.options.interrupt.wait() => return Err(Failure::interrupted()),
            };
        }
        Ok(())
    }

    async fn give_up(&self, mut session: Session, mut failure: Failure) -> Failure {
        let ending = session.close(Duration::ZERO).await;
        if failure.cause == Cause::Timeout {
            failure.message = failure
                .message
                .replace("the timeout of", "the start timeout of");
        }
        if failure.stderr.is_empty() {
            failure = failure.with_stderr(&ending.stderr);
        }
        self.explain(failure, false).await
    }

    /// Adds what the process behind `--url` has to say, and stops it if it is gone or `hung`.
    pub async fn explain(&self, failure: Failure, hung: bool) -> Failure {
        let mut slot = self.http_process.lock().await;
        let Some(process) = slot.as_mut() else {
            return failure;
        };
        if !hung && !process.ends_within(Duration::from_millis(100)).await {
            return failure.with_stderr(&process.stderr());
        }
        let ending = process.stop(Duration::from_millis(1)).await;
        *slot = None;
        match ending.status {
            Some(status) => Failure::new(
                Cause::Crash,
                format!("the server ended with {status}; {}", failure.message),
            ),
            None => failure,
        }
        .with_stderr(&ending.stderr)
    }

    /// Whether the process behind `--url` can be ended without harm to other sessions.
    pub fn is_shared_by_one(&self) -> bool {
        self.options.jobs == 1
    }

    /// Stops the process behind `--url`. The next session starts it again.
    pub async fn stop(&self) {
        if let Some(mut process) = self.http_process.lock().await.take() {
            process.stop(Duration::ZERO).await;
        }
    }
}
