//! The words in which reports say that a finding is an SDK's doing.

use super::note::Note;
use crate::base::text;
use crate::model::about::About;
use crate::model::finding::Finding;
use crate::model::results::CaseResult;
use indexmap::IndexSet;

/// The columns of the table in docs/sdks.md, as people call them. Whole families come first.
const TITLES: [(&[&str], &str); 8] = [
    (&["mcp-1", "mcp-2", "fastmcp-4"], "the Python SDKs"),
    (&["ts-sdk-1", "ts-sdk-2"], "the TypeScript SDKs"),
    (&["mcp-1"], "Python SDK 1"),
    (&["mcp-2"], "Python SDK 2"),
    (&["fastmcp-4"], "FastMCP 4"),
    (&["ts-sdk-1"], "TypeScript SDK 1"),
    (&["ts-sdk-2"], "TypeScript SDK 2"),
    (&["rmcp"], "rmcp (Rust)"),
];

/// "the Python SDKs and TypeScript SDK 1".
pub(super) fn titles(sdks: &[String]) -> String {
    let mut left: Vec<&str> = sdks.iter().map(String::as_str).collect();
    let mut titles = Vec::new();
    for (members, title) in TITLES {
        if members.iter().all(|member| left.contains(member)) {
            left.retain(|sdk| !members.contains(sdk));
            titles.push(title);
        }
    }
    titles.extend(left);
    text::list(&titles, titles.len())
}

/// No message tells which SDK a server is built on, so this does not claim to know.
pub(super) fn notes(finding: &Finding, result: &CaseResult) -> Vec<Note> {
    if !finding.is_sdks() {
        return Vec::new();
    }
    let sdks = titles(&finding.impact.sdks);
    let said =
        format!("this is the default in {sdks}; on such a server your code is not the cause");
    let mut notes = vec![Note::new("SDK", said)];
    if finding.impact.accepted.is_none() {
        let id = &result.about.id;
        notes.push(Note::new("to accept", format!("--accept-sdk {id}")));
    }
    notes
}

/// For the page of a rule that has such findings.
pub(super) fn of_rule(about: &About) -> Option<String> {
    let all = about.sdks.iter().flat_map(|habit| &habit.sdks);
    let sdks = Vec::from_iter(all.cloned().collect::<IndexSet<_>>());
    if sdks.is_empty() {
        return None;
    }
    Some(format!(
        "One form of this is the default in {}. `--accept-sdk {}` accepts that form alone.",
        titles(&sdks),
        about.id
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_family_has_one_name_and_an_unknown_sdk_keeps_its_own() {
        let named = |sdks: &[&str]| titles(&Vec::from_iter(sdks.iter().map(ToString::to_string)));
        assert_eq!(
            named(&["ts-sdk-1", "mcp-1", "mcp-2", "fastmcp-4"]),
            "the Python SDKs and TypeScript SDK 1"
        );
        assert_eq!(named(&["acme", "mcp-2"]), "Python SDK 2 and acme");
    }
}
