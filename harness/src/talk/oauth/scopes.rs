//! A set of OAuth scopes.

use crate::base::json::Json;
use indexmap::IndexSet;
use std::fmt;

/// It displays as OAuth writes it, with spaces between the names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scopes(IndexSet<String>);

impl Scopes {
    pub fn parse(text: &str) -> Self {
        Self(text.split_whitespace().map(str::to_owned).collect())
    }

    /// From a list such as `scopes_supported`.
    pub fn listed(list: &Json) -> Self {
        let names = list.items().iter().filter_map(Json::as_str);
        Self(names.map(str::to_owned).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.0.is_superset(&other.0)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }
}

impl fmt::Display for Scopes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.names().collect::<Vec<_>>().join(" "))
    }
}
