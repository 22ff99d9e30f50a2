//! The session of a probe, which is replaced when the server ends it.

use crate::base::json::Json;
use crate::talk::session::{Failure, Reply, Request, Server, Session};
use std::ops::{Deref, DerefMut};

/// A [`Session`] whose requests are sent once more, in a new session, if the server had ended it.
/// No probe calls a listed tool, so that repeats nothing.
pub(super) struct RenewingSession<'a> {
    session: &'a mut Session,
    server: &'a Server,
    /// Off for a probe that tests whether the session lasts.
    pub renews: bool,
    pub renewals: usize,
}

impl<'a> RenewingSession<'a> {
    pub fn new(session: &'a mut Session, server: &'a Server) -> Self {
        Self {
            session,
            server,
            renews: true,
            renewals: 0,
        }
    }

    pub async fn renew(&mut self) -> Result<(), Failure> {
        self.session.close().await;
        let opening = self
            .server
            .open_again(self.session.revision(), Some(self.session));
        *self.session = Box::pin(opening).await?;
        self.renewals += 1;
        Ok(())
    }

    /// Whether what has just failed is worth another try.
    async fn was_renewed(&mut self) -> Result<bool, Failure> {
        let is_due = self.renews && self.session.has_expired();
        if is_due {
            self.renew().await?;
        }
        Ok(is_due)
    }

    pub async fn request(&mut self, request: Request) -> Result<Reply, Failure> {
        let reply = self.session.request(request.clone()).await;
        if self.was_renewed().await? {
            return self.session.request(request).await;
        }
        reply
    }

    pub async fn ask(&mut self, request: Request) -> Result<Reply, Failure> {
        let reply = self.session.ask(request.clone()).await;
        if self.was_renewed().await? {
            return self.session.ask(request).await;
        }
        reply
    }

    pub async fn list(&mut self, method: &str, key: &str) -> Result<Vec<Json>, Failure> {
        let items = self.session.list(method, key).await;
        if self.was_renewed().await? {
            return self.session.list(method, key).await;
        }
        items
    }

    pub async fn settle(&mut self) -> Result<(), Failure> {
        let settled = self.session.settle().await;
        // Nothing is on its way in a new session.
        if self.was_renewed().await? {
            return Ok(());
        }
        settled
    }
}

impl Deref for RenewingSession<'_> {
    type Target = Session;

    fn deref(&self) -> &Session {
        self.session
    }
}

impl DerefMut for RenewingSession<'_> {
    fn deref_mut(&mut self) -> &mut Session {
        self.session
    }
}
