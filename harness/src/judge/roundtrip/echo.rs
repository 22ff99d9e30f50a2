//! Finding the copies of a payload that was sent between markers.

use super::diagnosis::Diagnosis;
use super::difference::Difference;
use super::marker::{self, Marker};
use super::passage::{Medium, Passage};
use super::search::{self, ResultString};
use crate::base::json::Json;

/// Whether `word` stands anywhere under the pointers `roots`, in upper or lower case.
pub(crate) fn mentions(result: &Json, roots: &[String], word: &str) -> bool {
    search::strings(result, roots)
        .iter()
        .any(|string| !marker::occurrences(&string.text, word).is_empty())
}

/// What is wrong with each copy of `sent` under the pointers `roots`.
pub(crate) fn differences(
    result: &Json,
    roots: &[String],
    marker: &Marker,
    sent: &str,
) -> Vec<Difference> {
    let mut echoes = Echoes::default();
    for string in search::strings(result, roots) {
        echoes.read(&string, marker, sent);
    }
    echoes.into_differences()
}

/// What the strings of one result have shown so far.
#[derive(Default)]
struct Echoes {
    differences: Vec<Difference>,
    has_copy: bool,
    /// A closing marker stands without its opening one, as when a tool splits text into words.
    is_split: bool,
}

impl Echoes {
    fn read(&mut self, string: &ResultString<'_>, marker: &Marker, sent: &str) {
        let ResultString { at, text } = string;
        let opens = marker::occurrences(text, &marker.open);
        let closes = marker::occurrences(text, &marker.close);
        let passage = Passage::new(text, Medium::at(at));
        let mut closed = 0;
        for (index, open) in opens.iter().enumerate() {
            let start = open + marker.open.len();
            let next_open = opens.get(index + 1).copied().unwrap_or(text.len());
            let next_close = closes.get(closes.partition_point(|close| *close < start));
            let difference = match next_close {
                Some(&close) if close < next_open => {
                    closed += 1;
                    passage.judge(start..close, sent)
                }
                _ => Some(passage.judge_unclosed(start..next_open, sent)),
            };
            if let Some(difference) = difference {
                self.differences.push(difference.at(at));
            }
        }
        self.has_copy |= !opens.is_empty();
        self.is_split |= closes.len() > closed;
    }

    fn into_differences(mut self) -> Vec<Difference> {
        if !self.has_copy {
            let diagnosis = if self.is_split {
                Diagnosis::Altered
            } else {
                Diagnosis::Missing
            };
            return vec![Difference::without_copy(diagnosis)];
        }
        if self.is_split {
            // What looks like a cut is none, since the rest is elsewhere in the result.
            for difference in &mut self.differences {
                if matches!(
                    difference.diagnosis,
                    Diagnosis::CutAtNul | Diagnosis::Truncated
                ) {
                    difference.diagnosis = Diagnosis::Altered;
                }
            }
        }
        self.differences
    }
}
