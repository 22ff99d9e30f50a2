//! `${tmp}` and `${env.NAME}` in the options that name a server.

use crate::base::error::{Error, Result};
use crate::base::secrets;
use crate::drive::{Settings, Variables};

/// Each `${tmp}` and `${env.NAME}` in `text`. Any other `${...}` may be meant for a shell.
pub(super) fn variables_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("${")
        .filter_map(|(start, _)| up_to_closing_brace(&text[start..]))
        .filter(|variable| *variable == "${tmp}" || variable.starts_with("${env."))
}

fn up_to_closing_brace(text: &str) -> Option<&str> {
    Some(&text[..=text.find('}')?])
}

pub(crate) fn expand(text: &str, settings: &Settings) -> Result<String> {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some(variable) = variables_in(rest).next()
        && let Some((before, after)) = rest.split_once(variable)
    {
        let Ok(value) = Variables::new(settings).expand_text(variable) else {
            return Err(Error::usage(format!(
                "`{variable}` has no value: that environment variable is not set"
            )));
        };
        expanded += before;
        expanded += &value;
        rest = after;
    }
    Ok(expanded + rest)
}

/// A `--header` that is safe to write down: `X-Key: abc` becomes `X-Key: ${env.X_KEY}`.
/// This holds even for a value that is too short to be hidden in other text.
pub(crate) fn header_without_value(header: &str) -> String {
    let hidden = secrets::redact(header);
    match header.split_once(':') {
        Some((name, _)) if !hidden.contains("${env.") => {
            format!("{name}: {}", secrets::placeholder(name))
        }
        _ => hidden.into_owned(),
    }
}
