//! Keeping a part of a reply as a variable.

use crate::base::json::{self, Json};
use crate::base::uri::uri_part;
use crate::base::{secrets, text};
use crate::case::{Capture, Conversion, template};
use crate::drive::variables::Variables;
use crate::judge::expect::Selected;
use crate::model::finding::Finding;
use fancy_regex::Regex;

/// Returns a finding if it cannot be captured. `subject` names the request.
pub(super) fn capture(
    variables: &mut Variables<'_>,
    capture: &Capture,
    value: &Json,
    subject: &str,
) -> Option<Finding> {
    let name = &capture.name;
    let lead = format!("{subject}: `{name}` cannot be captured");
    let whole = Selected::whole(value);
    let (spot, picked) = match whole.select(&capture.selector, &|name| variables.get(name)) {
        Ok(Ok(found)) => (found.spot, pick(capture, &found.value)),
        Ok(Err(absent)) => (absent.spot, Err(absent.problem)),
        Err(problem) => return Some(Finding::unjudged(format!("{lead}: {problem}"))),
    };
    match picked {
        Ok(captured) => {
            variables.set(name, captured);
            None
        }
        Err(problem) => {
            Some(Finding::error(format!("{lead}: {spot} {problem}")).at(spot.pointer()))
        }
    }
}

/// The error does not show the value, which may be a secret that is not hidden yet.
fn pick(capture: &Capture, found: &Json) -> Result<Json, String> {
    let found = if capture.single {
        only_item(found)?
    } else {
        found
    };
    let picked = match &capture.matches {
        Some(pattern) => first_group(pattern, found)?,
        None => found.clone(),
    };
    let hide_if_secret = |value: &Json| {
        if capture.secret {
            hide(value, &capture.name);
        }
    };
    hide_if_secret(&picked);
    convert(picked, capture.converted).inspect(hide_if_secret)
}

fn convert(picked: Json, conversion: Option<Conversion>) -> Result<Json, String> {
    match conversion {
        Some(Conversion::Number) => json::parse(template::as_text(picked))
            .ok()
            .filter(|parsed| parsed.as_number().is_some())
            .ok_or_else(|| "gives no number".to_owned()),
        Some(Conversion::String) => Ok(template::as_text(picked).into()),
        Some(Conversion::UriPart) => Ok(uri_part(&template::as_text(picked)).into()),
        None => Ok(picked),
    }
}

fn only_item(found: &Json) -> Result<&Json, String> {
    match found.as_array() {
        Some([only]) => Ok(only),
        Some(items) => {
            let count = text::count(items.len(), "item");
            Err(format!("has {count}, and `single` wants one"))
        }
        None => Err(format!("is {}; `single` takes an array", found.kind())),
    }
}

/// Or the whole match, if the pattern has no group.
fn first_group(pattern: &Regex, found: &Json) -> Result<Json, String> {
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
