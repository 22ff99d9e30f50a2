//! Finding a payload in a result, and counting how often it is escaped where it stands.

use super::escapes::MOST_LAYERS;
use super::kind::Kind;
use super::marker;
use super::marker::Marker;
use super::{diagnose, literal};
use crate::base::json::Json;
use base64::Engine as _;
use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

const STRUCTURED: &str = "/structuredContent";
/// What an `error` member says when there is none.
const ALL_IS_WELL: &[&str] = &[
    "", "none", "null", "nil", "no", "no error", "false", "ok", "success", "n/a", "0", "-",
];

/// A copy of a payload that is not as it was sent.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Difference {
    pub kind: Kind,
    /// Into the result.
    pub at: Option<String>,
    /// What came back in the payload's place, or the server's words if it gave no result.
    pub received: Option<Json>,
}

impl Difference {
    /// The server gave no result, but these words.
    pub fn said(kind: Kind, words: String) -> Self {
        Self {
            kind,
            at: None,
            received: Some(words.into()),
        }
    }

    pub fn missing(at: Option<&str>) -> Self {
        Self {
            kind: Kind::Missing,
            at: at.map(str::to_owned),
            received: None,
        }
    }
}

pub(crate) fn is_structured(at: &str) -> bool {
    is_within(at, STRUCTURED)
}

fn is_within(at: &str, outer: &str) -> bool {
    at.strip_prefix(outer)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether a search of `scope` looks at this place. An empty scope is what a model or a program
/// would read: structure, text and embedded resources, but no addresses and no `_meta`.
pub(crate) fn is_searched(result: &Json, scope: &[String], at: &str) -> bool {
    if !scope.is_empty() {
        return scope.iter().any(|outer| is_within(at, outer));
    }
    let has_blocks = ["content", "contents", "messages"]
        .iter()
        .any(|key| result[*key].as_array().is_some());
    is_structured(at)
        || (!at.contains("/_meta/")
            && (!has_blocks || at.ends_with("/text") || at.ends_with("/blob")))
}

/// The text of the string at `at`; for a blob, what it decodes to.
pub(crate) fn text_at<'a>(at: &str, value: &'a Json) -> Option<Cow<'a, str>> {
    let text = value.as_str()?;
    let blob = (at.ends_with("/blob") && !is_structured(at))
        .then(|| base64::prelude::BASE64_STANDARD.decode(text));
    Some(match blob {
        Some(Ok(bytes)) => String::from_utf8_lossy(&bytes).into_owned().into(),
        _ => text.into(),
    })
}

/// Every string in scope with its pointer, those of `structuredContent` and its keys first.
fn strings<'a>(result: &'a Json, scope: &[String]) -> Vec<(String, Cow<'a, str>)> {
    let mut found = Vec::new();
    result.walk(&mut |at, value| {
        if is_searched(result, scope, at) {
            found.extend(text_at(at, value).map(|text| (at.to_owned(), text)));
            let keys = value.members().filter(|_| is_structured(at));
            found.extend(keys.map(|(key, _)| (at.to_owned(), Cow::from(key.as_str()))));
        }
    });
    found.sort_by_key(|(at, _)| !is_structured(at));
    found
}

pub(crate) fn mentions(result: &Json, scope: &[String], word: &str) -> bool {
    strings(result, scope)
        .iter()
        .any(|(_, text)| !marker::occurrences(text, word).is_empty())
}

/// The words of a result that reports a failure without `isError`. What it quotes is no echo.
pub(crate) fn error_in_disguise(result: &Json) -> Option<String> {
    let text = result["content"][0]["text"]
        .as_str()
        .unwrap_or_default()
        .trim_start();
    let document = crate::base::json::parse(text).unwrap_or_default();
    let says_so = |data: &Json| {
        data["error"]
            .as_str()
            .is_some_and(|message| !ALL_IS_WELL.contains(&message.trim().to_lowercase().as_str()))
            || data["error"]["message"].as_str().is_some()
            || data["status"].as_str() == Some("error")
            || ["success", "ok"]
                .iter()
                .any(|key| data[*key].as_bool() == Some(false))
    };
    let head: String = text
        .chars()
        .skip_while(|sign| !sign.is_ascii())
        .take(40)
        .flat_map(char::to_lowercase)
        .collect();
    let head = head.trim_start();
    let starts_so = [
        "error ",
        "failed to ",
        "unable to ",
        "could not ",
        "cannot ",
        "invalid ",
    ]
    .iter()
    .any(|words| head.starts_with(words))
        || head.split_once(':').is_some_and(|(label, _)| {
            label
                .chars()
                .all(|sign| sign.is_ascii_alphabetic() || sign == ' ')
                && ["error", "exception", "failed"]
                    .iter()
                    .any(|word| label.ends_with(word))
        });
    (starts_so || says_so(&document) || says_so(&result["structuredContent"]))
        .then(|| text.to_owned())
}

/// The `error` strings at the top of a result's structure and of its JSON text.
pub(crate) fn error_strings(result: &Json) -> Vec<Json> {
    let document =
        crate::base::json::parse(result["content"][0]["text"].as_str().unwrap_or_default())
            .unwrap_or_default();
    [&result["structuredContent"]["error"], &document["error"]]
        .into_iter()
        .filter(|error| error.as_str().is_some())
        .cloned()
        .collect()
}

/// The result with those strings emptied.
pub(crate) fn without_error_strings(result: &Json) -> Json {
    let mut result = result.clone();
    if let Some(error) = result
        .pointer_mut("/structuredContent/error")
        .filter(|error| error.as_str().is_some())
    {
        *error = "".into();
    }
    if let Some(text) = result.pointer_mut("/content/0/text")
        && let Ok(mut document) = crate::base::json::parse(text.as_str().unwrap_or_default())
        && document["error"].as_str().is_some()
    {
        document.set("error", "");
        *text = document.compact().into();
    }
    result
}

/// What is wrong with each copy of a payload that was sent between markers.
pub(crate) fn differences(
    result: &Json,
    scope: &[String],
    marker: &Marker,
    sent: &str,
) -> Vec<Difference> {
    let mut found = Vec::new();
    let (mut copies, mut split) = (0, false);
    for (at, text) in strings(result, scope) {
        let (opens, closes) = (
            marker::occurrences(&text, &marker.open),
            marker::occurrences(&text, &marker.close),
        );
        let passage = Passage::new(&text, is_structured(&at));
        let mut closed = 0;
        for (index, open) in opens.iter().enumerate() {
            let start = open + marker.open.len();
            let limit = opens.get(index + 1).copied().unwrap_or(text.len());
            let close = closes
                .get(closes.partition_point(|close| *close < start))
                .filter(|close| **close < limit);
            closed += usize::from(close.is_some());
            let fault = match close {
                Some(close) => passage.judge(start..*close, sent),
                None => Some(passage.cut(start..limit, sent)),
            };
            found.extend(fault.map(|(kind, text)| Difference {
                kind,
                at: Some(at.clone()),
                received: Some(text.into()),
            }));
        }
        copies += opens.len();
        split |= closes.len() > closed;
    }
    if copies == 0 {
        return vec![Difference {
            kind: if split { Kind::Altered } else { Kind::Missing },
            at: None,
            received: None,
        }];
    }
    // The rest of it is elsewhere in the result, as when a tool splits text into words.
    for cut in found
        .iter_mut()
        .filter(|cut| split && matches!(cut.kind, Kind::CutAtNul | Kind::Truncated))
    {
        cut.kind = Kind::Altered;
    }
    found
}

/// A string of a result in which copies are judged.
pub(crate) struct Passage<'a> {
    text: &'a str,
    /// In a text block one layer of escaping is right, inside a literal. In structure none is.
    allowed_layers: usize,
    literals: OnceCell<Vec<Range<usize>>>,
    fenced: OnceCell<bool>,
    /// Bytes that decoding may still take, since one literal can hold any number of copies.
    allowance: std::cell::Cell<usize>,
}

impl<'a> Passage<'a> {
    pub fn new(text: &'a str, decoded: bool) -> Self {
        let allowance = (text.len().saturating_mul(16).max(1 << 20)).into();
        Self {
            text,
            allowed_layers: usize::from(!decoded),
            literals: OnceCell::new(),
            fenced: OnceCell::new(),
            allowance,
        }
    }

    /// The fault in the copy at `span`, and what stands there.
    pub fn judge(&self, span: Range<usize>, sent: &str) -> Option<(Kind, String)> {
        let raw = &self.text[span.clone()];
        if raw == sent {
            let fenced = self.allowed_layers == 0
                && *self
                    .fenced
                    .get_or_init(|| literal::is_fenced(self.text) && !literal::is_fenced(sent));
            return fenced.then(|| (Kind::Fenced, self.text.to_owned()));
        }
        let readings = self.readings(span, sent);
        let Some(innermost) = readings.last() else {
            return Some((diagnose::text(sent, raw), raw.to_owned()));
        };
        match innermost == sent {
            true => {
                (readings.len() > self.allowed_layers).then(|| (Kind::EncodedTwice, raw.to_owned()))
            }
            false => Some((diagnose::text(sent, innermost), innermost.clone())),
        }
    }

    /// The span as read inside each complete literal that holds it, outermost first, up to one that is `sent`.
    fn readings(&self, mut span: Range<usize>, sent: &str) -> Vec<String> {
        let mut readings = Vec::new();
        let mut text = Cow::from(self.text);
        let mut holder = literal::around(
            self.literals.get_or_init(|| literal::literals(self.text)),
            &span,
        );
        while let Some(literal) = holder.filter(|_| readings.len() < MOST_LAYERS) {
            let reading = literal::unescape(&text[span.clone()]);
            readings.push(reading.clone());
            match self.allowance.get().checked_sub(literal.len()) {
                Some(left) if reading != sent => self.allowance.set(left),
                _ => break,
            }
            let before = literal::unescape(&text[literal.start..span.start]);
            let after = literal::unescape(&text[span.end..literal.end]);
            span = before.len()..before.len() + reading.len();
            text = (before + &reading + &after).into();
            holder = literal::around(&literal::literals(&text), &span);
        }
        readings
    }

    /// A copy that opens and never closes. Only what it shares with `sent` is shown, since the
    /// rest is the server's own output.
    fn cut(&self, span: Range<usize>, sent: &str) -> (Kind, String) {
        let raw = &self.text[span];
        let decoded = literal::unescape(raw);
        let kept = diagnose::common_prefix(sent, raw).max(diagnose::common_prefix(sent, &decoded));
        let kind = if sent.find('\0') == Some(kept) {
            Kind::CutAtNul
        } else {
            Kind::Truncated
        };
        (kind, sent[..kept].to_owned())
    }
}
