//! A request as a handler sees it.

use std::sync::Arc;

use serde_json::Value;

use super::peer::{ClientPeer, Out};
use super::server::FaultyServer;
use crate::faulty::script::revisions::MODERN;
use crate::faulty::script::{NamedFault, Script};

/// One request, with all that a handler needs.
pub(crate) struct Incoming<'a> {
    pub server: &'a FaultyServer,
    pub peer: &'a Arc<ClientPeer>,
    pub out: &'a Out,
    pub id: &'a Value,
    pub method: &'a str,
    pub params: &'a Value,
    pub revision: &'static str,
}

impl Incoming<'_> {
    pub fn script(&self) -> &Script {
        &self.server.script
    }

    pub fn has(&self, fault: NamedFault) -> bool {
        self.script().has(fault)
    }

    pub fn is_modern(&self) -> bool {
        self.revision >= MODERN
    }

    /// A field of `_meta` under the protocol's own prefix.
    pub fn meta(&self, name: &str) -> &Value {
        meta(self.params, name)
    }

    pub fn calls_a_listed_tool(&self) -> bool {
        self.method == "tools/call" && self.server.tool(&self.params["name"]).is_some()
    }
}

/// A field of `_meta` under the protocol's own prefix.
pub(crate) fn meta<'a>(params: &'a Value, name: &str) -> &'a Value {
    &params["_meta"][format!("io.modelcontextprotocol/{name}")]
}
