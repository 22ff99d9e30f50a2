//! A script's `rules`: what to do with the requests that fit one.

use std::time::Duration;

use serde_json::Value;
use strum::EnumString;

use super::exact;

const KEYS: &str = "method, params, times, stream, sends, asks, delay, result and error";

/// How a response over HTTP is written as an event stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum StreamStyle {
    Plain,
    /// With CR LF, comments, no `event` field, and data on several lines.
    Odd,
    /// It is closed before the reply, which a GET with `Last-Event-ID` then gets.
    Interrupted,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Rule {
    method: String,
    /// Members that the request's `params` must have, at any depth. Null stands for an absent one.
    params: Option<Value>,
    /// How often it still applies. None is without end.
    times: Option<u64>,
    pub stream: Option<StreamStyle>,
    /// Messages, or strings as raw lines.
    pub sends: Vec<Value>,
    /// Requests to the client, each of which is answered before the next step.
    pub asks: Vec<Value>,
    pub delay: Duration,
    /// The result or the error. None leaves it to the rest of the script.
    pub outcome: Option<Result<Value, Value>>,
}

impl Rule {
    /// The error completes "a rule ...".
    pub fn read(written: &Value) -> Result<Self, String> {
        let members = written.as_object().ok_or("that is no object")?;
        let mut rule = Self::default();
        for (key, value) in members {
            rule.set(key, value)
                .map_err(|problem| format!("whose `{key}` {problem}"))?;
        }
        if rule.method.is_empty() {
            return Err("without `method`".into());
        }
        Ok(rule)
    }

    fn set(&mut self, key: &str, value: &Value) -> Result<(), String> {
        match key {
            "method" => self.method = value.as_str().ok_or("must be a string")?.to_owned(),
            "params" if value.is_object() => self.params = Some(value.clone()),
            "params" => return Err("must be an object".into()),
            "times" => {
                let times = value.as_u64().filter(|times| *times > 0);
                self.times = Some(times.ok_or("must be 1 or more")?);
            }
            "stream" => {
                let style = value.as_str().and_then(|name| name.parse().ok());
                self.stream = Some(style.ok_or("must be plain, odd or interrupted")?);
            }
            "sends" => self.sends = value.as_array().ok_or("must be a list")?.clone(),
            "asks" => self.asks = questions(value).ok_or("must list requests with a `method`")?,
            "delay" => self.delay = seconds(value).ok_or("must be a number of seconds")?,
            "result" | "error" if self.outcome.is_some() => {
                return Err("is a second reply: keep `result` or `error`".into());
            }
            "result" => self.outcome = Some(Ok(value.clone())),
            "error" if value.is_object() => self.outcome = Some(Err(value.clone())),
            "error" => return Err("must be an object".into()),
            _ => return Err(format!("is unknown; the keys are {KEYS}")),
        }
        Ok(())
    }

    /// Whether it applies to this request. If so, one of its `times` is used up.
    pub fn takes(&mut self, method: &str, params: &Value) -> bool {
        let fits = self.method == method
            && self.times != Some(0)
            && self.params.as_ref().is_none_or(|part| holds(params, part));
        if fits && let Some(times) = &mut self.times {
            *times -= 1;
        }
        fits
    }
}

fn holds(value: &Value, part: &Value) -> bool {
    match part.as_object() {
        Some(members) => members.iter().all(|(key, inner)| holds(&value[key], inner)),
        None => value == part,
    }
}

fn questions(value: &Value) -> Option<Vec<Value>> {
    let all = value.as_array()?;
    let are_requests = all.iter().all(|one| one["method"].is_string());
    are_requests.then(|| all.clone())
}

fn seconds(value: &Value) -> Option<Duration> {
    Duration::try_from_secs_f64(exact::approximate(value).as_f64()?).ok()
}
