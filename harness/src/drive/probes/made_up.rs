//! Names, versions and a method that no server has.

use crate::model::revision::Revision;
use crate::talk::session::Request;

/// For a tool, prompt, resource, task or method.
pub(super) const UNKNOWN: &str = "mcp-conform-no-such-name";
/// A server that looks names up in a JavaScript object finds this one.
pub(super) const INHERITED: &str = "constructor";
pub(super) const UNKNOWN_URI: &str = "mcp-conform-no-such-name://resource";
/// For an argument. Taken for an address, it names no host.
pub(super) const ANY_TEXT: &str = "example.invalid";

pub(super) const PAST_VERSION: &str = "1999-01-01";
pub(super) const FUTURE_VERSION: &str = "2099-01-01";
/// It lies between two revisions, so a server that only checks a range of dates takes it.
const SKIPPED_VERSION: &str = "2025-08-01";
pub(super) const UNKNOWN_VERSIONS: [&str; 3] = [PAST_VERSION, FUTURE_VERSION, SKIPPED_VERSION];

/// Versions that are no date. Two pass for `valid` where a server compares only a part.
pub(super) fn malformed_versions(valid: Revision) -> [String; 3] {
    let valid = valid.as_str();
    let (year_and_month, _) = valid.rsplit_once('-').unwrap_or_default();
    [
        "not-a-version".to_owned(),
        format!("{valid}-draft"),
        year_and_month.to_owned(),
    ]
}

pub(super) fn unknown_method() -> Request {
    Request::new(format!("{UNKNOWN}/method"), None)
}
