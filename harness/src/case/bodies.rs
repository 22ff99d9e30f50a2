//! The `shape`, `roundtrip` and `drift` bodies.

use super::check::{Named, PartCheck};
use super::read::{Scope, read_check};
use super::step;
use super::step::Step;
use super::template;
use crate::base::error::Result;
use crate::base::files::Field;
use crate::base::json::Json;
use crate::case::payload::SET_NAMES;
use crate::model::catalog::Catalog;
use crate::schema::UserSchema;
use std::sync::Arc;

pub(super) const SHAPE_KEYS: [&str; 8] = [
    "tool", "each", "when", "like", "must", "check", "with", "message",
];
pub(super) const ROUNDTRIP_KEYS: [&str; 4] = ["payloads", "values", "steps", "at"];
pub(super) const DRIFT_KEYS: [&str; 5] = ["before", "after", "tool", "expect", "client"];
pub(super) const CLIENT_KEYS: [&str; 6] = [
    "refresh",
    "call",
    "arguments",
    "decision",
    "retry",
    "result",
];

pub(crate) struct Shape {
    /// A name or glob.
    pub tool: Option<String>,
    pub each: Each,
    /// Picks the parts to which the tests apply.
    pub when: Option<UserSchema>,
    pub tests: Vec<ShapeTest>,
    /// With `${tool}`, `${name}`, `${key}`, `${pointer}` and `${value}`.
    pub message: Option<String>,
}

pub(crate) enum ShapeTest {
    Like(Json),
    Must(UserSchema),
    Check(Named<PartCheck>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Each {
    List,
    /// The list with each tool's name in place of its definition, which spares copying a large one.
    Names,
    Tool,
    Input,
    Output,
    InputSubschema,
    OutputSubschema,
    InputProperty,
    OutputProperty,
    /// These three take both of a tool's schemas.
    Schema,
    Subschema,
    Property,
    /// Every successful result of a call in the run.
    Result,
}

impl Each {
    pub const NAMES: [(&str, Self); 13] = [
        ("list", Self::List),
        ("names", Self::Names),
        ("tool", Self::Tool),
        ("input", Self::Input),
        ("output", Self::Output),
        ("input-subschema", Self::InputSubschema),
        ("output-subschema", Self::OutputSubschema),
        ("input-property", Self::InputProperty),
        ("output-property", Self::OutputProperty),
        ("schema", Self::Schema),
        ("subschema", Self::Subschema),
        ("property", Self::Property),
        ("result", Self::Result),
    ];

    pub fn is_whole_list(self) -> bool {
        matches!(self, Self::List | Self::Names)
    }

    /// A part of either schema, as that part of one of them.
    pub fn on_side(self, [root, subschema, property]: [Self; 3]) -> Self {
        match self {
            Self::Schema => root,
            Self::Subschema => subschema,
            Self::Property => property,
            other => other,
        }
    }
}

pub(super) fn read_shape(field: &Field<'_>, scope: &Scope) -> Result<Shape> {
    let fields = field.fields(&SHAPE_KEYS)?;
    ["tool", "like", "must", "when"]
        .iter()
        .filter_map(|key| fields.get(key))
        .try_for_each(|part| scope.check_names(&part))?;
    let schema = |field: &Field<'_>| UserSchema::read(field, scope.builtin);
    let mut tests = Vec::from_iter(
        fields
            .get("like")
            .map(|like| ShapeTest::Like(like.value.clone())),
    );
    tests.extend(fields.optional("must", schema)?.map(ShapeTest::Must));
    tests.extend(read_check(&fields, PartCheck::by_name)?.map(ShapeTest::Check));
    if tests.is_empty() {
        return Err(field.error("`shape` needs `like`, `must` or `check`"));
    }
    if let Some(message) = fields.get("message") {
        scope
            .with(&["tool", "name", "key", "pointer", "value"])
            .check_names(&message)?;
    }
    Ok(Shape {
        tool: fields.optional("tool", Field::string)?,
        each: fields
            .optional("each", |each| each.choice("part", &Each::NAMES))?
            .unwrap_or(Each::Tool),
        when: fields.optional("when", schema)?,
        tests,
        message: fields.optional("message", Field::string)?,
    })
}

pub(crate) struct Roundtrip {
    pub payloads: Payloads,
    pub steps: Vec<Step>,
    /// Pointers into the last result; the whole of it is searched when there are none.
    pub at: Vec<String>,
}

pub(crate) struct Payloads {
    pub sets: Vec<&'static str>,
    /// Sent as they are written: `${name}` is not expanded in them.
    pub values: Vec<Json>,
}

pub(super) fn read_roundtrip(field: &Field<'_>, scope: &mut Scope) -> Result<Roundtrip> {
    let fields = field.fields(&ROUNDTRIP_KEYS)?;
    let payloads = Payloads {
        sets: fields.or_default("payloads", |sets| {
            sets.one_or_more(|set| one_of(&set, "payload set", SET_NAMES))
        })?,
        values: fields.or_default("values", |values| {
            values.list(|value| Ok(value.value.clone()))
        })?,
    };
    if payloads.sets.is_empty() && payloads.values.is_empty() {
        return Err(field.error("`roundtrip` needs `payloads` (named sets) or `values`"));
    }
    let written = fields.required("steps")?;
    scope.names.push("payload".to_owned());
    let steps = step::read_steps(&written, scope)?;
    let sends = |step: &Json| {
        ["arguments", "params", "raw", "answers", "headers"]
            .iter()
            .any(|key| template::uses(&step[*key], "payload"))
    };
    if !written.value.items().iter().any(sends) {
        return Err(written.error("no step sends `${payload}`, so this round trip tests nothing"));
    }
    fields
        .get("at")
        .iter()
        .try_for_each(|at| scope.check_names(at))?;
    Ok(Roundtrip {
        payloads,
        steps,
        at: fields.or_default("at", |at| at.one_or_more(|one| step::read_pointer(&one)))?,
    })
}

pub(crate) struct Drift {
    pub before: ToolList,
    /// The server under test when absent.
    pub after: Option<ToolList>,
    /// A name or glob.
    pub tool: Option<String>,
    /// The name of a verdict.
    pub expect: Option<&'static str>,
    pub client: Option<CachingClient>,
}

pub(crate) type ToolList = Arc<Catalog>;

pub(crate) struct CachingClient {
    pub refresh: bool,
    pub call: String,
    pub arguments: Json,
    /// `proceed`, `retry` or `fallback`.
    pub decision: Option<&'static str>,
    pub retry: Option<Json>,
    /// Whether the call that is sent must succeed.
    pub succeeds: Option<bool>,
}

fn one_of(field: &Field<'_>, what: &str, names: &[&'static str]) -> Result<&'static str> {
    field.choice(
        what,
        &names.iter().map(|name| (*name, *name)).collect::<Vec<_>>(),
    )
}

pub(super) fn read_drift(field: &Field<'_>, scope: &Scope) -> Result<Drift> {
    let fields = field.fields(&DRIFT_KEYS)?;
    ["tool", "client"]
        .iter()
        .filter_map(|key| fields.get(key))
        .try_for_each(|part| scope.check_names(&part))?;
    if let (Some(_), Some(stray)) = (
        fields.get("client"),
        fields.get("after").or(fields.get("expect")),
    ) {
        return Err(stray.error(
            "a case with `client` is judged on the live server, by `decision` and `result`",
        ));
    }
    let verdicts = [
        "breaking",
        "undecided",
        "compatible",
        "cosmetic",
        "unchanged",
    ];
    Ok(Drift {
        before: read_tool_list(&fields.required("before")?, scope)?,
        after: fields.optional("after", |after| read_tool_list(after, scope))?,
        tool: fields.optional("tool", Field::string)?,
        expect: fields.optional("expect", |expect| one_of(expect, "verdict", &verdicts))?,
        client: fields.optional("client", read_client)?,
    })
}

fn read_tool_list(field: &Field<'_>, scope: &Scope) -> Result<ToolList> {
    match (field.value, field.value.get("tools").unwrap_or(field.value)) {
        (Json::String(path), _) => scope
            .tool_list(path)
            .map_err(|error| field.error(error.to_string())),
        (_, Json::Array(tools)) => Ok(Arc::new(Catalog {
            tools: tools.clone(),
            ..Catalog::default()
        })),
        _ => Err(field.must_be("a file name or a list of tools")),
    }
}

fn read_client(field: &Field<'_>) -> Result<CachingClient> {
    let fields = field.fields(&CLIENT_KEYS)?;
    let client = CachingClient {
        refresh: fields.optional("refresh", Field::bool)?.unwrap_or(true),
        call: fields.required("call")?.string()?,
        arguments: fields
            .optional("arguments", step::arguments)?
            .unwrap_or_else(Json::object),
        decision: fields.optional("decision", |decision| {
            one_of(decision, "decision", &["proceed", "retry", "fallback"])
        })?,
        retry: fields.optional("retry", step::arguments)?,
        succeeds: fields.optional("result", |result| {
            result.choice("result", &[("ok", true), ("error", false)])
        })?,
    };
    if client.decision.is_none() && client.succeeds.is_none() {
        return Err(field.error("`client` needs `decision` or `result`, or it tests nothing"));
    }
    Ok(client)
}
