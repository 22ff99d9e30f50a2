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

/// Finds `token=VALUE`, `"apiKey": "VALUE"`, `Authorization: Bearer VALUE`, `;Pwd=VALUE` and
/// `USER:PASSWORD@host`.
pub(crate) fn hide_within(text: &str) {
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

/// Hides JSON in Base64, as in `?config=eyJ...`, if it holds a secret.
fn hide_encoded_settings(name: &str, after: &str) {
    const OPENING_BRACE: &str = "eyJ";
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
    if name.eq_ignore_ascii_case("cookie") {
        for (cookie, content) in value.split(';').filter_map(|pair| pair.split_once('=')) {
            hide_guessed(cookie.trim(), content.trim());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
            (
                "authorization: bEARER  inner-0008",
                "authorization: bEARER  ${env.AUTHORIZATION}",
            ),
            (
                "Authorization: SSWS inner-0009",
                "Authorization: SSWS ${env.AUTHORIZATION}",
            ),
            (
                "https://inner-0010@host/x",
                "https://${env.URL_USER}@host/x",
            ),
            (
                "https://token-0011:@host/x",
                "https://${env.URL_USER}:@host/x",
            ),
            (
                "db://read_only:0012@host",
                "db://read_only:${env.PASSWORD}@host",
            ),
            (
                "db password='in ner 0017' x",
                "db password='${env.PASSWORD}' x",
            ),
            ("a=b;Pwd={inner-00;18};", "a=b;Pwd={${env.PASSWORD}};"),
            ("Password=inner 0019;a=b", "Password=${env.PASSWORD};a=b"),
            (
                r#"{"secret":"in\"ner 0020"}"#,
                r#"{"secret":"${env.SECRET}"}"#,
            ),
            (
                r#"{"api_keys":["inner-0021"]}"#,
                r#"{"api_keys":["${env.API_KEYS}"]}"#,
            ),
            ("Uid=me;Pwd=inner-0013;", "Uid=me;Pwd=${env.PASSWORD};"),
            ("me:inner-0014@tcp(db)/x", "me:${env.PASSWORD}@tcp(db)/x"),
            (
                "me:inner-0015@host:80/mcp",
                "me:${env.PASSWORD}@host:80/mcp",
            ),
            (
                "db://me:inner/0016@host/x",
                "db://me:${env.PASSWORD}@host/x",
            ),
            ("http://host:80/users/@me", "http://host:80/users/@me"),
            ("npm:some-package@1.2.3", "npm:some-package@1.2.3"),
            (
                "image:some-long-tag@sha256:12ab",
                "image:some-long-tag@sha256:12ab",
            ),
            (
                "https://some.host?to=me@host",
                "https://some.host?to=me@host",
            ),
        ] {
            hide_in_arguments(&[word.to_owned()]);
            assert_eq!(redact(word), shown);
        }
    }

    #[test]
    fn what_only_looks_like_a_secret_is_kept() {
        for line in [
            "npm:mcp-remote@0.1.2/dist/proxy.js",
            r"C:\Users\me/node_modules/@scope/pkg",
            "DEBUG=mcp:*,@scope/pkg:*",
            "http://localhost:3000?email=jane@example.com",
            "-v mcp-credentials:/gdrive-server",
            "app.auth:create_server",
            "--no-auth /home/me/kept-0001",
            "--auth disabled",
        ] {
            hide_in_arguments(&[line.to_owned()]);
            assert_eq!(redact(line), line);
        }
    }

    #[test]
    fn a_secret_is_hidden_where_the_server_repeats_it_alone() {
        let settings = STANDARD_NO_PAD.encode(r#"{"apiKey":"alone-0007"}"#);
        let words = [
            "--auth=neo4j/alone-0001",
            "--credentials=admin:alone-0002",
            "--api-keys=first,alone-0003",
            "HEADERS=Authorization=Bearer%20alone-0004",
            "Authorization: Sentry-Bearer alone-0005",
            "--headers",
            "X-Api-Key",
            "alone-0006",
            &format!("http://host/mcp?config={settings}"),
        ];
        hide_in_arguments(&words.map(str::to_owned));
        for number in 1..=7 {
            let secret = format!("alone-000{number}");
            assert_ne!(redact(&secret), secret);
        }
        assert_eq!(redact(&settings), "${env.CONFIG}");
    }

    #[test]
    fn a_percent_encoded_secret_is_found_in_basic_credentials() {
        hide("client/+=secret-0001", "<it>");
        let basic = STANDARD_NO_PAD.encode("id:client%2F%2B%3Dsecret-0001");
        assert!(redact(&basic).contains("<it>"));
    }

    #[test]
    fn the_parts_that_a_server_reads_from_a_secret_are_hidden() {
        let basic = format!("basic {}", STANDARD_NO_PAD.encode("me:part-0001"));
        hide_header("Authorization", &basic, "<it>");
        hide_header("Cookie", "sid=part-0002; theme=dark", "<it>");
        hide_if_secret("AUTH", "Bearer part-0003\n", "<it>");
        hide_within("db://me:part%400004@host");
        hide_within("https://host?key=part%2F+0005");
        assert_eq!(redact("part/ 0005"), "${env.KEY}");
        assert_eq!(
            redact("part-0001 part-0002 part-0003 part@0004 dark"),
            "${env.PASSWORD} ${env.SID} <it> ${env.PASSWORD} dark"
        );
    }
}
