//! Recognising secrets in variables, flags, headers and the text around them.

use super::assigned::delimited;
use super::hidden::{hide, redact, redact_name};
use super::login::{login_in_url, login_without_scheme};
use super::names::{looks_secret, placeholder};
use super::set::LONGEST_WORD;
use crate::base::json::{self, Json};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;
use std::borrow::Cow;

/// Shorter values of secret-looking names are too likely to be ordinary words.
const SHORTEST_GUESSED: usize = 8;
/// A header is hidden whatever its name, unless its value is shorter than this.
const SHORTEST_HEADER: usize = 6;
/// The same for a header whose name suggests a secret.
const SHORTEST_SECRET_HEADER: usize = 3;
/// What may stand before credentials, in any letter case. `Authorization` may have any other word.
const SCHEMES: [&str; 6] = ["bearer", "basic", "token", "apikey", "-key", "negotiate"];
/// As in `MCP_AUTH=disabled`.
const SETTINGS: [&str; 7] = [
    "disabled",
    "required",
    "optional",
    "anonymous",
    "localhost",
    "production",
    "development",
];
/// Flags that start so take no value.
const SWITCHES: [&str; 3] = ["--no-", "--disable-", "--skip-"];
/// Some programs take the name and the value after these as two words.
const HEADER_FLAGS: [&str; 3] = ["-H", "--header", "--headers"];
/// Their values say how to talk, not who is talking.
const PUBLIC_HEADERS: [&str; 6] = [
    "accept",
    "content-type",
    "host",
    "mcp-protocol-version",
    "origin",
    "user-agent",
];

/// Hides a value whose name suggests a secret, or else what [`hide_within`] finds in it.
pub(crate) fn hide_if_secret(name: &str, value: &str, placeholder: &str) {
    let is_setting = SETTINGS.iter().any(|word| word.eq_ignore_ascii_case(value));
    if looks_secret(name) && value.trim().chars().count() >= SHORTEST_GUESSED && !is_setting {
        hide(value, placeholder);
        // A server may repeat only a part, such as the token of `Bearer TOKEN`.
        let credentials = credentials(name, value.trim().trim_matches(is_quoting));
        if credentials.len() >= SHORTEST_GUESSED {
            hide(credentials, placeholder);
            hide_basic(credentials);
        }
        for part in parts(name, credentials) {
            hide(part, placeholder);
        }
        hide_cookies(name, value);
    }
    hide_within(value);
}

/// Each key of `KEY,KEY`, and the password of `USER:PASSWORD` or, under a name such as `DB_AUTH`, `USER/PASSWORD`.
fn parts<'a>(name: &str, value: &'a str) -> impl Iterator<Item = &'a str> {
    let may_be_a_login = name.to_ascii_lowercase().ends_with("auth");
    let password = value
        .split_once(|sign| sign == ':' || sign == '/' && may_be_a_login)
        .filter(|(user, rest)| !user.is_empty() && !rest.starts_with(['/', '\\']))
        .map(|(_, password)| password);
    let is_list = value.contains(',') && !value.starts_with(['{', '[']);
    let keys = value.split(',').map(str::trim).filter(move |_| is_list);
    // Other parts may be words, as in a list of scopes.
    keys.chain(password).filter(|part| {
        part.len() >= SHORTEST_GUESSED && part.contains(|sign: char| sign.is_ascii_digit())
    })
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
    for triple in words.windows(3) {
        if let [flag, name, value] = triple
            && HEADER_FLAGS.contains(&flag.as_str())
            && !name.contains([':', '='])
            && !value.starts_with("--")
        {
            hide_if_secret(name, value, &placeholder(name));
        }
    }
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
    let is_switch = SWITCHES.iter().any(|start| previous.starts_with(start));
    if follows_flag && !is_switch && !word.starts_with("--") {
        (previous, word)
    } else {
        ("", word)
    }
}

/// Finds `token=VALUE`, `"apiKey": "VALUE"`, `Authorization: Bearer VALUE`, `;Pwd=VALUE`,
/// `--token VALUE` and `USER:PASSWORD@host`.
pub(crate) fn hide_within(text: &str) {
    hide_after_flags(text);
    for login in text.split("://").skip(1).filter_map(login_in_url) {
        hide_login(login);
    }
    hide_in_json_text(text);
    if let Some(login) = login_without_scheme(text) {
        hide_login(login);
    }
    for (separator, _) in text.match_indices([':', '=']) {
        let name = name_at_end(&text[..separator]);
        // In a connection string, this is not the shell's working folder.
        let is_password = name.eq_ignore_ascii_case("pwd")
            && text.contains(';')
            && !text[separator + 1..].starts_with('/');
        let name = if is_password { "password" } else { name };
        // A name becomes a placeholder, and the user of an address may be a secret itself.
        if looks_secret(name) && !is_hidden(name) && !is_mount_or_module(text, separator) {
            if let Some(whole) = delimited(&text[separator + 1..]) {
                hide_guessed(name, credentials(name, whole));
            }
            let after = text[separator + 1..].trim_start_matches(is_quoting);
            let value = first_word(credentials(name, after.trim_start_matches('{')));
            hide_guessed(name, value);
            hide_basic(value);
        }
        hide_encoded_settings(name, &text[separator + 1..]);
    }
}

/// For a command line, or a list of its words as a file has it.
fn hide_after_flags(text: &str) {
    if !text.contains("--") {
        return;
    }
    let is_between = |sign: char| sign.is_whitespace() || is_quoting(sign) || ",[]".contains(sign);
    let mut previous = "";
    // YAML starts each item of a list with a dash.
    for word in text
        .split(is_between)
        .filter(|word| !matches!(*word, "" | "-"))
    {
        let (flag, value) = flag_and_value(previous, word);
        // The text may be prose, as in "the --token parameter".
        let is_word =
            value.len() <= LONGEST_WORD && !value.contains(|sign: char| sign.is_ascii_digit());
        if flag == previous && looks_secret(flag) && !is_word {
            hide_guessed(flag, value);
        }
        previous = word;
    }
}

/// Hides the secrets in encoded JSON, as in `?config=%7B...`. Base64 is hidden as a whole.
fn hide_encoded_settings(name: &str, after: &str) {
    const OPENING_BRACE: &str = "eyJ";
    if after
        .get(..3)
        .is_some_and(|start| start.eq_ignore_ascii_case("%7B"))
    {
        let encoded = after
            .split(['&', '#', ' ', '"', '\''])
            .next()
            .unwrap_or_default();
        hide_in_json_text(&percent_decode_str(&encoded.replace('+', " ")).decode_utf8_lossy());
    }
    if !after.starts_with(OPENING_BRACE) {
        return;
    }
    let is_end = |sign: char| !sign.is_ascii_alphanumeric() && !"+/-_%".contains(sign);
    let encoded = after.split(is_end).next().unwrap_or_default();
    let plain = percent_decode_str(encoded).decode_utf8_lossy();
    if let Some(settings) = from_base64(&plain.replace('-', "+").replace('_', "/")) {
        hide_in_json_text(&settings);
        if is_hidden(&settings) {
            hide(encoded, &placeholder(name));
        }
    }
}

fn from_base64(encoded: &str) -> Option<String> {
    let decoded = STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).ok()?;
    String::from_utf8(decoded).ok()
}

/// Each string under a key that suggests a secret, also in a list and whatever it escapes.
fn hide_in_json_text(text: &str) {
    if text.starts_with('{')
        && let Ok(parsed) = json::parse(text)
    {
        parsed.walk(&mut |_, part| {
            for (key, member) in part.members().filter(|(key, _)| looks_secret(key)) {
                for value in member
                    .items()
                    .iter()
                    .chain([member])
                    .filter_map(Json::as_str)
                {
                    hide_guessed(key, credentials(key, value));
                }
            }
        });
    }
}

/// As in `-v credentials:/data` and `app.auth:create_server`, whose `:` stands at `separator`.
fn is_mount_or_module(text: &str, separator: usize) -> bool {
    let (before, rest) = text.split_at(separator);
    let Some(after) = rest.strip_prefix(':').map(first_word) else {
        return false;
    };
    let is_made_of = |signs: &str| {
        after
            .chars()
            .all(|sign| sign.is_ascii_lowercase() || signs.contains(sign))
    };
    let is_in_module = before.trim_end_matches(name_at_end(before)).ends_with('.');
    (after.starts_with('/') && is_made_of("/._-:0123456789")) || (is_in_module && is_made_of("_"))
}

fn is_hidden(text: &str) -> bool {
    matches!(redact_name(text), Cow::Owned(_))
}

/// Spares a short value, and one that only refers to a variable, as `${env.TOKEN}` does.
fn hide_guessed(name: &str, value: &str) {
    if value.len() < SHORTEST_GUESSED || value.contains("${") {
        return;
    }
    hide(value, &placeholder(name));
    // It may come from an address, and a server may repeat it decoded.
    // In a query, `+` is a space.
    for encoded in [value, &value.replace('+', " ")] {
        if let Ok(decoded) = percent_decode_str(encoded).decode_utf8()
            && decoded.trim().len() >= SHORTEST_HEADER
        {
            hide(&decoded, &placeholder(name));
        }
    }
}

/// For `USER:PASSWORD` or `USER`. A token often stands in the place of the user.
fn hide_login(login: &str) {
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    if !is_account_name(user) {
        hide_guessed("url_user", user);
    }
    if password.len() >= SHORTEST_GUESSED {
        hide_guessed("password", password);
    } else if !password.is_empty() && login.len() >= SHORTEST_HEADER && !login.contains("${") {
        // It is too short to hide wherever it stands, but not beside its user.
        let shown = format!("{}:{}", redact(user), placeholder("password"));
        hide(login, &shown);
    }
}

/// Such as `postgres` or `read_only`.
fn is_account_name(user: &str) -> bool {
    user.len() <= LONGEST_WORD && user.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_'))
}

/// If `credentials` are those of the scheme Basic, hides what a server reads from them.
fn hide_basic(credentials: &str) {
    if let Some(login) = from_base64(credentials)
        && login.contains(':')
    {
        hide_login(&login);
    }
}

/// `abc` for `Bearer abc`, and `value` itself if it has no scheme.
fn credentials<'a>(name: &str, value: &'a str) -> &'a str {
    let Some((first, rest)) = value
        .split_once([' ', '\t'])
        .or_else(|| value.split_once("%20"))
    else {
        return value;
    };
    // As in `Sentry-Bearer`.
    let is_words = first
        .bytes()
        .all(|byte| byte.is_ascii_alphabetic() || byte == b'-');
    let lower = first.to_ascii_lowercase();
    let is_known = is_words && SCHEMES.iter().any(|known| lower.ends_with(known));
    let takes_any = name.to_ascii_lowercase().ends_with("authorization");
    let is_short_word =
        first.len() < SHORTEST_GUESSED && first.bytes().all(|byte| byte.is_ascii_alphabetic());
    if is_known || (takes_any && is_short_word) {
        rest.trim_start()
    } else {
        value
    }
}

/// `apiKey` for `{"apiKey"`.
fn name_at_end(text: &str) -> &str {
    text.trim_end_matches(is_quoting)
        .rsplit(|character: char| !character.is_ascii_alphanumeric() && !"_-".contains(character))
        .next()
        .unwrap_or_default()
}

/// `abc` for `abc", ...`.
fn first_word(text: &str) -> &str {
    text.split(|character: char| is_quoting(character) || ";&,}\n".contains(character))
        .next()
        .unwrap_or_default()
}

fn is_quoting(character: char) -> bool {
    matches!(character, ' ' | '"' | '\'' | '\\')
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
    let credentials = credentials(name, value.trim());
    if credentials.len() >= shortest {
        hide(credentials, placeholder);
    }
    // Where hiding the credentials is enough, the scheme stays in view: `Bearer ${env.TOKEN}`.
    if value.len() >= shortest && matches!(redact(value), Cow::Borrowed(_)) {
        hide(value, placeholder);
    }
    hide_basic(credentials);
    hide_within(value);
    hide_cookies(name, value);
}

fn hide_cookies(name: &str, value: &str) {
    if name.to_ascii_lowercase().contains("cookie") {
        for (cookie, content) in value.split(';').filter_map(|pair| pair.split_once('=')) {
            hide_guessed(cookie.trim(), content.trim());
        }
    }
}
