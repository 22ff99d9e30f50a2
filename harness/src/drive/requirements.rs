//! Whether a case can run on this server, and applies to it.

use super::context::Context;
use crate::base::text;
use crate::case::{Action, Body, Case, Step, Wanted};
use crate::judge::shape;
use crate::model::catalog::Listing;
use crate::model::finding::Finding;
use crate::model::outcome::{Outcome, Skip, SkipCause};
use crate::model::transport::Transport;
use crate::schema::generate;
use wildmatch::WildMatch;

/// The error is the outcome of a case that is not to be run.
pub(crate) async fn check_requirements(
    context: &mut Context<'_>,
    case: &Case,
) -> Result<(), Outcome> {
    if context.scene.is_none() && (case.scenario.is_some() || case.sent_check().is_some()) {
        return Err(Outcome::skip("only for `mcp-conform client` and `proxy`"));
    }
    check_server(context, case)?;
    check_environment(context, case)?;
    if context.link.server().is_some() && context.link.latest().is_none() {
        context.link.session().await?;
    }
    // That of a scenario is the upstream's, and has been checked.
    if context.scene.is_none() {
        check_transport(context, case)?;
    }
    check_capabilities(context, case)?;
    check_tools(context, case).await?;
    check_watched_tool(context, case)
}

/// For a case whose call got the wrong reply. Only then do its captures have their values.
pub(super) async fn skip_for_forbidden_call(
    context: &mut Context<'_>,
    case: &Case,
    findings: &[Finding],
) -> Option<Outcome> {
    if !case.requires.has_valid_calls {
        return None;
    }
    let refusal = findings.first()?;
    let listing = context.link.listing().await.ok()?;
    let is_refused = |step: &&Step| {
        refusal.location.place == Some(context.file.document.place(&step.at).to_string())
    };
    case.steps().filter(is_refused).find_map(|step| {
        let Action::Call { tool, arguments } = &step.action else {
            return None;
        };
        let name = context.variables.expand_text(tool).ok()?;
        let arguments = context.variables.expand(arguments).ok()?;
        let is_forbidden = step.wanted == Wanted::Success
            && generate::forbids(&listing.find(&name)?["inputSchema"], &arguments);
        is_forbidden.then(|| Outcome::skip(format!("the schema of `{name}` forbids its call")))
    })
}

fn check_server(context: &Context<'_>, case: &Case) -> Result<(), Outcome> {
    let has_file_steps = !context.file.setup.is_empty() || !context.file.cleanup.is_empty();
    let needs_server =
        case.needs_server() || has_file_steps || !case.requires.transports.is_empty();
    if needs_server && context.link.server().is_none() {
        return Err(Outcome::skip("needs a server"));
    }
    Ok(())
}

fn check_environment(context: &Context<'_>, case: &Case) -> Result<(), Outcome> {
    for name in &case.requires.env {
        if context
            .variables
            .env(name)
            .is_none_or(|value| value.is_empty())
        {
            return Err(Outcome::skip(format!(
                "the environment variable {name} is not set"
            )));
        }
    }
    Ok(())
}

fn check_transport(context: &Context<'_>, case: &Case) -> Result<(), Outcome> {
    let allowed = &case.requires.transports;
    match context.link.transport() {
        Some(used) if !allowed.is_empty() && !allowed.contains(&used) => {
            let names: Vec<_> = allowed.iter().map(|transport| transport.as_str()).collect();
            let cause = if used == Transport::Stdio {
                SkipCause::NoHttp
            } else {
                SkipCause::Other
            };
            Err(Skip::because(cause, format!("only over {}", names.join(" or "))).into())
        }
        _ => Ok(()),
    }
}

fn check_capabilities(context: &Context<'_>, case: &Case) -> Result<(), Outcome> {
    let mut needed: Vec<&str> = case
        .requires
        .capabilities
        .iter()
        .map(String::as_str)
        .collect();
    if case.about.builtin && matches!(case.body, Body::Shape(_)) {
        needed.push("tools");
    }
    match needed
        .into_iter()
        .find(|capability| !context.link.declares(capability))
    {
        Some(lacking) => Err(Outcome::skip(format!(
            "the server does not declare `{lacking}`"
        ))),
        None => Ok(()),
    }
}

async fn check_tools(context: &mut Context<'_>, case: &Case) -> Result<(), Outcome> {
    let mut missing = Vec::new();
    for glob in &case.requires.tools {
        let glob = context
            .variables
            .expand_text(glob)
            .map_err(Finding::unjudged)?;
        let listing = context.link.needed_listing().await?;
        if !lists(&listing, &glob) {
            missing.push(format!("`{glob}`"));
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    Err(Outcome::skip(format!(
        "the server does not list {}",
        text::list(missing, 5)
    )))
}

/// A rule on results that names no listed tool would wait for a call that never comes.
fn check_watched_tool(context: &Context<'_>, case: &Case) -> Result<(), Outcome> {
    if case.watches()
        && let Body::Shape(shape) = &case.body
        && let Some(glob) = &shape.tool
        && let Ok(glob) = context.variables.expand_text(glob)
        && let Some(listing) = context.link.last_listing()
        && !lists(&listing, &glob)
    {
        return Err(Finding::error(shape::no_tool_matches(&glob, &listing)).into());
    }
    Ok(())
}

fn lists(listing: &Listing, glob: &str) -> bool {
    let matcher = WildMatch::new(glob);
    listing.catalog.names().any(|name| matcher.matches(name))
}
