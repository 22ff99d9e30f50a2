//! Keeping a part of a reply as a variable.

use crate::base::json::Json;
use crate::base::secrets;
use crate::case::{Capture, template};
use crate::drive::variables::Variables;
use crate::judge::expect;
use crate::model::finding::Finding;

/// Returns a finding if it cannot be captured. `subject` names the request.
pub(super) fn capture(
    variables: &mut Variables<'_>,
    capture: &Capture,
    value: &Json,
    subject: &str,
) -> Option<Finding> {
    let name = &capture.name;
    let at = variables
        .expand_text(&capture.at)
        .unwrap_or_else(|_| capture.at.clone());
    match pick(capture, value, &at) {
        Ok(captured) => {
            if capture.secret {
                hide(&captured, name);
            }
            variables.set(name, captured);
            None
        }
        Err(problem) => {
            let message = format!("{subject}: `{name}` cannot be captured: `{at}` {problem}");
            Some(Finding::error(message).at(at))
        }
    }
}

fn pick(capture: &Capture, value: &Json, at: &str) -> Result<Json, String> {
    let found = value
        .pointer(at)
        .ok_or_else(|| expect::missing(value, at))?;
    let Some(pattern) = &capture.matches else {
        return Ok(found.clone());
    };
    if let Some(text) = found.as_str()
        && let Ok(Some(groups)) = pattern.captures(text)
        && let Some(group) = groups.get(1).or(groups.get(0))
    {
        return Ok(group.as_str().into());
    }
    Err(format!("does not match /{}/", pattern.as_str()))
}

fn hide(captured: &Json, name: &str) {
    let placeholder = format!("${{var.{name}}}");
    captured.walk(&mut |_, part| {
        if matches!(part, Json::String(_) | Json::Number(_)) {
            secrets::hide(&template::as_text(part.clone()), &placeholder);
        }
    });
}
