//! What the server is told to be.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::{MODERN, REVISIONS, exact, faults};

/// A parsed script. Every key is optional, and the empty script is a flawless server.
#[derive(Clone, Debug, Default)]
pub(crate) struct Script {
    /// The revisions spoken, oldest first.
    pub(super) protocols: Vec<&'static str>,
    pub(super) capabilities: Option<Value>,
    pub(super) page_size: Option<usize>,
    pub(super) tools: Option<Vec<Value>>,
    /// The result of each tool, with `{{/pointer}}` standing for an argument.
    pub(super) results: Map<String, Value>,
    /// The `result` or `error` of each method.
    pub(super) replies: Map<String, Value>,
    /// What is sent when a method arrives, ahead of any reply: messages, or strings as raw lines.
    pub(super) sends: HashMap<String, Vec<Value>>,
    /// The tool list once a tool was called.
    pub(super) after: HashMap<String, Vec<Value>>,
    pub(super) token: Option<String>,
    faults: Vec<&'static str>,
}

impl Script {
    pub(crate) const KEYS: &[&str] = &[
        "protocols",
        "capabilities",
        "page_size",
        "tools",
        "results",
        "replies",
        "sends",
        "after",
        "token",
        "faults",
    ];

    pub(crate) fn parse(json_text: &str) -> Result<Self, String> {
        let document =
            exact::parse(json_text).map_err(|error| format!("the script is not JSON: {error}"))?;
        let mut script = Self {
            protocols: REVISIONS.to_vec(),
            ..Self::default()
        };
        for (key, value) in object(document).map_err(|error| format!("the script {error}"))? {
            script
                .set(&key, value)
                .map_err(|error| format!("`{key}` {error}"))?;
        }
        Ok(script)
    }

    fn set(&mut self, key: &str, value: Value) -> Result<(), String> {
        match key {
            "protocols" => self.protocols = protocols(value)?,
            "capabilities" => self.capabilities = Some(value),
            "page_size" => {
                let size = value.as_u64().and_then(|size| usize::try_from(size).ok());
                self.page_size = Some(size.filter(|size| *size > 0).ok_or("must be 1 or more")?);
            }
            "tools" => self.tools = Some(list(value)?),
            "results" => self.results = object(value)?,
            "replies" => self.replies = each_member(value, reply)?,
            "sends" => self.sends = each_member(value, list)?,
            "after" => self.after = each_member(value, later_tools)?,
            "token" => self.token = Some(value.as_str().ok_or("must be a string")?.to_owned()),
            "faults" => {
                let names = list(value)?;
                let names = names.iter().map(|name| faults::find(&exact::text_of(name)));
                self.faults = names.collect::<Result<_, _>>()?;
            }
            _ => {
                return Err(format!(
                    "is not a script key; the keys are {}",
                    Self::KEYS.join(", ")
                ));
            }
        }
        Ok(())
    }

    /// Whether this named fault is switched on.
    pub(super) fn has(&self, fault: &str) -> bool {
        debug_assert!(faults::find(fault).is_ok(), "{fault} is in no table");
        self.faults.contains(&fault)
    }

    /// The spoken revision of this name.
    pub(super) fn spoken(&self, revision: &str) -> Option<&'static str> {
        self.protocols.iter().copied().find(|own| *own == revision)
    }

    pub(super) fn speaks_modern(&self) -> bool {
        self.spoken(MODERN).is_some()
    }

    pub(super) fn newest_legacy(&self) -> Option<&'static str> {
        self.protocols.iter().copied().rfind(|own| *own < MODERN)
    }
}

fn object(value: Value) -> Result<Map<String, Value>, String> {
    match value {
        Value::Object(members) => Ok(members),
        _ => Err("must be an object".into()),
    }
}

fn list(value: Value) -> Result<Vec<Value>, String> {
    match value {
        Value::Array(items) => Ok(items),
        _ => Err("must be a list".into()),
    }
}

fn each_member<T, All: FromIterator<(String, T)>>(
    value: Value,
    read: fn(Value) -> Result<T, String>,
) -> Result<All, String> {
    object(value)?
        .into_iter()
        .map(|(key, value)| match read(value) {
            Ok(value) => Ok((key, value)),
            Err(error) => Err(format!("has an entry `{key}` that {error}")),
        })
        .collect()
}

fn protocols(value: Value) -> Result<Vec<&'static str>, String> {
    let named: Vec<_> = list(value)?.iter().map(exact::text_of).collect();
    if named.is_empty() || named.iter().any(|name| !REVISIONS.contains(&name.as_str())) {
        return Err(format!("must list some of {}", REVISIONS.join(", ")));
    }
    let is_named = |revision: &&str| named.iter().any(|name| name == revision);
    Ok(REVISIONS.into_iter().filter(is_named).collect())
}

fn reply(value: Value) -> Result<Value, String> {
    let members = object(value)?;
    if members.is_empty() || members.keys().any(|key| key != "result" && key != "error") {
        return Err("must hold `result` or `error` and nothing else".into());
    }
    Ok(members.into())
}

fn later_tools(value: Value) -> Result<Vec<Value>, String> {
    let mut members = object(value)?;
    match members.remove("tools") {
        Some(Value::Array(tools)) if members.is_empty() => Ok(tools),
        _ => Err("must hold the list `tools` and nothing else".into()),
    }
}
