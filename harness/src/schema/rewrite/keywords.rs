//! Rewrites keywords into forms that Draft-07 and 2020-12 read alike, and drops the label once all do.

use super::{Left, Rewritten, merge};
use crate::base::json::{Json, json, pointer};
use crate::schema::walk;
use crate::schema::walk::Holds;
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

struct Translator {
    dialect: Dialect,
    /// Whether some `unevaluatedItems` may depend on which items other keywords evaluate.
    counts_items: bool,
    changes: IndexSet<String>,
}

/// `schema` comes from inlining: its references lead only to the root or to the root's definitions.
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
    translator.visit(&mut schema, true);
    let left = dialect_bound(&schema, dialect);
    if left.is_empty() && schema.remove("$schema").is_some() {
        translator.note("dropped the dialect label");
    }
    // The new forms need Draft-07 at least, so under an older label that has to stay they would mislead.
    let (schema, changes) = match !left.is_empty() && dialect < Dialect::Draft7 {
        true => (original, changes),
        false => (schema, translator.changes),
    };
    let mut done = Rewritten {
        left: dialect_bound(&schema, dialect),
        schema,
        changes,
    };
    if done.schema.get("$schema").is_some() {
        let reason = format!(
            "the label stays, since the schema means something else outside {}",
            dialect.name()
        );
        done.left.push(Left {
            pointer: "/$schema".to_owned(),
            reason,
        });
    }
    let unions = ["anyOf", "oneOf", "allOf"]
        .into_iter()
        .filter(|keyword| done.schema.get(keyword).is_some());
    done.left.extend(unions.map(|keyword| Left {
        pointer: pointer::join("", keyword),
        reason: format!(
            "one flat object would not accept the same values as this `{keyword}` at the root"
        ),
    }));
    done
}

/// What ties the schema to its dialect.
fn dialect_bound(schema: &Json, dialect: Dialect) -> Vec<Left> {
    let mut left = Vec::new();
    for node in walk::all(schema) {
        let old_integer =
            dialect == Dialect::Draft4 && vocabulary::has_type(node.schema, "integer");
        let keywords =
            vocabulary::lost_on_draft_7(node.schema).chain(vocabulary::lost_on_2020(node.schema));
        for keyword in keywords.chain(old_integer.then_some("type")) {
            let reason = match keyword {
                _ if node.schema.get("$ref").is_some() => {
                    "Draft-07 ignores this keyword beside `$ref`".to_owned()
                }
                "items" | "prefixItems" => {
                    "no form of this tuple means the same in Draft-07 and 2020-12".to_owned()
                }
                "type" => {
                    "Draft-04 does not count 1.0 as an integer, and later dialects do".to_owned()
                }
                "dependencies" if dialect > Dialect::Draft7 => {
                    format!(
                        "validators disagree on whether `dependencies` applies in {}",
                        dialect.name()
                    )
                }
                _ => format!("no form of this `{keyword}` means the same in Draft-07 and 2020-12"),
            };
            left.push(Left {
                pointer: pointer::join(&node.pointer, keyword),
                reason,
            });
        }
    }
    left
}

impl Translator {
    fn note(&mut self, change: &str) {
        self.changes.insert(change.to_owned());
    }

    fn visit(&mut self, schema: &mut Json, is_root: bool) {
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
                self.visit(part, false);
            }
        }
        self.all_of(schema, is_root);
        self.unevaluated(schema);
        self.tuple(schema);
        self.contains(schema);
        self.exclusive_bounds(schema);
        self.dependencies(schema, is_root);
        self.ref_siblings(schema, is_root);
        self.omissions(schema, is_root);
    }

    fn all_of(&mut self, schema: &mut Json, is_root: bool) {
        let is_in_the_way = is_root || schema.get("unevaluatedProperties").is_some();
        while is_in_the_way
            && schema.get("allOf").is_some()
            && let Some(flat) = merge::without_all_of(schema)
        {
            *schema = flat;
            self.note("merged `allOf` into one object");
        }
    }

    fn unevaluated(&mut self, schema: &mut Json) {
        let is_alone = IN_PLACE.iter().all(|keyword| schema.get(keyword).is_none());
        let rest_of_items = if schema["items"].as_array().is_some() {
            "additionalItems"
        } else {
            "items"
        };
        let pairs = [
            ("unevaluatedProperties", "additionalProperties", is_alone),
            (
                "unevaluatedItems",
                rest_of_items,
                is_alone && schema.get("contains").is_none(),
            ),
        ];
        for (newer, older, is_same) in pairs {
            // Beside the older keyword, nothing is left unevaluated.
            let is_idle = schema.get(older).is_some();
            if (is_idle || is_same)
                && let Some(rest) = schema.remove(newer)
            {
                if !is_idle {
                    schema.set(older, rest);
                }
                self.note(&format!("wrote `{newer}` as `{older}`"));
            }
        }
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
        if all.iter().any(|place| place != first)
            || !(is_capped || is_closed || schema[rest] == *first)
        {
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

    fn contains(&mut self, schema: &mut Json) {
        let is_unbounded = schema.get("maxContains").is_none();
        let idle: &[&str] = match schema["minContains"].as_i64() {
            _ if schema.get("contains").is_none() => &["minContains", "maxContains"],
            Some(0) if is_unbounded && !self.counts_items => &["minContains", "contains"],
            Some(1) => &["minContains"],
            _ => &[],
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

    fn dependencies(&mut self, schema: &mut Json, is_root: bool) {
        let keywords: &[&str] = match self.dialect <= Dialect::Draft7 {
            true => &["dependencies"],
            false => &["dependentRequired", "dependentSchemas"],
        };
        let has_condition = ["if", "then", "else"]
            .iter()
            .any(|keyword| schema.get(keyword).is_some());
        // An `allOf` at the root would cost more than the keyword does.
        if is_root && has_condition {
            return;
        }
        let mut rules = Vec::new();
        for keyword in keywords {
            let Some(dependencies) = schema.remove(keyword) else {
                continue;
            };
            self.note(&format!("wrote `{keyword}` with `if` and `then`"));
            rules.extend(dependencies.members().map(|(name, needs)| {
                let then = if needs.as_array().is_some() {
                    json!({"required": needs})
                } else {
                    needs.clone()
                };
                json!({"if": {"type": "object", "required": [name]}, "then": then})
            }));
        }
        let condition = match rules.len() {
            0 => return,
            1 => rules.remove(0),
            _ => json!({"if": {"type": "object"}, "then": {"allOf": rules}}),
        };
        match has_condition {
            true => merge::add_to_all_of(schema, condition),
            false => condition
                .members()
                .for_each(|(keyword, value)| schema.set(keyword, value)),
        }
    }

    fn ref_siblings(&mut self, schema: &mut Json, is_root: bool) {
        if !is_root
            && schema.get("$ref").is_some()
            && vocabulary::lost_on_draft_7(schema).next().is_some()
            && let Some(address) = schema.remove("$ref")
        {
            merge::add_to_all_of(schema, json!({"$ref": address}));
            self.note("moved `$ref` into `allOf`, so that Draft-07 reads the keywords beside it");
        }
    }

    /// Keywords that say nothing, and that clients demand all the same.
    fn omissions(&mut self, schema: &mut Json, is_root: bool) {
        let lacks = |schema: &Json, keywords: &[&str]| {
            keywords.iter().all(|keyword| schema.get(keyword).is_none())
        };
        if vocabulary::has_type(schema, "array")
            && !self.counts_items
            && lacks(schema, &["items", "$ref"])
        {
            schema.set("items", Json::object());
            self.note("gave arrays the `items` that they left out");
        }
        if is_root
            && schema["type"].as_str() == Some("object")
            && lacks(schema, &["properties", "$ref", "anyOf", "oneOf", "allOf"])
        {
            schema.set("properties", Json::object());
            self.note("added the empty `properties` that the root left out");
        }
    }
}
