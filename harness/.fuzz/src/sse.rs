//! However a stream is cut into chunks, it gives the same events.

use crate::framing::{SseEvent, SseEvents};
use std::time::Duration;

/// All that a reader can learn from a stream.
#[derive(Debug, Default, PartialEq)]
struct Reading {
    events: Vec<SseEvent>,
    too_long: bool,
    last_id: Option<String>,
    retry: Option<Duration>,
}

pub fn check(input: &[u8]) {
    let [limit, chunk_length, stream @ ..] = input else {
        return;
    };
    let limit = usize::from(*limit);
    let whole = read([stream], limit);
    assert_eq!(read(stream.chunks(1), limit), whole);
    let chunks = stream.chunks(usize::from(*chunk_length) + 1);
    assert_eq!(read(chunks, limit), whole);

    let written: Vec<u8> = whole.events.iter().flat_map(write).collect();
    assert_eq!(read([&written[..]], usize::MAX).events, whole.events);
}

fn read<'a>(chunks: impl IntoIterator<Item = &'a [u8]>, limit: usize) -> Reading {
    let mut parser = SseEvents::new(limit);
    let mut reading = Reading::default();
    for chunk in chunks {
        parser.push(chunk);
        loop {
            match parser.next() {
                Ok(Some(event)) => reading.events.push(event),
                Ok(None) => break,
                Err(_) => {
                    reading.too_long = true;
                    return reading;
                }
            }
        }
    }
    reading.last_id = parser.last_id;
    reading.retry = parser.retry;
    reading
}

fn write(event: &SseEvent) -> Vec<u8> {
    let mut bytes = format!("event: {}\n", event.name).into_bytes();
    for line in event.data.split(|byte| *byte == b'\n') {
        bytes.extend([b"data: ", line, b"\n"].concat());
    }
    bytes.push(b'\n');
    bytes
}
