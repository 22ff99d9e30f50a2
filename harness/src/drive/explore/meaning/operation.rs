//! One way to ask the server for something: a form of a tool's arguments, a resource or a prompt.

use super::arguments;
use super::hints::{HINTS, Statement};
use super::parameter::{Meaning, Parameter};
use super::purpose::Purpose;
use super::role::Role;
use super::words;
use crate::base::json::{Json, json};
use crate::base::uri::ENCODED_IN_URI;
use crate::case::template::as_text;
use crate::schema::Validator;
use percent_encoding::{AsciiSet, utf8_percent_encode};
use std::rc::Rc;

const ENCODED_IN_A_PATH: &AsciiSet = &ENCODED_IN_URI.remove(b'/');

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Tool,
    /// Its name is a URI or a URI template.
    Resource,
    Prompt,
}

/// What the forms of one tool share.
pub struct Definition {
    pub feature: Feature,
    pub name: String,
    /// As the server lists it.
    pub listed: Json,
    /// Its name and description, in lower case.
    pub about: String,
    /// Checks formats too, where it can.
    pub validator: Validator,
    /// Ignores formats.
    pub lax: Validator,
    pub claims_read_only: bool,
    pub claims_idempotent: bool,
    pub keeps_history: bool,
    /// The user named it, and did not merely allow it through a pattern.
    pub is_named: bool,
    /// From `[arguments]`.
    pub given: Json,
}

pub struct Operation {
    /// Its position among all operations.
    pub number: usize,
    pub definition: Rc<Definition>,
    pub purpose: Purpose,
    /// Only then may it get what this run did not make.
    pub is_read_only: bool,
    /// Valid arguments with nothing optional. Unlike minimal ones, their lists have an item.
    pub lean: Json,
    /// Valid arguments with every parameter.
    pub full: Json,
    pub parameters: Vec<Parameter>,
    /// It has the parameters of an earlier form, with another branch of a union in one. Only its
    /// declared values are tried.
    pub is_variant: bool,
    /// In a tool that does one of several things, the value that picks this one.
    pub action: Option<String>,
    /// What its SQL parameter gets.
    pub statement: Option<&'static Statement>,
}

impl Operation {
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    pub fn role(&self) -> Role {
        self.purpose.role
    }

    pub fn is_tool(&self) -> bool {
        self.definition.feature == Feature::Tool
    }

    /// The noun for the things that it makes or works on.
    pub fn noun(&self) -> &str {
        self.purpose.subject.last().map_or("", String::as_str)
    }

    pub fn parameter(&self, meaning: Meaning) -> Option<usize> {
        self.parameters
            .iter()
            .position(|parameter| parameter.meaning == meaning)
    }

    pub fn is_valid(&self, arguments: &Json) -> bool {
        self.definition.lax.is_valid(arguments) == Ok(true)
    }

    pub fn takes(&self, parameter: &Parameter, value: &Json) -> bool {
        arguments::accepts(&self.definition.validator, &self.full, &parameter.at, value)
    }

    /// Whether it shows what is gone or counts calls, so that it changes with every call.
    pub fn keeps_history(&self) -> bool {
        self.definition.keeps_history
    }

    /// In a tool with several actions, a parameter may be meant for the others.
    pub fn surely_uses(&self, parameter: &Parameter) -> bool {
        let speaks_of = |action: &String| {
            words::has_word(&parameter.says, action) || parameter.says.contains("filter")
        };
        self.action.as_ref().is_none_or(speaks_of)
    }

    /// As with "Returns the card id."
    pub fn promises_an_id(&self) -> bool {
        let about = &self.definition.about;
        let promise = about.split_once("returns ").map(|(_, rest)| rest);
        let sentence = promise.and_then(|rest| rest.split('.').next());
        self.role().makes() && sentence.is_some_and(|sentence| sentence.ends_with(" id"))
    }

    /// Whether it makes a thing, or replaces the one that has the name already.
    pub fn upserts(&self) -> bool {
        let verbs = ["put", "set", "save", "store", "write", "upsert"];
        verbs.contains(&self.purpose.verb.as_str())
    }

    pub fn copies(&self) -> bool {
        matches!(self.purpose.verb.as_str(), "copy" | "clone" | "duplicate")
    }

    pub fn summarises(&self) -> bool {
        HINTS.words.summary.has_any(&words::split(self.name()))
    }

    pub fn renders(&self) -> bool {
        HINTS.words.rendering.has_any(&words::split(self.name()))
    }

    /// The method and the `params` of a request with these arguments.
    pub fn request(&self, arguments: &Json) -> (&'static str, Json) {
        let name = self.name();
        match self.definition.feature {
            Feature::Tool => ("tools/call", json!({"name": name, "arguments": arguments})),
            Feature::Prompt => ("prompts/get", json!({"name": name, "arguments": arguments})),
            Feature::Resource => ("resources/read", json!({"uri": (expand(name, arguments))})),
        }
    }
}

/// The variables in the path of a URI template, each with its operator.
pub fn variables(template: &str) -> impl Iterator<Item = &str> {
    let expressions = template
        .split('{')
        .skip(1)
        .filter_map(|part| part.split_once('}'));
    expressions
        .map(|(expression, _)| expression)
        .filter(|expression| !expression.starts_with(['?', '&', '#', ';']))
}

pub fn variable_name(expression: &str) -> &str {
    expression.trim_matches(['+', '/', '.', '*'])
}

/// RFC 6570, for the variables of the path. Those of the query are left out.
fn expand(template: &str, arguments: &Json) -> String {
    let mut parts = template.split('{');
    let mut uri = parts.next().unwrap_or_default().to_owned();
    for (expression, literal) in parts.filter_map(|part| part.split_once('}')) {
        if let Some(value) = arguments.get(variable_name(expression)) {
            let keeps_slashes = expression.starts_with('+') || expression.ends_with('*');
            uri.extend(
                expression
                    .chars()
                    .next()
                    .filter(|operator| matches!(operator, '/' | '.')),
            );
            let encoded = if keeps_slashes {
                ENCODED_IN_A_PATH
            } else {
                ENCODED_IN_URI
            };
            uri.extend(utf8_percent_encode(&as_text(value.clone()), encoded));
        }
        uri += literal;
    }
    uri
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_encoded_as_its_operator_asks() {
        let arguments = json!({"a": "x/y z", "n": 7});
        assert_eq!(expand("s://{a}/{n}{?q}", &arguments), "s://x%2Fy%20z/7");
        assert_eq!(expand("s://{+a}{/n}", &arguments), "s://x/y%20z/7");
    }
}
