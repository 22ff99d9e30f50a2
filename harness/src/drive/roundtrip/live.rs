//! Making generated calls to a real server.

use super::channel::{self, Charset};
use super::meter::{Caller, GeneratedCall};
use crate::case::payload;
use crate::drive::Link;
use crate::judge::roundtrip::reply::TripReply;
use crate::talk::session::{Cause, Failure, Request};

pub(super) struct LiveCaller<'a> {
    link: &'a mut Link,
    /// Why nothing more could be sent.
    pub stopped: Option<Failure>,
    /// A value that JSON does not promise to carry got no answer.
    pub was_ignored: bool,
}

impl<'a> LiveCaller<'a> {
    pub fn new(link: &'a mut Link) -> Self {
        Self {
            link,
            stopped: None,
            was_ignored: false,
        }
    }
}

impl Caller for LiveCaller<'_> {
    async fn call(&mut self, tool: &str, call: GeneratedCall) -> TripReply {
        // Some JSON readers silently drop a message that they cannot parse.
        let may_be_ignored = !payload::is_interoperable(&call.arguments);
        let request = Request {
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
                self.was_ignored |= may_be_ignored && failure.cause == Cause::Timeout;
                if matches!(reply, TripReply::Stopped) {
                    self.stopped.get_or_insert(failure);
                }
                reply
            }
        }
    }
}
