//! The guards of a request, on a call of a listed tool. The other probes try them on a tool that does
//! not exist, and a server may check a request only where it has found none.
//!
//! Each flaw is first sent on a request that does nothing. If that is served too, another case says so.

use super::forms::with_meta;
use super::http_names::{METHOD_HEADER, NAME_HEADER, OTHER_NAME};
use super::http_origin::{FOREIGN_ORIGIN, from_origin};
use super::made_up::{FUTURE_VERSION, PAST_VERSION, UNKNOWN};
use super::probe::{Form, Probe, Probed, QUOTED_CHARACTERS, skip};
use crate::base::json::json;
use crate::base::text;
use crate::model::error_codes::HEADER_MISMATCH;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{CLIENT_CAPABILITIES_KEY, Reply, Request, VERSION_KEY, header_value};
use crate::talk::wire::VERSION_HEADER;

/// How the summary names this check where it has proved nothing.
pub(super) const FLAWED_CALL: &str = "a flawed `_meta` or header on a call of a listed tool";

/// Its words, and what it does to a request.
type Flaw = (&'static str, fn(Request) -> Request);

const OF_META: [Flaw; 2] = [
    ("in an unknown version", |request| {
        with_meta(request, VERSION_KEY, Some(FUTURE_VERSION))
    }),
    ("without `clientCapabilities`", |request| {
        with_meta(request, CLIENT_CAPABILITIES_KEY, None)
    }),
];
const OF_MIRRORS: [Flaw; 3] = [
    ("with no Mcp-Method", |request| {
        request.header(METHOD_HEADER, None)
    }),
    ("with another method in Mcp-Method", |request| {
        request.header(METHOD_HEADER, Some("tools/list"))
    }),
    ("with no MCP-Protocol-Version", |request| {
        request.header(VERSION_HEADER, None)
    }),
];
const OF_NAME: [Flaw; 2] = [
    ("with no Mcp-Name", |request| {
        request.header(NAME_HEADER, None)
    }),
    ("with another name in Mcp-Name", |request| {
        request.header(NAME_HEADER, Some(OTHER_NAME))
    }),
];
const OF_VERSION_HEADER: Flaw = ("with an unknown MCP-Protocol-Version", |request| {
    request.header(VERSION_HEADER, Some(PAST_VERSION))
});
const OF_ORIGIN: Flaw = ("from a foreign Origin", |request| {
    from_origin(request, FOREIGN_ORIGIN)
});

impl Probe<'_> {
    /// A sound server refuses each of these calls, so the tool never runs.
    pub async fn guarded_call(&mut self, call: Request) -> Probed {
        let tool = call.tool().unwrap_or_default().to_owned();
        // A restart or a call may have changed the list.
        if !self.lists_tool(&tool) {
            self.unproven.push(FLAWED_CALL);
            return skip("the tool that has accepted a call is not listed now");
        }
        let mut tried = 0;
        for (words, spoil) in self.flaws_of_any_request() {
            let refusal = self.session.ask(spoil(self.harmless())).await?;
            if !refusal.is_served() {
                tried += 1;
                self.expect_no_run(&tool, words, spoil(call.clone()), &refusal)
                    .await?;
            }
        }
        if self.is_modern() && self.session.transport() == Transport::Http {
            for (words, spoil) in OF_NAME {
                let unknown = spoil(Request::call(UNKNOWN, json!({})));
                let refusal = self.session.ask(unknown).await?;
                if refusal.code() == Some(HEADER_MISMATCH) {
                    tried += 1;
                    self.expect_no_run(&tool, words, spoil(call.clone()), &refusal)
                        .await?;
                }
            }
            self.listed_name_over_another(&tool).await?;
        }
        if tried == 0 {
            return skip("no flaw that applies here is refused on another request");
        }
        Ok(())
    }

    /// A server may only check that the header names a tool. No other than this one may run.
    async fn listed_name_over_another(&mut self, tool: &str) -> Probed {
        let with_name = |name| Request::call(UNKNOWN, json!({})).header(NAME_HEADER, Some(name));
        let control = self.session.ask(with_name(OTHER_NAME)).await?;
        if control.code() != Some(HEADER_MISMATCH) || self.has_found() {
            return Ok(());
        }
        let name = header_value(tool);
        let form = Form::flawed(
            "with a listed tool's name in Mcp-Name, and another in its body,",
            with_name(&name),
        );
        self.expect_refusals(vec![form], HEADER_MISMATCH, Level::Error)
            .await
    }

    fn flaws_of_any_request(&self) -> Vec<Flaw> {
        let is_http = self.session.transport() == Transport::Http;
        let mut flaws = Vec::new();
        if self.is_modern() {
            flaws.extend(OF_META);
        }
        if is_http && self.is_modern() {
            flaws.extend(OF_MIRRORS);
        }
        if is_http && self.session.revision() >= Revision::V2025_06_18 {
            flaws.push(OF_VERSION_HEADER);
        }
        if self.session.transport() != Transport::Stdio {
            flaws.push(OF_ORIGIN);
        }
        flaws
    }

    /// The tool is let run only once. `refusal` is what another request got for the same flaw.
    async fn expect_no_run(
        &mut self,
        tool: &str,
        flaw: &str,
        request: Request,
        refusal: &Reply,
    ) -> Probed {
        if self.has_found() {
            return Ok(());
        }
        let what = format!("A call of {} {flaw}", text::clip(tool, QUOTED_CHARACTERS));
        let reply = self.ask(&what, request).await?;
        if reply.is_served() {
            let why = format!("{what} was served, although other requests are refused for that");
            self.findings.push(Finding::error(why));
        } else if (reply.status(), reply.code()) != (refusal.status(), refusal.code()) {
            // The error may be the tool's own.
            self.unproven.push(FLAWED_CALL);
        }
        Ok(())
    }
}
