//! What a step sends, with its variables filled in.

use crate::base::json::{Json, json};
use crate::case::{Action, Step, Wanted};
use crate::drive::variables::Variables;
use crate::talk::session::{Content, DENIED_STATUSES, Request};

/// The error names a variable that has no value.
pub(super) fn request_of(step: &Step, variables: &Variables<'_>) -> Result<Request, String> {
    let mut request = match &step.action {
        Action::Call { tool, arguments } => {
            Request::call(&variables.expand_text(tool)?, variables.expand(arguments)?)
        }
        Action::Request { method, params } => Request::new(
            variables.expand_text(method)?,
            expand_params(params.as_ref(), variables)?,
        ),
        Action::Notify { method, params } => Request::notification(
            variables.expand_text(method)?,
            expand_params(params.as_ref(), variables)?,
        ),
        Action::Raw(raw) => Request::raw(variables.expand_text(raw)?),
        Action::Bytes(bytes) => Request::raw(bytes.clone()),
        Action::Http { method, path } => Request {
            path: path
                .as_deref()
                .map(|path| variables.expand_text(path))
                .transpose()?,
            // The rules for the endpoint say nothing of another path.
            is_foreign: path.is_some(),
            ..Request::http(method.clone())
        },
        Action::Wait(_)
        | Action::Parallel(_)
        | Action::Restart
        | Action::Received(_)
        | Action::Upstream(_) => {
            return Err("this step sends no request of its own".to_owned());
        }
    };
    for (name, value) in &step.headers {
        let value = value.as_deref().map(|value| variables.expand_text(value));
        request.headers.push((name.clone(), value.transpose()?));
    }
    for (method, results) in &step.answers {
        let results = variables.expand(results)?;
        request.answers.push((method, results.items().to_vec()));
    }
    let expects_bare_status = !step.statuses.is_empty() && step.wanted != Wanted::Success;
    request.probe |= step.wanted == Wanted::Silence || expects_bare_status;
    request.is_owed = wants_a_message(step);
    request.timeout = step.timeout;
    request.bare = step.bare;
    request.cancel_after = step.cancel_after;
    Ok(request.accepting(&answering_statuses(step)))
}

/// Whether silence would fail the step, so that its reply gets the whole timeout.
fn wants_a_message(step: &Step) -> bool {
    match step.wanted {
        Wanted::Success | Wanted::Failure | Wanted::Error(_) => true,
        Wanted::Silence => false,
        Wanted::Anything => step.reads_reply(),
    }
}

/// A 401 or 403 is an answer only to a step that can have meant to get it: one that names the
/// status or the error, or sends headers of its own. Otherwise `fails: true` would pass on a
/// token that has expired.
fn answering_statuses(step: &Step) -> Vec<u16> {
    let mut statuses = step.statuses.clone();
    let may_mean_it = matches!(step.wanted, Wanted::Error(_)) || !step.headers.is_empty();
    if statuses.is_empty() && may_mean_it {
        statuses.extend(DENIED_STATUSES);
    }
    statuses
}

fn expand_params(params: Option<&Json>, variables: &Variables<'_>) -> Result<Option<Json>, String> {
    params.map(|params| variables.expand(params)).transpose()
}

/// A notification as raw bytes, since only those are given the chance to be answered.
pub(super) fn as_answerable(mut request: Request) -> Request {
    if let Content::Notification { method, params } = &request.content {
        let mut message = json!({"jsonrpc": "2.0", "method": method});
        if let Some(params) = params {
            message.set("params", params);
        }
        request.content = Content::Raw(message.compact().into_bytes());
    }
    request
}
