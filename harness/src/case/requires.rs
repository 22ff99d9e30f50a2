//! What a case needs of a server, and without which it is skipped.

use super::scope::ReadScope;
use crate::base::error::Result;
use crate::base::files::{Field, Keyed};
use crate::base::text;
use crate::model::transport::Transport;
use strum::{IntoStaticStr, VariantNames};

const CAPABILITIES: [&str; 8] = [
    "tools",
    "resources",
    "prompts",
    "logging",
    "completions",
    "tasks",
    "experimental",
    "extensions",
];

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum RequiresKey {
    Tools,
    Capabilities,
    Env,
    Transport,
    ValidCalls,
}

#[derive(Default, PartialEq)]
pub(crate) struct Requires {
    pub tools: Vec<String>,
    /// Such as `tools` or `resources.subscribe`.
    pub capabilities: Vec<String>,
    pub env: Vec<String>,
    /// Any of these; all when empty.
    pub transports: Vec<Transport>,
    /// A call that the tool's schema forbids may be refused.
    pub has_valid_calls: bool,
}

pub(super) fn read_requires(field: &Field<'_>, scope: &ReadScope) -> Result<Requires> {
    let fields = Keyed::read(field)?;
    scope.check_names(field)?;
    Ok(Requires {
        tools: fields.or_default(RequiresKey::Tools, Field::strings)?,
        capabilities: fields.or_default(RequiresKey::Capabilities, |names| {
            names.one_or_more(read_capability)
        })?,
        env: fields.or_default(RequiresKey::Env, Field::strings)?,
        transports: fields.or_default(RequiresKey::Transport, |names| {
            names.one_or_more(|name| Transport::read(&name))
        })?,
        has_valid_calls: fields.or_default(RequiresKey::ValidCalls, Field::bool)?,
    })
}

/// Checks the part before the first dot, since a misspelt capability would skip the case for ever.
fn read_capability(field: Field<'_>) -> Result<String> {
    if let Some(first) = field.str()?.split('.').next()
        && !CAPABILITIES.contains(&first)
    {
        return Err(field.error(text::unknown("capability", first, CAPABILITIES)));
    }
    field.string()
}
