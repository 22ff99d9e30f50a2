//! Running the cases that are due on one revision.

use super::Run;
use super::plan::Entry;
use crate::case::{Body, CaseFile};
use crate::drive::{Context, Link, Variables};
use crate::judge::shape;
use crate::judge::shape::Rule;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::talk::session::{EXIT_PATIENCE, Failure};
use futures_util::future::join_all;
use std::time::{Duration, Instant};

/// The due cases of one file.
type Share<'a, 'b> = &'b [Entry<'a>];

impl<'a> Run<'a> {
    pub(super) async fn pass(&self, mut link: Link, due: &[Entry<'a>]) {
        self.note_server(&mut link).await;
        let (mut lists, mut watching, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for entry in due {
            let on_first_list = entry.case.about.builtin
                && matches!(entry.case.body, Body::Shape(_))
                && !entry.case.needs_server();
            let kind = if entry.case.watches() {
                &mut watching
            } else if on_first_list {
                &mut lists
            } else {
                &mut others
            };
            kind.push(*entry);
            // Its own steps give it something to see.
            if entry.case.watches()
                && entry
                    .case
                    .steps()
                    .chain(&entry.file.setup)
                    .chain(&entry.file.cleanup)
                    .next()
                    .is_some()
            {
                others.push(*entry);
            }
        }
        self.judge_first_list(&mut link, &lists).await;
        crate::drive::live_list::subscribe(&mut link, others.iter().map(|entry| entry.case)).await;
        others.sort_by_key(|entry| entry.file.order);
        let shares: Vec<Share<'a, '_>> = others
            .chunk_by(|one, next| std::ptr::eq(one.file, next.file))
            .collect();
        let is_users = |share: &Share<'_, '_>| !share[0].case.about.builtin;
        for stage in shares.chunk_by(|one, next| {
            one[0].file.order == next[0].file.order && is_users(one) == is_users(next)
        }) {
            self.in_parallel(
                &mut link,
                stage,
                if is_users(&stage[0]) {
                    self.settings.jobs
                } else {
                    1
                },
            )
            .await;
        }
        // A filter may leave only cases that judge results, which `--call` must still provide.
        if watching.iter().any(|entry| entry.case.judges_results()) {
            self.generated.make(&mut link, self.settings).await;
        }
        if link.is_open()
            && let Ok(session) = link.session().await
            && let Err(crash) = session.take_in_the_rest().await
        {
            self.record.add_late_crash(link.revision, &crash);
        }
        // These come last, so that the others keep their one process and two are never alive at once.
        for entry in others.iter().filter(|entry| entry.case.fresh) {
            link.close(EXIT_PATIENCE).await;
            self.stop_http_process(&link).await;
            self.file(&mut link, &[*entry]).await;
        }
        let mut unmet = Vec::new();
        for entry in &watching {
            unmet.push(
                self.context(&mut link, entry.file, Variables::new(self.settings))
                    .unmet(entry.case)
                    .await,
            );
        }
        // What the server writes on its way out is traffic too.
        link.close(EXIT_PATIENCE).await;
        for (entry, unmet) in watching.into_iter().zip(unmet) {
            let mut outcome = unmet.unwrap_or_else(|| self.watchers.outcome(entry, link.revision));
            outcome.findings.extend(
                self.interrupt
                    .has_come()
                    .then(|| Failure::interrupted().finding()),
            );
            self.record
                .add(entry, link.revision, outcome, Duration::ZERO);
        }
    }

    async fn stop_http_process(&self, link: &Link) {
        if let Some(server) = link.server() {
            server.stop().await;
        }
    }

    async fn note_server(&self, link: &mut Link) {
        let listing = if link.declares("tools") {
            link.listing().await.ok()
        } else {
            None
        };
        let mut server = self.record.server.borrow_mut();
        if let Some(stated) = link
            .latest()
            .map(|session| session.identity())
            .filter(|_| server.name.is_none())
        {
            (server.name, server.version) = (stated.name, stated.version);
        }
        server.protocols.push(link.revision);
        let mut first = self.record.listing.borrow_mut();
        *first = first.take().or(listing);
    }

    fn context<'b>(
        &'b self,
        link: &'b mut Link,
        file: &'b CaseFile,
        variables: Variables<'b>,
    ) -> Context<'b>
    where
        'a: 'b,
    {
        Context {
            settings: self.settings,
            link,
            file,
            variables,
            ascii: false,
        }
    }

    /// Built-in shapes judge the list as it was before any call, all in one walk.
    async fn judge_first_list(&self, link: &mut Link, entries: &[Entry<'a>]) {
        let (mut ready, mut rules, revision) = (Vec::new(), Vec::new(), link.revision);
        for &entry in entries {
            let mut context = self.context(link, entry.file, Variables::new(self.settings));
            let Body::Shape(shape) = &entry.case.body else {
                continue;
            };
            let outcome = match (
                context.unmet(entry.case).await,
                Rule::new(entry.case, shape, &|name| context.variables.get(name)),
            ) {
                (Some(outcome), _) => outcome,
                (_, Err(problem)) => Finding::unjudged(problem).into(),
                (_, Ok(rule)) => {
                    ready.push(entry);
                    rules.push(rule);
                    continue;
                }
            };
            self.record.add(entry, revision, outcome, Duration::ZERO);
        }
        let Some(listing) = link.first_listing.clone() else {
            return;
        };
        listing
            .iter()
            .for_each(|listing| shape::apply(&mut rules, listing, revision));
        for (entry, rule) in ready.into_iter().zip(rules) {
            let spent = rule.spent;
            let outcome = listing.as_ref().map_or_else(
                |failure| failure.as_consequence().into(),
                |listing| rule.outcome(listing),
            );
            self.record.add(entry, revision, outcome, spent);
        }
    }

    /// Files are dealt to the processes in turn, so that a run does not depend on timing.
    async fn in_parallel(&self, link: &mut Link, shares: &[Share<'a, '_>], jobs: usize) {
        let lanes = if link.server().is_some() {
            jobs.min(shares.len())
        } else {
            1
        };
        let mut extra: Vec<Link> = (1..lanes)
            .map(|_| Link::new(link.server(), link.revision))
            .collect();
        extra
            .iter_mut()
            .for_each(|extra| extra.first_listing.clone_from(&link.first_listing));
        let work = async |(lane, link): (usize, &mut Link)| {
            for share in shares.iter().skip(lane).step_by(lanes) {
                let shared: Vec<_> = share
                    .iter()
                    .copied()
                    .filter(|entry| !entry.case.fresh)
                    .collect();
                self.file(link, &shared).await;
            }
            if lane > 0 {
                link.close(EXIT_PATIENCE).await;
            }
        };
        join_all(
            std::iter::once(link)
                .chain(&mut extra)
                .enumerate()
                .map(work),
        )
        .await;
    }

    /// Cases of one file, between its set-up and clean-up. Set-up runs again for a restarted server.
    async fn file(&self, link: &mut Link, entries: &[Entry<'a>]) {
        let Some(file) = entries.first().map(|entry| entry.file) else {
            return;
        };
        let revision = link.revision;
        let mut context = self.context(link, file, Variables::new(self.settings));
        let (mut of_file, mut captured) = (context.variables.clone(), context.variables.clone());
        let (mut prepared, mut last) = (None::<(usize, Result<(), Vec<Finding>>)>, None);
        for &entry in entries {
            let started = Instant::now();
            self.settings
                .progress
                .show(|| format!("{} on {revision}", entry.case.id()));
            context.variables = of_file.clone();
            let mut outcome = if self.interrupt.has_come() {
                Some(Failure::interrupted().into())
            } else {
                context.unmet(entry.case).await
            };
            if outcome.is_none() && !file.setup.is_empty() {
                let lost = |(generation, result): &(usize, Result<(), _>)| {
                    result.is_ok()
                        && (*generation != context.link.generation || !context.link.is_open())
                };
                if prepared.as_ref().is_none_or(lost) {
                    let result = context.set_up(&file.setup).await;
                    prepared = Some((context.link.generation, result));
                    of_file = context.variables.clone();
                    captured.absorb(of_file.clone());
                }
                last = Some(entry);
                outcome = prepared
                    .as_ref()
                    .and_then(|(_, result)| result.clone().err())
                    .map(Outcome::from);
            }
            let outcome = match outcome {
                Some(outcome) => outcome,
                None => {
                    context.variables.renew_unique();
                    last = Some(entry);
                    crate::drive::run_case(&mut context, entry.case, &self.generated).await
                }
            };
            if !file.cleanup.is_empty() {
                captured.absorb(context.variables.clone());
            }
            self.record.add(entry, revision, outcome, started.elapsed());
            // A case that never waits would otherwise keep a signal from being seen.
            tokio::task::coop::consume_budget().await;
        }
        if let Some(last) = last {
            context.variables = captured;
            let findings = context.clean_up(&file.cleanup).await;
            if !findings.is_empty() {
                self.record
                    .add(last, revision, findings.into(), Duration::ZERO);
            }
        }
    }
}
