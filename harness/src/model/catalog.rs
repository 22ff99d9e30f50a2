//! A tool list, from a server or a file, and the snapshot that stores it.

use crate::base::error::Result;
use crate::base::files::{Document, Source};
use crate::base::json::{Json, json};
use crate::base::limits::TOOLS;
use crate::model::revision::Revision;
use sha2::{Digest as _, Sha256};
use std::collections::HashMap;
use std::path::Path;

/// What a server says of itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Identity {
    pub name: Option<String>,
    pub version: Option<String>,
    /// Newest first.
    pub protocols: Vec<Revision>,
}

impl Identity {
    /// From a `serverInfo` object or a snapshot's `server`.
    pub fn from_json(server: &Json) -> Self {
        let text = |key: &str| server[key].as_str().map(str::to_owned);
        let names = server["protocols"]
            .items()
            .iter()
            .chain([&server["protocol"], &server["protocolVersion"]]);
        let mut protocols: Vec<_> = names
            .filter_map(|name| Revision::parse(name.as_str()?).ok())
            .collect();
        protocols.sort_by(|left, right| right.cmp(left));
        protocols.dedup();
        Self {
            name: text("name"),
            version: text("version"),
            protocols,
        }
    }

    pub fn to_json(&self) -> Json {
        let protocols: Json = self
            .protocols
            .iter()
            .map(|revision| revision.as_str())
            .collect();
        json!({"name": self.name.as_ref(), "version": self.version.as_ref(), "protocols": protocols})
    }
}

/// Tools are kept as they came, malformed ones included: judging them is the cases' job.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Catalog {
    pub server: Identity,
    pub tools: Vec<Json>,
}

impl Catalog {
    /// Takes a snapshot, `{"tools": [...]}`, a bare array, or a whole JSON-RPC response.
    pub fn read(path: &Path) -> Result<Self> {
        let source = Source::read(path)?;
        let is_yaml = path.extension().is_some_and(|ending| {
            ending.eq_ignore_ascii_case("yaml") || ending.eq_ignore_ascii_case("yml")
        });
        let mut document = if is_yaml {
            Document::parse(source)?
        } else {
            Document::json(source)?
        };
        let root = &document.value;
        if let Some(version) = root
            .get("version")
            .filter(|version| version.as_i64().is_some_and(|number| number != 1))
        {
            return Err(document.error(
                "/version",
                format!("this release reads snapshot version 1, not {version}"),
            ));
        }
        let Some(at) = ["", "/tools", "/result/tools"]
            .into_iter()
            .find(|at| root.pointer(at).and_then(Json::as_array).is_some())
        else {
            return Err(document.error(
                "",
                match root.get("error") {
                    Some(error) => {
                        format!("this is an error response, not a tool list: {}", crate::base::text::brief(error))
                    }
                    None => {
                        "this is no tool list: expected an array of tools, {\"tools\": [...]} or a tools/list response"
                            .to_owned()
                    }
                },
            ));
        };
        let server = Identity::from_json(&root["server"]);
        let tools = match document.value.pointer_mut(at) {
            Some(Json::Array(tools)) => std::mem::take(tools),
            _ => Vec::new(),
        };
        if tools.len() > TOOLS.get() {
            return Err(document.error(at, format!("the list passes {TOOLS}")));
        }
        if at.is_empty()
            && !tools.is_empty()
            && !tools.iter().any(|tool| tool.get("name").is_some())
        {
            return Err(document.error(
                "",
                "this is no tool list: no entry of the array has a `name`",
            ));
        }
        Ok(Self { server, tools })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tools.iter().filter_map(|tool| tool["name"].as_str())
    }

    /// Sorted and indented, with no timestamp, so that it diffs well.
    pub fn snapshot(&self) -> String {
        let tools: Json = self.sorted().into_iter().collect();
        let mut snapshot = json!({"version": 1, "server": self.server.to_json(), "tools": tools});
        crate::base::secrets::redact_json(&mut snapshot);
        snapshot.pretty() + "\n"
    }

    /// SHA-256 of the tools, whatever the order of tools and keys.
    pub fn hash(&self) -> String {
        let mut hasher = Sha256::new();
        for tool in self.sorted() {
            let mut tool = tool.clone();
            sort_keys(&mut tool);
            hasher.update(tool.compact());
        }
        hasher
            .finalize()
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }

    fn sorted(&self) -> Vec<&Json> {
        let mut tools: Vec<&Json> = self.tools.iter().collect();
        tools.sort_by_cached_key(|tool| tool["name"].as_str());
        tools
    }
}

fn sort_keys(value: &mut Json) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(sort_keys),
        Json::Object(members) => {
            members.sort_unstable_keys();
            members.values_mut().for_each(sort_keys);
        }
        _ => {}
    }
}

/// A tool's name for messages, also where it has none.
pub(crate) fn name_of(tool: &Json) -> &str {
    tool["name"].as_str().unwrap_or("(unnamed tool)")
}

/// A tool list with an index by name.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    pub catalog: Catalog,
    by_name: HashMap<String, usize>,
}

impl Listing {
    pub fn new(catalog: Catalog) -> Self {
        let named = catalog
            .tools
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(index, tool)| Some((tool["name"].as_str()?.to_owned(), index)));
        Self {
            by_name: named.collect(),
            catalog,
        }
    }

    pub fn tools(&self) -> &[Json] {
        &self.catalog.tools
    }

    /// Whatever their order.
    pub fn has_same_tools(&self, other: &Self) -> bool {
        self.tools() == other.tools() || self.catalog.hash() == other.catalog.hash()
    }

    pub fn find(&self, name: &str) -> Option<&Json> {
        self.catalog.tools.get(*self.by_name.get(name)?)
    }
}
