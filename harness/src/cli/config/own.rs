//! mcp-conform.toml, read into the options that it stands for.

use crate::base::error::{Error, Place, Result};
use crate::base::files::{Document, Field, Fields, Source};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::case::recipe::Recipe;
use crate::cli::args::{OauthArgs, ReportArgs, RunArgs, TargetArgs};
use crate::model::revision::Revision;
use crate::report::FORMATS;
use crate::run::MinCoverage;
use crate::run::baseline::KnownFailure;
use crate::run::profile::Profiles;
use indexmap::IndexMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

pub(crate) const FILE_NAME: &str = "mcp-conform.toml";
const TOP_KEYS: [&str; 3] = ["version", "server", "servers"];
const SERVER_KEYS: [&str; 8] = [
    "command", "url", "tools", "env", "cwd", "headers", "ca-file", "oauth",
];
const OAUTH_KEYS: [&str; 7] = [
    "client-id",
    "client-secret",
    "client-key",
    "scope",
    "issuer",
    "redirect",
    "command",
];
/// These can stand at the top, and in a server's table, which wins.
const RUN_KEYS: &[&str] = &[
    "profiles",
    "through",
    "protocols",
    "cases",
    "call",
    "max-calls",
    "call-time",
    "arguments",
    "vars",
    "baseline",
    "deny-warnings",
    "min-coverage",
    "seed",
    "jobs",
    "concurrency",
    "timeout",
    "start-timeout",
    "reports",
    "accept",
    "accept-sdk",
];
const MOST_NAMES_SHOWN: usize = 10;

/// The options of each `[servers.NAME]` table, by that name.
type ServerTables = IndexMap<String, RunArgs>;

struct Config {
    /// The options at the top of the file.
    general: RunArgs,
    servers: ServerTables,
    /// The table that `server` names.
    default: Option<RunArgs>,
}

/// The options that the config gives for the server that `flags` choose.
/// They are empty where there is no config.
pub(crate) fn defaults(flags: &TargetArgs) -> Result<RunArgs> {
    if let Some(path) = config_path(flags) {
        let config = read(&path)?;
        let chosen = choose_server(&config.servers, config.default.as_ref(), flags, &path)?;
        return Ok(chosen.cloned().unwrap_or_default().or(config.general));
    }
    match wanted_server(flags) {
        Some(name) => Err(Error::usage(format!(
            "--server {name} needs {FILE_NAME} in this folder, --config FILE or --mcp-config FILE"
        ))),
        None => Ok(RunArgs::default()),
    }
}

/// The reports that the top of the config asks for.
pub(crate) fn shared_reports(flags: &TargetArgs) -> Result<ReportArgs> {
    match config_path(flags) {
        Some(path) => Ok(read(&path)?.general.reports),
        None => Ok(ReportArgs::default()),
    }
}

/// The config's path, and the names of its servers.
pub(super) fn server_names(flags: &TargetArgs) -> Result<(PathBuf, Vec<String>)> {
    let Some(path) = config_path(flags) else {
        return Err(Error::usage(format!(
            "a run on several servers needs {FILE_NAME} in this folder, --config FILE or \
             --mcp-config FILE"
        )));
    };
    let names = read(&path)?.servers.into_keys().collect();
    Ok((path, names))
}

fn config_path(flags: &TargetArgs) -> Option<PathBuf> {
    if flags.config.is_some() {
        flags.config.clone()
    } else if !flags.no_config && Path::new(FILE_NAME).exists() {
        Some(PathBuf::from(FILE_NAME))
    } else {
        None
    }
}

/// Beside `--mcp-config`, `--server` names a server of that file and not of this one.
fn wanted_server(flags: &TargetArgs) -> Option<&str> {
    match flags.mcp_config {
        Some(_) => None,
        None => flags.server(),
    }
}

/// Paths in the config are relative to its folder.
fn read(path: &Path) -> Result<Config> {
    let document = Document::toml(Source::read(path)?)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let top = document
        .root()
        .fields(&[&TOP_KEYS[..], RUN_KEYS].concat())?;
    top.check_version()?;
    let servers = top.or_default("servers", |servers| {
        servers.entries(|name, server| {
            let mut args = read_server(&server, folder)?;
            args.target.servers = vec![name.to_owned()];
            Ok((name.to_owned(), args))
        })
    })?;
    let servers = ServerTables::from_iter(servers);
    let default = top.optional("server", |name| {
        let server = server_named(&servers, name.str()?);
        server.cloned().map_err(|problem| name.error(problem))
    })?;
    Ok(Config {
        general: read_options(&top, folder)?,
        servers,
        default,
    })
}

/// The server that `--server` names, or else the config's default, or else its only one.
fn choose_server<'a>(
    servers: &'a ServerTables,
    default: Option<&'a RunArgs>,
    flags: &TargetArgs,
    path: &Path,
) -> Result<Option<&'a RunArgs>> {
    if let Some(name) = wanted_server(flags) {
        return match server_named(servers, name) {
            Ok(server) => Ok(Some(server)),
            Err(problem) => Err(Error::usage(problem).at(Place::file(path))),
        };
    }
    if flags.bypasses_configured_servers() {
        return Ok(None);
    }
    if default.is_none() && servers.len() > 1 {
        let names = text::list(servers.keys(), MOST_NAMES_SHOWN);
        let problem = format!("{} has the servers {names}", path.display());
        return Err(Error::usage(problem).with_fix("pick one with --server NAME"));
    }
    Ok(default.or(servers.values().next()))
}

fn server_named<'a>(servers: &'a ServerTables, name: &str) -> Result<&'a RunArgs, String> {
    servers
        .get(name)
        .ok_or_else(|| text::unknown("server", name, servers.keys().map(String::as_str)))
}

/// `[arguments.TOOL]`.
fn read_arguments(tables: &Field<'_>) -> Result<Vec<(String, Json)>> {
    tables.entries(|glob, table| match table.value {
        Json::Object(_) => Ok((glob.to_owned(), table.value.clone())),
        _ => Err(table.must_be("a table of arguments, as under [arguments.TOOL]")),
    })
}

/// Reads the keys of [`RUN_KEYS`].
fn read_options(fields: &Fields<'_>, folder: &Path) -> Result<RunArgs> {
    Ok(RunArgs {
        profile: fields.or_default("profiles", |names| {
            names.one_or_more(|name| read_profile(&name, folder))
        })?,
        through: fields.or_default("through", |names| {
            names.one_or_more(|name| read_client(&name, folder))
        })?,
        cases: fields.or_default("cases", |paths| read_paths(paths, folder))?,
        call: fields.or_default("call", Field::strings)?,
        var: fields.or_default("vars", read_pairs)?,
        baseline: fields.optional("baseline", |path| Ok(folder.join(path.str()?)))?,
        deny_warnings: fields.or_default("deny-warnings", Field::bool)?,
        min_coverage: fields.optional("min-coverage", read_percent)?,
        seed: fields.optional("seed", Field::integer)?,
        jobs: fields.optional("jobs", read_positive)?,
        concurrency: fields.optional("concurrency", read_positive)?,
        max_calls: fields.optional("max-calls", read_positive)?,
        call_time: fields.optional("call-time", Field::seconds)?,
        arguments: fields.or_default("arguments", read_arguments)?,
        reports: fields.or_default("reports", |reports| read_reports(reports, folder))?,
        accept_sdk: fields.or_default("accept-sdk", Field::strings)?,
        accepted: fields.or_default("accept", |entries| entries.list(read_accepted))?,
        target: TargetArgs {
            protocol: fields.or_default("protocols", |names| names.one_or_more(read_protocol))?,
            timeout: fields.optional("timeout", Field::seconds)?,
            start_timeout: fields.optional("start-timeout", Field::seconds)?,
            ..TargetArgs::default()
        },
        ..RunArgs::default()
    })
}

fn read_server(field: &Field<'_>, folder: &Path) -> Result<RunArgs> {
    // A client's config has this key.
    if field.value.get("args").is_some() {
        let at = pointer::join(&field.pointer, "args");
        let error = field.document.error(&at, "unknown key `args`");
        return Err(error.with_fix("put these words into the list `command`, after the program"));
    }
    let fields = field.fields(&[&SERVER_KEYS[..], RUN_KEYS].concat())?;
    let mut args = read_options(&fields, folder)?;
    let target = &mut args.target;
    target.command = fields.or_default("command", read_command)?;
    target.url = fields.optional("url", Field::string)?;
    target.tools = fields.optional("tools", |path| read_path(path, folder))?;
    target.env = fields.or_default("env", read_pairs)?;
    target.cwd = fields.optional("cwd", |path| read_path(path, folder))?;
    if target.cwd.is_none() && folder != Path::new("") {
        target.cwd = Some(folder.to_owned());
    }
    for (name, value) in fields.or_default("headers", read_pairs)? {
        target.header.push(format!("{name}: {value}"));
    }
    target.ca_file = fields.optional("ca-file", |path| read_path(path, folder))?;
    target.oauth = fields.or_default("oauth", |oauth| read_oauth(oauth, folder))?;

    match (&target.tools, target.has_command_or_url()) {
        (Some(_), true) => Err(field.error("`tools` cannot stand beside `command` or `url`")),
        (None, false) => Err(field.error("a server needs `command`, `url` or `tools`")),
        _ => Ok(args),
    }
}

/// `true`, or a table with the values of the `--oauth-` options.
fn read_oauth(field: &Field<'_>, folder: &Path) -> Result<OauthArgs> {
    if let Some(is_on) = field.value.as_bool() {
        return Ok(OauthArgs {
            is_on,
            ..OauthArgs::default()
        });
    }
    if field.value.as_object().is_none() {
        return Err(field.must_be("true, false or a table"));
    }
    let fields = field.fields(&OAUTH_KEYS)?;
    Ok(OauthArgs {
        is_on: true,
        client_id: fields.optional("client-id", Field::string)?,
        client_secret: fields.optional("client-secret", Field::string)?,
        client_key: fields.optional("client-key", |path| read_path(path, folder))?,
        scope: fields.or_default("scope", Field::strings)?,
        issuer: fields.optional("issuer", Field::string)?,
        redirect: fields.optional("redirect", Field::string)?,
        approver: fields.optional("command", Field::string)?,
    })
}

fn read_command(field: &Field<'_>) -> Result<Vec<String>> {
    match field.value.as_array() {
        Some(_) => field.one_or_more(|word| word.string()),
        None => Err(field.must_be(r#"a list of words, such as ["node", "server.js"]"#)),
    }
}

/// A path that starts with a variable, such as `${tmp}/data`, is not relative to the config.
fn read_path(field: &Field<'_>, folder: &Path) -> Result<PathBuf> {
    let path = field.str()?;
    if path.starts_with("${") {
        Ok(PathBuf::from(path))
    } else {
        Ok(folder.join(path))
    }
}

fn read_paths(field: &Field<'_>, folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = field.strings()?;
    Ok(paths.iter().map(|path| folder.join(path)).collect())
}

fn read_pairs(field: &Field<'_>) -> Result<Vec<(String, String)>> {
    field.entries(|name, value| Ok((name.to_owned(), value.string()?)))
}

fn read_positive(field: &Field<'_>) -> Result<NonZeroUsize> {
    NonZeroUsize::new(field.integer()?).ok_or_else(|| field.must_be("1 or more"))
}

fn read_percent(field: &Field<'_>) -> Result<f64> {
    match field.value.as_number() {
        Some(number) if MinCoverage::is_percentage(number.as_f64()) => Ok(number.as_f64()),
        _ => Err(field.must_be("a number from 0 to 100")),
    }
}

fn read_reports(field: &Field<'_>, folder: &Path) -> Result<ReportArgs> {
    let names: Vec<&str> = FORMATS.iter().map(|format| format.name).collect();
    let fields = field.fields(&names)?;
    let mut reports = ReportArgs::default();
    for name in names {
        reports.set(
            name,
            fields.or_default(name, |paths| read_paths(paths, folder))?,
        );
    }
    Ok(reports)
}

/// A file beside the config, or else the name of something built in.
fn read_file_or_name(field: &Field<'_>, folder: &Path) -> Result<String> {
    let file = folder.join(field.str()?);
    if file.is_file() && file.extension().is_some() {
        Ok(file.display().to_string())
    } else {
        field.string()
    }
}

fn read_client(field: &Field<'_>, folder: &Path) -> Result<String> {
    let name = read_file_or_name(field, folder)?;
    match Recipe::load(&name) {
        Ok(_) => Ok(name),
        Err(error) => Err(field.error(error.to_string())),
    }
}

fn read_profile(field: &Field<'_>, folder: &Path) -> Result<String> {
    let name = read_file_or_name(field, folder)?;
    // Loading it here lets an error point at the config's line.
    match Profiles::new(std::slice::from_ref(&name)) {
        Ok(_) => Ok(name),
        Err(error) => Err(field.error(error.to_string())),
    }
}

fn read_protocol(field: Field<'_>) -> Result<String> {
    if field.str()? == "all" {
        return field.string();
    }
    Ok(Revision::read(&field)?.to_string())
}

fn read_accepted(field: Field<'_>) -> Result<KnownFailure> {
    let entry = KnownFailure::read(&field)?;
    let reason = field.value["reason"].as_str().unwrap_or_default();
    if reason.trim().is_empty() {
        return Err(field.error("a finding that is accepted on purpose needs a `reason`"));
    }
    Ok(entry)
}
