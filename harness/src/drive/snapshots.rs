//! The files of `snapshot` steps.

use crate::base::error::{Error, Result};
use crate::base::files::{self, Document};
use crate::base::json::Json;
use crate::judge::expect;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Its clones share what has been taken.
#[derive(Clone, Default)]
pub(crate) struct Snapshots {
    /// `--update-snapshots`.
    pub may_update: bool,
    /// What this run has seen first under each name, while it may update.
    taken: Arc<Mutex<BTreeMap<PathBuf, Json>>>,
}

impl Snapshots {
    pub fn new(may_update: bool) -> Self {
        Self {
            may_update,
            taken: Arc::default(),
        }
    }

    /// None if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Json>> {
        if !path.exists() {
            return Ok(None);
        }
        Ok(Some(Document::read(path)?.value))
    }

    pub fn taken(&self, path: &Path) -> Option<Json> {
        self.lock().get(path).cloned()
    }

    pub fn take(&self, path: &Path, value: &Json) {
        self.lock().insert(path.to_owned(), value.clone());
    }

    /// Writes those that are new or have changed, and returns their paths. This waits for the end
    /// of the run, since a later step may show that something in them is a secret.
    pub fn write(&self) -> Result<Vec<PathBuf>> {
        let mut written = Vec::new();
        let mut errors = Vec::new();
        for (path, taken) in self.lock().iter() {
            let value = expect::without_secrets(taken);
            if Self::read(path).is_ok_and(|stored| stored.as_ref() == Some(&value)) {
                continue;
            }
            match files::write(path, &(value.pretty() + "\n")) {
                Ok(()) => written.push(path.clone()),
                Err(error) => errors.push(error),
            }
        }
        Error::all(errors)?;
        Ok(written)
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Json>> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
