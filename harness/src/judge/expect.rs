//! The assertions of a step, and `like`.

use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::base::text::brief;
use crate::case::template;
use crate::case::template::Lookup;
use crate::case::{Assertion, Expectation};
use crate::model::finding::Finding;
use crate::schema::UserSchema;
use crate::schema::Violation;

/// `subject` names what gave `value`, as in "the call of `search`".
pub(crate) fn judge(
    expectation: &Expectation,
    value: &Json,
    subject: &str,
    lookup: Lookup<'_>,
) -> Vec<Finding> {
    let at = match template::expand_text(&expectation.at, lookup) {
        Ok(at) => at,
        Err(problem) => return vec![Finding::unjudged(problem)],
    };
    let finding = |assertion| match mismatch(assertion, value, &at, lookup) {
        Ok(None) => None,
        Ok(Some(Violation {
            pointer, message, ..
        })) => {
            let lead = expectation.message.as_deref().unwrap_or(subject);
            let place = if pointer.is_empty() {
                "the result".to_owned()
            } else {
                format!("`{pointer}`")
            };
            Some(Finding::new(expectation.level, format!("{lead}: {place} {message}")).at(pointer))
        }
        Err(problem) => {
            Some(Finding::unjudged(format!("{subject} could not be judged: {problem}")).at(&at))
        }
    };
    expectation.assertions.iter().filter_map(finding).collect()
}

fn violation(at: &str, message: String) -> Violation {
    Violation {
        pointer: at.to_owned(),
        schema_pointer: String::new(),
        message,
    }
}

fn mismatch(
    assertion: &Assertion,
    whole: &Json,
    at: &str,
    lookup: Lookup<'_>,
) -> Result<Option<Violation>, String> {
    let value = match (whole.pointer(at), assertion) {
        (None, Assertion::Exists(false)) => return Ok(None),
        // Also for `lacks`: a misspelt pointer must not pass.
        (None, _) => return Ok(Some(violation(at, missing(whole, at)))),
        (Some(value), _) => value,
    };
    let unless = |holds: bool, wanted: String| {
        (!holds).then(|| violation(at, format!("is {}, {wanted}", brief(value))))
    };
    Ok(match assertion {
        Assertion::Exists(wanted) => unless(*wanted, "but should not exist".to_owned()),
        Assertion::Equals(wanted) => {
            let wanted = template::expand(wanted, lookup)?;
            (*value != wanted).then(|| first_difference(value, &wanted, at))
        }
        Assertion::Like(wanted) => unlike(value, &template::expand(wanted, lookup)?, at),
        Assertion::Contains(wanted) => {
            let wanted = template::expand(wanted, lookup)?;
            let holds = match value {
                Json::String(text) => text.contains(&template::as_text(wanted.clone())),
                Json::Array(items) => items.contains(&wanted),
                other => {
                    return Ok(Some(violation(
                        at,
                        format!(
                            "is {}; `contains` looks in a string or an array",
                            other.kind()
                        ),
                    )));
                }
            };
            unless(holds, format!("which does not contain {}", brief(&wanted)))
        }
        Assertion::Matches(pattern) => {
            let quoted = |name: &str| {
                Ok(fancy_regex::escape(&template::as_text(lookup(name)?))
                    .into_owned()
                    .into())
            };
            let pattern = template::expand_text(pattern, &quoted)?;
            let matched = value
                .as_str()
                .map(|text| fancy_regex::Regex::new(&pattern)?.is_match(text))
                .transpose();
            unless(
                matched.map_err(|error| error.to_string())? == Some(true),
                format!("which does not match /{pattern}/"),
            )
        }
        Assertion::Schema(schema) => {
            let expanded = schema
                .has_variables()
                .then(|| template::expand(&schema.source, lookup))
                .transpose()?
                .map(UserSchema::of);
            let first = expanded
                .as_ref()
                .unwrap_or(schema)
                .validator()?
                .violations(value)?
                .into_iter()
                .next();
            first.map(|found| {
                violation(
                    &format!("{at}{}", found.pointer),
                    format!("breaks the schema: {}", found.message),
                )
            })
        }
        Assertion::Lacks(unwanted) => {
            let unwanted = template::expand_text(unwanted, lookup)?;
            let mut found = None;
            value.walk(&mut |inner, part| {
                let mut strings = part
                    .as_str()
                    .into_iter()
                    .chain(part.members().map(|(key, _)| key.as_str()));
                if found.is_none() && strings.any(|text| text.contains(&unwanted)) {
                    found = Some(violation(
                        &format!("{at}{inner}"),
                        format!("contains {}", brief(&unwanted.as_str().into())),
                    ));
                }
            });
            found
        }
    })
}

/// Says what is there, where a pointer stops leading anywhere.
pub(crate) fn missing(whole: &Json, at: &str) -> String {
    let mut outwards = std::iter::successors(pointer::parent(at), |at| pointer::parent(at));
    let (holder, value) = outwards
        .find_map(|at| Some((at, whole.pointer(at)?)))
        .unwrap_or(("", whole));
    let holder = if holder.is_empty() {
        "the result".to_owned()
    } else {
        format!("`{holder}`")
    };
    match value {
        Json::Object(members) if !members.is_empty() => {
            format!("is missing; {holder} has {}", text::list(members.keys(), 8))
        }
        other => format!("is missing; {holder} is {}", brief(other)),
    }
}

fn first_difference(value: &Json, wanted: &Json, at: &str) -> Violation {
    let same_keys = value.members().count() == wanted.members().count()
        && wanted.members().all(|(key, _)| value.get(key).is_some());
    let members = wanted
        .members()
        .filter(|_| same_keys)
        .map(|(key, wanted)| (key.clone(), &value[key.as_str()], wanted));
    let pairs = value
        .items()
        .iter()
        .zip(wanted.items())
        .filter(|_| value.items().len() == wanted.items().len());
    let mut parts = members.chain(
        pairs
            .enumerate()
            .map(|(index, (value, wanted))| (index.to_string(), value, wanted)),
    );
    if let Some((token, value, wanted)) = parts.find(|(_, value, wanted)| value != wanted) {
        return first_difference(value, wanted, &pointer::join(at, token));
    }
    let (shown, shown_wanted) = (brief(value), brief(wanted));
    let common = value.as_str().zip(wanted.as_str()).map(|(one, other)| {
        one.chars()
            .zip(other.chars())
            .take_while(|(a, b)| a == b)
            .count()
    });
    let note = common
        .filter(|_| shown == shown_wanted)
        .map(|common| format!(" (they differ from character {})", common + 1));
    violation(
        at,
        format!(
            "is {shown}, expected {shown_wanted}{}",
            note.unwrap_or_default()
        ),
    )
}

/// The first way in which `value` does not hold at least the keys and items of `wanted`.
pub(crate) fn unlike(value: &Json, wanted: &Json, at: &str) -> Option<Violation> {
    match (value, wanted) {
        (Json::Object(members), Json::Object(wanted)) => wanted.iter().find_map(|(key, wanted)| {
            let inner = pointer::join(at, key);
            match members.get(key) {
                Some(member) => unlike(member, wanted, &inner),
                None => Some(violation(
                    &inner,
                    format!("is missing; expected {}", brief(wanted)),
                )),
            }
        }),
        (Json::Array(items), Json::Array(wanted)) => {
            let fits: Vec<Vec<usize>> = wanted
                .iter()
                .map(|one| {
                    (0..items.len())
                        .filter(|item| unlike(&items[*item], one, "").is_none())
                        .collect()
                })
                .collect();
            let mut taken_by = vec![None; items.len()];
            let lacking = (0..wanted.len())
                .find(|one| !assign(*one, &fits, &mut taken_by, &mut vec![false; items.len()]))?;
            Some(violation(
                at,
                format!(
                    "is {}, which lacks {}",
                    brief(value),
                    brief(&wanted[lacking])
                ),
            ))
        }
        _ => (value != wanted).then(|| {
            violation(
                at,
                format!("is {}, expected {}", brief(value), brief(wanted)),
            )
        }),
    }
}

/// Gives a wanted item an item of its own, moving earlier ones aside where they have another choice.
fn assign(
    wanted: usize,
    fits: &[Vec<usize>],
    taken_by: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    let free = fits[wanted]
        .iter()
        .copied()
        .find(|item| taken_by[*item].is_none());
    let item = free.or_else(|| {
        let mut candidates = fits[wanted].iter().copied();
        candidates.find(|item| {
            !std::mem::replace(&mut tried[*item], true)
                && taken_by[*item].is_some_and(|other| assign(other, fits, taken_by, tried))
        })
    });
    item.inspect(|item| taken_by[*item] = Some(wanted))
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;
    use crate::model::finding::Level;

    fn messages(at: &str, assertion: Assertion) -> Vec<String> {
        let result = json!({"n": 1, "text": "a.b\\c", "list": [{"x": 1, "y": 2}, {"x": 1}], "deep": {"k": ["needle"]}});
        let expectation = Expectation {
            at: at.into(),
            assertions: vec![assertion],
            level: Level::Error,
            message: None,
        };
        judge(&expectation, &result, "it", &|_| Ok(json!("a.b")))
            .into_iter()
            .map(|finding| finding.message)
            .collect()
    }

    #[test]
    fn each_assertion_holds_on_the_right_value() {
        for (at, assertion) in [
            ("/n", Assertion::Equals(json!(1.0))),
            ("/text", Assertion::Contains(json!("b\\c"))),
            ("/deep/k", Assertion::Contains(json!("needle"))),
            ("/list", Assertion::Like(json!([{"x": 1}, {"y": 2}]))),
            ("/text", Assertion::Matches("^${name}".into())),
            (
                "/n",
                Assertion::Schema(UserSchema::of(json!({"type": "integer"}))),
            ),
            ("/gone", Assertion::Exists(false)),
            ("/deep", Assertion::Lacks("hay".into())),
        ] {
            assert_eq!(messages(at, assertion), [""; 0], "{at}");
        }
    }

    #[test]
    fn each_assertion_says_what_it_found() {
        for (at, assertion, expected) in [
            (
                "/deep",
                Assertion::Equals(json!({"k": ["pin"]})),
                "it: `/deep/k/0` is \"needle\", expected \"pin\"",
            ),
            (
                "/n",
                Assertion::Equals(json!("1")),
                "it: `/n` is 1, expected \"1\"",
            ),
            (
                "/text",
                Assertion::Contains(json!("\\\\")),
                "it: `/text` is \"a.b\\c\", which does not contain \"\\\\\"",
            ),
            (
                "/n",
                Assertion::Contains(json!(1)),
                "it: `/n` is a number; `contains` looks in a string or an array",
            ),
            (
                "/deep/k",
                Assertion::Like(json!(["needle", "needle"])),
                "it: `/deep/k` is [\"needle\"], which lacks \"needle\"",
            ),
            (
                "/n",
                Assertion::Matches("1".into()),
                "it: `/n` is 1, which does not match /1/",
            ),
            (
                "/n",
                Assertion::Schema(UserSchema::of(json!({"type": "string"}))),
                "it: `/n` breaks the schema: 1 is not of type \"string\"",
            ),
            (
                "/n",
                Assertion::Exists(false),
                "it: `/n` is 1, but should not exist",
            ),
            (
                "",
                Assertion::Lacks("eed".into()),
                "it: `/deep/k/0` contains \"eed\"",
            ),
            (
                "/deep/x",
                Assertion::Lacks("eed".into()),
                "it: `/deep/x` is missing; `/deep` has k",
            ),
        ] {
            assert_eq!(messages(at, assertion), [expected]);
        }
    }
}
