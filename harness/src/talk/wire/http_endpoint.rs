//! The address of an HTTP server, the client that reaches it, and the command that serves it.

use super::launch::Launch;
use super::process::Process;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Certificate, Client, StatusCode, Url, redirect};
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;
use tokio::net::TcpStream;
use tokio::time::sleep;

const MOST_REDIRECTS: usize = 10;
/// A port cannot be waited on, only tried again.
const PORT_RETRY: Duration = Duration::from_millis(10);
/// Servers commonly close a connection after two to five idle seconds. Ours is given up before.
const LONGEST_IDLE: Duration = Duration::from_secs(1);
const USER_AGENT: &str = concat!("mcp-conform/", env!("CARGO_PKG_VERSION"));

#[derive(Clone, Debug)]
pub(crate) struct HttpEndpoint {
    pub url: Url,
    pub headers: Vec<(String, String)>,
    /// The command that serves `url`, if the harness is to start it.
    pub launch: Option<Launch>,
    /// Further certificate authorities to trust, as PEM.
    pub authorities: Option<Vec<u8>>,
}

/// Whether a connection serves more than one request.
#[derive(Clone, Copy)]
pub(crate) enum Pooling {
    KeepAlive,
    None,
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

    /// Whether the address is this machine's own: `localhost`, a name under it, 127.0.0.0/8 or ::1.
    /// A connection to 0.0.0.0 or :: stays on this machine too.
    pub fn is_loopback(&self) -> bool {
        let host = self.url.host_str().unwrap_or_default();
        if let Ok(address) = host.trim_matches(['[', ']']).parse::<IpAddr>() {
            return address.to_canonical().is_loopback() || address.is_unspecified();
        }
        let name = host.trim_end_matches('.');
        name == "localhost" || name.ends_with(".localhost")
    }

    pub fn client(&self, pooling: Pooling) -> Result<Client, String> {
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds without CMake or NASM"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = Client::builder()
            .redirect(self.redirect_policy())
            .user_agent(USER_AGENT);
        builder = match pooling {
            Pooling::KeepAlive => builder.pool_idle_timeout(LONGEST_IDLE),
            Pooling::None => builder.pool_max_idle_per_host(0),
        };
        if self.is_loopback() {
            builder = builder.no_proxy();
        }
        if self.url.scheme() == "http" {
            // Loading the system's certificates takes longer than most runs.
            builder = builder.tls_certs_only([]);
        } else if let Some(pem) = &self.authorities {
            let authorities = Certificate::from_pem_bundle(pem).unwrap_or_default();
            if authorities.is_empty() {
                return Err("the file given to --ca-file holds no PEM certificate".to_owned());
            }
            builder = builder.tls_certs_merge(authorities);
        }
        builder.build().map_err(|error| describe_error(&error))
    }

    /// Headers hold secrets, so another origin is never visited.
    fn redirect_policy(&self) -> redirect::Policy {
        let origin = self.url.origin();
        redirect::Policy::custom(move |attempt| {
            let keeps_method = matches!(
                attempt.status(),
                StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT
            );
            let stays = attempt.url().origin() == origin;
            if keeps_method && stays && attempt.previous().len() < MOST_REDIRECTS {
                attempt.follow()
            } else {
                attempt.stop()
            }
        })
    }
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

/// The innermost cause, since the outer ones only say that a request failed.
pub(crate) fn describe_error(error: &reqwest::Error) -> String {
    let mut cause: &(dyn std::error::Error + 'static) = error;
    while let Some(inner) = inner_error(cause) {
        cause = inner;
    }
    match cause.downcast_ref() {
        Some(rustls::Error::InvalidCertificate(_) | rustls::Error::NoCertificatesPresented) => {
            format!("TLS failed: {cause}; --ca-file names an authority to trust")
        }
        Some(rustls::Error::InvalidMessage(_)) => {
            format!("TLS failed: {cause}; the server may speak plain http")
        }
        _ => cause.to_string(),
    }
}

/// As `source`, which for an `io::Error` skips the error that it wraps.
fn inner_error<'a>(
    error: &'a (dyn std::error::Error + 'static),
) -> Option<&'a (dyn std::error::Error + 'static)> {
    match error.downcast_ref::<std::io::Error>() {
        Some(wrapper) => Some(wrapper.get_ref()?),
        None => error.source(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_loopback(host: &str) -> bool {
        HttpEndpoint::new(&format!("http://{host}/mcp"), Vec::new())
            .unwrap()
            .is_loopback()
    }

    #[test]
    fn every_spelling_of_this_machine_is_loopback() {
        for host in [
            "LOCALHOST.",
            "app.localhost",
            "127.0.0.2",
            "127.1",
            "0.0.0.0",
        ] {
            assert!(is_loopback(host), "{host}");
        }
        for host in ["[::1]", "[::ffff:127.0.0.1]"] {
            assert!(is_loopback(host), "{host}");
        }
        for host in [
            "localhost.example",
            "notlocalhost",
            "192.0.2.1",
            "[2001:db8::1]",
        ] {
            assert!(!is_loopback(host), "{host}");
        }
    }
}
