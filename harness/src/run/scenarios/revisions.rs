//! Finding the revisions that a program speaks, by a plain list and call on each.

use super::finished::{Finished, Spoken, has_hung};
use super::player::ScenarioRun;
use crate::drive::Protocols;
use crate::model::finding::Finding;
use crate::model::program::Program;
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Failure};
use futures_util::{StreamExt as _, stream};

impl<'a> ScenarioRun<'a> {
    /// Newest first. The older ones are not tried on a program that does not work at all.
    pub(super) async fn try_revisions(&self) -> Vec<Finished<'a>> {
        let wanted = match &self.stage.settings.protocols {
            Protocols::Exactly(wanted) => &wanted[..],
            Protocols::Newest | Protocols::All => &Revision::ALL[..],
        };
        let (newest, older) = wanted.split_at(wanted.len().min(2));
        let mut firsts = self.try_each(newest).await;
        if firsts.iter().any(may_speak_others) {
            firsts.extend(self.try_each(older).await);
        }
        firsts
    }

    async fn try_each(&self, revisions: &[Revision]) -> Vec<Finished<'a>> {
        let cases = revisions
            .iter()
            .flat_map(|revision| self.first.cases.first().zip(Some(*revision)));
        let takes =
            stream::iter(cases).map(|(case, revision)| self.play(self.first, case, revision, None));
        takes.buffered(self.stage.settings.jobs).collect().await
    }

    pub(super) fn why_nothing_is_tested(&self, firsts: &[Finished<'_>]) -> Option<Finding> {
        let rubbish = firsts.iter().find(|first| first.played.has_printed_rubbish);
        if rubbish.is_none() && firsts.iter().any(|first| first.spoken().is_some()) {
            return None;
        }
        // Most programs speak the newest revision with a handshake, so its failure says most.
        let usual = firsts.iter().find(|first| !first.revision.is_modern());
        let telling = rubbish.or(usual).or(firsts.first())?;
        let noun = self.stage.program.noun();
        let mut finding = telling.failure();
        if rubbish.is_none() {
            let what = if telling.played.has_connected {
                "did not get past `initialize` or `server/discover` on any revision that was tried"
            } else {
                "never connected to the upstream"
            };
            finding.message = format!("{noun} {what}: {}", finding.message);
        }
        Some(finding)
    }

    pub(super) fn note_first(&self, first: Finished<'a>) -> Option<Spoken> {
        let revision = first.revision;
        let Some(spoken) = first.spoken() else {
            self.note_unspoken(&first);
            return None;
        };
        self.results.note_revision(revision);
        let mut of_connection = Vec::from_iter(first.played.bad_exit.clone());
        if self.stage.program == Program::Client {
            self.results.note_server(&first.played.identity);
            if first.played.has_exited == Some(false) {
                of_connection.push(Finding::warning(
                    "the driver does not exit when its stdin closes",
                ));
            }
        }
        let mut planned = self.plan.planned_cases().into_iter();
        let own = planned.find(|planned| self.is_first(planned.case));
        if own.is_none() && spoken.is_lost {
            of_connection.push(first.failure());
        }
        self.results.note_closing(revision, of_connection);
        self.record(own, first);
        Some(spoken)
    }

    fn note_unspoken(&self, first: &Finished<'_>) {
        let noun = self.stage.program.noun();
        let problem = if first.played.has_agreed {
            "asked for it, and then did not use it"
        } else if matches!(self.stage.settings.protocols, Protocols::Exactly(_)) {
            "does not speak it"
        } else {
            let reason = format!("{noun} does not use an upstream that speaks only this");
            return self.results.add_untested(first.revision, reason);
        };
        let reason = format!("{noun} {problem}: {}", first.failure().message);
        let failure = Failure::new(Cause::Refused, reason);
        self.results.add_unreachable(first.revision, &failure);
    }
}

fn may_speak_others(first: &Finished<'_>) -> bool {
    let played = &first.played;
    !first.revision.is_modern()
        && played.has_connected
        && !played.has_printed_rubbish
        && !has_hung(played)
}
