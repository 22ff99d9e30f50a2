//! Finding the secrets inside messages, such as a `password` argument or a token in a result.
//!
//! Fewer names count here than among variables and flags. To a tool, `key` is seldom a secret,
//! and each false find is a variable that must be set before the case runs.

use crate::base::json::Json;
use crate::base::secrets;
use crate::case::recorded::names::Words;
use crate::case::recorded::place::held_values;
use crate::case::template::escape;
use regex::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;

/// As the last word of a key.
const SECRET_WORDS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "secret",
    "apikey",
    "authorization",
    "credential",
    "credentials",
    "bearer",
    "jwt",
    "cookie",
    "pat",
];
/// These make a `key` a secret.
const SECRET_KEY_WORDS: &[&str] = &[
    "api", "access", "private", "secret", "signing", "license", "auth",
];
/// These make a `token` none.
const PLAIN_TOKEN_WORDS: &[&str] = &[
    "page",
    "next",
    "continuation",
    "progress",
    "sync",
    "resume",
    "pagination",
];
const SHORTEST_PASSWORD: usize = 4;
const SHORTEST_SECRET: usize = 8;
const LONGEST_SECRET: usize = 8192;

/// Tokens that their issuers mark with a prefix, and private keys.
static MARKED: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(?:sk|pk|rk)[-_](?:live_|test_)?[0-9A-Za-z_-]{16,}",
        r"(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|npm_|ntn_|sbp_|AIza)[0-9A-Za-z_-]{16,}",
        r"(?:AKIA|ASIA)[0-9A-Z]{16}",
        r"eyJ[0-9A-Za-z_-]{8,}\.[0-9A-Za-z_-]{8,}\.[0-9A-Za-z_-]{8,}",
        r"Bearer ([0-9A-Za-z._~+/=-]{15,}[0-9A-Za-z=_-])",
    ];
    let key = r"-----BEGIN [A-Z ]*PRIVATE KEY-----\s*([0-9A-Za-z+/=\s]{32,})";
    Regex::new(&format!(r"(?-u:\b)(?:{})|{key}", forms.join("|"))).unwrap()
});
/// Such as `API_KEY=abc` in a file, `?token=abc` in an address, or `--password abc` in a command.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let name = "([A-Za-z][0-9A-Za-z_-]*)";
    Regex::new(&format!(r#"(?:{name}["']? ?[:=] ?|--{name} )["']?"#)).unwrap()
});
static LOGIN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"://[^\s/:@]+:([^\s/@]+)@").unwrap());
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\$\{env\.[A-Z0-9_]+\}$").unwrap());

#[derive(Default)]
pub(crate) struct Credentials {
    /// How many secrets have been named after each key.
    named: HashMap<String, usize>,
}

impl Credentials {
    /// A list holds examples and descriptions, and a handshake nothing that a case repeats.
    pub fn hide_in(&mut self, message: &Json) {
        if message["result"].get("tools").is_some() {
            return;
        }
        message.walk(&mut |_, pair| {
            let name = pair["name"].as_str().or(pair["key"].as_str());
            if let (Some(name), Some(value)) = (name, pair["value"].as_str())
                && is_secret(name, value)
            {
                self.hide(name, value);
            }
        });
        for held in held_values(message) {
            let Some(text) = held.value.as_str() else {
                continue;
            };
            let key = held.place.key();
            if is_secret(&key, text) {
                self.hide(&key, text);
            }
            if !held.is_json_text {
                self.hide_within(&key, text);
            }
        }
    }

    fn hide_within(&mut self, key: &str, text: &str) {
        for groups in ASSIGNMENT.captures_iter(text) {
            let name = groups
                .get(1)
                .or(groups.get(2))
                .map_or("", |name| name.as_str());
            if !names_a_secret(&Words::of(name)) {
                continue;
            }
            let assignment = groups.get_match();
            let rest = &text[assignment.end()..];
            let quoted = assignment.as_str().ends_with(['"', '\'']).then(|| {
                let near = &text[assignment.end() - 1..];
                secrets::delimited(&near[..near.floor_char_boundary(LONGEST_SECRET)])
            });
            // A quoted sentence such as "is required" tells no password.
            let quoted = quoted
                .flatten()
                .filter(|whole| whole.contains(|sign: char| sign.is_ascii_digit()));
            let value = quoted.unwrap_or_else(|| first_value(rest));
            // In a sentence, `password: required` tells no password.
            let is_a_word = value.chars().skip(1).all(char::is_lowercase);
            let is_source = quoted.is_none() && is_code(&text[..assignment.start()], name, value);
            if !is_a_word && !is_source && value.len() >= SHORTEST_SECRET {
                self.hide(name, value);
            }
        }
        for groups in MARKED.captures_iter(text) {
            let secret = groups
                .iter()
                .flatten()
                .last()
                .map_or("", |found| found.as_str());
            if secret
                .contains(|character: char| character.is_ascii_digit() || character.is_uppercase())
            {
                self.hide(if secret == text { key } else { "token" }, secret);
            }
        }
        for login in LOGIN.captures_iter(text) {
            if secrets::login_in_url(&login[0]["://".len()..]).is_none() {
                continue;
            }
            if login[1].len() >= SHORTEST_SECRET && !login[1].contains("${") {
                self.hide("password", &login[1]);
            }
            secrets::hide_within(&login[0]);
        }
    }

    /// A second secret under `password` becomes `${env.PASSWORD_2}`.
    fn hide(&mut self, key: &str, secret: &str) {
        let secret = secret.strip_prefix("Bearer ").unwrap_or(secret);
        if is_placeholder(secret) || secrets::placeholder_of(secret.trim()).is_some() {
            return;
        }
        let name = Words::of(key).variable_name();
        let count = self.named.entry(name.clone()).or_default();
        *count += 1;
        let placeholder = match *count {
            1 => secrets::placeholder(&name),
            number => secrets::placeholder(&format!("{name}_{number}")),
        };
        secrets::hide(secret, &placeholder);
        // Secrets are hidden in templates.
        secrets::hide(&escape(secret), &placeholder);
    }
}

/// As in `token = response.token`, `TOKEN=$TOKEN`, `crate::token::Kind`, `arn:aws:secret:name` and `PWD=/home`.
fn is_code(before: &str, name: &str, value: &str) -> bool {
    let is_in_identifier = |sign: char| sign.is_ascii_alphabetic() || sign == '_';
    let is_member = value.contains('.')
        && value
            .chars()
            .all(|sign| is_in_identifier(sign) || sign == '.');
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|name| name.chars().all(is_in_identifier));
    let word_before = before
        .rsplit(char::is_whitespace)
        .next()
        .unwrap_or_default();
    is_member
        || is_variable
        || value.starts_with(':')
        || word_before.contains("arn:")
        || (name == "PWD" && value.starts_with('/'))
}

/// `abc` for `abc&page=2`, and for `abc.` at the end of a sentence.
fn first_value(text: &str) -> &str {
    let near = &text[..text.floor_char_boundary(LONGEST_SECRET)];
    let mut values = near
        .split(|character: char| character.is_whitespace() || "\"'&;,<>(){}[]".contains(character));
    values.next().unwrap_or_default().trim_end_matches('.')
}

fn is_secret(key: &str, value: &str) -> bool {
    let words = Words::of(key);
    let is_password = words.ends_in(&["password", "passwd", "passphrase"]);
    let shortest = if is_password {
        SHORTEST_PASSWORD
    } else {
        SHORTEST_SECRET
    };
    value.trim().len() >= shortest && names_a_secret(&words)
}

fn names_a_secret(words: &Words) -> bool {
    words.ends_in(SECRET_WORDS)
        || (words.ends_in(&["key", "keys"]) && words.has_any(SECRET_KEY_WORDS))
        || (words.ends_in(&["token"]) && !words.has_any(PLAIN_TOKEN_WORDS))
}

fn is_placeholder(text: &str) -> bool {
    PLACEHOLDER.is_match(text)
}

/// The placeholders that stand where a secret would, as they do in our own transcripts.
pub(super) fn placeholders_in(params: &Json) -> Vec<String> {
    let held = held_values(params).into_iter();
    let secret = held.filter(|held| names_a_secret(&Words::of(&held.place.key())));
    let texts = secret.filter_map(|held| held.value.as_str().map(str::to_owned));
    texts.filter(|text| is_placeholder(text)).collect()
}
