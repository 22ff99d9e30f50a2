//! The wire log of `--transcript`.

use crate::base::limits::MESSAGE_BYTES;
use crate::base::{secrets, text};
use std::fmt::Write as _;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

/// Kept until the run ends, since a value can turn out to be a secret after it has passed.
#[derive(Clone)]
pub(crate) struct Transcript {
    started: Instant,
    lines: Arc<Mutex<String>>,
}

impl Transcript {
    pub fn new() -> Self {
        Self {
            started: Instant::now(),
            lines: Arc::default(),
        }
    }

    /// `mark` is `>` for what was sent, `<` for what came and `*` for anything else.
    pub(super) fn add(&self, connection: usize, mark: char, bytes: &[u8]) {
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        if lines.len() > MESSAGE_BYTES.get() {
            return;
        }
        let _ = write!(
            lines,
            "{:.3} #{connection} {mark} ",
            self.started.elapsed().as_secs_f64()
        );
        for chunk in bytes.utf8_chunks() {
            lines.push_str(&text::visible(chunk.valid()));
            chunk
                .invalid()
                .iter()
                .for_each(|byte| _ = write!(lines, "<0x{byte:02X}>"));
        }
        lines.push('\n');
        if lines.len() > MESSAGE_BYTES.get() {
            let _ = writeln!(lines, "* the transcript ends here, at {MESSAGE_BYTES}");
        }
    }

    pub fn text(&self) -> String {
        secrets::redact(&self.lines.lock().unwrap_or_else(PoisonError::into_inner)).into_owned()
    }
}
