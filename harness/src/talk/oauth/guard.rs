//! Which addresses a server may send us to.
//!
//! The server chooses the addresses of its metadata and of its authorization server. Unguarded, it
//! could have the harness send requests into the network in which the harness runs.

use crate::talk::net;
use reqwest::Url;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// From the most sheltered to the least. A server may name its own zone, or a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Zone {
    /// Where cloud machines are handed their credentials. It is closed even to a local server.
    LinkLocal,
    Loopback,
    Private,
    Public,
}

impl Zone {
    pub fn of(address: IpAddr) -> Self {
        match address.to_canonical() {
            IpAddr::V4(address) => Self::of_v4(address),
            IpAddr::V6(address) => Self::of_v6(address),
        }
    }

    fn of_v4(address: Ipv4Addr) -> Self {
        match address.octets() {
            [0 | 127, ..] => Self::Loopback,
            [169, 254, ..] => Self::LinkLocal,
            // Carriers' networks, protocol assignments, benchmarks, multicast and reserved ones.
            [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [224..=255, ..] => {
                Self::Private
            }
            _ if address.is_private() => Self::Private,
            _ => Self::Public,
        }
    }

    fn of_v6(address: Ipv6Addr) -> Self {
        let embedded = |high: u16, low: u16| {
            Self::of_v4(Ipv4Addr::from((u32::from(high) << 16) | u32::from(low)))
        };
        match address.segments() {
            // IPv4-compatible, NAT64 and 6to4 addresses lead to the IPv4 address inside them.
            [0, 0, 0, 0, 0, 0, high, low]
            | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
            | [0x2002, high, low, ..] => embedded(high, low),
            [0xfe80..=0xfebf, ..] => Self::LinkLocal,
            [0x2000..=0x3fff, ..] => Self::Public,
            _ => Self::Private,
        }
    }

    /// The zone of a server with these addresses. Where that is in doubt, it is trusted least.
    pub fn of_server(addresses: &[IpAddr]) -> Self {
        let zones = addresses.iter().copied().map(Self::of);
        zones.max().unwrap_or(Self::Public)
    }

    fn name(self) -> &'static str {
        match self {
            Self::LinkLocal => "link-local",
            Self::Loopback => "loopback",
            Self::Private => "private",
            Self::Public => "public",
        }
    }

    /// Whether a server in this zone may send us to `url`, whose host has these addresses.
    pub fn check(self, url: &Url, addresses: &[IpAddr]) -> Result<(), String> {
        match addresses.iter().copied().map(Self::of).min() {
            Some(zone) if zone < self => Err(format!(
                "{url} is at a {} address, to which a server at a {} one may not send us",
                zone.name(),
                self.name()
            )),
            _ => Ok(()),
        }
    }
}

/// Plain HTTP is for loopback alone.
pub(crate) fn is_encrypted_or_local(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && net::is_loopback(url))
}

pub(super) fn check_scheme(url: &Url) -> Result<(), String> {
    if is_encrypted_or_local(url) {
        return Ok(());
    }
    Err(format!(
        "{url} is no https address, and plain HTTP is for loopback alone"
    ))
}

#[cfg(test)]
mod tests {
    //! Nothing here opens a socket or looks up a name.

    use super::*;

    fn zone(address: &str) -> Zone {
        Zone::of(address.parse().unwrap())
    }

    #[test]
    fn every_spelling_of_an_address_is_in_its_zone() {
        let zones = [
            (
                Zone::Loopback,
                "127.0.0.2 0.0.0.0 ::1 :: ::ffff:127.0.0.1 64:ff9b::7f00:1",
            ),
            (
                Zone::LinkLocal,
                "169.254.1.1 ::ffff:169.254.1.1 fe80::1 2002:a9fe:101::",
            ),
            (
                Zone::Private,
                "10.1.2.3 172.31.0.1 192.168.0.1 100.64.0.1 fd00::1 ::ffff:10.0.0.1",
            ),
            (
                Zone::Public,
                "192.0.2.1 172.32.0.1 100.128.0.1 2001:db8::1 64:ff9b::c000:201",
            ),
        ];
        for (expected, addresses) in zones {
            for address in addresses.split(' ') {
                assert_eq!(zone(address), expected, "{address}");
            }
        }
    }

    #[test]
    fn a_server_names_its_own_zone_or_a_less_sheltered_one() {
        let url = Url::parse("https://issuer.example").unwrap();
        let allows = |server: &str, target: &[&str]| {
            let addresses: Vec<IpAddr> = target.iter().map(|one| one.parse().unwrap()).collect();
            zone(server).check(&url, &addresses).is_ok()
        };
        assert!(allows("192.0.2.1", &["198.51.100.1"]));
        assert!(!allows("192.0.2.1", &["10.0.0.1"]));
        assert!(!allows("192.0.2.1", &["198.51.100.1", "127.0.0.1"]));
        assert!(allows("10.0.0.1", &["192.168.0.1"]));
        assert!(!allows("10.0.0.1", &["::1"]));
        assert!(allows("127.0.0.1", &["10.0.0.1"]));
        assert!(!allows("127.0.0.1", &["169.254.1.1"]));
    }

    #[test]
    fn a_server_with_a_public_address_or_none_that_is_known_is_public() {
        let both = ["127.0.0.1".parse().unwrap(), "192.0.2.1".parse().unwrap()];
        assert_eq!(Zone::of_server(&both), Zone::Public);
        assert_eq!(Zone::of_server(&[]), Zone::Public);
    }

    #[test]
    fn plain_http_is_for_loopback_alone() {
        let is_fit = |url| is_encrypted_or_local(&Url::parse(url).unwrap());
        assert!(is_fit("https://issuer.example") && is_fit("http://localhost:1/token"));
        for url in [
            "http://issuer.example",
            "http://localhost.issuer.example",
            "http://127.0.0.1@issuer.example",
            "file://localhost/etc",
            "javascript:alert(1)",
        ] {
            assert!(!is_fit(url), "{url}");
        }
    }
}
