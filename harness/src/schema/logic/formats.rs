//! A value for each `format`, such as `2024-01-02` for `date`.
//!
//! A format asserts nothing, but servers often check it, so the search tries this value first.

/// Addresses are reserved for examples, so that a tool that follows one reaches nobody.
pub(super) fn sample(format: &str) -> Option<&'static str> {
    Some(match format {
        "date-time" | "datetime" => "2024-01-02T03:04:05Z",
        "partial-date-time" => "2024-01-02T03:04:05",
        "date" => "2024-01-02",
        "time" => "03:04:05Z",
        "partial-time" => "03:04:05",
        "duration" => "PT1S",
        "email" | "idn-email" => "user@example.com",
        "hostname" | "idn-hostname" => "example.invalid",
        "ipv4" | "ip" | "ipvanyaddress" => "192.0.2.1",
        "ipv6" => "2001:db8::1",
        "cidrv4" | "ipv4network" | "ipvanynetwork" => "192.0.2.0/24",
        "cidrv6" | "ipv6network" => "2001:db8::/32",
        "uri" | "url" | "iri" | "uri-reference" | "iri-reference" | "uri-template" => {
            "https://example.invalid/a"
        }
        "uuid" | "uuid4" | "guid" => "123e4567-e89b-42d3-a456-426614174000",
        "json-pointer" => "/a",
        "relative-json-pointer" => "0",
        "json" | "json-string" => "{}",
        "byte" | "base64" | "base64url" => "YWJj",
        _ => return None,
    })
}
