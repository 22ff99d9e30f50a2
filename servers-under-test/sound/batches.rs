//! Taking batches apart in front of rmcp, which refuses them although 2025-03-26 requires them.

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::HashMap;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};

const LARGEST_BODY: usize = 64 << 20;

/// The messages of a batch, or else the input as it is.
fn split(input: &[u8]) -> Vec<&[u8]> {
    match serde_json::from_slice::<Vec<&RawValue>>(input) {
        Ok(batch) if !batch.is_empty() => batch
            .into_iter()
            .map(|message| message.get().as_bytes())
            .collect(),
        _ => vec![input],
    }
}

/// A message that rmcp cannot read, such as one with a lone surrogate, without its `params`.
/// `None` for any other message.
///
/// rmcp would drop it, and its sender would wait for ever. Without `params`, it is refused.
fn without_unreadable_params(message: &[u8]) -> Option<Vec<u8>> {
    if serde_json::from_slice::<Value>(message).is_ok() {
        return None;
    }
    let mut members: HashMap<String, &RawValue> = serde_json::from_slice(message).ok()?;
    members.remove("params");
    serde_json::to_vec(&members).ok()
}

/// Copies `input` to `output` with one message on each line.
pub(super) async fn split_lines(
    input: impl AsyncRead + Unpin,
    mut output: impl AsyncWrite + Unpin,
) -> std::io::Result<()> {
    let mut lines = BufReader::new(input).split(b'\n');
    while let Some(line) = lines.next_segment().await? {
        for message in split(&line) {
            let mended = without_unreadable_params(message);
            let message = mended.as_deref().unwrap_or(message);
            output.write_all(&[message, b"\n"].concat()).await?;
        }
    }
    output.shutdown().await
}

/// Posts each message of a batch by itself, and joins the event streams that come back.
pub(super) async fn split_posts(request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    head.headers.remove(header::CONTENT_LENGTH);
    let Ok(body) = to_bytes(body, LARGEST_BODY).await else {
        return StatusCode::PAYLOAD_TOO_LARGE.into_response();
    };
    let mut streams = Vec::new();
    let mut last = StatusCode::ACCEPTED.into_response();
    for message in split(&body) {
        let is_from_batch = message.len() < body.len();
        let request = Request::from_parts(head.clone(), message.to_vec().into());
        let response = next.clone().run(request).await;
        match response.status() {
            StatusCode::OK if is_from_batch => {
                let (head, events) = response.into_parts();
                streams.push(events.into_data_stream());
                last = Response::from_parts(head, Body::empty());
            }
            StatusCode::ACCEPTED => {}
            _ => return response,
        }
    }
    if streams.is_empty() {
        last
    } else {
        last.map(|_| Body::from_stream(stream::iter(streams).flatten()))
    }
}
