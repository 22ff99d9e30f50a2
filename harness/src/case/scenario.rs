//! What makes a case a scenario for `client` and `proxy`: its upstream, and the keys of its steps.

use super::methods;
use super::payload::SET_NAMES;
use super::scope::{PAYLOAD, ReadScope};
use super::template;
use crate::base::error::{Error, Result};
use crate::base::files::{Field, Keyed, Name as _, Origin};
use crate::base::json::Json;
use crate::base::text;
use crate::faulty::Script;
use crate::model::finding::Level;
use strum::{EnumIter, IntoStaticStr, VariantNames};

/// The address of the upstream over HTTP, with and without its path.
pub(crate) const UPSTREAM_URL: &str = "upstream.url";
pub(crate) const UPSTREAM_ORIGIN: &str = "upstream.origin";
/// A payload that is a string, or else its JSON text.
pub(crate) const PAYLOAD_TEXT: &str = "payload.text";
/// What `received` calls a reply to a request of the upstream's.
pub(crate) const RESPONSE: &str = "response";

pub(crate) struct Scenario {
    /// For the scripted server. It may hold variables.
    pub script: Json,
    /// If there are any, the steps run once for each payload of these sets.
    pub payload_sets: Vec<&'static str>,
}

/// The keys of a step that need an upstream.
#[derive(Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum SceneKey {
    Unchanged,
    Never,
    OrSkip,
    Level,
    Message,
}

#[derive(Default)]
pub(crate) struct SceneKeys {
    /// What must come out of the program as it went in.
    pub unchanged: Vec<Carried>,
    /// For `received`: no such message may come, up to the end of the scenario.
    pub never: bool,
    /// If the step does not hold, the scenario is skipped for this reason.
    pub or_skip: Option<String>,
    pub level: Option<Level>,
    /// Said before what was found.
    pub message: Option<String>,
}

/// What a program carries between its caller and the upstream.
#[derive(Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Carried {
    Request,
    Reply,
    Progress,
    Questions,
}

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum ChangeKey {
    Tools,
    Rules,
    Restart,
}

/// What an `upstream` step does to the upstream.
pub(crate) struct UpstreamChange {
    /// A script with the new `tools` or `rules`, or neither.
    pub script: Json,
    pub restarts: bool,
}

/// The steps that are read afterwards may use its variables.
pub(super) fn read_scenario(
    upstream: Option<Field<'_>>,
    payloads: Option<Field<'_>>,
    scope: &mut ReadScope,
) -> Result<Option<Scenario>> {
    let Some(upstream) = upstream else {
        return match payloads {
            Some(sets) => Err(needs_upstream(&sets, "payloads")),
            None => Ok(None),
        };
    };
    if let Some(revisions) = upstream.fields(Script::KEYS)?.get("protocols") {
        let problem = "the upstream speaks the revision that is being tested";
        return Err(revisions
            .error(problem)
            .with_fix("put `protocols` beside `upstream`"));
    }
    scope.define(UPSTREAM_URL);
    scope.define(UPSTREAM_ORIGIN);
    scope.check_names(&upstream)?;
    check_script(&upstream, upstream.value, scope)?;
    let mut payload_sets = Vec::new();
    if let Some(sets) = payloads {
        payload_sets =
            sets.one_or_more(|set| set.one_of("payload set", SET_NAMES.iter().copied()))?;
        scope.define(PAYLOAD);
        scope.define(PAYLOAD_TEXT);
    }
    Ok(Some(Scenario {
        script: upstream.value.clone(),
        payload_sets,
    }))
}

/// Refuses `payloads` in a case that would do the same for each of them.
pub(super) fn check_payloads_are_used(case: &Field<'_>, sets: &Field<'_>) -> Result<()> {
    let steps = &case.value["steps"];
    if template::uses(steps, PAYLOAD) || template::uses(steps, PAYLOAD_TEXT) {
        return Ok(());
    }
    Err(sets.error("nothing under `steps` uses `${payload}`, so `payloads` tests nothing"))
}

fn check_script(field: &Field<'_>, script: &Json, scope: &ReadScope) -> Result<()> {
    if scope.origin == Origin::User {
        Script::parse(&script.compact())
            .map_err(|problem| field.error(format!("in this upstream, {problem}")))?;
        for rule in script["rules"].items() {
            check_spelling(field, rule["method"].as_str().unwrap_or_default())?;
        }
    }
    Ok(())
}

fn needs_upstream(field: &Field<'_>, key: &str) -> Error {
    field
        .error(format!("`{key}` is for a case that has an `upstream`"))
        .with_fix("add `upstream: {}` to the case, and run it with `client` or `proxy`")
}

/// Refuses `key` outside a scenario.
pub(super) fn require_upstream(field: &Field<'_>, key: &str, scope: &ReadScope) -> Result<()> {
    if scope.has(UPSTREAM_URL) {
        Ok(())
    } else {
        Err(needs_upstream(field, key))
    }
}

pub(super) fn read_change(field: &Field<'_>, scope: &ReadScope) -> Result<UpstreamChange> {
    let fields = Keyed::read(field)?;
    let mut script = Json::object();
    for key in [ChangeKey::Tools, ChangeKey::Rules] {
        if let Some(given) = fields.get(key) {
            script.set(key.name(), given.value);
        }
    }
    check_script(field, &script, scope)?;
    let restarts = fields.or_default(ChangeKey::Restart, Field::bool)?;
    if script == Json::object() && !restarts {
        return Err(field.error("this step needs `tools`, `rules` or `restart: true`"));
    }
    Ok(UpstreamChange { script, restarts })
}

pub(super) fn read_arrival(field: &Field<'_>) -> Result<String> {
    let name = field.string()?;
    check_spelling(field, &name)?;
    Ok(name)
}

/// With a misspelt name, a `never` would always hold, and a rule would never apply.
fn check_spelling(field: &Field<'_>, name: &str) -> Result<()> {
    let usual = [&methods::REQUESTS[..], &methods::NOTIFICATIONS, &[RESPONSE]].concat();
    match text::meant(name, usual) {
        Some(meant) => Err(field.error(text::unknown("message", name, [meant]))),
        None => Ok(()),
    }
}

/// `keys` are all that a step may have.
pub(super) fn read_scene_keys(
    step: &Field<'_>,
    keys: &[&str],
    scope: &ReadScope,
) -> Result<SceneKeys> {
    let fields = Keyed::<SceneKey>::allowing(step, keys)?;
    for (key, field) in fields.present::<SceneKey>() {
        require_upstream(&field, key.name(), scope)?;
        if let Some(other) = key.clash(step.value) {
            return Err(field.error(format!("`{}` {other}", key.name())));
        }
    }
    Ok(SceneKeys {
        unchanged: fields.or_default(SceneKey::Unchanged, |parts| {
            parts.one_or_more(|part| part.variant("part"))
        })?,
        never: fields.or_default(SceneKey::Never, Field::bool)?,
        or_skip: fields.optional(SceneKey::OrSkip, Field::string)?,
        level: fields.optional(SceneKey::Level, Level::read)?,
        message: fields.optional(SceneKey::Message, Field::string)?,
    })
}

impl SceneKey {
    /// Why it cannot stand in this step, to follow its name.
    fn clash(self, step: &Json) -> Option<String> {
        let (needs, excludes): (&[&str], &[&str]) = match self {
            Self::Unchanged => (&["call", "request"], &["silent", "cancel_after"]),
            Self::Never => (
                &["received"],
                &["expect", "expect_headers", "capture", "within", "or_skip"],
            ),
            Self::OrSkip => (&[], &["upstream", "level", "message"]),
            Self::Level | Self::Message => (&[], &["upstream"]),
        };
        if !needs.is_empty() && needs.iter().all(|key| step.get(key).is_none()) {
            return Some(format!("goes with `{}`", needs.join("` or `")));
        }
        let other = excludes.iter().find(|key| step.get(key).is_some())?;
        Some(format!("does not go with `{other}`"))
    }
}
