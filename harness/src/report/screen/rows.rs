//! The room that text takes, once long lines have wrapped.

use unicode_width::UnicodeWidthStr as _;

/// Fixed, so that a terminal and a log show the same.
const COLUMNS: usize = 120;

pub(super) fn of(text: &str) -> usize {
    let plain = anstream::adapter::strip_str(text).to_string();
    let widths = plain.lines().map(|line| line.width());
    widths.map(|width| width.div_ceil(COLUMNS).max(1)).sum()
}
