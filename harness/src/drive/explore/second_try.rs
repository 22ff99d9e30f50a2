//! A crash may be the late effect of an earlier call, and a network may drop a response. So a call's
//! arguments are blamed for either only if it happens again.

use super::explorer::Explorer;
use super::meter::Use;
use super::world::draft::Draft;
use crate::base::text;
use crate::case::check::GeneratedCheck;
use crate::drive::roundtrip::channel::drop_if_alive;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::reply::{Loss, TripReply};
use crate::model::finding::Finding;
use crate::talk::session::Request;
use crate::talk::wire::NOT_SENT_AGAIN;

const NOT_CONFIRMED: &str =
    "; the call was not tried on a new process, so an earlier one may be the cause";

impl Explorer<'_> {
    /// The request, if it could be sent again. A tool that has lost one call twice is not asked again.
    pub fn spare(&mut self, request: &Request, draft: &Draft, purpose: Use) -> Option<Request> {
        let operation = &draft.recipe.operation;
        let is_in_doubt = purpose != Use::Cleanup && !self.tool(operation).has_repeated_a_loss;
        (draft.is_repeatable() && is_in_doubt).then(|| request.clone())
    }

    /// What the call is to be judged by: the `first` reply, or that of a second try which gets one.
    pub async fn confirmed(
        &mut self,
        first: TripReply,
        spare: Option<Request>,
        draft: &Draft,
        purpose: Use,
    ) -> TripReply {
        // A call whose response was dropped may have run.
        let may_repeat_a_drop = spare.is_some() && draft.has_no_effect();
        let first = if may_repeat_a_drop {
            first
        } else {
            self.without_first_drop(first, draft)
        };
        let TripReply::Lost(diagnosis, mut loss) = first else {
            return first;
        };
        let diagnosis = drop_if_alive(diagnosis, &loss, self.link).await;
        let is_in_doubt = match diagnosis {
            Diagnosis::Dropped => may_repeat_a_drop,
            Diagnosis::Crash => purpose == Use::Test,
            _ => false,
        };
        if !is_in_doubt {
            return TripReply::Lost(diagnosis, loss);
        }
        let operation = &draft.recipe.operation;
        if let Some(request) = spare.filter(|_| self.may_call(operation, Use::Support)) {
            return self.second_try(request, draft, diagnosis, loss).await;
        }
        if diagnosis == Diagnosis::Crash && self.steps_made > 0 {
            loss.words += NOT_CONFIRMED;
        }
        TripReply::Lost(diagnosis, loss)
    }

    /// The first `loss` stands if this try gets no reply either. Otherwise it is reported apart from the call.
    async fn second_try(
        &mut self,
        request: Request,
        draft: &Draft,
        diagnosis: Diagnosis,
        mut loss: Loss,
    ) -> TripReply {
        let operation = &draft.recipe.operation;
        loss.words = loss.words.replace(NOT_SENT_AGAIN, "");
        let second = self.request(request, draft).await;
        self.tool(operation).meter.calls += 1;
        if matches!(second, TripReply::Lost(..) | TripReply::Stopped) {
            self.tool(operation).has_repeated_a_loss = true;
            return TripReply::Lost(diagnosis, loss);
        }
        let finding = if diagnosis == Diagnosis::Crash {
            self.tool(operation).plain_losses.push(Diagnosis::Crash);
            unrepeated_crash(draft)
        } else {
            single_drop(draft)
        };
        self.note(
            operation,
            GeneratedCheck::PayloadSurvived,
            loss.shown_in(finding),
        );
        second
    }

    /// For a call that is not sent again. A tool's first response that ends early only warns.
    pub fn without_first_drop(&mut self, reply: TripReply, draft: &Draft) -> TripReply {
        let operation = &draft.recipe.operation;
        let TripReply::Lost(Diagnosis::Dropped, loss) = &reply else {
            return reply;
        };
        let tool = self.tool(operation);
        if std::mem::replace(&mut tool.has_dropped_a_call, true) || tool.has_repeated_a_loss {
            return reply;
        }
        let finding = loss.shown_in(single_drop(draft));
        self.note(operation, GeneratedCheck::PayloadSurvived, finding);
        TripReply::Refused(loss.words.clone())
    }
}

fn unrepeated_crash(draft: &Draft) -> Finding {
    let message = format!(
        "the server was lost during a call of {}, and survived the same call afterwards",
        draft.recipe.operation.name()
    );
    Finding::error(message)
        .kind(Diagnosis::Crash.name())
        .detail("sent", text::brief(&draft.arguments))
        .fix("look at what earlier calls leave behind, such as a timer or a task whose failure nothing catches")
}

fn single_drop(draft: &Draft) -> Finding {
    let message = format!(
        "the HTTP response to a call of {} ended with no answer",
        draft.recipe.operation.name()
    );
    Finding::warning(message)
        .kind(Diagnosis::Dropped.name())
        .detail("sent", text::brief(&draft.arguments))
        .fix("the network may be the cause; if not, catch the failure and answer with `isError`")
}
