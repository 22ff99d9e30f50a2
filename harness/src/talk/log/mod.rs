//! Reading the messages out of a log: `har` for a browser's or a proxy's, `lines` for any other.

mod har;
mod lines;
mod read;
#[cfg(test)]
mod tests;
mod transcript;

pub(crate) use read::read;
