//! `mcp-conform login`.

use crate::base::error::{Error, Result};
use crate::base::interrupt::Interrupt;
use crate::base::runtime;
use crate::cli::args::{TargetArgs, seconds};
use crate::cli::output;
use crate::cli::target::{self, TestTarget, sign_in_options};
use crate::drive::Settings;
use crate::run::Subject;
use crate::talk::oauth::{Callback, Login, SignInOptions, Store};
use crate::talk::wire::{Endpoint, HttpEndpoint};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use tokio::io::{AsyncBufReadExt as _, BufReader};

const EXAMPLES: &str = "\
Examples:
  mcp-conform login --url https://example.com/mcp
  mcp-conform run --url https://example.com/mcp --oauth";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct LoginArgs {
    /// Only print the address to open [default: open it with $BROWSER, or the system's browser]
    #[arg(long)]
    no_browser: bool,
    /// Seconds to wait for the sign-in
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "300")]
    wait: Duration,
    /// Remove the saved sign-in for this server
    #[arg(long)]
    forget: bool,
    #[command(flatten)]
    target: TargetArgs,
}

pub(crate) fn main(args: &LoginArgs) -> Result<ExitCode> {
    let mut configured = target::configured(&args.target)?;
    let no_url =
        || Error::usage("`login` needs a server with an address").with_fix("give --url URL");
    configured.url.as_ref().ok_or_else(no_url)?;
    configured.oauth.is_on = true;
    let target = TestTarget::open(&configured)?;
    let Subject::Live(Endpoint::Http(endpoint)) = &target.subject else {
        return Err(no_url());
    };
    let Some(store) = Store::for_server(&endpoint.url) else {
        let problem = "there is no home folder in which to save a sign-in";
        return Err(Error::usage(problem).with_fix("name a folder in MCP_CONFORM_SIGN_INS"));
    };
    if args.forget {
        let done = if store.forget()? {
            "removed the"
        } else {
            "there is no"
        };
        output::remark(&format!("{done} saved sign-in for {}", endpoint.url));
        return Ok(ExitCode::SUCCESS);
    }
    let options = sign_in_options(&configured.oauth, &target.settings)?;
    runtime::block_on(async {
        let interrupt = Interrupt::on_signals();
        tokio::select! {
            outcome = sign_in(args, endpoint, options, &store, &target.settings) => outcome,
            () = interrupt.wait() => Err(Error::server("interrupted, so nothing was saved")),
        }
    })??;
    Ok(ExitCode::SUCCESS)
}

async fn sign_in(
    args: &LoginArgs,
    endpoint: &HttpEndpoint,
    options: SignInOptions,
    store: &Store,
    settings: &Settings,
) -> Result<()> {
    let _server = endpoint.start(settings.start_timeout).await?;
    let has_command = !options.command.is_empty();
    let mut login = Login::begin(&endpoint.web(&[], settings.timeout), options, store).await?;
    let callback = if has_command {
        login.approval_without_browser().await?
    } else {
        ask_person(args, &mut login).await?
    };
    let tokens = login.finish(&callback, store).await?;
    output::remark(&format!(
        "signed in to {}, and saved that in {}\nadd --oauth to a run to use it",
        endpoint.url,
        store.path.display()
    ));
    if let (None, Some(seconds)) = (&tokens.refresh_token, tokens.expires_in) {
        let minutes = (seconds / 60.0).round();
        output::remark(&format!(
            "the server gave no refresh token, so it lasts for about {minutes} min"
        ));
    }
    Ok(())
}

async fn ask_person(args: &LoginArgs, login: &mut Login) -> Result<Callback> {
    output::remark("Sign in at this address:");
    output::print(&format!("{}\n", login.address()));
    output::remark(
        "If the browser is on another machine, paste here the address at which it ends.",
    );
    if !args.no_browser && open_in_browser(login.address().as_str()).is_none() {
        output::remark("No browser could be started, so open it yourself.");
    }
    tokio::time::timeout(args.wait, answer(login))
        .await
        .map_err(|_| {
            let seconds = args.wait.as_secs_f64();
            Error::server(format!("no sign-in came within {seconds} s (--wait)"))
        })
}

/// Whichever comes first: the browser, or a pasted address.
async fn answer(login: &mut Login) -> Callback {
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    loop {
        tokio::select! {
            callback = login.arrival() => return callback,
            Ok(Some(line)) = lines.next_line() => match login.pasted(&line) {
                Some(callback) => return callback,
                None if line.trim().is_empty() => {}
                None => output::remark("That is no address with a `code`. Paste the whole of it."),
            },
        }
    }
}

/// No shell is involved, since the server wrote most of the address.
fn open_in_browser(address: &str) -> Option<()> {
    let system = if cfg!(windows) {
        "rundll32 url.dll,FileProtocolHandler"
    } else if cfg!(target_os = "macos") {
        "open"
    } else {
        "xdg-open"
    };
    let line = std::env::var("BROWSER")
        .ok()
        .filter(|line| !line.is_empty());
    let line = line.unwrap_or_else(|| system.to_owned());
    let is_one_path = std::path::Path::new(&line).is_file();
    let mut words = if is_one_path {
        vec![line]
    } else {
        shlex::split(&line)?
    };
    match words.iter_mut().find(|word| word.contains("%s")) {
        Some(word) => *word = word.replace("%s", address),
        None => words.push(address.to_owned()),
    }
    let mut browser = Command::new(words.first()?);
    browser
        .args(&words[1..])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    browser.spawn().ok().map(drop)
}
