//! What all HTTP clients of the harness have in common.

use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Certificate, Client, ClientBuilder, Url};
use std::net::IpAddr;
use std::time::{Duration, SystemTime};

/// The statuses that say nothing about a request, only that it could not be served now.
/// Those from 520 are Cloudflare's forms of 502 and 504.
pub(crate) const BUSY_STATUSES: [u16; 10] = [408, 429, 502, 503, 504, 520, 521, 522, 523, 524];

const USER_AGENT: &str = concat!("mcp-conform/", env!("CARGO_PKG_VERSION"));

/// The host, if it is written as a number.
pub(crate) fn ip_address(url: &Url) -> Option<IpAddr> {
    url.host_str()?.trim_matches(['[', ']']).parse().ok()
}

/// Whether the address is this machine's own: `localhost`, a name under it, 127.0.0.0/8 or ::1.
/// A connection to 0.0.0.0 or :: stays on this machine too.
pub(crate) fn is_loopback(url: &Url) -> bool {
    if let Some(address) = ip_address(url) {
        return address.to_canonical().is_loopback() || address.is_unspecified();
    }
    let name = url.host_str().unwrap_or_default().trim_end_matches('.');
    name == "localhost" || name.ends_with(".localhost")
}

/// For requests to the origin of `url`. `authorities` are further ones to trust, as PEM.
pub(crate) fn client_builder(
    url: &Url,
    authorities: Option<&[u8]>,
) -> Result<ClientBuilder, String> {
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds without CMake or NASM"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder().user_agent(USER_AGENT);
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Loading the system's certificates takes longer than most runs.
        builder = builder.tls_certs_only([]);
    } else if let Some(pem) = authorities {
        let authorities = Certificate::from_pem_bundle(pem).unwrap_or_default();
        if authorities.is_empty() {
            return Err("the file given to --ca-file holds no PEM certificate".to_owned());
        }
        builder = builder.tls_certs_merge(authorities);
    }
    Ok(builder)
}

/// `Retry-After` holds seconds or a date.
pub(crate) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = value.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = httpdate::parse_http_date(value).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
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
        super::is_loopback(&Url::parse(&format!("http://{host}/mcp")).unwrap())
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

    #[test]
    fn retry_after_is_read_as_seconds_or_a_date_and_nothing_else() {
        let read = |value: &str| {
            retry_after(&HeaderMap::from_iter([(
                RETRY_AFTER,
                value.parse().unwrap(),
            )]))
        };
        assert_eq!(read("2"), Some(Duration::from_secs(2)));
        assert_eq!(read("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert!(read("Tue, 31 Dec 2999 23:59:59 GMT") > Some(Duration::from_secs(1)));
        for unreadable in ["soon", "-1", "NaN", "1e999"] {
            assert_eq!(read(unreadable), None);
        }
    }
}
