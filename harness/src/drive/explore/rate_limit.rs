//! A rate limit or a gateway that turns a generated call away. It says nothing about the call's arguments.

use super::explorer::Explorer;
use super::meaning::operation::Operation;
use super::world::draft::Draft;
use crate::talk::session::throttling::{self, Retries};
use crate::talk::session::{Failure, Reply, Request};

impl Explorer<'_> {
    /// After a status such as 502 the tool may have run, so the session has not tried again by itself.
    pub async fn request_past_gateway(
        &mut self,
        request: Request,
        draft: &Draft,
    ) -> Result<Option<Reply>, Failure> {
        let operation = &draft.recipe.operation;
        // A status that has lasted once is not waited for again.
        let may_wait = self.turned_away.is_none() && self.settings.max_calls.is_none();
        let mut retries =
            Retries::if_allowed(may_wait && operation.is_tool() && draft.has_no_effect());
        loop {
            let outcome = self
                .request_past_rate_limit(request.clone(), operation)
                .await;
            let may_pass = outcome
                .as_ref()
                .is_err_and(|failure| failure.was_tried_once);
            match retries.next_wait().filter(|_| may_pass) {
                Some(wait) => self.link.session().await?.idle(wait).await?,
                None => return outcome,
            }
        }
    }

    /// The reply once the limit has passed. None if it does not, and then the tool is left alone.
    async fn request_past_rate_limit(
        &mut self,
        request: Request,
        operation: &Operation,
    ) -> Result<Option<Reply>, Failure> {
        // A tool that has never worked may give these words to every call.
        if !self.tool(operation).acceptance.is_accepted {
            return self.link.request(request).await.map(Some);
        }
        let mut retries = Retries::ALL;
        loop {
            let reply = self.link.request(request.clone()).await?;
            if !throttling::is_beyond_doubt(&reply) {
                return Ok(Some(reply));
            }
            let Some(wait) = retries.next_wait() else {
                self.tool(operation).is_throttled = true;
                self.note_throttled_call();
                return Ok(None);
            };
            self.link.session().await?.idle(wait).await?;
        }
    }

    pub fn note_throttled_call(&self) {
        let form = "the generated calls that a rate limit refused";
        self.settings.samples.note_unproven(form);
    }
}
