//! The HTML report: one page, with no script and nothing to fetch.

use super::{clients, evidence, findings, summary};
use crate::base::secrets::redact;
use crate::base::text;
use crate::model::grid::{Grid, Standing};
use crate::model::results::{CaseResult, Report, Status};

const STYLE: &str = include_str!("../../../reports/templates/report.css");
const MOST_ENTRIES: usize = 100;
const MOST_ROWS: usize = 500;
/// Labels whose text is a value or a command, and so is shown as code.
const VERBATIM: [&str; 5] = ["sent", "received", "witness", "stderr", "rerun"];

pub(super) fn escape(text: &str) -> String {
    let shown = text::visible_lines(&redact(text));
    shown
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// Escaped, with `code` spans set as code.
fn prose(text: &str) -> String {
    let escaped = escape(text);
    let parts: Vec<&str> = escaped.split('`').collect();
    let span = |(index, part): (usize, &&str)| {
        if index % 2 == 1 {
            format!("<code>{part}</code>")
        } else {
            (*part).to_owned()
        }
    };
    if parts.len() % 2 == 1 {
        parts.iter().enumerate().map(span).collect()
    } else {
        escaped
    }
}

fn tone(status: Status) -> &'static str {
    match status {
        Status::Passed => "good",
        Status::Warned => "warn",
        Status::Failed | Status::Errored => "bad",
        Status::Skipped => "none",
    }
}

pub(crate) fn to_html(report: &Report) -> String {
    let card = |area: &summary::Area<'_>| {
        format!(
            "<div class=\"{}\">{}<b>{}</b><span class=\"quiet\">{}</span></div>\n",
            tone(area.status()),
            area.name,
            area.verdict(),
            area.counts()
        )
    };
    let section = |(heading, results): (&str, Vec<&CaseResult>)| {
        format!(
            "<h2>{heading}</h2>\n{}",
            results.into_iter().map(case).collect::<String>()
        )
    };
    let name = escape(&summary::server_name(report));
    [
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n".to_owned(),
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
            .to_owned(),
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n".to_owned(),
        format!("<title>{name}: MCP conformance</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n"),
        format!("<p class=\"quiet\">MCP conformance report</p>\n<h1>{name}</h1>\n"),
        format!("<div class=\"verdicts\">\n{}</div>\n", summary::areas(report).iter().map(card).collect::<String>()),
        client_tables(&report.clients),
        evidence::sections(report).into_iter().map(section).collect(),
        gaps(report),
        passes(report),
        format!("<h2>This run</h2>\n{}</body>\n</html>\n", definitions(evidence::facts(report))),
    ]
    .concat()
}

fn definitions(lines: Vec<(&'static str, String)>) -> String {
    let line = |(label, text): (&str, String)| match VERBATIM.contains(&label) {
        true => format!("<dt>{label}</dt><dd><code>{}</code></dd>\n", escape(&text)),
        false => format!("<dt>{label}</dt><dd>{}</dd>\n", prose(&text)),
    };
    if lines.is_empty() {
        String::new()
    } else {
        format!(
            "<dl>\n{}</dl>\n",
            lines.into_iter().map(line).collect::<String>()
        )
    }
}

fn case(result: &CaseResult) -> String {
    let entry = |group: &findings::Group<'_>| {
        let finding = group.first();
        let excerpt = finding
            .evidence
            .excerpt
            .as_deref()
            .map(|excerpt| format!("<pre>{}</pre>\n", escape(excerpt)));
        format!(
            "<div class=\"finding\">\n<p><b class=\"{}\">{}</b> {}</p>\n<p class=\"quiet\"><code>{}</code></p>\n{}{}</div>\n",
            tone(Status::of(finding)),
            group.severity(),
            prose(&text::clip(&finding.message, 1000)),
            escape(&group.place()),
            excerpt.unwrap_or_default(),
            definitions(group.notes(result))
        )
    };
    let groups = findings::groups(result);
    let more = (groups.len() > MOST_ENTRIES).then(|| {
        format!(
            "<p>The JSON report lists {} more.</p>\n",
            groups.len() - MOST_ENTRIES
        )
    });
    let link = |source: &String| match source.starts_with("https://") {
        true => format!("<a href=\"{0}\">{0}</a>", escape(source)),
        false => escape(source),
    };
    let sources: String = result
        .about
        .sources
        .iter()
        .map(|source| format!("<p class=\"quiet\">{}</p>\n", link(source)))
        .collect();
    format!(
        "<article class=\"{}\">\n<h3><code>{}</code> <b>{}</b></h3>\n<p class=\"quiet\">{}</p>\n{}{}{}{}</article>\n",
        tone(result.status()),
        escape(&result.about.id),
        evidence::status_word(result),
        prose(result.about.title.as_deref().unwrap_or_default()),
        groups
            .iter()
            .take(MOST_ENTRIES)
            .map(entry)
            .collect::<String>(),
        more.unwrap_or_default(),
        definitions(findings::case_notes(result)),
        if sources.is_empty() {
            sources
        } else {
            format!("<details><summary class=\"quiet\">sources</summary>\n{sources}</details>\n")
        }
    )
}

fn mark(verdict: Standing) -> (&'static str, char) {
    match verdict {
        Standing::Works => ("good", '✓'),
        Standing::Degraded => ("warn", '!'),
        Standing::NotJudged => ("none", '?'),
        Standing::Broken => ("bad", '✗'),
    }
}

fn client_tables(grid: &Grid) -> String {
    if grid.columns.is_empty() {
        return String::new();
    }
    let mut out = String::from(
        "<h2>Clients</h2>\n<div class=\"wide\"><table>\n<tr><th>client</th><th>verdict</th><th>for</th><th>why</th></tr>\n",
    );
    for column in &grid.columns {
        out += &format!(
            "<tr><td class=\"short\" title=\"{}\">{}</td><td class=\"short\"><b class=\"{}\">{}</b></td><td class=\"short\">{}</td><td class=\"short\">{}</td></tr>\n",
            escape(&column.title),
            escape(&column.client),
            mark(column.verdict).0,
            column.verdict.as_str(),
            clients::extent(column),
            escape(&clients::reason(column))
        );
    }
    out += "</table></div>\n";
    out.extend(
        clients::footnotes(grid)
            .map(|footnote| format!("<p class=\"quiet\">{}</p>\n", escape(footnote))),
    );
    out += "<h2>Tools by client</h2>\n<p class=\"quiet\">✓ works, ! degraded, ✗ broken, ? not judged</p>\n";
    out += "<div class=\"wide\"><table class=\"grid\">\n<thead><tr><th>tool</th>";
    out.extend(grid.columns.iter().map(|column| {
        format!(
            "<th scope=\"col\"><span>{}</span></th>",
            escape(&column.client)
        )
    }));
    out += "</tr></thead>\n<tbody>\n";
    let mut rows: Vec<usize> = (0..grid.tools.len()).collect();
    rows.sort_by_cached_key(|row| {
        std::cmp::Reverse(
            grid.columns
                .iter()
                .filter(|column| column.cells[*row] == Standing::Broken)
                .count(),
        )
    });
    for row in rows.into_iter().take(MOST_ROWS) {
        out += &format!(
            "<tr><th scope=\"row\"><code>{}</code></th>",
            escape(&text::clip(&grid.tools[row], 130))
        );
        for verdict in grid.columns.iter().map(|column| column.cells[row]) {
            let (tone, sign) = mark(verdict);
            out += &format!(
                "<td class=\"{tone}\" title=\"{}\">{sign}</td>",
                verdict.as_str()
            );
        }
        out += "</tr>\n";
    }
    out += "</tbody>\n</table></div>\n";
    if grid.tools.len() > MOST_ROWS {
        out += &format!(
            "<p>These are the worst {MOST_ROWS} of {} tools.</p>\n",
            grid.tools.len()
        );
    }
    out
}

fn gaps(report: &Report) -> String {
    let gap = |(reason, names): (String, Vec<&str>)| {
        format!(
            "<details><summary>{} ({})</summary>\n<pre>{}</pre></details>\n",
            prose(&reason),
            names.len(),
            escape(&text::list(&names, MOST_ROWS))
        )
    };
    let gaps: String = evidence::gaps(report).into_iter().map(gap).collect();
    if gaps.is_empty() {
        gaps
    } else {
        format!("<h2>Not tested</h2>\n{gaps}")
    }
}

fn passes(report: &Report) -> String {
    let passed = report
        .results
        .iter()
        .filter(|result| result.status() == Status::Passed);
    let row = |result: &CaseResult| {
        format!(
            "<dt><code>{}</code></dt><dd>{}</dd>\n",
            escape(&result.about.id),
            prose(result.about.title.as_deref().unwrap_or_default())
        )
    };
    match report.count(Status::Passed) {
        0 => String::new(),
        count => format!(
            "<h2>Passed</h2>\n<details><summary>{}</summary>\n<dl>\n{}</dl></details>\n",
            text::count(count, "case"),
            passed.map(row).collect::<String>()
        ),
    }
}
