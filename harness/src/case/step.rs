//! Steps and their expectations.

use super::read::Scope;
use crate::base::error::Result;
use crate::base::files::{Field, Fields};
use crate::base::json::{Json, pointer};
use crate::model::finding::Level;
use crate::schema::UserSchema;
use crate::talk::session::answers::CLIENT_FEATURES;
use base64::Engine as _;
use std::time::Duration;

const ACTIONS: [&str; 7] = [
    "call",
    "request",
    "notify",
    "raw",
    "raw_base64",
    "http",
    "wait",
];
const OUTCOME_KEYS: [&str; 3] = ["fails", "error", "silent"];
pub(super) const STEP_KEYS: [&str; 19] = [
    "call",
    "request",
    "notify",
    "raw",
    "raw_base64",
    "http",
    "wait",
    "arguments",
    "params",
    "fails",
    "error",
    "silent",
    "status",
    "expect",
    "capture",
    "timeout",
    "headers",
    "answers",
    "meta",
];
const ASSERTIONS: [&str; 7] = [
    "equals", "contains", "like", "matches", "schema", "exists", "lacks",
];
pub(super) const EXPECTATION_KEYS: [&str; 10] = [
    "at", "equals", "contains", "like", "matches", "schema", "exists", "lacks", "level", "message",
];

pub(crate) struct Step {
    /// The pointer to it in its file.
    pub at: String,
    pub action: Action,
    pub wanted: Wanted,
    /// The HTTP statuses that are right; any when empty.
    pub statuses: Vec<u16>,
    pub expectations: Vec<Expectation>,
    pub captures: Vec<Capture>,
    pub timeout: Option<Duration>,
    pub headers: Vec<(String, Option<String>)>,
    /// By method; each is a list of results.
    pub answers: Vec<(&'static str, Json)>,
    /// `meta: false`.
    pub bare: bool,
}

pub(crate) enum Action {
    Call {
        tool: String,
        arguments: Json,
    },
    Request {
        method: String,
        params: Option<Json>,
    },
    Notify {
        method: String,
        params: Option<Json>,
    },
    Raw(String),
    Bytes(Vec<u8>),
    Http(reqwest::Method),
    Wait(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    Success,
    /// A JSON-RPC error, or a result with `isError`.
    Failure,
    /// A JSON-RPC error with one of these codes.
    Error(Vec<i64>),
    Silence,
    /// The step says nothing of the reply.
    Anything,
}

pub(crate) struct Expectation {
    pub at: String,
    pub assertions: Vec<Assertion>,
    pub level: Level,
    /// Said before what was found.
    pub message: Option<String>,
}

pub(crate) enum Assertion {
    Equals(Json),
    Contains(Json),
    Like(Json),
    Matches(String),
    Schema(UserSchema),
    Exists(bool),
    Lacks(String),
}

pub(crate) struct Capture {
    pub name: String,
    pub at: String,
    /// Takes the first group, or else the whole match, out of the string at `at`.
    pub matches: Option<fancy_regex::Regex>,
    pub secret: bool,
}

pub(super) fn read_steps(field: &Field<'_>, scope: &mut Scope) -> Result<Vec<Step>> {
    if field.value.as_array().is_some_and(<[Json]>::is_empty) {
        return Err(field.error("a list of steps must not be empty"));
    }
    field.list(|step| read_step(&step, scope))
}

fn read_step(field: &Field<'_>, scope: &mut Scope) -> Result<Step> {
    let fields = field.fields(&STEP_KEYS)?;
    let action = read_action(&fields)?;
    scope.check_names(field)?;
    let statuses =
        fields.or_default("status", |status| status.one_or_more(|code| code.integer()))?;
    let step = Step {
        at: field.pointer.clone(),
        wanted: read_wanted(&fields, &action, &statuses)?,
        action,
        statuses,
        expectations: fields.or_default("expect", |list| {
            list.one_or_more(|one| read_expectation(&one, scope))
        })?,
        captures: fields.or_default("capture", |captures| captures.entries(read_capture))?,
        timeout: fields.optional("timeout", Field::seconds)?,
        headers: fields.or_default("headers", |headers| {
            headers.entries(|name, value| {
                Ok((
                    name.to_owned(),
                    (!value.value.is_null())
                        .then(|| value.string())
                        .transpose()?,
                ))
            })
        })?,
        answers: fields.or_default("answers", read_answers)?,
        bare: !fields.optional("meta", Field::bool)?.unwrap_or(true),
    };
    scope
        .names
        .extend(step.captures.iter().map(|capture| capture.name.clone()));
    Ok(step)
}

fn read_action(fields: &Fields<'_>) -> Result<Action> {
    let (kind, field) = fields.exactly_one(&ACTIONS)?;
    let belongs = |key: &str| match key {
        "arguments" => kind == "call",
        "params" => matches!(kind, "request" | "notify"),
        "meta" | "answers" => matches!(kind, "call" | "request"),
        "fails" | "error" => !matches!(kind, "wait" | "notify"),
        "status" | "headers" | "silent" => kind != "wait",
        _ => true,
    };
    if let Some((key, stray)) = STEP_KEYS
        .iter()
        .filter(|key| !belongs(key))
        .find_map(|key| Some((key, fields.get(key)?)))
    {
        return Err(stray.error(format!("`{key}` does not go with `{kind}`")));
    }
    let (text, params) = (
        field.string()?,
        fields.get("params").map(|params| params.value.clone()),
    );
    Ok(match kind {
        "call" => Action::Call {
            tool: text,
            arguments: fields
                .optional("arguments", arguments)?
                .unwrap_or_else(Json::object),
        },
        "request" => Action::Request {
            method: text,
            params,
        },
        "notify" => Action::Notify {
            method: text,
            params,
        },
        "raw" => Action::Raw(text),
        "raw_base64" => Action::Bytes(
            base64::engine::general_purpose::STANDARD
                .decode(text)
                .map_err(|_| field.must_be("Base64"))?,
        ),
        "http" => Action::Http(
            text.to_ascii_uppercase()
                .parse()
                .map_err(|_| field.must_be("an HTTP method"))?,
        ),
        _ => Action::Wait(text),
    })
}

/// A mapping, or a variable that holds one.
pub(super) fn arguments(field: &Field<'_>) -> Result<Json> {
    match field.value {
        Json::Object(_) => Ok(field.value.clone()),
        Json::String(text) if text.starts_with("${") => Ok(field.value.clone()),
        _ => Err(field.must_be("a mapping")),
    }
}

fn read_wanted(fields: &Fields<'_>, action: &Action, statuses: &[u16]) -> Result<Wanted> {
    let codes = fields.optional("error", |error| error.one_or_more(|code| code.integer()))?;
    let [fails, silent] = ["fails", "silent"].map(|key| fields.optional(key, Field::bool));
    let asks = matches!(action, Action::Call { .. } | Action::Request { .. });
    Ok(match (codes, fails?, silent?.unwrap_or(false)) {
        (Some(codes), None | Some(true), false) => Wanted::Error(codes),
        (None, Some(true), false) => Wanted::Failure,
        (None, Some(false), false) => Wanted::Success,
        (None, None, true) => Wanted::Silence,
        (None, None, false) if asks && statuses.iter().all(|status| *status < 300) => {
            Wanted::Success
        }
        (None, None, false) => Wanted::Anything,
        _ => {
            return Err(fields.0.error(format!(
                "this step's `{}` contradict each other",
                OUTCOME_KEYS.join("`, `")
            )));
        }
    })
}

pub(super) fn read_pointer(field: &Field<'_>) -> Result<String> {
    let at = field.string()?;
    match pointer::is_valid(&at) {
        true => Ok(at),
        false => Err(field.must_be("a JSON Pointer such as /structuredContent/id")),
    }
}

fn read_regex(field: &Field<'_>) -> Result<fancy_regex::Regex> {
    fancy_regex::Regex::new(field.str()?)
        .map_err(|error| field.error(format!("invalid regular expression: {error}")))
}

fn read_expectation(field: &Field<'_>, scope: &Scope) -> Result<Expectation> {
    let fields = field.fields(&EXPECTATION_KEYS)?;
    let mut assertions = Vec::new();
    for (key, wanted) in ASSERTIONS
        .into_iter()
        .filter_map(|key| Some((key, fields.get(key)?)))
    {
        if matches!(key, "contains" | "lacks" | "matches") && wanted.value.as_str() == Some("") {
            return Err(wanted.error(format!(
                "every string holds the empty text, so this `{key}` tests nothing"
            )));
        }
        assertions.push(match key {
            "equals" => Assertion::Equals(wanted.value.clone()),
            "contains" => Assertion::Contains(wanted.value.clone()),
            "like" => Assertion::Like(wanted.value.clone()),
            "matches" if wanted.str()?.contains("${") => Assertion::Matches(wanted.string()?),
            "matches" => Assertion::Matches(read_regex(&wanted)?.as_str().to_owned()),
            "schema" => Assertion::Schema(UserSchema::read(&wanted, scope.builtin)?),
            "exists" => Assertion::Exists(wanted.bool()?),
            _ => Assertion::Lacks(wanted.string()?),
        });
    }
    if assertions.is_empty() {
        return Err(field.error(format!(
            "an expectation needs one of `{}`",
            ASSERTIONS.join("`, `")
        )));
    }
    Ok(Expectation {
        at: fields.or_default("at", read_pointer)?,
        assertions,
        level: fields.or_default("level", read_level)?,
        message: fields.optional("message", Field::string)?,
    })
}

fn read_level(field: &Field<'_>) -> Result<Level> {
    field.choice(
        "level",
        &[("error", Level::Error), ("warning", Level::Warning)],
    )
}

fn read_capture(name: &str, field: Field<'_>) -> Result<Capture> {
    if Scope::is_reserved(name) || name.is_empty() || name.contains(['$', '{', '}']) {
        return Err(field.error(format!("a capture cannot be named `{name}`")));
    }
    let name = name.to_owned();
    if field.value.as_object().is_none() {
        return Ok(Capture {
            name,
            at: read_pointer(&field)?,
            matches: None,
            secret: false,
        });
    }
    let fields = field.fields(&["at", "matches", "secret"])?;
    let (at, matches) = (
        read_pointer(&fields.required("at")?)?,
        fields.optional("matches", read_regex)?,
    );
    Ok(Capture {
        name,
        at,
        matches,
        secret: fields.or_default("secret", Field::bool)?,
    })
}

fn read_answers(field: &Field<'_>) -> Result<Vec<(&'static str, Json)>> {
    let fields = field.fields(&CLIENT_FEATURES.map(|(feature, _)| feature))?;
    let result = |one: Field<'_>| {
        one.value
            .as_object()
            .map(|_| one.value.clone())
            .ok_or_else(|| one.must_be("a mapping: the result to send"))
    };
    let scripted = CLIENT_FEATURES
        .into_iter()
        .filter_map(|(feature, method)| Some((method, fields.get(feature)?)));
    scripted
        .map(|(method, results)| Ok((method, results.one_or_more(result)?.into())))
        .collect()
}
