//! `mcp-conform shapes`: judges lone messages, so that ci/checks/messages.py can compare the
//! harness with the official schemas.

use crate::base::error::{Error, Result};
use crate::base::json::{self, Json};
use crate::cli::output;
use crate::judge::messages;
use crate::model::revision::Revision;
use std::process::ExitCode;

/// Reads a `{revision, method, message}` on each line, and prints a list of its faults.
pub(crate) fn main() -> Result<ExitCode> {
    let mut answers = String::new();
    for line in std::io::stdin().lines() {
        let line = line.map_err(|error| Error::cannot("read the input", error))?;
        let sample = json::parse(line)
            .map_err(|error| Error::input(format!("a line is not JSON: {error}")))?;
        answers += &structural_faults(&sample)?.compact();
        answers.push('\n');
    }
    output::print(&answers);
    Ok(ExitCode::SUCCESS)
}

/// The faults other than a string in the wrong format.
fn structural_faults(sample: &Json) -> Result<Json> {
    let revision = sample["revision"].as_str().unwrap_or_default();
    let revision = Revision::parse(revision).map_err(Error::input)?;
    let method = sample["method"].as_str().unwrap_or_default();
    let faults = messages::shape_faults(method, &sample["message"], revision);
    Ok(faults
        .iter()
        .filter(|fault| fault.format.is_none())
        .map(|fault| format!("{} {}", fault.pointer, fault.problem))
        .collect())
}
