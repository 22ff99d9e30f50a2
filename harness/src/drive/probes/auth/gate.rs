//! Sending harmless requests with other credentials, and telling whether they were let in.

use crate::drive::probes::forms::{initialize, needless_cancellation};
use crate::drive::probes::http_status::{FORBIDDEN, METHOD_NOT_ALLOWED, UNAUTHORIZED, is_served};
use crate::drive::probes::probe::{Probe, Stop};
use crate::model::error_codes::INVALID_PARAMS;
use crate::model::finding::{Finding, Level};
use crate::model::transport::Transport;
use crate::talk::oauth::Tokens;
use crate::talk::session::{Content, Reply, Request};
use crate::talk::wire::{Endpoint, SESSION_HEADER};
use reqwest::{Method, Url};

/// What a request carries in place of the run's own credentials.
#[derive(Clone)]
pub(super) struct Credentials(Vec<(String, Option<String>)>);

impl Credentials {
    pub fn without(names: &[String]) -> Self {
        let names = names.iter().cloned().chain(["authorization".to_owned()]);
        Self(names.map(|name| (name, None)).collect())
    }

    pub fn and(mut self, name: &str, value: &str) -> Self {
        self.0.push((name.to_owned(), Some(value.to_owned())));
        self
    }

    pub fn and_token(self, tokens: &Tokens) -> Self {
        self.and("authorization", &tokens.bearer())
    }

    pub fn put_on(&self, form: &Request) -> Request {
        let mut request = as_aside(form);
        request.headers.extend(self.0.iter().cloned());
        request
    }
}

/// What guards a server need not speak MCP, so the checks that watch do not see its answers.
fn as_aside(form: &Request) -> Request {
    let mut request = form.clone().probe().accepting(&[UNAUTHORIZED, FORBIDDEN]);
    request.is_foreign = true;
    request
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Treatment {
    /// It got 401, and no data.
    Unauthorized,
    /// It was turned away in some other way, and is not with the run's own credentials.
    OtherRefusal,
    Served,
    /// It fares the same with the run's own credentials, as a GET does where there is no stream.
    Untold,
}

/// A request, by its name, and what came for it.
pub(super) struct Sighting {
    pub request: String,
    pub reply: Reply,
}

impl Sighting {
    pub fn of(form: &Request, reply: Reply) -> Self {
        let request = match (&form.content, form.tool()) {
            (Content::Http(method), _) => format!("HTTP {method}"),
            (_, Some(_)) => "`tools/call`".to_owned(),
            _ => form.name(),
        };
        Self { request, reply }
    }

    pub fn status(&self) -> u16 {
        self.reply.status().unwrap_or_default()
    }

    /// `flaw` reads "with no token".
    pub fn served(&self, flaw: &str, level: Level) -> Finding {
        let how = match self.status() {
            UNAUTHORIZED | FORBIDDEN => {
                format!("got its result, although with HTTP {}", self.status())
            }
            _ => "was served".to_owned(),
        };
        Finding::new(level, format!("{} {flaw} {how}", self.request)).kind("served")
    }

    pub fn miscoded(&self, flaw: &str, due: &str, level: Level) -> Finding {
        let message = format!(
            "{} {flaw} got HTTP {}, not {due}",
            self.request,
            self.status()
        );
        let finding = Finding::new(level, message).kind("status");
        match &self.reply.http {
            _ if !self.reply.message.is_null() => finding.excerpt(self.reply.message.compact()),
            Some(head) if head.media_type() == "application/json" => {
                finding.excerpt(&head.other_body)
            }
            _ => finding,
        }
    }
}

/// What came of several requests with the same credentials.
#[derive(Default)]
pub(super) struct Treatments {
    pub unauthorized: usize,
    pub other_refusals: Vec<Sighting>,
    /// No request was sent after this one.
    pub served: Option<Sighting>,
}

impl Treatments {
    fn note(&mut self, treatment: Treatment, sighting: Sighting) {
        match treatment {
            Treatment::Unauthorized => self.unauthorized += 1,
            Treatment::OtherRefusal => self.other_refusals.push(sighting),
            Treatment::Served => self.served = Some(sighting),
            Treatment::Untold => {}
        }
    }

    pub fn is_untold(&self) -> bool {
        self.unauthorized == 0 && self.other_refusals.is_empty() && self.served.is_none()
    }
}

impl Probe<'_> {
    pub(super) fn server_url(&self) -> Option<&Url> {
        match &self.server.endpoint {
            Endpoint::Http(endpoint) => Some(&endpoint.url),
            _ => None,
        }
    }

    /// The first request of a new client, which belongs to no session.
    pub(super) fn opening_form(&self) -> Request {
        if self.session.transport() == Transport::Sse {
            return Request {
                path: self.server_url().map(Url::to_string),
                ..Request::http(Method::GET).header("accept", Some("text/event-stream"))
            };
        }
        if self.is_modern() {
            return self.harmless();
        }
        initialize(self.session.revision().as_str())
    }

    /// The opening, a list and a call. A server may leave the first two open to all.
    pub(super) fn main_forms(&self) -> Vec<Request> {
        let mut forms = vec![self.opening_form()];
        forms.extend(self.declared_lists().first().map(|list| list.first_page()));
        forms.extend(self.refused_requests().into_iter().next());
        forms
    }

    pub(super) fn has_session(&self) -> bool {
        self.session.http_session_id().is_some() || self.session.transport() == Transport::Sse
    }

    /// Every method and verb, in the session if there is one. Lists come first, as they hold data.
    pub(super) async fn forms_in_session(&mut self) -> Result<Vec<Request>, Stop> {
        let mut forms = self.every_method();
        forms.rotate_left(1);
        forms.push(needless_cancellation());
        if self.session.http_session_id().is_some() {
            forms.extend(self.spare_verbs().await?);
        } else if self.session.transport() == Transport::Http {
            forms.push(Request::http(Method::GET));
        }
        Ok(forms)
    }

    /// What a client can send before it has a session.
    pub(super) async fn forms_outside_session(&mut self) -> Result<Vec<Request>, Stop> {
        let mut forms = Vec::new();
        if !self.has_session() {
            forms = self.forms_in_session().await?;
        } else if self.session.transport() == Transport::Http {
            forms = self.main_forms().split_off(1);
            forms.push(Request::http(Method::GET));
            forms = forms
                .into_iter()
                .map(|form| form.header(SESSION_HEADER, None))
                .collect();
        }
        if !self.is_modern() {
            forms.push(self.opening_form());
        }
        Ok(forms)
    }

    pub(super) async fn send_form(&mut self, request: Request) -> Result<Reply, Stop> {
        let opens_a_session =
            matches!(&request.content, Content::Request { method, .. } if method == "initialize");
        let reply = self.exchange(request).await?;
        if opens_a_session {
            self.note_session_of(&reply);
        }
        Ok(reply)
    }

    pub(super) async fn try_form(
        &mut self,
        form: &Request,
        credentials: &Credentials,
    ) -> Result<(Treatment, Reply), Stop> {
        let reply = self.send_form(credentials.put_on(form)).await?;
        let is_get = matches!(form.content, Content::Http(Method::GET));
        let is_owed_a_reply = matches!(form.content, Content::Request { .. });
        let is_accepted = is_served(form, &reply) && reply.error().is_none() && !is_page(&reply);
        let treatment = match reply.status() {
            _ if reply.result().is_some() => Treatment::Served,
            Some(UNAUTHORIZED) => Treatment::Unauthorized,
            Some(METHOD_NOT_ALLOWED) => Treatment::Untold,
            Some(200..300) if is_get && !is_served(form, &reply) => Treatment::Untold,
            _ if is_accepted && !is_owed_a_reply => Treatment::Served,
            _ => self.compare_with_control(form, &reply).await?,
        };
        Ok((treatment, reply))
    }

    pub(super) async fn serves(
        &mut self,
        form: &Request,
        credentials: &Credentials,
    ) -> Result<bool, Stop> {
        Ok(self.try_form(form, credentials).await?.0 == Treatment::Served)
    }

    /// An error, or an odd status, says something only beside what the run's own credentials get.
    async fn compare_with_control(
        &mut self,
        form: &Request,
        reply: &Reply,
    ) -> Result<Treatment, Stop> {
        let usual = self.send_form(as_aside(form)).await?;
        // Over HTTP+SSE a reply can come before its status.
        let statuses = usual.status().zip(reply.status());
        if statuses.is_some_and(|(usual, own)| usual != own) || usual.code() != reply.code() {
            return Ok(Treatment::OtherRefusal);
        }
        let reached_its_handler = reply
            .code()
            .is_some_and(|code| code == INVALID_PARAMS || is_served(form, reply));
        Ok(if reached_its_handler {
            Treatment::Served
        } else {
            Treatment::Untold
        })
    }

    pub(super) async fn try_forms(
        &mut self,
        forms: &[Request],
        credentials: &Credentials,
    ) -> Result<Treatments, Stop> {
        let mut seen = Treatments::default();
        for form in forms {
            let (treatment, reply) = self.try_form(form, credentials).await?;
            seen.note(treatment, Sighting::of(form, reply));
            if seen.served.is_some() {
                break;
            }
        }
        Ok(seen)
    }

    /// As [`Self::try_forms`], for a flawed token. A form that is also served with `nothing` says
    /// nothing about how tokens are checked, so it counts only if no other form does.
    pub(super) async fn try_token(
        &mut self,
        forms: &[Request],
        flawed: &Credentials,
        nothing: &Credentials,
    ) -> Result<Treatments, Stop> {
        let mut seen = Treatments::default();
        let mut open = None;
        for form in forms {
            // A DELETE that is served leaves no session to try it on again.
            let is_delete = matches!(form.content, Content::Http(Method::DELETE));
            if is_delete && self.serves(form, nothing).await? {
                continue;
            }
            let (treatment, reply) = self.try_form(form, flawed).await?;
            let sighting = Sighting::of(form, reply);
            if treatment == Treatment::Served && self.serves(form, nothing).await? {
                open.get_or_insert(sighting);
                continue;
            }
            seen.note(treatment, sighting);
            if seen.served.is_some() {
                break;
            }
        }
        if seen.is_untold() {
            seen.served = open;
        }
        Ok(seen)
    }
}

/// Such as the sign-in page of a gateway.
fn is_page(reply: &Reply) -> bool {
    reply
        .http
        .as_ref()
        .is_some_and(|head| head.media_type() == "text/html" && !head.other_body.is_empty())
}
