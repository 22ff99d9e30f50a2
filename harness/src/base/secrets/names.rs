//! Which names suggest a secret, and the placeholder for each.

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

pub(crate) fn looks_secret(name: &str) -> bool {
    const ANYWHERE: [&str; 9] = [
        "token",
        "secret",
        "password",
        "passwd",
        "passphrase",
        "credential",
        "apikey",
        "authorization",
        "bearer",
    ];
    const AS_A_WORD: [&str; 9] = [
        "key", "auth", "pass", "pwd", "pat", "sk", "cookie", "dsn", "jwt",
    ];
    /// `TOKEN_FILE` and `AUTH_MODE` say something about a secret, and hold none.
    const ABOUT_ONE: [&str; 15] = [
        "file",
        "path",
        "dir",
        "sock",
        "mode",
        "type",
        "method",
        "provider",
        "host",
        "domain",
        "namespace",
        "region",
        "tokenizer",
        "max_tokens",
        "max-tokens",
    ];
    /// Such a key opens nothing.
    const PLAIN_KEYS: [&str; 5] = ["partition", "sort", "project", "foreign", "cache"];
    /// As in `dbPass`. An earlier word, as in `passCount`, says little of the value.
    const LAST_IN_CAMEL_CASE: [&str; 6] = ["Auth", "Pass", "Pwd", "Cookie", "Dsn", "Jwt"];
    let ends_secret = |word: &&str| {
        name.strip_suffix(word)
            .is_some_and(|start| !start.is_empty())
    };
    if LAST_IN_CAMEL_CASE.iter().any(ends_secret) {
        return true;
    }
    let name = name
        .to_ascii_lowercase()
        .replace("_keys", "_key")
        .replace("-keys", "-key");
    // Alone, `PWD` is the shell's working folder.
    if name == "pwd" || ABOUT_ONE.iter().any(|ending| name.ends_with(ending)) {
        return false;
    }
    let qualifier = name
        .strip_suffix("key")
        .unwrap_or_default()
        .trim_end_matches(['_', '-']);
    if PLAIN_KEYS.iter().any(|plain| qualifier.ends_with(plain)) {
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
            "--oauth2Bearer",
            "dbPass",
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
            "passCount",
            "bypass",
            "PARTITION_KEY",
            "COOKIE_DOMAIN",
        ] {
            assert!(!looks_secret(name), "{name}");
        }
    }
}
