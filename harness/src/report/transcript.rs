//! The wire log of `--transcript`, with a line for each entry of the record:
//!
//! ```text
//! 0.012 #1 > {"jsonrpc":"2.0","id":1,"method":"ping"}
//! 0.013 #1 < {"jsonrpc":"2.0","id":1,"result":{}}
//! ```

use crate::base::limits::MESSAGE_BYTES;
use crate::base::{secrets, text};
use crate::talk::record::{Entry, Record, Sender};
use std::fmt::Write as _;

/// Call it when the run is over, since a value can turn out to be a secret after it has passed.
pub(crate) fn to_text(record: &Record) -> String {
    let mut lines = String::new();
    write_record(record, 0, &mut lines);
    lines
}

/// Each record under a line that names its server. No two connections have the same number.
pub(crate) fn of_servers<'a>(records: impl Iterator<Item = (&'a str, &'a Record)>) -> String {
    let mut lines = String::new();
    let mut connections = 0;
    for (server, record) in records {
        let _ = writeln!(
            lines,
            "* server {}",
            text::visible(&secrets::redact(server))
        );
        write_record(record, connections, &mut lines);
        let contents = record.contents();
        let numbers = contents.entries.iter().map(|entry| entry.connection);
        connections += numbers.max().unwrap_or(0);
    }
    lines
}

fn write_record(record: &Record, earlier_connections: usize, lines: &mut String) {
    let contents = record.contents();
    for entry in &contents.entries {
        write_entry(entry, earlier_connections + entry.connection, lines);
    }
    if contents.is_full() {
        let _ = writeln!(lines, "* the transcript ends here, at {MESSAGE_BYTES}");
    }
}

fn write_entry(entry: &Entry, connection: usize, lines: &mut String) {
    let mark = match entry.sender {
        Sender::Client => '>',
        Sender::Server => '<',
        Sender::Transport => '*',
    };
    let seconds = entry.time.as_secs_f64();
    let _ = write!(lines, "{seconds:.3} #{connection} {mark} ");
    for chunk in entry.bytes.utf8_chunks() {
        lines.push_str(&text::visible(&secrets::redact(chunk.valid())));
        for byte in chunk.invalid() {
            let _ = write!(lines, "<0x{byte:02X}>");
        }
    }
    lines.push('\n');
}
