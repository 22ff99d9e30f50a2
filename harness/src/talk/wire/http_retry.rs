//! Sending an HTTP request again, where the network or a rate limit kept it from being served.

use super::event::{BreakOff, Event, ExchangeId};
use super::http_endpoint::{HttpEndpoint, MOST_REDIRECTS, Pooling, may_follow};
use super::kept_connections::KeptConnections;
use super::pieces;
use crate::talk::net::{BUSY_STATUSES, describe_error, retry_after};
use crate::talk::oauth::Attempt;
use reqwest::header::{HeaderMap, LOCATION};
use reqwest::{Client, Method, Response, Url};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::sync::mpsc;

const MOST_TRIES: u32 = 10;
/// Where the server names no wait, it starts at `FIRST_WAIT` and doubles.
const MOST_UNGUIDED_TRIES: u32 = 5;
const FIRST_WAIT: Duration = Duration::from_millis(250);
const SHORTEST_WAIT: Duration = Duration::from_millis(50);
/// After this many requests that waited in vain, a run waits for no more.
const MOST_FRUITLESS: usize = 3;

/// When a request may be sent again.
#[derive(Clone, Debug, Default)]
pub(crate) struct RetryPolicy {
    /// Being served twice would do no harm. A call to a tool is not like that.
    pub is_repeatable: bool,
    /// The most that it may wait between its tries, in all.
    pub patience: Duration,
    /// These are an answer, even if they are among [`BUSY_STATUSES`].
    pub accepted_statuses: Vec<u16>,
}

#[derive(Clone)]
pub(super) struct Outgoing {
    pub url: Url,
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
    pub in_pieces: bool,
    pub is_capitalized: bool,
    pub retry: RetryPolicy,
    pub exchange: ExchangeId,
    /// It sets `Authorization` itself, or takes that header out. It gets no token of `--oauth`.
    pub has_own_authorization: bool,
}

/// Shared by all sessions of a run, so that each profits from what another has learnt.
pub(crate) struct HttpClient {
    endpoint: HttpEndpoint,
    pooled: Client,
    /// Opens a connection for each request.
    unpooled: OnceLock<Client>,
    capitalizing: OnceLock<Client>,
    pub(super) kept: KeptConnections,
    fruitless: AtomicUsize,
}

impl HttpClient {
    pub fn new(endpoint: &HttpEndpoint) -> Result<Arc<Self>, String> {
        Ok(Arc::new(Self {
            endpoint: endpoint.clone(),
            pooled: endpoint.client(Pooling::KeepAlive)?,
            unpooled: OnceLock::new(),
            capitalizing: OnceLock::new(),
            kept: KeptConnections::default(),
            fruitless: AtomicUsize::new(0),
        }))
    }

    pub(super) fn endpoint(&self) -> &HttpEndpoint {
        &self.endpoint
    }

    /// With the token of `--oauth`, if there is one. A request that is denied was not served, so
    /// it is sent again with a better token.
    pub(super) async fn send(
        &self,
        request: &Outgoing,
        events: &mpsc::Sender<Event>,
    ) -> Result<Response, BreakOff> {
        let sign_in = self.endpoint.sign_in.as_ref();
        let Some(sign_in) = sign_in.filter(|_| !request.has_own_authorization) else {
            return self.send_patiently(request, events).await;
        };
        let mut request = request.clone();
        let exchange = request.exchange;
        let mut attempt = Attempt::new(sign_in, &request.retry.accepted_statuses);
        loop {
            off_the_clock(attempt.authorize(&mut request.headers), exchange, events).await;
            let mut response = self.send_patiently(&request, events).await?;
            if !off_the_clock(attempt.is_worth_repeating(&mut response), exchange, events).await {
                return Ok(response);
            }
        }
    }

    /// The first response that is not "busy", or else the last. Each wait is told to `events`.
    async fn send_patiently(
        &self,
        request: &Outgoing,
        events: &mpsc::Sender<Event>,
    ) -> Result<Response, BreakOff> {
        let mut waited = Duration::ZERO;
        let mut tries = 1;
        loop {
            let mut response = self.send_over_live_connection(request).await?;
            if tries > 1 {
                response = as_repeat(response);
            }
            let status = response.status().as_u16();
            let is_warming_up = self.endpoint.is_warming_up(response.status());
            if !BUSY_STATUSES.contains(&status) || request.retry.accepted_statuses.contains(&status)
            {
                return Ok(response);
            }
            if is_warming_up && request.retry.is_repeatable {
                wait_after(response, FIRST_WAIT, request, events).await;
                continue;
            }
            let wait = next_wait(
                status,
                retry_after(response.headers()),
                tries,
                &request.retry,
            );
            let is_worth_it = self.fruitless.load(Ordering::Relaxed) < MOST_FRUITLESS;
            match wait {
                Some(wait)
                    if is_worth_it && waited.saturating_add(wait) <= request.retry.patience =>
                {
                    wait_after(response, wait, request, events).await;
                    waited += wait;
                    tries += 1;
                }
                _ => {
                    self.fruitless
                        .fetch_add(usize::from(tries > 1), Ordering::Relaxed);
                    return Ok(response);
                }
            }
        }
    }

    /// A server may close an idle connection just as a request goes out on it. Whether it read the
    /// request cannot be known, so only a repeatable one is sent again.
    async fn send_over_live_connection(&self, request: &Outgoing) -> Result<Response, BreakOff> {
        let may_reuse = !request.is_capitalized && self.kept.may_carry(request.retry.is_repeatable);
        let client = if may_reuse {
            &self.pooled
        } else {
            self.unpooled(request)?
        };
        let mut outcome = send_once(client, request).await;
        if may_reuse
            && request.retry.is_repeatable
            && let Ok(first) = &outcome
            && self.kept.may_have_garbled(first)
        {
            let first_status = first.status();
            outcome = send_once(self.unpooled(request)?, request).await;
            if let Ok(second) = &outcome {
                self.kept.compare(first_status, second.status());
            }
            outcome = outcome.map(as_repeat);
        } else if may_reuse
            && request.body.is_some()
            && let Ok(response) = &outcome
        {
            self.kept.note_response_to_body(response);
        }
        if outcome.as_ref().is_err_and(was_dropped) {
            self.kept.distrust();
            if request.retry.is_repeatable {
                outcome = send_once(self.unpooled(request)?, request)
                    .await
                    .map(as_repeat);
            }
        }
        outcome.map_err(|error| {
            let mut break_off =
                BreakOff::from(format!("{}: {}", request.url, describe_error(&error)));
            break_off.is_unreachable = error.is_connect();
            if was_dropped(&error) && !request.retry.is_repeatable {
                break_off.problem += NOT_SENT_AGAIN;
                break_off.may_be_stale = may_reuse;
            }
            break_off
        })
    }

    fn unpooled(&self, request: &Outgoing) -> Result<&Client, String> {
        let (slot, pooling) = if request.is_capitalized {
            (&self.capitalizing, Pooling::NoneCapitalized)
        } else {
            (&self.unpooled, Pooling::None)
        };
        if let Some(client) = slot.get() {
            return Ok(client);
        }
        let client = self.endpoint.client(pooling)?;
        Ok(slot.get_or_init(|| client))
    }
}

/// Ends the words for a call whose connection was dropped.
pub(crate) const NOT_SENT_AGAIN: &str = "; it is not sent again, since the tool may have run";

/// Marks the response to a request that was sent before.
#[derive(Clone)]
pub(super) struct Repeated;

pub(super) fn as_repeat(mut response: Response) -> Response {
    response.extensions_mut().insert(Repeated);
    response
}

/// The time that `work` takes is not the server's, so it keeps moving the request's deadline.
async fn off_the_clock<T>(
    work: impl Future<Output = T>,
    exchange: ExchangeId,
    events: &mpsc::Sender<Event>,
) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        let started = tokio::time::Instant::now();
        if let Ok(done) = tokio::time::timeout(SHORTEST_WAIT, &mut work).await {
            return done;
        }
        let _ = events.send(Event::Held(exchange, started.elapsed())).await;
    }
}

/// The client follows a redirect by itself, unless the body is written in pieces.
async fn send_once(client: &Client, request: &Outgoing) -> reqwest::Result<Response> {
    let mut url = request.url.clone();
    let mut redirects_left = if request.in_pieces { MOST_REDIRECTS } else { 0 };
    loop {
        let response = send_to(url, client, request).await?;
        match redirect_of(&response) {
            Some(next) if redirects_left > 0 => url = next,
            _ => return Ok(response),
        }
        redirects_left -= 1;
    }
}

fn redirect_of(response: &Response) -> Option<Url> {
    let location = response.headers().get(LOCATION)?.to_str().ok()?;
    let next = response.url().join(location).ok()?;
    may_follow(response.status(), response.url(), &next).then_some(next)
}

async fn send_to(url: Url, client: &Client, request: &Outgoing) -> reqwest::Result<Response> {
    let mut builder = client
        .request(request.method.clone(), url)
        .headers(request.headers.clone());
    if let Some(body) = &request.body {
        builder = if request.in_pieces {
            builder.body(reqwest::Body::wrap_stream(pieces::stream(body)))
        } else {
            builder.body(body.clone())
        };
    }
    builder.send().await
}

/// There was a connection, and it ended before a response began.
fn was_dropped(error: &reqwest::Error) -> bool {
    error.is_request() && !error.is_connect()
}

async fn wait_after(
    busy: Response,
    wait: Duration,
    request: &Outgoing,
    events: &mpsc::Sender<Event>,
) {
    let event = Event::Busy {
        exchange: request.exchange,
        status: busy.status().as_u16(),
        wait,
    };
    drop(busy);
    let _ = events.send(event).await;
    tokio::time::sleep(wait).await;
}

/// How long to wait after try number `tries`; none where there is to be no other.
fn next_wait(
    status: u16,
    asked: Option<Duration>,
    tries: u32,
    policy: &RetryPolicy,
) -> Option<Duration> {
    // A gateway's 502 or 504, or a bare 503, can come after the server has done the work.
    let was_not_served = matches!(status, 408 | 429) || (status == 503 && asked.is_some());
    if !was_not_served && !policy.is_repeatable {
        return None;
    }
    match asked {
        Some(wait) if tries < MOST_TRIES => Some(wait.max(SHORTEST_WAIT * tries)),
        None if tries < MOST_UNGUIDED_TRIES => Some(FIRST_WAIT * 2_u32.pow(tries - 1)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn a_call_is_sent_again_only_where_it_cannot_have_run() {
        let call = RetryPolicy::default();
        assert_eq!(next_wait(429, None, 1, &call), Some(FIRST_WAIT));
        assert_eq!(next_wait(503, Some(SECOND), 1, &call), Some(SECOND));
        assert_eq!(next_wait(408, None, 1, &call), Some(FIRST_WAIT));
        assert_eq!(next_wait(503, None, 1, &call), None);
        assert_eq!(next_wait(524, None, 1, &call), None);
        assert_eq!(next_wait(504, Some(SECOND), 1, &call), None);
        let ping = RetryPolicy {
            is_repeatable: true,
            ..call
        };
        assert_eq!(next_wait(504, None, 2, &ping), Some(FIRST_WAIT * 2));
        assert_eq!(
            next_wait(429, Some(Duration::ZERO), MOST_TRIES, &ping),
            None
        );
    }
}
