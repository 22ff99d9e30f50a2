//! The `drift` body, which holds a saved tool list against a later one.

use super::scope::ReadScope;
use super::step_reader::read_arguments;
use crate::base::error::Result;
use crate::base::files::{Field, Keyed};
use crate::base::json::Json;
use crate::model::catalog::Catalog;
use std::sync::Arc;
use strum::{Display, EnumIter, IntoStaticStr, VariantNames};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum DriftKey {
    Before,
    After,
    Tool,
    Expect,
    Client,
}

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum ClientKey {
    Refresh,
    Call,
    Arguments,
    Decision,
    Retry,
    Result,
}

pub(crate) struct Drift {
    pub before: Arc<Catalog>,
    /// The server under test when absent.
    pub after: Option<Arc<Catalog>>,
    /// A name or glob.
    pub tool: Option<String>,
    pub expect: Option<ExpectedVerdict>,
    pub client: Option<CachingClient>,
}

/// The verdict that a case expects of the comparison.
#[derive(Clone, Copy, Debug, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ExpectedVerdict {
    Breaking,
    Undecided,
    Compatible,
    Cosmetic,
    Unchanged,
}

/// A client that holds the `before` list, and calls one of its tools on the live server.
pub(crate) struct CachingClient {
    /// Whether it lists the tools again before the call.
    pub refresh: bool,
    pub call: String,
    pub arguments: Json,
    /// What it must decide.
    pub decision: Option<Decision>,
    /// The arguments that it sends if it decides to retry.
    pub retry: Option<Json>,
    /// Whether the call that is sent must succeed.
    pub succeeds: Option<bool>,
}

/// What a caching client does about its call, once it has seen the live list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Decision {
    /// The old arguments still fit.
    Proceed,
    /// They may not, so it sends others.
    Retry,
    /// The live list says nothing of the tool, so it goes by the one that it holds.
    Fallback,
}

pub(super) fn read_drift(field: &Field<'_>, scope: &ReadScope) -> Result<Drift> {
    let fields = Keyed::read(field)?;
    for key in [DriftKey::Tool, DriftKey::Client] {
        if let Some(part) = fields.get(key) {
            scope.check_names(&part)?;
        }
    }
    if fields.get(DriftKey::Client).is_some()
        && let Some(stray) = fields.get(DriftKey::After).or(fields.get(DriftKey::Expect))
    {
        return Err(stray.error(
            "a case with `client` is judged on the live server, by `decision` and `result`",
        ));
    }
    Ok(Drift {
        before: read_tool_list(&fields.required(DriftKey::Before)?, scope)?,
        after: fields.optional(DriftKey::After, |after| read_tool_list(after, scope))?,
        tool: fields.optional(DriftKey::Tool, Field::string)?,
        expect: fields.optional(DriftKey::Expect, |expect| expect.variant("verdict"))?,
        client: fields.optional(DriftKey::Client, read_client)?,
    })
}

/// The name of a file, a list of tools, or `{ tools: [...] }`.
fn read_tool_list(field: &Field<'_>, scope: &ReadScope) -> Result<Arc<Catalog>> {
    if let Json::String(path) = field.value {
        return scope
            .tool_list(path)
            .map_err(|error| field.error(error.to_string()));
    }
    let Json::Array(tools) = field.value.get("tools").unwrap_or(field.value) else {
        return Err(field.must_be("a file name or a list of tools"));
    };
    Ok(Arc::new(Catalog {
        tools: tools.clone(),
        ..Catalog::default()
    }))
}

fn read_client(field: &Field<'_>) -> Result<CachingClient> {
    let fields = Keyed::read(field)?;
    let client = CachingClient {
        refresh: fields
            .optional(ClientKey::Refresh, Field::bool)?
            .unwrap_or(true),
        call: fields.required(ClientKey::Call)?.string()?,
        arguments: fields
            .optional(ClientKey::Arguments, read_arguments)?
            .unwrap_or_else(Json::object),
        decision: fields.optional(ClientKey::Decision, |name| name.variant("decision"))?,
        retry: fields.optional(ClientKey::Retry, read_arguments)?,
        succeeds: fields.optional(ClientKey::Result, |result| {
            result.choice("result", &[("ok", true), ("error", false)])
        })?,
    };
    if client.decision.is_none() && client.succeeds.is_none() {
        return Err(field.error("`client` needs `decision` or `result`, or it tests nothing"));
    }
    Ok(client)
}
