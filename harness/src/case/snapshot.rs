//! A step's `snapshot`, and the file that its name stands for.

use super::selector::{Selector, SelectorKey};
use super::template;
use crate::base::error::Result;
use crate::base::files::{Field, Keyed};
use crate::base::json::Json;
use crate::base::{secrets, text};
use std::path::{Path, PathBuf};
use strum::{IntoStaticStr, VariantNames};

/// Beside the case file.
pub(super) const SNAPSHOT_FOLDER: &str = "snapshots";
/// File systems allow 255 bytes for a name.
const LONGEST_NAME: usize = 200;

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum SnapshotKey {
    Name,
    Ignore,
    Value,
}

pub(super) fn snapshot_keys() -> Vec<&'static str> {
    [SnapshotKey::VARIANTS, SelectorKey::VARIANTS].concat()
}

pub(crate) struct Snapshot {
    /// It may hold variables.
    pub name: String,
    /// The part of the reply that is kept.
    pub selector: Selector,
    /// What is left out of that part.
    pub ignored: Vec<Selector>,
    /// Stands in for the file, as in a saved failure. It is a template.
    pub value: Option<Json>,
}

/// A name alone, or a mapping.
pub(super) fn read_snapshot(field: &Field<'_>) -> Result<Snapshot> {
    if field.value.as_object().is_none() {
        return Ok(Snapshot {
            name: read_name(field)?,
            selector: Selector::default(),
            ignored: Vec::new(),
            value: None,
        });
    }
    let fields = Keyed::allowing(field, &snapshot_keys())?;
    Ok(Snapshot {
        name: read_name(&fields.required(SnapshotKey::Name)?)?,
        selector: Selector::read(field, SnapshotKey::VARIANTS)?,
        ignored: fields.or_default(SnapshotKey::Ignore, |list| list.one_or_more(read_ignored))?,
        value: fields
            .get(SnapshotKey::Value)
            .map(|given| given.value.clone()),
    })
}

fn read_name(field: &Field<'_>) -> Result<String> {
    let name = field.string()?;
    // One with a variable in it is checked again when the case runs.
    let sample = template::expand_text(&name, &|_| Ok("x".into()));
    sample
        .and_then(|sample| check_name(&sample))
        .map_err(|problem| field.error(problem))?;
    Ok(name)
}

fn read_ignored(field: Field<'_>) -> Result<Selector> {
    let selector = Selector::read_short_or_long(&field, &[])?;
    if selector.json.is_none() && matches!(selector.at.as_str(), "" | "$") {
        return Err(field.error("this ignores the whole value, so the snapshot tests nothing"));
    }
    Ok(selector)
}

/// Such a name stays inside the folder, on any system.
fn check_name(name: &str) -> Result<(), String> {
    let is_plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part
                .chars()
                .all(|one| one.is_alphanumeric() || "-_. ".contains(one))
    };
    if name.len() <= LONGEST_NAME && name.split('/').all(is_plain) {
        return Ok(());
    }
    Err(format!(
        "{} cannot name a snapshot; use up to {LONGEST_NAME} letters, digits, spaces, `-`, `_` and \
         `.`, with `/` between folders and no `.` at the start of a part",
        text::brief(&name.into())
    ))
}

pub(super) fn snapshot_folder(case_file: &str) -> PathBuf {
    Path::new(case_file).with_file_name(SNAPSHOT_FOLDER)
}

/// `name` has its variables filled in.
pub(crate) fn snapshot_path(case_file: &str, name: &str) -> Result<PathBuf, String> {
    if secrets::redact_name(name) != name {
        return Err("the name of a snapshot cannot hold a secret".to_owned());
    }
    check_name(name)?;
    Ok(snapshot_folder(case_file).join(format!("{name}.json")))
}
