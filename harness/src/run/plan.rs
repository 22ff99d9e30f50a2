//! The cases that a run was asked for.

use super::selection::Selection;
use crate::base::error::Result;
use crate::base::json::Json;
use crate::case::check::{Check, ProbeCheck, ProtocolCheck};
use crate::case::{self, Body, Case, CaseFile, Requires};
use crate::model::about::About;
use crate::model::finding::Finding;
use crate::model::revision::Revision;
use crate::talk::session::answers;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// By the id of their case. A case that has none is left out.
pub(super) type WrittenDoubts = HashMap<String, Vec<Finding>>;

#[derive(Default)]
pub(crate) struct Plan {
    /// Each holds only its selected cases. This is the order of the reports.
    pub files: Vec<CaseFile>,
    /// The cases that were loaded but are not selected.
    pub left_out: Vec<Arc<About>>,
    /// The cases from this one on belong to other shards. They watch this shard's traffic and lists,
    /// which their own never sees, and are reported only where they fail.
    pub(super) first_borrowed: Option<usize>,
    /// The ids of the selected cases that other shards run.
    pub of_other_shards: Vec<String>,
    /// Another shard has a case that applies to every server.
    pub is_tested_elsewhere: bool,
    pub(super) doubts: OnceLock<WrittenDoubts>,
}

/// A case of a plan, with its number among them all.
#[derive(Clone, Copy)]
pub(super) struct PlannedCase<'a> {
    pub index: usize,
    pub file: &'a CaseFile,
    pub case: &'a Case,
}

impl Plan {
    pub fn new(files: Vec<CaseFile>, selection: &Selection) -> Result<Self> {
        case::check_unique_ids(&files)?;
        let mut cases = files.iter().flat_map(|file| &file.cases);
        if !selection.may_be_empty && !cases.any(|case| selection.selects(case)) {
            return Err(selection.explain_nothing(&files));
        }
        let mut plan = Self::default();
        let mut of_other_shards = Vec::new();
        let mut position = 0;
        for mut file in files {
            let is_own = selection.takes_file(position);
            for case in &file.cases {
                if !is_own || !selection.selects(case) {
                    plan.left_out.push(Arc::clone(&case.about));
                }
            }
            file.cases.retain(|case| selection.selects(case));
            if file.cases.is_empty() {
                continue;
            }
            position += 1;
            if is_own {
                plan.files.push(file);
            } else {
                of_other_shards.push(file);
            }
        }
        for case in of_other_shards.iter().flat_map(|file| &file.cases) {
            plan.is_tested_elsewhere |= applies_to_every_server(case);
            plan.of_other_shards.push(case.id().to_owned());
        }
        if !plan.files.is_empty() {
            plan.borrow_watchers(of_other_shards);
        }
        Ok(plan)
    }

    fn borrow_watchers(&mut self, files: Vec<CaseFile>) {
        self.first_borrowed = Some(self.cases().count());
        for mut file in files {
            file.cases
                .retain(|case| case.watches() || case.follows_the_list());
            // Their steps run in their own shard.
            file.setup.clear();
            file.cleanup.clear();
            for case in &mut file.cases {
                case.setup.clear();
                case.cleanup.clear();
            }
            if !file.cases.is_empty() {
                self.files.push(file);
            }
        }
    }

    /// The ids of the cases that are always reported.
    pub fn own_ids(&self) -> impl Iterator<Item = &str> {
        let own = self.first_borrowed.unwrap_or(usize::MAX);
        self.cases().take(own).map(Case::id)
    }

    pub(super) fn is_borrowed(&self, planned: PlannedCase<'_>) -> bool {
        self.first_borrowed
            .is_some_and(|first| planned.index >= first)
    }

    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.files.iter().flat_map(|file| &file.cases)
    }

    pub(super) fn planned_cases(&self) -> Vec<PlannedCase<'_>> {
        let mut planned = Vec::new();
        for file in &self.files {
            for case in &file.cases {
                let index = planned.len();
                planned.push(PlannedCase { index, file, case });
            }
        }
        planned
    }

    /// Servers act on what a client declares, so only what some step scripts is declared.
    pub(super) fn client_capabilities(&self) -> Json {
        let steps = self.files.iter().flat_map(CaseFile::steps);
        let answered = steps.flat_map(|step| &step.answers);
        answers::capabilities(answered.map(|(method, _)| *method))
    }
}

fn applies_to_every_server(case: &Case) -> bool {
    let makes_its_own_traffic = match &case.body {
        // Each other probe may find that it has nothing to try.
        Body::Check(named) => matches!(
            named.check,
            Check::Probe(ProbeCheck::Protocol(
                ProtocolCheck::UnknownMethod | ProtocolCheck::RequestIds
            ))
        ),
        _ => !case.watches(),
    };
    makes_its_own_traffic
        && case.requires == Requires::default()
        && case.protocols.len() == Revision::ALL.len()
}
