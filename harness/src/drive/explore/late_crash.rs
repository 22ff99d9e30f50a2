//! A crash that a test meets may be the late effect of an earlier call. So the call's arguments are
//! blamed only if it also ends a new process, where it is the first.

use super::explorer::Explorer;
use super::meter::Use;
use super::world::draft::Draft;
use crate::base::text;
use crate::case::check::GeneratedCheck;
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::reply::{Loss, TripReply};
use crate::model::finding::Finding;
use crate::talk::session::Request;

impl Explorer<'_> {
    /// The request, if it could be sent again after a crash. One that names or makes a thing would
    /// fare differently the second time, and a tool that has crashed twice on one call is not asked again.
    pub fn spare_for_a_crash(
        &mut self,
        request: &Request,
        draft: &Draft,
        purpose: Use,
    ) -> Option<Request> {
        let operation = &draft.recipe.operation;
        let role = operation.role();
        let is_repeatable = draft.needs.is_empty() && !role.makes() && !role.spoils();
        let is_in_doubt = purpose == Use::Test && !self.tool(operation).has_repeated_a_crash;
        (is_repeatable && is_in_doubt).then(|| request.clone())
    }

    /// What the call is to be judged by: the `first` reply, or that of a new process which survives it.
    pub async fn past_a_late_crash(
        &mut self,
        first: TripReply,
        request: Request,
        draft: &Draft,
    ) -> TripReply {
        let operation = &draft.recipe.operation;
        let TripReply::Lost(Diagnosis::Crash, loss) = &first else {
            return first;
        };
        if !self.may_call(operation, Use::Support) {
            return first;
        }
        let second = self.request(request, draft).await;
        self.tool(operation).meter.calls += 1;
        if matches!(second, TripReply::Lost(..) | TripReply::Stopped) {
            self.tool(operation).has_repeated_a_crash = true;
            return first;
        }
        self.note(
            operation,
            GeneratedCheck::PayloadSurvived,
            unrepeated(draft, loss),
        );
        self.tool(operation).plain_losses.push(Diagnosis::Crash);
        second
    }
}

fn unrepeated(draft: &Draft, loss: &Loss) -> Finding {
    let message = format!(
        "the server was lost during a call of {}, and survived the same call afterwards",
        draft.recipe.operation.name()
    );
    let finding = Finding::error(message)
        .kind(Diagnosis::Crash.name())
        .detail("sent", text::brief(&draft.arguments))
        .fix("look at what earlier calls leave behind, such as a timer or a task whose failure nothing catches");
    loss.shown_in(finding)
}
