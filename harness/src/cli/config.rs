//! mcp-conform.toml, read into the options that it stands for.

use super::reports::ReportArgs;
use super::run::Args;
use super::target::TargetArgs;
use crate::base::error::{Error, Result};
use crate::base::files::{Document, Field, Fields, Source};
use crate::base::text;
use crate::run::baseline::Entry;
use std::path::{Path, PathBuf};

pub(super) const FILE_NAME: &str = "mcp-conform.toml";
const TOP_KEYS: [&str; 3] = ["version", "server", "servers"];
const SERVER_KEYS: [&str; 7] = [
    "command", "url", "tools", "env", "cwd", "headers", "ca-file",
];
/// These can stand at the top, and in a server's table, which wins.
const RUN_KEYS: [&str; 14] = [
    "profiles",
    "protocols",
    "cases",
    "call",
    "max-calls",
    "vars",
    "baseline",
    "deny-warnings",
    "seed",
    "jobs",
    "timeout",
    "start-timeout",
    "reports",
    "accept",
];

/// The options that the config gives for the server that `flags` name; none where there is no config.
pub(super) fn defaults(flags: &TargetArgs) -> Result<Args> {
    let path = flags.config.clone().or_else(|| {
        Some(PathBuf::from(FILE_NAME)).filter(|path| path.exists() && !flags.no_config)
    });
    let wanted = flags
        .server
        .as_deref()
        .filter(|_| flags.mcp_config.is_none());
    let Some(path) = path else {
        let lacking = |name| {
            Error::usage(format!(
                "--server {name} needs {FILE_NAME} in this folder, --config FILE or --mcp-config FILE"
            ))
        };
        return wanted.map_or_else(|| Ok(Args::default()), |name| Err(lacking(name)));
    };
    let document = Document::toml(Source::read(&path)?)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let top = document
        .root()
        .fields(&[&TOP_KEYS[..], &RUN_KEYS[..]].concat())?;
    top.check_version()?;
    let mut servers = top.or_default("servers", |servers| {
        servers.entries(|name, server| Ok((name, read_server(&server, folder)?)))
    })?;
    let names: Vec<&str> = servers.iter().map(|(name, _)| *name).collect();
    let position = |name: &str| {
        names
            .iter()
            .position(|known| *known == name)
            .ok_or_else(|| text::unknown("server", name, names.clone()))
    };
    let default = top.optional("server", |name| {
        position(name.str()?).map_err(|problem| name.error(problem))
    })?;
    let chosen =
        match wanted {
            Some(name) => Some(position(name).map_err(|problem| {
                Error::usage(problem).at(crate::base::error::Place::file(&path))
            })?),
            None if flags.names_a_server() => None,
            None if default.is_none() && names.len() > 1 => {
                return Err(Error::usage(format!(
                    "{} has the servers {}; pick one with --server NAME",
                    path.display(),
                    text::list(&names, 10)
                )));
            }
            None => default.or((names.len() == 1).then_some(0)),
        };
    let general = read_options(&top, folder)?;
    Ok(chosen
        .map(|position| servers.swap_remove(position).1)
        .unwrap_or_default()
        .or(general))
}

pub(super) fn pairs(field: &Field<'_>) -> Result<Vec<(String, String)>> {
    field.entries(|name, value| Ok((name.to_owned(), value.string()?)))
}

fn read_options(fields: &Fields<'_>, folder: &Path) -> Result<Args> {
    let paths = |field: &Field<'_>| {
        Ok(field
            .strings()?
            .iter()
            .map(|path| folder.join(path))
            .collect::<Vec<_>>())
    };
    let reports = |field: &Field<'_>| {
        let reports = field.fields(&["junit", "json", "markdown", "html", "badge"])?;
        let [junit, json, markdown, html, badge] = ["junit", "json", "markdown", "html", "badge"]
            .map(|key| reports.or_default(key, paths));
        Ok(ReportArgs {
            junit: junit?,
            json: json?,
            markdown: markdown?,
            html: html?,
            badge: badge?,
        })
    };
    let profile = |field: Field<'_>| {
        let (name, file) = (field.string()?, folder.join(field.str()?));
        let name = if file.is_file() {
            file.display().to_string()
        } else {
            name
        };
        crate::run::profile::Profiles::new(std::slice::from_ref(&name))
            .map(|_| name)
            .map_err(|error| field.error(error.to_string()))
    };
    let protocol = |field: Field<'_>| {
        if field.str()? == "all" {
            field.string()
        } else {
            crate::model::revision::Revision::read(&field).map(|known| known.to_string())
        }
    };
    let accepted = |field: Field<'_>| match field.value["reason"].as_str() {
        Some(reason) if !reason.trim().is_empty() => Entry::read(&field),
        _ => Entry::read(&field).and_then(|_| {
            Err(field.error("a finding that is accepted on purpose needs a `reason`"))
        }),
    };
    let positive = |field: &Field<'_>| {
        std::num::NonZeroUsize::new(field.integer()?).ok_or_else(|| field.must_be("1 or more"))
    };
    Ok(Args {
        profile: fields.or_default("profiles", |names| names.one_or_more(profile))?,
        cases: fields.or_default("cases", paths)?,
        call: fields.or_default("call", Field::strings)?,
        var: fields.or_default("vars", pairs)?,
        baseline: fields.optional("baseline", |path| Ok(folder.join(path.str()?)))?,
        deny_warnings: fields.or_default("deny-warnings", Field::bool)?,
        seed: fields.optional("seed", Field::integer)?,
        jobs: fields.optional("jobs", positive)?,
        max_calls: fields.optional("max-calls", positive)?,
        reports: fields.or_default("reports", reports)?,
        accepted: fields.or_default("accept", |entries| entries.list(accepted))?,
        target: TargetArgs {
            protocol: fields.or_default("protocols", |names| names.one_or_more(protocol))?,
            timeout: fields.optional("timeout", Field::seconds)?,
            start_timeout: fields.optional("start-timeout", Field::seconds)?,
            ..TargetArgs::default()
        },
        ..Args::default()
    })
}

fn read_server(field: &Field<'_>, folder: &Path) -> Result<Args> {
    let fields = field.fields(&[&SERVER_KEYS[..], &RUN_KEYS[..]].concat())?;
    let path = |field: &Field<'_>| {
        Ok(if field.str()?.starts_with("${") {
            field.str()?.into()
        } else {
            folder.join(field.str()?)
        })
    };
    let command = |field: &Field<'_>| match field.value.as_array() {
        Some(_) => field.one_or_more(|word| word.string()),
        None => Err(field.must_be("a list of words, such as [\"node\", \"server.js\"]")),
    };
    let mut args = read_options(&fields, folder)?;
    args.target = TargetArgs {
        command: fields.or_default("command", command)?,
        url: fields.optional("url", Field::string)?,
        tools: fields.optional("tools", path)?,
        env: fields.or_default("env", pairs)?,
        cwd: fields
            .optional("cwd", path)?
            .or_else(|| (folder != Path::new("")).then(|| folder.to_owned())),
        header: fields
            .or_default("headers", pairs)?
            .into_iter()
            .map(|(name, value)| format!("{name}: {value}"))
            .collect(),
        ca_file: fields.optional("ca-file", path)?,
        ..args.target
    };
    match (
        args.target.tools.is_some(),
        args.target.url.is_some() || !args.target.command.is_empty(),
    ) {
        (true, true) => Err(field.error("`tools` cannot stand beside `command` or `url`")),
        (false, false) => Err(field.error("a server needs `command`, `url` or `tools`")),
        _ => Ok(args),
    }
}

fn either<T>(own: Vec<T>, other: Vec<T>) -> Vec<T> {
    if own.is_empty() { other } else { own }
}

/// Later pairs win, so the own ones go last.
fn both<T>(own: Vec<T>, other: Vec<T>) -> Vec<T> {
    other.into_iter().chain(own).collect()
}

impl Args {
    /// These options, with `other`'s where they say nothing.
    pub(super) fn or(self, other: Self) -> Self {
        let (own, others) = (self.reports, other.reports);
        Self {
            profile: either(self.profile, other.profile),
            cases: either(self.cases, other.cases),
            call: either(self.call, other.call),
            var: both(self.var, other.var),
            baseline: self.baseline.or(other.baseline),
            deny_warnings: self.deny_warnings || other.deny_warnings,
            seed: self.seed.or(other.seed),
            jobs: self.jobs.or(other.jobs),
            max_calls: self.max_calls.or(other.max_calls),
            accepted: both(self.accepted, other.accepted),
            reports: ReportArgs {
                junit: either(own.junit, others.junit),
                json: either(own.json, others.json),
                markdown: either(own.markdown, others.markdown),
                html: either(own.html, others.html),
                badge: either(own.badge, others.badge),
            },
            target: self.target.or(other.target),
            ..self
        }
    }
}

impl TargetArgs {
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            command: either(self.command, other.command),
            url: self.url.or(other.url),
            tools: self.tools.or(other.tools),
            protocol: either(self.protocol, other.protocol),
            env: both(self.env, other.env),
            cwd: self.cwd.or(other.cwd),
            header: both(self.header, other.header),
            ca_file: self.ca_file.or(other.ca_file),
            timeout: self.timeout.or(other.timeout),
            start_timeout: self.start_timeout.or(other.start_timeout),
            ..self
        }
    }
}
