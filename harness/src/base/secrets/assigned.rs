//! Where the value after `password=` ends, if it holds a space or a separator.

/// The whole of a value that stands between quotes or braces, or in a connection string.
/// `rest` starts just after the `=` or `:`.
pub(crate) fn delimited(rest: &str) -> Option<&str> {
    let rest = rest.trim_start_matches(' ');
    let line = rest.split('\n').next()?;
    match line.chars().next()? {
        quote @ ('"' | '\'') => before_closing(&line[1..], quote),
        // In ODBC. A JSON object starts with a quote.
        '{' if !line[1..].trim_start().starts_with('"') => before_closing(&line[1..], '}'),
        '{' | '[' => None,
        _ => {
            let (value, _) = line.split_once(';')?;
            (!value.contains(['=', '"', '\''])).then_some(value)
        }
    }
}

fn before_closing(text: &str, closing: char) -> Option<&str> {
    let mut ends = text.match_indices(closing).map(|(end, _)| &text[..end]);
    ends.find(|value| !value.ends_with('\\'))
}
