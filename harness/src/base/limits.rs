//! The bounds on what a server or a file can make the harness hold or do.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

const KIB: usize = 1024;
pub(crate) const MIB: usize = 1024 * KIB;
const SECONDS_IN_A_YEAR: f64 = 365.0 * 86_400.0;

/// Levels of JSON nesting. Fixed, because it is what keeps every recursive walk on the stack.
pub(crate) const MAX_DEPTH: usize = 128;
/// About what one JSON value takes in memory, apart from its text.
pub(crate) const VALUE_BYTES: usize = 100;
/// Bytes kept from the end of a server's stderr.
pub(crate) const STDERR_BYTES: usize = 64 * KIB;

pub(crate) static MESSAGE_BYTES: Limit = Limit::new(64 * MIB, Unit::Bytes, "--max-bytes");
/// See [`ValueCount`].
pub(crate) static VALUES: Limit = Limit::new(500_000, Unit::Values, "--max-values");
pub(crate) static PAGES: Limit = Limit::new(10_000, Unit::Pages, "--max-pages");
pub(crate) static TOOLS: Limit = Limit::new(100_000, Unit::Tools, "--max-tools");
pub(crate) static SCHEMA_NODES: Limit = Limit::new(100_000, Unit::Nodes, "--max-schema-nodes");

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Unit {
    Bytes,
    Values,
    Pages,
    Tools,
    Nodes,
}

/// A bound that a flag can raise, once, before any work starts.
pub(crate) struct Limit {
    value: AtomicUsize,
    unit: Unit,
    flag: &'static str,
}

impl Limit {
    const fn new(value: usize, unit: Unit, flag: &'static str) -> Self {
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
impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.get();
        let amount = if self.unit == Unit::Bytes && value.is_multiple_of(MIB) {
            format!("{} MiB", value / MIB)
        } else {
            format!("{value} {}", self.unit)
        };
        write!(formatter, "the limit of {amount} ({} raises it)", self.flag)
    }
}

/// Counts the values and keys of a text while it is read, to keep memory in step with its length.
///
/// A value takes up to about 100 bytes of memory, and can be written in two. So beyond the first
/// [`VALUES`], each must have come with a few bytes of text.
#[derive(Default)]
pub(crate) struct ValueCount(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TooManyValues;

impl ValueCount {
    /// About what real tool lists have, written without spaces.
    const TEXT_BYTES_PER_VALUE: usize = 12;
    const FREE_POINTER_BYTES: usize = 256;
    const POINTER_BYTES_PER_VALUE: usize = 32;

    /// What one value counts for. Checks keep the pointers of values, so one under a long key
    /// counts as many.
    pub fn weight(pointer_bytes: usize) -> usize {
        1 + pointer_bytes.saturating_sub(Self::FREE_POINTER_BYTES) / Self::POINTER_BYTES_PER_VALUE
    }

    /// `bytes_read` is the length of the text so far.
    pub fn add(&mut self, values: usize, bytes_read: usize) -> Result<(), TooManyValues> {
        self.0 = self.0.saturating_add(values);
        let unpaid = self
            .0
            .saturating_sub(bytes_read / Self::TEXT_BYTES_PER_VALUE);
        if unpaid > VALUES.get() {
            Err(TooManyValues)
        } else {
            Ok(())
        }
    }
}

/// To follow "is".
impl fmt::Display for TooManyValues {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "past {VALUES}")
    }
}

/// A timeout, if `seconds` is above zero. It is capped at a year, so that adding it to the clock
/// cannot overflow.
pub(crate) fn seconds(seconds: f64) -> Option<Duration> {
    if seconds > 0.0 {
        Some(Duration::from_secs_f64(seconds.min(SECONDS_IN_A_YEAR)))
    } else {
        None
    }
}
