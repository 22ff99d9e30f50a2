//! The address of an HTTP server, the client that reaches it, and the command that serves it.

use super::launch::Launch;
use super::process::Process;
use crate::base::error::Error;
use crate::talk::net::{self, describe_error};
use crate::talk::oauth::{SignIn, SignInOptions, Store, Web};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, StatusCode, Url, redirect};
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

pub(super) const MOST_REDIRECTS: usize = 10;
/// A port cannot be waited on, only tried again.
const PORT_RETRY: Duration = Duration::from_millis(10);
/// A process that dies may close its connections before its port.
const TIME_TO_CLOSE_PORT: Duration = Duration::from_millis(100);
/// Windows tries for two seconds before it reports a closed port.
const TIME_TO_REFUSE: Duration = Duration::from_secs(3);
/// Servers commonly close a connection after two to five idle seconds. Ours is given up before.
const LONGEST_IDLE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct HttpEndpoint {
    pub url: Url,
    pub headers: Vec<(String, String)>,
    /// The command that serves `url`, if the harness is to start it.
    pub launch: Option<Launch>,
    /// Further certificate authorities to trust, as PEM.
    pub authorities: Option<Vec<u8>>,
    /// Where the tokens of `--oauth` come from.
    pub sign_in: Option<Arc<SignIn>>,
    /// The end of the time to start, until the command has served something.
    warm_up: Arc<Mutex<Option<Instant>>>,
}

/// Whether a connection serves more than one request.
#[derive(Clone, Copy)]
pub(crate) enum Pooling {
    KeepAlive,
    None,
    /// As `None`, with names of headers such as `Mcp-Method`, which only a whole client can have.
    NoneCapitalized,
}

/// Why the command behind an address did not come up.
pub(crate) struct NotListening {
    pub problem: String,
    pub stderr: String,
}

impl From<String> for NotListening {
    fn from(problem: String) -> Self {
        Self {
            problem,
            stderr: String::new(),
        }
    }
}

impl From<NotListening> for Error {
    fn from(failure: NotListening) -> Self {
        Self::server(format!("{}\n{}", failure.problem, failure.stderr).trim_end())
    }
}

impl HttpEndpoint {
    /// `url` must be an http or https address, and the headers fit to send.
    pub fn new(url: &str, headers: Vec<(String, String)>) -> Result<Self, String> {
        let url = match Url::parse(url) {
            Ok(parsed) if matches!(parsed.scheme(), "http" | "https") => parsed,
            _ => return Err(format!("`{url}` is not an http:// or https:// address")),
        };
        for (name, value) in &headers {
            set_header(&mut HeaderMap::new(), name, Some(value))?;
        }
        Ok(Self {
            url,
            headers,
            launch: None,
            authorities: None,
            sign_in: None,
            warm_up: Arc::default(),
        })
    }

    /// Starts the command, if there is one, and waits until the port accepts connections.
    pub async fn start(&self, patience: Duration) -> Result<Option<Process>, NotListening> {
        let Some(launch) = &self.launch else {
            return Ok(None);
        };
        let url = &self.url;
        let addresses = url
            .socket_addrs(|| None)
            .map_err(|error| format!("{url}: {error}"))?;
        if TcpStream::connect(&*addresses).await.is_ok() {
            let advice = "stop it, or leave out the command";
            return Err(format!("something already listens at {url}; {advice}").into());
        }
        let mut process = Process::start(launch)?;
        process.keep_pipes();
        *self.warm_up.lock().unwrap_or_else(PoisonError::into_inner) =
            Instant::now().checked_add(patience);
        let seconds = patience.as_secs_f64();
        let problem = tokio::select! {
            () = listening(&addresses) => return Ok(Some(process)),
            exit = process.exited() => {
                format!("the server ended with {exit} before it listened at {url}")
            }
            () = sleep(patience) => {
                format!("nothing listened at {url} within {seconds} s (--start-timeout)")
            }
        };
        let stderr = process.stop(Duration::ZERO).await.stderr;
        Err(NotListening { problem, stderr })
    }

    /// Whether this status may come from a command that has opened its port and is still starting.
    pub(super) fn is_warming_up(&self, status: StatusCode) -> bool {
        let mut end = self.warm_up.lock().unwrap_or_else(PoisonError::into_inner);
        end.take_if(|end| status != StatusCode::SERVICE_UNAVAILABLE || *end < Instant::now());
        end.is_some()
    }

    /// Whether it runs by itself on this machine, and nothing listens at its port any more.
    pub async fn is_gone(&self) -> bool {
        if self.launch.is_some() || !self.is_loopback() {
            return false;
        }
        let Ok(addresses) = self.url.socket_addrs(|| None) else {
            return false;
        };
        sleep(TIME_TO_CLOSE_PORT).await;
        let connected = timeout(TIME_TO_REFUSE, TcpStream::connect(&*addresses)).await;
        matches!(connected, Ok(Err(error)) if error.kind() == ErrorKind::ConnectionRefused)
    }

    pub fn is_loopback(&self) -> bool {
        net::is_loopback(&self.url)
    }

    /// Signs in with `options` once the server is there. `store` has what `login` saved.
    pub fn sign_in_with(
        &mut self,
        options: SignInOptions,
        store: Option<Store>,
        timeout: Duration,
    ) {
        let web = self.web(&[], timeout);
        self.sign_in = Some(SignIn::new(web, options, store));
    }

    /// For the requests around signing in. They go without the headers in `left_out`.
    pub fn web(&self, left_out: &[String], timeout: Duration) -> Arc<Web> {
        let mut headers = HeaderMap::new();
        for (name, value) in &self.headers {
            if !left_out.contains(name) {
                // `new` has seen that they are fit to send.
                let _ = set_header(&mut headers, name, Some(value));
            }
        }
        Web::new(&self.url, headers, self.authorities.clone(), timeout)
    }

    pub fn client(&self, pooling: Pooling) -> Result<Client, String> {
        let builder = net::client_builder(&self.url, self.authorities.as_deref())?
            .redirect(self.redirect_policy());
        let builder = match pooling {
            Pooling::KeepAlive => builder.pool_idle_timeout(LONGEST_IDLE),
            Pooling::None => builder.pool_max_idle_per_host(0),
            Pooling::NoneCapitalized => {
                builder.pool_max_idle_per_host(0).http1_title_case_headers()
            }
        };
        builder.build().map_err(|error| describe_error(&error))
    }

    fn redirect_policy(&self) -> redirect::Policy {
        let url = self.url.clone();
        redirect::Policy::custom(move |attempt| {
            if may_follow(attempt.status(), &url, attempt.url())
                && attempt.previous().len() < MOST_REDIRECTS
            {
                attempt.follow()
            } else {
                attempt.stop()
            }
        })
    }
}

/// Headers hold secrets, so another origin is never visited.
pub(super) fn may_follow(status: StatusCode, from: &Url, to: &Url) -> bool {
    let keeps_method = matches!(
        status,
        StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT
    );
    keeps_method && from.origin() == to.origin()
}

async fn listening(addresses: &[SocketAddr]) {
    while TcpStream::connect(addresses).await.is_err() {
        sleep(PORT_RETRY).await;
    }
}

/// Sets a header, or takes it out where there is no value.
pub(super) fn set_header(
    headers: &mut HeaderMap,
    name: &str,
    value: Option<&str>,
) -> Result<(), String> {
    let Ok(key) = HeaderName::try_from(name) else {
        return Err(format!("`{name}` is not a valid header name"));
    };
    let Some(value) = value else {
        headers.remove(key);
        return Ok(());
    };
    let Ok(value) = HeaderValue::from_bytes(value.as_bytes()) else {
        return Err(format!(
            "the value of the header `{name}` holds a line end or control character"
        ));
    };
    headers.insert(key, value);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_warming_up_until_it_has_served_or_its_time_is_over() {
        let endpoint = HttpEndpoint::new("http://127.0.0.1:1/mcp", Vec::new()).unwrap();
        let is_warming_up = || endpoint.is_warming_up(StatusCode::SERVICE_UNAVAILABLE);
        let start_until = |end| *endpoint.warm_up.lock().unwrap() = Some(end);
        assert!(!is_warming_up());
        start_until(Instant::now() + Duration::from_secs(600));
        assert!(is_warming_up());
        assert!(!endpoint.is_warming_up(StatusCode::OK) && !is_warming_up());
        start_until(Instant::now() - Duration::from_millis(1));
        assert!(!is_warming_up());
    }
}
