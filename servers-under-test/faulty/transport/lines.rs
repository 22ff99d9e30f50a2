//! Cutting the input into lines, and the faults in that.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use crate::faulty::script::{NamedFault, Script};

const LONGEST_KEPT: usize = 8192;

pub(super) struct InputLines<'a, R> {
    script: &'a Script,
    reader: BufReader<R>,
    unfinished: Vec<u8>,
}

impl<'a, R: AsyncRead + Unpin> InputLines<'a, R> {
    pub fn new(script: &'a Script, reader: R) -> Self {
        Self {
            script,
            reader: BufReader::new(reader),
            unfinished: Vec::new(),
        }
    }

    /// None at the end of the input. Safe to cancel.
    pub async fn next(&mut self) -> io::Result<Option<Vec<u8>>> {
        loop {
            let read = self.reader.fill_buf().await?;
            if read.is_empty() {
                let last = std::mem::take(&mut self.unfinished);
                return Ok((!last.is_empty()).then_some(last));
            }
            let line_end = memchr::memchr(b'\n', read);
            let piece = &read[..line_end.unwrap_or(read.len())];
            if self.script.has(NamedFault::DecodesEachRead) {
                self.unfinished
                    .extend(String::from_utf8_lossy(piece).bytes());
            } else {
                self.unfinished.extend(piece);
            }
            let taken = line_end.map_or(piece.len(), |end| end + 1);
            self.reader.consume(taken);
            if line_end.is_some() || self.script.has(NamedFault::ParsesEachRead) {
                return Ok(Some(std::mem::take(&mut self.unfinished)));
            }
            if self.script.has(NamedFault::DropsLongLines) && self.unfinished.len() > LONGEST_KEPT {
                self.unfinished.clear();
            }
        }
    }
}
