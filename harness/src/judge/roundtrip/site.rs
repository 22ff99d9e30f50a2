//! Where a marker came back, so that a bare payload can be compared there.
//!
//! Say that the first text block is `Rows: [{"note": "Saved zb2c3dq."}]`. The marker's site is then
//! the string at `/content/0/text`, in that the first JSON document at `/0/note`, and in that
//! whatever stands between `Saved ` and `.`

use super::diagnosis::Diagnosis;
use super::difference::Difference;
use super::frame::EchoFrame;
use super::passage::{Medium, Passage};
use super::{diagnose, literal, search};
use crate::base::json::{self, Json};
use crate::base::order::Order as _;
use std::borrow::Cow;
use std::ops::Range;

pub(crate) use super::frame::numbers;

const MOST_SITES: usize = 16;

#[derive(Clone, Debug)]
pub(crate) struct Site {
    /// A pointer into the result.
    at: String,
    /// Present if the string there holds JSON, with the value inside it.
    inner: Option<InDocument>,
    /// Present if the value stands among other words.
    frame: Option<EchoFrame>,
}

/// A place in one of the JSON documents that a string holds.
#[derive(Clone, Debug)]
struct InDocument {
    /// Which document, counted from 0.
    index: usize,
    at: String,
}

impl InDocument {
    fn find<'a>(&self, documents: &'a [Json]) -> Option<&'a Json> {
        documents.get(self.index)?.pointer(&self.at)
    }
}

/// What one result has at a site.
enum AtSite {
    Intact,
    Different(Difference),
}

impl From<Option<Difference>> for AtSite {
    fn from(difference: Option<Difference>) -> Self {
        difference.map_or(Self::Intact, Self::Different)
    }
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

    /// The pointer, if that alone describes the site.
    pub fn as_exact(&self) -> Option<&str> {
        (self.inner.is_none() && self.frame.is_none()).then_some(&self.at)
    }

    /// Into the result.
    pub fn pointer(&self) -> &str {
        &self.at
    }

    pub fn is_framed(&self) -> bool {
        self.frame.is_some()
    }

    /// Every place under the pointers `roots` where `marker` stands in `result`.
    pub fn find(result: &Json, roots: &[String], marker: &Json) -> Vec<Self> {
        let mut sites = Vec::new();
        result.walk(&mut |at, value| {
            if sites.len() >= MOST_SITES || !search::is_searched(result, roots, at) {
                return;
            }
            if value == marker && (search::is_structured(at) || marker.as_str().is_none()) {
                sites.push(Self::exact(at));
            } else if let Some(text) = search::text_at(at, value) {
                sites.extend(Self::in_text(at, &text, marker));
            }
        });
        sites.order_by(|site| !search::is_structured(&site.at));
        sites
    }

    /// The sites in the JSON that `text` holds or, failing that, in its words.
    fn in_text(at: &str, text: &str, marker: &Json) -> Vec<Self> {
        let mut sites = Vec::new();
        for (index, document) in literal::documents(text).iter().enumerate() {
            // A number alone is better read as text, which can also say `Infinity`.
            if document.as_number().is_some() {
                continue;
            }
            document.walk(&mut |inner, value| {
                if sites.len() >= MOST_SITES {
                    return;
                }
                let frame = match value.as_str() {
                    Some(words) if value != marker => EchoFrame::around(marker, words),
                    _ => None,
                };
                if value == marker || frame.is_some() || is_serialised(marker, value) {
                    sites.push(Self {
                        at: at.to_owned(),
                        inner: Some(InDocument {
                            index,
                            at: inner.to_owned(),
                        }),
                        frame,
                    });
                }
            });
        }
        if sites.is_empty()
            && let Some(frame) = EchoFrame::around(marker, text)
        {
            sites.push(Self {
                frame: Some(frame),
                ..Self::exact(at)
            });
        }
        sites
    }

    /// Whether a second marker stands here too, which shows that the site does not move.
    pub fn holds(&self, result: &Json, marker: &Json) -> bool {
        match self.compare(result, marker) {
            Some(AtSite::Intact) => true,
            Some(AtSite::Different(difference)) => match difference.diagnosis {
                Diagnosis::ByteOrderMarkAdded | Diagnosis::Repeated => true,
                _ => difference
                    .received
                    .is_some_and(|received| is_serialised(marker, &received)),
            },
            None => false,
        }
    }

    /// A value that is no string, and came back as a string of JSON: `"5"` or `"{\"v\":5}"` for 5.
    pub fn stringified(&self, result: &Json, sent: &Json) -> Option<Difference> {
        if sent.as_str().is_some() {
            return None;
        }
        let outer = result.pointer(&self.at)?;
        // The string that holds the JSON, and where in that JSON the value should be.
        let (received, within) = if search::is_structured(&self.at) {
            let within = self.inner.as_ref().map_or("", |inner| &inner.at);
            (outer.clone(), within)
        } else {
            let inner = self.inner.as_ref()?;
            let documents = literal::documents(outer.as_str()?);
            (inner.find(&documents)?.clone(), "")
        };
        let parsed = json::parse(received.as_str()?).ok()?;
        if parsed.pointer(within) != Some(sent) {
            return None;
        }
        let diagnosis = if parsed == *sent {
            diagnose::value(sent, &received)?
        } else {
            Diagnosis::EncodedTwice
        };
        Some(Difference::new(diagnosis, received).at(&self.at))
    }

    /// What is wrong with the copy of `sent` here.
    pub fn difference(&self, result: &Json, sent: &Json) -> Option<Difference> {
        let difference = match self.compare(result, sent) {
            Some(AtSite::Intact) => return None,
            Some(AtSite::Different(difference)) => difference,
            None if self.is_reworded(result, sent) => return None,
            None => Difference::without_copy(Diagnosis::Missing),
        };
        if self.is_quoted_as_sent(result, sent) {
            return None;
        }
        Some(difference.at(&self.at))
    }

    /// `None` when the site is not in this result.
    fn compare(&self, result: &Json, sent: &Json) -> Option<AtSite> {
        let outer = result.pointer(&self.at)?;
        match &self.inner {
            Some(inner) => {
                let documents = literal::documents(&search::text_at(&self.at, outer)?);
                self.compare_value(inner.find(&documents)?, Medium::Data, sent)
            }
            None => self.compare_value(outer, Medium::at(&self.at), sent),
        }
    }

    /// `None` when the frame does not fit `value`.
    fn compare_value(&self, value: &Json, medium: Medium, sent: &Json) -> Option<AtSite> {
        if let Some(frame) = &self.frame
            && let Some(text) = search::text_at(&self.at, value)
        {
            let mut copies = frame.copies(&text)?.into_iter();
            let difference = copies.find_map(|copy| compare_in_words(&text, copy, medium, sent));
            return Some(difference.into());
        }
        Some(Difference::between(sent, value).into())
    }

    /// The whole string that the site is in.
    fn text<'a>(&self, result: &'a Json) -> Option<Cow<'a, str>> {
        search::text_at(&self.at, result.pointer(&self.at)?)
    }

    /// The frame changed, as "1 line" does to "2 lines", and the value is still there.
    fn is_reworded(&self, result: &Json, sent: &Json) -> bool {
        if !self.is_framed() {
            return false;
        }
        let Some(text) = self.text(result) else {
            return false;
        };
        let raw = sent.as_str().unwrap_or_default();
        (!raw.is_empty() && text.contains(raw))
            || text.contains(&sent.compact())
            || text.contains(&sent.ascii())
    }

    /// Text that only looks like JSON has the value pasted between quotes with nothing escaped,
    /// as in `{"path": "C:\new"}`. Parsing would misread it, but it is there as it was sent.
    fn is_quoted_as_sent(&self, result: &Json, sent: &Json) -> bool {
        let Some(sent) = sent.as_str() else {
            return false;
        };
        let needs_escapes = sent.contains(|sign| matches!(sign, '\\' | '"' | ..' '));
        self.inner.is_some()
            && needs_escapes
            && self
                .text(result)
                .is_some_and(|text| text.contains(&format!("\"{sent}\"")))
    }
}

/// Whether `value` is a string that holds the JSON of a structure.
fn is_serialised(structure: &Json, value: &Json) -> bool {
    matches!(structure, Json::Object(_) | Json::Array(_))
        && value.as_str().is_some()
        && diagnose::value(structure, value) == Some(Diagnosis::EncodedTwice)
}

/// What is wrong with the copy of `sent` that a frame found at `span`.
fn compare_in_words(
    text: &str,
    span: Range<usize>,
    medium: Medium,
    sent: &Json,
) -> Option<Difference> {
    if let Some(sent) = sent.as_str() {
        return Passage::new(text, medium).judge(span, sent);
    }
    let copy = &text[span];
    if let Ok(received) = json::parse(copy) {
        return Difference::between(sent, &received);
    }
    let diagnosis = match sent {
        Json::Number(number) if number.as_f64().is_infinite() => Diagnosis::NumberOverflowed,
        _ => Diagnosis::Altered,
    };
    Some(Difference::new(diagnosis, copy))
}
