//! A list of requests with their minted values traced, from which any part can be written as steps.

use super::known::Known;
use super::minted::SentValue;
use super::pattern;
use super::place::{ResultPlace, key_of};
use super::trace::{self, Doubtful, Minted, Trace, Use, sent_values};
use crate::base::json::{Json, json, pointer};
use crate::base::order::Order as _;
use crate::base::secrets::redact;
use crate::case::step::ANY_REPLY;
use crate::case::template::{self, escape};
use crate::model::exchange::{Answer, Exchange};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

const LONGEST_NAME: usize = 30;

/// Requests are named by their position in the list.
pub(crate) struct Recording {
    exchanges: Vec<Arc<Exchange>>,
    pub(super) known: Known,
    pub(super) trace: Trace,
}

/// The name of the capture for each minted value that is needed.
pub(super) type Names = BTreeMap<usize, String>;

impl Recording {
    pub fn new(exchanges: Vec<Arc<Exchange>>, known: Known) -> Self {
        Self::traced(exchanges, known, Doubtful::Capture)
    }

    pub(super) fn traced(
        exchanges: Vec<Arc<Exchange>>,
        known: Known,
        doubtful: Doubtful<'_>,
    ) -> Self {
        Self {
            trace: trace::trace(&exchanges, &known, doubtful),
            exchanges,
            known,
        }
    }

    /// These requests, and all whose results they need.
    pub fn with_sources(&self, wanted: &[usize]) -> BTreeSet<usize> {
        let mut needed = BTreeSet::new();
        let mut pending = wanted.to_vec();
        while let Some(position) = pending.pop() {
            if needed.insert(position) {
                let uses = self.trace.uses[position].iter();
                pending.extend(uses.map(|used| self.trace.minted[used.minted].source));
            }
        }
        needed
    }

    /// Whether a request needs no result but theirs, and names something that they made or named.
    pub fn follows_from(&self, position: usize, earlier: &BTreeSet<usize>) -> bool {
        let mut sources = self.with_sources(&[position]);
        sources.remove(&position);
        let theirs: HashSet<String> = earlier
            .iter()
            .flat_map(|&other| sent_values(&self.exchanges[other]))
            .map(|sent| sent.identity())
            .collect();
        let own = sent_values(&self.exchanges[position]);
        if sources.is_empty() {
            return own.iter().any(|sent| theirs.contains(&sent.identity()));
        }
        // An id whose result is not among the requests would stay as it was in the old run.
        let is_foreign_id = |sent: &SentValue| {
            let mut uses = self.trace.uses[position].iter();
            sent.value
                .compact()
                .contains(|sign: char| sign.is_ascii_digit())
                && !theirs.contains(&sent.identity())
                && !uses.any(|used| used.at == sent.at)
        };
        sources.is_subset(earlier) && !own.iter().any(is_foreign_id)
    }

    /// A step for each of these requests, in order. They must include their sources.
    pub fn steps(&self, chosen: &BTreeSet<usize>) -> Vec<Json> {
        let names = self.names(chosen);
        let steps = chosen.iter().map(|&position| self.step(position, &names));
        steps.collect()
    }

    /// `${name}`, if the steps for these requests capture a value that is spelt so.
    pub fn variable_for(&self, spelling: &str, chosen: &BTreeSet<usize>) -> Option<String> {
        let is_it =
            |minted: usize| template::as_text(self.trace.minted[minted].value.clone()) == spelling;
        let (_, name) = self
            .names(chosen)
            .into_iter()
            .find(|(minted, _)| is_it(*minted))?;
        Some(format!("${{{name}}}"))
    }

    pub(super) fn names(&self, chosen: &BTreeSet<usize>) -> Names {
        let mut keys = BTreeMap::new();
        for used in chosen
            .iter()
            .flat_map(|&position| &self.trace.uses[position])
        {
            keys.entry(used.minted).or_insert_with(|| key_of(&used.at));
        }
        for &repeated in chosen
            .iter()
            .flat_map(|&position| &self.trace.repeats[position])
        {
            let minted = &self.trace.minted[repeated];
            if chosen.contains(&minted.source) {
                keys.entry(repeated).or_insert_with(|| minted.key.clone());
            }
        }
        // They are numbered as the reader meets them.
        let mut keys = Vec::from_iter(keys);
        keys.order_by(|(minted, _)| self.trace.minted[*minted].source);
        let numbered = keys.into_iter().zip(1..);
        numbered
            .map(|((minted, key), number)| (minted, capture_name(&key, number)))
            .collect()
    }

    pub(super) fn step(&self, position: usize, names: &Names) -> Json {
        let exchange = &self.exchanges[position];
        let writer = ParamsWriter {
            recording: self,
            uses: &self.trace.uses[position],
            names,
        };
        let mut step = action(exchange, writer.value(&exchange.params, ""));
        // Whether it should have failed is not known: the failure may be the very fault.
        if !matches!(exchange.answer, Answer::Success(_)) {
            step.set("fails", ANY_REPLY);
        }
        let mut captures = Json::object();
        for (&minted, name) in names {
            if self.trace.minted[minted].source == position {
                captures.set(name, capture(&self.trace.minted[minted]));
            }
        }
        if captures != Json::object() {
            step.set("capture", captures);
        }
        step
    }
}

/// `call` where that can say it all, and otherwise `request`.
fn action(exchange: &Exchange, mut params: Json) -> Json {
    let is_plain = params
        .members()
        .all(|(key, value)| key == "name" || (key == "arguments" && value.as_object().is_some()));
    if exchange.calls_listed_tool && is_plain {
        let mut step = json!({"call": &params["name"]});
        match params.remove("arguments") {
            Some(arguments) if arguments != Json::object() => step.set("arguments", arguments),
            _ => {}
        }
        return step;
    }
    let mut step = json!({"request": (escape(&exchange.method))});
    if !params.is_null() {
        step.set("params", params);
    }
    step
}

/// Such as `note_id_1`. The number keeps it apart from reserved names and from other captures.
fn capture_name(key: &str, number: usize) -> String {
    let is_plain = key
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_plain && (1..=LONGEST_NAME).contains(&key.len()) {
        format!("{key}_{number}")
    } else {
        format!("value_{number}")
    }
}

fn capture(minted: &Minted) -> Json {
    let origin = &minted.origin;
    let mut place = ResultPlace {
        at: escape(&origin.place.at),
        json: origin.place.json.as_deref().map(escape),
    };
    if let Some(path) = &minted.path {
        place.innermost_mut().clone_from(path);
    }
    let mut capture = place.to_json();
    if minted.path.is_some() {
        capture.set("single", true);
    }
    if let Some(pattern) = &origin.matches {
        capture.set("matches", pattern);
    }
    if minted.is_encoded {
        capture.set("type", "uri_part");
    } else if origin.changes_type {
        let is_number = minted.value.as_number().is_some();
        capture.set("type", if is_number { "number" } else { "string" });
    }
    let text = template::as_text(minted.value.clone());
    if redact(&text) != text {
        capture.set("secret", true);
    }
    if capture.members().count() == 1 {
        return place.at.into();
    }
    capture
}

/// Writes the `params` of one request as a template.
struct ParamsWriter<'a> {
    recording: &'a Recording,
    uses: &'a [Use],
    names: &'a Names,
}

impl ParamsWriter<'_> {
    fn value(&self, value: &Json, at: &str) -> Json {
        if let Some(variable) = self.variable(value, at) {
            return variable.into();
        }
        match value {
            Json::String(text) => self.text(text, at).into(),
            Json::Array(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| self.value(item, &pointer::join(at, index)))
                .collect(),
            Json::Object(members) => {
                let mut written = Json::object();
                for (key, member) in members.iter() {
                    written.set(escape(key), self.value(member, &pointer::join(at, key)));
                }
                written
            }
            other => other.clone(),
        }
    }

    /// `${name}`, if `value` is a minted value that is sent at this place.
    fn variable(&self, value: &Json, at: &str) -> Option<String> {
        let mut here = self.uses.iter().filter(|used| used.at == at);
        let used = here.find(|used| self.recording.trace.minted[used.minted].value == *value)?;
        Some(format!("${{{}}}", self.names.get(&used.minted)?))
    }

    /// A minted value that stands in `text` with its `%`, and its `${name}`.
    fn encoded_part(&self, text: &str, at: &str) -> Option<(&str, String)> {
        self.uses.iter().find_map(|used| {
            let value = &self.recording.trace.minted[used.minted].value;
            let encoded = value
                .as_str()
                .filter(|part| part.contains('%') && text.contains(part))?;
            Some((encoded, self.variable(value, at)?))
        })
    }

    fn text(&self, text: &str, at: &str) -> String {
        if let Some((encoded, variable)) = self.encoded_part(text, at)
            && let Some((before, after)) = text.split_once(encoded)
        {
            return self.text(before, at) + &variable + &self.text(after, at);
        }
        let known = &self.recording.known;
        let mut written = String::new();
        let mut plain = String::new();
        for piece in pattern::pieces(text) {
            match self.variable(&piece.into(), at) {
                Some(variable) => {
                    written += &known.template_of(&std::mem::take(&mut plain));
                    written += &variable;
                }
                None => plain += piece,
            }
        }
        written + &known.template_of(&plain)
    }
}
