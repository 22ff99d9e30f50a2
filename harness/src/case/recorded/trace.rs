//! Following each value that was sent back to the result that made it.

use super::changing::{self, Change};
use super::known::Known;
use super::minted::{self, MintedAt, SentValue, is_unusual};
use super::names::Words;
use super::picking;
use super::place::{HeldValue, held_values, spelling};
use crate::base::json::Json;
use crate::model::exchange::{Answer, Exchange};
use std::collections::HashMap;
use std::sync::Arc;

/// Each value is looked for in every earlier result, so only this many of a message are traced.
const MOST_TRACED: usize = 64;

/// What to do with a value that the server said first, but need not have made up.
#[derive(Clone, Copy)]
pub(super) enum Doubtful<'a> {
    /// That is safe where no result is compared.
    Capture,
    /// A captured value cannot be expected, so a change to it would go unseen. For each request,
    /// this tells whether it or an earlier one may have made something.
    Keep { has_made: &'a [bool] },
}

pub(super) struct Minted {
    pub value: Json,
    /// The key under which it first came up again.
    pub key: String,
    /// The request whose result holds it.
    pub source: usize,
    pub origin: MintedAt,
    /// `value` is what the result holds, percent-encoded.
    pub is_encoded: bool,
    /// A JSONPath that finds it without the position of its item.
    pub path: Option<String>,
}

pub(super) struct Use {
    /// Into the `params`.
    pub at: String,
    pub minted: usize,
}

#[derive(Default)]
pub(super) struct Trace {
    pub minted: Vec<Minted>,
    /// For each request, the minted values that it sends.
    pub uses: Vec<Vec<Use>>,
    /// For each request, the minted values that its result gives again.
    pub repeats: Vec<Vec<usize>>,
}

struct Tracer<'a> {
    exchanges: &'a [Arc<Exchange>],
    known: &'a Known,
    doubtful: Doubtful<'a>,
    results: Vec<Vec<HeldValue>>,
    /// The values of all results in one text, to tell quickly which results may hold one.
    text: String,
    /// Where each result ends in that text.
    ends: Vec<usize>,
    /// For the identity of each value that has been sent, which minted value it is, if any.
    traced: HashMap<String, Option<usize>>,
    trace: Trace,
}

pub(super) fn trace(exchanges: &[Arc<Exchange>], known: &Known, doubtful: Doubtful<'_>) -> Trace {
    let mut tracer = Tracer {
        exchanges,
        known,
        doubtful,
        results: Vec::new(),
        text: String::new(),
        ends: Vec::new(),
        traced: HashMap::new(),
        trace: Trace::default(),
    };
    for (position, exchange) in exchanges.iter().enumerate() {
        let uses = tracer.trace_request(position);
        let result = match &exchange.answer {
            Answer::Success(result) => held_values(result),
            Answer::Other | Answer::Missing => Vec::new(),
        };
        let repeats = tracer.trace_result(&result, position);
        for held in &result {
            tracer.text.extend([spelling(&held.value), "\n"]);
        }
        tracer.ends.push(tracer.text.len());
        tracer.results.push(result);
        tracer.trace.uses.push(uses);
        tracer.trace.repeats.push(repeats);
    }
    tracer.trace
}

/// The strings and numbers that a request sends, but for the name of its tool.
pub(super) fn sent_values(exchange: &Exchange) -> Vec<SentValue> {
    let mut leaves = minted::leaves(&exchange.params);
    if exchange.tool().is_some() {
        leaves.retain(|leaf| leaf.at != "/name");
    }
    leaves
}

impl Tracer<'_> {
    fn trace_request(&mut self, position: usize) -> Vec<Use> {
        let mut pending = sent_values(&self.exchanges[position]);
        pending.reverse();
        let mut uses = Vec::new();
        for _ in 0..MOST_TRACED {
            let Some(sent) = pending.pop() else { break };
            if self.known.was_written(&sent) {
                for written in sent.words().collect::<Vec<_>>().iter().chain([&sent]) {
                    self.traced.insert(self.identity(written, position), None);
                }
                continue;
            }
            let identity = self.identity(&sent, position);
            let minted = match self.traced.get(&identity) {
                Some(&minted) => minted,
                None => self.find_source(&sent, position),
            };
            self.traced.insert(identity, minted);
            match minted {
                Some(minted) => uses.push(Use {
                    at: sent.at,
                    minted,
                }),
                None => {
                    let encoded = self.trace_encoded(&sent, position);
                    if encoded.is_empty() {
                        pending.extend(sent.words());
                    }
                    uses.extend(encoded);
                }
            }
        }
        uses
    }

    fn trace_encoded(&mut self, address: &SentValue, position: usize) -> Vec<Use> {
        let mut uses = Vec::new();
        for (encoded, plain) in address.decoded_parts() {
            let mut known = self.trace.minted.iter();
            let known = known.position(|minted| minted.value.as_str() == Some(&encoded));
            if let Some(minted) = known.or_else(|| self.find_source(&plain, position)) {
                let found = &mut self.trace.minted[minted];
                found.is_encoded |= known.is_none();
                found.value = encoded.into();
                uses.push(Use {
                    at: plain.at,
                    minted,
                });
            }
        }
        uses
    }

    /// An id that a list shows again must be the one that was made, so it is captured too.
    fn trace_result(&mut self, result: &[HeldValue], position: usize) -> Vec<usize> {
        let Doubtful::Keep { has_made } = self.doubtful else {
            return Vec::new();
        };
        // What a server held before the first call is no less likely to change for being repeated.
        if !has_made[position] {
            return Vec::new();
        }
        let mut repeats = Vec::new();
        for id in result.iter().flat_map(ids_in).take(MOST_TRACED) {
            let minted = match self.traced.get(&id.identity()) {
                Some(&minted) => minted,
                None => self.find_source(&id, position),
            };
            if let Some(minted) = minted {
                self.traced.insert(id.identity(), Some(minted));
                repeats.push(minted);
            }
        }
        repeats
    }

    /// `id: 1` is one thing to `get_note` and another to `get_user`.
    fn identity(&self, sent: &SentValue, position: usize) -> String {
        if is_unusual(&sent.value) || matches!(self.doubtful, Doubtful::Capture) {
            return sent.identity();
        }
        let topics = self.tool_words(position).topics().join(" ");
        format!("{topics}/{}", sent.identity())
    }

    fn tool_words(&self, position: usize) -> Words {
        Words::of(self.exchanges[position].tool().unwrap_or_default())
    }

    /// The first result that holds a value is taken to have made it. Many may hold a `1`, and
    /// then one about the same thing is preferred.
    fn find_source(&mut self, sent: &SentValue, position: usize) -> Option<usize> {
        if self.known.has_template_for(&sent.value) {
            return None;
        }
        let mut origins = self.results_with(sent.text()).filter_map(|source| {
            let origin = sent.origin_in(&self.results[source])?;
            self.may_have_minted(sent, source, &origin)
                .then_some((source, origin))
        });
        let mut best = origins.next()?;
        if !is_unusual(&sent.value) {
            let key = Words::of(&sent.key);
            let topic = if key.topics().is_empty() {
                self.tool_words(position)
            } else {
                key
            };
            if !self.is_about(&topic, best.0, &best.1) {
                let fitting =
                    origins.find(|(source, origin)| self.is_about(&topic, *source, origin));
                best = fitting.unwrap_or(best);
            }
        }
        drop(origins);
        self.trace.minted.push(Minted {
            value: sent.value.clone(),
            key: sent.key.clone(),
            source: best.0,
            path: self.path_to(&best.1, best.0),
            origin: best.1,
            is_encoded: false,
        });
        Some(self.trace.minted.len() - 1)
    }

    /// The positions of the results so far that may hold `wanted`.
    fn results_with(&self, wanted: &str) -> impl Iterator<Item = usize> {
        let finder = memchr::memmem::Finder::new(wanted).into_owned();
        let mut from = 0;
        std::iter::from_fn(move || {
            let at = from + finder.find(&self.text.as_bytes()[from..])?;
            let position = self.ends.partition_point(|end| *end <= at);
            from = *self.ends.get(position)?;
            Some(position)
        })
    }

    /// Where results are compared, their order is too, and so a position will do.
    fn path_to(&self, origin: &MintedAt, source: usize) -> Option<String> {
        if !matches!(self.doubtful, Doubtful::Capture) {
            return None;
        }
        let so_far = self.exchanges[..=source].iter();
        let sent = Vec::from_iter(so_far.flat_map(|exchange| sent_values(exchange)));
        picking::by_content(&origin.place, &self.results[source], &sent, self.known)
    }

    fn is_about(&self, topic: &Words, source: usize, origin: &MintedAt) -> bool {
        topic.shares_a_topic(&self.tool_words(source))
            || topic.shares_a_topic(&Words::of(origin.place.innermost()))
    }

    fn may_have_minted(&self, sent: &SentValue, source: usize, origin: &MintedAt) -> bool {
        let Doubtful::Keep { has_made } = self.doubtful else {
            return true;
        };
        let text = sent.text();
        let key = Words::of(&sent.key);
        let held_key = origin.place.key();
        let is_member = origin.matches.is_none();
        if self.tool_words(source).names_a_computing_tool() {
            return false;
        }
        if changing::will_differ(text) || key.names_something_opaque() {
            return true;
        }
        if self.exchanges[source].method.ends_with("/list") {
            return false;
        }
        let is_id = changing::by_key(&sent.key, text, has_made[source]).is_some()
            || (is_member && changing::by_key(&held_key, text, has_made[source]).is_some());
        let has_digit = text.bytes().any(|byte| byte.is_ascii_digit());
        if is_unusual(&sent.value) {
            return is_id || (has_made[source] && self.may_be_unnamed_id(sent, source));
        }
        let is_meant =
            sent.names_an_id() || key.names_a_relation() || self.is_about(&key, source, origin);
        (is_id || (has_made[source] && has_digit)) && is_meant && !self.only_repeats(sent, source)
    }

    /// A state or a sum is sent back too, and must be what it was.
    fn may_be_unnamed_id(&self, sent: &SentValue, source: usize) -> bool {
        if self.tool_words(source).only_reads() || Words::of(&sent.key).names_a_choice() {
            return false;
        }
        let text = sent.text();
        if text.parse::<f64>().is_err() {
            let mut rest = text.chars().skip(1);
            return !rest.all(|character| character.is_lowercase() || character == '_');
        }
        let given = sent_values(&self.exchanges[source]);
        let may_be_sum =
            !given.is_empty() && given.iter().all(|given| given.value.as_number().is_some());
        text.parse::<u128>().is_ok() && !may_be_sum
    }

    /// Whether that request had the id from the client.
    fn only_repeats(&self, sent: &SentValue, source: usize) -> bool {
        let given = sent_values(&self.exchanges[source]);
        given
            .iter()
            .any(|given| given.names_an_id() && given.value == sent.value)
    }
}

/// The value, if it is a long id, or else the words in it that are.
fn ids_in(held: &HeldValue) -> Vec<SentValue> {
    let text = spelling(&held.value);
    let key = held.place.key();
    let id = |key: &str, value: Json, is_word| SentValue {
        at: String::new(),
        key: key.to_owned(),
        value,
        is_word,
    };
    let ids = if held.is_json_text {
        Vec::new()
    } else if changing::by_key(&key, text, true) == Some(Change::Id) {
        vec![id(&key, held.value.clone(), false)]
    } else {
        let parts = changing::in_text(text, true).into_iter();
        let words = parts.filter(|(_, change)| *change == Change::Id);
        words
            .map(|(range, _)| id("id", text[range].into(), true))
            .collect()
    };
    ids.into_iter().filter(|id| is_unusual(&id.value)).collect()
}
