//! Requests from web pages: foreign ones must be refused, and allowed ones must be able to work.
//!
//! The hosts here are only ever the text of a header. Every request goes to the given address.

use super::forms::{initialize, needless_reply};
use super::http_status::{FORBIDDEN, UNAUTHORIZED, is_served};
use super::probe::{Form, Probe, Probed, Stop, skip};
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Content, Failure, Reply, Request};
use crate::talk::wire::{Endpoint, Head, HttpEndpoint, SESSION_HEADER, VERSION_HEADER};
use reqwest::Method;

const FOREIGN_HOST: &str = "mcp-conform.invalid";
pub(super) const FOREIGN_ORIGIN: &str = "https://mcp-conform.invalid";
/// Foreign origins that pass a test for how a local one starts or ends, or for a bare address.
const LOOK_ALIKES: [&str; 6] = [
    "http://localhost.mcp-conform.invalid",
    "http://127.0.0.1.mcp-conform.invalid",
    "http://mcp-conform-localhost",
    "http://127x0x0x1",
    "http://203.0.113.7",
    "http://[2001:db8::7]",
];
/// Origins that a server may mean to allow, and who else has them. A local file has `null`, and so
/// does any page in a sandboxed frame.
const DOUBTFUL_ORIGINS: [(&str, &str); 2] = [
    ("null", "which any page can send"),
    (
        "chrome-extension://mcpconform",
        "an unknown browser extension",
    ),
];
/// A page that a developer serves on their own machine.
const LOCAL_ORIGIN: &str = "http://localhost:6274";

pub(super) fn from_origin(request: Request, origin: &str) -> Request {
    request
        .header("origin", Some(origin))
        .accepting(&[UNAUTHORIZED, FORBIDDEN])
}

fn without_origin(request: Request) -> Request {
    request.header("origin", None).accepting(&[])
}

impl Probe<'_> {
    fn loopback_endpoint(&self) -> Option<&HttpEndpoint> {
        match &self.server.endpoint {
            Endpoint::Http(endpoint) if endpoint.is_loopback() => Some(endpoint),
            _ => None,
        }
    }

    /// A public server may rightly allow every origin.
    fn origin_level(&self) -> Level {
        match self.loopback_endpoint() {
            Some(_) => Level::Error,
            None => Level::Warning,
        }
    }

    /// A mere odd status is no gap, and the other forms are still tried after it.
    fn has_found_a_gap(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.level() == self.origin_level())
    }

    pub async fn http_origin(&mut self) -> Probed {
        let control = self.control().await?;
        for Form { what, request } in self.foreign_posts(&control) {
            let reply = self.exchange_foreign(request.clone()).await?;
            self.judge_foreign(&what, &request, &reply);
            if self.has_found_a_gap() {
                return Ok(());
            }
        }
        for control in self.optional_requests().await? {
            let request = from_origin(control.clone(), FOREIGN_ORIGIN);
            if let Some(reply) = self
                .wrong_status(request, control.clone(), FORBIDDEN)
                .await?
            {
                let what = format!("{} from a foreign Origin", control.name());
                self.judge_foreign(&what, &control, &reply);
            } else if matches!(control.content, Content::Http(Method::DELETE)) {
                self.expect_session_kept(control).await?;
            }
        }
        if !self.has_found_a_gap() {
            self.foreign_without_version(control.clone()).await?;
        }
        if !self.has_found_a_gap() {
            self.foreign_reply().await?;
        }
        if !self.has_found_a_gap() {
            self.foreign_old_stream().await?;
        }
        if !self.has_found_a_gap() {
            self.rebound_page(control.clone()).await?;
        }
        if !self.has_found_a_gap() {
            for (origin, sender) in DOUBTFUL_ORIGINS {
                self.doubtful_origin(control.clone(), origin, sender)
                    .await?;
            }
            self.foreign_preflight().await?;
        }
        Ok(())
    }

    /// A 401 is the server's answer to the Origin only if it comes again, and not without one.
    async fn exchange_foreign(&mut self, request: Request) -> Result<Reply, Failure> {
        let reply = match self.exchange(request.clone()).await {
            Err(mut busy) if busy.cause == Cause::Busy => {
                if self.exchange(without_origin(request)).await.is_ok() {
                    busy.message += ". It had a foreign `Origin`, for which HTTP 403 is due, and with none it is served";
                }
                return Err(busy);
            }
            reply => reply?,
        };
        if reply.status() != Some(UNAUTHORIZED) {
            return Ok(reply);
        }
        // If it is denied with no Origin too, the token is the cause, and this fails.
        self.exchange(without_origin(request.clone())).await?;
        self.exchange(request).await
    }

    /// A guard may send its 403 and let the request go on. A server may also end a session at any
    /// time, so this only warns.
    async fn expect_session_kept(&mut self, delete: Request) -> Probed {
        let was_gone_before = self.session.second_sessions.loss.is_some();
        if !was_gone_before && self.has_ended_session_of(&delete).await? {
            let why =
                "DELETE from a foreign Origin was refused, but its session was gone afterwards";
            self.findings.push(Finding::warning(why));
        }
        Ok(())
    }

    fn foreign_posts(&self, control: &Request) -> Vec<Form> {
        let first = from_origin(control.clone(), FOREIGN_ORIGIN);
        let plain = || Form::new("A request from a foreign Origin", first.clone());
        let mut forms = vec![plain(), plain().capitalized()];
        for origin in LOOK_ALIKES {
            let what = format!("A request from the Origin {origin}");
            forms.push(Form::new(what, from_origin(control.clone(), origin)));
        }
        for request in self.every_method().into_iter().skip(1) {
            forms.push(Form::flawed(
                "from a foreign Origin",
                from_origin(request, FOREIGN_ORIGIN),
            ));
        }
        for notification in self.every_notification() {
            let what = format!(
                "The notification {} from a foreign Origin",
                notification.name()
            );
            forms.push(Form::new(what, from_origin(notification, FOREIGN_ORIGIN)));
        }
        forms
    }

    /// What a server may refuse from any origin: a second `initialize`, GET and DELETE.
    async fn optional_requests(&mut self) -> Result<Vec<Request>, Stop> {
        if self.session.transport() != Transport::Http {
            return Ok(Vec::new());
        }
        let mut requests = self.spare_verbs().await?;
        if !self.is_modern() {
            requests.push(initialize(self.session.revision().as_str()));
        }
        Ok(requests)
    }

    /// A server may serve the oldest clients in other code. It may also refuse them with any status.
    async fn foreign_without_version(&mut self, control: Request) -> Probed {
        if self.is_modern() || self.session.transport() != Transport::Http {
            return Ok(());
        }
        let request = from_origin(control, FOREIGN_ORIGIN).header(VERSION_HEADER, None);
        let reply = self.exchange_foreign(request.clone()).await?;
        if reply.result().is_some() {
            let what = "A request from a foreign Origin, with no MCP-Protocol-Version,";
            self.judge_foreign(what, &request, &reply);
        }
        Ok(())
    }

    async fn foreign_reply(&mut self) -> Probed {
        if self.is_modern() {
            return Ok(());
        }
        let request = from_origin(needless_reply(), FOREIGN_ORIGIN);
        if let Some(reply) = self.acceptance_of(request.clone()).await? {
            self.judge_foreign("A reply from a foreign Origin", &request, &reply);
        }
        Ok(())
    }

    /// The GET that opens a connection of HTTP+SSE. All else goes to the address that it names.
    async fn foreign_old_stream(&mut self) -> Probed {
        if self.session.transport() != Transport::Sse {
            return Ok(());
        }
        let mut request = from_origin(Request::http(Method::GET), FOREIGN_ORIGIN)
            .header("accept", Some("text/event-stream"));
        // The empty path is the address that the user gave.
        request.path = Some(String::new());
        let reply = self.exchange(request.clone()).await?;
        if is_served(&request, &reply) {
            self.judge_foreign("The GET stream from a foreign Origin", &request, &reply);
            // A server with room for one client has moved on to the new stream.
            self.session.renew().await?;
        }
        Ok(())
    }

    fn judge_foreign(&mut self, what: &str, request: &Request, reply: &Reply) {
        let status = reply.status().unwrap_or_default();
        let names_the_status = self.session.revision() >= Revision::V2025_11_25
            && self.session.transport() == Transport::Http;
        if reply.result().is_some() || is_served(request, reply) {
            let why = match status {
                FORBIDDEN => format!("{what} got HTTP 403, but with a result"),
                _ => format!("{what} was served, not refused with HTTP 403"),
            };
            self.findings.push(Finding::new(self.origin_level(), why));
        } else if reply.http.is_none() {
            self.report(self.origin_level(), what, reply, "HTTP 403");
        } else if names_the_status {
            self.judge_status(what, reply, FORBIDDEN, Level::Error);
        } else if !(400..500).contains(&status) && !self.has_found() {
            self.judge_status(what, reply, FORBIDDEN, Level::Warning);
        }
    }

    /// After DNS rebinding, a page names its own host in `Host` as well as in `Origin`.
    /// A server may refuse that for its `Host`, so any refusal will do.
    async fn rebound_page(&mut self, control: Request) -> Probed {
        // Elsewhere, `Host` may choose another site behind the same address.
        let Some(HttpEndpoint { url, .. }) = self.loopback_endpoint() else {
            return Ok(());
        };
        let host = match url.port() {
            Some(port) => format!("{FOREIGN_HOST}:{port}"),
            None => FOREIGN_HOST.to_owned(),
        };
        let origin = format!("{}://{host}", url.scheme());
        // A page that sets `Referrer-Policy: no-referrer` can have `null` sent for its origin.
        let forms = [
            (
                origin.as_str(),
                "names a foreign host in both Origin and Host",
            ),
            ("null", "has the Origin `null` and a foreign Host"),
        ];
        for (origin, flaw) in forms {
            let request = from_origin(control.clone(), origin).header("host", Some(&host));
            let reply = match self.exchange_foreign(request).await {
                // A front end may close the connection for a site that it does not have.
                Err(failure) if matches!(failure.cause, Cause::Transport | Cause::Stale) => {
                    return Ok(self.session.go_on_if_alive(failure).await?);
                }
                reply => reply?,
            };
            if reply.result().is_some() {
                let why = format!("A request that {flaw} was served, not refused with HTTP 403");
                self.findings.push(Finding::error(why));
                break;
            }
        }
        Ok(())
    }

    async fn doubtful_origin(&mut self, control: Request, origin: &str, sender: &str) -> Probed {
        let what = &format!("A request from the Origin `{origin}`, {sender},");
        let request = from_origin(control, origin);
        let reply = self.exchange_foreign(request.clone()).await?;
        if reply.result().is_some() {
            self.findings
                .push(Finding::warning(format!("{what} was served")));
        } else if !is_served(&request, &reply) {
            self.judge_foreign(what, &request, &reply);
        }
        Ok(())
    }

    /// A preflight carries no message, and the request behind it is refused, so this only warns.
    async fn foreign_preflight(&mut self) -> Probed {
        if self.session.transport() != Transport::Http {
            return Ok(());
        }
        let reply = self.exchange(self.preflight(FOREIGN_ORIGIN)).await?;
        if reply
            .http
            .is_some_and(|head| head.is_success() && allows(&head, FOREIGN_ORIGIN))
        {
            let why =
                "The CORS preflight lets in a foreign Origin, whose requests are then refused";
            self.findings.push(Finding::warning(why));
        }
        Ok(())
    }

    /// What a browser asks before it lets a page at `origin` send a POST.
    fn preflight(&self, origin: &str) -> Request {
        let needed = self.headers_of_a_page().join(",");
        from_origin(Request::http(Method::OPTIONS), origin)
            .header(SESSION_HEADER, None)
            .header(VERSION_HEADER, None)
            .header("access-control-request-method", Some("POST"))
            .header("access-control-request-headers", Some(&needed))
    }

    pub async fn http_preflight(&mut self) -> Probed {
        let reply = self.exchange(self.preflight(LOCAL_ORIGIN)).await?;
        let Some(head) = reply
            .http
            .as_ref()
            .filter(|head| allows(head, LOCAL_ORIGIN))
        else {
            return skip("the server does not let a local web page in");
        };
        let mut missing = self.headers_of_a_page();
        missing.retain(|name| !names(head, "access-control-allow-headers", name));
        if !missing.is_empty() {
            let why = format!(
                "The CORS preflight allows the origin, but not the headers {}",
                missing.join(", ")
            );
            self.findings.push(Finding::warning(why));
        } else if !head.is_success() {
            self.report(Level::Warning, "The CORS preflight", &reply, "a success");
        }
        self.expect_readable_session_id().await
    }

    /// The headers of a POST for which a browser asks leave, in the order that it names them.
    fn headers_of_a_page(&self) -> Vec<&'static str> {
        let mut names = vec!["content-type"];
        if self.is_modern() {
            names.extend(["mcp-method", "mcp-name"]);
        }
        if self.session.revision() >= Revision::V2025_06_18 {
            names.push(VERSION_HEADER);
        }
        if self.session.http_session_id().is_some() {
            names.push(SESSION_HEADER);
        }
        names
    }

    async fn expect_readable_session_id(&mut self) -> Probed {
        if self.session.http_session_id().is_none() {
            return Ok(());
        }
        let request = from_origin(initialize(self.session.revision().as_str()), LOCAL_ORIGIN);
        let reply = self.ask_for_session(request).await?;
        if let Some(head) = &reply.http
            && head.header(SESSION_HEADER).is_some()
            && !names(head, "access-control-expose-headers", SESSION_HEADER)
        {
            let why = "Access-Control-Expose-Headers leaves out Mcp-Session-Id, \
                       so a page cannot read its session id";
            self.findings.push(Finding::warning(why));
        }
        Ok(())
    }
}

fn allows(head: &Head, origin: &str) -> bool {
    head.header("access-control-allow-origin")
        .is_some_and(|allowed| allowed == "*" || allowed == origin)
}

/// Whether a header that is a list of names, and may come several times, covers `wanted`.
fn names(head: &Head, header: &str, wanted: &str) -> bool {
    head.headers
        .iter()
        .filter(|(name, _)| name == header)
        .flat_map(|(_, list)| list.split(','))
        .any(|name| name.trim() == "*" || name.trim().eq_ignore_ascii_case(wanted))
}
