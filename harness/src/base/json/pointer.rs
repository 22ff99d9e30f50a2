//! JSON Pointers (RFC 6901).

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
    rest.flat_map(|rest| rest.split('/'))
        .map(|token| match token.contains('~') {
            true => Cow::Owned(token.replace("~1", "/").replace("~0", "~")),
            false => Cow::Borrowed(token),
        })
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

fn index(token: &str) -> Option<usize> {
    let plain = token == "0" || !token.starts_with(['0', '+']);
    token.parse().ok().filter(|_| plain)
}

impl Json {
    pub fn pointer(&self, pointer: &str) -> Option<&Json> {
        tokens(pointer).try_fold(
            is_valid(pointer).then_some(self)?,
            |value, token| match value {
                Json::Array(items) => items.get(index(&token)?),
                _ => value.get(&token),
            },
        )
    }

    pub fn pointer_mut(&mut self, pointer: &str) -> Option<&mut Json> {
        tokens(pointer).try_fold(
            is_valid(pointer).then_some(self)?,
            |value, token| match value {
                Json::Array(items) => items.get_mut(index(&token)?),
                _ => value.get_mut(&token),
            },
        )
    }
}
