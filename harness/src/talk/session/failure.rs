//! Why a request got no reply.

use crate::base::text;
use crate::model::finding::Finding;
use crate::model::finding::Severity;
use crate::model::outcome::Outcome;
use std::fmt;

const STDERR_LINES_SHOWN: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Timeout,
    Crash,
    /// A reply passed a limit or could not be read.
    Unreadable,
    /// The connection failed, or HTTP answered with no message.
    Transport,
    /// The server answered, but not with what is needed to go on.
    Refused,
    /// The request was not sent, because of an earlier failure.
    NotSent,
    Interrupted,
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub cause: Cause,
    pub message: String,
    /// The end of the server's stderr.
    pub stderr: String,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self {
            cause,
            message: message.into(),
            stderr: String::new(),
        }
    }

    pub fn interrupted() -> Self {
        Self::new(
            Cause::Interrupted,
            "the run was interrupted before this case could finish",
        )
    }

    pub fn with_stderr(self, stderr: &str) -> Self {
        let stderr = crate::base::secrets::redact(stderr);
        let lines = stderr
            .lines()
            .filter(|line| !line.trim().is_empty())
            .rev()
            .take(STDERR_LINES_SHOWN);
        let mut last: Vec<_> = lines.map(|line| end_of(line, 300)).collect();
        last.reverse();
        Self {
            stderr: last.join("\n"),
            ..self
        }
    }

    /// The same failure, as it concerns a case that needed the server afterwards.
    pub fn as_consequence(&self) -> Self {
        match self.cause {
            Cause::NotSent | Cause::Interrupted => self.clone(),
            _ => Self {
                cause: Cause::NotSent,
                message: self.message.to_string(),
                ..self.clone()
            },
        }
    }

    /// A crash or hang fails the case that met it. The cases that it kept from running are unjudged.
    pub fn finding(&self) -> Finding {
        let (kind, unjudged) = match self.cause {
            Cause::Timeout => ("timeout", false),
            Cause::Crash => ("crash", false),
            Cause::Unreadable => ("unreadable", false),
            Cause::Transport => ("transport", false),
            Cause::Refused => ("refused", true),
            Cause::NotSent => ("not-run", true),
            Cause::Interrupted => ("interrupted", true),
        };
        let finding = Finding::new(
            if unjudged {
                Severity::Unjudged
            } else {
                Severity::NoReply
            },
            &self.message,
        )
        .kind(kind);
        if self.stderr.is_empty() {
            finding
        } else {
            finding.detail("stderr", &self.stderr)
        }
    }
}

fn end_of(line: &str, characters: usize) -> String {
    match line.char_indices().rev().nth(characters) {
        Some((start, _)) => format!("…{}", &line[start..]),
        None => line.to_owned(),
    }
}

impl From<Failure> for Finding {
    fn from(failure: Failure) -> Self {
        failure.finding()
    }
}

impl From<Failure> for crate::base::error::Error {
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
