//! Requests with a token that the authorization server did issue: for another resource, too long
//! ago, or sent in the wrong place.

use super::gate::Sighting;
use super::protection::Guarded;
use crate::base::json::Json;
use crate::drive::probes::http_status::FORBIDDEN;
use crate::drive::probes::probe::{Probe, Probed, Stop, skip};
use crate::model::finding::Level;
use crate::talk::oauth::{Obstacle, Tokens, Trial, claims_of};
use crate::talk::session::Request;
use reqwest::Url;
use std::time::Duration;

/// It is only ever the value of a parameter.
const FOREIGN_RESOURCE: &str = "https://mcp-conform.invalid/mcp";
const LONGEST_WAIT_SECONDS: f64 = 10.0;
/// Servers count in whole seconds.
const ROUNDING_SECONDS: f64 = 1.5;
/// What servers allow for clocks that differ.
const LEEWAY_SECONDS: f64 = 300.0;

/// A foreign host, and neighbours that a comparison of origins or of prefixes would let in.
fn other_resources(own: &str) -> Vec<String> {
    let mut resources = vec![FOREIGN_RESOURCE.to_owned()];
    if let Ok(mut url) = Url::parse(own)
        && url.path() != "/"
    {
        url.set_query(None);
        url.set_path(&format!(
            "{}-mcp-conform-other",
            url.path().trim_end_matches('/')
        ));
        resources.push(url.into());
    }
    resources
}

fn audiences(tokens: &Tokens) -> Vec<Json> {
    match &claims_of(&tokens.access_token).unwrap_or_default()["aud"] {
        Json::Null => Vec::new(),
        Json::Array(all) => all.clone(),
        one => vec![one.clone()],
    }
}

/// Some authorization servers pass over `resource`, and issue their usual token all the same.
fn is_for_this_server(tokens: &Tokens, usual: &Tokens) -> bool {
    let usual_audiences = audiences(usual);
    let own = audiences(tokens);
    tokens.access_token == usual.access_token
        || (!usual_audiences.is_empty()
            && usual_audiences
                .iter()
                .all(|audience| own.contains(audience)))
}

impl Probe<'_> {
    /// New tokens of the trial's client, and the forms that they get served. A server may bind a
    /// session to the client that opened it, and a refusal of other forms would then show nothing.
    async fn tokens_that_work(
        &mut self,
        guarded: &Guarded<'_>,
        trial: &Trial<'_>,
    ) -> Result<(Tokens, Vec<Request>), Stop> {
        let tokens = trial.plain_tokens().await?;
        let credentials = guarded.nothing().and_token(&tokens);
        let mut forms = Vec::new();
        for form in self.main_forms() {
            if self.serves(&form, &credentials).await? {
                forms.push(form);
            }
        }
        if forms.is_empty() {
            return skip("the server does not take the token of a second client");
        }
        Ok((tokens, forms))
    }

    pub(super) async fn audience(&mut self, guarded: &Guarded<'_>) -> Probed {
        let trial = guarded.trial()?;
        let (usual, forms) = self.tokens_that_work(guarded, trial).await?;
        let mut reason = String::new();
        let mut is_told = false;
        for resource in other_resources(&trial.provider.resource) {
            let tokens = match trial.tokens(&trial.provider.scopes, &resource).await {
                Ok(tokens) if is_for_this_server(&tokens, &usual) => {
                    "it names this server as the audience, whatever is asked for"
                        .clone_into(&mut reason);
                    continue;
                }
                Ok(tokens) => tokens,
                Err(Obstacle::Refused(refusal)) => {
                    reason = refusal;
                    continue;
                }
                Err(obstacle) => return Err(obstacle.into()),
            };
            let flawed = guarded.nothing().and_token(&tokens);
            let seen = self.try_token(&forms, &flawed, &guarded.nothing()).await?;
            is_told |= !seen.is_untold();
            let flaw = format!("with a token that was requested for {resource}");
            if let Some(served) = &seen.served {
                self.findings.push(served.served(&flaw, Level::Error));
                break;
            }
            if let Some(refusal) = seen.other_refusals.first().filter(|_| !self.has_found()) {
                // The specification asks for 401, but also has 403 for too few permissions.
                let level = if refusal.status() == FORBIDDEN {
                    Level::Warning
                } else {
                    Level::Error
                };
                self.findings.push(refusal.miscoded(&flaw, "401", level));
            }
        }
        if is_told {
            return Ok(());
        }
        skip(format!(
            "the authorization server issues no token for another resource: {reason}"
        ))
    }

    pub(super) async fn expired_token(&mut self, guarded: &Guarded<'_>) -> Probed {
        let trial = guarded.trial()?;
        let (tokens, forms) = match &trial.old_tokens {
            Some(old)
                if old
                    .seconds_left()
                    .is_some_and(|left| left < -LEEWAY_SECONDS) =>
            {
                (old.clone(), self.main_forms())
            }
            _ => self.tokens_waited_out(guarded, trial).await?,
        };
        let flawed = guarded.nothing().and_token(&tokens);
        let seen = self.try_token(&forms, &flawed, &guarded.nothing()).await?;
        let is_within_leeway = tokens
            .seconds_left()
            .is_some_and(|left| left >= -LEEWAY_SECONDS);
        if let Some(served) = seen.served.as_ref().filter(|_| is_within_leeway) {
            self.findings
                .push(served.served("with a token that has just expired", Level::Warning));
            return Ok(());
        }
        self.judge_treatments(guarded, "with an expired token", &seen, true)
    }

    async fn tokens_waited_out(
        &mut self,
        guarded: &Guarded<'_>,
        trial: &Trial<'_>,
    ) -> Result<(Tokens, Vec<Request>), Stop> {
        let is_short = |tokens: &Tokens| {
            tokens
                .expires_in
                .is_some_and(|life| life <= LONGEST_WAIT_SECONDS)
        };
        let too_long = || skip(format!("no token expires within {LONGEST_WAIT_SECONDS} s"));
        if !is_short(&trial.tokens_in_use) {
            return too_long();
        }
        let (tokens, forms) = self.tokens_that_work(guarded, trial).await?;
        if !is_short(&tokens) {
            return too_long();
        }
        let left = tokens.seconds_left().unwrap_or_default().max(0.0);
        self.session
            .idle(Duration::from_secs_f64(left + ROUNDING_SECONDS))
            .await?;
        Ok((tokens, forms))
    }

    /// An address ends up in logs, so the token is never the user's own.
    pub(super) async fn token_in_query(&mut self, guarded: &Guarded<'_>) -> Probed {
        let trial = guarded.trial()?;
        let (tokens, _) = self.tokens_that_work(guarded, trial).await?;
        let mut form = self.opening_form();
        if self.serves(&form, &guarded.nothing()).await? {
            return skip("a client is let in with no token at all");
        }
        let mut url = guarded.endpoint.url.clone();
        url.query_pairs_mut()
            .append_pair("access_token", &tokens.access_token);
        form.path = Some(url.into());
        let reply = self.send_form(guarded.nothing().put_on(&form)).await?;
        // The body of a response to another address is not read as a message.
        let head = reply.http.as_deref();
        let has_result = reply.result().is_some()
            || head.is_some_and(|head| head.other_body.contains("\"result\""));
        if has_result || head.is_some_and(|head| head.is_success() && head.is_event_stream()) {
            let sighting = Sighting::of(&form, reply);
            self.findings
                .push(sighting.served("with the token in its query", Level::Warning));
        }
        Ok(())
    }
}
