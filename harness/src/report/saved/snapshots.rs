//! A saved case lies in another folder than its snapshots, so it takes their contents along.

use crate::base::json::{Json, json};
use crate::case::{self, CaseFile, template};
use crate::drive::Snapshots;

/// The keys under which a case holds steps.
const STEP_HOLDERS: [&str; 5] = ["setup", "steps", "cleanup", "parallel", "roundtrip"];

/// `written` is a case or a list of steps from `file`. A snapshot that is missing stays so.
pub(super) fn inline_snapshots(written: &mut Json, file: &CaseFile) {
    if let Json::Array(steps) = written {
        for step in steps {
            inline_snapshots(step, file);
        }
        return;
    }
    for key in STEP_HOLDERS {
        if let Some(steps) = written.get_mut(key) {
            inline_snapshots(steps, file);
        }
    }
    if let Some(snapshot) = written.get_mut("snapshot")
        && snapshot.get("value").is_none()
        && let Some(name) = snapshot.get("name").unwrap_or(snapshot).as_str()
        && let Ok(path) = case::snapshot_path(&file.document.source.name, name)
        && let Ok(Some(stored)) = Snapshots::read(&path)
    {
        if snapshot.as_object().is_none() {
            *snapshot = json!({"name": name});
        }
        snapshot.set("value", template::literal(&stored));
    }
}
