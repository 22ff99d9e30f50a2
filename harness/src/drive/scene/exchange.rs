//! Sending a step's request to a driver or a proxy, each in the way that it takes it.

use super::names;
use super::state::Scene;
use crate::base::json::{Json, json};
use crate::drive::link::Link;
use crate::drive::settings::Settings;
use crate::talk::session::{Cause, Content, Failure, Reply, Request};
use std::rc::Rc;
use std::time::{Duration, Instant};
use tokio::time::sleep;

/// In a request's `_meta`, this asks a driver to have its SDK give up after so many milliseconds.
const TIMEOUT_KEY: &str = "mcp-conform/timeoutMs";
const LOOK_AGAIN: Duration = Duration::from_millis(20);
/// A gateway may answer before it has heard from its upstream.
const WARMING_UP: Duration = Duration::from_secs(3);
/// No upstream of a scenario has nearly as many.
const MOST_PAGES: usize = 1000;
/// Each method that lists things which a gateway may rename, its key, and the method that uses one.
const NAMED: [(&str, &str, &str); 2] = [
    ("tools/list", "tools", "tools/call"),
    ("prompts/list", "prompts", "prompts/get"),
];

impl Scene {
    /// Fits a request to the program, as a step writes it for any.
    pub fn adapt(&self, request: &mut Request, link: &Link, settings: &Settings) {
        request.timeout = request.timeout.or(self.patience.get());
        if !self.has_driver() {
            return self.rename(request);
        }
        request.bare = true;
        if let Content::Request { params, .. } = &mut request.content {
            let params = params.get_or_insert_with(Json::object);
            if let Some(limit) = request.cancel_after.take() {
                let milliseconds = u64::try_from(limit.as_millis()).unwrap_or(u64::MAX);
                params.set("_meta", json!({(TIMEOUT_KEY): milliseconds}));
            }
        }
        if is_starting(link) {
            let usual = request.timeout.unwrap_or(settings.timeout);
            request.timeout = Some(usual + settings.start_timeout);
        }
    }

    fn rename(&self, request: &mut Request) {
        if let Content::Request {
            method,
            params: Some(params),
        } = &mut request.content
            && let Some((_, key, _)) = NAMED.iter().find(|(.., user)| user == method)
            && let Some(prefix) = self.prefixes.borrow().get(key)
            && let Some(name) = params["name"].as_str()
        {
            let name = format!("{prefix}{name}");
            params.set("name", name);
        }
    }

    /// For a request that has been through [`Self::adapt`].
    pub async fn request(
        &self,
        link: &mut Link,
        request: Request,
        settings: &Settings,
    ) -> Result<Reply, Failure> {
        if self.has_driver() {
            let is_first = is_starting(link);
            let reply = self.ask_driver(link, request, settings).await;
            return reply.map_err(|failure| self.with_silent_side(failure, is_first));
        }
        if let Content::Request {
            method,
            params: None,
        } = &request.content
            && let Some((_, key, _)) = NAMED.iter().find(|(list, ..)| list == method)
        {
            return self.whole_list(link, request, key).await;
        }
        link.request(request).await
    }

    async fn ask_driver(
        &self,
        link: &mut Link,
        request: Request,
        settings: &Settings,
    ) -> Result<Reply, Failure> {
        let name = request.name();
        let start_timeout = is_starting(link).then_some(settings.start_timeout);
        let whole = request.timeout.unwrap_or(settings.timeout);
        let failure = tokio::select! {
            reply = link.request(request) => return self.rubbish().map_or(reply, Err),
            failure = self.watch_driver(&name, whole, start_timeout) => failure,
        };
        let closed = link.session().await?.close_within(Duration::ZERO).await;
        Err(failure.with_stderr(&closed.ending.stderr))
    }

    /// Says so, if the wait was for the driver and not for the upstream.
    fn with_silent_side(&self, mut failure: Failure, is_first: bool) -> Failure {
        let log = self.upstream.log();
        let has_answered = log.work().last().is_some_and(|(_, request)| {
            let method = request["method"].as_str().unwrap_or_default();
            let alike = log.requests(method, 0);
            alike.last().is_some_and(|latest| latest.reply.is_some())
        });
        if failure.cause == Cause::Timeout && has_answered {
            failure.message += ", though the upstream has answered";
            if is_first {
                failure.message += "; does the driver flush its stdout?";
            }
        }
        failure
    }

    /// The failure for what a driver has printed besides its replies.
    pub fn rubbish(&self) -> Option<Failure> {
        let what = self.front.rubbish.take().filter(|_| self.has_driver())?;
        self.has_printed_rubbish.set(true);
        let message = format!("the driver's stdout is for replies alone, and it printed {what}");
        Some(Failure::new(Cause::Unreadable, message))
    }

    /// A driver that is starting has `start_timeout` to reach the upstream. Its time for the
    /// request, which is the rest of `whole`, counts from its last message there.
    async fn watch_driver(
        &self,
        name: &str,
        whole: Duration,
        start_timeout: Option<Duration>,
    ) -> Failure {
        let started = Instant::now();
        loop {
            sleep(LOOK_AGAIN).await;
            if let Some(failure) = self.rubbish() {
                return failure;
            }
            let Some(start_timeout) = start_timeout else {
                continue;
            };
            let timeout = whole.saturating_sub(start_timeout);
            let message = match self.upstream.log().latest() {
                None if started.elapsed() > start_timeout => format!(
                    "the driver did not connect to the upstream within the start timeout of {} s",
                    start_timeout.as_secs_f64()
                ),
                Some(latest) if latest.max(started).elapsed() > timeout => format!(
                    "no reply to {name} within the timeout of {} s",
                    timeout.as_secs_f64()
                ),
                _ => continue,
            };
            return Failure::new(Cause::Timeout, message);
        }
    }

    /// All pages as one result, with the upstream's own names.
    async fn whole_list(
        &self,
        link: &mut Link,
        mut request: Request,
        key: &'static str,
    ) -> Result<Reply, Failure> {
        let mut items = Vec::new();
        let mut cursors = Vec::new();
        while cursors.len() < MOST_PAGES {
            let mut reply = link.request(request.clone()).await?;
            let Some(page) = reply
                .success()
                .filter(|page| page[key].as_array().is_some())
            else {
                return Ok(reply);
            };
            items.extend_from_slice(page[key].items());
            let cursor = page["nextCursor"].clone();
            if cursor.is_null() {
                let mut message = Json::clone(&reply.message);
                message.put(&format!("/result/{key}"), self.restored(key, items).into());
                reply.message = Rc::new(message);
                return Ok(reply);
            }
            if cursors.contains(&cursor) {
                break;
            }
            if let Content::Request { params, .. } = &mut request.content {
                *params = Some(json!({"cursor": &cursor}));
            }
            cursors.push(cursor);
        }
        let message = format!("the pages of {} never end", request.name());
        Err(Failure::new(Cause::Unreadable, message))
    }

    fn restored(&self, key: &'static str, listed: Vec<Json>) -> Vec<Json> {
        self.learn_prefix(key, &listed);
        match self.prefixes.borrow().get(key) {
            Some(prefix) if !prefix.is_empty() => names::without_prefix(&listed, prefix),
            _ => listed,
        }
    }

    /// Returns whether any of the upstream's names is listed.
    fn learn_prefix(&self, key: &'static str, listed: &[Json]) -> bool {
        let Some(prefix) = names::prefix_of(&self.names_given(key), listed) else {
            return false;
        };
        self.prefixes.borrow_mut().insert(key, prefix);
        true
    }

    /// Asks a proxy for its lists, as a client does before it uses them. Whatever is wrong with
    /// them is for the steps to find.
    pub async fn learn_names(&self, link: &mut Link, wants_prompts: bool) -> Result<(), Failure> {
        let started = Instant::now();
        let has_tools = !self.upstream.tools().is_empty();
        let session = link.session().await?;
        loop {
            let listed = match session.list_tools().await {
                Ok(listing) => listing,
                Err(failure) if session.is_broken() => return Err(failure),
                Err(_) => break,
            };
            let is_ready = self.learn_prefix("tools", listed.tools()) || !has_tools;
            if is_ready || started.elapsed() > WARMING_UP {
                break;
            }
            session.idle(LOOK_AGAIN * 5).await?;
        }
        if wants_prompts && session.declares("prompts") {
            let list = Request::new("prompts/list", None);
            self.whole_list(link, list, "prompts").await?;
        }
        Ok(())
    }
}

/// Whether the next request is the first that this process gets.
fn is_starting(link: &Link) -> bool {
    !link.is_open() || link.latest().is_some_and(|session| !session.has_answered())
}
