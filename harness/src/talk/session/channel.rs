//! A connection with its open requests: sending, taking in traffic, and closing.

use super::answered::Answered;
use super::answers::Answers;
use super::audience::{Audience, SessionTerms};
use super::deadline::Deadline;
use super::draft::{Draft, Queued};
use super::envelope;
use super::failure::{Cause, Failure};
use super::intake::{Carrier, Intake};
use super::open_requests::{OpenRequest, RequestState};
use super::options::Options;
use super::over_http::{http_failure, http_request, may_run_a_tool};
use super::reply::Reply;
use super::request::{Content, Expects, Request, Ticket};
use super::traffic::{Sent, Traffic};
use super::waiting_answers::WaitingAnswers;
use crate::base::interrupt::Interrupt;
use crate::base::json::Json;
use crate::model::catalog::name_of;
use crate::model::revision::Revision;
use crate::talk::record::Sender;
use crate::talk::wire::{Connection, Ending, Event, ExchangeId, Head, HttpRequest, SESSION_HEADER};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// How long a response that can wait does so, if nothing else comes.
const RESPONSE_HOLD: Duration = Duration::from_millis(100);
/// Over HTTP each takes a connection.
const MOST_ANSWERS_AT_ONCE: usize = 64;

/// The name of what is awaited while no request is open.
pub(super) const A_NOTIFICATION: &str = "a notification";

/// What [`Channel::pump`] waits for.
#[derive(Clone, Copy)]
pub(super) struct Awaited<'a> {
    /// For the message of a failure, such as "`ping`".
    pub name: &'a str,
    pub deadline: Deadline,
    /// A clean-up step is waited for even after Ctrl-C.
    pub is_cleanup: bool,
}

impl<'a> Awaited<'a> {
    pub fn new(name: &'a str, deadline: Deadline) -> Self {
        Self {
            name,
            deadline,
            is_cleanup: false,
        }
    }
}

pub(super) struct Channel {
    pub connection: Connection,
    pub intake: Intake,
    /// After this failure nothing more is sent.
    pub broken: Option<Failure>,
    /// How many requests were sent that may have run a tool.
    pub calls: usize,
    /// The request that goes out as soon as an earlier one is answered.
    pub queued: Option<Queued>,
    /// In 2026-07-28 a server logs only for a request that asks.
    pub asks_for_logs: bool,
    /// The last two messages but plain pings, the latest first, and whether each had an id of its own choice.
    pub suspects: [Option<(Rc<Sent>, bool)>; 2],
    /// The listed tool that was last called, and when.
    pub last_call: Option<(String, Instant)>,
    interrupt: Interrupt,
    /// The most that one request waits for a server that is busy.
    patience: Duration,
    pub start_timeout: Duration,
    answered: Answered,
    waiting_answers: WaitingAnswers,
}

impl Channel {
    pub fn new(
        connection: Connection,
        number: usize,
        revision: Revision,
        options: &Options,
    ) -> Self {
        let terms = SessionTerms {
            revision,
            transport: connection.transport(),
            opening: Json::Null,
        };
        Self {
            connection,
            intake: Intake::new(Audience::new(number, terms, options)),
            broken: None,
            calls: 0,
            queued: None,
            asks_for_logs: false,
            suspects: [None, None],
            last_call: None,
            interrupt: options.interrupt.clone(),
            patience: options.timeout,
            start_timeout: options.start_timeout,
            answered: Answered::default(),
            waiting_answers: WaitingAnswers::default(),
        }
    }

    pub fn terms(&self) -> &SessionTerms {
        &self.intake.audience.terms
    }

    /// Sends without waiting.
    pub fn send(&mut self, request: Request, deadline: Deadline) -> Result<Ticket, Failure> {
        let ticket = self.intake.requests.next_ticket();
        let answers = Answers::new(request.answers.clone());
        self.send_as(ticket, request, deadline, answers)?;
        Ok(ticket)
    }

    /// As [`Self::send`], for a further round of a request, which keeps its ticket and answers.
    pub fn send_as(
        &mut self,
        ticket: Ticket,
        request: Request,
        deadline: Deadline,
        answers: Answers,
    ) -> Result<(), Failure> {
        let draft = self.draft(request);
        self.send_draft(ticket, draft, deadline, answers)
    }

    /// It is good until another request is sent, since it has the next id.
    pub fn draft(&self, mut request: Request) -> Draft {
        if self.asks_for_logs {
            envelope::ask_for_logs(&mut request);
        }
        let next_id = self.intake.requests.next_id();
        let sent = Sent {
            message: envelope::message(
                &request,
                self.terms().revision,
                next_id,
                self.intake.progress_tokens,
            ),
            other: match &request.content {
                Content::Raw(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
                Content::Http(method) => Some(method.to_string()),
                Content::Request { .. } | Content::Notification { .. } => None,
            },
            probe: request.probe || request.bare || !request.headers.is_empty(),
            cleanup: request.cleanup,
            listing: self.intake.tools.listing.clone(),
            has_changed_headers: !request.headers.is_empty(),
            second_session: match request.headers.as_slice() {
                [(name, id)] if name == SESSION_HEADER => id.clone(),
                _ => None,
            },
        };
        let body = match &request.content {
            Content::Raw(bytes) => Some(bytes.clone()),
            Content::Http(_) => None,
            _ if request.ascii => Some(sent.message.ascii().into_bytes()),
            _ => Some(sent.message.compact().into_bytes()),
        };
        Draft {
            request,
            sent: Rc::new(sent),
            body,
        }
    }

    pub fn send_draft(
        &mut self,
        ticket: Ticket,
        draft: Draft,
        deadline: Deadline,
        answers: Answers,
    ) -> Result<(), Failure> {
        let Draft {
            request,
            sent,
            body,
        } = draft;
        if let Some(failure) = &self.broken {
            return Err(failure.as_consequence());
        }
        if self.interrupt.has_come() && !request.cleanup {
            return Err(Failure::interrupted());
        }
        self.note_sending(&request, &sent);
        let exchange = self.transmit(&sent, body, &request, Some(ticket))?;
        let state = if request.expects() == Expects::Nothing && exchange.is_none() {
            RequestState::Done
        } else {
            RequestState::Waiting
        };
        let open = OpenRequest {
            request,
            sent,
            exchange,
            deadline,
            in_line: Duration::ZERO,
            answers,
            reply: Reply::default(),
            state,
            is_written_off: false,
            is_acknowledged: false,
        };
        self.intake.requests.insert(ticket, open);
        Ok(())
    }

    fn note_sending(&mut self, request: &Request, sent: &Rc<Sent>) {
        if matches!(request.content, Content::Request { .. }) && request.id.is_none() {
            self.intake.requests.use_up_id();
        }
        let has_own_id = request.id.is_some();
        if has_own_id || !matches!(sent.method(), "ping" | "server/discover") {
            self.suspects = [Some((Rc::clone(sent), has_own_id)), self.suspects[0].take()];
        }
        if request.is_foreign {
            self.intake.audience.leave_out(sent);
        }
        if sent.method() == "notifications/cancelled" {
            self.intake
                .requests
                .note_cancellation(&sent.message["params"]["requestId"]);
        }
        self.calls += usize::from(may_run_a_tool(sent));
        let tools = &mut self.intake.tools;
        tools.may_have_changed |= sent.method() == "tools/call";
        if let Some(tool) = sent.tool() {
            tools.history.note_call(name_of(tool));
            self.last_call = Some((name_of(tool).to_owned(), Instant::now()));
        }
    }

    /// Puts bytes on the wire. Over HTTP it returns the exchange that carries them.
    fn transmit(
        &mut self,
        sent: &Rc<Sent>,
        body: Option<Vec<u8>>,
        request: &Request,
        ticket: Option<Ticket>,
    ) -> Result<Option<ExchangeId>, Failure> {
        let revision = self.terms().revision;
        let recorded = body.as_deref().or(sent.other.as_deref().map(str::as_bytes));
        self.intake
            .audience
            .record(Sender::Client, recorded.unwrap_or_default());
        let not_sent = |problem| Failure::new(Cause::NotSent, problem);
        let exchange = match &mut self.connection {
            Connection::Stdio(stdio) => {
                let line =
                    body.ok_or_else(|| not_sent(format!("{} needs --url", request.name())))?;
                if request.in_pieces {
                    stdio.send_in_pieces(&line);
                } else {
                    stdio.send(&line);
                }
                None
            }
            Connection::Http(http) => {
                let exchange = http
                    .send(HttpRequest {
                        body,
                        ..http_request(request, sent, revision, self.patience)
                    })
                    .map_err(not_sent)?;
                let carrier = Carrier {
                    sent: Rc::clone(sent),
                    ticket,
                    head: None,
                    has_brought_reply: false,
                };
                self.intake.carriers.insert(exchange, carrier);
                if request.is_replay {
                    self.intake.replays.insert(exchange);
                }
                Some(exchange)
            }
        };
        self.intake.audience.show(Traffic::Sent(Rc::clone(sent)));
        Ok(exchange)
    }

    /// Answers the server's own requests, as fast as it takes the answers.
    fn send_responses(&mut self) {
        for message in std::mem::take(&mut self.intake.responses_due) {
            self.waiting_answers.add(message);
        }
        while !self.waiting_answers.is_empty()
            && self.has_room_for_an_answer()
            && let Some((message, body)) = self.waiting_answers.take_oldest()
        {
            let sent = Rc::new(Sent::plain(message));
            let _ = self.transmit(&sent, Some(body), &Request::raw(""), None);
        }
    }

    fn has_room_for_an_answer(&self) -> bool {
        let carriers = self.intake.carriers.values();
        let under_way = carriers.filter(|carrier| carrier.sent.is_answer());
        !self.connection.is_congested() && under_way.count() < MOST_ANSWERS_AT_ONCE
    }

    /// Takes in traffic until `is_over` holds; false if the deadline comes first.
    /// Other traffic never extends the deadline.
    pub async fn pump(
        &mut self,
        awaited: Awaited<'_>,
        is_over: impl Fn(&Intake) -> bool,
    ) -> Result<bool, Failure> {
        let heeds_interrupt = !(awaited.is_cleanup && self.interrupt.has_come());
        let mut expiry = std::pin::pin!(tokio::time::sleep_until(awaited.deadline.at));
        while !is_over(&self.intake) {
            if let Some(failure) = &self.broken {
                return Err(failure.as_consequence());
            }
            // A flood is always ready, so the clock is read here and the signal is let through.
            tokio::task::coop::consume_budget().await;
            if awaited.deadline.has_passed() {
                return Ok(false);
            }
            self.intake.holds_response = false;
            let is_holding = !self.intake.responses_due.is_empty();
            let closing = self.answered.next_closing();
            let closes_at = closing.unwrap_or(awaited.deadline).at;
            let event = tokio::select! {
                biased;
                () = self.interrupt.wait(), if heeds_interrupt => {
                    return Err(Failure::interrupted());
                }
                event = self.connection.next() => event,
                () = async { tokio::time::sleep(RESPONSE_HOLD).await }, if is_holding => {
                    self.send_responses();
                    continue;
                }
                () = async { tokio::time::sleep_until(closes_at).await }, if closing.is_some() => {
                    self.close_overdue_streams();
                    continue;
                }
                () = &mut expiry => return Ok(false),
            };
            self.adopt_session_id(&event);
            if let Err(obstacle) = self.take_and_send_queued(event) {
                return Err(self.break_on(obstacle, awaited.name).await);
            }
            if !self.intake.holds_response {
                self.send_responses();
            }
        }
        Ok(true)
    }

    /// As [`Self::pump`], until any one of these requests is over.
    pub async fn pump_for(
        &mut self,
        awaited: Awaited<'_>,
        any_of: &[Ticket],
    ) -> Result<bool, Failure> {
        self.pump(awaited, |intake| {
            any_of
                .iter()
                .any(|ticket| !intake.requests.is_waiting(*ticket))
        })
        .await
    }

    /// The response to the opening `initialize` may name a session for all later requests.
    fn adopt_session_id(&mut self, event: &Event) {
        if let Event::Head(exchange, head) = event
            && self.terms().opening.is_null()
            && let Some(carrier) = self.intake.carriers.get(exchange)
            && carrier.sent.method() == "initialize"
            && let Some(http) = self.connection.http_mut()
        {
            http.session = head.header(SESSION_HEADER).map(str::to_owned);
        }
    }

    /// Takes a request that is no longer waiting out of the open ones.
    pub fn conclude(&mut self, ticket: Ticket) -> Result<OpenRequest, Failure> {
        let Some(mut open) = self.intake.requests.remove(ticket) else {
            return Err(Failure::new(
                Cause::NotSent,
                "the request is no longer open",
            ));
        };
        if open.reply.message.is_null() && open.reply.http.as_deref().is_some_and(Head::is_success)
        {
            open.reply.oddity_note = self.oddity_note();
        }
        self.intake.oddity = None;
        match open.exchange {
            Some(exchange) if open.request.expects() == Expects::Head => self.hang_up(exchange),
            Some(exchange) => self.let_run_out(exchange),
            None => {}
        }
        let Some(mut failure) = http_failure(&open) else {
            return Ok(open);
        };
        failure.message += &open.reply.oddity_note;
        // With no status the server may be gone.
        if open.reply.status().is_none() && failure.cause != Cause::Stale {
            if let Some(suspect) = self.suspect_of_lost_connection(&open) {
                failure.message += &format!("; the cause may be the {suspect} before that");
                failure.has_suspect = true;
            }
            self.broken = Some(failure.clone());
        }
        Err(failure)
    }

    pub fn let_run_out(&mut self, exchange: ExchangeId) {
        if let Some(carrier) = self.intake.carriers.get_mut(&exchange) {
            carrier.ticket = None;
            let head = carrier.head.as_deref();
            self.answered
                .add(exchange, head.is_some_and(Head::is_event_stream));
        }
        if let Some(http) = self.connection.http_mut() {
            http.let_run_out(exchange);
        }
        self.close_overdue_streams();
    }

    fn close_overdue_streams(&mut self) {
        self.answered
            .forget_ended(|exchange| self.intake.carriers.contains_key(&exchange));
        while let Some(oldest) = self.answered.take_overdue() {
            self.hang_up(oldest);
        }
    }

    pub fn hang_up(&mut self, exchange: ExchangeId) {
        if let Some(http) = self.connection.http_mut() {
            http.hang_up(exchange);
        }
        self.intake.carriers.remove(&exchange);
    }

    /// Every connection ends here. What the server still sends is taken in like any other traffic,
    /// unless the channel is broken: then it is the rest of something that was reported already.
    pub async fn close(&mut self, patience: Duration) -> Ending {
        let mut is_readable = self.broken.is_none();
        self.broken
            .get_or_insert_with(|| Failure::new(Cause::NotSent, "the connection was closed"));
        let take_late = |event| {
            is_readable = is_readable && self.intake.take(event).is_ok();
            self.intake.responses_due.clear();
        };
        self.connection.close(patience, take_late).await
    }
}
