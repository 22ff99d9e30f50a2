//! The JUnit report, valid whatever bytes a server sent.

use super::findings::Colors;
use super::{findings, summary};
use crate::base::error::{Error, Result};
use crate::base::secrets::redact;
use crate::base::text;
use crate::model::results::{CaseResult, Report, Status};
use junit_report::{Duration, TestCase, TestCaseBuilder, TestSuite};

/// One `testsuite` for each report.
pub(crate) fn to_xml(reports: &[&Report]) -> Result<String> {
    let mut whole = junit_report::Report::new();
    for report in reports {
        let mut suite = TestSuite::new(&attribute(&format!(
            "mcp-conform: {}",
            summary::server_name(report)
        )));
        suite.add_testcases(report.results.iter().map(test_case));
        whole.add_testsuite(suite);
    }
    let mut bytes = Vec::new();
    whole
        .write_xml(&mut bytes)
        .map_err(|error| Error::cannot("make the JUnit report", error))?;
    Ok(complete_suites(&String::from_utf8_lossy(&bytes), reports))
}

/// junit-report leaves out a suite's `skipped`, and gives its time more decimals than the schema allows.
fn complete_suites(xml: &str, reports: &[&Report]) -> String {
    let (mut out, mut rest) = (String::with_capacity(xml.len() + 64), xml);
    for (id, report) in reports.iter().enumerate() {
        let time = || {
            let tag = rest.find(&format!("<testsuite id=\"{id}\""))?;
            let start = tag + rest[tag..].find(" time=\"")?;
            Some((
                start,
                start + rest[start..].match_indices('"').nth(1)?.0 + 1,
            ))
        };
        let Some((start, end)) = time() else { break };
        let skipped = report
            .results
            .iter()
            .filter(|result| result.is_baselined() || result.status() == Status::Skipped)
            .count();
        out += &format!(
            "{} skipped=\"{skipped}\" time=\"{:.3}\"",
            &rest[..start],
            report.seconds.as_secs_f64()
        );
        rest = &rest[end..];
    }
    out + rest + "\n"
}

fn attribute(text: &str) -> String {
    text::visible(&text::clip(&redact(text), 500))
}

fn test_case(result: &CaseResult) -> TestCase {
    let (name, time) = (
        attribute(&result.about.id),
        Duration::milliseconds(result.seconds.as_millis() as i64),
    );
    // It goes into CDATA, which nothing inside may end or seem to start a suite in.
    let body = findings::render(result, Colors::Off)
        .replace("]]>", "]]<U+003E>")
        .replace("<testsuite", "<U+003C>testsuite");
    let groups = findings::groups(result);
    let worst = groups.first().map(findings::Group::first);
    let kind = attribute(
        worst
            .and_then(|finding| finding.kind.as_deref())
            .unwrap_or(result.status().as_str()),
    );
    let message = attribute(worst.map_or("", |finding| &finding.message));
    let mut case = match result.status() {
        _ if result.is_baselined() => TestCaseBuilder::skipped_with_cause(
            &name,
            "baselined",
            &attribute(&result.baseline_note()),
        )
        .set_system_out(&body)
        .build(),
        Status::Skipped => TestCase::skipped_with_cause(
            &name,
            "skipped",
            &attribute(result.skip_reason().unwrap_or_default()),
        ),
        Status::Failed => TestCaseBuilder::failure(&name, time, &kind, &message)
            .set_trace(&body)
            .build(),
        Status::Errored => TestCaseBuilder::error(&name, time, &kind, &message)
            .set_trace(&body)
            .build(),
        Status::Warned => TestCaseBuilder::success(&name, time)
            .set_system_out(&body)
            .build(),
        Status::Passed => TestCase::success(&name, time),
    };
    case.set_classname(&attribute(
        result
            .about
            .id
            .rsplit_once('/')
            .map_or("cases", |(group, _)| group),
    ));
    case
}
