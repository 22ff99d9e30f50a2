//! A result's text and its `structuredContent` should carry the same data.
//!
//! The text need not be the structure's JSON. `hello` agrees with `{"result": "hello"}`, and the
//! summary `It is 22.5°C.` agrees with `{"celsius": 22.5, "humidity": 65}`.

use super::json_in_string::has_encoded_document;
use super::leaves::{LeafValue, is_leaf, leaves};
use super::structure::{STRUCTURED, finding};
use crate::base::json::{self, Json};
use crate::judge::call::AnsweredCall;
use crate::judge::roundtrip::{literal, site};
use crate::model::finding::{Finding, Level};
use std::collections::HashSet;
use strum::IntoStaticStr;

/// No more values of the structure than this are looked for in the text, and the other way round.
const MOST_SOUGHT: usize = 200;
/// A summary is at most this long, plus so many times the length of the structure.
const SUMMARY_BYTES: usize = 300;
const SUMMARY_GROWTH: usize = 4;

struct DataDisagreement {
    /// Into the structure.
    pointer: String,
    kind: DisagreementKind,
    what: String,
}

#[derive(Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
enum DisagreementKind {
    TextDiffers,
    OnlyInText,
    OnlyInStructure,
}

pub(super) fn text_differs(call: &AnsweredCall<'_>) -> Option<Finding> {
    let structure = call.structure()?;
    let data = leaves(structure);
    let texts: Vec<&str> = call.texts().map(|block| block.text).collect();
    if texts.is_empty() && !data.is_empty() {
        let what = "gives structuredContent with no text beside it";
        return Some(
            finding(call, Level::Warning, what)
                .kind("no-text")
                .cause("no-text"),
        );
    }
    if texts.is_empty() || is_its_json(&texts, structure) || is_one_of_its_values(&texts, &data) {
        return None;
    }
    let documents: Vec<Json> = texts
        .iter()
        .filter_map(|text| json::parse(text).ok())
        .filter(|document| matches!(document, Json::Array(_) | Json::Object(_)))
        .filter(is_comparable)
        .collect();
    let disagreement = if documents.len() == texts.len() {
        compare_with_json(structure, &data, &documents)?
    } else {
        compare_with_prose(structure, &data, &texts, call.arguments)?
    };
    Some(describe(call, &disagreement))
}

fn describe(call: &AnsweredCall<'_>, disagreement: &DataDisagreement) -> Finding {
    let DataDisagreement {
        pointer,
        kind,
        what,
    } = disagreement;
    let what = format!("gives different data as text and as structure: {what}");
    let kind_name: &str = kind.into();
    let found = finding(call, Level::Warning, &what)
        .at(format!("{STRUCTURED}{pointer}"))
        .kind(kind_name);
    // Tools whose two forms contradict each other each get an entry of their own in the report.
    if *kind == DisagreementKind::TextDiffers {
        found
    } else {
        found.cause(kind_name)
    }
}

fn is_its_json(texts: &[&str], structure: &Json) -> bool {
    matches!(texts, [text] if json::parse(text).as_ref() == Ok(structure))
}

fn is_one_of_its_values(texts: &[&str], data: &[LeafValue<'_>]) -> bool {
    let mut sought = texts.iter().take(MOST_SOUGHT);
    sought.any(|text| data.iter().any(|leaf| leaf.value.as_str() == Some(text)))
}

/// The same data under one more layer of encoding is the business of `json_in_string`.
fn is_comparable(document: &Json) -> bool {
    !has_encoded_document(document, &|_| false)
}

/// For a result whose every text is a JSON document.
fn compare_with_json(
    structure: &Json,
    data: &[LeafValue<'_>],
    documents: &[Json],
) -> Option<DataDisagreement> {
    if let Some(found) = conflict(structure, documents) {
        return Some(found);
    }
    let in_text: Vec<_> = documents.iter().flat_map(leaves).collect();
    if let Some(at) = first_not_among(&in_text, data) {
        return Some(DataDisagreement {
            pointer: String::new(),
            kind: DisagreementKind::OnlyInText,
            what: format!("`{at}` is only in the text"),
        });
    }
    let at = first_not_among(data, &in_text)?;
    Some(DataDisagreement {
        pointer: at.to_owned(),
        kind: DisagreementKind::OnlyInStructure,
        what: format!("`{at}` is only in structuredContent"),
    })
}

fn compare_with_prose(
    structure: &Json,
    data: &[LeafValue<'_>],
    texts: &[&str],
    arguments: &Json,
) -> Option<DataDisagreement> {
    let has_its_json = || texts.iter().any(|text| is_its_json(&[text], structure));
    if !shares_a_value(data, texts, arguments) && !has_its_json() {
        return Some(DataDisagreement {
            pointer: String::new(),
            kind: DisagreementKind::TextDiffers,
            what: "the text holds none of the values in structuredContent".to_owned(),
        });
    }
    // A fence, such as `<untrusted-data>`, may come with a long warning. Only its JSON is data.
    if texts.iter().any(|text| literal::is_fenced(text)) {
        let inside: Vec<_> = texts
            .iter()
            .flat_map(|text| literal::documents(text))
            .filter(is_comparable)
            .collect();
        return conflict(structure, &inside);
    }
    // A long article that mentions its own title is no summary of `{"title": ...}`.
    let length: usize = texts.iter().map(|text| text.len()).sum();
    let longest_summary = SUMMARY_BYTES + SUMMARY_GROWTH * structure.compact().len();
    (length > longest_summary).then(|| DataDisagreement {
        pointer: String::new(),
        kind: DisagreementKind::OnlyInText,
        what: "the text says far more than structuredContent holds".to_owned(),
    })
}

/// A place that the text's one document and the structure both have, with different values.
fn conflict(structure: &Json, documents: &[Json]) -> Option<DataDisagreement> {
    let [document] = documents else { return None };
    let differing = leaves(document).into_iter().find(|leaf| {
        let other = structure.pointer(&leaf.pointer);
        other.is_some_and(|other| is_leaf(other) && spelling(other) != spelling(leaf.value))
    })?;
    Some(DataDisagreement {
        what: format!("they disagree at `{}`", differing.pointer),
        pointer: differing.pointer,
        kind: DisagreementKind::TextDiffers,
    })
}

/// The pointer of the first leaf whose value none of `others` has.
fn first_not_among<'a>(leaves: &'a [LeafValue<'_>], others: &[LeafValue<'_>]) -> Option<&'a str> {
    let known: HashSet<String> = others.iter().map(|leaf| spelling(leaf.value)).collect();
    let first = leaves
        .iter()
        .find(|leaf| !known.contains(&spelling(leaf.value)))?;
    Some(&first.pointer)
}

/// One spelling for each value. Numbers go through a double here: exactness is for round trips.
fn spelling(leaf: &Json) -> String {
    match leaf {
        Json::String(text) => text.clone(),
        // Adding zero turns -0 into 0.
        Json::Number(number) => (number.as_f64() + 0.0).to_string(),
        other => other.compact(),
    }
}

/// Whether the texts mention a string or a number of the structure, if it has any.
fn shares_a_value(data: &[LeafValue<'_>], texts: &[&str], arguments: &Json) -> bool {
    let sought: Vec<&Json> = data
        .iter()
        .map(|leaf| leaf.value)
        .filter(|value| value.as_bool().is_none())
        .take(MOST_SOUGHT)
        .collect();
    if sought.is_empty() {
        return true;
    }
    let prose = SearchedProse::new(&texts.join("\n"));
    let sent = leaves(arguments);
    sought.into_iter().any(|value| match value.as_str() {
        // A blank argument that is echoed cannot be seen in prose, so it counts as mentioned.
        Some(blank) if blank.trim().is_empty() => sent.iter().any(|leaf| leaf.value == value),
        Some(word) => prose.has_word(word),
        None => prose.numbers.contains(&spelling(value)),
    })
}

/// A text, made ready for looking up values.
struct SearchedProse {
    /// In lower case: as it is, and with one and two layers of escapes undone.
    forms: Vec<String>,
    /// By [`spelling`].
    numbers: HashSet<String>,
}

impl SearchedProse {
    fn new(text: &str) -> Self {
        let once = literal::unescape(text);
        let twice = literal::unescape(&once);
        Self {
            forms: vec![
                text.to_lowercase(),
                once.to_lowercase(),
                twice.to_lowercase(),
            ],
            numbers: site::numbers(text)
                .filter_map(|span| json::parse(&text[span]).ok())
                .map(|number| spelling(&number))
                .collect(),
        }
    }

    fn has_word(&self, word: &str) -> bool {
        let word = word.to_lowercase();
        self.forms.iter().any(|form| holds_word(form, &word))
    }
}

/// Whether `word` is in `text`, and not as a piece of a longer word: "en" is not in "opens".
pub(crate) fn holds_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(start, _)| {
        let before = &text[..start];
        let after = &text[start + word.len()..];
        !run_together(before, word) && !run_together(word, after)
    })
}

fn run_together(left: &str, right: &str) -> bool {
    left.ends_with(|last: char| last.is_ascii_alphanumeric())
        && right.starts_with(|first: char| first.is_ascii_alphanumeric())
}
