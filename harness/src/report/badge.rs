//! The SVG badge. It holds none of a server's text.

use crate::model::results::{Report, Status};

pub(crate) fn to_svg(report: &Report) -> String {
    let failing = report.results.iter().filter(|result| result.fails_run());
    let (failed, known) = (
        failing
            .filter(|result| result.status() == Status::Failed)
            .count(),
        report
            .results
            .iter()
            .filter(|result| result.is_baselined())
            .count(),
    );
    let passed = report.count(Status::Passed) + report.count(Status::Warned);
    let (message, color) = match report.exit_code() {
        _ if failed > 0 => (format!("{failed} failed"), "#c62828"),
        0 if known > 0 => (
            format!(
                "{passed} passed, {}",
                crate::base::text::count(known, "known failure")
            ),
            "#9a6700",
        ),
        0 if passed > 0 => (format!("{passed} passed"), "#1a7f37"),
        _ => ("not judged".to_owned(), "#57606a"),
    };
    let label = "mcp-conform";
    let [left, right] = [label, &message].map(|text| text.len() * 13 / 2 + 14);
    let (width, label_middle, message_middle) = (left + right, left / 2, left + right / 2);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img" aria-label="{label}: {message}">
  <title>{label}: {message}</title>
  <clipPath id="round"><rect width="{width}" height="20" rx="3"/></clipPath>
  <g clip-path="url(#round)"><rect width="{left}" height="20" fill="#424a53"/><rect x="{left}" width="{right}" height="20" fill="{color}"/></g>
  <g fill="#fff" text-anchor="middle" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
    <text x="{label_middle}" y="14">{label}</text><text x="{message_middle}" y="14">{message}</text>
  </g>
</svg>
"##
    )
}
