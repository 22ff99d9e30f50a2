//! A request arrives whole, however large it is and wherever it is cut on its way.
//!
//! The request is a call of a tool that is not listed. Its refusal shows that it arrived, and often
//! quotes the name as the server read it.

use super::made_up::UNKNOWN;
use super::probe::{Probe, Probed, Stop, untested};
use crate::base::json::{Json, json};
use crate::model::error_codes::PARSE_ERROR;
use crate::model::finding::{Finding, Level};
use crate::talk::session::{Cause, Reply, Request};

/// More than the 64 KiB of a pipe and of many line readers, and less than the 100 kB to which some
/// web frameworks limit a body.
const LARGE_KILOBYTES: usize = 80;
const WIDE_CHARACTER: char = '漢';
const TOO_LARGE: u16 = 413;

fn call(text: &str) -> Request {
    Request::call(
        &format!("{UNKNOWN}-{WIDE_CHARACTER}"),
        json!({"text": text}),
    )
}

fn in_pieces(request: Request) -> Request {
    Request {
        in_pieces: true,
        ..request
    }
}

/// Whether the two are refusals of the same sort.
fn is_like(reply: &Reply, control: &Reply) -> bool {
    reply.code() == control.code() && reply.status() == control.status()
}

fn quotes_the_name(reply: &Reply) -> bool {
    let mut is_quoted = false;
    reply.message.walk(&mut |_, value: &Json| {
        is_quoted |= value
            .as_str()
            .is_some_and(|text| text.contains(WIDE_CHARACTER));
    });
    is_quoted
}

impl Probe<'_> {
    pub async fn request_in_pieces(&mut self) -> Probed {
        self.spare_a_fragile_server()?;
        self.unless_it_hung(&Request::call(UNKNOWN, Json::Null).name())?;
        let control = self.session.ask(call("a")).await?;
        if control.message.is_null() || control.code() == Some(PARSE_ERROR) {
            return untested("a small call of a tool that is not listed was not answered as one");
        }
        self.small_in_pieces(&control).await?;
        self.large_in_pieces(&control).await
    }

    async fn small_in_pieces(&mut self, control: &Reply) -> Probed {
        let what = "A small request that is written in pieces";
        let reply = self.ask_in_pieces(what, call("a")).await?;
        if !is_like(&reply, control) {
            self.report(
                Level::Warning,
                what,
                &reply,
                "the same reply as in one piece",
            );
            return Err(Stop::Silence);
        }
        if quotes_the_name(control) && reply.message.compact().contains('\u{FFFD}') {
            let why = "A character is replaced when its bytes arrive in two pieces";
            let finding = Finding::error(why)
                .kind("characters-replaced")
                .detail("in one piece", control.describe())
                .detail("in pieces", reply.describe())
                .fix("collect the bytes of a whole message, and only then decode them as UTF-8");
            self.findings.push(finding);
        }
        Ok(())
    }

    async fn large_in_pieces(&mut self, control: &Reply) -> Probed {
        let what = format!("A request of {LARGE_KILOBYTES} kB that is written in pieces");
        let request = call(&"a".repeat(LARGE_KILOBYTES * 1000));
        let reply = self.ask_in_pieces(&what, request).await?;
        if !is_like(&reply, control) && reply.status() != Some(TOO_LARGE) {
            self.report(
                Level::Warning,
                &what,
                &reply,
                "the same reply as a small one",
            );
        }
        Ok(())
    }

    /// Silence, a parse error or the loss of the server, is an error and ends the probe.
    async fn ask_in_pieces(&mut self, what: &str, request: Request) -> Result<Reply, Stop> {
        match self.session.ask(in_pieces(request)).await {
            Ok(reply) if reply.is_silence() => {
                let why = format!("{what} gets no reply, although a small one in one piece does");
                self.findings.push(Finding::error(why).kind("dropped"));
                Err(Stop::Silence)
            }
            Ok(reply) if reply.code() == Some(PARSE_ERROR) => {
                let why = format!("{what} gets a parse error, as if each piece were a message");
                self.findings.push(Finding::error(why).kind("parse-error"));
                Err(Stop::Silence)
            }
            Ok(reply) => Ok(reply),
            // A server that turns a body away early may close the connection while it is written.
            Err(failure) if failure.cause == Cause::Transport => {
                let why = format!("{what} is cut off: {}", failure.message);
                self.findings.push(Finding::warning(why).kind("cut-off"));
                Err(Stop::Silence)
            }
            Err(mut failure) => {
                failure.message = format!("{what}: {}", failure.message);
                Err(failure.into())
            }
        }
    }
}
