//! Which tools `--call` allows.

use crate::base::json::Json;
use crate::base::text;
use crate::model::catalog::{self, Catalog};
use std::collections::HashSet;
use wildmatch::WildMatch;

/// In place of a glob, this stands for the tools with `readOnlyHint`.
const READ_ONLY: &str = "read-only";
const MOST_SUGGESTIONS: usize = 5;

fn allows(glob: &str, tool: &Json) -> bool {
    let Some(name) = tool["name"].as_str() else {
        return false;
    };
    if glob == READ_ONLY {
        tool["annotations"]["readOnlyHint"].as_bool() == Some(true)
    } else {
        WildMatch::new(glob).matches(name)
    }
}

/// The tools that may be called, each name once. A call has only the name to go by, so a name that
/// is listed twice is allowed only if both tools are.
pub(crate) fn allowed<'a>(globs: &[String], tools: &'a [Json]) -> Vec<&'a Json> {
    let barred: HashSet<&str> = tools
        .iter()
        .filter(|tool| !globs.iter().any(|glob| allows(glob, tool)))
        .map(catalog::name_of)
        .collect();
    let mut seen = HashSet::new();
    let mut allowed = Vec::new();
    for tool in tools {
        let name = catalog::name_of(tool);
        if !barred.contains(name) && seen.insert(name) {
            allowed.push(tool);
        }
    }
    allowed
}

/// The base arguments of a tool, from each `[arguments.GLOB]` that it matches. A later table wins.
/// A pattern gives only the parameters that the tool has.
pub(super) fn given(tables: &[(String, Json)], tool: &Json) -> Json {
    let mut given = Json::object();
    for (glob, arguments) in tables.iter().filter(|(glob, _)| allows(glob, tool)) {
        let is_named = glob == catalog::name_of(tool);
        let has = |name: &str| tool["inputSchema"]["properties"].get(name).is_some();
        for (name, value) in arguments
            .members()
            .filter(|(name, _)| is_named || has(name))
        {
            given.set(name, value);
        }
    }
    given
}

/// What is wrong with the first `--call` that matches no tool.
pub(crate) fn unmatched(globs: &[String], catalog: &Catalog) -> Option<String> {
    let glob = globs
        .iter()
        .find(|glob| !catalog.tools.iter().any(|tool| allows(glob, tool)))?;
    let problem = format!("--call {glob} matches no tool");
    let nearest = text::nearest(glob, catalog.names());
    Some(if nearest.is_empty() {
        format!("{problem}: the server lists none")
    } else if glob == READ_ONLY {
        format!("{problem}: none has `readOnlyHint: true`")
    } else {
        let names = text::list(nearest, MOST_SUGGESTIONS);
        format!("{problem}; the server lists {names}")
    })
}
