//! The real subschemas of a schema: not a property named `$ref`, nor a value in `default`.
//!
//! Keywords of every dialect count, since a client sees them whatever the label says.

use crate::base::json::{Json, pointer};

/// A subschema and where it stands.
#[derive(Clone, Debug)]
pub(crate) struct Node<'a> {
    pub pointer: String,
    pub schema: &'a Json,
    /// The keyword that holds it; empty for the root.
    pub keyword: &'a str,
}

impl<'a> Node<'a> {
    pub fn root(schema: &'a Json) -> Self {
        Self {
            pointer: String::new(),
            schema,
            keyword: "",
        }
    }

    /// Held by `$defs` or `definitions`, so that it matters only through a reference.
    pub fn is_definition(&self) -> bool {
        matches!(self.keyword, "$defs" | "definitions")
    }

    /// The subschemas directly inside this one.
    pub fn children(&self) -> Vec<Node<'a>> {
        let mut children = Vec::new();
        for (keyword, value) in self.schema.members() {
            match (holds(keyword), value) {
                (Some(Holds::Named), _) => {
                    for (name, schema) in value.members() {
                        children.extend(self.child(keyword, Some(name), schema));
                    }
                }
                (Some(Holds::Listed | Holds::OneOrListed), Json::Array(items)) => {
                    for (index, schema) in items.iter().enumerate() {
                        children.extend(self.child(keyword, Some(&index.to_string()), schema));
                    }
                }
                (Some(Holds::One | Holds::OneOrListed), _) => {
                    children.extend(self.child(keyword, None, value));
                }
                _ => {}
            }
        }
        children
    }

    /// `entry` is its name or index under the keyword. `None` if the value is no schema.
    fn child(&self, keyword: &'a str, entry: Option<&str>, schema: &'a Json) -> Option<Self> {
        if !is_schema(schema) {
            return None;
        }
        let mut at = self.pointer.clone();
        pointer::push(&mut at, keyword);
        if let Some(entry) = entry {
            pointer::push(&mut at, entry);
        }
        Some(Self {
            pointer: at,
            schema,
            keyword,
        })
    }
}

/// How a keyword holds subschemas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holds {
    One,
    Listed,
    OneOrListed,
    Named,
}

pub(crate) fn holds(keyword: &str) -> Option<Holds> {
    match keyword {
        "properties" | "patternProperties" | "dependentSchemas" | "dependencies" | "$defs"
        | "definitions" => Some(Holds::Named),
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => Some(Holds::Listed),
        "items" => Some(Holds::OneOrListed),
        "additionalProperties"
        | "additionalItems"
        | "unevaluatedProperties"
        | "unevaluatedItems"
        | "propertyNames"
        | "contains"
        | "not"
        | "if"
        | "then"
        | "else"
        | "contentSchema" => Some(Holds::One),
        _ => None,
    }
}

pub(crate) fn is_schema(value: &Json) -> bool {
    matches!(value, Json::Object(_) | Json::Bool(_))
}

/// The root and every subschema, unused definitions included, in the order written.
pub(crate) fn all(root: &Json) -> Vec<Node<'_>> {
    let mut nodes = Vec::new();
    let mut pending = vec![Node::root(root)];
    while let Some(node) = pending.pop() {
        pending.extend(node.children().into_iter().rev());
        nodes.push(node);
    }
    nodes
}

/// A member that `schema` requires, or that a branch of it names, and that its own `properties`
/// lack. With `additionalProperties: false`, `schema` would forbid it.
pub(crate) fn unlisted_member<'a>(root: &'a Json, schema: &'a Json) -> Option<&'a str> {
    let target_of = |branch: &Json| root.pointer(branch["$ref"].as_str()?.strip_prefix('#')?);
    let branches = ["allOf", "anyOf", "oneOf"]
        .into_iter()
        .flat_map(|keyword| schema[keyword].items())
        .map(|branch| target_of(branch).unwrap_or(branch));
    std::iter::once(schema)
        .chain(branches)
        .flat_map(named_members)
        .find(|name| schema["properties"].get(name).is_none())
}

fn named_members(schema: &Json) -> impl Iterator<Item = &str> {
    let declared = schema["properties"]
        .members()
        .map(|(name, _)| name.as_str());
    declared.chain(schema["required"].items().iter().filter_map(Json::as_str))
}
