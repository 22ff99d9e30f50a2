//! Recognising secrets in variables, flags, headers and the text around them.

use super::{hide, redact};
use std::borrow::Cow;

/// Shorter values of secret-looking names are too likely to be ordinary words.
const SHORTEST_GUESSED: usize = 8;
/// Their values say how to talk, not who is talking.
const PUBLIC_HEADERS: [&str; 6] = [
    "accept",
    "content-type",
    "host",
    "mcp-protocol-version",
    "origin",
    "user-agent",
];

/// `ACCESS_TOKEN` for `--access-token`.
pub(crate) fn variable_name(name: &str) -> String {
    name.trim_start_matches('-')
        .replace(|character: char| !character.is_ascii_alphanumeric(), "_")
        .to_ascii_uppercase()
}

/// A command or file that holds this works again once that variable is set.
pub(crate) fn placeholder(name: &str) -> String {
    format!("${{env.{}}}", variable_name(name))
}

/// Hides a value whose name suggests a secret, or else the secrets that it names inside.
pub(crate) fn hide_if_secret(name: &str, value: &str, placeholder: &str) {
    if !looks_secret(name) {
        hide_within(value);
    } else if value.chars().count() >= SHORTEST_GUESSED {
        hide(value, placeholder);
    }
}

pub(crate) fn hide_environment() {
    for (name, value) in std::env::vars_os() {
        let name = name.to_string_lossy();
        hide_if_secret(&name, &value.to_string_lossy(), &format!("${{env.{name}}}"));
    }
}

/// Finds `--token VALUE` and `--token=VALUE`, also in a command line for a shell, and what [`hide_within`] finds.
pub(crate) fn hide_in_arguments(words: &[String]) {
    for (position, word) in words.iter().enumerate() {
        let before = position.checked_sub(1).map(|before| words[before].as_str());
        let flag = before
            .filter(|flag| flag.starts_with('-') && !flag.contains('=') && !word.starts_with("--"));
        let joined = word
            .split_once('=')
            .filter(|(name, _)| name.starts_with('-') && !name.contains(' '));
        let (name, value) = joined.unwrap_or((flag.unwrap_or_default(), word));
        hide_if_secret(name, value, &placeholder(name));
        if word.contains(' ') {
            hide_in_arguments(
                &word
                    .split(' ')
                    .map(|inner| inner.trim_matches(['"', '\'']).to_owned())
                    .collect::<Vec<_>>(),
            );
        }
    }
}

/// Finds `token=VALUE`, `"apiKey": "VALUE"`, `Authorization: Bearer VALUE` and `//user:PASSWORD@host`.
pub(crate) fn hide_within(text: &str) {
    let is_quoting = |character: char| " \"'\\".contains(character);
    for (separator, _) in text.match_indices([':', '=']) {
        let before = text[..separator].trim_end_matches(is_quoting);
        let name = before
            .rsplit(|character: char| {
                !character.is_ascii_alphanumeric() && !"_-".contains(character)
            })
            .next();
        let Some(name) = name.filter(|name| looks_secret(name)) else {
            continue;
        };
        let after = text[separator + 1..].trim_start_matches(is_quoting);
        let after = ["Bearer ", "Basic ", "Token "]
            .iter()
            .find_map(|scheme| after.strip_prefix(scheme))
            .unwrap_or(after);
        let value = after
            .split(|character: char| is_quoting(character) || ";&,}\n".contains(character))
            .next();
        if let Some(value) =
            value.filter(|value| value.len() >= SHORTEST_GUESSED && !value.contains("${"))
        {
            hide(value, &placeholder(name));
        }
    }
    let authorities = text
        .split("://")
        .skip(1)
        .filter_map(|rest| rest.split('/').next()?.rsplit_once('@')?.0.split_once(':'));
    for (_, password) in authorities
        .filter(|(_, password)| password.len() >= SHORTEST_GUESSED && !password.contains("${"))
    {
        hide(password, &placeholder("password"));
    }
}

/// Hides a header's value, and its credentials without their scheme. A value such as `1` is spared.
pub(crate) fn hide_header(name: &str, value: &str, placeholder: &str) {
    if PUBLIC_HEADERS
        .iter()
        .any(|public| public.eq_ignore_ascii_case(name))
    {
        return;
    }
    let shortest = if looks_secret(name) { 3 } else { 6 };
    let credentials = value
        .split_once(' ')
        .map_or(value, |(_, credentials)| credentials.trim());
    for part in [credentials, value]
        .into_iter()
        .filter(|part| part.len() >= shortest)
    {
        if part == credentials || matches!(redact(part), Cow::Borrowed(_)) {
            hide(part, placeholder);
        }
    }
}

fn looks_secret(name: &str) -> bool {
    const ANYWHERE: [&str; 8] = [
        "token",
        "secret",
        "password",
        "passwd",
        "passphrase",
        "credential",
        "apikey",
        "authorization",
    ];
    const AS_A_WORD: [&str; 10] = [
        "key", "auth", "pass", "pwd", "pat", "sk", "bearer", "cookie", "dsn", "jwt",
    ];
    const ABOUT_ONE: [&str; 8] = [
        "file", "path", "dir", "sock", "mode", "type", "method", "provider",
    ];
    let name = name.to_ascii_lowercase();
    let mut words = name.split(|character: char| !character.is_ascii_alphanumeric());
    name != "pwd"
        && !ABOUT_ONE.iter().any(|ending| name.ends_with(ending))
        && (ANYWHERE.iter().any(|part| name.contains(part))
            || words
                .any(|word| AS_A_WORD.contains(&word) || (word.ends_with("key") && word.len() > 6)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_suggest_a_secret() {
        for name in [
            "GITHUB_TOKEN",
            "--access-token",
            "OPENAI_API_KEY",
            "apiKey",
            "PGPASSWORD",
            "MYSQL_PWD",
        ] {
            assert!(looks_secret(name), "{name}");
        }
        for name in [
            "PATH",
            "PWD",
            "OLDPWD",
            "KEYBOARD",
            "GIT_AUTHOR_NAME",
            "SSH_AUTH_SOCK",
            "AUTH_MODE",
            "monkey",
        ] {
            assert!(!looks_secret(name), "{name}");
        }
    }

    #[test]
    fn a_secret_inside_a_larger_value_is_cut_out_of_it() {
        for (word, shown) in [
            (
                r#"{"apiKey":"inner-0001","mode":"x"}"#,
                r#"{"apiKey":"${env.APIKEY}","mode":"x"}"#,
            ),
            (
                r#"{"Authorization": "Bearer inner-0002"}"#,
                r#"{"Authorization": "Bearer ${env.AUTHORIZATION}"}"#,
            ),
            (
                "Server=x;Password=inner-0003;",
                "Server=x;Password=${env.PASSWORD};",
            ),
            (
                "postgres://me:inner-0004@db/x?token=inner-0005",
                "postgres://me:${env.PASSWORD}@db/x?token=${env.TOKEN}",
            ),
            (
                "run --api-key 'inner-0006'",
                "run --api-key '${env.API_KEY}'",
            ),
            ("--token=inner;0007", "--token=${env.TOKEN}"),
            ("--token=short", "--token=short"),
        ] {
            hide_in_arguments(&[word.to_owned()]);
            assert_eq!(redact(word), shown);
        }
    }
}
