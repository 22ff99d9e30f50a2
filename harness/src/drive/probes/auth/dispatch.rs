//! From the name of an `auth-` check to its code.

use super::metadata::Judged;
use super::protection::Guarded;
use super::{codes, redirects};
use crate::base::json::Json;
use crate::case::check::AuthCheck;
use crate::drive::Context;
use crate::drive::probes::dispatch::run_probe;
use crate::drive::probes::probe::{Probe, Probed, Stop};
use crate::model::outcome::{Outcome, Skip, SkipCause};
use crate::model::revision::Revision;
use crate::talk::session::Failure;
use crate::talk::wire::Endpoint;
use std::rc::Rc;

pub(in crate::drive) async fn run(
    context: &mut Context<'_>,
    check: AuthCheck,
    with: &Json,
) -> Result<Outcome, Failure> {
    let server = context.link.server().cloned();
    let Some((server, Endpoint::Http(endpoint))) =
        server.as_ref().map(|server| (server, &server.endpoint))
    else {
        return Ok(Skip::because(SkipCause::NoHttp, "only over http or sse").into());
    };
    if endpoint.sign_in.is_none() && endpoint.headers.is_empty() {
        return Ok(Skip::because(SkipCause::NoCredentials, "it needs --oauth or --header").into());
    }
    let protection = match server.protection.get() {
        Some(known) => known,
        None => {
            let mut found = None;
            let looking = async |probe: &mut Probe<'_>| {
                found = Some(probe.find_protection(endpoint).await?);
                Ok(())
            };
            let outcome = run_probe(context, looking).await?;
            let Some(found) = found else {
                return Ok(outcome);
            };
            server.protection.get_or_init(|| Rc::new(found))
        }
    };
    let revision = context.link.revision;
    let is_reusable = is_reusable(check, revision);
    let name: &'static str = check.into();
    if is_reusable && let Some(findings) = protection.findings.borrow().get(name) {
        return Ok(Outcome::judged(findings.clone(), 1, "answer"));
    }
    // An earlier probe may have ended the process behind the address.
    server.start_http(endpoint).await?;
    let guarded = Guarded::new(endpoint, protection, revision).await;
    let interrupt = &server.options.interrupt;
    let judged = tokio::select! {
        judged = judge_without_session(&guarded, check, with) => judged,
        () = interrupt.wait() => return Err(Failure::interrupted()),
    };
    match judged {
        Some(Ok(findings)) => {
            if is_reusable {
                let mut known = protection.findings.borrow_mut();
                known.insert(name, findings.clone());
            }
            Ok(Outcome::judged(findings, 1, "answer"))
        }
        Some(Err(Stop::Skip(skip))) => Ok(skip.into()),
        Some(Err(Stop::Failed(failure))) => Err(failure),
        Some(Err(Stop::Silence)) | None => {
            run_probe(context, async |probe| {
                tokio::select! {
                    probed = probe_session(probe, &guarded, check) => probed,
                    () = interrupt.wait() => Err(Failure::interrupted().into()),
                }
            })
            .await
        }
    }
}

/// Whether what the check finds holds for other revisions too. An authorization server knows nothing
/// of them, and may limit how many codes and tokens it gives out.
fn is_reusable(check: AuthCheck, revision: Revision) -> bool {
    match check {
        AuthCheck::Pkce
        | AuthCheck::CodeReuse
        | AuthCheck::UnregisteredRedirect
        | AuthCheck::HttpsRedirect => true,
        AuthCheck::RefreshRotation => revision >= Revision::V2025_06_18,
        _ => false,
    }
}

/// None for a check that sends MCP requests.
async fn judge_without_session(
    guarded: &Guarded<'_>,
    check: AuthCheck,
    with: &Json,
) -> Option<Judged> {
    let judging = async {
        Ok(Some(match check {
            AuthCheck::Challenge => guarded.challenge()?,
            AuthCheck::ResourceMetadata => guarded.resource_metadata()?,
            AuthCheck::Resource => guarded.resource()?,
            AuthCheck::ServerMetadata => guarded.server_metadata().await?,
            AuthCheck::Issuer => guarded.issuer()?,
            AuthCheck::HttpsEndpoints => guarded.https_endpoints()?,
            AuthCheck::Documents => guarded.documents(with)?,
            AuthCheck::Pkce => codes::pkce(guarded.trial()?).await?,
            AuthCheck::CodeReuse => codes::code_reuse(guarded.trial()?).await?,
            AuthCheck::RefreshRotation => {
                codes::refresh_rotation(guarded.trial()?, guarded.revision).await?
            }
            AuthCheck::TokenLifetime => codes::token_lifetime(guarded.trial()?)?,
            AuthCheck::UnregisteredRedirect => {
                redirects::unregistered_redirect(guarded.trial()?).await?
            }
            AuthCheck::HttpsRedirect => redirects::https_redirect(guarded.trial()?).await?,
            AuthCheck::IssParameter => {
                guarded.server_documents()?;
                redirects::iss_parameter(guarded.trial()?).await?
            }
            AuthCheck::NoToken
            | AuthCheck::SessionWithoutToken
            | AuthCheck::MadeUpToken
            | AuthCheck::MalformedToken
            | AuthCheck::ExpiredToken
            | AuthCheck::Audience
            | AuthCheck::TokenInQuery
            | AuthCheck::InsufficientScope => return Ok(None),
        }))
    };
    judging.await.transpose()
}

async fn probe_session(probe: &mut Probe<'_>, guarded: &Guarded<'_>, check: AuthCheck) -> Probed {
    match check {
        AuthCheck::NoToken => probe.no_token(guarded).await,
        AuthCheck::SessionWithoutToken => probe.session_without_token(guarded).await,
        AuthCheck::MadeUpToken => probe.made_up_token(guarded).await,
        AuthCheck::MalformedToken => probe.malformed_token(guarded).await,
        AuthCheck::ExpiredToken => probe.expired_token(guarded).await,
        AuthCheck::Audience => probe.audience(guarded).await,
        AuthCheck::TokenInQuery => probe.token_in_query(guarded).await,
        AuthCheck::InsufficientScope => probe.insufficient_scope(guarded).await,
        // These were judged without a session.
        _ => Ok(()),
    }
}
