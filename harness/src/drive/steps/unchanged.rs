//! `unchanged`: finding what passed at the upstream during a step, to hold the step against it.

use super::request::request_of;
use super::stopped::Stopped;
use crate::base::json::Json;
use crate::base::limits::MESSAGE_BYTES;
use crate::case::Step;
use crate::case::scenario::Carried;
use crate::drive::context::Context;
use crate::drive::scene::Scene;
use crate::judge::carried::{Carrier, questions_in};
use crate::model::finding::Finding;
use crate::talk::served::{ServedLog, ServedRequest};
use crate::talk::session::{Content, Reply};
use std::time::{Duration, Instant};

/// Over HTTP, progress may come on another stream than the reply, and after it.
const LATE_PROGRESS: Duration = Duration::from_secs(1);

pub(super) struct Exchange<'a> {
    pub scene: &'a Scene,
    pub subject: &'a str,
    /// The length of the upstream's log when the request was sent.
    pub start: usize,
    /// None if it is not of the kind that the step wants, which is a finding already.
    pub reply: Option<&'a Reply>,
}

pub(super) async fn judge(
    context: &mut Context<'_>,
    step: &Step,
    exchange: &Exchange<'_>,
) -> Result<Vec<Finding>, Stopped> {
    let parts = &step.scene.unchanged;
    let Content::Request { method, params } = request_of(step, &context.variables)?.content else {
        return Ok(Vec::new());
    };
    let scene = exchange.scene;
    if !parts.is_empty() && scene.upstream.log().is_full() {
        return Err(format!("what passed at the upstream is more than {MESSAGE_BYTES}").into());
    }
    let carrier = Carrier {
        program: scene.program,
        revision: scene.revision.min(context.link.revision),
        subject: exchange.subject,
    };
    let params = params.unwrap_or_default();
    let mut findings = Vec::new();
    for part in parts {
        findings.extend(match (part, exchange.reply) {
            (Carried::Request, _) => exchange.request(&carrier, &method, &params),
            (_, None) => continue,
            (Carried::Reply, Some(reply)) if method == "tools/list" => {
                exchange.tools(&carrier, reply)
            }
            (Carried::Reply, Some(reply)) => exchange.answer(&carrier, &method, &params, reply),
            (Carried::Questions, Some(_)) => exchange.questions(&carrier),
            (Carried::Progress, Some(_)) => exchange.progress(&carrier, context).await?,
        });
    }
    findings.dedup();
    Ok(findings)
}

impl Exchange<'_> {
    /// Any request but a call may be served from a cache, which an earlier one has filled.
    fn arrived<'a>(
        &self,
        log: &'a ServedLog,
        method: &str,
        params: &Json,
    ) -> Vec<ServedRequest<'a>> {
        let meanwhile = log.requests(method, self.start);
        if !meanwhile.is_empty() || method == "tools/call" {
            return meanwhile;
        }
        let mut earlier = log.requests(method, 0);
        earlier.retain(|one| {
            let asked = &one.request["params"];
            ["uri", "name", "arguments"]
                .iter()
                .all(|key| asked[*key] == params[*key])
        });
        earlier
    }

    fn request(&self, carrier: &Carrier<'_>, method: &str, params: &Json) -> Vec<Finding> {
        let log = self.scene.upstream.log();
        let arrived = self.arrived(&log, method, params);
        if arrived.is_empty() && self.reply.is_none() {
            return Vec::new();
        }
        carrier.request(method, params, &arrived)
    }

    fn answer(
        &self,
        carrier: &Carrier<'_>,
        method: &str,
        params: &Json,
        got: &Reply,
    ) -> Vec<Finding> {
        let log = self.scene.upstream.log();
        let arrived = self.arrived(&log, method, params);
        match arrived.iter().rev().find_map(|one| one.reply) {
            Some(given) => carrier.reply(given, got),
            None if arrived.is_empty() => carrier.request(method, params, &[]),
            None => vec![carrier.invented_reply()],
        }
    }

    /// An error is no list, and so no wrong one.
    fn tools(&self, carrier: &Carrier<'_>, got: &Reply) -> Vec<Finding> {
        let Some(result) = got.result() else {
            return Vec::new();
        };
        let given = self.scene.upstream.tools();
        let log = self.scene.upstream.log();
        let results = log.outputs(0).map(|reply| &reply["result"]);
        let pages: Vec<&Json> = results.filter(|one| one.get("tools").is_some()).collect();
        let earlier: Vec<&Json> = pages
            .iter()
            .flat_map(|page| page["tools"].items())
            .collect();
        let mut findings = carrier.tools(&given, result["tools"].items(), &earlier);
        if let Some(latest) = pages.last() {
            findings.extend(carrier.cache_hints(latest, result));
        }
        findings
    }

    fn questions(&self, carrier: &Carrier<'_>) -> Vec<Finding> {
        let log = self.scene.upstream.log();
        let given: Vec<Json> = log.outputs(self.start).flat_map(questions_in).collect();
        if given.is_empty() {
            let problem = "the upstream asked nothing, so `unchanged: questions` compares nothing";
            return vec![Finding::unjudged(problem)];
        }
        carrier.questions(&given, &self.scene.front.questions.borrow())
    }

    async fn progress(
        &self,
        carrier: &Carrier<'_>,
        context: &mut Context<'_>,
    ) -> Result<Vec<Finding>, Stopped> {
        let given = self.progress_given();
        let front = &self.scene.front;
        let started = Instant::now();
        while front.progress.borrow().len() < given.len() && started.elapsed() < LATE_PROGRESS {
            context
                .link
                .session()
                .await?
                .idle(LATE_PROGRESS / 50)
                .await?;
        }
        let token = front.progress_token.borrow();
        let got = front.progress.borrow();
        let mut findings = carrier.progress(&given, &got, token.as_ref());
        if got.len() > front.progress_in_time.get() {
            findings.push(carrier.late_progress(context.link.transport()));
        }
        Ok(findings)
    }

    fn progress_given(&self) -> Vec<Json> {
        let log = self.scene.upstream.log();
        log.outputs(self.start)
            .filter(|message| message["method"].as_str() == Some("notifications/progress"))
            .map(|message| message["params"].clone())
            .collect()
    }
}
