//! Cutting a byte stream into lines, or into server-sent events.

use std::time::Duration;

const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct TooLong;

/// Splits on `\n` alone: U+2028 and a bare `\r` can stand inside a message.
pub(crate) struct Lines {
    buffer: Vec<u8>,
    /// Where the unfinished line starts, and how far it has been searched.
    start: usize,
    searched: usize,
    limit: usize,
}

impl Lines {
    pub fn new(limit: usize) -> Self {
        Self {
            buffer: Vec::new(),
            start: 0,
            searched: 0,
            limit,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.drain(..self.start);
        self.searched -= self.start;
        self.start = 0;
        self.buffer.extend_from_slice(bytes);
    }

    pub fn next(&mut self) -> Result<Option<Vec<u8>>, TooLong> {
        let line_end = memchr::memchr(b'\n', &self.buffer[self.searched..]);
        let end = line_end.map_or(self.buffer.len(), |found| self.searched + found);
        if end - self.start > self.limit {
            *self = Self::new(self.limit);
            return Err(TooLong);
        }
        if line_end.is_none() {
            self.searched = end;
            return Ok(None);
        }
        let line = self.buffer[self.start..end].to_vec();
        self.start = end + 1;
        self.searched = self.start;
        Ok(Some(line))
    }

    /// What was left without a line end when the stream closed.
    pub fn finish(&mut self) -> Option<Vec<u8>> {
        let rest = self.buffer.split_off(self.start);
        self.searched = self.start;
        (!rest.is_empty()).then_some(rest)
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct SseEvent {
    /// Only if it has an `id` line of its own.
    pub id: Option<String>,
    pub name: String,
    pub data: Vec<u8>,
}

/// The event-stream format of the HTML standard.
/// Data stays bytes, so that bad UTF-8 can be reported.
pub(crate) struct SseEvents {
    lines: Lines,
    event: SseEvent,
    after_carriage_return: bool,
    first_line: bool,
    id: Option<String>,
    /// The unfinished event has an `id` line of its own.
    has_own_id: bool,
    /// The ids that complete events have brought, until they are taken out.
    pub new_ids: Vec<String>,
    /// The id of the last complete event, from which a stream resumes.
    pub last_id: Option<String>,
    pub retry: Option<Duration>,
}

impl SseEvents {
    pub fn new(limit: usize) -> Self {
        Self {
            lines: Lines::new(limit.saturating_add("data: ".len())),
            event: SseEvent::default(),
            after_carriage_return: false,
            first_line: true,
            id: None,
            has_own_id: false,
            new_ids: Vec::new(),
            last_id: None,
            retry: None,
        }
    }

    /// A line of an event stream may end in CR, LF or CR LF. Each becomes one LF here.
    pub fn push(&mut self, bytes: &[u8]) {
        let mut unified = Vec::with_capacity(bytes.len());
        for &byte in bytes {
            match byte {
                b'\n' if self.after_carriage_return => {}
                b'\r' => unified.push(b'\n'),
                other => unified.push(other),
            }
            self.after_carriage_return = byte == b'\r';
        }
        self.lines.push(&unified);
    }

    /// The next event with data. Those without only prime a stream or keep it alive.
    pub fn next(&mut self) -> Result<Option<SseEvent>, TooLong> {
        while let Some(line) = self.lines.next()? {
            let mut line = &line[..];
            if self.first_line {
                self.first_line = false;
                line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
            }
            if !line.is_empty() {
                self.field(line)?;
                continue;
            }
            self.last_id.clone_from(&self.id);
            let mut event = std::mem::take(&mut self.event);
            if std::mem::take(&mut self.has_own_id) {
                self.new_ids.extend(self.id.clone());
                event.id.clone_from(&self.id);
            }
            // Each `data` line added a line end, and the last one is no part of the data.
            event.data.pop();
            if !event.data.is_empty() {
                return Ok(Some(event));
            }
        }
        Ok(None)
    }

    /// What was left of an event when the stream closed.
    pub fn finish(&mut self) -> Vec<u8> {
        let mut rest = std::mem::take(&mut self.event.data);
        rest.extend(self.lines.finish().unwrap_or_default());
        rest
    }

    fn field(&mut self, line: &[u8]) -> Result<(), TooLong> {
        let (name, value) = line.split_at(memchr::memchr(b':', line).unwrap_or(line.len()));
        let value = value
            .strip_prefix(b": ")
            .or_else(|| value.strip_prefix(b":"))
            .unwrap_or(value);
        let text = || String::from_utf8_lossy(value).into_owned();
        match name {
            b"data" if self.event.data.len() + value.len() > self.lines.limit => {
                return Err(TooLong);
            }
            b"data" => self.event.data.extend(value.iter().chain(b"\n")),
            b"event" => self.event.name = text(),
            b"id" => {
                self.id = Some(text()).filter(|id| !id.is_empty());
                self.has_own_id = true;
            }
            b"retry" => {
                self.retry = text()
                    .parse()
                    .ok()
                    .map(Duration::from_millis)
                    .or(self.retry)
            }
            _ => {}
        }
        Ok(())
    }
}
