//! The tool list, across the sessions of a link.

use super::reopening::Link;
use crate::model::catalog::{Catalog, Listing};
use crate::talk::session::{Cause, Failure};
use std::sync::Arc;

impl Link {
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

    /// As [`Self::listing`], for a case that is about something else. A refusal is the finding of
    /// another case, but a crash or hang that nobody has met yet fails this one.
    pub async fn needed_listing(&mut self) -> Result<Arc<Listing>, Failure> {
        self.listing().await.map_err(|failure| {
            if self.is_open() {
                failure.as_consequence()
            } else {
                failure
            }
        })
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

    /// Adds what the latest session has shown to [`Self::seen_lists`].
    pub fn note_lists(&self) {
        if let (Some(session), Some(Ok(first))) = (&self.session, &self.first_listing) {
            self.seen_lists.borrow_mut().note(first, session.tools());
        }
    }

    /// Shows what calls have made of the list, which may end with its session. An error is the
    /// loss of the server.
    pub(super) async fn fetch_last_list(&mut self) -> Option<Failure> {
        let is_wanted =
            self.seen_lists.borrow().are_wanted && matches!(self.first_listing, Some(Ok(_)));
        let session = self.session.as_mut().filter(|_| is_wanted)?;
        let tools = session.tools();
        let is_due =
            tools.has_changed || (tools.history.has_called_since_list() && !session.may_be_busy());
        if !is_due || session.is_broken() {
            return None;
        }
        let failure = session.list_tools().await.err()?;
        (session.is_broken() && !failure.cause.is_blameless()).then_some(failure)
    }
}
