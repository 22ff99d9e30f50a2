//! Why a request got no reply.

use super::stderr;
use crate::base::error::Error;
use crate::base::text;
use crate::model::finding::Finding;
use crate::model::finding::Severity;
use crate::model::outcome::Outcome;
use crate::talk::wire::{BUSY_STATUSES, DENIED_STATUSES, InputState};
use std::fmt;
use std::ops::{Deref, DerefMut};

/// Its name is the `kind` of the finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Cause {
    Timeout,
    Crash,
    /// A reply passed a limit or could not be read.
    Unreadable,
    /// The connection failed, or HTTP answered with no message.
    Transport,
    /// It got a status such as 429 or 503, for as long as it was tried.
    Busy,
    /// It got 401 or 403.
    Denied,
    /// It went out on a kept connection, which the server may have closed just before. Or the
    /// stream for notifications was cut or ended.
    Stale,
    /// The server had ended the session, as it may at any time. No tool has run.
    SessionEnded,
    /// The server ended the session while a call was open. The tool may have run.
    SessionLost,
    /// The server answered, but not with what is needed to go on.
    Refused,
    /// The reply may be sound, but holds more values or levels than the harness reads.
    #[strum(serialize = "refused")]
    PastLimit,
    /// The request was not sent, because of an earlier failure.
    #[strum(serialize = "not-run")]
    NotSent,
    Interrupted,
}

impl Cause {
    /// For a status that a gateway may give in the server's place.
    pub fn of_status(status: u16) -> Option<Self> {
        if BUSY_STATUSES.contains(&status) {
            Some(Self::Busy)
        } else {
            DENIED_STATUSES.contains(&status).then_some(Self::Denied)
        }
    }

    /// Whether the request was turned away or given up for a reason that is no fault.
    pub fn is_blameless(self) -> bool {
        matches!(
            self,
            Self::Interrupted
                | Self::Busy
                | Self::Denied
                | Self::Stale
                | Self::SessionEnded
                | Self::SessionLost
        )
    }
}

/// Boxed, since thousands of `?` pass it on, and the code that copies it would swell the binary.
#[derive(Clone, Debug)]
pub(crate) struct Failure(Box<Details>);

#[derive(Clone, Debug)]
pub(crate) struct Details {
    pub cause: Cause,
    pub message: String,
    /// The end of the server's stderr.
    pub stderr: String,
    /// For a timeout.
    pub hang: Option<Hang>,
    /// The response began, and the connection broke before its reply.
    pub is_cut: bool,
    /// HTTP brought neither a reply nor a failing status.
    pub is_dropped: bool,
    /// It got a status such as 502 with no `Retry-After`, and was not sent again.
    pub was_tried_once: bool,
    /// The message names an earlier request as the likely cause.
    pub has_suspect: bool,
    /// The server answered with an internal error, which is no refusal.
    pub is_breakdown: bool,
    /// What kept the connection from opening breaks a MUST.
    pub is_breach: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Hang {
    /// The name of the request that got no reply.
    pub request: String,
    pub input: InputState,
    /// Something came that was meant as a reply, and could not be taken as one.
    pub got_garbled_reply: bool,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            cause,
            message: message.into(),
            stderr: String::new(),
            hang: None,
            is_cut: false,
            is_dropped: false,
            was_tried_once: false,
            has_suspect: false,
            is_breakdown: false,
            is_breach: false,
        }))
    }

    pub fn interrupted() -> Self {
        Self::new(
            Cause::Interrupted,
            "the run was interrupted before this case could finish",
        )
    }

    pub fn with_stderr(mut self, stderr: &str) -> Self {
        self.stderr = stderr::excerpt(stderr);
        self
    }

    /// Says how its request differed from the usual one, which may be served all the same.
    pub fn of_request_with(mut self, difference: &str) -> Self {
        if matches!(self.cause, Cause::Timeout | Cause::Transport | Cause::Crash)
            && !self.has_suspect
        {
            self.message += &format!("; the request had {difference}");
        }
        if let Some(hang) = &mut self.hang {
            hang.request += &format!(" with {difference}");
        }
        self
    }

    pub fn with_cause(mut self, cause: Cause) -> Self {
        self.cause = cause;
        self
    }

    /// The line of its stderr that says most.
    pub fn last_words(&self) -> Option<&str> {
        stderr::last_words(&self.stderr)
    }

    /// The same failure, as it concerns a case that needed the server afterwards.
    pub fn as_consequence(&self) -> Self {
        let mut failure = self.clone();
        if failure.cause != Cause::Interrupted {
            failure.cause = Cause::NotSent;
        }
        failure
    }

    /// A crash or hang fails the case that met it. Those that it kept from running are unjudged.
    pub fn finding(&self) -> Finding {
        let severity = match self.cause {
            Cause::Timeout | Cause::Crash | Cause::Unreadable | Cause::Transport => {
                Severity::NoReply
            }
            Cause::Busy
            | Cause::Denied
            | Cause::Stale
            | Cause::SessionEnded
            | Cause::SessionLost
            | Cause::Refused
            | Cause::PastLimit
            | Cause::NotSent
            | Cause::Interrupted => Severity::Unjudged,
        };
        let mut finding = Finding::new(severity, &self.message)
            .kind(<&str>::from(self.cause))
            .stderr(&self.stderr);
        finding.evidence.has_sign_of_life = self.has_sign_of_life();
        finding
    }

    /// A server that drops a connection, garbles a reply or refuses a list may well be running.
    fn has_sign_of_life(&self) -> bool {
        match self.cause {
            Cause::Transport | Cause::Unreadable | Cause::Refused | Cause::PastLimit => true,
            Cause::Timeout => self
                .hang
                .as_ref()
                .is_some_and(|hang| hang.got_garbled_reply),
            _ => false,
        }
    }
}

impl Deref for Failure {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Failure {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl From<Failure> for Finding {
    fn from(failure: Failure) -> Self {
        failure.finding()
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::server(failure.to_string())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&text::visible(&self.message))?;
        if !self.stderr.is_empty() {
            formatter.write_str("\nthe end of its stderr:")?;
        }
        self.stderr
            .lines()
            .try_for_each(|line| write!(formatter, "\n  | {}", text::visible_lines(line)))
    }
}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Self {
        failure.finding().into()
    }
}
