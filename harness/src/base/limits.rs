//! The bounds on what a server or a file can make the harness hold or do.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Levels of JSON nesting. Fixed, because it is what keeps every recursive walk on the stack.
pub(crate) const MAX_DEPTH: usize = 128;
/// Bytes kept from the end of a server's stderr.
pub(crate) const STDERR_BYTES: usize = 64 << 10;

pub(crate) static MESSAGE_BYTES: Limit = Limit::new(64 << 20, "bytes", "--max-bytes");
pub(crate) static PAGES: Limit = Limit::new(10_000, "pages", "--max-pages");
pub(crate) static TOOLS: Limit = Limit::new(100_000, "tools", "--max-tools");
pub(crate) static SCHEMA_NODES: Limit = Limit::new(100_000, "nodes", "--max-schema-nodes");

/// A bound that a flag can raise, once, before any work starts.
pub(crate) struct Limit {
    value: AtomicUsize,
    unit: &'static str,
    flag: &'static str,
}

impl Limit {
    const fn new(value: usize, unit: &'static str, flag: &'static str) -> Self {
        Self {
            value: AtomicUsize::new(value),
            unit,
            flag,
        }
    }

    pub fn get(&self) -> usize {
        self.value.load(Ordering::Relaxed)
    }

    pub fn set(&self, value: usize) {
        self.value.store(value, Ordering::Relaxed);
    }
}

/// Reads "the limit of 64 MiB (--max-bytes raises it)".
impl std::fmt::Display for Limit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (value, unit) = match (self.get(), self.unit) {
            (bytes, "bytes") if bytes.is_multiple_of(1 << 20) => (bytes >> 20, "MiB"),
            other => other,
        };
        write!(
            formatter,
            "the limit of {value} {unit} ({} raises it)",
            self.flag
        )
    }
}

/// A timeout that is above zero. It is capped at a year, so that adding it to the clock cannot overflow.
pub(crate) fn seconds(seconds: f64) -> Option<std::time::Duration> {
    (seconds > 0.0).then(|| std::time::Duration::from_secs_f64(seconds.min(365.0 * 86_400.0)))
}
