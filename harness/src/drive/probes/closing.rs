//! What a connection does not survive, or may not: input that is not JSON, and the end of input.

use super::probe::{Probe, Probed};
use crate::model::error_codes::PARSE_ERROR;
use crate::model::finding::{Finding, Level};
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Failure, Reply, Request, TIME_TO_EXIT};

const NOT_JSON_WORDS: &str = "Input that is not JSON";
/// Neither is the start of a JSON value. A server that decodes a stream, and not lines, would take
/// the next request for the rest of such a value, and never answer it.
const NOT_JSON: [&str; 2] = [r#"{"jsonrpc": "2.0", "method": }"#, "mcp-conform"];
/// A server may take each for a notification, or for a batch of none.
const NO_MESSAGES: [&str; 3] = ["[]", "null", r#"{"jsonrpc": "2.0"}"#];

impl Probe<'_> {
    /// A client must not send this, so silence is fine, and only a success is an error.
    pub async fn malformed_input(&mut self) -> Probed {
        self.spare_a_fragile_server()?;
        // The reply to this has no id, so no other such reply may still be on its way.
        self.session.settle().await?;
        for input in NOT_JSON {
            let reply = self
                .reply_to_malformed(NOT_JSON_WORDS, Request::raw(input))
                .await?;
            self.judge_parse_error(&reply);
            if self.has_found() {
                return Ok(());
            }
        }
        // A stdio server that dies of these would take with it what it had yet to show.
        if self.session.transport() != Transport::Http {
            return Ok(());
        }
        for input in NO_MESSAGES {
            let what = format!("The JSON {input}, which is no message,");
            let reply = self.reply_to_malformed(&what, Request::raw(input)).await?;
            if reply.result().is_some() || reply.status().is_some_and(|status| status >= 500) {
                self.report(Level::Warning, &what, &reply, "a refusal");
                break;
            }
        }
        Ok(())
    }

    fn judge_parse_error(&mut self, reply: &Reply) {
        let status = reply.status().unwrap_or_default();
        let is_accepted =
            self.session.transport() == Transport::Http && (200..300).contains(&status);
        if reply.error().is_some() {
            self.judge_refusal(NOT_JSON_WORDS, reply, PARSE_ERROR, Level::Warning);
        } else if reply.result().is_some() || is_accepted {
            self.report(Level::Error, NOT_JSON_WORDS, reply, "an error");
        } else if status >= 500 {
            self.report(Level::Warning, NOT_JSON_WORDS, reply, "a refusal");
        }
    }

    pub async fn shutdown(&mut self) -> Probed {
        let closed = self.session.close_within(self.server.time_to_exit()).await;
        self.server.lingers.set(closed.ending.exit.is_none());
        if let Some(crash) = closed.late_crash {
            if !self.session.has_got_irregular_input {
                return Err(crash.into());
            }
            // The irregular input just before this case may be the cause, and that only warns.
            let why = format!(
                "The server did not last until its input was closed: {}",
                crash.message
            );
            self.findings
                .push(Finding::warning(why).detail("stderr", &crash.stderr));
            return Ok(());
        }
        match closed.ending.exit {
            None => {
                let seconds = TIME_TO_EXIT.as_secs();
                let why = format!(
                    "The server still ran more than {seconds} s after its input was closed"
                );
                self.findings.push(Finding::warning(why));
            }
            Some(exit) if exit.is_abnormal() => {
                let why = format!("The server ended with {exit} when its input was closed");
                let crash = Failure::new(Cause::Crash, why).with_stderr(&closed.ending.stderr);
                self.findings.push(crash.finding().severity(Level::Warning));
            }
            Some(_) => {}
        }
        Ok(())
    }
}
