//! JSON Pointers (RFC 6901). `/a~1b/0` has two tokens, and leads to the first item of `a/b`.

use super::Json;
use std::borrow::Cow;
use std::fmt::Display;

pub(crate) fn push(pointer: &mut String, token: &str) {
    pointer.push('/');
    if token.contains(['~', '/']) {
        pointer.push_str(&token.replace('~', "~0").replace('/', "~1"));
    } else {
        pointer.push_str(token);
    }
}

pub(crate) fn join(pointer: &str, token: impl Display) -> String {
    let mut joined = pointer.to_owned();
    push(&mut joined, &token.to_string());
    joined
}

pub(crate) fn tokens(pointer: &str) -> impl DoubleEndedIterator<Item = Cow<'_, str>> {
    let rest = pointer.strip_prefix('/').into_iter();
    rest.flat_map(|rest| rest.split('/')).map(unescape)
}

fn unescape(token: &str) -> Cow<'_, str> {
    if token.contains('~') {
        Cow::Owned(token.replace("~1", "/").replace("~0", "~"))
    } else {
        Cow::Borrowed(token)
    }
}

pub(crate) fn parent(pointer: &str) -> Option<&str> {
    pointer.rfind('/').map(|slash| &pointer[..slash])
}

pub(crate) fn is_valid(pointer: &str) -> bool {
    (pointer.is_empty() || pointer.starts_with('/'))
        && pointer
            .split('~')
            .skip(1)
            .all(|escape| escape.starts_with(['0', '1']))
}

/// The standard allows neither `01` nor `+1`.
fn index(token: &str) -> Option<usize> {
    if token != "0" && token.starts_with(['0', '+']) {
        return None;
    }
    token.parse().ok()
}

impl Json {
    pub fn pointer(&self, pointer: &str) -> Option<&Json> {
        if !is_valid(pointer) {
            return None;
        }
        tokens(pointer).try_fold(self, |value, token| match value {
            Json::Array(items) => items.get(index(&token)?),
            _ => value.get(&token),
        })
    }

    pub fn pointer_mut(&mut self, pointer: &str) -> Option<&mut Json> {
        if !is_valid(pointer) {
            return None;
        }
        tokens(pointer).try_fold(self, |value, token| match value {
            Json::Array(items) => items.get_mut(index(&token)?),
            _ => value.get_mut(&token),
        })
    }

    /// Replaces the value at `at`, or adds it if only the object that should hold it is there.
    pub fn put(&mut self, at: &str, value: Json) {
        if let Some(present) = self.pointer_mut(at) {
            *present = value;
        } else if let Some(key) = tokens(at).next_back()
            && let Some(parent) = parent(at)
            && let Some(holder) = self.pointer_mut(parent)
        {
            holder.set(key, value);
        }
    }

    /// Calls `visit` with the pointer and value of this value and of everything inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&str, &'a Json)) {
        self.walk_from(&mut String::new(), visit);
    }

    fn walk_from<'a>(&'a self, at: &mut String, visit: &mut dyn FnMut(&str, &'a Json)) {
        visit(at, self);
        let length = at.len();
        for (index, item) in self.items().iter().enumerate() {
            push(at, &index.to_string());
            item.walk_from(at, visit);
            at.truncate(length);
        }
        for (key, member) in self.members() {
            push(at, key);
            member.walk_from(at, visit);
            at.truncate(length);
        }
    }
}
