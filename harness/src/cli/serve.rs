//! `mcp-conform serve`: the built-in servers, for tests and for trying the harness out.

use crate::base::error::{Error, Result};
use crate::base::files::Document;
use crate::base::json::Json;
use crate::faulty;
use crate::faulty::Script;
use crate::sound;
use std::net::SocketAddr;
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Which {
    /// Does what --script and --fault say, and is flawless without them
    Faulty,
    /// A sound server on rmcp
    Sound,
    /// The fixtures of --profile sdk on rmcp
    Fixtures,
}

#[derive(clap::Args)]
pub(super) struct Args {
    server: Which,
    /// A script as under a case's `examples`, in YAML or JSON
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// A named fault. Repeatable
    #[arg(long, value_name = "NAME")]
    fault: Vec<String>,
    /// Serve HTTP at /mcp on this address, and print it; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS")]
    http: Option<SocketAddr>,
}

pub(super) fn main(args: &Args) -> Result<u8> {
    let mut script = args
        .script
        .as_deref()
        .map(Document::read)
        .transpose()?
        .map_or_else(Json::object, |document| document.value);
    let faults: Json = script["faults"]
        .items()
        .iter()
        .cloned()
        .chain(args.fault.iter().map(Json::from))
        .collect();
    script.set("faults", faults);
    let script = Script::parse(&script.compact()).map_err(Error::input)?;
    crate::base::runtime::block_on(async {
        let Some(address) = args.http else {
            let (input, output) = (tokio::io::stdin(), tokio::io::stdout());
            match args.server {
                Which::Faulty => {
                    return Ok(faulty::serve(script, input, output)
                        .await
                        .try_into()
                        .unwrap_or(1));
                }
                Which::Sound => sound::serve(input, output).await,
                Which::Fixtures => sound::serve_fixtures(input, output).await,
            }
            return Ok(0);
        };
        let cannot = |error| Error::cannot(format!("listen at {address}"), error);
        let listener = tokio::net::TcpListener::bind(address)
            .await
            .map_err(cannot)?;
        super::print(&format!(
            "http://{}/mcp\n",
            listener.local_addr().map_err(cannot)?
        ));
        match args.server {
            Which::Faulty => faulty::serve_http(script, listener).await,
            Which::Sound => sound::serve_http(listener).await,
            Which::Fixtures => sound::serve_fixtures_http(listener).await,
        }
        Ok(0)
    })?
}
