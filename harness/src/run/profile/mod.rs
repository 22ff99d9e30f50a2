//! Which built-in cases a run includes, and what their findings cost in each client.

mod advise;
mod chosen;
mod definition;
mod grid;
#[cfg(test)]
mod tests;
mod weigh;

pub(crate) use chosen::{Profiles, every_builtin};
pub(crate) use definition::Profile;
