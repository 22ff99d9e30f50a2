//! The command that runs one case again.

use super::run::Args;
use crate::base::secrets::redact;
use crate::model::results::CaseResult;
use std::path::Path;

/// `flags` are as they were typed: what came from the config will come from it again.
pub(super) fn command(flags: &Args, result: &CaseResult, seed: u64) -> String {
    let target = &flags.target;
    let mut words = vec!["mcp-conform".to_owned(), "run".to_owned()];
    // A case that watches the others has nothing to see without them.
    if !result.role.watches() {
        words.extend([result.about.id.clone(), "--exact".to_owned()]);
    }
    let switches = [
        ("--no-builtin", flags.no_builtin),
        ("--no-config", target.no_config),
        ("--deny-warnings", flags.deny_warnings),
    ];
    words.extend(
        switches
            .iter()
            .filter(|(_, given)| *given)
            .map(|(flag, _)| (*flag).to_owned()),
    );
    let own_words = words.len();
    let mut add = |flag: &str, values: Vec<String>| {
        words.extend(
            values
                .into_iter()
                .flat_map(|value| [flag.to_owned(), value]),
        )
    };
    let shown = |path: &Path| path.display().to_string();
    let file = |path: &Option<std::path::PathBuf>| Vec::from_iter(path.as_deref().map(shown));
    let pairs = |pairs: &[(String, String)]| {
        pairs
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect()
    };
    let number = |number: Option<usize>| Vec::from_iter(number.map(|number| number.to_string()));
    let seconds = |time: Option<std::time::Duration>| {
        Vec::from_iter(time.map(|time| time.as_secs_f64().to_string()))
    };
    if result.role.watches() || !result.about.builtin {
        add(
            "--cases",
            flags.cases.iter().map(|path| shown(path)).collect(),
        );
    }
    add("--profile", flags.profile.clone());
    add("--protocol", target.protocol.clone());
    add("--call", flags.call.clone());
    add("--max-calls", number(flags.max_calls.map(Into::into)));
    add("--var", pairs(&flags.var));
    add("--seed", vec![seed.to_string()]);
    add("--timeout", seconds(target.timeout));
    add("--start-timeout", seconds(target.start_timeout));
    add("--max-bytes", number(target.max_bytes));
    add("--max-pages", number(target.max_pages));
    add("--max-tools", number(target.max_tools));
    add("--max-schema-nodes", number(target.max_schema_nodes));
    add("--config", file(&target.config));
    add("--mcp-config", file(&target.mcp_config));
    add("--server", Vec::from_iter(target.server.clone()));
    add("--tools", file(&target.tools));
    add("--url", Vec::from_iter(target.url.clone()));
    add(
        "--header",
        target
            .header
            .iter()
            .map(|header| without_value(header))
            .collect(),
    );
    add("--ca-file", file(&target.ca_file));
    add("--env", pairs(&target.env));
    add("--cwd", file(&target.cwd));
    words.extend(
        (!target.command.is_empty())
            .then(|| "--".to_owned())
            .into_iter()
            .chain(target.command.iter().cloned()),
    );
    words
        .iter()
        .enumerate()
        .map(|(position, word)| {
            if position < own_words {
                quoted(word)
            } else {
                quoted(&redact(word))
            }
        })
        .collect::<Vec<_>>()
        .join(" ")
}

/// Even a value too short to be hidden everywhere is not written here.
pub(super) fn without_value(header: &str) -> String {
    match (redact(header), header.split_once(':')) {
        (hidden, Some((name, _))) if !hidden.contains("${env.") => {
            format!("{name}: {}", crate::base::secrets::placeholder(name))
        }
        (hidden, _) => hidden.into_owned(),
    }
}

fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty()
        && word
            .chars()
            .all(|character| character.is_alphanumeric() || "-_./:=@+,".contains(character));
    if is_plain {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
