//! Marking the findings that an SDK causes on every server.

use crate::model::results::Report;
use crate::model::transport::Transport;
use crate::talk::wire::Endpoint;
use std::path::Path;

/// The endings of a language's scripts, and the SDKs in that language.
const LANGUAGES: [(&[&str], &[&str]); 3] = [
    (&["py"], &["mcp-1", "mcp-2", "fastmcp-4"]),
    (&["js", "mjs", "cjs", "ts"], &["ts-sdk-1", "ts-sdk-2"]),
    (&[], &["rmcp"]),
];

/// The first habit of its case that explains a finding names the SDKs. A saved tool list has no
/// `endpoint`.
pub(super) fn mark(report: &mut Report, endpoint: Option<&Endpoint>) {
    let transport = endpoint.map(transport);
    let ruled_out = endpoint.map(of_other_languages).unwrap_or_default();
    for result in &mut report.results {
        for finding in &mut result.findings {
            let mut habits = result.about.sdks.iter();
            if let Some(habit) = habits.find(|habit| habit.explains(finding, transport)) {
                let sdks = habit.sdks.iter().cloned();
                let possible = sdks.filter(|sdk| !ruled_out.contains(&sdk.as_str()));
                finding.impact.sdks = possible.collect();
            }
        }
    }
}

/// Both kinds of HTTP count as one, since only a session knows which it speaks.
fn transport(endpoint: &Endpoint) -> Transport {
    match endpoint {
        Endpoint::Http(_) => Transport::Http,
        _ => Transport::Stdio,
    }
}

/// `python server.py` is on no TypeScript SDK. `uvx` and `npx` tell nothing: they start any program.
fn of_other_languages(endpoint: &Endpoint) -> Vec<&'static str> {
    let Endpoint::Stdio(launch) = endpoint else {
        return Vec::new();
    };
    let mut words = std::iter::once(&launch.program).chain(&launch.arguments);
    let own = words.find_map(|word| {
        let ending = Path::new(word).extension()?.to_str()?;
        let mut languages = LANGUAGES.iter();
        languages.find(|(endings, _)| endings.contains(&ending))
    });
    let Some(own) = own else { return Vec::new() };
    let others = LANGUAGES.iter().filter(|language| *language != own);
    others.flat_map(|(_, sdks)| sdks.iter().copied()).collect()
}
