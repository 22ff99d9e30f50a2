//! Drift while running: whether the tool list holds still, and whether its changes are announced.
//!
//! A list may always change over time. So a difference fails only once it is shown to follow
//! the request or the connection, and that further work is done only after a difference was seen.

use super::link::{ChangeAfterCall, Link};
use crate::base::json::json;
use crate::base::text;
use crate::case::check::ListCheck;
use crate::judge::drift::{self, Verdict};
use crate::model::catalog::Listing;
use crate::model::finding::{Finding, Level};
use crate::model::outcome::{Outcome, Skip, SkipCause};
use crate::model::transport::Transport;
use crate::talk::session::Failure;
use std::sync::Arc;
use std::time::Duration;

const NOTIFICATION: &str = "notifications/tools/list_changed";
/// How long a server is left alone, to see whether its list changes with no call.
const LONGEST_CONTROL: Duration = Duration::from_secs(10);
/// Work in the background takes another time at each start.
const CONTROL_MARGIN: Duration = Duration::from_secs(1);

pub(super) async fn run(link: &mut Link, check: ListCheck) -> Result<Outcome, Failure> {
    match check {
        ListCheck::Stable => list_stable(link).await,
        ListCheck::OrderStable => order_stable(link).await,
        ListCheck::SameOnConnections => same_on_connections(link).await,
        ListCheck::ChangesAnnounced => changes_announced(link).await,
        ListCheck::UnmovedByCalls => unmoved_by_calls(link).await,
    }
}

/// In 2026-07-28 a change is announced only to a subscriber, who must be there before it happens.
pub(crate) async fn subscribe_to_changes(link: &mut Link) {
    if link.declares("tools.listChanged")
        && let Ok(session) = link.session().await
    {
        let subscription = session.listen(json!({"toolsListChanged": true})).await;
        session.tools_mut().history.subscription = subscription.ok();
    }
}

/// For a check that found two lists to be as they should.
fn compared() -> Outcome {
    Outcome::passed(2, "tool list")
}

async fn anew(link: &mut Link) -> Result<Arc<Listing>, Failure> {
    link.session().await?.list_tools().await
}

/// The message gains the first few differences, as in "(roll_die: the tool is new)".
fn changed(level: Level, message: &str, old: &Listing, new: &Listing) -> Outcome {
    let mut differences = Vec::new();
    for tool in drift::compare(old.tools(), new.tools()).tools {
        if tool.verdict() != Verdict::Unchanged
            && let Some(change) = tool.changes.first()
        {
            differences.push(format!("{}: {}", tool.tool, change.message));
        }
    }
    let message = format!("{message} ({})", text::list(differences, 3));
    Finding::new(level, message).place("tools/list").into()
}

async fn list_stable(link: &mut Link) -> Result<Outcome, Failure> {
    let first = link.needed_listing().await?;
    let second = anew(link).await?;
    if first.has_same_tools(&second) {
        return Ok(compared());
    }
    let third = anew(link).await?;
    if !second.has_same_tools(&third) {
        let level = if link.revision.is_modern() {
            Level::Error
        } else {
            Level::Warning
        };
        let message = "the tool list changes each time it is asked for";
        return Ok(changed(level, message, &first, &second));
    }
    let changes = &link.session().await?.tools().history.changes;
    if changes.last().is_some_and(|change| change.announced) {
        return Ok(compared());
    }
    let message = "the tool list changed from one listing to the next, with no notification";
    Ok(changed(Level::Warning, message, &first, &second))
}

/// A skip that the summary names.
fn untested(reason: &str) -> Outcome {
    Skip::because(SkipCause::NoResponse, reason).into()
}

async fn order_stable(link: &mut Link) -> Result<Outcome, Failure> {
    let first = link.needed_listing().await?;
    let second = anew(link).await?;
    let before: Vec<&str> = first.catalog.names().collect();
    let after: Vec<&str> = second.catalog.names().collect();
    if before.len() != after.len() || before.iter().any(|name| second.find(name).is_none()) {
        return Ok(Outcome::skip(
            "the set of tools changed between the two requests",
        ));
    }
    let Some(moved) = (0..before.len()).find(|index| before[*index] != after[*index]) else {
        return Ok(compared());
    };
    let message = format!(
        "the same tools came in another order: number {} was {} and is now {}",
        moved + 1,
        before[moved],
        after[moved]
    );
    Ok(Finding::warning(message).place("tools/list").into())
}

async fn same_on_connections(link: &mut Link) -> Result<Outcome, Failure> {
    link.needed_listing().await?;
    let [one, other] = on_two_connections(link).await?;
    if one.has_same_tools(&other) {
        return Ok(if follows_from_the_first(link, &one) {
            compared()
        } else {
            untested("the first connection had another list, and no change was announced")
        });
    }
    let [third, fourth] = on_two_connections(link).await?;
    if third.has_same_tools(&fourth) {
        return Ok(untested(
            "the list changed once while it was being compared",
        ));
    }
    let message = "two connections get different tool lists";
    Ok(changed(Level::Error, message, &one, &other))
}

/// Two later connections may agree with each other, and not with the one that was there first.
fn follows_from_the_first(link: &Link, listing: &Listing) -> bool {
    let changes = link.latest().map(|one| &one.tools().history.changes[..]);
    let changes = changes.unwrap_or_default();
    matches!(&link.first_listing, Some(Ok(first)) if first.has_same_tools(listing))
        || !changes.is_empty() && changes.iter().all(|change| change.announced)
}

/// Over HTTP both lists are fetched at once, so that time cannot part them. Over stdio it takes two processes.
async fn on_two_connections(link: &mut Link) -> Result<[Arc<Listing>; 2], Failure> {
    let server = link.server().cloned();
    let Some(server) = server.filter(|_| link.transport() != Some(Transport::Stdio)) else {
        link.close().await;
        let first = anew(link).await?;
        link.close().await;
        return Ok([first, anew(link).await?]);
    };
    let session = link.session().await?;
    let mut apart = server.connect_apart(session.revision()).await?;
    let (one, other) = tokio::join!(session.list_tools(), apart.list_tools());
    apart.close().await;
    Ok([one?, other?])
}

async fn changes_announced(link: &mut Link) -> Result<Outcome, Failure> {
    if let Some(Err(failure)) = &link.first_listing {
        return Err(failure.as_consequence());
    }
    anew(link).await?;
    let session = link.session().await?;
    let patience = session.timeout();
    let subscription = session.tools_mut().history.subscription.take();
    let listens = !session.revision().is_modern() || subscription.is_some();
    let had_outage = session.outage().is_some();
    let last_change = session.tools().history.changes.last();
    if listens && last_change.is_some_and(|change| !change.announced) {
        session.forget_notifications();
        session.notification(NOTIFICATION, patience).await?;
    }
    if let Some(ticket) = subscription {
        session.cancel(ticket).await?;
    }
    let changes = &session.tools().history.changes;
    if changes.is_empty() {
        return Ok(Outcome::skip("the tool list did not change during the run"));
    }
    let Some(silent) = changes.iter().find(|change| !change.announced) else {
        return Ok(compared());
    };
    if !listens {
        return Ok(untested(
            "the list changed on a connection that had no subscription",
        ));
    }
    if had_outage || session.outage().is_some() {
        return Ok(untested(
            "the stream for notifications was not open throughout",
        ));
    }
    let mut message = format!(
        "the server declares `listChanged` and its tool list changed, but no `{NOTIFICATION}` came"
    );
    if subscription.is_some() {
        message += " on the `subscriptions/listen` stream";
    }
    Ok(changed(Level::Warning, &message, &silent.old, &silent.new))
}

async fn unmoved_by_calls(link: &mut Link) -> Result<Outcome, Failure> {
    let has_called_here = link
        .latest()
        .is_some_and(|session| session.tools().history.has_called);
    if has_called_here && (link.is_open() || link.last_listing().is_none()) {
        link.needed_listing().await?;
    }
    link.note_lists();
    if !link.seen_lists.borrow().has_called {
        return Ok(Outcome::skip("no tool was called"));
    }
    let Some(seen) = link.seen_lists.borrow_mut().take_change_after_call() else {
        return Ok(compared());
    };
    let change = &seen.change;
    let tool = change.called.as_deref().unwrap_or_default();
    let what = format!("the tool list changed after calls, the last of them to {tool}");
    if link.transport() != Some(Transport::Stdio) || change.age > LONGEST_CONTROL {
        let message = format!("{what}; no request may change it, though time may");
        return Ok(changed(Level::Warning, &message, &change.old, &change.new));
    }
    match with_no_call(link, &seen).await? {
        OwnChange::Same => return Ok(compared()),
        OwnChange::Other => return Ok(untested("the tool list also changes with no call")),
        OwnChange::None => {}
    }
    let message =
        format!("{what}, and does not change so without them and the requests between them");
    Ok(changed(Level::Error, &message, &change.old, &change.new))
}

/// What the list of a new process does by itself.
enum OwnChange {
    Same,
    /// As that of a clock or a counter, which never gives the same list twice.
    Other,
    None,
}

/// Watches a new process until it is well past the age of the `change`.
async fn with_no_call(link: &mut Link, seen: &ChangeAfterCall) -> Result<OwnChange, Failure> {
    let change = &seen.change;
    link.close().await;
    let session = link.session().await?;
    let first = session.list_tools().await?;
    let mut control = if seen.is_old_assumed && !first.has_same_tools(&change.old) {
        OwnChange::Other
    } else {
        OwnChange::None
    };
    for age in [change.age, change.age * 2 + CONTROL_MARGIN] {
        let left = age.saturating_sub(session.tools().history.age());
        session.idle(left).await?;
        let later = session.list_tools().await?;
        if later.has_same_tools(&change.new) {
            return Ok(OwnChange::Same);
        }
        if !later.has_same_tools(&first) {
            control = OwnChange::Other;
        }
    }
    Ok(control)
}
