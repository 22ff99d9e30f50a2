//! The Markdown report, for a job summary or a pull request.

use super::findings::Colors;
use super::{clients, evidence, findings, summary};
use crate::base::secrets::redact;
use crate::base::text;
use crate::model::results::{CaseResult, Report};
use std::fmt::Write as _;

/// A pull request's comment holds 65,536 characters.
const MOST_FINDING_BYTES: usize = 50_000;
const MOST_GAPS: usize = 25;

/// Text as a code span, where no markup, link or mention is read.
pub(super) fn code(text: &str) -> String {
    let shown = text::visible(&redact(text));
    let fence = "`".repeat(longest_run(&shown) + 1);
    let pad = if fence.len() > 1 || shown.starts_with(' ') || shown.is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{shown}{pad}{fence}")
}

/// A table splits its cells before it reads code spans.
fn cell(text: &str) -> String {
    code(&text.replace('|', "<U+007C>"))
}

fn longest_run(text: &str) -> usize {
    text.split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0)
}

pub(crate) fn to_markdown(report: &Report) -> String {
    let mut out = format!(
        "## MCP conformance: {}\n\n| | Verdict | Cases |\n| --- | --- | --- |\n",
        code(&summary::server_name(report))
    );
    for area in summary::areas(report) {
        let _ = writeln!(
            out,
            "| {} | **{}** | {} |",
            area.name,
            area.verdict(),
            area.counts()
        );
    }
    if !report.clients.columns.is_empty() {
        out += "\n| Client | Verdict | For | Why |\n| --- | --- | --- | --- |\n";
        for column in &report.clients.columns {
            let reason = Some(clients::reason(column))
                .filter(|reason| !reason.is_empty())
                .map(|reason| cell(&reason));
            let _ = writeln!(
                out,
                "| {} | **{}** | {} | {} |",
                cell(&column.client),
                column.verdict.as_str(),
                clients::extent(column),
                reason.unwrap_or_default()
            );
        }
        clients::footnotes(&report.clients).for_each(|footnote| _ = writeln!(out, "\n{footnote}"));
    }
    for (heading, results) in evidence::sections(report) {
        let _ = writeln!(out, "\n### {heading}");
        let mut rest = results.into_iter();
        while out.len() < MOST_FINDING_BYTES
            && let Some(result) = rest.next()
        {
            out += &case(result);
        }
        if rest.len() > 0 {
            let _ = writeln!(out, "\nThe JSON report lists {} more.", rest.len());
        }
    }
    for (position, (reason, names)) in evidence::gaps(report)
        .into_iter()
        .take(MOST_GAPS)
        .enumerate()
    {
        let heading = if position == 0 {
            "\n### Not tested\n\n"
        } else {
            ""
        };
        let _ = writeln!(
            out,
            "{heading}- {}: {}",
            code(&text::clip(&reason, 150)),
            text::list(names.iter().map(|name| code(&text::clip(name, 60))), 3)
        );
    }
    let facts: Vec<String> = evidence::facts(report)
        .into_iter()
        .map(|(label, fact)| format!("{label} {}", code(&text::clip(&fact, 300))))
        .collect();
    out + "\n" + &facts.join(" · ") + "\n"
}

fn case(result: &CaseResult) -> String {
    let body = findings::render(result, Colors::Off);
    let fence = "`".repeat(longest_run(&body).max(2) + 1);
    format!(
        "\n{} **{}**\n\n{fence}text\n{body}{fence}\n",
        code(&result.about.id),
        evidence::status_word(result)
    )
}
