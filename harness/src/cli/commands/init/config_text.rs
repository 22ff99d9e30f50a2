//! The mcp-conform.toml that `init` writes. A secret is written as `${env.NAME}`.

use super::paths::{BASELINE, CASES_FOLDER};
use crate::base::secrets::redact;
use crate::cli::args::TargetArgs;
use crate::cli::target::{header_without_value, written_oauth_options};

pub(super) fn render(name: &str, target: &TargetArgs) -> String {
    let server = server_table(target);
    format!(
        r#"# Options for `mcp-conform run`. Flags win over them.
version = 1
profiles = ["portable"]   # "spec" for the specification alone, "all" for every client
cases = ["{CASES_FOLDER}"]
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

/// A line for each option that was given.
fn server_table(target: &TargetArgs) -> String {
    let mut lines = Vec::new();
    if !target.command.is_empty() {
        lines.push(format!("command = {}\n", array(&target.command)));
    }
    if let Some(url) = &target.url {
        lines.push(format!("url = {}\n", string(url)));
    }
    for (key, path) in [
        ("tools", &target.tools),
        ("cwd", &target.cwd),
        ("ca-file", &target.ca_file),
    ] {
        if let Some(path) = path {
            lines.push(format!("{key} = {}\n", string(&path.to_string_lossy())));
        }
    }
    if !target.env.is_empty() {
        lines.push(format!("env = {}\n", inline_table(&target.env)));
    }
    if !target.header.is_empty() {
        let headers = header_pairs(&target.header);
        lines.push(format!("headers = {}\n", inline_table(&headers)));
    }
    let oauth = written_oauth_options(&target.oauth);
    if !oauth.is_empty() {
        lines.push(format!("oauth = {}\n", inline_table(&oauth)));
    } else if target.oauth.is_on {
        lines.push("oauth = true\n".to_owned());
    }
    if !target.protocol.is_empty() {
        lines.push(format!("protocols = {}\n", array(&target.protocol)));
    }
    if let Some(time) = target.timeout {
        lines.push(format!("timeout = {}\n", time.as_secs_f64()));
    }
    if let Some(time) = target.start_timeout {
        lines.push(format!("start-timeout = {}\n", time.as_secs_f64()));
    }
    lines.concat()
}

fn header_pairs(headers: &[String]) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    for header in headers {
        if let Some((name, value)) = header_without_value(header).split_once(':') {
            pairs.push((name.trim().to_owned(), value.trim().to_owned()));
        }
    }
    pairs
}

fn string(text: &str) -> String {
    toml::Value::from(&*redact(text)).to_string()
}

fn array(words: &[String]) -> String {
    let items: Vec<String> = words.iter().map(|word| string(word)).collect();
    format!("[{}]", items.join(", "))
}

fn inline_table(pairs: &[(String, String)]) -> String {
    let members: Vec<String> = pairs
        .iter()
        .map(|(key, value)| format!("{} = {}", string(key), string(value)))
        .collect();
    format!("{{ {} }}", members.join(", "))
}
