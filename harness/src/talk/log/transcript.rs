//! Our own `--transcript`, whose lines read `0.012 #1 > MESSAGE`.

use crate::base::text::visible;
use crate::talk::dialogue::{Overheard, Route, Said, messages_in};
use crate::talk::record::Sender;
use regex::{Captures, Regex};
use std::borrow::Cow;
use std::sync::LazyLock;
use std::time::Duration;

/// What stands before the time, as in a CI job's log, is passed over.
static ENTRY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[^{]*?([0-9]+\.[0-9]{3}) #([0-9]+) ([<>*]) ").unwrap());
static SHOWN_CHARACTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<U\+([0-9A-F]{4,6})>").unwrap());

/// None if the text is no transcript.
pub(super) fn read(text: &str) -> Option<Vec<Overheard>> {
    let mut overheard = Vec::new();
    for line in text.lines() {
        let Some(entry) = ENTRY.captures(line) else {
            continue;
        };
        let route = Route {
            channel: entry[2].to_owned(),
            ..Route::default()
        };
        let time = entry[1]
            .parse()
            .ok()
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        for said in said_in(&entry[3], &line[entry[0].len()..]) {
            overheard.push(Overheard {
                time,
                ..route.carrying(said)
            });
        }
    }
    (!overheard.is_empty()).then_some(overheard)
}

fn said_in(mark: &str, content: &str) -> Vec<Said> {
    let sender = match mark {
        ">" => Sender::Client,
        "<" => Sender::Server,
        _ => return Vec::from_iter(final_status(content).map(Said::Status)),
    };
    let messages = messages_in(as_it_passed(content).as_bytes()).into_iter();
    messages
        .map(|message| Said::Message(message, Some(sender)))
        .collect()
}

/// Of `HTTP 401 text/plain`, but not of `HTTP 429; it is sent again`.
fn final_status(remark: &str) -> Option<u16> {
    remark
        .strip_prefix("HTTP ")?
        .split(' ')
        .next()?
        .parse()
        .ok()
}

/// Puts back each character that is shown as `<U+2028>`.
fn as_it_passed(shown: &str) -> Cow<'_, str> {
    SHOWN_CHARACTER.replace_all(shown, |found: &Captures<'_>| {
        let character = u32::from_str_radix(&found[1], 16)
            .ok()
            .and_then(char::from_u32);
        match character.map(String::from) {
            Some(character) if visible(&character) == found[0] => character,
            _ => found[0].to_owned(),
        }
    })
}
