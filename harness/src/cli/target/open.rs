//! Making a [`TestTarget`]. Secrets among the options are noted here, so that no output shows them.

use super::oauth::sign_in_options;
use super::variables::{expand, variables_in};
use crate::base::error::{Error, Result};
use crate::base::interrupt::Interrupt;
use crate::base::{runtime, secrets};
use crate::cli::args::TargetArgs;
use crate::cli::config;
use crate::drive::{Progress, Protocols, Settings};
use crate::model::catalog::{Catalog, Listing};
use crate::model::revision::Revision;
use crate::run::{self, Subject};
use crate::talk::oauth::Store;
use crate::talk::wire::{Endpoint, HttpEndpoint, Launch};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tempfile::TempDir;

/// A server or tool list, ready to be tested.
pub(crate) struct TestTarget {
    pub subject: Subject,
    pub settings: Settings,
    /// The command, address or file, with secrets still in it.
    pub description: String,
    /// The folder `${tmp}`, which is removed with the target.
    _tmp: TempDir,
}

/// `flags`, with what the config files say filled in.
pub(crate) fn configured(flags: &TargetArgs) -> Result<TargetArgs> {
    flags.apply_limits();
    let listed = config::with_listed_server(flags)?;
    Ok(listed.or(config::defaults(flags)?.target))
}

impl TestTarget {
    pub fn from_flags(flags: &TargetArgs) -> Result<Self> {
        Self::open(&configured(flags)?)
    }

    /// For options that have been filled in from the config files. It starts no server.
    pub fn open(args: &TargetArgs) -> Result<Self> {
        let tmp = tempfile::Builder::new()
            .prefix("mcp-conform-")
            .tempdir()
            .map_err(|error| Error::cannot("make a temporary folder", error))?;
        let filled = with_port(args);
        let settings = settings(&filled, real_path(tmp.path()))?;
        Ok(Self {
            subject: subject(&filled, &settings)?,
            settings,
            description: description(args),
            _tmp: tmp,
        })
    }

    /// The tool list, from the file or from one start of the server.
    pub fn catalog(&self) -> Result<Catalog> {
        let fetched = runtime::block_on(async {
            run::fetch_catalog(&self.subject, &self.settings, &Interrupt::on_signals()).await
        })?;
        Ok(fetched?)
    }
}

fn with_port(args: &TargetArgs) -> TargetArgs {
    let mut filled = args.clone();
    if let Some(port) = args.port {
        let of_env = filled.env.iter_mut().map(|(_, value)| value);
        for word in filled
            .command
            .iter_mut()
            .chain(&mut filled.url)
            .chain(of_env)
        {
            *word = word.replace(TargetArgs::PORT, &port.to_string());
        }
    }
    filled
}

/// Without symbolic links, because servers that confine themselves to a folder compare real paths.
fn real_path(folder: &Path) -> PathBuf {
    if cfg!(unix)
        && let Ok(real) = folder.canonicalize()
    {
        return real;
    }
    folder.to_owned()
}

fn settings(args: &TargetArgs, tmp: PathBuf) -> Result<Settings> {
    let mut settings = Settings::new(tmp);
    for (name, value) in &args.env {
        let value = expand(value, &settings)?;
        secrets::hide_if_secret(name, &value, &format!("${{env.{name}}}"));
        settings.env.push((name.clone(), value));
    }
    settings.protocols = protocols(&args.protocol)?;
    settings.timeout = args.timeout.unwrap_or(settings.timeout);
    settings.start_timeout = args.start_timeout.unwrap_or(settings.start_timeout);
    settings.progress = Progress::on_terminal();
    Ok(settings)
}

fn protocols(names: &[String]) -> Result<Protocols> {
    let mut wants_all = false;
    let mut named = Vec::new();
    for name in names {
        if name == "all" {
            wants_all = true;
        } else {
            named.push(Revision::parse(name).map_err(Error::usage)?);
        }
    }
    if wants_all {
        return Ok(Protocols::All);
    }
    if named.is_empty() {
        return Ok(Protocols::Newest);
    }
    // Each runs once and in the usual order, however they were given.
    let in_order = Revision::ALL
        .into_iter()
        .filter(|revision| named.contains(revision));
    Ok(Protocols::Exactly(in_order.collect()))
}

fn subject(args: &TargetArgs, settings: &Settings) -> Result<Subject> {
    let launch = launch(args, settings)?;
    if let Some(path) = &args.tools {
        let listing = Listing::new(Catalog::read(path)?);
        return Ok(Subject::Saved(Arc::new(listing)));
    }
    if let Some(url) = &args.url {
        let mut endpoint = http_endpoint(url, args, settings)?;
        endpoint.launch = launch;
        return Ok(Subject::Live(Endpoint::Http(Box::new(endpoint))));
    }
    if !args.header.is_empty() {
        return Err(Error::usage("--header needs --url")
            .with_fix("pass a stdio server's secrets with --env"));
    }
    if args.oauth.is_wanted() && launch.is_some() {
        return Err(Error::usage("--oauth needs --url")
            .with_fix("pass a stdio server's secrets with --env"));
    }
    match launch {
        Some(launch) => Ok(Subject::Live(Endpoint::Stdio(launch))),
        None => Err(Error::usage(
            "no server is named: give `-- COMMAND`, --url URL or --tools FILE, \
             or write a config with `mcp-conform init -- COMMAND`",
        )),
    }
}

fn description(args: &TargetArgs) -> String {
    if let Some(path) = &args.tools {
        path.display().to_string()
    } else if let Some(url) = &args.url {
        url.clone()
    } else {
        args.command.join(" ")
    }
}

/// How to start the server, if there is a command.
fn launch(args: &TargetArgs, settings: &Settings) -> Result<Option<Launch>> {
    let mut words = Vec::new();
    for word in &args.command {
        words.push(expand(word, settings)?);
    }
    secrets::hide_in_arguments(&words);
    let cwd = match &args.cwd {
        Some(cwd) => Some(PathBuf::from(expand(&cwd.to_string_lossy(), settings)?)),
        None => None,
    };
    Ok(words.split_first().map(|(program, arguments)| Launch {
        program: program.clone(),
        arguments: arguments.to_vec(),
        env: settings.env.clone(),
        cwd,
    }))
}

fn http_endpoint(url: &str, args: &TargetArgs, settings: &Settings) -> Result<HttpEndpoint> {
    let mut headers = Vec::new();
    for written in &args.header {
        headers.push(header(written, settings)?);
    }
    let url = expand(url, settings)?;
    secrets::hide_in_arguments(std::slice::from_ref(&url));
    let authorities = args.ca_file.as_deref().map(read_bytes).transpose()?;
    let mut endpoint = HttpEndpoint::new(&url, headers).map_err(Error::usage)?;
    endpoint.authorities = authorities;
    if args.oauth.is_wanted() {
        let mut names = endpoint.headers.iter().map(|(name, _)| name);
        if names.any(|name| name.eq_ignore_ascii_case("authorization")) {
            let problem = "--oauth and an `Authorization` header would each send a token";
            return Err(Error::usage(problem).with_fix("leave one of them out"));
        }
        let options = sign_in_options(&args.oauth, settings)?;
        let store = Store::for_server(&endpoint.url);
        endpoint.sign_in_with(options, store, settings.timeout);
    }
    Ok(endpoint)
}

/// The name and the expanded value of one `--header`.
fn header(written: &str, settings: &Settings) -> Result<(String, String)> {
    let Some((name, template)) = written.split_once(':') else {
        return Err(Error::usage("write a --header as 'Name: value'"));
    };
    let name = name.trim();
    let value = expand(template.trim(), settings)?;
    // Of `Bearer ${env.TOKEN}`, a server may repeat the token alone or the whole value.
    for variable in variables_in(template) {
        let part = expand(variable, settings).unwrap_or_default();
        secrets::hide_header(name, &part, variable);
    }
    secrets::hide_header(name, &value, &secrets::placeholder(name));
    Ok((name.to_owned(), value))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| Error::cannot(format!("read {}", path.display()), error))
}
