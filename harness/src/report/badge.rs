//! The SVG badge, drawn by reports/templates/badge.svg. It holds none of a server's text.

use super::summary::{self, AreaSummary};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::model::results::{Report, Status};
use askama::Template;

const LABEL: &str = "mcp-conform";
const RED: &str = "#c62828";
const AMBER: &str = "#9a6700";
const GREEN: &str = "#1a7f37";
const GREY: &str = "#57606a";

#[derive(Template)]
#[template(path = "badge.svg")]
struct Badge {
    label: &'static str,
    label_width: usize,
    message: String,
    message_width: usize,
    color: &'static str,
}

impl Badge {
    fn new(message: String, color: &'static str) -> Self {
        Self {
            label: LABEL,
            label_width: box_width(LABEL),
            message_width: box_width(&message),
            message,
            color,
        }
    }
}

/// In pixels. Two characters of the badge's font are about 13 wide.
fn box_width(text: &str) -> usize {
    const TWO_CHARACTERS: usize = 13;
    const PADDING: usize = 14;
    text.len() * TWO_CHARACTERS / 2 + PADDING
}

pub(super) fn to_svg(report: &Report) -> Result<String> {
    match badge(report).render() {
        Ok(svg) => Ok(svg + "\n"),
        Err(error) => Err(Error::cannot("make the badge", error)),
    }
}

fn badge(report: &Report) -> Badge {
    let results = &report.results;
    let failed = results
        .iter()
        .filter(|result| result.fails_run() && result.status() == Status::Failed)
        .count();
    let known = results
        .iter()
        .filter(|result| result.is_baselined())
        .count();
    let passed: usize = summary::areas(report).iter().map(AreaSummary::passes).sum();
    let run_passed = report.exit_code() == 0;
    if failed > 0 {
        Badge::new(format!("{failed} failed"), RED)
    } else if run_passed && known > 0 {
        let known = text::count(known, "known failure");
        Badge::new(format!("{passed} passed, {known}"), AMBER)
    } else if run_passed && passed > 0 {
        Badge::new(format!("{passed} passed"), GREEN)
    } else {
        Badge::new("not judged".to_owned(), GREY)
    }
}
