//! The requests around signing in. Every one passes the guard, and every answer has its secrets
//! hidden before anything can show it.

use super::guard::{self, Zone};
use super::obstacle::Obstacle;
use crate::base::json::{self, Json};
use crate::base::limits::MIB;
use crate::base::{secrets, text};
use crate::talk::net::{self, BUSY_STATUSES, describe_error, retry_after};
use crate::talk::record::{Record, Sender};
use oauth2::url::Origin;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION};
use reqwest::{Client, Method, Response, Url, redirect};
use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::sync::{Mutex, OnceCell};

const MOST_BODY_BYTES: usize = MIB;
pub(super) const MOST_REDIRECTS: usize = 10;
const MOST_TRIES: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_millis(250);
const QUOTED_CHARACTERS: usize = 200;
/// A shorter value would turn up in ordinary text.
const SHORTEST_SECRET: usize = 4;
const SECRET_MEMBERS: [&str; 5] = [
    "access_token",
    "refresh_token",
    "id_token",
    "client_secret",
    "registration_access_token",
];

/// Hides `value` behind `<access token>`, where `name` is `access_token`.
pub(super) fn hide(name: &str, value: &str) {
    if value.len() >= SHORTEST_SECRET {
        secrets::hide(value, &format!("<{}>", name.replace('_', " ")));
    }
}

#[derive(Clone)]
pub(super) struct WebRequest {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl WebRequest {
    pub fn new(method: Method, url: &Url) -> Self {
        let request = Self {
            method,
            url: url.clone(),
            headers: HeaderMap::new(),
            body: Vec::new(),
        };
        request.header(ACCEPT, "application/json")
    }

    pub fn post_json(url: &Url, body: &Json) -> Self {
        let mut request = Self::new(Method::POST, url).header(CONTENT_TYPE, "application/json");
        request.body = body.compact().into_bytes();
        request
    }

    /// A value that no header can hold is left out.
    pub fn header(mut self, name: HeaderName, value: &str) -> Self {
        if let Ok(value) = HeaderValue::from_str(value) {
            self.headers.insert(name, value);
        }
        self
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    /// Null if the body is no JSON.
    pub json: Json,
    /// The body, if it is no JSON. Nothing quotes it.
    pub page: String,
    /// Where a redirect leads.
    pub location: Option<Url>,
}

impl Answer {
    async fn read(mut response: Response) -> Result<Self, String> {
        let mut answer = Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            json: Json::Null,
            page: String::new(),
            location: None,
        };
        if response.status().is_redirection()
            && let Some(target) = answer.header(LOCATION.as_str())
        {
            answer.location = response.url().join(target).ok();
        }
        let content_type = answer.header(CONTENT_TYPE.as_str()).unwrap_or_default();
        // A stream may never end.
        if content_type.starts_with("text/event-stream") || answer.location.is_some() {
            return Ok(answer);
        }
        let mut body = Vec::new();
        while body.len() <= MOST_BODY_BYTES
            && let Some(chunk) = response
                .chunk()
                .await
                .map_err(|error| describe_error(&error))?
        {
            body.extend_from_slice(&chunk);
        }
        match json::parse(body.as_slice()) {
            Ok(json) => answer.json = json,
            Err(_) => answer.page = String::from_utf8_lossy(&body).into_owned(),
        }
        for name in SECRET_MEMBERS {
            hide(name, answer.json[name].as_str().unwrap_or_default());
        }
        Ok(answer)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The code of an OAuth error, such as `invalid_grant`.
    pub fn error(&self) -> Option<&str> {
        self.json["error"].as_str()
    }

    /// "HTTP 400 (invalid_grant: The code has expired)". It quotes no other part of the body.
    pub fn describe(&self) -> String {
        let status = self.status;
        match self.error() {
            Some(error) => {
                let said = describe_oauth_error(error, self.json["error_description"].as_str());
                format!("HTTP {status} ({said})")
            }
            None => format!("HTTP {status}"),
        }
    }

    /// Why it gives no `member` that can be used.
    pub(super) fn describe_lack(&self, member: &str) -> String {
        let status = self.describe();
        if !self.is_success() || self.error().is_some() {
            status
        } else if self.json.is_null() {
            format!("{status} with an answer that is no JSON")
        } else {
            format!("{status} with no `{member}` that can be used")
        }
    }

    /// The wait before it is asked again, if the answer says that nothing was done.
    fn wait(&self, method: &Method, tries: u32) -> Option<Duration> {
        let is_safe = *method == Method::GET || matches!(self.status, 408 | 429 | 503);
        let is_due = BUSY_STATUSES.contains(&self.status) && is_safe && tries < MOST_TRIES;
        is_due.then(|| retry_after(&self.headers).unwrap_or(FIRST_WAIT * tries))
    }
}

pub(super) fn describe_oauth_error(error: &str, description: Option<&str>) -> String {
    match description {
        Some(description) => text::clip(&format!("{error}: {description}"), QUOTED_CHARACTERS),
        None => text::clip(error, QUOTED_CHARACTERS),
    }
}

/// An address without its query, which may be long or hold a secret.
pub(super) fn bare(url: &Url) -> Url {
    let mut url = url.clone();
    url.set_query(None);
    url.set_fragment(None);
    let _ = url.set_username("");
    let _ = url.set_password(None);
    url
}

pub(crate) struct Web {
    /// The MCP server.
    pub server: Url,
    /// The user's. They go to the server's own origin alone.
    headers: HeaderMap,
    authorities: Option<Vec<u8>>,
    timeout: Duration,
    server_addresses: OnceCell<Vec<IpAddr>>,
    clients: Mutex<HashMap<Origin, Client>>,
    record: OnceLock<Record>,
}

impl Web {
    pub fn new(
        server: &Url,
        headers: HeaderMap,
        authorities: Option<Vec<u8>>,
        timeout: Duration,
    ) -> Arc<Self> {
        Arc::new(Self {
            server: server.clone(),
            headers,
            authorities,
            timeout,
            server_addresses: OnceCell::new(),
            clients: Mutex::default(),
            record: OnceLock::new(),
        })
    }

    /// From now on each request leaves a line there, with its address and status alone.
    pub fn note_in(&self, record: Option<&Record>) {
        if let Some(record) = record {
            self.record.get_or_init(|| record.clone());
        }
    }

    /// Fetches a document, through any redirects.
    pub async fn get(&self, url: &Url) -> Result<Answer, Obstacle> {
        let mut next = url.clone();
        for _ in 0..MOST_REDIRECTS {
            let answer = self.send(WebRequest::new(Method::GET, &next)).await?;
            match answer.location {
                Some(location) => next = location,
                None => return Ok(answer),
            }
        }
        Err(Obstacle::Refused(format!("{url} redirects without end")))
    }

    /// Whether both GET and an empty POST get 404.
    pub async fn is_absent(&self, url: &Url) -> Result<bool, Obstacle> {
        for method in [Method::GET, Method::POST] {
            if self.send(WebRequest::new(method, url)).await?.status != 404 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A body may hold secrets, so it follows a redirect only within its origin. GET follows none.
    pub(super) async fn send(&self, mut request: WebRequest) -> Result<Answer, Obstacle> {
        let mut tries = 1;
        loop {
            let answer = self.send_once(&request).await?;
            let keeps_method = matches!(answer.status, 307 | 308) && request.method != Method::GET;
            if let Some(location) = &answer.location
                && keeps_method
                && location.origin() == request.url.origin()
                && tries < MOST_TRIES
            {
                request.url = location.clone();
            } else if let Some(wait) = answer.wait(&request.method, tries)
                && wait <= self.timeout
            {
                tokio::time::sleep(wait).await;
            } else if BUSY_STATUSES.contains(&answer.status) {
                let problem = format!("{} got {}", bare(&request.url), answer.describe());
                return Err(Obstacle::Unreachable(problem));
            } else {
                return Ok(answer);
            }
            tries += 1;
        }
    }

    async fn send_once(&self, request: &WebRequest) -> Result<Answer, Obstacle> {
        let WebRequest { method, url, .. } = request;
        let mut builder = self
            .client_for(url)
            .await?
            .request(method.clone(), url.clone());
        if self.is_own(url) {
            builder = builder.headers(self.headers.clone());
        }
        builder = builder.headers(request.headers.clone());
        if *method == Method::POST {
            builder = builder.body(request.body.clone());
        }
        let exchange = async {
            let response = builder
                .send()
                .await
                .map_err(|error| describe_error(&error))?;
            Answer::read(response).await
        };
        let outcome = tokio::time::timeout(self.timeout, exchange).await;
        let seconds = self.timeout.as_secs_f64();
        let outcome = outcome.unwrap_or_else(|_| Err(format!("no answer within {seconds} s")));
        let url = bare(url);
        if let Some(record) = self.record.get() {
            let ending = outcome
                .as_ref()
                .map_or_else(String::clone, Answer::describe);
            let line = format!("OAuth: {method} {url}: {ending}");
            record.add(0, Sender::Transport, line.as_bytes());
        }
        outcome.map_err(|problem| Obstacle::Unreachable(format!("{url}: {problem}")))
    }

    fn is_own(&self, url: &Url) -> bool {
        url.origin() == self.server.origin()
    }

    /// Fails for an address to which the server may not send us, or a browser.
    pub(super) async fn check(&self, url: &Url) -> Result<(), Obstacle> {
        self.client_for(url).await.map(drop)
    }

    /// It connects only to the addresses that were checked, whatever DNS says afterwards.
    async fn client_for(&self, url: &Url) -> Result<Client, Obstacle> {
        let mut clients = self.clients.lock().await;
        if let Some(client) = clients.get(&url.origin()) {
            return Ok(client.clone());
        }
        let addresses = self
            .checked_addresses(url)
            .await
            .map_err(Obstacle::Barred)?;
        let sockets: Vec<_> = addresses.iter().map(|ip| SocketAddr::new(*ip, 0)).collect();
        let mut builder = net::client_builder(url, self.authorities.as_deref())
            .map_err(Obstacle::Unreachable)?
            .redirect(redirect::Policy::none())
            .pool_max_idle_per_host(0);
        // A name with no address can still be reached through the user's proxy, and only so.
        if let Some(domain) = url.domain() {
            builder = builder.resolve_to_addrs(domain, &sockets);
        }
        let built = builder.build();
        let client = built.map_err(|error| Obstacle::Unreachable(describe_error(&error)))?;
        if !addresses.is_empty() {
            clients.insert(url.origin(), client.clone());
        }
        Ok(client)
    }

    async fn checked_addresses(&self, url: &Url) -> Result<Vec<IpAddr>, String> {
        // The user chose the server's own origin.
        if !self.is_own(url) {
            guard::check_scheme(&bare(url))?;
        }
        let own = self
            .server_addresses
            .get_or_init(|| addresses_of(&self.server));
        let own = own.await;
        if url.host() == self.server.host() {
            return Ok(own.clone());
        }
        let addresses = addresses_of(url).await;
        Zone::of_server(own).check(&bare(url), &addresses)?;
        Ok(addresses)
    }
}

async fn addresses_of(url: &Url) -> Vec<IpAddr> {
    if let Some(address) = net::ip_address(url) {
        return vec![address];
    }
    if net::is_loopback(url) {
        return vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
    }
    match tokio::net::lookup_host((url.domain().unwrap_or_default(), 0)).await {
        Ok(found) => found.map(|socket| socket.ip()).collect(),
        Err(_) => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::ErrorKind;

    /// The public server's address is one for documentation, and nothing is sent to it.
    #[tokio::test]
    async fn a_public_server_cannot_send_us_to_loopback() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = Url::parse("https://192.0.2.1/mcp").unwrap();
        let web = Web::new(&server, HeaderMap::new(), None, Duration::from_secs(5));
        for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"] {
            for scheme in ["http", "https"] {
                let url = Url::parse(&format!("{scheme}://{host}:{port}/metadata")).unwrap();
                let outcome = web.get(&url).await;
                assert!(matches!(outcome, Err(Obstacle::Barred(_))), "{outcome:?}");
            }
        }
        assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    }
}
