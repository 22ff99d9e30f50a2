//! Requests with no token, or with one that nobody issued.
//!
//! A server with a scheme of its own, such as an API key, may refuse with any status, and is only
//! warned where it lets one in. It gets fewer of these, since it may lock a client out.

use super::gate::{Credentials, Treatments};
use super::protection::Guarded;
use crate::base::secrets;
use crate::drive::probes::http_status::BAD_REQUEST;
use crate::drive::probes::probe::{Probe, Probed, Stop, skip};
use crate::model::finding::Level;
use crate::talk::oauth::claims_of;
use crate::talk::session::Request;
use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

const MADE_UP: &str = "mcp-conform-made-up-token";
/// The last characters of Base64 have bits to spare, so a change there may change nothing.
const ALTERED_FROM_END: usize = 5;
const UNTOLD: &str = "no answer depended on the credentials";

/// The scheme of a header's value with its space, if it has one, and the rest.
fn split_scheme(value: &str) -> (&str, &str) {
    match value.split_once(' ') {
        Some((scheme, _)) if scheme.chars().all(|letter| letter.is_ascii_alphabetic()) => {
            value.split_at(scheme.len() + 1)
        }
        _ => ("", value),
    }
}

fn made_up_like(value: &str) -> String {
    match split_scheme(value) {
        (scheme, _) if scheme.eq_ignore_ascii_case("basic ") => {
            format!(
                "{scheme}{}",
                STANDARD.encode(format!("mcp-conform:{MADE_UP}"))
            )
        }
        (scheme, _) => format!("{scheme}{MADE_UP}"),
    }
}

/// With one character near its end changed, which in a JWT is a part of the signature.
fn altered(token: &str) -> Option<String> {
    let (position, old) = token
        .char_indices()
        .rev()
        .filter(|(_, one)| one.is_ascii_alphanumeric())
        .nth(ALTERED_FROM_END)?;
    let new = match old {
        '1' => "2",
        '0'..='9' => "1",
        'a' | 'A' => "b",
        _ => "a",
    };
    let mut token = token.to_owned();
    token.replace_range(position..=position, new);
    secrets::hide(&token, "<altered token>");
    Some(token)
}

/// The claims of a JWT, under a header that says that they need no signature.
fn unsigned(token: &str) -> Option<String> {
    claims_of(token)?;
    let claims = token.split('.').nth(1)?;
    secrets::hide(claims, "<claims>");
    Some(format!(
        "{}.{claims}.",
        URL_SAFE_NO_PAD.encode(r#"{"alg":"none","typ":"JWT"}"#)
    ))
}

impl Guarded<'_> {
    fn level(&self) -> Level {
        if self.is_oauth {
            Level::Error
        } else {
            Level::Warning
        }
    }
}

impl Probe<'_> {
    pub(super) async fn no_token(&mut self, guarded: &Guarded<'_>) -> Probed {
        guarded.needs_credentials()?;
        let forms = match guarded.is_oauth {
            true => self.forms_outside_session().await?,
            false if self.has_session() => vec![self.opening_form()],
            false => self.main_forms(),
        };
        let seen = self.try_forms(&forms, &guarded.nothing()).await?;
        self.judge_treatments(guarded, "with no token", &seen, guarded.is_oauth)
    }

    pub(super) async fn session_without_token(&mut self, guarded: &Guarded<'_>) -> Probed {
        guarded.needs_credentials()?;
        if !self.has_session() {
            return skip("the server has no sessions");
        }
        let forms = match guarded.is_oauth {
            true => self.forms_in_session().await?,
            false => self.main_forms().split_off(1),
        };
        let seen = self.try_forms(&forms, &guarded.nothing()).await?;
        self.judge_treatments(
            guarded,
            "with a session id and no token",
            &seen,
            guarded.is_oauth,
        )
    }

    pub(super) async fn made_up_token(&mut self, guarded: &Guarded<'_>) -> Probed {
        guarded.needs_credentials()?;
        let own = guarded.credentials().await;
        let is_bearer = own
            .iter()
            .any(|(_, value)| split_scheme(value).0.eq_ignore_ascii_case("bearer "));
        let needs_401 = guarded.is_oauth && is_bearer;
        let forms = match needs_401 {
            true => self.all_forms().await?,
            false => self.main_forms(),
        };
        let nothing = guarded.nothing();
        let made_up = changed(guarded, &own, |value| Some(made_up_like(value)));
        let made_up = made_up.as_ref().unwrap_or(&nothing);
        let seen = self.try_token(&forms, made_up, &nothing).await?;
        self.judge_treatments(guarded, "with a made-up token", &seen, needs_401)?;

        let each_token = |change: fn(&str) -> Option<String>| {
            changed(guarded, &own, |value| {
                let (scheme, token) = split_scheme(value);
                Some(format!("{scheme}{}", change(token)?))
            })
        };
        let beside_a_key = (guarded.is_oauth && !is_bearer).then(|| {
            guarded
                .nothing()
                .and("authorization", &format!("Bearer {MADE_UP}"))
        });
        // A cookie holds much that is no credential.
        let is_cookie = own
            .iter()
            .any(|(name, _)| name.eq_ignore_ascii_case("cookie"));
        let further = [
            ("with a made-up bearer token", beside_a_key, true),
            (
                "with one character of the token changed",
                each_token(altered).filter(|_| !is_cookie),
                needs_401,
            ),
            (
                "with an unsigned JWT (`alg: none`)",
                each_token(unsigned),
                needs_401,
            ),
        ];
        for (flaw, credentials, needs_401) in further {
            if let Some(credentials) = credentials
                && !self
                    .findings
                    .iter()
                    .any(|finding| finding.kind.as_deref() == Some("served"))
            {
                let forms = self.main_forms();
                let mut seen = self.try_token(&forms, &credentials, &nothing).await?;
                // One wrong status is enough to read about.
                seen.other_refusals.retain(|_| !self.has_found());
                self.report_treatments(guarded, flaw, &seen, needs_401);
            }
        }
        Ok(())
    }

    async fn all_forms(&mut self) -> Result<Vec<Request>, Stop> {
        let mut forms = self.forms_in_session().await?;
        if !self.is_modern() {
            forms.insert(0, self.opening_form());
        }
        Ok(forms)
    }

    /// OAuth asks for 400 here. A server that takes such a header for no token answers 401.
    pub(super) async fn malformed_token(&mut self, guarded: &Guarded<'_>) -> Probed {
        if !guarded.has_key_in_authorization() {
            guarded.needs_oauth()?;
        }
        let forms = self.main_forms();
        let nothing = guarded.nothing();
        let basic = made_up_like("Basic ");
        let spaced = format!("Bearer {MADE_UP} and more");
        let mut is_told = false;
        for (flaw, value) in [
            ("with `Bearer` and no token", "Bearer"),
            ("with made-up `Basic` credentials", &basic),
            ("with a token that holds spaces", &spaced),
        ] {
            let credentials = guarded.nothing().and("authorization", value);
            let seen = self.try_token(&forms, &credentials, &nothing).await?;
            is_told |= !seen.is_untold();
            if let Some(served) = seen.served {
                self.findings.push(served.served(flaw, guarded.level()));
                break;
            }
            let mut refusals = seen.other_refusals.iter();
            if guarded.is_oauth
                && let Some(refusal) = refusals.find(|refusal| refusal.status() != BAD_REQUEST)
            {
                let finding = refusal.miscoded(flaw, "400 or 401", Level::Error);
                self.findings.push(finding);
                break;
            }
        }
        if is_told { Ok(()) } else { skip(UNTOLD) }
    }

    pub(super) fn judge_treatments(
        &mut self,
        guarded: &Guarded<'_>,
        flaw: &str,
        seen: &Treatments,
        needs_401: bool,
    ) -> Probed {
        if seen.is_untold() {
            return skip(UNTOLD);
        }
        self.report_treatments(guarded, flaw, seen, needs_401);
        Ok(())
    }

    fn report_treatments(
        &mut self,
        guarded: &Guarded<'_>,
        flaw: &str,
        seen: &Treatments,
        needs_401: bool,
    ) {
        if let Some(served) = &seen.served {
            self.findings.push(served.served(flaw, guarded.level()));
        }
        if let Some(refusal) = seen.other_refusals.first()
            && needs_401
        {
            self.findings
                .push(refusal.miscoded(flaw, "401", Level::Error));
        }
    }
}

/// The run's own credentials, each after `change`. None if it can change none of them.
fn changed(
    guarded: &Guarded<'_>,
    own: &[(String, String)],
    change: impl Fn(&str) -> Option<String>,
) -> Option<Credentials> {
    let mut credentials = None;
    for (name, value) in own {
        if let Some(value) = change(value) {
            credentials = Some(
                credentials
                    .unwrap_or_else(|| guarded.nothing())
                    .and(name, &value),
            );
        }
    }
    credentials
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forged_token_keeps_the_form_of_the_real_one() {
        assert_eq!(made_up_like("Token abc"), "Token mcp-conform-made-up-token");
        assert_eq!(made_up_like("a=1; b=2"), MADE_UP);
        assert_eq!(altered("wallaby-01234567==").unwrap(), "wallaby-01134567==");
        assert_eq!(altered("éab"), None);
        let claims = URL_SAFE_NO_PAD.encode(r#"{"sub":"wallaby"}"#);
        assert!(
            unsigned(&format!("e30.{claims}.c2ln"))
                .unwrap()
                .ends_with(&format!(".{claims}."))
        );
        assert_eq!(unsigned("not.a.jwt"), None);
    }
}
