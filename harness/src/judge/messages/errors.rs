//! The rules for an error: its shape, the range of its code, and what a defined code means.

use super::agreement::Agreement;
use super::log::{ComparedPart, FindingLog};
use super::requests::Asked;
use super::shape_faults;
use crate::base::json::Json;
use crate::case::check::MessageCheck;
use crate::model::error_codes::{
    ELICITATION_REQUIRED, HEADER_MISMATCH, MISSING_CAPABILITY, RESOURCE_NOT_FOUND,
    UNSUPPORTED_VERSION,
};
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::model::transport::Transport;

/// Judges one error.
pub(super) struct ErrorJudge<'a> {
    /// None if it names no request, as when it refuses input that is not JSON.
    pub asked: Option<&'a Asked>,
    pub agreement: &'a Agreement,
    pub log: &'a mut FindingLog,
}

impl ErrorJudge<'_> {
    pub fn judge(&mut self, error: &Json) {
        self.shape(error, self.agreement.revision);
        let Some(code) = error["code"].as_i64() else {
            return;
        };
        self.log.mark_exercised(MessageCheck::ErrorCodes);
        if let Some(problem) = self.misuse(code, &error["data"]) {
            self.report_code(error, Level::Error, problem);
        } else if self.agreement.revision.is_modern()
            && let Some((level, problem)) = out_of_range(code)
        {
            self.report_code(error, level, problem);
        }
    }

    /// For a refusal that a gateway may have sent. Only a code that nobody may use counts.
    pub fn forbidden_code(&mut self, error: &Json) {
        let problem = error["code"].as_i64().and_then(out_of_range);
        if let Some((Level::Error, problem)) = problem
            && self.agreement.revision.is_modern()
        {
            self.report_code(error, Level::Error, problem);
        }
    }

    pub fn shape(&mut self, error: &Json, revision: Revision) {
        let part = ComparedPart {
            name: format!("error for {}", self.subject()),
            method: self.asked.map_or("an error", |asked| &asked.method),
            value: error,
            tool: self.asked.and_then(Asked::tool),
        };
        let comparison = shape_faults::compare_error(error, revision);
        self.log.mark_formats(&comparison.formats);
        for fault in &comparison.faults {
            // What `data` must hold depends on the code. The rest of an error is plain JSON-RPC.
            let check = if fault.pointer.starts_with("/data") {
                MessageCheck::ErrorCodes
            } else {
                MessageCheck::Envelopes
            };
            self.log.report_fault(check, &part, fault);
        }
    }

    fn subject(&self) -> &str {
        self.asked
            .map_or("a refused message", |asked| &asked.method)
    }

    fn report_code(&mut self, error: &Json, level: Level, problem: &str) {
        let subject = self.subject();
        let code = &error["code"];
        let why = format!("The error for {subject} has the code {code}, {problem}");
        let finding = Finding::new(level, why)
            .place(subject)
            .cause(format!("{code}, {problem}"))
            .excerpt(error.compact());
        self.log.report(MessageCheck::ErrorCodes, finding);
    }

    /// Why a code that the specification defines cannot be meant as it is defined.
    fn misuse(&self, code: i64, data: &Json) -> Option<&'static str> {
        let revision = self.agreement.revision;
        match code {
            ELICITATION_REQUIRED if revision == Revision::V2025_11_25 => {
                let is_empty = data["elicitations"].as_array()?.is_empty();
                is_empty.then_some("but lists no elicitation")
            }
            _ if !revision.is_modern() => None,
            HEADER_MISMATCH if self.agreement.transport == Transport::Stdio => {
                Some("which is about HTTP headers, and stdio has none")
            }
            HEADER_MISMATCH if self.asked?.has_right_headers => {
                Some("although the headers matched the body")
            }
            MISSING_CAPABILITY => {
                let declared = self.asked?.meta("clientCapabilities");
                let required = &data["requiredCapabilities"];
                covers(declared, required)
                    .then_some("but names no capability that the client lacks")
            }
            UNSUPPORTED_VERSION => self.misused_version_error(self.asked?, data),
            _ => None,
        }
    }

    fn misused_version_error(&self, asked: &Asked, data: &Json) -> Option<&'static str> {
        // A changed header may name another version than the body does.
        if asked.has_changed_headers {
            return None;
        }
        let stated = asked.meta("protocolVersion").as_str()?;
        let has_served_it = !self.agreement.server_capabilities.is_null()
            && stated == self.agreement.revision.as_str();
        if has_served_it {
            Some("although the server speaks the version that was asked for")
        } else if data["requested"].as_str()? != stated {
            Some("but `requested` is not the version that was asked for")
        } else if data["supported"].items().contains(&stated.into()) && !is_known(stated) {
            Some("but `supported` holds the version that it refuses")
        } else {
            None
        }
    }
}

/// A server may list an older revision that it serves only after a handshake.
fn is_known(version: &str) -> bool {
    Revision::parse(version).is_ok()
}

/// What is wrong with a code in 2026-07-28, whatever it is used for.
fn out_of_range(code: i64) -> Option<(Level, &'static str)> {
    Some(match code {
        RESOURCE_NOT_FOUND | ELICITATION_REQUIRED => (Level::Error, "which 2026-07-28 withdrew"),
        -32099..=-32023 => (Level::Error, "which is reserved for the specification"),
        -32019..=-32000 => (
            Level::Warning,
            "from a range that new servers should not use",
        ),
        // The codes that JSON-RPC and the specification define.
        -32700 | -32603..=-32600 | -32022..=-32020 => return None,
        -32768..=-32100 => (Level::Warning, "from the range that JSON-RPC reserves"),
        _ => return None,
    })
}

/// Whether the `declared` capabilities hold all of the `required` ones.
/// It goes no deeper than `declared`, which is the client's own.
fn covers(declared: &Json, required: &Json) -> bool {
    if required.as_object().is_none() {
        return !required.is_null() && declared == required;
    }
    required.members().all(|(name, inner)| {
        let declared = declared.get(name);
        declared.is_some_and(|declared| covers(declared, inner))
    })
}
