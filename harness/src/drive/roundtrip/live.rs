//! Making generated calls to a real server.

use super::channel::{self, Charset};
use super::meter::{Caller, GeneratedCall};
use crate::drive::Link;
use crate::judge::roundtrip::reply::TripReply;
use crate::talk::session::{Cause, Failure, Request};
use std::time::Duration;

pub(super) struct LiveCaller<'a> {
    link: &'a mut Link,
    timeout: Duration,
    /// Why nothing more could be sent.
    pub stopped: Option<Failure>,
    /// A value that JSON does not promise to carry got no answer.
    pub was_ignored: bool,
}

impl<'a> LiveCaller<'a> {
    pub fn new(link: &'a mut Link, timeout: Duration) -> Self {
        Self {
            link,
            timeout,
            stopped: None,
            was_ignored: false,
        }
    }
}

impl Caller for LiveCaller<'_> {
    async fn call(&mut self, tool: &str, call: GeneratedCall) -> TripReply {
        let request = Request {
            timeout: call.patience.map(|patience| patience.min(self.timeout)),
            ascii: call.charset == Charset::Ascii,
            ..Request::call(tool, call.arguments)
        };
        match self.link.request(request).await {
            Ok(reply) => match reply.success() {
                Some(result) => TripReply::Result(result.clone()),
                None => TripReply::Refused(reply.describe()),
            },
            Err(failure) => {
                let reply = channel::reply_of_failure(&failure, self.link);
                self.was_ignored |= call.patience.is_some() && failure.cause == Cause::Timeout;
                if matches!(reply, TripReply::Stopped) {
                    self.stopped.get_or_insert(failure);
                }
                reply
            }
        }
    }
}
