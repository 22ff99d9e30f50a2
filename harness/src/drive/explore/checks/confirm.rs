//! A finding that rests on a guess about meaning is made only if it shows twice, on new things.

use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::operation::Operation;
use crate::drive::explore::world::sequence::{Due, Sequence};
use crate::drive::explore::world::thing::ThingId;
use crate::model::finding::Finding;
use futures_util::future::LocalBoxFuture;

/// What one try showed. A try that shows nothing either way gives `None`.
pub enum Trial {
    Sound,
    Suspect(Box<Finding>),
}

/// A try of any type. With it the binary holds one copy of [`Explorer::confirm`], and not one for each check.
trait Attempt<'a> {
    fn run<'t>(&'t self, explorer: &'t mut Explorer<'a>) -> LocalBoxFuture<'t, Option<Trial>>;
}

impl<'a, F: AsyncFn(&mut Explorer<'a>) -> Option<Trial>> Attempt<'a> for F {
    fn run<'t>(&'t self, explorer: &'t mut Explorer<'a>) -> LocalBoxFuture<'t, Option<Trial>> {
        Box::pin(self(explorer))
    }
}

impl<'a> Explorer<'a> {
    pub(super) fn suspect(&self, finding: Finding, sequence: &Sequence) -> Option<Trial> {
        Some(Trial::Suspect(Box::new(self.proving(finding, sequence))))
    }

    /// For calls on a thing, of which the last shows the fault.
    pub(super) fn suspect_after(
        &self,
        finding: Finding,
        thing: ThingId,
        calls: &[&Call],
        due: Due,
    ) -> Option<Trial> {
        let made = &self.knowledge.things[thing].step;
        let sequence = Sequence::of(calls.iter().map(|call| &call.step).chain([made]));
        self.suspect(finding, &sequence.expecting(&calls.last()?.step, due))
    }

    /// Runs a try, and again if it is suspect. Gives whether there is a finding.
    pub(super) async fn confirm(
        &mut self,
        operation: &Operation,
        check: GeneratedCheck,
        trial: impl AsyncFn(&mut Self) -> Option<Trial>,
    ) -> bool {
        self.confirm_any(operation, check, &trial).await
    }

    async fn confirm_any(
        &mut self,
        operation: &Operation,
        check: GeneratedCheck,
        trial: &dyn Attempt<'a>,
    ) -> bool {
        if !self.focus.includes(check) {
            return false;
        }
        let first = match self.try_once(trial).await {
            Some(Trial::Suspect(first)) => first,
            Some(Trial::Sound) => {
                self.tool(operation).judged.insert(check);
                return false;
            }
            None => return false,
        };
        match self.try_once(trial).await {
            Some(Trial::Suspect(second)) if second.kind == first.kind => {
                self.tool(operation).judged.insert(check);
                self.note(operation, check, *second);
                true
            }
            _ => false,
        }
    }

    async fn try_once(&mut self, trial: &dyn Attempt<'a>) -> Option<Trial> {
        let mark = self.knowledge.things.len();
        let generation = self.link.generation;
        let seen = trial.run(self).await;
        // A server that was started again has forgotten things for a reason of its own.
        let is_undisturbed = self.link.generation == generation && self.link.is_open();
        self.discard_since(mark).await;
        seen.filter(|_| is_undisturbed)
    }
}
