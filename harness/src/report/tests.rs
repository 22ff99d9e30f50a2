use super::findings::Colors;
use super::html::to_html;
use super::json::to_text;
use super::markdown::to_markdown;
use super::{findings, github, junit, sarif};
use crate::base::files::{self, Document, Source};
use crate::base::json::json;
use crate::base::secrets;
use crate::model::about::About;
use crate::model::catalog::Identity;
use crate::model::finding::Impact;
use crate::model::finding::Severity;
use crate::model::finding::{Finding, Level};
use crate::model::outcome::Skip;
use crate::model::results::{CaseResult, Report};
use proptest::prelude::*;
use std::sync::Arc;

/// A report in which `text` stands wherever a server or a file can put some.
fn report_of(text: &str) -> Report {
    let own = || Some(text.to_owned());
    let finding = Finding::error(text)
        .tool(text)
        .at(text)
        .kind(text)
        .place(text)
        .excerpt(text)
        .fix(text);
    let finding = finding.detail("stderr", text);
    let about = Arc::new(About {
        id: text.to_owned(),
        title: own(),
        why: own(),
        sources: vec![text.to_owned()],
        ..About::default()
    });
    let with = |finding: Finding| CaseResult {
        findings: vec![finding],
        ..CaseResult::new(&about)
    };
    let results = vec![
        with(finding.clone()),
        with(finding.clone().severity(Level::Warning)),
        with(finding.clone().severity(Severity::Unjudged)),
        with(Finding {
            impact: Impact {
                accepted: own(),
                ..Impact::default()
            },
            ..finding
        }),
        CaseResult {
            skip: Some(Skip::new(text)),
            ..CaseResult::new(&about)
        },
    ];
    Report {
        server: Identity {
            name: own(),
            version: own(),
            protocols: Vec::new(),
        },
        target: text.to_owned(),
        results,
        ..Report::default()
    }
}

const HOSTILE: &str = concat!(
    r#"(<script>|</pre>|<testsuite id="1" time="|\]\]>|&|"|'|`|```|\||\n|\r|\x00|\x1b\[2J"#,
    r"|\u{FFFF}|\u{202E}|\u{FDD0}\u{E001}|::error |%0A|a|😀){1,8}"
);
const YAML_TRAPS: &str = r"(no|null|1|-|: | #|a|\\|\$\{|“| ){0,4}";

/// How many tags and quotes the page has, apart from its code spans.
fn markup_count(text: &str) -> usize {
    let page = to_html(&report_of(text)).unwrap();
    let without_code = page.replace("<code>", "").replace("</code>", "");
    without_code.matches(['<', '"']).count()
}

fn leading_backticks(text: &str) -> usize {
    text.len() - text.trim_start_matches('`').len()
}

/// A span or block ends at the next run of exactly as many backticks as opened it.
fn outside_code(markdown: &str) -> String {
    let mut outside = String::new();
    let mut rest = markdown;
    while let Some(start) = rest.find('`') {
        outside += &rest[..start];
        let opening = leading_backticks(&rest[start..]);
        rest = &rest[start + opening..];
        loop {
            rest = &rest[rest.find('`').unwrap()..];
            let closing = leading_backticks(rest);
            rest = &rest[closing..];
            if closing == opening {
                break;
            }
        }
    }
    outside + rest
}

#[test]
fn html_hides_a_secret_that_holds_markup_and_backticks() {
    let secret = "<numbat>`5813`&page";
    secrets::hide(secret, "HIDDEN");
    let page = to_html(&report_of(secret)).unwrap();
    assert!(page.contains("<h1>HIDDEN HIDDEN</h1>"), "{page}");
    assert!(!page.contains("numbat") && !page.contains("5813"), "{page}");
}

#[test]
fn sarif_hides_a_secret_that_holds_braces() {
    let secret = "{quokka}[7204](sarif)";
    secrets::hide(secret, "HIDDEN");
    let log: String = sarif::to_text(vec![&report_of(secret)]).collect();
    assert!(log.contains("HIDDEN"), "{log}");
    assert!(!log.contains("quokka") && !log.contains("7204"), "{log}");
}

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn junit_is_well_formed_and_counts_right(text in HOSTILE) {
        let report = report_of(&text);
        let xml = junit::to_xml(&[&report, &report]).unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        for suite in document.root_element().children().filter(|node| node.is_element()) {
            prop_assert_eq!(suite.attribute("tests"), Some("5"));
            prop_assert_eq!(suite.attribute("failures"), Some("1"));
            prop_assert_eq!(suite.attribute("errors"), Some("1"));
            prop_assert_eq!(suite.attribute("skipped"), Some("2"));
            prop_assert_eq!(suite.attribute("time"), Some("0.000"));
        }
    }

    #[test]
    fn json_is_read_by_a_strict_reader(text in HOSTILE) {
        let written: String = to_text(&report_of(&text), None).collect();
        let read: serde_json::Value = serde_json::from_str(&written).unwrap();
        prop_assert_eq!(read["results"].as_array().unwrap().len(), 5);
    }

    #[test]
    fn sarif_is_read_by_a_strict_reader(text in HOSTILE) {
        let written: String = sarif::to_text(vec![&report_of(&text)]).collect();
        let read: serde_json::Value = serde_json::from_str(&written).unwrap();
        prop_assert_eq!(read["runs"][0]["results"].as_array().unwrap().len(), 4);
    }

    #[test]
    fn html_gains_no_element_but_code_spans(text in HOSTILE) {
        prop_assert_eq!(markup_count(&text), markup_count("a"));
    }

    #[test]
    fn markdown_holds_it_only_in_code(text in HOSTILE) {
        let markdown = to_markdown(&report_of(&text));
        prop_assert!(!outside_code(&markdown).contains(['<', '&', '"', '😀']), "{}", markdown);
    }

    #[test]
    fn the_terminal_gets_no_control_character_and_a_runner_no_command(text in HOSTILE) {
        let report = report_of(&text);
        let shown = findings::render(&report.results[0], Colors::Off);
        prop_assert!(!shown.replace('\n', "").contains(char::is_control), "{:?}", shown);
        prop_assert_eq!(github::annotations(&report).lines().count(), 3);
    }

    #[test]
    fn written_yaml_reads_back_the_same(text in HOSTILE, plain in YAML_TRAPS) {
        let value = json!({"cases": [{(&plain): [(&text), (&plain), {"k": []}]}]});
        let source = Source {
            name: "a.yaml".into(),
            text: files::to_yaml(&text, &value).into(),
        };
        prop_assert_eq!(Document::parse(source).unwrap().value, value);
    }
}
