//! How long a result is, in the ways that clients count.

use crate::base::json::Json;
use crate::judge::part::Part;
use crate::judge::roundtrip::marker;
use crate::model::finding::Finding;
use std::collections::HashSet;
use strum::{Display, EnumString};

/// Arguments of more than this part of a result's size explain it, as when a long value is echoed.
const EXPLAINING_PART: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
enum TextMeasure {
    Characters,
    Bytes,
    Lines,
}

impl TextMeasure {
    fn of(self, text: &str) -> usize {
        match self {
            Self::Characters => text.chars().count(),
            Self::Bytes => text.len(),
            Self::Lines => text.lines().count(),
        }
    }
}

/// `with` maps each kind of finding to `{ of: MEASURE, most: N }`. Of several limits on one
/// measure, only the first that is passed is reported.
pub(crate) fn within(part: &Part<'_>, with: &Json) -> Vec<Finding> {
    let text = text_of(part.value);
    if part.arguments.compact().len() * EXPLAINING_PART > text.len() {
        return Vec::new();
    }
    let own = without_generated_values(&text);
    let mut reported = HashSet::new();
    let mut findings = Vec::new();
    for (kind, limit) in with.members() {
        let Some((measure, most)) = read_limit(limit) else {
            let problem = format!("`with.{kind}` needs `most` and `of`");
            findings.push(Finding::unjudged(problem));
            continue;
        };
        if measure.of(&own) > most && reported.insert(measure) {
            let size = measure.of(&text);
            let tool = part.tool_name();
            let message = format!("{tool} returns {size} {measure} of text, more than {most}");
            findings.push(Finding::error(message).kind(kind).cause("long result"));
        }
    }
    findings
}

/// What `--call` has stored is no part of a result that the server would give its users.
fn without_generated_values(text: &str) -> String {
    let mut own = text.to_owned();
    if let Some(generated) = marker::extent(text) {
        own.replace_range(generated, "");
    }
    own
}

fn read_limit(written: &Json) -> Option<(TextMeasure, usize)> {
    let measure = written["of"].as_str()?.parse().ok()?;
    let most = usize::try_from(written["most"].as_i64()?).ok()?;
    Some((measure, most))
}

/// All the text of a result. One that has none is shown as the JSON of its structure.
fn text_of(result: &Json) -> String {
    let blocks = result["content"].items().iter();
    let text: String = blocks
        .filter_map(|block| block.get("resource").unwrap_or(block)["text"].as_str())
        .collect();
    match result.get("structuredContent") {
        Some(structure) if text.is_empty() => structure.compact(),
        _ => text,
    }
}
