//! A request as HTTP carries it, and the HTTP responses that are no reply to it.

use super::discovery::is_internal_error;
use super::failure::{Cause, Failure};
use super::headers;
use super::open_requests::{OpenRequest, RequestState};
use super::reply::describe_head;
use super::request::{Content, Expects, Request};
use super::traffic::Sent;
use crate::model::error_codes::INVALID_REQUEST;
use crate::model::revision::Revision;
use crate::talk::wire::{HttpRequest, RetryPolicy};
use reqwest::Method;
use std::time::Duration;

/// All but the body. `patience` is the most that it waits for a server that is busy.
pub(super) fn http_request(
    request: &Request,
    sent: &Sent,
    revision: Revision,
    patience: Duration,
) -> HttpRequest {
    let mut headers = Vec::new();
    if revision.is_modern() {
        headers = headers::mirrored(&sent.message, sent.tool());
    }
    headers.extend(request.headers.iter().cloned());
    let is_request = matches!(request.content, Content::Request { .. });
    let is_standalone = sent.opens_standalone_stream();
    HttpRequest {
        method: match &request.content {
            Content::Http(method) => method.clone(),
            _ => Method::POST,
        },
        path: request.path.clone(),
        headers,
        body: None,
        in_pieces: request.in_pieces,
        is_capitalized: request.is_capitalized,
        resumable: is_standalone || (!revision.is_modern() && is_request),
        is_standalone,
        retry: RetryPolicy {
            is_repeatable: !may_run_a_tool(sent),
            patience,
            accepted_statuses: request.statuses.clone(),
        },
    }
}

pub(super) fn may_run_a_tool(sent: &Sent) -> bool {
    let members = sent.message.items();
    let is_unreadable =
        sent.message.is_null() && sent.other.as_ref().is_some_and(|raw| raw.contains("tools"));
    // A server may serve a tool that it does not list, so only a probe's made-up name is harmless.
    let is_made_up = sent.probe && sent.listing.is_some() && sent.tool().is_none();
    is_unreadable
        || members
            .iter()
            .any(|member| member["method"].as_str() == Some("tools/call"))
        || (sent.method() == "tools/call" && !is_made_up)
}

/// Whether the server may have refused a second try for its id, which the first had used up.
pub(super) fn may_have_used_up_its_id(open: &OpenRequest) -> bool {
    open.reply.is_of_repeat()
        && open.reply.code() == Some(INVALID_REQUEST)
        && open.request.method().is_some()
        && !may_run_a_tool(&open.sent)
}

/// What went wrong over HTTP, if the request did not get what it expects.
pub(super) fn http_failure(open: &OpenRequest) -> Option<Failure> {
    let request = &open.request;
    if let RequestState::Stranded(cause, what_came) = &open.state {
        let message = format!("while {} was open, {what_came}", request.name());
        return Some(Failure::new(*cause, message));
    }
    if let RequestState::BrokeOff(break_off) = &open.state {
        let cause = if break_off.may_be_stale {
            Cause::Stale
        } else {
            Cause::Transport
        };
        let message = format!("{} failed: {}", request.name(), break_off.problem);
        let head = open.reply.http.as_ref();
        let mut failure = Failure::new(cause, message);
        failure.is_cut = head.is_some();
        failure.is_dropped = head.is_none_or(|head| head.is_success());
        return Some(failure);
    }
    let head = open.reply.http.as_ref()?;
    let lacks_its_reply = request.expects() == Expects::Reply && open.reply.message.is_null();
    let cause = if request.statuses.contains(&head.status) && !lacks_its_reply {
        return None;
    } else if let Some(cause) = Cause::of_status(head.status) {
        cause
    } else if lacks_its_reply {
        Cause::Transport
    } else {
        return None;
    };
    let message = format!("{} got {}", request.name(), describe_head(head));
    let mut failure = Failure::new(cause, message);
    failure.is_breakdown = is_internal_error(&open.reply);
    failure.is_dropped = head.is_success();
    failure.was_tried_once =
        cause == Cause::Busy && !open.reply.is_of_repeat() && head.header("retry-after").is_none();
    Some(failure)
}
