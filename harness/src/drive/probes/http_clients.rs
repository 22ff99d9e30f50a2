//! Two clients of one HTTP server, whose requests have the same id.
//!
//! Each client counts its own ids. A server that keeps all open requests in one table sends one
//! client's reply to the other.

use super::http_sessions::in_session;
use super::probe::{Probe, Probed};
use crate::base::json::json;
use crate::model::finding::Finding;
use crate::model::transport::Transport;
use crate::talk::session::{Failure, Reply, Request, throttling};

/// A quick server may have answered the first request before it reads the second.
const ROUNDS: usize = 3;
const UNPROVEN: &str = "the same id from two clients at once, where the replies proved nothing";
const NO_SECOND_CLIENT: &str = "the same id from two clients at once, with no second session";
const NOTHING_TO_ASK: &str = "the same id from two clients at once, with no feature to ask for";
const FIX: &str = "Keep the open requests of each client apart, as with a transport for each.";

/// Enough of a reply to tell which of two different requests it answers.
#[derive(PartialEq)]
struct Outline {
    code: Option<i64>,
    is_failure: bool,
}

impl Outline {
    fn of(reply: &Reply) -> Option<Self> {
        let is_answer = !reply.message.is_null() && throttling::turned_away(reply).is_none();
        is_answer.then(|| Self {
            code: reply.code(),
            is_failure: reply.is_failure(),
        })
    }
}

impl Probe<'_> {
    /// `served` gets a result. The other client sends a request that does not.
    pub async fn same_id_from_two_clients(&mut self, served: Request) -> Probed {
        if self.has_found() || self.session.transport() != Transport::Http {
            return Ok(());
        }
        let Some(refused) = self.refused_requests().into_iter().next() else {
            self.unproven.push(NOTHING_TO_ASK);
            return Ok(());
        };
        let mut pair = match self.spare_session().await? {
            Some(id) => [served, in_session(refused, &id)],
            None if self.session.http_session_id().is_none() => [served, refused],
            None => {
                self.unproven.push(NO_SECOND_CLIENT);
                return Ok(());
            }
        };
        pair[1].is_of_another_client = true;
        let Some(usual) = self.usual_outlines(&pair).await? else {
            self.unproven.push(UNPROVEN);
            return Ok(());
        };
        for round in 0..ROUNDS {
            let id = format!("mcp-conform-shared-{round}");
            let replies = self.at_once(&pair, [&id, &id]).await?;
            self.judge_pair(&pair, &usual, replies)?;
            if self.has_found() || self.unproven.contains(&UNPROVEN) {
                break;
            }
        }
        Ok(())
    }

    /// What the two get at once if their ids differ, where that tells them apart.
    async fn usual_outlines(
        &mut self,
        pair: &[Request; 2],
    ) -> Result<Option<[Outline; 2]>, Failure> {
        let ids = ["mcp-conform-first-client", "mcp-conform-second-client"];
        let mut outlines = Vec::new();
        for reply in self.at_once(pair, ids).await? {
            match reply {
                Ok(reply) => outlines.extend(Outline::of(&reply)),
                Err(failure) if failure.cause.is_blameless() || failure.is_cut => {}
                Err(failure) => return Err(failure),
            }
        }
        let outlines = <[Outline; 2]>::try_from(outlines).ok();
        Ok(outlines.filter(|[served, refused]| !served.is_failure && refused.is_failure))
    }

    async fn at_once(
        &mut self,
        pair: &[Request; 2],
        ids: [&str; 2],
    ) -> Result<Vec<Result<Reply, Failure>>, Failure> {
        let mut tickets = Vec::new();
        for (request, id) in pair.iter().zip(ids) {
            tickets.push(self.session.send(Request {
                id: Some(json!(id)),
                // The watchers follow one client, which never has an id open twice.
                is_foreign: true,
                ..request.clone().owed()
            })?);
        }
        Ok(self.session.wait_each(&tickets).await)
    }

    fn judge_pair(
        &mut self,
        pair: &[Request; 2],
        usual: &[Outline; 2],
        replies: Vec<Result<Reply, Failure>>,
    ) -> Probed {
        let mut loss = None;
        for ((request, usual), reply) in pair.iter().zip(usual).zip(replies) {
            let reply = match reply {
                Ok(reply) => reply,
                Err(failure) if failure.cause.is_blameless() || failure.is_cut => {
                    self.unproven.push(UNPROVEN);
                    continue;
                }
                Err(failure) => {
                    loss.get_or_insert(failure);
                    continue;
                }
            };
            if throttling::turned_away(&reply).is_some() || self.may_have_lost_session(&reply) {
                self.unproven.push(UNPROVEN);
            } else if Outline::of(&reply).as_ref() != Some(usual) && !self.has_found() {
                let why = format!(
                    "While another client had a request with the same id open, {} got {}, which is \
                     not its usual reply",
                    request.name(),
                    reply.describe()
                );
                self.findings.push(Finding::error(why).fix(FIX));
            }
        }
        let Some(mut failure) = loss else {
            return Ok(());
        };
        failure.message += "; another client had a request with the same id open";
        if let Some(hang) = &mut failure.hang {
            hang.request += " with the id of another client's";
        }
        Err(failure.into())
    }

    /// A server may end a session at any time. Whether it says so rightly is for other cases.
    fn may_have_lost_session(&self, reply: &Reply) -> bool {
        self.session.http_session_id().is_some() && reply.may_refuse_its_session()
    }
}
