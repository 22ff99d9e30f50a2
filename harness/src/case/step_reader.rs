//! Reading steps from a case file, and refusing those that could not run or be judged.

use super::capture::read_capture;
use super::expectation::{Expectation, read_expectation, read_header_expectation};
use super::scenario::{self, SceneKey};
use super::scope::ReadScope;
use super::snapshot::read_snapshot;
use super::step::{ANY_REPLY, Action, Step, Wanted};
use super::step_keys::{ActionKey, StepKey, step_keys};
use super::template;
use crate::base::error::Result;
use crate::base::files::{Field, Keyed, Name as _};
use crate::base::json::Json;
use crate::talk::session::answers::CLIENT_FEATURES;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use strum::VariantNames as _;

/// The lowest HTTP status that is no success.
const FIRST_UNSUCCESSFUL_STATUS: u16 = 300;

pub(super) fn read_steps(field: &Field<'_>, scope: &mut ReadScope) -> Result<Vec<Step>> {
    let steps = field.list(|step| read_step(&step, scope))?;
    if steps.is_empty() {
        return Err(field.error("a list of steps must not be empty"));
    }
    Ok(steps)
}

fn read_step(field: &Field<'_>, scope: &mut ReadScope) -> Result<Step> {
    let fields = Keyed::allowing(field, &step_keys())?;
    let action = read_action(&fields, scope)?;
    check_reply_keys(&fields, &action)?;
    check_names(field, scope)?;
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
        expected_headers: fields.or_default(StepKey::ExpectHeaders, |all| {
            read_expected_headers(all, scope)
        })?,
        snapshot: fields.optional(StepKey::Snapshot, read_snapshot)?,
        timeout: fields.optional(StepKey::Timeout, Field::seconds)?,
        until: fields.optional(StepKey::Until, Field::seconds)?,
        within: fields.optional(StepKey::Within, Field::seconds)?,
        cancel_after: fields.optional(StepKey::CancelAfter, Field::seconds)?,
        headers: fields.or_default(StepKey::Headers, |all| all.entries(read_header))?,
        answers: fields.or_default(StepKey::Answers, read_answers)?,
        bare: fields.optional(StepKey::Meta, Field::bool)? == Some(false),
        scene: scenario::read_scene_keys(field, &step_keys(), scope)?,
    };
    step.define_captures(scope);
    Ok(step)
}

/// A step makes its captures before it is judged, so its `expect` may use them.
fn check_names(step: &Field<'_>, scope: &ReadScope) -> Result<()> {
    let mut with_captures = scope.clone();
    for (name, _) in step.value[StepKey::Capture.name()].members() {
        with_captures.define(name);
    }
    let checked = step.entries(|key, value| match key {
        // Each of its steps has been checked as one.
        _ if key == ActionKey::Parallel.name() => Ok(()),
        _ if key == StepKey::Expect.name() => with_captures.check_names(&value),
        _ => scope.check_names(&value),
    });
    checked.map(drop)
}

fn read_action(fields: &Keyed<'_, StepKey>, scope: &ReadScope) -> Result<Action> {
    let (action, field) = fields.exactly_one::<ActionKey>()?;
    for (key, value) in fields.present::<StepKey>() {
        if !key.goes_with(action) {
            let problem = format!("`{}` does not go with `{}`", key.name(), action.name());
            return Err(value.error(problem));
        }
    }
    let params = fields.get(StepKey::Params).map(|given| given.value.clone());
    Ok(match action {
        ActionKey::Call => Action::Call {
            tool: field.string()?,
            arguments: fields
                .optional(StepKey::Arguments, read_arguments)?
                .unwrap_or_else(Json::object),
        },
        ActionKey::Request => Action::Request {
            method: field.string()?,
            params,
        },
        ActionKey::Notify => Action::Notify {
            method: field.string()?,
            params,
        },
        ActionKey::Raw => Action::Raw(field.string()?),
        ActionKey::RawBase64 => {
            let bytes = BASE64_STANDARD.decode(field.str()?);
            Action::Bytes(bytes.map_err(|_| field.must_be("Base64"))?)
        }
        ActionKey::Http => {
            let method = field.str()?.to_ascii_uppercase().parse();
            Action::Http {
                method: method.map_err(|_| field.must_be("an HTTP method"))?,
                path: fields.optional(StepKey::Path, read_path)?,
            }
        }
        ActionKey::Wait => Action::Wait(field.string()?),
        ActionKey::Parallel => Action::Parallel(read_parallel(&field, scope)?),
        ActionKey::Restart if *field.value == Json::Bool(true) => Action::Restart,
        ActionKey::Restart => return Err(field.must_be("true")),
        ActionKey::Received => {
            scenario::require_upstream(&field, action.name(), scope)?;
            Action::Received(scenario::read_arrival(&field)?)
        }
        ActionKey::Upstream => {
            scenario::require_upstream(&field, action.name(), scope)?;
            Action::Upstream(scenario::read_change(&field, scope)?)
        }
    })
}

/// None of them can use what another captures, since all are sent before any reply.
fn read_parallel(field: &Field<'_>, scope: &ReadScope) -> Result<Vec<Step>> {
    let steps = field.list(|written| {
        check_uses_no_sibling(&written, field, scope)?;
        let step = read_step(&written, &mut scope.clone())?;
        let is_one_message = matches!(
            step.action,
            Action::Call { .. }
                | Action::Request { .. }
                | Action::Notify { .. }
                | Action::Http { .. }
        );
        if !is_one_message {
            return Err(
                written.error("`parallel` holds only `call`, `request`, `notify` and `http`")
            );
        }
        if step.wanted == Wanted::Silence {
            return Err(written.error("`silent` cannot stand inside `parallel`"));
        }
        if let Some(key) = SceneKey::VARIANTS
            .iter()
            .find(|key| written.value.get(key).is_some())
        {
            return Err(written.error(format!("`{key}` cannot stand inside `parallel`")));
        }
        if step.until.is_some() {
            let problem = "`until` cannot stand inside `parallel`";
            return Err(written
                .error(problem)
                .with_fix("put it beside `parallel` to repeat all"));
        }
        Ok(step)
    })?;
    if steps.is_empty() {
        return Err(field.error("a list of steps must not be empty"));
    }
    Ok(steps)
}

fn check_uses_no_sibling(step: &Field<'_>, group: &Field<'_>, scope: &ReadScope) -> Result<()> {
    let captures = StepKey::Capture.name();
    let captured = group
        .value
        .items()
        .iter()
        .flat_map(|one| one[captures].members());
    for (name, _) in captured {
        let is_own = step.value[captures].get(name).is_some();
        if !is_own && !scope.has(name) && template::uses(step.value, name) {
            let problem = format!("`${{{name}}}` has a value only after this `parallel`");
            return Err(step.error(problem).with_fix("move this step below it"));
        }
    }
    Ok(())
}

/// Refuses what could never be judged, because the step may rightly get no reply.
fn check_reply_keys(fields: &Keyed<'_, StepKey>, action: &Action) -> Result<()> {
    let is_cancelled = fields.get(StepKey::CancelAfter).is_some();
    let is_silent = fields.or_default(StepKey::Silent, Field::bool)?;
    for (key, field) in fields.present::<StepKey>() {
        let takes_any = key == StepKey::Fails && field.value.as_str() == Some(ANY_REPLY);
        let other = match key {
            _ if is_cancelled && key.is_about_reply() && !takes_any => {
                "`cancel_after`, with which any reply, or none, is right"
            }
            StepKey::Snapshot | StepKey::Until | StepKey::Within if is_silent => "`silent`",
            StepKey::Within
                if matches!(action, Action::Wait(_)) && fields.get(StepKey::Until).is_some() =>
            {
                "`until` in a `wait`, where that already limits the time"
            }
            _ => continue,
        };
        return Err(field.error(format!("`{}` does not go with {other}", key.name())));
    }
    Ok(())
}

fn read_path(field: &Field<'_>) -> Result<String> {
    let path = field.string()?;
    if (path.starts_with('/') && !path.starts_with("//")) || path.starts_with("${") {
        return Ok(path);
    }
    Err(field.must_be("a path on the server's origin, such as /health"))
}

fn read_expected_headers(field: &Field<'_>, scope: &ReadScope) -> Result<Vec<Expectation>> {
    let all = field.entries(|name, wanted| read_header_expectation(name, &wanted, scope.origin))?;
    if all.is_empty() {
        return Err(field.error("`expect_headers` must not be empty"));
    }
    Ok(all)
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
    if fields.get(StepKey::CancelAfter).is_some() {
        return Ok(Wanted::Anything);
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

/// A request, or a fetch of a path, must succeed, unless the step allows an HTTP status that is no success.
fn wanted_by_default(action: &Action, statuses: &[u16]) -> Wanted {
    let is_request = matches!(
        action,
        Action::Call { .. } | Action::Request { .. } | Action::Http { path: Some(_), .. }
    );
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
