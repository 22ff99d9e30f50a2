//! What was expected and what came, as the lines in which they differ.

use crate::base::json::{self, Json, Map};
use crate::base::{secrets, text};
use similar::{ChangeTag, TextDiff};
use std::time::Duration;

const CONTEXT_LINES: usize = 2;
const MOST_LINES: usize = 40;
const LINE_CHARACTERS: usize = 160;
/// Marks the JSON that stands in for a string which holds it.
const IN_TEXT: &str = "(JSON text)";
/// After this, the search for the shortest diff settles for a longer one.
const PATIENCE: Duration = Duration::from_millis(500);

/// None where each is one line, so that a sentence says it all.
pub(super) fn between(expected: &Json, got: &Json) -> Option<String> {
    let (expected, got) = opened(expected, got);
    let got = in_order_of(&expected, &got);
    let (expected, got) = match (expected.as_str(), got.as_str()) {
        (Some(expected), Some(got)) => (expected.to_owned(), got.to_owned()),
        _ => (expected.pretty(), got.pretty()),
    };
    if !expected.contains('\n') && !got.contains('\n') {
        return None;
    }
    // A secret of several lines could not be recognised once they are apart.
    let mut lines = changed_lines(&secrets::redact(&expected), &secrets::redact(&got));
    if lines.len() > MOST_LINES {
        let left_out = text::count(lines.len() - MOST_LINES, "more line");
        lines.truncate(MOST_LINES);
        lines.push(format!("  ... and {left_out}"));
    }
    (!lines.is_empty()).then(|| format!("- expected, + got\n{}", lines.join("\n")))
}

/// `got` without the members that `like: expected` does not ask about.
pub(super) fn part_like(expected: &Json, got: &Json) -> Json {
    if expected.as_object().is_none() || got.as_object().is_none() {
        return got.clone();
    }
    let asked = expected
        .members()
        .filter_map(|(key, wanted)| Some((key.clone(), part_like(wanted, got.get(key)?))));
    asked.collect::<Map>().into()
}

fn changed_lines(expected: &str, got: &str) -> Vec<String> {
    let expected: Vec<&str> = expected.split('\n').collect();
    let got: Vec<&str> = got.split('\n').collect();
    let diff = TextDiff::configure()
        .timeout(PATIENCE)
        .diff_slices(&expected, &got);
    let mut lines = Vec::new();
    for group in diff.grouped_ops(CONTEXT_LINES) {
        if !lines.is_empty() {
            lines.push("  ...".to_owned());
        }
        for change in group.iter().flat_map(|part| diff.iter_changes(part)) {
            let sign = match change.tag() {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            let line = text::clip(change.value(), LINE_CHARACTERS);
            lines.push(format!("{sign} {line}"));
        }
    }
    lines
}

/// Both, with each pair of strings that hold different JSON replaced by that JSON. A difference
/// inside one long line would be hard to see.
fn opened(expected: &Json, got: &Json) -> (Json, Json) {
    let mut both = (expected.clone(), got.clone());
    expected.walk(&mut |at, part| {
        if let Some(one) = json_in(part)
            && let Some(other) = got.pointer(at).and_then(json_in)
            && one != other
            && let (Some(first), Some(second)) = (both.0.pointer_mut(at), both.1.pointer_mut(at))
        {
            *first = json::json!({(IN_TEXT): one});
            *second = json::json!({(IN_TEXT): other});
        }
    });
    both
}

fn json_in(text: &Json) -> Option<Json> {
    let parsed = json::parse(text.as_str()?).ok()?;
    matches!(parsed, Json::Object(_) | Json::Array(_)).then_some(parsed)
}

/// `got` with its keys in the order of `expected`, and spelt as that is wherever the two are equal.
/// Neither order nor spelling is a difference.
fn in_order_of(expected: &Json, got: &Json) -> Json {
    match (expected, got) {
        _ if expected == got => expected.clone(),
        (Json::Object(wanted), Json::Object(members)) => {
            let mut ordered: Map = members
                .iter()
                .map(|(key, member)| (key.clone(), in_order_of(&expected[key.as_str()], member)))
                .collect();
            ordered.sort_by_key(|key, _| wanted.get_index_of(key).unwrap_or(usize::MAX));
            ordered.into()
        }
        (Json::Array(_), Json::Array(items)) => items
            .iter()
            .enumerate()
            .map(|(index, item)| in_order_of(&expected[index], item))
            .collect(),
        _ => got.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    #[test]
    fn only_what_differs_is_marked() {
        let expected = json!({"a": 1, "b": [2], "c": 3});
        let got = json!({"c": 3.0, "b": [4], "a": 1});
        let lines = [
            "- expected, + got",
            "    \"a\": 1,",
            "    \"b\": [",
            "-     2",
            "+     4",
            "    ],",
            "    \"c\": 3",
        ];
        assert_eq!(between(&expected, &got), Some(lines.join("\n")));
        assert_eq!(between(&json!("a"), &json!(1)), None);
    }

    #[test]
    fn a_long_diff_is_cut() {
        let got: Json = (0..1000).collect();
        let diff = between(&json!([]), &got).unwrap();
        assert!(diff.ends_with("... and 963 more lines"), "{diff}");
    }
}
