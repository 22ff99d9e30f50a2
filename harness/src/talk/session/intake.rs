//! Taking in what a server sends. Nothing here sends or waits, so it also serves while closing.

use super::answers::Answers;
use super::audience::Audience;
use super::envelope::{PROGRESS_KEY, ProgressTokens};
use super::failure::Cause;
use super::inbox::Inbox;
use super::open_requests::{OpenRequest, OpenRequests, RequestState};
use super::outage::Outages;
use super::reply::{ACKNOWLEDGEMENT, describe_head};
use super::request::Ticket;
use super::tool_list::KnownTools;
use super::traffic::{Received, Sent, Traffic, Unreadable};
use crate::base::json::{self, Json, ParseError};
use crate::base::{secrets, text};
use crate::model::transport::Transport;
use crate::talk::record::Sender;
use crate::talk::wire::{BreakOff, Event, ExchangeId, Head};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

/// How much of a line that is not JSON is looked at, and how much of that is quoted.
const NOISE_BYTES: usize = 4096;
const NOISE_CHARACTERS: usize = 200;
const MOST_OWN_TASKS: usize = 16;
const MOST_EVENT_IDS: usize = 16;
/// Of a task or an event.
const LONGEST_ID: usize = 4096;

/// An HTTP request whose response is still arriving.
pub(super) struct Carrier {
    pub sent: Rc<Sent>,
    /// None where nobody waits for it, as for the answer to a question of the server's.
    pub ticket: Option<Ticket>,
    pub head: Option<Rc<Head>>,
    /// It has brought all that it should: a reply, or the status for a notification.
    pub has_brought_reply: bool,
}

/// Why no more can be read.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    Closed,
    Oversized,
    TooDeep,
    TooManyValues,
}

/// How one message came.
struct Delivery {
    bytes: usize,
    exchange: Option<ExchangeId>,
    batched: bool,
    duplicate_key: Option<String>,
}

pub(super) struct Intake {
    pub requests: OpenRequests,
    pub carriers: HashMap<ExchangeId, Carrier>,
    /// The responses that repeat old messages. One may still arrive after its request is over.
    pub replays: HashSet<ExchangeId>,
    pub notifications: Inbox,
    /// Those that may be for the subscription which is being opened.
    pub acknowledgements: Inbox,
    pub outages: Outages,
    pub progress_tokens: ProgressTokens,
    pub tools: KnownTools,
    /// The ids of the first few tasks that calls on this connection created.
    pub own_tasks: Vec<String>,
    pub audience: Audience,
    /// The responses to the server's own requests that are still to be sent.
    pub responses_due: Vec<Json>,
    /// The only one of them can wait a moment. Its request has a progress token, and only while
    /// that request is open can the next one be seen to reuse the token.
    pub holds_response: bool,
    /// A request other than the opening one got a reply.
    pub has_answered: bool,
    pub has_event_ids: bool,
    /// The latest thing that could have been meant as a reply, to be named if none comes.
    pub oddity: Option<String>,
    /// The type of the latest event that held a message, and was not of the type `message`.
    pub wrong_event_type: Option<String>,
    /// Lines, bodies and events so far.
    received: usize,
}

impl Intake {
    pub fn new(audience: Audience) -> Self {
        Self {
            requests: OpenRequests::default(),
            carriers: HashMap::new(),
            replays: HashSet::new(),
            notifications: Inbox::default(),
            acknowledgements: Inbox::default(),
            outages: Outages::default(),
            progress_tokens: ProgressTokens::default(),
            tools: KnownTools::default(),
            own_tasks: Vec::new(),
            audience,
            responses_due: Vec::new(),
            holds_response: false,
            has_answered: false,
            has_event_ids: false,
            oddity: None,
            wrong_event_type: None,
            received: 0,
        }
    }

    pub fn take(&mut self, event: Event) -> Result<(), Obstacle> {
        match event {
            Event::Data(bytes, exchange) => self.take_data(&bytes, exchange)?,
            Event::Head(exchange, head) => self.take_head(exchange, head),
            Event::SseId(exchange, id) => self.take_event_id(exchange, id),
            Event::Misnamed(name) => {
                let name = text::clip(&name, NOISE_CHARACTERS);
                self.oddity = Some(format!("an event of the type `{name}`, not `message`"));
                self.wrong_event_type = Some(name);
            }
            Event::Unfinished => {
                self.oddity = Some("an event that no empty line ends".to_owned());
            }
            Event::BodyOfAccepted(exchange, body) => self.take_body_of_accepted(exchange, body),
            Event::ResumedWithNoStream(exchange, head) => {
                if let Some(carrier) = self.carriers.get(&exchange) {
                    let sent = Rc::clone(&carrier.sent);
                    self.audience
                        .show(Traffic::ResumedWithNoStream(sent, Rc::new(head)));
                }
            }
            Event::Busy {
                exchange,
                status,
                wait,
            } => self.take_busy(exchange, status, wait),
            Event::Held(exchange, wait) => self.hold_up(exchange, wait),
            Event::Gap(gap) => self.outages.note_gap(gap),
            Event::End(exchange, problem) => self.take_end(exchange, problem),
            Event::Oversized => return Err(Obstacle::Oversized),
            Event::Closed => return Err(Obstacle::Closed),
        }
        Ok(())
    }

    fn carried_request(&mut self, exchange: ExchangeId) -> Option<&mut OpenRequest> {
        self.requests.get_mut(self.carriers.get(&exchange)?.ticket?)
    }

    /// Whether the HTTP response to a request is still arriving.
    pub fn is_carried(&self, ticket: Ticket) -> bool {
        self.carriers
            .values()
            .any(|carrier| carrier.ticket == Some(ticket))
    }

    /// Whether some HTTP response goes on although it has brought its reply.
    pub fn has_answered_stream(&self) -> bool {
        let mut carriers = self.carriers.values();
        carriers.any(|carrier| carrier.has_brought_reply)
    }

    fn take_busy(&mut self, exchange: ExchangeId, status: u16, wait: Duration) {
        let remark = format!(
            "HTTP {status}; it is sent again in {:.2} s",
            wait.as_secs_f64()
        );
        self.audience.record(Sender::Transport, remark.as_bytes());
        if let Some(carrier) = self.carriers.get(&exchange) {
            self.outages.note_busy(&carrier.sent, status);
        }
        self.hold_up(exchange, wait);
    }

    fn hold_up(&mut self, exchange: ExchangeId, wait: Duration) {
        let carrier = self.carriers.get(&exchange);
        if carrier.is_some_and(|carrier| carrier.sent.is_answer()) {
            self.requests.hold_up_for_answer(wait);
        } else if let Some(open) = self.carried_request(exchange) {
            open.hold_up(wait);
        }
    }

    fn take_head(&mut self, exchange: ExchangeId, head: Head) {
        let summary = format!(
            "HTTP {} {} {}",
            head.status,
            head.media_type(),
            head.other_body
        );
        self.audience
            .record(Sender::Transport, summary.trim_end().as_bytes());
        let head = Rc::new(head);
        if let Some(open) = self.carried_request(exchange) {
            open.reply.http = Some(Rc::clone(&head));
            // A stream may stay open for ever, so its end cannot be waited for.
            if !open.request.expects().may_get_message() && head.is_event_stream() {
                open.state = RequestState::Done;
            }
        }
        if let Some(carrier) = self.carriers.get_mut(&exchange) {
            carrier.head = Some(Rc::clone(&head));
            carrier.has_brought_reply |= carrier.sent.is_notification() || carrier.sent.is_answer();
            self.outages.note_head(&carrier.sent, &head);
            if carrier.sent.is_answer()
                && let Some(cause) = Cause::of_status(head.status)
            {
                let what_came = format!(
                    "the answer to the server's request got {}",
                    describe_head(&head)
                );
                self.requests.strand(cause, &what_came);
            }
            self.audience
                .show(Traffic::Head(Rc::clone(&carrier.sent), head));
        }
    }

    /// The head of a stream is shown before its body comes, so it is shown again with it.
    fn take_body_of_accepted(&mut self, exchange: ExchangeId, other_body: String) {
        if let Some(carrier) = self.carriers.get(&exchange)
            && let Some(head) = carrier.head.as_deref()
        {
            let head = Rc::new(Head {
                other_body,
                ..head.clone()
            });
            self.audience
                .show(Traffic::Head(Rc::clone(&carrier.sent), head));
        }
    }

    fn take_event_id(&mut self, exchange: ExchangeId, id: String) {
        self.has_event_ids = true;
        if let Some(open) = self.carried_request(exchange)
            && open.reply.event_ids.len() < MOST_EVENT_IDS
            && id.len() <= LONGEST_ID
        {
            open.reply.event_ids.push(id.clone());
        }
        if let Some(carrier) = self.carriers.get(&exchange) {
            let sent = Rc::clone(&carrier.sent);
            self.audience.show(Traffic::EventId(sent, id));
        }
    }

    fn take_end(&mut self, exchange: ExchangeId, break_off: Option<BreakOff>) {
        let is_old_transport = self.audience.terms.transport == Transport::Sse;
        if let Some(BreakOff { problem, .. }) = &break_off {
            self.audience.record(Sender::Transport, problem.as_bytes());
            if is_old_transport {
                self.oddity = Some(problem.clone());
            } else if let Some(carrier) = self.carriers.get(&exchange) {
                self.outages.note_break_off(&carrier.sent, problem);
            }
        }
        if let Some(open) = self.carried_request(exchange) {
            // Over HTTP+SSE the reply is still to come, on the one stream.
            let is_still_due = is_old_transport
                && open
                    .reply
                    .http
                    .as_ref()
                    .is_some_and(|head| head.is_success())
                && open.request.expects().may_get_message();
            if open.is_waiting() && !is_still_due {
                let ends_a_subscription = open.is_acknowledged && break_off.is_none();
                open.state = break_off.map_or(RequestState::Done, RequestState::BrokeOff);
                if ends_a_subscription {
                    let sent = Rc::clone(&open.sent);
                    self.outages.note_end(&sent);
                }
            }
        }
        self.carriers.remove(&exchange);
    }

    fn take_data(&mut self, bytes: &[u8], exchange: Option<ExchangeId>) -> Result<(), Obstacle> {
        self.audience.record(Sender::Server, bytes);
        self.received += 1;
        let (value, duplicate) = match json::parse_noting_duplicates(bytes) {
            Ok(parsed) => parsed,
            Err(error) => match self.take_noise(bytes, &error)? {
                Some(salvaged) => (salvaged, None),
                None => return Ok(()),
            },
        };
        match value {
            Json::Array(batch) if batch.iter().any(|member| member.get("jsonrpc").is_some()) => {
                let share = bytes.len() / batch.len();
                for member in batch {
                    let delivery = Delivery {
                        bytes: share,
                        exchange,
                        batched: true,
                        duplicate_key: None,
                    };
                    self.take_message(Rc::new(member), delivery);
                }
            }
            message => {
                let delivery = Delivery {
                    bytes: bytes.len(),
                    exchange,
                    batched: false,
                    duplicate_key: duplicate.map(|duplicate| duplicate.key),
                };
                self.take_message(Rc::new(message), delivery);
            }
        }
        Ok(())
    }

    /// Shows bytes that are not JSON, and returns the message in them if one can be used:
    /// behind a banner with no line end, or with a bad byte in a string.
    fn take_noise(&mut self, bytes: &[u8], error: &ParseError) -> Result<Option<Json>, Obstacle> {
        let problem = match str::from_utf8(bytes) {
            Err(_) => Unreadable::InvalidUtf8,
            Ok(_) if error.is_too_deep() => Unreadable::TooDeep,
            Ok(_) if error.has_too_many_values() => Unreadable::TooManyValues,
            Ok(line) if line.trim().is_empty() => Unreadable::Empty,
            Ok(_) => Unreadable::NotJson,
        };
        let lossy = String::from_utf8_lossy(bytes);
        let start =
            &lossy[..lossy.floor_char_boundary(secrets::safe_cut(lossy.as_bytes(), NOISE_BYTES))];
        let shown = text::clip(start, NOISE_CHARACTERS);
        let mut oddity = format!("`{shown}`, which is {problem}");
        // The flaw of a long message lies beyond what is shown.
        if problem == Unreadable::NotJson && bytes.starts_with(b"{") {
            oddity += &format!(" ({error} at byte {})", error.offset);
        }
        self.oddity = Some(oddity);
        self.audience.show(Traffic::Noise {
            number: self.received,
            text: shown,
            problem,
        });
        if error.is_too_deep() {
            return Err(Obstacle::TooDeep);
        }
        if error.has_too_many_values() {
            return Err(Obstacle::TooManyValues);
        }
        let salvaged = lossy
            .find("{\"")
            .and_then(|start| json::parse(&lossy[start..]).ok());
        Ok(salvaged.filter(|message| message.get("jsonrpc").is_some()))
    }

    fn take_message(&mut self, message: Rc<Json>, delivery: Delivery) {
        if let Some(exchange) = delivery.exchange.filter(|one| self.replays.contains(one)) {
            if let Some(open) = self.carried_request(exchange) {
                open.take_replayed(message);
            }
            return;
        }
        let carrier = delivery
            .exchange
            .and_then(|exchange| self.carriers.get(&exchange));
        let carried_by = carrier.and_then(|carrier| carrier.ticket);
        let refuses_an_answer = carrier.is_some_and(|carrier| {
            carrier.sent.is_answer() && carrier.head.as_ref().is_some_and(|head| !head.is_success())
        });
        // Another request may have the same id, as one of another client can.
        let is_second_reply = carrier.is_some_and(|carrier| {
            carrier.has_brought_reply
                && is_response(&message)
                && carrier.sent.message.get("method").is_some()
                && carrier.sent.message.get("id") == Some(&message["id"])
                && !carried_by.is_some_and(|ticket| self.requests.is_waiting(ticket))
        });
        let mut received = Received {
            message: Rc::clone(&message),
            request: None,
            repeated: is_second_reply,
            batched: delivery.batched,
            duplicate_key: delivery.duplicate_key,
            carrier: carrier
                .and_then(|carrier| Some((Rc::clone(&carrier.sent), carrier.head.clone()?))),
        };
        if refuses_an_answer || is_second_reply {
            // It answers no open request of ours.
        } else if is_response(&message) || message.get("method").is_none() {
            self.take_response(&mut received, delivery.bytes, carried_by);
            if carried_by.is_some()
                && let Some(exchange) = delivery.exchange
                && let Some(carrier) = self.carriers.get_mut(&exchange)
            {
                carrier.has_brought_reply = true;
            }
        } else if message["id"].is_null() {
            self.take_notification(message, delivery.bytes);
        } else {
            self.take_question(&message, carried_by);
        }
        self.audience.show(Traffic::Received(received));
    }

    /// Fills in what `received` answers. It can be any JSON that has no method.
    fn take_response(&mut self, received: &mut Received, bytes: usize, carried_by: Option<Ticket>) {
        let message = &received.message;
        if let Some(subscription) = self.requests.open_subscription(&message["id"]) {
            self.outages.note_end(subscription);
        }
        // Over HTTP a reply with no id can answer only the request whose response it is in.
        let is_adrift = self.audience.terms.transport == Transport::Http
            && message["id"].is_null()
            && !carried_by.is_some_and(|ticket| self.requests.is_waiting(ticket));
        if !is_adrift && (is_response(message) || message.get("jsonrpc").is_some()) {
            received.request = self.requests.answer(message, bytes, carried_by);
        }
        let id = &message["id"];
        if let Some(request) = &received.request {
            self.has_answered |= !matches!(request.method(), "initialize" | "server/discover");
            self.note_own_task(request, &message["result"]);
        } else if !id.is_null() {
            received.repeated = self.requests.has_used(id);
            let id = text::brief(id);
            self.oddity = Some(format!(
                "a reply with the id {id}, which no open request has"
            ));
        } else if is_response(message) {
            received.request = self.requests.unconfirmed_notification();
        }
    }

    fn note_own_task(&mut self, request: &Sent, result: &Json) {
        if request.method() == "tools/call"
            && self.own_tasks.len() < MOST_OWN_TASKS
            && let Some(id) = result["task"]["taskId"].as_str()
            && id.len() <= LONGEST_ID
        {
            self.own_tasks.push(id.to_owned());
        }
    }

    fn take_notification(&mut self, notification: Rc<Json>, bytes: usize) {
        match notification["method"].as_str() {
            Some("notifications/tools/list_changed") => self.tools.note_announcement(),
            Some("notifications/progress") => self
                .progress_tokens
                .note_progress(&notification["params"][PROGRESS_KEY]),
            Some(ACKNOWLEDGEMENT) if self.requests.note_acknowledgement(&notification) => {
                self.acknowledgements.keep(Rc::clone(&notification), bytes);
            }
            _ => {}
        }
        // A client drops it, so it must not satisfy a `wait`.
        if !self.requests.is_of_cancelled_subscription(&notification) {
            self.notifications.keep(notification, bytes);
        }
    }

    fn take_question(&mut self, question: &Json, carried_by: Option<Ticket>) {
        let method = question["method"].as_str().unwrap_or_default();
        let response = match self.requests.answers_for(method, carried_by) {
            Some(answers) => answers.response(question),
            None => Answers::default().response(question),
        };
        let has_token = question["params"]["_meta"].get("progressToken").is_some();
        self.holds_response = has_token && self.responses_due.is_empty();
        self.responses_due.push(response);
    }
}

fn is_response(message: &Json) -> bool {
    message.get("result").is_some() || message.get("error").is_some()
}
