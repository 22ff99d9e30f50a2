//! A server that speaks 2026-07-28, and does not say so when it is asked.

use super::forms::{NamedRequest, with_meta};
use super::made_up::FUTURE_VERSION;
use super::probe::{Probe, Probed, skip};
use super::stable_lists::SETTLING;
use crate::base::text;
use crate::model::error_codes::UNSUPPORTED_VERSION;
use crate::model::finding::Finding;
use crate::model::revision::Revision;
use crate::talk::session::{Failure, Reply, Request, VERSION_KEY};
use crate::talk::wire::{SESSION_HEADER, VERSION_HEADER};

impl Probe<'_> {
    /// Only a server of 2026-07-28 knows the error for an unknown version in `_meta`.
    pub async fn hidden_revision(&mut self) -> Probed {
        self.spare_a_fragile_server()?;
        let newest = Revision::NEWEST;
        let discovery = self.server.discovery.borrow().clone();
        let denial = match (
            discovery.refusal().or(discovery.mishap()),
            discovery.other_versions(),
        ) {
            (Some(refusal), _) => format!("got {}", refusal.describe()),
            (None, Some(versions)) => {
                let versions = text::brief(versions);
                let why = format!(
                    "`server/discover` was served in {newest}, and lists only {versions}, so {newest} is not tested"
                );
                let fix =
                    "List that version if you speak it. If not, refuse the request with -32022.";
                self.findings.push(Finding::warning(why).fix(fix));
                format!("lists only {versions}")
            }
            (None, None) => return skip("`server/discover` was not refused"),
        };
        let named = self.named_requests("").into_iter().next();
        let Some(NamedRequest { name, request }) = named else {
            return skip("the server declares no tools, prompts or resources");
        };
        self.unless_it_hung(&request.name())?;
        let request = request.header("mcp-name", Some(&name));
        let reply = self.ask_in_newer_era(request, FUTURE_VERSION).await?;
        let supported = reply.message["error"]["data"]["supported"].items();
        let claims_it = reply.code() == Some(UNSUPPORTED_VERSION)
            && supported.contains(&newest.as_str().into());
        if discovery.mishap().is_some() && (!claims_it || self.discovers_by_now().await?) {
            return skip("`server/discover` got an error that may not last");
        }
        if claims_it {
            let why = format!(
                "The server says that it supports {newest}, but `server/discover` {denial}"
            );
            self.findings.clear();
            self.findings
                .push(Finding::error(why).excerpt(reply.message.compact()));
        }
        Ok(())
    }

    /// The server may have been starting when it was first asked.
    async fn discovers_by_now(&mut self) -> Result<bool, Failure> {
        self.session.idle(SETTLING).await?;
        let discover = Request::cheapest(Revision::NEWEST);
        let reply = self
            .ask_in_newer_era(discover, Revision::NEWEST.as_str())
            .await?;
        Ok(reply.result().is_some() || reply.is_silence())
    }

    /// As a client of 2026-07-28 or later would send it, on the connection of an older revision.
    async fn ask_in_newer_era(
        &mut self,
        request: Request,
        version: &str,
    ) -> Result<Reply, Failure> {
        let method = request.method().unwrap_or_default().to_owned();
        let mut request = with_meta(request, VERSION_KEY, Some(version))
            .header(SESSION_HEADER, None)
            .header(VERSION_HEADER, Some(version))
            .header("mcp-method", Some(&method));
        request.is_foreign = true;
        let reply = self.session.request(request.probe()).await?;
        self.note_session_of(&reply);
        Ok(reply)
    }
}
