//! Looking things up by the names in a baseline, which holds them with their secrets hidden.
//!
//! A baseline may have an entry for each of 10,000 tools, so nothing searches it in turn.

use crate::base::secrets;
use std::borrow::Cow;
use std::collections::HashMap;
use std::iter::once;

/// The ways in which a baseline may have written `name`.
pub(super) fn spellings(name: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let hidden = Some(secrets::redact(name)).filter(|hidden| hidden != name);
    once(name.into()).chain(hidden)
}

/// Whether `written` stands for `name`.
pub(super) fn is_written_as(name: &str, written: &str) -> bool {
    name == written || secrets::redact(name) == written
}

/// Positions in a list.
#[derive(Default)]
pub(super) struct ByName<'a>(HashMap<Cow<'a, str>, Vec<usize>>);

impl<'a> ByName<'a> {
    /// For names as a run has them, to be found by [`Self::written`].
    pub fn of_names(names: impl Iterator<Item = Option<&'a str>>) -> Self {
        let mut index = Self::default();
        for (position, name) in names.enumerate() {
            for spelling in name.into_iter().flat_map(spellings) {
                index.0.entry(spelling).or_default().push(position);
            }
        }
        index
    }

    /// For names as a baseline has them, to be found by [`Self::named`].
    pub fn of_written(names: impl Iterator<Item = Option<&'a str>>) -> Self {
        let mut index = Self::default();
        for (position, name) in names.enumerate() {
            if let Some(name) = name {
                index.0.entry(name.into()).or_default().push(position);
            }
        }
        index
    }

    pub fn written(&self, written: &str) -> &[usize] {
        self.0.get(written).map_or(&[], Vec::as_slice)
    }

    pub fn named(&self, name: &str) -> Vec<usize> {
        let found = spellings(name).flat_map(|spelling| self.written(&spelling));
        found.copied().collect()
    }
}
