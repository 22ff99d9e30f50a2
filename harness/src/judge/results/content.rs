//! Judging the content of every result as it passes, be it of a tool, a resource or a prompt.
//!
//! What the harness sent and gets back is not held against the server. A tool that is given 1 MB,
//! or text for the file `a.png`, does right to return it.

use super::media_type::{self, Labelled};
use super::size;
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::ContentCheck;
use crate::judge::messages::may_come_from_a_gateway;
use crate::judge::roundtrip::marker;
use crate::judge::task_calls::TaskCalls;
use crate::model::finding::{Finding, Level};
use crate::model::outcome::{Outcome, Skip, SkipCause};
use crate::talk::session::{Seen, Sent, Traffic};
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash as _, Hasher as _};

const MOST_FINDINGS: usize = 50;
const MOST_REMEMBERED: usize = 1 << 16;
const NAME_CHARACTERS: usize = 120;
/// An argument of this many bytes can make a later result large.
const LARGE_ARGUMENT: usize = 1000;
const LONGEST_USUAL_ARGUMENTS: usize = 8000;
/// A result may spell out each byte of its call's arguments, as in binary or as `\u` escapes.
const GROWTH_IN_THE_SAME_CALL: usize = 16;
const GROWTH_IN_A_LATER_CALL: usize = 4;

#[derive(Default)]
pub(crate) struct ContentJudge {
    media_types: Tally,
    sizes: Tally,
    /// A hash of each string that was sent to a tool.
    sent_strings: HashSet<u64>,
    /// The bytes of all large arguments together.
    large_bytes_sent: usize,
    tasks: TaskCalls,
}

#[derive(Default)]
struct Tally {
    judged: usize,
    findings: Vec<Finding>,
    /// The tools, resources and prompts that have a finding, each with its level.
    sources: Vec<(String, Level)>,
}

impl Tally {
    /// Keeps one finding for each source, and another only if it is graver.
    fn note(&mut self, sent: &Sent, level: Level, what: &str) -> Option<&mut Finding> {
        let source = source_of(sent);
        let is_known =
            |(known, its_level): &(String, Level)| *known == source && *its_level >= level;
        let at_this_level = self.sources.iter().filter(|(_, known)| *known == level);
        if at_this_level.count() >= MOST_FINDINGS || self.sources.iter().any(is_known) {
            return None;
        }
        let mut finding = Finding::new(level, format!("{source} gives {what}"));
        if sent.method() == "tools/call" {
            finding = finding.tool(&source);
        }
        self.sources.push((source, level));
        self.findings.push(finding);
        self.findings.last_mut()
    }
}

impl ContentJudge {
    pub fn see(&mut self, seen: &Seen<'_>) {
        match seen.traffic {
            Traffic::Sent(sent) if sent.tool().is_some() => self.remember(sent),
            Traffic::Received(received) if !may_come_from_a_gateway(received) => {
                let result = &received.message["result"];
                if let Some(sent) = self.tasks.request_behind(received, seen.revision)
                    && result.as_object().is_some()
                    && result["isError"].as_bool() != Some(true)
                {
                    self.judge(&sent, result);
                }
            }
            _ => {}
        }
    }

    pub fn outcome(&self, check: ContentCheck) -> Outcome {
        let (tally, reason) = match check {
            ContentCheck::MediaTypes => {
                (&self.media_types, "no result had content of a known type")
            }
            ContentCheck::ResultSize => (&self.sizes, "no tool or resource gave a result"),
        };
        let cause = if self.sent_strings.is_empty() {
            SkipCause::NoCalls
        } else {
            SkipCause::Other
        };
        Outcome::judged_or(tally.findings.clone(), tally.judged, || {
            Skip::because(cause, reason)
        })
    }

    fn remember(&mut self, sent: &Sent) {
        sent.message["params"].walk(&mut |_, value| {
            let Some(text) = value.as_str() else {
                return;
            };
            if text.len() >= LARGE_ARGUMENT {
                self.large_bytes_sent = self.large_bytes_sent.saturating_add(text.len());
            }
            if self.sent_strings.len() < MOST_REMEMBERED {
                self.sent_strings.insert(hash(text));
            }
        });
    }

    fn judge(&mut self, sent: &Sent, result: &Json) {
        let is_for_a_model = sent.tool().is_some() || sent.method() == "resources/read";
        if is_for_a_model {
            self.judge_size(sent, result);
        }
        if is_for_a_model || sent.method() == "prompts/get" {
            for content in media_type::labelled(result) {
                self.judge_type(sent, &content);
            }
        }
    }

    fn judge_type(&mut self, sent: &Sent, content: &Labelled<'_>) {
        if !content.can_be_judged() || self.was_sent(content) {
            return;
        }
        self.media_types.judged += 1;
        let Some(found) = content.contradiction() else {
            return;
        };
        let label = text::clip(&content.media_type, NAME_CHARACTERS);
        let what = format!("content that is labelled {label}, but {}", found.what);
        if let Some(finding) = self.media_types.note(sent, found.level, &what) {
            finding.location.pointer = Some(format!("{}/mimeType", content.pointer));
        }
    }

    fn was_sent(&self, content: &Labelled<'_>) -> bool {
        let head = content.head();
        let head = String::from_utf8_lossy(&head);
        marker::extent(&head).is_some()
            || self.sent_strings.contains(&hash(content.body))
            || self.sent_strings.contains(&hash(&head))
    }

    fn judge_size(&mut self, sent: &Sent, result: &Json) {
        self.sizes.judged += 1;
        let limit = size::limit(sent.tool().unwrap_or(&Json::Null));
        let shown = size::shown_text(result);
        if shown.len() <= limit {
            return;
        }
        let length = shown.chars().count();
        let arguments = sent.message["params"]["arguments"].compact();
        // A tool may say much about each character that it is sent.
        if arguments.len() > LONGEST_USUAL_ARGUMENTS {
            return;
        }
        let ours = (arguments.len() * GROWTH_IN_THE_SAME_CALL)
            .saturating_add(self.large_bytes_sent.saturating_mul(GROWTH_IN_A_LATER_CALL))
            .saturating_add(size::share_of_markers(&shown));
        if length.saturating_sub(ours) > limit {
            let what = format!("a result of more than {limit} characters, which clients cut");
            if let Some(finding) = self.sizes.note(sent, Level::Warning, &what) {
                let details = &mut finding.evidence.details;
                details.push(("length", text::count(length, "character")));
            }
        }
    }
}

/// The tool, resource or prompt that a request asks for.
fn source_of(sent: &Sent) -> String {
    let params = &sent.message["params"];
    let name = params["name"].as_str().or(params["uri"].as_str());
    let name = name.unwrap_or_default();
    match sent.method() {
        "tools/call" => name.to_owned(),
        "prompts/get" => format!("the prompt {}", text::clip(name, NAME_CHARACTERS)),
        _ => format!("the resource {}", text::clip(name, NAME_CHARACTERS)),
    }
}

fn hash(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}
