//! Requests that are served, each sent again in a way that any client may choose.

use super::forms::{ListKind, TOOLS};
use super::probe::{Form, Probe, Stop};
use crate::model::finding::Level;
use crate::talk::session::{Cause, Failure, Request};

/// Each further fetch of a longer list would slow the run down.
const MOST_TOOLS: usize = 500;
const CUT_OFF: &str = "some other forms of served requests, since a request got no reply";

impl Probe<'_> {
    pub fn short_lists(&self) -> Vec<&'static ListKind> {
        let listing = self.session.tools().listing.as_ref();
        let has_few_tools = listing.is_some_and(|listing| listing.tools().len() <= MOST_TOOLS);
        let mut lists = self.declared_lists();
        lists.retain(|list| list.method != TOOLS.method || has_few_tools);
        lists
    }

    /// One request of each kind for what the server lists, but for the lists themselves.
    pub async fn requests_for_items(&mut self) -> Result<Vec<Request>, Stop> {
        let mut requests = self.listed_requests_if_given().await?;
        requests.extend(self.listed_repeatable_call());
        Ok(requests)
    }

    pub fn listed_repeatable_call(&self) -> Option<Request> {
        let call = self.repeatable_call.clone();
        call.filter(|call| call.tool().is_some_and(|tool| self.lists_tool(tool)))
    }

    /// Fails a variation that is refused twice, around a control that is served. `vary` gets a
    /// number that no other try has. Returns how many variations were served.
    pub async fn expect_served_alike(
        &mut self,
        controls: Vec<Request>,
        words: &str,
        vary: impl Fn(Request, usize) -> Request,
    ) -> Result<usize, Stop> {
        let mut served = 0;
        for (index, control) in controls.into_iter().enumerate() {
            if self.has_found() {
                break;
            }
            // A request that hangs is the finding of another case.
            if self.unless_it_hung(&control.name()).is_err() {
                self.unproven.push(CUT_OFF);
                continue;
            }
            let tries = [0, 1].map(|turn| vary(control.clone(), 2 * index + turn));
            let is_call = control.tool().is_some();
            match self.try_variation(control, words, tries).await {
                Ok(is_served) => served += usize::from(is_served),
                // The generated calls may have used up a quota.
                Err(Stop::Failed(failure)) if is_call && is_turned_away(&failure) => {
                    self.unproven
                        .push("other forms of an accepted call, which was turned away");
                }
                Err(Stop::Silence) => {
                    self.unproven.push(CUT_OFF);
                    break;
                }
                Err(stop) => return Err(stop),
            }
        }
        Ok(served)
    }

    /// Whether the first of the two `tries` was served.
    async fn try_variation(
        &mut self,
        control: Request,
        words: &str,
        tries: [Request; 2],
    ) -> Result<bool, Stop> {
        let [first, second] = tries;
        if self.session.ask(first).await?.result().is_some() {
            return Ok(true);
        }
        let usual = self.session.ask(control).await?;
        if usual.is_silence() {
            return Err(Stop::Silence);
        }
        if usual.result().is_some() {
            let Form { what, request } = Form::flawed(words, second);
            self.expect_result(&what, request, Level::Error).await?;
        }
        Ok(false)
    }
}

fn is_turned_away(failure: &Failure) -> bool {
    matches!(failure.cause, Cause::Busy | Cause::Denied)
}
