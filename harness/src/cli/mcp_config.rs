//! The server lists that Claude, Cursor and VS Code keep.

use super::target::TargetArgs;
use crate::base::error::{Error, Result};
use crate::base::files::{Document, Field, Fields, Source};
use crate::base::text;
use crate::case::template;
use std::path::{Path, PathBuf};

/// The server of that name, or the only one.
pub(super) fn server(path: &Path, name: Option<&str>) -> Result<TargetArgs> {
    let document = Document::json_with_comments(Source::read(path)?)?;
    let top = Fields(document.root());
    let listed = top
        .get("mcpServers")
        .or_else(|| top.get("servers"))
        .or_else(|| Fields(top.get("mcp")?).get("servers"));
    let servers = listed
        .ok_or_else(|| {
            top.0
                .error("this file has neither `mcpServers` nor `servers`")
        })?
        .entries(|name, entry| Ok((name, entry)))?;
    let names = || servers.iter().map(|(name, _)| *name);
    let entry = match (name, &servers[..]) {
        (None, [(_, only)]) => Ok(only),
        (_, []) => Err("it lists no server".to_owned()),
        (None, _) => Err(format!(
            "it has the servers {}; pick one with --server NAME",
            text::list(names(), 10)
        )),
        (Some(name), _) => servers
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, entry)| entry)
            .ok_or_else(|| text::unknown("server", name, names())),
    };
    read_entry(
        entry.map_err(|problem| Error::usage(problem).at(crate::base::error::Place::file(path)))?,
        &workspace_of(path),
    )
}

/// `.vscode/mcp.json` and `.cursor/mcp.json` belong to the folder above them.
fn workspace_of(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let is_settings = |folder: &&Path| {
        folder
            .file_name()
            .is_some_and(|name| name == ".vscode" || name == ".cursor")
    };
    path.ancestors()
        .skip(1)
        .find(|folder| !is_settings(folder))
        .unwrap_or(&path)
        .to_owned()
}

/// Keys that only the client needs are passed over.
fn read_entry(field: &Field<'_>, workspace: &Path) -> Result<TargetArgs> {
    let fields = Fields(field.clone());
    let text = |field: &Field<'_>| {
        translate(&template::as_text(field.value.clone()), workspace)
            .map_err(|problem| field.error(problem))
    };
    let pairs = |field: &Field<'_>| {
        field.entries(|name, value| {
            Ok((!value.value.is_null())
                .then(|| text(&value))
                .transpose()?
                .map(|value| (name.to_owned(), value)))
        })
    };
    let mut command = Vec::from_iter(fields.optional("command", text)?);
    command.extend(fields.or_default("args", |words| words.list(|word| text(&word)))?);
    let mut env = fields.or_default("envFile", |file| env_file(&workspace.join(text(file)?)))?;
    env.extend(fields.or_default("env", pairs)?.into_iter().flatten());
    let target = TargetArgs {
        command,
        url: ["url", "serverUrl", "httpUrl"]
            .iter()
            .find_map(|key| fields.get(key))
            .as_ref()
            .map(text)
            .transpose()?,
        env,
        cwd: fields.optional("cwd", text)?.map(|cwd| workspace.join(cwd)),
        header: fields
            .or_default("headers", pairs)?
            .into_iter()
            .flatten()
            .map(|(name, value)| format!("{name}: {value}"))
            .collect(),
        ..TargetArgs::default()
    };
    if fields.get("command").is_none() && target.url.is_none() {
        Err(field.error("this server has neither `command` nor `url`"))
    } else {
        Ok(target)
    }
}

fn env_file(path: &Path) -> Result<Vec<(String, String)>> {
    let source = Source::read(path)?;
    let pairs = source
        .text
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once('='));
    let unquoted = |value: &str| {
        ['"', '\'']
            .iter()
            .find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote))
            .unwrap_or(value)
            .to_owned()
    };
    Ok(pairs
        .map(|(name, value)| {
            (
                name.trim_start_matches("export ").trim().to_owned(),
                unquoted(value.trim()),
            )
        })
        .collect())
}

/// Turns the clients' variables into ours. An input that VS Code would prompt for comes from the environment.
fn translate(text: &str, workspace: &Path) -> Result<String, String> {
    template::expand_text(text, &|name| {
        let variable = |name: &str| format!("${{env.{name}}}");
        let translated = match (name, name.split_once(':')) {
            ("workspaceFolder" | "workspaceRoot", _) => workspace.display().to_string(),
            ("workspaceFolderBasename", _) => workspace
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            ("userHome", _) => std::env::home_dir()
                .ok_or("there is no home folder")?
                .display()
                .to_string(),
            ("pathSeparator" | "/", _) => std::path::MAIN_SEPARATOR.to_string(),
            (_, Some(("env", name))) => variable(name),
            (_, Some(("input", id))) => {
                // What an editor prompts for is not fit to be written down.
                let name = crate::base::secrets::variable_name(id);
                crate::base::secrets::hide_header(
                    &name,
                    &std::env::var(&name).unwrap_or_default(),
                    &variable(&name),
                );
                variable(&name)
            }
            (_, Some((name, default))) if default.starts_with('-') => {
                match std::env::var_os(name).is_some_and(|value| !value.is_empty()) {
                    true => variable(name),
                    false => default[1..].to_owned(),
                }
            }
            (_, Some(_)) => {
                return Err(format!("`${{{name}}}` has a value only inside the editor"));
            }
            (name, None) => variable(name.trim_start_matches("env.")),
        };
        Ok(translated.into())
    })
}
