//! A way to call an operation that can be used again and again, on new things.

use crate::base::json::Json;
use crate::drive::explore::meaning::arguments::is_within;
use crate::drive::explore::meaning::operation::Operation;
use crate::drive::explore::meaning::parameter::Meaning;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Stands for the marker in the pattern of a [`Source::Fresh`].
pub const HOLE: &str = "{}";

const WIDEST_PAGE: i64 = 200;

/// Where a parameter's value comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Fixed(Json),
    /// A new marker each time, in a pattern such as `{}.txt`.
    Fresh(String),
    FreshUuid,
    /// What a thing that this run made is known by.
    Handle {
        noun: String,
        key: String,
    },
    /// A marker that was written into a thing under this key.
    Passage {
        key: String,
    },
    /// As a passage, without its last letter, so that an answer that repeats the query holds no
    /// marker.
    PassageStart {
        key: String,
    },
    /// What was last read about a thing under this key, such as its `etag`.
    Proof {
        key: String,
    },
    /// The operation's SQL statement.
    Statement,
}

impl Source {
    pub fn fresh() -> Self {
        Self::Fresh(HOLE.to_owned())
    }

    pub fn is_fresh(&self) -> bool {
        matches!(self, Self::Fresh(_) | Self::FreshUuid)
    }

    pub fn is_passage(&self) -> bool {
        matches!(self, Self::Passage { .. } | Self::PassageStart { .. })
    }
}

#[derive(Clone)]
pub struct Recipe {
    pub operation: Rc<Operation>,
    /// By the number of the parameter. Those that are absent are left out of the call.
    pub sources: BTreeMap<usize, Source>,
}

impl Recipe {
    pub fn with(&self, parameter: usize, source: Source) -> Self {
        let mut changed = self.clone();
        changed.sources.insert(parameter, source);
        changed
    }

    pub fn with_value(&self, parameter: usize, value: impl Into<Json>) -> Self {
        self.with(parameter, Source::Fixed(value.into()))
    }

    /// Without the optional part that holds this parameter.
    pub fn without(&self, parameter: usize) -> Self {
        let mut changed = self.clone();
        for member in part_of(&self.operation, parameter) {
            changed.sources.remove(&member);
        }
        changed
    }

    /// With the optional part that holds this parameter, as `fuller` has it.
    pub fn with_part_of(&self, fuller: &Self, parameter: usize) -> Self {
        let mut changed = self.clone();
        for needed in needed_with(&self.operation, parameter) {
            if let Some(source) = fuller.sources.get(&needed) {
                changed
                    .sources
                    .entry(needed)
                    .or_insert_with(|| source.clone());
            }
        }
        changed
    }

    /// With as large a page as the schema allows, so that a new thing is on it.
    pub fn with_widest_page(&self) -> Self {
        let Some(number) = self.operation.parameter(Meaning::PageSize) else {
            return self.clone();
        };
        let declared = &self.operation.parameters[number].declared;
        match declared.maximum.as_ref().and_then(Json::as_i64) {
            Some(most) => self.with_value(number, most.min(WIDEST_PAGE)),
            None => self.clone(),
        }
    }

    pub fn has(&self, parameter: usize) -> bool {
        self.sources.contains_key(&parameter)
    }

    /// For each parameter that names a thing: its number, the thing's noun, and the handle's key.
    pub fn links(&self) -> Vec<(usize, &str, &str)> {
        let uses_table = self
            .operation
            .statement
            .is_some_and(|statement| statement.sql.contains("{table}"));
        let links = self
            .sources
            .iter()
            .filter_map(|(parameter, source)| match source {
                Source::Handle { noun, key } => Some((*parameter, noun.as_str(), key.as_str())),
                Source::Statement if uses_table => Some((*parameter, "table", "name")),
                _ => None,
            });
        links.collect()
    }

    pub fn links_to(&self, noun: &str) -> bool {
        self.links().iter().any(|(_, linked, _)| *linked == noun)
    }

    pub fn has_passage(&self) -> bool {
        self.sources.values().any(Source::is_passage)
    }
}

/// The parameters that go when this optional one does.
fn part_of(operation: &Operation, parameter: usize) -> Vec<usize> {
    let Some(part) = &operation.parameters[parameter].optional_part else {
        return Vec::new();
    };
    let members = operation.parameters.iter().enumerate();
    members
        .filter(|(_, other)| is_within(&other.at, part))
        .map(|(number, _)| number)
        .collect()
}

/// This parameter, and those that the optional objects around it require.
pub fn needed_with(operation: &Operation, parameter: usize) -> Vec<usize> {
    let at = &operation.parameters[parameter].at;
    let members = operation.parameters.iter().enumerate();
    members
        .filter(|(_, other)| {
            other
                .optional_part
                .as_ref()
                .is_some_and(|part| is_within(at, part))
        })
        .map(|(number, _)| number)
        .collect()
}
