//! A step: one thing to send or wait for, and what must come of it.

use super::capture::{Capture, read_capture};
use super::expectation::{Expectation, read_expectation};
use super::scope::ReadScope;
use super::template;
use crate::base::error::Result;
use crate::base::files::{Field, Keyed, Name};
use crate::base::json::Json;
use crate::talk::session::answers::CLIENT_FEATURES;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use std::time::Duration;
use strum::{EnumIter, IntoStaticStr, VariantNames};

/// The lowest HTTP status that is no success.
const FIRST_UNSUCCESSFUL_STATUS: u16 = 300;
/// The value of `fails` with which a step takes any reply.
pub(crate) const ANY_REPLY: &str = "maybe";

/// A step has exactly one of these.
#[derive(Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum ActionKey {
    Call,
    Request,
    Notify,
    Raw,
    RawBase64,
    Http,
    Wait,
}

#[derive(Clone, Copy, EnumIter, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum StepKey {
    Arguments,
    Params,
    Fails,
    Error,
    Silent,
    Status,
    Expect,
    Capture,
    Timeout,
    Headers,
    Answers,
    Meta,
}

pub(super) fn step_keys() -> Vec<&'static str> {
    [ActionKey::VARIANTS, StepKey::VARIANTS].concat()
}

impl StepKey {
    fn goes_with(self, action: ActionKey) -> bool {
        use ActionKey::{Call, Notify, Request, Wait};
        match self {
            Self::Arguments => action == Call,
            Self::Params => matches!(action, Request | Notify),
            Self::Meta | Self::Answers => matches!(action, Call | Request),
            Self::Fails | Self::Error => !matches!(action, Wait | Notify),
            Self::Status | Self::Headers | Self::Silent => action != Wait,
            Self::Expect | Self::Capture | Self::Timeout => true,
        }
    }
}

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
    /// By name. `None` leaves out a header that would otherwise be sent.
    pub headers: Vec<(String, Option<String>)>,
    /// For each method of the server's own requests, the list of results to answer with.
    pub answers: Vec<(&'static str, Json)>,
    /// Whether the step says `meta: false`.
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

impl Step {
    /// Lets what follows this step use its captures.
    pub(super) fn define_captures(&self, scope: &mut ReadScope) {
        for capture in &self.captures {
            scope.define(&capture.name);
        }
    }
}

/// Whether a step, as it is written, sends `${variable}` to the server.
pub(super) fn sends(step: &Json, variable: &str) -> bool {
    let sent = [
        StepKey::Arguments.name(),
        StepKey::Params.name(),
        ActionKey::Raw.name(),
        StepKey::Answers.name(),
        StepKey::Headers.name(),
    ];
    sent.into_iter()
        .any(|key| template::uses(&step[key], variable))
}

pub(super) fn read_steps(field: &Field<'_>, scope: &mut ReadScope) -> Result<Vec<Step>> {
    let steps = field.list(|step| read_step(&step, scope))?;
    if steps.is_empty() {
        return Err(field.error("a list of steps must not be empty"));
    }
    Ok(steps)
}

fn read_step(field: &Field<'_>, scope: &mut ReadScope) -> Result<Step> {
    let fields = Keyed::allowing(field, &step_keys())?;
    let action = read_action(&fields)?;
    scope.check_names(field)?;
    let statuses = fields.or_default(StepKey::Status, read_integers)?;
    let step = Step {
        at: field.pointer.clone(),
        wanted: read_wanted(&fields, &action, &statuses)?,
        action,
        statuses,
        expectations: fields.or_default(StepKey::Expect, |list| {
            list.one_or_more(|one| read_expectation(&one, scope.origin))
        })?,
        captures: fields.or_default(StepKey::Capture, |all| all.entries(read_capture))?,
        timeout: fields.optional(StepKey::Timeout, Field::seconds)?,
        headers: fields.or_default(StepKey::Headers, |all| all.entries(read_header))?,
        answers: fields.or_default(StepKey::Answers, read_answers)?,
        bare: fields.optional(StepKey::Meta, Field::bool)? == Some(false),
    };
    step.define_captures(scope);
    Ok(step)
}

fn read_action(fields: &Keyed<'_, StepKey>) -> Result<Action> {
    let (action, field) = fields.exactly_one::<ActionKey>()?;
    for (key, value) in fields.present::<StepKey>() {
        if !key.goes_with(action) {
            let problem = format!("`{}` does not go with `{}`", key.name(), action.name());
            return Err(value.error(problem));
        }
    }
    let text = field.string()?;
    let params = fields.get(StepKey::Params).map(|given| given.value.clone());
    Ok(match action {
        ActionKey::Call => Action::Call {
            tool: text,
            arguments: fields
                .optional(StepKey::Arguments, read_arguments)?
                .unwrap_or_else(Json::object),
        },
        ActionKey::Request => Action::Request {
            method: text,
            params,
        },
        ActionKey::Notify => Action::Notify {
            method: text,
            params,
        },
        ActionKey::Raw => Action::Raw(text),
        ActionKey::RawBase64 => {
            let bytes = BASE64_STANDARD.decode(text);
            Action::Bytes(bytes.map_err(|_| field.must_be("Base64"))?)
        }
        ActionKey::Http => {
            let method = text.to_ascii_uppercase().parse();
            Action::Http(method.map_err(|_| field.must_be("an HTTP method"))?)
        }
        ActionKey::Wait => Action::Wait(text),
    })
}

/// A mapping, or a variable that holds one.
pub(super) fn read_arguments(field: &Field<'_>) -> Result<Json> {
    match field.value {
        Json::Object(_) => Ok(field.value.clone()),
        Json::String(text) if text.starts_with("${") => Ok(field.value.clone()),
        _ => Err(field.must_be("a mapping")),
    }
}

fn read_integers<T: TryFrom<i64>>(field: &Field<'_>) -> Result<Vec<T>> {
    field.one_or_more(|number| number.integer())
}

fn read_wanted(fields: &Keyed<'_, StepKey>, action: &Action, statuses: &[u16]) -> Result<Wanted> {
    let codes = fields.optional(StepKey::Error, read_integers)?;
    let fails = fields.optional(StepKey::Fails, read_fails)?;
    let is_silent = fields.or_default(StepKey::Silent, Field::bool)?;
    let speaks_of_reply = codes.is_some() || fails.is_some();
    let may_succeed = matches!(fails, Some(Wanted::Success | Wanted::Anything));
    if (is_silent && speaks_of_reply) || (codes.is_some() && may_succeed) {
        let problem = "this step's `fails`, `error`, `silent` contradict each other";
        return Err(fields.whole().error(problem));
    }
    if is_silent {
        return Ok(Wanted::Silence);
    }
    if let Some(codes) = codes {
        return Ok(Wanted::Error(codes));
    }
    Ok(fails.unwrap_or_else(|| wanted_by_default(action, statuses)))
}

fn read_fails(field: &Field<'_>) -> Result<Wanted> {
    match field.value {
        Json::Bool(true) => Ok(Wanted::Failure),
        Json::Bool(false) => Ok(Wanted::Success),
        Json::String(word) if word == ANY_REPLY => Ok(Wanted::Anything),
        _ => Err(field.must_be("true or false, or maybe")),
    }
}

/// A request must succeed, unless the step allows an HTTP status that is no success.
fn wanted_by_default(action: &Action, statuses: &[u16]) -> Wanted {
    let is_request = matches!(action, Action::Call { .. } | Action::Request { .. });
    let may_be_refused = statuses
        .iter()
        .any(|status| *status >= FIRST_UNSUCCESSFUL_STATUS);
    if is_request && !may_be_refused {
        Wanted::Success
    } else {
        Wanted::Anything
    }
}

fn read_header(name: &str, field: Field<'_>) -> Result<(String, Option<String>)> {
    let value = match field.value {
        Json::Null => None,
        _ => Some(field.string()?),
    };
    Ok((name.to_owned(), value))
}

fn read_answers(field: &Field<'_>) -> Result<Vec<(&'static str, Json)>> {
    let fields = field.fields(&CLIENT_FEATURES.map(|(feature, _)| feature))?;
    let mut answers = Vec::new();
    for (feature, method) in CLIENT_FEATURES {
        if let Some(results) = fields.get(feature) {
            answers.push((method, results.one_or_more(read_answer)?.into()));
        }
    }
    Ok(answers)
}

fn read_answer(field: Field<'_>) -> Result<Json> {
    match field.value {
        Json::Object(_) => Ok(field.value.clone()),
        _ => Err(field.must_be("a mapping: the result to send")),
    }
}
