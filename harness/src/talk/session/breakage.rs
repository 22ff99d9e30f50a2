//! The end of a channel by a crash, a hang or something unreadable, and the words for it.

use super::channel::{A_NOTIFICATION, Awaited, Channel};
use super::failure::{Cause, Failure, Hang};
use super::intake::Obstacle;
use super::open_requests::{OpenRequest, RequestState};
use super::traffic::{Sent, Unreadable};
use crate::base::limits::MESSAGE_BYTES;
use crate::base::text;
use crate::talk::record::Sender;
use crate::talk::wire::{Connection, InputState};
use std::rc::Rc;
use std::time::Duration;

/// How long a server that has closed its output gets to exit, so that its status can be told.
const TIME_TO_DIE: Duration = Duration::from_millis(500);

impl Channel {
    pub async fn break_on(&mut self, obstacle: Obstacle, awaited: &str) -> Failure {
        let unreadable = |what: String| {
            let message = format!("while {awaited} was open, the server sent {what}");
            Failure::new(Cause::Unreadable, message)
        };
        // The limit is ours and the message may be sound, so the case is not failed.
        let past_limit =
            |problem: Unreadable| unreadable(problem.to_string()).with_cause(Cause::PastLimit);
        let failure = match obstacle {
            Obstacle::Oversized => unreadable(format!("a message larger than {MESSAGE_BYTES}")),
            Obstacle::TooDeep => past_limit(Unreadable::TooDeep),
            Obstacle::TooManyValues => past_limit(Unreadable::TooManyValues),
            Obstacle::Closed => self.crash(awaited).await,
        };
        self.broken = Some(failure.clone());
        failure
    }

    async fn crash(&mut self, awaited: &str) -> Failure {
        let ending = self.close(TIME_TO_DIE).await;
        let what = match (&ending.exit, &self.connection) {
            (Some(exit), _) => format!("ended with {exit}"),
            (None, Connection::Stdio(_)) => "closed its stdout".to_owned(),
            (None, Connection::Http(_)) => "closed its event stream".to_owned(),
        };
        let when = match awaited {
            A_NOTIFICATION => "between two requests".to_owned(),
            request => format!("before it answered {request}"),
        };
        let mut message = format!("the server {what} {when}{}", self.oddity_note());
        if self.intake.requests.has_just_cancelled_a_call() {
            message += "; an earlier call had been cancelled, and may be the cause";
        } else if let Some(suspect) = self.suspect_behind(awaited) {
            message += &format!("; the cause may also be the {suspect} before that");
        }
        Failure::new(Cause::Crash, message).with_stderr(&ending.stderr)
    }

    /// A server may die just after a reply. Of a call, the call itself is by far the likelier cause.
    fn suspect_behind(&self, awaited: &str) -> Option<String> {
        if self.terms().opening.is_null() {
            return None;
        }
        let [latest, earlier] = &self.suspects;
        let latest_method = latest.as_ref()?.0.method();
        let suspect = match awaited.trim_matches('`') {
            "ping" | "server/discover" => latest.as_ref()?,
            method if method == latest_method => earlier
                .as_ref()
                .filter(|(sent, _)| sent.method() != method)?,
            _ => return None,
        };
        name_of_suspect(suspect)
    }

    /// A request that found no server cannot have ended it. Nor is one likely to, just after a DELETE.
    pub fn suspect_of_lost_connection(&self, open: &OpenRequest) -> Option<String> {
        let RequestState::BrokeOff(break_off) = &open.state else {
            return None;
        };
        let mut suspects = self.suspects.iter().flatten();
        let suspect = suspects.find(|(sent, _)| !Rc::ptr_eq(sent, &open.sent))?;
        match suspect.0.other.as_deref() {
            Some(verb @ "DELETE") => Some(verb.to_owned()),
            _ if break_off.is_unreachable => name_of_suspect(suspect),
            _ => None,
        }
    }

    pub fn oddity_note(&self) -> String {
        match &self.intake.oddity {
            Some(oddity) => format!("; it sent {oddity}"),
            None => String::new(),
        }
    }

    /// Gives up on a server that has let `awaited` pass its deadline.
    pub async fn time_out(&mut self, awaited: Awaited<'_>) -> Failure {
        let input = self.connection.input_state();
        let note = match input {
            InputState::Unread => "; the server is not reading its input".to_owned(),
            InputState::AllRead | InputState::Unknown => self.oddity_note(),
        };
        let is_starting = self.terms().opening.is_null();
        let limit = if is_starting && awaited.deadline.length == self.start_timeout {
            "start timeout"
        } else {
            "timeout"
        };
        let seconds = awaited.deadline.length.as_millis() as f64 / 1000.0;
        let message = format!(
            "no reply to {} within the {limit} of {seconds} s{note}",
            awaited.name
        );
        self.intake
            .audience
            .record(Sender::Transport, message.as_bytes());
        let mut failure = Failure::new(Cause::Timeout, message);
        failure.hang = Some(Hang {
            request: awaited.name.to_owned(),
            input,
            got_garbled_reply: input != InputState::Unread && self.intake.oddity.is_some(),
        });
        self.broken = Some(failure.clone());
        let ending = self.close(Duration::ZERO).await;
        self.broken
            .insert(failure.with_stderr(&ending.stderr))
            .clone()
    }
}

fn name_of_suspect((sent, has_own_id): &(Rc<Sent>, bool)) -> Option<String> {
    let name = match sent.method() {
        "" => return None,
        method => format!("`{method}`"),
    };
    Some(if *has_own_id {
        format!("{name} with the id {}", text::brief(&sent.message["id"]))
    } else {
        name
    })
}
