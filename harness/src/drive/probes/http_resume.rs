//! Resuming a stream of Streamable HTTP, before 2026-07-28.

use super::http_status::is_served;
use super::probe::{Probe, Probed, skip};
use crate::base::json::{Json, json};
use crate::model::finding::Finding;
use crate::talk::session::Request;
use crate::talk::wire::{LAST_EVENT_HEADER, SESSION_HEADER};
use reqwest::Method;

const NO_EVENT_IDS: &str = "the server's replies have no event ids";

impl Probe<'_> {
    pub async fn http_resume(&mut self) -> Probed {
        let control = self.control().await?;
        let usual = self.session.ask(control.clone()).await?;
        if usual.first_event_id.is_none() {
            return skip(NO_EVENT_IDS);
        }
        // A resumed stream may take the place of the one for notifications.
        let spare = self.spare_session().await?;
        let in_spare = |request: Request| match &spare {
            Some(id) => request.header(SESSION_HEADER, Some(id)),
            None => request,
        };
        let with_id = |id: &Json| Request {
            id: Some(id.clone()),
            ..in_spare(control.clone())
        };
        let (resumed, other) = (json!("mcp-conform-resumed"), json!("mcp-conform-other"));
        let first = self.session.ask(with_id(&resumed)).await?;
        self.session.ask(with_id(&other)).await?;
        let Some(event) = first.first_event_id.filter(|id| is_fit_for_a_header(id)) else {
            return skip(NO_EVENT_IDS);
        };
        let get = in_spare(Request::http(Method::GET)).header(LAST_EVENT_HEADER, Some(&event));
        let reply = self.session.replay(get.clone()).await?;
        if !is_served(&get, &reply) {
            return skip(format!("resuming a stream got {}", reply.describe()));
        }
        let is_foreign = |message: &Json| !message["id"].is_null() && message["id"] != resumed;
        if let Some(foreign) = reply.batch.iter().find(|message| is_foreign(message)) {
            let why = "A resumed stream replays the reply from the stream of another request";
            self.findings
                .push(Finding::error(why).excerpt(foreign.compact()));
        }
        Ok(())
    }
}

fn is_fit_for_a_header(text: &str) -> bool {
    !text.contains(char::is_control)
}
