//! From a real client's conversation to a case file, for `record` and `import`.
//!
//! `credentials` hides secrets as the messages come. `selection` picks the calls that are worth a
//! step, `steps` writes those, and `file` puts them into cases.

mod credentials;
mod file;
mod repeats;
mod selection;
mod steps;
#[cfg(test)]
mod tests;
mod tools;

pub(crate) use credentials::Credentials;
pub(crate) use file::{CaseText, Naming, Session};
