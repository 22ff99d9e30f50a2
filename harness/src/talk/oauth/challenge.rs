//! What a 401 or 403 asks for, in `WWW-Authenticate`.

use super::scopes::Scopes;
use crate::base::json::Json;
use http_auth::ChallengeParser;
use regex::Regex;
use reqwest::header::{HeaderMap, WWW_AUTHENTICATE};
use std::sync::LazyLock;

/// Clients find a parameter by a pattern like this, and so get on with a header that is malformed.
static PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(\w+)\s*=\s*(?:"([^"]*)"|([^\s,]+))"#).unwrap());
static BEARER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)(?:^|,)\s*bearer(?:\s|,|$)").unwrap());

#[derive(Clone, Debug)]
pub(crate) struct Challenge {
    /// The headers as they came; empty if there were none.
    pub text: String,
    /// Those of the `Bearer` challenge, by their names in lower case. Null if there is none.
    pub parameters: Json,
    /// The `Bearer` challenge does not follow the grammar of HTTP.
    pub is_malformed: bool,
}

impl Challenge {
    pub fn in_headers(headers: &HeaderMap) -> Self {
        let values = headers.get_all(WWW_AUTHENTICATE).iter();
        let values: Vec<_> = values
            .map(|value| String::from_utf8_lossy(value.as_bytes()))
            .collect();
        Self::parse(values.join(", "))
    }

    /// `text` holds the values of all such headers, with commas between them.
    pub fn parse(text: String) -> Self {
        let strict = bearer_parameters(&text);
        // The parser stops at another scheme's token, as in `Negotiate abc==`.
        let from_bearer = BEARER.find(&text).map(|found| &text[found.start()..]);
        let strict = strict.or_else(|| bearer_parameters(from_bearer?));
        Self {
            is_malformed: strict.is_none() && from_bearer.is_some(),
            parameters: strict
                .or_else(|| from_bearer.map(loose_parameters))
                .unwrap_or_default(),
            text,
        }
    }

    pub fn is_bearer(&self) -> bool {
        !self.parameters.is_null()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.parameters[name].as_str()
    }

    pub fn scopes(&self) -> Scopes {
        Scopes::parse(self.get("scope").unwrap_or_default())
    }

    pub fn wants_more_scope(&self) -> bool {
        self.get("error") == Some("insufficient_scope")
    }
}

fn bearer_parameters(text: &str) -> Option<Json> {
    let mut challenges = ChallengeParser::new(text).map_while(Result::ok);
    let bearer = challenges.find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"))?;
    let mut parameters = Json::object();
    for (name, value) in &bearer.params {
        parameters.set(name.to_ascii_lowercase(), value.to_unescaped());
    }
    Some(parameters)
}

fn loose_parameters(text: &str) -> Json {
    let mut parameters = Json::object();
    for found in PARAMETER.captures_iter(text) {
        let value = found.get(2).or_else(|| found.get(3));
        parameters.set(
            found[1].to_ascii_lowercase(),
            value.map(|value| value.as_str()),
        );
    }
    parameters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bearer_challenge_is_found_among_others() {
        for text in [
            r#"Bearer scope="a b""#,
            r#"bearer realm="scope=\"x\", y",SCOPE = "a b""#,
            r#"Basic realm="x", scope="x", Bearer scope="a b", DPoP scope="x""#,
            r#"Negotiate abc==, Bearer scope="a b""#,
            r#"Bearer scope="a b", Negotiate abc=="#,
        ] {
            let challenge = Challenge::parse(text.to_owned());
            assert_eq!(challenge.get("scope"), Some("a b"), "{text}");
            assert!(!challenge.is_malformed, "{text}");
        }
        assert!(Challenge::parse("Bearer".to_owned()).is_bearer());
        assert!(!Challenge::parse(r#"Basic realm="Bearer""#.to_owned()).is_bearer());
    }

    #[test]
    fn a_malformed_challenge_is_read_as_clients_read_it() {
        for text in [
            r#"Bearer resource_metadata=https://a.example/m, scope="a""#,
            r#"Bearer scope="a" resource_metadata="https://a.example/m""#,
        ] {
            let challenge = Challenge::parse(text.to_owned());
            assert_eq!(
                challenge.get("resource_metadata"),
                Some("https://a.example/m")
            );
            assert!(challenge.is_malformed, "{text}");
        }
    }
}
