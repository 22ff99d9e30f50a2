//! Calls that were made, each with the earlier ones that it builds on.
//!
//! A finding is shown on things that were made for it alone, so the calls that its last call needs
//! are its shortest sequence.

use crate::base::json::{Json, json};
use crate::base::text;
use crate::case::ANY_REPLY;
use crate::case::recorded::{Known, Recording};
use crate::case::template::escape;
use crate::model::exchange::{Exchange, gist};
use crate::model::finding::Finding;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

const MOST_SHOWN: usize = 12;
const COMPARED_END: usize = 200;
const SHOWN_WIDTH: usize = 160;

pub struct Step {
    /// Later ones are greater.
    pub number: usize,
    pub exchange: Arc<Exchange>,
    /// The markers that were first sent in it.
    pub markers: Vec<String>,
    pub needs: Vec<Rc<Step>>,
}

impl Step {
    /// `get_note {"id":7}`.
    pub fn shown(&self) -> String {
        let params = &self.exchange.params;
        let shown = match params["name"].as_str() {
            Some(name) => format!("{name} {}", params["arguments"].compact()),
            None => format!("read {}", params["uri"].as_str().unwrap_or_default()),
        };
        text::visible(&text::clip(&shown, SHOWN_WIDTH))
    }
}

/// What a mended server does on a step, where a faulty one does not.
#[derive(Clone)]
pub enum Due {
    Success,
    AnyReply,
    Refusal,
    Mention(String),
    /// A refusal is as good.
    NoMention(String),
    /// The first text block matches this regular expression, or does not.
    Text {
        pattern: String,
        matches: bool,
    },
}

pub struct Sequence {
    steps: Vec<Rc<Step>>,
    /// By the number of the step.
    dues: Vec<(usize, Due)>,
}

impl Sequence {
    /// These steps, and all that they need.
    pub fn of<'a>(last: impl IntoIterator<Item = &'a Rc<Step>>) -> Self {
        let mut steps = BTreeMap::new();
        let mut pending: Vec<&Rc<Step>> = last.into_iter().collect();
        while let Some(step) = pending.pop() {
            if steps.insert(step.number, Rc::clone(step)).is_none() {
                pending.extend(&step.needs);
            }
        }
        Self {
            steps: steps.into_values().collect(),
            dues: Vec::new(),
        }
    }

    pub fn expecting(mut self, step: &Step, due: Due) -> Self {
        self.dues.push((step.number, due));
        self
    }

    pub fn is_one_call(&self) -> bool {
        self.steps.len() == 1
    }

    pub fn position_of(&self, step: &Step) -> Option<usize> {
        self.steps.iter().position(|own| own.number == step.number)
    }

    /// A line for each call.
    pub fn lines(&self) -> Vec<String> {
        let left_out = self.steps.len().saturating_sub(MOST_SHOWN);
        let mut lines = Vec::new();
        if left_out > 0 {
            lines.push(format!("({left_out} earlier ones)"));
        }
        lines.extend(self.steps[left_out..].iter().map(|step| step.shown()));
        lines
    }

    /// The finding with those lines. A payload went where `carriers` stand.
    pub fn shown_in(&self, mut finding: Finding, carriers: &[String]) -> Finding {
        for mut line in self.lines() {
            for marker in carriers {
                line = line.replace(marker, "<sent>");
            }
            finding = finding.detail("call", line);
        }
        finding
    }

    /// The finding with its calls, and a case that makes them.
    pub fn proving(&self, finding: Finding, tmp: &Path) -> Finding {
        self.shown_in(finding, &[]).reproduction(self.as_case(tmp))
    }

    pub fn as_case(&self, tmp: &Path) -> Json {
        let mut case = Json::object();
        // A refusal may also be mended by a schema that forbids the call.
        if self.dues.iter().any(|(_, due)| matches!(due, Due::Success)) {
            case.set("requires", json!({"valid_calls": true}));
        }
        case.set("steps", self.as_steps(Known::default(), tmp));
        case
    }

    /// The template that a marker is written as.
    pub fn name_of(&self, marker: &str) -> String {
        let named = self
            .marker_names()
            .into_iter()
            .find(|(known, _)| known == marker);
        named.map(|(_, name)| name).unwrap_or_default()
    }

    /// Each marker becomes a `${unique}`, so that the case runs on a server that has the old ones.
    pub fn as_steps(&self, mut known: Known, tmp: &Path) -> Vec<Json> {
        known.add_template(&tmp.to_string_lossy(), "${tmp}");
        let mut names = self.marker_names();
        for (marker, name) in &names {
            known.add_template(marker, name);
        }
        for (marker, name) in &names {
            // A search that repeats its query must not seem to have found the item.
            known.add_template(start_of(marker), start_of(name));
        }
        let exchanges = self.steps.iter().map(|step| Arc::clone(&step.exchange));
        let recording = Recording::new(exchanges.collect(), known);
        let all = (0..self.steps.len()).collect();
        let mut written = recording.steps(&all);
        let sought = self.dues.iter().filter_map(|(_, due)| due.sign());
        names.extend(
            sought.filter_map(|id| Some((as_pattern(id), recording.variable_for(id, &all)?))),
        );
        for (step, written) in self.steps.iter().zip(&mut written) {
            for (_, due) in self
                .dues
                .iter()
                .filter(|(number, _)| *number == step.number)
            {
                due.write_into(written, &names);
            }
        }
        written
    }

    fn marker_names(&self) -> Vec<(String, String)> {
        let markers = self.steps.iter().flat_map(|step| &step.markers);
        let named = markers
            .enumerate()
            .map(|(index, marker)| (marker.clone(), format!("${{unique}}m{}q", index + 1)));
        named.collect()
    }
}

/// A marker without its last letter.
pub fn start_of(marker: &str) -> &str {
    &marker[..marker.floor_char_boundary(marker.len().saturating_sub(1))]
}

/// A pattern as a template, with the names of the markers in it.
fn with_names(pattern: &str, names: &[(String, String)]) -> String {
    names
        .iter()
        .fold(escape(pattern), |pattern, (marker, name)| {
            pattern.replace(marker, name)
        })
}

/// A marker or an id as a regular expression that needs no quoting.
fn as_pattern(sign: &str) -> String {
    sign.replace(|sign: char| !sign.is_alphanumeric(), ".")
}

impl Due {
    fn sign(&self) -> Option<&str> {
        match self {
            Self::Mention(sign) | Self::NoMention(sign) => Some(sign),
            _ => None,
        }
    }

    /// The text has this member, in JSON or in prose.
    pub fn member(name: &str, value: &Json) -> Self {
        let word = value
            .as_str()
            .map_or_else(|| value.compact(), str::to_owned);
        let parts = word
            .split(|sign: char| !sign.is_alphanumeric())
            .filter(|part| !part.is_empty());
        let words: Vec<String> = [name].into_iter().chain(parts).map(regex::escape).collect();
        Self::Text {
            pattern: format!("(?i){}", words.join(r"\W+")),
            matches: true,
        }
    }

    /// The text matches `pattern` as often as `before` does, where `after` does not.
    pub fn as_often(pattern: String, before: &str, after: &str) -> Self {
        let count =
            |text| regex::Regex::new(&pattern).map_or(0, |regex| regex.find_iter(text).count());
        let has_grown = count(after) > count(before);
        let times = count(before) + usize::from(has_grown);
        Self::Text {
            pattern: format!("(?s)(?:{pattern}.*){{{times}}}"),
            matches: !has_grown,
        }
    }

    /// The text is not this one, whatever its ids and markers.
    pub fn differs_from(text: &str) -> Self {
        let end = &text[text.ceil_char_boundary(text.len().saturating_sub(COMPARED_END))..];
        let pieces: Vec<String> = gist(end.trim())
            .split('#')
            .skip(usize::from(end.len() < text.len()))
            .map(regex::escape)
            .collect();
        Self::Text {
            pattern: format!(r"(?s){}\s*$", pieces.join(".+")),
            matches: false,
        }
    }

    pub fn not_both(one: &str, other: &str) -> Self {
        Self::Text {
            pattern: format!("(?s){one}.*{other}|{other}.*{one}"),
            matches: false,
        }
    }

    fn write_into(&self, step: &mut Json, names: &[(String, String)]) {
        let mention = |marker: &String, exists: bool| {
            let pattern = with_names(&as_pattern(marker), names);
            json!({"at": (format!("$..[?search(@, '{pattern}')]")), "exists": exists})
        };
        step.remove("fails");
        let assertion = match self {
            Self::Success => return,
            Self::AnyReply => return step.set("fails", ANY_REPLY),
            Self::Refusal => return step.set("fails", true),
            Self::Mention(marker) => mention(marker, true),
            Self::NoMention(marker) => {
                step.set("fails", ANY_REPLY);
                mention(marker, false)
            }
            Self::Text { pattern, matches } => {
                let pattern = with_names(pattern, names);
                let at = ["/content/0/text", "/contents/0/text"]
                    [usize::from(step.get("call").is_none())];
                if *matches {
                    json!({"at": at, "matches": pattern})
                } else {
                    json!({"at": at, "not": {"matches": pattern}})
                }
            }
        };
        step.set("expect", [step["expect"].items(), &[assertion]].concat());
    }
}
