//! Which cases run on which connection, and in what order.

pub(crate) mod baseline;
pub(crate) mod examples;
mod pass;
mod plan;
pub(crate) mod profile;
mod record;
mod revisions;
mod watch;

pub(crate) use plan::{Plan, Selection};

use crate::base::interrupt::Interrupt;
use crate::base::json::Json;
use crate::drive::roundtrip::Generated;
use crate::drive::{Link, Settings};
use crate::model::catalog::Catalog;
use crate::model::catalog::Listing;
use crate::model::results::Report;
use crate::talk::session::{EXIT_PATIENCE, Failure, Seen};
use crate::talk::wire::Endpoint;
use record::Record;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;
use watch::Watchers;

/// What the cases run against.
#[derive(Clone)]
pub(crate) enum Subject {
    Live(Endpoint),
    Saved(Arc<Listing>),
}

/// What the parts of a run share.
struct Run<'a> {
    plan: &'a Plan,
    settings: &'a Settings,
    interrupt: &'a Interrupt,
    record: Record<'a>,
    watchers: Rc<Watchers>,
    generated: Generated,
}

/// Runs a plan. `begun` is called once there is something to test.
pub(crate) async fn run(
    plan: &Arc<Plan>,
    subject: &Subject,
    settings: &Settings,
    interrupt: &Interrupt,

    begun: impl FnOnce(),
) -> Report {
    let started = Instant::now();
    let watchers = Rc::new(Watchers::new(plan, settings));
    let run = Run {
        plan,
        settings,
        interrupt,
        record: Record::new(plan),
        watchers: Rc::clone(&watchers),
        generated: Generated::default(),
    };
    let outcome = match subject {
        Subject::Saved(listing) => {
            begun();
            run.on_saved_list(listing).await;
            Ok(())
        }
        Subject::Live(endpoint) => {
            let watching = Rc::clone(&watchers);
            let tap = Rc::new(move |seen: &Seen<'_>| watching.see(seen));
            let server = settings.server(endpoint, plan.client_capabilities(), interrupt, tap);
            let outcome = run.on_server(&server, begun).await;
            server.stop().await;
            outcome
        }
    };
    settings.progress.clear();
    let mut report = run.record.into_report(outcome.err(), interrupt.has_come());
    watchers.complete(&mut report);
    (report.seconds, report.seed) = (started.elapsed(), settings.seed);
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
    let listed = async {
        let mut link = Link::live(
            &server,
            revisions::open_first(&server, &settings.protocols).await?,
        );
        let listing = link.listing().await;
        link.close(EXIT_PATIENCE).await;
        listing
    };
    let listing = listed.await;
    server.stop().await;
    settings.progress.clear();
    listing.map(|listing| listing.catalog.clone())
}
