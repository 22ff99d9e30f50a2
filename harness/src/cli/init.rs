//! `mcp-conform init`.

use super::config::FILE_NAME;
use super::target::TargetArgs;
use crate::base::error::{Error, Result};
use crate::base::json::{Json, json};
use crate::base::secrets::redact;
use crate::base::{files, text};
use crate::case::template;
use crate::model::catalog::Catalog;
use crate::report::saved;
use crate::schema::generate::Generator;
use std::fmt::Write as _;
use std::path::Path;

const FOLDER: &str = "mcp-cases";
const SNAPSHOT: &str = "mcp-cases/snapshot.json";
const STARTER: &str = "mcp-cases/starter.yaml";
const BASELINE: &str = "mcp-conform.baseline.yaml";
/// Tools that get a sample call to fill in.
const MOST_SAMPLES: usize = 20;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mcp-conform init -- python server.py\n  mcp-conform init --mcp-config .vscode/mcp.json --server shop"
)]
pub(super) struct Args {
    #[command(flatten)]
    target: TargetArgs,
}

pub(super) fn main(args: &Args) -> Result<u8> {
    let paths = [SNAPSHOT, STARTER, FILE_NAME];
    let existing: Vec<_> = paths
        .into_iter()
        .filter(|path| Path::new(path).symlink_metadata().is_ok())
        .collect();
    if !existing.is_empty() {
        let verb = if existing.len() == 1 {
            "exists"
        } else {
            "exist"
        };
        return Err(Error::usage(format!(
            "{} already {verb}, so nothing was written",
            text::list(existing, 3)
        )));
    }
    files::check_writable(Path::new(FILE_NAME))?;
    let target = args.target.configured()?;
    let catalog = target.open()?.catalog()?;
    let name = args
        .target
        .server
        .as_ref()
        .or(catalog.server.name.as_ref())
        .map_or_else(|| "server".to_owned(), |name| saved::slug(name));
    let config = config(&name, &target);
    for (path, content) in
        paths
            .into_iter()
            .zip([&catalog.snapshot(), &starter(&name, &catalog), &config])
    {
        files::write(Path::new(path), content)?;
    }
    super::print(&format!(
        "Found {}; none was called. Wrote:\n  {FILE_NAME:<24} the server and the options\n  {SNAPSHOT:<24} its tools today\n  \
         {STARTER:<24} a drift case, and cases to start from\n\n\
         Next:\n  mcp-conform run                     test it\n  mcp-conform run --update-baseline   accept today's failures, and fail only on new ones\n",
        text::count(catalog.tools.len(), "tool")
    ));
    let needed: indexmap::IndexSet<_> = config
        .split("${env.")
        .skip(1)
        .filter_map(|rest| rest.split('}').next())
        .filter(|name| std::env::var_os(name).is_none())
        .collect();
    if !needed.is_empty() {
        super::print(&format!(
            "\nSecrets were not written. Set {} in the environment first.\n",
            text::list(needed, 10)
        ));
    }
    Ok(0)
}

fn config(name: &str, target: &TargetArgs) -> String {
    let quoted = |text: &str| toml::Value::from(&*redact(text)).to_string();
    let listed = |words: &[String]| {
        format!(
            "[{}]",
            words
                .iter()
                .map(|word| quoted(word))
                .collect::<Vec<_>>()
                .join(", ")
        )
    };
    let table = |pairs: Vec<(String, String)>| {
        let members: Vec<_> = pairs
            .iter()
            .map(|(key, value)| format!("{} = {}", quoted(key), quoted(value)))
            .collect();
        format!("{{ {} }}", members.join(", "))
    };
    let path = |path: &Option<std::path::PathBuf>| {
        path.as_ref().map(|path| quoted(&path.to_string_lossy()))
    };
    let header = |header: &String| {
        super::rerun::without_value(header)
            .split_once(':')
            .map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
    };
    let settings = [
        (
            "command",
            (!target.command.is_empty()).then(|| listed(&target.command)),
        ),
        ("url", target.url.as_deref().map(quoted)),
        ("tools", path(&target.tools)),
        ("cwd", path(&target.cwd)),
        ("ca-file", path(&target.ca_file)),
        (
            "env",
            (!target.env.is_empty()).then(|| table(target.env.clone())),
        ),
        (
            "headers",
            (!target.header.is_empty())
                .then(|| table(target.header.iter().filter_map(header).collect())),
        ),
        (
            "protocols",
            (!target.protocol.is_empty()).then(|| listed(&target.protocol)),
        ),
        (
            "timeout",
            target.timeout.map(|time| time.as_secs_f64().to_string()),
        ),
        (
            "start-timeout",
            target
                .start_timeout
                .map(|time| time.as_secs_f64().to_string()),
        ),
    ];
    let server: String = settings
        .into_iter()
        .filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)))
        .collect();
    format!(
        r#"# Options for `mcp-conform run`. Flags win over them.
version = 1
profiles = ["portable"]   # "spec" for the specification alone, "all" for every client
cases = ["{FOLDER}"]
baseline = "{BASELINE}"   # written by --update-baseline
# call = ["read-only"]    # the tools that may get generated calls, for round trips

[servers.{name}]
{server}
# [reports]
# junit = "reports/junit.xml"
# html = "reports/conformance.html"

# [[accept]]
# case = "portable/draft-07"
# reason = "our clients all read 2020-12"
"#
    )
}

fn starter(name: &str, catalog: &Catalog) -> String {
    let drift = json!({
        "id": format!("{name}/no-breaking-drift"),
        "title": "Callers of the snapshot still work",
        "fix": format!("Undo the change. If it is meant, run `mcp-conform snapshot -o {SNAPSHOT}`."),
        "drift": {"before": "snapshot.json"}
    });
    let mut ids = std::collections::HashSet::new();
    // A name that reads as a glob or a variable is left to the drift case.
    let plain = |tool: &&Json| {
        tool["name"]
            .as_str()
            .is_some_and(|own| !own.contains(['*', '?', '$']) && ids.insert(saved::slug(own)))
    };
    let tools: Vec<&Json> = catalog
        .tools
        .iter()
        .filter(plain)
        .take(MOST_SAMPLES)
        .collect();
    let id = |tool: &Json, ending: &str| {
        format!(
            "{name}/{}-{ending}",
            saved::slug(crate::model::catalog::name_of(tool))
        )
    };
    let shape = |tool: &&Json| {
        let parameters: crate::base::json::Map = tool["inputSchema"]["properties"]
            .members()
            .filter(|(_, schema)| schema.as_object().is_some())
            .map(|(key, _)| (key.clone(), Json::object()))
            .collect();
        let like = template::literal(&json!({"properties": &Json::from(parameters)}));
        (like["properties"] != Json::object()).then(|| json!({"id": id(tool, "keeps-its-parameters"), "shape": {"tool": &tool["name"], "each": "input", "like": like}}))
    };
    let cases: Json = [drift]
        .into_iter()
        .chain(tools.iter().filter_map(shape))
        .collect();
    let mut whole = json!({"version": 1, "cases": cases});
    crate::base::secrets::redact_json(&mut whole);
    let mut text = files::to_yaml(
        "Cases for this server's own tools. `mcp-conform lint` checks them.",
        &whole,
    );
    if text.starts_with('#') {
        text.push_str("\n  # These call tools. Check the arguments, say what you expect, and take the # away.\n");
        for tool in tools {
            let mut arguments = Generator::new(&tool["inputSchema"])
                .and_then(|generator| generator.minimal(0))
                .unwrap_or_else(|_| Json::object());
            crate::base::secrets::redact_json(&mut arguments);
            let (id, call, arguments) = (
                id(tool, "works"),
                files::flow(&tool["name"]),
                files::flow(&template::literal(&arguments)),
            );
            let _ = writeln!(
                text,
                "  # - id: {id}\n  #   steps:\n  #     - call: {call}\n  #       arguments: {arguments}\n  #       expect: {{ at: /content/0, exists: true }}"
            );
        }
    }
    text
}
