//! Rewrites keywords into forms that Draft-07 and 2020-12 read alike.
//!
//! Draft-07 ignores `"dependentRequired": {"a": ["b"]}`, so it becomes an `if` that requires `a`
//! and a `then` that requires `b`. Once the dialect makes no difference, the `$schema` label goes.

use super::merge::{self, has_any};
use super::rewritten::{Left, Rewritten};
use crate::base::json::{Json, json, pointer};
use crate::schema::walk::{self, Holds};
use crate::schema::{Dialect, vocabulary};
use indexmap::IndexSet;

/// Keywords that apply further schemas to the same value, and so add to what counts as evaluated.
const IN_PLACE: [&str; 7] = [
    "allOf",
    "anyOf",
    "oneOf",
    "if",
    "$ref",
    "dependentSchemas",
    "dependencies",
];

/// Where a subschema stands. Clients ask more of the root.
#[derive(Clone, Copy, PartialEq, Eq)]
enum KeywordStanding {
    Root,
    Inner,
}

struct Translator {
    dialect: Dialect,
    /// Whether some `unevaluatedItems` may depend on which items other keywords evaluate.
    counts_items: bool,
    changes: IndexSet<String>,
}

/// `original` comes from inlining: its references lead only to the root or to its definitions.
pub(super) fn translate(original: Json, dialect: Dialect, changes: IndexSet<String>) -> Rewritten {
    let counts_items = walk::all(&original)
        .iter()
        .any(|node| node.schema.get("unevaluatedItems").is_some());
    let mut translator = Translator {
        dialect,
        counts_items,
        changes: changes.clone(),
    };
    let mut schema = original.clone();
    translator.visit(&mut schema, KeywordStanding::Root);
    let needs_label = !ties_to_dialect(&schema, dialect).is_empty();
    // The new forms need Draft-07 at least, so under an older label they would be misread.
    if needs_label && dialect < Dialect::Draft7 {
        return Rewritten {
            left: what_is_left(&original, dialect),
            schema: original,
            changes,
        };
    }
    if !needs_label && schema.remove("$schema").is_some() {
        translator.note("dropped the dialect label");
    }
    Rewritten {
        left: what_is_left(&schema, dialect),
        schema,
        changes: translator.changes,
    }
}

/// The keywords that still trouble clients.
fn what_is_left(schema: &Json, dialect: Dialect) -> Vec<Left> {
    let mut left = ties_to_dialect(schema, dialect);
    if schema.get("$schema").is_some() {
        let name = dialect.name();
        left.push(Left {
            pointer: "/$schema".to_owned(),
            reason: format!(
                "the label stays, since the schema means something else outside {name}"
            ),
        });
    }
    for keyword in ["anyOf", "oneOf", "allOf"] {
        if schema.get(keyword).is_some() {
            let reason = format!(
                "one flat object would not accept the same values as this `{keyword}` at the root"
            );
            left.push(Left {
                pointer: pointer::join("", keyword),
                reason,
            });
        }
    }
    left
}

/// The keywords that mean something else in another dialect.
fn ties_to_dialect(schema: &Json, dialect: Dialect) -> Vec<Left> {
    let mut ties = Vec::new();
    for node in walk::all(schema) {
        let mut keywords: Vec<&str> = vocabulary::lost_on_draft_7(node.schema).collect();
        keywords.extend(vocabulary::lost_on_2020(node.schema));
        if dialect == Dialect::Draft4 && vocabulary::has_type(node.schema, "integer") {
            keywords.push("type");
        }
        for keyword in keywords {
            ties.push(Left {
                pointer: pointer::join(&node.pointer, keyword),
                reason: why_tied(keyword, node.schema, dialect),
            });
        }
    }
    ties
}

fn why_tied(keyword: &str, schema: &Json, dialect: Dialect) -> String {
    if schema.get("$ref").is_some() {
        return "Draft-07 ignores this keyword beside `$ref`".to_owned();
    }
    match keyword {
        "items" | "prefixItems" => {
            "no form of this tuple means the same in Draft-07 and 2020-12".to_owned()
        }
        "type" => "Draft-04 does not count 1.0 as an integer, and later dialects do".to_owned(),
        "dependencies" if dialect > Dialect::Draft7 => {
            let name = dialect.name();
            format!("validators disagree on whether `dependencies` applies in {name}")
        }
        _ => format!("no form of this `{keyword}` means the same in Draft-07 and 2020-12"),
    }
}

impl Translator {
    fn note(&mut self, change: &str) {
        self.changes.insert(change.to_owned());
    }

    /// Rewrites the subschemas inside this one, then its own keywords.
    fn visit(&mut self, schema: &mut Json, standing: KeywordStanding) {
        let Some(members) = schema.as_object_mut() else {
            return;
        };
        for (keyword, value) in members {
            let parts: Vec<&mut Json> = match (walk::holds(keyword), value) {
                (None, _) => continue,
                (Some(Holds::Named), Json::Object(named)) => named.values_mut().collect(),
                (Some(_), Json::Array(listed)) => listed.iter_mut().collect(),
                (Some(_), one) => vec![one],
            };
            for part in parts {
                if keyword == "properties" && part.as_bool().is_some() {
                    *part = merge::as_object(std::mem::take(part));
                    self.note("wrote boolean property schemas as objects");
                }
                self.visit(part, KeywordStanding::Inner);
            }
        }
        self.all_of(schema, standing);
        self.unevaluated(schema);
        self.tuple(schema);
        self.contains(schema);
        self.exclusive_bounds(schema);
        self.dependencies(schema, standing);
        self.ref_siblings(schema, standing);
        self.omissions(schema, standing);
    }

    /// Clients want none at the root, and one beside `unevaluatedProperties` blocks its rewrite.
    fn all_of(&mut self, schema: &mut Json, standing: KeywordStanding) {
        if standing == KeywordStanding::Inner && schema.get("unevaluatedProperties").is_none() {
            return;
        }
        while schema.get("allOf").is_some()
            && let Some(flat) = merge::without_all_of(schema)
        {
            *schema = flat;
            self.note("merged `allOf` into one object");
        }
    }

    /// Where no other subschema applies to the value, an older keyword means the same. And beside
    /// that older keyword, nothing is left unevaluated.
    fn unevaluated(&mut self, schema: &mut Json) {
        let is_alone = !has_any(schema, &IN_PLACE);
        if is_alone || schema.get("additionalProperties").is_some() {
            self.give_way(schema, "unevaluatedProperties", "additionalProperties");
        }
        let rest_of_items = match schema["items"] {
            Json::Array(_) => "additionalItems",
            _ => "items",
        };
        if (is_alone && schema.get("contains").is_none()) || schema.get(rest_of_items).is_some() {
            self.give_way(schema, "unevaluatedItems", rest_of_items);
        }
    }

    /// Renames `newer` to `older`, or drops it if `older` is there already.
    fn give_way(&mut self, schema: &mut Json, newer: &str, older: &str) {
        let Some(value) = schema.remove(newer) else {
            return;
        };
        if schema.get(older).is_none() {
            schema.set(older, value);
        }
        self.note(&format!("wrote `{newer}` as `{older}`"));
    }

    /// A tuple whose places all take the same schema is a list with a length.
    fn tuple(&mut self, schema: &mut Json) {
        let (places, rest) = match schema.get("prefixItems") {
            Some(_) => ("prefixItems", "items"),
            None => ("items", "additionalItems"),
        };
        let Some(all @ [first, ..]) = schema[places].as_array() else {
            return;
        };
        let length = Json::from(all.len());
        let is_capped = schema["maxItems"]
            .as_number()
            .is_some_and(|most| Some(most) <= length.as_number());
        let is_closed = schema[rest] == Json::Bool(false);
        let places_are_alike = all.iter().all(|place| place == first);
        let rest_is_alike = is_capped || is_closed || schema[rest] == *first;
        if !places_are_alike || !rest_is_alike {
            return;
        }
        let item = merge::as_object(first.clone());
        schema.remove("prefixItems");
        schema.remove("additionalItems");
        schema.set("items", item);
        if is_closed && !is_capped {
            schema.set("maxItems", length);
        }
        self.note("wrote tuples of one type as lists with a length");
    }

    /// Drops the keywords about `contains` that have no effect.
    fn contains(&mut self, schema: &mut Json) {
        let is_unbounded = schema.get("maxContains").is_none();
        let idle: &[&str] = if schema.get("contains").is_none() {
            &["minContains", "maxContains"]
        } else {
            match schema["minContains"].as_i64() {
                Some(0) if is_unbounded && !self.counts_items => &["minContains", "contains"],
                Some(1) => &["minContains"],
                _ => &[],
            }
        };
        for keyword in idle {
            if schema.remove(keyword).is_some() {
                self.note(&format!("dropped `{keyword}` where it has no effect"));
            }
        }
    }

    /// Draft-04 marks a bound as exclusive with a boolean.
    fn exclusive_bounds(&mut self, schema: &mut Json) {
        for (flag, bound) in [
            ("exclusiveMinimum", "minimum"),
            ("exclusiveMaximum", "maximum"),
        ] {
            let Some(is_exclusive) = schema[flag].as_bool() else {
                continue;
            };
            schema.remove(flag);
            if is_exclusive && let Some(limit) = schema.remove(bound) {
                schema.set(flag, limit);
            }
            self.note("wrote exclusive bounds as numbers");
        }
    }

    /// "With this member, more is needed" becomes `if` and `then`.
    fn dependencies(&mut self, schema: &mut Json, standing: KeywordStanding) {
        let keywords: &[&str] = if self.dialect <= Dialect::Draft7 {
            &["dependencies"]
        } else {
            &["dependentRequired", "dependentSchemas"]
        };
        let has_condition = has_any(schema, &["if", "then", "else"]);
        // A second condition needs an `allOf`, which at the root troubles more clients than this.
        if standing == KeywordStanding::Root && has_condition {
            return;
        }
        let mut rules = Vec::new();
        for keyword in keywords {
            let Some(dependencies) = schema.remove(keyword) else {
                continue;
            };
            self.note(&format!("wrote `{keyword}` with `if` and `then`"));
            for (name, needs) in dependencies.members() {
                rules.push(dependency_as_condition(name, needs));
            }
        }
        let condition = match rules.len() {
            0 => return,
            1 => rules.remove(0),
            _ => json!({"if": {"type": "object"}, "then": {"allOf": rules}}),
        };
        if has_condition {
            merge::add_to_all_of(schema, condition);
        } else {
            for (keyword, value) in condition.members() {
                schema.set(keyword, value);
            }
        }
    }

    fn ref_siblings(&mut self, schema: &mut Json, standing: KeywordStanding) {
        if standing == KeywordStanding::Inner
            && schema.get("$ref").is_some()
            && vocabulary::lost_on_draft_7(schema).next().is_some()
            && let Some(address) = schema.remove("$ref")
        {
            merge::add_to_all_of(schema, json!({"$ref": address}));
            self.note("moved `$ref` into `allOf`, so that Draft-07 reads the keywords beside it");
        }
    }

    /// Adds keywords that say nothing, and that clients demand all the same.
    fn omissions(&mut self, schema: &mut Json, standing: KeywordStanding) {
        if vocabulary::has_type(schema, "array")
            && !self.counts_items
            && !has_any(schema, &["items", "$ref"])
        {
            schema.set("items", Json::object());
            self.note("gave arrays the `items` that they left out");
        }
        if standing == KeywordStanding::Root
            && schema["type"].as_str() == Some("object")
            && !has_any(schema, &["properties", "$ref", "anyOf", "oneOf", "allOf"])
        {
            schema.set("properties", Json::object());
            self.note("added the empty `properties` that the root left out");
        }
    }
}

/// `needs` is a schema, or a list of the names of other members.
fn dependency_as_condition(name: &str, needs: &Json) -> Json {
    let then = match needs {
        Json::Array(_) => json!({"required": needs}),
        _ => needs.clone(),
    };
    json!({"if": {"type": "object", "required": [name]}, "then": then})
}
