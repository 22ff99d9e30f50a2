//! Annotations for GitHub Actions, which are lines such as this one:
//!
//! ```text
//! ::error file=cases.yaml,line=3,title=shop/adds::the result differs%0Afix: ...
//! ```

use super::findings::MOST_GROUPS;
use super::groups::{self, FindingGroup};
use crate::base::secrets::redact;
use crate::base::text::{visible, visible_lines};
use crate::model::finding::Finding;
use crate::model::results::{CaseResult, Report};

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

/// One line for each group of findings that is not accepted.
pub(crate) fn annotations(report: &Report) -> String {
    let mut lines = String::new();
    for result in &report.results {
        let groups = groups::groups(result);
        let new_groups = groups.iter().filter(|group| !group.is_accepted());
        for group in new_groups.take(MOST_GROUPS) {
            lines += &annotation(result, group);
        }
    }
    lines
}

fn annotation(result: &CaseResult, group: &FindingGroup<'_>) -> String {
    let level = group.first().level().as_str();
    let place = match file_and_line(result, group.first()) {
        Some((file, line)) => format!("file={},line={line},", escape_property(file)),
        None => String::new(),
    };
    let title = escape_property(&result.about.id);
    let mut message = group.message();
    for note in group.notes().into_iter().chain(groups::case_fix(result)) {
        message += &format!("\n{}: {}", note.label, note.text);
    }
    format!(
        "::{level} {place}title={title}::{}\n",
        escape_data(&message)
    )
}

/// The finding's own place if it reads `FILE:LINE`, or else the top of the user's case file.
fn file_and_line<'a>(result: &'a CaseResult, finding: &'a Finding) -> Option<(&'a str, &'a str)> {
    if let Some(place) = &finding.location.place
        && let Some((file, line)) = place.rsplit_once(':')
        && line.parse::<usize>().is_ok()
    {
        Some((file, line))
    } else if result.about.builtin {
        None
    } else {
        Some((&result.about.file, "1"))
    }
}

fn escape_data(text: &str) -> String {
    visible_lines(&redact(text))
        .replace('%', "%25")
        .replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(&visible(text))
        .replace(':', "%3A")
        .replace(',', "%2C")
}
