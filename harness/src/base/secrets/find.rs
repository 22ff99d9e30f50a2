//! Recognising secrets in variables, flags, headers and the text around them.

use super::hidden::{hide, redact};
use std::borrow::Cow;

/// Shorter values of secret-looking names are too likely to be ordinary words.
const SHORTEST_GUESSED: usize = 8;
/// A header is hidden whatever its name, unless its value is shorter than this.
const SHORTEST_HEADER: usize = 6;
/// The same for a header whose name suggests a secret.
const SHORTEST_SECRET_HEADER: usize = 3;
/// What may stand before the credentials in an `Authorization` header.
const SCHEMES: [&str; 3] = ["Bearer ", "Basic ", "Token "];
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

/// `${env.ACCESS_TOKEN}` for `--access-token`. A command or file that holds this in place of the
/// secret works again once that variable is set.
pub(crate) fn placeholder(name: &str) -> String {
    format!("${{env.{}}}", variable_name(name))
}

/// Hides a value whose name suggests a secret, or else what [`hide_within`] finds in it.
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

/// Finds `--token VALUE` and `--token=VALUE`, and what [`hide_within`] finds. A word with spaces
/// may be a command line for a shell, so its own words are searched too.
pub(crate) fn hide_in_arguments(words: &[String]) {
    let mut previous = "";
    for word in words {
        let (flag, value) = flag_and_value(previous, word);
        hide_if_secret(flag, value, &placeholder(flag));
        if word.contains(' ') {
            let inner_words: Vec<String> = word
                .split(' ')
                .map(|inner| inner.trim_matches(['"', '\'']).to_owned())
                .collect();
            hide_in_arguments(&inner_words);
        }
        previous = word;
    }
}

/// The flag that `word` gives a value to, which is empty if there is none, and that value.
fn flag_and_value<'a>(previous: &'a str, word: &'a str) -> (&'a str, &'a str) {
    if let Some((flag, value)) = word.split_once('=')
        && flag.starts_with('-')
        && !flag.contains(' ')
    {
        return (flag, value);
    }
    let follows_flag = previous.starts_with('-') && !previous.contains('=');
    if follows_flag && !word.starts_with("--") {
        (previous, word)
    } else {
        ("", word)
    }
}

/// Finds `token=VALUE`, `"apiKey": "VALUE"`, `Authorization: Bearer VALUE` and
/// `//user:PASSWORD@host`.
pub(crate) fn hide_within(text: &str) {
    for (separator, _) in text.match_indices([':', '=']) {
        let name = name_at_end(&text[..separator]);
        if looks_secret(name) {
            hide_guessed(name, value_at_start(&text[separator + 1..]));
        }
    }
    for password in text.split("://").skip(1).filter_map(password_in_url) {
        hide_guessed("password", password);
    }
}

/// Spares a short value, and one that only refers to a variable, as `${env.TOKEN}` does.
fn hide_guessed(name: &str, value: &str) {
    if value.len() >= SHORTEST_GUESSED && !value.contains("${") {
        hide(value, &placeholder(name));
    }
}

/// `apiKey` for `{"apiKey"`.
fn name_at_end(text: &str) -> &str {
    text.trim_end_matches(is_quoting)
        .rsplit(|character: char| !character.is_ascii_alphanumeric() && !"_-".contains(character))
        .next()
        .unwrap_or_default()
}

/// `abc` for ` "Bearer abc", ...`.
fn value_at_start(text: &str) -> &str {
    let text = text.trim_start_matches(is_quoting);
    let credentials = SCHEMES
        .iter()
        .find_map(|scheme| text.strip_prefix(scheme))
        .unwrap_or(text);
    credentials
        .split(|character: char| is_quoting(character) || ";&,}\n".contains(character))
        .next()
        .unwrap_or_default()
}

fn is_quoting(character: char) -> bool {
    matches!(character, ' ' | '"' | '\'' | '\\')
}

/// `abc` for `user:abc@host/path`.
fn password_in_url(after_scheme: &str) -> Option<&str> {
    let authority = after_scheme.split('/').next()?;
    let (user_and_password, _host) = authority.rsplit_once('@')?;
    let (_user, password) = user_and_password.split_once(':')?;
    Some(password)
}

/// Hides a header's value, and its credentials without their scheme. A value such as `1` is spared.
pub(crate) fn hide_header(name: &str, value: &str, placeholder: &str) {
    if PUBLIC_HEADERS
        .iter()
        .any(|public| public.eq_ignore_ascii_case(name))
    {
        return;
    }
    let shortest = if looks_secret(name) {
        SHORTEST_SECRET_HEADER
    } else {
        SHORTEST_HEADER
    };
    let credentials = match value.split_once(' ') {
        Some((_scheme, credentials)) => credentials.trim(),
        None => value,
    };
    if credentials.len() >= shortest {
        hide(credentials, placeholder);
    }
    // Where hiding the credentials is enough, the scheme stays in view: `Bearer ${env.TOKEN}`.
    if value.len() >= shortest && matches!(redact(value), Cow::Borrowed(_)) {
        hide(value, placeholder);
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
    /// `TOKEN_FILE` and `AUTH_MODE` say something about a secret, and hold none.
    const ABOUT_ONE: [&str; 8] = [
        "file", "path", "dir", "sock", "mode", "type", "method", "provider",
    ];
    let name = name.to_ascii_lowercase();
    // Alone, `PWD` is the shell's working folder.
    if name == "pwd" || ABOUT_ONE.iter().any(|ending| name.ends_with(ending)) {
        return false;
    }
    let mut words = name.split(|character: char| !character.is_ascii_alphanumeric());
    ANYWHERE.iter().any(|part| name.contains(part))
        || words.any(|word| AS_A_WORD.contains(&word) || is_compound_key(word))
}

/// Such as `accesskey`, but not `monkey`.
fn is_compound_key(word: &str) -> bool {
    word.ends_with("key") && word.len() > "monkey".len()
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
