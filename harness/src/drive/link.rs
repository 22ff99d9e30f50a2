//! A session at one revision that is opened again after a crash or hang.

use crate::model::catalog::Catalog;
use crate::model::catalog::Listing;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Failure, Reply, Request, Server, Session};
use crate::talk::wire::Ending;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// A request that hung this often, and was never answered, is not sent again.
const MOST_HANGS_OF_ONE_REQUEST: u32 = 2;
/// After this many hangs with no answer between them, nothing is.
const MOST_HANGS_IN_A_ROW: u32 = 4;

pub(crate) struct Link {
    pub revision: Revision,
    /// The list as the server first gave it, or why it did not.
    pub first_listing: Option<Result<Arc<Listing>, Failure>>,
    /// Counts the sessions so far, so that a change of process can be noticed.
    pub generation: usize,
    pub hung_probes: Vec<Failure>,
    server: Option<Rc<Server>>,
    session: Option<Session>,
    given_up: Option<Failure>,
    /// By request name; `None` once it has been answered.
    hangs: HashMap<String, Option<u32>>,
    hangs_in_a_row: u32,
    /// The last generation whose end is in that count.
    counted: usize,
    has_answered: bool,
}

impl Link {
    /// One that connects when it is first needed.
    pub fn new(server: Option<&Rc<Server>>, revision: Revision) -> Self {
        Self {
            revision,
            first_listing: None,
            generation: 0,
            hung_probes: Vec::new(),
            server: server.cloned(),
            session: None,
            given_up: None,
            hangs: HashMap::new(),
            hangs_in_a_row: 0,
            counted: 0,
            has_answered: false,
        }
    }

    pub fn live(server: &Rc<Server>, session: Session) -> Self {
        Self {
            generation: 1,
            ..Self::new(Some(server), session.revision)
        }
        .with(session)
    }

    fn with(self, session: Session) -> Self {
        Self {
            session: Some(session),
            ..self
        }
    }

    pub fn saved(listing: &Arc<Listing>, revision: Revision) -> Self {
        Self {
            first_listing: Some(Ok(Arc::clone(listing))),
            ..Self::new(None, revision)
        }
    }

    /// None for a saved tool list.
    pub fn server(&self) -> Option<&Rc<Server>> {
        self.server.as_ref()
    }

    /// The latest session, which may be broken or closed, for what the server said of itself.
    pub fn latest(&self) -> Option<&Session> {
        self.session.as_ref()
    }

    pub fn transport(&self) -> Option<Transport> {
        self.latest().map(Session::transport)
    }

    /// A saved list stands for a server with tools and nothing else.
    pub fn declares(&self, capability: &str) -> bool {
        self.latest().map_or(capability == "tools", |session| {
            session.declares(capability)
        })
    }

    pub fn is_open(&self) -> bool {
        self.latest().is_some_and(|session| !session.is_broken())
    }

    /// A working session; the server is started again if the last one broke.
    pub async fn session(&mut self) -> Result<&mut Session, Failure> {
        let no_server = || {
            Failure::new(
                Cause::NotSent,
                "this needs a server, and --tools gives only a list",
            )
        };
        self.count_hang();
        if let Some(failure) = &self.given_up {
            return Err(failure.clone());
        }
        if !self.is_open() {
            let server = Rc::clone(self.server.as_ref().ok_or_else(no_server)?);
            self.close(Duration::ZERO).await;
            let opened = server.open(self.revision).await.and_then(|session| {
                match session.revision == self.revision {
                    true => Ok(session),
                    false => Err(Failure::new(
                        Cause::Refused,
                        format!("it now speaks {}, not {}", session.revision, self.revision),
                    )),
                }
            });
            let mut session = opened.map_err(|failure| {
                let message = format!("the server could not be started again: {}", failure.message);
                self.given_up
                    .insert(if failure.cause == Cause::Interrupted {
                        failure
                    } else {
                        Failure { message, ..failure }.as_consequence()
                    })
                    .clone()
            })?;
            // The definitions still serve to judge results; the list is fetched anew when it is asked for.
            session.listing = self
                .session
                .take()
                .and_then(|old| old.listing)
                .or_else(|| self.first_listing.clone()?.ok());
            session.called_since_listing = true;
            self.generation += 1;
            self.session = Some(session);
        }
        self.session.as_mut().ok_or_else(no_server)
    }

    /// Gives up on a server that goes on hanging, and sooner on one that has never answered.
    fn count_hang(&mut self) {
        let Some(session) = self
            .session
            .as_ref()
            .filter(|session| session.is_broken() && self.counted < self.generation)
        else {
            return;
        };
        self.counted = self.generation;
        self.has_answered |= session.has_answered;
        self.hangs_in_a_row = if session.has_answered {
            0
        } else {
            self.hangs_in_a_row
        } + u32::from(session.has_hung());
        if self.hangs_in_a_row
            >= if self.has_answered {
                MOST_HANGS_IN_A_ROW
            } else {
                MOST_HANGS_OF_ONE_REQUEST
            }
        {
            let message = format!(
                "the server hung on {} requests in a row",
                self.hangs_in_a_row
            );
            self.given_up
                .get_or_insert_with(|| Failure::new(Cause::NotSent, message));
        }
    }

    /// As [`Session::request`], but a hang is paid for only a few times.
    pub async fn request(&mut self, request: Request) -> Result<Reply, Failure> {
        let name = request.name();
        if self
            .hangs
            .get(&name)
            .is_some_and(|hangs| *hangs >= Some(MOST_HANGS_OF_ONE_REQUEST))
        {
            return Err(Failure::new(
                Cause::NotSent,
                format!("{name} has hung twice and was never answered"),
            ));
        }
        let session = self.session().await?;
        if request.tool().is_some() && session.list_changed {
            let _ = session.list_tools().await;
        }
        let failure = match session.request(request).await {
            Ok(reply) => {
                self.hangs.insert(name, None);

                return Ok(reply);
            }
            Err(failure) => failure,
        };
        if failure.cause == Cause::Timeout {
            self.hangs
                .entry(name)
                .or_insert(Some(0))
                .iter_mut()
                .for_each(|hangs| *hangs += 1);
        }
        Err(self.explain(failure).await)
    }

    /// For a probe, which uses the session directly. Hangs in a few of them end the attempts.
    pub async fn note_probe_failure(&mut self, failure: Failure) -> Failure {
        self.hung_probes
            .extend((failure.cause == Cause::Timeout).then(|| failure.clone()));
        if self.hung_probes.len() >= MOST_HANGS_IN_A_ROW as usize {
            let message = format!("the server hung on {MOST_HANGS_IN_A_ROW} different requests");
            self.given_up = Some(Failure::new(Cause::NotSent, message));
        }
        self.explain(failure).await
    }

    async fn explain(&self, failure: Failure) -> Failure {
        match &self.server {
            Some(server) if !self.is_open() => {
                server
                    .explain(
                        failure.clone(),
                        failure.cause == Cause::Timeout && server.is_shared_by_one(),
                    )
                    .await
            }
            _ => failure,
        }
    }

    /// The list as it was last fetched, or else now.
    pub async fn known_listing(&mut self) -> Result<Arc<Listing>, Failure> {
        match self.latest().and_then(|session| session.listing.clone()) {
            Some(listing) => Ok(listing),
            None => self.listing().await,
        }
    }

    /// The current list. It is fetched again only if something may have changed it.
    pub async fn listing(&mut self) -> Result<Arc<Listing>, Failure> {
        let stale = |session: &Session| session.called_since_listing || session.list_changed;
        match (&self.first_listing, self.latest()) {
            (Some(Err(failure)), _) => return Err(failure.as_consequence()),
            (Some(Ok(saved)), _) if self.server.is_none() => return Ok(Arc::clone(saved)),
            (
                _,
                Some(
                    session @ Session {
                        listing: Some(listing),
                        ..
                    },
                ),
            ) if !stale(session) => {
                return Ok(Arc::clone(listing));
            }
            _ => {}
        }
        let session = self.session().await?;
        let listed = match session.list_tools().await {
            Err(failure) if failure.cause == Cause::Refused && !session.declares("tools") => {
                let empty = Listing::new(Catalog {
                    server: session.identity(),
                    tools: Vec::new(),
                });
                Ok(Arc::clone(session.listing.insert(Arc::new(empty))))
            }
            Err(failure) => Err(self.explain(failure).await),
            listed => listed,
        };
        self.first_listing.get_or_insert_with(|| listed.clone());
        listed
    }

    /// Ends the session, and gives a stdio server `patience` to exit by itself. The next use opens another.
    pub async fn close(&mut self, patience: Duration) -> Ending {
        match &mut self.session {
            Some(session) => session.close(patience).await,
            None => Ending::default(),
        }
    }
}
