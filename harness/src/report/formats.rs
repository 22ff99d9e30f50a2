//! The table of report formats.
//!
//! To add one, write its file in this folder and give it a row in [`FORMATS`]. The row gives it an
//! option in `run` and `diff`, and a key under `[reports]` in the config.

use super::{badge, html, json, junit, markdown, sarif};
use crate::base::error::Result;
use crate::base::json::Pieces;
use crate::judge::drift::Diff;
use crate::model::comparison::Comparison;
use crate::model::results::Report;

pub(crate) struct ReportFormat {
    /// `junit` stands for the option `--junit FILE` and the config key `junit`.
    pub name: &'static str,
    /// The option's text in `--help`.
    pub help: &'static str,
    pub syntax: Syntax,
    pub render: fn(Reportable<'_>) -> Result<Pieces<'_>>,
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
        render: |content| junit::to_xml(&content.servers()).map(whole),
    },
    ReportFormat {
        name: "json",
        help: "Write the results as JSON",
        syntax: Syntax::Json,
        render: |content| match content.comparison {
            Some(comparison) => Ok(json::of_several(comparison)),
            None => Ok(json::to_text(content.report, content.diff)),
        },
    },
    ReportFormat {
        name: "markdown",
        help: "Write Markdown, for a job summary or a pull request",
        syntax: Syntax::Text,
        render: |content| match content.comparison {
            Some(comparison) => Ok(whole(markdown::of_several(comparison))),
            None => Ok(whole(markdown::to_markdown(content.report))),
        },
    },
    ReportFormat {
        name: "html",
        help: "Write one self-contained HTML page",
        syntax: Syntax::Markup,
        render: |content| match content.comparison {
            Some(comparison) => html::of_several(comparison).map(whole),
            None => html::to_html(content.report).map(whole),
        },
    },
    ReportFormat {
        name: "sarif",
        help: "Write SARIF 2.1.0, for code scanning and editors",
        syntax: Syntax::Json,
        render: |content| Ok(sarif::to_text(content.servers())),
    },
    ReportFormat {
        name: "badge",
        help: "Write an SVG badge",
        syntax: Syntax::Markup,
        render: |content| badge::to_svg(content.report).map(whole),
    },
];

fn whole<'a>(text: String) -> Pieces<'a> {
    Box::new(std::iter::once(text))
}

/// What a report is written from.
#[derive(Clone, Copy)]
pub(crate) struct Reportable<'a> {
    /// For several servers, it holds the results of them all.
    report: &'a Report,
    comparison: Option<&'a Comparison>,
    /// For the `diff` command, the comparison that the results stand for.
    diff: Option<&'a Diff>,
}

impl<'a> Reportable<'a> {
    pub fn run(report: &'a Report) -> Self {
        Self {
            report,
            comparison: None,
            diff: None,
        }
    }

    pub fn several(comparison: &'a Comparison) -> Self {
        Self {
            comparison: Some(comparison),
            ..Self::run(&comparison.whole)
        }
    }

    /// One report for each server.
    fn servers(self) -> Vec<&'a Report> {
        match self.comparison {
            Some(comparison) => comparison.servers.iter().collect(),
            None => vec![self.report],
        }
    }

    pub fn diff(report: &'a Report, diff: &'a Diff) -> Self {
        Self {
            diff: Some(diff),
            ..Self::run(report)
        }
    }
}
