use super::findings::Colors;
use super::html::to_html;
use super::markdown::to_markdown;
use super::{findings, github, json, junit};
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

const HOSTILE: &str = r#"(<script>|</pre>|<testsuite id="1" time="|\]\]>|&|"|'|`|```|\||\n|\r|\x00|\x1b\[2J|\u{FFFF}|\u{202E}|\u{FDD0}\u{E001}|::error |%0A|a|😀){1,8}"#;

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn junit_is_well_formed_and_counts_right(text in HOSTILE) {
        let report = report_of(&text);
        let xml = junit::to_xml(&[&report, &report]).unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        for suite in document.root_element().children().filter(|node| node.is_element()) {
            let counts = ["tests", "failures", "errors", "skipped", "time"].map(|name| suite.attribute(name));
            prop_assert_eq!(counts, ["5", "1", "1", "2", "0.000"].map(Some));
        }
    }

    #[test]
    fn json_is_read_by_a_strict_reader(text in HOSTILE) {
        let read: serde_json::Value = serde_json::from_str(&json::to_text(&report_of(&text), None)).unwrap();
        prop_assert_eq!(read["results"].as_array().unwrap().len(), 5);
    }

    #[test]
    fn html_gains_no_element_but_code_spans(text in HOSTILE) {
        let tags = |text: &str| to_html(&report_of(text)).replace("<code>", "").replace("</code>", "").matches(['<', '"']).count();
        prop_assert_eq!(tags(&text), tags("a"));
    }

    #[test]
    fn markdown_holds_it_only_in_code(text in HOSTILE) {
        let markdown = to_markdown(&report_of(&text));
        let (mut outside, mut rest) = (String::new(), markdown.as_str());
        let run_at = |text: &str| text.len() - text.trim_start_matches('`').len();
        while let Some(start) = rest.find('`') {
            outside += &rest[..start];
            let length = run_at(&rest[start..]);
            rest = &rest[start + length..];
            loop {
                rest = &rest[rest.find('`').unwrap()..];
                let run = run_at(rest);
                rest = &rest[run..];
                if run == length {
                    break;
                }
            }
        }
        prop_assert!(!(outside + rest).contains(['<', '&', '"', '😀']), "{}", markdown);
    }

    #[test]
    fn the_terminal_gets_no_control_character_and_a_runner_no_command(text in HOSTILE) {
        let report = report_of(&text);
        let shown = findings::render(&report.results[0], Colors::Off);
        prop_assert!(!shown.contains(|character: char| character.is_control() && character != '\n'), "{:?}", shown);
        prop_assert_eq!(github::annotations(&report).lines().count(), 3);
    }

    #[test]
    fn written_yaml_reads_back_the_same(text in HOSTILE, plain in "(no|null|1|-|: | #|a|\\\\|\\$\\{|“| ){0,4}") {
        let value = crate::base::json::json!({"cases": [{(&plain): [(&text), (&plain), {"k": []}]}]});
        let source = crate::base::files::Source { name: "a.yaml".into(), text: crate::base::files::to_yaml(&text, &value).into() };
        prop_assert_eq!(crate::base::files::Document::parse(source).unwrap().value, value);
    }
}
