//! The parts of a user's schema that tested nothing in the values that it was given.
//!
//! `{required: [id]}` passes on the text `{"name": "a"}`, since `required` tests only objects.
//! `{properties: {emial: ...}}` passes on any object that has no `emial`.

use super::dialect::Dialect;
use super::refs::{Graph, RefTarget};
use super::vocabulary::ValueType;
use crate::base::files::Doubt;
use crate::base::json::{Json, pointer};
use crate::base::text;
use std::collections::{BTreeMap, HashSet};

/// How many pairs of a subschema and a value are looked at for one value.
const MOST_VISITS: usize = 10_000;

/// The levels that are easy to forget, in a result, a tool and a schema.
const WRAPPERS: [&str; 4] = [
    "structuredContent",
    "inputSchema",
    "annotations",
    "properties",
];

/// What is known of each keyword and property so far, by its pointer into the schema.
#[derive(Default)]
pub(crate) struct Reach {
    /// Those that have tested some value.
    applied: HashSet<String>,
    /// Those that have passed over some value.
    missed: BTreeMap<String, Doubt>,
}

/// A subschema, and a value to which it applies.
struct Visit<'v> {
    node: usize,
    value: &'v Json,
    /// Whether the value's type is tested already, or may be any without surprise.
    is_typed: bool,
    /// Whether the value is meant to fail the subschema.
    is_negated: bool,
}

/// A schema that is ready to be followed through values.
pub(crate) struct Follower<'a>(Graph<'a>);

impl<'a> Follower<'a> {
    pub fn new(schema: &'a Json) -> Self {
        let dialect = Dialect::of(schema).unwrap_or(Dialect::Draft2020);
        Self(Graph::new(schema, dialect))
    }

    fn child(&self, node: usize, path: &str) -> Option<usize> {
        let parent = &self.0.nodes[node].pointer;
        self.0.index_of(&format!("{parent}{path}"))
    }

    /// The subschemas that test the same value as `node` does.
    fn alongside(&self, node: usize) -> Vec<usize> {
        let schema = self.0.nodes[node].schema;
        let mut found = Vec::from_iter(self.child(node, "/if"));
        for keyword in ["allOf", "anyOf", "oneOf"] {
            for index in 0..schema[keyword].items().len() {
                found.extend(self.child(node, &format!("/{keyword}/{index}")));
            }
        }
        for reference in &self.0.references {
            if let RefTarget::Local(target) = reference.target
                && reference.from == node
            {
                found.push(target);
            }
        }
        found
    }

    fn names_types(&self, node: usize) -> bool {
        let schema = self.0.nodes[node].schema;
        ["type", "enum", "const"]
            .iter()
            .any(|keyword| schema.get(keyword).is_some())
    }

    /// Whether it, or a subschema beside it, speaks of the value's type.
    /// A branch of a choice does so only if it takes that type.
    fn tests_type(&self, node: usize, alongside: &[usize], value: &Json) -> bool {
        let schema = |node: usize| self.0.nodes[node].schema;
        let has_choice = schema(node).get("anyOf").or(schema(node).get("oneOf"));
        let is_for_others = |branch: usize| {
            let names = schema(branch)["type"].as_str();
            has_choice.is_some() && names.is_some_and(|name| !is_of_type(value, name))
        };
        self.names_types(node)
            || alongside
                .iter()
                .any(|&branch| self.names_types(branch) && !is_for_others(branch))
    }

    /// The subschemas for the members and items of a value.
    fn inside<'v>(&self, visit: &Visit<'v>) -> Vec<Visit<'v>> {
        let Visit { node, value, .. } = *visit;
        let mut pairs = Vec::new();
        for (key, member) in value.members().take(MOST_VISITS) {
            let own = self.child(node, &pointer::join("/properties", key));
            let child = own.or_else(|| self.child(node, "/additionalProperties"));
            pairs.push((child, member));
        }
        for (index, item) in value.items().iter().take(MOST_VISITS).enumerate() {
            let own = self.child(node, &pointer::join("/prefixItems", index));
            pairs.push((own.or_else(|| self.child(node, "/items")), item));
            pairs.push((self.child(node, "/contains"), item));
        }
        let visits = pairs.into_iter().filter_map(|(child, value)| {
            Some(Visit {
                node: child?,
                value,
                // Null stands for a value that is left out.
                is_typed: value.is_null(),
                is_negated: visit.is_negated,
            })
        });
        visits.collect()
    }
}

impl Reach {
    /// The doubts that one value leaves.
    pub fn doubts_on(schema: &Json, value: &Json) -> Vec<Doubt> {
        let mut reach = Self::default();
        reach.see(&Follower::new(schema), value);
        reach.doubts()
    }

    /// As [`Self::doubts_on`], for a schema that the value is meant to fail.
    pub fn doubts_under_not(schema: &Json, value: &Json) -> Vec<Doubt> {
        let mut reach = Self::default();
        reach.follow(&Follower::new(schema), value, true);
        reach.doubts()
    }

    pub fn see(&mut self, schema: &Follower<'_>, value: &Json) {
        self.follow(schema, value, false);
    }

    fn follow(&mut self, schema: &Follower<'_>, value: &Json, is_negated: bool) {
        let mut pending = vec![Visit {
            node: 0,
            value,
            is_typed: false,
            is_negated,
        }];
        for _ in 0..MOST_VISITS {
            let Some(mut visit) = pending.pop() else {
                return;
            };
            let alongside = schema.alongside(visit.node);
            visit.is_typed |= schema.tests_type(visit.node, &alongside, visit.value);
            if visit.is_negated {
                self.note_required(schema, &visit);
                self.note_constants(schema, &visit);
            } else {
                if schema.0.nodes[visit.node].keyword == "if" {
                    self.note_required(schema, &visit);
                }
                self.note_keywords(schema, &visit);
                self.note_properties(schema, &visit);
            }
            pending.extend(schema.child(visit.node, "/not").map(|node| Visit {
                node,
                is_negated: !visit.is_negated,
                ..visit
            }));
            pending.extend(alongside.into_iter().map(|node| Visit { node, ..visit }));
            pending.extend(schema.inside(&visit));
            pending.truncate(MOST_VISITS);
        }
    }

    fn note_keywords(&mut self, schema: &Follower<'_>, visit: &Visit<'_>) {
        let node = &schema.0.nodes[visit.node];
        for (keyword, _) in node.schema.members() {
            let Some(tested) = ValueType::tested_by(keyword) else {
                continue;
            };
            let at = pointer::join(&node.pointer, keyword);
            if tested.is_type_of(visit.value) {
                self.applied.insert(at);
            } else if !visit.is_typed {
                let doubt = || wrong_type(keyword, tested, visit.value);
                self.missed.entry(at).or_insert_with(doubt);
            }
        }
    }

    fn note_properties(&mut self, schema: &Follower<'_>, visit: &Visit<'_>) {
        let node = &schema.0.nodes[visit.node];
        let named = &node.schema["properties"];
        for (name, _) in named.members() {
            let at = pointer::join(&pointer::join(&node.pointer, "properties"), name);
            if visit.value.get(name).is_some() {
                self.applied.insert(at);
                continue;
            }
            let keys = visit.value.members().map(|(key, _)| key.as_str());
            let unnamed = keys.filter(|key| named.get(key).is_none());
            if let Some(meant) = text::meant_key(name, unnamed) {
                let doubt = Doubt::slip(
                    format!("no value has `{name}`, so its entry in `properties` tests nothing"),
                    meant,
                );
                self.missed.entry(at).or_insert(doubt);
            } else if let Some(doubt) = misplaced(name, node.schema, visit.value) {
                self.missed.entry(at).or_insert(doubt);
            }
        }
    }

    /// Every value lacks a misspelt name.
    fn note_required(&mut self, schema: &Follower<'_>, visit: &Visit<'_>) {
        let node = &schema.0.nodes[visit.node];
        for (index, name) in node.schema["required"].items().iter().enumerate() {
            let name = name.as_str().unwrap_or_default();
            let at = pointer::join(&pointer::join(&node.pointer, "required"), index);
            let keys = visit.value.members().map(|(key, _)| key.as_str());
            if visit.value.get(name).is_some() {
                self.applied.insert(at);
            } else if let Some(meant) = text::meant_key(name, keys) {
                let doubt = Doubt::slip(
                    format!("there is no `{name}`, so no value meets this `required`"),
                    meant,
                );
                self.missed.entry(at).or_insert(doubt);
            }
        }
    }

    /// No object or array equals a name.
    fn note_constants(&mut self, schema: &Follower<'_>, visit: &Visit<'_>) {
        let node = &schema.0.nodes[visit.node];
        let is_container = |value: &Json| matches!(value, Json::Object(_) | Json::Array(_));
        let constants = [
            ("const", node.schema.get("const")),
            ("enum", node.schema["enum"].items().first()),
        ];
        for (keyword, constant) in constants {
            let Some(constant) = constant.filter(|one| !is_container(one) && !one.is_null()) else {
                continue;
            };
            let at = pointer::join(&node.pointer, keyword);
            if is_container(visit.value) {
                let (unwanted, found) = (constant.kind(), visit.value.kind());
                let problem =
                    format!("`not` holds only because it compares {unwanted} with {found}");
                let fix = "reach further in, with `items`, `contains` or `properties`";
                self.missed.entry(at).or_insert(Doubt::new(problem, fix));
            } else {
                self.applied.insert(at);
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.applied.extend(other.applied);
        for (at, doubt) in other.missed {
            self.missed.entry(at).or_insert(doubt);
        }
    }

    /// Their pointers lead into the schema.
    pub fn doubts(self) -> Vec<Doubt> {
        let missed = self.missed.into_iter();
        missed
            .filter(|(at, _)| !self.applied.contains(at))
            .map(|(at, doubt)| doubt.under(&at))
            .collect()
    }
}

/// For a `name` under the `properties` of `schema` that `value` lacks.
fn misplaced(name: &str, schema: &Json, value: &Json) -> Option<Doubt> {
    let named = &schema["properties"];
    value.as_object()?;
    // The value may be a schema itself, in which this is an ordinary key.
    if name == "additionalProperties"
        && named[name].as_bool().is_some()
        && named.members().count() > 1
        && value.get("properties").or(value.get("type")).is_none()
    {
        let problem = "`additionalProperties` stands among the names of `properties`";
        return Some(Doubt::new(problem, "move it one level out"));
    }
    // An optional name may be absent here, and be a key of something else further in.
    let fits_here = named.members().any(|(other, _)| value.get(other).is_some());
    let is_refused = named[name].as_bool() == Some(false);
    if fits_here || is_refused || schema.get("required").is_some() {
        return None;
    }
    let holder = WRAPPERS
        .into_iter()
        .find(|wrapper| value[*wrapper].get(name).is_some())?;
    Some(Doubt::new(
        format!("`{name}` is one level further in, so its entry in `properties` tests nothing"),
        format!("reach into `{holder}` first"),
    ))
}

fn is_of_type(value: &Json, name: &str) -> bool {
    match value {
        Json::Null => name == "null",
        Json::Bool(_) => name == "boolean",
        Json::Number(_) => matches!(name, "number" | "integer"),
        Json::String(_) => name == "string",
        Json::Array(_) => name == "array",
        Json::Object(_) => name == "object",
    }
}

fn wrong_type(keyword: &str, tested: ValueType, value: &Json) -> Doubt {
    let found = value.kind();
    let is_for_structure = matches!(tested, ValueType::Object | ValueType::Array);
    let fix = if is_for_structure && value.as_str().is_some() {
        "text is never read as JSON, so test `structuredContent`, or the text with `pattern`"
    } else {
        "use a keyword for that type, or add `type` to refuse it"
    };
    let problem = format!("`{keyword}` tests only {tested}, and the value is {found}");
    Doubt::new(problem, fix)
}
