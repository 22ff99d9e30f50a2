//! A list of requests with their minted values traced, from which any part can be written as steps.

use super::minted::{self, MintedAt, SentValue};
use super::pattern;
use crate::base::json::{Json, json, pointer};
use crate::base::secrets::redact;
use crate::case::step::ANY_REPLY;
use crate::case::template::{self, escape};
use crate::model::exchange::{Answer, Exchange};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

/// Each value is looked for in every earlier result, so only this many of a request are traced.
const MOST_TRACED: usize = 64;
const LONGEST_NAME: usize = 30;

/// What is known of the values that were sent, apart from the requests.
#[derive(Clone, Default)]
pub(crate) struct Known {
    /// Texts that stand for a variable, each with its template, such as a folder and `${tmp}`.
    templates: Vec<(String, String)>,
    /// Values that a person wrote, each with its key.
    written: HashSet<String>,
}

impl Known {
    pub fn add_template(&mut self, text: &str, template: &str) {
        if !text.is_empty() {
            self.templates.push((text.to_owned(), template.to_owned()));
        }
    }

    /// These stay as they are, even if a result held them first. Someone who deletes the third
    /// item of a list by its name does not mean whatever is third next time.
    pub fn add_written(&mut self, arguments: &Json) {
        let leaves = minted::leaves(arguments);
        self.written.extend(leaves.iter().map(SentValue::with_key));
    }

    /// Whether it is a text that has a template, or a word of one.
    fn has_template_for(&self, value: &Json) -> bool {
        let Some(text) = value.as_str() else {
            return false;
        };
        self.templates
            .iter()
            .any(|(known, _)| known == text || pattern::pieces(known).any(|word| word == text))
    }
}

/// Requests are named by their position in the list.
pub(crate) struct Recording {
    exchanges: Vec<Arc<Exchange>>,
    known: Known,
    minted: Vec<Minted>,
    /// For each request, the minted values that it sends.
    uses: Vec<Vec<Use>>,
}

struct Minted {
    value: Json,
    /// The key under which it was first sent back.
    key: String,
    /// The request whose result holds it.
    source: usize,
    origin: MintedAt,
}

struct Use {
    /// Into the `params`.
    at: String,
    minted: usize,
}

/// The name of the capture for each minted value that is needed.
type Names = BTreeMap<usize, String>;

/// For the identity of each value that has been sent, which minted value it is, if any.
type Traced = HashMap<String, Option<usize>>;

impl Recording {
    pub fn new(exchanges: Vec<Arc<Exchange>>, known: Known) -> Self {
        let mut recording = Self {
            exchanges,
            known,
            minted: Vec::new(),
            uses: Vec::new(),
        };
        let mut traced = Traced::new();
        for position in 0..recording.exchanges.len() {
            let uses = recording.trace_request(position, &mut traced);
            recording.uses.push(uses);
        }
        recording
    }

    fn trace_request(&mut self, position: usize, traced: &mut Traced) -> Vec<Use> {
        let mut pending = sent_values(&self.exchanges[position]);
        pending.reverse();
        let mut uses = Vec::new();
        for _ in 0..MOST_TRACED {
            let Some(sent) = pending.pop() else { break };
            if self.known.written.contains(&sent.with_key()) {
                traced.insert(sent.identity(), None);
                traced.extend(sent.words().map(|word| (word.identity(), None)));
                continue;
            }
            let minted = *traced
                .entry(sent.identity())
                .or_insert_with(|| self.find_source(&sent, position));
            match minted {
                Some(minted) => uses.push(Use {
                    at: sent.at,
                    minted,
                }),
                None => pending.extend(sent.words()),
            }
        }
        uses
    }

    /// The first result that holds a value is taken to have made it.
    fn find_source(&mut self, sent: &SentValue, position: usize) -> Option<usize> {
        if self.known.has_template_for(&sent.value) {
            return None;
        }
        for (source, exchange) in self.exchanges[..position].iter().enumerate() {
            if let Answer::Success(result) = &exchange.answer
                && let Some(origin) = sent.origin_in(result)
            {
                self.minted.push(Minted {
                    value: sent.value.clone(),
                    key: sent.key.clone(),
                    source,
                    origin,
                });
                return Some(self.minted.len() - 1);
            }
        }
        None
    }

    /// These requests, and all whose results they need.
    pub fn with_sources(&self, wanted: &[usize]) -> BTreeSet<usize> {
        let mut needed = BTreeSet::new();
        let mut pending = wanted.to_vec();
        while let Some(position) = pending.pop() {
            if needed.insert(position) {
                let uses = self.uses[position].iter();
                pending.extend(uses.map(|used| self.minted[used.minted].source));
            }
        }
        needed
    }

    /// Whether a request needs no result but theirs, and names something that they made or named.
    pub fn follows_from(&self, position: usize, earlier: &BTreeSet<usize>) -> bool {
        let mut sources = self.with_sources(&[position]);
        sources.remove(&position);
        if !sources.is_empty() {
            return sources.is_subset(earlier);
        }
        let own = sent_values(&self.exchanges[position]);
        let mut theirs = earlier
            .iter()
            .flat_map(|&other| sent_values(&self.exchanges[other]));
        theirs.any(|sent| own.iter().any(|mine| mine.identity() == sent.identity()))
    }

    /// A step for each of these requests, in order. They must include their sources.
    pub fn steps(&self, chosen: &BTreeSet<usize>) -> Vec<Json> {
        let mut names = Names::new();
        for used in chosen.iter().flat_map(|&position| &self.uses[position]) {
            let name = capture_name(&self.minted[used.minted].key, names.len() + 1);
            names.entry(used.minted).or_insert(name);
        }
        let steps = chosen.iter().map(|&position| self.step(position, &names));
        steps.collect()
    }

    fn step(&self, position: usize, names: &Names) -> Json {
        let exchange = &self.exchanges[position];
        let writer = ParamsWriter {
            recording: self,
            uses: &self.uses[position],
            names,
        };
        let mut step = action(exchange, writer.value(&exchange.params, ""));
        // Whether it should have failed is not known: the failure may be the very fault.
        if !matches!(exchange.answer, Answer::Success(_)) {
            step.set("fails", ANY_REPLY);
        }
        let mut captures = Json::object();
        for (&minted, name) in names {
            if self.minted[minted].source == position {
                captures.set(name, self.minted[minted].capture());
            }
        }
        if captures != Json::object() {
            step.set("capture", captures);
        }
        step
    }
}

/// The strings and numbers that a request sends, but for the name of its tool.
fn sent_values(exchange: &Exchange) -> Vec<SentValue> {
    let mut leaves = minted::leaves(&exchange.params);
    if exchange.tool().is_some() {
        leaves.retain(|leaf| leaf.at != "/name");
    }
    leaves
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

impl Minted {
    fn capture(&self) -> Json {
        let at = escape(&self.origin.at);
        let text = template::as_text(self.value.clone());
        let is_secret = redact(&text) != text;
        if self.origin.matches.is_none() && !is_secret {
            return at.into();
        }
        let mut capture = json!({"at": at});
        if let Some(pattern) = &self.origin.matches {
            capture.set("matches", pattern);
        }
        if is_secret {
            capture.set("secret", true);
        }
        capture
    }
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
        let used = here.find(|used| self.recording.minted[used.minted].value == *value)?;
        Some(format!("${{{}}}", self.names.get(&used.minted)?))
    }

    fn text(&self, text: &str, at: &str) -> String {
        let templates = &self.recording.known.templates;
        let mut written = String::new();
        let mut plain = String::new();
        for piece in pattern::pieces(text) {
            match self.variable(&piece.into(), at) {
                Some(variable) => {
                    written += &with_templates(&std::mem::take(&mut plain), templates);
                    written += &variable;
                }
                None => plain += piece,
            }
        }
        written + &with_templates(&plain, templates)
    }
}

/// Text is split at each known one, so that a template is neither escaped nor searched.
fn with_templates(text: &str, templates: &[(String, String)]) -> String {
    let Some(((known, template), others)) = templates.split_first() else {
        return escape(text);
    };
    let parts: Vec<String> = text
        .split(known)
        .map(|part| with_templates(part, others))
        .collect();
    parts.join(template)
}
