//! What the two sides of a connection have settled between them.

use super::log::FindingLog;
use crate::base::json::Json;
use crate::case::check::MessageCheck;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::Seen;
use strum::{Display, EnumString};

pub(super) struct Agreement {
    pub revision: Revision,
    pub transport: Transport,
    /// Null until the server has made them known.
    pub server_capabilities: Json,
    /// From `initialize`; since 2026-07-28 each request has its own.
    pub client_capabilities: Json,
    /// Whether the client has sent `notifications/initialized`.
    pub initialized: bool,
    /// From the latest `logging/setLevel` that succeeded.
    pub log_level: Option<LogSetting>,
}

#[derive(Clone, Copy)]
pub(super) struct LogSetting {
    pub level: LogLevel,
    /// How many requests the client had sent when the server agreed to it.
    pub requests_before: u64,
}

impl Agreement {
    pub fn new(revision: Revision, transport: Transport) -> Self {
        Self {
            revision,
            transport,
            server_capabilities: Json::Null,
            client_capabilities: Json::Null,
            initialized: false,
            log_level: None,
        }
    }

    pub fn update(&mut self, seen: &Seen<'_>) {
        self.revision = seen.revision;
        self.transport = seen.transport;
        if self.server_capabilities.is_null() {
            self.server_capabilities = seen.capabilities.clone();
            self.client_capabilities = seen.client_capabilities.clone();
        }
    }

    /// Whether the server has made its capabilities known, and left out this one, which it has just
    /// used. `capability` is a pointer, such as `/tools/listChanged`.
    pub fn server_lacks(&self, capability: &str, log: &mut FindingLog) -> bool {
        if self.server_capabilities.is_null() {
            return false;
        }
        log.mark_exercised(MessageCheck::DeclaredCapabilities);
        let declared = self.server_capabilities.pointer(capability);
        matches!(declared, None | Some(Json::Null | Json::Bool(false)))
    }
}

/// How a finding names a capability: `/tools/listChanged` is `tools.listChanged`.
pub(super) fn capability_name(pointer: &str) -> String {
    pointer.trim_start_matches('/').replace('/', ".")
}

/// From the least severe to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub(super) enum LogLevel {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

impl LogLevel {
    pub fn read(name: &Json) -> Option<Self> {
        name.as_str()?.parse().ok()
    }
}
