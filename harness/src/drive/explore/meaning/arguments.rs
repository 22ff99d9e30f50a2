//! Reading and changing a tool's arguments by JSON pointer.

use crate::base::json::{Json, pointer};
use crate::schema::Validator;

/// Each place costs a few validations of the whole arguments.
const MOST_PLACES: usize = 400;

/// Everything inside `arguments` with the pointer to it, outer values first.
pub fn places(arguments: &Json) -> Vec<(String, &Json)> {
    let mut found = Vec::new();
    arguments.walk(&mut |at, value| {
        if !at.is_empty() && found.len() < MOST_PLACES {
            found.push((at.to_owned(), value));
        }
    });
    found
}

/// Whether `arguments` are valid with `value` put at `at`.
pub fn accepts(validator: &Validator, arguments: &Json, at: &str, value: &Json) -> bool {
    let mut arguments = arguments.clone();
    arguments.put(at, value.clone());
    validator.is_valid(&arguments) == Ok(true)
}

/// Puts `value` at `at`, after making the lists and objects on the way as `model` has them.
pub fn put_deep(arguments: &mut Json, at: &str, value: Json, model: &Json) {
    let Some(parent) = pointer::parent(at) else {
        return;
    };
    if arguments.pointer(parent).is_none_or(Json::is_null) {
        let is_list = model
            .pointer(parent)
            .is_some_and(|holder| holder.as_array().is_some());
        let empty = if is_list {
            Json::Array(Vec::new())
        } else {
            Json::object()
        };
        put_deep(arguments, parent, empty, model);
    }
    if arguments.pointer(at).is_none()
        && let Some(Json::Array(items)) = arguments.pointer_mut(parent)
    {
        return items.push(value);
    }
    arguments.put(at, value);
}

/// `arguments` without the member at `at`. None if no object has it.
pub fn without(arguments: &Json, at: &str) -> Option<Json> {
    let mut rest = arguments.clone();
    rest.pointer_mut(pointer::parent(at)?)?
        .remove(&pointer::tokens(at).next_back()?)?;
    Some(rest)
}

/// Whether `at` is `outer` or lies inside it.
pub fn is_within(at: &str, outer: &str) -> bool {
    at.strip_prefix(outer)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The last token that is no index: `tags` for `/user/tags/0`.
pub fn last_name(at: &str) -> String {
    let name = pointer::tokens(at).rfind(|token| token.parse::<usize>().is_err());
    name.unwrap_or_default().into_owned()
}

/// How messages name a place: `user.tags[0]` for `/user/tags/0`, with the backticks.
pub fn quoted_name(at: &str) -> String {
    let mut name = String::new();
    for token in pointer::tokens(at) {
        if name.is_empty() {
            name += &token;
        } else if let Ok(index) = token.parse::<usize>() {
            name += &format!("[{index}]");
        } else {
            name += &format!(".{token}");
        }
    }
    format!("`{name}`")
}
