//! What a TypeScript declaration leaves out of a schema.
//!
//! No schema can be had back from a declaration, so `diff` is of no use. Each thing that the schema
//! says is looked for in the text.

use crate::base::json::{Json, json, pointer};
use crate::base::text;
use crate::model::observed::Deviation;
use crate::schema::Dialect;
use crate::schema::refs::Graph;

/// What TypeScript has no type for, with the kind that `diff` gives to its change.
const CONSTRAINTS: [(&str, &str); 29] = [
    ("minimum", "bound-changed"),
    ("maximum", "bound-changed"),
    ("exclusiveMinimum", "bound-changed"),
    ("exclusiveMaximum", "bound-changed"),
    ("minLength", "bound-changed"),
    ("maxLength", "bound-changed"),
    ("minItems", "bound-changed"),
    ("maxItems", "bound-changed"),
    ("multipleOf", "constraint-changed"),
    ("uniqueItems", "constraint-changed"),
    ("minProperties", "bound-changed"),
    ("maxProperties", "bound-changed"),
    ("contains", "constraint-changed"),
    ("patternProperties", "constraint-changed"),
    ("prefixItems", "constraint-changed"),
    ("propertyNames", "constraint-changed"),
    ("dependencies", "condition-changed"),
    ("dependentRequired", "condition-changed"),
    ("if", "condition-changed"),
    ("not", "condition-changed"),
    ("contentEncoding", "annotation-changed"),
    ("contentMediaType", "annotation-changed"),
    ("deprecated", "annotation-changed"),
    ("readOnly", "annotation-changed"),
    ("writeOnly", "annotation-changed"),
    ("examples", "examples-changed"),
    ("pattern", "pattern-changed"),
    ("format", "format-changed"),
    ("default", "default-changed"),
];
const MOST_NAMES: usize = 5;

pub(super) fn losses(schema: &Json, declaration: &str) -> Vec<Deviation> {
    let declaration = Declaration::new(declaration);
    let mut losses = Vec::new();
    // A definition that nothing refers to is no loss.
    let graph = Graph::new(schema, Dialect::of(schema).unwrap_or(Dialect::Draft7));
    for node in graph.reachable_nodes() {
        let at = format!("/inputSchema{}", node.pointer);
        let missing = declaration.missing_members(node.schema);
        if !missing.is_empty() {
            let names = text::list(missing.iter().map(|name| format!("`{name}`")), MOST_NAMES);
            let message = format!("the declaration does not name {names}");
            losses.push(Deviation::new("parameter-removed", message).at(&at));
        }
        losses.extend(declaration.untyped_members(node.schema, &at));
        losses.extend(declaration.lost_keywords(node.schema, &at));
    }
    losses
}

struct Declaration {
    /// Without the marks of comments, on one line.
    text: String,
    /// Without comments.
    code: String,
}

impl Declaration {
    fn new(declaration: &str) -> Self {
        let lines = declaration.lines().map(str::trim_start);
        let code: Vec<&str> = lines.filter(|line| !line.starts_with("//")).collect();
        Self {
            text: without_comment_marks(declaration),
            code: code.join(" "),
        }
    }

    /// What follows each mention of a member, as ` string; }` follows `name?:`.
    fn types_of<'a>(&'a self, name: &str) -> Vec<&'a str> {
        let mut types = Vec::new();
        for spelling in [name.to_owned(), Json::from(name).compact()] {
            for (start, _) in self.code.match_indices(&spelling) {
                let is_whole = self.code[..start].ends_with([' ', '{']);
                let rest = self.code[start + spelling.len()..].trim_start_matches('?');
                if is_whole && let Some(declared) = rest.strip_prefix(':') {
                    types.push(declared.trim_start());
                }
            }
        }
        types
    }

    fn missing_members<'a>(&self, schema: &'a Json) -> Vec<&'a String> {
        let names = schema["properties"].members().map(|(name, _)| name);
        names
            .filter(|name| self.types_of(name).is_empty())
            .collect()
    }

    fn untyped_members(&self, schema: &Json, at: &str) -> Vec<Deviation> {
        let mut losses = Vec::new();
        for (name, member) in schema["properties"].members() {
            let types = self.types_of(name);
            // A recursive type is spelt out a few times, and then given up.
            let is_reference = member.get("$ref").is_some();
            let mut mentions = types.iter();
            let given_up =
                mentions.find(|declared| is_reference && declared.starts_with("unknown"));
            let is_always_wrong = types
                .iter()
                .all(|declared| !can_stand_for(declared, member));
            if let Some(first) = given_up.or(types.first().filter(|_| is_always_wrong)) {
                let shown = first.split([';', ',']).next().unwrap_or_default();
                let message = format!("`{name}` is declared as `{}`", text::clip(shown, 60));
                let at = pointer::join(&format!("{at}/properties"), name);
                losses.push(Deviation::new("type-changed", message).at(at));
            }
        }
        losses
    }

    fn lost_keywords(&self, schema: &Json, at: &str) -> Vec<Deviation> {
        let mut lost = Vec::new();
        for (keyword, kind) in CONSTRAINTS {
            if schema
                .get(keyword)
                .is_some_and(|value| !says_nothing(keyword, value) && !self.states(keyword, value))
            {
                lost.push((keyword, kind));
            }
        }
        let has_choice = |choice: &Json| self.code.contains(&choice.compact());
        if !schema["enum"].items().iter().all(has_choice) {
            lost.push(("enum", "enum-changed"));
        }
        if let Some(description) = schema["description"].as_str()
            && at != "/inputSchema"
            && !self.text.contains(&without_comment_marks(description))
        {
            lost.push(("description", "description-changed"));
        }
        let losses = lost.into_iter().map(|(keyword, kind)| {
            let message = format!("the declaration leaves out `{keyword}`");
            Deviation::new(kind, message).at(pointer::join(at, keyword))
        });
        losses.collect()
    }

    /// Whether a comment says something like `minimum: 1`.
    fn states(&self, keyword: &str, value: &Json) -> bool {
        let plain = value
            .as_str()
            .map_or_else(|| value.compact(), str::to_owned);
        self.text.match_indices(keyword).any(|(start, _)| {
            let rest = &self.text[start + keyword.len()..];
            rest.trim_start_matches([' ', ':', '=', '"'])
                .starts_with(&plain)
        })
    }
}

fn without_comment_marks(text: &str) -> String {
    text::on_one_line(&text.replace("//", " "))
}

/// False where a declared type plainly says something else than the schema does.
fn can_stand_for(declared: &str, schema: &Json) -> bool {
    let takes_anything = schema.as_bool() == Some(true) || schema.size() == 1;
    let has_shape = ["type", "$ref", "enum", "anyOf", "oneOf", "properties"]
        .iter()
        .any(|keyword| schema.get(keyword).is_some());
    if declared.starts_with("unknown") {
        return !has_shape;
    }
    if declared.starts_with("string;") {
        return !takes_anything && schema["type"].as_str().is_none_or(|name| name == "string");
    }
    let Some(array) = array_form(schema) else {
        return true;
    };
    let items = &array["items"];
    if declared.starts_with("Array<string>") {
        return items.as_object().is_some() && can_stand_for("string;", items);
    }
    !declared.starts_with("Array<unknown>") || can_stand_for("unknown", items)
}

/// The schema itself, or the one choice in it that is an array.
fn array_form(schema: &Json) -> Option<&Json> {
    let array = Json::from("array");
    let forms = std::iter::once(schema).chain(schema["anyOf"].items());
    let mut arrays =
        forms.filter(|form| form["type"] == array || form["type"].items().contains(&array));
    let first = arrays.next()?;
    arrays.next().is_none().then_some(first)
}

/// Whether every value keeps to it.
fn says_nothing(keyword: &str, value: &Json) -> bool {
    match keyword {
        "minLength" | "minItems" | "minProperties" => value.as_i64() == Some(0),
        "uniqueItems" | "deprecated" | "readOnly" | "writeOnly" => value.as_bool() == Some(false),
        "propertyNames" => *value == json!({"type": "string"}),
        _ => false,
    }
}
