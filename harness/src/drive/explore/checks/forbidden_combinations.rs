//! Arguments that are each valid, but that a rule across parameters forbids together.

use super::forbidden_arguments::{ArgumentFlaw, ForbiddenCall, ValidArguments};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::schema::walk;

const RULES: [&str; 8] = [
    "anyOf",
    "oneOf",
    "not",
    "if",
    "dependentSchemas",
    "minProperties",
    "maxProperties",
    "dependencies",
];
/// No forbidden call aims at these, where they stand below the top of the schema.
const INNER_RULES: [&str; 9] = [
    "not",
    "if",
    "contains",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "patternProperties",
    "minProperties",
    "maxProperties",
];
const MOST_COMBINATIONS: usize = 3;
/// The number of pairs grows quickly.
const MOST_OPTIONAL: usize = 12;

impl ValidArguments<'_> {
    pub fn has_rules_across_parameters(&self) -> bool {
        let schema = &self.operation.definition.listed["inputSchema"];
        let mut parts = std::iter::once(schema).chain(schema["allOf"].items());
        parts.any(|part| RULES.iter().any(|rule| part.get(rule).is_some()))
    }

    pub fn has_untried_inner_rule(&self) -> bool {
        let root = &self.operation.definition.listed["inputSchema"];
        let nodes = walk::all(root);
        let mut inner = nodes.iter().filter(|node| {
            node.pointer.contains("/properties/")
                || node.pointer.starts_with("/$defs/")
                || node.pointer.starts_with("/definitions/")
        });
        inner.any(|node| is_inner_rule(node.schema))
    }

    /// The required arguments with none of the others, with one, with two, and with all.
    pub fn forbidden_combinations(&self) -> Vec<ForbiddenCall> {
        if !self.has_rules_across_parameters() {
            return Vec::new();
        }
        let optional = self.optional_names();
        let mut choices = vec![Vec::new()];
        choices.extend(optional.iter().map(|one| vec![*one]));
        for (index, one) in optional.iter().enumerate() {
            choices.extend(optional[index + 1..].iter().map(|other| vec![*one, *other]));
        }
        choices.extend((optional.len() > 2).then(|| optional.clone()));
        let calls = choices
            .iter()
            .filter_map(|chosen| self.forbidden_with(chosen, &optional));
        calls.take(MOST_COMBINATIONS).collect()
    }

    /// The parameters that may come and go. A server may fill in one that has a default.
    fn optional_names(&self) -> Vec<&str> {
        let required = self.operation.definition.listed["inputSchema"]["required"].items();
        let names = self.full.members().map(|(name, _)| name.as_str());
        let optional = names.filter(|name| {
            let at = pointer::join("", name);
            !required.contains(&Json::from(*name))
                && self.may_change(&at)
                && !(self.minimal.get(name).is_some() && self.declared(&at).has_default)
        });
        optional.take(MOST_OPTIONAL).collect()
    }

    fn forbidden_with(&self, chosen: &[&str], optional: &[&str]) -> Option<ForbiddenCall> {
        let mut arguments = self.minimal.clone();
        for name in optional {
            if chosen.contains(name) {
                arguments.set(*name, &self.full[*name]);
            } else {
                arguments.remove(name);
            }
        }
        if !self.forbids(&arguments) {
            return None;
        }
        let quoted = |names: &[&str]| {
            text::list(names.iter().map(|name| format!("`{name}`")), MOST_OPTIONAL)
        };
        let description = match chosen {
            [] => format!("with none of {}", quoted(optional)),
            _ => format!("with {} as its only optional arguments", quoted(chosen)),
        };
        Some(ForbiddenCall {
            arguments,
            flaw: ArgumentFlaw::ForbiddenCombination,
            spoiling: None,
            argument: (*chosen.first().or(optional.first())?).to_owned(),
            description,
        })
    }
}

fn is_inner_rule(schema: &Json) -> bool {
    // Zod says of every map that its keys are strings.
    let limits_keys = schema["propertyNames"]
        .members()
        .any(|(keyword, _)| keyword != "type");
    let mut branches = schema["anyOf"]
        .items()
        .iter()
        .chain(schema["oneOf"].items());
    let needs_one_of_some = schema.get("properties").is_some()
        && branches.any(|branch| branch.get("required").is_some());
    limits_keys
        || needs_one_of_some
        || INNER_RULES.iter().any(|rule| {
            schema
                .get(rule)
                .is_some_and(|value| *value != Json::object())
        })
}
