//! From the name of a check to its probe, and from what the probe found to an outcome.

use super::first_request;
use super::guarded_call::FLAWED_CALL;
use super::probe::{Probe, Probed, Stop, untested};
use super::second_sessions::SessionLoss;
use super::versions::CALL_WITHOUT_META;
use crate::case::check::ProtocolCheck;
use crate::drive::Context;
use crate::model::finding::{Finding, Severity};
use crate::model::outcome::{Outcome, Skip, SkipCause};
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Failure};

/// The last probes of a run. The server is not started again for one of them.
const CLOSING: [ProtocolCheck; 4] = [
    ProtocolCheck::InitializeRefusal,
    ProtocolCheck::VersionNegotiation,
    ProtocolCheck::MalformedInput,
    ProtocolCheck::Shutdown,
];

/// These test whether a session survives something, so they cannot go on in a new one.
const IN_ONE_SESSION: [ProtocolCheck; 3] = [
    ProtocolCheck::UnknownNotification,
    ProtocolCheck::StrayCancellation,
    ProtocolCheck::HttpSecondSession,
];

const OF_UNKNOWN_NAMES: [ProtocolCheck; 3] = [
    ProtocolCheck::UnknownTool,
    ProtocolCheck::UnknownResource,
    ProtocolCheck::PromptErrors,
];

/// These try a flaw on every method.
const OF_GUARDS: [ProtocolCheck; 5] = [
    ProtocolCheck::HttpOrigin,
    ProtocolCheck::HttpSessionEnd,
    ProtocolCheck::HttpVersionHeader,
    ProtocolCheck::HttpRequestHeaders,
    ProtocolCheck::UnsupportedVersion,
];

/// These go beyond what every client does, so they are a part of exploring.
const ONLY_WITH_CALLS: [ProtocolCheck; 3] = [
    ProtocolCheck::GuardedCall,
    ProtocolCheck::RequestInPieces,
    ProtocolCheck::TemplateDecoding,
];

pub(in crate::drive) async fn run(
    context: &mut Context<'_>,
    check: ProtocolCheck,
) -> Result<Outcome, Failure> {
    if check == ProtocolCheck::ToolsList {
        return Ok(tools_list(context));
    }
    if check == ProtocolCheck::FirstRequest {
        return first_request::run(context).await;
    }
    if ONLY_WITH_CALLS.contains(&check) && context.settings.calls.is_empty() {
        return Ok(Skip::because(SkipCause::NoCalls, "it runs only with --call").into());
    }
    if check == ProtocolCheck::GuardedCall {
        return guarded_call(context).await;
    }
    if CLOSING.contains(&check) && !context.link.is_open() && !context.link.has_expired() {
        return Ok(Outcome::skip("the connection did not last until this case"));
    }
    run_probe(context, async |probe| {
        probe.session.renews = !IN_ONE_SESSION.contains(&check);
        probe.session.has_got_irregular_input |=
            CLOSING.contains(&check) && check != ProtocolCheck::Shutdown;
        probe.awaits_last_round = probe.is_modern() && OF_UNKNOWN_NAMES.contains(&check);
        if OF_GUARDS.contains(&check) {
            probe.listed = probe.listed_requests_if_given().await?;
            probe.listed.extend(probe.requests_with_arguments());
        }
        start(probe, check).await
    })
    .await
}

/// Gives `work` the session, and tidies up after it.
pub(super) async fn run_probe(
    context: &mut Context<'_>,
    work: impl AsyncFnOnce(&mut Probe<'_>) -> Probed,
) -> Result<Outcome, Failure> {
    let Some(server) = context.link.server().cloned() else {
        return Ok(Outcome::skip("needs a server"));
    };
    let hung = context.link.hung_probes().to_vec();
    let session = context.link.session().await?;
    let observed_before = session.observations();
    let mut probe = Probe::new(session, &server);
    probe.hung = hung;
    probe.repeatable_call = context.settings.call_to_repeat();
    let ending = work(&mut probe).await;
    let ending = after_loss_of_second_session(&mut probe, ending);
    if ending.is_ok() {
        probe.report_passed_over_silence();
    }
    let observed = probe.session.observations() - observed_before;
    let tidied = probe.end_spare_sessions().await;
    let renewals = probe.session.renewals;
    if let Some(sample) = probe.sample {
        context.settings.samples.note(sample);
    }
    for form in probe.unproven {
        context.settings.samples.note_unproven(form);
    }
    let mut findings = probe.findings;
    context.link.generation += renewals;
    // Ending a session is optional, so only the loss of the server counts there.
    if let Err(failure) = tidied
        && failure.cause == Cause::Transport
        && !context.link.is_open()
    {
        findings.push(context.link.note_probe_failure(failure).await.finding());
    }
    match ending {
        Err(Stop::Skip(skip)) if findings.is_empty() => {
            return Ok(skip.into());
        }
        Err(Stop::Failed(failure)) => {
            findings.push(context.link.note_probe_failure(failure).await.finding())
        }
        Ok(()) | Err(Stop::Skip(_) | Stop::Silence) => {}
    }
    Ok(Outcome::judged(findings, observed, "reply"))
}

/// Neither a pass nor the reason for a skip can be trusted if the probe's second session was gone.
fn after_loss_of_second_session(probe: &mut Probe<'_>, ending: Probed) -> Probed {
    let form = match probe.session.second_sessions.loss {
        None => return ending,
        Some(SessionLoss::Ended) => "what is tried in a second session, which the server ended",
        Some(SessionLoss::Refused) => {
            "what is tried in a second session, where a `ping` got HTTP 400"
        }
        Some(SessionLoss::EndedWithWrongStatus) => {
            let why = "A second session was served, and then a `ping` in it got HTTP 400";
            let fix = "Answer a session that the server has ended with HTTP 404.";
            probe.findings.push(Finding::error(why).fix(fix));
            return ending;
        }
    };
    match ending {
        Err(Stop::Skip(skip)) if skip.cause != SkipCause::NoResponse => untested(form),
        Ok(()) => {
            probe.unproven.push(form);
            ending
        }
        ending => ending,
    }
}

async fn start(probe: &mut Probe<'_>, check: ProtocolCheck) -> Probed {
    match check {
        ProtocolCheck::Ping => probe.ping().await,
        ProtocolCheck::UnknownMethod => probe.unknown_method().await,
        ProtocolCheck::RequestIds => probe.request_ids().await,
        ProtocolCheck::UnknownNotification => probe.unknown_notification().await,
        ProtocolCheck::StrayCancellation => probe.stray_cancellation().await,
        ProtocolCheck::Batches => probe.batches().await,
        ProtocolCheck::MalformedParams => probe.malformed_params().await,
        ProtocolCheck::OptionalMeta => probe.optional_meta().await,
        ProtocolCheck::HiddenRevision => probe.hidden_revision().await,
        ProtocolCheck::HttpResume => probe.http_resume().await,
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
        ProtocolCheck::TaskList => probe.task_list().await,
        ProtocolCheck::UnknownTask => probe.unknown_task().await,
        ProtocolCheck::EndedTask => probe.ended_task().await,
        ProtocolCheck::Listen => probe.listen().await,
        ProtocolCheck::HttpOrigin => probe.http_origin().await,
        ProtocolCheck::HttpSessionRequired => probe.http_session_required().await,
        ProtocolCheck::HttpSecondSession => probe.http_second_session().await,
        ProtocolCheck::HttpPreflight => probe.http_preflight().await,
        ProtocolCheck::HttpSessionEnd => probe.http_session_end().await,
        ProtocolCheck::HttpVersionHeader => probe.http_version_header().await,
        ProtocolCheck::HttpRequestHeaders => probe.http_request_headers().await,
        ProtocolCheck::HttpEncodedName => probe.http_encoded_name().await,
        ProtocolCheck::HttpOldTraffic => probe.http_old_traffic().await,
        ProtocolCheck::HttpMediaTypes => probe.http_media_types().await,
        ProtocolCheck::RequestInPieces => probe.request_in_pieces().await,
        ProtocolCheck::TemplateDecoding => probe.template_decoding().await,
        ProtocolCheck::VersionNegotiation => probe.version_negotiation().await,
        ProtocolCheck::MalformedInput => probe.malformed_input().await,
        ProtocolCheck::Shutdown => probe.shutdown().await,
        ProtocolCheck::ToolsList | ProtocolCheck::FirstRequest | ProtocolCheck::GuardedCall => {
            Ok(())
        }
    }
}

async fn guarded_call(context: &mut Context<'_>) -> Result<Outcome, Failure> {
    let settings = context.settings;
    let is_stdio = context.link.transport() == Some(Transport::Stdio);
    if is_stdio && !context.link.revision.is_modern() {
        return Ok(Outcome::skip(
            "a request has no guards over stdio in this revision",
        ));
    }
    let Some(call) = settings.call_to_repeat() else {
        settings.samples.note_unproven(FLAWED_CALL);
        return Ok(Outcome::skip(
            "it needs a tool that reads and has accepted a call, and no --max-calls",
        ));
    };
    run_probe(context, async |probe| {
        probe.guarded_call(call).await?;
        if probe.is_modern() {
            settings.samples.note_proven(CALL_WITHOUT_META);
        }
        Ok(())
    })
    .await
}

/// Every run starts by fetching the list, so this only reports how that went.
fn tools_list(context: &Context<'_>) -> Outcome {
    match &context.link.first_listing {
        None => Outcome::passed(0, "tool list"),
        Some(Ok(_)) => Outcome::passed(1, "tool list"),
        Some(Err(failure)) if failure.cause.is_blameless() || failure.cause == Cause::PastLimit => {
            failure.finding().into()
        }
        Some(Err(failure)) => failure.finding().severity(Severity::NoReply).into(),
    }
}
