//! What every successful call result must keep to, whichever case made the call.

mod rules;
#[cfg(test)]
mod tests;
mod watch;

pub(super) use watch::Results;
