//! The tool list, and all else that a call can change.

use std::collections::HashMap;

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::faulty::script::{Script, exact};

pub(crate) struct Toolbox {
    pub list: Vec<Value>,
    pub times_listed: usize,
    /// What the tool `put` keeps for the tool `get`.
    pub stored: Value,
    /// By tool name. A schema that does not compile has none, and forbids nothing.
    validators: HashMap<String, Option<Validator>>,
}

impl Toolbox {
    pub fn new(script: &Script) -> Self {
        Self {
            list: script
                .tools
                .clone()
                .unwrap_or_else(|| built_in_list(script)),
            times_listed: 0,
            stored: json!(""),
            validators: HashMap::new(),
        }
    }

    /// Returns whether the new list differs from the old one.
    pub fn replace_list(&mut self, later: &[Value]) -> bool {
        self.validators.clear();
        std::mem::replace(&mut self.list, later.to_vec()) != later
    }

    /// Why the tool's `inputSchema` forbids these arguments.
    pub fn objection(&mut self, name: &str, tool: &Value, arguments: &Value) -> Option<String> {
        let known = self.validators.entry(name.to_owned());
        let validator = known
            .or_insert_with(|| compile(&tool["inputSchema"]))
            .as_ref()?;
        let arguments = exact::approximate(arguments);
        let fault = validator.validate(&arguments).err()?;
        Some(format!("Invalid arguments: {}", fault.masked()))
    }
}

fn built_in_list(script: &Script) -> Vec<Value> {
    let text = if script.store {
        include_str!("note_tools.json")
    } else {
        include_str!("tools.json")
    };
    serde_json::from_str(text).unwrap_or_default()
}

fn compile(schema: &Value) -> Option<Validator> {
    let schema = exact::approximate(schema);
    jsonschema::options().offline().build(&schema).ok()
}
