//! What all the clients of one server share.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Instant;

use serde_json::{Value, json};

use super::listeners::Listeners;
use super::notebook::Notebook;
use super::peer::lock;
use super::toolbox::Toolbox;
use crate::faulty::script::{NamedFault, Rule, Script};

pub(crate) struct FaultyServer {
    pub script: Script,
    pub capabilities: Value,
    pub toolbox: Mutex<Toolbox>,
    pub rules: Mutex<Vec<Rule>>,
    pub notebook: Mutex<Notebook>,
    pub listeners: Listeners,
    pub started: Instant,
    /// How many requests count against its rate limit.
    pub requests: AtomicUsize,
    /// Whether any client has read a resource.
    pub has_been_read: AtomicBool,
    /// For the faults that list what was read through a template, or suggested.
    pub has_cached_a_note: AtomicBool,
    /// Whether any client has listed the resources.
    pub has_listed_resources: AtomicBool,
    /// Whether any client has fetched a prompt.
    pub has_given_prompt: AtomicBool,
}

impl FaultyServer {
    pub fn new(script: Script) -> Self {
        let everything = json!({
            "tools": { "listChanged": true },
            "resources": { "subscribe": true, "listChanged": true },
            "prompts": { "listChanged": true },
            "completions": {},
            "logging": {},
        });
        Self {
            capabilities: script.capabilities.clone().unwrap_or(everything),
            toolbox: Mutex::new(Toolbox::new(&script)),
            rules: Mutex::new(script.rules.clone()),
            notebook: Mutex::new(Notebook::new()),
            listeners: Listeners::default(),
            started: Instant::now(),
            requests: AtomicUsize::new(0),
            has_been_read: AtomicBool::new(false),
            has_cached_a_note: AtomicBool::new(false),
            has_listed_resources: AtomicBool::new(false),
            has_given_prompt: AtomicBool::new(false),
            script,
        }
    }

    /// The listed tool of this name.
    pub fn tool(&self, name: &Value) -> Option<Value> {
        let name = name.as_str()?;
        let toolbox = lock(&self.toolbox);
        toolbox
            .list
            .iter()
            .find(|tool| tool["name"] == name)
            .cloned()
    }

    pub fn has(&self, fault: NamedFault) -> bool {
        self.script.has(fault)
    }

    /// Whether the methods under this prefix are served.
    pub fn offers(&self, feature: &str) -> bool {
        let capability = match feature {
            "completion" => "completions",
            "tools" | "resources" | "prompts" | "logging" => feature,
            _ => return true,
        };
        self.capabilities.get(capability).is_some() || self.has(NamedFault::ServesUndeclared)
    }
}
