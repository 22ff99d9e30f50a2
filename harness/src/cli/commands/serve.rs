//! `mcp-conform serve`: the built-in servers, for tests and for trying the harness out.

use crate::base::error::{Error, Result};
use crate::base::files::Document;
use crate::base::json::Json;
use crate::base::runtime;
use crate::cli::output;
use crate::faulty::{self, Script};
use crate::sound;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use tokio::net::TcpListener;

const EXAMPLES: &str = "\
Examples:
  mcp-conform run -- mcp-conform serve sound
  mcp-conform serve sound --http 127.0.0.1:3000";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum BuiltinServer {
    /// Does what --script and --fault say, and is flawless without them
    Faulty,
    /// A sound server on rmcp
    Sound,
    /// The fixtures of --profile sdk on rmcp
    Fixtures,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ServeArgs {
    /// Which server to start. It speaks over stdio unless --http is given
    server: BuiltinServer,
    /// For `faulty`: a script as under a case's `examples`, in YAML or JSON
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// For `faulty`: a named fault. Repeatable
    #[arg(long, value_name = "NAME")]
    fault: Vec<String>,
    /// Serve HTTP at /mcp on this address, and print it; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS")]
    http: Option<SocketAddr>,
}

pub(crate) fn main(args: &ServeArgs) -> Result<ExitCode> {
    let is_scripted = args.script.is_some() || !args.fault.is_empty();
    if is_scripted && args.server != BuiltinServer::Faulty {
        return Err(
            Error::usage("only the faulty server takes --script and --fault")
                .with_fix("use `serve faulty`, or leave them out"),
        );
    }
    let script = read_script(args)?;
    match args.http {
        Some(address) => runtime::block_on(serve_http(args.server, script, address))?,
        None => runtime::block_on(serve_stdio(args.server, script)),
    }
}

/// The script of `--script`, with each `--fault` added.
fn read_script(args: &ServeArgs) -> Result<Script> {
    let mut script = match &args.script {
        Some(path) => Document::read(path)?.value,
        None => Json::object(),
    };
    let mut faults = script["faults"].items().to_vec();
    faults.extend(args.fault.iter().map(Json::from));
    script.set("faults", faults);
    Script::parse(&script.compact()).map_err(Error::input)
}

async fn serve_stdio(server: BuiltinServer, script: Script) -> ExitCode {
    let stdin = tokio::io::stdin();
    let stdout = tokio::io::stdout();
    match server {
        BuiltinServer::Faulty => {
            let status = faulty::serve(script, stdin, stdout).await;
            return u8::try_from(status).map_or(ExitCode::FAILURE, ExitCode::from);
        }
        BuiltinServer::Sound => sound::serve(stdin, stdout).await,
        BuiltinServer::Fixtures => sound::serve_fixtures(stdin, stdout).await,
    }
    ExitCode::SUCCESS
}

async fn serve_http(
    server: BuiltinServer,
    script: Script,
    address: SocketAddr,
) -> Result<ExitCode> {
    let cannot_listen = |error| Error::cannot(format!("listen at {address}"), error);
    let listener = TcpListener::bind(address).await.map_err(cannot_listen)?;
    let bound = listener.local_addr().map_err(cannot_listen)?;
    output::print(&format!("http://{bound}/mcp\n"));
    output::check_printed()?;
    match server {
        BuiltinServer::Faulty => {
            // It returns only when its script has it crash.
            faulty::serve_http(script, listener).await;
            return Ok(ExitCode::FAILURE);
        }
        BuiltinServer::Sound => sound::serve_http(listener).await,
        BuiltinServer::Fixtures => sound::serve_fixtures_http(listener).await,
    }
    Ok(ExitCode::SUCCESS)
}
