//! The specification's rules that take a conversation to test, where steps cannot say them.
//!
//! No probe calls a listed tool. All of them share one connection, so each leaves it as it was found.

mod features;
mod http;
mod lifecycle;
#[cfg(test)]
mod requirements;
mod rpc;

use crate::base::json::Json;
use crate::case::check::ProtocolCheck;
use crate::drive::Context;
use crate::model::finding::Severity;
use crate::model::finding::{Finding, Level};
use crate::model::outcome;
use crate::talk::session::VERSION_KEY;
use crate::talk::session::{Cause, Failure, Reply, Request, Server, Session};
use std::time::Duration;

/// A name that no server has for a tool, prompt, resource or method.
const UNKNOWN: &str = "mcp-conform-no-such-name";
const UNKNOWN_VERSION: &str = "1999-01-01";
const BOTH_ERAS: &str = "the server also speaks a revision with a handshake";
const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;

/// What a server gets to find out that it does not have something.
const TIME_TO_LOOK_UP: Duration = Duration::from_secs(3);

pub(super) async fn run(
    context: &mut Context<'_>,
    check: ProtocolCheck,
) -> Result<outcome::Outcome, Failure> {
    use ProtocolCheck::{
        InitializeRefusal, MalformedInput, Shutdown, ToolsList, VersionNegotiation,
    };
    if check == ToolsList {
        return tools_list(context).await;
    }
    // The server is not started again for one of these.
    if matches!(
        check,
        InitializeRefusal | VersionNegotiation | MalformedInput | Shutdown
    ) && !context.link.is_open()
    {
        return Ok(outcome::Outcome::skip(
            "the connection did not last until this case",
        ));
    }
    let Some(server) = context.link.server().cloned() else {
        return Ok(outcome::Outcome::skip("needs a server"));
    };
    let hung = context.link.hung_probes().to_vec();
    let session = context.link.session().await?;
    let observed_before = session.observations();
    let mut probe = Probe {
        session,
        server: &server,
        hung,
        findings: Vec::new(),
    };
    let ending = match check {
        ProtocolCheck::Ping => probe.ping().await,
        ProtocolCheck::UnknownMethod => probe.unknown_method().await,
        ProtocolCheck::RequestIds => probe.request_ids().await,
        ProtocolCheck::UnknownNotification => probe.unknown_notification().await,
        ProtocolCheck::StrayCancellation => probe.stray_cancellation().await,
        ProtocolCheck::Batches => probe.batches().await,
        ProtocolCheck::UnsupportedVersion => probe.unsupported_version().await,
        ProtocolCheck::RequestMeta => probe.request_meta().await,
        ProtocolCheck::InitializeRefusal => probe.initialize_refusal().await,
        ProtocolCheck::UnknownTool => probe.unknown_tool().await,
        ProtocolCheck::UndeclaredFeatures => probe.undeclared_features().await,
        ProtocolCheck::InvalidCursor => probe.invalid_cursor().await,
        ProtocolCheck::StableLists => probe.stable_lists().await,
        ProtocolCheck::Resources => probe.resources().await,
        ProtocolCheck::UnknownResource => probe.unknown_resource().await,
        ProtocolCheck::ResourceSubscription => probe.resource_subscription().await,
        ProtocolCheck::Prompts => probe.prompts().await,
        ProtocolCheck::PromptErrors => probe.prompt_errors().await,
        ProtocolCheck::Completion => probe.completion().await,
        ProtocolCheck::CompletionErrors => probe.completion_errors().await,
        ProtocolCheck::LogLevels => probe.log_levels().await,
        ProtocolCheck::Listen => probe.listen().await,
        ProtocolCheck::HttpOrigin => probe.http_origin().await,
        ProtocolCheck::HttpSessionRequired => probe.http_session_required().await,
        ProtocolCheck::HttpSessionEnd => probe.http_session_end().await,
        ProtocolCheck::HttpVersionHeader => probe.http_version_header().await,
        ProtocolCheck::HttpRequestHeaders => probe.http_request_headers().await,
        ProtocolCheck::HttpEncodedName => probe.http_encoded_name().await,
        ProtocolCheck::HttpOldTraffic => probe.http_old_traffic().await,
        ProtocolCheck::VersionNegotiation => probe.version_negotiation().await,
        ProtocolCheck::MalformedInput => probe.malformed_input().await,
        ProtocolCheck::Shutdown => probe.shutdown().await,
        ProtocolCheck::ToolsList => Ok(()),
    };
    let observed = probe.session.observations() - observed_before;
    let mut findings = probe.findings;
    match ending {
        Err(Stop::Skip(reason)) if findings.is_empty() => {
            return Ok(outcome::Outcome::skip(reason));
        }
        Err(Stop::Failed(failure)) => {
            findings.push(context.link.note_probe_failure(failure).await.finding())
        }
        Ok(()) | Err(Stop::Skip(_)) => {}
    }
    Ok(outcome::Outcome::judged(findings, observed, "reply"))
}

/// Every run starts by fetching the list, so this only reports how that went.
async fn tools_list(context: &mut Context<'_>) -> Result<outcome::Outcome, Failure> {
    let failure = context.link.first_listing.clone().and_then(Result::err);
    let finding = |failure: Failure| {
        failure
            .finding()
            .severity(if failure.cause == Cause::Interrupted {
                Severity::Unjudged
            } else {
                Severity::NoReply
            })
    };
    let lists = context.link.first_listing.iter().count();
    Ok(outcome::Outcome::judged(
        Vec::from_iter(failure.map(finding)),
        lists,
        "tool list",
    ))
}

/// Why a probe ended early.
enum Stop {
    Skip(String),
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

type Outcome = Result<(), Stop>;

fn skip<T>(reason: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Skip(reason.into()))
}

struct Probe<'a> {
    session: &'a mut Session,
    server: &'a Server,
    /// What is known of the requests that hung in earlier probes.
    hung: Vec<Failure>,
    findings: Vec<Finding>,
}

impl Probe<'_> {
    fn is_modern(&self) -> bool {
        self.session.revision().is_modern()
    }

    /// The level of a rule that 2026-07-28 made a MUST.
    fn must_since_modern(&self) -> Level {
        if self.is_modern() {
            Level::Error
        } else {
            Level::Warning
        }
    }

    /// Keeps an irregular message from a server that did not survive the first one.
    fn spare_a_fragile_server(&self) -> Outcome {
        match self.server.discovery.borrow().downfall() {
            Some(_) => skip("the server does not survive a message that it does not know"),
            None => Ok(()),
        }
    }

    /// Sends a request that a server might ignore, without waiting out the timeout if it does.
    async fn ask(&mut self, request: Request) -> Result<Reply, Failure> {
        self.session.ask(request).await
    }

    fn report(&mut self, level: Level, what: &str, reply: &Reply, due: &str) {
        let why = match reply.message.is_null() && reply.http.is_none() {
            true => format!("{what} got no reply, although later requests did"),
            false => format!("{what} did not get {due}, but {}", reply.describe()),
        };
        self.findings.push(Finding::new(level, why));
    }

    /// Asks for something that takes no work and is owed a result.
    async fn expect_result(&mut self, what: &str, request: Request, level: Level) -> Outcome {
        let reply = self.ask(request).await?;
        if reply.result().is_none() {
            self.report(level, what, &reply, "a result");
        }
        Ok(())
    }

    /// One hang is paid for once.
    fn unless_it_hung(&self, name: &str) -> Result<(), Failure> {
        self.hung
            .iter()
            .find(|hang| hang.hang.as_ref().is_some_and(|hang| hang.request == name))
            .map_or(Ok(()), |hang| Err(hang.as_consequence()))
    }

    async fn pages(&mut self, method: &str, key: &str) -> Result<Vec<Json>, Failure> {
        self.unless_it_hung(&format!("`{method}`"))?;
        self.session.list(method, key).await
    }

    /// Judges a reply that should be the error `code`. JSON-RPC requires some reply whatever the level.
    fn judge_refusal(&mut self, what: &str, reply: &Reply, code: i64, level: Level) {
        let is_silent = reply.message.is_null() && reply.status().is_none_or(|status| status < 400);
        if reply.code() != Some(code) {
            self.report(
                if is_silent { Level::Error } else { level },
                what,
                reply,
                &format!("the error {code}"),
            );
        }
    }

    /// Asks for something that is refused at once, before any back end is involved.
    async fn expect_refusal(
        &mut self,
        what: &str,
        request: Request,
        code: i64,
        level: Level,
    ) -> Outcome {
        let reply = self.ask(request).await?;
        self.judge_refusal(what, &reply, code, level);
        Ok(())
    }

    /// Asks for something that the server may have to look up before it refuses.
    async fn look_up(&mut self, request: Request) -> Result<Reply, Failure> {
        self.unless_it_hung(&request.name())?;
        let ticket = self.session.send(request.probe())?;
        self.session.wait_briefly(ticket, TIME_TO_LOOK_UP).await
    }
}
