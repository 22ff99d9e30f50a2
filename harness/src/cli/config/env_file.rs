//! The `envFile` of a client's server list: a `NAME=VALUE` on each line.
//!
//! A value is taken as it is written, but for one pair of quotes around it and a comment after
//! those. So `$`, `#` and `\` in a password or a Windows path stay as they are.

use crate::base::error::Result;
use crate::base::files::Source;
use std::path::Path;

pub(super) fn read(path: &Path) -> Result<Vec<(String, String)>> {
    let source = Source::read(path)?;
    Ok(source.text.lines().filter_map(assignment).collect())
}

fn assignment(line: &str) -> Option<(String, String)> {
    let line = line.trim();
    if line.starts_with('#') {
        return None;
    }
    let (name, value) = line.split_once('=')?;
    let name = name.trim_start_matches("export ").trim();
    Some((name.to_owned(), unquoted(value.trim()).to_owned()))
}

fn unquoted(value: &str) -> &str {
    ['"', '\'']
        .into_iter()
        .find_map(|quote| {
            let rest = value.strip_prefix(quote)?;
            before_comment(rest, quote).or(rest.strip_suffix(quote))
        })
        .unwrap_or(value)
}

/// `a` for `a" # note`.
fn before_comment(text: &str, quote: char) -> Option<&str> {
    let (value, after) = text.split_once(quote)?;
    after.trim_start().starts_with('#').then_some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_loses_its_quotes_and_nothing_else() {
        let lines = [
            ("export A = 'x y'", "x y"),
            (r#"A="pa$word""#, "pa$word"),
            (r#"A="x #y" # is "mine""#, "x #y"),
            (r"A=C:\My Files #1", r"C:\My Files #1"),
        ];
        for (line, value) in lines {
            assert_eq!(assignment(line), Some(("A".to_owned(), value.to_owned())));
        }
        assert_eq!(assignment(" # A=1"), None);
        assert_eq!(assignment("no assignment"), None);
    }
}
