//! Counting how often a copy of a payload is escaped where it stands.
//!
//! Say `\` was sent. The text block `{"v":"\\"}` has it intact: there is one layer of escaping, and
//! one JSON string literal around the copy to account for it. In `Got \\` there is no literal, so
//! the backslash was doubled. In `"{\"v\":\"\\\\\"}"` there are two, so it was encoded twice.

use super::diagnosis::Diagnosis;
use super::difference::Difference;
use super::escapes::MOST_LAYERS;
use super::{diagnose, literal, search};
use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::ops::Range;

/// One literal can hold any number of copies and is decoded for each, so that work is limited to
/// this many times the length of the passage, or to `LEAST_ALLOWANCE` bytes if that is more.
const ALLOWANCE_FACTOR: usize = 16;
const LEAST_ALLOWANCE: usize = 1 << 20;

/// What sort of string a passage is, which decides how much escaping is right in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Medium {
    /// A text block or an embedded resource, which may hold JSON.
    Text,
    /// A string of `structuredContent` or of parsed JSON, which a program uses as it is.
    Data,
}

impl Medium {
    /// That of the string at this pointer into a result.
    pub fn at(pointer: &str) -> Self {
        if search::is_structured(pointer) {
            Self::Data
        } else {
            Self::Text
        }
    }

    fn allowed_layers(self) -> usize {
        match self {
            Self::Text => 1,
            Self::Data => 0,
        }
    }
}

/// A string of a result in which copies are judged.
pub(super) struct Passage<'a> {
    text: &'a str,
    medium: Medium,
    literals: OnceCell<Vec<Range<usize>>>,
    has_added_fence: OnceCell<bool>,
    /// The bytes that may still be decoded.
    allowance: Cell<usize>,
}

impl<'a> Passage<'a> {
    pub fn new(text: &'a str, medium: Medium) -> Self {
        let allowance = text.len().saturating_mul(ALLOWANCE_FACTOR);
        Self {
            text,
            medium,
            literals: OnceCell::new(),
            has_added_fence: OnceCell::new(),
            allowance: Cell::new(allowance.max(LEAST_ALLOWANCE)),
        }
    }

    /// What is wrong with the copy at `span`.
    pub fn judge(&self, span: Range<usize>, sent: &str) -> Option<Difference> {
        let raw = &self.text[span.clone()];
        if raw == sent {
            let is_fenced_data = self.medium == Medium::Data && self.has_added_fence(sent);
            return is_fenced_data.then(|| Difference::new(Diagnosis::Fenced, self.text));
        }
        let readings = self.readings(span, sent);
        let innermost = readings.last().map_or(raw, String::as_str);
        if innermost != sent {
            return Some(Difference::new(diagnose::text(sent, innermost), innermost));
        }
        let has_extra_layer = readings.len() > self.medium.allowed_layers();
        has_extra_layer.then(|| Difference::new(Diagnosis::EncodedTwice, raw))
    }

    /// A copy whose closing marker never comes. Only what it shares with `sent` is shown, since
    /// the rest is the server's own output.
    pub fn judge_unclosed(&self, span: Range<usize>, sent: &str) -> Difference {
        let raw = &self.text[span];
        let kept_raw = diagnose::common_prefix(sent, raw);
        let kept_decoded = diagnose::common_prefix(sent, &literal::unescape(raw));
        let kept = kept_raw.max(kept_decoded);
        let diagnosis = if sent.find('\0') == Some(kept) {
            Diagnosis::CutAtNul
        } else {
            Diagnosis::Truncated
        };
        Difference::new(diagnosis, &sent[..kept])
    }

    fn has_added_fence(&self, sent: &str) -> bool {
        *self
            .has_added_fence
            .get_or_init(|| literal::is_fenced(self.text) && !literal::is_fenced(sent))
    }

    /// The span as it reads inside each complete literal that holds it, outermost first, up to a
    /// reading that is `sent`. For `\\\\` inside two literals they are `\\` and `\`.
    fn readings(&self, mut span: Range<usize>, sent: &str) -> Vec<String> {
        let mut readings = Vec::new();
        let mut text = Cow::from(self.text);
        let outermost = self.literals.get_or_init(|| literal::literals(self.text));
        let mut next_holder = literal::around(outermost, &span);
        while let Some(holder) = next_holder
            && readings.len() < MOST_LAYERS
        {
            let reading = literal::unescape(&text[span.clone()]);
            readings.push(reading.clone());
            if reading == sent || !self.try_to_spend(holder.len()) {
                break;
            }
            // Go on inside the decoded literal, where the copy may stand in another one.
            let before = literal::unescape(&text[holder.start..span.start]);
            let after = literal::unescape(&text[span.end..holder.end]);
            span = before.len()..before.len() + reading.len();
            text = (before + &reading + &after).into();
            next_holder = literal::around(&literal::literals(&text), &span);
        }
        readings
    }

    fn try_to_spend(&self, bytes: usize) -> bool {
        let Some(left) = self.allowance.get().checked_sub(bytes) else {
            return false;
        };
        self.allowance.set(left);
        true
    }
}
