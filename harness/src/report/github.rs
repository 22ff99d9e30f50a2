//! Annotations for GitHub Actions, which are lines such as this one:
//!
//! ```text
//! ::error file=cases.yaml,line=3,title=shop/adds::the result differs%0Afix: ...
//! ```

use super::coverage;
use super::findings::MOST_GROUPS;
use super::formats::Syntax;
use super::groups::{self, FindingGroup};
use crate::base::secrets::redact;
use crate::base::text::{self, visible, visible_lines};
use crate::model::comparison::Comparison;
use crate::model::finding::{Finding, Level};
use crate::model::results::{CaseResult, Report};
use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

/// GitHub shows this many errors of a step, and as many warnings.
const MOST_SHOWN: usize = 10;
const MOST_CASES_NAMED: usize = 100;

/// The runner obeys `::` at the start of a line, and the older `##[` anywhere in one. Colours may
/// be stripped on the way, so they count for nothing.
static COMMAND_START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:[^\S\n]|\x1B\[[0-9;]*m)*::|##\[").expect("the pattern is valid")
});

pub(crate) fn is_running() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// Under GitHub Actions, `text` with nothing that the runner would obey. The last character of
/// each `::` or `##[` is escaped in the way of its syntax, so that JSON keeps its value.
pub(crate) fn without_commands(text: &str, syntax: Syntax) -> Cow<'_, str> {
    if is_running() {
        escape_commands(text, syntax)
    } else {
        Cow::Borrowed(text)
    }
}

fn escape_commands(text: &str, syntax: Syntax) -> Cow<'_, str> {
    COMMAND_START.replace_all(text, |found: &regex::Captures<'_>| {
        let mut start = found[0].to_owned();
        let code = start.pop().map_or(0, u32::from);
        match syntax {
            Syntax::Text => format!("{start}<U+{code:04X}>"),
            Syntax::Json => format!("{start}\\u{code:04x}"),
            Syntax::Markup => format!("{start}&#{code};"),
        }
    })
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

/// One line for each group of findings that is not accepted, and one for the coverage.
pub(crate) fn annotations(report: &Report) -> String {
    of_findings(report) + &coverage_notice(report)
}

pub(crate) fn annotations_of_several(comparison: &Comparison) -> String {
    let notices: String = comparison.servers.iter().map(coverage_notice).collect();
    of_findings(&comparison.whole) + &notices
}

fn of_findings(report: &Report) -> String {
    annotations_of_level(report, Level::Error) + &annotations_of_level(report, Level::Warning)
}

fn coverage_notice(report: &Report) -> String {
    let lines = coverage::lines(&report.coverage);
    if lines.is_empty() {
        return String::new();
    }
    let title = match &report.label {
        Some(server) => escape_property(&format!("coverage of {server}")),
        None => "coverage".to_owned(),
    };
    format!(
        "::notice title={title}::{}\n",
        escape_data(&lines.join("\n"))
    )
}

/// Since few are shown, every case gets one before any gets a second.
fn annotations_of_level(report: &Report, level: Level) -> String {
    let mut ids = Vec::new();
    let mut first_lines = Vec::new();
    let mut further_lines = String::new();
    for result in &report.results {
        let groups = groups::groups(result);
        let new_groups = groups.iter().filter(|group| !group.is_accepted());
        let mut lines = new_groups
            .take(MOST_GROUPS)
            .filter(|group| group.first().level() == level)
            .map(|group| annotation(result, group));
        if let Some(first) = lines.next() {
            ids.push(&result.about.id);
            first_lines.push(first);
            further_lines.extend(lines);
        }
    }
    if ids.len() > MOST_SHOWN {
        let last_shown = MOST_SHOWN - 1;
        first_lines.insert(last_shown, other_cases(level, &ids[last_shown..]));
    }
    first_lines.concat() + &further_lines
}

/// Names the cases whose own annotations will not be shown.
fn other_cases(level: Level, ids: &[&String]) -> String {
    let level = level.as_str();
    let names = escape_data(&text::list(ids, MOST_CASES_NAMED));
    format!("::{level} title={} more cases::{names}\n", ids.len())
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
    escape_data(&visible(&redact(text)))
        .replace(':', "%3A")
        .replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_escaped_in_the_way_of_its_syntax() {
        let text = "::a\n \x1b[1m::b\nstd::fmt ###[c]";
        assert_eq!(
            escape_commands(text, Syntax::Text),
            ":<U+003A>a\n \x1b[1m:<U+003A>b\nstd::fmt ###<U+005B>c]"
        );
        assert_eq!(
            escape_commands("::a ##[b]", Syntax::Markup),
            ":&#58;a ##&#91;b]"
        );
        assert_eq!(
            escape_commands(r###""##[a]""###, Syntax::Json),
            r###""##\u005ba]""###
        );
    }
}
