//! Why a step of signing in did not succeed.

use std::fmt;

/// Each holds a whole message.
#[derive(Clone, Debug)]
pub(crate) enum Obstacle {
    /// The address is not one that a server may send us to, so nothing was sent.
    Barred(String),
    /// No answer came, or one that only says "busy".
    Unreachable(String),
    /// The answer is a refusal, or is of no use.
    Refused(String),
    /// The authorization server shows a page.
    NeedsPerson(String),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Barred(message)
        | Self::Unreachable(message)
        | Self::Refused(message)
        | Self::NeedsPerson(message)) = self;
        formatter.write_str(message)
    }
}
