//! Requests with a token that has too little scope.

use super::gate::{Credentials, Sighting};
use super::protection::{Guarded, challenge_of};
use crate::base::order::Order as _;
use crate::base::text;
use crate::drive::probes::forms::initialized;
use crate::drive::probes::http_status::{FORBIDDEN, UNAUTHORIZED};
use crate::drive::probes::probe::{Probe, Probed, Stop, skip};
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::talk::oauth::{Challenge, Obstacle, Scopes, Tokens, Trial};
use crate::talk::wire::SESSION_HEADER;

const MOST_SINGLE_SCOPES: usize = 3;
const FLAW: &str = "with too little scope";

/// The first request of a client that was not let through.
struct Denial {
    /// How many requests came before it.
    position: usize,
    sighting: Sighting,
    challenge: Challenge,
}

/// The sets to ask for, each less than all that the server names.
fn narrow_scopes(trial: &Trial<'_>) -> Vec<Scopes> {
    let all = &trial.provider.known_scopes;
    let singles = all.names().take(MOST_SINGLE_SCOPES).map(Scopes::parse);
    let mut sets: Vec<Scopes> = Vec::new();
    for set in [trial.provider.scopes.clone()]
        .into_iter()
        .chain(singles)
        .chain([Scopes::default()])
    {
        if !set.covers(all) && !sets.contains(&set) {
            sets.push(set);
        }
    }
    sets
}

/// None if the authorization server does not grant that.
async fn tokens_for(trial: &Trial<'_>, scopes: &Scopes) -> Result<Option<Tokens>, Stop> {
    match trial.tokens(scopes, &trial.provider.resource).await {
        Ok(tokens) => Ok(Some(tokens)),
        Err(Obstacle::Refused(_)) => Ok(None),
        Err(obstacle) => Err(obstacle.into()),
    }
}

impl Probe<'_> {
    pub(super) async fn insufficient_scope(&mut self, guarded: &Guarded<'_>) -> Probed {
        let trial = guarded.trial()?;
        for demands in &trial.scope_demands {
            self.judge_demands(demands);
        }
        let tried = self.try_narrow_tokens(guarded, trial).await;
        self.findings
            .order_with(|left, right| left.message.cmp(&right.message));
        self.findings
            .dedup_by(|later, first| later.kind == first.kind);
        match tried {
            // Having been asked for more scope during the run is evidence enough.
            Err(Stop::Skip(_)) if !trial.scope_demands.is_empty() => self.control().await.map(drop),
            other => other,
        }
    }

    async fn try_narrow_tokens(&mut self, guarded: &Guarded<'_>, trial: &Trial<'_>) -> Probed {
        let all = &trial.provider.known_scopes;
        if all.is_empty() {
            return skip("the server names no scope");
        }
        let plain = trial.plain_tokens().await?;
        let widest = match trial.provider.scopes.covers(all) {
            true => plain,
            false => tokens_for(trial, all).await?.unwrap_or(plain),
        };
        // What even this token is denied says nothing about scope, unless the denial says so.
        let limit = self
            .first_denied(&guarded.nothing().and_token(&widest))
            .await?;
        let mut is_told = false;
        let mut reason = "no token could be had that has too little scope for some request";
        if let Some(denial) = limit
            .as_ref()
            .filter(|denial| denial.challenge.wants_more_scope())
        {
            is_told = true;
            self.judge_denial(guarded, trial, denial, all).await?;
        }
        for scopes in narrow_scopes(trial) {
            let Some(tokens) = tokens_for(trial, &scopes).await? else {
                continue;
            };
            match self
                .first_denied(&guarded.nothing().and_token(&tokens))
                .await?
            {
                Some(denial)
                    if denial.challenge.wants_more_scope()
                        || limit
                            .as_ref()
                            .is_none_or(|limit| denial.position < limit.position) =>
                {
                    is_told = true;
                    self.judge_denial(guarded, trial, &denial, &scopes).await?;
                }
                None => {
                    reason = "each token with less scope was served, and may have had enough";
                    self.doubt_unused_scope(guarded, all, &tokens.granted(&scopes));
                }
                Some(_) => {}
            }
        }
        if is_told {
            return Ok(());
        }
        skip(reason)
    }

    /// Goes through the requests of a client with these credentials, in a session of its own.
    async fn first_denied(&mut self, credentials: &Credentials) -> Result<Option<Denial>, Stop> {
        let mut forms = vec![self.opening_form()];
        forms.extend(
            self.declared_lists()
                .into_iter()
                .map(|list| list.first_page()),
        );
        forms.extend(self.refused_requests());
        let mut credentials = credentials.clone();
        let mut denial = None;
        for (position, form) in forms.iter().enumerate() {
            let reply = self.send_form(credentials.put_on(form)).await?;
            let status = reply.status().unwrap_or_default();
            if matches!(status, UNAUTHORIZED | FORBIDDEN | 500)
                || (position == 0 && reply.error().is_some())
            {
                denial = Some(Denial {
                    position,
                    challenge: challenge_of(&reply),
                    sighting: Sighting::of(form, reply),
                });
                break;
            }
            if position == 0
                && let Some(id) = reply
                    .http
                    .as_ref()
                    .and_then(|head| head.header(SESSION_HEADER))
            {
                credentials = credentials.and(SESSION_HEADER, id);
                self.send_form(credentials.put_on(&initialized())).await?;
            }
        }
        self.delete_spare_sessions().await?;
        Ok(denial)
    }

    async fn judge_denial(
        &mut self,
        guarded: &Guarded<'_>,
        trial: &Trial<'_>,
        denial: &Denial,
        asked: &Scopes,
    ) -> Probed {
        if denial.sighting.status() != FORBIDDEN {
            // Some authorization servers choose the audience by the scopes. With none, the token
            // may be for another resource, and 401 is then right.
            let is_certain = !asked.is_empty()
                || denial.challenge.wants_more_scope()
                || denial.sighting.status() != UNAUTHORIZED;
            let level = if is_certain {
                Level::Error
            } else {
                Level::Warning
            };
            self.findings
                .push(denial.sighting.miscoded(FLAW, "403", level));
            return Ok(());
        }
        let mut demands = vec![denial.challenge.clone()];
        let more = denial.challenge.scopes();
        if self.is_modern()
            && !asked.covers(&more)
            && let Some(wider) = tokens_for(trial, &asked.union(&more)).await?
            && wider.granted(&more).covers(&more)
            && let Some(next) = self
                .first_denied(&guarded.nothing().and_token(&wider))
                .await?
            && next.position == denial.position
        {
            demands.push(next.challenge);
        }
        self.judge_demands(&demands);
        Ok(())
    }

    /// `demands` are the challenges that one request got, one after the other.
    fn judge_demands(&mut self, demands: &[Challenge]) {
        let Some(first) = demands.first() else {
            return;
        };
        let mut lacking = Vec::new();
        if !first.wants_more_scope() {
            lacking.push("`error=\"insufficient_scope\"`");
        }
        if first.scopes().is_empty() {
            lacking.push("`scope`");
        }
        if first.get("resource_metadata").is_none() {
            lacking.push("`resource_metadata`");
        }
        if !lacking.is_empty() && self.session.revision() >= Revision::V2025_11_25 {
            let lacking = text::list(lacking, 3);
            let finding =
                Finding::warning(format!("The challenge to a request {FLAW} lacks {lacking}"));
            self.findings.push(finding.kind("challenge"));
        }
        if let Some(second) = demands.get(1)
            && !first.scopes().covers(&second.scopes())
            && self.is_modern()
        {
            let message = format!(
                "One request was asked for the scope `{}`, and only then for `{}`",
                first.scopes(),
                second.scopes()
            );
            self.findings
                .push(Finding::warning(message).kind("one-by-one"));
        }
    }

    /// For a token that was let through everywhere. It only warns, since the scope may be needed by
    /// a listed tool alone. Any other scope of `all` may imply the one that is asked for.
    fn doubt_unused_scope(&mut self, guarded: &Guarded<'_>, all: &Scopes, granted: &Scopes) {
        let Some(challenge) = &guarded.advertised.challenge else {
            return;
        };
        let required = challenge.scopes();
        if !required.is_empty() && !granted.overlaps(all) {
            let message = format!(
                "The 401 asks for the scope `{required}`, but a token without it was served"
            );
            self.findings.push(Finding::warning(message).kind("served"));
        }
    }
}
