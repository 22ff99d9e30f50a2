//! What an SDK does on every server that is built on it.
//!
//! A case lists such habits under `sdks`. This one says that rmcp causes the findings of the kind
//! `label`:
//!
//! ```yaml
//! sdks:
//!   - { sdk: rmcp, kind: label }
//! ```

use super::finding::Finding;
use super::transport::Transport;
use crate::base::error::Result;
use crate::base::files::{Field, Keyed};
use strum::{IntoStaticStr, VariantNames};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum HabitKey {
    Sdk,
    Kind,
    Says,
    Transport,
}

/// Some SDKs, and the findings of a rule that they cause. Every condition that is given must hold.
#[derive(Clone, Debug)]
pub(crate) struct Habit {
    pub sdks: Vec<String>,
    kinds: Vec<String>,
    /// A part of the finding's message, which for a probe quotes the reply.
    says: Option<String>,
    transport: Option<Transport>,
}

impl Habit {
    pub fn read(field: &Field<'_>) -> Result<Self> {
        let fields = Keyed::read(field)?;
        let named = fields.required(HabitKey::Sdk)?;
        let sdks = named.strings()?;
        if sdks.is_empty() {
            return Err(named.must_be("the name of an SDK, or a list of names"));
        }
        Ok(Self {
            sdks,
            kinds: fields.or_default(HabitKey::Kind, Field::strings)?,
            says: fields.optional(HabitKey::Says, Field::string)?,
            transport: fields.optional(HabitKey::Transport, Transport::read)?,
        })
    }

    /// `transport` is `None` for a saved tool list.
    pub fn explains(&self, finding: &Finding, transport: Option<Transport>) -> bool {
        let is_kind = |kind: &String| self.kinds.contains(kind);
        let is_said = |words: &String| finding.message.contains(words);
        finding.breaks_rule()
            && (self.kinds.is_empty() || finding.kind.as_ref().is_some_and(is_kind))
            && self.says.as_ref().is_none_or(is_said)
            && (self.transport.is_none() || self.transport == transport)
    }
}
