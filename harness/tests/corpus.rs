//! Every case file of the project passes its sound examples and fails its faulty ones.

use std::path::Path;

fn examples_come_out_right(path: &Path) -> datatest_stable::Result<()> {
    match mcp_conform::lint(path).map_err(|error| error.to_string())? {
        0 => Err("no case in this file has examples".into()),
        _ => Ok(()),
    }
}

datatest_stable::harness! {
    { test = examples_come_out_right, root = "cases", pattern = r"^(?!payloads/|profiles/|demo/|through/|client-side/|proxy/).*\.yaml$" },
}
