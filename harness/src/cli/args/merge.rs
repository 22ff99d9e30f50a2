//! The two ways to merge a repeatable option with its fallback, such as a flag with the config.

/// `own` replaces the fallback, unless it is empty.
pub(super) fn either<T>(own: Vec<T>, fallback: Vec<T>) -> Vec<T> {
    if own.is_empty() { fallback } else { own }
}

/// Keeps both. `own` goes last, because the last value for a name wins.
pub(super) fn both<T>(own: Vec<T>, fallback: Vec<T>) -> Vec<T> {
    fallback.into_iter().chain(own).collect()
}
