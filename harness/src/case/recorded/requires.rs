//! The `requires` of a case that was not written by a person, so that it skips on other servers.

use crate::base::json::Json;
use crate::case::template;
use indexmap::IndexSet;

/// The start of a method, and the capability that it needs.
const CAPABILITIES: [(&str, &str); 7] = [
    ("resources/subscribe", "resources.subscribe"),
    ("resources/", "resources"),
    ("prompts/", "prompts"),
    ("completion/", "completions"),
    ("logging/", "logging"),
    ("tasks/", "tasks"),
    ("tools/list", "tools"),
];

pub(crate) fn capability_for(method: &str) -> Option<&'static str> {
    let found = CAPABILITIES
        .iter()
        .find(|(start, _)| method.starts_with(start));
    found.map(|(_, capability)| *capability)
}

/// What the server had when the case was made. A case requires nothing else, or it would skip on
/// that very server.
pub(crate) struct Offered<'a> {
    pub tool: &'a dyn Fn(&str) -> bool,
    pub capability: &'a dyn Fn(&str) -> bool,
}

#[derive(Default)]
pub(crate) struct Needs {
    tools: IndexSet<String>,
    capabilities: IndexSet<String>,
    env: IndexSet<String>,
}

impl Needs {
    /// For steps as they are written.
    pub fn add_steps(&mut self, steps: &Json) {
        for step in steps.items() {
            self.add_steps(&step["parallel"]);
            let method = step["request"].as_str().unwrap_or_default();
            let called = match method {
                "tools/call" => &step["params"]["name"],
                _ => &step["call"],
            };
            if let Some(tool) = called.as_str() {
                self.add_tool(tool);
            }
            self.capabilities
                .extend(capability_for(method).map(str::to_owned));
        }
        steps.walk(&mut |_, part| {
            let names = template::names(part.as_str().unwrap_or_default()).unwrap_or_default();
            let variables = names
                .into_iter()
                .filter_map(|name| name.strip_prefix("env."));
            self.env.extend(variables.map(str::to_owned));
        });
    }

    /// `name` is a template.
    pub fn add_tool(&mut self, name: &str) {
        self.tools.insert(name.to_owned());
    }

    /// Adds them to what `case` requires already.
    pub fn write(mut self, case: &mut Json, offered: &Offered<'_>) {
        self.tools.retain(|name| {
            let plain = template::expand_text(name, &|_| Err(String::new()));
            plain.is_ok_and(|name| (offered.tool)(&name))
        });
        self.capabilities.retain(|name| (offered.capability)(name));
        let mut requires = case.get("requires").cloned().unwrap_or_else(Json::object);
        let needs = [
            ("tools", self.tools),
            ("capabilities", self.capabilities),
            ("env", self.env),
        ];
        for (key, needed) in needs {
            let old = &requires[key];
            let old = old.items().iter().chain([old]).filter_map(Json::as_str);
            let all: IndexSet<String> = old.map(str::to_owned).chain(needed).collect();
            if !all.is_empty() {
                requires.set(key, all.into_iter().map(Json::from).collect::<Json>());
            }
        }
        if requires != Json::object()
            && let Some(members) = case.as_object_mut()
        {
            // It stands just after the id.
            members.shift_remove("requires");
            members.shift_insert(members.len().min(1), "requires".to_owned(), requires);
        }
    }
}
