//! What every successful call result must keep to, whichever case made the call.
//!
//! Findings name places and never quote the result, since a tool's output can be private.

use crate::base::json;
use crate::base::json::{Json, pointer};
use crate::judge::roundtrip::{literal, site};
use crate::model::catalog;
use crate::model::finding::Finding;
use crate::model::finding::Severity;
use crate::model::revision::Revision;
use crate::schema::{Dialect, Validator, vocabulary};
use std::collections::HashSet;

const STRUCTURED: &str = "/structuredContent";
/// Values of the structure that are looked for in prose.
const MOST_SOUGHT: usize = 200;

pub(super) struct Call<'a> {
    /// The tool's definition.
    pub tool: &'a Json,
    pub arguments: &'a Json,
    pub result: &'a Json,
    pub revision: Revision,
}

impl Call<'_> {
    pub fn name(&self) -> &str {
        catalog::name_of(self.tool)
    }

    /// Earlier revisions know no structured output. Before 2026-07-28 null is no value of it either.
    pub fn structure(&self) -> Option<&Json> {
        let structure = self
            .result
            .get("structuredContent")
            .filter(|_| self.revision >= Revision::V2025_06_18)?;
        (self.revision.is_modern() || !structure.is_null()).then_some(structure)
    }

    /// The text of each text block and embedded resource, by pointer.
    fn texts(&self) -> impl Iterator<Item = (String, &str)> {
        self.result["content"]
            .items()
            .iter()
            .enumerate()
            .filter_map(|(index, block)| match block["text"].as_str() {
                Some(text) => Some((format!("/content/{index}/text"), text)),
                None => Some((
                    format!("/content/{index}/resource/text"),
                    block["resource"]["text"].as_str()?,
                )),
            })
    }

    fn error(&self, what: impl std::fmt::Display) -> Finding {
        Finding::error(format!("{} {what}", self.name()))
            .tool(self.name())
            .at(STRUCTURED)
    }

    fn warning(&self, what: impl std::fmt::Display) -> Finding {
        Finding::warning(format!("{} {what}", self.name()))
            .tool(self.name())
            .at(STRUCTURED)
    }
}

pub(super) fn structure_absent(call: &Call<'_>) -> Option<Finding> {
    let promised =
        call.tool["outputSchema"].as_object().is_some() && call.revision >= Revision::V2025_06_18;
    (promised && call.structure().is_none())
        .then(|| call.error("declares an outputSchema, but its result has no structuredContent"))
}

pub(super) fn structure_not_an_object(call: &Call<'_>) -> Option<Finding> {
    let structure = call
        .result
        .get("structuredContent")
        .filter(|structure| structure.as_object().is_none())?;
    (Revision::V2025_06_18..=Revision::NEWEST_LEGACY)
        .contains(&call.revision)
        .then(|| {
            call.error(format_args!(
                "gives {} as structuredContent, which must be an object before 2026-07-28",
                structure.kind()
            ))
        })
}

pub(super) fn structure_invalid(
    call: &Call<'_>,
    validator: &Result<Validator, String>,
) -> Vec<Finding> {
    let Some(structure) = call.structure() else {
        return Vec::new();
    };
    match validator
        .as_ref()
        .map_err(Clone::clone)
        .and_then(|validator| validator.violations(structure))
    {
        Ok(violations) => (violations.into_iter())
            .map(|violation| {
                let finding = call.error(format_args!(
                    "gives structuredContent that its outputSchema forbids: {}",
                    violation.message
                ));
                let mut keywords = pointer::tokens(&violation.schema_pointer);
                let is_newer = keywords
                    .any(|keyword| vocabulary::is_ignored(&keyword, &Json::Null, Dialect::Draft7));
                finding
                    .kind(if is_newer {
                        "newer-keyword"
                    } else {
                        "mismatch"
                    })
                    .at(format!("{STRUCTURED}{}", violation.pointer))
                    .detail(
                        "schema",
                        format!("/outputSchema{}", violation.schema_pointer),
                    )
            })
            .collect(),
        Err(why) => {
            let finding = call.error(format_args!(
                "gives a result that cannot be checked against its outputSchema: {why}"
            ));
            vec![finding.severity(Severity::Unjudged)]
        }
    }
}

/// Text need not be the structure's JSON: bare text beside `{"result": ...}` and a summary that
/// quotes some of the data both agree with it.
pub(super) fn text_differs(call: &Call<'_>) -> Option<Finding> {
    let structure = call.structure()?;
    let data = leaves(structure);
    let texts: Vec<&str> = call.texts().map(|(_, text)| text).collect();
    if texts.is_empty() {
        let finding = call
            .warning("gives structuredContent with no text beside it")
            .kind("no-text");
        return (!data.is_empty()).then_some(finding);
    }
    if texts
        .first()
        .is_some_and(|text| json::parse(text).as_ref() == Ok(structure))
        && texts.len() == 1
    {
        return None;
    }
    let is_a_value = |text: &&str| data.iter().any(|(_, leaf)| leaf.as_str() == Some(*text));
    if texts.iter().take(MOST_SOUGHT).any(is_a_value) {
        return None;
    }
    let is_container = |value: &Json| matches!(value, Json::Array(_) | Json::Object(_));
    // The same data under one more layer of encoding is the business of `json_in_string`.
    let is_plain = |document: &Json| {
        !leaves(document).iter().any(|(_, leaf)| {
            leaf.as_str()
                .is_some_and(|text| holds_a_document(text, &|_| false))
        })
    };
    let documents: Vec<Json> = texts
        .iter()
        .filter_map(|text| json::parse(text).ok())
        .filter(is_container)
        .filter(is_plain)
        .collect();
    let (at, kind, what) = match documents.len() == texts.len() {
        true => json_disagreement(structure, &data, &documents)?,
        false if !shares_a_value(call, &data, &texts) => (
            String::new(),
            "text-differs",
            "the text holds none of the values in structuredContent".to_owned(),
        ),
        // The words of a fence are no data, however many they are.
        false if texts.iter().any(|text| literal::is_fenced(text)) => {
            let inside = texts
                .iter()
                .flat_map(|text| literal::documents(text))
                .filter(is_plain);
            conflict(structure, &inside.collect::<Vec<_>>())?
        }
        false if is_document_beside(structure, &texts) => (
            String::new(),
            "only-in-text",
            "the text says far more than structuredContent holds".to_owned(),
        ),
        false => return None,
    };
    let finding = call.warning(format_args!(
        "gives different data as text and as structure: {what}"
    ));
    Some(finding.at(format!("{STRUCTURED}{at}")).kind(kind))
}

/// A document that quotes its own metadata is no summary of that metadata.
fn is_document_beside(structure: &Json, texts: &[&str]) -> bool {
    const SUMMARY_BYTES: usize = 300;
    texts.iter().map(|text| text.len()).sum::<usize>()
        > SUMMARY_BYTES + 4 * structure.compact().len()
}

/// Scalars but null, which serialisers leave out as they please.
fn is_leaf(value: &Json) -> bool {
    matches!(value, Json::Bool(_) | Json::Number(_) | Json::String(_))
}

fn leaves(value: &Json) -> Vec<(String, &Json)> {
    let mut found = Vec::new();
    value.walk(&mut |at, leaf| {
        if is_leaf(leaf) {
            found.push((at.to_owned(), leaf));
        }
    });
    found
}

/// One spelling for each value. Numbers go through a double here: exactness is for round trips.
fn spelling(leaf: &Json) -> String {
    match leaf {
        Json::String(text) => text.clone(),
        Json::Number(number) => (number.as_f64() + 0.0).to_string(),
        other => other.compact(),
    }
}

/// A place that the text's one document and the structure both have, with different values.
fn conflict(structure: &Json, documents: &[Json]) -> Option<(String, &'static str, String)> {
    let [document] = documents else { return None };
    let differs = |(at, leaf): &(String, &Json)| {
        structure
            .pointer(at)
            .is_some_and(|other| is_leaf(other) && spelling(other) != spelling(leaf))
    };
    let (at, _) = leaves(document).into_iter().find(differs)?;
    let what = format!("they disagree at `{at}`");
    Some((at, "text-differs", what))
}

fn json_disagreement(
    structure: &Json,
    data: &[(String, &Json)],
    documents: &[Json],
) -> Option<(String, &'static str, String)> {
    let in_text: Vec<(String, &Json)> = documents.iter().flat_map(leaves).collect();
    let spellings = |leaves: &[(String, &Json)]| {
        leaves
            .iter()
            .map(|(_, leaf)| spelling(leaf))
            .collect::<HashSet<_>>()
    };
    if let Some(found) = conflict(structure, documents) {
        return Some(found);
    }
    let (text_values, structure_values) = (spellings(&in_text), spellings(data));
    if let Some((at, _)) = in_text
        .iter()
        .find(|(_, leaf)| !structure_values.contains(&spelling(leaf)))
    {
        return Some((
            String::new(),
            "only-in-text",
            format!("`{at}` is only in the text"),
        ));
    }
    let (at, _) = data
        .iter()
        .find(|(_, leaf)| !text_values.contains(&spelling(leaf)))?;
    Some((
        at.clone(),
        "only-in-structure",
        format!("`{at}` is only in structuredContent"),
    ))
}

fn shares_a_value(call: &Call<'_>, data: &[(String, &Json)], texts: &[&str]) -> bool {
    let text = texts.join("\n");
    let layers = std::iter::successors(Some(text.clone()), |text| Some(literal::unescape(text)));
    let forms: Vec<String> = layers.take(3).map(|form| form.to_lowercase()).collect();
    let numbers: HashSet<String> = site::numbers(&text)
        .filter_map(|span| json::parse(&text[span]).ok())
        .map(|number| spelling(&number))
        .collect();
    let sent = leaves(call.arguments);
    let mut sought = data
        .iter()
        .map(|(_, leaf)| *leaf)
        .filter(|leaf| leaf.as_bool().is_none())
        .take(MOST_SOUGHT)
        .peekable();
    sought.peek().is_none()
        || sought.any(|leaf| match leaf.as_str() {
            // An empty echo cannot be seen in prose.
            Some(blank) if blank.trim().is_empty() => {
                sent.iter().any(|(_, argument)| *argument == leaf)
            }
            Some(word) => forms
                .iter()
                .any(|form| holds_word(form, &word.to_lowercase())),
            None => numbers.contains(&spelling(leaf)),
        })
}

fn holds_word(text: &str, word: &str) -> bool {
    let joins = |left: Option<char>, right: Option<char>| {
        [left, right]
            .iter()
            .all(|sign| sign.is_some_and(|sign| sign.is_ascii_alphanumeric()))
    };
    text.match_indices(word).any(|(start, _)| {
        !joins(text[..start].chars().next_back(), word.chars().next())
            && !joins(
                word.chars().next_back(),
                text[start + word.len()..].chars().next(),
            )
    })
}

/// `was_sent` says whether a string was given to the server, by this call or an earlier one.
pub(super) fn json_in_string(call: &Call<'_>, was_sent: &dyn Fn(&Json) -> bool) -> Option<Finding> {
    if reads_a_json_file(call) {
        return None;
    }
    let is_encoded = |leaf: &Json| {
        leaf.as_str()
            .is_some_and(|text| holds_a_document(text, was_sent))
    };
    let structure = call.structure().map(leaves).unwrap_or_default();
    let found = |at: String, place: &str| {
        Some(
            call.warning(format_args!(
                "puts a JSON document inside a JSON string, in {place}"
            ))
            .at(at)
            .kind("json-in-string"),
        )
    };
    if let Some((at, _)) = structure.iter().find(|(_, leaf)| is_encoded(leaf)) {
        return found(format!("{STRUCTURED}{at}"), "structuredContent");
    }
    for (at, text) in call.texts() {
        let documents = if was_sent(&text.into()) {
            Vec::new()
        } else {
            literal::documents(text)
        };
        if documents
            .iter()
            .flat_map(leaves)
            .any(|(_, leaf)| is_encoded(leaf))
        {
            return found(at, "its text");
        }
    }
    let (at, _) = structure
        .iter()
        .find(|(_, leaf)| leaf.as_str().is_some_and(literal::is_fenced) && !was_sent(leaf))?;
    Some(
        call.warning("puts a fence around the data inside structuredContent")
            .at(format!("{STRUCTURED}{at}"))
            .kind("fenced"),
    )
}

/// The content of such a file is a string that happens to be JSON.
fn reads_a_json_file(call: &Call<'_>) -> bool {
    let names_one = |text: &str| {
        [".json", ".jsonl", ".jsonc", ".geojson", ".ipynb", "/json"]
            .iter()
            .any(|ending| text.ends_with(ending))
    };
    let types = leaves(&call.result["structuredContent"])
        .into_iter()
        .filter(|(at, _)| at.to_lowercase().ends_with("type"));
    leaves(call.arguments)
        .into_iter()
        .chain(types)
        .any(|(_, leaf)| leaf.as_str().is_some_and(names_one))
}

/// An object with a member, or a whole array of strings: `[1]` and `{}` are as likely prose or code.
/// In other text it counts only at the end or in a fence, where an encoder would have put it.
fn holds_a_document(text: &str, was_sent: &dyn Fn(&Json) -> bool) -> bool {
    let text = text.trim();
    let is_wrapper = literal::is_fenced(text)
        || (text.ends_with(['}', ']']) && text.find(['{', '[']).is_some_and(|start| start <= 200));
    if !is_wrapper || !text.contains('"') || was_sent(&text.into()) {
        return false;
    }
    let has_members = |value: &Json| value.members().next().is_some();
    literal::documents(text).iter().any(|document| {
        let is_whole_list =
            text.starts_with('[') && document.items().iter().any(|item| item.as_str().is_some());
        (has_members(document) || document.items().iter().any(has_members) || is_whole_list)
            && !was_sent(document)
    })
}
