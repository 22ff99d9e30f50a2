//! Where a marker came back, so that a payload with no marker can be compared there.

use super::echo;
use super::echo::{Difference, Passage};
use super::kind::Kind;
use super::{diagnose, literal};
use crate::base::json;
use crate::base::json::Json;
use regex::Regex;
use std::ops::Range;

const MOST_SITES: usize = 16;
/// Longer text around a value is a document of the server's own rather than a template.
const LONGEST_FRAME: usize = 4096;

#[derive(Clone, Debug)]
pub(crate) struct Site {
    /// Into the result.
    at: String,
    /// Which JSON document in the text there, and where in it.
    inner: Option<(usize, String)>,
    /// The words around the value, with a group for each copy.
    frame: Option<Regex>,
}

impl Site {
    /// A place where the value itself must stand.
    pub fn exact(at: &str) -> Self {
        Self {
            at: at.to_owned(),
            inner: None,
            frame: None,
        }
    }

    pub fn as_exact(&self) -> Option<&str> {
        (self.inner.is_none() && self.frame.is_none()).then_some(&self.at)
    }

    pub fn is_framed(&self) -> bool {
        self.frame.is_some()
    }

    /// Every place in scope where `marker` stands in `result`.
    pub fn find(result: &Json, scope: &[String], marker: &Json) -> Vec<Self> {
        let mut sites = Vec::new();
        result.walk(&mut |at, value| {
            if sites.len() >= MOST_SITES || !echo::is_searched(result, scope, at) {
                return;
            }
            if value == marker && (echo::is_structured(at) || marker.as_str().is_none()) {
                sites.push(Self::exact(at));
            } else if let Some(text) = echo::text_at(at, value) {
                sites.extend(Self::in_text(at, &text, marker));
            }
        });
        sites.sort_by_key(|site| !echo::is_structured(&site.at));
        sites
    }

    fn in_text(at: &str, text: &str, marker: &Json) -> Vec<Self> {
        let mut sites = Vec::new();
        // A number alone is better read as text, which can also say `Infinity`.
        for (index, document) in literal::documents(text)
            .iter()
            .enumerate()
            .filter(|(_, whole)| whole.as_number().is_none())
        {
            document.walk(&mut |inner, value| {
                let frame = value
                    .as_str()
                    .filter(|_| value != marker)
                    .and_then(|text| frame(text, marker));
                if sites.len() < MOST_SITES
                    && (value == marker || frame.is_some() || is_serialised(marker, value))
                {
                    sites.push(Self {
                        at: at.to_owned(),
                        inner: Some((index, inner.to_owned())),
                        frame,
                    });
                }
            });
        }
        if sites.is_empty() {
            sites.extend(frame(text, marker).map(|frame| Self {
                frame: Some(frame),
                ..Self::exact(at)
            }));
        }
        sites
    }

    /// Whether `marker` stands here, which shows that the site does not move from call to call.
    pub fn holds(&self, result: &Json, marker: &Json) -> bool {
        self.compare(result, marker)
            .is_some_and(|fault| fault.is_none_or(|(_, found)| is_serialised(marker, &found)))
    }

    /// A value that is no string, and came back as a string of JSON.
    pub fn stringified(&self, result: &Json, sent: &Json) -> Option<Difference> {
        let outer = result
            .pointer(&self.at)
            .filter(|_| sent.as_str().is_none())?;
        let received = match &self.inner {
            _ if echo::is_structured(&self.at) => outer.clone(),
            Some((index, inner)) => literal::documents(outer.as_str()?)
                .get(*index)?
                .pointer(inner)?
                .clone(),
            None => return None,
        };
        let parsed = json::parse(received.as_str()?).ok()?;
        let kind = if parsed == *sent {
            diagnose::value(sent, &received)?
        } else {
            Kind::EncodedTwice
        };
        let within = self
            .inner
            .as_ref()
            .filter(|_| echo::is_structured(&self.at))
            .map_or("", |(_, inner)| inner);
        (parsed.pointer(within) == Some(sent)).then(|| Difference {
            kind,
            at: Some(self.at.clone()),
            received: Some(received),
        })
    }

    /// What is wrong with the copy of `sent` here.
    pub fn difference(&self, result: &Json, sent: &Json) -> Option<Difference> {
        let Some(fault) = self.compare(result, sent) else {
            return (!self.is_reworded(result, sent)).then(|| Difference::missing(Some(&self.at)));
        };
        let (kind, received) = fault.filter(|_| !self.is_quoted_as_sent(result, sent))?;
        Some(Difference {
            kind,
            at: Some(self.at.clone()),
            received: Some(received),
        })
    }

    /// `None` when the site is not in this result.
    fn compare(&self, result: &Json, sent: &Json) -> Option<Option<(Kind, Json)>> {
        let outer = result.pointer(&self.at)?;
        let documents;
        let value = match &self.inner {
            Some((index, inner)) => {
                documents = literal::documents(&echo::text_at(&self.at, outer)?);
                documents.get(*index)?.pointer(inner)?
            }
            None => outer,
        };
        let Some((frame, text)) = self.frame.as_ref().zip(echo::text_at(&self.at, value)) else {
            return Some(diagnose::value(sent, value).map(|kind| (kind, value.clone())));
        };
        let copies = copies(frame, &text)?;
        let decoded = self.inner.is_some() || echo::is_structured(&self.at);
        Some(
            copies
                .into_iter()
                .find_map(|copy| in_words(&text, copy, decoded, sent)),
        )
    }

    fn text(&self, result: &Json) -> Option<String> {
        let is_text = self.inner.is_some() || self.frame.is_some();
        echo::text_at(&self.at, result.pointer(&self.at).filter(|_| is_text)?).map(Into::into)
    }

    /// The words around the value changed, as "1 line" does to "2 lines", and the value is still there.
    fn is_reworded(&self, result: &Json, sent: &Json) -> bool {
        let spellings = [
            sent.as_str().unwrap_or_default().to_owned(),
            sent.compact(),
            sent.ascii(),
        ];
        let is_in = |text: String| {
            spellings
                .iter()
                .any(|spelling| !spelling.is_empty() && text.contains(spelling))
        };
        self.is_quoted_as_sent(result, sent)
            || (self.is_framed() && self.text(result).is_some_and(is_in))
    }

    /// Text that only looks like JSON, with the value pasted between quotes, has it as sent.
    fn is_quoted_as_sent(&self, result: &Json, sent: &Json) -> bool {
        let needs_escapes = sent.as_str().filter(|sent| {
            self.inner.is_some() && sent.contains(|sign| matches!(sign, '\\' | '"' | ..' '))
        });
        needs_escapes
            .zip(self.text(result))
            .is_some_and(|(sent, text)| text.contains(&format!("\"{sent}\"")))
    }
}

/// Whether `value` is a string that holds the JSON of a structure.
fn is_serialised(structure: &Json, value: &Json) -> bool {
    matches!(structure, Json::Object(_) | Json::Array(_))
        && value.as_str().is_some()
        && diagnose::value(structure, value) == Some(Kind::EncodedTwice)
}

/// Where the copies stand. If they disagree, the words between them may have been matched inside
/// the payload, so they count only when the shortest and the longest match divide the text alike.
fn copies(frame: &Regex, text: &str) -> Option<Vec<Range<usize>>> {
    let spans = |pattern: &Regex| -> Option<Vec<_>> {
        Some(
            pattern
                .captures(text)?
                .iter()
                .skip(1)
                .flatten()
                .map(|copy| copy.range())
                .collect(),
        )
    };
    let found = spans(frame)?;
    let agree = found
        .windows(2)
        .all(|pair| text[pair[0].clone()] == text[pair[1].clone()]);
    (agree || spans(&Regex::new(&frame.as_str().replace("(.*?)", "(.*)")).ok()?)? == found)
        .then_some(found)
}

fn in_words(text: &str, span: Range<usize>, decoded: bool, sent: &Json) -> Option<(Kind, Json)> {
    if let Some(sent) = sent.as_str() {
        return Passage::new(text, decoded)
            .judge(span, sent)
            .map(|(kind, received)| (kind, received.into()));
    }
    match json::parse(&text[span.clone()]) {
        Ok(received) => diagnose::value(sent, &received).map(|kind| (kind, received)),
        Err(_) => {
            let is_infinite = sent
                .as_number()
                .is_some_and(|number| number.as_f64().is_infinite());
            Some((
                if is_infinite {
                    Kind::NumberOverflowed
                } else {
                    Kind::Altered
                },
                text[span].into(),
            ))
        }
    }
}

/// A pattern for `text` with any value in the marker's place.
fn frame(text: &str, marker: &Json) -> Option<Regex> {
    if text.len() > LONGEST_FRAME {
        return None;
    }
    let copies = match marker {
        Json::String(word) => text
            .match_indices(word.as_str())
            .map(|(start, _)| start..start + word.len())
            .collect(),
        Json::Number(_) => numbers(text)
            .filter(|span| json::parse(&text[span.clone()]).as_ref() == Ok(marker))
            .collect(),
        _ => Vec::new(),
    };
    let mut pattern = String::from("(?s)^");
    let mut end = 0;
    for copy in &copies {
        pattern += &words(&text[end..copy.start], end > 0, true);
        pattern += "(.*?)";
        end = copy.end;
    }
    (end > 0)
        .then(|| Regex::new(&format!("{pattern}{}$", words(&text[end..], true, false))).ok())?
}

/// The numbers in `text` that are not part of a word.
pub(crate) fn numbers(text: &str) -> impl Iterator<Item = Range<usize>> {
    static NUMBER: std::sync::LazyLock<Option<Regex>> = std::sync::LazyLock::new(|| {
        Regex::new(r"-?(?-u:\b)[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?").ok()
    });
    NUMBER
        .iter()
        .flat_map(move |number| number.find_iter(text))
        .map(|found| found.range())
}

/// A pattern for fixed words in which ids, counts and times may change. A word that touches the
/// value stays fixed, or it would swallow the value's own letters.
fn words(text: &str, after_value: bool, before_value: bool) -> String {
    let mut pattern = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length =
            rest.find(|sign: char| sign.is_ascii_alphanumeric() != first.is_ascii_alphanumeric());
        let (run, after) = rest.split_at(length.unwrap_or(rest.len()));
        let touches =
            (after_value && rest.len() == text.len()) || (before_value && after.is_empty());
        let is_id = run.len() >= 4 && run.bytes().all(|byte| byte.is_ascii_hexdigit());
        let varies = !touches && (is_id || run.bytes().any(|byte| byte.is_ascii_digit()));
        pattern += &if varies {
            "[0-9A-Za-z]+".to_owned()
        } else {
            regex::escape(run)
        };
        rest = after;
    }
    pattern
}
