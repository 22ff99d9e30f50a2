//! Stands in for `base::secrets`, which remembers every secret that it has seen. Over millions of
//! inputs in one process, that would make each slower than the last.

use std::borrow::Cow;

pub(crate) fn hide_within(_: &str) {}

pub(crate) fn redact(text: &str) -> Cow<'_, str> {
    text.into()
}
