//! What users stored with a release opens whole in every later one.

use crate::support::{BINARY, Folder};

#[test]
fn version_1_files_still_mean_the_same() {
    let folder = Folder::new();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/harness/tests/formats/v1");
    let run = |options: &str| {
        folder.finish(
            folder
                .run_command(&format!("--config '{stored}/mcp-conform.toml' {options}"))
                .env("SERVER", BINARY),
        )
    };
    let output = run("shop/ portable/tool-name")
        .exits(0)
        .says("renamed in 2.0")
        .says("old clients call it so");
    assert_eq!(output.cases("failed"), ["portable/tool-name", "shop/drift"]);
    assert_eq!(
        ["shape", "steps", "roundtrip", "client"]
            .map(|name| output.status(&format!("shop/{name}"))),
        ["passed"; 4]
    );
    assert_eq!(
        run("--server saved portable/").exits(0).report["server"]["protocols"][0],
        "2025-11-25"
    );
    let snapshot = format!("{stored}/snapshots/1.2.json");
    assert_eq!(
        folder
            .conform(&format!("snapshot --tools '{snapshot}'"))
            .exits(0)
            .stdout,
        std::fs::read_to_string(snapshot).unwrap()
    );
    folder
        .conform(&format!("lint '{stored}/cases.yaml'"))
        .exits(0);
}
