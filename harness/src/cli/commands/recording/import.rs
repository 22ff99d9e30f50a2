//! `mcp-conform import`.

use super::options::{CaseArgs, say_written};
use crate::base::blocking::Blocking;
use crate::base::error::{Error, Result};
use crate::base::files::Source;
use crate::base::limits::MESSAGE_BYTES;
use crate::base::text;
use crate::case::recorded::{Credentials, Session};
use crate::cli::output;
use crate::report::Syntax;
use crate::talk::dialogue::{Dialogue, Said};
use crate::talk::log;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  mcp-conform import -o cases/bug-12.yaml mcp-server-notes.log
  mcp-conform import session.har";
const MOST_LINES_NAMED: usize = 10;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ImportArgs {
    /// A --transcript, a HAR file, or any log with JSON-RPC messages in its lines; - is stdin
    log: PathBuf,
    /// Where to write the case file [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    case: CaseArgs,
    /// The largest log [default: 67108864]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_bytes: Option<usize>,
}

pub(crate) fn main(args: &ImportArgs) -> Result<ExitCode> {
    if let Some(bytes) = args.max_bytes {
        MESSAGE_BYTES.set(bytes);
    }
    let file = output::writable_file(args.output.as_deref())?;
    if let Some(Ok(written)) = file.map(Path::canonicalize)
        && args.log.canonicalize().is_ok_and(|read| read == written)
    {
        return Err(Error::usage("--output names the log itself").with_fix("choose another file"));
    }
    let (source, is_lossy) = if args.log.as_os_str() == "-" {
        Source::read_lossy("stdin".to_owned(), Ok(Blocking(std::io::stdin())))?
    } else {
        Source::read_lossy(args.log.display().to_string(), File::open(&args.log))?
    };
    let dialogue = read_dialogue(&source, is_lossy)?;
    let session = Session {
        calls: &dialogue.calls,
        connections: &dialogue.connections,
        is_cut_off: false,
    };
    let log = Path::new(&source.name);
    let origin = format!(
        "Imported from {}",
        log.file_name().unwrap_or_default().display()
    );
    let case = session.to_case_file(&args.case.naming(file.unwrap_or(log), origin));
    if case.steps == 0 {
        let problem = format!(
            "{} holds messages, but no request that a case can repeat",
            source.name
        );
        return Err(Error::input(problem).with_fix(
            "expected a client's request such as tools/call, resources/read or prompts/get, \
             which the server did not turn away",
        ));
    }
    output::write_or_print(file, &case.text, Syntax::Text)?;
    say_written(&case, file);
    Ok(ExitCode::SUCCESS)
}

fn read_dialogue(source: &Source, is_lossy: bool) -> Result<Dialogue> {
    let log = log::read(source, is_lossy)?;
    let mut dialogue = Dialogue::default();
    let mut credentials = Credentials::default();
    for overheard in log.overheard {
        if let Said::Message(message, _) = &overheard.said {
            credentials.hide_in(message);
        }
        dialogue.add(overheard);
    }
    if !log.damaged_lines.is_empty() {
        let lines = if log.damaged_lines.len() == 1 {
            "line"
        } else {
            "lines"
        };
        let numbers = text::list(&log.damaged_lines, MOST_LINES_NAMED);
        let name = &source.name;
        output::warn(&Error::input(format!(
            "{name}: left out what is cut short or no valid JSON on {lines} {numbers}"
        )));
    }
    Ok(dialogue)
}
