//! The program that carried a message, and the findings for what it did to it.

use super::changes::Change;
use crate::base::json::Json;
use crate::base::text;
use crate::case::payload;
use crate::judge::roundtrip::difference::Difference;
use crate::judge::roundtrip::wording;
use crate::model::finding::{Finding, Level};
use crate::model::program::Program;
use crate::model::revision::Revision;
use crate::talk::session::PROGRESS_KEY;

/// The prefixes of the keys in `_meta` that belong to one hop.
const OWN_META: [&str; 2] = ["io.modelcontextprotocol/", "mcp-conform/"];
/// The members that revisions before 2025-06-18 do not have.
const STRUCTURED: [&str; 2] = ["/structuredContent", "/outputSchema"];

pub(crate) struct Carrier<'a> {
    pub program: Program,
    /// The older of the revisions on its two sides.
    pub revision: Revision,
    /// Names the request, as in "the call of `echo`".
    pub subject: &'a str,
}

impl Carrier<'_> {
    pub(super) fn finding(&self, level: Level, kind: &str, problem: &str) -> Finding {
        Finding::new(level, format!("{}: {problem}", self.subject)).kind(kind)
    }

    /// `whole` names what the change is in, as in "the result".
    pub(super) fn describe(&self, change: &Change<'_>, whole: &str, level: Level) -> Finding {
        let place = match change.at.as_str() {
            "" => whole.to_owned(),
            at => format!("in {whole}, `{}`", text::clip(at, 120)),
        };
        let finding = match (change.sent, change.received) {
            (Some(sent), Some(received)) => {
                let (kind, how) = diagnose(sent, received);
                let problem = format!("{place} {how}");
                self.altered(kind, &problem, [sent, received], level)
                    .cause(format!("{kind} in {whole}"))
            }
            (Some(sent), None) => self
                .finding(level, "key-dropped", &format!("{place} is dropped"))
                .detail("sent", text::brief(sent)),
            (None, added) => self
                .finding(level, "key-added", &format!("{place} is added"))
                .detail("received", added.map(text::brief).unwrap_or_default()),
        };
        finding.at(&change.at)
    }

    fn altered(&self, kind: &str, problem: &str, both: [&Json; 2], level: Level) -> Finding {
        let [sent, received] = both;
        // An application's language may have no room for such a value. A proxy need not read it.
        let is_excused = self.program == Program::Client && !payload::is_interoperable(sent);
        let level = if is_excused { Level::Warning } else { level };
        let [sent, received] = wording::side_by_side(sent, received);
        let finding = self.finding(level, kind, problem);
        finding.detail("sent", sent).detail("received", received)
    }

    /// Whether a member is dropped that one side's revision does not have.
    pub(super) fn is_too_new(&self, change: &Change<'_>) -> bool {
        self.revision < Revision::V2025_06_18
            && change.received.is_none()
            && STRUCTURED.contains(&change.at.as_str())
    }
}

/// The kind of a change, and the words for it.
fn diagnose(sent: &Json, received: &Json) -> (&'static str, String) {
    match (sent, received) {
        (Json::Bool(_), Json::Bool(copy)) => ("altered", format!("arrives as {copy}")),
        (Json::Array(own), Json::Array(copy)) if own.len() != copy.len() => {
            let items = text::count(copy.len(), "item");
            (
                "altered",
                format!("arrives with {items}, not {}", own.len()),
            )
        }
        _ => match Difference::between(sent, received) {
            Some(Difference { diagnosis, .. }) => (
                diagnosis.name(),
                diagnosis.what().replace("comes back", "arrives"),
            ),
            None => ("altered", "arrives altered".to_owned()),
        },
    }
}

/// `params` or a result, without what each hop writes anew. It always has a `_meta`.
pub(super) fn end_to_end(value: &Json) -> Json {
    let mut kept = match value {
        Json::Null => Json::object(),
        given => given.clone(),
    };
    for key in ["resultType", "ttlMs", "cacheScope"] {
        kept.remove(key);
    }
    let mut meta = Json::object();
    for (key, member) in value["_meta"].members() {
        if key != PROGRESS_KEY && !OWN_META.iter().any(|prefix| key.starts_with(prefix)) {
            meta.set(key, member);
        }
    }
    kept.set("_meta", meta);
    kept
}
