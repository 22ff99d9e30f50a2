//! `--mcp-config`: the server lists that Claude, Cursor and VS Code keep.

use super::env_file;
use crate::base::error::{Error, Place, Result};
use crate::base::files::{Document, Field, Fields, Source};
use crate::base::{secrets, text};
use crate::case::template;
use crate::cli::args::TargetArgs;
use crate::cli::output;
use indexmap::{IndexMap, IndexSet};
use std::path::{Path, PathBuf};

/// Each client has its own key for the address.
const URL_KEYS: [&str; 3] = ["url", "serverUrl", "httpUrl"];
const MOST_NAMES_SHOWN: usize = 10;

/// `flags`, filled in from the server that they choose with `--mcp-config`, if they do.
pub(crate) fn with_listed_server(flags: &TargetArgs) -> Result<TargetArgs> {
    let Some(path) = &flags.mcp_config else {
        return Ok(flags.clone());
    };
    let document = Document::json_with_comments(Source::read(path)?)?;
    let mut lists = server_lists(document.root())?;
    // With no name, the only server of the first list is meant.
    if flags.server().is_none() {
        lists.truncate(1);
    }
    let servers = servers_in(&lists)?;
    let entry = choose(&servers, flags.server()).map_err(|error| error.at(Place::file(path)))?;
    let workspace = workspace_of(path);
    let mut listed = read_server(entry, &workspace)?;
    // Where the workspace is this folder, `init` need not write its path into the config.
    let is_elsewhere = std::env::current_dir().is_ok_and(|here| here != workspace);
    let has_no_folder = listed.cwd.is_none() && !listed.command.is_empty();
    if has_no_folder && is_elsewhere && is_in_workspace_settings(path) {
        listed.cwd = Some(workspace);
    }
    Ok(flags.clone().or(listed))
}

/// The names of the file's servers. Some clients keep those that are turned off, and mark them.
pub(super) fn server_names(path: &Path, only_enabled: bool) -> Result<Vec<String>> {
    let document = Document::json_with_comments(Source::read(path)?)?;
    let lists = server_lists(document.root())?;
    let mut servers = servers_in(&lists)?;
    for (name, first) in &servers {
        let mut namesakes = lists.iter().filter_map(|list| list.value.get(name));
        if namesakes.any(|entry| entry != first.value) {
            output::warn(&first.error(format!(
                "two servers have the name `{name}`, and only this one is tested"
            )));
        }
    }
    let projects = document.value["projects"].members();
    let of_projects = projects.flat_map(|(_, project)| project["mcpServers"].members());
    let unread = IndexSet::<_>::from_iter(of_projects.map(|(name, _)| format!("`{name}`")));
    if only_enabled && !unread.is_empty() {
        let names = text::list(&unread, MOST_NAMES_SHOWN);
        output::remark(&format!(
            "the servers under `projects` are not tested: {names}"
        ));
    }
    let is_disabled =
        |(_, entry): &mut (&str, Field<'_>)| entry.value["disabled"].as_bool() == Some(true);
    if only_enabled {
        for (name, _) in servers.extract_if(.., is_disabled) {
            output::remark(&format!("`{name}` is disabled, and is not tested"));
        }
    }
    Ok(servers.iter().map(|(name, _)| (*name).to_owned()).collect())
}

/// One file may serve several clients, each of which has its own key.
fn server_lists(root: Field<'_>) -> Result<Vec<Field<'_>>> {
    let top = Fields(root.clone());
    let nested = top.get("mcp").and_then(|mcp| Fields(mcp).get("servers"));
    let lists = [top.get("mcpServers"), top.get("servers"), nested];
    let mut lists = lists.into_iter().flatten();
    let first = lists
        .next()
        .ok_or_else(|| root.error("this file has neither `mcpServers` nor `servers`"))?;
    let others = lists.filter(|list| list.value.as_object().is_some());
    Ok([first].into_iter().chain(others).collect())
}

/// Of two with one name, the first counts.
fn servers_in<'a>(lists: &[Field<'a>]) -> Result<Vec<(&'a str, Field<'a>)>> {
    let mut servers = IndexMap::new();
    for list in lists {
        for (name, entry) in list.entries(|name, entry| Ok((name, entry)))? {
            servers.entry(name).or_insert(entry);
        }
    }
    Ok(servers.into_iter().collect())
}

/// The server of that name, or the only one.
fn choose<'a, T>(servers: &'a [(&str, T)], wanted: Option<&str>) -> Result<&'a T> {
    let names = servers.iter().map(|(name, _)| *name);
    match (wanted, servers) {
        (_, []) => Err(Error::usage("it lists no server")),
        (None, [(_, only)]) => Ok(only),
        (None, _) => {
            let problem = format!("it has the servers {}", text::list(names, MOST_NAMES_SHOWN));
            Err(Error::usage(problem).with_fix("pick one with --server NAME"))
        }
        (Some(wanted), _) => match servers.iter().find(|(name, _)| *name == wanted) {
            Some((_, server)) => Ok(server),
            None => Err(Error::usage(text::unknown("server", wanted, names))),
        },
    }
}

/// The folder of the file, or the one above it for `.vscode/mcp.json` and `.cursor/mcp.json`.
fn workspace_of(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut folders = path.ancestors().skip(1);
    let workspace = folders.find(|folder| !is_editor_settings(folder));
    workspace.unwrap_or(&path).to_owned()
}

/// VS Code starts the servers of a workspace in its folder.
fn is_in_workspace_settings(path: &Path) -> bool {
    let path = std::path::absolute(path).unwrap_or_default();
    path.parent()
        .is_some_and(|folder| folder.ends_with(".vscode"))
}

fn is_editor_settings(folder: &Path) -> bool {
    folder.ends_with(".vscode") || folder.ends_with(".cursor")
}

/// Keys that only the client needs are passed over.
fn read_server(field: &Field<'_>, workspace: &Path) -> Result<TargetArgs> {
    let fields = Fields(field.clone());
    let mut target = TargetArgs::default();
    if let Some(program) = fields.get("command") {
        target.command.push(read_text(&program, workspace)?);
    }
    if let Some(words) = fields.get("args") {
        target
            .command
            .extend(words.list(|word| read_text(&word, workspace))?);
    }
    if let Some(file) = fields.get("envFile") {
        target.env = env_file::read(&workspace.join(read_text(&file, workspace)?))?;
    }
    if let Some(env) = fields.get("env") {
        target.env.extend(read_pairs(&env, workspace)?);
    }
    if let Some(url) = URL_KEYS.iter().find_map(|key| fields.get(key)) {
        target.url = Some(read_text(&url, workspace)?);
    }
    if let Some(cwd) = fields.get("cwd") {
        target.cwd = Some(workspace.join(read_text(&cwd, workspace)?));
    }
    if let Some(headers) = fields.get("headers") {
        for (name, value) in read_pairs(&headers, workspace)? {
            target.header.push(format!("{name}: {value}"));
        }
    }
    if fields.get("command").is_none() && target.url.is_none() {
        return Err(field.error("this server has neither `command` nor `url`"));
    }
    Ok(target)
}

/// The members of a mapping, without those that are null.
fn read_pairs(field: &Field<'_>, workspace: &Path) -> Result<Vec<(String, String)>> {
    let mut pairs = Vec::new();
    for (name, member) in field.entries(|name, member| Ok((name, member)))? {
        if !member.value.is_null() {
            pairs.push((name.to_owned(), read_text(&member, workspace)?));
        }
    }
    Ok(pairs)
}

/// A value as text, with the client's variables translated.
fn read_text(field: &Field<'_>, workspace: &Path) -> Result<String> {
    let written = template::as_text(field.value.clone());
    template::expand_text(&written, &|name| Ok(translate(name, workspace)?.into()))
        .map_err(|problem| field.error(problem))
}

/// The value of a client's `${name}`, or our variable for it: `${env:HOME}` is `${env.HOME}`.
fn translate(name: &str, workspace: &Path) -> Result<String, String> {
    if let Some((kind, rest)) = name.split_once(':') {
        return match (kind, rest.strip_prefix('-')) {
            ("env", _) => Ok(env_variable(rest)),
            ("input", _) => Ok(input_variable(rest)),
            (variable, Some(default)) => Ok(env_variable_or(variable, default)),
            (_, None) => Err(format!("`${{{name}}}` has a value only inside the editor")),
        };
    }
    Ok(match name {
        "workspaceFolder" | "workspaceRoot" => workspace.display().to_string(),
        "workspaceFolderBasename" => {
            let folder_name = workspace.file_name().unwrap_or_default();
            folder_name.to_string_lossy().into_owned()
        }
        "userHome" => {
            let home = std::env::home_dir().ok_or("there is no home folder")?;
            home.display().to_string()
        }
        "pathSeparator" | "/" => std::path::MAIN_SEPARATOR.to_string(),
        _ => env_variable(name.trim_start_matches("env.")),
    })
}

fn env_variable(name: &str) -> String {
    format!("${{env.{name}}}")
}

/// `${NAME:-default}`, as in a shell.
fn env_variable_or(name: &str, default: &str) -> String {
    match std::env::var_os(name) {
        Some(value) if !value.is_empty() => env_variable(name),
        _ => default.to_owned(),
    }
}

/// VS Code prompts for `${input:api-key}`. Here its value comes from `API_KEY` in the environment,
/// and is treated as a secret.
fn input_variable(id: &str) -> String {
    let name = secrets::variable_name(id);
    let variable = env_variable(&name);
    let value = std::env::var(&name).unwrap_or_default();
    secrets::hide_header(&name, &value, &variable);
    variable
}
