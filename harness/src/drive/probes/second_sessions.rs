//! Whether a second session that a probe opened has lasted. What the probe tried in one that the
//! server had ended proves nothing.

use crate::model::error_codes::METHOD_NOT_FOUND;
use crate::talk::session::{Content, Reply, Request};
use crate::talk::wire::SESSION_HEADER;
use reqwest::{Method, StatusCode};
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SessionLoss {
    Ended,
    /// It got 400 from the start, so the server may never have meant to serve it.
    Refused,
    /// It was served, and then got 400 where 404 is due.
    EndedWithWrongStatus,
}

#[derive(Default)]
pub(super) struct SecondSessions {
    /// Whether each has had a result. One that the probe has ended is taken out.
    open: HashMap<String, bool>,
    pub loss: Option<SessionLoss>,
}

impl SecondSessions {
    pub fn add(&mut self, id: &str) {
        self.open.insert(id.to_owned(), false);
    }

    pub fn see(&mut self, request: &Request, reply: &Reply) {
        let mut headers = request.headers.iter();
        let Some((_, Some(id))) = headers.find(|(name, _)| name == SESSION_HEADER) else {
            return;
        };
        let is_success = reply.http.as_ref().is_some_and(|head| head.is_success());
        if (is_success || reply.is_of_repeat())
            && matches!(request.content, Content::Http(Method::DELETE))
        {
            self.open.remove(id);
        }
        let Some(was_served) = self.open.get_mut(id) else {
            return;
        };
        *was_served |= reply.result().is_some();
        let is_plain_ping = request.method() == Some("ping") && request.headers.len() == 1;
        if is_plain_ping && reply.may_refuse_its_session() && reply.code() != Some(METHOD_NOT_FOUND)
        {
            self.loss
                .get_or_insert(if reply.status() == Some(StatusCode::NOT_FOUND.as_u16()) {
                    SessionLoss::Ended
                } else if *was_served {
                    SessionLoss::EndedWithWrongStatus
                } else {
                    SessionLoss::Refused
                });
        }
    }
}
