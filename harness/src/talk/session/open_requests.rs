//! What was sent and is still awaited. Any number can be open, and be answered in any order.
//!
//! Matching is lenient, so that a faulty envelope is one finding and not a timeout.

use super::answers::Answers;
use super::deadline::{Deadline, LONGEST_DOUBT};
use super::failure::Cause;
use super::reply::Reply;
use super::request::{Content, LateReply, Request, Ticket};
use super::traffic::Sent;
use crate::base::json::Json;
use crate::model::error_codes::PARSE_ERROR;
use crate::talk::wire::{BreakOff, ExchangeId};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";
const MOST_REPLAYED: usize = 4;

pub(super) struct OpenRequest {
    pub request: Request,
    /// The request as it went out.
    pub sent: Rc<Sent>,
    pub exchange: Option<ExchangeId>,
    pub deadline: Deadline,
    /// The time by which its deadline was moved because the server was serving others.
    pub in_line: Duration,
    /// What to say if the server asks something on the way.
    pub answers: Answers,
    pub reply: Reply,
    pub state: RequestState,
    /// Closing need not wait for its reply.
    pub is_written_off: bool,
    pub is_acknowledged: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum RequestState {
    Waiting,
    /// Nobody waits for it any more, but a reply would still be its own.
    Overdue,
    /// All that it expects has come, or nothing more will.
    Done,
    /// Its HTTP request broke off, for this reason.
    BrokeOff(BreakOff),
    /// The server may be waiting for an answer that was turned away, with these words.
    Stranded(Cause, String),
}

impl OpenRequest {
    /// This wait is not the server's time to reply.
    pub fn hold_up(&mut self, wait: Duration) {
        self.deadline.postpone(wait);
        self.reply.held_up += wait;
    }

    fn awaits_message(&self) -> bool {
        self.is_waiting() && self.request.expects().may_get_message()
    }

    pub fn is_waiting(&self) -> bool {
        self.state == RequestState::Waiting
    }

    fn is_watched(&self) -> bool {
        self.state == RequestState::Overdue
            && self.request.on_late_reply.is_some()
            && matches!(self.request.content, Content::Request { .. })
            && self.sent.method() != "subscriptions/listen"
            && !self.is_written_off
    }

    fn is_raw(&self) -> bool {
        matches!(self.request.content, Content::Raw(_))
    }

    /// A batch is over when each of its requests has a response, or an error refuses it whole.
    fn take_response(&mut self, response: &Rc<Json>, bytes: usize) {
        if self.reply.batch.is_empty() {
            self.reply.message = Rc::clone(response);
            self.reply.bytes = bytes;
        }
        let members = self.sent.message.items().iter();
        let due = members.filter(|member| member.get("id").is_some()).count();
        if due > 0 {
            self.reply.batch.push(Rc::clone(response));
        }
        if self.reply.batch.len() >= due || response["id"].is_null() {
            self.state = RequestState::Done;
        }
    }

    /// Only the first few replies are kept, since one that does not belong there is enough.
    pub fn take_replayed(&mut self, message: Rc<Json>) {
        if message.get("method").is_none() && self.reply.batch.len() < MOST_REPLAYED {
            self.reply.batch.push(message);
        }
    }

    /// Whether it has an id that `matches` accepts. A batch has several.
    fn has_id(&self, matches: impl Fn(&Json) -> bool) -> bool {
        let message = &self.sent.message;
        let members = std::iter::once(message).chain(message.items());
        members.filter_map(|member| member.get("id")).any(matches)
    }
}

#[derive(Default)]
pub(super) struct OpenRequests {
    /// Oldest first.
    open: BTreeMap<Ticket, OpenRequest>,
    last_ticket: Ticket,
    last_id: i64,
    /// The latest request that has had a reply.
    last_answered: Ticket,
    /// The last notification sent, until a later request is answered. A reply with no id is to it.
    unconfirmed: Option<(Ticket, Rc<Sent>)>,
}

impl OpenRequests {
    pub fn next_ticket(&mut self) -> Ticket {
        self.last_ticket = self.last_ticket.next();
        self.last_ticket
    }

    pub fn next_id(&self) -> Json {
        (self.last_id + 1).into()
    }

    pub fn use_up_id(&mut self) {
        self.last_id += 1;
    }

    pub fn insert(&mut self, ticket: Ticket, open: OpenRequest) {
        if open.sent.is_notification() {
            self.unconfirmed = Some((ticket, Rc::clone(&open.sent)));
        }
        self.open.insert(ticket, open);
    }

    pub fn get(&self, ticket: Ticket) -> Option<&OpenRequest> {
        self.open.get(&ticket)
    }

    pub fn get_mut(&mut self, ticket: Ticket) -> Option<&mut OpenRequest> {
        self.open.get_mut(&ticket)
    }

    pub fn remove(&mut self, ticket: Ticket) -> Option<OpenRequest> {
        self.open.remove(&ticket)
    }

    pub fn is_waiting(&self, ticket: Ticket) -> bool {
        self.get(ticket).is_some_and(OpenRequest::is_waiting)
    }

    pub fn is_overdue(&self, ticket: Ticket) -> bool {
        self.get(ticket)
            .is_some_and(|open| open.state == RequestState::Overdue)
    }

    pub fn stop_waiting(&mut self, ticket: Ticket) {
        match self.get_mut(ticket) {
            Some(open) if open.is_waiting() => open.state = RequestState::Overdue,
            _ => {
                self.open.remove(&ticket);
            }
        }
    }

    /// False for the late one of a subscription that nobody waits for any more. It must not be taken
    /// for that of the next.
    pub fn note_acknowledgement(&mut self, notification: &Rc<Json>) -> bool {
        let id = &notification["params"]["_meta"][SUBSCRIPTION_KEY];
        let Some(open) = self.by_id(id).and_then(|ticket| self.open.get_mut(&ticket)) else {
            return true;
        };
        let is_first = !std::mem::replace(&mut open.is_acknowledged, true);
        let is_late = is_first && open.state == RequestState::Overdue;
        // One that was to be refused gets no reply if it is served, so this stands for one.
        if open.is_waiting() && open.request.probe && open.request.is_owed {
            open.reply.message = Rc::clone(notification);
            open.state = RequestState::Done;
        }
        !is_late
    }

    /// Whether a notification is tagged with a subscription that the client has cancelled.
    pub fn is_of_cancelled_subscription(&self, notification: &Json) -> bool {
        let id = &notification["params"]["_meta"][SUBSCRIPTION_KEY];
        let latest = self
            .open
            .values()
            .rfind(|open| open.has_id(|own| own == id));
        latest.is_some_and(|open| open.is_acknowledged && open.is_written_off)
    }

    /// The one with this id, if it was acknowledged and is still wanted.
    pub fn open_subscription(&self, id: &Json) -> Option<&Sent> {
        let ticket = self.oldest(|open| open.is_acknowledged && open.has_id(|own| own == id))?;
        Some(&self.get(ticket)?.sent)
    }

    /// An answer does not say which request it is for, so all that await a reply are given up.
    pub fn strand(&mut self, cause: Cause, what_came: &str) {
        for open in self.open.values_mut() {
            if open.awaits_message() {
                open.state = RequestState::Stranded(cause, what_came.to_owned());
            }
        }
    }

    /// The server may be waiting for an answer that is held up. It could ask without end, so a
    /// request waits for that no longer than its own timeout.
    pub fn hold_up_for_answer(&mut self, wait: Duration) {
        for open in self.open.values_mut().filter(|open| open.awaits_message()) {
            if open.reply.held_up + wait <= open.deadline.length {
                open.hold_up(wait);
            } else {
                let what_came = "the answers to the server's requests were held up for too long";
                open.state = RequestState::Stranded(Cause::Busy, what_came.to_owned());
            }
        }
    }

    /// Gives these their whole time again, but for those that have a limit of their own.
    pub fn renew_deadlines(&mut self, tickets: &[Ticket]) {
        for ticket in tickets {
            if let Some(open) = self.get_mut(*ticket)
                && open.request.timeout.or(open.request.cancel_after).is_none()
            {
                let waited = open.deadline.elapsed();
                open.deadline.postpone(waited);
                open.in_line += waited;
            }
        }
    }

    /// A cancelled request is owed no reply.
    pub fn note_cancellation(&mut self, id: &Json) {
        for open in self.open.values_mut() {
            open.is_written_off |= open.has_id(|own| own == id);
        }
    }

    /// Of the requests that JSON-RPC owes a reply and a case wants unanswered, the one whose time
    /// runs longest. A subscription rightly stays open.
    pub fn under_watch(&self) -> Option<(Ticket, Deadline)> {
        let watched = self.open.iter().filter(|(_, open)| open.is_watched());
        watched
            .map(|(ticket, open)| (*ticket, open.deadline.at_most(LONGEST_DOUBT)))
            .max_by_key(|(_, deadline)| deadline.at)
    }

    /// Such a call may still be running.
    pub fn has_just_cancelled_a_call(&self) -> bool {
        self.open.values().any(|open| {
            open.is_written_off
                && open.sent.method() == "tools/call"
                && open.deadline.elapsed() < LONGEST_DOUBT
        })
    }

    /// For a connection that is lost. Each watch that had time left gets an empty reply.
    pub fn end_watches(&mut self) {
        for open in self.open.values_mut() {
            if open.is_watched()
                && open.sent.method() != "server/discover"
                && !open.deadline.at_most(LONGEST_DOUBT).has_passed()
                && let Some(LateReply(report)) = open.request.on_late_reply.take()
            {
                report(&Reply::default());
            }
        }
    }

    /// Whether something that can take time is unanswered, such as a call that was cancelled.
    /// One that a later request has overtaken holds nothing up.
    pub fn may_keep_server_busy(&self) -> bool {
        let is_quick =
            |method| matches!(method, "ping" | "server/discover" | "subscriptions/listen");
        let mut open = self.open.range(self.last_answered..);
        open.any(|(_, open)| open.state != RequestState::Done && !is_quick(open.sent.method()))
    }

    /// Whether nothing has been answered since a call that nobody waits for any more.
    pub fn has_abandoned_call_ahead(&self) -> bool {
        let mut open = self.open.range(self.last_answered..);
        open.any(|(_, open)| {
            open.state == RequestState::Overdue && open.sent.method() == "tools/call"
        })
    }

    pub fn unconfirmed_notification(&self) -> Option<Rc<Sent>> {
        self.unconfirmed.as_ref().map(|(_, sent)| Rc::clone(sent))
    }

    /// Whether some request of this connection had the id.
    pub fn has_used(&self, id: &Json) -> bool {
        id.as_i64()
            .is_some_and(|id| (1..=self.last_id).contains(&id))
    }

    /// Gives a response to its request, and returns that request.
    /// `carried_by` is the request in whose HTTP response it came.
    pub fn answer(
        &mut self,
        response: &Rc<Json>,
        bytes: usize,
        carried_by: Option<Ticket>,
    ) -> Option<Rc<Sent>> {
        // An id may have been used before, by a subscription that is still open.
        let is_own = |ticket: &Ticket| {
            self.get(*ticket)
                .is_some_and(|open| open.is_waiting() && open.has_id(|own| *own == response["id"]))
        };
        let ticket = carried_by
            .filter(is_own)
            .or_else(|| self.by_id(&response["id"]))
            .or_else(|| self.by_exchange(&response["id"], carried_by?))
            .or_else(|| self.by_elimination(response))?;
        self.unconfirmed.take_if(|(notified, _)| *notified < ticket);
        self.last_answered = self.last_answered.max(ticket);
        let open = self.get_mut(ticket)?;
        let is_late = !open.is_waiting();
        let sent = Rc::clone(&open.sent);
        open.take_response(response, bytes);
        if is_late
            && let Some(late) = self.open.remove(&ticket)
            && let Some(LateReply(report)) = &late.request.on_late_reply
        {
            report(&late.reply);
        }
        Some(sent)
    }

    /// The answers for a question of the server's. On stdio a question does not say which request
    /// it is for, so it gets those of the oldest one that has an answer to it.
    pub fn answers_for(
        &mut self,
        method: &str,
        carried_by: Option<Ticket>,
    ) -> Option<&mut Answers> {
        let own = carried_by.filter(|ticket| self.is_waiting(*ticket));
        let ticket = own.or_else(|| self.oldest(|open| open.answers.covers(method)))?;
        Some(&mut self.get_mut(ticket)?.answers)
    }

    fn waiting(&self) -> impl DoubleEndedIterator<Item = (&Ticket, &OpenRequest)> {
        self.open.iter().filter(|(_, open)| open.is_waiting())
    }

    fn oldest(&self, fits: impl Fn(&OpenRequest) -> bool) -> Option<Ticket> {
        self.waiting()
            .find(|(_, open)| fits(open))
            .map(|(ticket, _)| *ticket)
    }

    fn newest(&self, fits: impl Fn(&OpenRequest) -> bool) -> Option<Ticket> {
        self.waiting()
            .rfind(|(_, open)| fits(open))
            .map(|(ticket, _)| *ticket)
    }

    fn overdue(&self, fits: impl Fn(&OpenRequest) -> bool) -> Option<Ticket> {
        let mut open = self.open.iter();
        let found = open.rfind(|(_, open)| open.state == RequestState::Overdue && fits(open));
        found.map(|(ticket, _)| *ticket)
    }

    /// The same id, or else one that differs only as `1` does from `"1"`.
    fn by_id(&self, id: &Json) -> Option<Ticket> {
        let is_meant = |open: &OpenRequest, is_alike: &dyn Fn(&Json) -> bool| {
            !open.request.is_of_another_client && open.has_id(is_alike)
        };
        self.oldest(|open| is_meant(open, &|own| own == id))
            .or_else(|| self.overdue(|open| is_meant(open, &|own| own == id)))
            .or_else(|| self.oldest(|open| is_meant(open, &|own| unquoted(own) == unquoted(id))))
    }

    /// A response with a wrong id answers the HTTP request that carries it, unless it repeats the
    /// reply to an earlier request.
    fn by_exchange(&self, id: &Json, carried_by: Ticket) -> Option<Ticket> {
        let is_earlier = id
            .as_i64()
            .is_some_and(|id| (1..self.last_id).contains(&id));
        (self.is_waiting(carried_by) && !is_earlier).then_some(carried_by)
    }

    /// A server that could not read a request cannot name it. Raw bytes are the likeliest cause.
    fn by_elimination(&self, response: &Json) -> Option<Ticket> {
        if !response["id"].is_null() {
            return None;
        }
        if response.get("error").is_none() {
            let is_no_json = |open: &OpenRequest| open.is_raw() && open.sent.message.is_null();
            return response.get("result").and(self.newest(is_no_json));
        }
        // Bytes that were JSON are not the cause of a parse error that comes late.
        let is_parse_error = response["error"]["code"].as_i64() == Some(PARSE_ERROR);
        let raw = self.newest(OpenRequest::is_raw).or_else(|| {
            self.overdue(|open| open.is_raw() && (open.sent.message.is_null() || !is_parse_error))
        });
        if raw.is_some() || self.unconfirmed.is_some() {
            return raw;
        }
        // The ping that follows a request of another era is the less likely to be refused.
        self.newest(|open| open.request.is_foreign)
            .or_else(|| self.newest(|_| true))
    }
}

fn unquoted(id: &Json) -> String {
    id.as_str().map_or_else(|| id.compact(), str::to_owned)
}
