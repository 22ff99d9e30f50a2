//! Doubts about a pointer or JSONPath that leads nowhere.

use crate::base::files::Doubt;
use crate::base::json::{self, Json, path, pointer};
use crate::base::text;
use std::collections::BTreeSet;

/// A result need not have these, so a slip in one has no key to be compared with.
const OPTIONAL_KEYS: [&str; 2] = ["isError", "structuredContent"];

/// `exists: false` shows something only if all of `at` but the last step leads somewhere.
pub fn never_there(whole: &Json, at: &str) -> Option<Doubt> {
    let (reason, fix) = if path::is_path(at) {
        why_path_is_idle(whole, at)?
    } else {
        why_pointer_is_idle(whole, at)?
    };
    let problem = format!("`exists: false` shows nothing about `{at}`, since {reason}");
    Some(Doubt::new(problem, fix))
}

/// The reason and the fix.
fn why_path_is_idle(whole: &Json, at: &str) -> Option<(String, String)> {
    let mut keys = BTreeSet::new();
    whole.walk(&mut |_, part| keys.extend(part.members().map(|(key, _)| key.as_str())));
    for name in path::names(at)
        .into_iter()
        .filter(|name| !keys.contains(name))
    {
        if let Some(text_at) = text_with_key(whole, name) {
            let reason = format!("`{name}` is inside the JSON text at `{text_at}`");
            return Some((
                reason,
                "point `at` there, and put the path under `json`".to_owned(),
            ));
        }
        if let Some(meant) = text::meant_key(name, keys.iter().copied()) {
            return Some((
                format!("there is no `{name}`"),
                format!("did you mean `{meant}`?"),
            ));
        }
    }
    if let Some(why) = idle_filter(whole, at) {
        return Some(why);
    }
    let parent = path::parent(at)?;
    let holders = path::matches(parent, whole).ok()?;
    let mut holders = holders.iter().filter_map(|at| whole.pointer(at)).peekable();
    if holders.peek().is_none() {
        let fix = format!("correct the path, or say that `{parent}` must not exist");
        return Some((format!("`{parent}` has no match either"), fix));
    }
    if holders.any(|holder| matches!(holder, Json::Object(_) | Json::Array(_))) {
        return None;
    }
    let fix = "correct the path; `json` looks inside JSON text".to_owned();
    Some((format!("`{parent}` is no object or array"), fix))
}

/// The pointer to a string that holds JSON with this key.
fn text_with_key(whole: &Json, key: &str) -> Option<String> {
    let mut found = None;
    whole.walk(&mut |at, part| {
        if found.is_none()
            && let Some(Ok(parsed)) = part.as_str().map(json::parse)
        {
            parsed.walk(&mut |_, inner| {
                if inner.get(key).is_some() {
                    found = Some(at.to_owned());
                }
            });
        }
    });
    found
}

/// A filter that picks nothing, whatever the values are.
fn idle_filter(whole: &Json, at: &str) -> Option<(String, String)> {
    let mut patterns = path::patterns(at).into_iter();
    if let Some(pattern) = patterns.find(|pattern| regex::Regex::new(pattern).is_err()) {
        let reason = format!("`{pattern}` is no regular expression");
        return Some((reason, "correct it".to_owned()));
    }
    path::comparisons(at)
        .into_iter()
        .find_map(|(name, literal)| {
            let mut kinds = BTreeSet::new();
            whole.walk(&mut |_, part| {
                let member = part.get(name).filter(|member| !member.is_null());
                kinds.extend(member.map(Json::kind));
            });
            let found = kinds.first().filter(|_| !kinds.contains(literal.kind()))?;
            let reason = format!(
                "it compares {} with `{name}`, which is {found}",
                literal.kind()
            );
            Some((reason, "write a value of that type".to_owned()))
        })
}

/// `user.password` as one step of a pointer, where `user` is a key.
fn is_dotted(holder: &Json, name: &str) -> bool {
    let first = name.split_once(['.', '[']).map(|(first, _)| first);
    let inner = first.and_then(|first| holder.get(first));
    matches!(inner, Some(Json::Object(_) | Json::Array(_)))
}

/// For a pointer under `ignore` that leads nowhere. One that is only absent from this reply may
/// be there in another.
pub fn ignores_nothing(whole: &Json, at: &str) -> Option<Doubt> {
    let mut outwards = std::iter::successors(Some(at), |at| pointer::parent(at));
    let (reached, holder) = outwards.find_map(|at| Some((at, whole.pointer(at)?)))?;
    let rest = &at[reached.len()..];
    let name = pointer::tokens(rest).next()?;
    let fix = if holder.as_str().is_some() {
        format!("to reach into JSON text, write `{{ at: {reached}, json: {rest} }}`")
    } else {
        let keys = holder.members().map(|(key, _)| key.as_str());
        format!("did you mean `{}`?", text::meant_key(&name, keys)?)
    };
    Some(Doubt::new(format!("`ignore` finds nothing at `{at}`"), fix))
}

/// The reason and the fix.
fn why_pointer_is_idle(whole: &Json, at: &str) -> Option<(String, String)> {
    let mut first_missing = at;
    let holder = loop {
        let outer = pointer::parent(first_missing)?;
        match whole.pointer(outer) {
            Some(holder) => break holder,
            None => first_missing = outer,
        }
    };
    let name = pointer::tokens(first_missing).next_back()?;
    let keys = holder.members().map(|(key, _)| key.as_str());
    let is_result = std::ptr::eq(holder, whole) && whole["content"].as_array().is_some();
    let optional = OPTIONAL_KEYS.into_iter().filter(|_| is_result);
    Some(
        if let Some(meant) = text::meant_key(&name, keys.chain(optional)) {
            (
                format!("there is no `{name}`"),
                format!("did you mean `{meant}`?"),
            )
        } else if is_dotted(holder, &name) {
            let reason = format!("`{name}` is taken for one key");
            (reason, "put `/` between the steps of a pointer".to_owned())
        } else if !can_hold(holder, &name) {
            let reason = format!("`{name}` is looked for in {}", holder.kind());
            (reason, "correct the pointer".to_owned())
        } else if first_missing != at {
            let fix = format!("correct the pointer, or say that `{first_missing}` must not exist");
            (format!("`{first_missing}` is missing too"), fix)
        } else {
            return None;
        },
    )
}

fn can_hold(holder: &Json, name: &str) -> bool {
    match holder {
        Json::Object(_) => !matches!(name, "" | "*"),
        Json::Array(_) => name
            .parse::<usize>()
            .is_ok_and(|index| index.to_string() == name),
        _ => false,
    }
}
