//! Lines over a pair of byte streams.

use super::framing::Lines;
use super::process::LAST_WORDS;
use super::{Ending, Event, Launch, Process};
use crate::base::limits::MESSAGE_BYTES;
use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use std::collections::VecDeque;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncReadExt as _, AsyncWrite, AsyncWriteExt as _, DuplexStream};
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout, timeout_at};

const CHUNK_BYTES: usize = 64 << 10;
/// After the server exits, a child that kept its stdout gets this long to say something.
const ORPHANED_OUTPUT: Duration = Duration::from_millis(500);

/// Starts a server on its input and output, and gives its exit status.
pub(crate) type InProcess =
    Arc<dyn Fn(DuplexStream, DuplexStream) -> BoxFuture<'static, i32> + Send + Sync>;

enum Peer {
    Process(Process),
    Task(JoinSet<i32>),
}

/// Writing happens while reading is awaited, so that a server which stops reading blocks nothing.
pub(crate) struct Stdio {
    peer: Peer,
    writer: Option<Box<dyn AsyncWrite + Unpin>>,
    reader: Box<dyn AsyncRead + Unpin>,
    #[cfg(unix)]
    input_pipe: Option<std::os::fd::OwnedFd>,
    outbox: VecDeque<u8>,
    lines: Lines,
    chunk: Vec<u8>,
    orphaned_until: Option<Instant>,
}

impl Stdio {
    pub fn start(launch: &Launch) -> Result<Self, String> {
        let mut process = Process::start(launch)?;
        let (writer, reader) = process
            .take_pipes()
            .ok_or("the server's pipes could not be opened")?;
        Ok(Self {
            #[cfg(unix)]
            input_pipe: std::os::fd::AsFd::as_fd(&writer).try_clone_to_owned().ok(),
            ..Self::new(Peer::Process(process), writer, reader)
        })
    }

    pub fn in_process(serve: &InProcess) -> Self {
        let ((writer, input), (output, reader)) = (
            tokio::io::duplex(CHUNK_BYTES),
            tokio::io::duplex(CHUNK_BYTES),
        );
        Self::new(
            Peer::Task(JoinSet::from_iter([serve(input, output)])),
            writer,
            reader,
        )
    }

    fn new(
        peer: Peer,
        writer: impl AsyncWrite + Unpin + 'static,
        reader: impl AsyncRead + Unpin + 'static,
    ) -> Self {
        Self {
            peer,
            writer: Some(Box::new(writer)),
            reader: Box::new(reader),
            #[cfg(unix)]
            input_pipe: None,
            outbox: VecDeque::new(),
            lines: Lines::new(MESSAGE_BYTES.get()),
            chunk: vec![0; CHUNK_BYTES],
            orphaned_until: None,
        }
    }

    pub fn send(&mut self, line: &[u8]) {
        self.outbox.extend(line);
        self.outbox.push_back(b'\n');
    }

    /// Bytes that wait for the server to read on.
    pub fn backlog(&self) -> usize {
        self.outbox.len()
    }

    /// Whether the server has read all that was sent, where the system can tell.
    pub fn has_read_everything(&self) -> Option<bool> {
        #[cfg(target_os = "linux")]
        if let Some(pipe) = &self.input_pipe {
            return rustix::io::ioctl_fionread(pipe)
                .ok()
                .map(|unread| unread == 0 && self.outbox.is_empty());
        }
        matches!(self.peer, Peer::Task(_)).then_some(self.outbox.is_empty())
    }

    pub async fn next(&mut self) -> Event {
        loop {
            match self.lines.next() {
                Ok(Some(line)) => return Event::Data(line, None),
                Ok(None) => {}
                Err(_) => return Event::Oversized,
            }
            let Self {
                peer,
                writer,
                reader,
                outbox,
                chunk,
                orphaned_until,
                ..
            } = self;
            let write = async {
                match writer {
                    Some(writer) if !outbox.is_empty() => writer.write(outbox.as_slices().0).await,
                    _ => std::future::pending().await,
                }
            };
            let gone = async {
                let Peer::Process(process) = peer else {
                    return std::future::pending().await;
                };
                process.exited().await;
                tokio::time::sleep_until(
                    *orphaned_until.get_or_insert(Instant::now() + ORPHANED_OUTPUT),
                )
                .await;
            };
            let length = tokio::select! {
                biased;
                written = write => {
                    // A closed input is reported by the exit or the timeout that follows.
                    self.outbox.drain(..written.ok().filter(|length| *length > 0).unwrap_or(self.outbox.len()));
                    continue;
                }
                read = reader.read(chunk) => read.unwrap_or(0),
                () = gone => 0,
            };
            if length == 0 {
                return self
                    .lines
                    .finish()
                    .map_or(Event::Closed, |line| Event::Data(line, None));
            }
            self.lines.push(&self.chunk[..length]);
        }
    }

    pub async fn close(&mut self, patience: Duration) -> Ending {
        let deadline = Instant::now() + patience;
        if let Some(writer) = &mut self.writer {
            let _ = timeout_at(deadline, writer.write_all(self.outbox.make_contiguous())).await;
        }
        let Self {
            peer,
            reader,
            writer,
            lines,
            ..
        } = self;
        let end_input = || {
            writer.take();
            #[cfg(unix)]
            self.input_pipe.take();
        };
        let mut last_words = Vec::new();
        let mut ending = {
            // A server that is blocked on a full pipe could not exit.
            let drain = async {
                let _ = reader
                    .take(CHUNK_BYTES as u64)
                    .read_to_end(&mut last_words)
                    .await;
                let _ = tokio::io::copy(reader, &mut tokio::io::sink()).await;
            };
            let (mut stop, mut drain) = (pin!(peer.stop(patience, end_input)), pin!(drain));
            tokio::select! {
                ending = &mut stop => timeout(LAST_WORDS, drain).map(|_| ending).await,
                () = &mut drain => stop.await,
            }
        };
        lines.push(&last_words);
        ending
            .last_lines
            .extend(std::iter::from_fn(|| lines.next().ok()?));
        // A line that was cut by force, or by the bound above, is not the server's fault.
        ending.last_lines.extend(
            lines
                .finish()
                .filter(|_| ending.status.is_some() && last_words.len() < CHUNK_BYTES),
        );
        ending
    }
}

impl Peer {
    async fn stop(&mut self, patience: Duration, end_input: impl FnOnce()) -> Ending {
        match self {
            Self::Process(process) => process.stop_after(end_input, patience).await,
            Self::Task(task) => {
                end_input();
                let code = timeout(patience, task.join_next())
                    .await
                    .ok()
                    .flatten()
                    .and_then(Result::ok);
                task.abort_all();
                Ending {
                    status: code.map(|code| format!("exit status {code}")),
                    ..Ending::default()
                }
            }
        }
    }
}
