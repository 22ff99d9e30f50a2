//! A rate limit that turns a generated call away. It says nothing about the call's arguments.

use super::explorer::Explorer;
use super::meaning::operation::Operation;
use crate::talk::session::throttling::{self, Retries};
use crate::talk::session::{Failure, Reply, Request};

impl Explorer<'_> {
    /// The reply once the limit has passed. None if it does not, and then the tool is left alone.
    pub async fn request_past_rate_limit(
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
