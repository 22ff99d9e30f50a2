//! Annotations for GitHub Actions.

use super::findings;
use crate::base::secrets::redact;
use crate::base::text::{clip, visible, visible_lines};
use crate::model::results::Report;

pub(crate) fn is_running() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// Two lines between which the runner obeys no command, such as an `::error` that a server sent.
pub(crate) struct CommandFence {
    /// Random, so that a server cannot close the fence.
    token: String,
}

impl CommandFence {
    pub fn new() -> Self {
        Self {
            token: format!("mcp-conform-{:032x}", fastrand::u128(..)),
        }
    }

    pub fn opening(&self) -> String {
        format!("::stop-commands::{}\n", self.token)
    }

    pub fn closing(&self) -> String {
        format!("::{}::\n", self.token)
    }
}

pub(crate) fn annotations(report: &Report) -> String {
    let data = |text: &str| {
        visible_lines(&redact(text))
            .replace('%', "%25")
            .replace('\n', "%0A")
    };
    let property = |text: &str| data(&visible(text)).replace(':', "%3A").replace(',', "%2C");
    let mut lines = String::new();
    for result in &report.results {
        for group in findings::groups(result)
            .iter()
            .filter(|group| group.first().impact.accepted.is_none())
            .take(findings::MOST_ENTRIES)
        {
            let finding = group.first();
            let in_file = finding
                .location
                .place
                .as_deref()
                .and_then(|place| place.rsplit_once(':'))
                .filter(|(_, line)| line.parse::<usize>().is_ok());
            let of_case = (!result.about.builtin).then_some((result.about.file.as_str(), "1"));
            let place = in_file
                .or(of_case)
                .map(|(file, line)| format!("file={},line={line},", property(file)))
                .unwrap_or_default();
            let notes = group.notes(result).into_iter().chain(
                findings::case_notes(result)
                    .into_iter()
                    .filter(|(label, _)| *label == "fix"),
            );
            let message: String = [clip(&finding.message, 1000)]
                .into_iter()
                .chain(notes.map(|(label, note)| format!("\n{label}: {note}")))
                .collect();
            lines += &format!(
                "::{} {place}title={}::{}\n",
                finding.level().as_str(),
                property(&result.about.id),
                data(&message)
            );
        }
    }
    lines
}
