//! Finds a JSON value that satisfies several schemas at once, or proves that there is none.
//!
//! One search serves two ends. A value for `schema` is input that can be sent to a tool. A value
//! for `old and not new` is input that a changed tool has stopped accepting.
//!
//! Take `old = {"type": "integer", "minimum": 0}` and `new = {"type": "integer", "minimum": 5}`:
//!
//! 1. `source` reads each schema in its dialect, and `compile` turns it into a formula of `terms`.
//!    The goal is `(integer and >= 0) and not (integer and >= 5)`.
//! 2. `solve` tries each kind of value in turn. For a string, `project` reduces the goal to
//!    "never". For an integer it leaves `>= 0 and not >= 5`.
//! 3. `search` splits what is left into plain `facts`, and tries each side of any "or".
//! 4. `numbers` builds a value from those facts, and `evaluate` checks it: the answer is `1`.
//!    `strings`, `arrays` and `objects` build the other kinds. The last two go back to step 2 for
//!    each item or member.
//!
//! Only [`SearchResult::Empty`] is a promise. A value that is found must still go to the validator,
//! since the search skips what it cannot reason about.

mod arrays;
mod automaton;
mod compile;
mod evaluate;
mod exclusive;
mod facts;
mod formats;
mod keywords;
mod kind;
mod numbers;
mod objects;
mod outcome;
mod pattern;
mod product;
mod project;
mod search;
mod solve;
mod solver;
mod source;
mod strings;
mod terms;
mod trails;
mod undecidable;
mod unevaluated;

pub(crate) use compile::{Compiled, Waiver, Waivers};
pub(crate) use kind::ValueKind;
pub(crate) use outcome::SearchResult;
pub(crate) use solver::{ROOMY_STACK, Solver, Taste};
pub(crate) use source::SchemaSource;
pub(crate) use terms::{Formula, Terms};
pub(crate) use undecidable::Undecidable;
