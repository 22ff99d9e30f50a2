//! Guessing which schema library wrote a server's tools, so that only its advice is shown.

use crate::base::json::Json;
use crate::model::results::Report;
use std::path::Path;

/// The tools that are looked at.
const MOST_TOOLS: usize = 50;
/// The `format` that schemars gives a number, and that neither of the others writes.
const RUST_FORMATS: [&str; 7] = [
    "uint", "uint8", "uint16", "uint32", "uint64", "int", "double",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Library {
    Pydantic,
    Zod,
    Schemars,
}

impl Library {
    /// As the keys of a case's `fix_in` are shown.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pydantic => "Pydantic",
            Self::Zod => "Zod",
            Self::Schemars => "schemars",
        }
    }

    /// It is only a guess that the server uses it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Pydantic => "if you use Pydantic",
            Self::Zod => "if you use Zod",
            Self::Schemars => "if you use schemars",
        }
    }

    /// The schemas are the better evidence, since `npx` and `uvx` also start programs in Rust.
    pub fn of(report: &Report) -> Option<Self> {
        let tools = report.listing.iter().flat_map(|listing| listing.tools());
        let by_schema = tools.take(MOST_TOOLS).find_map(Self::of_tool);
        by_schema.or_else(|| Self::of_command(&report.target))
    }

    fn of_tool(tool: &Json) -> Option<Self> {
        let schema = &tool["inputSchema"];
        let label = schema["$schema"].as_str();
        let mut properties = schema["properties"].members().map(|(_, property)| property);
        let Some(label) = label else {
            let is_titled = properties.any(|property| property["title"].as_str().is_some());
            let is_fastmcp = tool["_meta"].get("fastmcp").is_some();
            return (is_titled || is_fastmcp).then_some(Self::Pydantic);
        };
        let is_rust = |property: &Json| {
            let format = property["format"].as_str();
            format.is_some_and(|format| RUST_FORMATS.contains(&format))
        };
        if properties.any(is_rust) || schema["title"].as_str().is_some() {
            Some(Self::Schemars)
        } else {
            label.contains("draft-07").then_some(Self::Zod)
        }
    }

    fn of_command(command: &str) -> Option<Self> {
        command.split_whitespace().find_map(|word| {
            let path = Path::new(word);
            let name = path.file_stem()?.to_str()?;
            let ending = path.extension().and_then(|ending| ending.to_str());
            let is_built_by_cargo = ["target/debug/", "target/release/"]
                .iter()
                .any(|folder| word.contains(folder));
            match (name, ending) {
                ("python" | "python3" | "uv" | "uvx" | "pipx", _) | (_, Some("py")) => {
                    Some(Self::Pydantic)
                }
                ("node" | "npx" | "npm" | "pnpm" | "bun" | "bunx" | "deno" | "tsx", _)
                | (_, Some("js" | "mjs" | "cjs" | "ts")) => Some(Self::Zod),
                ("cargo", _) => Some(Self::Schemars),
                // The built-in servers stand in for servers in any language.
                (env!("CARGO_PKG_NAME"), _) => None,
                _ => is_built_by_cargo.then_some(Self::Schemars),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    #[test]
    fn each_library_is_known_by_its_schemas() {
        let of = |schema: Json| Library::of_tool(&json!({"inputSchema": schema}));
        let new = "https://json-schema.org/draft/2020-12/schema";
        let old = "http://json-schema.org/draft-07/schema#";
        let titled = json!({"properties": {"a": {"title": "A"}}});
        let counted = json!({"$schema": new, "properties": {"a": {"format": "uint32"}}});
        assert_eq!(of(titled), Some(Library::Pydantic));
        assert_eq!(of(counted), Some(Library::Schemars));
        assert_eq!(of(json!({"$schema": old})), Some(Library::Zod));
        // Zod 4 and schemars both write this.
        assert_eq!(of(json!({"$schema": new})), None);
    }

    #[test]
    fn a_command_tells_the_language() {
        let of = Library::of_command;
        assert_eq!(of(".venv/bin/python3.12 -m shop"), Some(Library::Pydantic));
        assert_eq!(of("./dist/index.js --stdio"), Some(Library::Zod));
        assert_eq!(of("target/debug/shop"), Some(Library::Schemars));
        assert_eq!(of("./shop --port 1"), None);
        assert_eq!(of("target/debug/mcp-conform serve faulty"), None);
    }
}
