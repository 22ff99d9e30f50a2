//! Choosing the reader for a log.

use super::{har, lines, transcript};
use crate::base::error::{Error, Result};
use crate::base::files::Source;
use crate::talk::dialogue::{Overheard, Said};

const EXPECTED: &str = "expected a --transcript, a HAR file with its bodies, or lines that each hold \
    a whole message such as {\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{...}}";

pub(crate) struct Log {
    pub overheard: Vec<Overheard>,
    /// The lines on which a message is cut short or cannot be read.
    pub damaged_lines: Vec<usize>,
}

/// `is_lossy` says that U+FFFD in the text may stand for bytes that were lost.
pub(crate) fn read(source: &Source, is_lossy: bool) -> Result<Log> {
    let (overheard, damaged_lines) = if let Some(overheard) = har::read(source)? {
        (overheard, Vec::new())
    } else if let Some(overheard) = transcript::read(&source.text) {
        (overheard, Vec::new())
    } else {
        lines::read(&source.text, is_lossy)
    };
    if overheard
        .iter()
        .any(|one| matches!(one.said, Said::Message(..)))
    {
        return Ok(Log {
            overheard,
            damaged_lines,
        });
    }
    let error = match damaged_lines.first() {
        Some(&line) => source.error(
            line,
            "no JSON-RPC message is whole, and this one is damaged",
        ),
        None => Error::input(format!("{} holds no JSON-RPC message", source.name)),
    };
    Err(error.with_fix(EXPECTED))
}
