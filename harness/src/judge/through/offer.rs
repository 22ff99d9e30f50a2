//! A tool as a client shows it to the model.

use crate::base::json::Json;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Offer {
    /// The group that it is in, where the model API has groups.
    pub namespace: Option<String>,
    pub name: String,
    pub description: String,
    pub parameters: Parameters,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Parameters {
    /// Null where the client gives none.
    Schema(Json),
    /// The TypeScript declaration of a function.
    Declaration(String),
}

impl Offer {
    /// `mcp__tested__echo`, also for the tool `echo` in the namespace `mcp__tested`.
    pub fn full_name(&self) -> String {
        match &self.namespace {
            Some(namespace) => format!("{}__{}", namespace.trim_end_matches('_'), self.name),
            None => self.name.clone(),
        }
    }

    /// Its name without what the client puts before each of the server's tools.
    pub fn bare_name(&self, prefix: &str) -> String {
        let name = self.full_name();
        name.strip_prefix(prefix).unwrap_or(&name).to_owned()
    }
}
