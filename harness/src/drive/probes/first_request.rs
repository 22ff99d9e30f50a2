//! Requests on a new process that has seen no `server/discover` and no list. A client need send
//! neither first.

use super::forms::{LISTS, ListKind, PROMPTS, RESOURCES, get_prompt, read};
use super::lists::{SETTLING, sample_prompts, sample_uris};
use crate::drive::Context;
use crate::model::finding::Finding;
use crate::model::outcome::{Outcome, Skip, SkipCause};
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Failure, Request, Server, Session, throttling};
use std::time::Duration;

/// A new process may be slower to start than the first was.
const START_MARGIN: u32 = 3;

struct Unserved {
    request: Request,
    /// Such as "got error -32600".
    what_came: String,
}

pub(super) async fn run(context: &mut Context<'_>) -> Result<Outcome, Failure> {
    let (Some(server), Some(known)) = (context.link.server().cloned(), context.link.latest())
    else {
        return Ok(Outcome::skip("needs a server"));
    };
    let lists = lists_that_came(known);
    let requests = [listed_contents(known), lists.clone()].concat();
    if requests.is_empty() {
        return Ok(Outcome::skip("the server has given no list"));
    }
    // The new process may need a lock or a port that this one holds.
    context.link.close().await;
    let start_up = server.start_up.get().unwrap_or_default();
    let trial = FirstRequests {
        server: &server,
        revision: context.link.revision,
        timeout: context.settings.timeout + start_up * START_MARGIN,
    };
    if trial.unserved(&requests, Duration::ZERO).await?.is_none() {
        return Ok(Outcome::passed(requests.len(), "reply"));
    }
    // A server may refuse requests until it has loaded.
    let Some(unserved) = trial.unserved(&requests, SETTLING + start_up * 2).await? else {
        return Ok(Outcome::passed(requests.len(), "reply"));
    };
    let name = unserved.request.name();
    if !trial.is_served_after(&lists, unserved.request).await? {
        let reason = format!("a new process does not serve {name} after `server/discover` either");
        return Ok(Skip::because(SkipCause::NoResponse, reason).into());
    }
    let why = format!(
        "On a new process, {name} {}. Another served it after `server/discover` and the lists",
        unserved.what_came
    );
    Ok(Finding::error(why).into())
}

fn lists_that_came(session: &Session) -> Vec<Request> {
    let has_come = |list: &&ListKind| match list.capability {
        "tools" => session.declares("tools") && session.tools().listing.is_some(),
        _ => session.last_list(list.method).is_some(),
    };
    let lists = LISTS.into_iter().filter(has_come);
    lists.map(ListKind::first_page).collect()
}

/// A server may learn what it has only when it is asked for the list.
fn listed_contents(session: &Session) -> Vec<Request> {
    let items = |list: &ListKind| session.last_list(list.method).unwrap_or_default();
    let reads = sample_uris(items(&RESOURCES)).take(1).map(read);
    let gets = sample_prompts(items(&PROMPTS)).take(1).map(get_prompt);
    reads.chain(gets).collect()
}

struct FirstRequests<'a> {
    server: &'a Server,
    revision: Revision,
    timeout: Duration,
}

impl FirstRequests<'_> {
    /// The first request that gets no result from a process which has had `pause` to load.
    async fn unserved(
        &self,
        requests: &[Request],
        pause: Duration,
    ) -> Result<Option<Unserved>, Failure> {
        let mut session = self.server.connect(self.revision).await?;
        let mut unserved = Ok(None);
        if !pause.is_zero() {
            // A process that ends meanwhile fails its first request.
            let _ = session.idle(pause).await;
        }
        for request in requests {
            let lack = self.lack_of_result(&mut session, request).await;
            unserved = lack.map(|lack| {
                lack.map(|what_came| Unserved {
                    request: request.clone(),
                    what_came,
                })
            });
            if !matches!(unserved, Ok(None)) {
                break;
            }
        }
        self.server.close(&mut session).await;
        unserved
    }

    /// The control: the same request on a process that is used in the usual way.
    async fn is_served_after(&self, lists: &[Request], request: Request) -> Result<bool, Failure> {
        let mut session = match self.server.open(self.revision).await {
            Err(failure) if failure.cause != Cause::Interrupted => return Ok(false),
            opened => opened?,
        };
        for list in lists {
            // Only their effect on the server matters.
            let _ = self.lack_of_result(&mut session, list).await;
        }
        let lack = self.lack_of_result(&mut session, &request).await;
        self.server.close(&mut session).await;
        Ok(lack?.is_none())
    }

    /// What came in place of a result.
    async fn lack_of_result(
        &self,
        session: &mut Session,
        request: &Request,
    ) -> Result<Option<String>, Failure> {
        let mut waits = throttling::WAITS.into_iter();
        loop {
            let request = Request {
                timeout: Some(self.timeout),
                ..request.clone()
            };
            let reply = match session.request(request).await {
                Ok(reply) if reply.result().is_some() => return Ok(None),
                Ok(reply) => reply,
                // It asked for input, which no probe gives.
                Err(failure) if failure.cause == Cause::Refused => return Ok(None),
                Err(failure) if failure.cause.is_blameless() => return Err(failure),
                Err(failure) => return Ok(Some(format!("failed: {}", failure.message))),
            };
            let Some(words) = throttling::turned_away(&reply) else {
                return Ok(Some(format!("got {}", reply.describe())));
            };
            let wait = waits.next().ok_or_else(|| throttling::failure(&words))?;
            session.idle(wait).await?;
        }
    }
}
