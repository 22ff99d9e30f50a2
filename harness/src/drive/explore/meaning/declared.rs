//! What a schema declares about one place in the arguments, through references and unions.

use crate::base::json::{Json, pointer};

/// Hundreds of parameters may each hold a copy of one default.
const LARGEST_DECLARED: usize = 64 * 1024;

/// Bounds the work on a schema whose references branch again and again.
const MOST_PARTS: usize = 64;
const UNIONS: [&str; 2] = ["anyOf", "oneOf"];
const COMBINATORS: [&str; 3] = ["anyOf", "oneOf", "allOf"];

#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// That of the nearest place above it, if it has none.
    pub description: String,
    pub format: Option<String>,
    pub types: Vec<String>,
    /// Its `enum` and `const` values, in all branches.
    pub choices: Vec<Json>,
    pub default: Option<Json>,
    /// Also if that is null.
    pub has_default: bool,
    pub examples: Vec<Json>,
    pub minimum: Option<Json>,
    pub maximum: Option<Json>,
    pub exclusive_minimum: Option<Json>,
    pub exclusive_maximum: Option<Json>,
    /// Whether it has `multipleOf`.
    pub has_step: bool,
    /// Its `multipleOf`, if that is a positive integer.
    pub whole_step: Option<i64>,
    pub has_unique_items: bool,
    /// Its first items have schemas of their own.
    pub is_tuple: bool,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub max_items: Option<usize>,
    pub has_pattern: bool,
}

impl Declared {
    pub fn at(root: &Json, at: &str) -> Self {
        let mut parts = expanded(root, vec![root]);
        let mut description = "";
        for token in pointer::tokens(at) {
            let children = parts.iter().filter_map(|part| child(part, &token));
            parts = expanded(root, children.collect());
            let own = parts.iter().find_map(|part| part["description"].as_str());
            // An item is described by its list. A member is not described by its object.
            let inherited = if token.parse::<usize>().is_ok() {
                description
            } else {
                ""
            };
            description = own.unwrap_or(inherited);
        }
        let first = |keyword: &str| {
            parts
                .iter()
                .find_map(|part| part.get(keyword).filter(|value| !value.is_null()))
                .filter(|value| value.memory_bytes() <= LARGEST_DECLARED)
                .cloned()
        };
        let all = |keyword: &str| -> Vec<Json> {
            parts
                .iter()
                .filter_map(|part| part.get(keyword))
                .flat_map(one_or_many)
                .collect()
        };
        let count = |keyword: &str| usize::try_from(first(keyword)?.as_i64()?).ok();
        let mut choices = all("enum");
        choices.extend(parts.iter().filter_map(|part| part.get("const")).cloned());
        Self {
            description: description.to_owned(),
            format: first("format").and_then(|format| format.as_str().map(str::to_owned)),
            types: all("type")
                .iter()
                .filter_map(Json::as_str)
                .map(str::to_owned)
                .collect(),
            choices,
            default: first("default"),
            has_default: parts.iter().any(|part| part.get("default").is_some()),
            examples: all("examples"),
            minimum: first("minimum"),
            maximum: first("maximum"),
            exclusive_minimum: first("exclusiveMinimum").filter(|edge| edge.as_number().is_some()),
            exclusive_maximum: first("exclusiveMaximum"),
            has_step: first("multipleOf").is_some(),
            has_unique_items: first("uniqueItems") == Some(Json::Bool(true)),
            is_tuple: ["prefixItems", "items"]
                .iter()
                .any(|keyword| matches!(first(keyword), Some(Json::Array(_)))),
            whole_step: first("multipleOf")
                .and_then(|step| step.as_i64())
                .filter(|step| *step > 0),
            min_length: count("minLength"),
            max_length: count("maxLength"),
            max_items: count("maxItems"),
            has_pattern: first("pattern").is_some(),
        }
    }

    pub fn has_type(&self, name: &str) -> bool {
        self.types.iter().any(|declared| declared == name)
    }
}

/// The most branches that any union in the schema has, besides one for null.
pub fn widest_union(schema: &Json) -> usize {
    let mut widest = 1;
    schema.walk(&mut |_, part| {
        for keyword in UNIONS {
            let branches = part[keyword].items().iter();
            widest = widest.max(branches.filter(|branch| !is_null(branch)).count());
        }
    });
    widest
}

/// Leaves each union with one branch: the one of this number, or else its last.
pub fn keep_branch(schema: &mut Json, number: usize) {
    match schema {
        Json::Array(items) => items.iter_mut().for_each(|item| keep_branch(item, number)),
        Json::Object(members) => {
            for (keyword, member) in members.iter_mut() {
                let branches = member.items().iter().filter(|branch| !is_null(branch));
                if UNIONS.contains(&keyword.as_str())
                    && let Some(kept) = branches.take(number + 1).last().cloned()
                {
                    *member = Json::Array(vec![kept]);
                }
                keep_branch(member, number);
            }
        }
        _ => {}
    }
}

fn is_null(branch: &Json) -> bool {
    branch["type"].as_str() == Some("null")
}

fn one_or_many(value: &Json) -> Vec<Json> {
    value
        .as_array()
        .map_or_else(|| vec![value.clone()], <[Json]>::to_vec)
}

/// These schemas, and those that they refer to or combine.
fn expanded<'a>(root: &'a Json, mut parts: Vec<&'a Json>) -> Vec<&'a Json> {
    let mut next = 0;
    while next < parts.len() && parts.len() < MOST_PARTS {
        let part = parts[next];
        let reference = part["$ref"]
            .as_str()
            .and_then(|target| target.strip_prefix('#'));
        parts.extend(reference.and_then(|target| root.pointer(target)));
        parts.extend(
            COMBINATORS
                .iter()
                .flat_map(|keyword| part[*keyword].items()),
        );
        next += 1;
    }
    parts
}

fn child<'a>(schema: &'a Json, token: &str) -> Option<&'a Json> {
    if let Some(member) = schema["properties"].get(token) {
        return Some(member);
    }
    match token.parse::<usize>() {
        Ok(index) => {
            let in_tuple = schema["prefixItems"]
                .items()
                .get(index)
                .or(schema["items"].items().get(index));
            in_tuple.or(schema.get("items"))
        }
        Err(_) => schema.get("additionalProperties"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    #[test]
    fn references_and_branches_are_read_together_and_cycles_end() {
        let schema = json!({
            "properties": {"tags": {"description": "Labels", "items": {"$ref": "#/$defs/Tag"}}},
            "$defs": {"Tag": {"anyOf": [{"enum": ["a"]}, {"const": "b"}, {"$ref": "#/$defs/Tag"}]}},
        });
        let declared = Declared::at(&schema, "/tags/0");
        assert_eq!(declared.description, "Labels");
        assert!(declared.choices.contains(&json!("a")) && declared.choices.contains(&json!("b")));
    }
}
