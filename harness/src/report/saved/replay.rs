//! Running a case file before it is saved, as `run --no-builtin --cases FILE` would.
//!
//! A replay sends only what its file holds, which this run has sent. The exception is a check that
//! needs `--call`.

use crate::base::error::Result;
use crate::base::files;
use crate::base::interrupt::Interrupt;
use crate::base::json::Json;
use crate::case;
use crate::drive::{Protocols, Settings};
use crate::model::catalog::Listing;
use crate::model::results::Report;
use crate::model::revision::Revision;
use crate::run::{self, Plan, Selection, Subject};
use crate::talk::wire::Endpoint;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// For all the failures of a run. Each replay starts the server.
const MOST_REPLAYS: usize = 300;
const MOST_TIME_TO_SHORTEN: Duration = Duration::from_secs(60);

pub(crate) struct Replayer<'a> {
    subject: &'a Subject,
    /// Those of the run.
    pub(super) settings: &'a Settings,
    /// None if the run was interrupted, after which nothing more is sent.
    interrupt: Option<Interrupt>,
    replays: usize,
    pub(super) spent_shortening: Duration,
    /// The tool list of a new process, by revision. None if it could not be fetched.
    lists: HashMap<Revision, Option<Arc<Listing>>>,
}

/// The plan of a run that is given this file alone. It is read from its text, as it will be later.
pub(super) fn load(file: &Json) -> Result<Arc<Plan>> {
    let cases = case::from_text("saved.yaml", files::to_yaml("", file))?;
    Ok(Arc::new(Plan::new(vec![cases], &Selection::default())?))
}

impl<'a> Replayer<'a> {
    /// Needs a runtime.
    pub fn new(subject: &'a Subject, settings: &'a Settings, report: &Report) -> Self {
        Self {
            subject,
            settings,
            interrupt: (!report.interrupted).then(Interrupt::on_signals),
            replays: 0,
            spent_shortening: Duration::ZERO,
            lists: HashMap::new(),
        }
    }

    /// None once a signal has come.
    fn interrupt(&self) -> Option<Interrupt> {
        self.interrupt.clone().filter(|signal| !signal.has_come())
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.interrupt().is_none()
    }

    /// Whether each replay meets a new process.
    pub(super) fn starts_afresh(&self) -> bool {
        !matches!(self.subject, Subject::Live(Endpoint::Http(endpoint)) if endpoint.launch.is_none())
    }

    pub(super) fn may_shorten(&self) -> bool {
        self.spent_shortening < MOST_TIME_TO_SHORTEN && self.replays < MOST_REPLAYS / 2
    }

    /// On a new process or session. None if no more replays may be made.
    pub(super) async fn on_server(
        &mut self,
        plan: &Arc<Plan>,
        revision: Revision,
    ) -> Option<Report> {
        if matches!(self.subject, Subject::Saved(_)) {
            return self.on_list(plan, revision).await;
        }
        self.counted(plan, self.plain_settings(Protocols::Newest))
            .await
    }

    /// As [`Self::on_server`], with the `--call` of the run.
    pub(super) async fn with_generated_calls(&mut self, plan: &Arc<Plan>) -> Option<Report> {
        let settings = Settings {
            calls: self.settings.calls.clone(),
            ..self.plain_settings(Protocols::Newest)
        };
        self.counted(plan, settings).await
    }

    async fn counted(&mut self, plan: &Arc<Plan>, settings: Settings) -> Option<Report> {
        if self.replays >= MOST_REPLAYS {
            return None;
        }
        self.replays += 1;
        empty_folder(&self.settings.tmp);
        self.run(plan, self.subject, settings).await
    }

    /// Hundreds of tools may break a rule, so their cases share one new process's list.
    pub(super) async fn on_list(&mut self, plan: &Arc<Plan>, revision: Revision) -> Option<Report> {
        let protocols = Protocols::Exactly(vec![revision]);
        let listing = match self.subject {
            Subject::Saved(listing) => Arc::clone(listing),
            Subject::Live(_) => self.new_list(revision).await?,
        };
        let settings = self.plain_settings(protocols);
        self.run(plan, &Subject::Saved(listing), settings).await
    }

    async fn new_list(&mut self, revision: Revision) -> Option<Arc<Listing>> {
        if !self.lists.contains_key(&revision) {
            let settings = self.plain_settings(Protocols::Exactly(vec![revision]));
            let catalog = run::fetch_catalog(self.subject, &settings, &self.interrupt()?).await;
            let listing = catalog.ok().map(Listing::new).map(Arc::new);
            self.lists.insert(revision, listing);
        }
        self.lists.get(&revision)?.clone()
    }

    async fn run(&self, plan: &Arc<Plan>, subject: &Subject, settings: Settings) -> Option<Report> {
        let report = Box::pin(run::run(
            plan,
            subject,
            &settings,
            &self.interrupt()?,
            || {},
        ))
        .await;
        (!report.interrupted).then_some(report)
    }

    fn plain_settings(&self, protocols: Protocols) -> Settings {
        Settings {
            protocols,
            calls: Vec::new(),
            jobs: 1,
            record: None,
            keeps_history: false,
            ..self.settings.clone()
        }
    }
}

/// `${tmp}` is empty when a run begins. It keeps its path, which the server's command may name.
fn empty_folder(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        // What cannot be removed shows in the replay, if it matters.
        let _ = match entry.file_type() {
            Ok(kind) if kind.is_dir() => std::fs::remove_dir_all(entry.path()),
            _ => std::fs::remove_file(entry.path()),
        };
    }
}
