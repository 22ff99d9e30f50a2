//! The two ways in: running a plan, and fetching the tool list alone.

use super::habits;
use super::plan::Plan;
use super::results::Results;
use super::revisions;
use super::scenarios;
use super::shared::Run;
use super::through;
use super::watch::Watchers;
use crate::base::interrupt::Interrupt;
use crate::base::json::Json;
use crate::drive::explore::Generated;
use crate::drive::through::Replays;
use crate::drive::{Link, Protocols, Settings, Stage};
use crate::model::catalog::{Catalog, Listing};
use crate::model::results::Report;
use crate::talk::session::{Failure, Seen, Server};
use crate::talk::wire::Endpoint;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

/// What the cases run against.
#[derive(Clone)]
pub(crate) enum Subject {
    Live(Endpoint),
    Saved(Arc<Listing>),
}

impl Subject {
    fn endpoint(&self) -> Option<&Endpoint> {
        match self {
            Self::Live(endpoint) => Some(endpoint),
            Self::Saved(_) => None,
        }
    }
}

/// Runs a plan. `begun` is called once there is something to test.
pub(crate) async fn run(
    plan: &Arc<Plan>,
    subject: &Subject,
    settings: &Settings,
    interrupt: &Interrupt,
    begun: impl FnOnce(),
) -> Report {
    if let (Some(program), Subject::Live(endpoint)) = (settings.program, subject) {
        let stage = Stage {
            program,
            endpoint,
            settings,
            interrupt,
        };
        return Box::pin(scenarios::run(plan, &stage, begun)).await;
    }
    let started = Instant::now();
    let watchers = Rc::new(Watchers::new(plan, settings));
    let replays = Rc::new(RefCell::<Replays>::default());
    let run = Run {
        plan,
        settings,
        interrupt,
        watchers: &watchers,
        replays: &replays,
        results: Results::new(plan, &settings.progress),
        generated: Generated::for_cases(plan.cases()),
    };
    let outcome = match subject {
        Subject::Saved(listing) => {
            begun();
            revisions::on_saved_list(&run, listing).await;
            Ok(())
        }
        Subject::Live(endpoint) => {
            let watching = Rc::clone(&watchers);
            let keeping = (!settings.through.is_empty()).then(|| Rc::clone(&replays));
            let tap = Rc::new(move |seen: &Seen<'_>| {
                watching.see(seen);
                if let Some(replays) = &keeping {
                    replays.borrow_mut().see(seen);
                }
            });
            let server = settings.server(endpoint, plan.client_capabilities(), interrupt, tap);
            let outcome = revisions::on_server(&run, &server, begun).await;
            server.stop().await;
            outcome
        }
    };
    if outcome.is_ok() && !interrupt.has_come() {
        Box::pin(through::run(&run, matches!(subject, Subject::Live(_)))).await;
    }
    settings.progress.clear();
    let left_behind = run.generated.left_behind();
    let sequences = run.generated.sequences();
    let mut report = match outcome {
        Err(failure) if !interrupt.has_come() => {
            Report::aborted(failure.finding(), failure.to_string())
        }
        _ => run.results.into_report(interrupt),
    };
    watchers.complete(&mut report);
    habits::mark(&mut report, subject.endpoint());
    report.coverage.left_behind = left_behind;
    report.coverage.sequences = sequences;
    report.seconds = started.elapsed();
    report.seed = settings.seed;
    report
}

/// The tool list alone, on the newest revision that the settings allow.
pub(crate) async fn fetch_catalog(
    subject: &Subject,
    settings: &Settings,
    interrupt: &Interrupt,
) -> Result<Catalog, Failure> {
    let endpoint = match subject {
        Subject::Saved(listing) => return Ok(listing.catalog.clone()),
        Subject::Live(endpoint) => endpoint,
    };
    let server = settings.server(endpoint, Json::object(), interrupt, Rc::new(|_| {}));
    settings.progress.show(|| "starting the server".to_owned());
    let listing = list_once(&server, &settings.protocols).await;
    server.stop().await;
    settings.progress.clear();
    Ok(listing?.catalog.clone())
}

async fn list_once(server: &Rc<Server>, protocols: &Protocols) -> Result<Arc<Listing>, Failure> {
    let mut link = Link::live(server, revisions::open_first(server, protocols).await?);
    let listing = link.listing().await;
    link.close().await;
    listing
}
