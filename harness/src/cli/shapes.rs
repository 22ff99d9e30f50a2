//! `mcp-conform shapes`: judges lone messages, so that ci/checks/messages.py can compare us with the official schemas.

use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::json::Json;
use crate::judge::messages;
use crate::model::revision::Revision;

/// Reads a `{revision, method, message}` on each line, and prints a list of its faults.
pub(super) fn main() -> Result<u8> {
    let mut output = String::new();
    for line in std::io::stdin().lines() {
        let line = line.map_err(|error| Error::cannot("read the input", error))?;
        let sample = json::parse(line)
            .map_err(|error| Error::input(format!("a line is not JSON: {error}")))?;
        let revision = Revision::parse(sample["revision"].as_str().unwrap_or_default())
            .map_err(Error::input)?;
        let faults = messages::shape_faults(
            sample["method"].as_str().unwrap_or_default(),
            &sample["message"],
            revision,
        );
        let structural = faults.iter().filter(|fault| fault.format.is_none());
        output += &structural
            .map(|fault| format!("{} {}", fault.pointer, fault.problem))
            .collect::<Json>()
            .compact();
        output.push('\n');
    }
    super::print(&output);
    Ok(0)
}
