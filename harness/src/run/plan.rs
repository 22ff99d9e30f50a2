//! The cases that a run was asked for.

use crate::base::error::{Error, Result};
use crate::base::json::Json;
use crate::base::text;
use crate::case;
use crate::case::{Case, CaseFile};
use crate::model::about::About;
use crate::talk::session::answers;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// A case is selected if its id holds any of these; all are when there are none.
    pub filters: Vec<String>,
    pub exact: bool,
    pub skips: Vec<String>,
    pub tags: Vec<String>,
    /// Which share, counted from 1, and of how many.
    pub shard: Option<(usize, usize)>,
}

impl Selection {
    fn selects(&self, case: &Case) -> bool {
        let matches = |pattern: &String| {
            if self.exact {
                case.id() == pattern
            } else {
                case.id().contains(pattern)
            }
        };
        (self.filters.is_empty() || self.filters.iter().any(matches))
            && !self.skips.iter().any(matches)
            && (self.tags.is_empty() || self.tags.iter().any(|tag| case.about.tags.contains(tag)))
    }

    fn explain_nothing(&self, files: &[CaseFile]) -> Error {
        let cases = || files.iter().flat_map(|file| &file.cases);
        let mut tags: Vec<&str> = cases()
            .flat_map(|case| &case.about.tags)
            .map(String::as_str)
            .collect();
        tags.sort_unstable();
        tags.dedup();
        let cause = match (
            self.filters.first(),
            self.tags.iter().find(|tag| !tags.contains(&tag.as_str())),
        ) {
            _ if files.is_empty() => "--no-builtin needs --cases".to_owned(),
            (_, Some(tag)) => text::unknown("tag", tag, tags),
            (Some(filter), _)
                if !cases().any(|case| {
                    case.id() == filter || (!self.exact && case.id().contains(filter))
                }) =>
            {
                let nearest = text::nearest(filter, cases().map(Case::id));
                format!(
                    "no id matches `{filter}`; the nearest are {}",
                    text::list(nearest.iter().take(3), 3)
                )
            }
            _ => "the filters, tags and --skip together leave none".to_owned(),
        };
        Error::usage(format!("no case is selected: {cause}"))
    }
}

pub(crate) struct Plan {
    /// Each holds only its selected cases. This is the order of the reports.
    pub files: Vec<CaseFile>,
    /// The cases that were loaded but are not selected.
    pub left_out: Vec<Arc<About>>,
    /// How many cases at the end belong to other shards. They watch this shard's traffic, which their own
    /// never sees, and are reported only where they fail.
    pub borrowed: usize,
}

/// A case of a plan, with its number among them all.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub index: usize,
    pub file: &'a CaseFile,
    pub case: &'a Case,
}

impl Plan {
    pub fn new(files: Vec<CaseFile>, selection: &Selection) -> Result<Self> {
        case::check_unique_ids(&files)?;
        if !files
            .iter()
            .flat_map(|file| &file.cases)
            .any(|case| selection.selects(case))
        {
            return Err(selection.explain_nothing(&files));
        }
        let (share, shares) = selection.shard.unwrap_or((1, 1));
        let (mut own, mut others, mut left_out, mut position) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for mut file in files {
            let mine = position % shares + 1 == share;
            position += usize::from(file.cases.iter().any(|case| selection.selects(case)));
            left_out.extend(
                file.cases
                    .iter()
                    .filter(|case| !mine || !selection.selects(case))
                    .map(|case| Arc::clone(&case.about)),
            );
            file.cases.retain(|case| {
                selection.selects(case) && (mine || (case.about.builtin && case.watches()))
            });
            if !file.cases.is_empty() {
                if mine {
                    own.push(file)
                } else {
                    others.push(file)
                }
            }
        }
        others.retain(|_| !own.is_empty());
        let borrowed = others.iter().map(|file| file.cases.len()).sum();
        own.append(&mut others);
        Ok(Self {
            files: own,
            left_out,
            borrowed,
        })
    }

    /// The ids of the cases that are always reported.
    pub fn own_ids(&self) -> impl Iterator<Item = &str> {
        self.cases()
            .take(self.cases().count() - self.borrowed)
            .map(Case::id)
    }

    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.files.iter().flat_map(|file| &file.cases)
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let cases = self
            .files
            .iter()
            .flat_map(|file| file.cases.iter().map(move |case| (file, case)));
        cases
            .enumerate()
            .map(|(index, (file, case))| Entry { index, file, case })
    }

    /// Servers act on what a client declares, so only what some step scripts is declared.
    pub(super) fn client_capabilities(&self) -> Json {
        let of_files = self
            .files
            .iter()
            .flat_map(|file| file.setup.iter().chain(&file.cleanup));
        let steps = self.cases().flat_map(Case::steps).chain(of_files);
        answers::capabilities(
            steps
                .flat_map(|step| &step.answers)
                .map(|(method, _)| *method),
        )
    }
}
