//! Requests that were sent more than once: polls, and readings that show what varies.

use super::selection::{is_list, own_params};
use super::tools::Tools;
use crate::base::json::Json;
use crate::case::recorded::names::Words;
use crate::case::recorded::place::{ResultPlace, held_values};
use crate::talk::dialogue::Call;
use regex::Regex;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

static UNFINISHED: LazyLock<Regex> = LazyLock::new(|| {
    let states = "pending|queued|running|working|processing|started|waiting|in[ _-]progress|not (ready|done|finished)";
    Regex::new(&format!(
        r#"(?i-u)\b({states})\b|\b(done|ready|finished|completed?)\\?": ?false"#
    ))
    .unwrap()
});

static FINISHED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)\b(done|completed|finished|succeeded|ready)\b").unwrap());

/// A call, standing also for the polls before it.
pub(super) struct Chosen<'a> {
    pub call: &'a Call,
    pub first_poll: Option<&'a Call>,
    /// Kept, since a long list may be the source of thousands of later calls.
    pub is_unfinished: bool,
}

/// Of a request that was repeated until some work was done, only the last time counts.
pub(super) fn without_polls<'a>(calls: &[&'a Call], tools: &Tools<'_>) -> Vec<Chosen<'a>> {
    let mut chosen: Vec<Chosen<'_>> = Vec::new();
    for &call in calls {
        let poll = chosen.pop_if(|last| {
            last.is_unfinished && is_same_request(last.call, call) && is_poll(call, tools)
        });
        chosen.push(Chosen {
            call,
            is_unfinished: is_unfinished(call),
            first_poll: poll.map(|poll| poll.first_poll.unwrap_or(poll.call)),
        });
    }
    chosen
}

pub(super) fn is_poll(call: &Call, tools: &Tools<'_>) -> bool {
    let words = Words::of(call.tool().unwrap_or_default());
    tools.only_reads(call) || words.asks_after_work()
}

fn is_same_request(one: &Call, other: &Call) -> bool {
    one.method() == other.method() && own_params(one) == own_params(other)
}

/// Whether its result says that some work is still going on.
fn is_unfinished(call: &Call) -> bool {
    !is_list(call)
        && call
            .success()
            .is_some_and(|result| UNFINISHED.is_match(&result.compact()))
}

pub(super) fn says_finished(call: &Call) -> bool {
    // `resultType` and the like are no part of what it says.
    let said = call
        .success()
        .map(|result| [&result["content"], &result["structuredContent"]]);
    said.into_iter()
        .flatten()
        .any(|part| FINISHED.is_match(&part.compact()))
}

/// For each tool, the places at which it gave two answers to one question, with no change between.
pub(super) fn unsteady_places<'a>(
    calls: &[&'a Call],
    tools: &Tools<'_>,
) -> HashMap<&'a str, HashSet<ResultPlace>> {
    let mut unsteady: HashMap<_, HashSet<_>> = HashMap::new();
    let mut answered: HashMap<Json, &Call> = HashMap::new();
    for &call in calls {
        if !tools.only_reads(call) {
            answered.clear();
        } else if let (Some(tool), Some(result)) = (call.tool(), call.success())
            && !is_unfinished(call)
            && let Some(earlier) = answered.insert(own_params(call), call)
            && earlier.connection == call.connection
        {
            let before = earlier.success().map(held_values).unwrap_or_default();
            let pairs = before.into_iter().zip(held_values(result));
            let changed =
                pairs.filter(|(old, new)| old.place == new.place && old.value != new.value);
            unsteady
                .entry(tool)
                .or_default()
                .extend(changed.map(|(old, _)| old.place));
        }
    }
    unsteady
}
