//! Parsers for the values of options. clap shows an error after the option's name.

use crate::base::limits;
use crate::run::{MinCoverage, Shard};
use std::time::Duration;

/// `NAME=VALUE`.
pub(crate) fn key_value(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((key, value)) if !key.is_empty() => Ok((key.to_owned(), value.to_owned())),
        _ => Err("write it as NAME=VALUE".to_owned()),
    }
}

pub(crate) fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(limits::seconds);
    duration.ok_or_else(|| "give a number of seconds above zero".to_owned())
}

/// `80` or `80%`.
pub(super) fn percent(text: &str) -> Result<f64, String> {
    match text.strip_suffix('%').unwrap_or(text).parse() {
        Ok(number) if MinCoverage::is_percentage(number) => Ok(number),
        _ => Err("give a percentage from 0 to 100".to_owned()),
    }
}

/// `2/4` is the second of four shares.
pub(super) fn shard(text: &str) -> Result<Shard, String> {
    if let Some((share, shares)) = text.split_once('/')
        && let Ok(share) = share.parse()
        && let Ok(shares) = shares.parse()
        && (1..=shares).contains(&share)
    {
        return Ok(Shard {
            number: share,
            of: shares,
        });
    }
    Err("write it as I/N with I from 1 to N, such as 2/4".to_owned())
}
