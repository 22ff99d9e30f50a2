//! What an authorization server does with codes, verifiers and refresh tokens.
//!
//! Each case first runs the flow without its flaw, so that a refusal is one of the flaw.

use super::metadata::Judged;
use crate::drive::probes::probe::skip;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::talk::oauth::{Answer, Obstacle, Tokens, Trial};

const WRONG_VERIFIER: &str = "mcp-conform-wrong-verifier-of-the-right-length";
const SECONDS_PER_HOUR: f64 = 3600.0;
/// The specification names no figure. Hosted providers default to between five minutes and a day.
const LONGEST_LIFE_HOURS: f64 = 24.0;

/// For a request for tokens that must be refused.
fn judge_refusal(what: &str, answer: &Answer, level: Level) -> Option<Finding> {
    if answer.json["access_token"].as_str().is_some() {
        return Some(Finding::new(level, format!("{what} got a token")).kind("granted"));
    }
    let is_client_error = (400..500).contains(&answer.status);
    let message = format!(
        "{what} was refused, but with {} and not 400",
        answer.describe()
    );
    (!is_client_error).then(|| Finding::warning(message).kind("status"))
}

/// Keeps all that were granted, and one wrong status.
fn without_repeats(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.dedup_by(|later, first| {
        later.kind == first.kind && later.kind.as_deref() == Some("status")
    });
    findings
}

pub(super) async fn pkce(trial: &Trial<'_>) -> Judged {
    let (client, _) = trial.working_client().await?;
    let provider = &trial.provider;
    let new_request = || provider.code_request(&client, &provider.scopes, &provider.resource);
    let mut findings = Vec::new();
    for flaw in [Verifier::Wrong, Verifier::Missing, Verifier::Challenge] {
        let request = new_request()?;
        let challenge = request.parameter("code_challenge");
        let (what, verifier) = match flaw {
            Verifier::Wrong => ("A code with a wrong `code_verifier`", Some(WRONG_VERIFIER)),
            Verifier::Missing => ("A code with no `code_verifier`", None),
            Verifier::Challenge => (
                "A code with its `code_challenge` for a verifier",
                challenge.as_deref(),
            ),
        };
        let code = provider.code(&request).await?;
        let answer = provider.redeem(&client, &request, &code, verifier).await?;
        findings.extend(judge_refusal(what, &answer, Level::Error));
        if answer.is_success() {
            return Ok(without_repeats(findings));
        }
    }
    let request = new_request()?
        .with("code_challenge", None)
        .with("code_challenge_method", None);
    let code = match provider.code(&request).await {
        Ok(code) => code,
        // The user's command is at a loss on an error page, so its failure counts as a refusal.
        Err(obstacle @ Obstacle::Unreachable(_)) if !trial.has_command() => {
            return Err(obstacle.into());
        }
        Err(_) => return Ok(without_repeats(findings)),
    };
    let answer = provider.redeem(&client, &request, &code, None).await?;
    // OAuth 2.1 makes an exception for some clients that have a secret.
    let level = if client.is_public() {
        Level::Error
    } else {
        Level::Warning
    };
    findings.extend(judge_refusal("A client that left PKCE out", &answer, level));
    Ok(without_repeats(findings))
}

enum Verifier {
    Wrong,
    Missing,
    /// It passes where `S256` is compared as if it were `plain`.
    Challenge,
}

pub(super) async fn code_reuse(trial: &Trial<'_>) -> Judged {
    let (client, _) = trial.working_client().await?;
    let provider = &trial.provider;
    let request = provider.code_request(&client, &provider.scopes, &provider.resource)?;
    let code = provider.code(&request).await?;
    let redeem = || provider.redeem(&client, &request, &code, Some(&request.verifier));
    Tokens::in_answer(&redeem().await?)?;
    let again = redeem().await?;
    Ok(Vec::from_iter(judge_refusal(
        "A code that was used a second time",
        &again,
        Level::Error,
    )))
}

/// Many servers take the last refresh token once more, in case its answer was lost. So it is the
/// one before the last that is tried.
pub(super) async fn refresh_rotation(trial: &Trial<'_>, revision: Revision) -> Judged {
    let (client, tokens) = trial.working_client().await?;
    if !client.is_public() {
        return skip("the client has a secret, and only a public client's tokens must rotate");
    }
    let Some(first) = tokens.refresh_token else {
        return skip("the authorization server gives no refresh token");
    };
    let level = if revision >= Revision::V2025_06_18 {
        Level::Error
    } else {
        Level::Warning
    };
    let mut latest = first.clone();
    for _ in 0..2 {
        let answer = trial.provider.refresh(&client, &latest).await?;
        let unusable = |_| {
            Obstacle::Refused(format!(
                "a refresh token that was just issued got {}",
                answer.describe()
            ))
        };
        match Tokens::in_answer(&answer).map_err(unusable)?.refresh_token {
            Some(next) if next != latest => latest = next,
            Some(_) => {
                return Ok(vec![
                    Finding::new(level, "A public client got the same refresh token back")
                        .kind("same"),
                ]);
            }
            None => break,
        }
    }
    let what = match latest == first {
        true => "A refresh token that was used before, and got no successor,",
        false => "A refresh token that was replaced two renewals ago",
    };
    let answer = trial.provider.refresh(&client, &first).await?;
    Ok(Vec::from_iter(judge_refusal(what, &answer, level)))
}

pub(super) fn token_lifetime(trial: &Trial<'_>) -> Judged {
    let Some(seconds) = trial.tokens_in_use.expires_in else {
        return skip("the authorization server does not say when a token expires");
    };
    let hours = (seconds / SECONDS_PER_HOUR).round();
    if hours <= LONGEST_LIFE_HOURS {
        return Ok(Vec::new());
    }
    Ok(vec![Finding::warning(format!(
        "An access token lasts for {hours} hours"
    ))])
}
