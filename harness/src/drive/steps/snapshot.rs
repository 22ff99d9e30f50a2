//! Holding a reply against its snapshot, or taking a new one.

use crate::base::json::Json;
use crate::case::template::{self, Lookup};
use crate::case::{self, Snapshot};
use crate::drive::context::Context;
use crate::drive::snapshots::Snapshots;
use crate::judge::expect::Picture;
use crate::model::finding::{Finding, SNAPSHOT_DIFFERS};
use std::path::PathBuf;

const MISSING: &str = "missing-snapshot";

/// What `--update-snapshots` may do with this reply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Update {
    Allowed,
    /// The step has failed, or will be tried again, so this reply is not one to keep.
    Withheld,
}

/// One reply and the snapshot that it is held against.
struct Comparison<'a> {
    snapshot: &'a Snapshot,
    picture: Picture,
    path: PathBuf,
    subject: &'a str,
    lookup: Lookup<'a>,
}

pub(super) fn check(
    context: &Context<'_>,
    snapshot: &Snapshot,
    value: &Json,
    subject: &str,
    update: Update,
) -> Vec<Finding> {
    let lookup: Lookup<'_> = &|name| context.variables.get(name);
    let path = template::expand_text(&snapshot.name, lookup)
        .and_then(|name| case::snapshot_path(&context.file.document.source.name, &name));
    let comparison = Comparison {
        snapshot,
        path: match path {
            Ok(path) => path,
            Err(problem) => return vec![Finding::unjudged(problem)],
        },
        picture: match Picture::take(snapshot, value, subject, lookup) {
            Ok(picture) => picture,
            Err(finding) => return vec![*finding],
        },
        subject,
        lookup,
    };
    let snapshots = &context.settings.snapshots;
    let difference = match &snapshot.value {
        Some(written) => comparison.with_written(written),
        None if snapshots.may_update && update == Update::Allowed => comparison.update(snapshots),
        None => comparison.with_file(),
    };
    let doubts = comparison.picture.doubts.into_iter().map(Finding::from);
    difference.into_iter().chain(doubts).collect()
}

impl Comparison<'_> {
    fn with_written(&self, written: &Json) -> Option<Finding> {
        match template::expand(written, self.lookup) {
            Ok(stored) => self.with(&stored, "its snapshot"),
            Err(problem) => Some(Finding::unjudged(problem)),
        }
    }

    fn with_file(&self) -> Option<Finding> {
        let path = self.path.display();
        match Snapshots::read(&self.path) {
            Ok(Some(stored)) => Some(self.with(&stored, &path.to_string())?.fix(
                "if this is right, run with --update-snapshots; if it differs in every run, add it \
                 to `ignore`",
            )),
            Ok(None) => Some(
                Finding::error(format!(
                    "{} has no snapshot: {path} is missing",
                    self.subject
                ))
                .kind(MISSING)
                .fix("run with --update-snapshots, and check what it writes"),
            ),
            Err(error) => Some(
                Finding::unjudged(format!("the snapshot cannot be read: {error}"))
                    .fix("mend it, or run with --update-snapshots"),
            ),
        }
    }

    /// The first reply under a name is kept, and any later one must be the same. Otherwise the
    /// next run would fail.
    fn update(&self, snapshots: &Snapshots) -> Option<Finding> {
        if let Some(first) = snapshots.taken(&self.path) {
            let name = format!("what this run has already put in {}", self.path.display());
            return Some(self.with(&first, &name)?.fix(
                "add what changes to `ignore`, or give each step and row a name of its own; if \
                 revisions or servers differ, narrow the case with `protocols` or `requires`",
            ));
        }
        snapshots.take(&self.path, self.picture.value());
        None
    }

    fn with(&self, stored: &Json, name: &str) -> Option<Finding> {
        let lead = format!("{} differs from {name}", self.subject);
        let finding = self
            .picture
            .compare(self.snapshot, stored, &lead, self.lookup)?;
        Some(finding.kind(SNAPSHOT_DIFFERS))
    }
}
