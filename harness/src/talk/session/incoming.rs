//! Taking in what a server sends, and matching it to what was asked.
//!
//! Matching is lenient, so that a faulty envelope is one finding and not a timeout.

use super::Unreadable;
use super::outgoing::Expects;
use super::{Cause, EXIT_PATIENCE, Failure, Received, Session, Ticket, Traffic};
use crate::base::json;
use crate::base::json::Json;
use crate::base::limits::MESSAGE_BYTES;
use crate::base::text;
use crate::model::transport::Transport;
use crate::talk::wire::{Connection, Event, Exchange, Head};
use std::rc::Rc;

const MOST_NOTIFICATIONS: usize = 1000;
const LARGE_NOTIFICATION_BYTES: usize = 16 << 10;
const MOST_LARGE_NOTIFICATIONS: usize = 2;

impl Session {
    /// `awaited` names what is being waited for, for the message of a failure.
    pub(super) async fn take(&mut self, event: Event, awaited: &str) -> Result<(), Failure> {
        match event {
            Event::Data(bytes, exchange) => return self.take_data(&bytes, exchange, awaited),
            Event::Head(exchange, head) => self.take_head(exchange, head),
            Event::End(exchange, problem) => self.take_end(exchange, problem),
            Event::Oversized => {
                let message = format!(
                    "while {awaited} was open, the server sent a message larger than {MESSAGE_BYTES}"
                );
                return Err(Failure::new(Cause::Unreadable, message));
            }
            Event::Closed => {
                let ending = self.connection.close(EXIT_PATIENCE).await;
                let what = match (&ending.status, self.transport()) {
                    (Some(status), _) => format!("ended with {status}"),
                    (None, Transport::Stdio) => "closed its stdout".to_owned(),
                    (None, _) => "closed its event stream".to_owned(),
                };
                let message = format!(
                    "the server {what} before it answered {awaited}{}",
                    self.oddity_note()
                );
                return Err(Failure::new(Cause::Crash, message).with_stderr(&ending.stderr));
            }
        }
        Ok(())
    }

    pub(super) fn oddity_note(&self) -> String {
        self.oddity
            .as_ref()
            .map(|oddity| format!("; it sent {oddity}"))
            .unwrap_or_default()
    }

    fn take_head(&mut self, exchange: Exchange, head: Head) {
        self.log(
            '*',
            format!(
                "HTTP {} {} {}",
                head.status,
                head.media_type(),
                head.other_body
            )
            .trim_end()
            .as_bytes(),
        );
        let Some(carrier) = self.carriers.get_mut(&exchange) else {
            return;
        };
        let (head, sent) = (Rc::new(head), Rc::clone(&carrier.sent));
        carrier.head = Some(Rc::clone(&head));
        if let Some(pending) = carrier
            .ticket
            .and_then(|ticket| self.pending.get_mut(&ticket))
        {
            pending.reply.http = Some(Rc::clone(&head));
            if matches!(pending.expects, Expects::Head | Expects::Nothing)
                && head.media_type() == "text/event-stream"
            {
                pending.done = Some(None);
            }
        }
        if let Connection::Http(http) = &mut self.connection
            && sent.method() == "initialize"
            && self.opening.is_null()
        {
            http.session = head.header("mcp-session-id").map(str::to_owned);
        }
        self.show(Traffic::Head(sent, head));
    }

    fn take_end(&mut self, exchange: Exchange, problem: Option<String>) {
        let old_transport = self.transport() == Transport::Sse;
        problem
            .iter()
            .for_each(|problem| self.log('*', problem.as_bytes()));
        if old_transport && problem.is_some() {
            self.oddity.clone_from(&problem);
        }
        let ticket = self
            .carriers
            .remove(&exchange)
            .and_then(|carrier| carrier.ticket);
        if let Some(pending) = ticket.and_then(|ticket| self.pending.get_mut(&ticket)) {
            let accepted = pending
                .reply
                .http
                .as_ref()
                .is_some_and(|head| head.is_success());
            // Over HTTP+SSE the reply is still to come, on the one stream.
            if !(old_transport
                && accepted
                && matches!(pending.expects, Expects::Reply | Expects::Anything))
            {
                pending.done.get_or_insert(problem);
            }
        }
    }

    pub(super) fn take_data(
        &mut self,
        bytes: &[u8],
        exchange: Option<Exchange>,
        awaited: &str,
    ) -> Result<(), Failure> {
        self.log('<', bytes);
        self.received += 1;
        let (value, duplicate) = match json::parse_noting_duplicates(bytes) {
            Ok(parsed) => parsed,
            Err(error) => {
                let lossy = String::from_utf8_lossy(bytes);
                let problem = match str::from_utf8(bytes) {
                    Err(_) => Unreadable::InvalidUtf8,
                    Ok(_) if error.is_too_deep() => Unreadable::TooDeep,
                    Ok(line) if line.trim().is_empty() => Unreadable::Empty,
                    Ok(_) => Unreadable::NotJson,
                };
                let shown = text::clip(&lossy[..lossy.floor_char_boundary(4096)], 200);
                self.oddity = Some(format!("`{shown}`, which is {problem}"));
                self.show(Traffic::Noise {
                    number: self.received,
                    text: shown,
                    problem,
                });
                if error.is_too_deep() {
                    return Err(Failure::new(
                        Cause::Unreadable,
                        format!("while {awaited} was open, the server sent {problem}"),
                    ));
                }
                // A banner with no line end, or a bad byte in a string, leaves a message that can be used.
                match lossy
                    .find("{\"")
                    .and_then(|start| json::parse(&lossy[start..]).ok())
                {
                    Some(salvaged) if salvaged.get("jsonrpc").is_some() => (salvaged, None),
                    _ => return Ok(()),
                }
            }
        };
        let duplicate_key = duplicate.map(|duplicate| duplicate.key);
        match value {
            Json::Array(batch) if batch.iter().any(|message| message.get("jsonrpc").is_some()) => {
                let share = bytes.len() / batch.len();
                batch
                    .into_iter()
                    .for_each(|message| self.take_message(message, share, exchange, true, None));
            }
            message => self.take_message(message, bytes.len(), exchange, false, duplicate_key),
        }
        Ok(())
    }

    fn take_message(
        &mut self,
        message: Json,
        bytes: usize,
        exchange: Option<Exchange>,
        batched: bool,
        duplicate_key: Option<String>,
    ) {
        let message = Rc::new(message);
        let carried = exchange.and_then(|exchange| self.carriers.get(&exchange));
        let carrier =
            carried.and_then(|carrier| Some((Rc::clone(&carrier.sent), carrier.head.clone()?)));
        let own_ticket = carried.and_then(|carrier| carrier.ticket);
        let mut received = Received {
            message: Rc::clone(&message),
            request: None,
            repeated: false,
            batched,
            duplicate_key,
            carrier,
        };
        let is_response = message.get("result").is_some() || message.get("error").is_some();
        if message.get("method").is_some() && !is_response {
            self.show(Traffic::Received(received));
            return match message.get("id") {
                Some(id) if !id.is_null() => self.answer(&message),
                _ => self.keep_notification(message, bytes),
            };
        }
        let matched = (is_response || message.get("jsonrpc").is_some())
            .then(|| self.match_response(&message, own_ticket))
            .flatten();
        if let Some((ticket, pending)) =
            matched.and_then(|ticket| Some((ticket, self.pending.get_mut(&ticket)?)))
        {
            received.request = Some(Rc::clone(&pending.sent));
            self.has_answered |=
                !["initialize", "server/discover"].contains(&pending.sent.method());
            (pending.reply.message, pending.reply.bytes, pending.done) =
                (message, bytes, Some(None));
            self.unconfirmed.take_if(|(notified, _)| *notified < ticket);
        } else if message["id"].is_null() {
            received.request = self
                .unconfirmed
                .as_ref()
                .filter(|_| is_response)
                .map(|(_, sent)| Rc::clone(sent));
        } else {
            received.repeated = message["id"]
                .as_i64()
                .is_some_and(|id| (1..=self.last_id).contains(&id));
            self.oddity = Some(format!(
                "a reply with the id {}, which no open request has",
                text::brief(&message["id"])
            ));
        }
        self.show(Traffic::Received(received));
    }

    fn match_response(&self, response: &Json, own_ticket: Option<Ticket>) -> Option<Ticket> {
        let id = &response["id"];
        let open = || {
            self.pending
                .iter()
                .filter(|(_, pending)| pending.done.is_none())
        };
        let with_id = |same: &dyn Fn(&Json) -> bool| {
            let asks = |request: &Json| request.get("id").is_some_and(same);
            let mut open = open();
            open.find(|(_, pending)| {
                asks(&pending.sent.message) || pending.sent.message.items().iter().any(asks)
            })
        };
        let digits = |id: &Json| id.as_str().map_or_else(|| id.compact(), str::to_owned);
        let by_id =
            with_id(&|asked| asked == id).or_else(|| with_id(&|asked| digits(asked) == digits(id)));
        let by_exchange =
            || open().find(|(ticket, _)| Some(**ticket) == own_ticket && !self.was_answered(id));
        // A server that could not read a request cannot name it.
        let by_elimination = || {
            let unnamed = id.is_null() && response.get("error").is_some();
            let probe = open().rfind(|(_, pending)| {
                pending.expects == Expects::Anything && pending.sent.other.is_some()
            });
            probe
                .or_else(|| open().next_back().filter(|_| self.unconfirmed.is_none()))
                .filter(|_| unnamed)
        };
        by_id
            .or_else(by_exchange)
            .or_else(by_elimination)
            .map(|(ticket, _)| *ticket)
    }

    fn was_answered(&self, id: &Json) -> bool {
        id.as_i64()
            .is_some_and(|id| (1..self.last_id).contains(&id))
    }

    fn keep_notification(&mut self, notification: Rc<Json>, bytes: usize) {
        if notification["method"].as_str() == Some("notifications/tools/list_changed") {
            self.list_changed = true;
            self.history.note_announcement();
        }
        if bytes > LARGE_NOTIFICATION_BYTES {
            self.large_notifications
                .push_back(Rc::downgrade(&notification));
        }
        if self.large_notifications.len() > MOST_LARGE_NOTIFICATIONS
            && let Some(oldest) = self.large_notifications.pop_front()
        {
            self.notifications
                .retain(|kept| Rc::as_ptr(kept) != oldest.as_ptr());
        }
        if self.notifications.len() == MOST_NOTIFICATIONS {
            self.notifications.pop_front();
        }
        self.notifications.push_back(notification);
    }
}
