//! JSONPath (RFC 9535), on exact values.
//!
//! `serde_json_path` does the work. It compares numbers as doubles, to which 9007199254740992 and
//! 9007199254740993 are the same. So each number, in the value and in the path, first gets a
//! stand-in that a double holds and that has the same place in the order of all of them.

use super::path_cost::is_too_costly;
use super::{Json, Number, parse};
use crate::base::order::Order as _;
use regex::{Captures, Regex};
use serde_json::Value;
use serde_json_path::JsonPath;
use std::sync::LazyLock;

/// The parser calls itself for each level of brackets, and takes time that doubles with each.
const MOST_LEVELS: usize = 10;
/// A whole number up to this size stands for itself, since it may be an index or a length.
const LARGEST_KEPT: i64 = 1 << 26;

/// The strings, names and numbers of a path, and its brackets.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?xs)
        '(?<single>(?:\\.|[^'\\])*)' | "(?<double>(?:\\.|[^"\\])*)"
        | (?<name>[A-Za-z_[^\x00-\x7F]][A-Za-z0-9_[^\x00-\x7F]]*)
        | (?<number>-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)
        | (?<open>[\[(]) | (?<close>[\])])
        | (?<unclosed>['"])"#;
    Regex::new(pattern).expect("the pattern is valid")
});

static COMPARISON: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x) @[A-Za-z0-9_.]* (?:\.|\[['"]) (?<name>[A-Za-z0-9_-]+) (?:['"]\])?
        [\ ]* (?:==|[<>]=?) [\ ]* (?<literal>['"]|-?[0-9]|true|false)"#;
    Regex::new(pattern).expect("the pattern is valid")
});

static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?:match|search)\(@[^,()]*, *(?:'([^'\\]*)'|"([^"\\]*)")"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// Whether a text is meant as a JSONPath, and not as a JSON Pointer.
pub(crate) fn is_path(text: &str) -> bool {
    text.starts_with('$')
}

/// The error says what is wrong with it.
pub(crate) fn check(path: &str) -> Result<(), String> {
    compile(path).map(drop)
}

/// A JSON Pointer to each match, in order.
pub(crate) fn matches(path: &str, value: &Json) -> Result<Vec<String>, String> {
    check(path).map_err(|problem| format!("`{path}` is no valid JSONPath: {problem}"))?;
    if is_too_costly(&outline(path), value) {
        return Err(format!(
            "`{path}` would take too many steps on this value; use `..` less often, or `@` for `$` in a filter"
        ));
    }
    let stand_ins = StandIns::for_numbers_in(path, value);
    let value = stand_ins.value(value);
    let found = compile(&stand_ins.path(path))?.query_located(&value);
    Ok(found.locations().map(|at| at.to_json_pointer()).collect())
}

/// The path with `x` for each name, string and number.
fn outline(path: &str) -> String {
    let outlined = TOKEN.replace_all(path, |token: &Captures<'_>| {
        let bracket = token.name("open").or(token.name("close"));
        bracket.map_or("x", |bracket| bracket.as_str()).to_owned()
    });
    outlined.into_owned()
}

/// Whether it is made only of names and indices, and so has at most one match.
pub(crate) fn is_singular(path: &str) -> bool {
    let punctuation = outline(path);
    !punctuation.contains(['*', '?', ':', ',', '{']) && !punctuation.contains("..")
}

/// The path without its last segment: `$.hits[*]` for `$.hits[*].id`.
pub(crate) fn parent(path: &str) -> Option<&str> {
    let shorter = path.rmatch_indices(['.', '[']).map(|(end, _)| &path[..end]);
    shorter.into_iter().find(|start| check(start).is_ok())
}

/// The names of the members that it asks for: `hits` and `id` for `$.hits[?@['id'] == 'a']`.
pub(crate) fn names(path: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for token in TOKEN.captures_iter(path) {
        let before = path[..token.get_match().start()].trim_end();
        let quoted = token.name("single").or(token.name("double"));
        match (token.name("name"), quoted) {
            (Some(name), _) if before.ends_with('.') => names.push(name.as_str()),
            (_, Some(name)) if before.ends_with('[') => names.push(name.as_str()),
            _ => {}
        }
    }
    names
}

/// Whether its last segment is a name, and no wildcard, index or filter.
pub(crate) fn ends_in_name(path: &str) -> bool {
    !path.ends_with(['*', ']'])
}

/// Each member that a filter compares with a plain value, other than by `!=`, and a value of that type.
pub(crate) fn comparisons(path: &str) -> Vec<(&str, Json)> {
    let found = COMPARISON.captures_iter(path).filter_map(|comparison| {
        let name = comparison.name("name")?.as_str();
        let literal = match comparison.name("literal")?.as_str() {
            "'" | "\"" => "".into(),
            "true" | "false" => true.into(),
            _ => 0.into(),
        };
        Some((name, literal))
    });
    found.collect()
}

/// The regular expressions of `match` and `search`, but for those with an escape.
pub(crate) fn patterns(path: &str) -> Vec<&str> {
    let found = PATTERN.captures_iter(path);
    found
        .filter_map(|call| Some(call.get(1).or(call.get(2))?.as_str()))
        .collect()
}

/// Adds `text` to the start of a path. If that has a string open, `text` cannot close it.
pub(crate) fn append(start: &mut String, text: &str) {
    let open_quote = TOKEN
        .captures_iter(start)
        .find_map(|token| token.name("unclosed")?.as_str().chars().next());
    for character in text.chars() {
        match open_quote {
            Some(quote) if character == quote || character == '\\' => {
                start.extend(['\\', character]);
            }
            Some(_) if character < ' ' => start.push_str(&format!("\\u{:04x}", character as u32)),
            _ => start.push(character),
        }
    }
}

fn compile(path: &str) -> Result<JsonPath, String> {
    if depth(path) > MOST_LEVELS {
        return Err(format!("it has more than {MOST_LEVELS} levels of brackets"));
    }
    JsonPath::parse(path).map_err(|error| error.to_string())
}

fn depth(path: &str) -> usize {
    let mut level: usize = 0;
    let mut deepest = 0;
    for token in TOKEN.captures_iter(path) {
        if token.name("open").is_some() {
            level += 1;
            deepest = deepest.max(level);
        } else if token.name("close").is_some() {
            level = level.saturating_sub(1);
        }
    }
    deepest
}

fn number_of(token: &Captures<'_>) -> Option<Number> {
    parse(token.name("number")?.as_str())
        .ok()?
        .as_number()
        .cloned()
}

/// Doubles that compare with each other, and with small whole numbers, as the exact numbers do.
struct StandIns {
    /// The numbers that need one, in rising order.
    ranked: Vec<Number>,
}

impl StandIns {
    fn for_numbers_in(path: &str, value: &Json) -> Self {
        let tokens = TOKEN.captures_iter(path);
        let mut ranked: Vec<Number> = tokens.filter_map(|token| number_of(&token)).collect();
        // Only a filter compares.
        if path.contains('?') {
            value.walk(&mut |_, part| ranked.extend(part.as_number().cloned()));
        }
        ranked.retain(|number| !is_kept(number));
        ranked.order();
        ranked.dedup();
        Self { ranked }
    }

    /// A fraction stays between the same two whole numbers, and a large number stays large.
    fn of(&self, number: &Number) -> f64 {
        let Ok(rank) = self.ranked.binary_search(number) else {
            return number.as_f64();
        };
        let place = (rank + 1) as f64;
        let places = (self.ranked.len() + 1) as f64;
        match floor(number) {
            LARGEST_KEPT.. => LARGEST_KEPT as f64 + place,
            whole if whole < -LARGEST_KEPT => -LARGEST_KEPT as f64 - (places - place),
            whole => whole as f64 + place / places,
        }
    }

    fn path(&self, path: &str) -> String {
        let replaced = TOKEN.replace_all(path, |token: &Captures<'_>| match number_of(token) {
            Some(number) => self.of(&number).to_string(),
            None => token[0].to_owned(),
        });
        replaced.into_owned()
    }

    fn value(&self, value: &Json) -> Value {
        match value {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => self.of(number).into(),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Json::Object(members) => members
                .iter()
                .map(|(key, member)| (key.as_str(), self.value(member)))
                .collect(),
        }
    }
}

fn is_kept(number: &Number) -> bool {
    let kept = -LARGEST_KEPT..=LARGEST_KEPT;
    number.as_i64().is_some_and(|whole| kept.contains(&whole))
}

/// The whole number at or below it. That is exact wherever whole numbers are kept.
fn floor(number: &Number) -> i64 {
    let near = number.as_f64().floor() as i64;
    let was_rounded_up = Json::from(near).as_number() > Some(number);
    near.saturating_sub(was_rounded_up.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_compare_numbers_exactly() {
        let rising = [
            "-1e300",
            "-9007199254740993",
            "-9007199254740992",
            "-67108864.5",
            "-67108864",
            "-1e-300",
            "0",
            "1e-300",
            "0.99999999999999999999",
            "1",
            "1.00000000000000000001",
            "67108864",
            "67108864.5",
            "9007199254740992",
            "9007199254740993",
            "18446744073709551616",
            "18446744073709551617",
        ];
        let value = parse(format!("[{}]", rising.join(","))).unwrap();
        for (index, number) in rising.iter().enumerate() {
            let equal = matches(&format!("$[?@ == {number}]"), &value).unwrap();
            assert_eq!(equal, [format!("/{index}")], "{number}");
            let less = matches(&format!("$[?@ < {number}]"), &value).unwrap();
            assert_eq!(less.len(), index, "{number}");
        }
    }

    #[test]
    fn indices_lengths_names_and_strings_are_left_alone() {
        let value = parse(r#"{"a1e99": [0.5, "1.5", [1.5, 2]], "b/c": 1e400}"#).unwrap();
        for (path, expected) in [
            ("$.a1e99[-1]", "/a1e99/2"),
            ("$.a1e99[2:999999999999]", "/a1e99/2"),
            ("$.a1e99[?@ == '1.5']", "/a1e99/1"),
            ("$.a1e99[?length(@) == 2.0]", "/a1e99/2"),
            ("$[?@ > 1e300]", "/b~1c"),
        ] {
            assert_eq!(matches(path, &value).unwrap(), [expected], "{path}");
        }
    }

    #[test]
    fn what_the_standard_forbids_is_refused() {
        let deep = format!("$[?{}@{}]", "(".repeat(5000), ")".repeat(5000));
        for path in ["$.", "$[1.0]", "$[?nope(@)]", "$[?@.a = 1]", &deep] {
            assert!(check(path).is_err(), "{path}");
        }
    }

    #[test]
    fn a_path_whose_work_multiplies_is_refused() {
        let deep = parse(format!("{}{}", "[".repeat(100), "]".repeat(100))).unwrap();
        let wide: Json = (0..1000).map(Json::from).collect();
        let doubling = format!("${}", "[0,0]".repeat(40));
        for (value, costly, plain) in [
            (&deep, "$..*..*..*..*..*", "$..*..*"),
            (&deep, &doubling, "$[0,0][0,0]"),
            (
                &wide,
                "$[?$[?$[?@ > 0]]]",
                "$[?@ == $[3] || count($[*]) > 1]",
            ),
        ] {
            assert!(
                matches(costly, value)
                    .unwrap_err()
                    .contains("too many steps")
            );
            assert!(matches(plain, value).is_ok(), "{plain}");
        }
    }

    #[test]
    fn a_path_can_be_taken_apart_and_added_to() {
        let path = "$.hits[?@['id'] == 'a.b' && length(@.tags) > 1]";
        assert_eq!(parent(path), Some("$.hits"));
        assert_eq!(parent("$..id"), Some("$"));
        assert_eq!(names(path), ["hits", "id", "tags"]);
        let mut start = r#"$["'"][?@ == '"#.to_owned();
        append(&mut start, "it's \\ \"\n");
        assert_eq!(start, r#"$["'"][?@ == 'it\'s \\ "\u000a"#);
    }
}
