//! Whether the result that the server gave is what the model got.

use super::arrival::{Arrival, END_CHARACTERS, OTHER_BYTES, arrivals};
use super::delivery::{Delivery, Readings};
use super::result_part::{ResultPart, parts};
use crate::base::json::{self, Json};
use crate::base::text;
use crate::judge::failure_words::{declares_failure, hints_at_failure, without_all_clear};
use crate::model::observed::{Deviation, Judged, ResultFate};

/// From this size on, a client that gives the model less has most likely done so for the size.
const LONG_BYTES: usize = 4000;
/// A result that came whole is still a failure if its delivery says so within this many characters.
const LEAD_CHARACTERS: usize = 30;

pub(crate) fn judge(sent: &Json, delivery: &Delivery) -> Judged<ResultFate> {
    let seen = Readings::of(delivery.texts.iter().map(String::as_str));
    let parts = parts(sent);
    let arrivals = arrivals(&parts, sent, delivery, &seen);
    let is_whole = arrivals.iter().all(|part| matches!(part, Arrival::Whole));
    let size = longest(&parts);
    if !is_whole && size >= LONG_BYTES && is_shortened(&parts, &arrivals, delivery) {
        return cut(size, delivery);
    }
    let was_error = sent["isError"].as_bool() == Some(true);
    if !was_error && is_failure(sent, delivery, &seen, is_whole) {
        return failure("error", "an error", sent, delivery);
    }
    if !was_error && is_replaced(&parts, &arrivals, &seen) {
        return failure("replaced", "other words", sent, delivery);
    }
    if arrivals.iter().any(|part| part.has_change("truncated")) {
        return cut(size, delivery);
    }
    let mut judged = losses(&parts, arrivals, sent, delivery);
    if was_error && !shows_failure(delivery, &seen) {
        let message = "the call failed, and the model is not told: `isError` is lost";
        let lost = Deviation::new("error-unmarked", message).at("/isError");
        judged.fate = judged.fate.max(ResultFate::Changed);
        judged
            .deviations
            .push(lost.detail("received", delivery.shown()));
    }
    judged
}

/// For a result that did not arrive intact: an error if the model got one of the `others`, each
/// with the name of its tool.
pub(crate) fn mix_up<'a>(
    sent: &Json,
    delivery: &Delivery,
    mut others: impl Iterator<Item = (&'a str, &'a Json)>,
) -> Option<Judged<ResultFate>> {
    let seen = Readings::of(delivery.texts.iter().map(String::as_str));
    let own = Readings::of([sent.compact().as_str()]);
    let (tool, _) = others.find(|(_, result)| {
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        text.len() >= END_CHARACTERS && seen.has_text(text) && !own.has_text(text)
    })?;
    let what = format!("that of a call to {tool}");
    Some(failure("mixed-up", &what, sent, delivery))
}

fn failure(kind: &'static str, what: &str, sent: &Json, got: &Delivery) -> Judged<ResultFate> {
    let deviation = Deviation::new(
        kind,
        format!("in place of the result, the model gets {what}"),
    )
    .detail("sent", text::brief(sent))
    .detail("received", got.shown());
    Judged::because(ResultFate::Error, deviation)
}

fn cut(size: usize, delivery: &Delivery) -> Judged<ResultFate> {
    let kept: usize = delivery.texts.iter().map(String::len).sum();
    let message = format!("a result of {size} bytes is cut; the model gets {kept}");
    let deviation = Deviation::new("cut", message).detail("received", delivery.shown());
    Judged::because(ResultFate::Cut, deviation)
}

/// Each change, and the first part that is missing.
fn losses(
    parts: &[ResultPart<'_>],
    arrivals: Vec<Arrival>,
    sent: &Json,
    delivery: &Delivery,
) -> Judged<ResultFate> {
    let mut judged = Judged::plainly(ResultFate::Intact);
    let mut missing = Vec::new();
    for (part, arrival) in parts.iter().zip(arrivals) {
        match arrival {
            Arrival::Whole => {}
            Arrival::Missing => missing.push(part),
            Arrival::Changed(changes) => {
                judged.fate = ResultFate::Changed;
                for change in changes {
                    // A text and the structure that it repeats have the same changes.
                    if judged
                        .deviations
                        .iter()
                        .all(|known| known.message != change.message)
                    {
                        judged.deviations.push(change.at(&part.pointer));
                    }
                }
            }
        }
    }
    if let Some(first) = missing.first() {
        let lost = lost(first, missing.len() == parts.len(), sent, delivery);
        judged.fate = judged.fate.max(lost.fate);
        judged.deviations.extend(lost.deviations);
    }
    judged
}

fn lost(part: &ResultPart<'_>, is_all: bool, sent: &Json, got: &Delivery) -> Judged<ResultFate> {
    let noun = part.noun;
    let (fate, message) = if is_all {
        let message = format!("the result arrives empty: the model does not get its {noun}");
        (ResultFate::Empty, message)
    } else {
        let message = format!("the model gets the result without its {noun}");
        (ResultFate::Partial, message)
    };
    let shown = sent.pointer(&part.pointer).map(text::brief);
    let deviation = Deviation::new(fate.into(), message)
        .at(&part.pointer)
        .detail("sent", shown.unwrap_or_default())
        .detail("received", got.shown());
    Judged::because(fate, deviation)
}

/// Whether the client makes a failure of a result that was none.
fn is_failure(sent: &Json, delivery: &Delivery, seen: &Readings, is_whole: bool) -> bool {
    let own = sent.compact();
    let mut said = without_all_clear(&delivery.shown());
    if is_whole {
        said = said.chars().take(LEAD_CHARACTERS).collect();
    }
    delivery.is_error
        || (has_error_flag(seen) && !has_error_flag(&Readings::of([own.as_str()])))
        || (declares_failure(&said) && !declares_failure(&own))
}

/// Whether the model can tell that the call failed.
fn shows_failure(delivery: &Delivery, seen: &Readings) -> bool {
    delivery.is_error
        || has_error_flag(seen)
        || seen.texts.iter().any(|text| hints_at_failure(text))
}

fn has_error_flag(readings: &Readings) -> bool {
    let is_flagged = |value: &Json| {
        ["isError", "is_error"]
            .iter()
            .any(|key| value[*key].as_bool() == Some(true))
    };
    readings.find_value(is_flagged).is_some()
}

/// Whether a result with a text is lost, and the model gets a sentence such as "The request timed
/// out". A remark in place of an image or a structure is no failure: it is how a client drops those.
fn is_replaced(parts: &[ResultPart<'_>], arrivals: &[Arrival], seen: &Readings) -> bool {
    let is_sentence = |text: &String| text.trim().contains(' ') && json::parse(text).is_err();
    arrivals.iter().all(|part| matches!(part, Arrival::Missing))
        && parts.iter().any(|part| part.plain_text().is_some())
        && seen.texts.iter().any(is_sentence)
}

/// Whether a long part did not come, and the delivery shows why: it has the start or the end of
/// that part, or it speaks of a limit.
fn is_shortened(parts: &[ResultPart<'_>], arrivals: &[Arrival], delivery: &Delivery) -> bool {
    let said = delivery.texts.concat().to_lowercase();
    let speaks_of_limit = ["truncated", "too large", "exceeds", "saved to"]
        .iter()
        .any(|words| said.contains(words));
    let mut pairs = parts.iter().zip(arrivals);
    pairs.any(|(part, arrival)| match arrival {
        Arrival::Whole => false,
        _ if arrival.has_change(OTHER_BYTES) => false,
        Arrival::Changed(_) => speaks_of_limit || said.len() < part.size(),
        Arrival::Missing => speaks_of_limit && part.size() >= LONG_BYTES,
    })
}

fn longest(parts: &[ResultPart<'_>]) -> usize {
    parts.iter().map(ResultPart::size).max().unwrap_or(0)
}
