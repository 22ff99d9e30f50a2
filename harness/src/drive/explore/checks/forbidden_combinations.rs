//! Arguments that are each valid, but that a rule across parameters forbids together.

use super::forbidden_arguments::{ArgumentFlaw, ForbiddenCall, ValidArguments};
use crate::base::json::{Json, pointer};
use crate::base::text;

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
const MOST_COMBINATIONS: usize = 3;
/// The number of pairs grows quickly.
const MOST_OPTIONAL: usize = 12;

impl ValidArguments<'_> {
    pub fn has_rules_across_parameters(&self) -> bool {
        let schema = &self.operation.definition.listed["inputSchema"];
        let mut parts = std::iter::once(schema).chain(schema["allOf"].items());
        parts.any(|part| RULES.iter().any(|rule| part.get(rule).is_some()))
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
