//! What the real server said during the run, kept so that the stand-in can say it again.

use crate::base::json::Json;
use crate::base::limits::{MESSAGE_BYTES, PAGES};
use crate::case::payload;
use crate::judge::clients::late_tools::LateTools;
use crate::model::catalog::name_of;
use crate::talk::session::{Seen, Sent, Traffic};
use std::collections::HashMap;

/// Of the different results that the user's cases got from one tool.
const MOST_FROM_CASES: usize = 20;
/// Of the results of generated calls to one tool, each of another sort.
const MOST_GENERATED: usize = 5;
/// A generated call with more than this carries a payload that no model would write.
const LONGEST_GENERATED_ARGUMENTS: usize = 4096;
/// Results whose sizes differ by this factor are of different sorts.
const SIZE_STEP: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Page {
    pub tools: Vec<Json>,
    pub next_cursor: Option<String>,
}

pub(super) struct Replay {
    /// The tool as it was listed at the time.
    pub definition: Json,
    pub arguments: Json,
    pub result: Json,
    pub is_modern: bool,
    /// `None` for a call of one of the user's cases.
    sort: Option<ResultSort>,
}

/// Results of one sort are likely to fare alike in a client.
#[derive(PartialEq)]
struct ResultSort {
    is_error: bool,
    block_types: Vec<Json>,
    structure: &'static str,
    first_character: Option<char>,
    magnitude: u32,
}

#[derive(Default)]
pub(crate) struct Replays {
    /// Whether the calls that pass come from the user's own cases.
    pub is_users_turn: bool,
    legacy: PageWalk,
    modern: PageWalk,
    pub(super) late_tools: LateTools,
    by_tool: HashMap<String, Vec<Replay>>,
    bytes: usize,
}

/// The first walk through the list that came to its end.
#[derive(Default)]
struct PageWalk {
    pages: Vec<Page>,
    is_complete: bool,
}

impl Replays {
    pub fn see(&mut self, seen: &Seen<'_>) {
        self.late_tools.see(seen);
        let Traffic::Received(received) = seen.traffic else {
            return;
        };
        let result = &received.message["result"];
        let Some(sent) = received.request.as_ref().filter(|sent| !sent.probe) else {
            return;
        };
        let is_modern = seen.revision.is_modern();
        match sent.method() {
            "tools/list" if is_modern => self.modern.add(sent, result),
            "tools/list" => self.legacy.add(sent, result),
            "tools/call" if is_final(result) => self.add_call(sent, result, is_modern),
            _ => {}
        }
    }

    fn add_call(&mut self, sent: &Sent, result: &Json, is_modern: bool) {
        let Some(definition) = sent.tool() else {
            return;
        };
        let arguments = &sent.message["params"]["arguments"];
        let size = result.compact().len();
        let known = self
            .by_tool
            .entry(name_of(definition).to_owned())
            .or_default();
        let replay = Replay {
            definition: definition.clone(),
            arguments: arguments.clone(),
            result: without_envelope(result),
            is_modern,
            sort: (!self.is_users_turn).then(|| ResultSort::of(result, size)),
        };
        if self.bytes + size <= MESSAGE_BYTES.get() && replay.adds_to(known) {
            self.bytes += size;
            known.push(replay);
        }
    }

    /// The pages of the list in one era, if they were all seen.
    pub(super) fn pages(&self, is_modern: bool) -> Option<&[Page]> {
        let walk = if is_modern {
            &self.modern
        } else {
            &self.legacy
        };
        walk.is_complete.then_some(&walk.pages[..])
    }

    pub(super) fn of(&self, tool: &str) -> &[Replay] {
        self.by_tool.get(tool).map_or(&[], Vec::as_slice)
    }
}

impl Replay {
    fn adds_to(&self, known: &[Self]) -> bool {
        let is_generated = self.sort.is_some();
        let is_peer = |other: &&Self| {
            other.sort.is_some() == is_generated && other.definition == self.definition
        };
        let peers: Vec<&Self> = known.iter().filter(is_peer).collect();
        if !is_generated {
            let is_same =
                |other: &&Self| other.arguments == self.arguments && other.result == self.result;
            return peers.len() < MOST_FROM_CASES && !peers.iter().any(is_same);
        }
        peers.len() < MOST_GENERATED
            && peers.iter().all(|other| other.sort != self.sort)
            && payload::is_interoperable(&self.arguments)
            && self.arguments.compact().len() <= LONGEST_GENERATED_ARGUMENTS
    }
}

impl ResultSort {
    fn of(result: &Json, size: usize) -> Self {
        let blocks = result["content"].items().iter();
        let mut block_types: Vec<Json> = blocks.map(|block| block["type"].clone()).collect();
        block_types.dedup();
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        Self {
            is_error: result["isError"].as_bool() == Some(true),
            block_types,
            structure: result["structuredContent"].kind(),
            first_character: text.chars().next().filter(|first| "[{".contains(*first)),
            magnitude: size.max(1).ilog(SIZE_STEP),
        }
    }
}

impl PageWalk {
    fn add(&mut self, sent: &Sent, result: &Json) {
        let Some(tools) = result["tools"].as_array() else {
            return;
        };
        if self.is_complete || self.pages.len() >= PAGES.get() {
            return;
        }
        let cursor = sent.message["params"]["cursor"].as_str();
        if cursor.is_none() {
            self.pages.clear();
        } else if cursor
            != self
                .pages
                .last()
                .and_then(|page| page.next_cursor.as_deref())
        {
            return;
        }
        let next_cursor = result["nextCursor"].as_str().map(str::to_owned);
        self.is_complete = next_cursor.is_none();
        self.pages.push(Page {
            tools: tools.to_vec(),
            next_cursor,
        });
    }
}

/// Whether it is a tool's result, and neither a task nor a request for input.
fn is_final(result: &Json) -> bool {
    result.as_object().is_some()
        && result.get("task").is_none()
        && matches!(result["resultType"].as_str(), None | Some("complete"))
}

/// Without what 2026-07-28 adds to every result. The stand-in adds that where it is due.
fn without_envelope(result: &Json) -> Json {
    let mut result = result.clone();
    result.remove("resultType");
    if let Some(meta) = result.get_mut("_meta")
        && meta.remove("io.modelcontextprotocol/serverInfo").is_some()
        && *meta == Json::object()
    {
        result.remove("_meta");
    }
    result
}
