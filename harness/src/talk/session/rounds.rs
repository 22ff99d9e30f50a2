//! Waiting for requests, each of which may have to be sent again before it is over.

use super::conversation::Session;
use super::expiry::SignOfExpiry;
use super::failure::{Cause, Failure};
use super::open_requests::OpenRequest;
use super::over_http::may_have_used_up_its_id;
use super::reply::Reply;
use super::request::{Content, Ticket};
use crate::base::json::Json;
use crate::base::text;
use std::time::Duration;

const MOST_INPUT_ROUNDS: usize = 32;
/// A server that asks for nothing but another try is still at work. The pauses double from this.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
/// With no longer pauses than this part of the timeout, the rounds last for nearly all of it.
const PAUSES_IN_A_TIMEOUT: u32 = 20;

/// What has come of one of the requests that are awaited together.
enum Turn {
    /// It is still open, in this round of `input_required`.
    Open {
        round: usize,
    },
    /// It is sent again, as this round, after a pause.
    Pausing {
        round: usize,
        open: Box<OpenRequest>,
        pause: Duration,
    },
    Over(Result<Reply, Failure>),
    /// It is over, unless the session turns out to have ended.
    Doubtful(Result<Reply, Failure>, SignOfExpiry),
    /// It passed its deadline.
    Late,
    /// Its `cancel_after` has run out.
    ToCancel,
}

impl Session {
    /// The replies to several requests, each through its own `input_required` rounds and within
    /// its own deadline. One that is late ends the connection, but only once the others are over.
    /// A server may serve them in turn, so `--timeout` starts anew for the rest when one is answered.
    pub async fn wait_each(&mut self, tickets: &[Ticket]) -> Vec<Result<Reply, Failure>> {
        let mut turns: Vec<Turn> = tickets.iter().map(|_| Turn::Open { round: 1 }).collect();
        loop {
            let mut open = Vec::new();
            let mut has_served_one = false;
            for (ticket, turn) in tickets.iter().zip(&mut turns) {
                let was_open = matches!(turn, Turn::Open { .. });
                self.advance(*ticket, turn);
                self.go_on_after_pause(*ticket, turn).await;
                has_served_one |= was_open && matches!(turn, Turn::Over(Ok(_)));
                match turn {
                    Turn::Open { .. } => open.push(*ticket),
                    Turn::ToCancel => *turn = Turn::Over(self.give_up(*ticket).await),
                    Turn::Over(_) | Turn::Doubtful(..) | Turn::Late | Turn::Pausing { .. } => {}
                }
            }
            if open.is_empty() {
                break;
            }
            if has_served_one {
                self.channel.intake.requests.renew_deadlines(&open);
            }
            if let Err(failure) = self.pump_for_any(&open).await {
                for turn in turns
                    .iter_mut()
                    .filter(|turn| matches!(turn, Turn::Open { .. }))
                {
                    *turn = Turn::Over(Err(failure.clone()));
                }
            }
        }
        for (ticket, turn) in tickets.iter().zip(&mut turns) {
            self.decide(*ticket, turn).await;
        }
        let replies = turns.into_iter().map(|turn| match turn {
            Turn::Over(reply) | Turn::Doubtful(reply, _) => reply,
            Turn::Open { .. } | Turn::Pausing { .. } | Turn::Late | Turn::ToCancel => {
                Err(Failure::interrupted())
            }
        });
        replies.collect()
    }

    async fn give_up(&mut self, ticket: Ticket) -> Result<Reply, Failure> {
        self.cancel(ticket).await?;
        self.observations += 1;
        Ok(Reply {
            was_cancelled: true,
            ..Reply::default()
        })
    }

    /// For a request of which nothing more will come.
    async fn decide(&mut self, ticket: Ticket, turn: &mut Turn) {
        *turn = match std::mem::replace(turn, Turn::Late) {
            Turn::Late => Turn::Over(Err(self.time_out(ticket).await)),
            Turn::Doubtful(reply, sign) => {
                let patience = self.options.reply_timeout();
                let is_alive = self.channel.rule_out_expiry(sign, patience).await;
                Turn::Over(is_alive.and(reply))
            }
            other => other,
        };
    }

    fn advance(&mut self, ticket: Ticket, turn: &mut Turn) {
        let Turn::Open { round } = *turn else {
            return;
        };
        if let Some(open) = self.channel.intake.requests.get(ticket)
            && open.is_waiting()
        {
            if open.deadline.has_passed() {
                *turn = match open.request.cancel_after {
                    Some(_) => Turn::ToCancel,
                    None => Turn::Late,
                };
            }
            return;
        }
        let sign = self.channel.sign_of_expiry(ticket);
        let next = self
            .channel
            .conclude(ticket)
            .and_then(|open| self.follow_up(open, round));
        let next = next.unwrap_or_else(|failure| Turn::Over(Err(failure)));
        *turn = match (next, sign) {
            (Turn::Over(reply), Some(sign)) => Turn::Doubtful(reply, sign),
            (next, _) => next,
        };
    }

    /// In 2026-07-28 a server asks its client by a result, and the request is sent again with
    /// the answers.
    fn follow_up(&mut self, mut open: OpenRequest, round: usize) -> Result<Turn, Failure> {
        let takes_rounds = self.revision().is_modern() && !open.request.probe;
        let name = open.request.name();
        if round == 1 && may_have_used_up_its_id(&open) {
            if open.request.id.is_some() {
                let message = format!("{name} had to be sent again, and its id was then refused");
                return Err(Failure::new(Cause::Stale, message));
            }
            return Ok(Turn::Pausing {
                round: round + 1,
                open: Box::new(open),
                pause: Duration::ZERO,
            });
        }
        let (Some(result), Content::Request { params, .. }, true) = (
            open.reply.request_for_input(),
            &mut open.request.content,
            takes_rounds,
        ) else {
            self.observations += 1;
            open.reply.asked = open.answers.asked;
            open.reply.took = open.deadline.elapsed() + open.in_line;
            return Ok(Turn::Over(Ok(open.reply)));
        };
        if !open
            .answers
            .fill(result, params.get_or_insert_with(Json::object))
        {
            let asked = text::brief(&result["inputRequests"]);
            let message = format!("{name} needs input that has no `answers`: {asked}");
            return Err(Failure::new(Cause::Refused, message));
        }
        let pause = if result["inputRequests"].members().next().is_some() {
            Duration::ZERO
        } else {
            let doubled = FIRST_PAUSE.saturating_mul(1 << (round - 1));
            doubled.min(open.deadline.length / PAUSES_IN_A_TIMEOUT)
        };
        if round == MOST_INPUT_ROUNDS || (!pause.is_zero() && pause * 2 >= open.deadline.left()) {
            let message = format!("{name} still needed input after {round} rounds");
            return Err(Failure::new(Cause::Refused, message));
        }
        open.request.id = None;
        Ok(Turn::Pausing {
            round: round + 1,
            open: Box::new(open),
            pause,
        })
    }

    async fn go_on_after_pause(&mut self, ticket: Ticket, turn: &mut Turn) {
        *turn = match std::mem::replace(turn, Turn::Late) {
            Turn::Pausing { round, open, pause } => {
                let paused = Box::pin(self.idle(pause)).await;
                let sent = paused.and_then(|()| {
                    self.channel
                        .send_as(ticket, open.request, open.deadline, open.answers)
                });
                sent.map_or_else(
                    |failure| Turn::Over(Err(failure)),
                    |()| Turn::Open { round },
                )
            }
            other => other,
        };
    }
}
