//! Asking for the notifications that a `wait` step is to get.
//!
//! 2026-07-28 sends list changes and resource updates only to a subscriber, and older revisions
//! send resource updates only to one. A subscription must be there before the step that causes the
//! notification, but a URI may come from a capture. So it is brought up to date before each step.

use crate::base::json::{Json, json};
use crate::base::order::Order as _;
use crate::case::{Action, Assertion, Step, Wanted};
use crate::drive::context::Context;
use crate::talk::session::{Cause, Failure, LOG_LEVEL_KEY, Request, Ticket};

/// Each notification of a list change, with the key that asks for it.
const LIST_CHANGES: [(&str, &str); 3] = [
    ("notifications/tools/list_changed", "toolsListChanged"),
    ("notifications/prompts/list_changed", "promptsListChanged"),
    (
        "notifications/resources/list_changed",
        "resourcesListChanged",
    ),
];
const RESOURCE_UPDATED: &str = "notifications/resources/updated";
const LOG_MESSAGE: &str = "notifications/message";
/// The request of older revisions.
const SUBSCRIBE: &str = "resources/subscribe";
/// Where no step names a resource, so many of the listed ones are watched.
const MOST_LISTED: usize = 100;

/// Those of one list of steps.
#[derive(Default)]
pub(super) struct Subscriptions {
    /// The session that they are on, once there is one.
    generation: Option<usize>,
    lists: Vec<&'static str>,
    uris: Vec<String>,
    /// The `subscriptions/listen` requests that are open.
    streams: Vec<Ticket>,
}

impl Subscriptions {
    /// Readies the session for the waits among `steps[next..]`.
    pub async fn prepare(
        &mut self,
        context: &mut Context<'_>,
        steps: &[Step],
        next: usize,
    ) -> Result<(), Failure> {
        // What follows a restart is for another session.
        let coming = steps[next..]
            .split(Step::is_restart)
            .next()
            .unwrap_or_default();
        let awaited: Vec<String> = coming
            .iter()
            .filter_map(|step| awaited(step, context))
            .collect();
        if awaited.is_empty() {
            return Ok(());
        }
        self.begin(context, &steps[..next]).await?;
        let wants_logs =
            awaited.iter().any(|one| one == LOG_MESSAGE) && !steps.iter().any(sets_log_level);
        context.link.session().await?.ask_for_logs(wants_logs);
        let mut lists = Vec::new();
        for (method, key) in LIST_CHANGES {
            if awaited.iter().any(|one| one == method) && !self.lists.contains(&key) {
                lists.push(key);
            }
        }
        let mut uris = Vec::new();
        if awaited.iter().any(|one| one == RESOURCE_UPDATED) && !subscribes_by_itself(context) {
            uris = watched_uris(context, steps).await?;
            uris.retain(|uri| !self.uris.contains(uri));
        }
        if context.link.revision.is_modern() {
            self.listen(context, lists, uris).await
        } else {
            self.subscribe(context, uris).await
        }
    }

    /// Forgets earlier notifications, which must not satisfy a `wait`. Those of a session that
    /// this list itself has started do count.
    async fn begin(&mut self, context: &mut Context<'_>, done: &[Step]) -> Result<(), Failure> {
        if self.generation.is_none() && !done.iter().any(Step::is_restart) {
            let session = context.link.session().await?;
            session.settle().await?;
            session.forget_notifications();
        }
        if self.generation != Some(context.link.generation) {
            *self = Self {
                generation: Some(context.link.generation),
                ..Self::default()
            };
        }
        Ok(())
    }

    async fn listen(
        &mut self,
        context: &mut Context<'_>,
        lists: Vec<&'static str>,
        uris: Vec<String>,
    ) -> Result<(), Failure> {
        let mut filter = Json::object();
        for key in &lists {
            filter.set(*key, true);
        }
        if !uris.is_empty() {
            filter.set("resourceSubscriptions", uris.clone());
        }
        if filter != Json::object() {
            self.streams
                .push(context.link.session().await?.listen(filter).await?);
        }
        self.lists.extend(lists);
        self.uris.extend(uris);
        Ok(())
    }

    /// A refusal is passed over, since the resource may not exist yet.
    async fn subscribe(
        &mut self,
        context: &mut Context<'_>,
        uris: Vec<String>,
    ) -> Result<(), Failure> {
        if !context.link.declares("resources.subscribe") {
            return Ok(());
        }
        for uri in uris {
            let request = Request::new(SUBSCRIBE, json!({"uri": &uri}));
            if context.link.request(request).await?.success().is_some() {
                self.uris.push(uri);
            }
        }
        Ok(())
    }

    pub async fn end(self, context: &mut Context<'_>) -> Result<(), Failure> {
        if !context.link.is_open() || self.generation != Some(context.link.generation) {
            return Ok(());
        }
        context.link.session().await?.ask_for_logs(false);
        for stream in self.streams {
            context.link.session().await?.cancel(stream).await?;
        }
        if !context.link.revision.is_modern() {
            for uri in self.uris {
                let request = Request::new("resources/unsubscribe", json!({"uri": uri}));
                context.link.request(request).await?;
            }
        }
        Ok(())
    }
}

fn sets_log_level(step: &Step) -> bool {
    matches!(&step.action, Action::Request { params: Some(params), .. } if params["_meta"].get(LOG_LEVEL_KEY).is_some())
}

/// Whether the file has a step that subscribes to resources in the way of this revision.
fn subscribes_by_itself(context: &Context<'_>) -> bool {
    let is_modern = context.link.revision.is_modern();
    context.file.steps().any(|step| match &step.action {
        Action::Request { method, .. } if is_modern => method == "subscriptions/listen",
        Action::Request { method, .. } => method == SUBSCRIBE,
        _ => false,
    })
}

/// 2026-07-28 has no `resources/subscribe`. So that one case serves every revision, such a step
/// only names the resource there, if it asks nothing of the reply and a `wait` follows.
pub(super) fn is_replaced(context: &Context<'_>, step: &Step, later: &[Step]) -> bool {
    context.link.revision.is_modern()
        && uri_sent(step, SUBSCRIBE).is_some()
        && step.wanted == Wanted::Success
        && !step.reads_reply()
        && later
            .iter()
            .any(|one| awaited(one, context).as_deref() == Some(RESOURCE_UPDATED))
}

fn awaited(step: &Step, context: &Context<'_>) -> Option<String> {
    let Action::Wait(method) = &step.action else {
        return None;
    };
    // One that has no value yet is still a wait.
    Some(context.variables.expand_text(method).unwrap_or_default())
}

/// The resources that the steps name, as far as their variables have values. If they name none,
/// those that they read and those that the server lists.
async fn watched_uris(context: &mut Context<'_>, steps: &[Step]) -> Result<Vec<String>, Failure> {
    let mut written: Vec<&Json> = steps
        .iter()
        .filter_map(|step| uri_sent(step, SUBSCRIBE))
        .collect();
    let mut has_unnamed = false;
    for step in steps {
        if awaited(step, context).as_deref() == Some(RESOURCE_UPDATED) {
            written.extend(uri_expected(step));
            has_unnamed |= uri_expected(step).is_none();
        }
    }
    let mut uris = Vec::new();
    if has_unnamed && !steps.iter().any(|step| uri_sent(step, SUBSCRIBE).is_some()) {
        written.extend(
            steps
                .iter()
                .filter_map(|step| uri_sent(step, "resources/read")),
        );
        uris = listed_uris(context).await?;
    }
    for uri in written.into_iter().filter_map(Json::as_str) {
        uris.extend(context.variables.expand_text(uri));
    }
    uris.order();
    uris.dedup();
    Ok(uris)
}

async fn listed_uris(context: &mut Context<'_>) -> Result<Vec<String>, Failure> {
    let session = context.link.session().await?;
    let listed = match session.list("resources/list", "resources").await {
        Ok(listed) => listed,
        Err(failure) if failure.cause == Cause::Refused => Vec::new(),
        Err(failure) => return Err(failure),
    };
    let uris = listed
        .iter()
        .filter_map(|resource| resource["uri"].as_str());
    Ok(uris.take(MOST_LISTED).map(str::to_owned).collect())
}

/// The `uri` of a request with this method.
fn uri_sent<'a>(step: &'a Step, wanted: &str) -> Option<&'a Json> {
    match &step.action {
        Action::Request { method, params } if method == wanted => params.as_ref()?.get("uri"),
        _ => None,
    }
}

/// The URI that a `wait` says its notification has.
fn uri_expected(step: &Step) -> Option<&Json> {
    step.expectations.iter().find_map(|expectation| {
        let condition = &expectation.condition;
        let mut assertions = condition.assertions.iter();
        assertions.find_map(
            |assertion| match (assertion, condition.selector.at.as_str()) {
                (Assertion::Equals(uri) | Assertion::Like(uri), "/uri") => Some(uri),
                (Assertion::Equals(params) | Assertion::Like(params), "") => params.get("uri"),
                _ => None,
            },
        )
    })
}
