//! The subscriptions of 2026-07-28: acknowledged first, and then only what was asked for.
//!
//! What comes after the client has cancelled one is not held against the server, since it may have
//! been on its way already.

use super::log::{FindingLog, LONGEST_QUOTE};
use super::requests::{Acknowledgement, Asked, ClientRequests};
use super::streams::MessageStream;
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;
use crate::talk::session::SUBSCRIPTION_ID;

const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";

/// A notification that something has changed.
pub(super) struct ChangeNotice {
    pub method: &'static str,
    /// The pointer to the capability that declares it.
    pub capability: &'static str,
    /// The key by which a subscription's filter asks for it.
    filter_key: &'static str,
}

static CHANGE_NOTICES: [ChangeNotice; 4] = [
    ChangeNotice {
        method: "notifications/tools/list_changed",
        capability: "/tools/listChanged",
        filter_key: "toolsListChanged",
    },
    ChangeNotice {
        method: "notifications/prompts/list_changed",
        capability: "/prompts/listChanged",
        filter_key: "promptsListChanged",
    },
    ChangeNotice {
        method: "notifications/resources/list_changed",
        capability: "/resources/listChanged",
        filter_key: "resourcesListChanged",
    },
    ChangeNotice {
        method: "notifications/resources/updated",
        capability: "/resources/subscribe",
        filter_key: "resourceSubscriptions",
    },
];

impl ChangeNotice {
    pub fn find(method: &str) -> Option<&'static Self> {
        CHANGE_NOTICES.iter().find(|change| change.method == method)
    }

    fn is_in(&self, filter: &Json) -> bool {
        let wanted = &filter[self.filter_key];
        wanted.as_bool() == Some(true) || !wanted.items().is_empty()
    }
}

/// Whether a notification is part of a subscription, by its tag or by its stream.
pub(super) fn is_on_one(params: &Json, stream: MessageStream<'_>) -> bool {
    params["_meta"].get(SUBSCRIPTION_ID).is_some()
        || matches!(stream, MessageStream::Of(sent) if sent.method() == "subscriptions/listen")
}

/// Whether a notification with this method may be sent only on a subscription.
pub(super) fn needs_one(method: &str) -> bool {
    method == ACKNOWLEDGED || ChangeNotice::find(method).is_some()
}

pub(super) fn judge_notification(
    method: &str,
    params: &Json,
    stream: MessageStream<'_>,
    requests: &mut ClientRequests,
) -> Option<Finding> {
    let Some(id) = params["_meta"].get(SUBSCRIPTION_ID) else {
        return Some(wrongly_sent(method, "without the id of a subscription"));
    };
    let Some(subscription) = requests.open_subscription(id) else {
        let problem = "under an id that no open subscription has";
        return Some(wrongly_sent(method, problem));
    };
    let filter = &subscription.params["notifications"];
    let problem = if !stream.serves(id) {
        "on another stream than that of its subscription"
    } else if method == ACKNOWLEDGED {
        return acknowledge(subscription, &params["notifications"]);
    } else if subscription.acknowledgement == Acknowledgement::Missing {
        "before it acknowledged the subscription"
    } else if !asks_for(filter, method) {
        "on a subscription that did not ask for it"
    } else if method == "notifications/resources/updated" {
        return unwatched_resource(filter, &params["uri"]);
    } else {
        return None;
    };
    Some(wrongly_sent(method, problem))
}

/// Judges the reply that ends a subscription.
pub(super) fn judge_reply(subscription: &Asked, reply: &Json, log: &mut FindingLog) {
    let result = reply.get("result").filter(|_| reply["error"].is_null());
    let tag = reply["result"]["_meta"].get(SUBSCRIPTION_ID);
    let finding = match subscription.acknowledgement {
        Acknowledgement::Missing if result.is_some() => {
            Finding::error("The server ended a subscription that it had not acknowledged")
        }
        _ if tag.is_some_and(|tag| *tag != subscription.id) => {
            Finding::error("The result of subscriptions/listen names another subscription")
        }
        // It only warns, since the server may just have been ending the subscription by itself.
        Acknowledgement::Lasting if subscription.is_cancelled => Finding::warning(
            "The server answered subscriptions/listen after the client had cancelled it",
        ),
        _ => return,
    };
    log.report(
        MessageCheck::Subscriptions,
        finding.excerpt(reply.compact()),
    );
}

fn asks_for(filter: &Json, method: &str) -> bool {
    match ChangeNotice::find(method) {
        Some(change) => change.is_in(filter),
        // An extension may add keys to the filter, and notifications to go with them.
        None => filter
            .members()
            .any(|(key, _)| CHANGE_NOTICES.iter().all(|change| change.filter_key != key)),
    }
}

fn acknowledge(subscription: &mut Asked, agreed: &Json) -> Option<Finding> {
    let agrees_to_some = CHANGE_NOTICES.iter().any(|change| change.is_in(agreed));
    subscription.acknowledgement = if agrees_to_some {
        Acknowledgement::Lasting
    } else {
        Acknowledgement::Idle
    };
    let filter = &subscription.params["notifications"];
    let extra = CHANGE_NOTICES
        .iter()
        .find(|change| change.is_in(agreed) && !change.is_in(filter))?;
    let key = extra.filter_key;
    let why = format!("The server acknowledged `{key}`, which was not asked for");
    Some(Finding::warning(why))
}

/// An update may be about a part of a resource. Its URI mostly starts with that of the whole, but
/// need not, so this only warns.
fn unwatched_resource(filter: &Json, uri: &Json) -> Option<Finding> {
    let uri = uri.as_str()?;
    let watched = filter["resourceSubscriptions"].items().iter();
    if watched
        .filter_map(Json::as_str)
        .any(|whole| uri.starts_with(whole))
    {
        return None;
    }
    let why = "The server announced an update of a resource that the subscription does not name";
    Some(Finding::warning(why))
}

fn wrongly_sent(method: &str, problem: &str) -> Finding {
    let method = text::clip(method, LONGEST_QUOTE);
    Finding::error(format!("The server sent {method} {problem}"))
}
