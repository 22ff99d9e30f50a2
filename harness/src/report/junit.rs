//! The JUnit report, valid whatever bytes a server sent.

use super::findings::{self, Colors};
use super::{coverage, gaps, groups, summary};
use crate::base::error::{Error, Result};
use crate::base::secrets::redact;
use crate::base::text;
use crate::model::results::{CaseResult, Report, Status};
use junit_report::{Duration, TestCase, TestCaseBuilder, TestSuite};
use std::ops::Range;

const ATTRIBUTE_CHARACTERS: usize = 500;

/// One `testsuite` for each report.
pub(crate) fn to_xml(reports: &[&Report]) -> Result<String> {
    let mut whole = junit_report::Report::new();
    for report in reports {
        let name = format!("mcp-conform: {}", summary::heading(report));
        let mut suite = TestSuite::new(&attribute(&name));
        suite.add_testcases(
            report
                .results
                .iter()
                .map(|result| test_case(result, report)),
        );
        let remarks = remarks_on(report);
        if !remarks.is_empty() {
            suite.set_system_out(&cdata(&remarks));
        }
        whole.add_testsuite(suite);
    }
    let mut bytes = Vec::new();
    whole
        .write_xml(&mut bytes)
        .map_err(|error| Error::cannot("make the JUnit report", error))?;
    let mut xml = String::from_utf8_lossy(&bytes).into_owned();
    for (id, report) in reports.iter().enumerate() {
        complete_suite(&mut xml, id, report);
    }
    Ok(xml + "\n")
}

/// junit-report leaves out a suite's `skipped`, and gives its `time` more decimals than the schema
/// allows. This writes both in place of that `time`.
fn complete_suite(xml: &mut String, id: usize, report: &Report) {
    let Some(time) = time_attribute(xml, id) else {
        return;
    };
    let skipped = report
        .results
        .iter()
        .filter(|result| result.is_baselined() || result.status() == Status::Skipped)
        .count();
    let seconds = report.seconds.as_secs_f64();
    xml.replace_range(
        time,
        &format!(r#" skipped="{skipped}" time="{seconds:.3}""#),
    );
}

/// Where ` time="..."` stands in the suite with this id.
fn time_attribute(xml: &str, id: usize) -> Option<Range<usize>> {
    const OPENING: &str = " time=\"";
    let tag = xml.find(&format!("<testsuite id=\"{id}\""))?;
    let start = tag + xml[tag..].find(OPENING)?;
    let value = start + OPENING.len();
    let closing_quote = value + xml[value..].find('"')?;
    Some(start..closing_quote + 1)
}

/// What was not tested, and the calls of each tool.
fn remarks_on(report: &Report) -> String {
    let notes = gaps::notes(report).into_iter();
    let mut lines = Vec::from_iter(notes.map(|note| format!("{}: {}", note.label, note.text)));
    for row in coverage::rows(&report.coverage) {
        let calls = text::count(row.calls, "call");
        lines.push(format!(
            "{}: {calls}, {} succeeded, read back: {}",
            row.tool, row.succeeded, row.read_back
        ));
    }
    lines
        .iter()
        .map(|line| findings::safe(line) + "\n")
        .collect()
}

fn test_case(result: &CaseResult, report: &Report) -> TestCase {
    let id = &redact(&result.about.id);
    let mut case = case_builder(&attribute(id), result).build();
    let class = id.rsplit_once('/').map_or("cases", |(folder, _)| folder);
    // CI systems take tests with the same class and name for one, whatever their suites.
    let class = match &report.label {
        Some(server) => format!("{server}.{class}"),
        None => class.to_owned(),
    };
    case.set_classname(&attribute(&class));
    case
}

/// JUnit knows neither known failures nor warnings: they count as skipped and as passed.
fn case_builder(name: &str, result: &CaseResult) -> TestCaseBuilder {
    let status = result.status();
    let time = Duration::milliseconds(result.seconds.as_millis() as i64);
    if status == Status::Passed && !result.is_baselined() {
        return TestCaseBuilder::success(name, time);
    }
    let body = cdata(&findings::render(result, Colors::Off));
    if result.is_baselined() {
        let note = attribute(&result.baseline_note());
        let mut case = TestCaseBuilder::skipped_with_cause(name, "baselined", &note);
        case.set_system_out(&body);
        return case;
    }
    let worst = groups::groups(result).first().map(|group| group.first());
    let kind = worst.and_then(|finding| finding.kind.as_deref());
    let kind = attribute(kind.unwrap_or(status.as_str()));
    let message = attribute(worst.map_or("", |finding| &finding.message));
    let mut case = match status {
        Status::Skipped => {
            let reason = attribute(result.skip_reason().unwrap_or_default());
            TestCaseBuilder::skipped_with_cause(name, "skipped", &reason)
        }
        Status::Failed => TestCaseBuilder::failure(name, time, &kind, &message),
        Status::Errored => TestCaseBuilder::error(name, time, &kind, &message),
        Status::Warned | Status::Passed => TestCaseBuilder::success(name, time),
    };
    if status == Status::Warned {
        case.set_system_out(&body);
    } else if status >= Status::Errored {
        case.set_trace(&body);
    }
    case
}

fn attribute(text: &str) -> String {
    text::visible(&text::clip(&redact(text), ATTRIBUTE_CHARACTERS))
}

/// `]]>` would end the CDATA section, and `<testsuite` would mislead [`time_attribute`].
fn cdata(text: &str) -> String {
    text.replace("]]>", "]]<U+003E>")
        .replace("<testsuite", "<U+003C>testsuite")
}
