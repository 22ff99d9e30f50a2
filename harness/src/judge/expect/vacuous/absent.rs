//! Doubts about a pointer or JSONPath that leads nowhere.

use crate::base::files::Doubt;
use crate::base::json::{self, Json, path, pointer};
use crate::base::text;
use std::collections::BTreeSet;

/// A result need not have these, so a slip in one has no key to be compared with.
const OPTIONAL_KEYS: [&str; 2] = ["isError", "structuredContent"];

/// `exists: false` shows something only if all of `at` but the last step leads somewhere.
pub fn never_there(whole: &Json, at: &str) -> Option<Doubt> {
    let mut doubt = if let Some(doubt) = without_its_level(whole, at) {
        doubt
    } else if path::is_path(at) {
        misnamed(whole, at)
            .or_else(|| idle_filter(whole, at))
            .or_else(|| idle_last_segment(whole, at))?
    } else {
        idle_pointer(whole, at)?
    };
    let lead = format!("`exists: false` shows nothing about `{at}`, since ");
    doubt.problem.insert_str(0, &lead);
    Some(doubt)
}

/// `/total`, where `/structuredContent/total` is there.
fn without_its_level(whole: &Json, at: &str) -> Option<Doubt> {
    let structure = whole.get("structuredContent")?;
    let (is_inside, meant) = match at.strip_prefix('$') {
        Some(rest) => (
            !path::matches(at, structure).ok()?.is_empty(),
            format!("$.structuredContent{rest}"),
        ),
        None => (
            structure.pointer(at).is_some(),
            format!("/structuredContent{at}"),
        ),
    };
    let is_of_result = OPTIONAL_KEYS
        .iter()
        .chain(&["_meta"])
        .any(|key| at.contains(key));
    (is_inside && !is_of_result).then(|| {
        Doubt::new(
            "that is inside `structuredContent`",
            format!("write `{meant}`"),
        )
    })
}

/// A name of the path that no key has, and that is meant for one.
fn misnamed(whole: &Json, at: &str) -> Option<Doubt> {
    let mut keys = BTreeSet::new();
    whole.walk(&mut |_, part| keys.extend(part.members().map(|(key, _)| key.as_str())));
    let mut unknown = path::names(at)
        .into_iter()
        .filter(|name| !keys.contains(name));
    unknown.find_map(|name| {
        if name == "length" {
            let fix = "in a filter, write `length(@.name)`";
            return Some(Doubt::new("JSONPath takes `.length` for a key", fix));
        }
        if let Some(text_at) = text_with_key(whole, name) {
            return Some(Doubt::new(
                format!("`{name}` is inside the JSON text at `{text_at}`"),
                "point `at` there, and put the path under `json`",
            ));
        }
        let meant = text::meant_key(name, keys.iter().copied())?;
        Some(Doubt::slip(format!("there is no `{name}`"), meant))
    })
}

fn idle_last_segment(whole: &Json, at: &str) -> Option<Doubt> {
    let parent = path::parent(at)?;
    let holders = path::matches(parent, whole).ok()?;
    let holders = Vec::from_iter(holders.iter().filter_map(|at| whole.pointer(at)));
    if holders.is_empty() {
        let fix = format!("correct the path, or say that `{parent}` must not exist");
        return Some(Doubt::new(format!("`{parent}` has no match either"), fix));
    }
    let is_container = |holder: &&Json| matches!(holder, Json::Object(_) | Json::Array(_));
    if !holders.iter().any(is_container) {
        let fix = "correct the path; `json` looks inside JSON text";
        return Some(Doubt::new(format!("`{parent}` is no object or array"), fix));
    }
    let segment = &at[parent.len()..];
    let name = *path::names(segment).first()?;
    if segment.starts_with("..") {
        None
    } else if segment.contains('?') {
        filter_too_deep(&holders, name).or_else(|| filter_on_scalars(&holders, name))
    } else {
        let are_lists = holders.iter().all(|holder| holder.as_object().is_none());
        are_lists.then(|| {
            let fix = format!("put `[*]` after `{parent}`");
            Doubt::new(format!("`{name}` is looked for in an array"), fix)
        })
    }
}

/// A filter tests what is inside the `holders`, and not those themselves.
fn filter_too_deep(holders: &[&Json], name: &str) -> Option<Doubt> {
    let has_it = |value: &Json| value.get(name).is_some();
    let mut members = holders.iter().flat_map(|holder| holder.members());
    let mut items = holders.iter().flat_map(|holder| holder.items());
    let is_inside = members.any(|(_, member)| has_it(member)) || items.any(has_it);
    (!is_inside && holders.iter().any(|holder| has_it(holder))).then(|| {
        Doubt::new(
            format!("its filter tests the members of what has `{name}`"),
            "put the filter one step further out",
        )
    })
}

fn filter_on_scalars(holders: &[&Json], name: &str) -> Option<Doubt> {
    let mut items = holders.iter().flat_map(|holder| holder.items()).peekable();
    let kind = items.peek()?.kind();
    let has_no_keys = |item: &Json| !matches!(item, Json::Object(_) | Json::Null);
    items.all(has_no_keys).then(|| {
        let problem = format!("its filter looks for `{name}` in {kind}");
        Doubt::new(problem, "`@` alone stands for the item")
    })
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
fn idle_filter(whole: &Json, at: &str) -> Option<Doubt> {
    let mut patterns = path::patterns(at).into_iter();
    if let Some(pattern) = patterns.find(|pattern| regex::Regex::new(pattern).is_err()) {
        let reason = format!("`{pattern}` is no regular expression");
        return Some(Doubt::new(reason, "correct it"));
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
            Some(Doubt::new(reason, "write a value of that type"))
        })
}

/// For a pointer under `ignore` that leads nowhere. One that is only absent from this reply may
/// be there in another.
pub fn ignores_nothing(whole: &Json, at: &str) -> Option<Doubt> {
    let mut outwards = std::iter::successors(Some(at), |at| pointer::parent(at));
    let (reached, holder) = outwards.find_map(|at| Some((at, whole.pointer(at)?)))?;
    let rest = &at[reached.len()..];
    let name = pointer::tokens(rest).next()?;
    let problem = format!("`ignore` finds nothing at `{at}`");
    if holder.as_str().is_some() {
        let fix = format!("to reach into JSON text, write `{{ at: {reached}, json: {rest} }}`");
        return Some(Doubt::new(problem, fix));
    }
    let keys = holder.members().map(|(key, _)| key.as_str());
    Some(Doubt::slip(problem, text::meant_key(&name, keys)?))
}

fn idle_pointer(whole: &Json, at: &str) -> Option<Doubt> {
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
    let of_result = text::meant(&name.replace('_', ""), OPTIONAL_KEYS).filter(|_| is_result);
    Some(
        if let Some(meant) = text::meant_key(&name, keys).or(of_result) {
            Doubt::slip(format!("there is no `{name}`"), meant)
        } else if is_dotted(holder, &name) {
            let fix = "put `/` between the steps of a pointer";
            Doubt::new(format!("`{name}` is taken for one key"), fix)
        } else if !can_hold(holder, &name) {
            let reason = format!("`{name}` is looked for in {}", holder.kind());
            Doubt::new(reason, "correct the pointer")
        } else if first_missing != at {
            let fix = format!("correct the pointer, or say that `{first_missing}` must not exist");
            Doubt::new(format!("`{first_missing}` is missing too"), fix)
        } else {
            return None;
        },
    )
}

/// `user.password` as one step of a pointer, where `user` is a key.
fn is_dotted(holder: &Json, name: &str) -> bool {
    let first = name.split_once(['.', '[']).map(|(first, _)| first);
    let inner = first.and_then(|first| holder.get(first));
    matches!(inner, Some(Json::Object(_) | Json::Array(_)))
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
