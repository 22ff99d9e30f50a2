//! Which revisions a run visits, and which cases are due on each.

use super::Run;
use super::plan::Entry;
use crate::drive::roundtrip;
use crate::drive::{Link, Protocols};
use crate::model::catalog::Listing;
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Discovery, EXIT_PATIENCE, Failure, Opened, Server, Session};
use std::rc::Rc;
use std::sync::Arc;

/// A session on the newest revision that is both wanted and spoken.
pub(super) async fn open_first(server: &Server, protocols: &Protocols) -> Result<Session, Failure> {
    match protocols {
        Protocols::Exactly(wanted) => {
            open_exactly(server, wanted.first().copied().unwrap_or(Revision::NEWEST)).await
        }
        _ => server.open_newest().await,
    }
}

async fn open_exactly(server: &Server, wanted: Revision) -> Result<Session, Failure> {
    let mut session = if wanted.is_modern() {
        server.open_newest().await?
    } else {
        server.open(wanted).await?
    };
    if session.revision == wanted {
        return Ok(session);
    }
    session.close(EXIT_PATIENCE).await;
    let how = match &*server.discovery.borrow() {
        Discovery::Answered(reply) if wanted.is_modern() => {
            format!("`server/discover` got {}, and it speaks", reply.describe())
        }
        _ => "it offers".to_owned(),
    };
    Err(Failure::new(
        Cause::Refused,
        format!(
            "the server does not speak {wanted}: {how} {}",
            session.revision
        ),
    ))
}

impl<'a> Run<'a> {
    pub(super) async fn on_saved_list(&self, listing: &Arc<Listing>) {
        let recorded = listing.catalog.server.protocols.first().copied();
        let revisions = match &self.settings.protocols {
            Protocols::Newest => vec![recorded.unwrap_or(Revision::NEWEST)],
            Protocols::All => Revision::ALL.to_vec(),
            Protocols::Exactly(wanted) => wanted.clone(),
        };
        self.record.server.replace(crate::model::catalog::Identity {
            protocols: Vec::new(),
            ..listing.catalog.server.clone()
        });
        for revision in revisions {
            self.pass(Link::saved(listing, revision), &self.due(revision, true))
                .await;
        }
    }

    /// An error means that nothing could be tested.
    pub(super) async fn on_server(
        &self,
        server: &Rc<Server>,
        begun: impl FnOnce(),
    ) -> Result<(), Failure> {
        self.settings
            .progress
            .show(|| "starting the server".to_owned());
        let Protocols::Exactly(wanted) = &self.settings.protocols else {
            let first = self.with_calls_matched(server.open_newest().await?).await?;
            begun();
            self.explore(server, first).await;
            return Ok(());
        };
        let (mut begun, mut first_failure) = (Some(begun), None);
        for &revision in wanted {
            match open_exactly(server, revision).await {
                Ok(session) => {
                    let session = if begun.is_some() {
                        self.with_calls_matched(session).await?
                    } else {
                        session
                    };
                    begun.take().into_iter().for_each(|begun| begun());
                    self.pass(Link::live(server, session), &self.due(revision, true))
                        .await;
                }
                Err(failure) => {
                    self.record.add_unreachable(revision, &failure);
                    first_failure.get_or_insert(failure);
                }
            }
        }
        first_failure
            .filter(|_| begun.is_some())
            .map_or(Ok(()), Err)
    }

    /// A `--call` that matches nothing is bad usage. A list that cannot be fetched is for the cases to report.
    async fn with_calls_matched(&self, mut session: Session) -> Result<Session, Failure> {
        if self.settings.calls.is_empty() {
            return Ok(session);
        }
        let problem = match session.list_tools().await {
            Ok(listing) => roundtrip::unmatched(&self.settings.calls, &listing.catalog),
            Err(_) if session.declares("tools") => None,
            Err(_) => roundtrip::unmatched(&self.settings.calls, &Default::default()),
        };
        session.listing = None;
        let Some(problem) = problem else {
            return Ok(session);
        };
        session.close(EXIT_PATIENCE).await;
        Err(Failure::new(Cause::Refused, problem))
    }

    /// From the newest revision downwards, offers each one on which something is still to do.
    async fn explore(&self, server: &Rc<Server>, first: Session) {
        let all = self.settings.protocols == Protocols::All;
        let mut reached = first.revision;
        self.pass(Link::live(server, first), &self.due(reached, true))
            .await;
        for offer in Revision::ALL {
            let newest_of_era = reached.is_modern();
            if offer >= reached
                || self.interrupt.has_come()
                || self.due(offer, all || newest_of_era).is_empty()
            {
                continue;
            }
            self.settings
                .progress
                .show(|| format!("starting the server for {offer}"));
            match server.try_open(offer).await {
                // It may answer with a revision that has been visited already.
                Ok(Opened::Session(mut session)) if session.revision >= reached => {
                    drop(session.close(EXIT_PATIENCE).await)
                }
                Ok(Opened::Session(session)) => {
                    reached = session.revision;
                    self.pass(
                        Link::live(server, *session),
                        &self.due(reached, all || newest_of_era),
                    )
                    .await;
                }
                Ok(Opened::NotSpoken(_)) if all => {}
                Ok(Opened::NotSpoken(_)) => return,
                Err(failure) => return self.record.add_unreachable(offer, &failure),
            }
        }
    }

    /// By default built-in cases run once in each era, and a user's case once in all.
    fn due(&self, revision: Revision, with_builtin: bool) -> Vec<Entry<'a>> {
        let repeats = self.settings.protocols != Protocols::Newest;
        let is_due = |entry: &Entry<'_>| match entry.case.about.builtin {
            true => with_builtin,
            false => repeats || !self.record.was_tried(*entry),
        };
        self.plan
            .entries()
            .filter(|entry| entry.case.protocols.contains(&revision))
            .filter(is_due)
            .collect()
    }
}
