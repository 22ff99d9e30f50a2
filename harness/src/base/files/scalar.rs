//! What a YAML value without quotes means: null, a boolean, a number or text.

use super::Source;
use super::explain::{self, CURLY_QUOTES};
use crate::base::error::Result;
use crate::base::json::{self, Json};

/// The value of `text`, which stands without quotes on `line`.
pub(super) fn unquoted(text: &str, source: &Source, line: usize) -> Result<Json> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => return Ok(Json::Null),
        "true" | "True" | "TRUE" => return Ok(Json::Bool(true)),
        "false" | "False" | "FALSE" => return Ok(Json::Bool(false)),
        _ => {}
    }
    if text.starts_with(CURLY_QUOTES) {
        return Err(explain::curly_quotes_in_yaml(source, line));
    }
    if text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        if let Ok(number) = json::parse(text) {
            return Ok(number);
        }
        if is_foreign_number(text) {
            let problem = format!(
                "`{text}` is ambiguous: write a number as JSON does, or quote it to mean text"
            );
            return Err(source.error(line, problem));
        }
    }
    Ok(text.into())
}

/// What YAML reads as a number and JSON does not: `010`, `0x1F`, `+1`, `.5`, `1.`, `.inf`.
fn is_foreign_number(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let has_digit = unsigned.contains(|character: char| character.is_ascii_digit());
    (has_digit && unsigned.parse::<f64>().is_ok())
        || is_in_radix(unsigned, "0x", 16)
        || is_in_radix(unsigned, "0o", 8)
        || unsigned.eq_ignore_ascii_case(".inf")
        || unsigned.eq_ignore_ascii_case(".nan")
}

fn is_in_radix(text: &str, prefix: &str, radix: u32) -> bool {
    text.strip_prefix(prefix)
        .is_some_and(|digits| u128::from_str_radix(digits, radix).is_ok())
}
