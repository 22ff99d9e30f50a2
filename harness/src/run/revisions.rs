//! Which revisions a run visits, and which cases are due on each.

use super::pass;
use super::schedule::Due;
use super::shared::Run;
use crate::drive::{Link, Protocols, explore};
use crate::model::catalog::{Catalog, Listing};
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Discovery, Failure, Opened, Patience, Server, Session};
use std::rc::Rc;
use std::sync::Arc;

/// Which cases a revision gets. By default built-in ones run once in each era.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CaseSet {
    All,
    /// Also the user's cases that have had their turn on an older revision.
    AllAgain,
    UsersOnly,
}

/// A session on the newest revision that is both wanted and spoken.
pub(super) async fn open_first(server: &Server, protocols: &Protocols) -> Result<Session, Failure> {
    match protocols {
        Protocols::Exactly(wanted) if let Some(newest) = wanted.first() => {
            open_exactly(server, *newest).await
        }
        _ => server.open_newest(Patience::Short).await,
    }
}

async fn open_exactly(server: &Server, wanted: Revision) -> Result<Session, Failure> {
    let mut session = if wanted.is_modern() {
        server.open_newest(Patience::Full).await?
    } else {
        server.open(wanted).await?
    };
    let spoken = session.revision();
    if spoken == wanted {
        return Ok(session);
    }
    session.close().await;
    let how = match &*server.discovery.borrow() {
        // The question never reached the server.
        Discovery::Failed(failure) if wanted.is_modern() && failure.cause.is_blameless() => {
            return Err(failure.clone());
        }
        Discovery::Answered(reply) if wanted.is_modern() => {
            format!("`server/discover` got {}, and it speaks", reply.describe())
        }
        _ => "it offers".to_owned(),
    };
    let message = format!("the server does not speak {wanted}: {how} {spoken}");
    Err(Failure::new(Cause::Refused, message))
}

pub(super) async fn on_saved_list(run: &Run<'_>, listing: &Arc<Listing>) {
    let recorded = listing.catalog.server.protocols.first().copied();
    let revisions = match &run.settings.protocols {
        Protocols::Newest => vec![recorded.unwrap_or(Revision::NEWEST)],
        Protocols::All => Revision::ALL.to_vec(),
        Protocols::Exactly(wanted) => wanted.clone(),
    };
    run.results.note_server(&listing.catalog.server);
    for revision in revisions {
        visit(run, Link::saved(listing, revision), CaseSet::All).await;
    }
}

/// An error means that nothing could be tested.
pub(super) async fn on_server(
    run: &Run<'_>,
    server: &Rc<Server>,
    begun: impl FnOnce(),
) -> Result<(), Failure> {
    run.settings
        .progress
        .show(|| "starting the server".to_owned());
    if let Protocols::Exactly(wanted) = &run.settings.protocols {
        return on_exactly(run, server, wanted, begun).await;
    }
    let mut first = server.open_newest(Patience::Short).await?;
    check_calls(run, &mut first).await?;
    begun();
    let newest = first.revision();
    visit(run, Link::live(server, first), CaseSet::All).await;
    if !newest.is_modern() {
        settle_modern_era(run, server).await;
    }
    visit_older(run, server, newest).await;
    Ok(())
}

async fn on_exactly(
    run: &Run<'_>,
    server: &Rc<Server>,
    wanted: &[Revision],
    begun: impl FnOnce(),
) -> Result<(), Failure> {
    let mut not_yet_begun = Some(begun);
    let mut first_failure = None;
    for &revision in wanted {
        match open_exactly(server, revision).await {
            Ok(mut session) => {
                if let Some(begun) = not_yet_begun.take() {
                    check_calls(run, &mut session).await?;
                    begun();
                }
                visit(run, Link::live(server, session), CaseSet::All).await;
            }
            Err(failure) => {
                run.results.add_unreachable(revision, &failure);
                first_failure.get_or_insert(failure);
            }
        }
    }
    match first_failure {
        Some(failure) if not_yet_begun.is_some() => Err(failure),
        _ => Ok(()),
    }
}

/// A `--call` that matches nothing is bad usage. A list that cannot be fetched is for the cases.
async fn check_calls(run: &Run<'_>, session: &mut Session) -> Result<(), Failure> {
    let calls = &run.settings.calls;
    if calls.is_empty() || run.settings.shares_calls {
        return Ok(());
    }
    let problem = match session.list_tools().await {
        Ok(listing) => explore::unmatched(calls, &listing.catalog),
        Err(_) if session.declares("tools") => None,
        Err(_) => explore::unmatched(calls, &Catalog::default()),
    };
    session.tools_mut().listing = None;
    let Some(problem) = problem else {
        return Ok(());
    };
    session.close().await;
    Err(Failure::new(Cause::Refused, problem))
}

/// For a server that was first reached with a handshake. Unless it plainly refused
/// `server/discover`, 2026-07-28 is tested after all, or is reported as not tested.
async fn settle_modern_era(run: &Run<'_>, server: &Rc<Server>) {
    let modern = Revision::NEWEST;
    if run.interrupt.has_come() {
        return;
    }
    if server.is_known_modern() {
        // Its reply came late, while the older revision was being tested.
        return match server.open(modern).await {
            Ok(session) => {
                visit(run, Link::live(server, session), CaseSet::AllAgain).await;
                run.results.explain_repeats(modern);
            }
            Err(failure) => run.results.add_unreachable(modern, &failure),
        };
    }
    match &*server.discovery.borrow() {
        Discovery::Failed(failure) if failure.cause == Cause::Busy => {
            run.results.add_unreachable(modern, failure)
        }
        discovery => {
            if let Some(reason) = discovery.doubt() {
                run.results.add_untested(modern, reason);
            }
        }
    }
}

/// From below `reached` downwards, offers each revision on which something is still to do.
async fn visit_older(run: &Run<'_>, server: &Rc<Server>, mut reached: Revision) {
    let wants_all = run.settings.protocols == Protocols::All;
    for offer in Revision::ALL {
        let opens_an_era = reached.is_modern();
        let case_set = if wants_all || opens_an_era {
            CaseSet::All
        } else {
            CaseSet::UsersOnly
        };
        if offer >= reached
            || run.interrupt.has_come()
            || due(run, offer, case_set).cases.is_empty()
        {
            continue;
        }
        run.settings
            .progress
            .show(|| format!("starting the server for {offer}"));
        match server.try_open(offer).await {
            // It may answer with a revision that has been visited already.
            Ok(Opened::Session(mut session)) if session.revision() >= reached => {
                session.close().await;
            }
            Ok(Opened::Session(session)) => {
                reached = session.revision();
                visit(run, Link::live(server, *session), case_set).await;
            }
            Ok(Opened::NotSpoken(failure)) => {
                // Only a refusal shows that the server does not speak it.
                if matches!(failure.cause, Cause::Timeout | Cause::Crash) || failure.is_breakdown {
                    run.results.add_untested(offer, failure.message.clone());
                }
                if !wants_all {
                    return;
                }
            }
            Err(failure) => return run.results.add_unreachable(offer, &failure),
        }
    }
}

async fn visit(run: &Run<'_>, link: Link, case_set: CaseSet) {
    let cases = due(run, link.revision, case_set);
    pass::run(run, link, &cases).await;
}

/// Unless revisions were asked for, a user's case runs on the first that suits it, and no other.
fn due<'a>(run: &Run<'a>, revision: Revision, case_set: CaseSet) -> Due<'a> {
    let repeats = run.settings.protocols != Protocols::Newest || case_set == CaseSet::AllAgain;
    let mut due = Due::default();
    for planned in run.plan.planned_cases() {
        if !planned.case.protocols.contains(&revision) {
            continue;
        }
        let has_its_turn = if planned.case.about.builtin {
            case_set != CaseSet::UsersOnly
        } else {
            repeats || !run.results.was_tried(planned)
        };
        if has_its_turn {
            due.cases.push(planned);
        } else if planned.case.watches() {
            due.onlookers.push(planned);
        }
    }
    due
}
