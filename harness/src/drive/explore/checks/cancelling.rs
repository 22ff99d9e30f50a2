//! A call that is cancelled while it runs leaves the server alive, and the tool usable.

use crate::base::json::{Json, json};
use crate::base::order::Order as _;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::{Call, Verdict};
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meter::Use;
use crate::drive::explore::world::draft::Aim;
use crate::drive::explore::world::recipe::Recipe;
use crate::drive::explore::world::sequence::{Due, Sequence};
use crate::drive::roundtrip::channel;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::reply::{Loss, TripReply};
use crate::model::finding::Finding;
use crate::talk::session::Request;
use std::cmp::Reverse;
use std::time::Duration;

const MOST_TOOLS: usize = 5;
/// A call is cancelled after this part of its usual time, or sooner.
const PART_OF_USUAL_TIME: u32 = 3;
const LONGEST_DELAY: Duration = Duration::from_millis(200);
/// The next call may have to wait for the cancelled one, and both must fit well into a timeout.
const CALLS_IN_A_TIMEOUT: u32 = 4;
/// A cancelled call does not tell the id of what it made, so a maker is tried only if it is slow.
const SLOW: Duration = Duration::from_millis(250);

/// A call that was cancelled, and when.
struct Cancelled {
    call: Call,
    delay: Duration,
}

impl Explorer<'_> {
    /// The slowest tools come first, since their calls are the ones that users cancel.
    pub async fn check_cancelling(&mut self, recipes: &[Recipe]) {
        let longest = self.settings.timeout / CALLS_IN_A_TIMEOUT;
        let mut timed = Vec::new();
        for recipe in recipes {
            let role = recipe.operation.role();
            let tool = self.tool(&recipe.operation);
            let usual = tool.meter.usual_time();
            let is_suitable = !role.spoils() && (!role.makes() || usual >= SLOW);
            if is_suitable && usual <= longest && tool.plain_losses.is_empty() {
                timed.push((usual, recipe));
            }
        }
        timed.order_by(|(usual, _)| Reverse(*usual));
        for (usual, recipe) in timed.into_iter().take(MOST_TOOLS) {
            for delay in delays(usual) {
                let mut found = self.try_cancelling(recipe, delay).await;
                // A server may end a session at any time, so once proves nothing.
                if found.is_some() && self.link.has_expired() {
                    found = self.try_cancelling(recipe, delay).await;
                }
                if let Some(finding) = found {
                    // All tools share the code that takes a cancellation.
                    return self.note(&recipe.operation, GeneratedCheck::CancelledCall, finding);
                }
            }
        }
    }

    async fn try_cancelling(&mut self, recipe: &Recipe, delay: Duration) -> Option<Finding> {
        let aim = Aim::at(&self.own_target(recipe).await);
        let cancelled = self.cancel_in_flight(recipe, &aim, delay).await?;
        if let Verdict::Lost(diagnosis, loss) = &cancelled.call.verdict {
            return Some(self.loss_after(&cancelled, None, *diagnosis, loss));
        }
        if let Some((diagnosis, loss)) = self.loss_of_server().await {
            return Some(self.loss_after(&cancelled, None, diagnosis, &loss));
        }
        // This shows a lock that was never released, and lasts until the cancelled work would end.
        let draft = self.draft(recipe, &aim).await?;
        let next = self.send(draft, Use::Support).await?;
        let loss = match &next.verdict {
            Verdict::Lost(diagnosis, loss) => Some((*diagnosis, loss.clone())),
            _ => self.loss_of_server().await,
        };
        if let Some((diagnosis, loss)) = loss {
            return Some(self.loss_after(&cancelled, Some(&next), diagnosis, &loss));
        }
        self.look_up_id(&cancelled.call).await;
        self.look_up_id(&next).await;
        let judged = &mut self.tool(&recipe.operation).judged;
        judged.insert(GeneratedCheck::CancelledCall);
        None
    }

    /// None if the reply came first.
    async fn cancel_in_flight(
        &mut self,
        recipe: &Recipe,
        aim: &Aim,
        delay: Duration,
    ) -> Option<Cancelled> {
        let draft = self.draft(recipe, aim).await?;
        let request = Request {
            cancel_after: Some(delay),
            ..self.admitted(&draft)?
        };
        let outcome = self.link.request(request).await;
        let was_answered = outcome.as_ref().is_ok_and(|reply| !reply.was_cancelled);
        let call = self.learned_from(draft, outcome)?;
        (!was_answered).then_some(Cancelled { call, delay })
    }

    async fn loss_of_server(&mut self) -> Option<(Diagnosis, Loss)> {
        let failure = self.link.check_alive().await.err()?;
        let TripReply::Lost(diagnosis, loss) = channel::reply_of_failure(&failure, self.link)
        else {
            return None;
        };
        // A network may lose one ping.
        if diagnosis == Diagnosis::Dropped {
            return None;
        }
        self.knowledge.note_restart();
        Some((diagnosis, loss))
    }

    fn loss_after(
        &self,
        cancelled: &Cancelled,
        next: Option<&Call>,
        diagnosis: Diagnosis,
        loss: &Loss,
    ) -> Finding {
        let call = &cancelled.call;
        let tool = call.draft.recipe.operation.name();
        let message = match diagnosis {
            Diagnosis::Crash => format!("cancelling a call of {tool} ends the server"),
            _ => format!(
                "after a call of {tool} is cancelled, the next request {}",
                diagnosis.what()
            ),
        };
        let seconds = (cancelled.delay.as_millis().max(1) as f64) / 1000.0;
        let finding = Finding::error(message)
            .kind(diagnosis.name())
            .detail("cancelled after", format!("{seconds} s"));
        let finding = loss.shown_in(finding);
        let mut sequence = Sequence::of([call].into_iter().chain(next).map(|call| &call.step));
        if let Some(next) = next {
            sequence = sequence.expecting(&next.step, Due::AnyReply);
        }
        let mut steps: Vec<Json> = sequence.as_case(&self.settings.tmp)["steps"]
            .items()
            .to_vec();
        if let Some(step) = sequence
            .position_of(&call.step)
            .and_then(|at| steps.get_mut(at))
        {
            step.remove("fails");
            step.set("cancel_after", seconds);
        }
        sequence
            .shown_in(finding, &[])
            .reproduction(json!({"steps": steps}))
    }
}

/// A quick call may end before its cancellation arrives, so one is also sent right behind it.
fn delays(usual: Duration) -> Vec<Duration> {
    let midway = LONGEST_DELAY.min(usual / PART_OF_USUAL_TIME);
    if usual < SLOW {
        vec![midway, Duration::ZERO]
    } else {
        vec![midway]
    }
}
