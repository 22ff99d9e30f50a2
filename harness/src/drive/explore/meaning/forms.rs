//! From what a server lists to operations.
//!
//! A tool has one for each branch of a union of objects, for each value of its `action`, or for
//! each SQL statement.

use super::arguments::{is_within, places, without};
use super::declared::{self, Declared};
use super::hints::HINTS;
use super::operation::{self, Definition, Feature, Operation};
use super::parameter::{Meaning, Parameter, Setting};
use super::purpose::{self, Purpose, Vocabulary};
use super::role::Role;
use super::words;
use crate::base::json::{Json, Map, json, pointer};
use crate::model::catalog;
use crate::schema::generate::{self, Generator};
use crate::schema::{Formats, Validator};
use std::rc::Rc;
use std::time::Instant;

/// Both are searched once for each parameter.
const LONGEST_NAME: usize = 2_048;
const MOST_DESCRIPTION_BYTES: usize = 8_192;
/// Of a prompt or a URI template.
const MOST_READER_PARAMETERS: usize = 400;
const MOST_FORMS: usize = 8;
const MOST_ACTIONS: usize = 20;

/// What is known of a tool besides its definition.
pub struct Allowance {
    pub feature: Feature,
    pub is_named: bool,
    pub given: Json,
}

pub struct Operations<'a> {
    pub all: Vec<Rc<Operation>>,
    vocabulary: &'a Vocabulary,
    seed: u64,
    /// That of `--call-time`.
    deadline: Instant,
}

impl<'a> Operations<'a> {
    pub fn new(vocabulary: &'a Vocabulary, seed: u64, deadline: Instant) -> Self {
        Self {
            all: Vec::new(),
            vocabulary,
            seed,
            deadline,
        }
    }

    /// `Err` is a clause that says why no arguments can be made.
    pub fn add(&mut self, tool: &Json, allowance: Allowance) -> Result<(), String> {
        let schema = &tool["inputSchema"];
        let name = catalog::name_of(tool);
        if name.len() > LONGEST_NAME {
            return Err(format!("its name is longer than {LONGEST_NAME} bytes"));
        }
        let generator = Generator::new(schema)?;
        let shapes = self.shapes(&generator, schema)?;
        let description = tool["description"].as_str().unwrap_or_default();
        let description = &description[..description.floor_char_boundary(MOST_DESCRIPTION_BYTES)];
        let claims = |hint: &str| tool["annotations"][hint].as_bool() == Some(true);
        let definition = Rc::new(Definition {
            feature: allowance.feature,
            name: name.to_owned(),
            listed: tool.clone(),
            about: format!("{} {description}", words::split(name).join(" ")).to_lowercase(),
            validator: strictest_validator(schema, &shapes)?.until(self.deadline),
            lax: generate::read(schema)?.1.until(self.deadline),
            claims_read_only: claims("readOnlyHint"),
            claims_idempotent: claims("idempotentHint"),
            keeps_history: self.vocabulary.names_a_history(name),
            is_named: allowance.is_named,
            given: allowance.given,
        });
        let mut purpose = self.vocabulary.purpose(tool);
        let is_plainly_a_writer = definition.feature == Feature::Tool
            && HINTS.verb(&purpose.verb).is_some_and(|role| !role.reads());
        if definition.claims_read_only && !purpose.role.reads() && !is_plainly_a_writer {
            purpose.role = Role::Read;
        }
        for (position, full) in shapes.iter().enumerate() {
            let first_new = self.all.len();
            match purpose::actions(tool) {
                Some((parameter, actions)) => {
                    self.add_actions(&definition, parameter, &actions, full)
                }
                None => self.add_form(&definition, &purpose, full),
            }
            let is_variant = shapes[..position]
                .iter()
                .any(|earlier| names(earlier).eq(names(full)));
            for operation in self.all[first_new..].iter_mut().filter_map(Rc::get_mut) {
                operation.is_variant = is_variant;
            }
        }
        Ok(())
    }

    /// Full arguments with the members that require others, which the generator would leave out.
    fn with_dependents(&self, schema: &Json) -> Option<Json> {
        let dependencies = schema
            .get("dependentRequired")
            .or(schema.get("dependencies"))?;
        let mut required = schema["required"].items().to_vec();
        for (name, _) in dependencies.members() {
            if !required.contains(&name.as_str().into()) {
                required.push(name.as_str().into());
            }
        }
        let mut narrowed = schema.clone();
        narrowed.set("required", required);
        Generator::new(&narrowed).ok()?.full(self.seed).ok()
    }

    /// Full arguments, and others for each branch of a union that gives them another form.
    fn shapes(&self, generator: &Generator<'_>, schema: &Json) -> Result<Vec<Json>, String> {
        let first = match self.with_dependents(schema) {
            Some(full) => full,
            None => generator.full(self.seed)?,
        };
        let mut shapes = vec![first];
        let widest = declared::widest_union(schema).min(MOST_FORMS);
        for branch in (0..widest).filter(|_| widest > 1) {
            let mut narrowed = schema.clone();
            declared::keep_branch(&mut narrowed, branch);
            if let Ok(full) = Generator::new(&narrowed).and_then(|own| own.full(self.seed))
                && generator.validator().is_valid(&full) == Ok(true)
                && !shapes.iter().any(|known| leaves(known).eq(leaves(&full)))
            {
                shapes.push(full);
            }
        }
        Ok(shapes)
    }

    fn add_actions(
        &mut self,
        definition: &Rc<Definition>,
        picker: &str,
        actions: &[String],
        full: &Json,
    ) {
        for action in actions.iter().take(MOST_ACTIONS) {
            let mut full = full.clone();
            full.set(picker, action);
            let mut form = self.form(
                definition,
                self.vocabulary
                    .purpose_of_action(&definition.listed, action),
                &full,
            );
            form.lean.set(picker, action);
            // A description such as "for update" says that the other actions ignore the parameter.
            let says = |parameter: &Parameter, action: &String| {
                words::has_word(&parameter.says, &action.to_lowercase())
            };
            form.parameters.retain(|parameter| {
                parameter.is_required()
                    || parameter.name == picker
                    || says(parameter, action)
                    || !actions.iter().any(|other| says(parameter, other))
            });
            for parameter in form
                .parameters
                .iter_mut()
                .filter(|parameter| parameter.name == picker)
            {
                parameter.declared = Declared {
                    choices: vec![action.into()],
                    ..Declared::default()
                };
                parameter.optional_part = None;
            }
            form.action = Some(action.to_lowercase());
            if form.is_valid(&form.full) {
                self.all.push(Rc::new(form));
            }
        }
    }

    fn add_form(&mut self, definition: &Rc<Definition>, purpose: &Purpose, full: &Json) {
        let plain = self.form(definition, purpose.clone(), full);
        if plain.parameter(Meaning::Sql).is_none() {
            return self.all.push(Rc::new(plain));
        }
        let fitting = HINTS
            .statements
            .iter()
            .filter(|statement| statement.role.reads() || !plain.is_read_only);
        for statement in fitting {
            let mut form = self.form(definition, purpose.clone(), full);
            form.purpose.role = statement.role;
            form.purpose.subject = vec![statement.noun.clone()];
            form.statement = Some(statement);
            self.all.push(Rc::new(form));
        }
    }

    fn form(&self, definition: &Rc<Definition>, purpose: Purpose, full: &Json) -> Operation {
        let optional = optional_parts(full, &definition.lax);
        let lean = leanest(full, &optional, &definition.lax);
        let setting = Setting {
            schema: &definition.listed["inputSchema"],
            purpose: &purpose,
            about: &definition.about,
            vocabulary: self.vocabulary,
        };
        let mut parameters = Vec::new();
        for at in leaves(full) {
            let mut holders = optional.iter().rev().filter(|part| is_within(&at, part));
            let optional_part = holders
                .next()
                .cloned()
                .filter(|_| lean.pointer(&at).is_none());
            let sample = full.pointer(&at).cloned().unwrap_or_default();
            let mut parameter = Parameter::new(&at, &sample, optional_part, &setting);
            if is_given(&definition.given, &at) {
                parameter.meaning = Meaning::Given;
            }
            parameters.push(parameter);
        }
        Operation {
            number: self.all.len(),
            definition: Rc::clone(definition),
            // A hint on a tool called `delete_x` is more likely wrong than its name.
            is_read_only: definition.claims_read_only && purpose.role.reads(),
            purpose,
            lean,
            full: full.clone(),
            parameters,
            is_variant: false,
            action: None,
            statement: None,
        }
    }
}

/// A resource or a template, written as a tool that takes its variables. None if the server might
/// fetch it from the web.
pub fn resource_as_tool(resource: &Json) -> Option<Json> {
    let uri = resource["uriTemplate"]
        .as_str()
        .or(resource["uri"].as_str())?;
    let scheme = uri.split_once(':')?.0;
    if scheme.starts_with("http") || scheme.contains('{') {
        return None;
    }
    let names = operation::variables(uri).map(operation::variable_name);
    Some(reader(
        uri,
        &resource["description"],
        names.map(|name| (name, &Json::Null, true)),
    ))
}

pub fn prompt_as_tool(prompt: &Json) -> Option<Json> {
    let arguments = prompt["arguments"].items().iter().filter_map(|argument| {
        let is_required = argument["required"].as_bool() == Some(true);
        Some((
            argument["name"].as_str()?,
            &argument["description"],
            is_required,
        ))
    });
    Some(reader(
        prompt["name"].as_str()?,
        &prompt["description"],
        arguments,
    ))
}

/// Each of `parameters` is a name, a description, and whether it is required.
fn reader<'a>(
    name: &str,
    description: &Json,
    parameters: impl Iterator<Item = (&'a str, &'a Json, bool)>,
) -> Json {
    let mut properties = Map::default();
    let mut required = indexmap::IndexSet::new();
    for (name, description, is_required) in parameters.take(MOST_READER_PARAMETERS) {
        let schema =
            json!({"type": "string", "description": (description.as_str().unwrap_or_default())});
        properties.insert(name.to_owned(), schema);
        if is_required {
            required.insert(name);
        }
    }
    json!({
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": properties, "required": (required.into_iter().collect::<Json>())},
        "annotations": {"readOnlyHint": true},
    })
}

/// One that keeps markers out of dates and addresses, unless it refuses the generated arguments.
fn strictest_validator(schema: &Json, shapes: &[Json]) -> Result<Validator, String> {
    let (dialect, lax) = generate::read(schema)?;
    let strict = Validator::build(schema, dialect, Formats::Asserted).ok();
    let takes_all =
        |strict: &Validator| shapes.iter().all(|full| strict.is_valid(full) == Ok(true));
    Ok(strict.filter(takes_all).unwrap_or(lax))
}

fn names(arguments: &Json) -> impl Iterator<Item = &String> {
    arguments.members().map(|(name, _)| name)
}

fn leaves(arguments: &Json) -> impl Iterator<Item = String> {
    let has_parts = |value: &Json| !value.items().is_empty() || value.members().next().is_some();
    places(arguments)
        .into_iter()
        .filter(move |(_, value)| !has_parts(value))
        .map(|(at, _)| at)
}

/// The members that may each be left out, outer ones first.
fn optional_parts(full: &Json, validator: &Validator) -> Vec<String> {
    let mut parts: Vec<String> = places(full).into_iter().map(|(at, _)| at).collect();
    parts.retain(|at| without(full, at).is_some_and(|rest| validator.is_valid(&rest) == Ok(true)));
    parts
}

/// The last go first, so that of "one of these is required" the first stays.
fn leanest(full: &Json, optional: &[String], validator: &Validator) -> Json {
    let mut lean = full.clone();
    for at in optional.iter().rev() {
        if let Some(rest) = without(&lean, at)
            && validator.is_valid(&rest) == Ok(true)
        {
            lean = rest;
        }
    }
    lean
}

fn is_given(given: &Json, at: &str) -> bool {
    let mut tokens = pointer::tokens(at);
    tokens.next().is_some_and(|name| given.get(&name).is_some())
}
