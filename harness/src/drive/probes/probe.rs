//! One probe while it runs, and the ways in which all probes ask and judge.

use super::made_up::unknown_method;
use super::renewing::RenewingSession;
use crate::base::json::Json;
use crate::drive::samples::Sample;
use crate::model::error_codes::{HEADER_MISMATCH, METHOD_NOT_FOUND, MISSING_CAPABILITY};
use crate::model::finding::{Finding, Level, Severity};
use crate::model::outcome::{Skip, SkipCause};
use crate::talk::session::{Cause, Content, Failure, Reply, Request, Server, Session};

/// How much of a name or URI a finding quotes.
pub(super) const QUOTED_CHARACTERS: usize = 120;
const ANSWER_ALL: &str = "Answer every request, with an error if it cannot be served.";

/// Why a probe ended early.
pub(super) enum Stop {
    Skip(Skip),
    Failed(Failure),
    /// A request got no reply, and that is among the findings. Each further silence would cost
    /// another timeout.
    Silence,
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

/// How a probe ended. What it found is in [`Probe::findings`].
pub(super) type Probed = Result<(), Stop>;

pub(super) fn skip<T>(reason: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Skip(Skip::new(reason)))
}

/// A skip that the summary names: the rule applies, but what it needs did not come.
pub(super) fn untested<T>(reason: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Skip(Skip::because(SkipCause::NoResponse, reason)))
}

/// One way to try a rule: a request, and the words that name it in a finding.
pub(super) struct Form {
    pub what: String,
    pub request: Request,
}

impl Form {
    pub fn new(what: impl Into<String>, request: Request) -> Self {
        Self {
            what: what.into(),
            request,
        }
    }

    /// Reads "A request for `tools/list` with no Mcp-Method", where `flaw` is "with no Mcp-Method".
    pub fn flawed(flaw: &str, request: Request) -> Self {
        let what = match request.tool() {
            Some(_) => format!("A request for `tools/call` {flaw}"),
            None if has_cursor(&request) => {
                format!("A request for a later page of {} {flaw}", request.name())
            }
            None => format!("A request for {} {flaw}", request.name()),
        };
        Self { what, request }
    }

    /// A guard may look for its header in lower case only, and browsers write it otherwise.
    pub fn capitalized(mut self) -> Self {
        self.what += ", and with capitals in the names of its headers,";
        self.request.is_capitalized = true;
        self
    }
}

/// Each request with one header set, or with `None` taken out.
pub(super) fn with_header(
    requests: &[Request],
    flaw: &str,
    name: &str,
    value: Option<&str>,
) -> Vec<Form> {
    requests
        .iter()
        .map(|request| Form::flawed(flaw, request.clone().header(name, value)))
        .collect()
}

fn has_cursor(request: &Request) -> bool {
    matches!(&request.content, Content::Request { params: Some(params), .. }
        if params.get("cursor").is_some())
}

pub(super) struct Probe<'a> {
    pub session: RenewingSession<'a>,
    pub server: &'a Server,
    /// What is known of the requests that hung in earlier probes.
    pub hung: Vec<Failure>,
    pub findings: Vec<Finding>,
    /// The ids of the HTTP sessions that this probe opened. They are ended after it.
    pub spare_sessions: Vec<String>,
    /// Set by a probe of unknown names. A server may need its client before it looks one up.
    pub awaits_last_round: bool,
    /// For a probe of guards or streams: requests for what exists. A cache may serve them unguarded.
    pub listed: Vec<Request>,
    /// A call that a tool has accepted, and that may be sent again.
    pub repeatable_call: Option<Request>,
    /// Set where it has tried only some items of a list.
    pub sample: Option<Sample>,
    /// The forms on which the replies proved nothing.
    pub unproven: Vec<&'static str>,
}

impl<'a> Probe<'a> {
    pub fn new(session: &'a mut Session, server: &'a Server) -> Self {
        Self {
            session: RenewingSession::new(session, server),
            server,
            hung: Vec::new(),
            findings: Vec::new(),
            spare_sessions: Vec::new(),
            awaits_last_round: false,
            listed: Vec::new(),
            repeatable_call: None,
            sample: None,
            unproven: Vec::new(),
        }
    }

    pub fn is_modern(&self) -> bool {
        self.session.revision().is_modern()
    }

    /// The level of a rule that 2026-07-28 made a MUST.
    pub fn must_since_modern(&self) -> Level {
        if self.is_modern() {
            Level::Error
        } else {
            Level::Warning
        }
    }

    pub fn has_found(&self) -> bool {
        !self.findings.is_empty()
    }

    /// Keeps an irregular message from a server that did not survive the first one.
    pub fn spare_a_fragile_server(&self) -> Probed {
        match self.server.discovery.borrow().downfall() {
            Some(_) => skip("the server does not survive a message that it does not know"),
            None => Ok(()),
        }
    }

    /// Whether a second session or subscription was turned away as "busy" by a server that serves
    /// other requests. It may allow one at a time, and then no wait can help.
    pub async fn is_past_a_limit(&mut self, failure: &Failure) -> bool {
        if failure.cause != Cause::Busy {
            return false;
        }
        let reply = self.session.request(self.harmless().probe()).await;
        reply.is_ok_and(|reply| !reply.message.is_null())
    }

    /// One hang is paid for once.
    pub fn unless_it_hung(&self, name: &str) -> Result<(), Failure> {
        for failure in &self.hung {
            if failure
                .hang
                .as_ref()
                .is_some_and(|hang| hang.request == name)
            {
                return Err(failure.as_consequence());
            }
        }
        Ok(())
    }

    /// The reply that a request is owed. Silence is an error, and ends the probe.
    pub async fn ask(&mut self, what: &str, request: Request) -> Result<Reply, Stop> {
        self.unless_it_hung(&request.name())?;
        let reply = self.session.ask(request.clone()).await?;
        if reply.is_silence() {
            self.report(Level::Error, what, &reply, "a reply");
            // The case's advice is on the changed header, which need not be the cause.
            if !request.headers.is_empty() && reply.oddity_note.is_empty() {
                let finding = self.findings.pop();
                self.findings
                    .extend(finding.map(|finding| finding.fix(ANSWER_ALL)));
            }
            return Err(Stop::Silence);
        }
        if self.awaits_last_round {
            return self.last_round(request, reply).await;
        }
        Ok(reply)
    }

    /// The reply once the server needs no more from its client, as far as a probe can give that.
    async fn last_round(&mut self, request: Request, mut reply: Reply) -> Result<Reply, Stop> {
        let reason = format!("{} needs something of the client first", request.name());
        let unseen = Stop::Skip(Skip::because(SkipCause::NoResponse, reason));
        if reply.request_for_input().is_some() {
            reply = match self.session.request(request).await {
                Err(failure) if failure.cause == Cause::Refused => return Err(unseen),
                other => other?,
            };
        }
        if reply.code() == Some(MISSING_CAPABILITY) {
            return Err(unseen);
        }
        Ok(reply)
    }

    /// The reply to a method that the server does not declare. If it answers no method that it
    /// does not have, that is for the case on unknown methods.
    pub async fn ask_for_undeclared(&mut self, request: Request) -> Result<Reply, Stop> {
        let name = request.name();
        let reply = self.session.ask(request).await?;
        if reply.is_silence() {
            let unknown = self.session.request(unknown_method().probe()).await?;
            if unknown.error().is_some() {
                self.report_silence(&format!("A request for the undeclared {name}"), &reply);
                return Err(Stop::Silence);
            }
        }
        if reply.is_silence() || reply.is_breakdown() {
            return untested(format!("{name} got {}", reply.describe()));
        }
        Ok(reply)
    }

    /// The reply to something that no client may send. The loss of the server ends the probe, and is
    /// only a warning.
    pub async fn reply_to_malformed(
        &mut self,
        what: &str,
        request: Request,
    ) -> Result<Reply, Stop> {
        let failure = match self.session.request(request).await {
            Err(failure)
                if matches!(
                    failure.cause,
                    Cause::Crash | Cause::Timeout | Cause::Transport
                ) =>
            {
                self.server.explain(failure).await
            }
            other => return Ok(other?),
        };
        let lost = match failure.cause {
            Cause::Transport => "broke the connection",
            Cause::Timeout => "left a request unanswered",
            _ => "brought the server down",
        };
        let why = format!("{what} {lost}: {}", failure.message);
        self.findings
            .push(Finding::warning(why).detail("stderr", &failure.stderr));
        Err(Stop::Silence)
    }

    pub async fn pages(&mut self, method: &str, key: &str) -> Result<Vec<Json>, Failure> {
        self.unless_it_hung(&format!("`{method}`"))?;
        self.session.list(method, key).await
    }

    pub fn report(&mut self, level: Level, what: &str, reply: &Reply, due: &str) {
        let why = if reply.message.is_null() && reply.http.is_none() {
            format!("{what} got no reply, although later requests did")
        } else {
            format!("{what} did not get {due}, but {}", reply.describe())
        };
        let mut finding = Finding::new(level, why);
        // A reply that cannot be read says nothing about the rule of this case.
        if !reply.oddity_note.is_empty() {
            finding.evidence.has_sign_of_life = true;
            if level == Level::Error {
                finding.severity = Severity::NoReply;
            }
        }
        self.findings.push(finding);
    }

    /// For a probe that would pass, although it has gone on past a request with no reply.
    pub fn report_passed_over_silence(&mut self) {
        if let Some((name, reply)) = self.session.lone_silence()
            && !self.has_found()
        {
            self.report_silence(&format!("A request for {name}"), &reply);
        }
    }

    /// Silence on a valid request fails, whatever the case's level and advice.
    pub fn report_silence(&mut self, what: &str, reply: &Reply) {
        self.report(Level::Error, what, reply, "a reply");
        self.insist_on_last_finding();
        if reply.oddity_note.is_empty() {
            let finding = self.findings.pop();
            self.findings
                .extend(finding.map(|finding| finding.fix(ANSWER_ALL)));
        }
    }

    /// A refusal may only warn. Silence on a valid request fails, whatever the case's level.
    pub fn insist_on_last_finding(&mut self) {
        if let Some(silence) = self.findings.last_mut() {
            silence.severity = Severity::NoReply;
            // The server has answered a later request, or this one with a status.
            silence.evidence.has_sign_of_life = true;
        }
    }

    pub async fn expect_result(&mut self, what: &str, request: Request, level: Level) -> Probed {
        let reply = self.ask(what, request).await;
        if let (Err(Stop::Silence), Level::Warning) = (&reply, level) {
            self.insist_on_last_finding();
        }
        let reply = reply?;
        if reply.result().is_none() {
            self.report(level, what, &reply, "a result");
        }
        Ok(())
    }

    /// Judges a reply that should be the error `code`. A breakdown is an error whatever the level.
    pub fn judge_refusal(&mut self, what: &str, reply: &Reply, code: i64, level: Level) {
        if reply.code() == Some(code) {
            return;
        }
        let level = if reply.is_breakdown() {
            Level::Error
        } else {
            level
        };
        self.report(level, what, reply, &format!("the error {code}"));
        // The specification lets a gateway refuse such headers with a bare status.
        let is_bare =
            reply.message.is_null() && reply.status().is_some_and(|status| status / 100 == 4);
        if code == HEADER_MISMATCH && is_bare {
            self.add_note("If a gateway gave this status, test the server behind it.");
        }
    }

    /// To the last finding.
    pub fn add_note(&mut self, note: &str) {
        let finding = self.findings.pop();
        self.findings
            .extend(finding.map(|finding| finding.detail("note", note)));
    }

    /// Expects the error `code` for each form, up to the first that gets something else.
    /// The first form must be of a method that the server has. It may lack those of the others.
    pub async fn expect_refusals(&mut self, forms: Vec<Form>, code: i64, level: Level) -> Probed {
        for (index, Form { what, request }) in forms.into_iter().enumerate() {
            let reply = self.ask(&what, request).await?;
            let lacks_the_method = index > 0 && reply.code() == Some(METHOD_NOT_FOUND);
            if reply.code() != Some(code) && !lacks_the_method {
                self.judge_refusal(&what, &reply, code, level);
                break;
            }
        }
        Ok(())
    }
}
