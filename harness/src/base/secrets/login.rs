//! Finding `USER:PASSWORD` in an address.

use regex::Regex;
use std::sync::LazyLock;

/// `user:abc` for `user:abc@host/path`.
pub(crate) fn login_in_url(after_scheme: &str) -> Option<&str> {
    let address = after_scheme.split([' ', '"']).next()?;
    let authority = address.split('/').next()?;
    let Some((login, _host)) = authority.rsplit_once('@') else {
        return login_with_slash(address, authority);
    };
    // In `host?mail=me@example.com`, the `@` belongs to the query.
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let is_query = password.contains('=')
        && password
            .split_once('?')
            .is_some_and(|(port, _)| is_port(port));
    (!user.contains(['?', '#']) && !is_query).then_some(login)
}

fn is_port(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `user:a/b` for `user:a/b@host`. It is told from `host:80/@me` by what stands in the place of a port.
fn login_with_slash<'a>(address: &'a str, authority: &str) -> Option<&'a str> {
    let (user, port) = authority.split_once(':')?;
    let digits = port.split(['?', '#']).next()?;
    let is_host = is_port(digits) || port.starts_with('$') || user.contains(['[', '?', '#']);
    let (login, _host) = address.split_once('@').filter(|_| !is_host)?;
    Some(login)
}

/// `user:abc` for `user:abc@tcp(host)/db` or `user:abc@host:80`. An image such as `name:tag@sha256:`
/// and a package such as `npm:name@1.2` have that form too.
pub(super) fn login_without_scheme(text: &str) -> Option<&str> {
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x) (?:^|=) (?<login>[A-Za-z0-9_.-]{2,}:[^\ @/\\*][^\ ]*) @
            (?: (?:tcp|unix)\( | / | localhost | [A-Za-z0-9.-]+:[0-9]{2,5}(?:/|$)
              | (?:[0-9]+\.){3}[0-9]+/ | [A-Za-z0-9.-]+\.[a-z]{2,}/ )";
        Regex::new(pattern).expect("the pattern is valid")
    });
    if !text.contains('@') || !text.contains(':') {
        return None;
    }
    Some(LOGIN.captures(text)?.name("login")?.as_str())
}
