//! Drift while running: whether the tool list holds still, and whether its changes are announced.
//!
//! A list may always change over time. So a difference fails only once it is shown to follow
//! the request or the connection, and that further work is done only after a difference was seen.

use super::{Context, Link};
use crate::base::json::{Json, json};
use crate::base::text;
use crate::case::check::{Check, ListCheck, ProbeCheck};
use crate::case::{Body, Case};
use crate::judge::drift;
use crate::judge::drift::Verdict;
use crate::model::catalog::Listing;
use crate::model::finding::{Finding, Level};
use crate::model::outcome::Outcome;
use crate::model::transport::Transport;
use crate::talk::session::{EXIT_PATIENCE, Failure, ListChange, Request};
use std::sync::Arc;
use std::time::Duration;

const ANNOUNCED: Check = Check::Probe(ProbeCheck::List(ListCheck::ChangesAnnounced));
const NOTIFICATION: &str = "notifications/tools/list_changed";
/// SDKs hold the notification back for a moment, to merge several changes.
const GRACE: Duration = Duration::from_secs(1);
/// How long a server is left alone, to see whether its list changes with no call.
const LONGEST_CONTROL: Duration = Duration::from_secs(10);

pub(super) async fn run(context: &mut Context<'_>, check: ListCheck) -> Result<Outcome, Failure> {
    match check {
        ListCheck::Stable => list_stable(context).await,
        ListCheck::OrderStable => order_stable(context).await,
        ListCheck::SameOnConnections => same_on_connections(context).await,
        ListCheck::ChangesAnnounced => changes_announced(context).await,
        ListCheck::UnmovedByCalls => unmoved_by_calls(context).await,
    }
}

/// In 2026-07-28 a change is announced only to a subscriber, who must be there before it happens.
pub(crate) async fn subscribe<'a>(link: &mut Link, mut due: impl Iterator<Item = &'a Case>) {
    if link.revision.is_modern()
        && link.declares("tools.listChanged")
        && due.any(|case| matches!(&case.body, Body::Check(named) if named.check == ANNOUNCED))
        && let Ok(session) = link.session().await
    {
        session.history.subscription = session.listen(json!({"toolsListChanged": true})).await.ok();
    }
}

/// A server that cannot list its tools is another case's finding.
async fn current(link: &mut Link) -> Result<Arc<Listing>, Failure> {
    link.listing()
        .await
        .map_err(|failure| failure.as_consequence())
}

async fn anew(link: &mut Link) -> Result<Arc<Listing>, Failure> {
    link.session().await?.list_tools().await
}

/// "roll_die: the tool is new", for the first few tools that differ.
fn difference(old: &[Json], new: &[Json]) -> String {
    let diff = drift::compare(old, new);
    let changed = diff
        .tools
        .iter()
        .filter(|tool| tool.verdict() != Verdict::Unchanged);
    text::list(
        changed
            .filter_map(|tool| Some(format!("{}: {}", tool.tool, tool.changes.first()?.message))),
        3,
    )
}

fn changed(level: Level, message: impl Into<String>, old: &[Json], new: &[Json]) -> Finding {
    Finding::new(
        level,
        format!("{} ({})", message.into(), difference(old, new)),
    )
    .place("tools/list")
}

async fn list_stable(context: &mut Context<'_>) -> Result<Outcome, Failure> {
    let link = &mut *context.link;
    let (first, second) = (current(link).await?, anew(link).await?);
    if first.has_same_tools(&second) {
        return Ok(Outcome::default());
    }
    let restless = !second.has_same_tools(&*anew(link).await?);
    let announced = link
        .session()
        .await?
        .history
        .changes
        .last()
        .is_some_and(|change| change.announced);
    let (level, message) = match restless {
        true if link.revision.is_modern() => (
            Level::Error,
            "the tool list changes each time it is asked for",
        ),
        true => (
            Level::Warning,
            "the tool list changes each time it is asked for",
        ),
        false if announced => return Ok(Outcome::default()),
        false => (
            Level::Warning,
            "the tool list changed between two requests in a row, with no notification",
        ),
    };
    Ok(changed(level, message, first.tools(), second.tools()).into())
}

async fn order_stable(context: &mut Context<'_>) -> Result<Outcome, Failure> {
    let (first, second) = (current(context.link).await?, anew(context.link).await?);
    let [before, after] =
        [&first, &second].map(|listing| listing.catalog.names().collect::<Vec<_>>());
    if before.len() != after.len() || before.iter().any(|name| second.find(name).is_none()) {
        return Ok(Outcome::skip(
            "the set of tools changed between the two requests",
        ));
    }
    let moved = before
        .iter()
        .zip(&after)
        .enumerate()
        .find(|(_, (before, after))| before != after);
    let finding = moved.map(|(index, (before, after))| {
        let message = format!(
            "the same tools came in another order: number {} was {before} and is now {after}",
            index + 1
        );
        Finding::warning(message).place("tools/list")
    });
    Ok(Vec::from_iter(finding).into())
}

async fn same_on_connections(context: &mut Context<'_>) -> Result<Outcome, Failure> {
    let link = &mut *context.link;
    current(link).await?;
    let [one, other] = on_two_connections(link).await?;
    if one.has_same_tools(&other) {
        return Ok(Outcome::default());
    }
    let [third, fourth] = on_two_connections(link).await?;
    Ok(match third.has_same_tools(&fourth) {
        true => Outcome::skip("the list changed once while it was being compared"),
        false => changed(
            Level::Error,
            "two connections get different tool lists",
            one.tools(),
            other.tools(),
        )
        .into(),
    })
}

/// Over HTTP, two requests at once travel on two connections. Over stdio it takes two processes.
async fn on_two_connections(link: &mut Link) -> Result<[Arc<Listing>; 2], Failure> {
    if link.transport() == Some(Transport::Stdio) {
        link.close(EXIT_PATIENCE).await;
        let first = anew(link).await?;
        link.close(EXIT_PATIENCE).await;
        return Ok([first, anew(link).await?]);
    }
    let (session, request) = (link.session().await?, Request::new("tools/list", None));
    let tickets = [session.send(&request)?, session.send(&request)?];
    let replies = [
        session.wait(tickets[0]).await?,
        session.wait(tickets[1]).await?,
    ];
    Ok(replies.map(|reply| {
        let tools = reply.message["result"]["tools"].items().to_vec();
        Arc::new(Listing::new(crate::model::catalog::Catalog {
            tools,
            ..Default::default()
        }))
    }))
}

async fn changes_announced(context: &mut Context<'_>) -> Result<Outcome, Failure> {
    if let Some(Err(failure)) = &context.link.first_listing {
        return Err(failure.as_consequence());
    }
    anew(context.link).await?;
    let session = context.link.session().await?;
    let subscription = session.history.subscription.take();
    let listens = !session.revision.is_modern() || subscription.is_some();
    if listens
        && session
            .history
            .changes
            .last()
            .is_some_and(|change| !change.announced)
    {
        session.notifications.clear();
        session
            .notification(Some(GRACE), |message| {
                message["method"].as_str() == Some(NOTIFICATION)
            })
            .await?;
    }
    if let Some(ticket) = subscription {
        session.cancel(ticket).await?;
    }
    let silent = session
        .history
        .changes
        .iter()
        .find(|change| !change.announced);
    Ok(match silent {
        _ if session.history.changes.is_empty() => {
            Outcome::skip("the tool list did not change during the run")
        }
        None => Outcome::default(),
        Some(_) if !listens => {
            Outcome::skip("the list changed on a connection that had no subscription")
        }
        Some(ListChange { old, new, .. }) => {
            let stream = if subscription.is_some() {
                " on the `subscriptions/listen` stream"
            } else {
                ""
            };
            let message = format!(
                "the server declares `listChanged` and its tool list changed, but no `{NOTIFICATION}` came{stream}"
            );
            changed(Level::Warning, message, old.tools(), new.tools()).into()
        }
    })
}

async fn unmoved_by_calls(context: &mut Context<'_>) -> Result<Outcome, Failure> {
    let link = &mut *context.link;
    if !link
        .latest()
        .is_some_and(|session| session.history.has_called)
    {
        return Ok(Outcome::skip("no tool was called"));
    }
    current(link).await?;
    let history = &link.session().await?.history;
    let Some((change, tool)) = history
        .changes
        .iter()
        .find_map(|change| Some((change.clone(), change.called.clone()?)))
    else {
        return Ok(Outcome::default());
    };
    let report = |level, message| {
        Outcome::from(changed(
            level,
            message,
            change.old.tools(),
            change.new.tools(),
        ))
    };
    let over_stdio = link.transport() == Some(Transport::Stdio);
    if !over_stdio || change.age > LONGEST_CONTROL {
        let message = format!(
            "the tool list changed after calls, the last of them to {tool}; no request may change it, though time may"
        );
        return Ok(report(Level::Warning, message));
    }
    // The control: a new process of the same age, to which no call is made.
    link.close(EXIT_PATIENCE).await;
    let session = link.session().await?;
    let aged = session.history.age();
    session.list_tools().await?;
    session
        .notification(Some(change.age.saturating_sub(aged)), |_| false)
        .await?;
    Ok(
        match session.list_tools().await?.has_same_tools(&change.new) {
            true => Outcome::default(),
            false => report(
                Level::Error,
                format!(
                    "the tool list changed after calls, the last of them to {tool}, and does not change so without them"
                ),
            ),
        },
    )
}
