//! `mcp-conform record`.

use super::keeper::Keeper;
use super::options::{CaseArgs, say_written};
use crate::base::error::{Error, Result};
use crate::base::interrupt::Interrupt;
use crate::base::runtime;
use crate::cli::args::TargetArgs;
use crate::cli::output;
use crate::cli::target::TestTarget;
use crate::drive::Settings;
use crate::run::Subject;
use crate::talk::relay::{self, Listener, Proxy};
use crate::talk::wire::{Endpoint, HttpEndpoint, Launch};
use std::io::IsTerminal as _;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, ExitStatus};
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  mcp-conform record -o cases/notes.yaml -- python server.py
      Give the client this command in place of the server's own.
  mcp-conform record -o cases/notes.yaml --listen 127.0.0.1:4000 --url http://localhost:3000/mcp
      Give the client the address that is printed, and end the recording with Ctrl-C.";
const ANY_FREE_PORT: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 0);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct RecordArgs {
    /// The case file to write. It is brought up to date after each reply
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// For --url: serve the client over HTTP on this address, and print it; port 0 picks a free
    /// one [default: serve it on stdio]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    case: CaseArgs,
    #[command(flatten)]
    target: TargetArgs,
}

enum Relay<'a> {
    Pipes(&'a Launch),
    /// With the address to listen at, or None for a client on stdio.
    Http(&'a HttpEndpoint, Option<SocketAddr>),
}

pub(crate) fn main(args: &RecordArgs) -> Result<ExitCode> {
    let Some(file) = output::writable_file(Some(&args.output))?.filter(|file| !is_a_stream(file))
    else {
        return Err(Error::usage(
            "`record` writes its file again after each reply, so that cannot be a stream",
        )
        .with_fix("name a file with --output"));
    };
    let target = TestTarget::from_flags(&args.target)?;
    let relay = choose_relay(args, &target.subject)?;
    let mut naming = args.case.naming(file, "Recorded from a client".to_owned());
    naming
        .known
        .add_template(&target.settings.tmp.to_string_lossy(), "${tmp}");
    let is_new_file = !file.exists();
    let keeper = Keeper::start(file, naming)?;
    let ending = runtime::block_on(run(relay, keeper.listener(), &target.settings))?;
    match keeper.finish()? {
        // The server never started.
        Some(case) if case.steps == 0 && ending.is_err() && is_new_file => {
            drop(std::fs::remove_file(file))
        }
        Some(case) => say_written(&case, Some(file)),
        None => output::remark(&format!(
            "no call was recorded, so {} is left as it was",
            file.display()
        )),
    }
    // Ending by a signal would leave `${tmp}` behind.
    drop(target);
    Ok(ending?.map_or(ExitCode::SUCCESS, relay::end_as))
}

fn is_a_stream(file: &Path) -> bool {
    file.starts_with("/dev/fd")
        || file.starts_with("/dev/stdout")
        || file.metadata().is_ok_and(|found| !found.is_file())
}

fn choose_relay<'a>(args: &RecordArgs, subject: &'a Subject) -> Result<Relay<'a>> {
    if !args.target.protocol.is_empty() {
        return Err(
            Error::usage("the client chooses the revision of a recording")
                .with_fix("leave --protocol out"),
        );
    }
    match subject {
        Subject::Live(Endpoint::Http(endpoint)) => {
            let by_default = (!may_have_client_on_stdin()).then(|| ANY_FREE_PORT.into());
            Ok(Relay::Http(endpoint, args.listen.or(by_default)))
        }
        Subject::Live(Endpoint::Stdio(_)) if args.listen.is_some() => {
            Err(Error::usage("--listen needs --url")
                .with_fix("for a stdio server, give the client this command without --listen"))
        }
        Subject::Live(Endpoint::Stdio(launch)) => Ok(Relay::Pipes(launch)),
        _ => Err(Error::usage(
            "`record` needs a server, and --tools names only a list",
        )),
    }
}

/// A terminal or /dev/null is no client.
fn may_have_client_on_stdin() -> bool {
    #[cfg(unix)]
    if let Ok(stdin) = std::fs::metadata("/dev/stdin") {
        return !std::os::unix::fs::FileTypeExt::is_char_device(&stdin.file_type());
    }
    !std::io::stdin().is_terminal()
}

/// Gives the status of a stdio server, which becomes ours.
async fn run(
    relay: Relay<'_>,
    listener: Listener,
    settings: &Settings,
) -> Result<Option<ExitStatus>> {
    match relay {
        Relay::Pipes(launch) => relay::pipes(launch, listener).await.map(Some),
        Relay::Http(endpoint, address) => {
            let interrupt = Interrupt::on_signals();
            let outcome = tokio::select! {
                outcome = over_http(endpoint, address, listener, settings) => outcome.map(|()| None),
                () = interrupt.wait() => Ok(None),
            };
            if let Some(sign_in) = &endpoint.sign_in {
                sign_in.finish().await;
            }
            outcome
        }
    }
}

async fn over_http(
    endpoint: &HttpEndpoint,
    address: Option<SocketAddr>,
    listener: Listener,
    settings: &Settings,
) -> Result<()> {
    let server = endpoint.start(settings.start_timeout).await?;
    if let Some(sign_in) = &endpoint.sign_in {
        sign_in.begin(None).await.map_err(Error::server)?;
    }
    let Some(address) = address else {
        relay::bridge(endpoint, listener, settings.timeout).await?;
        if let Some(mut server) = server {
            server.stop(Duration::ZERO).await;
        }
        return Ok(());
    };
    let proxy = Proxy::bind(address, endpoint, listener).await?;
    output::print(&format!("{}\n", proxy.url()));
    output::remark("give the client that address; Ctrl-C ends the recording");
    proxy.serve().await;
    Ok(())
}
