//! What a snapshot keeps of a reply, and how a later reply differs from it.

use super::conditions::unequal;
use super::select::{Selected, expand};
use super::vacuous;
use crate::base::files::Doubt;
use crate::base::json::{self, Json, Map, path, pointer};
use crate::base::secrets;
use crate::case::template::{self, Lookup};
use crate::case::{Selector, Snapshot};
use crate::model::finding::Finding;
use std::collections::BTreeMap;

/// Takes the place of an ignored item, so that the items after it keep their indices.
const IGNORED: &str = "<ignored>";
/// 2026-07-28 adds these to a result. Without them, one snapshot serves every revision.
const PROTOCOL_KEYS: [&str; 3] = ["resultType", "ttlMs", "cacheScope"];
const PROTOCOL_PREFIX: &str = "io.modelcontextprotocol/";
/// The variables that have another value in every run.
const CHANGING: [&str; 2] = ["tmp", "unique"];

/// The part of a reply that a snapshot is about.
pub(crate) struct Picture {
    kept: Selected<'static>,
    /// The ways in which `ignore` does less, or more, than it seems to.
    pub doubts: Vec<Doubt>,
}

impl Picture {
    /// `subject` names what gave `value`.
    pub fn take(
        snapshot: &Snapshot,
        value: &Json,
        subject: &str,
        lookup: Lookup<'_>,
    ) -> Result<Self, Box<Finding>> {
        let value = without_protocol(value);
        let whole = Selected::whole(&value);
        let mut kept = match whole
            .select(&snapshot.selector, lookup)
            .map_err(Finding::unjudged)?
        {
            Ok(found) => found.into_owned(),
            Err(absent) => {
                let message = format!("{subject}: {} {}", absent.spot, absent.problem);
                return Err(Finding::error(message).at(absent.spot.pointer()).into());
            }
        };
        let steady = steadied(snapshot, &kept.value, lookup).map_err(Finding::unjudged)?;
        let pointers = snapshot
            .ignored
            .iter()
            .filter(|one| !path::is_path(&one.at));
        let mut doubts: Vec<Doubt> = pointers
            .filter_map(|one| vacuous::ignores_nothing(&kept.value, &one.at))
            .collect();
        if has_content(&kept.value) && !has_content(&steady) {
            let problem = "`ignore` leaves no value in this snapshot";
            doubts.push(Doubt::new(problem, "ignore only what changes"));
        }
        *kept.value.to_mut() = steady;
        Ok(Self { kept, doubts })
    }

    pub fn value(&self) -> &Json {
        &self.kept.value
    }

    /// `stored` is treated as the reply was, since `ignore` may have grown after it was written.
    /// `lead` starts the message.
    pub fn compare(
        &self,
        snapshot: &Snapshot,
        stored: &Json,
        lead: &str,
        lookup: Lookup<'_>,
    ) -> Option<Finding> {
        let mut stored = stored.clone();
        if snapshot.selector.is_whole() {
            stored = without_protocol(&stored);
        }
        match steadied(snapshot, &stored, lookup) {
            Ok(stored) => {
                (stored != *self.value()).then(|| unequal(&self.kept, &stored).finding(lead))
            }
            Err(problem) => Some(Finding::unjudged(problem)),
        }
    }
}

/// With a placeholder for each secret, wherever it stands.
pub(crate) fn without_secrets(value: &Json) -> Json {
    map_texts(value, &|text| secrets::redact(text).into_owned())
}

/// Whether it holds any value that a successful reply need not have.
fn has_content(value: &Json) -> bool {
    let mut found = false;
    value.walk(&mut |at, part| {
        found |= at != "/isError"
            && !matches!(part, Json::Object(_) | Json::Array(_))
            && part.as_str() != Some(IGNORED);
    });
    found
}

fn without_protocol(result: &Json) -> Json {
    let mut result = result.clone();
    for key in PROTOCOL_KEYS {
        result.remove(key);
    }
    if let Some(meta) = result.get_mut("_meta").and_then(Json::as_object_mut) {
        meta.retain(|key, _| !key.starts_with(PROTOCOL_PREFIX));
        if meta.is_empty() {
            result.remove("_meta");
        }
    }
    result
}

/// Without what is ignored, what is secret, and what the harness makes anew for each run.
fn steadied(snapshot: &Snapshot, value: &Json, lookup: Lookup<'_>) -> Result<Json, String> {
    let mut value = value.clone();
    leave_out(&mut value, &snapshot.ignored, lookup)?;
    for name in CHANGING {
        let now = template::as_text(lookup(name)?);
        value = map_texts(&value, &|text| text.replace(&now, &format!("${{{name}}}")));
    }
    Ok(without_secrets(&value))
}

/// All are found before any is taken out, since a filter may test what another ignores.
fn leave_out(value: &mut Json, ignored: &[Selector], lookup: Lookup<'_>) -> Result<(), String> {
    let mut places = Vec::new();
    let mut in_texts: BTreeMap<String, Vec<Selector>> = BTreeMap::new();
    for selector in ignored {
        let at = expand(&selector.at, lookup)?;
        let found = if path::is_path(&at) {
            path::matches(&at, value)?
        } else {
            vec![at]
        };
        let Some(inner) = &selector.json else {
            places.extend(found);
            continue;
        };
        for text in found {
            in_texts.entry(text).or_default().push(Selector {
                at: inner.clone(),
                json: None,
            });
        }
    }
    for (at, inner) in in_texts {
        if let Some(text) = value.pointer_mut(&at)
            && let Some(Ok(mut parsed)) = text.as_str().map(json::parse)
        {
            leave_out(&mut parsed, &inner, lookup)?;
            *text = parsed.compact().into();
        }
    }
    for at in places {
        take_out(value, &at);
    }
    Ok(())
}

fn take_out(value: &mut Json, at: &str) {
    let holder = pointer::parent(at).and_then(|parent| value.pointer_mut(parent));
    if let (Some(Json::Object(members)), Some(key)) = (holder, pointer::tokens(at).next_back()) {
        members.shift_remove(&*key);
    } else if let Some(item) = value.pointer_mut(at) {
        *item = IGNORED.into();
    }
}

/// Changes every string and key. A number whose digits are changed becomes a string.
fn map_texts(value: &Json, change: &dyn Fn(&str) -> String) -> Json {
    match value {
        Json::String(text) => change(text).into(),
        Json::Number(number) => match change(number.as_str()) {
            same if same == number.as_str() => value.clone(),
            changed => changed.into(),
        },
        Json::Array(items) => items.iter().map(|item| map_texts(item, change)).collect(),
        Json::Object(members) => members
            .iter()
            .map(|(key, member)| (change(key), map_texts(member, change)))
            .collect::<Map>()
            .into(),
        Json::Null | Json::Bool(_) => value.clone(),
    }
}
