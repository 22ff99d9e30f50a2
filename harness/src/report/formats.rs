//! The table of report formats.
//!
//! To add one, write its file in this folder and give it a row in [`FORMATS`]. The row gives it an
//! option in `run` and `diff`, and a key under `[reports]` in the config.

use super::{badge, html, json, junit, markdown};
use crate::base::error::Result;
use crate::judge::drift::Diff;
use crate::model::results::Report;

pub(crate) struct ReportFormat {
    /// `junit` stands for the option `--junit FILE` and the config key `junit`.
    pub name: &'static str,
    /// The option's text in `--help`.
    pub help: &'static str,
    pub syntax: Syntax,
    pub render: fn(Reportable<'_>) -> Result<String>,
}

/// Decides how a character can be escaped in a finished text.
#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    Text,
    Json,
    /// XML or HTML.
    Markup,
}

pub(crate) const FORMATS: &[ReportFormat] = &[
    ReportFormat {
        name: "junit",
        help: "Write JUnit XML",
        syntax: Syntax::Markup,
        render: |content| junit::to_xml(&[content.report]),
    },
    ReportFormat {
        name: "json",
        help: "Write the results as JSON",
        syntax: Syntax::Json,
        render: |content| Ok(json::to_text(content.report, content.diff)),
    },
    ReportFormat {
        name: "markdown",
        help: "Write Markdown, for a job summary or a pull request",
        syntax: Syntax::Text,
        render: |content| Ok(markdown::to_markdown(content.report)),
    },
    ReportFormat {
        name: "html",
        help: "Write one self-contained HTML page",
        syntax: Syntax::Markup,
        render: |content| html::to_html(content.report),
    },
    ReportFormat {
        name: "badge",
        help: "Write an SVG badge",
        syntax: Syntax::Markup,
        render: |content| badge::to_svg(content.report),
    },
];

/// What a report is written from.
#[derive(Clone, Copy)]
pub(crate) struct Reportable<'a> {
    report: &'a Report,
    /// For the `diff` command, the comparison that the results stand for.
    diff: Option<&'a Diff>,
}

impl<'a> Reportable<'a> {
    pub fn run(report: &'a Report) -> Self {
        Self { report, diff: None }
    }

    pub fn diff(report: &'a Report, diff: &'a Diff) -> Self {
        Self {
            report,
            diff: Some(diff),
        }
    }
}
