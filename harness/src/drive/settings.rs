//! The options of a run.

use super::Progress;
use super::read_back::ReadBack;
use super::repeatable_call::RepeatableCall;
use super::samples::Samples;
use super::snapshots::Snapshots;
use crate::base::interrupt::Interrupt;
use crate::base::json::Json;
use crate::case::recipe::Recipe;
use crate::model::program::Program;
use crate::model::revision::Revision;
use crate::talk::record::Record;
use crate::talk::session::{self, Server, Tap};
use crate::talk::wire::{EarlyProcess, Endpoint};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

const DEFAULT_CALL_TIME: Duration = Duration::from_secs(300);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Protocols {
    /// The newest that the server speaks in each era.
    #[default]
    Newest,
    All,
    /// Newest first.
    Exactly(Vec<Revision>),
}

#[derive(Clone)]
pub(crate) struct Settings {
    pub protocols: Protocols,
    /// The values of `${var.K}`.
    pub variables: Vec<(String, String)>,
    /// `--env`, which `${env.NAME}` sees before the harness's own environment.
    pub env: Vec<(String, String)>,
    /// The globs of `--call`.
    pub calls: Vec<String>,
    /// A glob that matches no tool is no error, since it may be meant for another server.
    pub shares_calls: bool,
    /// Generated calls to one tool in the whole run, if the user set a number.
    pub max_calls: Option<usize>,
    /// For all generated calls together.
    pub call_time: Duration,
    /// `[arguments]`: for a name or glob, the base arguments of generated calls.
    pub arguments: Vec<(String, Json)>,
    /// The clients of `--through`.
    pub through: Vec<Recipe>,
    /// Present if what is tested is no server, but has the harness as its own.
    pub program: Option<Program>,
    pub seed: u64,
    pub jobs: usize,
    /// How many of the user's cases may be under way on one connection.
    pub concurrency: usize,
    pub timeout: Duration,
    pub start_timeout: Duration,
    pub early_process: EarlyProcess,
    pub tmp: PathBuf,
    pub progress: Progress,
    /// Where to note all that passes, if anything wants it.
    pub record: Option<Record>,
    /// Whether to keep the requests that led to each fault.
    pub keeps_history: bool,
    pub snapshots: Snapshots,
    /// Where round trips note the tools whose payloads they saw again.
    pub read_back: ReadBack,
    pub samples: Samples,
    pub repeatable_call: RepeatableCall,
}

impl Settings {
    pub fn new(tmp: PathBuf) -> Self {
        Self {
            protocols: Protocols::Newest,
            variables: Vec::new(),
            env: Vec::new(),
            calls: Vec::new(),
            shares_calls: false,
            max_calls: None,
            call_time: DEFAULT_CALL_TIME,
            arguments: Vec::new(),
            through: Vec::new(),
            program: None,
            seed: 0,
            jobs: 1,
            concurrency: 1,
            timeout: Duration::from_secs(30),
            start_timeout: Duration::from_secs(60),
            early_process: EarlyProcess::default(),
            tmp,
            progress: Progress::default(),
            record: None,
            keeps_history: false,
            snapshots: Snapshots::default(),
            read_back: ReadBack::default(),
            samples: Samples::default(),
            repeatable_call: RepeatableCall::default(),
        }
    }

    /// None with `--max-calls`, since one more call could pass that limit.
    pub(super) fn call_to_repeat(&self) -> Option<session::Request> {
        let call = self.repeatable_call.request();
        call.filter(|_| self.max_calls.is_none())
    }

    pub fn server(
        &self,
        endpoint: &Endpoint,
        client_capabilities: Json,
        interrupt: &Interrupt,
        tap: Tap,
    ) -> Rc<Server> {
        let options = session::Options {
            sharers: Rc::default(),
            timeout: self.timeout,
            start_timeout: self.start_timeout,
            jobs: self.jobs,
            record: self.record.clone(),
            client_capabilities,
            interrupt: interrupt.clone(),
            tap,
        };
        let mut server = Server::new(endpoint.clone(), options);
        server.early_process = self.early_process.clone();
        Rc::new(server)
    }
}
