//! 2025-03-26 requires a server to accept batches, and rmcp does not, so they are taken apart in front of it.

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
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

/// rmcp also drops a request that holds a lone surrogate, and its sender would wait for ever.
/// Without its `params` the request can be read, and is refused.
fn readable(message: &[u8]) -> Option<Vec<u8>> {
    serde_json::from_slice::<serde_json::Value>(message).err()?;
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
            output
                .write_all(&[readable(message).as_deref().unwrap_or(message), b"\n"].concat())
                .await?;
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
        let response = next
            .clone()
            .run(Request::from_parts(head.clone(), message.to_vec().into()))
            .await;
        match response.status() {
            StatusCode::OK if message.len() < body.len() => {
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
