//! The filters that choose among the loaded cases.

use crate::base::error::Error;
use crate::base::text;
use crate::case::{Case, CaseFile};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// A case is selected if its id holds any of these; all are when there are none.
    pub filters: Vec<String>,
    pub exact: bool,
    pub skips: Vec<String>,
    pub tags: Vec<String>,
    pub shard: Option<Shard>,
    /// To select nothing is no error, since the cases may be another server's.
    pub may_be_empty: bool,
}

/// `--shard 2/4`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    /// Counted from 1.
    pub number: usize,
    pub of: usize,
}

impl Selection {
    pub(super) fn selects(&self, case: &Case) -> bool {
        let is_named =
            self.filters.is_empty() || self.filters.iter().any(|filter| self.matches(case, filter));
        let is_tagged =
            self.tags.is_empty() || self.tags.iter().any(|tag| case.about.tags.contains(tag));
        is_named && is_tagged && !self.skips.iter().any(|skip| self.matches(case, skip))
    }

    /// Files are dealt to the shards in turn. `position` counts those with a selected case.
    pub(super) fn takes_file(&self, position: usize) -> bool {
        self.shard
            .is_none_or(|shard| position % shard.of + 1 == shard.number)
    }

    fn matches(&self, case: &Case, pattern: &str) -> bool {
        if self.exact {
            case.is_named(pattern)
        } else {
            case.id().contains(pattern)
        }
    }

    /// Why it selects none of these cases.
    pub(super) fn explain_nothing(&self, files: &[CaseFile]) -> Error {
        Error::usage(format!(
            "no case is selected: {}",
            self.cause_of_nothing(files)
        ))
    }

    fn cause_of_nothing(&self, files: &[CaseFile]) -> String {
        if files.is_empty() {
            return "--no-builtin needs --cases".to_owned();
        }
        let cases: Vec<&Case> = files.iter().flat_map(|file| &file.cases).collect();
        let tags: BTreeSet<&str> = cases
            .iter()
            .flat_map(|case| &case.about.tags)
            .map(String::as_str)
            .collect();
        if let Some(tag) = self.tags.iter().find(|tag| !tags.contains(tag.as_str())) {
            return text::unknown("tag", tag, tags);
        }
        if let Some(filter) = self.filters.first()
            && !cases.iter().any(|case| self.matches(case, filter))
        {
            let nearest = text::nearest(filter, cases.iter().map(|case| case.id()));
            let nearest = text::list(nearest.iter().take(3), 3);
            return format!("no id matches `{filter}`; the nearest are {nearest}");
        }
        "the filters, tags and --skip together leave none".to_owned()
    }
}
