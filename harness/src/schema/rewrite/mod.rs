//! Rewrites a schema into one that accepts the same values and that more clients can read.
//!
//! `{"items": {"$ref": "#/$defs/N"}, "$defs": {"N": {"type": "null"}}}` becomes
//! `{"items": {"type": "null"}}`. One pass has these steps:
//!
//! 1. `refusals` turns away a schema that cannot be rewritten safely.
//! 2. `plan` decides which references stay, and `inline` copies the others in with `merge`.
//! 3. `keywords` writes keywords in forms that Draft-07 and 2020-12 read alike.
//!
//! No step changes which values are accepted. `passes` repeats them until nothing changes, so
//! rewriting the result again leaves it as it is.

mod inline;
mod keywords;
mod merge;
mod passes;
mod plan;
mod refusals;
mod rewritten;
mod size;
#[cfg(test)]
mod tests;

pub(crate) use passes::rewrite;
pub(crate) use size::{Room, snapshot_bytes};
