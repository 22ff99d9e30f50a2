//! A tool list, from a server or a file, and the snapshot that stores it.

use super::revision::Revision;
use crate::base::error::{Error, Result};
use crate::base::files::{Document, Source};
use crate::base::json::{Json, json};
use crate::base::limits::TOOLS;
use crate::base::order::Order as _;
use crate::base::{secrets, text};
use sha2::{Digest as _, Sha256};
use std::collections::HashMap;
use std::path::Path;

const SNAPSHOT_VERSION: i64 = 1;
/// Where a file can hold its tools: as a bare array, in a snapshot, or in a JSON-RPC response.
const TOOL_POINTERS: [&str; 3] = ["", "/tools", "/result/tools"];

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
        let names = server["protocols"]
            .items()
            .iter()
            .chain([&server["protocol"], &server["protocolVersion"]]);
        let mut protocols: Vec<_> = names
            .filter_map(|name| Revision::parse(name.as_str()?).ok())
            .collect();
        protocols.order_with(|left, right| right.cmp(left));
        protocols.dedup();
        Self {
            name: server["name"].as_str().map(str::to_owned),
            version: server["version"].as_str().map(str::to_owned),
            protocols,
        }
    }

    pub fn to_json(&self) -> Json {
        let protocols: Json = self
            .protocols
            .iter()
            .map(|revision| revision.as_str())
            .collect();
        json!({
            "name": self.name.as_ref(),
            "version": self.version.as_ref(),
            "protocols": protocols
        })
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
        let mut document = read_document(path)?;
        check_snapshot_version(&document)?;
        let root = &document.value;
        let at = pointer_to_tools(root).ok_or_else(|| no_tool_list(&document))?;
        let server = Identity::from_json(&root["server"]);
        let tools = match document.value.pointer_mut(at) {
            Some(Json::Array(tools)) => std::mem::take(tools),
            _ => Vec::new(),
        };
        if tools.len() > TOOLS.get() {
            return Err(document.error(at, format!("the list passes {TOOLS}")));
        }
        let is_nameless = tools.iter().all(|tool| tool.get("name").is_none());
        if at.is_empty() && !tools.is_empty() && is_nameless {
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
        let server = self.server.to_json();
        let mut snapshot = json!({"version": SNAPSHOT_VERSION, "server": server, "tools": tools});
        secrets::redact_json(&mut snapshot);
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
        tools.order_by(|tool| tool["name"].as_str());
        tools
    }
}

/// Where the value of a file holds its tools.
pub(crate) fn pointer_to_tools(root: &Json) -> Option<&'static str> {
    let holds_array = |at: &&str| matches!(root.pointer(at), Some(Json::Array(_)));
    TOOL_POINTERS.into_iter().find(holds_array)
}

fn read_document(path: &Path) -> Result<Document> {
    let source = Source::read(path)?;
    let ending = path.extension().unwrap_or_default();
    if ending.eq_ignore_ascii_case("yaml") || ending.eq_ignore_ascii_case("yml") {
        Document::parse(source)
    } else {
        Document::json(source)
    }
}

fn check_snapshot_version(document: &Document) -> Result<()> {
    let version = &document.value["version"];
    if version
        .as_i64()
        .is_some_and(|number| number != SNAPSHOT_VERSION)
    {
        let problem =
            format!("this release reads snapshot version {SNAPSHOT_VERSION}, not {version}");
        return Err(document.error("/version", problem));
    }
    Ok(())
}

fn no_tool_list(document: &Document) -> Error {
    let problem = match document.value.get("error") {
        Some(error) => format!(
            "this is an error response, not a tool list: {}",
            text::brief(error)
        ),
        None => "this is no tool list: expected an array of tools, \
                 {\"tools\": [...]} or a tools/list response"
            .to_owned(),
    };
    document.error("", problem)
}

fn sort_keys(value: &mut Json) {
    match value {
        Json::Array(items) => {
            for item in items {
                sort_keys(item);
            }
        }
        Json::Object(members) => {
            members.sort_unstable_keys();
            for member in members.values_mut() {
                sort_keys(member);
            }
        }
        _ => {}
    }
}

/// A tool's name for messages, also where it has none.
pub(crate) fn name_of(tool: &Json) -> &str {
    tool["name"].as_str().unwrap_or("(unnamed tool)")
}

pub(crate) fn runs_only_as_task(tool: &Json) -> bool {
    tool["execution"]["taskSupport"].as_str() == Some("required")
}

/// A tool list with an index by name.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    pub catalog: Catalog,
    by_name: HashMap<String, usize>,
}

impl Listing {
    pub fn new(catalog: Catalog) -> Self {
        let mut by_name = HashMap::new();
        for (index, tool) in catalog.tools.iter().enumerate() {
            // Of two tools with one name, the first counts.
            if let Some(name) = tool["name"].as_str() {
                by_name.entry(name.to_owned()).or_insert(index);
            }
        }
        Self { catalog, by_name }
    }

    pub fn tools(&self) -> &[Json] {
        &self.catalog.tools
    }

    /// The order of the tools does not count.
    pub fn has_same_tools(&self, other: &Self) -> bool {
        self.tools() == other.tools() || self.catalog.hash() == other.catalog.hash()
    }

    pub fn find(&self, name: &str) -> Option<&Json> {
        self.catalog.tools.get(*self.by_name.get(name)?)
    }
}
