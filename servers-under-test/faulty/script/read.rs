//! Reading a script.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde_json::{Map, Value};
use strum::{EnumString, VariantNames};

use super::auth_faults::AuthFault;
use super::exact;
use super::faults::NamedFault;
use super::revisions::{MODERN, REVISIONS};
use super::rules::Rule;

#[derive(EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum ScriptKey {
    Protocols,
    Capabilities,
    PageSize,
    Cursors,
    TtlMs,
    Tools,
    Store,
    Results,
    Replies,
    Sends,
    After,
    Rules,
    Token,
    Faults,
}

/// A parsed script. Every key is optional, and the empty script is a flawless server.
#[derive(Clone, Debug, Default)]
pub(crate) struct Script {
    /// The revisions spoken, oldest first.
    pub protocols: Vec<&'static str>,
    pub capabilities: Option<Value>,
    pub page_size: Option<usize>,
    /// The cursors of the second page and of those after it, in place of the usual ones.
    pub cursors: Vec<String>,
    /// The `ttlMs` of results that can be cached.
    pub ttl_ms: u64,
    pub tools: Option<Vec<Value>>,
    /// Whether it keeps notes, and has the tools for them in place of the default ones.
    pub store: bool,
    /// The result of each tool, with `{{/pointer}}` standing for an argument.
    pub results: Map<String, Value>,
    /// The `result` or `error` of each method.
    pub replies: Map<String, Value>,
    /// What is sent when a method arrives, ahead of any reply: messages, or strings as raw lines.
    pub sends: HashMap<String, Vec<Value>>,
    /// By a tool's name, the list that is served once that tool has been called.
    pub after: HashMap<String, Vec<Value>>,
    /// The first that fits a request decides about it, ahead of all other keys.
    pub rules: Vec<Rule>,
    pub token: Option<String>,
    faults: Vec<NamedFault>,
    /// With any of these, HTTP needs an OAuth token.
    pub auth_faults: Vec<AuthFault>,
    answerer: Option<Answerer>,
}

/// From a request's method and `params` to its result, both as JSON text.
type AnswerFunction = dyn Fn(&str, &str) -> Option<String> + Send + Sync;

#[derive(Clone)]
struct Answerer(Arc<AnswerFunction>);

impl fmt::Debug for Answerer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a function")
    }
}

impl Script {
    pub(crate) const KEYS: &[&str] = ScriptKey::VARIANTS;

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
        let Ok(key) = key.parse() else {
            let keys = Self::KEYS.join(", ");
            return Err(format!("is not a script key; the keys are {keys}"));
        };
        match key {
            ScriptKey::Protocols => self.protocols = protocols(value)?,
            ScriptKey::Capabilities => self.capabilities = Some(value),
            ScriptKey::PageSize => self.page_size = Some(page_size(&value)?),
            ScriptKey::Cursors => self.cursors = strings(value)?,
            ScriptKey::TtlMs => self.ttl_ms = value.as_u64().ok_or("must be 0 or more")?,
            ScriptKey::Rules => self.rules = rules(value)?,
            ScriptKey::Tools => self.tools = Some(list(value)?),
            ScriptKey::Store => self.store = value.as_bool().ok_or("must be true or false")?,
            ScriptKey::Results => self.results = object(value)?,
            ScriptKey::Replies => self.replies = each_member(value, reply)?,
            ScriptKey::Sends => self.sends = each_member(value, list)?,
            ScriptKey::After => self.after = each_member(value, later_tools)?,
            ScriptKey::Token => self.token = Some(string(value)?),
            ScriptKey::Faults => self.set_faults(value)?,
        }
        Ok(())
    }

    fn set_faults(&mut self, names: Value) -> Result<(), String> {
        for name in list(names)?.iter().map(exact::text_of) {
            match name.parse() {
                Ok(fault) => self.auth_faults.push(fault),
                Err(_) => self.faults.push(NamedFault::find(&name)?),
            }
        }
        Ok(())
    }

    /// Shows each admitted request to `answer`. Where that gives no result, the script does.
    pub(crate) fn answered_by(
        mut self,
        answer: impl Fn(&str, &str) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.answerer = Some(Answerer(Arc::new(answer)));
        self
    }

    /// The result that the function of [`Self::answered_by`] gives.
    pub fn answer(&self, method: &str, params: &Value) -> Option<Value> {
        let Answerer(answer) = self.answerer.as_ref()?;
        exact::parse(&answer(method, &exact::write(params))?).ok()
    }

    /// Whether this fault is switched on.
    pub fn has(&self, fault: NamedFault) -> bool {
        self.faults.contains(&fault)
    }

    /// The spoken revision of this name.
    pub fn spoken(&self, revision: &str) -> Option<&'static str> {
        self.protocols.iter().copied().find(|own| *own == revision)
    }

    pub fn speaks_modern(&self) -> bool {
        self.spoken(MODERN).is_some()
    }

    pub fn newest_legacy(&self) -> Option<&'static str> {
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

fn string(value: Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text),
        _ => Err("must be a string".into()),
    }
}

fn strings(value: Value) -> Result<Vec<String>, String> {
    let texts: Result<_, _> = list(value)?.into_iter().map(string).collect();
    texts.map_err(|_| "must be a list of strings".into())
}

fn rules(value: Value) -> Result<Vec<Rule>, String> {
    let rules: Result<_, _> = list(value)?.iter().map(Rule::read).collect();
    rules.map_err(|problem| format!("has a rule {problem}"))
}

fn page_size(value: &Value) -> Result<usize, String> {
    match value.as_u64().map(usize::try_from) {
        Some(Ok(size)) if size > 0 => Ok(size),
        _ => Err("must be 1 or more".into()),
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
    let mut spoken = REVISIONS.to_vec();
    spoken.retain(|revision| named.iter().any(|name| name == revision));
    Ok(spoken)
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
