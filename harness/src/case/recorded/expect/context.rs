//! What the rest of a recording tells about one result.

use crate::base::json::Json;
use crate::case::recorded::changing;
use crate::case::recorded::known::Known;
use crate::case::recorded::minted::is_unusual;
use crate::case::recorded::names::Words;
use crate::case::recorded::pattern::pieces;
use crate::case::recorded::place::{ResultPlace, held_values, spelling};
use std::collections::HashSet;

/// A shorter value, such as `1`, is the client's only where it has the client's key.
const SHORTEST_DISTINCT: usize = 4;

pub(crate) struct ResultContext<'a> {
    /// The name of the tool, or else the method.
    pub subject: Words,
    pub only_reads: bool,
    /// Whether this call or an earlier one may have made something.
    pub has_made: bool,
    pub said: &'a ClientValues,
    pub known: &'a Known,
    /// What this step and earlier ones capture.
    pub captured: Vec<Captured<'a>>,
    /// Where two results for the same request were seen to differ.
    pub unsteady: &'a HashSet<ResultPlace>,
}

pub(crate) struct Captured<'a> {
    pub name: &'a str,
    pub value: &'a Json,
    /// Where this very result gives it.
    pub place: Option<&'a ResultPlace>,
    /// The key under which this very request sends it.
    pub sent_as: Option<String>,
}

impl Captured<'_> {
    pub fn variable(&self) -> String {
        format!("${{{}}}", self.name)
    }

    pub fn is_unusual(&self) -> bool {
        is_unusual(self.value)
    }
}

/// What the client has sent so far. A replay sends the same, so none of it will differ.
#[derive(Default)]
pub(crate) struct ClientValues {
    texts: HashSet<String>,
    with_keys: HashSet<(String, String)>,
}

impl ClientValues {
    pub fn add(&mut self, sent: &Json) {
        for held in held_values(sent) {
            let text = spelling(&held.value);
            let parts = changing::in_text(text, true)
                .into_iter()
                .map(|(range, _)| &text[range]);
            let all = parts.chain(pieces(text)).chain([text]);
            self.texts.extend(
                all.filter(|part| part.len() >= SHORTEST_DISTINCT)
                    .map(str::to_owned),
            );
            if text.len() < SHORTEST_DISTINCT {
                self.with_keys.insert((held.place.key(), text.to_owned()));
            }
        }
    }

    pub fn has(&self, key: &str, text: &str) -> bool {
        self.texts.contains(text) || self.with_keys.contains(&(key.to_owned(), text.to_owned()))
    }
}
