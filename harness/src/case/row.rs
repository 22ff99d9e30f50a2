//! `for`, which makes one case out of each row of a table.
//!
//! A row's values are put into the case before it is read. So they can stand anywhere, even for
//! `error` or `within`, and a wrong one is found before the run.

use super::fill::fill_in;
use super::template;
use crate::base::error::{Error, Result};
use crate::base::files::Field;
use crate::base::json::Json;
use crate::base::limits::{VALUE_BYTES, VALUES};
use crate::base::text;

/// `${row}` is the whole row, and `${row.word}` a member of it.
const ROW: &str = "row";

/// What a case has from the row that it was made of.
pub(crate) struct Row {
    /// The id as it is written, without the row's number.
    pub shared_id: String,
    /// The case as it would be written without `for`.
    pub written: Json,
}

/// Keeps a long table of a large case from filling the memory.
#[derive(Default)]
pub(super) struct Copies {
    bytes: usize,
}

impl Copies {
    /// What a case of the usual size takes. Tables of those can have any length.
    const FREE_BYTES: usize = 16 * 1024;

    pub fn add(&mut self, case: &Json, row: &Json) -> Result<(), String> {
        self.bytes += case
            .memory_bytes()
            .saturating_sub(Self::FREE_BYTES + row.memory_bytes());
        if self.bytes / VALUE_BYTES > VALUES.get() {
            return Err(format!(
                "the copies of this case for its rows pass {VALUES}"
            ));
        }
        Ok(())
    }
}

pub(super) fn is_row_name(name: &str) -> bool {
    name.split('.').next() == Some(ROW)
}

/// Whether any string or key inside `value` uses the row.
pub(super) fn is_used_in(value: &Json) -> bool {
    template::uses_any(value, &is_row_name)
}

/// `case` with the values of `row` in place of `${row.NAME}`.
pub(super) fn fill(case: &Json, row: &Field<'_>) -> Result<Json> {
    if is_used_in(row.value) {
        return Err(row.error("a row cannot use `${row}`"));
    }
    let known = |name: &str| {
        let value = is_row_name(name).then(|| cell(row.value, name).cloned());
        value.transpose()
    };
    fill_in(case, &known).map_err(|problem| row.error(problem))
}

/// The same error, saying which row made the case wrong. `number` counts from 1.
pub(super) fn blame(error: Error, number: usize) -> Error {
    let mut blamed = Error::input(format!("in row {number} of `for`: {}", error.problem()));
    if let Some(place) = error.place() {
        blamed = blamed.at(place.clone());
    }
    match error.fix() {
        Some(fix) => blamed.with_fix(fix),
        None => blamed,
    }
}

/// The value of `row`, `row.word` or `row.user.name`.
fn cell<'a>(row: &'a Json, name: &str) -> Result<&'a Json, String> {
    let Some((_, keys)) = name.split_once('.') else {
        return Ok(row);
    };
    let nested = || keys.split('.').try_fold(row, |value, key| value.get(key));
    row.get(keys).or_else(nested).ok_or_else(|| {
        let known = row.members().map(|(key, _)| key.as_str());
        let problem = format!("this row has no value for `${{{name}}}`");
        match text::nearest(keys, known) {
            known if known.is_empty() => format!("{problem}; `${{row}}` is the whole row"),
            known => format!("{problem}; it has {}", text::list(&known, known.len())),
        }
    })
}
